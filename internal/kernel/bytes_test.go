package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestByteKernelsAreExactUpToTheirLimit(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(7, 8))
		for trial, n := range []int{MaskBlock, MaskBlock, 9 * MaskBlock, 9 * MaskBlock, byteBlockSize + MaskBlock} {
			const maskCount = 3
			parity, masks := trial%2, drawMasks(random, maskCount, n)
			halves, magnitudes, expected, maxMagnitude := make([]int8, n), make([]int8, n), make([]int64, maskCount), 0
			for i := range n {
				x := ByteLimit - parity
				if n < byteBlockSize {
					x -= 2 * random.IntN(x+1)
				}
				halves[ByteLane(i)] = int8((x - 2*(2*getBit(masks, n+i)-1) + 4*(2*getBit(masks, 2*n+i)-1)) >> 1)
				maxMagnitude = max(maxMagnitude, max(x, -x)/2)
				for row := range expected {
					expected[row] += int64(getBit(masks, row*n+i) * (x * x / 4))
				}
			}
			total := MaskedByteAdd(halves, magnitudes, masks, []Move{{n / 64, 2}, {2 * n / 64, -4}}, -2, int8(parity))
			actual := make([]int64, maskCount)
			MaskedByteSums(actual, magnitudes, masks, int8(parity))
			if total != expected[0] || !slices.Equal(actual, expected) || MaxByte(magnitudes) != maxMagnitude {
				t.Errorf("%d elements: total %d, sums %d and maximum %d, expected %d and %d", n, total, actual, MaxByte(magnitudes), expected, maxMagnitude)
			}
		}
	})
}
