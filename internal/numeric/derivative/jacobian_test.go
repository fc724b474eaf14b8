package derivative_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/numeric/derivative"
)

func TestJacobianMatchesClosedForm(t *testing.T) {
	f := func(dst, x []float64) bool {
		dst[0], dst[1], dst[2] = x[0]*x[1], math.Sin(x[0]), math.Log(x[1])
		return x[1] > 0
	}
	x, fx, jacobian := []float64{0.5, 4}, make([]float64, 3), derivative.NewJacobian(3, 2)
	f(fx, x)
	expected := mat.NewDense(3, 2, []float64{4, 0.5, math.Cos(0.5), 0, 0, 0.25})
	if !jacobian.Forward(f, x, fx) || !mat.EqualApprox(jacobian.Matrix, expected, 1e-7) {
		t.Errorf("forward differences give %v", jacobian.Matrix)
	}
	if !jacobian.Central(f, x) || !mat.EqualApprox(jacobian.Matrix, expected, 1e-9) {
		t.Errorf("central differences give %v", jacobian.Matrix)
	}
	if jacobian.Central(f, []float64{1, 1e-9}) {
		t.Error("a sample outside the domain is not reported")
	}
}
