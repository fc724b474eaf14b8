package derivative_test

import (
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/derivative"
)

func TestRidders(t *testing.T) {
	for name, c := range map[string]struct {
		f           func(float64) float64
		x, expected float64
	}{
		"smooth":        {math.Exp, 1, math.E},
		"steep":         {func(x float64) float64 { return math.Pow(x, 64) }, 1, 64},
		"near an edge":  {math.Log, 1e-4, 1e4},
		"on an edge":    {func(x float64) float64 { return math.Sin(math.Sqrt(x) * math.Sqrt(x)) }, 0, 1},
		"beside a kink": {math.Abs, -1e-5, -1},
	} {
		check.Relative(t, name, derivative.Ridders(c.f, c.x, 1), c.expected, 1e-12)
	}
	if slope := derivative.Ridders(math.Sqrt, -1, 1); !math.IsNaN(slope) {
		t.Errorf("slope outside the domain is %v, expected NaN", slope)
	}
}
