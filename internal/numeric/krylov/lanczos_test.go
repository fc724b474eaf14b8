package krylov_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
)

func TestLanczosFindsTheLargestEigenvalueOfADiagonalMatrix(t *testing.T) {
	for _, n := range []int{1, 2, 7, 500} {
		diagonal := make([]float64, n)
		for i := range diagonal {
			diagonal[i] = 3 * math.Pow(0.97, float64(i))
		}
		var l krylov.Lanczos
		l.Start(krylov.FillRandom(make([]float64, n), n))
		value, residual := 0.0, 1.0
		for i := 0; i < 100 && residual > 1e-11; i++ {
			l.Extend(floats.MulTo(make([]float64, n), diagonal, l.Next()))
			value = l.MaxRitzValue(10)
			residual = l.RitzResidual(value)
		}
		vector := make([]float64, n)
		l.RitzVector(vector)
		check.Close(t, "value", value, 3, 1e-14)
		check.Close(t, "rest of the vector", floats.Norm(vector[1:], 2), 0, 1e-9)
		if above, growth := l.Pivots(3.1); above <= 0 || growth < 1e6 {
			t.Errorf("n = %d: pivot %v and growth %v above the spectrum", n, above, growth)
		}
		if below, _ := l.Pivots(2.999); below > 0 {
			t.Errorf("n = %d: pivot %v inside the spectrum", n, below)
		}
	}
}
