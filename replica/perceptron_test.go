package replica

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/quad"
)

func solvePerceptron(t testing.TB, alpha, margin float64) VersionSpace {
	t.Helper()
	s, err := Perceptron{Alpha: alpha, Margin: margin}.Solve()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// averageByTrapezoid is E f(z) by the trapezoid rule, which shares nothing with the solver's panels.
func averageByTrapezoid(step, radius float64, f func(z float64) float64) (total float64) {
	n := int(radius / step)
	for i := -n; i <= n; i++ {
		z := float64(i) * step
		total += math.Exp(-z*z/2) * f(z)
	}
	return total * step / math.Sqrt(2*math.Pi)
}

// evaluatePerceptronDirectly evaluates the printed formulas at the overlap q: the α that has it, s and the replicon.
func evaluatePerceptronDirectly(p Perceptron, q, oneMinusQ float64) (alpha, entropy, replicon float64) {
	average := func(f func(x, r float64) float64) float64 {
		return averageByTrapezoid(0.2*math.Sqrt(oneMinusQ), 12+max(0, -p.Margin), func(z float64) float64 {
			x := (p.Margin + z*math.Sqrt(q)) / math.Sqrt(oneMinusQ)
			return f(x, 1/quad.Mills(x))
		})
	}
	return q / oneMinusQ / average(func(_, r float64) float64 { return r * r }),
		(1+math.Log(2*math.Pi*oneMinusQ)+q/oneMinusQ)/2 + p.Alpha*average(func(x, _ float64) float64 { return quad.LogTail(x) }),
		1 - p.Alpha*average(func(x, r float64) float64 { return r * (r - x) * r * (r - x) })
}

func TestGardnerCapacity(t *testing.T) {
	for margin, expected := range map[float64]float64{0: 2, 0.5: 0.9612050, 1: 0.5195722} {
		got, _ := Perceptron{Margin: margin}.Capacity()
		check.Close(t, "α_c", got, expected, 1e-7)
	}
	for _, margin := range []float64{-20, -7, -3.01, -2.99, -1, 2} {
		// Simpson's rule for ∫ u² φ(u − κ) du over u > 0.
		const step, steps = 1e-4, 120_000
		integral := 0.0
		for i := steps; i > 0; i-- {
			u := float64(i) * step
			integral += float64(2+2*(i%2)) * u * u * math.Exp(-(u-margin)*(u-margin)/2)
		}
		got, _ := Perceptron{Margin: margin}.Capacity()
		check.Relative(t, "α_c", got, 3*math.Sqrt(2*math.Pi)/(integral*step), 1e-11)
	}
}

func TestPerceptronSatisfiesItsEquations(t *testing.T) {
	for _, margin := range []float64{-12, -6, -3, -2, -0.5, 0, 0.5, 1, 4} {
		capacity, _ := Perceptron{Margin: margin}.Capacity()
		for _, fraction := range []float64{1e-30, 1e-9, 0.01, 0.3, 0.6, 0.8} {
			p := Perceptron{Alpha: fraction * capacity, Margin: margin}
			s := solvePerceptron(t, p.Alpha, margin)
			alpha, entropy, replicon := evaluatePerceptronDirectly(p, s.Q, s.OneMinusQ)
			check.Relative(t, fmt.Sprint("α of ", p), alpha, p.Alpha, 1e-12)
			check.Close(t, fmt.Sprint("entropy of ", p), s.Entropy, entropy, 1e-13/s.OneMinusQ)
			check.Close(t, fmt.Sprint("replicon of ", p), s.Replicon, replicon, 1e-11)
		}
	}
}

func TestPerceptronNearCapacity(t *testing.T) {
	const eulerGamma = 0.5772156649015329
	for _, distance := range []float64{0x1p-20, 0x1p-38, 0x1p-52} {
		// The corrections are of order √(1 − Q).
		s, small := solvePerceptron(t, 2-distance, 0), distance/4
		check.Relative(t, "1 − Q", s.OneMinusQ, small, 2*math.Sqrt(small))
		check.Close(t, "entropy", s.Entropy, math.Log(small)+(3+eulerGamma+math.Ln2)/2, math.Sqrt(small))
		check.Close(t, "replicon/√(1 − Q)", s.Replicon/math.Sqrt(small), 0.918, 1e-3)
	}
	for _, margin := range []float64{-1, 0.5, 3} {
		capacity, _ := Perceptron{Margin: margin}.Capacity()
		s, violated := solvePerceptron(t, capacity*(1-0x1p-37), margin), capacity*quad.Tail(-margin)
		check.Relative(t, "1 − Q", s.OneMinusQ, 0x1p-37/(1+violated), 1e-4)
		check.Close(t, "replicon", s.Replicon, 1-violated, 1e-5)
	}
}

func TestPerceptronSelectsTheMinimumEntropy(t *testing.T) {
	capacity, _ := Perceptron{Margin: -5}.Capacity()
	for fraction, ordered := range map[float64]bool{0.6: false, 0.999: true} {
		p := Perceptron{Alpha: fraction * capacity, Margin: -5}
		s := solvePerceptron(t, p.Alpha, p.Margin)
		if s.Q > 0.5 != ordered {
			t.Errorf("%+v: Q = %v", p, s.Q)
		}
		for logit := -14.0; logit < 11; logit += 0.5 {
			q, oneMinusQ := overlapOfLogit(logit)
			if _, entropy, _ := evaluatePerceptronDirectly(p, q, oneMinusQ); entropy < s.Entropy-1e-9 {
				t.Errorf("%+v: entropy %v, but %v at Q = %v", p, s.Entropy, entropy, q)
			}
		}
	}
}

// oneStepEntropy is the entropy with overlaps q0 < q1 and the breakpoint m, by nested averages.
func oneStepEntropy(p Perceptron, q0, q1, m float64) float64 {
	constraints := averageByTrapezoid(0.4, 9, func(z0 float64) float64 {
		return math.Log(averageByTrapezoid(0.4*math.Sqrt(1-q1), 9, func(z1 float64) float64 {
			return math.Exp(m * quad.LogTail((p.Margin+z0*math.Sqrt(q0)+z1*math.Sqrt(q1-q0))/math.Sqrt(1-q1)))
		}))
	})
	g := 1 - q1 + m*(q1-q0)
	return (1+math.Log(2*math.Pi*(1-q1))+q0/g+math.Log(g/(1-q1))/m)/2 + p.Alpha*constraints/m
}

func TestPerceptronSymmetryBreaking(t *testing.T) {
	// On either side of each transition. Only at κ = −3 is it discontinuous.
	for _, c := range []struct {
		p                 Perceptron
		stable, symmetric bool
	}{
		{Perceptron{Alpha: 7.87, Margin: -1}, true, true}, {Perceptron{Alpha: 7.88, Margin: -1}, false, false},
		{Perceptron{Alpha: 1580, Margin: -3}, true, true}, {Perceptron{Alpha: 1590, Margin: -3}, true, false},
	} {
		s, lowered := solvePerceptron(t, c.p.Alpha, c.p.Margin), false
		if s.Replicon > 0 != c.stable || s.Symmetric != c.symmetric {
			t.Errorf("%+v gives %+v", c.p, s)
		}
		for q1 := 0.86; q1 < 0.96; q1 += 0.005 {
			lowered = lowered || oneStepEntropy(c.p, s.Q, q1, 0.999) < s.Entropy
		}
		if c.stable && lowered == c.symmetric {
			t.Errorf("%+v: one step of breaking lowers the entropy: %v", c.p, lowered)
		}
	}
}

func TestSymmetryBreaksContinuouslyAtModerateMargins(t *testing.T) {
	for _, margin := range []float64{minContinuousMargin, -1.5, -0.5} {
		capacity, _ := Perceptron{Margin: margin}.Capacity()
		alpha, err := roots.Find(func(alpha float64) float64 { return solvePerceptron(t, alpha, margin).Replicon - 1e-4 }, 0, 0.99*capacity)
		if err != nil {
			t.Fatal(err)
		}
		p := Perceptron{Alpha: alpha, Margin: margin}
		if isCondensed, err := p.isCondensed(solvePerceptron(t, alpha, margin)); isCondensed || err != nil {
			t.Errorf("%+v has condensed while locally stable, error %v", p, err)
		}
		for logit := -10.0; logit < 15; logit += 0.25 {
			if p.excess(logit+0.25) >= p.excess(logit) {
				t.Errorf("%+v: the excess increases at %v", p, logit)
			}
		}
	}
}

func TestPerceptronOverFullDomain(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		p := Perceptron{Margin: rapid.OneOf(rapid.Float64Range(-20, 3), rapid.SampledFrom([]float64{-20, -8, -4, -2.5, -1e-300, 0, 40, 1e6})).Draw(t, "κ")}
		capacity, _ := p.Capacity()
		p.Alpha = capacity * rapid.OneOf(rapid.Float64Range(0, 0.999), rapid.SampledFrom([]float64{0, 1e-300, 1e-22, 0.1, 0.5, 0.9, 1 - 1e-12, 1 - 0x1p-53})).Draw(t, "α/α_c")
		s, err := p.Solve()
		if err != nil || !(s.Q >= 0 && s.OneMinusQ > 0 && s.Residual < 1e-12 && s.Replicon <= 1) || math.IsInf(s.Entropy, 0) {
			t.Fatalf("%+v gives %+v, error %v", p, s, err)
		}
		check.Close(t, "Q + (1 − Q)", s.Q+s.OneMinusQ, 1, 1e-15)
		annealed := (1+math.Log(2*math.Pi))/2 + p.Alpha*quad.LogTail(p.Margin)
		if !(s.Entropy <= annealed+1e-12) || p.Margin >= 0 && !s.Symmetric || p.Margin < -0.01 && p.Alpha > 0.9999*capacity && s.Symmetric {
			t.Errorf("%+v gives %+v; the annealed entropy is %v", p, s, annealed)
		}
	})
}

func TestPerceptronErrors(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for expected, problems := range map[error][]Perceptron{
		assocmem.ErrInput:      {{Alpha: -1, Margin: 0}, {Alpha: nan, Margin: 0}, {Alpha: inf, Margin: 0}, {Alpha: 1, Margin: nan}, {Alpha: 1, Margin: inf}, {Alpha: 1, Margin: -inf}},
		assocmem.ErrTooLarge:   {{Alpha: 1, Margin: -21}, {Alpha: 0, Margin: 1e7}},
		assocmem.ErrNoSolution: {{Alpha: 2, Margin: 0}, {Alpha: 0.52, Margin: 1}, {Alpha: 14, Margin: -1}, {Alpha: 1e300, Margin: -20}},
	} {
		for _, p := range problems {
			if _, err := p.Solve(); !errors.Is(err, expected) {
				t.Errorf("%+v: error %v, expected %v", p, err, expected)
			}
		}
	}
}

func BenchmarkPerceptron(b *testing.B) {
	for _, p := range []Perceptron{{Alpha: 1, Margin: 0}, {Alpha: 2 - 1e-11, Margin: 0}, {Alpha: 1500, Margin: -3}} {
		b.Run(fmt.Sprint(p), func(b *testing.B) {
			for b.Loop() {
				solvePerceptron(b, p.Alpha, p.Margin)
			}
		})
	}
}
