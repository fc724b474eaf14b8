package optimize

import (
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func TestMaximizeBrent(t *testing.T) {
	for name, c := range map[string]struct {
		f            func(float64) float64
		maxCallCount int
	}{
		"smooth": {func(x float64) float64 { return x * math.Exp(-x) }, 15},
		"kink":   {func(x float64) float64 { return min(x, 3-2*x) }, 45},
	} {
		var callCount int
		f := func(x float64) (float64, error) { callCount++; return c.f(x), nil }
		check.Close(t, name, check.Must(MaximizeBrent(f, 0, 4, Sample{1.4, c.f(1.4)}, 1e-7)).X, 1, 2e-7)
		if callCount > c.maxCallCount {
			t.Errorf("%s: %d calls, expected at most %d", name, callCount, c.maxCallCount)
		}
	}
}
