package sim_test

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/internal/check"
)

// enumerate returns the mean energy per neuron and P(q), from the energies of all states. The
// distribution of the exclusive or of two states is a convolution, which the Walsh–Hadamard
// transform diagonalises.
func enumerate(energies []float64, n int, temperature float64) (energy float64, distribution []float64) {
	weights, groundEnergy := make([]float64, len(energies)), floats.Min(energies)
	for state, e := range energies {
		weights[state] = math.Exp((groundEnergy - e) / temperature)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	for state, weight := range weights {
		if weight > 0 {
			energy += weight * energies[state] / float64(n)
		}
	}
	transform := func() {
		for bit := 1; bit < len(weights); bit *= 2 {
			for state := bit; state < len(weights); state = (state + 1) | bit {
				weights[state^bit], weights[state] = weights[state^bit]+weights[state], weights[state^bit]-weights[state]
			}
		}
	}
	transform()
	floats.Mul(weights, weights)
	transform()
	distribution = make([]float64, n+1)
	for difference, weight := range weights {
		distribution[n-bits.OnesCount(uint(difference))] += weight / float64(len(weights))
	}
	return energy, distribution
}

func listEnergies(n int, energy func(state []float64) float64) []float64 {
	energies, state := make([]float64, 1<<n), make([]float64, n)
	for index := range energies {
		for i := range state {
			state[i] = float64(1 - 2*(index>>i&1))
		}
		energies[index] = energy(state)
	}
	return energies
}

func checkTempering(t *testing.T, net *sim.Network, energies, temperatures []float64) {
	t.Helper()
	_, n := net.Dims()
	result := check.Must(sim.Tempering{Network: net, Temperatures: temperatures, Sweeps: 1024, Samples: 16}.Solve(t.Context()))
	for _, state := range result.States[:2] {
		energy, distribution := enumerate(energies, n, state.T)
		name := fmt.Sprintf("%s at T = %v: ", result.Record.Study, state.T)
		check.Close(t, name+"E/N", state.Energy, energy, 4.5*state.EnergyStdErr)
		var q2 float64
		for j, expected := range distribution {
			// A rare q has too few counts for its standard error to be reliable.
			check.Close(t, fmt.Sprint(name, "P ", j), state.P[j], expected, 4.5*state.PStdErr[j]+5e-4)
			q, _ := state.XY(j)
			q2 += q * q * expected
		}
		check.Close(t, name+"q²", state.Q2, q2, 4.5*state.Q2StdErr)
	}
}

func TestTemperingMatchesEnumeration(t *testing.T) {
	temperatures := floats.LogSpan(make([]float64, 6), 0.35, 2)
	for _, c := range []struct {
		sim.Model
		n, k int
	}{{sim.Model{P: 2}, 20, 8}, {sim.Model{P: 3}, 14, 40}, {sim.Model{P: 5}, 10, 30}} {
		if testing.Short() && c.n > 14 {
			continue
		}
		net, levels := check.Must(sim.Random(c.n, c.k, c.Model, 1)), computeLevelEnergies(c.Model, c.n)
		energies := make([]float64, 1<<c.n)
		for mu := range c.k {
			pattern := encodeBits(net.Pattern(mu))
			for state := range energies {
				energies[state] += levels[bits.OnesCount(uint(state)^pattern)]
			}
		}
		checkTempering(t, net, energies, temperatures)
	}
}

func TestTemperingOfCouplingsAndConstraintsMatchesEnumeration(t *testing.T) {
	const n = 10
	temperatures, random := floats.LogSpan(make([]float64, 4), 0.4, 2), rand.New(rand.NewPCG(1, 2))
	couplings := mat.NewSymDense(n, nil)
	for _, pair := range combin.Combinations(n, 2) {
		couplings.SetSym(pair[0], pair[1], random.NormFloat64()/math.Sqrt(n))
	}
	checkTempering(t, check.Must(sim.FromCouplings(couplings, nil)), listEnergies(n, func(state []float64) float64 {
		return -mat.Inner(mat.NewVecDense(n, state), couplings, mat.NewVecDense(n, state)) / 2
	}), temperatures)

	const b = 0.4
	patterns := mat.NewDense(5, n, nil)
	for mu := range 5 {
		patterns.SetRow(mu, check.Must(sim.Corrupt(slices.Repeat([]float64{1}, n), (1-b)/2, uint64(mu))))
	}
	for _, rule := range []dam.Biased{{Mean: b, Stiffness: 3}, {Mean: b, FixedActivity: true}} {
		net := check.Must(sim.New(patterns, sim.Model{P: 2, Rule: rule}))
		checkTempering(t, net, listEnergies(n, func(state []float64) (energy float64) {
			if excess := floats.Sum(state) - n*b; excess != 0 {
				energy = rule.Activity().Stiffness * excess * excess / (2 * n)
			}
			for mu := range 5 {
				for _, pair := range combin.Combinations(n, 2) {
					i, j := pair[0], pair[1]
					energy -= (patterns.At(mu, i) - b) * (patterns.At(mu, j) - b) * state[i] * state[j] / ((1 - b*b) * (n - 1))
				}
			}
			return energy
		}), temperatures)
	}
}

func TestTemperingDetectsMissingEquilibrium(t *testing.T) {
	for message, study := range map[string]sim.Tempering{
		"round trips": {Temperatures: []float64{0.2, 2}, Samples: 2},
		// Swaps are frequent, but no temperature is high enough to decorrelate a replica.
		"correlation": {Temperatures: []float64{0.1, 0.101, 0.102}, Samples: 8},
	} {
		study.P, study.N, study.K, study.Sweeps = 2, 60, 12, 1024
		result, err := study.Solve(t.Context())
		if !errors.Is(err, assocmem.ErrNotConverged) || !strings.Contains(err.Error(), message) || len(result.States) == 0 {
			t.Errorf("error %v with %d states, expected a complete result and %q", err, len(result.States), message)
		}
	}
}

func TestTemperingMergesExactly(t *testing.T) {
	study := sim.Tempering{P: 2, N: 8, K: 3, Temperatures: []float64{1, 1.5}, Sweeps: 256, Samples: 9}
	checkMerge(t, func(seed uint64, first, samples, workers int) (sim.TemperingResult, error) {
		part := study
		part.Seed, part.First, part.Samples, part.Workers = seed, first, samples, workers
		return part.Solve(t.Context())
	}, study.Merge)
	checkDamagedValuesAreRefused(t, study, []float64{-1, 0.5}, nil, []float64{1.5}, []float64{3}, []float64{-3}, []float64{-1}, []float64{5}, []float64{-1, 1})
}
