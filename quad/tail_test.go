package quad_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

func checkTail(t *testing.T, x, tail, logTail, mills float64) {
	t.Helper()
	check.Relative(t, fmt.Sprint("Tail at ", x), quad.Tail(x), tail, 1e-15)
	check.Relative(t, fmt.Sprint("LogTail at ", x), quad.LogTail(x), logTail, 1e-15)
	check.Relative(t, fmt.Sprint("Mills at ", x), quad.Mills(x), mills, 1e-15)
}

// The table sums the Taylor series of the tail in arithmetic of 1200 digits.
func TestTailMatchesSeries(t *testing.T) {
	for _, row := range check.Table(t, "tail.csv") {
		checkTail(t, row.Float("x"), row.Float("tail"), row.Float("logtail"), row.Float("mills"))
	}
}

func TestTailFarOut(t *testing.T) {
	for _, x := range []float64{1e4, 1e9, 1.5e154, 1e300, math.Inf(1)} {
		mills := (1 - 1/x/x + 3/x/x/x/x) / x
		checkTail(t, x, 0, math.Log(mills/math.Sqrt(2*math.Pi))-x/2*x, mills)
		checkTail(t, -x, 1, 0, math.Inf(1))
	}
	if nan := math.NaN(); !math.IsNaN(quad.Tail(nan)) || !math.IsNaN(quad.LogTail(nan)) || !math.IsNaN(quad.Mills(nan)) {
		t.Error("NaN gave a number")
	}
}
