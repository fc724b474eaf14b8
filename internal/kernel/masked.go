package kernel

import "math"

// MaskBlock divides the length of x, which is positive, in the kernels that take a mask.
// Bit i of a mask is bit i%64 of mask[i/64]. It selects element i of float64s, and Lane(i) of int16s.
const MaskBlock = 128

// CountMaskWords returns the length of a mask for n elements, with their padding.
func CountMaskWords(n int) int { return int(uint(n+MaskBlock-1) / MaskBlock * (MaskBlock / 64)) }

// Lane returns the index of the int16 that bit i of a mask selects. It lies in the same 64 as i.
func Lane(i int) int { return i&^63 | int(active.masked.lanes[i&63]) }

// AddLanes adds x[Lane(i)] to each dst[i].
func AddLanes(dst []int32, x []int16) {
	lanes := &active.masked.lanes
	for from := 0; from < len(dst); from += 64 {
		group, sums := (*[64]int16)(x[from:]), dst[from:min(from+64, len(dst))]
		for i := range sums {
			sums[i] += int32(group[lanes[i&63]&63])
		}
	}
}

// interleave returns the order in which 64 elements are taken in turn from so many equal blocks.
func interleave(blockCount int) (lanes [64]uint8) {
	for i := range lanes {
		lanes[i] = uint8(i*blockCount%64 + i*blockCount/64)
	}
	return lanes
}

// PowerLimit returns the largest magnitude of an element whose powers up to a degree, from 1 to 3,
// are summed exactly.
func PowerLimit(degree int) int { return [...]int{math.MaxInt16, 1448, 181}[degree-1] }

// powerBlockSize is the number of elements whose powers, within PowerLimit, fit the kernels' int32 lanes.
const powerBlockSize = 8192

type (
	powerSummer func(dst []int64, x []int16, masks []uint64, stride int, c int16) // It adds to dst.
	maskedAdder func(x []int16, masks []uint64, moves []Move, total int16) (s1, s2, s3 int64)
)

// maskedKernels holds the kernels that take a mask, by degree where they have one.
type maskedKernels struct {
	powerSums [3]powerSummer
	add       [3]maskedAdder
	sum       func(x []float64, mask []uint64) float64
	maxAbs    func(x []int16) int
	lanes     [64]uint8
	setupCost float64 // What MaskedPowerSums spends on x before the first mask, in masks.

	lanePermutation *[8][256]uint64
	rows            rowKernels
	subsets         subsetKernels
	bytes           byteKernels
}

// CallCost returns roughly what a call of MaskedPowerSums on n elements takes beside its masks, in masks.
func CallCost(n int) float64 { return active.masked.setupCost + 2000/float64(600+n) }

// MaskedPowerSums takes len(dst) > 0 consecutive masks. For each it stores the sum over
// the selected elements of x, x² or x³ − cx, for the degree 1, 2 or 3. It needs −6 ≤ c ≤ 32767.
func MaskedPowerSums(dst []int64, x []int16, masks []uint64, degree int, c int16) {
	words := len(x) >> 6
	_, _ = dst[0], masks[len(dst)*words-1]
	clear(dst)
	// Calls for successive masks cross a long x in opposite directions, so that each starts in the cache.
	offset, step := 0, powerBlockSize
	if len(x) > 2*powerBlockSize && len(masks)/words%2 == 1 {
		offset, step = (len(x)-1)&^(powerBlockSize-1), -powerBlockSize
	}
	for ; uint(offset) < uint(len(x)); offset += step {
		active.masked.powerSums[degree-1](dst, x[offset:min(offset+powerBlockSize, len(x))], masks[offset>>6:], words, c)
	}
}

// A Move holds the index of the first word of a mask, and a step.
type Move = [2]int

// SetMove stores a move. Assigning a composite literal instead stalls on a load from the stack.
func SetMove(move *Move, index, step int) { move[0], move[1] = index, step }

// MaskedAdd makes one or more moves. Each adds its step to the elements that its mask selects, and
// subtracts it from the others. The caller gives the total of the steps, whose magnitudes must sum to
// less than 2¹⁵, and ensures that each mask lies within masks. MaskedAdd returns the sums of the new
// x, x² and x³, with 0 for those past the degree.
func MaskedAdd(x []int16, masks []uint64, moves []Move, total int16, degree int) (s1, s2, s3 int64) {
	_ = masks[moves[len(moves)-1][0]:][len(x)>>6-1]
	for offset := 0; offset < len(x); offset += powerBlockSize {
		a, b, c := active.masked.add[degree-1](x[offset:min(offset+powerBlockSize, len(x))], masks[offset>>6:], moves, total)
		s1, s2, s3 = s1+a, s2+b, s3+c
	}
	return s1, s2, s3
}

// MaxAbsInt16 returns the largest magnitude in x, whose length is a positive multiple of MaskBlock.
func MaxAbsInt16(x []int16) int { return active.masked.maxAbs(x) }

// MaskedSum returns the sum of the selected elements.
func MaskedSum(x []float64, mask []uint64) float64 {
	return active.masked.sum(x, mask[:len(x)/64])
}
