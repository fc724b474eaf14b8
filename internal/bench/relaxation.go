package main

import (
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/replica/deep"
)

func init() {
	suites["relaxation"] = func(_, _ string) ([]benchmark, error) {
		return []benchmark{
			relaxationBenchmark(deep.Relaxation{Depth: 10, N: 20, M: 200, T: 0.015, Wait: 150, Sweeps: 150, Samples: 8, Workers: 1}),
		}, nil
	}
}

func relaxationBenchmark(r deep.Relaxation) benchmark {
	var ours deep.Correlations
	var baseline struct {
		Seconds      float64
		Mean, StdErr []float64 // The hidden spin layers, then the bond layers.
	}
	return benchmark{
		name:    fmt.Sprintf("Relaxation, L = %d, N = %d, M = %d", r.Depth, r.N, r.M),
		threads: 1, target: 2,
		ours: func(ctx context.Context) (err error) {
			ours, err = r.Solve(ctx)
			return err
		},
		baseline: func(ctx context.Context, py python) (float64, error) {
			err := py.run(ctx, &baseline, "relaxation_numba.py", r.Depth, r.N, r.M, r.T, r.Wait, r.Sweeps, r.Samples)
			return baseline.Seconds, err
		},
		verify: func() (string, error) {
			maxDifference := 0.0
			for i, mean := range baseline.Mean {
				h := ours.Spin(i + 1)
				if i+1 >= r.Depth {
					h = ours.Bond(i + 2 - r.Depth)
				}
				last := h.Len() - 1
				maxDifference = max(maxDifference, math.Abs(h.Mean[last]-mean)/math.Hypot(h.StdErr[last], baseline.StdErr[i]))
			}
			if len(baseline.Mean) != 2*r.Depth-1 || !(maxDifference < 4) {
				return "", fmt.Errorf("%d correlations differ by up to %.1f standard errors", len(baseline.Mean), maxDifference)
			}
			return fmt.Sprintf("all layers within %.1f standard errors", maxDifference), nil
		},
	}
}
