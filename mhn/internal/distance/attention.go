package distance

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/parallel"
)

const (
	// attentionTolerance is the fraction of the weight that attention may omit.
	attentionTolerance = 1e-16
	// A query whose weights may be off by more than maxAttentionError is evaluated again by a State.
	maxAttentionError = 1e-12
	// With fewer queries than minIndexedQueries, building the index costs more than it saves.
	minIndexedQueries = 16
	// The index pays only if at most this fraction of the patterns has weight at a query.
	maxIndexedDensity = 0.05
)

// Attention is one softmax average of some values for each query, in float64.
type Attention struct {
	Set  *Set
	Beta float64

	QueryCount int
	// Query stores query i in x. If Masked is set, it also stores 1 in mask for each coordinate
	// that counts towards the distances, and 0 in mask and x for the others. It is called concurrently.
	Query  func(i int, x, mask []float64)
	Masked bool

	// Dot says that the logits are β(ξ·x + DotBias) + prior, where a nil DotBias is 0. For a short
	// query that form has far less rounding than the distances and depths.
	Dot     bool
	DotBias []float64

	ValueCount int
	Value      func(pattern int) []float64 // has at least ValueCount entries; nil means the patterns

	Workers  int
	Progress *parallel.Counter
}

// Solve stores the average for query i in result(i).
func (a Attention) Solve(ctx context.Context, result func(i int) []float64) error {
	a.Beta = a.Set.LimitBeta(a.Beta)
	job := &attention{Attention: a, result: result, valuesAreKeys: a.Value == nil, states: make([]*State, a.Workers)}
	if job.valuesAreKeys {
		job.Value = a.Set.Row
	}
	// The values are centered, so that an offset causes no cancellation.
	job.center = slices.Clone(job.Value(0)[:a.ValueCount])
	switch {
	case a.Masked || a.QueryCount >= minIndexedQueries && job.estimateDensity() > maxIndexedDensity:
		return job.solveDense(ctx)
	case a.QueryCount >= minIndexedQueries:
		return job.solveIndexed(ctx)
	}
	return parallel.For(ctx, a.Workers, a.QueryCount, func(worker, i int) error {
		job.solveExactly(worker, i)
		a.Progress.Add(1)
		return nil
	})
}

type attention struct {
	Attention
	result func(i int) []float64
	center []float64
	values kernel.Table[float64]
	states []*State

	valuesAreKeys bool
}

// estimateDensity returns the fraction of the patterns that have weight, averaged over a few queries.
func (a *attention) estimateDensity() float64 {
	const sampleSize = 3
	s, count := a.Set, 0
	x, unused, logits := s.NewVector(), s.NewVector(), make([]float64, s.Count)
	for i := range sampleSize {
		a.Query(i*a.QueryCount/sampleSize, x, unused)
		s.Logits(logits, s.SquaredDistances(x), a.Beta)
		threshold := kernel.Max(logits) + math.Log(attentionTolerance/float64(s.Count))
		for _, logit := range logits {
			if logit > threshold {
				count++
			}
		}
	}
	return float64(count) / float64(sampleSize*s.Count)
}

func (a *attention) packValues(order []int32) {
	a.values = kernel.NewTable[float64](len(order), a.ValueCount, kernel.LaneBlock)
	for position, pattern := range order {
		kernel.Axpby(a.values.Row(position), -1, a.center, 1, a.Value(int(pattern)))
	}
}

func (a *attention) solveIndexed(ctx context.Context) error {
	index, err := a.Set.Index(ctx)
	if err != nil {
		return err
	}
	a.packValues(index.order)
	f := &Field{Index: index, Beta: a.Beta, workers: make([]workspace, a.Workers)}
	queries, x, unused := f.newQueries(a.QueryCount), a.Set.NewVector(), a.Set.NewVector()
	for first := 0; first < a.QueryCount; first += len(queries) {
		batch := queries[:min(len(queries), a.QueryCount-first)]
		for i, q := range batch {
			a.Query(first+i, x, unused)
			f.SetQuery(q, Point{Base: x}, -1)
			q.mode = mode{double: true}
		}
		err := f.eachGroup(ctx, batch, groupTask{double: func(s *scanner[float64], worker int, members []int) error {
			s.computeAverage(a.values, a.ValueCount, attentionTolerance, nil)
			for lane, member := range members {
				q := s.queries[lane]
				q.LogSum = s.average.logSum(lane)
				a.store(&s.average, lane, s.maxima[lane], f.magnitude(q, q.mode), worker, first+member)
			}
			return nil
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

// store completes query i from a lane, or by a State if rounding has spoiled the lane.
func (a *attention) store(sums *average[float64], lane int, maxLogit, magnitude float64, worker, i int) {
	// An error in the logits matters only to the extent that patterns compete.
	logitError, competition := numeric.Epsilon*magnitude, -math.Expm1(maxLogit-sums.logSum(lane))
	if logitError < 1 && logitError*(math.Abs(competition)+logitError) <= maxAttentionError {
		sums.column(a.result(i), lane, 1/sums.totals[lane])
		kernel.Axpby(a.result(i), 1, a.center, 1, a.result(i))
	} else {
		a.solveExactly(worker, i)
	}
	a.Progress.Add(1)
}

func (a *attention) solveExactly(worker, i int) {
	set, x, mask := a.Set, a.Set.NewVector(), a.Set.NewVector()
	weights, dst := make([]float64, set.Count), a.result(i)
	a.Query(i, x, mask)
	switch {
	case a.Dot:
		a.computeDotWeights(weights, x)
	case a.Masked:
		masked := NewSet(set.Count, set.Dimension, func(pattern int, row []float64) { kernel.Product(row, mask[:len(row)], set.Row(pattern)) })
		masked.WithBias(set.Depth, set.Prior).NewState(a.Beta, nil).Weights(weights, Point{Base: x}, 0)
	default:
		if a.states[worker] == nil {
			a.states[worker] = set.NewState(a.Beta, nil)
		}
		a.states[worker].Weights(weights, Point{Base: x}, 0)
	}
	origin, difference := a.Value(ArgMax(weights))[:a.ValueCount], make([]float64, a.ValueCount)
	clear(dst)
	for pattern, weight := range weights {
		if weight > attentionTolerance/float64(set.Count) {
			kernel.Axpby(difference, -1, origin, 1, a.Value(pattern))
			kernel.Axpby(dst, weight, difference, 1, dst)
		}
	}
	kernel.Axpby(dst, 1, origin, 1, dst)
}

// computeDotWeights measures the overlaps from the leading pattern, so that an offset or a long
// pattern causes no cancellation.
func (a *attention) computeDotWeights(weights, x []float64) {
	s, top := a.Set, 0
	logits, unused := newProjection(s.Count), newProjection(s.Count)
	for range 2 {
		kernel.ProjectRows(logits, unused, s.rows, s.all, s.Row(top), x)
		if a.DotBias != nil {
			kernel.Affine(unused, 1, a.DotBias, -a.DotBias[top])
			kernel.Axpby(logits, 1, logits, 1, unused)
		}
		top = ArgMax(logits)
	}
	kernel.Affine(logits, 1, logits, -logits[top])
	kernel.Axpby(logits, a.Beta, logits, 1, s.Prior)
	Softmax(weights, logits)
}
