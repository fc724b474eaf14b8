package burgers

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/burgers/internal/fronts"
)

// advance sets the time of the curve to t, and tracks its fronts if no formula selects the solution.
// |t| must not decrease between calls, nor exceed the time for which the curve was resolved.
func (c *curve) advance(ctx context.Context, t float64) error {
	if c.rule == undecided && c.tracker == nil {
		c.initTracker()
	}
	c.T = t
	if c.tracker != nil && c.err == nil {
		c.tracker.Advance(ctx, math.Abs(t))
	}
	c.fail(ctx.Err())
	return c.err
}

// initTracker negates the flux if T < 0, since the time of a tracker runs forward.
func (c *curve) initTracker() {
	profile, speeds := make([]fronts.Point, len(c.nodes)), emptyInterval()
	for i, n := range c.nodes {
		profile[i] = fronts.Point{X: n.y, U: n.u}
		speeds.include(n.speed)
	}
	var ok bool
	c.tracker, ok = fronts.New(profile, func(u float64) float64 { return c.flux(u) * math.Copysign(1, c.T) }, speeds.width())
	if !ok {
		c.fail(input.TooLargef("Initial has more than %d oscillations in the domain of dependence, too many for a Flux with an inflection; "+
			"try an earlier T, or set Min and Max", fronts.MaxOscillations))
	}
}

// selectByFronts returns the candidate at x that agrees with the tracked solution, or the tracked state
// itself where a shock has emitted it.
func (c *curve) selectByFronts(x float64, candidates []candidate) Characteristic {
	k := c.tracker
	nearby := k.StatesNear(x)
	candidates = slices.DeleteFunc(candidates, func(ch candidate) bool {
		return !slices.ContainsFunc(nearby, func(s fronts.State) bool { return math.Abs(s.U-ch.U) < k.ValueError() })
	})
	if !slices.ContainsFunc(nearby, func(s fronts.State) bool { return s.Emitted }) && len(candidates) > 0 {
		best := candidates[0]
		for _, other := range candidates[1:] {
			// The potential is continuous, and concave across a shock where u decreases.
			if (other.U < best.U) == (other.potential < best.potential) {
				best = other
			}
		}
		best.Error = valueIf(k.MayBeEmitted(x-k.PositionError()) || k.MayBeEmitted(x+k.PositionError()), k.ValueError())
		return best.Characteristic
	}
	state := k.StateAt(x)
	n := c.newNode(max(state.OriginX, c.nodes[0].y), state.U)
	ch := Characteristic{U: n.u, Foot: n.y, Speed: n.speed, Born: math.Copysign(state.OriginT, c.T)}
	ch.Residual = math.Abs(ch.Foot + (c.T-ch.Born)*ch.Speed - x)
	for _, other := range nearby {
		ch.Error = max(ch.Error, k.ValueError()+math.Abs(other.U-ch.U))
	}
	return ch
}
