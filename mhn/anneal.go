package mhn

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

// Annealing changes β slowly. At each value it iterates
//
//	w ← softmax(β(G w + a) + b)
//
// to convergence, starting from where the last value ended; first through Betas, and then back.
// The two passes differ wherever attractors coexist, which is hysteresis.
type Annealing struct {
	Network *Network
	Betas   []float64 // The schedule, β ≥ 0: in any order.
	Start   []float64 // The weights to start from; nil means uniform ones.

	Progress func(done, total int) // Counts values of β, in both passes.
}

// A Cycle holds the attractors of both passes of an annealing, each in the order of Betas.
type Cycle struct {
	Forward, Backward []FixedPoint
}

// Solve returns the attractor at each β of both passes. Where symmetry would hold the state on
// a saddle it is displaced, as any noise would do. Each step depends on the last, so there
// are no workers.
func (a Annealing) Solve(ctx context.Context) (Cycle, error) {
	n := a.Network
	w, err := n.checkStart(a.Start)
	if err != nil {
		return Cycle{}, err
	}
	count := len(a.Betas)
	job := fmt.Sprintf("annealing through %d values of β", count)
	if err := cmp.Or(checkBetas(a.Betas...), checkMemory(job, 2*float64(count)*float64(n.set.Count+n.set.Dimension), "take fewer")); err != nil {
		return Cycle{}, err
	}
	r, position, near := fixedpoint.NewRefiner(n.set, 0, nil), n.set.WeightedPoint(w), 0
	cycle, counter := Cycle{make([]FixedPoint, count), make([]FixedPoint, count)}, parallel.NewCounter(2*count, a.Progress)
	for step := range 2 * count {
		i, pass := step, cycle.Forward
		if step >= count {
			i, pass = 2*count-1-step, cycle.Backward
		}
		r.SetBeta(a.Betas[i])
		end, err := r.ConvergeFrom(ctx, position, near)
		if err == nil {
			end, err = r.EscapeSaddle(ctx, end)
		}
		if err != nil {
			return Cycle{}, err
		}
		pass[i], position, near = n.exportPoint(r, end), end.Image, end.Top
		counter.Add(1)
	}
	return cycle, nil
}
