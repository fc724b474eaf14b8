package chain

import (
	"context"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/poll"
)

// Synchronous updates all neurons at once, each by the cost of its flip alone (Little's dynamics).
type Synchronous struct {
	*HeatBath
	flips []int
}

// Sweep updates each neuron once.
func (c *Synchronous) Sweep(ctx context.Context) error {
	if err := estimateAll(ctx, c.field, c.costs); err != nil {
		return err
	}
	errorBound, _ := c.field.Bounds(0)
	c.flips = c.flips[:0]
	err := poll.For(ctx, len(c.spins), c.termCount, func(i int) {
		if c.decideExactly(i, errorBound) {
			c.flips = append(c.flips, i)
		}
	})
	if err != nil {
		return err
	}
	if len(c.flips) == 0 {
		c.estimateCount = len(c.spins)
	}
	return poll.Range(ctx, len(c.flips), c.termCount, func(from, to int) {
		for neurons := range slices.Chunk(c.flips[from:to], MaxBatch) {
			c.field.Flip(neurons)
		}
	})
}
