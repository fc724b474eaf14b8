package burgers_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/internal/check"
)

func TestCatastropheMatchesClosedForms(t *testing.T) {
	for name, c := range map[string]struct {
		law  burgers.Law
		t, x float64
	}{
		"sine":          {burgers.Law{Flux: halfSquare, Initial: math.Sin, X: 2}, 1, math.Pi},
		"sine, far off": {burgers.Law{Flux: halfSquare, Initial: math.Sin, X: 60}, 1, 19 * math.Pi},
		"sine, back":    {burgers.Law{Flux: halfSquare, Initial: math.Sin, T: -1}, -1, 0},
		"cubic sine":    {burgers.Law{Flux: cube, Initial: math.Sin, X: 2}, 1. / 3, 0.75*math.Pi + 0.5},
		"bump":          {burgers.Law{Flux: halfSquare, Initial: gaussian}, math.Sqrt(math.E / 2), math.Sqrt2},
		"distant bump":  {burgers.Law{Flux: halfSquare, Initial: func(x float64) float64 { return gaussian(x - 5e3) }, Min: 4990, Max: 5010}, math.Sqrt(math.E / 2), 5e3 + math.Sqrt2},
		"steep front":   {burgers.Law{Flux: halfSquare, Initial: func(x float64) float64 { return math.Tanh(1e4 * (3 - x)) }}, 1e-4, 3},
		"ramp":          {burgers.Law{Flux: halfSquare, Initial: func(x float64) float64 { return min(max(1-x/2, 0), 1) }}, 2, 2},
		"jump":          {burgers.Law{Flux: halfSquare, Initial: box}, 0, 1},
	} {
		got, err := c.law.Catastrophe()
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		check.Relative(t, name+": t", got.T, c.t, 1e-10)
		check.Close(t, name+": x", got.X, c.x, 1e-10)
	}
	// A large constant in the flux makes its derivative noisy, and the noise must not be mistaken for a steep front.
	decreasing := func(x float64) float64 { return -math.Tanh(x) }
	noisy := burgers.Law{Flux: func(u float64) float64 { return 1e6 + halfSquare(u) }, Initial: decreasing}
	check.Close(t, "noisy flux", check.Must(noisy.Catastrophe()).T, 1, 1e-6)
	kinked := check.Must(burgers.Law{Flux: math.Abs, Initial: func(x float64) float64 { return decreasing(x - 2) }}.Catastrophe())
	check.Close(t, "kinked flux: t", kinked.T, 0, 0)
	check.Close(t, "kinked flux: x", kinked.X, 2, 1e-7)

	for _, initial := range []func(float64) float64{math.Tanh, newStep(0, 0, 1), newStep(0, 1, 1)} {
		if got, err := (burgers.Law{Flux: halfSquare, Initial: initial}).Catastrophe(); !errors.Is(err, assocmem.ErrNoSolution) {
			t.Errorf("a spreading profile gives %+v, error %v", got, err)
		}
	}
}

func TestFerromagnetShockGivesItsTransitions(t *testing.T) {
	for _, row := range check.Table(t, "ferro_critical.csv") {
		law := burgers.Ferromagnet{P: row.Int("p"), T: row.Float("T_eq"), X: 1}.Law()
		law.Speed, law.Resolution = nil, 0.05
		birth := check.Must(law.Catastrophe())
		check.Close(t, "cusp temperature", -1/birth.T, row.Float("T_cusp"), 1e-10)
		check.Close(t, "cusp position", birth.X, row.Float("x_cusp"), 1e-10)
		if row.Int("p") > 2 {
			shock := check.Must(law.Shock(birth))
			check.Close(t, "position at the transition", shock.X, 0, 1e-12)
			check.Close(t, "m on the right", shock.Right, row.Float("m_eq"), 1e-12)
		}
	}
	// For even p the two shocks merge there, and stay at x = 0.
	magnet := burgers.Ferromagnet{P: 4, T: 1}
	shock := check.Must(magnet.Law().Shock(check.Must(magnet.Law().Catastrophe())))
	check.Close(t, "merged position", shock.X, 0, 1e-14)
	check.Close(t, "merged jump", shock.Right-shock.Left, 2*check.Must(magnet.Solve()).M, 1e-14)
}

func TestShockMatchesClosedForms(t *testing.T) {
	law := burgers.Law{Flux: halfSquare, Initial: box, T: 20}
	for _, s := range check.Must(law.ShockPath(t.Context(), check.Must(law.Catastrophe()), 21)) {
		// The fan catches up with the shock at t = 2.
		x, left := 1+s.T/2, 1.0
		if s.T > 2 {
			x, left = math.Sqrt(2*s.T), math.Sqrt(2/s.T)
		}
		check.Close(t, fmt.Sprint("x at ", s.T), s.X, x, 1e-12)
		check.Close(t, fmt.Sprint("speed at ", s.T), s.Speed, left/2, 1e-12)
	}

	// Welge's tangent gives the height of the front.
	law = burgers.Law{Flux: buckleyLeverett, Initial: newStep(0, 1, 0), T: 2}
	s := check.Must(law.Shock(check.Must(law.Catastrophe())))
	check.Close(t, "Welge's height", s.Left, math.Sqrt(1./3), 1e-11)
	check.Close(t, "Welge's front", s.X, 1+math.Sqrt(3), 1e-11)

	// With a box, the front is the same until the wave from the back arrives.
	law = burgers.Law{Flux: buckleyLeverett, Initial: box, T: 0.2, X: 1}
	s = check.Must(law.Shock(check.Must(law.Catastrophe())))
	check.Close(t, "tracked front", s.X, 1+0.1*(1+math.Sqrt(3)), 1e-11)
}

func TestShockObeysRankineHugoniot(t *testing.T) {
	for name, law := range map[string]burgers.Law{
		"bump":    {Flux: halfSquare, Initial: gaussian, T: 3},
		"tracked": {Flux: cube, Initial: math.Sin, T: 0.4},
	} {
		law.Resolution = 0.05
		birth := check.Must(law.Catastrophe())
		position := func(t float64) float64 { other := law; other.T = t; return check.Must(other.Shock(birth)).X }
		check.Close(t, name, differentiate(position, law.T), check.Must(law.Shock(birth)).Speed, 1e-7)
		for _, age := range []float64{1e-12, 1e-9, 1e-6, 1e-4} {
			check.Close(t, fmt.Sprint(name, " at age ", age), position(birth.T+age), birth.X, 10*age+1e-9)
		}
		law.T = birth.T / 2
		if _, err := law.Shock(birth); !errors.Is(err, assocmem.ErrNoSolution) {
			t.Errorf("%s before its birth: error %v", name, err)
		}
	}
}

// The fronts show an emission late. A shock with Error = 0 must still meet Lax's condition.
func TestShockReportsEmission(t *testing.T) {
	law := burgers.Law{Flux: cube, Speed: func(u float64) float64 { return 3 * u * u }, Initial: func(x float64) float64 { return 0.3 + math.Sin(x) }}
	birth := check.Must(law.Catastrophe())
	for _, law.T = range []float64{2.537, 2.5375, 2.538, 2.539} {
		if s := check.Must(law.Shock(birth)); s.Error == 0 && !(law.Speed(s.Left) > s.Speed && s.Speed > law.Speed(s.Right)) {
			t.Errorf("%+v emits characteristics, expected a positive Error", s)
		}
	}
}

func TestShockPathMatchesItsPoints(t *testing.T) {
	law := burgers.Law{Flux: cube, Initial: func(x float64) float64 { return 0.3 + math.Sin(x) }, T: 4}
	birth := check.Must(law.Catastrophe())
	path := check.Must(law.ShockPath(t.Context(), birth, 5))
	if path[1].Error != 0 || path[4].Error == 0 {
		t.Errorf("the path is %+v, expected it exact only at first", path)
	}
	for _, s := range path {
		law.T = s.T
		check.Close(t, fmt.Sprint("x at ", s.T), check.Must(law.Shock(birth)).X, s.X, s.Error+1e-12)
	}
}

func TestShockIsSeparatedFromAdjacentShock(t *testing.T) {
	// At this time the shock from the back of the box is about to hit the one that stands at its front.
	law := burgers.Law{Flux: func(u float64) float64 { return math.Sin(9*u) / 9 }, Initial: box, T: 2}
	s := check.Must(law.Shock(burgers.Catastrophe{U: 0.92}))
	check.Close(t, "left", s.Left, 0.612, 0.005)
	check.Close(t, "right", s.Right, 2.5*math.Pi/9, 0.005)
}

func TestLawStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, flux := range []func(float64) float64{halfSquare, cube} {
		law := burgers.Law{Flux: flux, Initial: math.Sin, T: 2}
		_, err1 := law.ShockPath(ctx, check.Must(law.Catastrophe()), 1000)
		_, err2 := law.Profile(ctx, make([]float64, 1000))
		if !errors.Is(err1, context.Canceled) || !errors.Is(err2, context.Canceled) {
			t.Errorf("errors %v and %v, expected cancellation", err1, err2)
		}
	}
}

func BenchmarkShockPath(b *testing.B) {
	law := burgers.Law{Flux: halfSquare, Initial: gaussian, T: 5}
	for b.Loop() {
		check.Must(law.ShockPath(b.Context(), check.Must(law.Catastrophe()), 50))
	}
}
