package fixedpoint

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// With fewer starts than minBatchStarts, a batch would leave most of its lanes empty.
	minBatchStarts = 4
	// A start can merge only with trajectories that have finished, so the number of active ones
	// grows with those, between these limits.
	minActive, maxActive = 128, 8192
	// activeEntries and anchorEntries bound the numbers that active trajectories and anchors hold.
	activeEntries, anchorEntries = 1 << 22, 1 << 23
	// recordedFraction of the starts leave anchors. More would save too few steps to repay their gains.
	recordedFraction = 0.04
	// maxRecording bounds the trajectories that keep a history at one time.
	maxRecording = 1024
	// anchorInterval rounds at most pass before queued histories become anchors, though too few to fill a batch.
	anchorInterval, minAnchorBatch = 4, 16
)

// A Problem is a set of starts at one β.
type Problem struct {
	Set        *distance.Set
	Beta       float64
	StartCount int
	// Start returns start i, and its pattern if it is one and −1 otherwise. It is called concurrently.
	// If it is nil, the starts are the patterns.
	Start func(i int) (p distance.Point, pattern int)

	// Known lists fixed points that come first in the result, whether or not a start reaches them.
	// Each needs only its position, PositionError, Top, Energy and Plateau.
	Known []*FixedPoint

	Workers  int               // at least 1
	Progress *parallel.Counter // may be nil
}

// A Result says where each start ends.
type Result struct {
	Points []*FixedPoint // Known, then the others in the order of the first start that reaches each
	Ends   []int
}

// A Solver advances a Problem in rounds. In each round every active trajectory takes one step in
// a batch, or is given to a Refiner. Rounds do not depend on the number of workers.
type Solver struct {
	Problem
	field    *distance.Field // nil if there are too few starts
	refiners []*Refiner
	registry *registry

	attractors, anchors ballTree
	anchorCount         int
	histories           []*history // of finished trajectories, waiting for their gains

	active, spare          []*trajectory
	stride, next           int // of the pseudo-random order of the starts
	startedCount, endCount int
	isolatedCount          int // starts that ended on their own pattern
	roundCount             int
	ends                   []int32
}

// Solve returns the ends of all starts.
func (p Problem) Solve(ctx context.Context) (Result, error) {
	s, err := p.NewSolver(ctx)
	for err == nil && !s.Done() {
		err = s.Round(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	return s.Result(), nil
}

// NewSolver returns a solver that has not started.
func (p Problem) NewSolver(ctx context.Context) (*Solver, error) {
	s := &Solver{Problem: p, ends: make([]int32, p.StartCount), stride: goldenStride(p.StartCount)}
	if s.Start == nil {
		s.Start = func(i int) (distance.Point, int) { return p.Set.PatternPoint(i), i }
	}
	var index *distance.Index
	if p.StartCount >= minBatchStarts {
		var err error
		if index, err = p.Set.Index(ctx); err != nil {
			return nil, err
		}
		if s.field, err = index.NewField(ctx, p.Beta, p.StartCount, p.Workers); err != nil {
			return nil, err
		}
	}
	for range p.Workers {
		s.refiners = append(s.refiners, NewRefiner(p.Set, p.Beta, index))
	}
	s.registry = newRegistry(s.refiners[0])
	for _, known := range p.Known {
		s.registry.addKnown(known)
	}
	s.attractors.rootBeta = math.Sqrt(s.refiners[0].Beta)
	s.anchors.rootBeta = s.attractors.rootBeta
	return s, nil
}

// goldenStride returns a stride that visits all n starts, such that any first few are spread evenly.
func goldenStride(n int) int {
	for stride := int(float64(n)/math.Phi) + 1; ; stride++ {
		a, b := stride, n
		for b != 0 {
			a, b = b, a%b
		}
		if a == 1 || n == 0 {
			return stride
		}
	}
}

// Done reports whether all starts have ended.
func (s *Solver) Done() bool { return s.endCount == s.StartCount }

// EndCount returns the number of starts that have ended.
func (s *Solver) EndCount() int { return s.endCount }

// Result returns the ends, once the solver is done.
func (s *Solver) Result() Result {
	result, position := Result{slices.Clone(s.Known), make([]int, len(s.ends))}, make([]int, len(s.registry.records))
	for id := range s.Known {
		position[id] = id + 1
	}
	for start, id := range s.ends {
		if position[id] == 0 {
			result.Points = append(result.Points, s.registry.records[id].FixedPoint)
			position[id] = len(result.Points)
		}
		result.Ends[start] = position[id] - 1
	}
	return result
}

// MinPointCount returns a number of distinct fixed points that the result is almost sure to reach,
// judged from the starts so far, which are an even sample of all.
func (s *Solver) MinPointCount() float64 {
	const sigmas = 4
	found := float64(len(s.registry.records))
	if s.Done() || s.startedCount == 0 {
		return found
	}
	var counts [3]float64 // of the points that one start, and two starts, have reached
	for _, r := range s.registry.records[len(s.Known):] {
		if r.startCount < len(counts) {
			counts[r.startCount]++
		}
	}
	lowerBound := func(count float64) float64 { return max(count-sigmas*math.Sqrt(count), 0) }
	growth := float64(s.StartCount-s.startedCount) / float64(s.startedCount)
	// Chao's lower bound on the number of unseen points, of which the remaining starts find a part.
	singles := lowerBound(counts[1] - float64(len(s.active)))
	unseen := singles * singles / (2 * (counts[2] + sigmas*math.Sqrt(counts[2]) + sigmas))
	estimate := found
	if unseen > 0 {
		estimate -= unseen * math.Expm1(-growth*singles/unseen)
	}
	// Starts that end on their own patterns cannot share a point.
	return max(estimate, lowerBound(float64(s.isolatedCount))*(1+growth))
}
