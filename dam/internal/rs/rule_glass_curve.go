package rs

import (
	"cmp"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/optimize"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// A GlassCurve is the glass of a pairwise rule at one load, as a [Curve] in the temperature.
// It is not safe for concurrent use.
//
// Without a field, the equation for σ separates into C²(R′ + Δ²) = σ²C²/q. The left side increases
// with C. The right side depends only on y = σ/(σ + T), and decreases from 1 at y = 0 to 2/π at
// y = 1. So every y gives one solution and its temperature, and the onset is the maximum of those.
type GlassCurve struct {
	rule             *rule
	kernel           boundKernel
	alpha            float64
	couplingVariance float64
	samples          []glassSample // By decreasing y, including the local maxima of the temperature.
	onset            float64       // 0 if there is no glass, and +Inf with a field.
	end              float64
	lastLogVariance  float64
	recent           []glassPoint // The last solutions of Refine, in order.
	averages         averages     // Of the last evaluation.
}

type glassSample struct {
	y, response, sigma, t float64
	atLimit               bool // Whether the response is only a lower bound.
}

const (
	glassSampleCount = 14

	// maxResponse stands in for the infinite response of the ergodic state at T = 0.
	maxResponse = 1e13

	responseRatio = 1.25 // The first factor in the search for a bracket. It is squared in each step.

	// The residual's slope in ln v is at least about ½, so a step of this multiple of it brackets the root.
	logStepFactor, maxLogStep = 2.5, 700

	fieldGlassTol = 1e-13 // In ln v.
	glassTol      = 1e-13 // Relative, in the response and the variance.
)

// bindLoad returns a curve that has not been sampled. Without a field, the kernel does not act at α = 0.
func (g *RuleGlass) bindLoad(alpha float64) (*GlassCurve, error) {
	kernel, err := g.rule.bindKernel(alpha)
	if alpha == 0 && !g.HasField() {
		kernel.evaluate = evaluateAbsentKernel
	}
	return &GlassCurve{rule: g.rule, kernel: kernel, alpha: alpha, couplingVariance: g.rule.computeCouplingVariance(alpha)}, err
}

// NewCurve returns the glass at the load alpha.
func (g *RuleGlass) NewCurve(alpha float64) (*GlassCurve, error) {
	c, err := g.bindLoad(alpha)
	switch {
	case err != nil:
	case g.HasField():
		c.onset, c.end = math.Inf(1), math.MaxFloat64
	default:
		err = c.sample()
		c.end = math.Nextafter(c.onset, -1)
	}
	return c, err
}

// computeInverseGain returns 1/√(R′ + Δ²), which is nearly linear up to a pole, and 0 beyond the domain.
func (c *GlassCurve) computeInverseGain(response float64) float64 {
	return 1 / math.Sqrt(c.kernel.evaluate(response).Slope+c.couplingVariance)
}

// computeUniversalRatio returns σC/√q, and C for σ + T = 1.
func computeUniversalRatio(y float64) (ratio, response float64) {
	if y == 0 {
		return 1, 1
	}
	e := AverageField(0, y, 1-y)
	return y * e.Response / math.Sqrt(e.Q), e.Response
}

// findDecreasingRoot returns the positive root of a decreasing f, or limit if there is none below that. It expands a bracket from start.
func findDecreasingRoot(f roots.Func, start, limit float64) (float64, error) {
	first, err := f(start)
	if err != nil {
		return 0, err
	}
	points := roots.Geometric(start, 1./scanRatio, minVariance)
	if first > 0 {
		points = func(yield func(float64) bool) {
			for ratio := responseRatio; yield(min(start*ratio, limit)) && start*ratio < limit; {
				ratio *= min(ratio, scanRatio)
			}
		}
	}
	bracket, found, err := roots.ExpandBracket(f, start, first, points)
	if err != nil || !found && first > 0 {
		return limit, err
	}
	return bracket.FindRoot(f, glassTol*min(bracket.A, bracket.B))
}

// solveSample returns the solution at y, from an estimate of its response. As T ≤ 1/C, a response far
// above the inverse of the onset so far is irrelevant, and is replaced by that limit.
func (c *GlassCurve) solveSample(y, estimate float64) (glassSample, error) {
	limit := min(maxResponse, scanRatio/c.onset)
	ratio, scaledResponse := computeUniversalRatio(y)
	response, err := findDecreasingRoot(func(x float64) (float64, error) { return ratio*c.computeInverseGain(x) - x, nil }, min(estimate, limit), limit)
	scale := scaledResponse / response
	return glassSample{y, response, y * scale, (1 - y) * scale, response >= limit}, err
}

// sample finds the solutions from T = 0 to the other end of the curve, and the onset.
func (c *GlassCurve) sample() error {
	last, err := c.solveSample(1, min(c.computeInverseGain(0), 1/c.rule.zeroLoadSignal)/2)
	if err != nil || last.atLimit {
		return err
	}
	c.samples = append(make([]glassSample, 0, glassSampleCount), last)
	for span := 1.0; len(c.samples) < glassSampleCount && !last.atLimit; {
		k := len(c.samples)
		distance := span * (1 - math.Cos(math.Pi*float64(k)/(glassSampleCount-1))) / 2
		next, err := c.solveSample(1-distance, last.response)
		if err != nil {
			return err
		}
		if k == 1 && next.atLimit && distance > glassTol { // The whole curve lies before this sample.
			span = distance
			continue
		}
		c.samples, c.onset, last = append(c.samples, next), max(c.onset, next.t), next
	}
	return c.refineMaxima()
}

// refineMaxima moves each sample whose temperature exceeds its neighbours' to the local maximum.
func (c *GlassCurve) refineMaxima() error {
	for k := 1; k < len(c.samples)-1; k++ {
		before, peak, after := c.samples[k-1], &c.samples[k], c.samples[k+1]
		if peak.t <= max(before.t, after.t) {
			continue
		}
		_, err := optimize.MaximizeBrent(func(y float64) (float64, error) {
			trial, err := c.solveSample(y, before.response)
			if trial.t > peak.t {
				*peak = trial
			}
			return trial.t, err
		}, after.y, before.y, optimize.Sample{X: peak.y, F: peak.t}, max(argumentTol*(1-after.y), glassTol))
		if err != nil {
			return err
		}
		c.onset = max(c.onset, peak.t)
	}
	return nil
}

// End implements [Curve]. It is negative if there is no glass at this load.
func (c *GlassCurve) End() float64 { return c.end }

// Truncate makes the curve end at the temperature t, if it is longer.
func (c *GlassCurve) Truncate(t float64) { c.end = min(c.end, t) }

// Fold implements [Curve].
func (*GlassCurve) Fold() Fold { return Fold{} }

// solveVariance returns σ² of the solution with the largest q, and sets the averages to those of that solution.
func (c *GlassCurve) solveVariance(t float64) (v float64, err error) {
	residual := func(v float64) float64 {
		c.rule.average(&c.averages, singleClass, 0, v, t)
		return math.Sqrt(c.averages.q/v) - c.computeInverseGain(c.averages.response.value)
	}
	if c.rule.hasConstraintField() {
		v, err = c.solveVarianceWithField(t)
	} else {
		colder, hotter := c.findSamples(t)
		low, high := max(hotter.sigma*hotter.sigma, minVariance), colder.sigma*colder.sigma
		switch fLow, fHigh := residual(low), residual(high); {
		case fHigh >= 0: // Only rounding puts the root outside.
			v = high
		case fLow <= 0:
			v = low
		default:
			v, err = roots.FindBracketed(residual, low, high, fLow, fHigh, glassTol*low)
		}
	}
	c.rule.average(&c.averages, singleClass, 0, v, t)
	return v, err
}

// solveVarianceWithField brackets the only root, starting from the last one. It searches in ln v, in which the residual is nearly linear.
func (c *GlassCurve) solveVarianceWithField(t float64) (float64, error) {
	residual := roots.NoError(func(logV float64) float64 {
		v := math.Exp(logV)
		c.rule.average(&c.averages, singleClass, 0, v, t)
		return 1 - c.computeInverseGain(c.averages.response.value)*math.Sqrt(v/c.averages.q)
	})
	start := cmp.Or(c.lastLogVariance, -math.Log1p(1/c.kernel.alpha))
	first, err := residual(start)
	if err != nil {
		return 0, err
	}
	bracket, _, err := roots.ExpandBracket(residual, start, first, func(yield func(float64) bool) {
		for step := math.Copysign(min(max(logStepFactor*math.Abs(first), fieldGlassTol), 1), first); yield(max(start+step, -maxLogStep)) && math.Abs(step) < maxLogStep; {
			step *= scanRatio
		}
	})
	if err == nil {
		c.lastLogVariance, err = bracket.FindRoot(residual, fieldGlassTol)
	}
	return math.Exp(c.lastLogVariance), err
}

func (c *GlassCurve) describeGlass(t float64) (State, error) {
	if t > c.end {
		return State{}, newNoSolutionError("T < %v at this load", c.onset)
	}
	v, err := c.solveVariance(t)
	return c.rule.describe(c.kernel, c.alpha, t, 0, v, &c.averages), err
}

func (c *GlassCurve) describeErgodic(t float64) (State, error) {
	if c.rule.hasConstraintField() {
		return State{}, fmt.Errorf("the constraint on the activity makes q > 0; ask for Glass: %w", assocmem.ErrNoSolution)
	}
	response := min(1/t, maxResponse)
	terms, kernel := c.kernel.evaluate(response), c.kernel
	// Beyond the edge of the spectrum, a kernel is only an analytic continuation. It is accepted up to Hopfield's pole.
	if gain := terms.Slope * response * response; !(gain <= 1 || gain <= math.MaxFloat64 && t > c.rule.zeroLoadSignal) {
		return State{}, newNoSolutionError("a higher temperature, at which 1/T lies in the domain of the rule's kernel")
	}
	if response < 1/t { // The reaction has converged, and R′ and the entropy scale like 1/C² and ln C.
		excess, gain := 1/t/response, terms.Slope*response*response
		terms.Slope = 0
		kernel.evaluate = func(float64) KernelTerms { return terms }
		state := c.rule.describe(kernel, c.alpha, t, 0, 0, &averages{response: quantity{value: 1 / t}, quartic: 1 / t, entropy: math.Ln2})
		if gain > 0 {
			state.Replicon, state.Entropy = state.Replicon-gain, state.Entropy-gain*math.Log(excess)/2
		}
		return state.complete(t), nil
	}
	return c.rule.describe(kernel, c.alpha, t, 0, 0, &averages{response: quantity{value: response}, quartic: response, entropy: math.Ln2}), nil
}
