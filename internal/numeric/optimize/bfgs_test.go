package optimize

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
)

func evaluateRosenbrock(_ int, gradient, x []float64) float64 {
	valley := x[1] - x[0]*x[0]
	gradient[0], gradient[1] = 2*(x[0]-1)-400*x[0]*valley, 200*valley
	return 1 + (x[0]-1)*(x[0]-1) + 100*valley*valley
}

// The value resolves x to 1e-8 only, so the last digits come from the gradient.
func TestBFGSConvergesBelowTheNoiseOfTheValue(t *testing.T) {
	for _, x := range [][]float64{{-1.2, 1}, {0, 1}, {3, -3}} {
		value := check.Must(BFGS{F: evaluateRosenbrock, Workers: 2, Noise: 1e-15, Tolerance: 1e-26}.Minimize(t.Context(), x))
		check.Close(t, "minimum", value, 1, 1e-15)
		check.Close(t, "x", x[0], 1, 1e-11)
	}
}

func TestBFGSReportsFailures(t *testing.T) {
	for _, slope := range []float64{1, math.NaN()} {
		linear := func(_ int, gradient, x []float64) float64 {
			gradient[0] = slope
			return slope * x[0]
		}
		if _, err := (BFGS{F: linear, Workers: 1, Noise: 1e-15}).Minimize(t.Context(), []float64{0}); !errors.Is(err, assocmem.ErrNotConverged) {
			t.Errorf("slope %v: the error is %v, expected ErrNotConverged", slope, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (BFGS{F: evaluateRosenbrock, Workers: 1}).Minimize(ctx, []float64{0, 0}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation the error is %v", err)
	}
}
