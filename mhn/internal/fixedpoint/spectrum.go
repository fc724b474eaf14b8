package fixedpoint

import (
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Modes returns the leading eigenvalues of the covariance C at the evaluated state, as fractions
// of its trace, with their unit vectors: all above the given fraction, the next one, and more up
// to minCount. It leaves out those that are zero.
func (r *Refiner) Modes(ctx context.Context, above float64, minCount int) ([]krylov.Eigenpair, error) {
	if r.Trace == 0 {
		return nil, ctx.Err()
	}
	v, product := r.Set.NewVector(), r.Set.NewVector()
	modes := krylov.Eigenproblem{Size: r.Set.Dimension, Count: minCount, Above: above, Apply: func(dst, direction []float64) {
		// After cancellation the zero matrix ends the search at once.
		if clear(product); ctx.Err() == nil {
			copy(v, direction)
			r.Multiply(product, v, 0)
		}
		kernel.Affine(dst, 1/r.Trace, product[:len(dst)], 0)
	}}.Solve()
	for i, mode := range modes {
		modes[i].Vector = r.Set.NewVector()
		copy(modes[i].Vector, mode.Vector)
	}
	return modes, ctx.Err()
}

// perturbSaddle returns the number of unstable directions of p and, if there are any, the points
// a little way off on either side along the most unstable one.
func (r *Refiner) perturbSaddle(ctx context.Context, p *FixedPoint) (sides []distance.Point, unstableCount int, err error) {
	// This is a small fraction of the way to the next fixed point.
	const displacement = 0.003
	if p.Weights != nil {
		r.SetWeights(p.Weights)
	} else {
		r.SetPoint(p.Point, p.Top)
		r.Evaluate(distance.Exact)
	}
	modes, err := r.Modes(ctx, 1/r.Trace, 1)
	for _, mode := range modes {
		if mode.Value*r.Trace > 1 {
			unstableCount++
		}
	}
	if err != nil || unstableCount == 0 {
		return nil, 0, err
	}
	gain := modes[0].Value * r.Trace
	for _, sign := range []float64{1, -1} {
		side := r.Point()
		kernel.Axpby(side.Offset, 1, side.Offset, sign*displacement*min(gain-1, 1)*math.Sqrt(gain/r.Beta), modes[0].Vector)
		sides = append(sides, side)
	}
	return sides, unstableCount, nil
}

// ConvergeFrom is Converge from p. Near is a pattern, best one close to p.
func (r *Refiner) ConvergeFrom(ctx context.Context, p distance.Point, near int) (*FixedPoint, error) {
	r.SetPoint(p, near)
	return r.Converge(ctx)
}

// EscapeSaddle returns the attractor that the least noise would reach from p, along its most
// unstable direction. It returns a point with no such direction as it is.
func (r *Refiner) EscapeSaddle(ctx context.Context, p *FixedPoint) (*FixedPoint, error) {
	const maxSaddles = 100
	for range maxSaddles {
		if p.Stable || p.Plateau {
			return p, nil
		}
		sides, unstableCount, err := r.perturbSaddle(ctx, p)
		if unstableCount == 0 || err != nil {
			return p, err
		}
		if p, err = r.ConvergeFrom(ctx, sides[0], p.Top); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("mhn: every saddle at β = %v leads to another: %w", r.Beta, assocmem.ErrNotConverged)
}
