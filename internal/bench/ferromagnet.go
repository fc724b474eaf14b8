package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/burgers"
)

func init() {
	suites["ferromagnet"] = func(_, _ string) ([]benchmark, error) {
		return []benchmark{
			ferromagnetBenchmark(burgers.Ferromagnet{P: 3, N: 1000, X: 0.01}, 5000),
			ferromagnetBenchmark(burgers.Ferromagnet{P: 2, N: 100_000, X: 0.01}, 200),
		}, nil
	}
}

func ferromagnetBenchmark(f burgers.Ferromagnet, temperatureCount int) benchmark {
	magnetizations := make([]float64, temperatureCount)
	var baseline struct {
		Seconds float64
		M       []float64
	}
	return benchmark{
		name:    fmt.Sprintf("Ferromagnet, p = %d, N = %d, %d temperatures", f.P, f.N, temperatureCount),
		threads: 1, target: 2,
		ours: func(context.Context) error {
			for i, temperature := range floats.Span(make([]float64, temperatureCount), 0.5, 2.5) {
				f.T = temperature
				state, err := f.Solve()
				if err != nil {
					return err
				}
				magnetizations[i] = state.M
			}
			return nil
		},
		baseline: func(ctx context.Context, py python) (float64, error) {
			err := py.run(ctx, &baseline, "ferromagnet_numpy.py", f.P, f.N, f.X, temperatureCount)
			return baseline.Seconds, err
		},
		verify: func() (string, error) {
			difference := floats.Distance(magnetizations, baseline.M, math.Inf(1))
			if !(difference < 1e-9) {
				return "", fmt.Errorf("the magnetizations differ by %.1e", difference)
			}
			return fmt.Sprintf("m agrees to %.0e", difference), nil
		},
	}
}
