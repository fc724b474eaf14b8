package replica

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/parisi"
)

// Recursion is Parisi's recursion with k steps for any last function, with which to break replica
// symmetry in a model of your own. With z standard normal,
//
//	f_k = Last,    f_(i−1)(x) = (1/m_i) ln E exp(m_i f_i(x + z√v_i)),    Value = E f_0(Field + z√v_0).
//
// For an Ising spin Last is ln 2cosh x, and for a perceptron's constraint the logarithm of a normal tail.
// Below, ⟨·⟩_i is the mean over the field x at level i, in which each level j ≤ i has the weight
// exp m_j (f_j − f_(j−1)).
type Recursion struct {
	// Last must be smooth and finite. If it has a kink or a step, as at T = 0, take the last level in
	// closed form. It is called some thousand times, from one goroutine.
	Last  func(x float64) float64
	Field float64

	Variances   []float64 // v_0 to v_k, each ≥ 0, with k ≤ 1000.
	Breakpoints []float64 // m_1 ≤ … ≤ m_k, each at least 1e-4. They may exceed 1, as m/T does in units of energy.

	// Observables are smooth functions to average at the last level. They give the derivatives of
	// Value with respect to the parameters of Last, as ⟨∂Last/∂parameter⟩_k.
	Observables []func(x float64) float64

	// Width is the length on which the functions vary, to within a factor of 10. 0 means ½.
	Width float64
}

// RecursionResult holds the value of a [Recursion] and its derivatives.
type RecursionResult struct {
	Value   float64
	ByField float64 // ∂Value/∂Field, the magnetization.

	ByVariance   []float64 // ∂Value/∂Variances[i] = ½⟨f_i″ + m_i f_i′²⟩_i, with m_0 = 0.
	ByBreakpoint []float64 // ∂Value/∂Breakpoints[i].

	Moments  []float64 // ⟨f_i′²⟩_i for i ≤ k: the overlaps q_i, at a saddle point.
	Averages []float64 // ⟨Observables[j]⟩_k.

	// Error is the largest change of any of these, relative to max(1, |value|), on a grid that is twice as coarse.
	Error float64
}

// Solve returns the value and the derivatives, right to about 1e-8 of max(1, |value|). It refines its
// grid until Error is below 1e-6, and otherwise the error wraps [assocmem.ErrNotConverged]. If Last
// grows so fast that the recursion diverges, the error wraps [assocmem.ErrNoSolution], and if the
// grids would exceed 256 MiB, as when m·f changes by more than about 100 over the field, [assocmem.ErrTooLarge].
func (r Recursion) Solve() (RecursionResult, error) {
	if err := r.validate(); err != nil {
		return RecursionResult{}, err
	}
	var errValue error
	shift := func(name string, f func(float64) float64) func(float64) float64 {
		return func(x float64) float64 {
			y := f(r.Field + x)
			if !numeric.IsFinite(y) && errValue == nil {
				errValue = input.Errorf("%s(%v) is %v, expected a finite value", name, r.Field+x, y)
			}
			return y
		}
	}
	var observables []func(float64) float64
	for j, observable := range r.Observables {
		observables = append(observables, shift(fmt.Sprintf("Observables[%d]", j), observable))
	}
	const defaultWidth = 0.5
	result, err := parisi.Differentiate(shift("Last", r.Last), observables, cmp.Or(r.Width, defaultWidth), slices.Concat([]float64{0}, r.Breakpoints), r.Variances)
	switch {
	case errValue != nil:
		return RecursionResult{}, errValue
	case err != nil:
		return RecursionResult{}, fmt.Errorf("replica: Recursion: %w", err)
	}
	return RecursionResult(result), nil
}

func (r Recursion) validate() error {
	if r.Last == nil || slices.ContainsFunc(r.Observables, func(f func(float64) float64) bool { return f == nil }) {
		return input.Errorf("Last or one of the Observables is nil, expected a function")
	}
	err := cmp.Or(input.Finite("Field", r.Field), input.AtLeast("Width", r.Width, 0),
		input.Count("len(Variances)", len(r.Variances), 1, maxParisiSteps+1), input.Length("Breakpoints", len(r.Breakpoints), len(r.Variances)-1))
	for i, v := range r.Variances {
		err = cmp.Or(err, input.AtLeast(fmt.Sprintf("Variances[%d]", i), v, 0))
	}
	minimum := minBreakpoint
	for i, m := range r.Breakpoints {
		err, minimum = cmp.Or(err, input.AtLeast(fmt.Sprintf("Breakpoints[%d]", i), m, minimum)), m
	}
	return err
}

// minBreakpoint keeps the rounding error of ByBreakpoint, which is 1e-16/m², below the stated accuracy.
const minBreakpoint = 1e-4
