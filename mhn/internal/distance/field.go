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
	// A logit is a difference of terms whose size is the magnitude. These are the largest
	// magnitudes at which a step is accurate to about 1e-6 in each precision.
	maxSingleMagnitude, maxDoubleMagnitude = 1e3, 1e9
	singleEpsilon                          = 0x1p-24

	// A step omits at most this fraction of the weight, and typically a thirtieth of it.
	stepTolerance, preciseStepTolerance = 4e-6, 1e-13
)

// A Query is a state in a batch.
type Query struct {
	Y      []float64 // x − Index.Center
	Sketch []float64
	// LogSum is a lower bound on log Σ exp ℓ, with the biases relative to their maxima, or −Inf.
	// The map never lowers that sum, so one step provides the bound for the next.
	LogSum  float64
	Precise bool // requests float64

	// Step sets these.
	StepLength float64
	StepError  float64 // an estimate; +Inf if the magnitude is too large, and Y was left unchanged
	TopWeight  float64 // the largest weight before the step, or 0 if the grid was used

	norm     float64 // |Y|²
	position int     // in the tree, which orders the batch
	mode     mode
}

// A mode says how a query is evaluated. The queries of a group share one.
type mode struct {
	onGrid, double, precise bool
}

func (m mode) rank() (rank int) {
	for _, bit := range []bool{m.onGrid, m.double, m.precise} {
		if rank *= 2; bit {
			rank++
		}
	}
	return rank
}

// A Field evaluates the map at one β for batches of queries. Its methods sort a batch into groups
// of neighbors, which share the patterns that they skip. The groups, and so the results, do not
// depend on the number of workers. A Field serves one batch at a time.
type Field struct {
	Index *Index
	Beta  float64
	// Tolerance, if it is not 0, is a larger fraction of the weight that a step may omit.
	Tolerance float64

	grid    *grid // nil if there is none
	workers []workspace
}

type workspace struct {
	single *scanner[float32]
	double *scanner[float64]
	// supports holds one support for each lane.
	supports [maxWidth]Support
}

// NewField returns the field at β, for a job with the given number of starts.
func (x *Index) NewField(ctx context.Context, beta float64, startCount, workerCount int) (*Field, error) {
	f := &Field{Index: x, Beta: x.Set.LimitBeta(beta), workers: make([]workspace, workerCount)}
	var err error
	f.grid, err = newGrid(ctx, x, f.Beta, startCount)
	return f, err
}

// SetQuery moves q to p. If p is a pattern, pattern is its index, and otherwise −1.
func (f *Field) SetQuery(q *Query, p Point, pattern int) {
	x, s := f.Index, f.Index.Set
	if q.Y == nil {
		storage := make([]float64, s.Stride()+x.SketchLength())
		q.Y, q.Sketch = storage[:s.Stride():s.Stride()], storage[s.Stride():]
	}
	p.Subtract(q.Y, x.Center)
	if q.LogSum = math.Inf(-1); pattern >= 0 {
		q.LogSum = f.Beta*(s.Depth[pattern]-s.maxDepth) + s.Prior[pattern] - s.maxPrior
	}
	f.locate(q)
}

// LogSum returns the value of Query.LogSum at a point of the given [State.Energy].
func (f *Field) LogSum(energy float64) float64 {
	if s := f.Index.Set; f.Beta > 0 {
		return -f.Beta*(energy+s.maxDepth) - s.maxPrior
	}
	return math.Inf(-1)
}

// Point returns the position of q, which is valid until q moves.
func (f *Field) Point(q *Query) Point { return Point{f.Index.Center, q.Y} }

func (f *Field) locate(q *Query) {
	f.Index.Sketch(q.Sketch, q.Y)
	q.norm, q.position = kernel.Dot(q.Y, q.Y), f.Index.locate(q.Sketch)
}

// CanEvaluate reports whether rounding allows a batch to evaluate q.
func (f *Field) CanEvaluate(q *Query) bool { return f.magnitude(q, mode{}) <= maxDoubleMagnitude }

// source returns the patterns and the β on which a mode works.
func (f *Field) source(m mode) (*Index, float64) {
	if m.onGrid {
		return f.grid.nodes, gridSharpening * f.Beta
	}
	return f.Index, f.Beta
}

// magnitude estimates the size of the terms of the logits that matter at q.
func (f *Field) magnitude(q *Query, m mode) float64 {
	index, beta := f.source(m)
	magnitude := beta*q.norm + 2*index.Set.biasRange(beta)
	if !math.IsInf(q.LogSum, -1) {
		magnitude += 2 * math.Abs(q.LogSum)
	}
	return magnitude
}

// chooseMode returns the fastest mode whose magnitude in float32 is at most singleLimit.
func (f *Field) chooseMode(q *Query, gridOK bool, singleLimit float64) mode {
	m := mode{onGrid: gridOK && f.grid.covers(q), precise: q.Precise}
	index, beta := f.source(m)
	unit := beta * index.scale * index.scale
	inRange := index.singleOK && unit < maxSingleRange && unit > 1/maxSingleRange && q.norm < maxSingleRange*index.scale*index.scale
	// Without a bound on the sum, the nearest pattern may be as far away as a typical one.
	magnitude := f.magnitude(q, m)
	if math.IsInf(q.LogSum, -1) {
		magnitude += unit
	}
	m.double = !inRange || magnitude > singleLimit
	return m
}

// A groupTask is an operation on the loaded scanner of a group. It exists for both precisions.
type groupTask struct {
	single func(s *scanner[float32], worker int, members []int) error
	double func(s *scanner[float64], worker int, members []int) error
}

// eachGroup groups the queries, whose modes are set, and runs task on each group.
// Members are indices in queries.
func (f *Field) eachGroup(ctx context.Context, queries []*Query, task groupTask) error {
	const indexBits = 28
	keys := make([]uint64, len(queries))
	for i, q := range queries {
		keys[i] = uint64(q.mode.rank())<<60 | uint64(q.position)<<indexBits | uint64(i)
	}
	slices.Sort(keys)
	order, sorted := make([]int, len(queries)), make([]*Query, len(queries))
	starts, end := []int(nil), 0
	for i, key := range keys {
		order[i] = int(key & (1<<indexBits - 1))
		if sorted[i] = queries[order[i]]; i == end || sorted[i].mode != sorted[i-1].mode {
			starts, end = append(starts, i), i+laneCount(sorted[i].mode)
		}
	}
	starts = append(starts, len(queries))
	return parallel.For(ctx, len(f.workers), len(starts)-1, func(worker, group int) error {
		from, to, w := starts[group], starts[group+1], &f.workers[worker]
		index, beta := f.source(sorted[from].mode)
		if w.single == nil {
			w.single, w.double = newScanner[float32](), newScanner[float64]()
		}
		if sorted[from].mode.double {
			w.double.load(index, beta, sorted[from:to])
			return task.double(w.double, worker, order[from:to])
		}
		w.single.load(index, beta, sorted[from:to])
		return task.single(w.single, worker, order[from:to])
	})
}

func laneCount(m mode) int {
	if m.double {
		return kernel.ActiveLanes[float64]().Width
	}
	return kernel.ActiveLanes[float32]().Width
}

// Step applies the map to each query.
func (f *Field) Step(ctx context.Context, queries []*Query) error {
	if err := f.step(ctx, queries, true); err != nil || f.grid == nil {
		return err
	}
	return f.step(ctx, slices.DeleteFunc(slices.Clone(queries), func(q *Query) bool { return !math.IsInf(q.StepError, 1) }), false)
}

func (f *Field) step(ctx context.Context, queries []*Query, gridOK bool) error {
	for _, q := range queries {
		q.mode = f.chooseMode(q, gridOK, maxSingleMagnitude)
		q.mode.double = q.mode.double || q.Precise
	}
	return f.eachGroup(ctx, queries, groupTask{
		func(s *scanner[float32], _ int, _ []int) error { s.step(f, singleEpsilon); return nil },
		func(s *scanner[float64], _ int, _ []int) error { s.step(f, numeric.Epsilon); return nil },
	})
}

// computeAverage accumulates the softmax average of values, whose rows are in the order of the tree.
// If record is not nil, it is called with the weights of each tile.
func (s *scanner[T]) computeAverage(values kernel.Table[T], columnCount int, tolerance float64, record func(positions []int32)) {
	a := &s.average
	a.reset(s.Lanes, columnCount, math.Log(tolerance/float64(s.index.Set.Count)))
	a.fixedShifts = record != nil
	for lane := range s.Width {
		a.setLowerBound(lane, s.query(lane).LogSum-s.index.logOffset)
	}
	raiseThresholds := func() {
		for lane, shift := range a.shifts {
			s.thresholds[lane] = shift + a.floor
		}
	}
	raiseThresholds()
	s.scan(func(positions []int32) {
		positions = a.add(s.logits, positions, s.maxima, values)
		raiseThresholds()
		if record != nil {
			record(positions)
		}
	})
	a.flush()
}

func (s *scanner[T]) step(f *Field, epsilon float64) {
	m, dimension, a := s.queries[0].mode, s.index.Set.Dimension, &s.average
	tolerance := max(f.Tolerance, stepTolerance)
	if m.precise {
		tolerance = preciseStepTolerance
	}
	s.computeAverage(s.keys.full, dimension, tolerance, nil)

	s.linear.vector = resized(s.linear.vector, dimension)
	step := s.linear.vector
	for lane, q := range s.queries {
		logSum := a.logSum(lane)
		q.LogSum, q.TopWeight = logSum+s.index.logOffset, math.Exp(float64(s.maxima[lane])-logSum)
		// The rounding errors of many comparable weights average out.
		magnitude := f.magnitude(q, m)
		q.StepError = epsilon*(8+2*math.Sqrt(magnitude)+magnitude*math.Sqrt(q.TopWeight)/2) + tolerance/5
		if !(magnitude <= 2*maxDoubleMagnitude) || m.onGrid && q.LogSum < f.grid.minLogSum {
			q.StepError, q.LogSum = math.Inf(1), math.Inf(-1)
			continue
		}
		a.column(step, lane, s.index.scale/a.totals[lane])
		factor := 1.0
		if m.onGrid {
			factor, q.TopWeight = gridSharpening, 0
			q.StepError += gridError * math.Exp(-q.LogSum/2)
		}
		kernel.Axpby(step, factor, step, -factor, q.Y)
		kernel.Axpby(q.Y, 1, step, 1, q.Y)
		q.StepLength = math.Sqrt(f.Beta * kernel.Dot(step, step))
		f.locate(q)
	}
}

// Clone returns a copy of q that shares no storage with it.
func (q *Query) Clone() Query {
	clone, storage := *q, slices.Concat(q.Y, q.Sketch)
	clone.Y, clone.Sketch = storage[:len(q.Y)], storage[len(q.Y):]
	return clone
}
