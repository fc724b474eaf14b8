package glass

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// findRootOrEnd returns the root of an f that is known to have one in [a, b]. If rounding hides
// the change of sign, the root is at an end.
func findRootOrEnd(f roots.Func, a, b, tol float64) (float64, error) {
	bracket, err := roots.NewBracket(f, a, b)
	switch {
	case err != nil:
		return 0, err
	case bracket.HasRoot() || math.IsNaN(bracket.FA) || math.IsNaN(bracket.FB): // FindRoot reports a NaN.
		return bracket.FindRoot(f, tol)
	case math.Abs(bracket.FA) < math.Abs(bracket.FB):
		return a, nil
	}
	return b, nil
}

// findLastRoot returns the largest root of f below s, where f is negative, with a relative error of tol.
// For every order, the roots of the callers' functions are above minStd and more than a step apart.
func findLastRoot(f roots.Func, s, tol float64) (root float64, found bool, err error) {
	const step, minStd = 0.8, 0.3
	atStart, err := f(s)
	if err != nil {
		return 0, false, err
	}
	bracket, found, err := roots.ExpandBracket(f, s, atStart, roots.Geometric(s, step, minStd))
	if !found {
		return 0, false, err
	}
	root, err = bracket.FindRoot(f, tol*bracket.A)
	return root, err == nil, err
}
