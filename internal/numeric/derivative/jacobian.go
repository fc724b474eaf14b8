package derivative

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/numeric"
)

// A VectorFunc writes f(x) to dst and reports whether x lies in its domain. It may project x onto
// the domain in place.
type VectorFunc func(dst, x []float64) bool

// Steps relative to max(1, |x|) that balance truncation against rounding: about ε^½ and ε^⅓.
const (
	forwardStep = 0x1p-25
	centralStep = 0x1p-16
)

// A Jacobian computes ∂f/∂x by finite differences, for variables whose scale is max(1, |x|).
type Jacobian struct {
	Matrix *mat.Dense // The result of the last call.

	argument, lower, upper []float64
}

// NewJacobian allocates for a function with the given numbers of outputs and inputs.
func NewJacobian(outputCount, inputCount int) *Jacobian {
	return &Jacobian{
		mat.NewDense(outputCount, inputCount, nil),
		make([]float64, inputCount), make([]float64, outputCount), make([]float64, outputCount),
	}
}

// Forward uses forward differences from fx = f(x), with a relative error of about 1e-8.
// It reports whether all samples lie in the domain and the result is finite.
func (j *Jacobian) Forward(f VectorFunc, x, fx []float64) bool {
	copy(j.lower, fx) // f may overwrite fx.
	for column := range x {
		to, ok := j.sample(f, j.upper, x, column, forwardStep)
		if !ok || !j.setColumn(column, to-x[column]) {
			return false
		}
	}
	return true
}

// Central is [Jacobian.Forward] with central differences, and a relative error of about 1e-10.
func (j *Jacobian) Central(f VectorFunc, x []float64) bool {
	for column := range x {
		from, lowerOK := j.sample(f, j.lower, x, column, -centralStep)
		to, upperOK := j.sample(f, j.upper, x, column, centralStep)
		if !lowerOK || !upperOK || !j.setColumn(column, to-from) {
			return false
		}
	}
	return true
}

// sample evaluates f with x[column] displaced, and returns that coordinate after rounding and projection.
func (j *Jacobian) sample(f VectorFunc, dst, x []float64, column int, step float64) (float64, bool) {
	copy(j.argument, x)
	j.argument[column] += step * max(1, math.Abs(x[column]))
	ok := f(dst, j.argument)
	return j.argument[column], ok
}

func (j *Jacobian) setColumn(column int, step float64) bool {
	for i, lower := range j.lower {
		j.upper[i] = (j.upper[i] - lower) / step
	}
	j.Matrix.SetCol(column, j.upper)
	return numeric.AllFinite(j.upper...)
}
