package distance

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/assocmem/assocmem/internal/numeric"
)

// batchEntries bounds the coordinates of the queries in one batch of a longer job.
const batchEntries = 1 << 20

// NearestDistances returns the distance from each pattern to its nearest neighbor, in the units of
// the patterns. It needs at least two patterns.
func (s *Set) NearestDistances(ctx context.Context, workerCount int) ([]float64, error) {
	if s.Biased {
		zeros := make([]float64, s.Count)
		s = s.WithBias(zeros, zeros)
	}
	index, err := s.Index(ctx)
	if err != nil {
		return nil, err
	}
	// At this β a logit is −½ the squared distance in units of the scale.
	f := &Field{Index: index, Beta: 1 / (index.scale * index.scale), workers: make([]workspace, workerCount)}
	nearest, queries := make([]float64, s.Count), f.newQueries(s.Count)
	for patterns := range slices.Chunk(index.order, len(queries)) {
		for i, pattern := range patterns {
			f.SetQuery(queries[i], s.PatternPoint(int(pattern)), int(pattern))
			// In few dimensions neighbors are too close for float32 to rank.
			queries[i].mode = mode{double: !index.singleOK || index.axes == nil || f.magnitude(queries[i], mode{}) > maxSingleMagnitude}
		}
		err := f.eachGroup(ctx, queries[:len(patterns)], groupTask{
			func(s *scanner[float32], _ int, members []int) error {
				s.findNearest(nearest, patterns, members, singleEpsilon)
				return nil
			},
			func(s *scanner[float64], _ int, members []int) error {
				s.findNearest(nearest, patterns, members, numeric.Epsilon)
				return nil
			},
		})
		if err != nil {
			return nil, err
		}
	}
	return nearest, nil
}

// newQueries returns the queries for one batch of a job with count of them.
func (f *Field) newQueries(count int) []*Query {
	const maxBatchSize = 8192
	queries := make([]*Query, min(count, maxBatchSize, batchEntries/f.Index.Set.Stride()+maxWidth))
	for i := range queries {
		queries[i] = new(Query)
	}
	return queries
}

// findNearest computes in float64 each distance whose logit is within rounding of the best so far.
func (s *scanner[T]) findNearest(nearest []float64, patterns []int32, members []int, epsilon float64) {
	set, scratch := s.index.Set, s.index.Set.NewVector()
	roundoff := epsilon * (8 + float64(set.Dimension))
	var best [maxWidth]float64
	for lane := range s.Width {
		if best[lane] = math.Inf(1); lane >= len(members) {
			s.thresholds[lane] = -lowestLogit
		}
	}
	var unused [tileSize]int32
	s.scan(func(positions []int32) {
		s.Select(unused[:], s.masks, s.logits, positions, s.thresholds)
		for i, position := range positions {
			for mask := s.masks[i]; mask != 0; mask &= mask - 1 {
				lane := bits.TrailingZeros32(mask)
				own, other := int(patterns[members[lane]]), int(s.index.order[position])
				if own == other || s.logits[i*s.Width+lane] < s.thresholds[lane] {
					continue
				}
				best[lane] = min(best[lane], set.PatternPoint(own).Difference(scratch, set.PatternPoint(other)))
				s.thresholds[lane] = T(-s.beta * (best[lane]/2 + roundoff*(s.queries[lane].norm+best[lane])))
				if best[lane] == 0 {
					s.thresholds[lane] = -lowestLogit
				}
			}
		}
	})
	for lane, member := range members {
		nearest[patterns[member]] = math.Sqrt(best[lane])
	}
}
