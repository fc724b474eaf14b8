package fixedpoint

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Round advances every active trajectory, and starts new ones.
func (s *Solver) Round(ctx context.Context) error {
	s.activate()
	const blockSize = 64
	blocks := slices.Collect(slices.Chunk(s.active, blockSize))
	err := parallel.For(ctx, s.Workers, len(blocks), func(worker, i int) error {
		for _, t := range blocks[i] {
			s.plan(t, s.refiners[worker])
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.deferCrowds()
	if err := s.stepBatch(ctx); err != nil {
		return err
	}
	if err := s.refineBatch(ctx); err != nil {
		return err
	}
	s.retire(ctx)

	s.roundCount++
	if n := len(s.histories); n >= minAnchorBatch || n > 0 && s.roundCount%anchorInterval == 0 {
		return s.addAnchors(ctx)
	}
	return ctx.Err()
}

// activate adds new trajectories.
func (s *Solver) activate() {
	limit := min(max(s.endCount/2, minActive), maxActive, max(activeEntries/s.Set.Stride(), minActive))
	recordingCount := 0
	for _, t := range s.active {
		if t.history != nil {
			recordingCount++
		}
	}
	for ; len(s.active) < limit && s.startedCount < s.StartCount; s.startedCount++ {
		t := new(trajectory)
		if n := len(s.spare); n > 0 {
			t, s.spare = s.spare[n-1], s.spare[:n-1]
		}
		// Small sets are cheap enough to be iterated in float64 to the proven balls.
		*t = trajectory{start: s.next, Query: distance.Query{Y: t.Y, Sketch: t.Sketch, Precise: s.Set.Count < distance.SmallSet}}
		if s.usesAnchors() && float64(s.startedCount) < recordedFraction*float64(s.StartCount) && recordingCount < maxRecording {
			t.history, recordingCount = new(history), recordingCount+1
		}
		s.active, s.next = append(s.active, t), (s.next+s.stride)%s.StartCount
	}
}

func (s *Solver) usesAnchors() bool {
	return s.Set.Count >= distance.SmallSet && s.StartCount > 2*minActive && s.anchorCount*s.Set.Stride() < anchorEntries
}

func (s *Solver) stepBatch(ctx context.Context) error {
	var queries []*distance.Query
	for _, t := range s.active {
		if t.action == stepInBatch {
			queries, t.previousStep = append(queries, &t.Query), t.StepLength
			if t.history != nil {
				t.history.beforeStep(&t.Query)
			}
		}
	}
	if len(queries) == 0 {
		return nil
	}
	if err := s.field.Step(ctx, queries); err != nil {
		return err
	}
	for _, t := range s.active {
		if t.action == stepInBatch && !math.IsInf(t.StepError, 1) {
			t.stepCount++
			if t.history != nil {
				t.history.afterStep(&t.Query)
			}
		}
	}
	return nil
}

// refineBatch gives trajectories to the refiners. A batch finds their supports where it can.
func (s *Solver) refineBatch(ctx context.Context) error {
	var batched, others []*trajectory
	var queries []*distance.Query
	var requests []distance.SupportRequest
	for _, t := range s.active {
		switch {
		case t.action < tryIsolated:
		case t.action == convergeFromStart || s.Set.Count < distance.SmallSet || math.IsInf(t.LogSum, -1):
			others = append(others, t)
		default:
			batched, queries, requests = append(batched, t), append(queries, &t.Query), append(requests, t.supportRequest())
		}
	}
	if len(batched) > 0 {
		err := s.field.EachSupport(ctx, queries, requests, func(worker, i int, support *distance.Support) error {
			if support == nil {
				// It takes a step, which also brings its LogSum up to date.
				batched[i].attemptedIsolated, batched[i].mustStep = true, true
				return nil
			}
			p, _ := s.position(batched[i])
			s.refiners[worker].SetSupport(p, support)
			return s.refine(ctx, batched[i], s.refiners[worker])
		})
		if err != nil {
			return err
		}
	}
	return parallel.For(ctx, s.Workers, len(others), func(worker, i int) error {
		p, pattern := s.position(others[i])
		s.refiners[worker].SetPoint(p, max(pattern, 0))
		return s.refine(ctx, others[i], s.refiners[worker])
	})
}

// retire records the ends that this round has found, and removes their trajectories.
func (s *Solver) retire(ctx context.Context) {
	before := s.endCount
	s.active = slices.DeleteFunc(s.active, func(t *trajectory) bool {
		if t.found != nil {
			t.end = s.registry.add(ctx, t.found)
		}
		if t.end == nil {
			return false
		}
		s.ends[t.start], s.spare = t.end.id, append(s.spare, t)
		s.endCount, t.end.startCount = s.endCount+1, t.end.startCount+1
		if t.end.Top == t.pattern && t.end.TopWeight > 0.5 {
			s.isolatedCount++
		}
		if s.field != nil {
			s.publish(t)
		}
		return true
	})
	if s.Progress != nil {
		s.Progress.Add(s.endCount - before)
	}
}

// publish stores the balls that let other trajectories end where t did.
func (s *Solver) publish(t *trajectory) {
	end, shared := t.end, t.end.startCount > 1 || t.hasFollowers
	if t.history != nil && t.found == nil && len(t.history.samples) > 0 {
		t.history.end, t.history.depth = end, t.depth
		s.histories = append(s.histories, t.history)
	}
	p := cmp.Or(t.found, end.FixedPoint)
	// Most isolated patterns are reached by no other start.
	needsBall := t.found != nil && t.found.Radius > 0 && (t.found.Plateau || !end.hasBall && (shared || t.found.TopWeight < isolatedWeight))
	needsAnchor := shared && p.Stable && !p.Plateau && !end.hasAnchor && p.TopWeight < isolatedWeight && s.usesAnchors()
	if !needsBall && !needsAnchor {
		return
	}
	var q distance.Query
	s.field.SetQuery(&q, p.Point, -1)
	if needsBall {
		end.hasBall = true
		s.attractors.insert(ball{p.Point, q.Sketch, p.Radius, end})
	}
	if q.LogSum = s.field.LogSum(p.Energy); needsAnchor && !math.IsInf(q.LogSum, -1) && s.field.CanEvaluate(&q) {
		end.hasAnchor = true
		s.histories = append(s.histories, &history{samples: []*sample{{query: q, direction: s.Set.NewVector()}}, end: end})
	}
}
