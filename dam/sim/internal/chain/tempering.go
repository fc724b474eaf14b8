package chain

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

// A Replica is a chain and the state that it updates.
type Replica struct {
	Chain
	Spins []int8
}

// The progress of a replica through a round trip.
type tripStage int

const (
	notStarted tripStage = iota // It has not been at the lowest temperature.
	ascending                   // It has not been at the highest temperature since the lowest.
	descending
)

// A Ladder runs parallel tempering: one replica at each temperature, and Metropolis swaps between
// adjacent temperatures. Even and odd pairs alternate, so that replicas cross the ladder ballistically.
type Ladder struct {
	Replicas []Replica // In the order of the temperatures.
	Energies []float64 // Those of the replicas.

	// SwapRates holds the acceptance probability, in the last sweep, of a swap with the next temperature.
	SwapRates []float64

	// RoundTripCount counts the replicas that went from the lowest temperature to the highest and back.
	RoundTripCount int

	temperatures []float64
	stages       []tripStage
	parity       int
	random       *rand.Rand
}

// NewLadder takes one replica at each of two or more ascending, positive temperatures.
func NewLadder(replicas []Replica, temperatures []float64, noise stream.Key) *Ladder {
	count := len(replicas)
	return &Ladder{
		Replicas: replicas, Energies: make([]float64, count), SwapRates: make([]float64, count),
		temperatures: temperatures, stages: make([]tripStage, count), random: noise.NewRand(),
	}
}

// Sweep sweeps each replica, and then attempts swaps.
func (l *Ladder) Sweep(ctx context.Context) error {
	for i, replica := range l.Replicas {
		if err := replica.Sweep(ctx); err != nil {
			return err
		}
		l.Energies[i] = replica.Energy()
	}
	last := len(l.Replicas) - 1
	for i := range last {
		difference := l.Energies[i] - l.Energies[i+1]
		l.SwapRates[i] = math.Exp(min(difference/l.temperatures[i]*(1-l.temperatures[i]/l.temperatures[i+1]), 0))
	}
	for i := l.parity; i < last; i += 2 {
		if l.random.Float64() < l.SwapRates[i] {
			l.swap(i, i+1)
		}
	}
	l.parity = 1 - l.parity
	if l.stages[0] == descending {
		l.RoundTripCount++
	}
	l.stages[0] = ascending
	if l.stages[last] == ascending {
		l.stages[last] = descending
	}
	return nil
}

func (l *Ladder) swap(i, j int) {
	l.Replicas[i], l.Replicas[j] = l.Replicas[j], l.Replicas[i]
	l.Energies[i], l.Energies[j] = l.Energies[j], l.Energies[i]
	l.stages[i], l.stages[j] = l.stages[j], l.stages[i]
	l.Replicas[i].SetTemperature(l.temperatures[i])
	l.Replicas[j].SetTemperature(l.temperatures[j])
}

// CopyStates returns the state at each temperature.
func (l *Ladder) CopyStates() [][]int8 {
	states := make([][]int8, len(l.Replicas))
	for i, replica := range l.Replicas {
		states[i] = slices.Clone(replica.Spins)
	}
	return states
}
