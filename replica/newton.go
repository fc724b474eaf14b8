package replica

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// Newton is a system of equations of your own in the form
//
//	F(x) = 0.
//
// Use it for conditions that iteration would move away from, such as the stationarity of a free energy
// in a breakpoint. It needs no Jacobian, and its variables and equations may differ in magnitude by many
// orders. To follow such a solution in a parameter, give x + F(x) to [Equations] and set UseNewton.
type Newton struct {
	// F writes the left-hand side to dst, which is as long as x and zeroed. Outside its domain it should
	// write NaN. It must not retain the slices, and is never called concurrently.
	F func(dst, x []float64)

	// Start is an approximation of the root, with 1 to 256 values. Their magnitudes set the initial
	// scales of the variables; 0 stands for a scale of 1.
	Start []float64
}

// NewtonResult is a root of a [Newton] problem.
type NewtonResult struct {
	X        []float64
	Residual float64 // max |F(X)|.
}

// Solve returns the root that Newton's method with a backtracking line search converges to from Start.
//
// Each residual is at rounding level for an accurate F. It is never above 1e-9 of the change in its
// equation when the variables change by their own magnitudes. If F is not finite at Start, the error wraps
// [assocmem.ErrInput]. If no root is found, it wraps [assocmem.ErrNotConverged] and gives the last x.
func (n Newton) Solve() (NewtonResult, error) {
	if n.F == nil {
		return NewtonResult{}, input.Errorf("F is nil, expected the left-hand side of F(x) = 0")
	}
	if err := validateStart(n.Start, maxVariables); err != nil {
		return NewtonResult{}, err
	}
	x, argument, residual := slices.Clone(n.Start), make([]float64, len(n.Start)), make([]float64, len(n.Start))
	evaluate := func(dst, x []float64) bool {
		copy(argument, x)
		clear(dst)
		n.F(dst, argument)
		return numeric.AllFinite(dst...)
	}
	if !evaluate(residual, x) {
		return NewtonResult{}, input.Errorf("F is %v at Start = %v, expected finite values", residual, x)
	}
	converged := roots.FindSystemRoot(evaluate, x)
	if !evaluate(residual, x) || !converged {
		return NewtonResult{}, fmt.Errorf("replica: Newton's method ended at x = %v, where F is %v; start nearer to a root: %w", x, residual, assocmem.ErrNotConverged)
	}
	return NewtonResult{x, floats.Norm(residual, math.Inf(1))}, nil
}
