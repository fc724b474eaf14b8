package dam_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
)

// newFullDiagram returns a square grid that covers the whole retrieval phase.
func newFullDiagram(t failer, p int, indices dam.Indices, size int) dam.PhaseDiagram {
	spinodal := finished(t, dam.Lines{P: p, Indices: indices, Points: 2}).Retrieval
	return dam.PhaseDiagram{
		P: p, Indices: indices,
		Alphas: floats.Span(make([]float64, size), 0, 1.3*spinodal.Alphas[0]),
		Ts:     floats.Span(make([]float64, size), 0, 1.2*spinodal.Ts[1]),
	}
}

// checkCell compares a cell with the first branch that Memory finds there.
func checkCell(t failer, problem dam.PhaseDiagram, d dam.Diagram, i, j int) (got, expected dam.State) {
	t.Helper()
	memory := dam.Memory{P: problem.P, Alpha: problem.Alphas[i], T: problem.Ts[j], Indices: problem.Indices, Rule: problem.Rule}
	expected, err := memory.Solve()
	for errors.Is(err, assocmem.ErrNoSolution) {
		memory.Branch++
		expected, err = memory.Solve()
	}
	got, phase := d.At(i, j), dam.Ergodic
	if memory.Branch == dam.Retrieval {
		phase = dam.Retrieval
	} else if !expected.Trusted {
		phase = dam.Glass
	}
	m, q := d.Overlaps(i, j)
	if err != nil || d.Phase(i, j) != phase && memory.Branch != dam.Glass || m != got.M || q != got.Q || m != d.Z(i, j) ||
		!(math.Abs(m-expected.M) <= 1e-9 && math.Abs(q-expected.Q) <= 1e-9 && got.Residual <= 1e-9) {
		t.Fatalf("%+v: the cell is %v, %+v; expected %v, %+v, error %v", memory, d.Phase(i, j), got, phase, expected, err)
	}
	return got, expected
}

func TestDiagramAgreesWithMemory(t *testing.T) {
	for _, indices := range []dam.Indices{dam.Distinct, dam.Repeated} {
		for _, p := range []int{2, 3, 4, 10, 21} {
			problem := newFullDiagram(t, p, indices, 200)
			d := finished(t, problem)
			for j, temperature := range problem.Ts {
				frozen := answer(t, dam.Boundaries{P: p, T: temperature, Indices: indices}).Kauzmann
				for i, alpha := range problem.Alphas {
					if phase := d.Phase(i, j); phase != dam.Retrieval && (phase == dam.Glass) != (alpha > frozen) {
						t.Fatalf("p = %d, α = %v, T = %v is %v, with the Kauzmann line at %v", p, alpha, temperature, phase, frozen)
					}
					if (i+7*j)%37 == 0 || i > 0 && d.Phase(i, j) != d.Phase(i-1, j) {
						got, expected := checkCell(t, problem, d, i, j)
						sameState(t, got, expected, 1e-6)
					}
				}
			}
		}
	}
}

// A cell holds a tiny q to few digits or none, and the rest of its state depends on them.
func TestDiagramWhereTheOverlapIsTiny(t *testing.T) {
	for _, p := range []int{2, 3} {
		problem := dam.PhaseDiagram{
			P: p, Indices: dam.Repeated,
			Alphas: floats.LogSpan(make([]float64, 300), 1e-150, 1e149), Ts: []float64{0.5, 1 - 0x1p-53, 1, 1 + 0x1p-52, 1e50},
		}
		d := finished(t, problem)
		for i := range problem.Alphas {
			for j := range problem.Ts {
				got, expected := checkCell(t, problem, d, i, j)
				sameState(t, got, expected, 1e-6)
			}
		}
	}
}

// drawAxis returns values around the scale: even, scattered, logarithmic or zoomed in, in any order.
func drawAxis(t *rapid.T, name string, scale float64, rng *rand.Rand) []float64 {
	x := make([]float64, rapid.SampledFrom([]int{1, 3, 40, 150, 400}).Draw(t, name))
	kind, centre, width := rng.IntN(5), rng.Float64(), math.Pow(10, -9*rng.Float64())
	for i := range x {
		fraction := float64(i) / float64(len(x))
		x[i] = scale * []float64{1.3 * fraction, 1.3 * rng.Float64(), math.Exp(1 - 25*fraction), centre + width*fraction, 1 + width*(fraction-0.7)}[kind]
	}
	x = append(x, rapid.SliceOfN(anyScale, 0, 2).Draw(t, "more "+name)...)
	x = append(x, x[:len(x)/10]...)
	rng.Shuffle(len(x), func(i, j int) { x[i], x[j] = x[j], x[i] })
	return x
}

func TestDiagramOnAnyGrid(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		problem := dam.PhaseDiagram{P: drawOrder(t), Indices: drawIndices(t)}
		spinodal := finished(t, dam.Lines{P: problem.P, Indices: problem.Indices, Points: 2}).Retrieval
		problem.Ts = drawAxis(t, "Ts", spinodal.Ts[1], rng)
		capacity := answer(t, dam.Boundaries{P: problem.P, T: problem.Ts[0], Indices: problem.Indices}).Retrieval
		if capacity == 0 || rng.IntN(2) == 0 {
			capacity = spinodal.Alphas[0]
		}
		problem.Alphas = drawAxis(t, "Alphas", capacity, rng)
		d := finished(t, problem)
		for k := range 150 {
			i, j := rng.IntN(len(problem.Alphas)), rng.IntN(len(problem.Ts))*min(k%8, 1)
			checkCell(t, problem, d, i, j)
			if d.X(i) != problem.Alphas[i] || d.Y(j) != problem.Ts[j] {
				t.Fatalf("cell (%d, %d) is at (%v, %v)", i, j, d.X(i), d.Y(j))
			}
		}
	})
}

func TestDiagramWorkersAndProgress(t *testing.T) {
	for _, p := range []int{2, 3} {
		problem := newFullDiagram(t, p, dam.Repeated, 300)
		many, last := finished(t, problem), [2]int{}
		problem.Workers, problem.Progress = 1, func(done, total int) { last = [2]int{done, total} }
		if !reflect.DeepEqual(many, finished(t, problem)) {
			t.Errorf("p = %d: the diagram depends on Workers", p)
		}
		if alphas, ts := many.Dims(); last != [2]int{alphas * ts, 300 * 300} {
			t.Errorf("p = %d: progress ends at %v", p, last)
		}
	}
}

func TestDiagramStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	problem, reports := newFullDiagram(t, 4, dam.Distinct, 500), 0
	problem.Progress = func(int, int) { reports++; cancel() }
	if _, err := problem.Solve(ctx); !errors.Is(err, context.Canceled) || reports > 2 {
		t.Errorf("error %v after %d reports", err, reports)
	}
}

func TestDiagramRejectsBadInput(t *testing.T) {
	one, long := []float64{1}, make([]float64, 20_000)
	for i, c := range []struct {
		problem  dam.PhaseDiagram
		expected error
	}{
		{dam.PhaseDiagram{}, assocmem.ErrInput},
		{dam.PhaseDiagram{P: 3, Alphas: one}, assocmem.ErrInput},
		{dam.PhaseDiagram{P: 3, Alphas: []float64{1, math.NaN()}, Ts: one}, assocmem.ErrInput},
		{dam.PhaseDiagram{P: 3, Alphas: one, Ts: []float64{-1}}, assocmem.ErrInput},
		{dam.PhaseDiagram{P: 3, Alphas: one, Ts: []float64{math.Inf(1)}}, assocmem.ErrInput},
		{dam.PhaseDiagram{P: 3, Alphas: one, Ts: one, Workers: -1}, assocmem.ErrInput},
		{dam.PhaseDiagram{P: 3, Alphas: long, Ts: long}, assocmem.ErrTooLarge},
		{dam.PhaseDiagram{P: 3, Alphas: make([]float64, 1_000_001), Ts: one}, assocmem.ErrTooLarge},
	} {
		if _, err := c.problem.Solve(t.Context()); !errors.Is(err, c.expected) {
			t.Errorf("case %d: error %v, expected %v", i, err, c.expected)
		}
	}
}

func BenchmarkPhaseDiagram(b *testing.B) {
	for _, size := range []int{200, 2000} {
		for _, p := range []int{2, 3, 10} {
			problem := newFullDiagram(b, p, dam.Distinct, size)
			problem.Workers = 1
			b.Run(fmt.Sprintf("size=%d/p=%d", size, p), func(b *testing.B) {
				for b.Loop() {
					finished(b, problem)
				}
			})
		}
	}
}
