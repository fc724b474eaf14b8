package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
	"github.com/assocmem/assocmem/internal/parallel"
)

const defaultSweepLimit = 10_000

// Relaxation recalls from a cue. At T = 0 it flips each neuron whose flip lowers the energy of the
// network's [Model], and leaves a tie as it is, until the state recurs. At T > 0 it first runs
// heat-bath sweeps, in which a neuron flips with the probability
//
//	1/(1 + exp(ΔE/T)),
//
// and then continues at T = 0, to identify the basin that contains the thermal state.
// If the network's rule fixes the activity, opposite neurons are exchanged instead, so that Σσ stays
// at that of the cue. [Dynamics] records the overlap and the energy at each step.
type Relaxation struct {
	Network *Network
	Cue     []float64 // The first state, of ±1. See [Corrupt].
	T       float64   // Temperature, T ≥ 0.
	Sweeps  int       // Heat-bath sweeps, if T > 0; 0 means 100.
	Seed    uint64

	// Synchronous updates all neurons at once instead of in turn. The energy can
	// then increase, and the state can end on a cycle.
	Synchronous bool
	Limit       int // The maximum number of sweeps at T = 0; 0 means 10 000.

	Progress func(done, total int) // If not nil, is called with the number of completed heat-bath sweeps.
}

// An Outcome is the kind of attractor that a [Relaxation] ends on.
type Outcome int

const (
	// Stored is a fixed point that equals a pattern in every neuron.
	Stored Outcome = iota

	// Spurious is any other fixed point: a mixture, a reversed pattern, a glassy state, or a pattern
	// with a few flipped neurons, as is usual at α > 0. [Ending.Overlap] distinguishes them.
	Spurious

	// Cycle is an orbit of several states, which only synchronous updates have.
	Cycle
)

// String returns "stored", "spurious" or "cycle".
func (o Outcome) String() string {
	if o < Stored || o > Cycle {
		return fmt.Sprintf("sim.Outcome(%d)", int(o))
	}
	return [...]string{"stored", "spurious", "cycle"}[o]
}

// An Ending is the attractor that a [Relaxation] converged to.
type Ending struct {
	Outcome Outcome
	State   []float64 // The fixed point, or a state on the cycle.
	Period  int       // The number of states on the cycle; 1 for a fixed point.
	Pattern int       // The first of the patterns whose overlap with State is largest.
	Overlap float64   // That overlap.
	Sweeps  int       // Sweeps taken at T = 0, with those that confirmed the ending.
	Thermal []float64 // The state after the heat-bath sweeps; nil at T = 0.
}

// Solve runs the network. If it does not converge in Limit sweeps, the error wraps
// [assocmem.ErrNotConverged].
func (r Relaxation) Solve(ctx context.Context) (Ending, error) {
	spins, err := r.Network.convertState(r.Cue)
	if err := cmp.Or(err, validateRun(r.T, r.Sweeps), input.OptionalCount("Limit", r.Limit, math.MaxInt)); err != nil {
		return Ending{}, err
	}
	if err := r.Network.model.validateMode(r.mode()); err != nil {
		return Ending{}, err
	}
	r.Network, err = r.Network.optimize(ctx, r.T, float64(cmp.Or(r.Sweeps, defaultSweeps)))
	if err != nil {
		return Ending{}, err
	}
	var end Ending
	if r.T > 0 {
		if err := r.thermalize(ctx, spins); err != nil {
			return Ending{}, err
		}
		end.Thermal = signs.ToFloats(spins)
	}
	end.Period, end.Sweeps, err = r.converge(ctx, spins)
	if err != nil {
		return Ending{}, err
	}
	nearest, sums, err := r.Network.findNearest(ctx, spins)
	if err != nil {
		return Ending{}, err
	}
	end.State, end.Pattern, end.Overlap = signs.ToFloats(spins), nearest, float64(sums[nearest])/float64(len(spins))
	switch {
	case end.Period > 1:
		end.Outcome = Cycle
	case end.Overlap < 1:
		end.Outcome = Spurious
	}
	return end, nil
}

func (r Relaxation) mode() updateMode {
	if r.Synchronous {
		return synchronous
	}
	return asynchronous
}

func (r Relaxation) thermalize(ctx context.Context, spins []int8) error {
	sweeps := cmp.Or(r.Sweeps, defaultSweeps)
	c, err := r.Network.newChain(ctx, spins, schedule{r.T, sweeps, r.mode()}, stream.Key(r.Seed).Child(noiseStream))
	if err != nil {
		return err
	}
	counter := parallel.NewCounter(sweeps, r.Progress)
	for range sweeps {
		if err := c.Sweep(ctx); err != nil {
			return err
		}
		counter.Add(1)
	}
	return nil
}

// converge runs the chain at T = 0 until its state recurs.
func (r Relaxation) converge(ctx context.Context, spins []int8) (period, sweepCount int, err error) {
	c, err := r.Network.newChain(ctx, spins, schedule{mode: r.mode()}, 0)
	if err != nil {
		return 0, 0, err
	}
	period, sweepCount, err = chain.SweepUntilCycle(ctx, c, spins, cmp.Or(r.Limit, defaultSweepLimit))
	if err == nil && period == 0 {
		err = fmt.Errorf("sim: the state still changes after %d sweeps; raise Limit: %w", sweepCount, assocmem.ErrNotConverged)
	}
	return period, sweepCount, err
}
