package branch

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
	"github.com/assocmem/assocmem/mhn/internal/distance"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

const (
	// maxSteps covers the whole range of β in float64 at the largest step size, and many approaches to an end.
	maxSteps = 5000
	// The step size in log β is at most minStepLimit + stepLimitSlope·min(margin, 1).
	minStepLimit, stepLimitSlope = 0.05, 0.4
	initialStepSize              = 0.3
	stepGrowth, stepReduction    = 2, 3
	// Below minStepSize a step no longer changes β.
	minStepSize = 1e-13
	// A step towards an end leaves at least this fraction of the distance to a fold or another end,
	// and maxRemainder if the distance is uncertain.
	minFoldRemainder, minRemainder, maxRemainder = 0.01, 0.15, 0.4
	// At a protected node a residual closer to rounding would be solved for along the neutral mode too.
	protectedNoiseFactor = 4
	// The gain is at most β times the largest squared distance from the mean, so that
	// the fixed point is unique where this product is below 1.
	uniqueProduct = 0.9
)

// A Tracker follows branches. Each worker has its own.
type Tracker struct {
	*fixedpoint.Refiner

	here, next *node
	lanczos    krylov.Lanczos
	basis      [][]float64 // storage for the Lanczos vectors
	isolation  Isolation   // of the last pattern that needed one

	guess, correction, forcing, gradient, response, mode []float64
}

// NewTracker returns a tracker for a set. Index may be nil.
func NewTracker(set *distance.Set, index *distance.Index) *Tracker {
	newNode := func() *node { return &node{mode: set.NewVector(), tangent: set.NewVector()} }
	return &Tracker{
		Refiner: fixedpoint.NewRefiner(set, 0, index), here: newNode(), next: newNode(), isolation: Isolation{Pattern: -1},
		guess: set.NewVector(), correction: set.NewVector(), forcing: set.NewVector(), gradient: set.NewVector(), response: set.NewVector(), mode: set.NewVector(),
	}
}

// A Seed is an attractor at one β.
type Seed struct {
	distance.Point
	Beta float64
	Top  int
}

// Follow returns the whole path through a seed, or nil if the seed is too nearly marginal.
func (t *Tracker) Follow(ctx context.Context, seed Seed) (*Path, error) {
	lower, err := t.followSeed(ctx, seed, down)
	if err != nil {
		return nil, err
	}
	upper, err := t.followSeed(ctx, seed, up)
	if err != nil {
		return nil, err
	}
	return join(lower, upper), nil
}

func (t *Tracker) followSeed(ctx context.Context, seed Seed, direction float64) (*Path, error) {
	t.moveTo(seed.Point, math.Log(seed.Beta), seed.Top)
	// A seed must be resolved better than the point at which a path ends for lack of resolution.
	const minSeedRatio = 3
	if !t.correct(0, 0, maxTrustRadius) || !t.analyze(t.here, math.Log(seed.Beta), nil) || t.here.resolution() < minSeedRatio*minSignalRatio {
		return nil, nil
	}
	return t.continueFromHere(ctx, direction)
}

// FollowPattern returns the path that ends on a pattern at β = ∞.
func (t *Tracker) FollowPattern(ctx context.Context, isolation Isolation) (*Path, error) {
	// The isolation is an estimate, and any higher β serves too.
	const maxAttempts, increment = 20, 0.2
	start := t.Set.PatternPoint(isolation.Pattern)
	for attempt := range maxAttempts {
		logBeta := math.Log(isolation.Beta) + increment*float64(attempt)
		t.moveTo(start, logBeta, isolation.Pattern)
		if t.correct(1, t.tolerance(1, maxTrustRadius), maxTrustRadius/2) && t.analyze(t.here, logBeta, nil) {
			t.isolation = isolation
			return t.continueFromHere(ctx, down)
		}
	}
	return nil, t.newLostError()
}

func (t *Tracker) newLostError() error {
	return fmt.Errorf("mhn: the continuation of the attractor near pattern %d fails at β = %v: %w", t.Origin, t.Beta, assocmem.ErrNotConverged)
}

// moveTo places the state at p and log β, and finds its support there.
func (t *Tracker) moveTo(p distance.Point, logBeta float64, near int) {
	t.SetBeta(math.Exp(logBeta))
	t.SetPoint(p, near)
}

// continueFromHere continues the node here in one direction, until it loses its stability or nothing
// more can happen. The path has that one end.
func (t *Tracker) continueFromHere(ctx context.Context, direction float64) (*Path, error) {
	path, a := &Path{Samples: []Sample{t.here.Sample}, isolation: t.isolation}, newApproach(direction)
	for range maxSteps {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if t.isFinal(direction) {
			path.isolation = t.isolation
			return path.sortSamples(direction), nil
		}
		size := a.chooseStepSize(t.here)
		if end, found := t.detectEnd(&a, size); found {
			return t.closePath(path, end, direction), nil
		}
		if size < minStepSize {
			break
		}
		if !t.takeStep(&a, direction*size) {
			a.stepSize = size / stepReduction
			t.reviewProtection(&a)
			continue
		}
		a.update(t.here, t.next, size)
		t.here, t.next = t.next, t.here
		path.Samples = append(path.Samples, t.here.Sample)
	}
	return nil, t.newLostError()
}

// reviewProtection makes the neutral mode the mode of the node here again, if the last step has
// shown that it becomes unstable after all.
func (t *Tracker) reviewProtection(a *approach) {
	if !t.here.protected || !t.here.precedesInstability {
		return
	}
	t.moveTo(t.here.Point, t.here.LogBeta, t.here.Top)
	t.Evaluate(distance.Exact)
	if t.analyze(t.next, t.here.LogBeta, nil) {
		t.here, t.next, *a = t.next, t.here, newApproach(a.direction)
		a.hasSimpleZero = true
	}
}

func (p *Path) sortSamples(direction float64) *Path {
	if direction == down {
		slices.Reverse(p.Samples)
	}
	return p
}

// isFinal reports whether nothing can happen to the node here in the given direction. A tiny gain
// alone does not show that: the point may yet split into near copies, or be held only by a prior.
func (t *Tracker) isFinal(direction float64) bool {
	const maxBiasedTrace = 1e-9
	n, beta := t.here, math.Exp(t.here.LogBeta)
	isCapped := t.Set.LimitBeta(beta) < beta
	switch {
	case direction == down:
		return beta*t.Set.Radius2 < uniqueProduct
	case !isCapped && (n.trace > isolatedTrace || t.Set.Biased && n.trace > maxBiasedTrace):
		return false
	}
	if t.isolation.Pattern != n.Top {
		t.isolation = FindIsolation(t.Set, n.Top)
	}
	return isCapped || beta >= t.isolation.Beta
}

// An approach holds the step size, and the estimate of where the branch ends.
// The margin vanishes as |end − t|^power: as a square root at a fold, and linearly at a branch point.
type approach struct {
	direction, stepSize float64
	power               float64 // within [½, 1]
	multipleZero        bool    // whether the margin vanishes faster than linearly
	hasSimpleZero       bool    // whether a mode that was passed over has become unstable
	rateSlope           float64 // d rate/dt; +Inf if it is not known precisely
	end, endError       float64 // the estimate of log β there, and its last change
	maxFoldMargin       float64 // above which the fold system is not tried
}

func newApproach(direction float64) approach {
	return approach{direction: direction, stepSize: initialStepSize, power: 0.5, rateSlope: math.Inf(1), end: math.Inf(1), endError: math.Inf(1), maxFoldMargin: maxFoldMargin}
}

// remaining estimates end − t. It is infinite if the rate is zero.
func (a *approach) remaining(n *node) float64 { return a.power * n.margin / n.rate }

func (a *approach) isApproaching(n *node) bool { return n.rate*a.direction > 0 }

func (a *approach) chooseStepSize(n *node) float64 {
	// Away from an end, a step may multiply the distance from it by 1 + maxRecession.
	const maxRecession, errorSafety = 3, 4
	remaining := math.Abs(a.remaining(n))
	size := min(a.stepSize, minStepLimit+stepLimitSlope*min(n.margin, 1))
	if !a.isApproaching(n) || math.IsInf(remaining, 1) {
		return min(size, maxRecession*remaining)
	}
	remainder := minRemainder
	if a.power == 0.5 {
		remainder = minFoldRemainder
	} else if remaining > extrapolationRange {
		// The extrapolation to a branch point is most accurate from the edge of its range.
		size = min(size, remaining-extrapolationRange/2)
	}
	return min(size, remaining*(1-min(max(errorSafety*a.endError/remaining, remainder), maxRemainder)))
}

// update takes in a successful step.
func (a *approach) update(from, to *node, size float64) {
	const maxFoldPower, maxSimplePower = 0.55, 1.2
	// If the power law holds, margin/rate decreases by dt/power.
	dt := a.direction * size
	power := dt / (from.margin/from.rate - to.margin/to.rate)
	a.power, a.multipleZero = min(power, 1), power > maxSimplePower || power < 0
	if !(power > maxFoldPower) {
		a.power = 0.5
	}
	a.stepSize, a.rateSlope = stepGrowth*size, (to.rate-from.rate)/dt
	if from.margin >= preciseMargin {
		a.rateSlope = math.Inf(1)
	}
	end := to.LogBeta + a.remaining(to)
	a.end, a.endError = end, math.Abs(end-a.end)
	if math.IsNaN(a.endError) {
		a.endError = math.Inf(1)
	}
	if to.protected != from.protected {
		a.power, a.rateSlope, a.endError = 0.5, math.Inf(1), math.Inf(1)
	}
	if !a.isApproaching(to) {
		a.maxFoldMargin = maxFoldMargin
	}
}

// predict returns the position that the node has after a step of dt. Towards a fold or a pitchfork
// the state moves along the mode as the square root of the remaining distance.
func (n *node) predict(buffer []float64, dt, remaining float64) distance.Point {
	excess := n.modeSpeed * dt * (2/(1+math.Sqrt(1-dt/remaining)) - 1)
	kernel.Axpby(buffer, 1, n.Offset, dt, n.tangent)
	kernel.Axpby(buffer, 1, buffer, excess*math.Exp(-n.LogBeta/2), n.mode)
	return distance.Point{Base: n.Base, Offset: buffer}
}

// takeStep makes next the node at a distance dt from here. It reports whether it has found that
// point, and it is surely on the same branch.
func (t *Tracker) takeStep(a *approach, dt float64) bool {
	// The margin may differ from its prediction by maxMarginRatio, unless it stays above wideMargin.
	const maxMarginRatio, wideMargin = 3, 0.5
	from, to, remaining := t.here, t.next, a.remaining(t.here)
	shrinkage := math.Pow(1-dt/remaining, a.power)
	predicted, margin := from.predict(t.guess, dt, remaining), min(from.margin*min(shrinkage, 1), 1)
	tolerance := t.tolerance(margin, from.trustRadius*min(shrinkage, 1))
	if from.protected {
		tolerance = protectedNoiseFactor * from.roundoff
	}
	t.moveTo(predicted, from.LogBeta+dt, from.Top)
	if !t.correct(margin, tolerance, maxPredictorError*from.trustRadius) {
		return false
	}
	predictorError := t.DistanceTo(predicted)
	from.allowsProtection = a.multipleZero && !a.hasSimpleZero
	if predictorError > maxPredictorError*from.trustRadius || !t.analyze(to, from.LogBeta+dt, from) || predictorError > maxPredictorError*to.trustRadius {
		return false
	}
	if t.hasSkippedBifurcation(from, to) {
		return false
	}
	ratio := to.margin / (from.margin * shrinkage)
	return ratio > 1./maxMarginRatio && ratio < maxMarginRatio || min(to.margin, from.margin) > wideMargin || to.protected != from.protected
}

// hasSkippedBifurcation reports whether a fast motion has stopped within one step. The margin does
// not show the bifurcation of a mode while another one has a smaller margin, but the tangent does.
func (t *Tracker) hasSkippedBifurcation(from, to *node) bool {
	const minSpeed, minSpeedRatio = 2, 0.1
	speed := t.Length(from.tangent)
	// A tangent that is only amplified rounding means nothing.
	isResolved := speed*from.margin*from.margin > minSignalRatio*from.roundoff || speed > minSignalRatio*math.Abs(from.modeSpeed)
	return speed > minSpeed && isResolved && t.Beta*kernel.Dot(from.tangent, to.tangent) < minSpeedRatio*speed*speed
}
