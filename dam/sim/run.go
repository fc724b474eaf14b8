package sim

import (
	"context"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/coupling"
	"github.com/assocmem/assocmem/dam/sim/internal/learning"
	"github.com/assocmem/assocmem/dam/sim/internal/overlap"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

// The substreams of a sample. Stored records depend on these numbers.
const (
	patternStream = iota
	cueStream
	noiseStream
	replicaStream
	ruleStream
)

// An updateMode is the order in which a chain updates the neurons.
type updateMode int

const (
	asynchronous updateMode = iota
	synchronous
	sequenceMode // Synchronous, in a sequence memory.
)

// validateMode returns an error unless the model supports the mode.
func (m Model) validateMode(mode updateMode) error {
	if mode != asynchronous && m.hasFixedActivity() {
		return input.Errorf("the Rule fixes the activity, which synchronous updates cannot conserve; expected a finite Stiffness")
	}
	return nil
}

// A schedule describes how to run a chain.
type schedule struct {
	t          float64
	sweepCount int // Expected; it affects only the speed.
	mode       updateMode
}

// newChain starts a chain that updates spins in place.
func (net *Network) newChain(ctx context.Context, spins []int8, s schedule, noise stream.Key) (chain.Chain, error) {
	hamiltonian, activity, t, mode := net.hamiltonian, net.model.activity(), s.t, s.mode
	h, hasOverlaps := hamiltonian.(overlap.Hamiltonian)
	if mode == sequenceMode && (!hasOverlaps || net.model.Rule != nil) {
		return nil, input.Errorf("Sequence is set, expected a network without a Rule or a matrix of couplings")
	}
	if hasOverlaps {
		h.IsSequence, h.SweepCount = mode == sequenceMode, s.sweepCount
		hamiltonian = h
	}
	if activity.Stiffness > 0 && !net.model.hasFixedActivity() {
		hamiltonian = chain.ActivityPenalty{Hamiltonian: hamiltonian, Mean: activity.Mean, Stiffness: activity.Stiffness}
	}
	field, err := hamiltonian.NewField(ctx, spins, t)
	switch {
	case err != nil:
		return nil, err
	case net.model.hasFixedActivity():
		return chain.NewExchange(field, spins, t, noise), nil
	case mode == asynchronous:
		return chain.NewHeatBath(field, spins, t, noise), nil
	}
	return &chain.Synchronous{HeatBath: chain.NewHeatBath(field, spins, t, noise)}, nil
}

// optimize returns the network in the representation that is fastest for a number of sweeps at the temperature t.
func (net *Network) optimize(ctx context.Context, t, sweepCount float64) (*Network, error) {
	vectors, ok := net.hamiltonian.(coupling.Vectors)
	if !ok || !learning.ShouldExpand(net.model.Rule, vectors.P, net.patterns.N, len(vectors.Weights), limitSweeps(t, sweepCount)) {
		return net, nil
	}
	matrix, err := vectors.ExpandMatrix(ctx)
	return &Network{net.model, net.patterns, matrix, net.origin}, err
}

// descentSweeps is the typical number of sweeps until a chain at T = 0 is frozen.
const descentSweeps = 10

// limitSweeps returns the number of sweeps that a run is expected to make.
func limitSweeps(t, sweepCount float64) float64 {
	if t == 0 {
		return min(sweepCount, descentSweeps)
	}
	return sweepCount
}

// newCue returns pattern mu with flipCount neurons flipped. If the activity is fixed, half of them have each sign.
func (net *Network) newCue(ctx context.Context, mu, flipCount int, sample stream.Key) ([]int8, error) {
	cue := net.patterns.Pattern(mu)
	if !net.model.hasFixedActivity() {
		return cue, signs.Corrupt(ctx, cue, flipCount, sample.Child(cueStream))
	}
	if limit := net.countMaxFlips(mu); flipCount/2 > limit/2 {
		return nil, input.Errorf("the cue has %d flipped neurons, expected at most %d at the fixed activity of pattern %d", flipCount, limit, mu)
	}
	signs.Exchange(cue, flipCount/2, sample.Child(cueStream))
	return cue, nil
}

// countMaxFlips returns the maximum distance of a cue from pattern mu.
func (net *Network) countMaxFlips(mu int) int {
	if !net.model.hasFixedActivity() {
		return net.patterns.N
	}
	total := signs.Sum(net.patterns.Pattern(mu))
	return net.patterns.N - max(total, -total)
}

// A readout measures the overlap Σ(ξ − b)σ/Σ(ξ − b)ξ with a pattern ξ, whose entries have the mean b.
type readout struct {
	pattern    []int8
	bias, norm float64
}

func (net *Network) newReadout(mu int) readout {
	r := readout{pattern: net.patterns.Pattern(mu), bias: net.model.activity().Mean}
	r.norm = r.project(r.pattern)
	return r
}

// project returns the numerator of the overlap.
func (r readout) project(spins []int8) float64 {
	projection := float64(signs.Dot(spins, r.pattern))
	if r.bias != 0 {
		projection -= r.bias * float64(signs.Sum(spins))
	}
	return projection
}

// normalize returns the mean overlap from the sum of count projections.
func (r readout) normalize(sum float64, count int) float64 {
	return max(-1, min(sum/(float64(count)*r.norm), 1)) // A bias makes the sum inexact.
}

// A run is a chain, or two replicas, started from a cue.
type run struct {
	net        *Network
	t          float64
	sweepCount int
	hasReplica bool
}

// runMeans holds the means over the second half of a run, and its final state.
type runMeans struct {
	m, q  float64
	spins []int8
}

// measure starts on pattern mu with flipCount neurons flipped.
func (r run) measure(ctx context.Context, mu, flipCount int, sample stream.Key) (runMeans, error) {
	spins, err := r.net.newCue(ctx, mu, flipCount, sample)
	if err != nil {
		return runMeans{}, err
	}
	states := [][]int8{spins}
	if r.hasReplica {
		states = append(states, slices.Clone(spins))
	}
	chains := make([]chain.Chain, len(states))
	for i, state := range states {
		chains[i], err = r.net.newChain(ctx, state, schedule{r.t, r.sweepCount, asynchronous}, sample.Child(noiseStream+i))
		if err != nil {
			return runMeans{}, err
		}
	}
	var m, q float64
	readout := r.net.newReadout(mu)
	err = chain.Measure(ctx, r.sweepCount, func(weight float64) {
		m += weight * readout.project(spins)
		if r.hasReplica {
			q += weight * float64(signs.Dot(spins, states[1]))
		}
	}, chains...)
	count := chain.CountMeasuredSweeps(r.sweepCount)
	return runMeans{readout.normalize(m, count), q / (float64(count) * float64(len(spins))), spins}, err
}
