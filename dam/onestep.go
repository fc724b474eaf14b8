package dam

import (
	"cmp"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/dam/internal/onestep"
)

// minTilt is the minimum fixed θ/T. The rounding error of the free energy grows as its reciprocal.
const minTilt = 1e-3

// OneStep is the retrieval state of a [Memory] with distinct indices, in the same units, with one
// step of replica symmetry breaking (1RSB). Replicas overlap by q₁ within a pure state and by q₀
// between two. With z₀ and z₁ standard normal, and ⟨·⟩ the mean over z₁ with the weight coshᶿ X,
//
//	X = [(p/2) mᵖ⁻¹ + z₀√λ₀ + z₁√(λ₁ − λ₀)]/T,
//	m = E⟨tanh X⟩,    q₀ = E⟨tanh X⟩²,    q₁ = E⟨tanh² X⟩,
//
//	λ_k = α (p/2) q_kᵖ⁻¹                               for p ≥ 3,
//	λ₀ = α q₀/D₀²,    λ₁ = λ₀ + α (q₁ − q₀)/(D₀D₁)     for p = 2,
//
// where D₁ = 1 − (1 − q₁)/T and D₀ = D₁ − θ(q₁ − q₀)/T. Parisi's parameter θ maximises the free
// energy, unless Theta or Tilt fixes it.
//
// Symmetry breaks only at loads above [Loads.AT], and q₁ − q₀ grows continuously from 0 there.
// At lower loads 1RSB reduces to the state of [Memory], whatever θ is.
type OneStep struct {
	P     int     // Order of the interaction, from 2 to 1000.
	Alpha float64 // Load α ≥ 0.
	T     float64 // Temperature, T ≥ 0.

	// Theta fixes θ, in [T/1000, 1]. Tilt fixes θ/T instead, which is what stays finite at T = 0.
	// Set one of them, or neither for the optimal θ.
	Theta, Tilt float64
}

// OneStepState is a solution for [OneStep]. Energies and pressure are per neuron.
type OneStepState struct {
	M        float64 // Overlap m with the recalled pattern.
	Q0, Q1   float64 // Overlaps between pure states and within one.
	Response float64 // (1 − q₁)/T, which stays finite at T = 0.
	Theta    float64 // Parisi's parameter θ, which is 0 at T = 0.
	Tilt     float64 // θ/T.

	// Broken is false if the state is the replica-symmetric one. Then Q0 = Q1, and Theta and Tilt,
	// on which nothing depends, are 0. Breaking too slight to resolve also counts as none: with a
	// symmetric replicon above −1e-9, or with q₁ − q₀ below about 1e-200.
	Broken bool

	Pressure   float64 // (1/N) E ln Z, which is +Inf at T = 0.
	FreeEnergy float64 // −T·Pressure.
	Energy     float64

	// Replicon is negative where pure states break up further, so that one step is an
	// approximation, which [Parisi] improves. That is so at T = 0, where it is −Inf.
	Replicon float64

	Residual float64 // The largest relative residual in the equations.
}

// Solve returns the state, with overlaps and energies right to about 1e-12/√δ at a relative
// distance δ from the capacity, and θ to about 1e-8. Within a relative distance δ of the AT line
// the free energy hardly depends on θ, which has a further error of 1e-14/δ. Past the capacity, which
// [OneStepBoundaries] gives for the optimal θ, the error wraps [assocmem.ErrNoSolution].
func (o OneStep) Solve() (OneStepState, error) {
	hebb, err := newModel(o.P, Distinct)
	if err := cmp.Or(err, input.AtLeast("Alpha", o.Alpha, 0), input.AtLeast("T", o.T, 0), o.checkTheta()); err != nil {
		return OneStepState{}, err
	}
	o.Alpha, o.T = math.Abs(o.Alpha), math.Abs(o.T) // Never −0.
	if o.Theta > 0 {
		o.Tilt = o.Theta / o.T
	}
	isotherm, err := onestep.NewIsotherm(hebb, o.T, o.Tilt)
	var state onestep.State
	if err == nil {
		state, err = isotherm.Solve(o.Alpha)
	}
	if err != nil {
		return OneStepState{}, fmt.Errorf("dam: 1RSB retrieval state at P = %d, Alpha = %v, T = %v: %w", o.P, o.Alpha, o.T, err)
	}
	return OneStepState(state), nil
}

func (o OneStep) checkTheta() error {
	err := cmp.Or(input.AtLeast("Theta", o.Theta, 0), input.AtLeast("Tilt", o.Tilt, 0))
	switch {
	case err != nil:
		return err
	case o.Theta > 0 && (o.Tilt > 0 || o.T == 0):
		return input.Errorf("Theta is %v with Tilt = %v and T = %v; set only one of Theta and Tilt, and at T = 0 only Tilt", o.Theta, o.Tilt, o.T)
	case o.Theta > 0 && (o.Theta < minTilt*o.T || o.Theta > 1):
		return input.Errorf("Theta is %v, expected 0 (optimal) or %v·T ≤ Theta ≤ 1", o.Theta, minTilt)
	case o.Tilt > 0 && (o.Tilt < minTilt || o.Tilt*o.T > 1):
		return input.Errorf("Tilt is %v, expected 0 (optimal) or %v ≤ Tilt ≤ 1/T", o.Tilt, minTilt)
	}
	return nil
}
