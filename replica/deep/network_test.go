package deep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/kernel"
)

func solveNetwork(t testing.TB, n Network) Profile {
	t.Helper()
	p, err := n.Solve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// skipsSlowCases reports whether to skip the slowest cases.
func skipsSlowCases() bool { return testing.Short() || kernel.Name() == "portable" }

func ramp(slope float64) func(float64) float64 {
	return func(x float64) float64 { return min(slope*x, 1) }
}

func TestProfilesMatchTheTables(t *testing.T) {
	for _, table := range []struct {
		name, bond, spin string
		task             Task
		tol              float64
	}{{"teacher", "Q", "q", TeacherStudent, 1e-8}, {"rs", "Q", "q", RandomLabels, 3e-7}, {"rsb", "Q_EA", "q_EA", RandomLabels, 1e-6}} {
		var p Profile
		for _, row := range check.Table(t, "deepnet_"+table.name+".csv") {
			n, l, tol := Network{Depth: row.Int("depth"), Alpha: row.Float("alpha"), Task: table.task, Symmetric: true}, row.Int("layer"), table.tol
			if table.name == "rsb" {
				n.Steps, n.Symmetric = row.Int("k"), false
			}
			if n.Steps > 20 {
				tol = 2e-4
				if skipsSlowCases() {
					continue
				}
			}
			if l == 1 {
				p = solveNetwork(t, n)
			}
			what := fmt.Sprintf("%s, L = %d, α = %v, k = %d, layer %d: ", table.name, n.Depth, n.Alpha, n.Steps, l)
			check.Close(t, what+"Q", p.Bond(l)[n.Steps], row.Float(table.bond), tol)
			check.Close(t, what+"q", p.Spin(l)[n.Steps], row.Float(table.spin), tol)
			check.Close(t, what+"mirrored Q", p.Bond(n.Depth + 1 - l)[n.Steps], row.Float(table.bond), tol)
			if table.name == "rsb" {
				check.Close(t, what+"s", p.FreeEntropy, row.Float("free_entropy"), 1e-8)
			}
		}
	}
}

// The values come from the NumPy baseline, which shares no numerical method with this package.
func TestFreeEntropies(t *testing.T) {
	check.Close(t, "fluctuating", solveNetwork(t, Network{Depth: 10, Alpha: 50, Steps: 20, Input: ramp(1)}).FreeEntropy, -0.484128443, 1e-8)
	check.Close(t, "symmetric", solveNetwork(t, Network{Depth: 20, Alpha: 4000, Symmetric: true}).FreeEntropy, -1.138194144, 1e-8)
	check.Close(t, "teacher", solveNetwork(t, Network{Depth: 20, Alpha: 250, Task: TeacherStudent}).FreeEntropy, -0.309755214, 1e-8)
	check.Close(t, "liquid", solveNetwork(t, Network{Depth: 7, Alpha: 2}).FreeEntropy, 7*(1+math.Log(2*math.Pi))/4-math.Ln2, 1e-15)
}

// With quenched data one layer is solved by package replica, so the general equations can be compared with it.
func TestOneLayerIsThePerceptron(t *testing.T) {
	for _, alpha := range []float64{0.01, 1, 1.9} {
		expected := solveNetwork(t, Network{Depth: 1, Alpha: alpha, Steps: 3})
		got := solveNetwork(t, Network{Depth: 1, Alpha: alpha, Steps: 3, Input: func(float64) float64 { return 1 - 1e-12 }})
		check.Close(t, "s", got.FreeEntropy, expected.FreeEntropy, 1e-8)
		for i, q := range got.Bond(1) {
			check.Close(t, "Q", q, expected.Bond(1)[i], 1e-6)
		}
	}
}

// Picard iteration cannot converge to an unstable solution, from a start that increases at every level.
func TestSolutionIsTheLimitOfPicardIteration(t *testing.T) {
	networks := []Network{
		{Depth: 10, Alpha: 50, Steps: 3}, {Depth: 4, Alpha: 17, Steps: 6}, {Depth: 8, Alpha: 30, Steps: 5, Input: ramp(1.5)},
		{Depth: 7, Alpha: 25, Breakpoints: []float64{0.01, 0.1, 0.6}, Output: ramp(3)}, {Depth: 10, Alpha: 68, Steps: 14},
	}
	if skipsSlowCases() {
		networks = networks[:1]
	}
	for _, n := range networks {
		s, err := newSaddleSearch(n)
		if err != nil {
			t.Fatal(err)
		}
		s.alpha, s.orderedCounts = n.Alpha, [2]int{4, 4}
		s.rebuild(s.final)
		_, err = s.Iterate(t.Context(), 1e-7, 1000)
		if err := cmp.Or(err, s.Converge(t.Context(), finalTolerance)); err != nil {
			t.Fatal(err)
		}
		got, expected := solveNetwork(t, n), s.profile()
		check.Close(t, "s", got.FreeEntropy, expected.FreeEntropy, 1e-9)
		for l := 1; l <= n.Depth; l++ {
			check.Close(t, "Q_EA", slices.Max(got.Bond(l)), slices.Max(expected.Bond(l)), 1e-6)
		}
	}
}

func TestSwappingTheBoundariesMirrorsTheProfile(t *testing.T) {
	one := solveNetwork(t, Network{Depth: 5, Alpha: 22, Steps: 6, Input: ramp(2)})
	other := solveNetwork(t, Network{Depth: 5, Alpha: 22, Steps: 6, Output: ramp(2)})
	for l := range 6 {
		for i, q := range one.Spin(l) {
			check.Close(t, "q", other.Spin(5 - l)[i], q, 1e-6)
		}
	}
}

func TestProfileSummaries(t *testing.T) {
	p := solveNetwork(t, Network{Depth: 10, Alpha: 30, Steps: 8})
	if p.Penetration != 2 || p.Unrealizable || p.Frozen {
		t.Errorf("got %+v, expected two ordered layers and no flags", p)
	}
	if p.Bond(0) != nil || p.Bond(11) != nil || p.Spin(-1) != nil || p.Spin(11) != nil || (Profile{}).Spin(0) != nil || p.BondOverlap(0).Len() != 0 {
		t.Error("a layer that does not exist has an overlap")
	}
	values, weights := p.SpinOverlap(5).Distribution()
	if !slices.Equal(values, []float64{0}) || math.Abs(weights[0]-1) > 1e-15 {
		t.Errorf("a liquid layer has the atoms %v with weights %v", values, weights)
	}
	for alpha, expected := range map[float64]bool{32: false, 32.2: true} {
		if got := solveNetwork(t, Network{Depth: 5, Alpha: alpha, Symmetric: true}).Unrealizable; got != expected {
			t.Errorf("at α = %v Unrealizable is %v", alpha, got)
		}
	}
}

func TestHighLoads(t *testing.T) {
	if skipsSlowCases() {
		t.Skip("slow")
	}
	// The NumPy baseline cannot find these solutions, but on a fine grid they are its fixed points and gives these values.
	for entropy, n := range map[float64]Network{-0.626485603: {Depth: 20, Alpha: 100, Steps: 8}, -1.338563590: {Depth: 3, Alpha: 50, Steps: 1}} {
		p := solveNetwork(t, n)
		check.Close(t, "s", p.FreeEntropy, entropy, 1e-8)
		if !p.Frozen {
			t.Errorf("%+v is not marked Frozen", n)
		}
	}
	if _, err := (Network{Depth: 20, Alpha: 4000, Steps: 8}).Solve(t.Context()); !errors.Is(err, assocmem.ErrNotConverged) {
		t.Errorf("at α = 4000 the error is %v", err)
	}
}

func TestNetworkOverFullDomain(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n := Network{Depth: rapid.SampledFrom([]int{1, 2, 3, 4, 7, 12, 1000}).Draw(t, "depth"), Task: Task(rapid.IntRange(0, 1).Draw(t, "task")), Workers: 1}
		highest := maxUniqueLoads[min(n.Depth, len(maxUniqueLoads))-1]
		if n.Task == TeacherStudent {
			highest = 900
		} else {
			n.Steps = rapid.IntRange(0, 9).Draw(t, "steps")
			n.Symmetric = n.Steps == 0
		}
		if n.Task == RandomLabels && rapid.Bool().Draw(t, "fluctuating") {
			n.Input = ramp(rapid.Float64Range(0, 3).Draw(t, "slope"))
		}
		edges := []float64{0, 1e-300, min(highest, math.Pi*math.Pi/4)}
		n.Alpha = rapid.OneOf(rapid.SampledFrom(edges), rapid.Float64Range(highest/20, highest)).Draw(t, "α")
		p, err := n.Solve(t.Context())
		if err != nil || math.IsNaN(p.FreeEntropy) || math.IsInf(p.FreeEntropy, 0) != (n.Alpha == 0) {
			t.Fatalf("s = %v, error %v", p.FreeEntropy, err)
		}
		bonds, spins := p.Bonds(), p.Spins()
		for l := 1; l <= min(n.Depth, 20); l++ {
			if at, q := bonds.XY(l - 1); at != float64(l) || q != p.Bond(l)[n.Steps] || spins.Layers[l] != l || spins.Q[l] != p.Spin(l)[n.Steps] {
				t.Fatalf("layer %d is misplaced in %v or %v", l, bonds, spins)
			}
			for _, row := range [][]float64{p.Bond(l), p.Spin(l)} {
				if len(row) != n.Steps+1 || !slices.IsSorted(row) || !(row[0] >= 0 && row[n.Steps] <= 1) {
					t.Fatalf("layer %d has the overlaps %v", l, row)
				}
			}
			if l < n.Depth && p.Spin(l)[n.Steps] == 0 {
				below, above := p.Spin(l - 1)[n.Steps], p.Spin(l + 1)[n.Steps]
				if growthFactor := n.Alpha * 4 / (math.Pi * math.Pi) * (below*below + above*above); growthFactor > 1+1e-5 {
					t.Fatalf("layer %d is liquid, but would grow by the factor %v", l, growthFactor)
				}
			}
		}
	})
}

func TestNetworkErrors(t *testing.T) {
	constant := func(q float64) func(float64) float64 { return func(float64) float64 { return q } }
	for expected, networks := range map[error][]Network{
		assocmem.ErrInput: {
			{}, {Depth: 3, Alpha: -1}, {Depth: 3, Alpha: math.NaN()}, {Depth: 3, Alpha: math.Inf(1)}, {Depth: 3, Task: 2},
			{Depth: 3, Steps: -1}, {Depth: 3, Workers: -1}, {Depth: 3, Steps: 2, Symmetric: true}, {Depth: 3, Informed: true},
			{Depth: 3, Input: func(x float64) float64 { return 1 - x }}, {Depth: 3, Input: constant(1.1)}, {Depth: 3, Input: constant(-0.1)},
			{Depth: 3, Symmetric: true, Input: func(x float64) float64 { return 1 - x }}, {Depth: 3, Steps: 1, Output: func(x float64) float64 { return 1.2 * x }},
			{Depth: 3, Output: constant(math.NaN())}, {Depth: 3, Task: TeacherStudent, Input: ramp(1)},
			{Depth: 3, Breakpoints: []float64{0.5, 0.4}}, {Depth: 3, Breakpoints: []float64{1}}, {Depth: 3, Breakpoints: []float64{0.5}, Steps: 2},
		},
		assocmem.ErrTooLarge:   {{Depth: 1001}, {Depth: 3, Alpha: 1e7}, {Depth: 3, Steps: math.MaxInt}},
		assocmem.ErrNoSolution: {{Depth: 1, Alpha: 2}, {Depth: 20, Alpha: 12, Task: TeacherStudent, Informed: true}},
	} {
		for _, n := range networks {
			if _, err := n.Solve(t.Context()); !errors.Is(err, expected) {
				t.Errorf("%+v: got %v, expected %v", n, err, expected)
			}
		}
	}
}

func TestWorkersProgressAndCancellation(t *testing.T) {
	n := Network{Depth: 9, Alpha: 30, Steps: 12, Workers: 1}
	expected, done, total := solveNetwork(t, n), 0, -1
	n.Workers, n.Progress = 2, func(d, of int) { done, total = d, of }
	if got := solveNetwork(t, n); !reflect.DeepEqual(got, expected) || done != total {
		t.Errorf("two workers give %v after %d of %d stages, and one gives %v", got, done, total, expected)
	}
	ctx, cancel := context.WithCancel(t.Context())
	n.Progress = func(int, int) { cancel() }
	if _, err := n.Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation the error is %v", err)
	}
}

func BenchmarkNetwork(b *testing.B) {
	for name, n := range map[string]Network{
		"k=100":       {Alpha: 50, Steps: 100},
		"k=20":        {Alpha: 50, Steps: 20},
		"fluctuating": {Alpha: 50, Steps: 20, Input: ramp(1)},
		"symmetric":   {Alpha: 4000, Symmetric: true},
		"teacher":     {Alpha: 250, Task: TeacherStudent},
	} {
		n.Depth, n.Workers = 20, 1
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				solveNetwork(b, n)
			}
		})
	}
}
