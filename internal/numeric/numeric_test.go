package numeric_test

import (
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric"
)

func TestPowIntMatchesPow(t *testing.T) {
	for _, x := range []float64{0, -1, 0.3, -1.7, 1e200} {
		for n := range 40 {
			check.Relative(t, "PowInt", numeric.PowInt(x, n), math.Pow(x, float64(n)), 1e-14)
		}
	}
}

func TestAllFinite(t *testing.T) {
	if !numeric.AllFinite() || !numeric.AllFinite(0, -math.MaxFloat64) {
		t.Error("finite values are rejected")
	}
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if numeric.AllFinite(1, x) {
			t.Errorf("%v is accepted", x)
		}
	}
}
