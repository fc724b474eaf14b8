// Package overlap computes the costs of flips from the overlaps S_μ = ξ_μ·σ of a state with the
// patterns, for energies that are a sum of one term for each pattern.
package overlap

import (
	"context"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/energy"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
)

// A Hamiltonian is the sum of one energy function over patterns.
type Hamiltonian struct {
	Patterns    *signs.Matrix
	NewFunction func() energy.Function

	// IsSequence makes the overlap with pattern μ drive the neurons to pattern μ + 1, cyclically.
	// The costs are then no longer differences of an energy.
	IsSequence bool

	// SweepCount is the length of a run. It decides whether a field with a longer set-up pays.
	SweepCount int
}

// A cache of states pays where an estimate costs more than a pass over the state, and where the state
// is small enough to recur.
const minPatternsPerNeuron, maxCachedNeurons = 8, 1024

// minWindowSweeps is the length of a run that repays the set-up of a pairField.
const minWindowSweeps = 40

// NewField implements [chain.Hamiltonian].
func (h Hamiltonian) NewField(ctx context.Context, spins []int8, t float64) (chain.Field, error) {
	n, innerSpins := len(spins), spins
	isCached := t > 0 && !h.IsSequence && n <= maxCachedNeurons && h.Patterns.K >= minPatternsPerNeuron*n
	if isCached {
		innerSpins = slices.Clone(spins)
	}
	// A descent ends within a few sweeps.
	field, err := h.selectField(ctx, innerSpins, t > 0 && h.SweepCount >= minWindowSweeps && !isCached)
	if err != nil {
		return nil, err
	}
	field.SetTemperature(t)
	if isCached {
		field = chain.NewCachedField(field, spins)
	}
	return field, nil
}

func (h Hamiltonian) selectField(ctx context.Context, spins []int8, allowsWindows bool) (chain.Field, error) {
	sums, err := h.Patterns.ComputeSums(ctx, spins)
	function := h.NewFunction()
	polynomial, isPolynomial := function.(*energy.Polynomial)
	switch {
	case err != nil:
		return nil, err
	case h.IsSequence:
		return newSequenceField(ctx, h.Patterns, function, spins, sums)
	case !isPolynomial || !fitsIntegers(h.Patterns, polynomial.P):
		return newTableField(ctx, h.Patterns, function, spins, sums)
	case polynomial.P == 2 && allowsWindows && fitsPairField(h.Patterns):
		return newPairField(ctx, h.Patterns, polynomial, spins, sums)
	}
	return newIntegerField(ctx, h.Patterns, polynomial, spins, sums, nil)
}

// levelEnergies caches the energy of one pattern at each level.
type levelEnergies struct {
	function energy.Function
	n        int
	values   []float64 // Allocated on first use; 0 means not yet computed.
}

func (l *levelEnergies) get(level int) float64 {
	if l.values == nil {
		l.values = make([]float64, l.n+1)
	}
	if l.values[level] == 0 {
		l.values[level] = l.function.SumLevels([]energy.Count{{Level: level, Multiplicity: 1}})
	}
	return l.values[level]
}

// ComputeEnergy returns the energy of a state, with one evaluation of the function for each level.
func (h Hamiltonian) ComputeEnergy(ctx context.Context, spins []int8) (float64, error) {
	sums, err := h.Patterns.ComputeSums(ctx, spins)
	if err != nil {
		return 0, err
	}
	levels := energy.NewHistogram(len(spins))
	for _, s := range sums {
		levels.Add((len(spins)+int(s))/2, 1)
	}
	return h.NewFunction().SumLevels(levels.Drain()), nil
}
