package rs

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// A ruleIsotherm is the [Isotherm] of a rule. Where α has several maxima along the branch, the
// state at a load is the first one that has it. It keeps its solutions as starts for later ones, so it
// is not safe for concurrent use.
type ruleIsotherm struct {
	rule                *rule
	t                   float64
	start               zeroLoadState
	startsOnBranch      bool // False if the state at α = 0 lies beyond the kernel's pole.
	segments            []segment
	firstFold, capacity float64
}

// Isotherm implements [Retrieval].
func (r *rule) Isotherm(t float64, _ Fold) (Isotherm, error) {
	start, found, err := r.solveZeroLoad(t)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, newNoSolutionError("a temperature at which the rule retrieves at Alpha = 0")
	}
	iso := &ruleIsotherm{rule: r, t: t, start: start}
	if err := iso.trace(); err != nil {
		return nil, err
	}
	if iso.capacity == 0 && !iso.startsOnBranch {
		return nil, newNoSolutionError("a response C < 1, without which the other patterns destabilise it at every load")
	}
	return iso, nil
}

func (iso *ruleIsotherm) Temperature() float64 { return iso.t }
func (iso *ruleIsotherm) End() float64         { return iso.capacity }
func (iso *ruleIsotherm) Fold() Fold           { return Fold{} }

func (iso *ruleIsotherm) FirstSpinodal() float64 {
	if iso.firstFold < iso.capacity {
		return iso.firstFold
	}
	return 0
}

// ScanLoads starts above 0, because the glass at α = 0 is not the limit of that at α > 0.
func (iso *ruleIsotherm) ScanLoads() []float64 {
	loads := []float64{1e-13, 1. / 64, 1. / 8, 2. / 8, 3. / 8, 4. / 8, 5. / 8, 6. / 8, 7. / 8, 1}
	for i := range loads {
		loads[i] *= iso.capacity
	}
	return loads
}

func (iso *ruleIsotherm) Solve(alpha float64) (Overlaps, error) {
	var l linearization
	_, step, err := iso.solve(&l, alpha, correctorTol)
	return l.extrapolateOverlaps(step, iso.t), err
}

func (iso *ruleIsotherm) Refine(alpha float64, _ Overlaps) (Overlaps, error) { return iso.Solve(alpha) }

func (iso *ruleIsotherm) State(alpha float64) (State, error) {
	var l linearization
	x, _, err := iso.solve(&l, alpha, exactTol)
	if err != nil {
		return State{}, err
	}
	kernel, err := iso.rule.bindKernel(min(alpha, x.X))
	if err != nil {
		return State{}, err
	}
	iso.rule.average(&l.averages, iso.rule.Classes, x.Y, x.Z, iso.t)
	state := iso.rule.describe(kernel, alpha, iso.t, x.Y, x.Z, &l.averages)
	state.Trusted = state.Trusted && (alpha > 0 || iso.startsOnBranch) // At the pole, it is only marginally stable.
	return state, nil
}

const (
	maxLoadIterations = 150   // Bisection to minBracketWidth takes 43 steps of up to 3 iterations.
	minBracketWidth   = 1e-13 // Relative to the segment.

	minSegmentLength  = 2e-3
	maxOverrelaxation = 1.9 // Below 2, it keeps the iterates on one side of the pole.

	// The load of a point is taken to be uncertain by this multiple of the square of its correction.
	loadErrorFactor = 10
)

// insertSolution splits segment i at a solution, unless a part would be too short to improve the interpolant.
func (iso *ruleIsotherm) insertSolution(i int, s float64, x, tangent r3.Vec, theta float64) {
	if g := iso.segments[i]; min(s, g.length-s) > minSegmentLength {
		first, second := g.split(s, x, tangent)
		first.theta, iso.segments[i] = theta, second
		iso.segments = slices.Insert(iso.segments, i, first)
	}
}

// solve returns the solution at a load of at most the capacity, and the last step, which starts at
// the point that l describes. It is Newton's method along a segment, safeguarded by bisection.
func (iso *ruleIsotherm) solve(l *linearization, alpha, tol float64) (x, step r3.Vec, err error) {
	i := 0
	for i < len(iso.segments) && (iso.segments[i].to.X < alpha || iso.segments[i].to.X == 0) {
		i++
	}
	if i == len(iso.segments) || alpha == 0 && iso.startsOnBranch {
		x, l.theta.value = iso.start.point, iso.start.theta
		if alpha > 0 { // Between the last segment and a signal of 0, the overlaps are constant.
			x = iso.segments[len(iso.segments)-1].to
		}
		return x, step, iso.rule.linearize(l, x, iso.t, false)
	}
	g := &iso.segments[i]
	s := g.length / 2
	if alpha > g.from.X {
		s, err = roots.FindBracketed(func(s float64) float64 { return g.interpolate(s).X - alpha }, 0, g.length, g.from.X-alpha, g.to.X-alpha, tol*g.length)
		if err != nil {
			return x, step, err
		}
	}
	low, high := 0.0, g.length
	curvature := (math.Abs(g.fromTangent.X) + math.Abs(g.toTangent.X) + g.to.X/g.length) / g.length // A bound on that of α.
	x, l.theta.value = g.interpolate(s), g.theta
	nearby, fromPole := false, g.fromTangent.X == 0
	for iteration := range maxLoadIterations {
		if err := iso.rule.linearize(l, x, iso.t, nearby); err != nil {
			return x, step, err
		}
		correction, tangent, _ := l.solve(g.normal)
		size, excess := g.measure(correction, iso.t), x.X+correction.X-alpha
		bracketed := math.Abs(excess) >= loadErrorFactor*size*size*g.to.X
		if l.beyondPole {
			excess = -1
		}
		if l.beyondPole || fromPole { // There the smallest error in C can change the sign.
			bracketed = size <= tol
		}
		if bracketed && excess > 0 {
			high = s
		} else if bracketed {
			low = s
		}
		ds := -divideOrZero(excess, tangent.X)
		if root := math.Sqrt(alpha + excess); fromPole && excess > 0 { // From the pole, √α is linear.
			ds *= min(2*root/(root+math.Sqrt(alpha)), maxOverrelaxation)
		}
		// Near a fold the kernel's rounding can make the iterates cycle, so the threshold increases.
		withinRoundoff := math.Abs(excess) < roundoffFactor*alpha*float64(iteration*iteration)
		nearby = false
		switch {
		case size <= tol && (high-low <= minBracketWidth*g.length || withinRoundoff):
			return clampPoint(r3.Add(x, correction)), correction, nil
		case !l.beyondPole && s+ds >= low && s+ds <= high && (tangent.X > 0 || ds == 0):
			step = r3.Add(correction, r3.Scale(ds, tangent))
			x, s = clampPoint(r3.Add(x, step)), s+ds
			if !fromPole {
				x.X, nearby = alpha, g.measure(step, iso.t) < maxNearbyStep
			}
			if size <= tol && math.Abs(ds) <= max(minBracketWidth*g.length, tol*tangent.X/curvature) {
				iso.insertSolution(i, s, x, tangent, l.theta.value)
				return x, step, nil
			}
		case bracketed && high-low > minBracketWidth*g.length:
			s = (low + high) / 2
			x = g.interpolate(s)
		default:
			x = clampPoint(r3.Add(x, correction))
		}
	}
	return x, step, fmt.Errorf("state at Alpha = %v, T = %v after %d iterations: %w", alpha, iso.t, maxLoadIterations, assocmem.ErrNotConverged)
}
