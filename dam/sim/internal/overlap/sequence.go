package overlap

import (
	"context"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/energy"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/internal/kernel"
)

// sequenceField is a tableField in which the steps of pattern μ take the sign of pattern μ + 1.
// With L and U the steps below and above the level, the cost of a flip of σ is
//
//	Σ_μ σ ξ_{μ+1} (L + U)/2 + ξ_μ ξ_{μ+1} (L − U)/2.
type sequenceField struct {
	*tableField
	stepDifferences  []float64 // L − U for each pattern.
	isCurrent        bool      // Whether stepDifferences belongs to the state.
	next, agreements []uint64  // The bits of ξ_{μ+1} and of ξ_μ ξ_{μ+1} at one neuron.
}

func newSequenceField(ctx context.Context, patterns *signs.Matrix, function energy.Function, spins []int8, sums []int32) (*sequenceField, error) {
	table, err := newTableField(ctx, patterns, function, spins, sums)
	wordCount := kernel.CountMaskWords(patterns.K)
	return &sequenceField{
		tableField: table, stepDifferences: make([]float64, 64*wordCount),
		next: make([]uint64, wordCount), agreements: make([]uint64, wordCount),
	}, err
}

// loadRow sets next and agreements for neuron i.
func (f *sequenceField) loadRow(i int) {
	row, last := f.patterns.Row(i), f.patterns.K-1
	var carry uint64
	for w, word := range slices.Backward(row) {
		f.next[w], carry = word>>1|carry, word<<63
	}
	f.next[last/64] |= carry >> 63 << (last % 64)
	for w, word := range row {
		f.agreements[w] = ^(word ^ f.next[w])
	}
}

func (f *sequenceField) Estimate(costs []float64, first int) {
	if !f.isCurrent {
		for mu, level := range f.levels {
			f.stepDifferences[mu] = f.steps[int(level)+f.shift].value - f.steps[int(level)+f.shift+1].value
		}
		f.isCurrent = true
	}
	for i := range costs {
		f.loadRow(first + i)
		odd := kernel.MaskedSum(f.stepSums, f.next) - (f.lowerTotal+f.upperTotal)/2
		even := kernel.MaskedSum(f.stepDifferences, f.agreements) - (f.lowerTotal-f.upperTotal)/2
		costs[i] = f.scale * (float64(f.spins[first+i])*odd + even)
	}
}

func (f *sequenceField) Bounds(flipCount int) (errorBound, driftPerFlip float64) {
	errorBound, driftPerFlip = f.tableField.Bounds(flipCount)
	return 2 * errorBound, driftPerFlip
}

func (f *sequenceField) ExactCost(i int) float64 {
	f.loadRow(i)
	return f.sumSteps(i, f.next)
}

func (f *sequenceField) Flip(neurons []int) {
	f.tableField.Flip(neurons)
	f.isCurrent = false
}
