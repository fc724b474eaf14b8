package continuation

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
)

// takeNaturalStep changes only the parameter, for a start at which the tangent is vertical, as for √param.
func (t *tracer) takeNaturalStep(a *sample) bool {
	const paramStep, maxParamTangent = 1e-8, 1e-6 // The first is a fraction of to − from.
	s, y := t.system, slices.Clone(a.y)
	y[s.n] += paramStep * (t.to - t.from)
	if math.Abs(a.paramTangent()) > maxParamTangent || !s.moveTo(y) || !s.correct(nil) {
		return false
	}
	chord := floats.SubTo(y, s.y, a.y)
	b, ok := s.newSample(a.normal(chord), a.unit)
	return ok && a.length(chord) < maxStepSize && b.Stable == a.Stable && t.detectAndAppend(b)
}

// recoverFromStall continues or ends the branch at a sample from which no step succeeds.
func (t *tracer) recoverFromStall(a *sample) error {
	const poleEigenvalue = 1e6 // The map is singular near a point with a larger one.
	s := t.system
	isSingular := t.isNearBifurcation(a, a.noise) || real(a.Eigenvalues[0]) > poleEigenvalue
	outside := slices.Clone(s.outsidePoint)
	switch {
	case t.stepOverKink(a, smoothStepSize), t.stepOverKink(a, initialStepSize):
		return nil
	case outside != nil:
		return t.stop(fmt.Errorf("the branch leaves the domain of the map, which is not finite at x = %v, param = %v; stop before that: %w",
			outside[:s.n], outside[s.n], assocmem.ErrNotConverged))
	case t.fraction(a.Param) < 0, t.isReversed(a), isSingular && !t.isApproaching():
		t.turnBack()
		return nil
	case t.shrinkUnits(a):
		return nil
	}
	return fmt.Errorf("the branch cannot be followed past x = %v, param = %v; check that the map is continuous and accurate there: %w",
		a.X, a.Param, assocmem.ErrNotConverged)
}

// isNearBifurcation reports whether an eigenvalue at a has come within tol of 1, as opposed to having stayed there.
func (t *tracer) isNearBifurcation(a *sample, tol float64) bool {
	distances, k := a.distancesFromOne(), t.countPersistentModes(a)
	return k < len(distances) && distances[k] < tol
}

// shrinkUnits resets the unit of each variable that has become much smaller than it, since a fold of
// such a variable is too sharp to follow. It reports whether there was one.
func (t *tracer) shrinkUnits(a *sample) bool {
	const minRatio, maxRatio = 1e-12, 1e-3 // Of |x| to its unit. Below the first, x is rounding error.
	unit := slices.Clone(a.unit)
	for i, x := range a.X {
		if magnitude := math.Abs(x); magnitude > minRatio*unit[i] && magnitude < maxRatio*unit[i] {
			unit[i], t.low[i], t.high[i], t.system.maxMagnitude[i] = magnitude, x, x, magnitude
		}
	}
	if floats.Equal(unit, a.unit) {
		return false
	}
	a.unit, t.stepSize = unit, initialStepSize
	a.normalizeTangent()
	return true
}

// stepOverKink continues the branch past a corner, which comes from a kink in the map or from a
// branch point on the edge of its domain. At the given distance, finite differences must sample only one side of it.
func (t *tracer) stepOverKink(a *sample, distance float64) bool {
	const sameParam = 1e-7 // Relative to its unit: the error of a branch point that was located before.
	s, lastIndex, anchorIndex := t.system, len(t.samples)-1, t.anchorIndex
	if !t.predict(a, distance) {
		return false
	}
	corner, ok := s.newSample(a.normal(a.tangent), a.unit)
	if !ok || a.cosine(a.tangent, corner.tangent) > math.Cos(targetAngle) {
		return false
	}
	isSingular, direction := t.isNearBifurcation(a, singularTolerance), a.paramTangent()
	if isSingular {
		direction = t.to - t.from // The other branch can be followed either way.
	}
	if corner.paramTangent()*direction < 0 {
		floats.Scale(-1, corner.tangent)
	}
	corner.y, corner.X, corner.Param, corner.isCorner = a.y, a.X, a.Param, true
	isKnown := slices.ContainsFunc(t.samples, func(p *sample) bool {
		return p.event == branchPointEvent && math.Abs(p.Param-a.Param) < sameParam*a.unit[s.n]
	})
	// Without a change of stability, the reversed tangent would only retrace the branch.
	events := []event{branchPointEvent}
	if corner.unstableCount() != t.previous().unstableCount() {
		events = append(events, foldEvent)
	}
	for _, e := range events {
		t.samples[lastIndex], t.anchorIndex, t.stepSize = corner, lastIndex, distance
		if t.takeStep(corner) {
			corner.FixedPoint = a.FixedPoint
			if e == foldEvent || isSingular && !isKnown {
				corner.mark(e)
			}
			return true
		}
		floats.Scale(-1, corner.tangent)
	}
	t.samples[lastIndex], t.anchorIndex = a, anchorIndex
	return false
}
