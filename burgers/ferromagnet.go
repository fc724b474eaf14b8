package burgers

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

const (
	maxP     = 10_000
	maxSpins = 100_000_000
	maxField = 1e150

	// Above maxBeta no allowed field changes the ground state, and β·P² would overflow.
	maxBeta = 1e300
)

// Ferromagnet is the p-spin ferromagnet H = −N mᵖ, where m is the mean of N spins ±1, in the field
// X·T. A configuration has the weight
//
//	exp N(mᵖ/T + X·m).
//
// H has no factor ½ or 1/p!, so for p = 2 the transition is at T = 2. As N → ∞ the magnetization solves
//
//	m = tanh(X + p mᵖ⁻¹/T),
//
// and the equilibrium is the root with the largest pressure. At finite N the partition function is
// the Cole–Hopf potential of the viscous equation, and is summed exactly over the N + 1 values of m.
type Ferromagnet struct {
	P int     // Spins in one interaction, from 2 to 10,000.
	T float64 // Temperature, T ≥ 0.
	X float64 // The field over T, which is the space of the Burgers equation; |X| ≤ 1e150.
	N int     // Number of spins, up to 1e8; 0 means N → ∞.
}

// State is a state of a [Ferromagnet].
type State struct {
	M              float64 // Magnetization ⟨m⟩.
	Pressure       float64 // A = (ln Z)/N, which is +Inf in the ground state at T = 0.
	FreeEnergy     float64 // −T·A.
	Energy         float64 // −⟨mᵖ⟩, which leaves out the field.
	Susceptibility float64 // ∂M/∂X. At finite N it is N times the variance of m.
	Stable         bool    // Whether the state is locally stable, as an equilibrium always is.
	Residual       float64 // |M − tanh(X + p Mᵖ⁻¹/T)| as N → ∞, and 0 at finite N.
}

// Solve returns the equilibrium state. As N → ∞ with even p and X = 0 that is the one with m ≥ 0,
// and −m is its mirror image; at finite N the two cancel, and M = 0.
//
// At finite N it takes O(√N) time, or O(N^¾) at a critical point, and O(1) memory. The pressure is
// accurate to rounding. So is M, except where it amplifies the rounding of T and X: by N inside a shock,
// and as N → ∞ near the cusp, on which it keeps five digits or more.
func (f Ferromagnet) Solve() (State, error) {
	limit, err := f.findEquilibrium()
	if err != nil || f.N == 0 {
		return limit, err
	}
	return f.newColeHopf(limit.M).computeState(), nil
}

// Moments returns ⟨m⁰⟩, ⟨m¹⟩, …, ⟨m^order⟩ in the equilibrium state, for an order up to 10,000.
// They are the derivatives of the Cole–Hopf potential: ⟨mᵏ⟩ = (∂ₓ/N)ᵏ Z / Z.
func (f Ferromagnet) Moments(order int) ([]float64, error) {
	if err := input.Count("the order", order, 0, maxP); err != nil {
		return nil, err
	}
	limit, err := f.findEquilibrium()
	if err != nil {
		return nil, err
	}
	moments := make([]float64, order+1)
	if f.N > 0 {
		f.newColeHopf(limit.M).computeMoments(moments)
		return moments, nil
	}
	for k := range moments {
		moments[k] = numeric.PowInt(limit.M, k)
	}
	return moments, nil
}

// Roots returns every solution of the self-consistency equation, stable or not, by increasing M.
// They are the characteristics that reach (−1/T, X), so N must be 0. As T → 0 all but the ground
// states converge to M = 0, and below T = 1e-300 they are given at that limit.
func (f Ferromagnet) Roots() ([]State, error) {
	if f.N != 0 {
		return nil, input.Errorf("N is %d, expected 0: a finite system has only the state that Solve returns", f.N)
	}
	return f.findRoots()
}

// Law returns the conservation law that M obeys as N → ∞, set at this ferromagnet's time and position:
//
//	∂ₜu + ∂ₓuᵖ = 0,    u(0, x) = tanh x,    t = −1/T.
func (f Ferromagnet) Law() Law {
	return Law{
		Flux:    func(u float64) float64 { return numeric.PowInt(u, f.P) },
		Speed:   func(u float64) float64 { return float64(f.P) * numeric.PowInt(u, f.P-1) },
		Initial: math.Tanh,
		T:       -1 / f.T,
		X:       f.X,
	}
}

func (f Ferromagnet) validate() error {
	switch {
	case !(f.T >= 0):
		return input.Errorf("T is %v, expected T ≥ 0", f.T)
	case numeric.IsFinite(f.X) && math.Abs(f.X) > maxField:
		return input.TooLargef("X is %v, expected |X| ≤ %v", f.X, maxField)
	}
	return cmp.Or(input.Finite("X", f.X), input.Count("P", f.P, 2, maxP), input.Count("N", f.N, 0, maxSpins))
}

func (f Ferromagnet) beta() float64 { return min(1/math.Abs(f.T), maxBeta) }

// findEquilibrium returns the state of largest pressure as N → ∞.
func (f Ferromagnet) findEquilibrium() (State, error) {
	roots, err := f.findRoots()
	if err != nil {
		return State{}, err
	}
	// Symmetry and stability break the ties that rounding would break arbitrarily.
	if f.P%2 == 0 {
		roots = slices.DeleteFunc(roots, func(s State) bool { return s.M != 0 && (s.M < 0) != (f.X < 0) })
	}
	best := roots[0]
	for _, s := range roots[1:] {
		if s.Stable && (!best.Stable || s.Pressure >= best.Pressure) {
			best = s
		}
	}
	return best, nil
}

// findRoots solves for the foot y = atanh m, on each interval between the folds of the profile.
func (f Ferromagnet) findRoots() ([]State, error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	bound := 2 * (math.Abs(f.X) + f.beta()*float64(f.P) + 400)
	knots := []float64{-bound, 0, bound}
	if steepest := math.Atanh(cuspMagnetization(f.P)); f.jacobian(steepest) < 0 {
		for _, end := range []float64{0, 400} {
			if f.jacobian(end) < 0 {
				continue // For p = 2 the overturned part contains the origin.
			}
			fold, err := roots.Find(f.jacobian, end, steepest)
			if err != nil {
				return nil, fmt.Errorf("burgers: fold of %+v: %w", f, err)
			}
			knots = append(knots, fold)
			if f.P%2 == 0 {
				knots = append(knots, -fold)
			}
		}
	}
	slices.Sort(knots)

	residual := func(y float64) float64 { return y - f.couplingField(math.Tanh(y)) - f.X }
	var states []State
	for i, b := range knots[1:] {
		a := knots[i]
		if fa, fb := residual(a), residual(b); fa < 0 && fb >= 0 || fa > 0 && fb <= 0 {
			y, err := roots.FindBracketed(residual, a, b, fa, fb, 0)
			if err != nil {
				return nil, fmt.Errorf("burgers: magnetization of %+v: %w", f, err)
			}
			states = append(states, f.stateAt(y))
		}
	}
	return states, nil
}

// couplingField returns the field of the other spins over T.
func (f Ferromagnet) couplingField(m float64) float64 {
	return f.beta() * float64(f.P) * numeric.PowInt(m, f.P-2) * m
}

// jacobian returns ∂x/∂y.
func (f Ferromagnet) jacobian(y float64) float64 {
	return 1 - f.beta()*float64(f.P*(f.P-1))*numeric.PowInt(math.Tanh(y), f.P-2)*sech2(y)
}

func (f Ferromagnet) stateAt(y float64) State {
	m, jacobian := math.Tanh(y), f.jacobian(y)
	if f.beta() == maxBeta && math.Abs(m) < 1 {
		return f.withPressure(State{Susceptibility: valueIf(f.X == 0, 1/jacobian), Stable: jacobian >= 0}, math.Ln2)
	}
	s := State{
		M: m, Energy: 0 - numeric.PowInt(m, f.P), Susceptibility: sech2(y) / jacobian, Stable: jacobian >= 0,
		Residual: math.Abs(m - math.Tanh(f.X+f.couplingField(m))),
	}
	return f.withPressure(s, entropy(y)+f.X*m-f.beta()*s.Energy)
}

// withPressure completes a state from its pressure at f.beta(), which may be less than 1/T.
func (f Ferromagnet) withPressure(s State, pressure float64) State {
	s.Pressure, s.FreeEnergy = pressure, -f.T*pressure
	if f.beta() == maxBeta && s.Energy != 0 {
		s.Pressure -= (1/math.Abs(f.T) - maxBeta) * s.Energy
		s.FreeEnergy += (1 - f.T*maxBeta) * s.Energy
	}
	return s
}

// entropy returns the entropy of a spin with magnetization tanh y.
func entropy(y float64) float64 {
	decay := math.Exp(-2 * math.Abs(y))
	return math.Log1p(decay) + 2*math.Abs(y)*decay/(1+decay)
}

func sech2(y float64) float64 {
	sech := 1 / math.Cosh(y)
	return sech * sech
}
