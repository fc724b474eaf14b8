package kernel

import (
	"math/bits"
	"unsafe"
)

// RowBlock is the number of bytes that divides the size of a row in [AddRows].
const RowBlock = 128

// rowKernels holds the kernels that pass over the rows of a matrix of integers or bits.
type rowKernels struct {
	add8             func(dst []int32, matrix []int8, moves []Move)
	add16            func(dst []int32, matrix []int16, moves []Move)
	countDifferences func(dst []int32, x, rows []uint64)
}

var rowsGo = rowKernels{addRowsGo[int8], addRowsGo[int16], countDifferencesGo}

// AddRows adds one or more rows of a matrix to dst, which is not empty. Each move holds the index of
// the first element of a row, which must lie within the matrix, and its factor. The magnitudes of
// the factors must be below 128, and their sum below 256. An int8 must not be −128.
func AddRows[T int8 | int16](dst []int32, matrix []T, moves []Move) {
	_ = matrix[moves[len(moves)-1][0]:][len(dst)-1]
	if first := unsafe.Pointer(unsafe.SliceData(matrix)); unsafe.Sizeof(matrix[0]) == 1 { // A type switch takes longer than a short row.
		active.masked.rows.add8(dst, unsafe.Slice((*int8)(first), len(matrix)), moves)
	} else {
		active.masked.rows.add16(dst, unsafe.Slice((*int16)(first), len(matrix)), moves)
	}
}

func addRowsGo[T int8 | int16](dst []int32, matrix []T, moves []Move) {
	for _, move := range moves {
		row, factor := matrix[move[0]:][:len(dst)], int32(move[1])
		for i := range dst {
			dst[i] += factor * int32(row[i])
		}
	}
}

// CountDifferences takes len(dst) consecutive rows of bits, and stores the Hamming distance of each
// from the mask x, whose length is a positive multiple of MaskBlock bits.
func CountDifferences(dst []int32, x, rows []uint64) {
	if len(dst) > 0 {
		active.masked.rows.countDifferences(dst, x, rows[:len(dst)*len(x)])
	}
}

func countDifferencesGo(dst []int32, x, rows []uint64) {
	for i := range dst {
		row, count := rows[i*len(x):][:len(x)], 0
		for w, word := range x {
			count += bits.OnesCount64(word ^ row[w])
		}
		dst[i] = int32(count)
	}
}
