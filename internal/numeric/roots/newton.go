package roots

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/derivative"
)

const (
	// maxNewtonSteps lets the linear convergence to a double root reach rounding error.
	maxNewtonSteps = 80

	// maxHalvings bounds the backtracking. A step that fails at 1/256 of its length points to a
	// local minimum of |F|, not to a root.
	maxHalvings = 8

	// armijoFraction is the fraction of the predicted decrease of |F| that a step must achieve.
	armijoFraction = 0.1
)

// Newton solves the square system F(x) = 0 by Newton's method with a forward-difference Jacobian
// and Armijo backtracking on |F|. It reuses its workspace, so it is not safe for concurrent use.
type Newton struct {
	F derivative.VectorFunc

	// Converged reports whether the residual F(x) is acceptable. The iteration continues for as
	// long as full steps reduce it further.
	Converged func(x, residual []float64) bool

	// Abort, if not nil, is called with each iterate, and ends the search by returning true.
	Abort func(x []float64) bool

	// MaxStepLength, if not 0, bounds each component of a step.
	MaxStepLength float64

	jacobian              *derivative.Jacobian
	residual, step, trial []float64
	pivots                []int
}

// Solve updates x in place, and reports whether Converged holds for the result.
func (n *Newton) Solve(x []float64) bool {
	if size := len(x); len(n.step) != size {
		n.jacobian, n.pivots = derivative.NewJacobian(size, size), make([]int, size)
		n.residual, n.step, n.trial = make([]float64, size), make([]float64, size), make([]float64, size)
	}
	norm := n.evaluate(x)
	for range maxNewtonSteps {
		if !numeric.IsFinite(norm) || n.Abort != nil && n.Abort(x) {
			return false
		}
		converged := n.Converged(x, n.residual)
		if norm == 0 || !n.computeStep(x) {
			return converged
		}
		halvingLimit := maxHalvings
		if converged {
			halvingLimit = 0
		}
		reduced := n.backtrack(x, norm, halvingLimit)
		if !(reduced < norm) {
			return converged
		}
		norm = reduced
	}
	return n.Converged(x, n.residual)
}

// evaluate sets the residual to F(x) and returns its norm, which is NaN outside the domain.
func (n *Newton) evaluate(x []float64) float64 {
	if !numeric.AllFinite(x...) || !n.F(n.residual, x) {
		return math.NaN()
	}
	return floats.Norm(n.residual, 2)
}

// computeStep solves J·step = F(x), and reports whether J is finite and regular.
func (n *Newton) computeStep(x []float64) bool {
	lu := n.jacobian.Matrix.RawMatrix()
	if !n.jacobian.Forward(n.F, x, n.residual) || !lapack64.Getrf(lu, n.pivots) {
		return false
	}
	copy(n.step, n.residual)
	lapack64.Getrs(blas.NoTrans, lu, blas64.General{Rows: len(x), Cols: 1, Stride: 1, Data: n.step}, n.pivots)
	return true
}

// backtrack moves x by the longest of step, step/2, … that meets the Armijo condition, and returns
// the new norm of the residual. If none does, it leaves x unchanged and returns NaN.
func (n *Newton) backtrack(x []float64, norm float64, halvingLimit int) float64 {
	fraction := 1.0
	if n.MaxStepLength > 0 {
		fraction = min(1, n.MaxStepLength/floats.Norm(n.step, math.Inf(1)))
	}
	for range halvingLimit + 1 {
		floats.AddScaledTo(n.trial, x, -fraction, n.step)
		if reduced := n.evaluate(n.trial); reduced < (1-armijoFraction*fraction)*norm {
			copy(x, n.trial)
			return reduced
		}
		fraction /= 2
	}
	return math.NaN()
}
