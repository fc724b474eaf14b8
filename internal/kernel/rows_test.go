package kernel

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

func checkAddRows[T int8 | int16](t *testing.T) {
	const n = 3 * RowBlock
	random, matrix, dst := rand.New(rand.NewPCG(1, 2)), make([]T, 3*n), make([]int32, n)
	for i := range matrix {
		matrix[i] = T(random.Uint64()) | 1
	}
	AddRows(dst, matrix, []Move{{n, -1}})
	AddRows(dst, matrix, []Move{{2 * n, 2}, {0, -100}})
	for i, actual := range dst {
		if expected := 2*int32(matrix[2*n+i]) - 100*int32(matrix[i]) - int32(matrix[n+i]); actual != expected {
			t.Fatalf("element %d for %T is %d, expected %d", i, matrix, actual, expected)
		}
	}
}

func TestAddRows(t *testing.T) {
	eachSet(t, checkAddRows[int8])
	eachSet(t, checkAddRows[int16])
}

func TestCountDifferences(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		for _, wordCount := range []int{2, 4, 6, 200} {
			masks, dst := drawMasks(rand.New(rand.NewPCG(1, 2)), 4, 64*wordCount), make([]int32, 3)
			x, rows := masks[3*wordCount:], masks[:3*wordCount]
			CountDifferences(dst, x, rows)
			for i, actual := range dst {
				expected := 0
				for w, word := range x {
					expected += bits.OnesCount64(word ^ rows[i*wordCount+w])
				}
				if int(actual) != expected {
					t.Errorf("row %d of %d words has the distance %d, expected %d", i, wordCount, actual, expected)
				}
			}
		}
	})
}
