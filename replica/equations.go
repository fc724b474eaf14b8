package replica

import (
	"cmp"
	"fmt"

	"github.com/assocmem/assocmem/internal/numeric/continuation"
)

// maxVariables keeps the eigenvalues of one Jacobian within the time allowed for cancellation.
const maxVariables = 256

// Equations is a system of self-consistency equations of your own,
//
//	x = Map(x, param).
//
// It needs no Jacobian, damping or tolerance, and its variables may differ in magnitude by many orders.
type Equations struct {
	// Map writes the right-hand side to dst, which is as long as x and zeroed. Outside its domain
	// it should write NaN, as math.Sqrt and math.Log do, and not panic. It must not retain the slices.
	// It is called concurrently only if [Continuation.ConcurrentMap] is set.
	Map func(dst, x []float64, param float64)

	Start []float64 // Where iteration starts: from 1 to 256 values.
	Param float64

	// UseNewton selects the solution that Newton's method converges to from Start, stable or not,
	// in place of the one that iteration does. Start must then approximate it.
	UseNewton bool
}

// Solution is a fixed point of a map.
type Solution struct {
	X        []float64
	Param    float64
	Residual float64 // max |Map(X) − X|, with no damping.

	// Eigenvalues are those of the Jacobian ∂Map/∂x, by decreasing real part. They come from
	// finite differences, and are accurate to about 1e-8 for a smooth map.
	Eigenvalues []complex128

	// Stable reports whether damped iteration returns to X: every eigenvalue has a real part below 1.
	// Plain iteration needs their moduli below 1. Neither implies that replica symmetry holds.
	// On a [Curve], an eigenvalue within its error of 1 counts as stable, except at a fold or a branch point.
	Stable bool
}

// Solve returns the fixed point that the iteration x ← Map(x) converges to from Start, refined by
// Newton's method to the accuracy of Map. If plain iteration overshoots or leaves the domain, it is the
// limit of strongly damped iteration. Slow iteration is accelerated along its own path, so the solution is
// unstable only if Start lies on a set that iteration cannot leave. In particular, variables that are zero,
// equal or opposite in Start remain so unless Map separates them by more than rounding, as in a mixture state.
//
// Each variable's residual is at rounding level for an accurate Map, and never above 1e-9 of its scale.
// If Map is not finite at Start, the error wraps [assocmem.ErrInput]. If iteration does not converge, it
// wraps [assocmem.ErrNotConverged] and gives the last x.
func (e Equations) Solve() (Solution, error) {
	if err := e.validate(); err != nil {
		return Solution{}, err
	}
	point, err := e.toProblem(1).FindFixedPoint()
	if err != nil {
		return Solution{}, fmt.Errorf("replica: %w", err)
	}
	return Solution(point), nil
}

func (e Equations) toProblem(workers int) continuation.Problem {
	return continuation.Problem{Map: e.Map, Start: e.Start, Param: e.Param, UseNewton: e.UseNewton, Workers: workers}
}

func (e Equations) validate() error {
	if e.Map == nil {
		return input.Errorf("Map is nil, expected the right-hand side of x = Map(x)")
	}
	return cmp.Or(validateStart(e.Start, maxVariables), input.Finite("Param", e.Param))
}

func validateStart(start []float64, maxLength int) error {
	return cmp.Or(input.Count("the length of Start", len(start), 1, maxLength), input.FiniteVector("Start", start))
}
