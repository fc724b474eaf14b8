package patterns_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/patterns"
)

type ensemble interface{ Solve() (patterns.Set, error) }

func gram(s patterns.Set) *mat.Dense {
	var g mat.Dense
	g.Mul(s.Data, s.Data.T())
	return &g
}

func gramGap(a, b patterns.Set) float64 {
	return floats.Distance(gram(a).RawMatrix().Data, gram(b).RawMatrix().Data, math.Inf(1))
}

func TestReferenceGramMatrices(t *testing.T) {
	for name, e := range map[string]ensemble{
		"block": patterns.Blocks{Count: 4, Size: 8, Within: 0.7, Between: 0.1},
		"tree":  patterns.Hierarchy{Branching: []int{3, 3, 3}, Overlaps: []float64{0, 0.6, 0.92}},
	} {
		gap := gramGap(check.Must(e.Solve()), check.Must(patterns.ReadFile("testdata/mhn_"+name+"_patterns.csv")))
		t.Log(name, gap)
		check.Close(t, name, gap, 0, 1e-15)
	}
}

func TestHierarchyIsUltrametric(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		h := patterns.Hierarchy{Branching: rapid.SliceOfN(rapid.IntRange(1, 3), 1, 4).Draw(t, "branching")}
		q := 0.0
		for range h.Branching {
			q = rapid.Float64Range(q, 1).Draw(t, "overlap")
			h.Overlaps = append(h.Overlaps, q)
		}
		set := check.Must(h.Solve())
		g := gram(set)
		for i := range set.Rows {
			for j := range i + 1 {
				expected, level := 1.0, len(h.Branching)
				for a, b := i, j; a != b; a, b = a/h.Branching[level], b/h.Branching[level] {
					level--
					expected = h.Overlaps[level]
				}
				check.Close(t, "overlap", g.At(i, j), expected, 1e-15)
				if last := len(h.Branching) - 1; last > 0 && (set.Rows[i] == set.Rows[j]) != (level >= last) {
					t.Errorf("rows %d and %d have labels %s and %s", i, j, set.Rows[i], set.Rows[j])
				}
			}
		}
	})
}

func TestNoisyBlocksTendToBlocks(t *testing.T) {
	b := patterns.Blocks{Count: 3, Size: 4, Within: 0.7, Between: 0.2}
	for _, n := range []int{100, 40000} {
		noisy := check.Must(patterns.NoisyBlocks{Blocks: b, N: n, Seed: 1}.Solve())
		if gap := gramGap(noisy, check.Must(b.Solve())) * math.Sqrt(float64(n)); gap < 0.5 || gap > 4 {
			t.Errorf("N = %d: the overlaps are off by %v/√N", n, gap)
		}
		check.Close(t, "trace", gram(noisy).Trace(), 12, 1e-12)
	}
}

func TestGaussianMoments(t *testing.T) {
	const k, n = 300, 400
	x := check.Must(patterns.Gaussian{K: k, N: n, Seed: 1}.Solve()).Data.RawMatrix().Data
	mean, variance := stat.MeanVariance(x, nil)
	check.Close(t, "mean", mean*math.Sqrt(n), 0, 4/math.Sqrt(k*n))
	check.Close(t, "variance", variance*n, 1, 4*math.Sqrt(2.0/(k*n)))
	if other := check.Must(patterns.Gaussian{K: k, N: n, Seed: 2}.Solve()); other.Data.At(0, 0) == x[0] {
		t.Error("two seeds gave the same patterns")
	}
}

func TestClusterDistances(t *testing.T) {
	const n = 20000
	set := check.Must(patterns.Clusters{N: n, Branching: []int{2, 2}, Spreads: []float64{3, 1}, Size: 2, Noise: 0.5, Seed: 1}.Solve())
	for row, variance := range map[int]float64{1: 0.25, 2: 1.25, 4: 10.25} {
		d := floats.Distance(set.Data.RawRowView(0), set.Data.RawRowView(row), 2)
		check.Relative(t, fmt.Sprint("distance to row ", row), d*d, 2*n*variance, 4*math.Sqrt(2.0/n))
	}
	if actual, expected := fmt.Sprint(set.Rows), "[0.0 0.0 0.1 0.1 1.0 1.0 1.1 1.1]"; actual != expected {
		t.Errorf("labels %s, expected %s", actual, expected)
	}
}

func TestEnsemblesOverTheirDomain(t *testing.T) {
	size := rapid.SampledFrom([]int{1, 2, 3, 5, 0, -1, 1 << 30, math.MaxInt})
	value := rapid.SampledFrom([]float64{0.5, 0, 1, 1e-300, 1e100, -1, 1e308, math.Inf(1), math.NaN()})
	check.Property(t, func(t *rapid.T) {
		i, x := func() int { return size.Draw(t, "size") }, func() float64 { return value.Draw(t, "value") }
		branching, values := rapid.SliceOfN(size, 0, 2).Draw(t, "branching"), rapid.SliceOfN(value, 0, 2).Draw(t, "values")
		blocks := patterns.Blocks{Count: i(), Size: i(), Within: x(), Between: x()}
		for _, e := range []ensemble{
			patterns.Gaussian{K: i(), N: i()}, blocks, patterns.NoisyBlocks{Blocks: blocks, N: i()},
			patterns.Hierarchy{Branching: branching, Overlaps: values},
			patterns.Clusters{N: i(), Branching: branching, Spreads: values, Size: i(), Noise: x()},
		} {
			set, err := e.Solve()
			if errors.Is(err, assocmem.ErrInput) || errors.Is(err, assocmem.ErrTooLarge) {
				continue
			}
			if _, bad := set.Average(set.Rows); err != nil || bad != nil || formatSet(set) != formatSet(check.Must(e.Solve())) {
				t.Errorf("%+v: errors %v and %v, or a second call differs", e, err, bad)
			}
		}
	})
}

func BenchmarkEnsembles(b *testing.B) {
	blocks := patterns.Blocks{Count: 20, Size: 50, Within: 0.7, Between: 0.1}
	for _, e := range []ensemble{
		patterns.Gaussian{K: 1000, N: 1000}, blocks, patterns.NoisyBlocks{Blocks: blocks, N: 1000},
		patterns.Hierarchy{Branching: []int{10, 10, 10}, Overlaps: []float64{0, 0.6, 0.9}},
		patterns.Clusters{N: 1000, Branching: []int{20}, Spreads: []float64{3}, Size: 50, Noise: 1},
	} {
		b.Run(fmt.Sprintf("%T", e), func(b *testing.B) {
			for b.Loop() {
				check.Must(e.Solve())
			}
		})
	}
}
