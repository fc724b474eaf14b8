package main

import (
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
)

// The ratios required in the retrieval phase, outside it, and with stored couplings.
const retrievalTarget, nonRetrievalTarget, couplingsTarget = 10, 5, 3

func init() {
	suites["sim"] = func(_, _ string) ([]benchmark, error) {
		return []benchmark{
			hebbBenchmark("retrieval", retrievalTarget, sim.Recall{P: 2, N: 8192, K: 820, T: 0.2}),
			hebbBenchmark("retrieval", retrievalTarget, sim.Recall{P: 3, N: 512, K: 15_600, T: 0.4}),
			hebbBenchmark("retrieval", retrievalTarget, sim.Recall{P: 4, N: 160, K: 65_700, T: 0.4}),
			hebbBenchmark("overloaded", nonRetrievalTarget, sim.Recall{P: 2, N: 4096, K: 1200, T: 0.8}),
			hebbBenchmark("overloaded", nonRetrievalTarget, sim.Recall{P: 3, N: 384, K: 30_000, T: 0.8}),
			hebbBenchmark("overloaded", nonRetrievalTarget, sim.Recall{P: 4, N: 100, K: 48_000, T: 0.8}),
			hebbBenchmark("few patterns, hot", nonRetrievalTarget, sim.Recall{P: 2, N: 2000, K: 64, T: 1.5}),
			ruleBenchmark("dreaming", 1, sim.Recall{Rule: dam.Dreaming{Time: 1}, N: 2000, K: 341, T: 0.35, Sweeps: 100}),
			ruleBenchmark("dreaming", 1, sim.Recall{Rule: dam.Dreaming{Time: 1}, N: 2000, K: 341, T: 0.35, Sweeps: 10_000}),
			ruleBenchmark("diluted", 0.3, sim.Recall{Rule: dam.Diluted{Fraction: 0.3}, N: 2000, K: 51, T: 0.4, Sweeps: 100}),
			ruleBenchmark("diluted", 0.3, sim.Recall{Rule: dam.Diluted{Fraction: 0.3}, N: 2000, K: 51, T: 0.4, Sweeps: 10_000}),
			ruleBenchmark("clipped", 0, sim.Recall{Rule: dam.Clipped{}, N: 2000, K: 401, T: 0.9, Sweeps: 2000}),
		}, nil
	}
}

// hebbBenchmark runs 100 sweeps against a baseline that keeps the overlaps up to date.
func hebbBenchmark(phase string, target float64, problem sim.Recall) benchmark {
	problem.Sweeps = 100
	name := fmt.Sprintf("Monte Carlo, %s, p = %d, N = %d, K = %d, T = %v", phase, problem.P, problem.N, problem.K, problem.T)
	return recallBenchmark(name, target, problem, "dam_numba.py", problem.P)
}

// ruleBenchmark runs against a baseline that stores the couplings and keeps the local fields up to date.
func ruleBenchmark(rule string, parameter float64, problem sim.Recall) benchmark {
	problem.P = 2
	name := fmt.Sprintf("Monte Carlo, stored couplings, %s, N = %d, K = %d, T = %v, %d sweeps", rule, problem.N, problem.K, problem.T, problem.Sweeps)
	return recallBenchmark(name, couplingsTarget, problem, "couplings_numba.py", rule, parameter)
}

// recallBenchmark builds 8 networks and runs each. The arguments select the model in the script.
func recallBenchmark(name string, target float64, problem sim.Recall, script string, arguments ...any) benchmark {
	problem.Samples, problem.Workers = 8, 1
	arguments = append(arguments, problem.N, problem.K, problem.T, "--samples", problem.Samples, "--sweeps", problem.Sweeps)
	var (
		result    sim.Result
		reference struct{ Alpha, M, StdErr, Seconds float64 }
	)
	return benchmark{
		name:    name,
		threads: 1,
		target:  target,
		ours: func(ctx context.Context) (err error) {
			result, err = problem.Solve(ctx)
			return err
		},
		baseline: func(ctx context.Context, py python) (float64, error) {
			err := py.run(ctx, &reference, script, arguments...)
			return reference.Seconds, err
		},
		verify: func() (string, error) {
			summary := fmt.Sprintf("m = %.4f ± %.4f against %.4f ± %.4f", result.M, result.StdErr, reference.M, reference.StdErr)
			if !(math.Abs(result.M-reference.M) <= 4*math.Hypot(result.StdErr, reference.StdErr) && math.Abs(result.Alpha-reference.Alpha) < 1e-12) {
				return "", fmt.Errorf("%s, at the loads %v and %v", summary, result.Alpha, reference.Alpha)
			}
			return summary, nil
		},
	}
}
