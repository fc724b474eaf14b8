package distance

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
)

// A Set is an immutable collection of patterns with their biases. It is safe for concurrent use.
type Set struct {
	Count, Dimension int
	Depth, Prior     []float64
	Biased           bool // whether Depth or Prior is not constant

	Mean    []float64
	Norms   []float64 // |ξ − Mean|²
	Radius2 float64   // the maximum of Norms

	rows               kernel.Table[float64]
	all                []int32 // 0, 1, …, Count − 1
	maxDepth, maxPrior float64
	minDepth, minPrior float64
	index              *Lazy[*Index]
}

// NewSet returns an unbiased set. For each pattern, fill stores the coordinates in row.
func NewSet(count, dimension int, fill func(pattern int, row []float64)) *Set {
	s := &Set{Count: count, Dimension: dimension, rows: kernel.NewTable[float64](count, dimension, kernel.RowAlignment), all: make([]int32, count)}
	for i := range count {
		s.all[i] = int32(i)
		fill(i, s.Row(i)[:dimension])
	}
	// Relative to the first pattern, a constant coordinate has an exact mean.
	s.Mean = s.NewVector()
	kernel.SumRows(s.Mean, s.rows, s.all, slices.Repeat([]float64{1}, count), s.Row(0))
	kernel.Axpby(s.Mean, 1/float64(count), s.Mean, 1, s.Row(0))
	s.Norms = s.SquaredDistances(s.Mean)
	s.Radius2 = kernel.Max(s.Norms)
	zeros := make([]float64, count)
	return s.WithBias(zeros, zeros)
}

// WithBias returns a set with the same patterns and the given biases, which it retains.
func (s *Set) WithBias(depth, prior []float64) *Set {
	biased := *s
	biased.Depth, biased.minDepth, biased.maxDepth = depth, slices.Min(depth), slices.Max(depth)
	biased.Prior, biased.minPrior, biased.maxPrior = prior, slices.Min(prior), slices.Max(prior)
	biased.Biased = biased.minDepth < biased.maxDepth || biased.minPrior < biased.maxPrior
	biased.index = NewLazy[*Index]()
	return &biased
}

// Subset returns the set of the listed patterns.
func (s *Set) Subset(patterns []int) *Set {
	depth, prior := make([]float64, len(patterns)), make([]float64, len(patterns))
	return NewSet(len(patterns), s.Dimension, func(i int, row []float64) {
		copy(row, s.Row(patterns[i]))
		depth[i], prior[i] = s.Depth[patterns[i]], s.Prior[patterns[i]]
	}).WithBias(depth, prior)
}

// Stride is the length of a padded vector.
func (s *Set) Stride() int { return s.rows.Stride }

// NewVector returns a padded vector of zeros.
func (s *Set) NewVector() []float64 { return make([]float64, s.rows.Stride) }

// Row returns a pattern, which the caller must not modify.
func (s *Set) Row(pattern int) []float64 { return s.rows.Row(pattern) }

// SquaredDistances returns |ξ − x|² for each pattern.
func (s *Set) SquaredDistances(x []float64) []float64 {
	norms := newProjection(s.Count)
	kernel.ProjectRows(newProjection(s.Count), norms, s.rows, s.all, x, x)
	return norms
}

// newProjection returns a result vector for kernel.ProjectRows.
func newProjection(n int) []float64 { return make([]float64, n, n+kernel.RowAlignment) }

// LimitBeta caps β at a value beyond which no weight changes, and products with β could overflow.
func (s *Set) LimitBeta(beta float64) float64 {
	return min(math.Abs(beta), 1e130/max(s.Radius2, s.maxDepth, -s.minDepth, 1e-170))
}

// biasRange is the largest difference that the biases make between two logits.
func (s *Set) biasRange(beta float64) float64 {
	return beta*(s.maxDepth-s.minDepth) + (s.maxPrior - s.minPrior)
}

// A Point is the state x = Base + Offset. With a pattern for its base, it resolves distances from
// that pattern that are below the rounding of x. A nil Offset is zero. Points are immutable.
type Point struct {
	Base, Offset []float64
}

// PatternPoint returns the point at a pattern.
func (s *Set) PatternPoint(pattern int) Point { return Point{Base: s.Row(pattern)} }

// WeightedPoint returns Σ w ξ, based on the pattern of maximum weight. The weights must sum to 1.
func (s *Set) WeightedPoint(weights []float64) Point {
	p := Point{s.Row(ArgMax(weights)), s.NewVector()}
	kernel.SumRows(p.Offset, s.rows, s.all, weights, p.Base)
	return p
}

// Subtract sets dst = x − origin.
func (p Point) Subtract(dst, origin []float64) {
	kernel.Axpby(dst, 1, p.Base, -1, origin)
	if p.Offset != nil {
		kernel.Axpby(dst, 1, dst, 1, p.Offset)
	}
}

// Difference sets dst = p − q, and returns its squared length.
func (p Point) Difference(dst []float64, q Point) float64 {
	p.Subtract(dst, q.Base)
	if q.Offset != nil {
		kernel.Axpby(dst, 1, dst, -1, q.Offset)
	}
	return kernel.Dot(dst, dst)
}

// ArgMax returns the index of the first maximum of x.
func ArgMax(x []float64) int {
	const block = 128 // The vector kernel narrows the search to one block.
	best, largest := 0, math.Inf(-1)
	for i := 0; i < len(x); i += block {
		if v := kernel.Max(x[i:min(i+block, len(x))]); v > largest {
			best, largest = i, v
		}
	}
	return best + max(slices.Index(x[best:], largest), 0)
}

// A Lazy holds a value that is computed on first use. Unlike sync.OnceValue, it lets the
// computation and the wait for it be cancelled, and then tries again on the next use.
type Lazy[T comparable] struct {
	value chan T // holds one value; receiving it takes the lock
}

// NewLazy returns a Lazy with no value yet.
func NewLazy[T comparable]() *Lazy[T] { return NewReady(*new(T)) }

// NewReady returns a Lazy that has its value already.
func NewReady[T comparable](value T) *Lazy[T] {
	l := &Lazy[T]{make(chan T, 1)}
	l.value <- value
	return l
}

// Get returns the value. Compute must return the zero value with an error, and only then.
func (l *Lazy[T]) Get(ctx context.Context, compute func() (T, error)) (value T, err error) {
	select {
	case value = <-l.value:
		defer func() { l.value <- value }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if value == *new(T) {
		return compute()
	}
	return value, nil
}

// Dual returns the dual functional Σ w depth − ½ tr C + (H + Σ w prior)/β, given tr C and the entropy H.
func (s *Set) Dual(weights []float64, beta, variance, entropy float64) float64 {
	dual := kernel.Dot(weights, s.Depth) - variance/2
	if entropic := entropy + kernel.Dot(weights, s.Prior); entropic != 0 {
		dual += entropic / math.Abs(beta)
	}
	return dual
}
