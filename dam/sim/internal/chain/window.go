package chain

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/dam/sim/internal/poll"
)

const (
	// LookupCallOverhead is the fixed cost of a call of a [Field] whose estimates are table lookups.
	LookupCallOverhead = 12

	// minAttemptsPerFlip is the rarity of flips from which a branch on each attempt is predictable enough.
	minAttemptsPerFlip = 8
)

// A WindowField is a pairwise Field that keeps the local fields of a window of consecutive neurons
// up to date at little cost. A chain then discards no estimates.
type WindowField interface {
	Field
	// Window returns the part of a window from neuron first on.
	Window(first int) Window
}

// A Window is valid while only its neurons flip, and until the next one is requested.
type Window struct {
	LocalFields []int32 // The h of each neuron. The estimate of its cost is Scale·σh.
	Scale       float64
	MaxCoupling float64 // Bounds half the change of an h by one flip in the window.
}

// EstimateFromWindows implements Estimate for a WindowField that tracks spins.
func EstimateFromWindows(field WindowField, costs []float64, spins []int8, first int) {
	for len(costs) > 0 {
		window := field.Window(first)
		count := min(len(costs), len(window.LocalFields))
		localFields, windowCosts := window.LocalFields[:count], costs[:count]
		for i, spin := range spins[first:][:count] {
			windowCosts[i] = window.Scale * float64(int32(spin)*localFields[i])
		}
		costs, first = costs[count:], first+count
	}
}

// sweepWindows is Sweep for a WindowField.
func (c *HeatBath) sweepWindows(ctx context.Context, field WindowField) error {
	errorBound, _ := field.Bounds(0)
	areFlipsRare := c.flipCount*minAttemptsPerFlip < len(c.spins)
	c.flipCount = 0
	return poll.Range(ctx, len(c.spins), c.termCount, func(from, to int) {
		for from < to {
			window := field.Window(from)
			window.LocalFields = window.LocalFields[:min(len(window.LocalFields), to-from)]
			c.attemptWindow(window, from, errorBound, areFlipsRare)
			from += len(window.LocalFields)
		}
	})
}

func (c *HeatBath) attemptWindow(window Window, first int, errorBound float64, areFlipsRare bool) {
	count := len(window.LocalFields)
	c.estimateCount += count
	for i := 0; i < count; {
		end := min(i+MaxBatch, count)
		if areFlipsRare {
			i = c.skipStable(window, first, i, errorBound)
			end = min(i+1, count)
		}
		i = c.decideWindow(window, first, i, end, errorBound)
		if i < end && c.pendingCount == 0 {
			c.costs[first+i] = window.Scale * float64(int32(c.spins[first+i])*window.LocalFields[i])
			if c.decideExactly(first+i, errorBound) {
				c.pendingFlips[0], c.pendingCount = first+i, 1
			}
			i++
		}
		c.flipCount += c.pendingCount
		c.applyFlips()
	}
}

// skipStable completes the attempts from index i of the window on whose cost is certainly above the
// threshold. It returns the index of the first other one.
func (c *HeatBath) skipStable(window Window, first, i int, errorBound float64) int {
	intervals, noise, localFields := c.intervals, c.noise, window.LocalFields
	spins := c.spins[first:][:len(localFields)]
	for ; uint(i) < uint(len(spins)); i++ {
		nextNoise := noise
		if window.Scale*float64(int32(spins[i])*localFields[i])-errorBound <= intervals[nextNoise.NextByte()].high {
			break
		}
		noise = nextNoise
	}
	c.noise = noise
	return i
}

// decideWindow is decideByIntervals for the indices of a window from i to end, with no flip pending.
func (c *HeatBath) decideWindow(window Window, first, i, end int, errorBound float64) int {
	intervals, noise, localFields, pendingCount := c.intervals, c.noise, window.LocalFields[:end], 0
	spins, driftPerFlip := c.spins[first:][:end], 2*(1+BoundMargin)*window.Scale*window.MaxCoupling
	for ; uint(i) < uint(len(spins)); i++ {
		nextNoise := noise
		threshold := &intervals[nextNoise.NextByte()]
		gap := window.Scale*float64(int32(spins[i])*localFields[i]) - threshold.center
		if math.Abs(gap) <= threshold.radius+errorBound+driftPerFlip*float64(pendingCount) {
			break
		}
		c.pendingFlips[uint(pendingCount)%MaxBatch] = first + i
		noise, pendingCount = nextNoise, pendingCount+int(math.Float64bits(gap)>>63)
	}
	c.noise, c.pendingCount = noise, pendingCount
	return i
}
