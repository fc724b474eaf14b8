package deep

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
)

func TestTransitionsMatchTheTable(t *testing.T) {
	expected := map[string][]float64{}
	for _, row := range check.Table(t, "deepnet_transitions.csv") {
		expected[row.Text("scenario")] = append(expected[row.Text("scenario")], row.Float("alpha"))
	}
	for scenario, expected := range expected {
		problem, tol := Transitions{Layers: len(expected), Symmetric: scenario == "rs", Workers: 1}, 1e-5
		if scenario == "teacher" {
			problem.Task = TeacherStudent
		}
		problem.Steps, _ = strconv.Atoi(strings.TrimPrefix(scenario, "rsb_k"))
		if problem.Steps > 20 {
			tol = 1e-3
			if skipsSlowCases() {
				continue
			}
		}
		got, err := problem.Solve(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for i, alpha := range expected {
			check.Relative(t, fmt.Sprintf("%s: α_g(%d)", scenario, i+1), got.Alphas[i], alpha, tol)
		}
	}
}

func TestProfilesGainALayerAtEachTransition(t *testing.T) {
	for _, problem := range []Transitions{{Layers: 3, Steps: 2}, {Layers: 6, Symmetric: true}, {Layers: 10, Task: TeacherStudent}} {
		onsets, err := problem.Solve(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for i, alpha := range onsets.Alphas {
			for extra, factor := range []float64{1 - 1e-4, 1 + 1e-4} {
				n := Network{Depth: 30, Alpha: alpha * factor, Task: problem.Task, Steps: problem.Steps, Symmetric: problem.Symmetric, Workers: 1}
				if got := solveNetwork(t, n).Penetration; got != i+extra {
					t.Errorf("%+v has %d ordered layers, expected %d", n, got, i+extra)
				}
			}
		}
	}
}

// The loads come from the NumPy baseline.
func TestCrossing(t *testing.T) {
	for depth, expected := range map[int]float64{5: 34.73, 10: 100.88, 20: 277.06} {
		got, err := Crossing{Depth: depth}.Solve(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		check.Close(t, "difference in α", got.Alpha-expected, 0, 0.005)
		check.Close(t, "s of the informed solution", got.Informed.FreeEntropy, got.Layered.FreeEntropy, 1e-6)
		if informed, layered := got.Informed.Spin(depth / 2)[0], got.Layered.Spin(depth / 2)[0]; informed < layered+0.3 {
			t.Errorf("at Depth %d the centres have the overlaps %v and %v, expected them far apart", depth, informed, layered)
		}
	}
}

func TestTransitionErrors(t *testing.T) {
	for problem, expected := range map[*Transitions]error{
		{}: assocmem.ErrInput, {Layers: 1, Steps: -1}: assocmem.ErrInput, {Layers: 2, Task: 7}: assocmem.ErrInput,
		{Layers: 16}: assocmem.ErrTooLarge,
	} {
		if _, err := problem.Solve(t.Context()); !errors.Is(err, expected) {
			t.Errorf("%+v: got %v, expected %v", problem, err, expected)
		}
	}
	for depth, expected := range map[int]error{0: assocmem.ErrInput, 1: assocmem.ErrNoSolution, 2: assocmem.ErrNoSolution, 41: assocmem.ErrTooLarge} {
		if _, err := (Crossing{Depth: depth}).Solve(t.Context()); !errors.Is(err, expected) {
			t.Errorf("Crossing at Depth %d: got %v, expected %v", depth, err, expected)
		}
	}
}

func TestTransitionsStopWhereTheSpinsFreeze(t *testing.T) {
	if skipsSlowCases() {
		t.Skip("slow")
	}
	if _, err := (Transitions{Layers: 5, Steps: 2, Workers: 1}).Solve(t.Context()); !errors.Is(err, assocmem.ErrNotConverged) {
		t.Errorf("the error is %v", err)
	}
}

func BenchmarkTransitions(b *testing.B) {
	for b.Loop() {
		if _, err := (Transitions{Layers: 3, Workers: 1}).Solve(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCrossing(b *testing.B) {
	for b.Loop() {
		if _, err := (Crossing{Depth: 20}).Solve(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
