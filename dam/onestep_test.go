package dam

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

func TestOneStepReferenceValues(t *testing.T) {
	state := check.Must(OneStep{P: 4, Alpha: 0.39, T: 0.1, Theta: 0.3}.Solve())
	check.Close(t, "m", state.M, 0.9548851145, 1e-10)
	check.Close(t, "q₀", state.Q0, 0.9778807392, 1e-10)
	check.Close(t, "q₁", state.Q1, 0.9918598779, 1e-10)

	for p, expected := range map[int][4]float64{
		2: {0.13818649, 0.96678, 0.99649, 36.78}, 3: {0.46121179, 0.65077, 0.69094, 2.012}, 4: {0.45834347, 0.81828, 0.83775, 2.029},
	} {
		loads := check.Must(OneStepBoundaries{P: p}.Solve())
		check.Close(t, "capacity", loads.Retrieval, expected[0], 5e-9)
		check.Close(t, "m", loads.Last.M, expected[1], 5e-6)
		check.Close(t, "q₀", loads.Last.Q0, expected[2], 5e-6)
		check.Relative(t, "θ/T", loads.Last.Tilt, expected[3], 2.5e-4)
	}
	check.Close(t, "Hopfield's capacity", check.Must(OneStepBoundaries{P: 2}.Solve()).Retrieval, 0.1381864896, 1e-10)
}

func TestOneStepGlobalLine(t *testing.T) {
	// Symmetric retrieval against the broken glass bounds the line from above.
	for p, expected := range map[int]float64{4: 0.3806, 10: 0.3608} {
		n := check.Must(newModel(p, Distinct))
		bound, err := roots.Find(func(alpha float64) float64 {
			glass := math.Sqrt(alpha) * check.Must(n.Covariance.OneStep(0)).FreeEnergy
			return check.Must(Memory{P: p, Alpha: alpha}.Solve()).FreeEnergy - glass
		}, 0.3, 0.39)
		check.Close(t, "bound", bound, expected, 5e-5)
		if global := check.Must(OneStepBoundaries{P: p}.Solve()).Global; err != nil || global > bound || global < bound-1e-3 {
			t.Errorf("p = %d: global line at %v, bound %v, error %v", p, global, bound, err)
		}
	}
	// Toward Hopfield's T = 1 the two lines merge, and then the free energies differ only by rounding.
	for gap := 1e-3; gap > 1e-15; gap /= 1.3 {
		check.Close(t, "p = 2", check.Must(OneStepBoundaries{2, 1 - gap}.Solve()).Global, check.Must(Boundaries{P: 2, T: 1 - gap}.Solve()).Global, 1e-13)
	}
	// For a large p the glass is the random energy model, whose ground state is at −√(α ln 2).
	check.Close(t, "p = 200", check.Must(OneStepBoundaries{P: 200, T: 0.1}.Solve()).Global, 1/(4*math.Ln2), 1e-12)
}

// On the line T = α the symmetry is unbroken, and the lines cross it at the glass's own temperatures.
func TestOneStepOnTheNishimoriLine(t *testing.T) {
	for _, p := range []int{3, 4, 10} {
		n := check.Must(newModel(p, Distinct))
		dynamic, kauzmann := math.Pow(check.Must(n.Covariance.Dynamic()), 2), math.Pow(check.Must(n.Covariance.Kauzmann()), 2)
		check.Close(t, "capacity", check.Must(OneStepBoundaries{p, dynamic * (1 - 1e-6)}.Solve()).Retrieval, dynamic, 1e-11)
		check.Close(t, "global line", check.Must(OneStepBoundaries{p, kauzmann}.Solve()).Global, kauzmann, 1e-11)
	}
}

func TestOneStepLimits(t *testing.T) {
	for _, o := range []OneStep{{P: 2, Alpha: 0.13}, {P: 3, Alpha: 0.44}} {
		frozen := check.Must(o.Solve())
		o.T = 1e-13
		cold := check.Must(o.Solve())
		check.Close(t, "m as T → 0", cold.M, frozen.M, 1e-11)
		check.Close(t, "energy as T → 0", cold.Energy, frozen.FreeEnergy, 1e-11)
		check.Relative(t, "θ/T as T → 0", cold.Tilt, frozen.Tilt, 1e-9)
		if o.T = math.Copysign(0, -1); check.Must(o.Solve()) != frozen {
			t.Errorf("T = −0 gives %+v", check.Must(o.Solve()))
		}
	}

	// θ = 1 leaves q₀ at its symmetric value, and θ → 0 does so for q₁.
	symmetric := check.Must(Memory{P: 4, Alpha: 0.39, T: 0.1}.Solve())
	whole := check.Must(OneStep{P: 4, Alpha: 0.39, T: 0.1, Theta: 1}.Solve())
	check.Close(t, "q₀ at θ = 1", whole.Q0, symmetric.Q, 1e-12)
	check.Close(t, "pressure at θ = 1", whole.Pressure, symmetric.Pressure, 1e-12)
	check.Close(t, "q₁ as θ → 0", check.Must(OneStep{P: 4, Alpha: 0.39, T: 0.1, Tilt: 1e-3}.Solve()).Q1, symmetric.Q, 1e-5)
}

// Past the AT line q₁ − q₀ grows linearly and θ has a limit, across the change of method for θ.
func TestOneStepBesideTheATLine(t *testing.T) {
	line := check.Must(Boundaries{P: 3, T: 0.2}.Solve()).AT
	at := func(distance float64) OneStepState {
		return check.Must(OneStep{P: 3, Alpha: line * (1 + distance), T: 0.2}.Solve())
	}
	if state := at(-1e-9); state.Broken {
		t.Errorf("%+v is broken before the line", state)
	}
	a, b, c, near := at(3e-4), at(6e-4), at(9e-4), at(1e-7)
	limit := func(f func(s OneStepState, distance float64) float64) float64 {
		return 3*f(a, 3e-4) - 3*f(b, 6e-4) + f(c, 9e-4)
	}
	check.Close(t, "θ", near.Theta, limit(func(s OneStepState, _ float64) float64 { return s.Theta }), 3e-7)
	check.Relative(t, "q₁ − q₀", (near.Q1-near.Q0)/1e-7, limit(func(s OneStepState, d float64) float64 { return (s.Q1 - s.Q0) / d }), 1e-5)
}

func TestOneStepIsUnstableAtZeroTemperatureForAnyTilt(t *testing.T) {
	for _, tilt := range []float64{0, 2, 1e12} {
		check.Close(t, "replicon", check.Must(OneStep{P: 3, Alpha: 0.3, Tilt: tilt}.Solve()).Replicon, math.Inf(-1), 0)
	}
}

func TestOneStepEverywhere(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		p := rapid.SampledFrom([]int{2, 2, 3, 3, 4, 5, 10, 64, 1000}).Draw(t, "p")
		edges := rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 5e-324, 1e-300, 1e-12, 1e-3, 0.02, 0.99, 1 - 1e-9, 1})
		fraction := rapid.OneOf(edges, rapid.Map(rapid.IntRange(0, 1000), func(i int) float64 { return float64(i*617%1000) / 1000 }))
		temperature := fraction.Draw(t, "T") * max(1, float64(p)/30)
		loads, symmetric := check.Must(OneStepBoundaries{p, temperature}.Solve()), check.Must(Boundaries{P: p, T: temperature}.Solve())
		if loads.Retrieval < symmetric.Retrieval || loads.Global < symmetric.Global || loads.Global > loads.Retrieval {
			t.Fatalf("1RSB %+v against %+v", loads, symmetric)
		}
		o := OneStep{P: p, Alpha: loads.Retrieval*(1+1e-9) + 1e-12, T: temperature}
		if _, err := o.Solve(); !errors.Is(err, assocmem.ErrNoSolution) {
			t.Fatalf("past the capacity: %v", err)
		}
		if loads.Retrieval == 0 {
			return
		}
		o.Alpha = loads.Retrieval * fraction.Draw(t, "α")
		state := check.Must(o.Solve())
		if !(state.Residual < 1e-11 && state.M >= loads.Last.M-1e-7 && state.Q0 <= state.Q1 && state.Q1 <= 1 && state.Theta < 1) ||
			math.IsNaN(state.Replicon+state.Response+state.Tilt) || !(state.FreeEnergy <= state.Energy+0.01) {
			t.Fatalf("%+v", state)
		}
		if o.Alpha > symmetric.Retrieval {
			return
		}
		// The optimal θ has the largest free energy, and the symmetric state the smallest.
		o.Tilt = min(1/(temperature+1e-300)*0.999, rapid.SampledFrom([]float64{1e-3, 0.3, 2, 50, 1e12, 1e300}).Draw(t, "tilt"))
		fixed, least := check.Must(o.Solve()), check.Must(Memory{P: p, Alpha: o.Alpha, T: temperature}.Solve())
		if !(least.FreeEnergy < fixed.FreeEnergy+1e-11 && fixed.FreeEnergy < state.FreeEnergy+1e-11) || least.Trusted && state.Broken {
			t.Fatalf("symmetric %+v\nfixed %+v\noptimal %+v", least, fixed, state)
		}
	})
}

func TestOneStepRejectsBadInput(t *testing.T) {
	nan := math.NaN()
	for _, o := range []OneStep{
		{}, {P: 3, Alpha: -1}, {P: 3, T: nan}, {P: 3, Alpha: math.Inf(1)}, {P: 3, Theta: 0.5}, {P: 3, T: 0.1, Theta: 1.5},
		{P: 3, T: 0.1, Theta: 1e-9}, {P: 3, T: 0.1, Theta: 0.5, Tilt: 1}, {P: 3, T: 0.1, Tilt: 11}, {P: 3, Tilt: nan},
	} {
		if _, err := o.Solve(); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%+v: error %v", o, err)
		}
	}
	for _, b := range []OneStepBoundaries{{}, {3, -1}, {3, nan}} {
		if _, err := b.Solve(); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%+v: error %v", b, err)
		}
	}
}

func BenchmarkOneStep(b *testing.B) {
	for b.Loop() {
		check.Must(OneStep{P: 4, Alpha: 0.44, T: 0.1}.Solve())
	}
}

func BenchmarkOneStepBoundaries(b *testing.B) {
	for b.Loop() {
		check.Must(OneStepBoundaries{P: 4, T: 0.1}.Solve())
	}
}
