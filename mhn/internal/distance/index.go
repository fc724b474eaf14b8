package distance

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// sampleSize patterns determine the center, the scale and the principal axes.
	sampleSize = 1024
	// maxRawDimension is the largest dimension at which a sketch saves too little.
	maxRawDimension = 12
	// maxSingleRange bounds the ratio of two lengths whose squares float32 must hold together.
	maxSingleRange = 1e10
)

// An Index orders the patterns of a set so that those of negligible weight at a point can be skipped.
// It does not depend on β, and is safe for concurrent use.
//
// It works with centered coordinates y = x − Center and with their sketches: a few principal
// components, and the length of the remainder. Two sketches are never farther apart than their
// points, so they bound a logit from above at a fraction of its cost.
type Index struct {
	Set    *Set
	Center []float64

	scale     float64     // a typical |y|, and a power of 2; it is the unit of the keys
	singleOK  bool        // whether float32 can hold the keys
	norms     []float64   // of the centered patterns, squared
	logOffset float64     // added to the logits of a grid, so that their sum matches that of its patterns
	axes      [][]float64 // orthonormal; nil if a sketch is y itself
	projector *kernel.Matrix[float64]

	tree
	keys32 func() *keys[float32]
	keys64 func() *keys[float64]
	rows32 func() kernel.Table[float32] // the centered patterns in units of scale, in their own order
}

// keys hold a row for each pattern, in the order of the tree. The row is (η, depth − ½|η|², prior)
// for the centered pattern η, so that its product with (βy, β, 1) is the logit plus ½β|y|².
// Biases are relative to their maxima.
type keys[T kernel.Float] struct {
	full, sketch kernel.Table[T]
}

// Index returns the index of the set, which it builds on first use.
func (s *Set) Index(ctx context.Context) (*Index, error) {
	return s.index.Get(ctx, func() (*Index, error) { return s.buildIndex(ctx, s.sampleMedian()) })
}

// sampleRows returns evenly spaced patterns.
func (s *Set) sampleRows() [][]float64 {
	rows := make([][]float64, min(s.Count, sampleSize))
	for i := range rows {
		rows[i] = s.Row(i * s.Count / len(rows))
	}
	return rows
}

// sampleMedian returns a center that, unlike the mean, an outlier cannot move.
func (s *Set) sampleMedian() []float64 {
	const rowCount = 33
	center, column := s.NewVector(), make([]float64, min(s.Count, rowCount))
	for j := range s.Dimension {
		for i := range column {
			column[i] = s.Row(i * s.Count / len(column))[j]
		}
		slices.Sort(column)
		center[j] = column[len(column)/2]
	}
	return center
}

func (s *Set) buildIndex(ctx context.Context, center []float64) (*Index, error) {
	x := &Index{Set: s, Center: center, scale: 1}
	norms := s.SquaredDistances(center)
	x.norms = norms
	sample := make([]float64, min(s.Count, sampleSize))
	for i := range sample {
		sample[i] = norms[i*s.Count/len(sample)]
	}
	slices.Sort(sample)
	if typical := sample[len(sample)*3/4]; typical > 0 {
		_, exponent := math.Frexp(math.Sqrt(typical))
		x.scale = math.Ldexp(1, exponent)
	}
	limit := maxSingleRange * maxSingleRange
	x.singleOK = max(kernel.Max(norms), s.maxDepth-s.minDepth) < limit*x.scale*x.scale && s.maxPrior-s.minPrior < limit

	if s.Dimension > maxRawDimension {
		if err := x.findAxes(ctx); err != nil {
			return nil, err
		}
	}
	sketches, err := x.sketchPatterns(ctx)
	if err != nil {
		return nil, err
	}
	if x.tree, err = buildTree(ctx, s, sketches); err != nil {
		return nil, err
	}
	x.keys32 = sync.OnceValue(func() *keys[float32] { return newKeys[float32](x, norms) })
	x.keys64 = sync.OnceValue(func() *keys[float64] { return newKeys[float64](x, norms) })
	x.rows32 = sync.OnceValue(func() kernel.Table[float32] {
		rows, centered := kernel.NewTable[float32](s.Count, s.Stride(), 2*kernel.RowAlignment), s.NewVector()
		for pattern := range s.Count {
			kernel.Axpby(centered, 1/x.scale, s.Row(pattern), -1/x.scale, center)
			kernel.Narrow(rows.Row(pattern), centered)
		}
		return rows
	})
	return x, nil
}

func newKeys[T kernel.Float](x *Index, norms []float64) *keys[T] {
	s, unit := x.Set, 1/x.scale
	fill := func(dimension int, coordinates func(position int) []float64) kernel.Table[T] {
		table := kernel.NewTable[T](s.Count, dimension+2, kernel.LaneBlock)
		for position, pattern := range x.order {
			row := table.Row(position)
			for j, v := range coordinates(position)[:dimension] {
				row[j] = T(v * unit)
			}
			row[dimension], row[dimension+1] = T((s.Depth[pattern]-s.maxDepth-norms[pattern]/2)*unit*unit), T(s.Prior[pattern]-s.maxPrior)
		}
		return table
	}
	centered := s.NewVector()
	k := &keys[T]{full: fill(s.Dimension, func(position int) []float64 {
		kernel.Axpby(centered, 1, s.Row(int(x.order[position])), -1, x.Center)
		return centered
	})}
	if x.axes != nil {
		k.sketch = fill(x.SketchLength(), x.sketches.Row)
	}
	return k
}

func keysOf[T kernel.Float](x *Index) *keys[T] {
	if get, ok := any(x.keys32).(func() *keys[T]); ok {
		return get()
	}
	return any(x.keys64).(func() *keys[T])()
}

// findCandidates appends to dst the patterns whose logit at p may be within depth of the largest.
func (x *Index) findCandidates(dst []int32, p Point, beta float64, near int, depth float64) []int32 {
	s, y, sketch := x.Set, x.Set.NewVector(), make([]float64, x.SketchLength())
	p.Subtract(y, x.Center)
	x.Sketch(sketch, y)
	slack := SketchError * math.Sqrt(kernel.Dot(y, y))

	// Any one logit is a lower bound on the largest.
	threshold := math.Inf(-1)
	for _, pattern := range []int{near, int(x.order[x.locate(sketch)])} {
		bias := beta*(s.Depth[pattern]-s.maxDepth) + s.Prior[pattern] - s.maxPrior
		threshold = max(threshold, (bias-beta*p.Difference(y, s.PatternPoint(pattern))/2)*(1+SketchError)-depth)
	}
	x.visitLeaves(sketch, func(n *node) bool {
		gap := max(math.Sqrt(n.squaredGap(sketch))*(1-SketchError)-slack, 0)
		return n.maxLogit(beta, gap*gap) >= threshold
	}, func(n *node) { dst = append(dst, x.order[n.from:n.to]...) })
	return dst
}
