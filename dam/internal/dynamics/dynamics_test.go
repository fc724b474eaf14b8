package dynamics

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

// Given only the cue, the sampled process must reproduce the steps that are known exactly.
func TestBatchMatchesTheExactSteps(t *testing.T) {
	for _, process := range []Process{{2, 0.2, 0}, {2, 0.06, 0.3}, {3, 0.5, 0.2}, {4, 0.3, 0}} {
		exact, m := check.Must(process.SolveExactSteps(0.7)), make([]float64, ExactStepCount+1)
		batch := Batch{Process: process, PathCount: 1 << 18}
		if err := batch.Sample(t.Context(), rand.New(rand.NewPCG(1, 2)), m, exact[:1]); err != nil {
			t.Fatal(err)
		}
		for step := range m {
			check.Close(t, fmt.Sprint(process, step), m[step], exact[step], 4e-3)
		}
	}
}

func TestNoisePoolIsStratified(t *testing.T) {
	const n, stepCount = 1024, 2*stepsPerShuffle + 1
	var pool noisePool
	pool.draw(rand.New(rand.NewPCG(1, 2)), n, stepCount, true)
	if offsets := slices.Sorted(slices.Values(pool.normals)); len(slices.Compact(offsets)) < stepCount {
		t.Errorf("the offsets %v are not distinct", pool.normals)
	}
	for _, offset := range pool.uniforms {
		for i, x := range slices.Sorted(slices.Values(pool.values[offset:][:n])) {
			check.Close(t, "uniform number", float64(x), float64(2*i+1)/n-1, 1.001/n)
		}
	}
}
