package optimize_test

import (
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/optimize"
)

func TestCompassSearchFindsAMaximumAtAKink(t *testing.T) {
	x := []float64{0, 0}
	top, ok := optimize.CompassSearch(func(x []float64) float64 { return 1 - math.Abs(x[0]-30) - (x[1]-0.7)*(x[1]-0.7) }, x, 0.1)
	if !ok {
		t.Error("still rising at", x)
	}
	check.Close(t, "top", top, 1, 1e-8)
	check.Close(t, "x[1]", x[1], 0.7, 1e-6)

	if _, ok := optimize.CompassSearch(func(x []float64) float64 { return x[0] }, x, 1); ok {
		t.Error("found a top of an endless slope")
	}
}
