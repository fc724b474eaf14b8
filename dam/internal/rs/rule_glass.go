package rs

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/optimize"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// RuleGlass is the [NonRetrieval] of a pairwise rule. Its states have one class, and σ² = q(R′ + Δ²).
// The glass may start discontinuously, and may end again as the load increases.
type RuleGlass struct{ rule *rule }

var singleClass = []Class{{Weight: 1}}

// HasField reports whether a constraint on the activity makes q > 0 at every temperature.
func (g *RuleGlass) HasField() bool { return g.rule.hasConstraintField() }

// Glass implements [NonRetrieval].
func (g *RuleGlass) Glass(alpha, t float64) (State, error) {
	curve, err := g.NewCurve(alpha)
	if err != nil {
		return State{}, err
	}
	return curve.describeGlass(t)
}

// Ergodic implements [NonRetrieval].
func (g *RuleGlass) Ergodic(alpha, t float64) (State, error) {
	curve, err := g.bindLoad(alpha)
	if err != nil {
		return State{}, err
	}
	state, err := curve.describeErgodic(t)
	if err != nil || !state.Trusted {
		return state, err
	}
	frozen, err := curve.isFrozen(t)
	state.Trusted = !frozen
	return state, err
}

// Competitor implements [NonRetrieval]. Of the glass and a locally stable ergodic state it selects that of least pressure.
func (g *RuleGlass) Competitor(alpha, t float64) (float64, error) {
	curve, err := g.NewCurve(alpha)
	if err != nil {
		return 0, err
	}
	ergodic, errErgodic := curve.describeErgodic(t)
	glass, err := curve.describeGlass(t)
	switch {
	case errors.Is(err, assocmem.ErrNoSolution):
		return ergodic.FreeEnergy, errErgodic
	case errErgodic == nil && ergodic.Replicon >= 0:
		return max(glass.FreeEnergy, ergodic.FreeEnergy), err
	}
	return glass.FreeEnergy, err
}

// GlassTemperatures implements [NonRetrieval]. At α = 0 it returns the limit from above.
func (g *RuleGlass) GlassTemperatures(sqrtAlpha float64) (onset, kauzmann float64, err error) {
	curve, err := g.NewCurve(max(sqrtAlpha*sqrtAlpha, minKernelLoad))
	if err != nil {
		return 0, 0, err
	}
	kauzmann, err = curve.findKauzmann()
	return curve.onset, kauzmann, err
}

// GlassLoads implements [NonRetrieval]. A line that does not cross the temperature has the load +Inf.
func (g *RuleGlass) GlassLoads(t float64) (loads GlassLoads, err error) {
	endRoot := maxEndRoot
	if t < minCrossedTemperature {
		endRoot = scanRoots[len(scanRoots)-1]
	}
	cross := func(line func(*GlassCurve) (float64, error), findEnd bool) (start, end float64, err error) {
		return findPositiveInterval(findEnd, endRoot, func(sqrtAlpha float64) (float64, error) {
			curve, err := g.NewCurve(sqrtAlpha * sqrtAlpha)
			if err != nil {
				return 0, err
			}
			temperature, err := line(curve)
			return cmp.Or(temperature, -1) - t, err
		})
	}
	if !g.HasField() {
		loads.Onset, loads.End, err = cross(func(c *GlassCurve) (float64, error) { return c.onset, nil }, true)
	}
	if err == nil {
		loads.Kauzmann, _, err = cross((*GlassCurve).findKauzmann, false)
	}
	return loads, err
}

// scanRoots holds the values of √α at which the glass lines are always sampled. Beyond them, a line is taken to be monotonic.
var scanRoots = []float64{1e-9, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1, 1.4, 2, 4}

const (
	// A line that only tends to T = 0 as α → ∞ is not followed below this temperature.
	minCrossedTemperature = 100 / maxResponse

	maxStartRoot, maxEndRoot = 1e75, 1e3 // The largest √α at which a line is sought.
	scanRatio                = 4
	glassLineTol             = 1e-13 // Relative, in √α.
	argumentTol              = 1e-7  // Of a maximum, which leaves about its square in the value.
)

// findPositiveInterval returns the first interval of loads on which f(√α) > 0. Its start is +Inf if
// there is none, and its end is 0 if it has none or findEnd is false.
func findPositiveInterval(findEnd bool, endRoot float64, f roots.Func) (start, end float64, err error) {
	var samples []optimize.Sample
	for x := scanRoots[0]; x <= maxStartRoot && err == nil; {
		sample := optimize.Sample{X: x}
		sample.F, err = f(x)
		samples = append(samples, sample)
		count := len(samples)
		last, previous, earlier := samples[count-1], samples[max(0, count-2)], samples[max(0, count-3)]
		if err == nil && count > 2 && previous.F <= 0 && previous.F > max(last.F, earlier.F) { // An interval may lie between the samples.
			samples[count-2], err = optimize.MaximizeBrent(f, earlier.X, x, previous, argumentTol)
			previous = samples[count-2]
		}
		entered := last.F > 0 || previous.F > 0
		increase := last.F - previous.F
		approaching := increase < 0
		if last.F <= 0 { // Unless it increases toward a negative limit.
			approaching = increase > 0 && (increase > previous.F-earlier.F || last.F+scanRatio*increase > 0)
		}
		if entered && (!findEnd || last.F <= 0) || count >= len(scanRoots) && !approaching || entered && x >= endRoot {
			break
		}
		x *= scanRatio
		if count < len(scanRoots) {
			x = scanRoots[count]
		}
	}
	findLoad := func(i int) float64 {
		if i <= 0 || err != nil {
			return 0
		}
		var x float64
		a, b := samples[i-1], samples[i]
		x, err = roots.Bracket{A: a.X, B: b.X, FA: a.F, FB: b.F}.FindRoot(f, glassLineTol*b.X)
		return x * x
	}
	first := slices.IndexFunc(samples, func(s optimize.Sample) bool { return s.F > 0 })
	if first < 0 {
		return math.Inf(1), 0, err
	}
	start = findLoad(first)
	if last := len(samples) - 1; findEnd && samples[last].F <= 0 {
		end = findLoad(last)
	}
	return start, end, err
}
