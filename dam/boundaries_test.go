package dam_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/quad"
)

func finished[S any](t failer, problem interface {
	Solve(context.Context) (S, error)
},
) S {
	t.Helper()
	s, err := problem.Solve(context.Background())
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func TestBoundariesMatchTheReference(t *testing.T) {
	for _, row := range check.Table(t, "dam_lines.csv") {
		b := dam.Boundaries{P: row.Int("p"), T: row.Float("T")}
		loads, name := answer(t, b), fmt.Sprintf("%+v: ", b)
		check.Close(t, name+"Retrieval", loads.Retrieval, row.Float("alpha_retrieval"), 1e-13)
		check.Close(t, name+"Global", loads.Global, row.Float("alpha_global"), 1e-13)
		check.Close(t, name+"Glass", loads.Glass, row.Float("alpha_glass"), 1e-13)
	}
	check.Close(t, "AT", answer(t, dam.Boundaries{P: 2, T: 0.009472977239}).AT, 0.13, 1e-9)
	check.Close(t, "AT", answer(t, dam.Boundaries{P: 4, T: 0.05536934185}).AT, 0.3, 1e-9)
}

// The load along an isotherm needs no iteration. As m decreases from 1, it must increase to the
// capacity before it first decreases, although it may be larger later.
func TestCapacityIsTheFirstMaximumOfTheLoad(t *testing.T) {
	for _, indices := range []dam.Indices{dam.Distinct, dam.Repeated} {
		for _, p := range []int{3, 4, 9, 64} {
			spinodal := finished(t, dam.Lines{P: p, Indices: indices, Points: 9}).Retrieval
			for i, temperature := range spinodal.Ts[1:8] {
				maxOverlap, maxLoad := answer(t, dam.Memory{P: p, T: temperature}).M, 0.0
				for step := 1e-3 / float64(p); ; maxOverlap -= step {
					h := float64(p) / 2 * math.Pow(maxOverlap-step, float64(p-1)) / temperature
					at := func(s float64) quad.Moments { return answer(t, quad.Field{Mean: h, Std: s}) }
					s, _ := roots.Find(func(s float64) float64 { return at(s).Tanh - (maxOverlap - step) }, 0, 2*h)
					_, slope, _ := computeCovariance(p, indices, at(s).Tanh2)
					alpha := 2 * s * s * temperature * temperature / slope
					if alpha < maxLoad {
						break
					}
					maxLoad = alpha
				}
				check.Relative(t, fmt.Sprint(indices, p, temperature), spinodal.Alphas[i+1], maxLoad, 1e-4)
			}
		}
	}
}

func TestRepeatedIndicesDivideTheCapacity(t *testing.T) {
	for p, ratio := range map[int]float64{2: 1, 3: 1.5, 4: 2.5, 5: 105.0 / 24} {
		distinct, repeated := answer(t, dam.Boundaries{P: p}), answer(t, dam.Boundaries{P: p, Indices: dam.Repeated})
		check.Relative(t, "ratio", distinct.Retrieval/repeated.Retrieval, ratio, 1e-14)
	}
}

// On T = α the capacity and the AT line meet at the square of the spin glass's dynamic
// temperature, and the global and Kauzmann lines at the square of its Kauzmann temperature.
func TestBoundariesOnTheNishimoriLine(t *testing.T) {
	for p, glass := range map[int][2]float64{3: {0.68159804057608661, 0.65138522693592114}, 4: {0.67841105485245282, 0.61688328951547733}} {
		dynamic, kauzmann := glass[0]*glass[0], glass[1]*glass[1]
		check.Close(t, "Retrieval", answer(t, dam.Boundaries{P: p, T: dynamic}).Retrieval, dynamic, 1e-13)
		loads := answer(t, dam.Boundaries{P: p, T: kauzmann})
		check.Close(t, "Global", loads.Global, kauzmann, 1e-13)
		check.Close(t, "Kauzmann", loads.Kauzmann, kauzmann, 1e-13)

		curves := finished(t, dam.Lines{P: p})
		alpha, temperature := curves.AT.XY(curves.AT.Len() - 1)
		check.Close(t, "α at the end of the AT line", alpha, dynamic, 1e-13)
		check.Close(t, "T at the end of the AT line", temperature, dynamic, 1e-7)
		check.Close(t, "the largest capacity", slices.Max(curves.Retrieval.Alphas), dynamic, 1e-14)
	}
}

// To leading order, both lines go like (1 − T)².
func TestHopfieldLinesNearTheCriticalPoint(t *testing.T) {
	fraction := func(below float64) float64 {
		loads := answer(t, dam.Boundaries{P: 2, T: 1 - below})
		return loads.Global / loads.Retrieval
	}
	limit := 2*fraction(5e-4) - fraction(1e-3)
	for _, below := range []float64{1e-6, 1e-9, 1e-15} {
		check.Relative(t, "Global over Retrieval", fraction(below), limit, 1e-5)
	}
}

func TestLinesLieOnTheBoundaries(t *testing.T) {
	for _, indices := range []dam.Indices{dam.Distinct, dam.Repeated} {
		for _, p := range []int{2, 3, 4, 7, 10, 64, 1000} {
			problem := dam.Lines{P: p, Indices: indices, Points: 7}
			c := finished(t, problem)
			for k, curve := range []dam.Curve{c.Retrieval, c.Global, c.AT, c.Glass, c.Kauzmann} {
				for i := range curve.Len() {
					alpha, temperature := curve.XY(i)
					l := answer(t, dam.Boundaries{P: p, T: temperature, Indices: indices})
					expected := []float64{l.Retrieval, l.Global, l.AT, l.Glass, l.Kauzmann}[k]
					check.Close(t, fmt.Sprint(indices, p, k, i), alpha/c.Retrieval.Alphas[0], expected/c.Retrieval.Alphas[0], 1e-12)
				}
			}
			if problem.Workers = 1; !reflect.DeepEqual(c, finished(t, problem)) {
				t.Errorf("%+v: the lines depend on Workers", problem)
			}
		}
	}
}

func TestLinesRejectBadInput(t *testing.T) {
	for _, l := range []dam.Lines{{}, {P: 3, Points: 1}, {P: 3, MaxAlpha: math.NaN()}, {P: 3, Workers: -1}} {
		if _, err := l.Solve(t.Context()); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%+v: error %v", l, err)
		}
	}
	if _, err := (dam.Lines{P: 3, Points: 1e7}).Solve(t.Context()); !errors.Is(err, assocmem.ErrTooLarge) {
		t.Errorf("10⁷ points: error %v", err)
	}
	for _, b := range []dam.Boundaries{{}, {P: 3, T: -1}, {P: 3, T: math.NaN()}, {P: 3, Indices: 2}} {
		if _, err := b.Solve(); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%+v: error %v", b, err)
		}
	}
}

func BenchmarkBoundaries(b *testing.B) {
	for b.Loop() {
		answer(b, dam.Boundaries{P: 4, T: 0.2})
	}
}

func BenchmarkLines(b *testing.B) {
	for b.Loop() {
		finished(b, dam.Lines{P: 4, Workers: 1})
	}
}
