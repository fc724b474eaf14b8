package kernel

import "slices"

// The kernels in this file keep integers x = 2h + π of one parity π in two bytes: the half h, and the
// magnitude m = (|x| − π)/2. Then x² = 4m(m + π) + π. Lengths are positive multiples of MaskBlock.

const (
	// ByteLimit is the largest |x| for which the products m(m + π) are summed exactly.
	ByteLimit = 180

	// byteBlockSize is the number of elements whose products fit the kernels' 32-bit lanes.
	byteBlockSize = 1 << 20
)

type byteKernels struct {
	sum    func(dst []int64, magnitudes []int8, masks []uint64, stride int, parity int8) // It adds to dst.
	add    func(halves, magnitudes []int8, masks []uint64, moves []Move, total, parity int8) int64
	max    func(magnitudes []int8) int
	isFast bool
}

var bytesGo = byteKernels{maskedByteSumsGo, maskedByteAddGo, maxByteGo, false}

// HasFastBytes reports whether the kernels on bytes are faster than those on int16.
func HasFastBytes() bool { return active.masked.bytes.isFast }

// ByteLane returns the index of the byte that bit i of a mask selects. It lies in the same MaskBlock as i.
func ByteLane(i int) int { return i&^127 | i&3<<5 | i&4<<2 | i>>3&15 }

// MaskedByteSums takes len(dst) > 0 consecutive masks. For each it stores the sum of m(m + π) over the selected elements.
func MaskedByteSums(dst []int64, magnitudes []int8, masks []uint64, parity int8) {
	wordCount := len(magnitudes) >> 6
	_, _ = dst[0], masks[len(dst)*wordCount-1]
	clear(dst)
	for from := 0; from < len(magnitudes); from += byteBlockSize {
		active.masked.bytes.sum(dst, magnitudes[from:min(from+byteBlockSize, len(magnitudes))], masks[from>>6:], wordCount, parity)
	}
}

// MaskedByteAdd is [MaskedAdd] for even steps of x. It returns the sum of the new m(m + π).
func MaskedByteAdd(halves, magnitudes []int8, masks []uint64, moves []Move, total int, parity int8) (sum int64) {
	_ = masks[moves[len(moves)-1][0]:][len(halves)>>6-1]
	for from := 0; from < len(halves); from += byteBlockSize {
		to := min(from+byteBlockSize, len(halves))
		sum += active.masked.bytes.add(halves[from:to], magnitudes[from:to], masks[from>>6:], moves, int8(total/2), parity)
	}
	return sum
}

// MaxByte returns the largest of the magnitudes.
func MaxByte(magnitudes []int8) int { return active.masked.bytes.max(magnitudes) }

func maskedByteSumsGo(dst []int64, magnitudes []int8, masks []uint64, stride int, parity int8) {
	for row := range dst {
		for i := range magnitudes {
			m := int64(magnitudes[ByteLane(i)])
			dst[row] += int64(masks[row*stride+i>>6]>>(i&63)&1) * m * (m + int64(parity))
		}
	}
}

func maskedByteAddGo(halves, magnitudes []int8, masks []uint64, moves []Move, total, parity int8) (sum int64) {
	for i := range halves {
		h := halves[ByteLane(i)] - total
		for _, move := range moves {
			h += int8(masks[move[0]+i>>6]>>(i&63)&1) * int8(move[1])
		}
		m := max(h, -parity-h)
		halves[ByteLane(i)], magnitudes[ByteLane(i)], sum = h, m, sum+int64(m)*int64(m+parity)
	}
	return sum
}

func maxByteGo(magnitudes []int8) int { return int(slices.Max(magnitudes)) }
