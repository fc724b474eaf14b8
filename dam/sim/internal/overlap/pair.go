package overlap

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/energy"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	windowSize = kernel.TileSize

	// maxPairNeurons is the size at which the overlaps of random patterns begin to exceed [kernel.SubsetLimit].
	maxPairNeurons = 1 << 17

	// maxPairEntries keeps the second copy of the patterns at 64 MiB, and the local fields within an int32.
	maxPairEntries = 1 << 29
)

// pairField serves p = 2 at T > 0. It computes the local fields of a whole window from the overlaps,
// and follows the flips within it by the couplings J_ij = Σ_μ ξ_i ξ_j of the window alone. So the flips
// of a window share one update of the overlaps.
type pairField struct {
	*integerField
	windowStart int // The first neuron of the window, or −1 if localFields is out of date.
	localFields [windowSize]int32

	pending      [chain.MaxBatch]kernel.Move // The flips that the overlaps do not include yet.
	pendingCount int

	subsets   *kernel.SubsetSums
	values    []int16 // The lanes.
	isCurrent bool    // Whether subsets holds them.

	couplings  []int16 // For each neuron, those within its window.
	isComputed []bool  // Whether a neuron has flipped, and so has its couplings.
	windows    []windowCouplings
	distances  [windowSize]int32 // Scratch.
}

// windowCouplings summarises the couplings that have been computed in one window.
type windowCouplings struct{ rowCount, maxAbs int32 }

func fitsPairField(patterns *signs.Matrix) bool {
	return patterns.N <= maxPairNeurons && patterns.K <= math.MaxInt16 && int64(patterns.N)*int64(patterns.K) <= maxPairEntries
}

func newPairField(ctx context.Context, patterns *signs.Matrix, polynomial *energy.Polynomial, spins []int8, sums []int32) (*pairField, error) {
	lanes := newWordLanes(patterns, 1, 0)
	lanes.maxAbs = kernel.SubsetLimit
	subsets := kernel.NewSubsetSums(patterns.N, len(lanes.values))
	if err := patterns.ForEachRow(ctx, subsets.SetMask); err != nil {
		return nil, err
	}
	inner, err := newIntegerField(ctx, patterns, polynomial, spins, sums, lanes)
	n := patterns.N
	return &pairField{
		integerField: inner, subsets: subsets, values: lanes.values, windowStart: -1,
		couplings: make([]int16, n*windowSize), isComputed: make([]bool, n), windows: make([]windowCouplings, n/windowSize+1),
	}, err
}

func (f *pairField) flush() {
	if f.pendingCount > 0 {
		f.sums.applyFlips(f.pending[:f.pendingCount])
		f.pendingCount, f.isCurrent = 0, false
	}
}

// loadWindow computes h_i = Σ_μ ξ_i S_μ − K σ_i for the neurons from start on, which have these spins.
func (f *pairField) loadWindow(start int, spins []int8) {
	f.flush()
	if !f.isCurrent {
		f.subsets.Set(f.values)
	}
	f.windowStart, f.isCurrent = start, true
	// The kernel sums over the patterns that are +1 at a neuron.
	selected, total := &f.localFields, int32(f.sums.s1)
	f.subsets.Sum(selected, start)
	for _, mu := range f.sums.outliers {
		f.subsets.AddElement(selected, start, mu, f.sums.excess[mu])
		total += f.sums.excess[mu]
	}
	localFields, k := selected[:len(spins)], int32(f.patterns.K)
	for i, spin := range spins {
		localFields[i] = 2*localFields[i] - total - int32(spin)*k
	}
}

// Window implements [chain.WindowField].
func (f *pairField) Window(first int) chain.Window {
	start := first - first%windowSize
	spins := f.spins[start:min(start+windowSize, len(f.spins))]
	if start != f.windowStart {
		f.loadWindow(start, spins)
	}
	maxCoupling := float64(f.patterns.K)
	if w := f.windows[start/windowSize]; int(w.rowCount) == len(spins) {
		maxCoupling = float64(w.maxAbs)
	}
	return chain.Window{LocalFields: f.localFields[first-start : len(spins)], Scale: 4 * f.scale, MaxCoupling: maxCoupling}
}

func (f *pairField) Flip(neurons []int) {
	if f.pendingCount+len(neurons) > chain.MaxBatch {
		f.flush()
	}
	spins, isComputed, wordCount := f.spins, f.isComputed, f.wordCount
	pending, moves := f.pending[f.pendingCount:][:len(neurons)], f.moves[:len(neurons)]
	f.pendingCount += len(neurons)
	for j, i := range neurons {
		spin := -spins[i]
		spins[i] = spin
		kernel.SetMove(&pending[j], i*wordCount, 2*int(spin))
		kernel.SetMove(&moves[j], i*windowSize, 2*int(spin))
		if i&^(windowSize-1) != f.windowStart {
			f.windowStart = -1
		} else if !isComputed[i] {
			f.computeCouplings(i)
		}
	}
	if f.windowStart >= 0 {
		kernel.AddRows(f.localFields[:], f.couplings, moves)
	}
}

// computeCouplings takes a neuron of the current window.
func (f *pairField) computeCouplings(i int) {
	distances := f.distances[:min(windowSize, f.patterns.N-f.windowStart)]
	kernel.CountDifferences(distances, f.patterns.Row(i), f.patterns.Bits[f.windowStart*f.wordCount:])
	row, maxAbs := f.couplings[i*windowSize:][:len(distances)], f.windows[i/windowSize].maxAbs
	for j, distance := range distances {
		coupling := int32(f.patterns.K) - 2*distance
		if j == i%windowSize {
			coupling = 0
		}
		row[j], maxAbs = int16(coupling), max(maxAbs, coupling, -coupling)
	}
	f.isComputed[i], f.windows[i/windowSize] = true, windowCouplings{f.windows[i/windowSize].rowCount + 1, maxAbs}
}

func (f *pairField) Estimate(costs []float64, first int) {
	chain.EstimateFromWindows(f, costs, f.spins, first)
}

func (f *pairField) ExactCost(i int) float64 {
	window := f.Window(i)
	return window.Scale * float64(int32(f.spins[i])*window.LocalFields[0])
}

func (f *pairField) Energy() float64 {
	f.flush()
	return f.integerField.Energy()
}
