// Package dynamics solves the synchronous dynamics of an associative memory as N → ∞.
//
// With v = αp/2 and a_t = (p/2) m_tᵖ⁻¹, one neuron has the mean tanh(u_t/T) at step t + 1, where
//
//	u_t = a_t + φ_t + Σ_{s<t} Γ_ts σ_s,    m_t = ⟨σ_t⟩,    C_ts = ⟨σ_t σ_s⟩,    G_ts = ∂m_t/∂u_s.
//
// The noise φ is Gaussian with the covariance D, and Γ is the retarded self-interaction:
//
//	p ≥ 3:  D_ts = v C_tsᵖ⁻¹,              Γ_ts = v (p − 1) C_tsᵖ⁻² G_ts
//	p = 2:  D = α (1 − G)⁻¹ C (1 − Gᵀ)⁻¹,  Γ = α G (1 − G)⁻¹.
package dynamics

import (
	"cmp"
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/quadrature"
)

// A Process is the single-site process of a memory of order P.
type Process struct {
	P        int
	Alpha, T float64
}

// variance returns v.
func (p Process) variance() float64 { return p.Alpha * float64(p.P) / 2 }

// average returns E tanh((mean + z√variance)/T) and its derivative by the mean.
func (p Process) average(mean, variance float64) (m, response float64) {
	e := rs.AverageField(math.Abs(mean), math.Sqrt(max(variance, 0)), p.T)
	if mean < 0 {
		return -e.M, e.Response
	}
	return e.M, e.Response
}

// ExactStepCount is the number of steps that [Process.SolveExactSteps] gives.
const ExactStepCount = 3

type matrix [ExactStepCount][ExactStepCount]float64

// computeNoise returns the lower triangles of D and Γ from those of C and G.
func (p Process) computeNoise(c, g *matrix) (d, gamma matrix) {
	v := p.variance()
	if p.P > 2 {
		for t := range d {
			for s := range t + 1 {
				d[t][s] = v * numeric.PowInt(c[t][s], p.P-1)
				gamma[t][s] = v * float64(p.P-1) * numeric.PowInt(c[t][s], p.P-2) * g[t][s]
			}
		}
		return d, gamma
	}
	inverse := matrix{{1}, {g[1][0], 1}, {g[2][1] * g[1][0], g[2][1], 1}} // (1 − G)⁻¹, as G₂₀ = 0.
	for t := range d {
		for s := range t + 1 {
			for i := range t + 1 {
				for j := range s + 1 {
					d[t][s] += v * inverse[t][i] * c[max(i, j)][min(i, j)] * inverse[s][j]
				}
			}
			gamma[t][s] = v * inverse[t][s]
		}
	}
	return d, gamma
}

// SolveExactSteps returns m₀ to m₃ for α > 0, from one-dimensional integrals.
func (p Process) SolveExactSteps(cue float64) (m [ExactStepCount + 1]float64, err error) {
	c, g := matrix{{1}, {0, 1}, {0, 0, 1}}, matrix{}
	m[0] = cue
	a0 := rs.Signal(p.P, cue)
	m[1], g[1][0] = p.average(a0, p.variance())
	c[1][0] = m[0] * m[1]

	d, gamma := p.computeNoise(&c, &g)
	correlate := func(t int, mean float64) float64 {
		b, errIntegral := p.correlateWithFirst(a0, mean, d[0][0], d[t][0], d[t][t])
		err = cmp.Or(err, errIntegral)
		return b
	}
	signs := [...]float64{-1, 1}
	for _, first := range signs {
		weight, mean := (1+first*cue)/2, rs.Signal(p.P, m[1])+gamma[1][0]*first
		overlap, response := p.average(mean, d[1][1])
		m[2] += weight * overlap
		g[2][1] += weight * response
		c[2][0] += weight * first * overlap
		c[2][1] += weight * correlate(1, mean)
	}

	d, gamma = p.computeNoise(&c, &g)
	for _, first := range signs {
		for _, second := range signs {
			mean := rs.Signal(p.P, m[2]) + gamma[2][0]*first + gamma[2][1]*second
			overlap, _ := p.average(mean, d[2][2])
			m[3] += (1 + first*cue) / 2 * (overlap + second*correlate(2, mean)) / 2
		}
	}
	m[3] = min(max(m[3], -1), 1)
	return m, err
}

// maxStandardScore is the distance beyond which the normal density is below rounding.
const maxStandardScore = 9

// correlateWithFirst returns E tanh((a + φ₀)/T) tanh((b + φ)/T), for Gaussian φ₀ and φ with the
// variances firstVariance and variance. Given φ₀, the mean of the second factor is known.
func (p Process) correlateWithFirst(a, b, firstVariance, covariance, variance float64) (float64, error) {
	std := math.Sqrt(firstVariance)
	slope := covariance / std
	edges := []float64{-maxStandardScore, 0, maxStandardScore}
	for _, step := range [...]float64{-a / std, -b / slope} {
		if math.Abs(step) < maxStandardScore {
			edges = append(edges, step)
		}
	}
	slices.Sort(edges)
	integral, err := quadrature.Integrate(func(z float64) float64 {
		first, _ := p.average(a+std*z, 0)
		second, _ := p.average(b+slope*z, variance-slope*slope)
		return first * second * math.Exp(-z*z/2)
	}, slices.Compact(edges))
	return integral.Value / (math.Sqrt2 * math.SqrtPi), err
}
