package chain

import (
	"math"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

// ring is the field of the Ising ring E = −Σ σ_i σ_{i+1}, with deliberately inexact estimates.
type ring struct {
	spins []int8
	scale float64
}

const ringEstimateError = 0.3

func newRing(spins []int8, t float64) *ring { return &ring{spins, ComputeScale(1, t)} }

func (r *ring) ExactCost(i int) float64 {
	n, spin := len(r.spins), r.spins[i]
	return 2 * r.scale * float64(spin*(r.spins[(i+1)%n]+r.spins[(i+n-1)%n]))
}

func (r *ring) Estimate(costs []float64, first int) {
	for i := range costs {
		costs[i] = r.ExactCost(first+i) + ringEstimateError*r.scale*math.Sin(float64(first+i))
	}
}

func (r *ring) Bounds(int) (errorBound, driftPerFlip float64) {
	return ringEstimateError * r.scale, 4 * r.scale
}

func (r *ring) Flip(neurons []int) {
	for _, i := range neurons {
		r.spins[i] = -r.spins[i]
	}
}

func (r *ring) Energy() (energy float64) {
	for i, spin := range r.spins {
		energy -= float64(spin * r.spins[(i+1)%len(r.spins)])
	}
	return energy
}

func (r *ring) SetTemperature(t float64) { r.scale = ComputeScale(1, t) }

func (r *ring) Workload() (termCount int, callOverhead float64) { return 2, 20 }

func newState(n int) []int8 {
	spins := make([]int8, n)
	for i := range spins {
		spins[i] = int8(1 - 2*(i*i/3%2))
	}
	return spins
}

func TestChainsFollowTheirDefinitions(t *testing.T) {
	for _, temperature := range []float64{0, 1e-300, 0.7, 3, 100} {
		for _, isSynchronous := range []bool{false, true} {
			actual, expected, noise := newState(301), newState(301), stream.Key(1)
			heatBath := NewHeatBath(newRing(actual, temperature), actual, temperature, noise)
			var c Chain = heatBath
			for sweep := range 20 {
				field := newRing(expected, temperature)
				if isSynchronous {
					c, field.spins = &Synchronous{HeatBath: heatBath}, slices.Clone(expected)
				}
				for i, spin := range expected {
					if threshold := logit(noise.Uint64()); field.ExactCost(i) < threshold*math.Ceil(min(temperature, 1)) {
						expected[i] = -spin
					}
				}
				if err := c.Sweep(t.Context()); err != nil || !slices.Equal(actual, expected) {
					t.Fatalf("%T at T = %v differs after sweep %d, with the error %v", c, temperature, sweep, err)
				}
			}
		}
	}
}

func TestSweepUntilCycleFindsThePeriod(t *testing.T) {
	for _, c := range []struct{ maxSweeps, expected int }{{1, 0}, {10, 2}} {
		spins := []int8{1, -1, 1, -1}
		period, _, err := SweepUntilCycle(t.Context(), &Synchronous{HeatBath: NewHeatBath(newRing(spins, 0), spins, 0, 0)}, spins, c.maxSweeps)
		if err != nil || period != c.expected {
			t.Errorf("period %d and the error %v, expected %d", period, err, c.expected)
		}
	}
}

func TestMeasureWeightsSumToTheSecondHalf(t *testing.T) {
	for _, temperature := range []float64{0, 1} {
		for sweepCount := 1; sweepCount < 9; sweepCount++ {
			spins, total := newState(30), 0.0
			err := Measure(t.Context(), sweepCount, func(weight float64) { total += weight }, NewHeatBath(newRing(spins, temperature), spins, temperature, 0))
			if expected := math.Ceil(float64(sweepCount) / 2); err != nil || total != expected {
				t.Errorf("total weight %v and the error %v, expected %v", total, err, expected)
			}
		}
	}
}
