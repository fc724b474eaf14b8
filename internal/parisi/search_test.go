package parisi

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/glass"
)

// drawAnsatz returns a random ansatz with k steps.
func drawAnsatz(random *rand.Rand, k int, temperature float64) Ansatz {
	a := Ansatz{make([]float64, k+2), make([]float64, k+1)}
	for i := range a.Gaps {
		a.Gaps[i] = math.Exp(-5 * random.Float64())
	}
	a.Gaps[k+1] *= temperature
	a.normalize()
	for i := range k {
		y := math.Exp(4*random.Float64() - 1.5)
		a.Tilts[i+1] = y / (1 + temperature*y)
	}
	slices.Sort(a.Tilts)
	return a
}

func TestNoRandomStartFindsALowerMinimum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 42 {
		mixture := Mixture{
			Covariance: glass.NewMixture(map[int]float64{2: random.Float64() * float64(trial%3) / 2, 3 + random.IntN(14): 0.5}),
			Strength:   1, T: 0.3 * random.Float64() * float64(trial%2), Field: 0.4 * random.Float64() * float64(trial/2%2),
		}
		s := NewSphericalSearch(mixture)
		if trial < 3 && !testing.Short() {
			s = NewIsingSearch(mixture, 1)
		}
		for k := 1; k <= MultistartSteps; k++ {
			found := check.Must(s.Solve(t.Context(), check.Must(s.SolveSymmetric()), k, 0))
			for range 2 {
				// A start that does not converge is no counterexample.
				other, err := s.Minimize(t.Context(), drawAnsatz(random, k, mixture.T))
				if err == nil && other.Value < found.Value-1e-10 {
					t.Errorf("%+v: the search found %+v, and a random start %+v", mixture, found, other)
				}
			}
		}
	}
}

func TestChainRuleMatchesFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, temperature := range []float64{0, 0.3} {
		s := NewIsingSearch(Mixture{glass.NewMixture(map[int]float64{2: 0.5, 3: 0.2, 6: 0.3}), 0.8, temperature, 0.2}, 1)
		a := drawAnsatz(random, 3, temperature)
		p, x := newParametrization(a, temperature)
		gradient := make([]float64, len(x))
		p.applyChainRule(gradient, x, a, s.Evaluate(a))
		for i := range x {
			const step = 1e-4
			x[i] += step
			above := s.Evaluate(p.decode(x)).Value
			x[i] -= 2 * step
			below := s.Evaluate(p.decode(x)).Value
			x[i] += step
			check.Close(t, "gradient", gradient[i], (above-below)/(2*step), 1e-8)
		}
	}
}

func TestSubdivisionKeepsTheValue(t *testing.T) {
	const temperature = 0.2
	s := NewIsingSearch(Mixture{glass.NewMixture(map[int]float64{3: 1}), 1, temperature, 0.3}, 1)
	a := drawAnsatz(rand.New(rand.NewPCG(5, 6)), 2, temperature)
	expected := s.Evaluate(a).Value
	fine, indices := a.subdivide([]cut{{0, 0.5}, {2, 0.1}, {2, 0.6}, {3, 0.4}}, temperature)
	check.Close(t, "P", s.Evaluate(fine).Value, expected, 1e-12)
	if !slices.Equal(indices, []int{0, 3, 4, 6}) {
		t.Errorf("the new atoms have the indices %v", indices)
	}
}
