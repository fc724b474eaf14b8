package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/assocmem/assocmem/dam"
)

func init() {
	suites["rules"] = func(_, _ string) ([]benchmark, error) {
		return []benchmark{
			ruleDiagramBenchmark("dreaming, t = 10", 2, dam.Dreaming{Time: 10}),
			ruleDiagramBenchmark("pseudo-inverse", 2, dam.PseudoInverse{}),
			ruleDiagramBenchmark("filter 1/√c", 2, dam.Spectral{Filter: func(c float64) float64 { return 1 / math.Sqrt(c) }}),
			ruleDiagramBenchmark("bias 0.3, free", 2, dam.Biased{Mean: 0.3}),
			ruleDiagramBenchmark("bias 0.6, fixed", 2, dam.Biased{Mean: 0.6, FixedActivity: true}),
			ruleDiagramBenchmark("supervised, M = 30", 2, dam.Examples{Quality: 0.4, Count: 30}),
			ruleDiagramBenchmark("unsupervised, M = 7", 2, dam.Examples{Quality: 0.8, Count: 7, Unsupervised: true}),
			ruleDiagramBenchmark("unsupervised, M = 101", 2, dam.Examples{Quality: 0.3, Count: 101, Unsupervised: true}),
			ruleDiagramBenchmark("supervised, M = 9", 3, dam.Examples{Quality: 0.6, Count: 9}),
			ruleDiagramBenchmark("diluted, c = 0.3", 2, dam.Diluted{Fraction: 0.3}),
			ruleDiagramBenchmark("noise 0.1", 2, dam.Noisy{Variance: 0.1}),
			ruleDiagramBenchmark("clipped", 4, dam.Clipped{}),
		}, nil
	}
}

// ruleDiagramBenchmark has no Python peer. Its baseline is the library's diagram of the Hebb rule, and it may take 10 times as long.
func ruleDiagramBenchmark(name string, p int, rule dam.Rule) benchmark {
	var diagram dam.Diagram
	newProblem := func(rule dam.Rule) (dam.PhaseDiagram, error) {
		zeroT, err := dam.Boundaries{P: p, Rule: rule}.Solve()
		return dam.PhaseDiagram{P: p, Rule: rule, Alphas: newAxis(1.1 * zeroT.Retrieval), Ts: newAxis(1.2), Workers: 1}, err
	}
	problem, errRule := newProblem(rule)
	hebb, errHebb := newProblem(nil)
	return benchmark{
		name:    fmt.Sprintf("Phase diagram of a rule against Hebb's, p = %d, %s", p, name),
		threads: 1,
		target:  0.1,
		ours: func(ctx context.Context) (err error) {
			diagram, err = problem.Solve(ctx)
			return err
		},
		baseline: func(ctx context.Context, _ python) (float64, error) {
			start := time.Now()
			_, err := hebb.Solve(ctx)
			return time.Since(start).Seconds(), errors.Join(errRule, errHebb, err)
		},
		verify: func() (string, error) {
			const stride = 37 // Coprime to the side, so the sample covers every row and column.
			var maxError float64
			for k := 0; k < diagramSide*diagramSide; k += stride {
				i, j := k%diagramSide, k/diagramSide
				memory := dam.Memory{P: p, Alpha: diagram.X(i), T: diagram.Y(j), Rule: rule}
				_, cellError, err := verifyCell(diagram, i, j, memory)
				if err != nil {
					return "", err
				}
				maxError = max(maxError, cellError)
			}
			return fmt.Sprintf("sampled phases right, overlaps within %.0e", maxError), nil
		},
	}
}
