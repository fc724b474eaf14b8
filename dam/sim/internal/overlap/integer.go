package overlap

import (
	"context"
	"math"
	"math/big"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/energy"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/internal/kernel"
)

// integerField serves p ≤ 4, in exact integers. Up to a constant the polynomial energy has
// F = Sᵖ − r Sᵖ⁻², so with x = ξσ at the neuron, a flip lowers a pattern's F by
//
//	p = 2:  4x S − 4
//	p = 3:  6x S² + (8 − 2r) x − 12 S
//	p = 4:  8x (S³ − c S) − 24 S² + 8c + 16,    c = r/2 − 4
//
// Only the first term, 2p x times a factor, needs a pass over the patterns.
type integerField struct {
	patterns     *signs.Matrix
	p, wordCount int
	r, c         int64
	unit, scale  float64 // The factors from a difference of F to an energy and to a cost.
	spins        []int8
	energies     levelEnergies

	sums    powerSums
	rowSums []int32 // Σ_μ ξ_μ at each neuron, for p = 3.
	total   int64   // Σ_μ S_μ, for p = 3.

	batch [chain.MaxBatch]int64
	moves [chain.MaxBatch]kernel.Move
}

// fitsIntegers reports whether c fits an int16, and all sums an int64.
func fitsIntegers(patterns *signs.Matrix, p int) bool {
	return p <= 4 && (p < 4 || 3*patterns.N <= math.MaxInt16) && float64(patterns.K)*math.Pow(float64(patterns.N), float64(p-1)) < 1<<56
}

// newIntegerField retains sums. Nil lanes select those that serve any range of neurons.
func newIntegerField(ctx context.Context, patterns *signs.Matrix, polynomial *energy.Polynomial, spins []int8, sums []int32, lanes laneStore) (*integerField, error) {
	f := &integerField{
		patterns: patterns, p: polynomial.P, wordCount: kernel.CountMaskWords(patterns.K), spins: spins,
		unit: polynomial.Normalize(big.NewInt(1), 1), energies: levelEnergies{function: polynomial, n: patterns.N},
	}
	for k := 1; k < f.p; k++ {
		f.r += polynomial.RecurrenceCoefficient(k)
	}
	switch f.p {
	case 3:
		if err := f.computeRowSums(ctx); err != nil {
			return nil, err
		}
		if kernel.HasFastBytes() && patterns.N <= maxByteNeurons {
			lanes = newByteLanes(patterns, f.rowSums)
		}
	case 4:
		f.c = f.r/2 - 4
	}
	if lanes == nil {
		lanes = newWordLanes(patterns, f.p-1, int16(f.c))
	}
	var err error
	f.sums, err = newPowerSums(ctx, lanes, sums, patterns.N)
	return f, err
}

func (f *integerField) computeRowSums(ctx context.Context) error {
	f.rowSums = make([]int32, f.patterns.N)
	zeros := make([]uint64, f.wordCount)
	return f.patterns.ForEachRow(ctx, func(i int, row []uint64) {
		kernel.CountDifferences(f.rowSums[i:i+1], zeros, row)
		f.rowSums[i] = 2*f.rowSums[i] - int32(f.patterns.K)
		f.total += int64(f.rowSums[i]) * int64(f.spins[i])
	})
}

// sumFactors returns the sum of the factors of some patterns, from their sums of S, S² and S³.
func (f *integerField) sumFactors(s1, s2, s3 int64) int64 {
	switch f.p {
	case 2:
		return s1
	case 3:
		return s2
	}
	return s3 - f.c*s1
}

// sumSigned stores Σ_μ ξ_μ times the factor, for the neurons from first on. It returns Σ_μ S_μ² for p ≥ 3.
func (f *integerField) sumSigned(dst []int64, first int) (squares int64) {
	f.sums.lanes.sumSelected(dst, first)
	total := f.sumFactors(f.sums.s1, f.sums.s2, f.sums.s3)
	for j, selected := range dst {
		dst[j] = 2*selected - total
	}
	squares = f.sums.s2
	for _, mu := range f.sums.outliers {
		d1, d2, d3 := f.sums.computeExcessPowers(mu)
		correction, words, shift := f.sumFactors(d1, d2, d3), f.patterns.Bits[first*f.wordCount+mu>>6:], uint(mu)&63
		for j, index := 0, 0; j < len(dst); j, index = j+1, index+f.wordCount {
			dst[j] += correction * (int64(words[index]>>shift&1)*2 - 1)
		}
		squares += d2
	}
	return squares
}

func (f *integerField) Estimate(costs []float64, first int) {
	sums, k := f.batch[:len(costs)], int64(f.patterns.K)
	squares := f.sumSigned(sums, first)
	even := [...]int64{-4 * k, -12 * f.total, (8*f.c+16)*k - 24*squares}[f.p-2] // The terms without x.
	for j, spin := range f.spins[first:][:len(costs)] {
		odd := int64(2*f.p) * sums[j]
		if f.rowSums != nil {
			odd += (8 - 2*f.r) * int64(f.rowSums[first+j])
		}
		costs[j] = f.scale * float64(int64(spin)*odd+even)
	}
}

// Bounds uses that a flip changes a cost by a second difference of F in steps of 2, so by at most
// 4 Σ|F″| over the S that the flips can produce.
func (f *integerField) Bounds(flipCount int) (errorBound, driftPerFlip float64) {
	if flipCount == 0 {
		return 0, 0
	}
	k, unit := float64(f.patterns.K), 4*(1+chain.BoundMargin)*f.scale
	if f.p == 2 {
		return 0, unit * 2 * k
	}
	squares := f.sums.s2
	for _, mu := range f.sums.outliers {
		_, d2, _ := f.sums.computeExcessPowers(mu)
		squares += d2
	}
	rmsBound := math.Sqrt(float64(squares)/k) + float64(2*flipCount+2) // Bounds the root mean square of S.
	if f.p == 3 {
		return 0, unit * 6 * k * rmsBound
	}
	return 0, unit * k * (12*rmsBound*rmsBound + 2*float64(f.r))
}

func (f *integerField) ExactCost(i int) float64 {
	var cost [1]float64
	f.Estimate(cost[:], i)
	return cost[0]
}

func (f *integerField) Flip(neurons []int) {
	for j, i := range neurons {
		f.spins[i] = -f.spins[i]
		kernel.SetMove(&f.moves[j], i*f.wordCount, 2*int(f.spins[i]))
		if f.rowSums != nil {
			f.total += 2 * int64(f.spins[i]) * int64(f.rowSums[i])
		}
	}
	f.sums.applyFlips(f.moves[:len(neurons)])
}

func (f *integerField) Energy() (total float64) {
	for mu := range f.patterns.K {
		total += f.energies.get((f.patterns.N + f.sums.get(mu)) / 2)
	}
	return total
}

func (f *integerField) SetTemperature(t float64) { f.scale = chain.ComputeScale(f.unit, t) }

func (f *integerField) Workload() (termCount int, callOverhead float64) {
	return f.patterns.K, kernel.CallCost(f.patterns.K)
}
