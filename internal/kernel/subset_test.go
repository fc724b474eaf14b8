package kernel

import (
	"math/rand/v2"
	"testing"
)

// drawMasks returns masks of n bits. The first selects all elements.
func drawMasks(random *rand.Rand, count, n int) []uint64 {
	masks := make([]uint64, count*n/64)
	for i := range masks {
		masks[i] = random.Uint64()
		if i < n/64 {
			masks[i] = ^uint64(0)
		}
	}
	return masks
}

func getBit(masks []uint64, i int) int { return int(masks[i/64] >> (i % 64) & 1) }

func TestSubsetSumsAreExactUpToTheirLimit(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		const maskCount = TileSize + 3
		random := rand.New(rand.NewPCG(5, 6))
		for trial, n := range []int{MaskBlock, 35 * MaskBlock, 17 * MaskBlock, 17 * MaskBlock} {
			x, masks, sums := make([]int16, n), drawMasks(random, maskCount, n), NewSubsetSums(maskCount, n)
			for i := range x {
				x[i] = int16([]int{random.IntN(2*SubsetLimit+1) - SubsetLimit, SubsetLimit, -SubsetLimit}[max(trial-1, 0)])
			}
			for row := range maskCount {
				sums.SetMask(row, masks[row*n/64:][:n/64])
			}
			sums.Set(x)
			var dst [TileSize]int32
			for row := range maskCount {
				if row%TileSize == 0 {
					sums.Sum(&dst, row)
					sums.AddElement(&dst, row, 77, -5)
				}
				expected := -5 * getBit(masks, row*n+77)
				for i := range n {
					expected += getBit(masks, row*n+i) * int(x[Lane(i)])
				}
				if int(dst[row%TileSize]) != expected {
					t.Fatalf("mask %d of %d elements has the sum %d, expected %d", row, n, dst[row%TileSize], expected)
				}
			}
		}
	})
}
