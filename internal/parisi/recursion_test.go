package parisi

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

func requireNoError(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// The values come from nested adaptive quadrature.
func TestTermsMatchKnownValues(t *testing.T) {
	m, terms, out := []float64{0, 0.3, 0.7, 1}, NewTerms(), NewResponse(3)
	expect := func(name string, value float64, moments ...float64) {
		check.Close(t, name, out.Value, value, 1e-8)
		for i, actual := range Sums(out.Steps) {
			check.Close(t, name+" moment", actual, moments[i], 2e-8)
		}
	}
	requireNoError(t, terms.Wall(&out, m, []float64{0.1, 0.25, 0.25}, 0.4))
	expect("wall", -0.87130618, 1.23328226, 1.48259727, 1.84676098)
	requireNoError(t, terms.Spin(&out, m, []float64{0.3, 0.75, 0.75}, 0))
	expect("spin", 1.42698055, 0.11633037, 0.39419703, 0.62242845)
	g0, g1, g2 := 0.65, 0.575, 0.4
	terms.Sphere(&out, m, []float64{0.1 / (g0 * g0), 0.25 / (g0 * g1), 0.25 / (g1 * g2)})
	expect("sphere", 1.50127166, 0.1, 0.35, 0.6)
}

// At m = 1 a level only widens the last function, and at m → 0 it only adds to the variance of P_0.
func TestLevelsThatReduceToGaussianAverages(t *testing.T) {
	terms, out, plain := NewTerms(), NewResponse(2), NewResponse(1)
	for _, a := range []float64{0, 1e-9, 0.01, 0.7, 30} {
		for _, step := range []float64{0, 1e-7, 5e-4, 0.005, 0.02, 0.3, 8, 31, 500} {
			expected, err := quad.Field{Mean: 0.4, Std: math.Sqrt(a)}.Solve()
			requireNoError(t, err)
			requireNoError(t, terms.Spin(&out, []float64{0, 1, 1}, []float64{a, step}, 0.4))
			check.Close(t, "spin at m = 1", out.Value, expected.Log2Cosh+step/2, 1e-8)
			check.Close(t, "q_0 at m = 1", out.Steps[0], expected.Tanh2, 1e-7)

			expected, err = quad.Field{Mean: 0.4, Std: math.Sqrt(a + step)}.Solve()
			requireNoError(t, err)
			requireNoError(t, terms.Spin(&out, []float64{0, 1e-5, 1}, []float64{a, step}, 0.4))
			check.Close(t, "q_1 at m → 0", floats.Sum(out.Steps), expected.Tanh2, 1e-5)

			total := 1 + a + step
			requireNoError(t, terms.Wall(&plain, []float64{0, 1}, []float64{a / total}, 1-a/total))
			requireNoError(t, terms.Wall(&out, []float64{0, 1, 1}, []float64{a / total, step / total}, 1/total))
			check.Close(t, "wall at m = 1", out.Value, plain.Value, 1e-8)
			check.Close(t, "K_0 at m = 1", out.Steps[0], plain.Steps[0], 1e-7)
		}
	}
}

func TestMomentsAreTheDerivativesOfTheValue(t *testing.T) {
	terms := NewTerms()
	check.Property(t, func(t *rapid.T) {
		levels, size := rapid.IntRange(1, 12).Draw(t, "levels"), math.Exp(rapid.Float64Range(-4, 4).Draw(t, "size"))
		m, steps, out := Uniform(levels-1), make([]float64, levels), NewResponse(levels)
		for i := range steps {
			steps[i] = size * rapid.Float64Range(0.01, 1).Draw(t, "step") / float64(levels)
		}
		i, field, h := rapid.IntRange(0, levels-1).Draw(t, "level"), rapid.Float64Range(-2, 2).Draw(t, "field"), 1e-4*min(size, 1)/float64(levels)
		// Raising Δ_i raises every a_j with j ≥ i.
		slope := func(term func() error) (difference, weighted float64) {
			for _, side := range []float64{1, -1, 0} {
				steps[i] += side * h
				requireNoError(t, term())
				steps[i] -= side * h
				difference += side * out.Value / (2 * h)
			}
			for j, moment := range Sums(out.Steps)[i:] {
				weighted += (m[i+j+1] - m[i+j]) * moment / 2
			}
			return difference, weighted
		}
		actual, weighted := slope(func() error { return terms.Spin(&out, m, steps, field) })
		check.Close(t, "∂I/∂Δ", actual, 0.5-weighted, 1e-6)

		total := 1 + floats.Sum(steps)
		floats.Scale(1/total, steps)
		h /= total
		actual, weighted = slope(func() error { return terms.Wall(&out, m, steps, 1-floats.Sum(steps)) })
		check.Close(t, "∂W/∂Δ", actual, -weighted, 1e-6)
	})
}

func BenchmarkTerms(b *testing.B) {
	m, steps, terms, out := Uniform(100), make([]float64, 101), NewTerms(), NewResponse(101)
	floats.AddConst(0.005, steps)
	for b.Loop() {
		requireNoError(b, terms.Spin(&out, m, steps, 0))
		requireNoError(b, terms.Wall(&out, m, steps, 0.495))
	}
}

func TestArenaReusesItsChunks(t *testing.T) {
	var a arena
	fill := func() {
		a.reset()
		for n := 1; n < 500; n += 7 {
			a.allocate(n)[n-1] = 1
		}
	}
	if allocations := testing.AllocsPerRun(1, fill); allocations != 0 {
		t.Errorf("a second pass made %v allocations", allocations)
	}
}
