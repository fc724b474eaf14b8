package burgers_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

func log2Cosh(y float64) float64 { return math.Abs(y) + math.Log1p(math.Exp(-2*math.Abs(y))) }

// newLowStorage is a memory of len(x) random patterns, H = −N Σ mᵖ.
func newLowStorage(p, t float64, x ...float64) burgers.System {
	columns := 1 << len(x)
	sign := func(column, mu int) float64 { return float64(column>>mu&1*2 - 1) }
	field := func(column int, y []float64) (h float64) {
		for mu := range y {
			h += sign(column, mu) * y[mu]
		}
		return h
	}
	return burgers.System{
		T: t, X: x,
		Flux: func(u []float64) (sum float64) {
			for _, m := range u {
				sum += math.Pow(m, p)
			}
			return sum
		},
		Speed: func(dst, u []float64) {
			for mu, m := range u {
				dst[mu] = p * math.Pow(m, p-1)
			}
		},
		Potential: func(y []float64) (mean float64) {
			for column := range columns {
				mean += log2Cosh(field(column, y)) / float64(columns)
			}
			return mean
		},
		Initial: func(dst, y []float64) {
			clear(dst)
			for column := range columns {
				spin := math.Tanh(field(column, y)) / float64(columns)
				for mu := range dst {
					dst[mu] += sign(column, mu) * spin
				}
			}
		},
	}
}

// newHighStorage is system (83) for even p ≥ 4, with u = (−q, −p̄, m).
func newHighStorage(p, alpha, t float64, x ...float64) burgers.System {
	moments := func(y []float64) quad.Moments {
		m, _ := quad.Field{Mean: y[2] / 2, Std: math.Sqrt(y[0])}.Solve()
		return m
	}
	return burgers.System{
		T: t, X: x, Min: []float64{0, 0, math.Inf(-1)},
		Flux:      func(u []float64) float64 { return -math.Pow(-u[0], p/2)*u[1] - math.Pow(u[2], p) },
		Potential: func(y []float64) float64 { return 2*moments(y).Log2Cosh - y[0] - alpha*y[1]*y[1]/2 },
		Initial: func(dst, y []float64) {
			m := moments(y)
			dst[0], dst[1], dst[2] = -m.Tanh2, -alpha*y[1], m.Tanh
		},
	}
}

func TestSystemFindsEveryMixture(t *testing.T) {
	// Three patterns at low T: 6 pure states, 12 mixtures of two, 8 of three, and m = 0.
	rays, err := newLowStorage(2, -1/1.5, 0, 0, 0).Characteristics(t.Context())
	if err != nil || len(rays) != 27 {
		t.Fatalf("%d rays, error %v; expected 27", len(rays), err)
	}
	for i, ray := range rays {
		if pure := i < 6; (ray.Stretch > 0) != pure || ray.Residual > 1e-14 {
			t.Errorf("ray %d is %+v; expected only the six pure states stable", i, ray)
		}
	}
	mixture, err := newLowStorage(2, -1/0.9195884798, 0, 0, 0).Near([]float64{1, 1, 1})
	if err != nil {
		t.Fatal(err)
	}
	check.Close(t, "Stretch where the mixture of three turns stable", mixture.Stretch, 0, 1e-7)
}

func TestSystemWithASaddle(t *testing.T) {
	const p, alpha, beta = 4, 0.2, 10.0
	system := newHighStorage(p, alpha, beta, 0, 0, 0)
	if _, err := system.Solve(t.Context()); !errors.Is(err, assocmem.ErrInput) {
		t.Errorf("error without Choose is %v, expected ErrInput", err)
	}
	system.Choose = func(rays []burgers.Ray) (burgers.Ray, error) {
		return slices.MaxFunc(rays, func(a, b burgers.Ray) int { return cmp.Compare(a.U[2], b.U[2]) }), nil
	}
	ray, err := system.Solve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// Plain iteration of the self-consistency equations, from the pattern.
	m, q := 1.0, 1.0
	for range 200 {
		next, _ := quad.Field{Mean: beta * p / 2 * math.Pow(m, p-1), Std: beta * math.Sqrt(alpha*p/2*math.Pow(q, p-1))}.Solve()
		m, q = next.Tanh, next.Tanh2
	}
	check.Close(t, "m", ray.U[2], m, 1e-12)
	check.Close(t, "q", -ray.U[0], q, 1e-12)
}

// ∂ₜu + ∇H(u) = 0 by finite differences; for highStorage that is system (83).
func TestSystemSolvesItsEquation(t *testing.T) {
	for _, system := range []burgers.System{newLowStorage(3, -0.8, 0.3, -0.1), newHighStorage(4, 0.2, 2, 0.1, 0.2, 0.3)} {
		foot := check.Must(system.Characteristics(t.Context()))[0].Foot
		for i := range foot {
			inTime := func(time float64) float64 { s := system; s.T = time; return check.Must(s.Near(foot)).U[i] }
			inSpace := func(x float64) float64 {
				s := system
				s.X = slices.Replace(slices.Clone(s.X), i, i+1, x)
				return s.Flux(check.Must(s.Near(foot)).U)
			}
			check.Close(t, "∂ₜu", differentiate(inTime, system.T), -differentiate(inSpace, system.X[i]), 1e-9)
		}
	}
}

func TestSystemOfOneDimensionIsTheFerromagnet(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		f := burgers.Ferromagnet{P: rapid.IntRange(2, 8).Draw(t, "p"), T: rapid.Float64Range(0.05, 4).Draw(t, "T"), X: rapid.Float64Range(-2, 2).Draw(t, "x") + 1e-4}
		system := newLowStorage(float64(f.P), -1/f.T, f.X)
		if rapid.Bool().Draw(t, "without gradients") {
			system.Speed, system.Initial = nil, nil
		}
		got, expected := check.Must(system.Solve(t.Context())), check.Must(f.Solve())
		check.Close(t, "m", got.U[0], expected.M, 1e-10)
		check.Close(t, "pressure", got.Potential, expected.Pressure, 1e-14)
	})
}

// With a convex H and a potential that is neither convex nor concave, the solution has the minimum potential.
func TestSystemThatSeparatesIsTwoLaws(t *testing.T) {
	system := burgers.System{
		Flux:      func(u []float64) float64 { return halfSquare(u[0]) + halfSquare(u[1]) },
		Potential: func(y []float64) float64 { return -math.Cos(y[0]) + math.Erf(y[1])*math.SqrtPi/2 },
		T:         3, X: []float64{3, 2},
	}
	ray := check.Must(system.Solve(t.Context()))
	for i, initial := range []func(float64) float64{math.Sin, gaussian} {
		check.Close(t, "u", ray.U[i], check.Must(burgers.Law{Flux: halfSquare, Initial: initial, T: 3, X: system.X[i]}.Solve()).U, 1e-11)
	}
	check.Close(t, "catastrophe", check.Must(system.Catastrophe(t.Context())).T, 1, 1e-8)
}

// At large T, thousands of rays arrive from a periodic potential. This one separates into two laws.
func TestSystemFindsTheBestOfManyRays(t *testing.T) {
	system := burgers.System{
		Flux:      func(u []float64) float64 { return halfSquare(u[0]) + halfSquare(u[1]) },
		Speed:     func(dst, u []float64) { copy(dst, u) },
		Potential: func(y []float64) float64 { return -math.Cos(y[0]) - math.Cos(y[1]) },
		Initial:   func(dst, y []float64) { dst[0], dst[1] = math.Sin(y[0]), math.Sin(y[1]) },
		T:         100,
		X:         []float64{7, 300},
	}
	for i, u := range check.Must(system.Solve(t.Context())).U {
		law := burgers.Law{Flux: halfSquare, Initial: math.Sin, T: system.T, X: system.X[i]}
		check.Close(t, "u", u, check.Must(law.Solve()).U, 1e-10)
	}
}

func TestSystemShockIsTheFirstOrderTransition(t *testing.T) {
	expected := check.Must(burgers.Transitions{P: 3}.Solve())
	focus := check.Must(newLowStorage(3, -1, 0).Catastrophe(t.Context()))
	check.Close(t, "cusp temperature", -1/focus.T, expected.Cusp, 1e-8)
	check.Close(t, "cusp position", focus.X[0], expected.CuspX, 1e-8)

	system := newLowStorage(3, -1/expected.Equilibrium, -0.1, 0)
	crossing := check.Must(system.Shock(t.Context(), []float64{0.23, 0}))
	check.Close(t, "position", crossing.X[0], 0, 1e-12)
	check.Close(t, "jump", crossing.After.U[0]-crossing.Before.U[0], expected.EquilibriumM, 1e-12)

	system.T = -0.1
	if got, err := system.Shock(t.Context(), []float64{1, 1}); !errors.Is(err, assocmem.ErrNoSolution) {
		t.Errorf("before the catastrophe: %+v, error %v", got, err)
	}
}

func TestSystemErrors(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		spoil    func(*burgers.System)
		expected error
	}{
		"zero value": {func(s *burgers.System) { *s = burgers.System{} }, assocmem.ErrInput},
		"no X":       {func(s *burgers.System) { s.X = nil }, assocmem.ErrInput},
		"NaN time":   {func(s *burgers.System) { s.T = math.NaN() }, assocmem.ErrInput},
		"short Min":  {func(s *burgers.System) { s.Min = []float64{0} }, assocmem.ErrInput},
		"short foot": {func(s *burgers.System) { s.Feet = [][]float64{{0}} }, assocmem.ErrInput},
		"too wide":   {func(s *burgers.System) { s.X = make([]float64, 33) }, assocmem.ErrTooLarge},
		"NaN speed":  {func(s *burgers.System) { s.Speed = func(dst, _ []float64) { dst[0] = math.NaN() } }, assocmem.ErrNotConverged},
		"cancelled":  {func(*burgers.System) {}, context.Canceled},
	} {
		system, ctx := newLowStorage(2, -1, 0, 0), t.Context()
		if c.spoil(&system); name == "cancelled" {
			ctx = cancelled
		}
		if got, err := system.Solve(ctx); !errors.Is(err, c.expected) {
			t.Errorf("%s: %+v, error %v; expected %v", name, got, err, c.expected)
		}
	}
}

func BenchmarkSystem(b *testing.B) {
	for b.Loop() {
		check.Must(newLowStorage(3, -1, 0.1, 0, 0).Solve(b.Context()))
	}
}
