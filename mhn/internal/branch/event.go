package branch

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// eventAccuracy is the error in log β at which the location of an end stops.
	eventAccuracy = 3e-10
	// An end that cannot be located within maxEventError is the edge of a plateau.
	maxEventError = 1e-3

	// Closer to a branch point than extrapolationRange, rounding would break the symmetry. It is
	// extrapolated from there, if the second-order term is below maxExtrapolationTerm.
	extrapolationRange, maxExtrapolationTerm = 4e-4, 1e-7
	// A quantity is resolved if it exceeds minSignalRatio times its rounding error.
	minSignalRatio = 10
	// If every step fails at a margin below maxStalledMargin, the branch ends there.
	maxStalledMargin = 1e-4

	// minOvershoot is the distance in log β beyond an end at which its successor is looked for first.
	// Where the gain changes slowly it is larger, up to maxSlowOvershoot; and where the end is
	// uncertain, up to maxInitialOvershoot.
	minOvershoot, maxSlowOvershoot, maxInitialOvershoot = 1e-6, 1e-5, 0.01
	// exitDisplacement leaves the ghost of a fold in a dozen steps, and stays within the range of the local model.
	exitDisplacement = 0.35
)

// An end is an event with the local model there.
type end struct {
	Event
	sample    Sample
	mode      []float64 // in the direction in which the state moves on
	symmetric bool      // whether it may move either way
}

// detectEnd reports whether the branch ends close enough to the node here to be located.
// Size is that of the next step.
func (t *Tracker) detectEnd(a *approach, size float64) (end, bool) {
	n := t.here
	if a.isApproaching(n) && n.margin < a.maxFoldMargin && n.isNearFold() {
		if fold, found := t.solveFold(a); found {
			return fold, true
		}
		a.maxFoldMargin = n.margin * foldRetryRatio
	}
	if event, found := a.extrapolateBranchPoint(n); found {
		return t.newEnd(a, event, true), true
	}
	remaining := a.remaining(n)
	isUnresolved := n.resolution() < minSignalRatio
	isStalled := size < minStepSize && n.margin < maxStalledMargin
	switch {
	case a.isApproaching(n) && math.Abs(remaining) < eventAccuracy || isUnresolved || isStalled:
		return t.newEnd(a, a.estimateEvent(n), false), true
	case size < minStepSize && n.protected:
		// The mode that was passed over has become unstable after all.
		return t.newEnd(a, Event{math.Exp(n.LogBeta), min(2*neutralMargin/math.Abs(n.neutralRate), 1), BranchPoint}, true), true
	}
	return end{}, false
}

// extrapolateBranchPoint locates an end at which the mode breaks a symmetry. The state then does
// not move along the mode, and the margin is a smooth function that passes through zero.
func (a *approach) extrapolateBranchPoint(n *node) (Event, bool) {
	const noiseFactor, thirdOrderRatio = 30, 0.01
	linear := n.margin / n.rate
	secondOrder := a.rateSlope * linear * linear / (2 * n.rate)
	isSymmetric := math.Abs(n.modeSpeed) < min(noiseFactor*n.roundoff/(n.margin*n.margin), 1)
	if !a.isApproaching(n) || !isSymmetric || !(max(n.margin, math.Abs(linear)) < extrapolationRange && math.Abs(secondOrder) < maxExtrapolationTerm) {
		return Event{}, false
	}
	roundoff := n.roundoff * (1 + n.quadratic/n.margin) / min(math.Abs(n.rate), 1)
	return Event{math.Exp(n.LogBeta + linear - secondOrder), thirdOrderRatio*math.Abs(secondOrder) + roundoff, BranchPoint}, true
}

// estimateEvent returns the end next to a node from which no closer approach is needed or possible.
func (a *approach) estimateEvent(n *node) Event {
	const maxFoldPower = 0.75
	remaining := a.remaining(n)
	if !a.isApproaching(n) || math.Abs(remaining) > maxEventError {
		// Rounding cannot tell the margin from zero, at a narrow minimum or over a whole range.
		event := Event{math.Exp(n.LogBeta), a.stepSize, BranchPoint}
		if a.stepSize > maxEventError || a.isApproaching(n) {
			event.Kind, event.Error = Plateau, max(a.stepSize, maxEventError)
		}
		return event
	}
	event := Event{math.Exp(n.LogBeta + remaining), min(a.endError, math.Abs(remaining)), BranchPoint}
	if a.power <= maxFoldPower {
		event.Kind, event.Error = Fold, event.Error+min(n.roundoff/n.drive(), math.Abs(remaining))
	}
	return event
}

// newEnd extrapolates the node here to the event.
func (t *Tracker) newEnd(a *approach, event Event, symmetric bool) end {
	n, dt := t.here, math.Log(event.Beta)-t.here.LogBeta
	remaining := dt
	if symmetric || dt == 0 {
		remaining = math.Inf(1)
	}
	kernel.Affine(t.mode, math.Copysign(1, n.modeSpeed*a.direction), n.mode, 0)
	if symmetric {
		t.moveTo(n.Point, n.LogBeta, n.Top)
		t.Evaluate(distance.Exact)
		t.findGenericMode()
	}
	return end{event, Sample{Point: n.predict(t.Set.NewVector(), dt, remaining), Top: n.Top, topWeight: n.topWeight}, t.mode, symmetric}
}

// closePath adds the end to the path, with the states from which its successors are found.
func (t *Tracker) closePath(p *Path, e end, direction float64) *Path {
	const errorSafety, minCurvature = 4, 1.5
	n := t.here
	if direction == down {
		p.Born = &e.Event
	} else {
		p.Lost = &e.Event
	}
	e.sample.LogBeta = n.LogBeta + direction*max(direction*(math.Log(e.Beta)-n.LogBeta), 0)
	p.Samples = append(p.Samples, e.sample)

	signs := []float64{1}
	if e.symmetric {
		signs = append(signs, -1)
	}
	displacement := exitDisplacement / max(n.quadratic+math.Sqrt(n.cubic), minCurvature) / math.Sqrt(e.Beta)
	overshoot := max(min(minOvershoot/min(math.Abs(n.rate), 1), maxSlowOvershoot), min(errorSafety*e.Error, maxInitialOvershoot))
	for _, sign := range signs {
		start := distance.Point{Base: e.sample.Base, Offset: slices.Clone(e.sample.Offset)}
		kernel.Axpby(start.Offset, 1, start.Offset, sign*displacement, e.mode)
		p.exits = append(p.exits, exit{start, n.Top, direction, overshoot, sign > 0 && direction == down})
	}
	return p.sortSamples(direction)
}
