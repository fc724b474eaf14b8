// Package roots solves nonlinear equations.
package roots

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
)

const (
	// maxSteps lets bisection cross the whole range of float64.
	maxSteps = 2200
)

// Find returns a zero of f between a and b, to about two units in the last place.
// If f has the same sign at both ends, or gives NaN, the error wraps [assocmem.ErrNotConverged].
func Find(f func(float64) float64, a, b float64) (float64, error) {
	return FindBracketed(f, a, b, f(a), f(b), 0)
}

// FindBracketed is [Find] for a caller that knows fa = f(a) and fb = f(b), and accepts
// an absolute error of tol.
//
// The method is Chandrupatla's: inverse quadratic interpolation wherever the parabola through
// the last three points is monotonic, and bisection elsewhere.
func FindBracketed(f func(float64) float64, a, b, fa, fb, tol float64) (float64, error) {
	switch {
	case fa == 0:
		return a, nil
	case fb == 0:
		return b, nil
	case !(fa < 0 && fb > 0 || fa > 0 && fb < 0):
		return 0, fmt.Errorf("no sign change between f(%v) = %v and f(%v) = %v: %w", a, fa, b, fb, assocmem.ErrNotConverged)
	}
	// Invariant: a is the newest point, the root lies between a and b, and c was dropped last.
	x := a + (b-a)/2
	for range maxSteps {
		fx := f(x)
		if math.IsNaN(fx) {
			return 0, newNaNError(x)
		}
		c, fc := a, fa
		if (fx > 0) != (fa > 0) {
			c, fc = b, fb
			b, fb = a, fa
		}
		a, fa = x, fx

		near, far, fNear, fFar := a, b, fa, fb
		if math.Abs(fb) < math.Abs(fa) {
			near, far, fNear, fFar = b, a, fb, fa
		}
		minFraction := (numeric.Epsilon*math.Abs(near) + tol/2 + math.SmallestNonzeroFloat64) / math.Abs(b-a)
		if fNear == 0 || minFraction >= 0.5 {
			return near, nil
		}
		// The step is a fraction of the way from the better end, which minimizes its rounding error.
		t := 0.5
		if xi, phi := (a-b)/(c-b), (fa-fb)/(fc-fb); phi*phi < xi && (1-phi)*(1-phi) < 1-xi {
			t = fNear/(fFar-fNear)*fc/(fFar-fc) + (c-near)/(far-near)*fNear/(fc-fNear)*fFar/(fc-fFar)
		}
		x = near + min(max(t, minFraction), 1-minFraction)*(far-near)
	}
	return 0, fmt.Errorf("root between %v and %v not bracketed to full precision: %w", a, b, assocmem.ErrNotConverged)
}
