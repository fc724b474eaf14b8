package branch

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// The fold system is tried below maxFoldMargin, and after a failure once the margin has
	// shrunk by foldRetryRatio.
	maxFoldMargin, foldRetryRatio = 1.0, 0.5
	// Towards a fold the motion along the mode accounts for nearly all of the rate. The remaining
	// fraction is −½ towards a pitchfork, and 1 − gain for a pattern against one distant group.
	minDirectFraction, maxDirectFraction = -0.2, 0.7
	// The fold must lie within maxFoldDeviation times its predicted distance from its predicted
	// position, within a factor maxFoldRatio of its predicted distance in log β, and in a direction
	// whose cosine with the mode is minModeOverlap or more.
	maxFoldDeviation, maxFoldRatio, minModeOverlap = 0.7, 2.0, 0.9
	maxFoldIterations                              = 10
	// foldForcingTerm is the relative accuracy of the linear algebra in one iteration.
	foldForcingTerm = 0.02
)

// isNearFold reports whether the normal form of a fold describes the node.
func (n *node) isNearFold() bool {
	fraction := n.directRate / n.rate
	return !n.protected && fraction > minDirectFraction && fraction < maxDirectFraction && n.drive()*eventAccuracy > n.roundoff
}

// solveFold solves T(x) = x and gain = 1 for x and log β by Newton's method, from the fold that the
// node here predicts. It reports whether it has converged to a fold that agrees with the prediction.
func (t *Tracker) solveFold(a *approach) (end, bool) {
	const minContraction = 0.6
	n := t.here
	remaining := n.margin / (2 * n.rate)
	predicted := n.predict(t.Set.NewVector(), remaining, remaining)
	position, logBeta := predicted, n.LogBeta+remaining
	t.SetBeta(math.Exp(logBeta))
	predictedDistance := t.Distance(predicted, n.Point)
	if predictedDistance > 2*maxTrustRadius || math.Abs(remaining) > minStepLimit+stepLimitSlope*n.margin {
		return end{}, false
	}
	kernel.Affine(t.mode, math.Copysign(1, n.modeSpeed*a.direction), n.mode, 0)

	previous := foldStep{length: predictedDistance, force: n.drive()}
	for i := range maxFoldIterations {
		t.moveTo(position, logBeta, n.Top)
		step, ok := t.takeFoldStep(previous)
		position, logBeta = t.Point(), logBeta+step.dt
		ratio := (logBeta - n.LogBeta) / remaining
		isConsistent := t.DistanceTo(predicted) < maxFoldDeviation*predictedDistance && ratio > 1/maxFoldRatio && ratio < maxFoldRatio
		if !ok || !isConsistent || i > 0 && step.length > minContraction*previous.length || math.Abs(kernel.Dot(t.mode, n.mode)) < minModeOverlap {
			break
		}
		if step.dtError < eventAccuracy {
			top, topWeight := t.Top()
			return end{Event{math.Exp(logBeta), step.dtError, Fold}, Sample{Point: position, Top: top, topWeight: topWeight}, t.mode, false}, true
		}
		previous = step
	}
	return end{}, false
}

// A foldStep is one Newton step. DtError estimates the error of log β after it, and force is the
// component of ∂T/∂log β along the mode.
type foldStep struct{ length, dt, dtError, force, third float64 }

// takeFoldStep refines the mode and moves the state, given the last step.
// It eliminates the directions across the mode, in which the Jacobian is regular.
func (t *Tracker) takeFoldStep(previous foldStep) (foldStep, bool) {
	previousLength, drive := previous.length, math.Abs(previous.force)
	// The error in log β is of second order in the step, so that one of finalLength is the last.
	finalLength := math.Sqrt(eventAccuracy*drive) / 4
	expectedLength := max(previousLength*min(previousLength, 0.3), finalLength)
	tailTolerance := max(expectedLength*expectedLength*foldForcingTerm, eventAccuracy*drive/4) / t.sensitivity()
	if expectedLength < 30*finalLength {
		tailTolerance = eventAccuracy * drive / 4 / t.sensitivity()
	}
	t.Evaluate(max(tailTolerance, distance.Exact))
	if !(t.Trace > 0.5) {
		return foldStep{}, false
	}
	if step := t.takeFinalFoldStep(previous); step.dtError < eventAccuracy {
		return step, true
	}
	accuracy := max(expectedLength*expectedLength, finalLength)
	gain, modeResidual := t.refineMode(t.mode, min(max(expectedLength/4, finalLength), foldForcingTerm/4), expectedLength*foldForcingTerm)
	t.BetaDerivative(t.forcing, expectedLength*foldForcingTerm)
	moments, rootBeta := t.Moments(t.gradient, t.mode, foldForcingTerm/10), math.Sqrt(t.Beta)

	// The step is correction + dt·response + u·mode.
	ok := t.solveTransverse(t.correction, t.Step, t.mode, max(t.StepLength*foldForcingTerm, accuracy/4), foldForcingTerm/4) &&
		t.solveTransverse(t.response, t.forcing, t.mode, t.Length(t.forcing)*foldForcingTerm, foldForcingTerm/4)
	residual, force := rootBeta*kernel.Dot(t.mode, t.Step), rootBeta*kernel.Dot(t.mode, t.forcing)
	margin, rate := 1-gain-t.Beta*kernel.Dot(t.gradient, t.correction), moments.SecondRate+t.Beta*kernel.Dot(t.gradient, t.response)
	determinant := (1-gain)*rate + force*moments.Third
	u, dt := (residual*rate+force*margin)/determinant, ((1-gain)*margin-moments.Third*residual)/determinant
	kernel.Axpby(t.correction, 1, t.correction, dt, t.response)
	kernel.Axpby(t.correction, 1, t.correction, u/rootBeta, t.mode)
	t.MoveBy(1, t.correction)

	length := t.Length(t.correction) + math.Abs(dt)
	neglected := length*(length*(1+math.Abs(moments.Third))+modeResidual+expectedLength*foldForcingTerm) + t.TailError + t.Roundoff()
	return foldStep{length, dt, neglected / math.Abs(force), force, moments.Third}, ok
}

// takeFinalFoldStep corrects only log β, with the mode and the force of the last step. After a short
// step that is enough, since the residual along the mode is stationary in x at the fold.
func (t *Tracker) takeFinalFoldStep(previous foldStep) foldStep {
	if previous.dtError == 0 {
		return foldStep{dtError: math.Inf(1)}
	}
	dt := -math.Sqrt(t.Beta) * kernel.Dot(t.mode, t.Step) / previous.force
	curvature := 1 + math.Abs(previous.third)
	positionError := t.StepLength + math.Abs(dt) + previous.length*(foldForcingTerm+curvature*previous.length)
	neglected := curvature*(positionError*positionError+(t.StepLength+math.Abs(dt))*previous.length) + t.TailError + t.Roundoff()
	return foldStep{dt: dt, dtError: neglected / math.Abs(previous.force)}
}
