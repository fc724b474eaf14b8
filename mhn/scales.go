package mhn

import (
	"context"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Scales are the values of β at which something can be expected to happen, judged from the
// patterns alone. One is +Inf if the distances that define it are all zero.
type Scales struct {
	// Critical is β_c = 1/λ, where λ is the largest variance of the patterns in any direction.
	// The uniform state w = 1/K loses its stability there, if it is a fixed point.
	Critical float64
	// Variance is β_σ = 1/(the total variance of the patterns).
	Variance float64
	// Neighbor is β_nn = 1/(the mean distance from a pattern to its nearest neighbour)².
	Neighbor float64

	// UniformFixed says that the uniform state is a fixed point at every β. That takes centred
	// patterns under Dot, or patterns equally far from their mean under Euclidean. Otherwise
	// the state at low β drifts, the bifurcation is imperfect, and Critical is only a scale.
	UniformFixed bool
}

// maxNeighborWork bounds K²N, the cost of finding every nearest neighbour, to some minutes.
// In up to maxTreeDimension dimensions a tree makes the search far cheaper than that.
const maxNeighborWork, maxTreeDimension = 2e13, 8

// Scales is [Network.ScalesContext] with a context that never ends.
func (n *Network) Scales() (Scales, error) { return n.ScalesContext(context.Background()) }

// ScalesContext returns the network's scales. It takes up to K²N operations, on all cores. Above 2e13
// of them, in more than 8 dimensions, the error wraps [assocmem.ErrTooLarge].
func (n *Network) ScalesContext(ctx context.Context) (Scales, error) {
	if err := n.check(); err != nil {
		return Scales{}, err
	}
	set := n.set
	if count := float64(set.Count); set.Dimension > maxTreeDimension && count*count*float64(set.Dimension) > maxNeighborWork {
		return Scales{}, input.TooLargef("the nearest neighbours of %d patterns in %d dimensions take too long to find; use a sample", set.Count, set.Dimension)
	}
	if set.Radius2 == 0 {
		return Scales{math.Inf(1), math.Inf(1), math.Inf(1), n.isUniformFixed()}, nil
	}
	projection, err := PCA{Network: n, Components: 1}.Solve(ctx)
	if err != nil {
		return Scales{}, err
	}
	nearest, err := set.NearestDistances(ctx, runtime.GOMAXPROCS(0))
	if err != nil {
		return Scales{}, err
	}
	neighbor := stat.Mean(nearest, nil)
	return Scales{1 / projection.Variances[0], 1 / projection.Total, 1 / (neighbor * neighbor), n.isUniformFixed()}, nil
}

// isUniformFixed reports whether all logits are equal at the mean of the patterns.
func (n *Network) isUniformFixed() bool {
	const tolerance = 1e-12
	set := n.set
	field := floats.AddScaledTo(make([]float64, set.Count), set.Depth, -0.5, set.Norms)
	return slices.Max(field)-slices.Min(field) <= tolerance*set.Radius2 && slices.Max(set.Prior)-slices.Min(set.Prior) <= tolerance
}
