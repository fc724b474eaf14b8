package branch

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

const (
	// The number of probes is probeWork/K, within these limits.
	probeWork, minProbeCount, maxProbeCount = 4000, 10, 100
	// The lowest probes lie up to probeExtension below the first event, in log β.
	probeExtension = 0.3
	// Below the median event, where events are sparse, further probes lie probeStep apart in log β.
	probeStep = 0.19
	// Closer to an event than minProbeGap, attractors could not be distinguished.
	minProbeGap = 10 * minOvershoot
	// A pattern whose descent has followed a valley for more than maxProbeFlow is not a start of the
	// probes. It would repeat that descent, in far shorter steps.
	maxProbeFlow = 2
	// A coarse quench ends a start within coarseRadiusFactor capture radii of a path.
	coarseRadiusFactor = 3
	// A coarse basin of minCheckedHits starts or more may be that of a path with a tiny capture radius.
	minCheckedHits = 5
	// Below minBatchEntries coordinates in one step of all starts, setting up a batch costs more than single descents.
	minBatchEntries = 10000
)

// probe quenches at quantiles of the known events and on a grid, to find attractors that no branch leads to.
func (s *searcher) probe(ctx context.Context) error {
	for _, beta := range append(s.chooseProbes(), s.Probes...) {
		var starts []int
		for pattern, own := range s.Own {
			// A pattern whose own attractor is alive converges to it, as a rule.
			if own < 0 || !s.Paths[own].Lives(beta) && s.flowLengths[own] < maxProbeFlow && s.Paths[own].Born.Kind != Plateau {
				starts = append(starts, pattern)
			}
		}
		if _, err := s.classify(ctx, beta, starts, 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *searcher) chooseProbes() (betas []float64) {
	var events []float64
	for _, p := range s.Paths {
		for _, event := range []*Event{p.Born, p.Lost} {
			if event != nil {
				events = append(events, math.Log(event.Beta))
			}
		}
	}
	if len(events) == 0 {
		return nil
	}
	events = append(events, slices.Min(events)-probeExtension)
	slices.Sort(events)
	for logBeta := events[0]; logBeta < events[len(events)/2] && len(betas) < maxProbeCount/2; logBeta += probeStep {
		i, _ := slices.BinarySearch(events, logBeta)
		if i > 0 && min(events[i]-logBeta, logBeta-events[i-1]) >= minProbeGap {
			betas = append(betas, math.Exp(logBeta))
		}
	}
	count := min(max(probeWork/s.Set.Count, minProbeCount), maxProbeCount)
	for i := range count {
		gap, fraction := math.Modf((float64(i) + 0.5) / float64(count) * float64(len(events)-1))
		low, high := events[int(gap)], events[int(gap)+1]
		if min(fraction, 1-fraction)*(high-low) >= minProbeGap {
			betas = append(betas, math.Exp(low+fraction*(high-low)))
		}
	}
	return betas
}

// A startEnd describes the basin in which a start lies.
type startEnd struct {
	fixedpoint.Basin
	path int // −1 if it is not on a known one
}

// classify estimates where some patterns converge at β. It follows the new attractors that minHits
// of them reach, and those that they lead to.
func (s *searcher) classify(ctx context.Context, beta float64, starts []int, minHits int) ([]startEnd, error) {
	if len(starts) == 0 {
		return nil, nil
	}
	basins, ends, paths, err := s.findBasins(ctx, beta, starts, minHits)
	if err != nil {
		return nil, err
	}
	others := basins[len(paths):]
	observations, captured := make([]observation, len(others)), slices.Repeat([]int{-1}, len(others))
	err = s.each(ctx, len(others), func(t *Tracker, i int) error {
		b := others[i]
		// A lone start that its pattern dominates is at that pattern's attractor, or at its ghost.
		isLone := b.StartCount == 1 && b.TopWeight > dominantWeight && !s.Set.Biased && len(s.Paths) > 0
		if (isLone || b.StartCount < min(minHits, minCheckedHits)) && !b.Skipped {
			return nil
		}
		found, err := t.descend(ctx, exit{Point: b.Point, top: b.Pattern}, beta, s.Paths)
		captured[i], observations[i] = found.path, observation{found.attractor, beta, b.StartCount < minHits && (!b.Skipped || minHits == math.MaxInt)}
		return err
	})
	if err != nil {
		return nil, err
	}
	identified, err := s.identify(ctx, observations)
	if err != nil {
		return nil, err
	}
	for i := range others {
		paths = append(paths, max(captured[i], identified[i]))
	}
	startEnds := make([]startEnd, len(starts))
	for i, end := range ends {
		startEnds[i] = startEnd{basins[end], paths[end]}
	}
	return startEnds, s.resolveExits(ctx)
}

// findBasins returns the result of a coarse quench, whose first basins are those of the listed paths.
func (s *searcher) findBasins(ctx context.Context, beta float64, starts []int, minHits int) (basins []fixedpoint.Basin, ends, paths []int, err error) {
	if minHits == 1 && len(starts)*s.Set.Count*s.Set.Stride() < minBatchEntries {
		for i, pattern := range starts {
			basins, ends = append(basins, fixedpoint.Basin{Point: s.Set.PatternPoint(pattern), StartCount: 1, Pattern: pattern}), append(ends, i)
		}
		return basins, ends, nil, nil
	}
	problem := fixedpoint.CoarseProblem{Set: s.Set, Beta: beta, Patterns: starts, Workers: s.Workers}
	t := s.trackers[0]
	t.SetBeta(beta)
	for i, p := range s.Paths {
		if p.Lives(beta) {
			at := p.locate(math.Log(beta))
			point := &fixedpoint.FixedPoint{Point: at.position(s.Set.NewVector()), Radius: coarseRadiusFactor * t.captureRadius(at)}
			problem.Known, paths = append(problem.Known, point), append(paths, i)
		}
	}
	basins, ends, err = problem.Solve(ctx)
	return basins, ends, paths, err
}
