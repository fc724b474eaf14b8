// Package optimize finds local extrema of functions of one or more variables.
package optimize

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric"
)

// CompassSearch moves x to a local maximum of f and returns the value there. It tries steps along
// the axes, which start at the given length and end 1e-8 times as long. It needs no derivatives,
// so it tolerates kinks, with noise and with NaN outside the domain. It reports false if f was
// still increasing after 500 iterations.
func CompassSearch(f func(x []float64) float64, x []float64, step float64) (maximum float64, ok bool) {
	const (
		maxIterations          = 500
		finalStepRatio         = 1e-8                 // About √ε: nearer to a smooth maximum, f is constant to rounding.
		minIncrease            = 16 * numeric.Epsilon // Relative. A smaller one may be rounding error.
		expansion, contraction = 1.5, 3
	)
	maximum = f(x)
	minStep := finalStepRatio * step
	for range maxIterations {
		moved := false
		for i, from := range x {
			for _, x[i] = range [...]float64{from + step, from - step} {
				if value := f(x); value > maximum+minIncrease*math.Abs(maximum) {
					maximum, moved = value, true
					break
				}
				x[i] = from
			}
		}
		if moved {
			step *= expansion
			continue
		}
		step /= contraction
		if step < minStep {
			return maximum, true
		}
	}
	return maximum, false
}
