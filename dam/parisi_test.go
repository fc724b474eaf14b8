package dam

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

// The equations of the doc comment, on the general recursion, which the solver does not use.
func TestParisiSolvesItsEquations(t *testing.T) {
	for _, problem := range []Parisi{{P: 2, Alpha: 0.138, T: 0.008, Steps: 2}, {P: 3, Alpha: 0.46, T: 0.1, Steps: 3}, {P: 4, Alpha: 0.45, T: 0.05, Steps: 5}} {
		state, p, k := check.JSON(t, check.Must(problem.Solve(t.Context()))), float64(problem.P), problem.Steps
		variances, d := make([]float64, k+1), 1-state.Response
		for i := k; i >= 0; i-- {
			below := 0.0
			if i > 0 {
				below = state.Q[i-1]
			}
			variances[i] = problem.Alpha * p / 2 * (math.Pow(state.Q[i], p-1) - math.Pow(below, p-1))
			if problem.P == 2 {
				dBelow := d - state.Tilts[i]*(state.Q[i]-below)
				variances[i], d = variances[i]/(d*dBelow), dBelow
			}
			if !(variances[i] > 0) {
				t.Fatalf("%+v: the levels of %v are merged", problem, state.Q)
			}
		}
		expected := check.Must(replica.Recursion{
			Last:  func(x float64) float64 { return math.Abs(x) + problem.T*math.Log1p(math.Exp(-2*math.Abs(x)/problem.T)) },
			Field: p / 2 * math.Pow(state.M, p-1), Variances: variances, Breakpoints: state.Tilts[1:], Width: problem.T / 2,
		}.Solve())
		check.Close(t, "m", state.M, expected.ByField, 1e-8)
		for i, q := range state.Q {
			check.Close(t, "q", q, expected.Moments[i], 1e-8)
		}

		const step = 1e-4
		warmer, colder := problem, problem
		warmer.T, colder.T = problem.T+step, problem.T-step
		entropy := (check.Must(colder.Solve(t.Context())).FreeEnergy - check.Must(warmer.Solve(t.Context())).FreeEnergy) / (2 * step)
		check.Close(t, "energy", state.Energy, state.FreeEnergy+problem.T*entropy, 1e-8)
	}
}

func TestParisiCapacityIncreasesWithSteps(t *testing.T) {
	// A separate program solved the equations of two steps by Newton's method on plain grid sums.
	check.Close(t, "Hopfield capacity", check.Must(ParisiCapacity{P: 2, Steps: 2}.Solve(t.Context())).Alpha, 0.1381963418, 1e-9)
	for _, p := range []int{2, 3, 4} {
		previous := check.Must(Boundaries{P: p}.Solve()).Retrieval
		for _, steps := range []int{1, 2, 5} {
			capacity := check.Must(ParisiCapacity{P: p, Steps: steps}.Solve(t.Context()))
			if capacity.Alpha <= previous {
				t.Errorf("p = %d: the capacity is %v with %d steps, and %v with fewer", p, capacity.Alpha, steps, previous)
			}
			previous = capacity.Alpha
			if testing.Short() {
				continue
			}
			state := check.Must(Parisi{P: p, Alpha: capacity.Alpha, Steps: steps}.Solve(t.Context()))
			check.Close(t, "m at the capacity", state.M, capacity.State.M, 2e-4)
			if _, err := (Parisi{P: p, Alpha: capacity.Alpha * (1 + 1e-6), Steps: steps}).Solve(t.Context()); !errors.Is(err, assocmem.ErrNoSolution) {
				t.Errorf("p = %d, k = %d: above the capacity the error is %v", p, steps, err)
			}
		}
	}
}

// Up to the end of the AT line at T = 0.02287, where the breaking vanishes and the last tilt approaches 1/T.
func TestHopfieldCapacityAtPositiveTemperatures(t *testing.T) {
	for _, temperature := range []float64{0.0056, 0.0126, 0.02, 0.0228} {
		oneStep := check.Must(OneStepBoundaries{2, temperature}.Solve()).Retrieval
		if gain := check.Must(ParisiCapacity{P: 2, T: temperature, Steps: 4}.Solve(t.Context())).Alpha - oneStep; !(gain > -1e-9 && gain < 1.2e-5) {
			t.Errorf("at T = %v four steps add %v to the capacity of one", temperature, gain)
		}
	}
}

func TestParisiEverywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 15 {
		p := []int{2, 3, 4, 9, 64}[trial%5]
		temperature := []float64{0, 1e-300, 1e-6, 0.03 * random.Float64(), 0.6 * random.Float64()}[random.IntN(5)]
		capacity := check.Must(OneStepBoundaries{p, temperature}.Solve()).Retrieval
		problem := Parisi{P: p, T: temperature, Alpha: capacity * (1 - math.Pow(random.Float64(), 3)), Steps: 1 + random.IntN(4)}
		oneStep := check.Must(OneStep{P: p, Alpha: problem.Alpha, T: temperature}.Solve())
		state := check.Must(problem.Solve(t.Context()))
		gain := state.FreeEnergy - oneStep.FreeEnergy
		if len(state.Q) != problem.Steps+1 || !slices.IsSorted(state.Q) || !slices.IsSorted(state.Breakpoints) ||
			!(gain > -1e-11 && gain < 1e-3 && state.Residual < 1e-7) || problem.Steps == 1 && state.M != oneStep.M {
			t.Errorf("%+v: the state is %+v, and with one step %+v", problem, state, oneStep)
		}
	}
}

func TestParisiIsSymmetricAboveTheATLine(t *testing.T) {
	for _, alpha := range []float64{0, 0.2} {
		state, expected := check.Must(Parisi{P: 4, Alpha: alpha, T: 0.4}.Solve(t.Context())), check.Must(Memory{P: 4, Alpha: alpha, T: 0.4}.Solve())
		if !slices.Equal(state.Q, []float64{expected.Q}) || state.M != expected.M {
			t.Errorf("the state is %+v, expected %+v", state, expected)
		}
	}
	if capacity := check.Must(ParisiCapacity{P: 2, T: 3}.Solve(t.Context())); capacity.Alpha != 0 {
		t.Errorf("without retrieval the capacity is %v", capacity.Alpha)
	}
}

func TestParisiErrors(t *testing.T) {
	for expected, problems := range map[error][]Parisi{
		assocmem.ErrInput:      {{}, {P: 3, Alpha: -1}, {P: 3, T: math.NaN()}, {P: 3, Steps: -1}, {P: 3, Workers: -1}},
		assocmem.ErrTooLarge:   {{P: 65}, {P: 3, Steps: 41}},
		assocmem.ErrNoSolution: {{P: 2, T: 2}, {P: 2, Alpha: 0.14}, {P: 3, Alpha: 0.49, Steps: 2}, {P: 3, Alpha: 1e300}},
	} {
		for _, problem := range problems {
			if _, err := problem.Solve(t.Context()); !errors.Is(err, expected) {
				t.Errorf("%+v: the error is %v, expected %v", problem, err, expected)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := (Parisi{P: 3, Alpha: 0.4, Steps: 2, Progress: func(int, int) { cancel() }}).Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation the error is %v", err)
	}
}

func BenchmarkParisiCapacity(b *testing.B) {
	for _, steps := range []int{2, 0} {
		b.Run(fmt.Sprint("Steps=", steps), func(b *testing.B) {
			for b.Loop() {
				check.Must(ParisiCapacity{P: 4, Steps: steps}.Solve(b.Context()))
			}
		})
	}
}
