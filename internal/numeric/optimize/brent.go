package optimize

import "math"

// A Sample is an argument and the value of a function there.
type Sample struct{ X, F float64 }

// MaximizeBrent returns a local maximum of f between low and high, by Brent's combination of
// parabolic interpolation and golden section. The start lies between them, with a value at least
// that at either end. The argument is found to within tol > 0, or as far as rounding in f permits.
// The first error of f ends the search.
func MaximizeBrent(f func(float64) (float64, error), low, high float64, start Sample, tol float64) (_ Sample, err error) {
	const goldenFraction = 1 - 1/math.Phi
	best, second, third := start, start, start
	var step, previousStep float64
	for max(best.X-low, high-best.X) > 2*tol {
		toSecond, toThird := best.X-second.X, best.X-third.X
		r, q := toSecond*(best.F-third.F), toThird*(best.F-second.F)
		parabolic := (toSecond*r - toThird*q) / (2 * (q - r))
		if x := best.X + parabolic; math.Abs(parabolic) < math.Abs(previousStep)/2 && x > low+tol && x < high-tol {
			previousStep, step = step, parabolic
		} else {
			previousStep = high - best.X
			if best.X-low > previousStep {
				previousStep = low - best.X
			}
			step = goldenFraction * previousStep
		}
		trial := Sample{X: best.X + math.Copysign(max(math.Abs(step), tol), step)}
		trial.F, err = f(trial.X)
		if err != nil {
			return best, err
		}
		if trial.F > best.F {
			best, trial = trial, best
		}
		if trial.X < best.X {
			low = trial.X
		} else {
			high = trial.X
		}
		if trial.F >= second.F || second.X == best.X {
			second, third = trial, second
		} else if trial.F >= third.F || third.X == best.X || third.X == second.X {
			third = trial
		}
	}
	return best, nil
}
