package energy

import (
	"math"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func TestFunctionsMatchClosedForms(t *testing.T) {
	const n = 12
	for _, c := range []struct {
		function Function
		energy   func(s float64) float64
	}{
		{&Polynomial{N: n, P: 2}, func(s float64) float64 { return -(s*s - n) / (2 * (n - 1)) }},
		{&Polynomial{N: n, P: 5, Repeated: true}, func(s float64) float64 { return -n / 2 * math.Pow(s/n, 5) }},
		{Table{-6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6}, func(s float64) float64 { return s / 2 }},
		{Exponential{n, 0.3}, func(s float64) float64 { return -math.Exp(0.3 * s) }},
	} {
		for level := range n {
			s := float64(2*level - n)
			step := c.energy(s) - c.energy(s+2)
			check.Close(t, "SumLevels", c.function.SumLevels([]Count{{level, 3}}), 3*c.energy(s), 1e-14)
			check.Close(t, "SumSteps", c.function.SumSteps([]Count{{level, -2}}, 4), -step/2, 1e-14)
			shift, logUnit := c.function.Rescale([]int32{int32(level)})
			check.Close(t, "Step", c.function.Step(level+shift)*math.Exp(logUnit), step, 1e-14)
		}
	}
}

func TestHistogramDropsCancelledCounts(t *testing.T) {
	h := NewHistogram(5)
	for range 2 {
		for _, c := range []Count{{5, 1}, {2, 1}, {5, -1}, {2, 3}} {
			h.Add(c.Level, c.Multiplicity)
		}
		if actual, expected := h.Drain(), []Count{{2, 4}}; !slices.Equal(actual, expected) {
			t.Errorf("counts %v, expected %v", actual, expected)
		}
	}
}
