package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem/replica"
	"github.com/assocmem/assocmem/replica/deep"
)

func init() {
	suites["deep"] = func(_, _ string) ([]benchmark, error) {
		return []benchmark{
			networkBenchmark("random", 20, 50, 100),
			networkBenchmark("random", 20, 50, 20),
			networkBenchmark("random", 20, 15, 100),
			networkBenchmark("random", 10, 30, 200),
			networkBenchmark("random", 5, 20, 40),
			networkBenchmark("fluctuating", 10, 50, 20),
			networkBenchmark("random", 20, 4000, 0),
			networkBenchmark("teacher", 20, 250, 0),
			parisiBenchmark(0.5, 40),
		}, nil
	}
}

// A saddleReport is what deepnet_numpy.py prints.
type saddleReport struct {
	Seconds     float64
	FreeEntropy float64   `json:"free_entropy"`
	FreeEnergy  float64   `json:"free_energy"`
	Bonds       []float64 `json:"Q_EA"`
	Spins       []float64 `json:"q_EA"`
}

func networkBenchmark(scenario string, depth int, alpha float64, steps int) benchmark {
	network := deep.Network{Depth: depth, Alpha: alpha, Steps: steps, Symmetric: steps == 0, Workers: 1}
	switch scenario {
	case "teacher":
		network.Task = deep.TeacherStudent
	case "fluctuating":
		network.Input = func(x float64) float64 { return x }
	}
	// With many steps the baseline stops far from the fixed point.
	target, tol := 10.0, 1e-3
	if steps == 0 {
		target, tol = 2, 1e-6
	}
	var ours deep.Profile
	var baseline saddleReport
	return benchmark{
		name:    fmt.Sprintf("Deep network, %s, L = %d, α = %v, k = %d", scenario, depth, alpha, steps),
		threads: 1,
		target:  target,
		ours: func(ctx context.Context) (err error) {
			ours, err = network.Solve(ctx)
			return err
		},
		baseline: func(ctx context.Context, py python) (float64, error) {
			err := py.run(ctx, &baseline, "deepnet_numpy.py", scenario, depth, alpha, steps)
			return baseline.Seconds, err
		},
		verify: func() (string, error) {
			maxDifference, entropy := 0.0, math.Abs(ours.FreeEntropy-baseline.FreeEntropy)
			for l := 1; l <= depth; l++ {
				maxDifference = max(maxDifference, math.Abs(slices.Max(ours.Bond(l))-baseline.Bonds[l-1]), math.Abs(slices.Max(ours.Spin(l))-baseline.Spins[l]))
			}
			if !(maxDifference <= tol && entropy <= 2e-8) {
				return "", fmt.Errorf("the overlaps differ by %.1e and s by %.1e", maxDifference, entropy)
			}
			return fmt.Sprintf("overlaps agree to %.0e, s to %.0e", maxDifference, entropy), nil
		},
	}
}

// parisiBenchmark lets each side choose its breakpoints. Both give lower bounds on f, so the higher is the better.
func parisiBenchmark(temperature float64, steps int) benchmark {
	var ours replica.Hierarchy
	var baseline saddleReport
	return benchmark{
		name:    fmt.Sprintf("SK model, T = %v, k = %d", temperature, steps),
		threads: 1,
		target:  10,
		ours: func(ctx context.Context) (err error) {
			ours, err = replica.Parisi{P: 2, T: temperature, Steps: steps}.Solve(ctx)
			return err
		},
		baseline: func(ctx context.Context, py python) (float64, error) {
			err := py.run(ctx, &baseline, "deepnet_numpy.py", "sk", 1, temperature, steps)
			return baseline.Seconds, err
		},
		verify: func() (string, error) {
			difference := ours.FreeEnergy - baseline.FreeEnergy
			if !(difference > -1e-8 && difference < 1e-6) {
				return "", fmt.Errorf("f is %v, and the baseline's %v", ours.FreeEnergy, baseline.FreeEnergy)
			}
			return fmt.Sprintf("f agrees to %.0e", math.Abs(difference)), nil
		},
	}
}
