package chain

import (
	"context"
	"slices"
)

// A Chain updates a state in place.
type Chain interface {
	// Sweep gives each neuron one opportunity to change.
	Sweep(ctx context.Context) error
	// IsFrozen reports whether the state will never change again.
	IsFrozen() bool
	// Energy returns the energy of the state.
	Energy() float64
	// SetTemperature changes T from one positive value to another.
	SetTemperature(t float64)
}

// SweepUntilCycle runs a deterministic chain until its state recurs, which it detects by Brent's
// method. The period is 0 if that takes more than maxSweeps.
func SweepUntilCycle(ctx context.Context, c Chain, spins []int8, maxSweeps int) (period, sweepCount int, err error) {
	checkpoint, checkpointSweep := slices.Clone(spins), 0
	for sweepCount = 1; sweepCount <= maxSweeps; sweepCount++ {
		err := c.Sweep(ctx)
		switch {
		case err != nil:
			return 0, 0, err
		case c.IsFrozen():
			return 1, sweepCount, nil
		case slices.Equal(spins, checkpoint):
			return sweepCount - checkpointSweep, sweepCount, nil
		case sweepCount >= 2*checkpointSweep:
			copy(checkpoint, spins)
			checkpointSweep = sweepCount
		}
	}
	return 0, maxSweeps, nil
}

// CountMeasuredSweeps returns the length of the second half of a run.
func CountMeasuredSweeps(sweepCount int) int { return sweepCount - sweepCount/2 }

// Measure runs chains side by side, and calls measure after each sweep of the second half. Once
// all are frozen, one call with a larger weight replaces the remaining ones.
func Measure(ctx context.Context, sweepCount int, measure func(weight float64), chains ...Chain) error {
	measuredCount := CountMeasuredSweeps(sweepCount)
	for remaining := sweepCount; remaining > 0; remaining-- {
		isFrozen := true
		for _, c := range chains {
			if err := c.Sweep(ctx); err != nil {
				return err
			}
			isFrozen = isFrozen && c.IsFrozen()
		}
		if isFrozen {
			measure(float64(min(remaining, measuredCount)))
			break
		}
		if remaining <= measuredCount {
			measure(1)
		}
	}
	return nil
}
