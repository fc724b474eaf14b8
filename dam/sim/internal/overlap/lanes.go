package overlap

import (
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/internal/kernel"
)

// A laneStore holds an integer S of limited range for each pattern, and for the padding after them,
// in the layout of a set of kernels. All have the parity of N.
type laneStore interface {
	// limit returns the maximum |S| for which the sums are exact.
	limit() int
	get(mu int) int
	set(mu, s int)
	// findMaxAbs takes a range whose ends are multiples of [kernel.MaskBlock].
	findMaxAbs(from, to int) int
	// add applies moves whose steps sum to total, and returns the new sums of S, S² and S³, as far as its degree needs them.
	add(moves []kernel.Move, total int) (s1, s2, s3 int64)
	// sumSelected stores, for the neurons from first on, the sum of S, S² or S³ − cS over the patterns that are +1 there.
	sumSelected(dst []int64, first int)
}

// wordLanes serves every degree, with an int16 for each pattern.
type wordLanes struct {
	bits           []uint64
	values         []int16
	degree, maxAbs int
	c              int16
}

func newWordLanes(patterns *signs.Matrix, degree int, c int16) *wordLanes {
	return &wordLanes{patterns.Bits, make([]int16, 64*kernel.CountMaskWords(patterns.K)), degree, kernel.PowerLimit(degree), c}
}

func (l *wordLanes) limit() int                  { return l.maxAbs }
func (l *wordLanes) get(mu int) int              { return int(l.values[kernel.Lane(mu)]) }
func (l *wordLanes) set(mu, s int)               { l.values[kernel.Lane(mu)] = int16(s) }
func (l *wordLanes) findMaxAbs(from, to int) int { return kernel.MaxAbsInt16(l.values[from:to]) }

func (l *wordLanes) add(moves []kernel.Move, total int) (s1, s2, s3 int64) {
	return kernel.MaskedAdd(l.values, l.bits, moves, int16(total), l.degree)
}

func (l *wordLanes) sumSelected(dst []int64, first int) {
	kernel.MaskedPowerSums(dst, l.values, l.bits[first*(len(l.values)/64):], l.degree, l.c)
}

// maxByteNeurons is the size at which a thousandth of the patterns are outliers of byteLanes.
const maxByteNeurons = 2200

// byteLanes serves the degree 2 in half the width, where N is small.
type byteLanes struct {
	patterns           *signs.Matrix
	rowSums            []int32
	halves, magnitudes []int8
	parity             int8
}

func newByteLanes(patterns *signs.Matrix, rowSums []int32) *byteLanes {
	count := 64 * kernel.CountMaskWords(patterns.K)
	return &byteLanes{patterns, rowSums, make([]int8, count), make([]int8, count), int8(patterns.N % 2)}
}

func (l *byteLanes) limit() int     { return kernel.ByteLimit }
func (l *byteLanes) get(mu int) int { return 2*int(l.halves[kernel.ByteLane(mu)]) + int(l.parity) }

func (l *byteLanes) set(mu, s int) {
	l.halves[kernel.ByteLane(mu)], l.magnitudes[kernel.ByteLane(mu)] = int8(s>>1), int8(max(s, -s)/2)
}

func (l *byteLanes) findMaxAbs(from, to int) int {
	return 2*kernel.MaxByte(l.magnitudes[from:to]) + int(l.parity)
}

func (l *byteLanes) add(moves []kernel.Move, total int) (s1, s2, s3 int64) {
	sum := kernel.MaskedByteAdd(l.halves, l.magnitudes, l.patterns.Bits, moves, total, l.parity)
	return 0, 4*sum + int64(l.parity)*int64(len(l.halves)), 0
}

func (l *byteLanes) sumSelected(dst []int64, first int) {
	kernel.MaskedByteSums(dst, l.magnitudes, l.patterns.Bits[first*(len(l.halves)/64):], l.parity)
	for i, sum := range dst {
		dst[i] = 4*sum + int64(l.parity)*(int64(l.rowSums[first+i])+int64(l.patterns.K))/2
	}
}
