package fixedpoint

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// After maxPlainSteps, or maxConfirmSteps towards an attractor that has been proposed,
	// the iteration is so slow that integrating it as a flow is both faster and accurate.
	maxPlainSteps, maxConfirmSteps = 400, 60
	// exactTolerance is the error of a plain step in float64.
	exactTolerance = 1e-14
	// continuedTolerance is the error of the steps that complete a trajectory begun in float32.
	continuedTolerance = 1e-7
	// maxRelativeStepError keeps the ratio of successive steps meaningful.
	maxRelativeStepError = 0.01
	// coarseStepTolerance, relative to the last step, is enough to decide on Newton's method.
	coarseStepTolerance = 1e-2

	// A tentative iteration has the accuracy of a batch. It is abandoned after maxTentativeSteps,
	// beyond maxTentativeDistance, where its support is out of date, or at a step too short for it.
	tentativeTolerance, minTentativeStep    = 2e-6, 3e-5
	maxTentativeSteps, maxTentativeDistance = 40, 1.0
	// maxTentativeWork, in passes over all patterns, ends it once a batch would have been cheaper.
	maxTentativeWork = 3
)

// remainingDistance estimates the sum of this and all further steps, if they shrink by ratio.
func remainingDistance(step, ratio float64) float64 {
	if !(ratio < 1) {
		return math.Inf(1)
	}
	return step / (1 - ratio)
}

// isNearAttractor reports whether Newton's method is worth a try. A contraction radius is in
// proportion to 1 − ratio, and each failed attempt lowers the threshold.
func isNearAttractor(step, ratio float64, attemptCount int) bool {
	const threshold, reduction = 0.3, 3
	return remainingDistance(step, ratio) < threshold*(1-ratio)/math.Pow(reduction, float64(attemptCount))
}

// Converge follows the iteration from the state to its end, however slow it is: into a fixed point
// that is barely stable, through the ghost of one that is about to appear, or onto a saddle on
// which symmetry holds it.
func (r *Refiner) Converge(ctx context.Context) (*FixedPoint, error) {
	return r.converge(ctx, exactTolerance, maxPlainSteps)
}

// converge is Converge with at most maxSteps plain steps, of the given accuracy.
func (r *Refiner) converge(ctx context.Context, tolerance float64, maxSteps int) (*FixedPoint, error) {
	p, err := r.iterate(ctx, tolerance, maxSteps, math.Inf(1), Accuracy)
	if p != nil || err != nil {
		return p, err
	}
	return r.integrateFlow(ctx)
}

// tryConverge is Converge for a state that is probably close to an attractor. If it is not,
// tryConverge returns nil and leaves the state some steps further on.
func (r *Refiner) tryConverge(ctx context.Context, precise bool) (*FixedPoint, error) {
	if precise {
		return r.iterate(ctx, exactTolerance, maxTentativeSteps, maxTentativeDistance, minPreciseStep)
	}
	r.Evaluate(coarseStepTolerance)
	// A plain step needs about half of the support.
	maxSteps := min(maxTentativeSteps, 2*maxTentativeWork*r.Set.Count/r.SupportSize())
	return r.iterate(ctx, tentativeTolerance, maxSteps, maxTentativeDistance, minTentativeStep)
}

// iterate applies the map until the state is in the ball of an attractor, which it returns.
// It returns nil at the first of the given limits.
func (r *Refiner) iterate(ctx context.Context, tolerance float64, maxSteps int, maxDistance, minStep float64) (*FixedPoint, error) {
	var proposal *FixedPoint
	previous, pathLength, attemptCount := 1.0, 0.0, 0
	for steps := 0; ctx.Err() == nil; steps++ {
		for _, known := range r.Known {
			if r.DistanceTo(known.Point) < known.Radius {
				return known, nil
			}
		}
		// If Newton's method succeeds at once, the step need not be accurate.
		r.Evaluate(max(tolerance, coarseStepTolerance*min(previous, 1)))
		ratio := min(r.StepLength/previous, r.Trace)
		if steps == 0 {
			ratio = r.Trace
		}
		near := proposal == nil && isNearAttractor(r.StepLength, ratio, attemptCount)
		stepTolerance := max(min(tolerance, maxRelativeStepError*r.StepLength), exactTolerance)
		if !near {
			r.Evaluate(stepTolerance)
		}
		if near || proposal == nil && r.StepLength <= max(minStep, r.Roundoff()) {
			here, image, imageError := r.Point(), distance.Point{Base: r.Set.Row(r.Origin), Offset: slices.Clone(r.Mean)}, r.TailError
			proposal, attemptCount = r.FindAttractor(), attemptCount+1
			if proposal != nil && r.Distance(image, proposal.Point)+imageError < proposal.Radius {
				return proposal, nil
			}
			if proposal != nil {
				maxSteps = min(maxSteps, steps+maxConfirmSteps)
			}
			r.MoveTo(here)
			r.Evaluate(stepTolerance)
		}
		step := r.StepLength
		tooShort := step <= max(minStep, r.Roundoff())
		if !tooShort {
			r.Advance()
		}
		if proposal != nil && r.DistanceTo(proposal.Point) < proposal.Radius {
			return proposal, nil
		}
		if previous, pathLength = step, pathLength+step; tooShort || steps >= maxSteps || pathLength > maxDistance {
			return nil, nil
		}
	}
	return nil, ctx.Err()
}

const (
	maxFlowSteps = 20000
	// minFlowSpan is the least number of iterations that an implicit step replaces.
	minFlowSpan = 20
	// spanGrowth limits the growth of that number from one step to the next.
	spanGrowth = 4
	// maxFlowStep limits the length of an implicit step. Below slowSpeed, which plain iteration
	// could not follow anyway, the limit grows as the fourth root of the slowness, up to maxSlowFlowStep.
	maxFlowStep, maxSlowFlowStep, slowSpeed = 0.01, 0.25, 1e-4
	// At rest, a gain above 1 + minInstability leaves no doubt that only rounding would move the state on.
	minInstability = 1e-3
	// maxRestChecks implicit steps at the level of MaxRoundoff show that Roundoff cannot be reached.
	maxRestChecks = 3
)

// integrateFlow takes implicit Euler steps of the flow that a slow iteration becomes, each worth
// several times as many iterations as the last.
func (r *Refiner) integrateFlow(ctx context.Context) (*FixedPoint, error) {
	span, restChecks := float64(minFlowSpan), 0
	r.Evaluate(distance.Exact)
	for range maxFlowSteps {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		speed := r.StepLength
		low, high := r.runLanczos(nil, 0)
		if speed <= max(Accuracy, r.Roundoff()) && low > 1+minInstability {
			return r.refineSaddle(low, high), nil
		}
		if speed <= r.MaxRoundoff() {
			restChecks++
		}
		if speed <= r.Roundoff() || high < 1 && speed <= Accuracy*(1-high)/2 || restChecks > maxRestChecks {
			return r.classify(), nil
		}

		// A longer step would jump to the other side of an unstable direction.
		span *= spanGrowth
		if low > 1 {
			span = min(span, 0.3/(low-1))
		}
		maxStep := min(maxFlowStep*math.Sqrt(math.Sqrt(max(slowSpeed/speed, 1))), maxSlowFlowStep)
		span = min(span, 0.7*maxStep/speed) // With the limit above, the step is then at most maxStep.
		if span < minFlowSpan || !r.takeImplicitStep(span, maxStep) {
			span = max(span/(2*spanGrowth), minFlowSpan)
			r.takePlainSteps(minFlowSpan, math.Inf(1))
			continue
		}
		// Off the floor of a curved valley, the Jacobian errs by more than a small margin.
		r.takePlainSteps(maxPlainSteps, fastContraction)
	}
	top, _ := r.Top()
	return nil, fmt.Errorf("mhn: the iteration near pattern %d does not converge at β = %v; try a slightly different β: %w", top, r.Beta, assocmem.ErrNotConverged)
}

// fastContraction is the ratio of successive steps below which stiff directions are still relaxing.
const fastContraction = 0.95

// takePlainSteps advances the evaluated state until its step no longer shrinks by ratio.
func (r *Refiner) takePlainSteps(maxSteps int, ratio float64) {
	for i, previous := 0, math.MaxFloat64; i < maxSteps && r.StepLength < ratio*previous && r.StepLength > r.Roundoff(); i++ {
		if r.StepLength <= Accuracy && math.IsInf(ratio, 1) && i > 0 {
			return // The caller must test for a saddle before rounding errors grow.
		}
		previous = r.StepLength
		r.Advance()
		r.Evaluate(distance.Exact)
	}
}

// takeImplicitStep reports whether the step is stable and at most maxStep long, and then takes it.
func (r *Refiner) takeImplicitStep(span, maxStep float64) bool {
	copy(r.correction, r.Step)
	if r.SolveLinear(r.correction, 1+1/span, r.StepLength*1e-4, 0) <= 0 || r.Length(r.correction) > maxStep {
		return false
	}
	kernel.Axpby(r.Offset, 1, r.Offset, 1, r.correction)
	r.Evaluate(distance.Exact)
	return true
}

// refineSaddle describes the saddle at which the state rests. At a huge gain Newton's method
// fails, and the state is as close as rounding allows already.
func (r *Refiner) refineSaddle(low, high float64) *FixedPoint {
	unrefined := r.describeSaddle(low, high)
	if refined := r.FindSaddle(); refined != nil {
		return refined
	}
	return unrefined
}
