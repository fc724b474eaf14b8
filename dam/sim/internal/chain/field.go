// Package chain runs Markov chains of spin flips on any energy that implements [Field].
package chain

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/dam/sim/internal/poll"
)

// MaxBatch is the maximum number of neurons in one call of a [Field].
const MaxBatch = 64

// MaxScale caps the factor 1/T in a cost. Every nonzero cost is then still far beyond all random
// thresholds, and none overflows.
const MaxScale = 1e200

// ComputeScale returns the factor that converts an energy difference in the given unit to a cost.
func ComputeScale(unit, t float64) float64 { return min(unit/math.Abs(t), MaxScale) }

// A Hamiltonian is an energy function of N spins. It is safe for concurrent use.
type Hamiltonian interface {
	// NewField returns a field that tracks the state spins. It retains the slice, which only Flip may change.
	NewField(ctx context.Context, spins []int8, t float64) (Field, error)
}

// A Field tracks one state, and computes the costs of its flips. A cost is ΔE/T; at T = 0 only its
// sign is meaningful.
type Field interface {
	// Estimate stores, to within the error bound, the costs of the neurons from first on.
	Estimate(costs []float64, first int)
	// Bounds returns the error bound of an estimate, and the maximum change of a cost by each of
	// up to flipCount flips of other neurons.
	Bounds(flipCount int) (errorBound, driftPerFlip float64)
	// ExactCost is slower than Estimate, but has the correct sign and is accurate to rounding.
	ExactCost(i int) float64
	// Flip reverses the spins of distinct neurons.
	Flip(neurons []int)
	// Energy returns the energy of the state.
	Energy() float64
	// SetTemperature changes the T in the costs.
	SetTemperature(t float64)
	// Workload returns the number of terms that an attempt may sum, and the fixed cost of a call
	// of Estimate in units of one estimate.
	Workload() (termCount int, callOverhead float64)
}

// BoundMargin is the relative amount by which a field widens a bound to cover its own rounding error.
const BoundMargin = 1e-9

// estimateAll estimates the costs of all neurons.
func estimateAll(ctx context.Context, field Field, costs []float64) error {
	termCount, _ := field.Workload()
	return poll.Range(ctx, len(costs), termCount, func(from, to int) {
		for ; from < to; from += MaxBatch {
			field.Estimate(costs[from:min(from+MaxBatch, to)], from)
		}
	})
}
