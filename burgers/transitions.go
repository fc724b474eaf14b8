package burgers

import (
	"errors"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// Transitions computes the three temperatures at which the [Ferromagnet] H = −N mᵖ changes as N → ∞.
// At X = 0 the root m = tanh y belongs to the temperature p mᵖ⁻¹/y, and
//
//	Cusp          m² = (p − 2)/p,  T = 2(p − 1) mᵖ⁻²,  at X = CuspX
//	Spinodal      sinh 2y = 2(p − 1) y
//	Equilibrium   ln cosh y = (1 − 1/p) y tanh y
//
// For p = 2 all three are 2, and the transition is continuous.
type Transitions struct {
	P int // Spins in one interaction, from 2 to 10,000.
}

// Temperatures holds the answer to [Transitions], in descending order.
type Temperatures struct {
	// Cusp is the gradient catastrophe: the critical point at which the shock is born.
	Cusp float64

	// Spinodal is where a fold of the profile reaches X = 0, and a metastable state m > 0 appears.
	// Agliari, Fachechi and Marullo call it the critical temperature.
	Spinodal float64

	// Equilibrium is where the shock reaches X = 0: the true transition, of first order for p ≥ 3.
	Equilibrium float64

	CuspX                          float64 // The position of the cusp. Even p has another at −CuspX.
	CuspM, SpinodalM, EquilibriumM float64 // The magnetization at each temperature.
}

// Solve returns the temperatures, accurate to rounding.
func (t Transitions) Solve() (Temperatures, error) {
	if err := input.Count("P", t.P, 2, maxP); err != nil {
		return Temperatures{}, err
	}
	if t.P == 2 {
		return Temperatures{Cusp: 2, Spinodal: 2, Equilibrium: 2}, nil
	}
	p, m := float64(t.P), cuspMagnetization(t.P)
	steepest := math.Atanh(m)
	fold, err1 := roots.Find(func(y float64) float64 { return math.Asinh(2*(p-1)*y) - 2*y }, steepest, p)
	equilibrium, err2 := roots.Find(func(y float64) float64 { return entropy(y) - math.Ln2 + y*math.Tanh(y)/p }, steepest, p)
	if err := errors.Join(err1, err2); err != nil {
		return Temperatures{}, fmt.Errorf("burgers: transitions for P = %d: %w", t.P, err)
	}
	// tanhⁿ y, without amplifying the rounding error of tanh y by n.
	tanhPower := func(y, n float64) float64 { return math.Exp(-2 * n * math.Atanh(math.Exp(-2*y))) }
	return Temperatures{
		Cusp:        2 * (p - 1) * math.Exp((p/2-1)*math.Log1p(-2/p)),
		Spinodal:    p * tanhPower(fold, p-1) / fold,
		Equilibrium: p * tanhPower(equilibrium, p-1) / equilibrium,
		CuspX:       steepest - p*m/(2*(p-1)),
		CuspM:       m, SpinodalM: math.Tanh(fold), EquilibriumM: math.Tanh(equilibrium),
	}, nil
}

// cuspMagnetization returns the magnetization at which the characteristics converge fastest.
func cuspMagnetization(p int) float64 { return math.Sqrt(float64(p-2) / float64(p)) }
