package quadrature_test

import (
	"errors"
	"math"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/quadrature"
)

func TestGaussLegendreIsExactForPiecewisePolynomials(t *testing.T) {
	rule, sum := quadrature.GaussLegendre(4, -1, 0, 2), 0.0
	for i, x := range rule.Nodes {
		sum += rule.Weights[i] * math.Pow(math.Abs(x), 7)
	}
	check.Relative(t, "∫|x|⁷", sum, 257./8, 1e-14)
}

func TestIntegrateBoundsItsError(t *testing.T) {
	for name, c := range map[string]struct {
		f        func(float64) float64
		expected float64
	}{
		"smooth":      {math.Exp, math.E - 1},
		"step":        {func(x float64) float64 { return math.Floor(x + 0.3) }, 0.3},
		"singular":    {math.Log, -1},
		"oscillatory": {func(x float64) float64 { return math.Cos(200 * x) }, math.Sin(200) / 200},
	} {
		integral := check.Must(quadrature.Integrate(c.f, []float64{0, 1}))
		check.Close(t, name, integral.Value, c.expected, min(integral.Error, 1e-12))
	}
}

func TestIntegrateRejectsDivergentIntegrals(t *testing.T) {
	integral, err := quadrature.Integrate(func(x float64) float64 { return 1 / math.Abs(x-0.3+1e-17) }, []float64{0, 1})
	if !errors.Is(err, assocmem.ErrNotConverged) {
		t.Errorf("result is %+v with error %v, expected ErrNotConverged", integral, err)
	}
}
