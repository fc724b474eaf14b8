package replica_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/quad"
	"github.com/assocmem/assocmem/replica"
)

type mapFunc = func(dst, x []float64, param float64)

func scalarMap(f func(x, param float64) float64) mapFunc {
	return func(dst, x []float64, param float64) { dst[0] = f(x[0], param) }
}

// rescaled returns f in the variables units[i]·x[i].
func rescaled(f mapFunc, units ...float64) mapFunc {
	return func(dst, x []float64, param float64) {
		for i, unit := range units {
			x[i] /= unit
		}
		f(dst, x, param)
		for i, unit := range units {
			dst[i] *= unit
		}
	}
}

// fieldAt returns the moments of a field, or NaN outside their domain.
func fieldAt(mean, variance float64) quad.Moments {
	m, err := quad.Field{Mean: mean, Std: math.Sqrt(variance)}.Solve()
	if err != nil {
		return quad.Moments{Tanh: math.NaN(), Tanh2: math.NaN()}
	}
	return m
}

func findRoot(f func(float64) float64, a, b float64) float64 {
	x, err := roots.Find(f, a, b)
	if err != nil {
		panic(err)
	}
	return x
}

var (
	curieWeiss  = scalarMap(func(m, t float64) float64 { return math.Tanh(m / t) })
	sherrington = scalarMap(func(q, t float64) float64 { return fieldAt(0, q/(t*t)).Tanh2 })
)

func magnetization(t float64) float64 {
	return findRoot(func(m float64) float64 { return math.Tanh(m/t) - m }, 1e-100, 1)
}

// hopfieldAt returns the replica-symmetric equations for (m, q) at temperature t, against the load.
func hopfieldAt(t float64) mapFunc {
	return func(dst, x []float64, alpha float64) {
		gap := t - (1 - x[1])
		m := fieldAt(x[0]/t, alpha*x[1]/(gap*gap))
		dst[0], dst[1] = m.Tanh, m.Tanh2
	}
}

func TestEquationsMatchTheLimitOfIteration(t *testing.T) {
	logistic := scalarMap(func(x, r float64) float64 { return r * x * (1 - x) })
	cubic := scalarMap(func(x, rate float64) float64 { return x - rate*(x-1)*(x-2)*(x-3) })
	bottleneck := scalarMap(func(x, gap float64) float64 { return x - x*((x-1)*(x-1)+gap)/4 })
	spiral := func(dst, x []float64, twist float64) { dst[0], dst[1] = 1-twist*(x[1]-2), 2+twist*(x[0]-1) }
	stiff := func(dst, x []float64, slow float64) {
		dst[0], dst[1] = x[0]+slow*(2-x[0]*x[1]), x[1]+50*(x[0]-x[1])
	}
	glassQ := findRoot(func(q float64) float64 { gap := q - 0.7; return fieldAt(0, 0.1*q/(gap*gap)).Tanh2 - q }, 0.71, 1)
	for _, c := range []struct {
		name            string
		f               mapFunc
		param           float64
		start, expected []float64
		tol             float64
		stable          bool
	}{
		{"ordered", curieWeiss, 0.5, []float64{0.1}, []float64{magnetization(0.5)}, 1e-15, true},
		{"mirror image", curieWeiss, 0.5, []float64{-1e-200}, []float64{-magnetization(0.5)}, 1e-15, true},
		{"on the unstable root", curieWeiss, 0.5, []float64{0}, []float64{0}, 0, false},
		{"disordered", curieWeiss, 2, []float64{1}, []float64{0}, 0, true},
		{"slow from above", curieWeiss, 1 - 1e-8, []float64{1}, []float64{magnetization(1 - 1e-8)}, 1e-7, true},
		{"slow from below", curieWeiss, 1 - 1e-6, []float64{1e-9}, []float64{magnetization(1 - 1e-6)}, 1e-9, true},
		{"slow to zero", curieWeiss, 1 + 1e-8, []float64{1}, []float64{0}, 0, true},
		{"edge of the domain", sherrington, 1.001, []float64{1}, []float64{0}, 0, true},
		{"beside that edge", sherrington, 1 / 1.001, []float64{1}, []float64{0.00099933289328436353}, 1e-11, true},
		{"two-cycle", logistic, 3.2, []float64{0.2}, []float64{1 - 1/3.2}, 1e-15, true},
		{"chaos", logistic, 4, []float64{0.2}, []float64{0.75}, 1e-15, true},
		{"overflow", logistic, 1e4, []float64{0.2}, []float64{1 - 1e-4}, 1e-15, true},
		{"steep", scalarMap(func(x, k float64) float64 { return 1 - k*math.Log(x) }), 1e3, []float64{50}, []float64{1}, 1e-15, true},
		{"nearest of three, low", cubic, 1e-6, []float64{1.999}, []float64{1}, 1e-9, true},
		{"nearest of three, high", cubic, 1e-6, []float64{40}, []float64{3}, 1e-9, true},
		{"through a bottleneck", bottleneck, 1e-12, []float64{2}, []float64{0}, 0, true},
		{"short of a fold", bottleneck, -1e-12, []float64{2}, []float64{1 + 1e-6}, 1e-9, true},
		{"spiral", spiral, 30, []float64{0, 0}, []float64{1, 2}, 1e-15, true},
		{"stiff", stiff, 1e-7, []float64{5, 0}, []float64{math.Sqrt2, math.Sqrt2}, 1e-8, true},
		{"oscillating glass", hopfieldAt(0.3), 0.1, []float64{0, 1}, []float64{0, glassQ}, 1e-14, true},
		{"tiny", rescaled(curieWeiss, 1e-12), 0.999, []float64{1e-12}, []float64{1e-12 * magnetization(0.999)}, 1e-12, true},
		{"tiny from a start of 1", rescaled(curieWeiss, 1e-8), 0.9, []float64{1}, []float64{1e-8 * magnetization(0.9)}, 1e-13, true},
		{"huge", rescaled(curieWeiss, 1e15), 0.999, []float64{1}, []float64{1e15 * magnetization(0.999)}, 1e-12, true},
		{"mixed scales", rescaled(spiral, 1e-9, 1e9), 3, []float64{0, 0}, []float64{1e-9, 2e9}, 1e-15, true},
		{"jump", scalarMap(func(x, _ float64) float64 { return math.Copysign(1, x) }), 0, []float64{-0.1}, []float64{-1}, 0, true},
		{"near a singular edge", scalarMap(func(x, a float64) float64 { return x - x*(math.Log(x)+a) }), 40, []float64{1}, []float64{math.Exp(-40)}, 1e-13, true},
		{"noisy", scalarMap(func(x, _ float64) float64 { return math.Cos(x) + 1e-11*math.Sin(1e15*x) }), 0, []float64{0}, []float64{0.7390851332151607}, 1e-10, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			start := slices.Clone(c.start)
			actual, err := replica.Equations{Map: c.f, Start: start, Param: c.param}.Solve()
			if err != nil {
				t.Fatal(err)
			}
			for i, expected := range c.expected {
				check.Relative(t, "X", actual.X[i], expected, c.tol)
			}
			if actual.Stable != c.stable || !slices.Equal(start, c.start) {
				t.Errorf("Stable = %v with eigenvalues %v, and Start became %v", actual.Stable, actual.Eigenvalues, start)
			}
		})
	}
}

func TestEquationsAtACriticalPoint(t *testing.T) {
	for _, f := range []mapFunc{curieWeiss, sherrington} {
		actual, err := replica.Equations{Map: f, Start: []float64{1}, Param: 1}.Solve()
		if err != nil {
			t.Fatal(err)
		}
		check.Close(t, "X", actual.X[0], 0, 1e-12)
		check.Close(t, "eigenvalue", real(actual.Eigenvalues[0]), 1, 1e-8)
	}
}

// A random network has many attractors, so this tests the basin as well as the equations.
func TestEquationsAgreeWithLongIteration(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 6).Draw(t, "n")
		draw := func(name string, n int) []float64 {
			values := make([]float64, n)
			for i, k := range rapid.SliceOfN(rapid.IntRange(-1000, 1000), n, n).Draw(t, name) {
				values[i] = math.Sin(float64(7*k + i + 1))
			}
			return values
		}
		couplings, start := draw("couplings", n*n), draw("start", n)
		damping := rapid.SampledFrom([]float64{0.2, 0.01}).Draw(t, "damping")
		f := func(dst, x []float64, gain float64) {
			for i := range x {
				field := 0.05 + x[i]/2
				for j := range x {
					field += couplings[min(i, j)*n+max(i, j)] * x[j] / 2
				}
				dst[i] = x[i] + damping*(math.Tanh(gain*field)-x[i])
			}
		}
		actual, err := replica.Equations{Map: f, Start: start, Param: 3}.Solve()
		if err != nil || !actual.Stable || actual.Residual > 1e-15 {
			t.Fatalf("result %+v, error %v", actual, err)
		}
		x, next := slices.Clone(start), make([]float64, n)
		for k := 0; k < 1e5 && !slices.Equal(x, next); k++ {
			f(next, x, 3)
			x, next = next, x
		}
		for i := range x {
			check.Close(t, "X", actual.X[i], x[i], 1e-10)
		}
	})
}

func TestEquationsErrorsNameThePosition(t *testing.T) {
	cycle := func(dst, x []float64, _ float64) {
		growth := 2 - x[0]*x[0] - x[1]*x[1]
		dst[0], dst[1] = growth*x[0]-x[1], growth*x[1]+x[0]
	}
	scalar := func(f func(x float64) float64) replica.Equations {
		return replica.Equations{Map: scalarMap(func(x, _ float64) float64 { return f(x) }), Start: []float64{0.25}, Param: 7}
	}
	for name, c := range map[string]struct {
		e        replica.Equations
		expected error
		message  string
	}{
		"zero value":     {replica.Equations{}, assocmem.ErrInput, "Map"},
		"no start":       {replica.Equations{Map: curieWeiss}, assocmem.ErrInput, "Start"},
		"NaN start":      {replica.Equations{Map: curieWeiss, Start: []float64{math.NaN()}}, assocmem.ErrInput, "Start"},
		"Inf param":      {replica.Equations{Map: curieWeiss, Start: []float64{1}, Param: math.Inf(1)}, assocmem.ErrInput, "Param"},
		"too many":       {replica.Equations{Map: curieWeiss, Start: make([]float64, 257)}, assocmem.ErrTooLarge, "257"},
		"NaN at once":    {scalar(func(x float64) float64 { return math.Sqrt(-x) }), assocmem.ErrInput, "0.25"},
		"NaN later":      {scalar(func(x float64) float64 { return math.Sqrt(x) - 1 }), assocmem.ErrNotConverged, "not finite at x = [-"},
		"drift":          {scalar(func(x float64) float64 { return x + 1 }), assocmem.ErrNotConverged, "param = 7"},
		"slow drift":     {scalar(func(x float64) float64 { return x + 1e-7 }), assocmem.ErrNotConverged, "param = 7"},
		"decaying drift": {scalar(func(x float64) float64 { return x + 1/x }), assocmem.ErrNotConverged, "param = 7"},
		"growth":         {scalar(func(x float64) float64 { return 2*x + 1 }), assocmem.ErrNotConverged, "param = 7"},
		"blow-up":        {scalar(func(x float64) float64 { return x*x + 1 }), assocmem.ErrNotConverged, "param = 7"},
		"no root":        {scalar(func(x float64) float64 { return -math.Copysign(1, x) }), assocmem.ErrNotConverged, "x = ["},
		"limit cycle":    {replica.Equations{Map: cycle, Start: []float64{0.1, 0}}, assocmem.ErrNotConverged, "x = ["},
	} {
		if actual, err := c.e.Solve(); !errors.Is(err, c.expected) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: result %v, error %v; expected %v that contains %q", name, actual, err, c.expected, c.message)
		}
	}
}

func BenchmarkEquations(b *testing.B) {
	e := replica.Equations{Map: hopfieldAt(0.3), Start: []float64{1, 1}, Param: 0.05}
	for b.Loop() {
		if _, err := e.Solve(); err != nil {
			b.Fatal(err)
		}
	}
}
