package numeric

import (
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func TestLog1pRemainder(t *testing.T) {
	for _, x := range []float64{-0.9, -0.1, -0.05, 0.05, 0.1, 3, 1e100} {
		check.Relative(t, "remainder", Log1pRemainder(x), (x-math.Log1p(x))/(x*x), 1e-14)
	}
	check.Relative(t, "remainder near 0", Log1pRemainder(3e-9), 0.5-1e-9, 1e-15)
}
