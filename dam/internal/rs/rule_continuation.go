package rs

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// The branch is traced by a predictor–corrector method. Its parameter is, locally, the logarithm of
// the ratio √(v + T² + (η u/4)²)/u of the noise to the signal, which increases through the folds.
// A term in α is added where the signal depends on the load.

const (
	// The maximum steps in the parameter. With several classes, folds can be this close together.
	maxSingleClassStep, maxMultiClassStep = 0.5, 0.3

	maxStepCount           = 400 // Including rejected ones. A signal that vanishes takes about 100.
	maxCorrectorIterations = 8
	correctorTol           = 1e-6 // On a relative Newton step, which leaves about its square.
	foldTol                = 1e-7 // Relative to the step.

	// No step reduces the signal by more than half, so below this ratio the corrector is converging to u = 0.
	minStepSignalRatio = 0.25

	saturationRatio = 4   // A class is saturated while its signal exceeds this multiple of the noise.
	loadTermFactor  = 1.5 // Above 1, the parameter increases even if the signal does.

	// A pair of folds inside one step is resolved down to this fraction of the maximum step.
	minFoldSeparation = 1. / 64

	// Below this slope of the equation at α = 0, rounding exceeds the branch, whose capacity is under 1e-11.
	minZeroLoadSlope = 2e-6

	// A branch with no noise ends once its signal has decreased by this factor. Its v/u² is below maxNoiselessVariance.
	minSignalRatio, maxNoiselessVariance = 1e-12, 1e-20
)

// A segment is the cubic Hermite interpolant of the branch between two solutions.
type segment struct {
	from, to               r3.Vec
	fromTangent, toTangent r3.Vec // By the parameter, whose gradient is normal.
	normal                 r3.Vec
	length                 float64
	theta                  float64 // At to, as a guess.
}

// interpolate returns the point at the distance s from the start.
func (g *segment) interpolate(s float64) r3.Vec {
	x := s / g.length
	point := r3.Add(g.from, r3.Scale(x*x*(3-2*x), r3.Sub(g.to, g.from)))
	return clampPoint(r3.Add(point, r3.Scale(s*(1-x), r3.Sub(r3.Scale(1-x, g.fromTangent), r3.Scale(x, g.toTangent)))))
}

func clampPoint(x r3.Vec) r3.Vec { return r3.Vec{X: max(x.X, 0), Y: x.Y, Z: max(x.Z, 0)} }

// split returns the two parts of the segment on either side of a solution at the distance s.
func (g segment) split(s float64, point, tangent r3.Vec) (first, second segment) {
	first, second = g, g
	first.to, first.toTangent, first.length = point, tangent, s
	second.from, second.fromTangent, second.length = point, tangent, g.length-s
	return first, second
}

// measure returns the largest relative component of a step.
func (g *segment) measure(step r3.Vec, t float64) float64 {
	const varianceFloor = 1e-7 // Of u² + T², for a branch with no noise.
	u := min(g.from.Y, g.to.Y)
	return max(divideOrZero(math.Abs(step.X), max(g.from.X, g.to.X)), math.Abs(step.Y)/u,
		math.Abs(step.Z)/(max(g.from.Z, g.to.Z)+varianceFloor*(u*u+t*t)))
}

// hidesFolds reports whether the interpolant shows a maximum of α that the tangents at the ends do not.
func (g *segment) hidesFolds(maxStep float64) bool {
	first, last := g.fromTangent.X, g.toTangent.X
	if first == 0 {
		return last < 0
	}
	middle := 1.5*(g.to.X-g.from.X)/g.length - (first+last)/4
	return first*last > 0 && first*middle < 0 && g.length > minFoldSeparation*maxStep
}

// errCorrector marks a step that is too long.
var errCorrector = fmt.Errorf("corrector of the retrieval branch: %w", assocmem.ErrNotConverged)

// correct moves g.to onto the branch by Newton's method, and sets the tangent there.
func (iso *ruleIsotherm) correct(l *linearization, g *segment) error {
	for range maxCorrectorIterations {
		if err := iso.rule.linearize(l, g.to, iso.t, false); err != nil {
			return err
		}
		step, tangent, forward := l.solve(g.normal)
		if !forward {
			break
		}
		g.to, g.toTangent, g.theta = clampPoint(r3.Add(g.to, step)), tangent, l.theta.value
		if !(g.to.Y > minStepSignalRatio*g.from.Y) {
			break
		}
		if l.beyondPole {
			g.to.X, step.X = 0, 0
		}
		if g.measure(step, iso.t) <= correctorTol {
			return nil
		}
	}
	return errCorrector
}

// computeNormal returns the gradient of the parameter at x.
func (iso *ruleIsotherm) computeNormal(l *linearization, x r3.Vec) r3.Vec {
	u, noise := x.Y, x.Z+iso.t*iso.t
	floor := u * iso.rule.minEntry / saturationRatio
	total := noise + floor*floor
	return r3.Vec{X: loadTermFactor * math.Abs(l.gradients[0].X) / (u * iso.start.slope), Y: -noise / (total * u), Z: 0.5 / total}
}

// trace appends the segments of the branch, up to a point after which α has no further maximum.
func (iso *ruleIsotherm) trace() error {
	l, x := linearization{averages: averages{theta: quantity{value: iso.start.theta}}}, iso.start.point
	if err := iso.rule.linearize(&l, x, iso.t, false); err != nil {
		return err
	}
	iso.startsOnBranch = !l.beyondPole
	if iso.start.slope < minZeroLoadSlope {
		return nil
	}
	maxStep := maxMultiClassStep
	if len(iso.rule.Classes) == 1 {
		maxStep = maxSingleClassStep
	}
	length := maxStep
	if !iso.rule.isContinuous() {
		length = min(maxStep, iso.start.slope) // Near a discontinuous spinodal the whole branch is this short.
	}
	for range maxStepCount {
		normal := iso.computeNormal(&l, x)
		_, tangent, _ := l.solve(normal)
		if x.Y < minSignalRatio*iso.start.point.Y && x.Z < maxNoiselessVariance*x.Y*x.Y {
			iso.capacity = x.X - x.Y*tangent.X/tangent.Y
			return nil
		}
		g, next := segment{from: x, to: clampPoint(r3.Add(x, r3.Scale(length, tangent))), fromTangent: tangent, normal: normal}, l
		err := iso.correct(&next, &g)
		g.length = r3.Dot(normal, r3.Sub(g.to, x))
		if err == nil && g.hidesFolds(maxStep) {
			err = errCorrector
		}
		if err == nil {
			err = iso.appendSegment(g)
		}
		switch {
		case errors.Is(err, errCorrector):
			length /= 2
		case err != nil || iso.isComplete(&g):
			return err
		default:
			x, l, length = g.to, next, min(2*length, maxStep)
		}
	}
	return fmt.Errorf("capacity at T = %v after %d continuation steps, the last at Alpha = %v: %w", iso.t, maxStepCount, x.X, assocmem.ErrNotConverged)
}

// isComplete reports whether no maximum of α follows the segment. Further maxima arise as one class
// after another leaves saturation, so they require an increasing v and a class that is still saturated.
func (iso *ruleIsotherm) isComplete(g *segment) bool {
	signal := g.to.Y * iso.rule.maxEntry
	return g.toTangent.X <= 0 && (len(iso.rule.Classes) == 1 || g.toTangent.Z < 0 || signal*signal < g.to.Z+iso.t*iso.t)
}

// appendSegment splits the segment at its fold, if it has one.
func (iso *ruleIsotherm) appendSegment(g segment) error {
	if g.fromTangent.X <= 0 || g.toTangent.X > 0 {
		iso.segments = append(iso.segments, g)
		return nil
	}
	l, bracket, offset := linearization{averages: averages{theta: quantity{value: g.theta}}}, g, 0.0
	var trial segment
	var fold struct {
		s              float64
		point, tangent r3.Vec
	}
	// Beyond the pole the tangent is 0, which must not count as a root.
	signedSlope := func(tangent r3.Vec) float64 { return cmp.Or(tangent.X, -g.fromTangent.X) }
	slope := func(s float64) (float64, error) {
		trial = g
		trial.to = bracket.interpolate(s - offset)
		if err := iso.correct(&l, &trial); err != nil {
			return 0, err
		}
		if trial.to.X >= fold.point.X {
			fold.s, fold.point, fold.tangent = s, trial.to, trial.toTangent
		}
		first, second := bracket.split(s-offset, trial.to, trial.toTangent)
		bracket = first
		if trial.toTangent.X > 0 {
			bracket, offset = second, s
		}
		if l.beyondPole {
			return signedSlope(trial.toTangent), nil
		}
		return trial.toTangent.X, nil
	}
	if _, err := (roots.Bracket{B: g.length, FA: g.fromTangent.X, FB: signedSlope(g.toTangent)}).FindRoot(slope, foldTol*g.length); err != nil {
		return err
	}
	fold.tangent.X = 0
	first, second := g.split(fold.s, fold.point, fold.tangent)
	iso.segments = append(iso.segments, first, second)
	iso.firstFold, iso.capacity = cmp.Or(iso.firstFold, fold.point.X), max(iso.capacity, fold.point.X)
	return nil
}
