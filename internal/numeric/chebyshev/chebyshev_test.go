package chebyshev

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/check"
)

func TestChebyshevFit(t *testing.T) {
	basis := NewBasis(17)
	values, corner := make([]float64, 17), make([]float64, 17)
	for j, x := range basis.Nodes {
		values[j], corner[j] = 4*x*x*x+2, math.Abs(x)
	}
	if series, ok := basis.Fit(make([]float64, 17), values, 1e-10); !ok || !floats.EqualApprox(series, []float64{2, 3, 0, 1}, 1e-14) {
		t.Errorf("4x³ + 2 gives %v, %v", series, ok)
	}
	if _, ok := basis.Fit(make([]float64, 17), corner, 1e-10); ok {
		t.Error("|x| converged")
	}
}

func TestChebyshevSample(t *testing.T) {
	basis := NewBasis(40)
	exact := func(x float64) float64 { return math.Sin(8 * x) }
	for trusted, most := range map[bool]int{false: 32, true: 9} {
		values, calls := make([]float64, 40), 0
		for j, x := range basis.Nodes {
			values[j] = exact(x) + 1e-6*x*x
		}
		err := basis.Sample(values, trusted, 1e-12, func(x float64, at []float64, _ float64) error {
			at[0] = exact(x)
			calls++
			return nil
		})
		if err != nil || calls > most {
			t.Errorf("trusted %v: %d calls, error %v", trusted, calls, err)
		}
		for j, x := range basis.Nodes {
			check.Close(t, "value", values[j], exact(x), 1e-12)
		}
	}
}

func TestTableAcrossAJump(t *testing.T) {
	var calls int
	f := func(x float64) float64 {
		calls++
		return math.Exp(x) + math.Floor(x/0.9999)
	}
	for _, budget := range []int{0, 100, 2000} {
		calls = 0
		table, x := NewTable(f, 0, 1, 1e-11, budget), floats.Span(make([]float64, 20001), -0.001, 1.001)
		built, y := calls, append([]float64(nil), x...)
		if table.Map(y); built > budget || budget == 2000 && calls > 1100 {
			t.Errorf("a budget of %d: %d calls to build, %d in all", budget, built, calls)
		}
		for i := range x {
			check.Close(t, "f", y[i], f(x[i]), 1e-11)
		}
	}
}
