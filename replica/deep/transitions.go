package deep

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/internal/parallel"
)

// Transitions computes the loads α_g(l) at which the hidden layers of a deep [Network] order.
// Layer l does so continuously, once
//
//	α (2/π)² q_EA(l−1)² = 1,
//
// which gives α_g(1) = π²/4. The loads hold for any Depth > 2l.
type Transitions struct {
	Task      Task
	Layers    int  // How many loads to find, from 1 to 15.
	Steps     int  // As in a Network.
	Symmetric bool // As in a Network.

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts layers. It may be nil.
}

// Onsets holds the loads at which layers order. It satisfies gonum/plot's XYer, as the points (α_g(l), l).
type Onsets struct {
	Alphas []float64 // α_g(1), α_g(2), …
}

// Len returns the number of layers.
func (o Onsets) Len() int { return len(o.Alphas) }

// XY returns α_g(i+1) and i+1, the penetration depth just above that load.
func (o Onsets) XY(i int) (alpha, depth float64) { return o.Alphas[i], float64(i + 1) }

const maxOnsets = 15

// Solve returns the loads, to a relative error of about 1e-6.
//
// With many steps of symmetry breaking only four layers order before the first one freezes (see
// [Profile]), and the fourth, at α = 76.4, takes most of the time. If Layers is larger,
// the error wraps [assocmem.ErrNotConverged].
func (t Transitions) Solve(ctx context.Context) (Onsets, error) {
	if err := input.Count("Layers", t.Layers, 1, maxOnsets); err != nil {
		return Onsets{}, err
	}
	// The search starts where exactly one layer is ordered, whatever the task.
	s, err := newSaddleSearch(Network{Depth: 2*t.Layers + 1, Alpha: 10, Task: t.Task, Steps: t.Steps, Symmetric: t.Symmetric, Workers: t.Workers})
	if err != nil {
		return Onsets{}, err
	}
	if err := s.solve(ctx); err != nil {
		return Onsets{}, fmt.Errorf("deep: %w", err)
	}
	alphas, counter := []float64{math.Pi * math.Pi / 4}, parallel.NewCounter(t.Layers, t.Progress)
	counter.Add(1)
	for l := 2; l <= t.Layers; l++ {
		alpha, err := s.findOnset(ctx, l)
		if errors.Is(err, assocmem.ErrNotConverged) {
			return Onsets{}, fmt.Errorf("deep: layer %d is still liquid at α = %.3g; try Layers = %d: %w", l, s.alpha, l-1, err)
		}
		if err != nil {
			return Onsets{}, fmt.Errorf("deep: %w", err)
		}
		alphas = append(alphas, alpha)
		counter.Add(1)
	}
	return Onsets{alphas}, nil
}

// findOnset returns α_g(l), from a solution at a lower load, and leaves s at a load below α_g(l).
func (s *saddleSearch) findOnset(ctx context.Context, l int) (float64, error) {
	const (
		initialStep, minStep = 0.15, 0.003 // Relative steps in α.
		signMargin           = 10          // The multiple of the tolerance beyond which the sign of the excess is certain.
	)
	s.maxOrderedCount = l - 1
	// Every trial starts from a lower load, so that it stays on the layer-by-layer branch.
	computeExcess := func(alpha, tol float64) (float64, error) {
		trial := *s
		trial.alpha = alpha
		trial.rebuild(s.m)
		if err := trial.converge(ctx, tol, s.isSymmetric()); err != nil {
			return 0, err
		}
		if trial.isFrozen() {
			return 0, fmt.Errorf("the spins are frozen: %w", assocmem.ErrNotConverged)
		}
		excess := trial.growthFactor(l) - 1
		if excess < -signMargin*tol {
			*s = trial
		}
		return excess, nil
	}
	high := s.alpha
	for step, bracketed := initialStep, false; !bracketed; {
		excess, err := computeExcess(high*(1+step), coarseTolerance)
		switch {
		case err == nil:
			high, bracketed = high*(1+step), excess > signMargin*coarseTolerance
		case errors.Is(err, assocmem.ErrNotConverged) && step > minStep: // The step may have passed a fold.
			step /= 3
		default:
			return 0, err
		}
	}
	excess := func(alpha float64) (float64, error) { return computeExcess(alpha, finalTolerance) }
	bracket, err := roots.NewBracket(excess, s.alpha, high)
	if err != nil {
		return 0, err
	}
	return bracket.FindRoot(excess, finalTolerance*bracket.A)
}
