package sim_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/internal/check"
)

// countdownContext is cancelled from a given call of Err on.
type countdownContext struct {
	context.Context
	remaining *int
}

func (c countdownContext) Err() error {
	*c.remaining--
	if *c.remaining < 0 {
		return context.Canceled
	}
	return nil
}

// A pass that cancellation interrupts leaves invalid numbers, which must never reach a result.
func TestCancellationAtEveryCheckIsReported(t *testing.T) {
	problems := []func(context.Context) error{
		func(ctx context.Context) error {
			return extractError(sim.Dynamics{P: 5, N: 8, K: 3, T: 1, Steps: 2, Sequence: true, Samples: 1, Workers: 1}.Solve(ctx))
		},
		func(ctx context.Context) error {
			net := check.Must(sim.Random(12, 40, sim.Model{P: 6}, 0))
			return extractError(sim.Relaxation{Network: net, Cue: net.Pattern(0)}.Solve(ctx))
		},
	}
	for _, r := range []sim.Recall{
		{P: 2}, {P: 3}, {P: 5}, {P: 2, Rule: dam.Spectral{Filter: math.Sqrt}}, {P: 2, Rule: dam.Dreaming{Time: 1}},
		{P: 2, Rule: dam.Noisy{Variance: 1}}, {P: 3, Rule: dam.Clipped{}}, {P: 2, Rule: dam.Biased{FixedActivity: true}},
	} {
		r.N, r.K, r.T, r.Sweeps, r.Threshold, r.Samples, r.Workers = 8, 3, 1, 40, 0.5, 1, 1
		problems = append(problems, func(ctx context.Context) error { return extractError(r.Solve(ctx)) })
	}
	for i, solve := range problems {
		for checkCount := 0; ; checkCount++ {
			remaining := checkCount
			err := solve(countdownContext{t.Context(), &remaining})
			if remaining >= 0 && err == nil {
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("problem %d, cancelled at check %d: error %v, expected cancellation", i, checkCount, err)
			}
		}
	}
}
