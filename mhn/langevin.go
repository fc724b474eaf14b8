package mhn

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/langevin"
)

// Langevin samples the energy landscape at a temperature θ, by the dynamics
//
//	dx = −∇V dt + √(2θ) dW,
//
// whose stationary distribution is proportional to exp(−V/θ). At θ = 1/β that is the mixture of Gaussians
// Σ π N(ξ, I/β), with π = softmax(β(a + ½|ξ|²) + b).
type Langevin struct {
	Network *Network
	Beta    float64   // Inverse temperature of the network, β > 0.
	Theta   float64   // Temperature of the noise; 0 means 1/β.
	Start   []float64 // The state that every chain starts from; nil means a random pattern for each.

	Chains   int     // 0 means 12.
	Samples  int     // From each chain; 0 means 100.
	Interval float64 // The time before each sample; 0 means 1, the time in which a state relaxes in its basin.
	Seed     uint64

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts samples, over all chains.
}

// Draws are the samples of some chains.
type Draws struct {
	X           *mat.Dense // A state in each row: all of the first chain's in order, then the second's.
	MeanWeights []float64  // The weights of the patterns, averaged over the samples.
	Acceptance  float64    // The fraction of steps accepted. Near 1, they follow the dynamics closely.
}

// Solve runs the chains. Each step solves the dynamics exactly for fixed weights, and is accepted or
// not by the Metropolis rule, so the stationary distribution has no error from the size of the step. Nothing is
// discarded: a chain needs a few units of time to decorrelate from its start, and far longer to change basins.
//
// If a chain would take more than 1e10 steps, of 0.1 each, the error wraps [assocmem.ErrTooLarge].
func (l Langevin) Solve(ctx context.Context) (Draws, error) {
	n := l.Network
	l.Theta, l.Chains, l.Samples, l.Interval = cmp.Or(l.Theta, 1/l.Beta), cmp.Or(l.Chains, langevin.GroupSize), cmp.Or(l.Samples, 100), cmp.Or(l.Interval, 1)
	workerCount, err := resolveWorkers(l.Workers)
	if err = cmp.Or(l.check(), err); err != nil {
		return Draws{}, err
	}
	total := l.Chains * l.Samples
	draws := Draws{X: mat.NewDense(total, n.set.Dimension, nil)}
	sampler := langevin.Sampler{
		Set: n.set, Beta: l.Beta, Theta: l.Theta, Start: l.Start, ChainCount: l.Chains, SampleCount: l.Samples, Interval: l.Interval, Seed: l.Seed,
		Workers: workerCount, Progress: parallel.NewCounter(total, l.Progress),
	}
	if draws.MeanWeights, draws.Acceptance, err = sampler.Sample(ctx, draws.X); err != nil {
		return Draws{}, err
	}
	return draws, nil
}

func (l Langevin) check() error {
	n := l.Network
	if err := cmp.Or(n.checkCoordinates(), checkNoise(l.Beta), input.OptionalCount("Chains", l.Chains, 1e8), input.OptionalCount("Samples", l.Samples, 1e8)); err != nil {
		return err
	}
	if !(l.Theta > 0 && l.Theta <= maxEntry*maxEntry && l.Interval > 0) {
		return input.Errorf("Theta is %v and Interval is %v, expected 0 < Theta ≤ 1e120 and Interval > 0", l.Theta, l.Interval)
	}
	if steps := float64(l.Samples) * l.Interval / langevin.MaxTimeStep; steps > 1e10 {
		return input.TooLargef("each chain would take %.3g steps, and the limit is 1e10; lower Interval or Samples", steps)
	}
	if l.Start != nil {
		if err := checkVector("Start", l.Start, n.set.Dimension); err != nil {
			return err
		}
	}
	values := float64(l.Chains) * (float64(l.Samples)*float64(n.set.Dimension) + float64(n.set.Count)/langevin.GroupSize)
	return checkMemory(fmt.Sprintf("drawing %d samples from %d chains", l.Samples, l.Chains), values, "take fewer")
}
