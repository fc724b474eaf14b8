package fixedpoint

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// A drift has a sign if it exceeds resolvedDrift times the rounding error.
	resolvedDrift = 4
	// The probes around a marginal point lie at distances that grow by probeGrowth up to maxProbeDistance.
	minProbeDistance, maxProbeDistance, probeGrowth = 1e-9, 0.25, 4
	// A point that cannot be located within maxPointError is a plateau.
	maxPointError = 1e-3
	// plateauRadius is the distance from a point of a plateau within which a state is taken to end on it.
	plateauRadius = 0.05
	// softShift separates the directions whose gain is about 1 from the others.
	softShift = 1e-3
	// softDirectionCount directions are probed, since symmetry can make several gains equal.
	softDirectionCount = 3
)

// classify describes the state at rest. If its gain is too close to 1 to certify it, classify
// displaces it along the soft directions until the drift exceeds rounding. The point is stable
// if every such drift leads back.
func (r *Refiner) classify() *FixedPoint {
	mode := r.Set.NewVector()
	low, high := r.BracketGain(mode)
	if high < 1 {
		if p := r.certify(high); p != nil {
			return p
		}
	}
	p := r.describe(max(high, low), 0)
	directions := [][]float64{mode}
	for seed := 1; seed < softDirectionCount; seed++ {
		v := r.Set.NewVector()
		krylov.FillRandom(v[:r.Set.Dimension], seed)
		if r.projectOnSoftModes(v) && math.Abs(kernel.Dot(v, mode)) < 0.99 {
			directions = append(directions, v)
		}
	}

	p.Stable = true
	for _, v := range directions {
		for _, sign := range []float64{1, -1} {
			probeDistance, drift := r.findResolvedDrift(p.Point, v, sign)
			p.Stable, p.PositionError = p.Stable && drift < 0, max(p.PositionError, probeDistance)
		}
		if p.PositionError >= maxProbeDistance {
			break
		}
	}
	p.WeightError = min(p.WeightError+p.PositionError, 1)
	if p.Plateau = p.PositionError > maxPointError; p.Plateau {
		p.Radius = plateauRadius
	}
	return p
}

// findResolvedDrift returns the least distance from center, along sign·v, at which the outward
// drift has a sign, and that drift. The drift is 0 if there is no such distance.
func (r *Refiner) findResolvedDrift(center distance.Point, v []float64, sign float64) (probeDistance, drift float64) {
	rootBeta := math.Sqrt(r.Beta)
	measure := func(probeDistance float64) float64 {
		r.MoveTo(center)
		r.MoveBy(sign*probeDistance/rootBeta, v)
		r.relaxStiffModes()
		if drift := sign * rootBeta * kernel.Dot(r.Step, v); math.Abs(drift) > resolvedDrift*r.MaxRoundoff() {
			return drift
		}
		return 0
	}
	if measure(maxProbeDistance) == 0 {
		return maxProbeDistance, 0
	}
	for probeDistance = minProbeDistance; probeDistance < maxProbeDistance; probeDistance *= probeGrowth {
		if drift = measure(probeDistance); drift != 0 {
			return probeDistance, drift
		}
	}
	return maxProbeDistance, measure(maxProbeDistance)
}

// relaxStiffModes brings the state to rest in all directions but the soft ones.
func (r *Refiner) relaxStiffModes() {
	const maxRounds = 30
	r.Evaluate(distance.Exact)
	for range maxRounds {
		r.takePlainSteps(maxPlainSteps, fastContraction)
		speed := r.StepLength
		if speed <= r.MaxRoundoff() || !r.takeImplicitStep(1/softShift, maxFlowStep) || r.StepLength > speed/2 {
			return
		}
	}
}

// projectOnSoftModes replaces v by the unit vector that two inverse iterations make of it.
// It reports whether v had a component along a soft mode.
func (r *Refiner) projectOnSoftModes(v []float64) bool {
	amplification := 0.0
	for range 3 {
		if kernel.MaxAbs(v) == 0 {
			return false
		}
		kernel.Affine(v, 1/math.Sqrt(kernel.Dot(v, v)), v, 0)
		r.SolveLinear(v, 1+softShift, r.Length(v)*1e-9, 0)
		amplification = math.Sqrt(kernel.Dot(v, v))
	}
	kernel.Affine(v, 1/amplification, v, 0)
	return amplification > 0.5/softShift
}

// sharePlateau reports whether a path with no resolvable drift leads from one plateau point to another.
func (r *Refiner) sharePlateau(ctx context.Context, from, to *FixedPoint) bool {
	// Rest points lie where the drift meets rounding, so a path between them may see somewhat more.
	const maxDrift = 16 * resolvedDrift
	remaining := r.Distance(from.Point, to.Point)
	if remaining <= maxProbeDistance {
		return true
	}
	r.SetPoint(from.Point, from.Top)
	r.Evaluate(distance.Exact)
	direction, perturbation := r.Set.NewVector(), r.Set.NewVector()
	krylov.FillRandom(perturbation[:r.Set.Dimension], 0)
	for remaining > maxProbeDistance && ctx.Err() == nil {
		// On a ring the line to the opposite point has no soft component of its own.
		length := math.Sqrt(to.Difference(direction, r.Point()))
		kernel.Axpby(direction, 1/length, direction, softShift/math.Sqrt(float64(r.Set.Dimension)), perturbation)
		if !r.projectOnSoftModes(direction) {
			return false
		}
		r.MoveBy(maxProbeDistance/math.Sqrt(r.Beta), direction)
		r.relaxStiffModes()
		previous := remaining
		remaining = r.DistanceTo(to.Point)
		if r.StepLength > maxDrift*r.MaxRoundoff() || remaining >= previous {
			return false
		}
	}
	return true
}
