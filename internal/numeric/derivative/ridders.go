// Package derivative differentiates functions by finite differences.
package derivative

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric"
)

// Ridders returns f′(x), to about 1e-13 relative to the size of f over the length scale on which f
// varies. It tolerates a scale that is far too large, a nearby kink, and the edge of f's domain,
// beyond which f must give NaN. If f is not finite on either side, the result is NaN.
func Ridders(f func(float64) float64, x, scale float64) float64 {
	slope, _ := RiddersWithError(f, x, scale, 0)
	return slope
}

// RiddersWithError is [Ridders] for an f that errs by noise beyond its rounding. It also estimates its own error.
func RiddersWithError(f func(float64) float64, x, scale, noise float64) (slope, errorEstimate float64) {
	step := math.Ldexp(1, math.Ilogb(scale)-3)
	for _, ends := range [...][2]float64{{-1, 1}, {0, 1}, {-1, 0}} {
		slope, errorEstimate = extrapolateChords(f, x, step, ends[0], ends[1], noise)
		if !math.IsNaN(slope) {
			break
		}
	}
	return slope, errorEstimate
}

// extrapolateChords is Ridders' method on the chords from x + left·step to x + right·step:
// it halves the step and extrapolates to zero, until rounding exceeds the minimum error so far.
func extrapolateChords(f func(float64) float64, x, step, left, right, noise float64) (best, minError float64) {
	const maxHalvings = 40
	var (
		tableau   [8]float64
		order     int
		magnitude float64
	)
	best, minError = math.NaN(), math.Inf(1)
	errorRatio := 2 * (right - left) // Halving divides a central chord's error by 4, and a one-sided one's by 2.
	for range maxHalvings {
		a, b := x+left*step, x+right*step
		step /= 2
		fa, fb := f(a), f(b)
		slope := (fb - fa) / (b - a)
		if !numeric.IsFinite(slope) {
			order = 0
			continue
		}
		magnitude = max(magnitude, math.Abs(fa), math.Abs(fb))
		rounding := (noise + numeric.Epsilon*(magnitude+math.Abs(x*slope))) / (b - a)
		for j, factor := 0, errorRatio; j < order; j, factor = j+1, factor*errorRatio {
			change := slope - tableau[j]
			tableau[j] = slope
			slope += change / (factor - 1)
			if err := math.Abs(change) + rounding; err < minError {
				best, minError = slope, err
			}
		}
		if 4*rounding >= minError {
			break
		}
		tableau[order] = slope
		order = min(order+1, len(tableau)-1)
	}
	return best, minError
}
