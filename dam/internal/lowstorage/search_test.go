package lowstorage

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/check"
)

func findStates(t *testing.T, l Model) []State { return check.Must(l.FindStates(t.Context(), nil)) }

func countNear(states []State, m []float64, tolerance float64) (count int) {
	for _, s := range states {
		if floats.EqualApprox(s.M, m, tolerance) {
			count++
		}
	}
	return count
}

// computeDegree returns the sum of the signs of the Jacobian determinants. The map m → E ξ tanh(ξ·y)
// takes the cube into itself, so over all roots the sum is 1.
func computeDegree(l Model, states []State) (degree int) {
	p := float64(l.P)
	for _, s := range states {
		y, _ := l.applyMap(s.M)
		jacobian := newClassFields(len(y)).computeHessian(y)
		for mu, m := range s.M {
			floats.Scale(l.Time*p*(p-1)*math.Pow(m, p-2), jacobian.RawRowView(mu))
			jacobian.RawRowView(mu)[mu]++
		}
		degree += int(math.Copysign(1, mat.Det(jacobian)))
	}
	return degree
}

func newRandomModel(random *rand.Rand, patternCount int, maxTime float64) Model {
	l := Model{P: []int{2, 2, 3, 4, 5, 8}[random.IntN(6)], Time: -0.4 * math.Pow(maxTime/0.4, random.Float64()), X: make([]float64, patternCount)}
	if random.IntN(8) == 0 {
		l.Time = -l.Time
	}
	scale, field := []float64{0, 0.01, 0.3}[random.IntN(3)], random.NormFloat64()
	for mu := range l.X {
		l.X[mu] = scale * []float64{0, field, -field, random.NormFloat64(), random.NormFloat64()}[random.IntN(5)]
	}
	return l
}

func TestExhaustiveSearchIsComplete(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	caseCount := 48
	if testing.Short() {
		caseCount = 8
	}
	for i := range caseCount {
		l := newRandomModel(random, 1+i%4, []float64{4, 4, 1000}[i%3])
		states := findStates(t, l)
		if degree := computeDegree(l, states); degree != 1 {
			t.Errorf("%+v: %d states have the degree %d, expected 1", l, len(states), degree)
		}
		for _, s := range states {
			if !(s.Residual < 1e-13*(1+l.Time*l.Time)*float64(l.P*l.P)) || countNear(states, s.M, 1e-9) != 1 {
				t.Fatalf("%+v: %+v is inexact or repeated", l, s)
			}
		}
		for _, m := range check.Must(l.findRootsByMultistart(t.Context(), nil)) {
			if countNear(states, m, 1e-9) != 1 {
				t.Errorf("%+v: the root %v is missing", l, m)
			}
		}
	}
}

// For K = p = 2 the equations for m₁ ± m₂ separate, and each has one or three roots.
func TestExhaustiveSearchAtABifurcation(t *testing.T) {
	for time, expected := range map[float64]int{0: 1, -0.5 + 1e-8: 1, -0.5: 1, -0.5 - 1e-8: 9, -4e5: 9} {
		if states := findStates(t, Model{P: 2, Time: time, X: []float64{0, 0}}); len(states) != expected {
			t.Errorf("Time = %v: %d states, expected %d", time, len(states), expected)
		}
	}
	if states := findStates(t, Model{P: 2, Time: -0.5, X: make([]float64, 3)}); len(states) != 1 || !states[0].Stable {
		t.Errorf("K = 3 at the critical point: %+v, expected one stable state", states)
	}
}

func TestOrbitSize(t *testing.T) {
	for expected, o := range map[int]orbit{
		24: {newSymmetryGroup(Model{P: 2, X: []float64{0, 0, 0}}), State{M: []float64{0.6, 0.3, 0.3}}},
		6:  {newSymmetryGroup(Model{P: 3, X: []float64{0, 0, 0}}), State{M: []float64{0.6, 0.3, 0}}},
		8:  {newSymmetryGroup(Model{P: 4, X: []float64{1, 0, -1, 0}}), State{M: []float64{0.6, 0.3, 0.2, 0}}},
	} {
		if count := len(slices.Collect(o.states)); count != expected || o.size() != int64(expected) {
			t.Errorf("%v has %d states and the size %d, expected %d", o.canonical.M, count, o.size(), expected)
		}
	}
}

func TestStatesAreClosedUnderSymmetries(t *testing.T) {
	for _, l := range []Model{
		{2, -1, []float64{0, 0, 0}}, {2, -0.8, make([]float64, 5)}, {3, -2, make([]float64, 5)},
		{4, -3, []float64{0.1, -0.1, 0, 0}}, {2, -1, []float64{0.05, 0, -0.05, 0, 0.05}}, {3, -3, []float64{0.1, -0.1, 0.1}},
	} {
		states := findStates(t, l)
		for _, s := range states {
			if !l.isRoot(s.M) {
				t.Fatalf("%+v: %v is not a root", l, s.M)
			}
			for mu := range l.X {
				for nu := range mu + 1 {
					for _, sign := range []float64{1, -1}[:2-l.P%2] {
						image := slices.Clone(s.M)
						image[mu], image[nu] = sign*s.M[nu], sign*s.M[mu]
						if l.X[mu] == sign*l.X[nu] && !slices.ContainsFunc(states, func(s State) bool { return slices.Equal(s.M, image) }) {
							t.Fatalf("%+v: %v is present, but not its image %v", l, s.M, image)
						}
					}
				}
			}
		}
	}
}
