package rs

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/glass"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// pairwiseNoise is the [noise] of Hopfield's model, σ² = αq/(1 − C)².
type pairwiseNoise struct{}

func (pairwiseNoise) computeVariance(q, t float64) float64 {
	margin := 1 - divideOrZero(1-q, t)
	return divideOrZero(q, margin*margin)
}

func (pairwiseNoise) isWellConditioned() bool { return false }

func (pairwiseNoise) linearize(q, response, _, t float64) (_, _, _ float64) {
	margin := FieldMoments{Q: q, Response: response}.oneMinusResponse(t)
	return q / (margin * margin), 2/margin - t/q, -margin
}

func (pairwiseNoise) refineResidual(m, v, t, _ float64) (_, _ float64) {
	return computeWeakFieldResidual(m, v, t), mRoundoff * m * (1 - t)
}

// maxWeakField bounds the mean and the standard deviation of X for which [computeWeakFieldResidual] is accurate to rounding.
const maxWeakField = 0.02

// computeWeakFieldResidual returns E tanh X − m near T = 1, where its leading terms cancel, from
// the Taylor series of X − tanh X.
func computeWeakFieldResidual(m, v, t float64) float64 {
	mean, variance := m/t, v/(t*t)
	var sum float64
	even, odd := 1.0, mean // Consecutive moments of X.
	for k, c := range [...]float64{1.0 / 3, -2.0 / 15, 17.0 / 315, -62.0 / 2835, 1382.0 / 155925} {
		even = mean*odd + float64(2*k+1)*variance*even
		odd = mean*even + float64(2*k+2)*variance*odd
		sum += c * odd
	}
	return mean*(1-t) - sum
}

// Below this response the terms of first order in the entropy cancel, and its series is summed instead.
const maxSeriesResponse = 0.01

func (pairwiseNoise) addTo(s State, alpha, t, sigma float64, e FieldMoments) State {
	c, margin, sqrtAlpha := e.Response, e.oneMinusResponse(t), math.Sqrt(alpha)
	if s.Q > 0 {
		// In a glass at a small load 1 − C is lost to rounding, but the equation for σ gives it.
		exact := sqrtAlpha * math.Sqrt(s.Q) / sigma
		s.Residual = max(s.Residual, math.Abs(margin-exact))
		if c > 0.5 {
			margin = exact
		}
	}
	logMargin := math.Log1p(-c)
	if c > 0.5 {
		logMargin = math.Log(margin)
	}
	amplified := sqrtAlpha / margin // Its square can overflow where the products below do not.
	energy := -amplified * c * (margin + s.Q) * amplified / 2
	s.Energy += energy
	if c < maxSeriesResponse {
		var series float64
		for k := 10.0; k >= 2; k-- {
			series = series*c + (k-1)/k
		}
		loss := alpha * c * series / 2
		s.Entropy -= loss * c
		s.FreeEnergy += energy + loss*(c*t)
	} else {
		s.Entropy -= alpha * (logMargin + c/margin) / 2
		s.FreeEnergy += sqrtAlpha * (c*(t-1-s.Q/margin) + t*margin*logMargin) * amplified / 2
	}
	s.Conjugate = divideOrZero(amplified*s.Q*amplified, t)
	s.Replicon -= divideOrZero(amplified*e.Quartic*amplified, t)
	return s
}

func (pairwiseNoise) computeRepliconFactor(_ float64, x Point) float64 {
	return x.Sigma * x.Sigma / x.Q
}

func (pairwiseNoise) findZeroLoadSpinodal() (zeroLoadSpinodal, error) {
	return zeroLoadSpinodal{0, 1}, nil
}

func (pairwiseNoise) solveZeroLoad(_ zeroLoadSpinodal, t float64) (m, foldStart float64, err error) {
	m, err = findOverlapAbove(math.Sqrt(1-t), func(m float64) float64 {
		if m < maxWeakField*t {
			return computeWeakFieldResidual(m, 0, t)
		}
		return math.Tanh(m/t) - m
	})
	return m, m * (0.965 - 0.13*t), err // A linear fit to the fold.
}

// The only line of the states with m = 0 is T = 1 + √α.

func (pairwiseNoise) computeSqrtLoad(t, _ float64) float64 { return max(0, t-1) }

func (pairwiseNoise) computeTemperature(sqrtAlpha, _ float64) float64 { return 1 + sqrtAlpha }

func (pairwiseNoise) solveGlass(_ glass.Symmetric, sqrtAlpha, t float64) (Point, error) {
	return SolveHopfieldGlass(sqrtAlpha, t)
}

func (pairwiseNoise) solveCompetitor(_ glass.Symmetric, sqrtAlpha, t float64) (Point, error) {
	return SolveHopfieldGlass(sqrtAlpha, t)
}

// Nearer the transition than this, the first-order estimate of the glass is exact to rounding.
const minGlassDepth = 1e-9

// SolveHopfieldGlass solves σ(1 − C) = √(αq) for the glass of p = 2.
func SolveHopfieldGlass(sqrtAlpha, t float64) (_ Point, err error) {
	depth := max(0, sqrtAlpha-(t-1)) / (1 + sqrtAlpha) // Below the transition, and q to first order.
	sigma := math.Sqrt(depth) * (t + depth*(sqrtAlpha+math.Sqrt2/math.SqrtPi))
	if t > 0 && depth > minGlassDepth {
		sigma, err = roots.Find(func(sigma float64) float64 { // The estimate is within a factor of 2.
			e := AverageField(0, sigma, t)
			return e.oneMinusResponse(t) - sqrtAlpha*math.Sqrt(e.Q)/sigma
		}, sigma/2, 2*sigma)
	}
	return Point{Overlaps{Q: AverageField(0, sigma, t).Q}, sigma}, err
}

func (pairwiseNoise) validateErgodic(t float64) error {
	if t <= 1 {
		return newNoSolutionError("T > 1")
	}
	return nil
}

// maxChordIterations is several times the number that [pairwiseNoise.interpolateGlass] needs.
const maxChordIterations = 20

// interpolateGlass uses that the glass is the Sherrington–Kirkpatrick one at the temperature x with
//
//	T = 1 − q(x) + x√α.
//
// The cubic x − bend·x(1 − x)² has the values and slopes of 1 − q at both ends. It gives the start
// and the slope of a chord method, whose error decreases about fiftyfold in each iteration.
func (pairwiseNoise) interpolateGlass(table *GlassTable, q, sqrtAlphas []float64, t float64) (int, error) {
	const bend = 1 - math.Sqrt2/math.SqrtPi
	var x, inverseSlope [GlassBatchSize]float64
	for k, sqrtAlpha := range sqrtAlphas {
		linear := t / (1 + sqrtAlpha)
		inverseSlope[k] = 1 / (1 + sqrtAlpha - bend*(1-linear)*(1-3*linear))
		x[k] = linear + bend*linear*(1-linear)*(1-linear)*inverseSlope[k]
	}
	maxSquaredStep := table.tol * table.tol / 100
	for range maxChordIterations {
		kernel.Affine(q, -1, x[:len(q)], 1)
		kernel.Sqrt(q, q)
		table.overlaps.Map(q)
		converged := true
		for k, sqrtAlpha := range sqrtAlphas {
			step := (t - 1 + q[k] - x[k]*sqrtAlpha) * inverseSlope[k]
			x[k] += step
			if x[k] < 0 {
				x[k] = 0
			}
			converged = converged && step*step < maxSquaredStep
		}
		if converged {
			return 0, nil
		}
	}
	return 0, fmt.Errorf("glass at T = %v after %d iterations: %w", t, maxChordIterations, assocmem.ErrNotConverged)
}
