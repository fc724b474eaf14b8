package glass

import (
	"errors"
	"math"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

func TestSearchesReportNaN(t *testing.T) {
	undefinedNearRoot := roots.NoError(func(s float64) float64 { return math.Copysign(1, 2-s) * math.Sqrt(math.Abs(2-s)-0.1) })
	_, insideErr := findRootOrEnd(undefinedNearRoot, 1, 4, 0)
	_, endErr := findRootOrEnd(undefinedNearRoot, 1, 2, 0)
	_, _, lastErr := findLastRoot(undefinedNearRoot, 4, 0)
	for i, err := range []error{insideErr, endErr, lastErr} {
		if !errors.Is(err, assocmem.ErrNotConverged) {
			t.Errorf("search %d: error %v, expected ErrNotConverged", i, err)
		}
	}
	check.Close(t, "root hidden by rounding", check.Must(findRootOrEnd(roots.NoError(math.Sin), 3, math.Pi, 0)), math.Pi, 0)
}
