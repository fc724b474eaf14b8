package continuation

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
)

// A branch that moves away behind its initial parameter is followed only to see whether it turns again.
// Most such branches end in a singularity, so a step that suggests one uses more of the budget.
const (
	reverseBudget      = 120                // Ordinary steps: about the length of a typical branch.
	boundaryStepCost   = reverseBudget / 6  // A step that leaves the domain of the map.
	asymptoteStepCost  = reverseBudget / 24 // A step along an asymptote, or toward param = 0.
	asymptoteSlope     = 0.2                // Of the parameter per unit arclength, relative to its range.
	nearZeroParam      = 0.01               // Relative to its range. Temperatures and loads are singular at 0.
	maxReverseDistance = 100                // In multiples of the larger of |from| and |to − from|.
	nearStartFraction  = 1e-3               // Of the farthest advance: the branch is back at its initial parameter.
)

// isApproaching reports whether the branch moves toward the final parameter.
func (t *tracer) isApproaching() bool {
	return t.samples[t.anchorIndex].paramTangent()*(t.to-t.from) > 0
}

// isReversed reports whether the branch moves away from the final parameter, at or behind the initial one.
func (t *tracer) isReversed(a *sample) bool {
	n := len(a.X)
	maxFraction := max(t.fraction(t.low[n]), t.fraction(t.high[n]))
	return !t.isApproaching() && t.fraction(a.Param) < nearStartFraction*maxFraction
}

// chargeReverseStep adds the cost of a step from a to reverseCost, or resets it if the branch is not reversed.
func (t *tracer) chargeReverseStep(a *sample) {
	s, previous := t.system, t.previous()
	paramRange := t.high[s.n] - t.low[s.n]
	switch {
	case !t.isReversed(a):
		t.reverseCost = 0
	case s.outsidePoint != nil:
		t.reverseCost += boundaryStepCost
	case previous.Param*a.Param < 0 && !s.solveAtParam(newSegment(previous, a), 0):
		t.reverseCost = reverseBudget + 1 // The last step skipped a singularity at param = 0.
	case t.stepSize > maxStepSize/2 && math.Abs(a.tangent[s.n]) < asymptoteSlope*paramRange, math.Abs(a.Param) < nearZeroParam*paramRange:
		t.reverseCost += asymptoteStepCost
	default:
		t.reverseCost++
	}
}

func (t *tracer) exceedsReverseBudget(a *sample) bool {
	return t.reverseCost > reverseBudget || -t.fraction(a.Param) > maxReverseDistance*max(1, math.Abs(t.fraction(0)))
}

// isDiverging reports whether a variable approaches a pole: it is large, and |dparam/d ln x| is small and decreasing.
func (t *tracer) isDiverging(a *sample) bool {
	const minGrowth, maxParamRate = 1e6, 1e-5 // Relative to the initial scale, and to the parameter's range.
	n := len(a.X)
	for i, x := range a.X {
		paramRate := func(p *sample) float64 { return math.Abs(p.X[i] * p.tangent[n] / p.tangent[i]) }
		if math.Abs(x) > minGrowth*t.initialScale[i] && paramRate(a) < min(maxParamRate*(t.high[n]-t.low[n]), paramRate(t.previous())) {
			return true
		}
	}
	return false
}

// stop ends the branch with err, unless it had already turned away from the final parameter.
func (t *tracer) stop(err error) error {
	if t.fraction(t.last().Param) >= 0 && t.isApproaching() {
		return err
	}
	t.turnBack()
	return nil
}

// turnBack ends the branch where it last passed the initial parameter.
func (t *tracer) turnBack() {
	t.Ending = TurnedBack
	k := len(t.samples)
	for t.fraction(t.samples[k-1].Param) < 0 {
		k--
	}
	behind := t.samples[k:]
	t.samples = t.samples[:k]
	if len(behind) == 0 || t.last().Param == t.from {
		return
	}
	end, ok := t.sampleAtParam(t.last(), behind[0], t.from)
	if ok {
		t.samples = append(t.samples, end)
	}
}

// verifyTurns checks that the branch has an event wherever it reverses, and one at least unless it
// reaches the final parameter. Otherwise noise has determined its direction.
func (t *tracer) verifyTurns() error {
	if first := t.samples[0]; t.Ending == TurnedBack && len(t.samples) == 1 && !first.hasDirection() {
		first.mark(foldEvent)
	}
	direction, hasEvent := 0.0, false // The direction is 0 after an event.
	for i, a := range t.samples {
		isReversed := a.hasDirection() && a.paramTangent()*direction < 0 && a.Param != t.to
		switch {
		case a.event != noEvent:
			direction, hasEvent = 0, true
		case isReversed, i == len(t.samples)-1 && t.Ending != Reached && !hasEvent:
			t.samples, t.Ending = t.samples[:i+1], Unfinished
			return fmt.Errorf("the branch reverses near x = %v, param = %v, but has no fold there; check that the map is smooth and accurate there: %w",
				a.X, a.Param, assocmem.ErrNotConverged)
		case a.hasDirection():
			direction = a.paramTangent()
		}
	}
	return nil
}
