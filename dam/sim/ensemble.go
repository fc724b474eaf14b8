package sim

import (
	"context"
	"fmt"
	"sync"

	"github.com/assocmem/assocmem/dam/sim/internal/learning"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

// An ensemble supplies the network of each sample: a new random one, or the user's.
type ensemble struct {
	model Model
	n, k  int

	name           string // Identifies the ensemble in a [Record].
	alpha          float64
	bytesPerWorker int64

	t, sweepCount float64                  // The temperature and the length of the run of a sample.
	getShared     func() (*Network, error) // Returns the user's network; nil for random ones.
}

// newEnsemble takes either a model and its size, or a shared network.
func newEnsemble(ctx context.Context, m Model, n, k int, shared *Network, t, sweepCount float64) (ensemble, error) {
	e := ensemble{model: m, n: n, k: k, t: t, sweepCount: sweepCount}
	var suffix string
	var err error
	if shared == nil {
		e.bytesPerWorker, err = estimateWorkerBytes(ctx, m, n, k, limitSweeps(t, sweepCount))
	} else {
		suffix, err = e.share(ctx, shared)
	}
	if err != nil {
		return e, err
	}
	description, err := e.model.describe(ctx, e.n, e.k)
	if err != nil {
		return e, err
	}
	e.name = fmt.Sprintf("%s N:%d K:%d%s", description, e.n, e.k, suffix)
	e.alpha, err = e.model.computeLoad(e.n, e.k)
	return e, err
}

// share makes net the network of all samples, and returns the text that identifies it.
func (e *ensemble) share(ctx context.Context, net *Network) (string, error) {
	if m := e.model; m.P != 0 || m.Indices != 0 || m.Lambda != 0 || m.Rule != nil || m.Potential != nil || e.n != 0 || e.k != 0 {
		return "", input.Errorf("Network is set, expected P, N, K, Indices, Lambda, Rule and Potential to be zero")
	}
	if err := net.validate(); err != nil {
		return "", err
	}
	e.model = net.model
	e.k, e.n = net.Dims()
	e.bytesPerWorker = estimateChainBytes(e.n, e.k)
	// The representation must not depend on Samples, or parts would differ from the whole by rounding.
	e.getShared = sync.OnceValues(func() (*Network, error) { return net.optimize(ctx, e.t, defaultSamples*e.sweepCount) })
	digest, err := net.patterns.ComputeDigest(ctx)
	return fmt.Sprintf(" Patterns:%016x%s", digest, net.origin), err
}

// estimateWorkerBytes validates a model and its size, and returns the memory of one sample.
func estimateWorkerBytes(ctx context.Context, m Model, n, k int, sweepCount float64) (int64, error) {
	if err := m.validate(n, k); err != nil {
		return 0, err
	}
	if m.Rule == nil {
		return estimateBytes(n, k), nil
	}
	size, err := learning.EstimateBytes(ctx, m.Rule, m.P, n, k, sweepCount)
	return estimateBytes(n, k) + int64(min(size, maxBytes)), err
}

// draw returns the network of a sample, and the index of the pattern to recall. It may overwrite scratch.
func (e ensemble) draw(ctx context.Context, sample stream.Key, scratch *signs.Matrix) (net *Network, mu int, err error) {
	if e.getShared != nil {
		net, err = e.getShared()
		return net, sample.Child(patternStream).NewRand().IntN(e.k), err
	}
	net, err = drawNetwork(ctx, e.model, e.n, e.k, sample, scratch)
	if err == nil {
		net, err = net.optimize(ctx, e.t, e.sweepCount)
	}
	return net, 0, err
}

// newOverlapSet returns the possible means of the overlap with a pattern over a number of states.
func (e ensemble) newOverlapSet(stateCount int) valueSet {
	if e.model.activity().Mean != 0 {
		return valueSet{-1, 1, 0}
	}
	return newMeanSet(float64(e.n) * float64(stateCount))
}

// maxExponent is the λN up to which the square of an exponential energy fits a float64.
const maxExponent = 300

// hasFiniteEnergy reports whether the mean and the variance of the energy can be computed.
func (e ensemble) hasFiniteEnergy() bool { return e.model.Lambda*float64(e.n) <= maxExponent }
