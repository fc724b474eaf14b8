package fixedpoint

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// A trajectory has stalled if its step is below stallRatio times its error, or below minPreciseStep.
	stallRatio, minPreciseStep = 10, 1e-9
	// maxBatchSteps is the length at which a trajectory is left to the flow. Large sets get more,
	// since their refinement costs far more than a step in a batch.
	maxBatchSteps, maxLargeBatchSteps = 400, 3000
	// A stalled trajectory of at most maxReplayedSteps is repeated from its start by a refiner,
	// whose rounding errors are the smallest.
	maxReplayedSteps = 32
	// maxDeferrals bounds the rounds for which a trajectory that no longer moves waits for another.
	maxDeferrals = 3
	// minIsolatedFraction of the starts must have been isolated for new ones to be tried as such
	// at once. A failed trial costs half a step, and a successful one saves a whole step.
	minIsolatedFraction = 0.3
	// Above isolatedWeight on one pattern, a state is probably close to an attractor of its own.
	isolatedWeight = 0.95
)

// An action is what a trajectory does in a round. Those from tryIsolated on need a refiner.
type action int

const (
	finish               action = iota // It is in a ball.
	stepInBatch                        // It takes one step.
	tryIsolated                        // One pattern may dominate it.
	tryProposal                        // Its steps suggest a nearby attractor.
	convergeUnlessSaddle               // It has stalled in float32.
	converge
	convergeFromStart
)

// A trajectory is a start on its way.
type trajectory struct {
	distance.Query
	start, pattern int
	placed         bool // whether Query holds its position
	action         action

	stepCount         int
	previousStep      float64
	remaining         float64 // the estimated distance to its end
	attemptCount      int     // of failed proposals
	attemptedIsolated bool
	mustStep          bool // Its step lengths or its LogSum are out of date.
	deferralCount     int
	hasFollowers      bool // Others wait for its proposal.
	history           *history

	found *FixedPoint // by its refiner
	end   *record
	depth float64 // of its position in the ball of end
}

// position returns where t is, and the pattern if it is still on one.
func (s *Solver) position(t *trajectory) (distance.Point, int) {
	if t.stepCount == 0 || t.action == convergeFromStart {
		return s.Start(t.start)
	}
	return s.field.Point(&t.Query), -1
}

// plan chooses the action of t. It changes nothing but t.
func (s *Solver) plan(t *trajectory, r *Refiner) {
	if !t.placed {
		var p distance.Point
		p, t.pattern = s.Start(t.start)
		if t.placed = true; s.field != nil {
			s.field.SetQuery(&t.Query, p, t.pattern)
		}
	}
	if s.field == nil || !s.field.CanEvaluate(&t.Query) || math.IsInf(t.StepError, 1) {
		t.action = convergeFromStart
		return
	}
	search := ballSearch{point: s.field.Point(&t.Query), sketch: t.Sketch, deepest: t.history != nil, scratch: r.difference}
	if !t.Precise && s.anchors.find(&search) || s.attractors.find(&search) {
		t.action, t.end, t.depth = finish, search.end, search.depth
		return
	}
	t.action = s.chooseAction(t)
	if t.mayWait() {
		search.slack, search.deepest = 2*t.remaining, false
		if s.attractors.find(&search) {
			t.wait() // The attractor ahead is known.
		}
	}
}

func (s *Solver) chooseAction(t *trajectory) action {
	if t.mustStep {
		t.mustStep = false
		return stepInBatch
	}
	if t.stepCount == 0 {
		likely := float64(s.isolatedCount) >= minIsolatedFraction*float64(s.endCount)
		if t.pattern >= 0 && likely && !t.attemptedIsolated && s.Set.Count >= distance.SmallSet {
			return tryIsolated
		}
		return stepInBatch
	}
	ratio := t.StepLength / t.previousStep
	t.remaining = min(remainingDistance(t.StepLength*ratio, ratio), maxAnchorRadius)
	stalled := t.StepLength < max(stallRatio*t.StepError, minPreciseStep)
	maxSteps := maxLargeBatchSteps
	if s.Set.Count < distance.SmallSet {
		maxSteps = maxBatchSteps
	}
	switch {
	case t.TopWeight >= isolatedWeight && !t.attemptedIsolated:
		return tryIsolated
	case t.stepCount > maxSteps:
		t.deferralCount = maxDeferrals
		return converge
	case stalled && !t.Precise:
		t.remaining = min(t.remaining, plateauRadius)
		return convergeUnlessSaddle
	case stalled && t.stepCount <= maxReplayedSteps:
		return convergeFromStart
	case stalled || len(s.active) < minBatchStarts:
		t.deferralCount = maxDeferrals
		return converge
	case isNearAttractor(t.StepLength*ratio, ratio, t.attemptCount+1):
		return tryProposal
	}
	return stepInBatch
}

// mayWait reports whether t can leave the search for its attractor to another trajectory.
func (t *trajectory) mayWait() bool {
	return t.action > tryIsolated && t.stepCount > 0 && t.deferralCount < maxDeferrals && !math.IsInf(t.StepError, 1)
}

func (t *trajectory) wait() {
	if t.action = stepInBatch; t.StepLength < max(t.StepError, minPreciseStep) {
		t.deferralCount++
	}
}

// deferCrowds lets only one of several trajectories that approach the same point refine it.
// A wrong guess costs a little time, and nothing else.
func (s *Solver) deferCrowds() {
	crowds, leaders := ballTree{rootBeta: s.attractors.rootBeta}, []*trajectory(nil)
	for _, t := range s.active {
		if !t.mayWait() {
			continue
		}
		search := ballSearch{point: s.field.Point(&t.Query), sketch: t.Sketch, slack: 2 * t.remaining, scratch: s.refiners[0].difference}
		if crowds.find(&search) {
			leaders[search.end.id].hasFollowers = true
			t.wait()
			continue
		}
		crowds.insert(ball{search.point, t.Sketch, 2*t.remaining + minPreciseStep, &record{id: int32(len(leaders))}})
		leaders = append(leaders, t)
	}
}

// supportRequest asks for enough patterns to certify the fixed point that t is expected to have.
func (t *trajectory) supportRequest() distance.SupportRequest {
	// The omitted weight acts at a distance of about 10, is amplified by 1/(1 − gain), and grows as x moves.
	const isolatedTolerance, generalTolerance = Accuracy / 1000, Accuracy * 1e-5
	if t.action == tryIsolated {
		return distance.SupportRequest{Tolerance: isolatedTolerance, Limited: t.stepCount == 0}
	}
	return distance.SupportRequest{Tolerance: generalTolerance}
}

// refine performs the action of t with a refiner that is at its position.
func (s *Solver) refine(ctx context.Context, t *trajectory, r *Refiner) (err error) {
	switch t.action {
	case tryIsolated, tryProposal:
		if t.found, err = r.tryConverge(ctx, t.Precise); t.found == nil && err == nil {
			s.resume(t, r)
		}
		return err
	case convergeUnlessSaddle:
		r.Evaluate(tentativeTolerance)
		if low, _ := r.BracketGain(nil); low > 1 {
			// Near a saddle the seventh digit could decide its way.
			*t = trajectory{start: t.start, Query: distance.Query{Y: t.Y, Sketch: t.Sketch, Precise: true}, attemptedIsolated: true}
			return nil
		}
	default:
	}
	tolerance, maxSteps := exactTolerance, maxPlainSteps
	if t.action != convergeFromStart && t.stepCount > maxPlainSteps {
		maxSteps = minFlowSpan // The batch has taken them.
	}
	if t.action == converge && !t.Precise && t.StepLength > minTentativeStep {
		tolerance = continuedTolerance
	}
	t.found, err = r.converge(ctx, tolerance, maxSteps)
	return err
}

// resume returns t to the batch, at the position of the refiner.
func (s *Solver) resume(t *trajectory, r *Refiner) {
	if t.action == tryProposal {
		t.attemptCount++
	}
	logSum := t.LogSum
	s.field.SetQuery(&t.Query, r.Point(), -1)
	t.LogSum, t.stepCount, t.attemptedIsolated = logSum, t.stepCount+1, true
	t.StepLength, t.mustStep, t.hasFollowers = 0, true, false
	if t.history != nil {
		t.history.samples = nil
	}
}
