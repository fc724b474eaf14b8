package main

import (
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/dam"
)

func init() {
	suites["dynamics"] = func(_, _ string) ([]benchmark, error) {
		return []benchmark{
			dynamicsBenchmark(dam.Dynamics{P: 2, Alpha: 0.1, CueOverlap: 0.5}),
			dynamicsBenchmark(dam.Dynamics{P: 2, Alpha: 0.2, CueOverlap: 0.6}),
			dynamicsBenchmark(dam.Dynamics{P: 2, Alpha: 0.06, T: 0.3, CueOverlap: 0.4}),
			dynamicsBenchmark(dam.Dynamics{P: 3, Alpha: 0.5, T: 0.2, CueOverlap: 0.8}),
		}, nil
	}
}

// dynamicsBenchmark gives both sides the same paths in 16 batches.
func dynamicsBenchmark(d dam.Dynamics) benchmark {
	const batchCount, maxDeviation = 16, 5
	d.Steps, d.Paths, d.Seed, d.Workers = 50, 400_000, 1, 1
	var (
		trajectory dam.Trajectory
		report     struct {
			M       []float64 `json:"m"`
			StdErr  []float64 `json:"stderr"`
			Seconds float64   `json:"seconds"`
		}
	)
	return benchmark{
		name:    fmt.Sprintf("Dynamics as N → ∞, p = %d, α = %v, T = %v, %d steps", d.P, d.Alpha, d.T, d.Steps),
		threads: 1,
		target:  3,
		ours: func(ctx context.Context) (err error) {
			trajectory, err = d.Solve(ctx)
			return err
		},
		baseline: func(ctx context.Context, py python) (float64, error) {
			err := py.run(ctx, &report, "dmft_numpy.py", d.P, d.Alpha, d.T, d.CueOverlap, "--steps", d.Steps, "--paths", d.Paths, "--batches", batchCount)
			return report.Seconds, err
		},
		verify: func() (string, error) {
			var deviation, variance, baselineVariance float64
			for t := 1; t <= d.Steps; t++ {
				ours, baseline := trajectory.StdErr[t], report.StdErr[t]
				deviation = max(deviation, math.Abs(trajectory.M[t]-report.M[t])/math.Hypot(ours, baseline))
				variance, baselineVariance = variance+ours*ours, baselineVariance+baseline*baseline
			}
			if !(deviation <= maxDeviation) {
				return "", fmt.Errorf("the overlaps differ by %.1f standard errors, expected at most %d", deviation, maxDeviation)
			}
			return fmt.Sprintf("m(t) within %.1f standard errors; ours are %.2f times the baseline's", deviation, math.Sqrt(variance/baselineVariance)), nil
		},
	}
}
