package burgers_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

func halfSquare(u float64) float64      { return u * u / 2 }
func cube(u float64) float64            { return u * u * u }
func buckleyLeverett(u float64) float64 { return u * u / (u*u + (1-u)*(1-u)/2) }
func gaussian(x float64) float64        { return math.Exp(-x * x) }

func newStep(at, left, right float64) func(float64) float64 {
	return func(x float64) float64 {
		if x < at {
			return left
		}
		return right
	}
}

func box(x float64) float64 { return newStep(0, 0, 1)(x) - newStep(1, 0, 1)(x) }

// newGlassLaw is the replica-symmetric p-spin glass, equation (44).
func newGlassLaw(p, t, x float64) burgers.Law {
	return burgers.Law{
		Flux:    func(q float64) float64 { return -math.Pow(q, p) / 2 },
		Initial: func(x float64) float64 { return check.Must(quad.Field{Std: math.Sqrt(x)}.Solve()).Tanh2 },
		T:       t, X: x, Max: math.Inf(1), Resolution: 0.05,
	}
}

func TestLawMatchesClosedForms(t *testing.T) {
	identity := func(x float64) float64 { return x }
	triangle := func(u float64) float64 { return min(u, 1-u) }
	for name, c := range map[string]struct {
		law      burgers.Law
		expected float64
	}{
		"t = 0":               {burgers.Law{Flux: cube, Initial: math.Sin, X: 1}, math.Sin(1)},
		"constant":            {burgers.Law{Flux: cube, Initial: newStep(0, 0, 0), T: 1}, 0},
		"advection":           {burgers.Law{Flux: identity, Initial: math.Sin, T: 1000, X: 3}, math.Sin(-997)},
		"unbounded":           {burgers.Law{Flux: halfSquare, Initial: identity, T: 2, X: 5}, 5. / 3},
		"fan":                 {burgers.Law{Flux: halfSquare, Initial: newStep(0, -1, 2), T: 2, X: 0.6}, 0.3},
		"fan off the origin":  {burgers.Law{Flux: halfSquare, Initial: newStep(77.7, -1, 2), T: 2, X: 78.3}, 0.3},
		"behind a shock":      {burgers.Law{Flux: halfSquare, Initial: newStep(0, 2, -1), T: 2, X: 1 - 1e-9}, 2},
		"ahead of a shock":    {burgers.Law{Flux: halfSquare, Initial: newStep(0, 2, -1), T: 2, X: 1 + 1e-9}, -1},
		"backward fan":        {burgers.Law{Flux: halfSquare, Initial: newStep(0, 2, -1), T: -2, X: 0.6}, -0.3},
		"compound wave":       {burgers.Law{Flux: cube, Initial: newStep(0, 1, -1), T: 1, X: 0.76}, -math.Sqrt(0.76 / 3)},
		"behind it":           {burgers.Law{Flux: cube, Initial: newStep(0, 1, -1), T: 1, X: 0.74}, 1},
		"triangular wave":     {burgers.Law{Flux: halfSquare, Initial: box, T: 50, X: 9.9}, 9.9 / 50},
		"small scales":        {burgers.Law{Flux: func(u float64) float64 { return math.Sin(1e6 * u) }, Initial: newStep(0, 1e-6, 0), T: 1e-9, X: 7e-4}, 1e-6 * math.Acos(0.7)},
		"edge of Flux":        {burgers.Law{Flux: func(u float64) float64 { return math.Pow(u, 1.5) }, Initial: box, T: 1, X: 0.3}, 0.04},
		"kinked flux":         {burgers.Law{Flux: triangle, Initial: func(x float64) float64 { return 1 / (1 + math.Exp(x)) }, T: 1, X: 1.5}, 1 / (1 + math.Exp(0.5))},
		"cubic box, in a fan": {burgers.Law{Flux: cube, Initial: func(x float64) float64 { return 2*box(x) - 1 }, T: 0.1, X: 0.2}, math.Sqrt(2. / 3)},
	} {
		got, err := c.law.Solve()
		if err != nil || got.Error != 0 {
			t.Errorf("%s: %+v, error %v", name, got, err)
		}
		check.Relative(t, name, got.U, c.expected, 1e-11)
	}
	kink := check.Must(burgers.Law{Flux: triangle, Initial: newStep(0, 1, 0), T: 1, X: 0.3}.Solve())
	check.Close(t, "on the kink of a flux", kink.U, 0.5, 1e-7)
}

func TestFerromagnetIsALaw(t *testing.T) {
	checkAgreement := func(t check.T, f burgers.Ferromagnet, tol float64) {
		law, roots := f.Law(), check.Must(f.Roots())
		law.Resolution = 0.05
		for range 2 {
			all := check.Must(law.Characteristics())
			if len(all) != len(roots) {
				t.Errorf("%+v: characteristics %+v, roots %+v", f, all, roots)
				return
			}
			for i, c := range all {
				if check.Close(t, "u", c.U, roots[i].M, tol); c.Overturned == roots[i].Stable {
					t.Errorf("%+v: %+v is %+v", f, c, roots[i])
				}
			}
			check.Close(t, fmt.Sprintf("solution of %+v", f), check.Must(law.Solve()).U, check.Must(f.Solve()).M, tol)
			law.Speed = nil
		}
	}
	check.Property(t, func(t *rapid.T) {
		checkAgreement(t, burgers.Ferromagnet{
			P: rapid.SampledFrom([]int{2, 3, 4, 5, 8, 64}).Draw(t, "p"), T: rapid.Float64Range(0.05, 4).Draw(t, "T") + 1e-3,
			X: rapid.Float64Range(-3, 3).Draw(t, "x") + 1e-5,
		}, 1e-11)
	})
	// Roots that are far closer than the samples of the profile: beside a fold, and beside a cusp.
	checkAgreement(t, burgers.Ferromagnet{P: 3, T: check.Must(burgers.Transitions{P: 3}.Solve()).Spinodal * (1 - 1e-9)}, 1e-9)
	checkAgreement(t, burgers.Ferromagnet{P: 2, T: 2 - 2e-6, X: -1e-10}, 1e-9)
	checkAgreement(t, burgers.Ferromagnet{P: 3, T: 1e-6, X: -1}, 1e-9)
}

func TestGlassIsALaw(t *testing.T) {
	for _, row := range check.Table(t, "glass_critical.csv")[1:5] {
		p, spinodal, crossing := row.Float("p"), row.Float("T_shock"), row.Float("T_rs_cross")
		at := func(temperature float64) burgers.Law { return newGlassLaw(p, 1/(temperature*temperature), 0) }
		if hot, cold := check.Must(at(spinodal*(1+1e-8)).Characteristics()), check.Must(at(spinodal*(1-1e-8)).Characteristics()); len(hot) != 1 || len(cold) != 3 {
			t.Errorf("p = %v: %+v above the spinodal and %+v below", p, hot, cold)
		}
		if hot, cold := check.Must(at(crossing*(1+1e-9)).Solve()), check.Must(at(crossing*(1-1e-9)).Solve()); hot.U > 1e-12 || cold.U < row.Float("q_shock") {
			t.Errorf("p = %v: q is %v above the crossing and %v below", p, hot.U, cold.U)
		}
		law := at(crossing)
		check.Close(t, "shock at the crossing", check.Must(law.Shock(check.Must(law.Catastrophe()))).X, 0, 1e-10)
	}
	check.Close(t, "catastrophe of the SK model", check.Must(newGlassLaw(2, 1, 0).Catastrophe()).T, 1, 1e-9)

	for _, p := range []float64{2, 3} {
		const time, x = 5, 0.3
		q := func(t, x float64) float64 { return check.Must(newGlassLaw(p, t, x).Solve()).U }
		check.Close(t, "∂ₜq", differentiate(func(t float64) float64 { return q(t, x) }, time), differentiate(func(x float64) float64 { return math.Pow(q(time, x), p) / 2 }, x), 1e-9)
	}
}

// solveUpwind runs Godunov's scheme, which converges to the entropy solution, on a periodic grid.
// Speeds must lie between 0 and maxSpeed.
func solveUpwind(law burgers.Law, xs []float64, maxSpeed float64) []float64 {
	u, dx := make([]float64, len(xs)), xs[1]-xs[0]
	for i, x := range xs {
		u[i] = law.Initial(x)
	}
	steps := math.Ceil(law.T * maxSpeed / dx)
	ratio := law.T / steps / dx
	for range int(steps) {
		in := law.Flux(u[len(u)-1])
		for i := range u {
			out := law.Flux(u[i])
			u[i], in = u[i]-ratio*(out-in), out
		}
	}
	return u
}

func TestLawMatchesFiniteVolumes(t *testing.T) {
	if testing.Short() {
		t.Skip("steps fine grids")
	}
	xs := make([]float64, 6000)
	for i := range xs {
		xs[i] = 2*math.Pi*(float64(i)+0.5)/float64(len(xs)) - math.Pi
	}
	for name, c := range map[string]struct {
		law      burgers.Law
		maxSpeed float64
		emits    bool
	}{
		"convex":           {burgers.Law{Flux: halfSquare, Initial: func(x float64) float64 { return 1.5 + math.Sin(x) + math.Cos(3*x)/2 }, T: 2}, 3, false},
		"cubic":            {burgers.Law{Flux: cube, Initial: math.Sin, T: 8}, 3, true},
		"Buckley–Leverett": {burgers.Law{Flux: buckleyLeverett, Initial: func(x float64) float64 { return gaussian(2 * (x + 1)) }, T: 1.2}, 2.1, true},
	} {
		got, expected := check.Must(c.law.Profile(t.Context(), xs)), solveUpwind(c.law, xs, c.maxSpeed)
		var distance, massError float64
		emits := false
		for i, x := range xs {
			distance += math.Abs(got[i].U-expected[i]) / float64(len(xs))
			massError += (got[i].U - c.law.Initial(x)) / float64(len(xs))
			emits = emits || got[i].Born > 0
		}
		if distance > 3e-3 || math.Abs(massError) > 3e-4 || emits != c.emits {
			t.Errorf("%s: mean distance %.2g, mass drift %.2g, emits %v", name, distance, massError, emits)
		}
	}
}

func TestLawErrors(t *testing.T) {
	nan := func(float64) float64 { return math.NaN() }
	for name, c := range map[string]struct {
		law      burgers.Law
		expected error
	}{
		"zero value":   {burgers.Law{}, assocmem.ErrInput},
		"NaN time":     {burgers.Law{Flux: cube, Initial: gaussian, T: math.NaN()}, assocmem.ErrInput},
		"infinite X":   {burgers.Law{Flux: cube, Initial: gaussian, X: math.Inf(1)}, assocmem.ErrInput},
		"empty domain": {burgers.Law{Flux: cube, Initial: gaussian, Min: 1}, assocmem.ErrInput},
		"NaN flux":     {burgers.Law{Flux: nan, Initial: gaussian, T: 1}, assocmem.ErrInput},
		"NaN profile":  {burgers.Law{Flux: cube, Initial: math.Sqrt, T: 1}, assocmem.ErrInput},
		"collapse":     {burgers.Law{Flux: halfSquare, Initial: func(x float64) float64 { return -x }, T: 2}, assocmem.ErrNoSolution},
		"many waves":   {burgers.Law{Flux: halfSquare, Initial: math.Sin, T: 1e6}, assocmem.ErrTooLarge},
		"many fronts":  {burgers.Law{Flux: cube, Initial: math.Sin, T: 300}, assocmem.ErrTooLarge},
	} {
		if got, err := c.law.Solve(); !errors.Is(err, c.expected) {
			t.Errorf("%s: %+v, error %v; expected %v", name, got, err, c.expected)
		}
	}
}

func TestLawOverFullDomain(t *testing.T) {
	fluxes := []func(float64) float64{halfSquare, cube, buckleyLeverett, math.Abs, math.Exp, math.Sqrt}
	profiles := []func(float64) float64{math.Tanh, gaussian, box, math.Atan, math.Exp, math.Cbrt, newStep(3, 1, 0), newStep(0, 1, 1)}
	number := rapid.OneOf(rapid.Float64Range(-5, 5), rapid.SampledFrom([]float64{0, 1e-300, -1e-12, 1e12, -1e300, math.MaxFloat64}))
	isSentinel := func(err error) bool {
		return errors.Is(err, assocmem.ErrInput) || errors.Is(err, assocmem.ErrTooLarge) ||
			errors.Is(err, assocmem.ErrNoSolution) || errors.Is(err, assocmem.ErrNotConverged)
	}
	check.Property(t, func(t *rapid.T) {
		law := burgers.Law{
			Flux: fluxes[rapid.IntRange(0, len(fluxes)-1).Draw(t, "flux")], Initial: profiles[rapid.IntRange(0, len(profiles)-1).Draw(t, "profile")],
			T: number.Draw(t, "t"), X: number.Draw(t, "x"), Resolution: rapid.SampledFrom([]float64{0.1, 0.05, 0.02}).Draw(t, "resolution"),
		}
		c, err := law.Solve()
		if err != nil && !isSentinel(err) || math.IsNaN(c.U+c.Foot+c.Speed+c.Error) {
			t.Fatalf("%+v, error %v", c, err)
		}
		// Only the kink of |u| may leave a residual.
		if scale := 1 + math.Abs(law.X) + math.Abs(law.T) + math.Abs(c.Foot); c.Error == 0 && math.Abs(c.U) > 1e-6 && c.Residual > 1e-10*scale {
			t.Fatalf("%+v has a large residual", c)
		}
		birth, err := law.Catastrophe()
		var shock burgers.Shock
		if err == nil {
			shock, err = law.Shock(birth)
		}
		if err != nil && !isSentinel(err) || math.IsNaN(birth.T+birth.X+shock.X+shock.Speed) {
			t.Fatalf("%+v, %+v, error %v", birth, shock, err)
		}
	})
}

func BenchmarkLaw(b *testing.B) {
	for name, flux := range map[string]func(float64) float64{"convex": halfSquare, "tracked": cube} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check.Must(burgers.Law{Flux: flux, Initial: math.Sin, T: 2, X: 3}.Solve())
			}
		})
	}
}
