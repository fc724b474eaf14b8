package replica_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

func findLargestRoot(p int, t float64) replica.State {
	roots := check.Must(replica.PSpinRS{P: p, T: t}.Roots())
	return roots[len(roots)-1]
}

func TestPSpinRSTable(t *testing.T) {
	for _, row := range check.Table(t, "glass_rs.csv") {
		actual := findLargestRoot(row.Int("p"), 1/row.Float("beta"))
		check.Close(t, "Q", actual.Q, row.Float("q"), 1e-12)
		check.Close(t, "Pressure", actual.Pressure, row.Float("pressure"), 1e-12)
	}
}

func TestTransitionsTable(t *testing.T) {
	for _, row := range check.Table(t, "glass_critical.csv") {
		p := row.Int("p")
		actual := check.Must(replica.Transitions{P: p}.Solve())
		for column, value := range map[string]float64{
			"T_shock": actual.Spinodal, "T_rs_cross": actual.Crossing, "T_dynamic": actual.Dynamic, "T_kauzmann": actual.Kauzmann, "T_gardner": actual.Gardner,
		} {
			if row.Text(column) != "" {
				check.Close(t, column, value, row.Float(column), 1e-13)
			}
		}
		if p > 2 {
			check.Close(t, "q at the spinodal", findLargestRoot(p, actual.Spinodal).Q, row.Float("q_shock"), 1e-7)
		}
	}
	if actual := check.Must(replica.Transitions{P: 2}.Solve()); actual != (replica.Temperatures{1, 1, 1, 1, 1}) {
		t.Errorf("P = 2 gives %v", actual)
	}
}

func TestPSpin1RSBValues(t *testing.T) {
	actual := check.Must(replica.PSpin1RSB{P: 3, T: 0.5}.Solve())
	check.Close(t, "Q", actual.Q, 0.8931014271, 1e-10)
	check.Close(t, "Theta", actual.Theta, 0.7099479483, 1e-10)
	check.Close(t, "Pressure", actual.Pressure, 1.646272284, 1e-9)
	// As P grows the model tends to the random energy model.
	for p, expected := range map[int]float64{3: -0.813534964, 4: -0.825470542, 64: -math.Sqrt(math.Ln2)} {
		ground := check.Must(replica.PSpin1RSB{P: p}.Solve())
		check.Close(t, "Energy", ground.Energy, expected, 1e-9)
		check.Close(t, "FreeEnergy", ground.FreeEnergy, ground.Energy, 1e-12)
	}
	check.Close(t, "Kauzmann", check.Must(replica.Transitions{P: 64}.Solve()).Kauzmann, 0.5/math.Sqrt(math.Ln2), 1e-13)
}

// The overlap u(t, x) at t = 1/T², in a random field of variance x, obeys ∂u/∂t = ½ ∂uᵖ/∂x.
func TestOverlapObeysTheBurgersEquation(t *testing.T) {
	for _, p := range []float64{2, 3, 4, 7} {
		law := check.Must(replica.PSpinRS{P: int(p), T: 1}.Law())
		u := func(time, x float64) float64 {
			law.T, law.X = time, x
			return check.Must(law.Solve()).U
		}
		const time, h = 25.0, 1e-3
		flux := func(x float64) float64 { return (math.Pow(u(time, x+h), p) - math.Pow(u(time, x-h), p)) / (4 * h) }
		check.Relative(t, "∂u/∂t", (u(time+h, 2)-u(time-h, 2))/(2*h), flux(2), 1e-7)
		q := func(time float64) float64 { return findLargestRoot(int(p), 1/math.Sqrt(time)).Q }
		check.Relative(t, "∂q/∂t", (q(time+h)-q(time-h))/(2*h), flux(0), 1e-7)
	}
}

func TestLawHoldsTheRoots(t *testing.T) {
	for _, p := range []int{2, 3, 4, 20} {
		for _, temperature := range []float64{0.01, 0.13, 0.36, 0.47, 0.99, 2} {
			problem := replica.PSpinRS{P: p, T: temperature}
			law, roots := check.Must(problem.Law()), check.Must(problem.Roots())
			check.Close(t, "selected", check.Must(law.Solve()).U, check.Must(problem.Solve()).Q, 1e-12)
			lines := check.Must(law.Characteristics())
			if p == 2 && len(lines) < len(roots) { // Then q = 0 only touches x = 0.
				roots = roots[1:]
			}
			if len(lines) != len(roots) {
				t.Fatalf("%+v has the roots %+v and the characteristics %+v", problem, roots, lines)
			}
			for i, root := range roots {
				check.Close(t, "root", lines[i].U, root.Q, 1e-12)
			}
		}
	}
	if _, err := (replica.PSpinRS{P: 3}).Law(); !errors.Is(err, assocmem.ErrInput) {
		t.Errorf("T = 0 gives %v", err)
	}
}

func drawPSpin(t *rapid.T) (int, float64) {
	p := rapid.OneOf(rapid.IntRange(2, 8), rapid.SampledFrom([]int{20, 64, 1000})).Draw(t, "p")
	edges := rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 5e-324, 1e-300, 1e-12, 1, 1 - 1e-15, 1e300})
	usual := rapid.Map(rapid.IntRange(1, 1200), func(k int) float64 { return float64(k) / 1000 })
	return p, rapid.OneOf(edges, usual, usual).Draw(t, "T")
}

func checkNoNaN(t check.T, s replica.State) {
	t.Helper()
	if slices.ContainsFunc([]float64{s.Pressure, s.FreeEnergy, s.Energy, s.Entropy, s.Replicon}, math.IsNaN) || !(s.Q >= 0 && s.Q <= 1 && s.Residual < 1e-12) {
		t.Errorf("state %+v", s)
	}
}

func TestPSpinRSEverywhere(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		p, temperature := drawPSpin(t)
		problem, critical := replica.PSpinRS{P: p, T: temperature}, check.Must(replica.Transitions{P: p}.Solve())
		roots, selected := check.Must(problem.Roots()), check.Must(problem.Solve())
		expected := 1
		if temperature < critical.Spinodal {
			if expected = 3; p == 2 || temperature == 0 {
				expected = 2
			}
		}
		if len(roots) != expected || (selected.Q > 0) != (temperature < critical.Crossing) || selected.Equilibrium != (temperature >= critical.Kauzmann) {
			t.Fatalf("roots %+v, selected %+v", roots, selected)
		}
		for i, root := range roots {
			checkNoNaN(t, root)
			if i > 0 && (root.Replicon > 1e-14 || root.Q < roots[i-1].Q) || root.FreeEnergy > selected.FreeEnergy+1e-14 {
				t.Errorf("root %+v beside the selected %+v", root, selected)
			}
			if temperature < 1e-3 || temperature > 2 {
				continue
			}
			n, q, beta2 := float64(p), root.Q, 1/(temperature*temperature)
			m := fieldAt(0, beta2*n/2*math.Pow(q, n-1))
			check.Close(t, "Q", m.Tanh2, q, 1e-15*n*10)
			check.Close(t, "Pressure", root.Pressure, m.Log2Cosh+beta2/4*(1-n*math.Pow(q, n-1)+(n-1)*math.Pow(q, n)), 1e-10)
			check.Close(t, "Replicon", root.Replicon, 1-beta2*n*(n-1)/2*math.Pow(q, n-2)*m.Sech4, 1e-10)
			check.Close(t, "Entropy", root.Entropy, root.Pressure+root.Energy/temperature, 1e-10)
		}
	})
}

func TestPSpin1RSBEverywhere(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		p, temperature := drawPSpin(t)
		actual, err := replica.PSpin1RSB{P: p, T: temperature}.Solve()
		if p == 2 && temperature < 1 {
			if !errors.Is(err, assocmem.ErrNoSolution) {
				t.Errorf("error %v", err)
			}
			return
		}
		critical, symmetric := check.Must(replica.Transitions{P: p}.Solve()), check.Must(replica.PSpinRS{P: p, T: temperature}.Solve())
		checkNoNaN(t, check.Must(actual, err).State)
		split := temperature < critical.Dynamic
		if (actual.Q > 0) != split || (actual.Theta < 1) != (temperature < critical.Kauzmann) || (actual.Complexity > 0) != (split && actual.Theta == 1) ||
			actual.Equilibrium != (temperature >= critical.Gardner) || actual.FreeEnergy < symmetric.FreeEnergy {
			t.Errorf("actual %+v with %+v", actual, critical)
		}
	})
}

func TestPSpinEntropyIsTheSlopeOfTheFreeEnergy(t *testing.T) {
	for _, p := range []int{3, 5, 64} {
		for _, state := range []func(float64) replica.State{
			func(t float64) replica.State { return check.Must(replica.PSpinRS{P: p, T: t}.Solve()) },
			func(t float64) replica.State { return check.Must(replica.PSpin1RSB{P: p, T: t}.Solve()).State },
		} {
			const h = 1e-6
			for _, temperature := range []float64{0.002, 0.03, 0.4, 0.66, 2} {
				slope := (state(temperature+h).FreeEnergy - state(temperature-h).FreeEnergy) / (2 * h)
				check.Close(t, "Entropy", state(temperature).Entropy, -slope, 1e-7)
			}
			for _, temperature := range []float64{1e-15, 1e-19, 1e-300} {
				check.Close(t, "Entropy near T = 0", state(temperature).Entropy, state(0).Entropy, 1e-13)
				check.Close(t, "Energy near T = 0", state(temperature).Energy, state(0).Energy, 1e-13)
			}
		}
	}
	check.Close(t, "Entropy of the SK model", check.Must(replica.PSpinRS{P: 2}.Solve()).Entropy, -1/(2*math.Pi), 1e-15)
}

func TestPSpinAtTheLeastTemperature(t *testing.T) {
	for _, root := range check.Must(replica.PSpinRS{P: 64, T: 5e-324}.Roots()) {
		checkNoNaN(t, root)
	}
}

func TestPSpinRefusesBadInput(t *testing.T) {
	for problem, expected := range map[replica.PSpinRS]error{
		{}: assocmem.ErrInput, {P: 1, T: 1}: assocmem.ErrInput, {P: 1001, T: 1}: assocmem.ErrTooLarge,
		{P: 3, T: -1}: assocmem.ErrInput, {P: 3, T: math.NaN()}: assocmem.ErrInput, {P: 3, T: math.Inf(1)}: assocmem.ErrInput,
	} {
		_, selected := problem.Solve()
		_, roots := problem.Roots()
		_, broken := replica.PSpin1RSB(problem).Solve()
		if !errors.Is(selected, expected) || !errors.Is(roots, expected) || !errors.Is(broken, expected) {
			t.Errorf("%+v gives %v; %v; %v", problem, selected, roots, broken)
		}
	}
	if _, err := (replica.Transitions{}).Solve(); !errors.Is(err, assocmem.ErrInput) {
		t.Errorf("the zero Transitions gives %v", err)
	}
}

func BenchmarkPSpinRS(b *testing.B) {
	for b.Loop() {
		check.Must(replica.PSpinRS{P: 3, T: 0.3}.Solve())
	}
}

func BenchmarkPSpin1RSB(b *testing.B) {
	for b.Loop() {
		check.Must(replica.PSpin1RSB{P: 3, T: 0.3}.Solve())
	}
}

func BenchmarkTransitions(b *testing.B) {
	for b.Loop() {
		check.Must(replica.Transitions{P: 3}.Solve())
	}
}
