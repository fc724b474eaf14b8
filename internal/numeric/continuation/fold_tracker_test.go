package continuation

import (
	"errors"
	"math"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
)

// The curve α = y·exp(−y), in logarithms, has its maximum at y = 1.
func lambertCurve(dst, x []float64, w float64) {
	dst[0], dst[1] = x[0]-w+x[1], math.Log(x[1])-w
}

func TestFoldTrackerFromEitherSide(t *testing.T) {
	for _, w := range []float64{-3, 1} {
		tracker, err := NewFoldTracker(lambertCurve, []float64{0, 1}, w)
		if err != nil {
			t.Fatal(err)
		}
		for _, y := range []float64{0.5, 0.01, 0.999} {
			if found, err := tracker.SolveAtHeight(math.Log(y) - y); !found || err != nil {
				t.Fatalf("y = %v: found %v, error %v", y, found, err)
			}
			check.Close(t, "y", tracker.X[1], y, 1e-8)
		}
		if found, err := tracker.SolveAtHeight(-1 + 1e-10); found || err != nil {
			t.Errorf("above the maximum: found %v, error %v", found, err)
		}
		if err := tracker.FindMaximum(); err != nil {
			t.Fatal(err)
		}
		check.Close(t, "height of the maximum", tracker.X[0], -1, 1e-14)
		check.Close(t, "position of the maximum", tracker.W, 0, 1e-9)
	}
}

func TestFoldTrackerFailures(t *testing.T) {
	if _, err := NewFoldTracker(lambertCurve, []float64{0, -1}, 0); !errors.Is(err, assocmem.ErrNotConverged) {
		t.Errorf("outside the domain: error %v", err)
	}
	line, err := NewFoldTracker(func(dst, x []float64, w float64) { dst[0] = x[0] - w }, []float64{1}, 0)
	if err != nil || !errors.Is(line.FindMaximum(), assocmem.ErrNotConverged) {
		t.Errorf("a line has a maximum, or no point: %v", err)
	}
}
