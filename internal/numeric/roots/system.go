package roots

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/numeric/derivative"
)

const (
	// maxSystemResidual is relative to the terms of each equation, which may contain a quadrature.
	maxSystemResidual = 1e-9

	// A variable that shrinks by rescaleRatio needs a shorter difference step, and so a new scale.
	rescaleRatio  = 1e-3
	maxRescalings = 8
)

// FindSystemRoot is [Newton] for variables and equations of any magnitude. It updates x in place, and
// reports whether each |F| has fallen to 1e-9 of the change that the variables cause over their own
// scales. That must hold with the Jacobians at both ends, which excludes asymptotes and singularities.
func FindSystemRoot(f derivative.VectorFunc, x []float64) bool {
	// If the magnitudes of x fail as scales, a small one may be rounding error about 0.
	return findScaledRoot(f, x, 0) || findScaledRoot(f, x, min(1, floats.Norm(x, math.Inf(1))))
}

func findScaledRoot(f derivative.VectorFunc, x []float64, minScale float64) bool {
	n := len(x)
	scale, weights := slices.Repeat([]float64{1}, n), slices.Repeat([]float64{1}, n)
	z, residual, argument, jacobian := make([]float64, n), make([]float64, n), make([]float64, n), derivative.NewJacobian(n, n)
	scaled := func(dst, z []float64) bool {
		ok := f(dst, floats.MulTo(argument, z, scale))
		floats.Mul(dst, weights)
		return ok
	}
	// equilibrate sets the weights so that each equation has terms of order 1 at z.
	equilibrate := func() bool {
		if !scaled(residual, z) || !jacobian.Forward(scaled, z, residual) {
			return false
		}
		for i, r := range residual {
			if norm := max(math.Abs(r), floats.Norm(jacobian.Matrix.RawRowView(i), 1)); norm > 0 {
				weights[i] /= norm
			}
		}
		return true
	}
	isSmall := func(_, residual []float64) bool { return floats.Norm(residual, math.Inf(1)) <= maxSystemResidual }
	newton, converged := Newton{F: scaled, Converged: isSmall}, false
	for range maxRescalings {
		for i := range x {
			if x[i] != 0 {
				scale[i] = math.Ldexp(1, math.Ilogb(max(math.Abs(x[i]), minScale)))
			}
		}
		floats.DivTo(z, x, scale)
		if !equilibrate() {
			break
		}
		improved := newton.Solve(z) && (!equilibrate() || scaled(residual, z) && isSmall(z, residual))
		if converged && !improved {
			break // The variable that shrank is rounding error about a root at 0.
		}
		floats.MulTo(x, z, scale)
		converged = improved
		if !slices.ContainsFunc(z, func(z float64) bool { return z != 0 && math.Abs(z) < rescaleRatio }) {
			break
		}
	}
	return converged
}
