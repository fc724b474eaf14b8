package learning

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
)

// fixedRule returns the same couplings for all patterns.
type fixedRule struct {
	dam.Rule
	couplings dam.Couplings
}

func (r fixedRule) Couplings(context.Context, int, mat.Matrix, *rand.Rand) (dam.Couplings, error) {
	return r.couplings, nil
}

func TestRulesGetTheirFastestRepresentation(t *testing.T) {
	patterns := check.Must(drawProbe(t.Context(), dam.Clipped{}, 30, 5))
	for _, c := range []struct {
		rule     dam.Rule
		p        int
		expected string
	}{
		{dam.Examples{Quality: 0.8, Count: 3, Unsupervised: true}, 3, "overlap.Hamiltonian"},
		{dam.Examples{Quality: 0.8, Count: 3}, 3, "coupling.Vectors"},
		{dam.Dreaming{Time: 1}, 2, "coupling.Vectors"},
		{dam.Diluted{Fraction: 0.3}, 2, "*coupling.matrix[int8]"},
		{dam.Noisy{Variance: 0.1}, 2, "*coupling.matrix[int16]"},
		{dam.Clipped{}, 3, "*coupling.Tensor"},
	} {
		if actual := fmt.Sprintf("%T", check.Must(Apply(t.Context(), c.rule, c.p, patterns, 0, 1<<20))); actual != c.expected {
			t.Errorf("%#v is stored as %s, expected %s", c.rule, actual, c.expected)
		}
	}
	if _, err := Apply(t.Context(), dam.Clipped{}, 6, patterns, 0, 1<<20); !errors.Is(err, assocmem.ErrTooLarge) {
		t.Errorf("error %v, expected ErrTooLarge", err)
	}
}

func TestInvalidCouplingsAreRefused(t *testing.T) {
	patterns, nan := check.Must(drawProbe(t.Context(), dam.Clipped{}, 2, 1)), math.NaN()
	for i, couplings := range []dam.Couplings{
		{Vectors: new(mat.Dense)},
		{Vectors: mat.NewDense(1, 3, nil)},
		{Vectors: mat.NewDense(1, 2, []float64{1, nan})},
		{Weights: []float64{}},
		{Weights: []float64{nan}},
		{Synapse: func(float64, *rand.Rand) float64 { return nan }},
		{Matrix: (*mat.SymDense)(nil)},
		{Matrix: mat.NewSymDense(3, nil)},
		{Matrix: mat.NewSymDense(2, []float64{0, nan, nan, 0})},
		{Matrix: mat.NewSymDense(2, nil), Weights: []float64{1}},
	} {
		if _, err := Apply(t.Context(), fixedRule{couplings: couplings}, 2, patterns, 0, 1<<20); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("case %d: error %v, expected ErrInput", i, err)
		}
	}
}

func TestDescriptionsIdentifyRules(t *testing.T) {
	describe := func(rule dam.Rule) string { return check.Must(Describe(t.Context(), rule, 2, 40, 10)) }
	newSpectral := func(exponent float64) dam.Rule {
		return dam.Spectral{Filter: func(c float64) float64 { return math.Pow(c, exponent) }}
	}
	if a, b := describe(newSpectral(0.5)), describe(dam.Spectral{Filter: math.Sqrt}); a != b {
		t.Errorf("equal filters are described as %s and %s", a, b)
	}
	for _, pair := range [][2]dam.Rule{{newSpectral(0.5), newSpectral(0.5001)}, {dam.Dreaming{Time: 1000}, dam.Dreaming{Time: 1001}}} {
		if text := describe(pair[0]); text == describe(pair[1]) {
			t.Errorf("different rules are both described as %s", text)
		}
	}
}
