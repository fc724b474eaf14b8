package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func TestWindows(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		const n = 3 * WindowBlock
		random, pool, words := rand.New(rand.NewPCG(1, 2)), make([]float32, 2*n), make([]uint64, 12)
		for i := range pool {
			pool[i], words[i%len(words)] = 2*random.Float32()-1, random.Uint64()
		}
		offsets, weights := []int{7, 0, 9, 2, 5}, []float32{0.5, -2, 1, 3, -1}
		x, dots, expectedDots := make([]float32, n), make([]float64, 5), make([]float64, 5)
		AddWindows(x, pool, offsets, weights)
		AddSigns(x, words, offsets, weights)
		DotWindows(dots, x, pool, offsets, new(DotScratch))
		for i := range x {
			var expected float32
			for k, offset := range offsets {
				expected += weights[k] * (pool[offset+i] + float32(words[offset+i/64]>>(i%64)&1)*2 - 1)
				expectedDots[k] += float64(x[i] * pool[offset+i])
			}
			check.Close(t, "sum", float64(x[i]), float64(expected), 2e-6)
		}
		for k := range dots {
			check.Close(t, "dot", dots[k], expectedDots[k], 1e-5)
		}

		tanh := append([]float32(nil), x...)
		SampleSigns(words, tanh, 1.5, pool)
		for i := range x {
			check.Close(t, "tanh", float64(tanh[i]), math.Tanh(1.5*float64(x[i])), 3e-7)
			if words[i/64]>>(i%64)&1 == 1 != (tanh[i] > pool[i]) || x[i] > 8 && tanh[i] != 1 {
				t.Fatalf("element %d: tanh is %v and the word is %x", i, tanh[i], words[i/64])
			}
		}
	})
}
