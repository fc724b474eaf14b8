package mhn

import (
	"context"
	"fmt"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/mhn/internal/distance"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

// Barrier is the pass by which the state leaves the basin of one attractor on the way to another:
// a fixed point with exactly one gain above 1, and the energy
//
//	V(saddle) − V(attractor)
//
// that it takes to get there.
type Barrier struct {
	Network  *Network
	Beta     float64   // Inverse temperature, β > 0.
	From, To []float64 // The weights of the two attractors, or of any states in their basins.
}

// A Pass is a saddle, and the attractors on its two sides.
type Pass struct {
	Saddle FixedPoint
	From   FixedPoint
	Beyond FixedPoint // The attractor To, unless a third basin lies between the two.
	Height float64    // Saddle.Energy − From.Energy.
}

// Solve finds where the straight line between the attractors leaves the first one's basin, and
// follows that boundary down to its saddle. A basin may have other passes, some of them lower.
// If From and To lead to the same attractor, the error wraps [assocmem.ErrNoSolution].
// If three or more distinct patterns share the pass at a gain above about 1e8, as all do in one
// dimension under [Dot], it may wrap [assocmem.ErrNotConverged].
func (b Barrier) Solve(ctx context.Context) (Pass, error) {
	from, err := b.Network.checkWeights("From", b.From)
	if err != nil {
		return Pass{}, err
	}
	to, err := b.Network.checkWeights("To", b.To)
	if err != nil {
		return Pass{}, err
	}
	if err := checkBetas(b.Beta); err != nil {
		return Pass{}, err
	}
	n, r := b.Network, fixedpoint.NewRefiner(b.Network.set, b.Beta, nil)
	home, err := r.ConvergeFrom(ctx, n.set.WeightedPoint(from), distance.ArgMax(from))
	if err != nil {
		return Pass{}, err
	}
	other, err := r.ConvergeFrom(ctx, n.set.WeightedPoint(to), distance.ArgMax(to))
	switch {
	case err != nil:
		return Pass{}, err
	case home.Plateau || other.Plateau:
		return Pass{}, fmt.Errorf("mhn: From or To leads to a plateau at β = %v, on which rounding hides any barrier; try a higher β: %w", b.Beta, assocmem.ErrNotConverged)
	case !home.Stable:
		return Pass{}, input.Errorf("From converges to a saddle at β = %v, expected a state in the basin of an attractor", b.Beta)
	case r.IsSame(home, other):
		return Pass{}, fmt.Errorf("mhn: From and To lead to the same attractor at β = %v: %w", b.Beta, assocmem.ErrNoSolution)
	}
	saddle, beyond, err := r.FindPass(ctx, home, other)
	if err != nil {
		return Pass{}, err
	}
	return Pass{n.exportPoint(r, saddle), n.exportPoint(r, home), n.exportPoint(r, beyond), saddle.Energy - home.Energy}, nil
}
