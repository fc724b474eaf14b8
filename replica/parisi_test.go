package replica_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

func solveParisi(p replica.Parisi) replica.Hierarchy {
	return check.Must(p.Solve(context.Background()))
}

func TestParisiMatchesTheSKTable(t *testing.T) {
	for _, row := range check.Table(t, "sk_parisi.csv") {
		temperature := row.Float("T")
		h := solveParisi(replica.Parisi{P: 2, T: temperature, Steps: 40})
		check.Close(t, fmt.Sprint("f at T = ", temperature), h.FreeEnergy, row.Float("free_energy"), 5e-8)
		check.Close(t, fmt.Sprint("q_EA at T = ", temperature), h.Q[40], row.Float("q_EA"), 2e-4)
		check.Close(t, "1 − q_EA", 1-h.Q[40], temperature*h.Response, 1e-7)
		// Marginal stability fixes the susceptibility at 1.
		values, weights := h.Overlap().Distribution()
		check.Close(t, "1 − ∫ q dx", 1-floats.Dot(values, weights), temperature, 1e-4)
	}
}

func TestParisiIsOneStepAboveTheGardnerTemperature(t *testing.T) {
	for _, problem := range []replica.Parisi{{P: 3, T: 0.25}, {P: 3, T: 0.5}, {P: 3, T: 0.651}, {P: 4, T: 0.2}, {P: 12, T: 0.4}, {P: 64, T: 0.6}, {P: 64, T: 0.02}} {
		expected, actual := check.Must(replica.PSpin1RSB{P: problem.P, T: problem.T}.Solve()), solveParisi(problem)
		if len(actual.Q) != 2 || actual.Q[0] != 0 {
			t.Fatalf("%+v: q(x) is %v, expected one step from 0", problem, actual.Q)
		}
		check.Close(t, "q", actual.Q[1], expected.Q, 1e-6)
		check.Close(t, "m", actual.Breakpoints[1], expected.Theta, 1e-5)
		check.Close(t, "f", actual.FreeEnergy, expected.FreeEnergy, 1e-8)
	}
	if h := solveParisi(replica.Parisi{P: 3, T: 0.66}); !slices.Equal(h.Q, []float64{0}) {
		t.Errorf("above the Kauzmann temperature q(x) is %v", h.Q)
	}
	gain := solveParisi(replica.Parisi{P: 3, T: 0.15, Steps: 5}).FreeEnergy - check.Must(replica.PSpin1RSB{P: 3, T: 0.15}.Solve()).FreeEnergy
	if gain < 1e-6 {
		t.Errorf("below the Gardner temperature more steps raise f by %v", gain)
	}
}

// With τ = 1 − T, Parisi's solution has q_EA = τ + τ² − τ³ + O(τ⁴), and a single step lies at m ≈ 4τ/3.
func TestParisiJustBelowTheSKTransition(t *testing.T) {
	for _, tau := range []float64{1e-2, 1e-3, 1e-4} {
		for _, steps := range []int{0, 100} {
			h := solveParisi(replica.Parisi{P: 2, T: 1 - tau, Steps: steps})
			check.Close(t, fmt.Sprint("q_EA at τ = ", tau), slices.Max(h.Q), tau+tau*tau-tau*tau*tau, 1e-6)
		}
	}
	// Here f resolves at most one step, and the replica-symmetric q is too low by 2τ²/3.
	for _, tau := range []float64{7e-3, 5e-3, 4e-3} {
		check.Close(t, fmt.Sprint("q_EA at τ = ", tau), slices.Max(solveParisi(replica.Parisi{P: 2, T: 1 - tau}).Q), tau+tau*tau, tau*tau/5)
	}
	check.Close(t, "m", solveParisi(replica.Parisi{P: 2, T: 0.98, Steps: 1}).Breakpoints[1], 4*0.02/3, 3e-3)
}

// In these fields the jump is small, and q(x) rises over a range of less than 0.01 just above it.
func TestParisiWithASmallJump(t *testing.T) {
	for _, p := range []replica.Parisi{{P: 4, T: 0.65, Field: 1.5}, {P: 4, T: 0.658, Field: 1.5, Steps: 200}} {
		many := solveParisi(p)
		p.Steps = 1
		check.Close(t, "f", many.FreeEnergy, solveParisi(p).FreeEnergy, 1e-8)
	}
}

func TestParisiThermodynamicsInAField(t *testing.T) {
	for _, p := range []replica.Parisi{{P: 2, T: 0.4, Field: 0.3}, {P: 2, T: 0.8, Field: -1}, {P: 3, T: 0.45, Field: 0.4}} {
		const step = 1e-3
		f := func(dT, dField float64) float64 {
			return solveParisi(replica.Parisi{P: p.P, T: p.T + dT, Field: p.Field + dField}).FreeEnergy
		}
		h := solveParisi(p)
		check.Close(t, "entropy", h.Entropy, (f(-step, 0)-f(step, 0))/(2*step), 2e-6)
		check.Close(t, "magnetization", h.Magnetization, (f(0, -step)-f(0, step))/(2*step), 2e-6)
	}
}

func TestParisiGroundStateOfTheSKModel(t *testing.T) {
	h := solveParisi(replica.Parisi{P: 2})
	check.Close(t, "f", h.FreeEnergy, -0.7631667265, 1e-7)
	check.Close(t, "entropy", h.Entropy, 0, 1e-5)
	if h.Energy != h.FreeEnergy || slices.Max(h.Q) != 1 || !slices.IsSorted(h.Tilts) {
		t.Errorf("the ground state is %+v", h)
	}
	if decoded := check.JSON(t, h); !slices.Equal(decoded.Tilts, h.Tilts) {
		t.Errorf("after JSON the tilts are %v", decoded.Tilts)
	}
}

// Just inside the Gardner line, a continuous part of q(x) appears next to the jump. These scans cross that line.
func TestParisiNearTheGardnerLine(t *testing.T) {
	check.Close(t, "f at p = 3", solveParisi(replica.Parisi{P: 3, T: 0.5, Field: 0.52}).FreeEnergy, -0.9754720, 1e-7)
	check.Close(t, "f at p = 4", solveParisi(replica.Parisi{P: 4, T: 0.61, Field: 0.4}).FreeEnergy, -0.9436858, 1e-7)
	if testing.Short() {
		return
	}
	const step = 0.004
	for _, scan := range []replica.Parisi{{P: 3, T: 0.47, Field: 0.52}, {P: 3, T: 0.21}, {P: 4, T: 0.52, Field: 0.9}} {
		var previous replica.Hierarchy
		for i := range 16 {
			scan.T, scan.Steps = scan.T+step, 0
			h := solveParisi(scan)
			if i > 0 { // The trapezoid rule for df = −S dT.
				check.Close(t, fmt.Sprintf("entropy of %+v", scan), (previous.FreeEnergy-h.FreeEnergy)/step, (previous.Entropy+h.Entropy)/2, 5e-6)
			}
			previous, scan.Steps = h, 1
			if bound := solveParisi(scan).FreeEnergy; h.FreeEnergy < bound-1e-11 {
				t.Errorf("%+v: f = %v is below its bound %v", scan, h.FreeEnergy, bound)
			}
		}
	}
}

func TestParisiFreeEnergyIncreasesWithSteps(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 24 {
		p := replica.Parisi{
			Mixture: map[int]float64{2: float64(trial%2) * random.Float64(), 3 + random.IntN(4): random.Float64()},
			T:       0.6 * random.Float64(), Field: float64(trial/2%2) * random.Float64(), Spherical: trial >= 6,
		}
		previous := math.Inf(-1)
		for _, p.Steps = range []int{1, 2, 3, 4, 6, 9, 50} {
			f := solveParisi(p).FreeEnergy
			if f < previous-1e-10 {
				t.Errorf("%+v: f = %v, and with fewer steps %v", p, f, previous)
			}
			previous = f
		}
	}
}

func TestParisiIsIndependentOfWorkers(t *testing.T) {
	one, two := solveParisi(replica.Parisi{P: 2, T: 0.3, Steps: 8, Workers: 1}), solveParisi(replica.Parisi{P: 2, T: 0.3, Steps: 8, Workers: 2})
	if !reflect.DeepEqual(one, two) {
		t.Errorf("one worker gives %+v, and two %+v", one, two)
	}
}

func TestParisiEverywhere(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	check.Property(t, func(t *rapid.T) {
		p := replica.Parisi{
			P:     rapid.SampledFrom([]int{2, 3, 7}).Draw(t, "p"),
			T:     rapid.OneOf(rapid.SampledFrom([]float64{1e-300, 1e-9, 0.9999, 1, 1e12}), rapid.Float64Range(0.01, 1.1)).Draw(t, "T"),
			Field: rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(-2, 2)).Draw(t, "field"),
			Steps: rapid.IntRange(1, 6).Draw(t, "steps"),
		}
		h := solveParisi(p)
		if len(h.Q) != p.Steps+1 || !slices.IsSorted(h.Q) || h.Q[0] < 0 || h.Q[p.Steps] > 1 || !slices.IsSorted(h.Breakpoints) {
			t.Fatalf("q(x) is %v on %v", h.Q, h.Breakpoints)
		}
		// The annealed free energy is a lower bound, and that of free spins an upper one.
		free := -math.Abs(p.Field) - p.T*math.Log1p(math.Exp(-2*math.Abs(p.Field)/p.T))
		if slack := 1e-8 * max(p.T, 1); !(h.FreeEnergy <= free+slack && h.FreeEnergy >= free-1/(4*p.T)-slack) {
			t.Fatalf("f = %v, and free spins have %v", h.FreeEnergy, free)
		}
	})
}

func TestParisiRefusals(t *testing.T) {
	for expected, problems := range map[error][]replica.Parisi{
		assocmem.ErrInput: {
			{}, {P: 2, T: -1}, {P: 2, T: math.NaN()}, {P: 2, T: math.Inf(1)}, {P: 2, T: 1, Field: math.NaN()},
			{P: 2, T: 1, Field: math.Inf(-1)}, {P: 2, T: 1, Steps: -1}, {P: 2, T: 1, Workers: -1},
			{P: 2, Mixture: map[int]float64{3: 1}}, {Mixture: map[int]float64{1: 1}}, {Mixture: map[int]float64{2: 0}},
			{Mixture: map[int]float64{2: 1, 3: -0.1}}, {Mixture: map[int]float64{2: math.NaN()}}, {Mixture: map[int]float64{2: 1e308, 3: 1e308}},
		},
		assocmem.ErrTooLarge: {{P: 65, T: 1}, {P: 2, T: 1, Steps: 1001}, {Mixture: map[int]float64{65: 1}}},
	} {
		for _, p := range problems {
			if _, err := p.Solve(t.Context()); !errors.Is(err, expected) {
				t.Errorf("%+v: actual %v, expected %v", p, err, expected)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := (replica.Parisi{P: 2, T: 0.5, Progress: func(int, int) { cancel() }}).Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation the error is %v", err)
	}
}

func BenchmarkParisi(b *testing.B) {
	for _, p := range []replica.Parisi{{P: 2, T: 0.2}, {P: 2, T: 0.5, Steps: 40}, {P: 2}, {P: 2, Steps: 3}, {P: 3, T: 0.5}} {
		b.Run(fmt.Sprintf("P=%d,T=%v,Steps=%d", p.P, p.T, p.Steps), func(b *testing.B) {
			for b.Loop() {
				solveParisi(p)
			}
		})
	}
}
