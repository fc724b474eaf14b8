// Package ode integrates non-stiff ordinary differential equations.
package ode

import (
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
)

// A System is the autonomous system dy/dt = f(y), which must not be stiff.
type System struct {
	// Derivative sets dst = f(y), and reports whether y is stationary: whether f(y) is only rounding error.
	Derivative func(dst, y []float64) (isStationary bool)

	Tol         float64 // The error allowed to each element in one step, relative to 1 + |y|.
	MaxStepSize float64 // Below 2/(the fastest decay rate), y converges without oscillating.
	MaxSteps    int
}

// The pair of Dormand and Prince. The last stage is taken at the fifth-order result, and the
// errorWeights give its difference from the fourth-order one.
var (
	stageWeights = [...][]float64{
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
	}
	errorWeights = [...]float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

// Step control.
const (
	initialChange           = 0.01 // Of y in the first step.
	safetyFactor            = 0.9  // On the step size that the error estimate predicts.
	maxGrowth, maxReduction = 5, 10
)

// Integrate starts from y(0) = start, and calls visit with y at each of the increasing times, which may end
// with +Inf. If y neither reaches them nor becomes stationary in MaxSteps steps, beyond one for each
// time, the error wraps [assocmem.ErrNotConverged].
func (o System) Integrate(start, times []float64, visit func(i int, y []float64)) error {
	const last = len(stageWeights)
	y, next, sum := slices.Clone(start), make([]float64, len(start)), make([]float64, len(start))
	var slopes [last + 1][]float64
	for i := range slopes {
		slopes[i] = make([]float64, len(y))
	}
	combineSlopes := func(weights []float64) {
		clear(sum)
		for i, weight := range weights {
			kernel.Axpby(sum, 1, sum, weight, slopes[i])
		}
	}
	isStationary := o.Derivative(slopes[0], y)
	t, step, stepCount := 0.0, min(o.MaxStepSize, initialChange/kernel.MaxAbs(slopes[0])), 0
	for i, target := range times {
		for t < target && !isStationary {
			stepCount++
			if stepCount > o.MaxSteps+i+1 {
				return fmt.Errorf("the solution is not stationary after %d steps: %w", o.MaxSteps, assocmem.ErrNotConverged)
			}
			h, endsStationary := min(step, target-t), false
			for stage, weights := range stageWeights {
				combineSlopes(weights)
				kernel.Axpby(next, 1, y, h, sum)
				endsStationary = o.Derivative(slopes[stage+1], next)
			}
			combineSlopes(errorWeights[:])
			errorRatio := 0.0
			for j, localError := range sum {
				errorRatio = max(errorRatio, math.Abs(localError)/(1+math.Abs(y[j])))
			}
			errorRatio *= h / o.Tol
			optimalStep := h * safetyFactor * math.Pow(errorRatio, -0.2)
			switch {
			case math.IsNaN(errorRatio):
				step = h / maxReduction
			case errorRatio > 1:
				step = max(optimalStep, h/maxReduction)
			default:
				// A step that was shortened to end at an output time does not predict the next.
				if h == step {
					step = min(optimalStep, maxGrowth*h, o.MaxStepSize)
				}
				if h == target-t {
					t = target
				} else {
					t += h
				}
				y, next, slopes[0], slopes[last], isStationary = next, y, slopes[last], slopes[0], endsStationary
			}
		}
		visit(i, y)
	}
	return nil
}
