package mhn

import (
	"context"
	"slices"

	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// With minReductionRatio times as many dimensions as patterns, or more, it pays to work in their span.
	minReductionRatio = 1.5
	// Constant coordinates are left out unless more than maxVaryingFraction vary.
	maxVaryingFraction = 0.9
	// reductionPaybackSteps is a typical number of steps from a start.
	reductionPaybackSteps = 10
	// The reduced squared distances err by the rounding of the largest. So the reduction is used only
	// if none between distinct patterns is below minSeparation times the largest.
	minSeparation = 1e-4
)

// A reduction is a set with the same distances and biases as a network's, in fewer coordinates.
type reduction struct {
	set *distance.Set
	// columns lists the coordinates that it keeps. It is nil if the set is the network's own,
	// or if it has new coordinates in the span of the patterns.
	columns []int
}

// reduce leaves out constant coordinates, and all that the span of the patterns does not need,
// where that saves enough.
func (n *Network) reduce(ctx context.Context, workerCount int) (*reduction, error) {
	return n.reduced.Get(ctx, func() (*reduction, error) {
		set, columns := n.set, n.set.VaryingColumns()
		if float64(len(columns)) >= minReductionRatio*float64(set.Count) {
			span, err := projectOnSpan(ctx, set, workerCount)
			if err != nil {
				return nil, err
			}
			return &reduction{set: span}, nil
		}
		if len(columns) == 0 || float64(len(columns)) > maxVaryingFraction*float64(set.Dimension) {
			return &reduction{set: set}, nil
		}
		return &reduction{distance.NewSet(set.Count, len(columns), func(i int, row []float64) {
			for k, j := range columns {
				row[k] = set.Row(i)[j]
			}
		}).WithBias(set.Depth, set.Prior), columns}, nil
	})
}

// gather returns the kept coordinates of a point of the network.
func (r *reduction) gather(p distance.Point) distance.Point {
	kept := distance.Point{Base: r.set.NewVector(), Offset: r.set.NewVector()}
	for k, j := range r.columns {
		if kept.Base[k] = p.Base[j]; p.Offset != nil {
			kept.Offset[k] = p.Offset[j]
		}
	}
	return kept
}

// scatter stores a point of the reduction in the kept coordinates of x.
func (r *reduction) scatter(x []float64, p distance.Point) []float64 {
	for k, j := range r.columns {
		x[j] = p.Base[k] + p.Offset[k]
	}
	return x
}

// projectOnSpan returns the patterns in coordinates of their own span, or set itself if that would cost digits.
func projectOnSpan(ctx context.Context, set *distance.Set, workerCount int) (*distance.Set, error) {
	gram := newRows[float64](set.Count, set.Count)
	if err := set.NewPairwise().EachRow(ctx, workerCount, func(i int, row []float64) { copy(gram[i], row) }); err != nil {
		return nil, err
	}
	original := make([]int, set.Count) // Copies of a pattern must get the very same coordinates.
	for i, row := range gram {
		original[i] = slices.Index(row, 0)
		for j, square := range row {
			if square > 0 && square < minSeparation*set.Radius2 {
				return set, nil
			}
			row[j] = (set.Norms[i] + set.Norms[j] - square) / 2
		}
	}
	axes := cholesky(gram)
	return distance.NewSet(set.Count, max(len(axes), 1), func(i int, row []float64) {
		for j, axis := range axes {
			row[j] = axis[original[i]]
		}
	}).WithBias(set.Depth, set.Prior), nil
}
