package main

import (
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/replica"
)

func init() {
	suites["parisi"] = func(_, _ string) ([]benchmark, error) {
		return []benchmark{
			groundStateBenchmark("SK model", 1, 0, 0, 0),
			groundStateBenchmark("SK model in a field", 1, 0, 0, 0.3),
			groundStateBenchmark("2 + 4 mixture", 0.5, 0, 0.5, 0),
			groundStateBenchmark("3 + 4 mixture", 0, 0.5, 0.5, 0),
		}, nil
	}
}

// groundStateBenchmark optimises three steps for ξ = c2·q² + c3·q³ + c4·q⁴.
func groundStateBenchmark(model string, c2, c3, c4, field float64) benchmark {
	const steps, maxDifference = 3, 1e-10
	var ours replica.Hierarchy
	var theirs saddleReport
	return benchmark{
		name:    fmt.Sprintf("Ground state, %s, k = %d", model, steps),
		threads: 1,
		target:  10,
		ours: func(ctx context.Context) (err error) {
			ours, err = replica.Parisi{Mixture: map[int]float64{2: c2, 3: c3, 4: c4}, Field: field, Steps: steps}.Solve(ctx)
			return err
		},
		baseline: func(ctx context.Context, py python) (float64, error) {
			err := py.run(ctx, &theirs, "parisi_scipy.py", c2, c3, c4, field, steps)
			return theirs.Seconds, err
		},
		verify: func() (string, error) {
			difference := math.Abs(ours.FreeEnergy - theirs.FreeEnergy)
			if !(difference < maxDifference) {
				return "", fmt.Errorf("the energy is %v, and the baseline's %v", ours.FreeEnergy, theirs.FreeEnergy)
			}
			return fmt.Sprintf("energies agree to %.0e", difference), nil
		},
	}
}
