package interpolation

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestAdaptiveInterpolator(t *testing.T) {
	exact := func(x float64) []float64 { return []float64{math.Cos(5 * x), 1 / (1 + 50*x*x)} }
	for n, most := range map[int]int{0: 0, 1: 1, 7: 7, 3000: 300} {
		x := make([]float64, n)
		for i := range x {
			x[i] = 1 - float64(i/2*4)/float64(n) // Descending, in equal pairs.
		}
		var computed, used int
		err := AdaptiveInterpolator{
			X: x, Width: 2, Tol: 1e-11,
			Compute: func(i int, vector []float64, _ Accuracy) error {
				computed++
				copy(vector, exact(x[i]))
				return nil
			},
			Use: func(_, i int, vector []float64) error {
				if used++; !floats.EqualApprox(vector, exact(x[i]), 1e-10) {
					t.Errorf("at %v: %v, expected %v", x[i], vector, exact(x[i]))
				}
				return nil
			},
		}.Visit(t.Context(), 1)
		if err != nil || used != n || computed > most {
			t.Errorf("%d points: %d used, %d computed, error %v", n, used, computed, err)
		}
	}
}
