package rs

import (
	"math"

	"github.com/assocmem/assocmem/internal/sommerfeld"
	"github.com/assocmem/assocmem/quad"
)

// FieldMoments holds averages over the local field a + σz at the temperature T, with X = (a + σz)/T.
// They are scaled to stay finite at T = 0.
type FieldMoments struct {
	M, Q        float64
	Response    float64 // C = (1 − q)/T = ∂m/∂a.
	Quartic     float64 // E sech⁴X / T.
	Entropy     float64 // E[ln 2cosh X − X tanh X].
	MByV        float64 // ∂m/∂σ², which is also half of ∂C/∂a.
	ResponseByV float64 // ∂C/∂σ².
}

// The Sommerfeld expansion applies once σ or a exceeds these multiples of T.
const sommerfeldStd, sommerfeldMean = 32, 320

// AverageField returns the moments for the mean a ≥ 0 and the standard deviation sigma. They are NaN if an argument is.
func AverageField(a, sigma, t float64) FieldMoments {
	if a == 0 && sigma == 0 {
		return FieldMoments{Response: 1 / t, Quartic: 1 / t, Entropy: math.Ln2}
	}
	if sigma >= sommerfeldStd*t || a >= sommerfeldMean*t {
		return expandInTemperature(a, sigma, t)
	}
	beta := 1 / t
	h, s := a/t, sigma/t
	e, err := quad.Field{Mean: h, Std: s}.Solve()
	if err != nil {
		return FieldMoments{M: math.NaN(), Q: math.NaN(), Response: math.NaN()}
	}
	return FieldMoments{
		M: e.Tanh, Q: e.Tanh2, Response: e.Sech2 * beta, Quartic: e.Sech4 * beta,
		Entropy:     max(0, e.Log2Cosh-h*e.Tanh-s*s*e.Sech2),
		MByV:        -e.TanhSech2 * beta * beta,
		ResponseByV: (2*e.Sech2 - 3*e.Sech4) * beta * beta * beta,
	}
}

// maxStandardScore is the a/σ at which the normal density underflows.
const maxStandardScore = 38.5

// expandInTemperature is the Sommerfeld expansion in T/σ. It is exact at T = 0, and avoids the
// cancellation that the entropy and the derivatives otherwise suffer there.
func expandInTemperature(a, sigma, t float64) FieldMoments {
	u := a / sigma
	if u > maxStandardScore {
		return FieldMoments{M: 1, Q: 1}
	}
	ratio, density := t/sigma, math.Exp(-u*u/2)/(math.Sqrt2*math.SqrtPi)
	sums, weight := sommerfeld.Expand(u, ratio), density/sigma
	return FieldMoments{
		M: math.Erf(u/math.Sqrt2) - density*ratio*ratio/4*sums.Tanh, Q: 1 - ratio*density*sums.Sech2,
		Response: weight * sums.Sech2, Quartic: weight * sums.Sech4, Entropy: density * ratio / 2 * sums.Entropy,
		MByV: -density * sums.TanhSech2 / (2 * sigma * sigma), ResponseByV: density * sums.Curvature / (2 * sigma * sigma * sigma),
	}
}

// oneMinusResponse returns 1 − C. Near T = 1 that is the small difference of T − 1 and −q.
func (e FieldMoments) oneMinusResponse(t float64) float64 {
	if e.Q < 0.5 {
		return (t - 1 + e.Q) / t
	}
	return 1 - e.Response
}
