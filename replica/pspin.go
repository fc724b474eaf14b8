package replica

import (
	"cmp"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/internal/glass"
	"github.com/assocmem/assocmem/quad"
)

// PSpinRS is Derrida's glass of N Ising spins with Gaussian p-spin couplings,
//
//	H = −√(p!/(2N^(p−1))) Σ_{i₁<…<i_p} J σ_{i₁}…σ_{i_p},    E J² = 1,
//
// as N → ∞ and with replica symmetry. The overlap and the pressure are
//
//	q = E tanh²(sz),    s² = p q^(p−1)/(2T²),
//	A = E ln 2cosh(sz) + [1 − p q^(p−1) + (p−1) qᵖ]/(4T²),
//
// with z standard normal. The first line is eq. (52) in "Non-linear PDEs approach to statistical
// mechanics of Dense Associative Memories". P = 2 is the Sherrington–Kirkpatrick model.
type PSpinRS struct {
	P int     // Order of the couplings, from 2 to 1000.
	T float64 // Temperature, finite and ≥ 0.
}

// State is a solution of the p-spin glass. Energies and entropies are per spin.
//
// At T = 0 the pressure of a glass is +Inf and its replicon −Inf. A state with q = 0 has an
// energy of −1/(2T) and a pressure of ln 2 + 1/(4T²), which overflow as T → 0.
type State struct {
	Q          float64 // Overlap q of two replicas in one pure state.
	Pressure   float64 // A = (1/N) E ln Z.
	FreeEnergy float64 // −TA.
	Energy     float64
	Entropy    float64 // Where it is negative, the ansatz is wrong.
	Replicon   float64 // Where it is negative, the ansatz is locally unstable.
	Residual   float64 // Of the equation for q.

	// Equilibrium reports whether this is the true equilibrium of the model. A positive replicon
	// is not enough: for P ≥ 3 the state q = 0 has one at every temperature.
	Equilibrium bool
}

// Solve returns the root of minimum pressure, which is the entropy solution of the Burgers equation (44)
// and Guerra's upper bound on the true pressure. It has q = 0 down to [Temperatures.Crossing],
// and is the equilibrium only down to [Temperatures.Kauzmann]; below, see [PSpin1RSB] and [Parisi].
func (r PSpinRS) Solve() (State, error) {
	g, t, err := checkPSpin(r.P, r.T)
	if err != nil {
		return State{}, err
	}
	root, err := g.Symmetric().Selected(t)
	if err != nil {
		return State{}, fmt.Errorf("replica: %w", err)
	}
	return newSymmetricState(g, root)
}

// Roots returns every solution, by increasing Q. The first has q = 0. Below [Temperatures.Spinodal]
// there is one more for P = 2, and two more for P ≥ 3, of which the lower merges with q = 0 at T = 0.
func (r PSpinRS) Roots() ([]State, error) {
	g, t, err := checkPSpin(r.P, r.T)
	if err != nil {
		return nil, err
	}
	roots, err := g.Symmetric().Roots(t)
	if err != nil {
		return nil, fmt.Errorf("replica: %w", err)
	}
	states := make([]State, len(roots))
	for i, root := range roots {
		states[i], err = newSymmetricState(g, root)
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

// Law returns the conservation law that Q obeys, eq. (44), set at this glass's time and position:
//
//	∂ₜq − ∂ₓqᵖ/2 = 0,    q(0, x) = E tanh²(z√x),    t = 1/T²,    x = 0.
//
// Change its T and X to solve it elsewhere; x is the variance of a random field. A characteristic's
// Foot is s². The time must be finite, so the error wraps [assocmem.ErrInput] if T is 0 or nearly so.
func (r PSpinRS) Law() (burgers.Law, error) {
	g, t, err := checkPSpin(r.P, r.T)
	if err != nil {
		return burgers.Law{}, err
	}
	time := 1 / t / t
	if math.IsInf(time, 1) {
		return burgers.Law{}, input.Errorf("T is %v, expected a finite time 1/T²; Solve takes any T", t)
	}
	return burgers.Law{
		Flux:  func(q float64) float64 { return -g.Value(q) / 2 },
		Speed: func(q float64) float64 { return -g.Slope(q) / 2 },
		Initial: func(x float64) float64 {
			m, _ := quad.Field{Std: math.Sqrt(x)}.Solve() // It cannot fail between Min and Max.
			return m.Tanh2
		},
		T: time, Min: 0, Max: math.Inf(1),
	}, nil
}

// PSpin1RSB is the glass of [PSpinRS] with one step of replica symmetry breaking: pure states of
// self-overlap q that do not overlap with each other. With the Parisi parameter θ, the weight
// w = (2cosh sz)^θ and s² = p q^(p−1)/(2T²),
//
//	q = E[w tanh²(sz)]/E w,
//	A = (ln E w)/θ + [1 − p q^(p−1) + (p−1)(1−θ) qᵖ]/(4T²).
//
// For P ≥ 3 this is exact down to [Temperatures.Gardner].
type PSpin1RSB struct {
	P int     // Order of the couplings, from 2 to 1000.
	T float64 // Temperature, finite and ≥ 0.
}

// BrokenState is a solution with one step of replica symmetry breaking.
type BrokenState struct {
	State
	Theta      float64 // θ: two replicas are in different pure states with this probability.
	Tilt       float64 // θ/T, which stays finite at T = 0.
	Complexity float64 // Σ = −θ² ∂A/∂θ: there are exp NΣ pure states. It is part of the entropy.
}

// Solve returns the state that dominates at T:
//
//	above the dynamic temperature     q = 0, θ = 1, Σ = 0
//	down to the Kauzmann temperature  q > 0, θ = 1, Σ > 0, and the pressure of q = 0
//	below                             q > 0, θ < 1, Σ = 0
//
// For P = 2 and T < 1 the pure states do overlap, and the error wraps [assocmem.ErrNoSolution].
func (r PSpin1RSB) Solve() (BrokenState, error) {
	g, t, err := checkPSpin(r.P, r.T)
	if err != nil {
		return BrokenState{}, err
	}
	b, err := g.OneStep(t)
	if err != nil {
		return BrokenState{}, fmt.Errorf("replica: P is %d, so use Parisi with Steps = 1: %w", r.P, err)
	}
	return BrokenState{newPSpinState(b.State, b.Theta == 1 || b.Replicon >= 0), b.Theta, b.Tilt, b.Complexity}, nil
}

// Transitions asks for the critical temperatures of the glass of [PSpinRS].
type Transitions struct {
	P int // Order of the couplings, from 2 to 1000.
}

// Temperatures holds the critical temperatures of the p-spin glass. For P = 2 all are 1. For P ≥ 3
// the first two belong to the replica-symmetric equation alone, and are no transitions of the model.
type Temperatures struct {
	Spinodal float64 // Roots with q > 0 appear. This is the paper's critical temperature, eq. (53).
	Crossing float64 // The largest root has a lower pressure than q = 0 below it.
	Dynamic  float64 // The equilibrium splits into exponentially many pure states.
	Kauzmann float64 // Their complexity vanishes: the glass transition.
	Gardner  float64 // One step of breaking becomes unstable.
}

// Solve returns the temperatures.
func (t Transitions) Solve() (Temperatures, error) {
	g, _, err := checkPSpin(t.P, 0)
	if err != nil {
		return Temperatures{}, err
	}
	roots := g.Symmetric()
	crossing, crossingErr := roots.Crossing()
	dynamic, dynamicErr := g.Dynamic()
	kauzmann, kauzmannErr := g.Kauzmann()
	gardner, gardnerErr := g.Gardner()
	if err := cmp.Or(crossingErr, dynamicErr, kauzmannErr, gardnerErr); err != nil {
		return Temperatures{}, fmt.Errorf("replica: transitions of P = %d: %w", t.P, err)
	}
	return Temperatures{roots.Spinodal(), crossing, dynamic, kauzmann, gardner}, nil
}

// checkPSpin checks an order and a temperature, and returns the glass of that order and the temperature, never −0.
func checkPSpin(p int, t float64) (glass.Covariance, float64, error) {
	g, err := glass.New(p, false)
	if err != nil {
		return g, 0, fmt.Errorf("replica: %w", err)
	}
	return g, math.Abs(t), input.AtLeast("T", t, 0)
}

func newSymmetricState(g glass.Covariance, s glass.State) (State, error) {
	if s.S != 0 || s.Entropy < 0 { // That decides it without the search for the Kauzmann temperature.
		return newPSpinState(s, false), nil
	}
	kauzmann, err := g.Kauzmann()
	if err != nil {
		return State{}, fmt.Errorf("replica: %w", err)
	}
	return newPSpinState(s, s.T >= kauzmann), nil
}

func newPSpinState(s glass.State, equilibrium bool) State {
	return State{s.Q, s.Pressure, s.FreeEnergy, s.Energy, s.Entropy, s.Replicon, s.Residual, equilibrium}
}
