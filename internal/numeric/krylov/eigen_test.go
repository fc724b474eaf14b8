package krylov_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
)

func TestEigenFindsRepeatedAndCloseValues(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		var values []float64
		for range rapid.IntRange(1, 12).Draw(t, "clusters") {
			centre := math.Pow(10, -rapid.Float64Range(0, 9).Draw(t, "decades"))
			gap := rapid.SampledFrom([]float64{0, 1e-15, 1e-13, 1e-11, 1e-8, 0.01}).Draw(t, "gap")
			for i := range rapid.IntRange(1, 8).Draw(t, "copies") {
				values = append(values, centre*(1+gap*float64(i)))
			}
		}
		floats.Scale(1/floats.Sum(values), values)
		slices.Sort(values)
		slices.Reverse(values)
		rank, count := len(values), rapid.IntRange(1, 100).Draw(t, "count")
		values = append(values, make([]float64, rapid.IntRange(0, 5).Draw(t, "zeros"))...)
		modes := krylov.Eigenproblem{Size: len(values), Apply: func(dst, v []float64) { floats.MulTo(dst, values, v) }, Count: count, Above: 2}.Solve()
		if len(modes) != min(count, rank) {
			t.Fatalf("result %d modes, expected %d", len(modes), min(count, rank))
		}
		for i, m := range modes {
			check.Close(t, "value", m.Value-values[i], 0, 1e-10*values[0])
			residual := floats.MulTo(make([]float64, len(values)), values, m.Vector)
			floats.AddScaled(residual, -m.Value, m.Vector)
			check.Close(t, "residual", floats.Norm(residual, 2), 0, 1e-10*values[0])
			check.Close(t, "length", floats.Norm(m.Vector, 2), 1, 1e-10)
			for _, earlier := range modes[:i] {
				check.Close(t, "overlap", floats.Dot(m.Vector, earlier.Vector), 0, 1e-10)
			}
		}
	})
}

func TestEigenproblemReusesItsProducts(t *testing.T) {
	values, products := floats.Span(make([]float64, 400), 0, 1./200), 0
	apply := func(dst, v []float64) {
		products++
		floats.MulTo(dst, values, v)
	}
	modes := krylov.Eigenproblem{Size: len(values), Apply: apply, Above: (values[349] + values[350]) / 2}.Solve()
	if len(modes) != 51 || products > 600 {
		t.Errorf("result %d modes from %d products, expected 51 from at most 600", len(modes), products)
	}
}
