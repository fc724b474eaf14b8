package mhn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/evolution"
)

// Dynamics is an equation of motion for the weights. All three increase Φ, and inside the simplex they
// have the same fixed points and the same attractors. Below, T(w) = softmax(β(G w + a) + b).
type Dynamics int

const (
	// DualMap is w ← T(w). Its time counts steps.
	DualMap Dynamics = iota
	// DualFlow is dw/dt = T(w) − w, under which x = Σ w ξ follows dx/dt = −∇V.
	DualFlow
	// Replicator is the natural gradient of Φ,
	//
	//	dw/dt = w·(g − Σ w g),    g = G w + a + (b − log w)/β.
	//
	// A weight that is zero stays zero, so it never leaves a vertex or a face. It relaxes
	// in a time of order β, and at β = 0 at once.
	Replicator
)

// String returns "dual map", "dual flow" or "replicator".
func (d Dynamics) String() string {
	if d < DualMap || d > Replicator {
		return fmt.Sprintf("Dynamics(%d)", int(d))
	}
	return [...]string{"dual map", "dual flow", "replicator"}[d]
}

// Evolution follows the weights in time from one start. For the ends of many starts, [Quench]
// and [Retrieval] are far faster.
type Evolution struct {
	Network  *Network
	Beta     float64 // Inverse temperature, β ≥ 0.
	Dynamics Dynamics
	Start    []float64 // The weights at time 0; nil means uniform ones.
	Times    []float64 // When to record them: increasing, from 0 up to +Inf, and integers for DualMap.

	Progress func(done, total int) // Counts Times.
}

// A Trajectory holds the weights at some times. As an XYer it is the curve of Entropy against time.
type Trajectory struct {
	Times   []float64
	W       *mat.Dense // The weights at each time, in a row.
	Dual    []float64  // Φ(W), which never decreases. It diverges at β = 0.
	Entropy []float64  // H(W), in nats.
}

// Len returns the number of times.
func (t Trajectory) Len() int { return len(t.Times) }

// XY returns time i and the entropy at it.
func (t Trajectory) XY(i int) (time, entropy float64) { return t.Times[i], t.Entropy[i] }

// Solve returns the trajectory. The flows take adaptive steps, with an error of 1e-11
// in each, which a passage close to a saddle magnifies as it would any other disturbance.
//
// Once only rounding moves the weights, later times cost nothing. If they still move after a million
// steps, as they do at a bifurcation, the error wraps [assocmem.ErrNotConverged].
func (e Evolution) Solve(ctx context.Context) (Trajectory, error) {
	start, err := e.check()
	if err != nil {
		return Trajectory{}, err
	}
	var support []int
	for mu, weight := range start {
		if weight > 0 || e.Dynamics != Replicator {
			support, start[len(support)] = append(support, mu), weight
		}
	}
	set, count := e.Network.set, len(e.Times)
	t := Trajectory{slices.Clone(e.Times), mat.NewDense(count, set.Count, nil), make([]float64, count), make([]float64, count)}
	if len(support) < set.Count {
		set = set.Subset(support)
	}
	state, w, counter := set.NewState(e.Beta, nil), make([]float64, set.Count), parallel.NewCounter(count, e.Progress)
	follow := [...]evolution.Integrator{evolution.IterateMap, evolution.IntegrateFlow, evolution.IntegrateReplicator}[e.Dynamics]
	err = follow(ctx, state, start[:set.Count], e.Times, func(i int, onSupport []float64) {
		kernel.ClampNonNegative(w, onSupport)
		floats.Scale(1/floats.Sum(w), w)
		for j, mu := range support {
			t.W.Set(i, mu, w[j])
		}
		t.Entropy[i] = max(stat.Entropy(w), 0)
		state.SetWeights(w)
		t.Dual[i] = e.Network.baseDepth + set.Dual(w, e.Beta, state.Variance(), t.Entropy[i])
		counter.Add(1)
	})
	if ctx.Err() != nil {
		return Trajectory{}, ctx.Err()
	}
	if err != nil {
		return Trajectory{}, fmt.Errorf("mhn: %v at β = %v: %w; end Times sooner, or take a β farther from a bifurcation", e.Dynamics, e.Beta, err)
	}
	return t, nil
}

// check returns a copy of Start.
func (e Evolution) check() ([]float64, error) {
	start, err := e.Network.checkStart(e.Start)
	if err != nil {
		return nil, err
	}
	if err := checkBetas(e.Beta); err != nil {
		return nil, err
	}
	if e.Dynamics < DualMap || e.Dynamics > Replicator {
		return nil, input.Errorf("Dynamics is %v, expected DualMap, DualFlow or Replicator", e.Dynamics)
	}
	if len(e.Times) == 0 {
		return nil, input.Errorf("Times is empty")
	}
	previous := 0.0
	for i, t := range e.Times {
		if !(t >= previous) {
			return nil, input.Errorf("entry %d of Times is %v, expected times that increase from 0", i, t)
		}
		if previous = t; e.Dynamics == DualMap && t != math.Floor(t) {
			return nil, input.Errorf("entry %d of Times is %v, expected integer steps of the dual map, or DualFlow", i, t)
		}
	}
	job := fmt.Sprintf("a trajectory of %d weights at %d times", len(start), len(e.Times))
	return start, checkMemory(job, float64(len(start))*float64(len(e.Times)), "record fewer")
}
