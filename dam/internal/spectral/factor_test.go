package spectral

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/check"
)

// newPatterns returns k random patterns, of which only the first distinctCount differ.
func newPatterns(k, n, distinctCount int) *mat.Dense {
	random, patterns := rand.New(rand.NewPCG(uint64(k), uint64(n))), mat.NewDense(k, n, nil)
	for mu := range k {
		for i := range n {
			patterns.Set(mu, i, float64(2*random.IntN(2)-1))
		}
		patterns.SetRow(mu, patterns.RawRowView(mu%distinctCount))
	}
	return patterns
}

func sumOuterProducts(vectors mat.Matrix, weight func(k int) float64) *mat.Dense {
	var scaled, sum mat.Dense
	scaled.Apply(func(k, _ int, x float64) float64 { return weight(k) * x }, vectors)
	sum.Mul(vectors.T(), &scaled)
	return &sum
}

func TestFactorsMatchTheSingularValueDecomposition(t *testing.T) {
	for _, size := range [][3]int{{1, 1, 1}, {1, 5, 1}, {5, 1, 5}, {3, 4, 3}, {50, 131, 50}, {110, 110, 110}, {130, 40, 130}, {60, 100, 7}, {30, 20, 1}} {
		n, patterns := float64(size[1]), newPatterns(size[0], size[1], size[2])
		var svd mat.SVD
		var right mat.Dense
		svd.Factorize(patterns, mat.SVDThinV)
		svd.VTo(&right)
		singularValues := svd.Values(nil)
		compare := func(name string, actual *mat.Dense, filter func(c float64) float64) {
			expected := sumOuterProducts(right.T(), func(k int) float64 {
				if s := singularValues[k]; s > 1e-9 {
					return s * s * filter(s*s/n)
				}
				return 0
			})
			if !mat.EqualApprox(actual, expected, 1e-9*n) {
				t.Errorf("%s at the size %v differs from the SVD", name, size)
			}
		}
		for _, a := range []float64{0, 1e-9, 0.25, 1} {
			factor := check.Must(InverseFactor(t.Context(), patterns, a, 1-a))
			compare("InverseFactor", sumOuterProducts(factor, func(int) float64 { return 1 }), func(c float64) float64 { return 1 / (a + (1-a)*c) })
		}
		vectors, eigenvalues, err := Eigenfactor(t.Context(), patterns)
		if err != nil {
			t.Fatal(err)
		}
		compare("Eigenfactor", sumOuterProducts(vectors, func(k int) float64 { return math.Cos(eigenvalues[k]) }), math.Cos)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, patterns := range []*mat.Dense{newPatterns(3, 9, 3), newPatterns(9, 3, 9)} {
		if _, err := InverseFactor(ctx, patterns, 0, 1); !errors.Is(err, context.Canceled) {
			t.Errorf("error %v, expected cancellation", err)
		}
	}
}

func BenchmarkInverseFactor(b *testing.B) {
	patterns := newPatterns(900, 1500, 900)
	for b.Loop() {
		check.Must(InverseFactor(b.Context(), patterns, 0.1, 0.9))
	}
}
