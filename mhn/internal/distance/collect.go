package distance

import (
	"context"
	"math"
	"math/bits"
)

// maxSelectionMagnitude keeps the error of a float32 logit near 0.01, which is enough to rank it.
const maxSelectionMagnitude = 3e4

const (
	// A support keeps the patterns above a cutoff. Below it the weights are summed, down to a floor
	// that is cutoffMargin lower, since their count times the cutoff would overestimate them many times.
	cutoffMargin = 5
	// floorFraction of the tolerance is for all that is below the floor.
	floorFraction = 0.3
	// sumRoundoff bounds the relative error of a float32 sum of clamped weights.
	sumRoundoff = 1e-4
	// These are the limits of a limited request. Above maxDenseLeak a state takes several steps,
	// which on a support of more than denseFraction of the set are cheaper in a batch.
	maxLeak, maxDenseLeak, denseFraction = 0.5, 0.05, 0.2
)

// A SupportRequest says which support of a query is needed.
type SupportRequest struct {
	// Tolerance is about the weight that the support may omit.
	Tolerance float64
	// Limited requests a support only if the query's LogSum is the logit of a pattern that holds most
	// of the weight. The search is abandoned if the other patterns add more than maxLeak times that,
	// or more than maxDenseLeak while the support is a large part of the set.
	Limited bool
}

// EachSupport finds the support of each query, and calls visit with it from the given worker.
// The support is valid during the call. It is nil if the search was abandoned, as it also is if
// some logit exceeds the query's LogSum by more than 1.
func (f *Field) EachSupport(ctx context.Context, queries []*Query, requests []SupportRequest, visit func(worker, i int, support *Support) error) error {
	for _, q := range queries {
		q.mode = f.chooseMode(q, false, maxSelectionMagnitude)
		q.mode.precise = false
	}
	visitGroup := func(worker int, members []int, abandoned uint32) error {
		for lane, i := range members {
			support := &f.workers[worker].supports[lane]
			if abandoned>>lane&1 != 0 {
				support = nil
			}
			if err := visit(worker, i, support); err != nil {
				return err
			}
		}
		return nil
	}
	return f.eachGroup(ctx, queries, groupTask{
		func(s *scanner[float32], worker int, members []int) error {
			return visitGroup(worker, members, s.collectSupports(&f.workers[worker].supports, requests, members))
		},
		func(s *scanner[float64], worker int, members []int) error {
			return visitGroup(worker, members, s.collectSupports(&f.workers[worker].supports, requests, members))
		},
	})
}

// collectSupports returns a bit for each lane whose search it has abandoned.
func (s *scanner[T]) collectSupports(supports *[maxWidth]Support, requests []SupportRequest, members []int) (abandoned uint32) {
	// The bands start at headroom above LogSum. Logits more than leakRange below it add too little to count.
	const headroom, leakRange = 1, 10
	count, bandMiddle := float64(s.index.Set.Count), math.Exp(headroom-bandWidth/2)
	var references, cutoffs, best, clampedSums, partialSums [maxWidth]T
	for lane := range s.Width {
		s.thresholds[lane], cutoffs[lane], best[lane] = -lowestLogit, -lowestLogit, lowestLogit
		if lane < len(members) {
			logSum := s.queries[lane].LogSum
			floor := logSum + math.Log(floorFraction*requests[members[lane]].Tolerance/count)
			references[lane], s.thresholds[lane], cutoffs[lane] = T(logSum+headroom), T(floor), T(floor+cutoffMargin)
			supports[lane].reset()
		}
	}
	var unused [tileSize]int32
	s.scan(func(positions []int32) {
		s.Select(unused[:], s.masks, s.logits, positions, cutoffs[:])
		for i, position := range positions {
			pattern, logits := s.index.order[position], s.logits[i*s.Width:][:s.Width]
			for mask := s.masks[i]; mask != 0; mask &= mask - 1 {
				lane := bits.TrailingZeros32(mask) % maxWidth
				logit := logits[lane]
				supports[lane].add(pattern, float64(references[lane]-logit))
				if logit > best[lane] {
					best[lane], supports[lane].top = logit, int(pattern)
				}
			}
		}
		clear(partialSums[:])
		s.Exp(s.logits, positions, cutoffs[:], -cutoffMargin, partialSums[:])
		for lane, member := range members {
			clampedSums[lane] += partialSums[lane]
			leak := 0.0
			for band := 1; requests[member].Limited && band < leakRange/bandWidth; band++ {
				leak += float64(len(supports[lane].bands[band])) * bandWeights[band]
			}
			leak = leak*bandMiddle + float64(len(supports[lane].bands[0])-1)
			dense := float64(clampedSums[lane]) > denseFraction*count
			if s.maxima[lane] > references[lane] || requests[member].Limited && (leak > maxLeak || dense && leak > maxDenseLeak) {
				s.thresholds[lane], cutoffs[lane], abandoned = -lowestLogit, -lowestLogit, abandoned|1<<lane
			}
		}
	})
	for lane := range members {
		support := &supports[lane]
		support.reference, support.floor = float64(references[lane]-best[lane]), float64(s.thresholds[lane]-best[lane])
		// Each kept pattern has added 1 to the sum of clamped weights.
		below := float64(clampedSums[lane])*(1+sumRoundoff) - float64(support.count())
		support.omittedMass = (max(below, 0)*math.Exp(cutoffMargin) + count) * math.Exp(support.floor)
		if best[lane] == lowestLogit {
			abandoned |= 1 << lane
		}
	}
	return abandoned
}
