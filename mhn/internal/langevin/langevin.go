// Package langevin samples the Boltzmann distribution of a modern Hopfield network's energy by the
// Metropolis-adjusted Langevin algorithm.
package langevin

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// MaxTimeStep is the longest step in time.
	MaxTimeStep = 0.1
	// GroupSize chains share their products with the patterns.
	GroupSize = 12
)

// A Sampler runs independent chains.
type Sampler struct {
	Set         *distance.Set
	Beta, Theta float64
	Start       []float64 // nil means a random pattern for each chain

	ChainCount, SampleCount int
	Interval                float64 // the time before each sample
	Seed                    uint64

	Workers  int
	Progress *parallel.Counter

	pairwise *distance.Pairwise
	centered *kernel.Matrix[float64] // the patterns less their mean
}

// Sample stores the samples of each chain in consecutive rows of samples. It returns their mean
// weights, and the fraction of accepted steps.
func (s Sampler) Sample(ctx context.Context, samples *mat.Dense) (meanWeights []float64, acceptance float64, err error) {
	set := s.Set
	s.Beta, s.pairwise, s.centered = set.LimitBeta(s.Beta), set.NewPairwise(), set.NewCenteredMatrix()
	groups := make([]totals, (s.ChainCount+GroupSize-1)/GroupSize)
	err = parallel.For(ctx, s.Workers, len(groups), func(_, i int) (err error) {
		groups[i], err = s.runGroup(ctx, i*GroupSize, samples)
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	meanWeights, total := make([]float64, set.Count), float64(s.ChainCount*s.SampleCount)
	for _, group := range groups {
		kernel.Axpby(meanWeights, 1, meanWeights, 1/total, group.weights)
		acceptance += group.acceptance / total
	}
	return meanWeights, acceptance, nil
}

// totals holds sums over the samples of a group.
type totals struct {
	weights    []float64
	acceptance float64
}

// states holds a state for each chain of a group.
type states struct {
	x, weights, image [][]float64 // image is T(x)
	energy            []float64
}

func (s Sampler) newStates(chainCount int) *states {
	g := &states{energy: make([]float64, chainCount)}
	for range chainCount {
		g.x, g.image, g.weights = append(g.x, s.Set.NewVector()), append(g.image, s.Set.NewVector()), append(g.weights, make([]float64, s.Set.Count))
	}
	return g
}

// evaluate completes the states from their positions. Logits is scratch space.
func (s Sampler) evaluate(g *states, logits []float64) {
	set := s.Set
	s.pairwise.Distances(g.weights, g.x)
	for i, w := range g.weights {
		set.Logits(logits, w, s.Beta)
		distance.Softmax(w, logits)
		kernel.Prune(w, w, distance.NegligibleWeight)
		// The log-sum-exp is any one of its terms less that term's log weight.
		top := distance.ArgMax(logits)
		square := set.PatternPoint(top).Difference(g.image[i], distance.Point{Base: g.x[i]})
		g.energy[i] = square/2 - set.Depth[top] - (set.Prior[top]-logits[top])/s.Beta
	}
	s.centered.Mul(g.image, g.weights)
	for _, image := range g.image {
		kernel.Axpby(image, 1, image, 1, set.Mean)
	}
}

// runGroup runs the group of chains that begins with first. Each proposal solves the dynamics
// exactly for fixed weights.
func (s Sampler) runGroup(ctx context.Context, first int, samples *mat.Dense) (totals, error) {
	set, chainCount := s.Set, min(GroupSize, s.ChainCount-first)
	current, proposed := s.newStates(chainCount), s.newStates(chainCount)
	sums, logits, noise, mean := totals{weights: make([]float64, set.Count)}, make([]float64, set.Count), set.NewVector(), set.NewVector()
	sources, forward := make([]*rand.Rand, chainCount), make([]float64, chainCount)
	for i := range sources {
		sources[i] = rand.New(rand.NewPCG(s.Seed, uint64(first+i)))
		start := s.Start
		if start == nil {
			start = set.Row(sources[i].IntN(set.Count))
		}
		copy(current.x[i], start)
	}
	s.evaluate(current, logits)

	stepCount := math.Ceil(s.Interval / MaxTimeStep)
	decay, variance := math.Exp(-s.Interval/stepCount), -s.Theta*math.Expm1(-2*s.Interval/stepCount)
	for sample := range s.SampleCount {
		for range int(stepCount) {
			if ctx.Err() != nil {
				return totals{}, ctx.Err()
			}
			for i, source := range sources {
				for j := range set.Dimension {
					noise[j] = source.NormFloat64()
				}
				forward[i] = kernel.Dot(noise, noise) / 2
				kernel.Axpby(proposed.x[i], decay, current.x[i], 1-decay, current.image[i])
				kernel.Axpby(proposed.x[i], 1, proposed.x[i], math.Sqrt(variance), noise)
			}
			s.evaluate(proposed, logits)
			for i, source := range sources {
				kernel.Axpby(mean, decay, proposed.x[i], 1-decay, proposed.image[i])
				backward := distance.Point{Base: mean}.Difference(mean, distance.Point{Base: current.x[i]}) / (2 * variance)
				if (proposed.energy[i]-current.energy[i])/s.Theta+backward-forward[i] < source.ExpFloat64() {
					current.swap(proposed, i)
					sums.acceptance += 1 / stepCount
				}
			}
		}
		for i, x := range current.x {
			samples.SetRow((first+i)*s.SampleCount+sample, x[:set.Dimension])
			kernel.Axpby(sums.weights, 1, sums.weights, 1, current.weights[i])
		}
		s.Progress.Add(chainCount)
	}
	return sums, nil
}

func (g *states) swap(other *states, i int) {
	g.x[i], other.x[i] = other.x[i], g.x[i]
	g.weights[i], other.weights[i] = other.weights[i], g.weights[i]
	g.image[i], other.image[i] = other.image[i], g.image[i]
	g.energy[i], other.energy[i] = other.energy[i], g.energy[i]
}
