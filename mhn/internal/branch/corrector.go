package branch

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/mhn/internal/distance"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

const (
	// maxPredictorError and sampleAccuracy are fractions of the trust radius.
	maxPredictorError, sampleAccuracy = 0.3, 5e-3
	// Below preciseMargin a point is refined to rounding. The last two points before a branch point,
	// from which its position is extrapolated, both lie below it.
	preciseMargin = 2e-3
	// maxCorrections allows a curved valley to take several iterations for each Newton step along it.
	maxCorrections = 30
)

// tolerance returns the residual at which a point is accurate enough for a sample.
func (t *Tracker) tolerance(margin, trustRadius float64) float64 {
	if margin < preciseMargin {
		return 0
	}
	return sampleAccuracy * margin * trustRadius / t.sensitivity()
}

// sensitivity bounds the factor by which a logit that matters amplifies a displacement. With biases
// a far pattern may be about to gain weight.
func (t *Tracker) sensitivity() float64 {
	if !t.Set.Biased {
		return 1
	}
	return 1 + 2*math.Sqrt(t.Beta*t.Set.Radius2)
}

// correct refines the state until its residual is below tolerance or is mere rounding, given about
// the margin that it will have. It fails after a path much longer than maxDistance.
//
// The method is Newton's, regularized by a shift in proportion to the residual. Off the floor of a
// curved valley the Jacobian errs by more than a small margin; the shift then holds the soft
// directions until the stiff ones have converged.
func (t *Tracker) correct(margin, tolerance, maxDistance float64) bool {
	const shiftFactor, pathSlack, stallRatio, forcingTerm = 2, 2, 0.7, 0.01
	previous, pathLength := math.Inf(1), 0.0
	for range maxCorrections {
		t.Evaluate(max(tolerance, distance.Exact))
		residual, roundoff := t.StepLength, t.Roundoff()
		if residual <= max(tolerance, roundoff) || residual > stallRatio*previous && residual <= 2*t.MaxRoundoff() {
			return true
		}
		copy(t.correction, t.Step)
		goal := max(residual*forcingTerm*min(margin, 1), tolerance/2, roundoff)
		curvature := t.SolveLinear(t.correction, 1+shiftFactor*residual, goal, goal/residual*margin)
		previous, pathLength = residual, pathLength+t.Length(t.correction)
		if curvature <= 0 || !(pathLength < pathSlack*maxDistance) {
			return false
		}
		t.MoveBy(1, t.correction)
	}
	return false
}

// refineOnPath moves the state to the path at β, to within tolerance. It reports whether Newton's
// method converges there.
func (t *Tracker) refineOnPath(p *Path, beta, tolerance float64) bool {
	s := p.locate(math.Log(beta))
	t.SetBeta(beta)
	t.SetPoint(s.position(t.guess), s.below.Top)
	return t.correct(s.margin(), tolerance*min(s.margin(), 1), t.maxDeviation(s))
}

// maxDeviation bounds the distance of the branch from the interpolated position.
func (t *Tracker) maxDeviation(s segment) float64 {
	if s.below == s.above {
		return 1
	}
	return t.Distance(s.below.Point, s.above.Point)/2 + max(s.below.trustRadius, s.above.trustRadius)
}

// FindPoint returns the fixed point of the path at β.
func (t *Tracker) FindPoint(ctx context.Context, p *Path, beta float64) (*fixedpoint.FixedPoint, error) {
	s := p.locate(math.Log(beta))
	tolerance := fixedpoint.Accuracy / 4
	if s.margin() < preciseMargin {
		tolerance = 0
	}
	if t.refineOnPath(p, beta, tolerance) {
		if found := t.FindAttractor(); found != nil {
			return found, nil
		}
	}
	return t.ConvergeFrom(ctx, s.position(t.guess), s.below.Top)
}

// passesThrough reports whether an attractor at β lies on the path.
func (t *Tracker) passesThrough(ctx context.Context, p *Path, beta float64, a *fixedpoint.FixedPoint) (bool, error) {
	if !p.Lives(beta) {
		return false, nil
	}
	s := p.locate(math.Log(beta))
	if s.excludesTop(a.Top) {
		return false, nil
	}
	t.SetBeta(beta)
	switch deviation := t.Distance(s.position(t.guess), a.Point); {
	case deviation < t.captureRadius(s):
		return true, nil
	case deviation > t.maxDeviation(s)+a.PositionError:
		return false, nil
	}
	own, err := t.FindPoint(ctx, p, beta)
	return err == nil && t.IsSame(own, a), err
}

// captureRadius returns a distance from the interpolated position within which the iteration
// converges to the branch.
func (t *Tracker) captureRadius(s segment) float64 {
	const fraction = 0.5
	return fraction * s.trustRadius() / t.sensitivity()
}
