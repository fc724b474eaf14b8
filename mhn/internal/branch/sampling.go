package branch

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// A sample has expectedHits starts in a basin of the minimum size, and at least minSampleSize in all.
	expectedHits, minSampleSize = 12, 1000
	// An attractor is followed if its hits fall short of those by at most hitSigmas standard
	// deviations, or by the fraction gridLoss, since its basin may be largest between two values of β.
	hitSigmas, gridLoss = 2.1, 0.2
	// These are the steps in log β above and below β = 1/tr C.
	fineGridStep, coarseGridStep = 0.18, 0.7
	// The grid ends after maxEmptySteps values of β with no large basin that can still change.
	maxEmptySteps = 4
	// The members of a basin are looked for among neighborhoodFactor times as many nearest patterns.
	neighborhoodFactor = 2.5
)

// A Join is the highest β at which a pattern was seen to converge to a path.
type Join struct {
	Path int
	Beta float64
}

// A StartSample is a set of patterns that finds the basins of some minimum size.
type StartSample struct {
	Patterns []int
	// ExpectedHits of them reach a basin of that size. An attractor that fewer than MinHits reach is surely smaller.
	ExpectedHits, MinHits int
	weight                float64 // the number of patterns that each stands for
}

// NewStartSample returns a pseudo-random sample of count patterns.
func NewStartSample(count, minSize int) StartSample {
	size := min(max(expectedHits*count/minSize, minSampleSize), count)
	patterns := rand.New(rand.NewPCG(1, 1)).Perm(count)[:size]
	slices.Sort(patterns)
	fraction := float64(size) / float64(count)
	hits := fraction * float64(minSize)
	minHits := min(hits*(1-gridLoss), hits-hitSigmas*math.Sqrt(hits*(1-fraction)))
	return StartSample{patterns, int(math.Round(hits)), max(int(math.Ceil(minHits)), 2), 1 / fraction}
}

// A gridPoint holds the estimated size of the basin of each path at one β.
type gridPoint struct {
	beta  float64
	sizes map[int]float64
}

// FindLarge follows the attractors that about minSize patterns or more reach on a grid of β, and
// their ancestors. It adds K + 2 to Progress.
func (s Search) FindLarge(ctx context.Context, minSize int) (Result, error) {
	r, err := s.newSearcher(ctx)
	if err != nil {
		return Result{}, err
	}
	r.Joins = slices.Repeat([]Join{{Path: -1}}, s.Set.Count)
	sample := NewStartSample(s.Set.Count, minSize)
	grid, err := r.scanGrid(ctx, sample)
	if err != nil {
		return Result{}, err
	}
	s.Progress.Add(1)
	if err := r.findJoins(ctx, grid, sample); err != nil {
		return Result{}, err
	}
	r.prune(grid, minSize)
	s.Progress.Add(1)
	return r.Result, r.findMemorization(ctx)
}

// scanGrid quenches the sample at increasing β, and follows the attractors that enough of it reach.
func (s *searcher) scanGrid(ctx context.Context, sample StartSample) (grid []gridPoint, err error) {
	starts, variance := sample.Patterns, kernel.Sum(s.Set.Norms)/float64(s.Set.Count)
	beta := 1.0
	if s.Set.Radius2 > 0 {
		beta = uniqueProduct / s.Set.Radius2
	}
	// The root is followed whatever its size.
	minHits := 1
	for emptySteps := 0; emptySteps < maxEmptySteps && s.Set.LimitBeta(beta) == beta; minHits = sample.MinHits {
		ends, err := s.classify(ctx, beta, starts, minHits)
		if err != nil {
			return nil, err
		}
		point, remaining := gridPoint{beta, map[int]float64{}}, []int(nil)
		emptySteps++
		for i, end := range ends {
			if end.path >= 0 {
				point.sizes[end.path] += sample.weight
				s.Joins[starts[i]] = Join{end.path, beta}
			}
			if end.StartCount >= sample.MinHits && (end.path < 0 || !s.Paths[end.path].isFinalAt(beta)) {
				emptySteps = 0
			}
			// A pattern that has an attractor to itself keeps it at every higher β.
			if end.path >= 0 || end.StartCount > 1 || end.TopWeight < dominantWeight || s.Set.Biased {
				remaining = append(remaining, starts[i])
			}
		}
		step := fineGridStep
		if beta*variance*math.Exp(coarseGridStep) < 1 {
			step = coarseGridStep
		}
		grid, starts, beta = append(grid, point), remaining, beta*math.Exp(step)
	}
	return grid, nil
}

// findJoins quenches the patterns outside the sample at decreasing β, each until it reaches a path.
func (s *searcher) findJoins(ctx context.Context, grid []gridPoint, sample StartSample) error {
	remainingCount, isolatedAbove := s.Set.Count, slices.Repeat([]float64{math.Inf(1)}, s.Set.Count)
	for i, point := range slices.Backward(grid) {
		isStart := slices.Repeat([]bool{i == 0}, s.Set.Count)
		for path, size := range point.sizes {
			if size >= sample.weight*float64(sample.MinHits)/2 && len(sample.Patterns) < s.Set.Count {
				s.markNeighborhood(isStart, s.Paths[path], point.beta, size)
			}
		}
		var starts []int
		unjoinedCount := 0
		for pattern, join := range s.Joins {
			if join.Beta < point.beta {
				unjoinedCount++
			}
			if join.Beta < point.beta && isStart[pattern] && (point.beta < isolatedAbove[pattern] || i == 0) {
				starts = append(starts, pattern)
			}
		}
		s.Progress.Add(remainingCount - unjoinedCount)
		remainingCount = unjoinedCount
		ends, err := s.classify(ctx, point.beta, starts, math.MaxInt)
		if err != nil {
			return err
		}
		for j, end := range ends {
			if end.path >= 0 {
				s.Joins[starts[j]] = Join{end.path, point.beta}
			} else if end.StartCount == 1 && !s.Set.Biased {
				isolatedAbove[starts[j]] = point.beta * s.estimateIsolatedRange(end.TopWeight)
			}
		}
	}
	s.Progress.Add(remainingCount)
	return nil
}

// estimateIsolatedRange returns a factor by which β can decrease before a pattern of the given weight
// loses its attractor. By Hölder's inequality the logarithm of the mean weight of the other
// patterns shrinks no faster than β.
func (s *searcher) estimateIsolatedRange(topWeight float64) float64 {
	// The other patterns have about foldOdds of its weight at the fold. Float32 resolves minOdds.
	const foldOdds, minOdds = 0.1, 1e-4
	count, odds := float64(s.Set.Count), max(1/topWeight-1, minOdds)
	return math.Log(foldOdds/count) / math.Log(min(odds, foldOdds)/count)
}

// markNeighborhood marks the patterns that may be in a basin of about the given size.
func (s *searcher) markNeighborhood(marks []bool, p *Path, beta, size float64) {
	const quantileSampleSize = 100 // patterns above the threshold, from which it is estimated
	x, logits := s.Set.NewVector(), make([]float64, s.Set.Count)
	position := p.locate(math.Log(beta)).position(x)
	kernel.Axpby(x, 1, position.Base, 1, position.Offset)
	s.Set.Logits(logits, s.Set.SquaredDistances(x), beta)
	count := int(neighborhoodFactor * size)
	stride, sampled := max(count/quantileSampleSize, 1), []float64(nil)
	for i := 0; i < len(logits); i += stride {
		sampled = append(sampled, logits[i])
	}
	threshold := math.Inf(-1)
	if rank := len(sampled) - 1 - count/stride; rank > 0 {
		slices.Sort(sampled)
		threshold = sampled[rank]
	}
	for pattern, logit := range logits {
		marks[pattern] = marks[pattern] || logit >= threshold
	}
}

// prune removes the paths that a sampling error has let in: those whose basin was never estimated at
// nearly minSize, and that fewer patterns have joined.
func (s *searcher) prune(grid []gridPoint, minSize int) {
	isKept, sizes := make([]bool, len(s.Paths)), make([]int, len(s.Paths))
	keep := func(path int) {
		for ; path >= 0 && !isKept[path]; path = s.Parents[path] {
			isKept[path] = true
		}
	}
	for _, join := range s.Joins {
		for path := join.Path; path >= 0; path = s.Parents[path] {
			sizes[path]++
		}
	}
	for i, point := range grid {
		for path, size := range point.sizes {
			if i == 0 || max(size, float64(sizes[path])) >= (1-gridLoss)*float64(minSize) {
				keep(path)
			}
		}
	}
	for pattern := range s.Joins {
		for join := &s.Joins[pattern]; join.Path >= 0 && !isKept[join.Path]; {
			*join = Join{s.Parents[join.Path], s.Paths[join.Path].Birth()}
		}
	}
	s.keepPaths(isKept)
}

// keepPaths removes the other paths, and renumbers the references to those that are left.
func (r *Result) keepPaths(isKept []bool) {
	numbers, count := map[int]int{}, 0
	for path, kept := range isKept {
		if kept {
			r.Paths[count], r.Parents[count] = r.Paths[path], r.Parents[path]
			count++
			numbers[path] = count // offset by 1, so that an absent one becomes −1
		}
	}
	r.Paths, r.Parents = r.Paths[:count], r.Parents[:count]
	for i, parent := range r.Parents {
		r.Parents[i] = numbers[parent] - 1
	}
	for pattern, own := range r.Own {
		r.Own[pattern], r.Joins[pattern].Path = numbers[own]-1, numbers[r.Joins[pattern].Path]-1
	}
}
