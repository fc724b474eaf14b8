package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func TestMaskedKernelsAreExactUpToTheirLimits(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for trial := range 72 {
			degree, n, extreme := 1+trial%3, []int{1, 7, 64, 131}[trial%4]*MaskBlock, trial < 36
			limit, c := PowerLimit(degree), []int16{-6, 32767, 500}[trial/12%3]
			x, shifted, y, mask := make([]int16, n), make([]int16, n), normals[float64](rng, n), make([]uint64, n/64)
			var powerSum int64
			var sums [3]int64
			var sum float64
			for i := range x {
				v, bit := int64(limit), int64(1)
				if !extreme {
					v, bit = rng.Int64N(int64(2*limit+1))-int64(limit), rng.Int64N(2)
				}
				mask[i/64] |= uint64(bit) << (i % 64)
				x[Lane(i)], shifted[Lane(i)] = int16(v), int16(v+2*(2*bit-1)-5)
				powerSum += bit * []int64{v, v * v, v*v*v - int64(c)*v}[degree-1]
				sum += float64(bit) * y[i]
				for d, power := range []int64{v, v * v, v * v * v}[:degree] {
					sums[d] += power
				}
			}
			check.Close(t, "MaskedSum", MaskedSum(y, mask), sum, 1e-11)
			actual := make([]int64, 5)
			MaskedPowerSums(actual, x, slices.Concat(mask, make([]uint64, 2*n/64), mask, mask), degree, c)
			if expected := []int64{powerSum, 0, 0, powerSum, powerSum}; !slices.Equal(actual, expected) {
				t.Errorf("MaskedPowerSums of degree %d over %d = %d, expected %d", degree, n, actual, expected)
			}
			if MaskedPowerSums(actual[:1], x, slices.Concat(mask, mask), degree, c); actual[0] != powerSum {
				t.Errorf("MaskedPowerSums in the other direction = %d, expected %d", actual[0], powerSum)
			}
			if actual, expected := MaxAbsInt16(x), max(slices.Max(x), -slices.Min(x)); actual != int(expected) {
				t.Errorf("MaxAbsInt16 over %d = %d, expected %d", n, actual, expected)
			}
			moves := []Move{{n / 64, 1}, {0, -5}, {n / 64, -3}}
			if s1, s2, s3 := MaskedAdd(shifted, slices.Concat(make([]uint64, n/64), mask), moves, -7, degree); [3]int64{s1, s2, s3} != sums || !slices.Equal(shifted, x) {
				t.Errorf("MaskedAdd of degree %d over %d = %d, %d, %d, expected %d and the elements back", degree, n, s1, s2, s3, sums)
			}
		}
	})
}
