package rtransform

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
)

func compareTerms(t *testing.T, name string, got, expected Terms, tol float64) {
	t.Helper()
	check.Close(t, name+": a", got.Signal, expected.Signal, tol)
	check.Close(t, name+": R", got.Reaction, expected.Reaction, tol)
	check.Close(t, name+": R′", got.Slope, expected.Slope, tol)
	check.Close(t, name+": D", got.Variance, expected.Variance, tol)
	check.Close(t, name+": G − CR", got.Entropy, expected.Entropy, tol)
}

var loads = []float64{1e-6, 0.01, 0.3, 0.999, 1, 1.07, 5}

func TestConstantFilterGivesHopfieldsKernel(t *testing.T) {
	for _, alpha := range loads {
		spectrum := check.Must(NewSpectrum(func(float64) float64 { return 1 }, alpha))
		for _, fraction := range []float64{0, 1e-9, 0.5, 0.99, 1 - 1e-6, 1} {
			c := fraction / (1 + math.Sqrt(alpha))
			slope := alpha / ((1 - c) * (1 - c))
			expected := Terms{1, alpha * c / (1 - c), slope, slope, -alpha * (math.Log1p(-c) + c/(1-c))}
			compareTerms(t, fmt.Sprint(alpha, fraction), spectrum.Evaluate(c), expected, 1e-10)
		}
		if got := spectrum.Evaluate(1.1 / (1 + math.Sqrt(alpha))); !math.IsInf(got.Slope, 1) {
			t.Errorf("α = %v: beyond the edge the terms are %+v", alpha, got)
		}
	}
}

func TestQuadratureMatchesTheClosedForms(t *testing.T) {
	for _, alpha := range loads {
		root := math.Sqrt(alpha)
		for _, time := range []float64{0.1, 1, 100} {
			spectrum := check.Must(NewSpectrum(func(c float64) float64 { return (1 + time) / (1 + time*c) }, alpha))
			k := 1 + time*root*(1+root)
			edge := k * (time + k/(1+root)) / (1 + time)
			check.Close(t, "C²R′ at the edge", edge*edge*Dreaming(time, alpha, edge).Slope, 1, 1e-12)
			for _, fraction := range []float64{0, 1e-3, 0.5, 0.99, 1} {
				compareTerms(t, fmt.Sprint(alpha, time, fraction), spectrum.Evaluate(fraction*edge), Dreaming(time, alpha, fraction*edge), 1e-8)
			}
		}
		spectrum := check.Must(NewSpectrum(func(c float64) float64 { return 1 / c }, alpha))
		for _, c := range []float64{0, 0.5, 1, 30} {
			compareTerms(t, fmt.Sprint(alpha, c), spectrum.Evaluate(c), Projector(alpha, c), 1e-11)
		}
	}
}

func TestTermsAreDerivativesOfOneAnother(t *testing.T) {
	for name, filter := range map[string]func(float64) float64{
		"interior maximum": func(c float64) float64 { return math.Exp(1 - c) },
		"kink":             func(c float64) float64 { return min(1, 1.3/c) },
		"jump":             func(c float64) float64 { return 1 + math.Floor(min(c, 1.5)/1.2) },
	} {
		const c, step = 0.15, 1e-5
		spectrum := check.Must(NewSpectrum(filter, 0.3))
		low, terms, high := spectrum.Evaluate(c-step), spectrum.Evaluate(c), spectrum.Evaluate(c+step)
		check.Close(t, name+": R′", (high.Reaction-low.Reaction)/(2*step), terms.Slope, 1e-7)
		check.Close(t, name+": D", terms.Slope+(high.Signal-low.Signal)/(2*step), terms.Variance, 1e-7)
		check.Close(t, name+": (G − CR)′", (high.Entropy-low.Entropy)/(2*step), -c*terms.Slope, 1e-7)
	}
}

func TestInvalidFiltersAreRejected(t *testing.T) {
	if _, err := NewSpectrum(func(c float64) float64 { return math.Sqrt(c - 0.5) }, 0.3); !errors.Is(err, assocmem.ErrInput) {
		t.Errorf("a filter with NaN: error %v", err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	if _, err := NewSpectrum(func(float64) float64 { return random.Float64() }, 0.3); !errors.Is(err, assocmem.ErrNotConverged) {
		t.Errorf("a random filter: error %v", err)
	}
}
