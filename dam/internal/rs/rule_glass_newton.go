package rs

import (
	"math"
	"slices"
)

const (
	maxGlassIterations = 6
	maxGlassStep       = 0.5  // In ln v. A longer step is left to the bracketing search.
	glassNewtonTol     = 3e-7 // On a step in ln v, which leaves about its square.

	maxNearbyGlassStep = 1e-5 // After a shorter step the derivative of the kernel is reused.

	// minGlassSlope is the derivative of the residual by ln v below which its rounding error is amplified too much.
	minGlassSlope = 1e-3
)

// A glassPoint is a solution of a [GlassCurve].
type glassPoint struct{ t, logVariance, theta float64 }

const (
	maxRecentCount = 6 // The number of solutions from which the next one is extrapolated.

	// maxExtrapolationWeight admits maxRecentCount equidistant points, whose largest Lagrange weight is 20.
	maxExtrapolationWeight = 25
)

// extrapolate returns the value at t of the polynomial through as many of the last points as is well conditioned.
func extrapolate(points []glassPoint, t float64) glassPoint {
	result := glassPoint{t: t}
	for i, point := range points {
		numerator, denominator := 1.0, 1.0
		for j, other := range points {
			if j != i {
				numerator, denominator = numerator*(t-other.t), denominator*(point.t-other.t)
			}
		}
		weight := numerator / denominator
		if !(math.Abs(weight) <= maxExtrapolationWeight) {
			return extrapolate(points[len(points)/2:], t)
		}
		result.logVariance, result.theta = result.logVariance+weight*point.logVariance, result.theta+weight*point.theta
	}
	return result
}

// Solve implements [Curve].
func (c *GlassCurve) Solve(t float64) (Overlaps, error) { return c.Refine(t, Overlaps{}) }

// Refine implements [Curve]. It tries Newton's method, and then a bracketing search.
func (c *GlassCurve) Refine(t float64, guess Overlaps) (Overlaps, error) {
	low, high, v := c.estimateVariance(t)
	if guess.Q > 0 && guess.Q < 1 && t > 0 {
		if inverseGain := c.computeInverseGain((1 - guess.Q) / t); inverseGain > 0 {
			v = guess.Q / (inverseGain * inverseGain)
		}
	}
	v, q, converged := c.iterateNewton(v, t)
	var err error
	if !converged || v < low || v > high {
		v, err = c.solveVariance(t)
		q = c.averages.q
	}
	a := &c.averages
	c.lastLogVariance = math.Log(v)
	if len(c.recent) == maxRecentCount {
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	c.recent = append(c.recent, glassPoint{t, c.lastLogVariance, a.theta.value + a.theta.byV*(v-a.v)})
	return Overlaps{Q: q}, err
}

// findSamples returns the adjacent samples between which the solution with the largest q has the temperature t.
func (c *GlassCurve) findSamples(t float64) (colder, hotter glassSample) {
	k := max(1, slices.IndexFunc(c.samples, func(s glassSample) bool { return s.t >= t }))
	return c.samples[k-1], c.samples[k]
}

// estimateVariance returns bounds on σ² at the temperature t, and an estimate, which is 0 or NaN if there is none.
// With a field, it also sets the estimate of θ in the averages.
func (c *GlassCurve) estimateVariance(t float64) (low, high, v float64) {
	if !c.rule.hasConstraintField() {
		colder, hotter := c.findSamples(t)
		low, high = hotter.sigma*hotter.sigma, colder.sigma*colder.sigma
		return low, high, high + (low-high)*(t-colder.t)/(hotter.t-colder.t)
	}
	if len(c.recent) == 0 {
		return 0, math.Inf(1), 0
	}
	point := extrapolate(c.recent, t)
	c.averages.theta.value, c.averages.v = point.theta, math.Exp(point.logVariance)
	return 0, math.Inf(1), c.averages.v
}

// iterateNewton solves 1 − √(v/(q(R′ + Δ²))) = 0 for ln v, from the estimate v.
func (c *GlassCurve) iterateNewton(v, t float64) (_, q float64, converged bool) {
	a := &c.averages
	var inverseGainSlope, step float64
	for i := 0; i < maxGlassIterations && v > 0; i++ {
		c.rule.averageWithin(a, singleClass, 0, v, t, maxLinearStep)
		response, responseByLog := a.response.value, v*a.response.byV
		inverseGain, difference := c.computeInverseGain(response), differenceStep*response
		if i == 0 || math.Abs(step) > maxNearbyGlassStep {
			inverseGainSlope = (inverseGain - c.computeInverseGain(response-difference)) / difference
		}
		ratio, qByLog := math.Sqrt(v/a.q), -t*responseByLog
		slope := ratio * (inverseGain*(1-qByLog/a.q)/2 + inverseGainSlope*responseByLog)
		step = (1 - inverseGain*ratio) / slope
		if !(inverseGain > 0 && slope > minGlassSlope && math.Abs(step) < maxGlassStep) {
			break
		}
		v *= math.Exp(step)
		if math.Abs(step) <= glassNewtonTol {
			return v, a.q + qByLog*step, true
		}
	}
	return v, 0, false
}
