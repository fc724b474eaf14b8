package dam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/multistep"
	"github.com/assocmem/assocmem/internal/parallel"
)

const maxParisiOrder, maxParisiSteps = 64, 40

// Parisi is the retrieval state of a [Memory] with the Hebb rule and distinct indices, in the same
// units, with k steps of replica symmetry breaking. With overlaps q_i, tilts y_i = m_i/T for Parisi's
// breakpoints m_i, and z standard normal,
//
//	Ψ_k(x) = T ln 2cosh(x/T),    Ψ_(i−1)(x) = (1/y_i) ln E exp(y_i Ψ_i(x + z√(λ_i − λ_(i−1)))),
//	m = E Ψ_0′((p/2) mᵖ⁻¹ + z√λ_0),    q_i = ⟨Ψ_i′²⟩,
//
//	λ_i = α (p/2) q_iᵖ⁻¹                                                   for p ≥ 3,
//	λ_0 = α q_0/D_0²,    λ_i − λ_(i−1) = α (q_i − q_(i−1))/(D_(i−1) D_i)     for p = 2,
//
// where D_k = 1 − (1 − q_k)/T and D_(i−1) = D_i − y_i (q_i − q_(i−1)). All the tilts maximise the free
// energy. For p ≥ 3 this is the p-spin glass of strength α in the field of the recalled pattern.
//
// Below the load [Loads.AT] the state is that of [Memory], and with one step it is that of [OneStep].
type Parisi struct {
	P     int     // Order of the interaction, from 2 to 64.
	Alpha float64 // Load α ≥ 0.
	T     float64 // Temperature, T ≥ 0.

	// Steps is k, at most 40. If it is 0, k is enough for an error of about 1e-8 in the free energy:
	// 0 where replica symmetry holds. Steps that would raise it by less than 1e-13 come back merged.
	Steps int

	Workers  int                   // For the Hessians of solutions with many steps. 0 means all cores.
	Progress func(done, total int) // Counts the stages of the solution. It may be nil.
}

// ParisiState is a solution for [Parisi]. Energies are per neuron.
type ParisiState struct {
	M          float64 // Overlap m with the recalled pattern.
	FreeEnergy float64

	Q           []float64 // q_0 ≤ … ≤ q_k.
	Breakpoints []float64 // m_0 = 0 to m_(k+1) = 1. At T = 0 all but the last are 0.
	Tilts       []float64 // y_0 = 0 to y_k, which stay finite at T = 0.

	Energy   float64
	Response float64 // (1 − q_k)/T, which stays finite at T = 0.
	Residual float64 // The largest error in the equations for m and the q_i.
}

// Solve returns the state. At the given k, m and the free energy are right to about 1e-9/√δ at a
// relative distance δ from the capacity, or 1e-7/√δ with more than four steps. The free energy is very flat in the other parameters, which
// have fewer digits. Above the capacity, which [ParisiCapacity] gives, the error wraps [assocmem.ErrNoSolution].
func (p Parisi) Solve(ctx context.Context) (ParisiState, error) {
	solver, err := newMultistepSolver(p.P, p.T, p.Steps, p.Workers)
	if err := cmp.Or(err, input.AtLeast("Alpha", p.Alpha, 0)); err != nil {
		return ParisiState{}, err
	}
	state, err := solver.Solve(ctx, math.Abs(p.Alpha), parallel.NewCounter(multistep.StageCount, p.Progress))
	if err != nil {
		return ParisiState{}, fmt.Errorf("dam: retrieval state at P = %d, Alpha = %v, T = %v, Steps = %d: %w", p.P, p.Alpha, p.T, p.Steps, err)
	}
	return ParisiState(state), nil
}

// ParisiCapacity asks for the maximum load at which [Parisi] has a retrieval state. Its fields are those of Parisi.
type ParisiCapacity struct {
	P     int
	T     float64
	Steps int

	Workers  int
	Progress func(done, total int)
}

// ParisiCapacityResult is the end of the retrieval branch.
type ParisiCapacityResult struct {
	Alpha float64     // The capacity, which is 0 if there is no retrieval at this temperature.
	State ParisiState // The state there, whose m is right to about 1e-6 with up to four steps, and 1e-4 with more.
}

// Solve returns the capacity, to about 1e-8 with up to four steps, and 1e-7 with more. With Steps = 0 it is within about 1e-6 of
// the limit k → ∞.
func (c ParisiCapacity) Solve(ctx context.Context) (ParisiCapacityResult, error) {
	solver, err := newMultistepSolver(c.P, c.T, c.Steps, c.Workers)
	if err != nil {
		return ParisiCapacityResult{}, err
	}
	alpha, state, err := solver.FindCapacity(ctx, parallel.NewCounter(multistep.StageCount, c.Progress))
	if err != nil && !errors.Is(err, assocmem.ErrNoSolution) {
		return ParisiCapacityResult{}, fmt.Errorf("dam: capacity at P = %d, T = %v, Steps = %d: %w", c.P, c.T, c.Steps, err)
	}
	return ParisiCapacityResult{alpha, ParisiState(state)}, nil
}

// newMultistepSolver validates the fields that both problems have.
func newMultistepSolver(p int, t float64, steps, requestedWorkers int) (*multistep.Solver, error) {
	err := cmp.Or(input.Count("P", p, 2, maxParisiOrder), input.AtLeast("T", t, 0), input.OptionalCount("Steps", steps, maxParisiSteps))
	if err != nil {
		return nil, err
	}
	workers, err := parallel.Workers(requestedWorkers)
	if err != nil {
		return nil, fmt.Errorf("dam: %w", err)
	}
	hebb, err := newModel(p, Distinct)
	return &multistep.Solver{Hebb: hebb, T: math.Abs(t), Steps: steps, Workers: workers}, err
}
