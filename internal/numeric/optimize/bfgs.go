package optimize

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/parallel"
)

// BFGS finds a local minimum of a smooth, ill-conditioned function whose variables have a scale of 1,
// as logarithms do. It differs from gonum's in two ways. It starts, and restarts, from a
// finite-difference Hessian. And its line search accepts the approximate Wolfe conditions of Hager
// and Zhang, so that it continues on the gradient where differences of the value are rounding errors.
type BFGS struct {
	// F returns the value and sets the gradient. Calls with different workers may be concurrent.
	F func(worker int, gradient, x []float64) float64

	Workers   int     // For the columns of the Hessian, at least 1.
	Noise     float64 // The absolute error of the value.
	Tolerance float64 // The predicted decrease at which the search ends.
}

const (
	differenceStep = 1e-5 // balances the truncation error of the Hessian against gradient errors of 1e-13
	minEigenvalue  = 1e-6 // of the Hessian scaled to a unit diagonal: smaller ones are truncation errors
	maxStepLength  = 1.5  // in any variable

	armijoFactor       = 1e-4 // of the predicted decrease that a step must achieve
	curvatureFactor    = 0.9  // of the initial slope that may remain after a step
	stepRatio          = 3.0  // by which the line search expands or contracts
	maxLineSearchSteps = 10

	maxUnresolvedSteps   = 20 // whose predicted decrease is below Noise
	maxRestarts          = 100
	iterationsPerRestart = 20 // plus two for each variable
)

// An iterate is a point with its value and gradient.
type iterate struct {
	x, gradient []float64
	value       float64
}

func (b BFGS) evaluate(worker int, x []float64) iterate {
	gradient := make([]float64, len(x))
	return iterate{x, gradient, b.F(worker, gradient, x)}
}

// Minimize updates x in place and returns the minimum. It ends when the predicted decrease is below
// Tolerance, or has been below Noise for a few steps, or when all the iterations after a restart decrease the value by less than Noise
// times the squared number of restarts, as they do along a flat, curved valley.
func (b BFGS) Minimize(ctx context.Context, x []float64) (float64, error) {
	current := b.evaluate(0, slices.Clone(x))
	defer func() { copy(x, current.x) }()
	if math.IsNaN(current.value) {
		return 0, fmt.Errorf("the value at the start %v is NaN: %w", x, assocmem.ErrNotConverged)
	}
	if len(x) == 0 {
		return current.value, nil
	}
	unresolvedCount := 0
	for restart := range maxRestarts {
		inverse, err := b.invertHessian(ctx, current)
		if err != nil {
			return 0, err
		}
		initialValue := current.value
		for range iterationsPerRestart + 2*len(x) {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			direction := inverse.apply(-1, current.gradient)
			slope := floats.Dot(direction, current.gradient)
			if -slope/2 < b.Noise {
				unresolvedCount++
			}
			if math.Abs(slope)/2 <= b.Tolerance || unresolvedCount > maxUnresolvedSteps {
				return current.value, nil
			}
			next, found := b.searchLine(current, direction, slope)
			if !found {
				break
			}
			inverse.update(current, next)
			current = next
		}
		if initialValue-current.value <= b.Noise*float64(1+restart*restart) {
			return current.value, nil
		}
	}
	return 0, fmt.Errorf("the value %v still decreases after %d restarts of BFGS: %w", current.value, maxRestarts, assocmem.ErrNotConverged)
}

// searchLine returns a point along a descent direction that satisfies the Armijo condition or its
// approximate form, and if possible the curvature condition.
func (b BFGS) searchLine(start iterate, direction []float64, slope float64) (best iterate, found bool) {
	maxStep := maxStepLength / floats.Norm(direction, math.Inf(1))
	step, contracted := min(1, maxStep), false
	for range maxLineSearchSteps {
		trial := b.evaluate(0, floats.AddScaledTo(make([]float64, len(direction)), start.x, step, direction))
		trialSlope, change := floats.Dot(direction, trial.gradient), trial.value-start.value
		// A value of NaN marks a point outside the domain, and fails both conditions.
		accepted := change < -b.Noise && change <= armijoFactor*step*slope || change <= b.Noise && trialSlope <= -curvatureFactor*slope
		switch {
		case !accepted && found:
			return best, true
		case !accepted:
			step, contracted = step/stepRatio, true
		case contracted || step == maxStep || trialSlope >= curvatureFactor*slope:
			return trial, true
		default:
			best, found, step = trial, true, min(stepRatio*step, maxStep)
		}
	}
	return best, found
}

// An inverseHessian is a symmetric positive definite matrix, by rows.
type inverseHessian [][]float64

// invertHessian returns the inverse of the forward-difference Hessian with the absolute values of its eigenvalues.
func (b BFGS) invertHessian(ctx context.Context, at iterate) (inverseHessian, error) {
	n := len(at.x)
	columns, scale := make([][]float64, n), make([]float64, n)
	err := parallel.For(ctx, b.Workers, n, func(worker, i int) error {
		x := slices.Clone(at.x)
		x[i] += differenceStep
		columns[i] = b.evaluate(worker, x).gradient
		kernel.Axpby(columns[i], 1/differenceStep, columns[i], -1/differenceStep, at.gradient)
		// The lower bounds keep a variable without curvature from taking up the whole step.
		scale[i] = 1 / math.Sqrt(max(math.Abs(columns[i][i]), math.Abs(at.gradient[i]), b.Noise))
		return nil
	})
	if err != nil {
		return nil, err
	}
	hessian := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			hessian.SetSym(i, j, scale[i]*scale[j]*(columns[i][j]+columns[j][i])/2)
		}
	}
	var eigen mat.EigenSym
	if !numeric.AllFinite(hessian.RawSymmetric().Data...) || !eigen.Factorize(hessian, true) {
		return nil, fmt.Errorf("the Hessian at %v is not finite: %w", at.x, assocmem.ErrNotConverged)
	}
	inverse, vectors := inverseHessian(columns), eigen.RawQ()
	for _, row := range inverse {
		clear(row)
	}
	vector := make([]float64, n)
	for j, eigenvalue := range eigen.RawValues() {
		floats.Mul(mat.Col(vector, j, vectors), scale)
		for i, row := range inverse {
			floats.AddScaled(row, vector[i]/max(math.Abs(eigenvalue), minEigenvalue), vector)
		}
	}
	return inverse, nil
}

// apply returns factor·H⁻¹x.
func (h inverseHessian) apply(factor float64, x []float64) []float64 {
	product := make([]float64, len(x))
	for i, row := range h {
		product[i] = factor * floats.Dot(row, x)
	}
	return product
}

// update applies the BFGS formula for a step, unless the curvature along it is not positive.
func (h inverseHessian) update(from, to iterate) {
	step := floats.SubTo(make([]float64, len(h)), to.x, from.x)
	change := floats.SubTo(make([]float64, len(h)), to.gradient, from.gradient)
	curvature := floats.Dot(step, change)
	if !(curvature > 0) {
		return
	}
	image := h.apply(1/curvature, change)
	factor := (1 + floats.Dot(change, image)) / curvature
	for i, row := range h {
		floats.AddScaled(row, factor*step[i]-image[i], step)
		floats.AddScaled(row, -step[i], image)
	}
}
