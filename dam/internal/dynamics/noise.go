package dynamics

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A noisePool supplies the random numbers of n paths as a Latin hypercube. It holds one stratified
// sample of n normal numbers and one of n uniform ones, shuffled. Each step takes them in another
// cyclic shift, so a path gets distinct elements, and a step costs no random numbers and no memory.
// As no step has any sampling error in its own distribution, the averages are also more accurate
// than those of independent paths.
type noisePool struct {
	// values starts with n ones. Then come, for each group of steps, both samples, each twice in a row.
	values            []float32
	normals, uniforms []int // For each step, the offset of its numbers in values.
}

const (
	onesOffset = 0

	// stepsPerShuffle keeps the differences between the shifts of one shuffle nearly all distinct.
	// Equal differences would correlate the sampling errors of two pairs of steps.
	stepsPerShuffle = 64

	shiftAlignment = 8 // The length of a vector, so that loads are aligned.
)

// draw fills the pool. Unless thermal is set, the uniform numbers in (−1, 1) are all 0.
func (pool *noisePool) draw(random *rand.Rand, n, stepCount int, thermal bool) {
	size := n + 4*n*((stepCount+stepsPerShuffle-1)/stepsPerShuffle)
	pool.values = slices.Grow(pool.values[:0], size)[:size]
	pool.normals, pool.uniforms = pool.normals[:0], pool.uniforms[:0]
	for i := range n {
		pool.values[i] = 1
	}
	for start := n; start < size; start += 4 * n {
		pool.normals = pool.drawSample(random, pool.normals, start, n, func(x float64) float64 { return math.Sqrt2 * math.Erfinv(x) })
		if thermal {
			pool.uniforms = pool.drawSample(random, pool.uniforms, start+2*n, n, func(x float64) float64 { return x })
		} else {
			clear(pool.values[start+2*n:][:n])
			pool.uniforms = append(pool.uniforms, slices.Repeat([]int{start + 2*n}, stepsPerShuffle)...)
		}
	}
}

// drawSample stores one number from each of n strata of an odd quantile function on (−1, 1), and
// appends the offsets of distinct shifts. Opposite strata are antithetic.
func (pool *noisePool) drawSample(random *rand.Rand, offsets []int, start, n int, quantile func(float64) float64) []int {
	const maxQuantile = 1 - 0x1p-53
	sample := pool.values[start:][:n]
	for i := 0; i < n; i += 2 { // An inside-out Fisher–Yates shuffle.
		x := float32(quantile(min((float64(i)+2*random.Float64())/float64(n), maxQuantile)))
		bits := random.Uint64()
		j, k := int(bits>>32*uint64(i+1)>>32), int(bits&math.MaxUint32*uint64(i+2)>>32)
		sample[i], sample[j] = sample[j], x
		sample[i+1], sample[k] = sample[k], -x
	}
	copy(pool.values[start+n:], sample)
	for first := len(offsets); len(offsets) < first+stepsPerShuffle; {
		if offset := start + shiftAlignment*random.IntN(n/shiftAlignment); !slices.Contains(offsets[first:], offset) {
			offsets = append(offsets, offset)
		}
	}
	return offsets
}
