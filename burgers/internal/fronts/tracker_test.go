package fronts

import (
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

// After t = 2 the solution is u = x/t up to a shock at √(2t).
func TestBoxBecomesATriangularWave(t *testing.T) {
	k, _ := New([]Point{{-1, 0}, {0, 0}, {0, 1}, {1, 1}, {1, 0}, {2, 0}}, func(u float64) float64 { return u * u / 2 }, 1)
	k.Advance(t.Context(), 8)
	check.Close(t, "u in the fan", k.StateAt(3).U, 3./8, k.ValueError())
	from, to, found := k.BracketShock(1, 0.5)
	if !found || !(from < 4 && 4 < to) || k.StateAt(3).Emitted || k.MayBeEmitted(3) {
		t.Errorf("the shock is in (%v, %v), found %v, after %+v; expected 4 and no emission", from, to, found, k.StateAt(3))
	}
}

func TestCubicFluxEmits(t *testing.T) {
	profile := make([]Point, 300)
	for i := range profile {
		x := float64(i)/10 - 20
		profile[i] = Point{x, math.Sin(x)}
	}
	k, _ := New(profile, func(u float64) float64 { return u * u * u }, 3)
	k.Advance(t.Context(), 8)
	emitted := false
	for x := 0.0; x < 7; x += 0.05 {
		emitted = emitted || k.StateAt(x).Emitted && k.MayBeEmitted(x)
	}
	if !emitted {
		t.Error("no state is emitted")
	}
}

func TestNewRejectsTooManyOscillations(t *testing.T) {
	profile := make([]Point, 2*MaxOscillations+3)
	for i := range profile {
		profile[i] = Point{float64(i), float64(i % 2)}
	}
	if _, ok := New(profile, math.Exp, 2); ok {
		t.Errorf("%d oscillations were accepted", len(profile)/2)
	}
}
