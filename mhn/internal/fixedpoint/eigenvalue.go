package fixedpoint

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
)

const (
	// missProbability is the chance, over the random start, that a gain above the bound is overlooked.
	missProbability = 1e-5
	// On a ring, some state has the random start for an eigenvector. The next steps still find the other gains.
	minLanczosSteps = 4
	// boundSeed selects a random start that no search for a mode uses.
	boundSeed = 4999
	// Up to maxTraceBound the trace, which is free, serves as the bound on the gain.
	maxTraceBound = 0.6
	// The first Lanczos run omits a part of the Jacobian of about coarseTolerance. It is repeated
	// in full if the gain is within fineMargin of 1.
	coarseTolerance, fineMargin = 0.02, 0.2
)

// BracketGain brackets the largest gain at the evaluated state. For a stable state, high is below 1
// and at most about a third of the way from low to 1, unless the trace already shows that it is small.
//
// If mode is not nil, it is set to the unit eigenvector of that gain, and low is then accurate to
// a small fraction of its distance from 1.
func (r *Refiner) BracketGain(mode []float64) (low, high float64) {
	if r.Trace == 0 || mode == nil && r.Trace < maxTraceBound {
		clear(mode)
		return 0, r.traceBound()
	}
	if mode == nil {
		if low, high = r.runLanczos(nil, coarseTolerance); math.Abs(1-low) > fineMargin {
			return low, min(high+2*coarseTolerance, r.traceBound())
		}
	}
	return r.runLanczos(mode, 0)
}

// traceBound allows for the omitted patterns, whose distances are at most some tens of bandwidths.
func (r *Refiner) traceBound() float64 { return r.Trace*(1+1e-14) + 100*r.TailError }

// runLanczos raises low until one of two arguments gives high.
//
// The part of βC outside the Krylov space is positive semidefinite, so its known trace bounds it.
// Or the Lanczos polynomial has grown so large at high that an eigenvector there would have shown
// itself, had the random start not been almost orthogonal to it.
func (r *Refiner) runLanczos(mode []float64, tolerance float64) (low, high float64) {
	if r.Trace == 0 {
		return 0, r.traceBound()
	}
	l, dimension := &r.lanczos, r.Set.Dimension
	vector := func(i int) []float64 {
		if i == len(r.basis) {
			r.basis = append(r.basis, r.Set.NewVector())
		}
		return r.basis[i]
	}
	start := vector(0)
	// A state that was displaced along a computed mode depends on the start of that computation. If the
	// eigenvalue was multiple, its other modes are orthogonal to that start, so a bound needs another.
	seed := 0
	if mode == nil {
		seed = boundSeed
	}
	krylov.FillRandom(start[:dimension], seed)
	l.Start(start)

	// The matrix is scaled to trace 1.
	trace, remainder := r.Trace, 1.0
	high = max(r.traceBound(), 1)
	for step := 1; step <= maxKrylovSteps; step++ {
		product := vector(step)
		r.Multiply(product, l.Next(), tolerance)
		kernel.Affine(product, 1/trace, product, 0)
		alpha, beta := l.Extend(product)
		remainder -= alpha
		value, previous := l.MaxRitzValue(3), low
		low = value * trace

		exhausted := beta < 4*numeric.Epsilon
		done := low-previous < (low-1)/100 && step > 1
		if low < 1 {
			bound := low + (1-low)/3
			pivot, growth := l.Pivots(bound / trace)
			probable := growth*missProbability > math.Sqrt(float64(dimension)) && (step >= min(dimension, minLanczosSteps) || exhausted)
			done = pivot > 0 && (bound/trace-max(remainder, 0) > beta*beta/pivot || probable)
			if done {
				high = min(bound, r.traceBound())
			}
		}
		if mode != nil {
			margin := math.Abs(1 - low)
			residual := l.RitzResidual(value) * trace
			done = done && residual < low*min(0.02, margin*margin+min(margin/1000, 1e-9)) || residual < 1e-13*low
		}
		if done || exhausted {
			break
		}
	}
	if mode != nil {
		l.RitzVector(mode)
	}
	return low, high
}
