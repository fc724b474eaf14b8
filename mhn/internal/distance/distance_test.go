package distance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/check"
)

// drawSet returns Gaussian patterns with small random biases.
func drawSet(count, dimension int) *Set {
	rng := rand.New(rand.NewPCG(uint64(count), uint64(dimension)))
	depth, prior := make([]float64, count), make([]float64, count)
	return NewSet(count, dimension, func(i int, row []float64) {
		for j := range row {
			row[j] = 3 + rng.NormFloat64()
		}
		depth[i], prior[i] = rng.Float64()/10, rng.Float64()
	}).WithBias(depth, prior)
}

// computeMap evaluates the weights at x, and their mean, from the definition.
func computeMap(s *Set, beta float64, x []float64) (weights, image []float64) {
	weights, image = make([]float64, s.Count), s.NewVector()
	for i := range weights {
		d := floats.Distance(x, s.Row(i), 2)
		weights[i] = beta*(s.Depth[i]-d*d/2) + s.Prior[i]
	}
	logSum := floats.LogSumExp(weights)
	for i, logit := range weights {
		weights[i] = math.Exp(logit - logSum)
		floats.AddScaled(image, weights[i], s.Row(i))
	}
	return weights, image
}

var testCases = []struct {
	count, dimension int
	beta             float64
	hasGrid          bool
}{{20, 2, 1, false}, {1000, 1, 5, true}, {2000, 2, 3, true}, {6000, 3, 1, true}, {1000, 3, 50, false}, {700, 9, 1, false}, {500, 70, 0.05, false}}

func TestFieldStepIsWithinItsErrorEstimate(t *testing.T) {
	for _, c := range testCases {
		s := drawSet(c.count, c.dimension)
		f := check.Must(check.Must(s.Index(t.Context())).NewField(t.Context(), c.beta, c.count, 2))
		if (f.grid != nil) != c.hasGrid {
			t.Errorf("%+v: the field has grid %v", c, f.grid != nil)
		}
		queries := make([]*Query, min(c.count, 50))
		for i := range queries {
			queries[i] = &Query{Precise: i%5 == 0 && !c.hasGrid}
			f.SetQuery(queries[i], s.PatternPoint(i), i)
		}
		if err := f.Step(t.Context(), queries); err != nil {
			t.Fatal(err)
		}
		for i, q := range queries {
			_, expected := computeMap(s, c.beta, s.Row(i))
			actualError := math.Sqrt(c.beta * f.Point(q).Difference(s.NewVector(), Point{Base: expected}))
			check.Close(t, fmt.Sprintf("%+v: error of query %d", c, i), actualError, 0, 3*q.StepError+1e-13)
		}
	}
}

func TestStateMatchesTheDefinition(t *testing.T) {
	for _, c := range testCases {
		s := drawSet(c.count, c.dimension)
		state := s.NewState(c.beta, check.Must(s.Index(t.Context())))
		_, x := computeMap(s, c.beta, s.Row(1))
		weights, image := computeMap(s, c.beta, x)
		for _, tolerance := range []float64{1e-3, 1e-8, Exact} {
			state.SetPoint(Point{Base: x}, 1)
			state.Evaluate(tolerance)
			actualError := math.Sqrt(c.beta * Point{s.Row(state.Origin), state.Mean}.Difference(s.NewVector(), Point{Base: image}))
			check.Close(t, fmt.Sprintf("%+v: error at tolerance %v", c, tolerance), actualError, 0, tolerance+1e-12)
		}

		v, expected, actual := s.Row(2), s.NewVector(), s.NewVector()
		for i, w := range weights {
			d := floats.SubTo(s.NewVector(), s.Row(i), image)
			floats.AddScaled(expected, c.beta*w*floats.Dot(d, v), d)
		}
		state.Multiply(actual, v, 0)
		check.Close(t, fmt.Sprintf("%+v: error of the Jacobian product", c), floats.Distance(actual, expected, 2), 0, 1e-11)

		points := slices.Repeat([]Point{{Base: x}}, 30)
		all := check.Must(s.AllWeights(t.Context(), c.beta, points, make([]int, len(points)), 2))
		check.Close(t, fmt.Sprintf("%+v: error of AllWeights", c), floats.Distance(all[29], weights, 1), 0, 1e-11)
	}
}

func TestPairwiseResolvesNearCopies(t *testing.T) {
	source := drawSet(60, 5)
	s := NewSet(60, 5, func(i int, row []float64) { floats.AddScaledTo(row, source.Row(i / 2)[:5], 1e-9, source.Row(i)[:5]) })
	err := s.NewPairwise().EachRow(t.Context(), 2, func(i int, row []float64) {
		for j, square := range row {
			check.Relative(t, "distance", math.Sqrt(square), floats.Distance(s.Row(i), s.Row(j), 2), 1e-11)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestLazyRetriesAfterAnError(t *testing.T) {
	lazy := NewLazy[int]()
	if _, err := lazy.Get(t.Context(), func() (int, error) { return 0, context.Canceled }); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected that of the computation", err)
	}
	for _, computed := range []int{1, 2} {
		if value := check.Must(lazy.Get(t.Context(), func() (int, error) { return computed, nil })); value != 1 {
			t.Errorf("value %d, expected the first one computed", value)
		}
	}
}
