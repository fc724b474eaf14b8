package roots_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

func isSmallResidual(_, residual []float64) bool { return floats.Norm(residual, 2) < 1e-9 }

func TestNewtonBacktracksWhereFullStepsDiverge(t *testing.T) {
	newton := roots.Newton{Converged: isSmallResidual, F: func(dst, x []float64) bool {
		dst[0], dst[1] = math.Atan(x[0]-1), x[1]*x[1]-2*x[0]
		return true
	}}
	for _, newton.MaxStepLength = range []float64{0, 0.5} {
		x := []float64{4, 3}
		if !newton.Solve(x) {
			t.Fatalf("not converged at %v", x)
		}
		check.Close(t, "x[0]", x[0], 1, 1e-15)
		check.Close(t, "|x[1]|", math.Abs(x[1]), math.Sqrt2, 1e-15)
	}
}

func TestNewtonReportsFailure(t *testing.T) {
	for name, newton := range map[string]roots.Newton{
		"no root":        {F: func(dst, x []float64) bool { dst[0] = x[0]*x[0] + 1; return true }},
		"singular":       {F: func(dst, _ []float64) bool { dst[0] = 1; return true }},
		"outside domain": {F: func(_, _ []float64) bool { return false }},
		"aborted":        {F: func(dst, x []float64) bool { dst[0] = x[0]; return true }, Abort: func([]float64) bool { return true }},
	} {
		newton.Converged = isSmallResidual
		if newton.Solve([]float64{2}) {
			t.Errorf("%s: reported convergence", name)
		}
	}
}
