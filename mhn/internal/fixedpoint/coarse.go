package fixedpoint

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// A coarse trajectory joins another one whose trail passes within mergeRadius.
	mergeRadius = 0.15
	// It ends within coarseAccuracy of a fixed point, or within dominatedAccuracy if one pattern dominates it.
	coarseAccuracy, dominatedAccuracy = 0.01, 0.05
	// A step omits far less than coarseOmission of the weight, since few patterns are at the cutoff.
	coarseOmission, minCoarseStep = 0.1, 1e-4
	maxCoarseSteps                = 500
	// Above this top weight a state of an unbiased set is at the attractor of that pattern.
	coarseIsolatedWeight = 0.93
)

// A CoarseProblem estimates the basins of a quench, for searches that only need to know where to
// look. It refines nothing and merges trajectories at a fixed distance, so that it takes a few steps
// for each start, and puts about 1% of them into a neighboring basin.
type CoarseProblem struct {
	Set      *distance.Set
	Beta     float64
	Patterns []int         // the starts
	Known    []*FixedPoint // Each needs only its position and Radius.
	Workers  int           // at least 1
}

// A Basin is a set of starts that end together.
type Basin struct {
	distance.Point // near their end
	StartCount     int
	Pattern        int     // the start that has reached the point
	TopWeight      float64 // there; 0 if it is not known
	// Skipped says that rounding allowed no step, so that the point is the start.
	Skipped bool
}

// A coarseTrajectory is a start on its way. Its record is that of its trail.
type coarseTrajectory struct {
	distance.Query
	start, stepCount int
	previousStep     float64
	trail            ball // the last one, which is stored only when the trajectory has left it
	hit              *record
}

// A coarseSolver numbers its nodes with the known points first, and then the starts.
type coarseSolver struct {
	CoarseProblem
	field     *distance.Field
	balls     ballTree
	ballCount int
	leaders   []int    // for each node, one that it has joined, or itself
	ends      []*Basin // for each node that is a leader
}

// Solve returns the basins, with those of Known first, and the basin of each start.
func (p CoarseProblem) Solve(ctx context.Context) (basins []Basin, ends []int, err error) {
	index, err := p.Set.Index(ctx)
	if err != nil {
		return nil, nil, err
	}
	s := coarseSolver{CoarseProblem: p, ends: make([]*Basin, len(p.Known)+len(p.Patterns))}
	if s.field, err = index.NewField(ctx, p.Beta, len(p.Patterns), p.Workers); err != nil {
		return nil, nil, err
	}
	s.balls.rootBeta, s.field.Tolerance = math.Sqrt(s.field.Beta), coarseOmission
	for node := range s.ends {
		s.leaders = append(s.leaders, node)
	}
	for node, known := range p.Known {
		var q distance.Query
		s.field.SetQuery(&q, known.Point, -1)
		s.balls.insert(ball{known.Point, q.Sketch, known.Radius, &record{id: int32(node)}})
		s.ends[node] = &Basin{Point: known.Point}
	}
	if err := s.iterate(ctx); err != nil {
		return nil, nil, err
	}
	numbers := make([]int, len(s.ends))
	for node, end := range s.ends {
		if end != nil {
			numbers[node], basins = len(basins), append(basins, *end)
		}
	}
	for start := range p.Patterns {
		ends = append(ends, numbers[s.findLeader(len(p.Known)+start)])
		basins[ends[start]].StartCount++
	}
	return basins, ends, nil
}

func (s *coarseSolver) findLeader(node int) int {
	for s.leaders[node] != node {
		s.leaders[node] = s.leaders[s.leaders[node]]
		node = s.leaders[node]
	}
	return node
}

func (s *coarseSolver) iterate(ctx context.Context) error {
	const blockSize = 64
	var active []*coarseTrajectory
	count, stride := len(s.Patterns), goldenStride(len(s.Patterns))
	limit := min(max(count/8, 4*minActive), maxActive, max(activeEntries/s.Set.Stride(), minActive))
	for started := 0; started < count || len(active) > 0; {
		for ; started < count && len(active) < limit; started++ {
			t := &coarseTrajectory{start: int(int64(started) * int64(stride) % int64(count))}
			s.field.SetQuery(&t.Query, s.Set.PatternPoint(s.Patterns[t.start]), s.Patterns[t.start])
			active = append(active, t)
		}
		queries := make([]*distance.Query, len(active))
		for i, t := range active {
			queries[i], t.previousStep = &t.Query, t.StepLength
		}
		if err := s.field.Step(ctx, queries); err != nil {
			return err
		}
		blocks := slices.Collect(slices.Chunk(active, blockSize))
		err := parallel.For(ctx, s.Workers, len(blocks), func(_, i int) error {
			scratch := s.Set.NewVector()
			for _, t := range blocks[i] {
				t.hit = s.findBall(t, scratch)
			}
			return nil
		})
		if err != nil {
			return err
		}
		scratch := s.Set.NewVector()
		active = slices.DeleteFunc(active, func(t *coarseTrajectory) bool { return s.retire(t, scratch) })
	}
	return nil
}

func (s *coarseSolver) findBall(t *coarseTrajectory, scratch []float64) *record {
	search := ballSearch{point: s.field.Point(&t.Query), sketch: t.Sketch, scratch: scratch}
	s.balls.find(&search)
	return search.end
}

// retire records the last step of t, and reports whether it has ended.
func (s *coarseSolver) retire(t *coarseTrajectory, scratch []float64) bool {
	node := len(s.Known) + t.start
	t.stepCount++
	converged := t.hasConverged(s.Set.Biased)
	if converged && t.hit == nil {
		t.hit = s.findBall(t, scratch) // Another may have ended here in this round.
	}
	if t.hit != nil && s.findLeader(int(t.hit.id)) != node {
		s.leaders[node] = s.findLeader(int(t.hit.id))
		return true
	}
	if !converged && (t.TopWeight > dominantWeight || t.trail.end != nil && s.field.Beta*t.trail.center.Difference(scratch, s.field.Point(&t.Query)) < mergeRadius*mergeRadius) {
		return false
	}
	if t.trail.end != nil && s.ballCount*s.Set.Stride() < anchorEntries {
		s.balls.insert(t.trail)
		s.ballCount++
	}
	position := t.Clone()
	t.trail = ball{s.field.Point(&position), position.Sketch, mergeRadius, &record{id: int32(node)}}
	if converged {
		s.ends[node] = &Basin{Point: t.trail.center, Pattern: s.Patterns[t.start], TopWeight: t.TopWeight, Skipped: math.IsInf(t.StepError, 1)}
		if s.Set.Biased || t.TopWeight < coarseIsolatedWeight {
			s.balls.insert(t.trail)
		}
	}
	return converged
}

func (t *coarseTrajectory) hasConverged(isBiased bool) bool {
	accuracy, ratio := coarseAccuracy, t.StepLength/t.previousStep
	if t.TopWeight > dominantWeight {
		accuracy = dominatedAccuracy
	}
	// A long step that ends near a slow valley is followed by a far shorter one, which is no convergence.
	remaining := max(remainingDistance(t.StepLength*ratio, ratio), stallRatio*t.StepLength*(1-t.TopWeight))
	return remaining < accuracy || t.StepLength < minCoarseStep || math.IsInf(t.StepError, 1) || t.stepCount >= maxCoarseSteps || !isBiased && t.TopWeight > coarseIsolatedWeight
}
