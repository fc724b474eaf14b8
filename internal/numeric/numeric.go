// Package numeric holds elementary floating-point helpers. Each of its subdirectories implements one
// family of numerical algorithms, and none of them contains physics.
package numeric

import "math"

// Epsilon is the distance from 1 to the next larger float64.
const Epsilon = 0x1p-52

// IsFinite reports whether x is neither NaN nor ±Inf.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// AllFinite reports whether [IsFinite] holds for every value.
func AllFinite(values ...float64) bool {
	for _, x := range values {
		if !IsFinite(x) {
			return false
		}
	}
	return true
}

// PowInt returns xⁿ for n ≥ 0 by repeated squaring, at a fraction of the cost of [math.Pow].
func PowInt(x float64, n int) float64 {
	y := 1.0
	for ; n > 0; n, x = n/2, x*x {
		if n%2 == 1 {
			y *= x
		}
	}
	return y
}
