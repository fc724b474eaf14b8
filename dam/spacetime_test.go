package dam

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

// partial returns a derivative, of order 1 to 3, of one component of a field along one axis.
// Its error is of fourth order in the step.
func partial(field func(at []float64) []float64, at []float64, component, axis, order int, step float64) float64 {
	weights := [][]float64{
		1: {0, 1. / 12, -2. / 3, 0, 2. / 3, -1. / 12, 0},
		2: {0, -1. / 12, 4. / 3, -5. / 2, 4. / 3, -1. / 12, 0},
		3: {1. / 8, -1, 13. / 8, 0, -13. / 8, 1, -1. / 8},
	}
	formula := fd.Formula{Derivative: order, Step: step}
	for i, weight := range weights[order] {
		if weight != 0 {
			formula.Stencil = append(formula.Stencil, fd.Point{Loc: float64(i - 3), Coeff: weight})
		}
	}
	return fd.Derivative(func(x float64) float64 {
		shifted := slices.Clone(at)
		shifted[axis] = x
		return field(shifted)[component]
	}, at[axis], &fd.Settings{Formula: formula})
}

// Eq. (63) is Burgers' equation for p = 2 and that of Sharma, Tasso and Olver for p = 3.
func TestFiniteStorageSolvesTheViscousHierarchy(t *testing.T) {
	const k, n = 3, 14
	patterns, at := newRandomPatterns(k, n, 3), []float64{0.1, -0.05, 0.2, -0.6}
	for p := 2; p <= 3; p++ {
		field := func(at []float64) []float64 {
			return check.Must(FiniteStorage{P: p, Patterns: patterns, X: at[:k], Time: at[k]}.Solve(t.Context())).M
		}
		u := field(at)
		d := func(mu, nu, order int) float64 { return partial(field, at, mu, nu, order, 5e-4) }
		for mu := range k {
			var sum float64
			for nu := range k {
				if p == 2 {
					sum += d(mu, nu, 2)/n + 2*u[nu]*d(mu, nu, 1)
				} else {
					sum += d(mu, nu, 3)/(n*n) + 3*(d(mu, nu, 1)*d(nu, nu, 1)+u[nu]*d(mu, nu, 2))/n + 3*u[nu]*u[nu]*d(mu, nu, 1)
				}
			}
			check.Relative(t, "∂ₜu", d(mu, k, 1), -sum, 1e-6)
		}
	}
}

func TestLowStorageSolvesTheInviscidHierarchy(t *testing.T) {
	for p, at := range map[int][]float64{2: {0.3, -0.1, -0.7}, 3: {0.4, -0.7, 0.5}} {
		field := func(at []float64) []float64 {
			return check.Must(LowStorage{P: p, X: at[:2], Time: at[2]}.Solve(t.Context())).M
		}
		u := field(at)
		for mu := range u {
			var sum float64
			for nu := range u {
				sum += float64(p) * math.Pow(u[nu], float64(p-1)) * partial(field, at, mu, nu, 1, 1e-3)
			}
			check.Relative(t, "∂ₜu", partial(field, at, mu, 2, 1, 1e-3), -sum, 1e-8)
		}
	}
}

// The error of finite N is a series in 1/N, so extrapolation must give the limit.
func TestFiniteStorageTendsToLowStorage(t *testing.T) {
	for _, l := range []LowStorage{
		{P: 2, Time: -0.9, X: []float64{0.1, -0.3}}, {P: 3, Time: -0.8, X: []float64{0.05, 0.2}},
		{P: 3, Time: 1.5, X: []float64{0.3, -0.2}}, {P: 4, Time: 2, X: []float64{1, -0.5}},
	} {
		limit := check.Must(l.Solve(t.Context()))
		var m, pressure float64
		for i, weight := range []float64{1. / 3, -2, 8. / 3} {
			state := check.Must(FiniteStorage{P: l.P, Patterns: newBalancedPatterns(2, 400<<i), Time: l.Time, X: l.X}.Solve(t.Context()))
			m, pressure = m+weight*state.M[1], pressure+weight*state.Pressure
		}
		check.Close(t, "m", m, limit.M[1], 1e-7)
		check.Close(t, "pressure", pressure, limit.Pressure, 1e-7)
	}
}

func TestLowStorageContainsTheMixtures(t *testing.T) {
	for _, temperature := range []float64{0.45, 0.47} { // Either side of where the 3-mixture loses stability.
		l := LowStorage{P: 2, Time: -1 / (2 * temperature), X: make([]float64, 3)}
		states, err := l.Characteristics(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		check.Close(t, "equilibrium", check.Must(l.Solve(t.Context())).M[0], check.Must(Mixture{P: 2, T: temperature}.Solve()).M, 1e-13)
		for size := 1; size <= 3; size++ {
			expected := check.Must(Mixture{2, size, temperature}.Solve())
			if !slices.ContainsFunc(states, func(s LowState) bool {
				return math.Abs(s.Pressure-expected.Pressure) < 1e-13 && math.Abs(s.M[0]-expected.M) < 1e-12 && s.Stable == expected.Stable
			}) {
				t.Errorf("no characteristic carries %+v", expected)
			}
		}
	}
}

// For K = 3 the states are 0, the 26 symmetric mixtures, and one orbit (a, b, b) of 24.
func TestLowStorageFindsEveryState(t *testing.T) {
	states := check.Must(LowStorage{P: 2, Time: -1, X: make([]float64, 3)}.Characteristics(t.Context()))
	if len(states) != 51 {
		t.Errorf("K = 3: %d states, expected 51", len(states))
	}
	// At T = 1/4 the stable states are the 8 pure states and the 32 mixtures of three patterns.
	states = check.Must(LowStorage{P: 2, Time: -2, X: make([]float64, 4)}.Characteristics(t.Context()))
	if stable := slices.DeleteFunc(states, func(s LowState) bool { return !s.Stable }); len(stable) != 40 {
		t.Errorf("K = 4: %d stable states, expected 40", len(stable))
	}
}

func TestWeakFieldsSelectTheState(t *testing.T) {
	m := check.Must(Mixture{P: 2, T: 0.5}.Solve()).M
	for _, field := range []float64{1e-16, -1e-16, 5e-324, -5e-324} {
		check.Close(t, "low storage", check.Must(LowStorage{P: 2, Time: -1, X: []float64{0, field}}.Solve(t.Context())).M[1], math.Copysign(m, field), 1e-13)
		check.Close(t, "high storage", check.Must(HighStorage{P: 2, Time: 2, Z: field}.Solve(t.Context())).M, math.Copysign(m, field), 1e-13)
	}
}

// The equilibrium maximizes the pressure over m, and finite N sums over fewer than N² values of m.
func TestLowStorageOverFullDomain(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		const n = 200
		l := LowStorage{
			P:    rapid.SampledFrom([]int{2, 3, 4, 5, 64}).Draw(t, "p"),
			Time: rapid.OneOf(rapid.Float64Range(-4, 4), rapid.SampledFrom([]float64{-1e12, -0.5, 1e-300, 1e3})).Draw(t, "t"),
			X:    rapid.SliceOfN(rapid.Float64Range(-3, 3), 1, 2).Draw(t, "x"),
		}
		limit := check.Must(l.Solve(t.Context()))
		finite := check.Must(FiniteStorage{P: l.P, Patterns: newBalancedPatterns(len(l.X), n), Time: l.Time, X: l.X}.Solve(t.Context()))
		if gap := finite.Pressure - limit.Pressure; !(math.Abs(gap) < 2*math.Log(n)/n) || !(limit.Residual < 1e-10*(1+math.Abs(l.Time))) {
			t.Fatalf("%+v, but N = %d has the pressure %v", limit, n, finite.Pressure)
		}
	})
}

func TestHighStorageSolvesItsEquations(t *testing.T) {
	for _, p := range []int{2, 3, 4} {
		field := func(at []float64) []float64 {
			s := check.Must(HighStorage{P: p, Alpha: 0.1, Beta: 1.2, X: at[0], Y: at[1], Z: at[2], Time: at[3]}.Solve(t.Context()))
			g := math.Pow(s.M, float64(p)) - math.Pow(s.Q, float64(p)/2)*s.Conjugate
			return []float64{s.Q, s.Conjugate, -s.M, g, 2*s.Pressure - at[0]}
		}
		at := []float64{0.3, 0.5, 0.4, 1.3}
		u := field(at)
		for axis := range 3 {
			check.Relative(t, "eq. (83)", partial(field, at, axis, 3, 1, 1e-3), -partial(field, at, 3, axis, 1, 1e-3), 1e-7)
		}
		check.Relative(t, "∂ₜS", partial(field, at, 4, 3, 1, 1e-3), u[3], 1e-8)
	}
}

func TestHighStorageAtThePhysicalPoint(t *testing.T) {
	for _, p := range []int{2, 3, 6} {
		for _, temperature := range []float64{0.01, 0.2, 0.5} {
			loads := check.Must(Boundaries{P: p, T: temperature}.Solve())
			below := Memory{P: p, Alpha: 0.99 * loads.Global, T: temperature}
			above := Memory{P: p, Alpha: 1.01 * loads.Global, T: temperature, Branch: Glass}
			ergodic, err := Memory{P: p, Alpha: above.Alpha, T: temperature, Branch: Ergodic}.Solve()
			if err == nil && check.Must(check.Must(newModel(p, Distinct)).Competitor(above.Alpha, temperature)) == ergodic.FreeEnergy {
				above.Branch = Ergodic
			}
			for _, memory := range []Memory{below, above} {
				got := check.Must(HighStorage{P: p, Alpha: memory.Alpha, Beta: 1 / temperature, Time: 1 / temperature}.Solve(t.Context()))
				expected := check.Must(memory.Solve())
				check.Close(t, "m", got.M, expected.M, 1e-11)
				check.Close(t, "q", got.Q, expected.Q, 1e-11)
				check.Close(t, "p̄", got.Conjugate, expected.Conjugate, 1e-10)
				check.Close(t, "pressure", got.Pressure, expected.Pressure, 1e-11)
			}
		}
	}
}

// Each answer is the implicit solution, eqs. (90) to (93).
func TestHighStorageOverFullDomain(t *testing.T) {
	if testing.Short() {
		t.Skip("a hundred searches")
	}
	check.Property(t, func(t *rapid.T) {
		size := rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(0, 3), rapid.Map(rapid.IntRange(0, 300), func(i int) float64 { return float64(i) / 10 }))
		h := HighStorage{
			P: rapid.SampledFrom([]int{2, 3, 4, 7, 64}).Draw(t, "p"), Alpha: size.Draw(t, "α"), Beta: size.Draw(t, "t₀"),
			Time: size.Draw(t, "t"), X: size.Draw(t, "x"), Y: size.Draw(t, "y"), Z: rapid.Float64Range(-3, 3).Draw(t, "z"),
		}
		s, err := h.Solve(context.Background())
		if h.P == 2 && h.Alpha > 0 && h.Beta >= 1+h.Y+h.Time && errors.Is(err, assocmem.ErrNoSolution) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		p := float64(h.P)
		expected := check.Must(quad.Field{
			Mean: (h.Z + h.Time*p*math.Pow(s.M, p-1)) / 2,
			Std:  math.Sqrt(h.X + h.Time*p/2*math.Pow(s.Q, p/2-1)*s.Conjugate),
		}.Solve())
		y := h.Y + h.Time*math.Pow(s.Q, p/2)
		conjugate := h.Alpha * y
		if h.P == 2 && h.Alpha > 0 {
			conjugate /= (1 + y - h.Beta) * (1 + y - h.Beta)
		}
		check.Close(t, "m", s.M, expected.Tanh, 1e-9)
		check.Close(t, "q", s.Q, expected.Tanh2, 1e-9)
		check.Close(t, "p̄", s.Conjugate, conjugate, 1e-8)
	})
}

func TestSpaceTimeRejectsBadInput(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	nan := math.NaN()
	for expected, problems := range map[error][]LowStorage{
		assocmem.ErrInput:    {{}, {P: 2}, {P: 2, X: []float64{nan}}, {P: 2, X: []float64{0}, Time: math.Inf(-1)}},
		assocmem.ErrTooLarge: {{P: 2, X: make([]float64, 13)}},
		context.Canceled:     {{P: 2, X: make([]float64, 12)}},
	} {
		for _, l := range problems {
			if _, err := l.Solve(cancelled); !errors.Is(err, expected) {
				t.Errorf("%+v: error %v, expected %v", l, err, expected)
			}
		}
	}
	for expected, problems := range map[error][]HighStorage{
		assocmem.ErrInput:      {{}, {P: 2, X: -1}, {P: 2, Z: nan}, {P: 3, Time: -1}},
		assocmem.ErrTooLarge:   {{P: 3, Time: 1e12}},
		assocmem.ErrNoSolution: {{P: 2, Alpha: 0.1, Beta: 2}},
		context.Canceled:       {{P: 3}},
	} {
		for _, h := range problems {
			if _, err := h.Solve(cancelled); !errors.Is(err, expected) {
				t.Errorf("%+v: error %v, expected %v", h, err, expected)
			}
		}
	}
}

func BenchmarkLowStorage(b *testing.B) {
	for b.Loop() {
		check.Must(LowStorage{P: 3, Time: -1, X: []float64{0.1, 0.2, 0}}.Solve(b.Context()))
	}
}

func BenchmarkHighStorage(b *testing.B) {
	for b.Loop() {
		check.Must(HighStorage{P: 4, Alpha: 0.2, Beta: 3, Time: 3, X: 0.1}.Solve(b.Context()))
	}
}
