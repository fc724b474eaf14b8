package burgers_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/internal/check"
)

func TestTransitionsMatchReference(t *testing.T) {
	for _, row := range check.Table(t, "ferro_critical.csv") {
		got := check.Must(burgers.Transitions{P: row.Int("p")}.Solve())
		for column, value := range map[string]float64{
			"T_shock": got.Spinodal, "m_shock": got.SpinodalM, "T_eq": got.Equilibrium, "m_eq": got.EquilibriumM,
			"T_cusp": got.Cusp, "x_cusp": got.CuspX,
		} {
			check.Close(t, column+" at p = "+row.Text("p"), value, row.Float(column), 1e-14)
		}
	}
	check.Close(t, "random energy limit", check.Must(burgers.Transitions{P: 10_000}.Solve()).Equilibrium, 1/math.Ln2, 1e-14)
}

func TestFerromagnetChangesAtItsTransitions(t *testing.T) {
	const above, below = 1 + 1e-12, 1 - 1e-12
	for _, p := range []int{2, 3, 4, 7, 64} {
		at := check.Must(burgers.Transitions{P: p}.Solve())
		roots := func(temperature float64) int {
			return len(check.Must(burgers.Ferromagnet{P: p, T: temperature}.Roots()))
		}
		if hot, cold := roots(at.Spinodal*above), roots(at.Spinodal*below); hot != 1 || cold < 3 {
			t.Errorf("p = %d: %d roots above the spinodal and %d below", p, hot, cold)
		}
		check.Close(t, "m above", check.Must(burgers.Ferromagnet{P: p, T: at.Equilibrium * above}.Solve()).M, 0, 0)
		expected := at.EquilibriumM
		if p == 2 {
			expected = math.Sqrt(3 * (1 - below))
		}
		check.Close(t, "m below", check.Must(burgers.Ferromagnet{P: p, T: at.Equilibrium * below}.Solve()).M, expected, 1e-9)
	}
}

func TestColeHopfMatchesDirectSum(t *testing.T) {
	s := check.Must(burgers.Ferromagnet{P: 3, T: 1.4, N: 100}.Solve())
	check.Close(t, "m", s.M, 0.936490420719, 1e-12)
	check.Close(t, "pressure", s.Pressure, 0.732213822545, 1e-12)

	check.Property(t, func(t *rapid.T) {
		f := burgers.Ferromagnet{
			P: rapid.IntRange(2, 9).Draw(t, "p"), T: rapid.Float64Range(0.2, 4).Draw(t, "T"),
			X: rapid.Float64Range(-2, 2).Draw(t, "x"), N: rapid.IntRange(1, 3000).Draw(t, "N"),
		}
		got, moments := check.Must(f.Solve()), check.Must(f.Moments(f.P))
		n, expected := float64(f.N), make([]float64, f.P+1)
		logFactorial := func(k float64) float64 { value, _ := math.Lgamma(k + 1); return value }
		for k := 0.0; k <= n; k++ {
			m := 2*k/n - 1
			weight := math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) + n*(math.Pow(m, float64(f.P))/f.T+f.X*m-got.Pressure))
			for j := range expected {
				expected[j] += weight * math.Pow(m, float64(j))
			}
		}
		for j := range expected {
			check.Close(t, fmt.Sprint("moment ", j), moments[j], expected[j], 2e-11)
		}
		check.Close(t, "m", got.M, moments[1], 1e-14)
		check.Close(t, "energy", got.Energy, -moments[f.P], 1e-14)
		check.Close(t, "susceptibility", got.Susceptibility, n*(moments[2]-moments[1]*moments[1]), 1e-11)
	})
}

// Two distant peaks of similar weight must both be found, also where the field opposes the interaction.
func TestColeHopfMatchesDirectSumAtLargeN(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		f := burgers.Ferromagnet{P: 2 + random.IntN(5), T: 0.2 + 2*random.Float64(), N: 1 + random.IntN(3000)}
		f.X = random.NormFloat64() * []float64{0, 0.01, 1}[random.IntN(3)]
		n := float64(f.N)
		m, logWeights := floats.Span(make([]float64, f.N+1), -1, 1), make([]float64, f.N+1)
		for k := range m {
			logWeights[k] = combin.LogGeneralizedBinomial(n, float64(k)) + n*(math.Pow(m[k], float64(f.P))/f.T+f.X*m[k])
		}
		logZ, weights := floats.LogSumExp(logWeights), make([]float64, f.N+1)
		for k := range m {
			weights[k] = math.Exp(logWeights[k] - logZ)
		}
		mean, variance := stat.PopMeanVariance(m, weights)
		s := check.Must(f.Solve())
		check.Close(t, fmt.Sprintf("pressure of %+v", f), s.Pressure, logZ/n, 1e-13)
		check.Close(t, fmt.Sprintf("m of %+v", f), s.M, mean, 1e-10)
		check.Close(t, fmt.Sprintf("susceptibility of %+v", f), s.Susceptibility, n*variance, 1e-9)
	}
}

// Equation (15), ∂ₜu + ∂ₓ(∂ₓ/N + u)ᵖ⁻¹u = 0, by nested finite differences.
func TestColeHopfSolvesTheViscousHierarchy(t *testing.T) {
	const n, time, x = 8, -0.4, 0.2
	for p := 2; p <= 4; p++ {
		u := func(t, x float64) float64 {
			return check.Must(burgers.Ferromagnet{P: p, T: -1 / t, X: x, N: n}.Solve()).M
		}
		flux := func(x float64) float64 { return u(time, x) }
		for range p - 1 {
			inner := flux
			flux = func(x float64) float64 { return differentiate(inner, x)/n + u(time, x)*inner(x) }
		}
		check.Close(t, fmt.Sprint("∂ₜu at p = ", p), differentiate(func(t float64) float64 { return u(t, x) }, time), -differentiate(flux, x), 1e-6)
	}
}

// differentiate is a finite difference of fourth order.
func differentiate(f func(float64) float64, x float64) float64 {
	const h = 2e-3
	return (8*(f(x+h)-f(x-h)) - f(x+2*h) + f(x-2*h)) / (12 * h)
}

func TestFiniteNTendsToTheLimit(t *testing.T) {
	for _, f := range []burgers.Ferromagnet{{P: 2, T: 1.5, X: -0.1}, {P: 3, T: 1.4}, {P: 3, T: 1.6, X: 0.01}, {P: 8, T: 1.3, X: 1e-3}} {
		limit := check.Must(f.Solve())
		for f.N = 1e4; f.N <= 1e7; f.N *= 10 {
			s, n := check.Must(f.Solve()), float64(f.N)
			check.Close(t, "m", s.M, limit.M, 10/n)
			check.Close(t, "susceptibility", s.Susceptibility, limit.Susceptibility, 1000/n)
			// The Gaussian integral about the saddle gives the first correction.
			check.Close(t, "N·(pressure − limit)", n*(s.Pressure-limit.Pressure), math.Log(limit.Susceptibility/(1-limit.M*limit.M))/2, 200/n)
		}
	}
	// Inside the shock of even p the two states mix, with weights exp(±N·X·m).
	m := check.Must(burgers.Ferromagnet{P: 4, T: 1}.Solve()).M
	check.Close(t, "m in the shock", check.Must(burgers.Ferromagnet{P: 4, T: 1, X: 1e-7, N: 1e7}.Solve()).M, m*math.Tanh(m), 1e-8)
	// At the critical point m is distributed as exp(−N m⁴/12).
	check.Relative(t, "critical ⟨m⁴⟩", check.Must(burgers.Ferromagnet{P: 2, T: 2, N: 1e6}.Moments(4))[4], 3e-6, 3e-3)
}

func TestFerromagnetAtZeroTemperature(t *testing.T) {
	for _, c := range []struct {
		f burgers.Ferromagnet
		m float64
	}{
		{burgers.Ferromagnet{P: 2}, 1},
		{burgers.Ferromagnet{P: 4, X: -1e-300}, -1},
		{burgers.Ferromagnet{P: 3, X: -1e100}, 1},
		{burgers.Ferromagnet{P: 3, X: -5, N: 1e7}, 1},
		{burgers.Ferromagnet{P: 2, X: 0.1, N: 7}, math.Tanh(0.7)},
	} {
		for _, c.f.T = range []float64{0, 1e-300} {
			s := check.Must(c.f.Solve())
			check.Close(t, fmt.Sprintf("m of %+v", c.f), s.M, c.m, 1e-15)
			check.Close(t, "free energy", s.FreeEnergy, -1, 1e-15)
			check.Close(t, "pressure", s.Pressure, 1/c.f.T, 1e-15)
		}
	}
}

func TestFerromagnetOverFullDomain(t *testing.T) {
	edges := rapid.SampledFrom([]float64{0, 5e-324, 1e-300, 1e-12, 2, 1e12, 1e150, 1e300, math.Inf(1), math.NaN(), -1, -1e150})
	check.Property(t, func(t *rapid.T) {
		for range 10 {
			f := burgers.Ferromagnet{
				P: rapid.SampledFrom([]int{-1, 0, 2, 2, 3, 3, 4, 5, 64, 9999, 1 << 30}).Draw(t, "p"),
				T: rapid.OneOf(edges, rapid.Float64Range(0, 5)).Draw(t, "T"),
				X: rapid.OneOf(edges, rapid.Float64Range(-3, 3)).Draw(t, "x"),
				N: rapid.SampledFrom([]int{-1, 0, 0, 0, 1, 2, 33, 1e4, 1 << 30}).Draw(t, "N"),
			}
			s, err := f.Solve()
			if errors.Is(err, assocmem.ErrInput) || errors.Is(err, assocmem.ErrTooLarge) {
				continue
			}
			if err != nil || !(math.Abs(s.M) <= 1 && s.Susceptibility >= 0 && s.Stable && s.Residual < 1e-11 && s.FreeEnergy < 0) {
				t.Fatalf("%+v: %+v, error %v", f, s, err)
			}
			// No trial magnetization has a higher pressure.
			m := rapid.Float64Range(-0.999, 0.999).Draw(t, "m")
			trial := math.Pow(m, float64(f.P))/f.T + f.X*m + log2Cosh(math.Atanh(m)) - m*math.Atanh(m)
			if f.N == 0 && s.Pressure*(1+1e-14) < trial {
				t.Fatalf("%+v: pressure %v, but m = %v gives %v", f, s.Pressure, m, trial)
			}
		}
	})
}

func TestRootsConvergeToZeroAtLowT(t *testing.T) {
	// The barrier of p = 64 is where m = 64 m⁶³/T, since atanh m ≈ m.
	roots := check.Must(burgers.Ferromagnet{P: 64, T: 1e-300}.Roots())
	check.Relative(t, "barrier", roots[3].M, math.Pow(1e-300/64, 1./62), 1e-10)
	for _, p := range []int{2, 3, 64} {
		for _, s := range check.Must(burgers.Ferromagnet{P: p, X: -0.3}.Roots()) {
			if math.Abs(s.M) != 1 && (s.M != 0 || s.Pressure != math.Ln2) {
				t.Errorf("p = %d at T = 0: %+v, expected M = 0 and the pressure ln 2", p, s)
			}
		}
	}
}

func BenchmarkFerromagnet(b *testing.B) {
	for _, n := range []int{0, 1e3, 1e7} {
		b.Run(fmt.Sprint("N=", n), func(b *testing.B) {
			for b.Loop() {
				check.Must(burgers.Ferromagnet{P: 3, T: 1.4, N: n}.Solve())
			}
		})
	}
}

func BenchmarkTransitions(b *testing.B) {
	for b.Loop() {
		check.Must(burgers.Transitions{P: 4}.Solve())
	}
}
