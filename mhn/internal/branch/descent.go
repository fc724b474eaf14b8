package branch

import (
	"context"
	"errors"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

const (
	// stepAccuracy is the error of a plain step, relative to its length.
	stepAccuracy = 0.02
	// After minPlainSteps, steps shorter than slowStep are replaced by implicit Euler steps of the flow.
	minPlainSteps, slowStep = 20, 0.01
	// An implicit step replaces at least minSpan plain ones.
	minSpan = 8
	// The limit on its length adapts between minFlowStep and maxFlowStep, such that the direction
	// turns by an angle whose cosine is about minFlowCosine or more.
	minFlowStep, maxFlowStep, minFlowCosine = 0.02, 0.25, 0.98
	// Steps that shrink by fastContraction or more belong to the stiff directions.
	fastContraction = 0.8
	// Within restDistance of a fixed point, the rest is left to Refiner.Converge.
	restDistance    = 1e-3
	maxDescentSteps = 100000
	// A descent leaves up to maxSaddles saddles, each by a displacement along the unstable mode.
	maxSaddles, saddleDisplacement = 30, 0.05
)

// A destination is where a descent ends: on a known path, at another attractor, or on a plateau.
type destination struct {
	path       int                    // −1 if it is not known
	attractor  *fixedpoint.FixedPoint // nil on a known path or a plateau
	flowLength float64                // the distance covered by implicit steps
}

// A candidate is a path that is alive at the β of a descent.
type candidate struct {
	path int
	segment
}

// A descent follows the iteration from an exit.
type descent struct {
	*Tracker
	paths      []*Path
	candidates []candidate
	top        int // the pattern for which the candidates were chosen
}

// descend follows the iteration from an exit at β, until the state is close to one of the paths or
// has converged. Unlike a quench it may take long steps along a valley, which makes it fast on smooth sets.
func (t *Tracker) descend(ctx context.Context, e exit, beta float64, paths []*Path) (destination, error) {
	d := descent{Tracker: t, paths: paths, top: -1}
	t.SetBeta(beta)
	t.SetPoint(e.Point, e.top)
	found := destination{path: -1}
	for range maxSaddles {
		if found.path = d.takePlainSteps(ctx); found.path < 0 {
			found.path = d.integrateFlow(ctx, &found.flowLength)
		}
		if found.path >= 0 || ctx.Err() != nil {
			return found, ctx.Err()
		}
		t.Evaluate(distance.Exact)
		gain, _ := t.BracketGain(t.mode)
		if gain > 1+minSeedMargin {
			// Symmetry holds the state on a saddle, which the least noise would make it leave.
			t.findGenericMode()
			t.MoveBy(saddleDisplacement/math.Sqrt(t.Beta*gain), t.mode)
			continue
		}
		if gain > 1-minSeedMargin {
			break
		}
		end, err := t.Converge(ctx)
		if errors.Is(err, assocmem.ErrNotConverged) {
			break // Rounding hides the drift, as on a plateau.
		}
		if err == nil && isSeed(end) {
			found.attractor = end
		}
		return found, err
	}
	return found, nil
}

// minSeedMargin is the least margin of an attractor from which its branch can be followed.
const minSeedMargin = 1e-12

func isSeed(p *fixedpoint.FixedPoint) bool {
	return p.Stable && !p.Plateau && p.GainBound < 1-minSeedMargin
}

// takePlainSteps iterates until the steps are slow. It returns the path that captures the state, or −1.
func (d *descent) takePlainSteps(ctx context.Context) int {
	const initialStep = 0.03
	previous := initialStep
	for steps := 0; steps < maxDescentSteps && ctx.Err() == nil; steps++ {
		d.Evaluate(max(stepAccuracy*previous/d.sensitivity(), distance.Exact))
		step := d.StepLength
		if steps >= minPlainSteps && step < slowStep || step < restDistance*restDistance {
			break
		}
		d.Advance()
		if step < previous && step < maxTrustRadius {
			if path := d.findCapturingPath(); path >= 0 {
				return path
			}
		}
		previous = step
	}
	return -1
}

// findCapturingPath returns the path in whose capture radius the state is, or −1.
func (d *descent) findCapturingPath() int {
	if top, _ := d.Top(); top != d.top {
		d.top, d.candidates = top, d.candidates[:0]
		logBeta := math.Log(d.Beta)
		for i, p := range d.paths {
			if !p.Lives(d.Beta) {
				continue
			}
			if s := p.locate(logBeta); !s.excludesTop(top) && d.DistanceTo(s.below.Point) < d.maxDeviation(s)*2+maxCandidateDistance {
				d.candidates = append(d.candidates, candidate{i, s})
			}
		}
	}
	for _, c := range d.candidates {
		if d.DistanceTo(c.position(d.guess)) < d.captureRadius(c.segment) {
			return c.path
		}
	}
	return -1
}

// maxCandidateDistance is farther than a state moves, as a rule, while its top pattern stays the same.
const maxCandidateDistance = 3

// integrateFlow takes linearly implicit Euler steps until the state is almost at rest. It returns
// the path that captures the state, or −1, and adds the distance that it covers to length.
func (d *descent) integrateFlow(ctx context.Context, length *float64) int {
	const spanGrowth, spanReduction, maxInstability, restSpan = 4, 4, 0.5, 10
	span, maxStep := float64(minSpan), float64(minFlowStep)
	clear(d.response) // the direction of the last step
	d.Evaluate(distance.Exact)
	for steps := 0; steps < maxDescentSteps && ctx.Err() == nil && d.StepLength > d.MaxRoundoff(); steps++ {
		span = max(min(span*spanGrowth, maxStep/d.StepLength), minSpan)
		copy(d.correction, d.Step)
		curvature := d.SolveLinear(d.correction, 1+1/span, max(d.StepLength*stepAccuracy, d.Roundoff()), 0)
		step := d.Length(d.correction)
		// A longer step would jump to the other side of an unstable direction.
		if curvature*span < 1-maxInstability || step > 2*maxStep {
			if span == minSpan {
				d.relax(minSpan, math.Inf(1))
			}
			span /= spanGrowth * spanReduction
			continue
		}
		d.MoveBy(1, d.correction)
		d.Evaluate(distance.Exact)
		d.relax(maxDescentSteps, fastContraction)
		*length += step
		if step < restDistance && curvature*span > restSpan && span > minSpan {
			break
		}
		if curvature*span > 1 {
			if path := d.findCapturingPath(); path >= 0 {
				return path
			}
		}
		maxStep = min(2*maxStep, maxFlowStep)
		if d.Beta*kernel.Dot(d.correction, d.response) < minFlowCosine*step*d.Length(d.response) {
			maxStep = max(maxStep/4, minFlowStep)
		}
		copy(d.response, d.correction)
	}
	return -1
}

// relax advances the evaluated state until its step no longer shrinks by ratio.
func (d *descent) relax(maxSteps int, ratio float64) {
	for i, previous := 0, math.MaxFloat64; i < maxSteps && d.StepLength < ratio*previous && d.StepLength > d.Roundoff(); i++ {
		previous = d.StepLength
		d.Advance()
		d.Evaluate(distance.Exact)
	}
}
