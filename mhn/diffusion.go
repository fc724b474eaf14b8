package mhn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/internal/parallel"
)

// Memorization returns the noise level below which an ideal diffusion model has a mode of its own
// for a sample. For noisy data αξ + σz the ideal denoiser is the [Euclidean] map at β = α²/σ². The
// level is the largest σ/α at which the sample's branch exists and gives half of its weight to the
// sample and its copies. It is +Inf if they hold that much at every β.
//
// Ok is false if the tree has no branch for the sample, or if it was stored by the first release
// and has not been through [Tree.Attach].
func (t Tree) Memorization(pattern int) (noise float64, ok bool) {
	if _, ok := t.Birth(pattern); !ok || t.Branches[t.Own[pattern]].Memorized == nil {
		return 0, false
	}
	return 1 / math.Sqrt(*t.Branches[t.Own[pattern]].Memorized), true
}

// Speciation returns the noise level σ/α = 1/√β of the first split of the tree into two groups of at
// least minSize patterns each. With a minSize of 1 that is often the birth of an outlier.
// Ok is false if there is no such split.
func (t Tree) Speciation(minSize int) (noise float64, ok bool) {
	d := t.Dendrogram()
	for _, m := range slices.Backward(d.Merges) {
		isSplit := m.Height > 0 && !math.IsInf(m.Height, 1)
		if isSplit && min(d.sizeOf(m.Left, len(t.Own)), d.sizeOf(m.Right, len(t.Own))) >= max(minSize, t.MinSize) {
			return m.Height, true
		}
	}
	return 0, false
}

// Collapse is the noise level below which noisy samples are identified with their sources: the σ at
// which, for a uniformly drawn pattern ξ and standard normal z,
//
//	P(no other pattern is nearer than ξ to ξ + σz) = ½.
//
// Copies of ξ count as ξ, and biases are ignored.
type Collapse struct {
	Network *Network
	Samples int // The number of draws; 0 means 2000.
	Seed    uint64

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts draws.
}

// A CollapseResult holds the noise level of a [Collapse], in the sense of σ/α.
type CollapseResult struct {
	Noise  float64 // +Inf if half of the draws are identified at any noise, as with two patterns.
	StdErr float64
	// Thresholds holds for each draw, in increasing order, the σ up to which it is identified.
	Thresholds []float64
}

// Solve computes the threshold of each draw exactly, in one pass over the patterns, and returns their median.
func (c Collapse) Solve(ctx context.Context) (CollapseResult, error) {
	const defaultSamples, maxSamples = 2000, 1 << 28
	workerCount, err := resolveWorkers(c.Workers)
	if err = cmp.Or(c.Network.check(), err, input.OptionalCount("Samples", c.Samples, maxSamples)); err != nil {
		return CollapseResult{}, err
	}
	set, thresholds := c.Network.set, make([]float64, cmp.Or(c.Samples, defaultSamples))
	counter := parallel.NewCounter(len(thresholds), c.Progress)
	err = parallel.For(ctx, workerCount, len(thresholds), func(_, i int) error {
		random, noise := rand.New(rand.NewPCG(c.Seed, uint64(i))), set.NewVector()
		for j := range set.Dimension {
			noise[j] = random.NormFloat64()
		}
		// The pattern at ξ + d is nearer from σ = |d|²/(2 d·z) on.
		dots, squares := set.Project(set.Row(random.IntN(set.Count)), noise)
		thresholds[i] = math.Inf(1)
		for other, dot := range dots {
			if dot > 0 && squares[other] < 2*dot*thresholds[i] {
				thresholds[i] = squares[other] / (2 * dot)
			}
		}
		counter.Add(1)
		return nil
	})
	if err != nil {
		return CollapseResult{}, err
	}
	slices.Sort(thresholds)
	// The rank of the median has the standard deviation √n/2.
	middle, deviation := len(thresholds)/2, int(math.Ceil(math.Sqrt(float64(len(thresholds)))/2))
	result := CollapseResult{Noise: thresholds[middle], StdErr: math.Inf(1), Thresholds: thresholds}
	if middle >= deviation && middle+deviation < len(thresholds) && !math.IsInf(result.Noise, 1) {
		result.StdErr = (thresholds[middle+deviation] - thresholds[middle-deviation]) / 2
	}
	return result, nil
}

// A NoiseSchedule gives the noisy data αξ + σz of a diffusion model at a time t in [0, 1].
// The noise level σ/α must increase with t.
type NoiseSchedule func(t float64) (alpha, sigma float64)

// LinearSchedule returns the variance-preserving schedule whose rate increases linearly from first to last:
//
//	α² = 1 − σ² = exp(−first·t − (last − first)t²/2).
//
// With 0.1 and 20 it is the continuous form of the usual 1000 steps from 1e-4 to 0.02.
func LinearSchedule(first, last float64) NoiseSchedule {
	return func(t float64) (alpha, sigma float64) {
		integral := t * (first + (last-first)*t/2)
		return math.Exp(-integral / 2), math.Sqrt(-math.Expm1(-integral))
	}
}

// Time returns the t at which σ/α equals noise. If the schedule does not reach that level, the
// error wraps [assocmem.ErrNoSolution].
func (s NoiseSchedule) Time(noise float64) (float64, error) {
	if s == nil || !(noise >= 0) {
		return 0, input.Errorf("noise is %v, expected a schedule and noise ≥ 0", noise)
	}
	excess := func(t float64) (float64, error) {
		alpha, sigma := s(t)
		if !(alpha >= 0 && sigma >= 0) {
			return 0, input.Errorf("the schedule has α = %v and σ = %v at t = %v, expected numbers ≥ 0", alpha, sigma, t)
		}
		return math.Atan2(sigma, alpha) - math.Atan(noise), nil // finite even where α = 0
	}
	bracket, err := roots.NewBracket(excess, 0, 1)
	if err != nil {
		return 0, err
	}
	if !bracket.HasRoot() {
		return 0, fmt.Errorf("mhn: the schedule does not reach the noise level %v for t in [0, 1]: %w", noise, assocmem.ErrNoSolution)
	}
	return bracket.FindRoot(excess, 0)
}
