package roots_test

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

func TestFind(t *testing.T) {
	for _, c := range []struct {
		name           string
		f              func(float64) float64
		a, b, expected float64
		calls          int
	}{
		{"square", func(x float64) float64 { return x*x - 2 }, 0, 2, math.Sqrt2, 12},
		{"reversed", math.Cos, 3, 0, math.Pi / 2, 12},
		{"tiny root", func(x float64) float64 { return x - 1e-200 }, 0, 1, 1e-200, 12},
		{"infinite end", math.Log, 0, 5, 1, 16},
		{"triple root", func(x float64) float64 { return (x - 1) * (x - 1) * (x - 1) }, 0, 3, 1, 70},
		{"step", func(x float64) float64 { return math.Copysign(1, x-0.3) }, 0, 1, 0.3, 70},
	} {
		calls := 0
		actual, err := roots.Find(func(x float64) float64 { calls++; return c.f(x) }, c.a, c.b)
		if err != nil || calls > c.calls {
			t.Errorf("%s: %d calls, error %v; expected at most %d", c.name, calls, err, c.calls)
		}
		check.Relative(t, c.name, actual, c.expected, 5e-16)
	}
}

func TestFindFails(t *testing.T) {
	hole := func(x float64) float64 { return x * math.Sqrt(x*x-1) }
	for name, f := range map[string]func(float64) float64{"no sign change": math.Exp, "NaN at an end": math.Log, "NaN inside": hole} {
		if _, err := roots.Find(f, -2, 2); !errors.Is(err, assocmem.ErrNotConverged) {
			t.Errorf("%s: result %v, expected ErrNotConverged", name, err)
		}
	}
}

func TestFindInvertsSinh(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		y := rapid.Float64Range(-1e30, 1e30).Draw(t, "y")
		actual, err := roots.Find(func(x float64) float64 { return math.Sinh(x) - y }, -80, 75)
		if err != nil {
			t.Fatal(err)
		}
		check.Close(t, "root", actual, math.Asinh(y), 1e-15)
	})
}
