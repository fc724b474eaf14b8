package dam_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

func readRule(row check.Row) dam.Rule {
	first, second := row.Float("param1"), row.Int("param2")
	return map[string]dam.Rule{
		"dreaming":     dam.Dreaming{Time: first},
		"biased":       dam.Biased{Mean: first, FixedActivity: second == 1},
		"supervised":   dam.Examples{Quality: first, Count: second},
		"unsupervised": dam.Examples{Quality: first, Count: second, Unsupervised: true},
		"diluted":      dam.Diluted{Fraction: first},
		"clipped":      dam.Clipped{},
	}[row.Text("model")]
}

// withFilters returns the rule and, if it is spectral, the same rule as a filter.
func withFilters(rule dam.Rule) []dam.Rule {
	if d, ok := rule.(dam.Dreaming); ok {
		return []dam.Rule{rule, dam.Spectral{Filter: func(c float64) float64 { return (1 + d.Time) / (1 + d.Time*c) }}}
	}
	return []dam.Rule{rule}
}

func TestRulesMatchTheReference(t *testing.T) {
	for _, row := range check.Table(t, "rules_rs.csv") {
		for _, rule := range withFilters(readRule(row)) {
			memory := dam.Memory{P: row.Int("p"), Alpha: row.Float("alpha"), T: row.Float("T"), Rule: rule}
			s, name := answer(t, memory), fmt.Sprintf("%#v: ", memory)
			check.Close(t, name+"M", s.M, row.Float("m"), 1e-11)
			check.Close(t, name+"Q", s.Q, row.Float("q"), 1e-11)
			check.Close(t, name+"FreeEnergy", s.FreeEnergy, row.Float("free_energy"), 1e-11)
			check.Close(t, name+"Residual", s.Residual, 0, 1e-12)
		}
	}
	for _, row := range check.Table(t, "rules_capacity.csv") {
		for _, rule := range withFilters(readRule(row)) {
			b := dam.Boundaries{P: row.Int("p"), T: row.Float("T"), Rule: rule}
			check.Close(t, fmt.Sprintf("%#v", b), answer(t, b).Retrieval, row.Float("alpha_c"), 1e-11)
		}
	}
}

// These rules reach the Hebb rule through the general solver, which shares no equation with the specialised one.
func TestNeutralRulesAreTheHebbRule(t *testing.T) {
	for _, c := range []struct {
		p    int
		rule dam.Rule
	}{
		{2, dam.Diluted{Fraction: 1}}, {2, dam.Biased{FixedActivity: true}}, {2, dam.Examples{Quality: 1, Count: 4, Unsupervised: true}},
		{2, dam.Examples{Quality: 1, Count: 1}}, {2, dam.Spectral{Filter: func(float64) float64 { return 1 }}},
		{3, dam.Diluted{Fraction: 1}}, {10, dam.Examples{Quality: 1, Count: 3}},
	} {
		for _, temperature := range []float64{0, 0.01, 0.5, 1.3} {
			got, expected := answer(t, dam.Boundaries{P: c.p, T: temperature, Rule: c.rule}), answer(t, dam.Boundaries{P: c.p, T: temperature})
			if !floats.EqualApprox(listLoads(got), listLoads(expected), 1e-11) {
				t.Errorf("%#v at T = %v: %+v, expected %+v", c.rule, temperature, got, expected)
			}
			for _, alpha := range []float64{0, 0.03, 0.12, 2} {
				for _, branch := range branches {
					memory := dam.Memory{P: c.p, Alpha: alpha, T: temperature, Branch: branch}
					expected, errHebb := memory.Solve()
					memory.Rule = c.rule
					got, err := memory.Solve()
					if errHebb == nil && expected.Replicon < 0 && branch == dam.Ergodic && err != nil {
						continue // Beyond the edge of a filter's spectrum.
					}
					if (err == nil) != (errHebb == nil) || got.Trusted != expected.Trusted {
						t.Fatalf("%#v: %+v and %v, expected %+v and %v", memory, got, err, expected, errHebb)
					}
					sameState(t, got, expected, 1e-9)
				}
			}
		}
	}
}

func listLoads(l dam.Loads) []float64 {
	return []float64{l.Retrieval, l.Global, l.AT, l.Glass, l.Kauzmann, l.FirstSpinodal, l.GlassEnd}
}

func TestDenseDilutionScalesEveryLine(t *testing.T) {
	for rule, factor := range map[dam.Rule]float64{dam.Diluted{Fraction: 0.2}: 0.2, dam.Clipped{}: 2 / math.Pi} {
		expected := listLoads(answer(t, dam.Boundaries{P: 4, T: 0.1}))
		floats.Scale(factor, expected)
		if got := listLoads(answer(t, dam.Boundaries{P: 4, T: 0.1, Rule: rule})); !floats.EqualApprox(got, expected, 1e-11) {
			t.Errorf("%#v: %v, expected %v", rule, got, expected)
		}
	}
}

var inverseRootFilter = dam.Spectral{Filter: func(c float64) float64 { return 1 / math.Sqrt(c) }}

// The values are those that simulations of N = 2000 confirm.
func TestRulesOutsideTheReference(t *testing.T) {
	for _, c := range []struct {
		rule                     dam.Rule
		alpha, t, m, energy, tol float64
	}{
		{dam.PseudoInverse{}, 0.2, 0.38, 0.9575, -0.3684, 5e-5},
		{inverseRootFilter, 0.15, 0.35, 0.9732, -0.4368, 5e-5},
		{dam.Noisy{Variance: 0.1}, 0.025, 0.4, 0.930, -0.4700, 5e-4},
		{dam.Examples{Quality: 0.3, Count: 101, Unsupervised: true}, 0.025, 0.3, 0.940, -0.4406, 5e-4},
	} {
		s := answer(t, dam.Memory{P: 2, Alpha: c.alpha, T: c.t, Rule: c.rule})
		check.Close(t, "M", s.M, c.m, c.tol)
		check.Close(t, "Energy", s.Energy, c.energy, c.tol)
	}
	check.Close(t, "soft constraint", answer(t, dam.Memory{P: 2, Alpha: 0.03, T: 0.35, Rule: dam.Biased{Mean: 0.6, Stiffness: 5}}).M, 0.958, 5e-4)
	check.Close(t, "fixed activity", answer(t, dam.Boundaries{P: 2, Rule: dam.Biased{Mean: -0.93, FixedActivity: true}}).Retrieval, 0.1809, 5e-5)
}

func TestSpectralTraps(t *testing.T) {
	for time, capacity := range map[float64]float64{1000: 1.06814, 1e8: 1.06782} {
		check.Close(t, "capacity", answer(t, dam.Boundaries{P: 2, Rule: dam.Dreaming{Time: time}}).Retrieval, capacity, 5e-6)
	}
	for time := 300.0; time < 1000; time *= 1.002 { // The signal decreases by orders of magnitude near α = 1.
		check.Close(t, "M", answer(t, dam.Memory{P: 2, Alpha: 1, Rule: dam.Dreaming{Time: time}}).M, 1, 1e-4)
	}
	loads := answer(t, dam.Boundaries{P: 2, Rule: dam.PseudoInverse{}})
	check.Close(t, "capacity of the projector", loads.Retrieval, 1, 1e-14)
	check.Close(t, "end of its glass", loads.GlassEnd, 1-2/math.Pi, 1e-11)
	if s := answer(t, dam.Memory{P: 2, Alpha: 0.999, Rule: dam.PseudoInverse{}}); s.M != 1 || !s.Trusted {
		t.Errorf("the projector at T = 0: %+v", s)
	}
	s := answer(t, dam.Memory{P: 2, Alpha: 0.4, T: 0.2, Rule: dam.PseudoInverse{}})
	check.Close(t, "q of the projector", s.Q, s.M*s.M, 1e-14)

	const alpha = 0.3
	k := 1 + math.Sqrt(alpha) + alpha
	for _, rule := range withFilters(dam.Dreaming{Time: 1}) {
		check.Close(t, "end of the glass", answer(t, dam.Boundaries{P: 2, T: 2 / (k * (1 + k/(1+math.Sqrt(alpha)))), Rule: rule}).GlassEnd, alpha, 1e-10)
	}
}

// At α = ½ the projector is the random orthogonal model. It has no glass branch, and freezes just
// above the temperature at which the entropy of its ergodic state vanishes.
func TestProjectorFreezesDiscontinuously(t *testing.T) {
	ergodic := func(temperature float64) dam.State {
		return answer(t, dam.Memory{P: 2, Alpha: 0.5, T: temperature, Branch: dam.Ergodic, Rule: dam.PseudoInverse{}})
	}
	zero := check.Must(roots.Find(func(temperature float64) float64 { return ergodic(temperature).Entropy }, 0.001, 1))
	lines := finished(t, dam.Lines{P: 2, Rule: dam.PseudoInverse{}, Points: 2, MaxAlpha: 0.5})
	kauzmann := lines.Kauzmann.Ts[1]
	if !(kauzmann > zero && kauzmann < 1.01*zero) || lines.Glass.Ts[1] != 0 || ergodic(kauzmann*(1-1e-8)).Trusted || !ergodic(kauzmann*(1+1e-8)).Trusted {
		t.Errorf("the entropy vanishes at T = %v, and the lines are %+v", zero, lines)
	}
}

func TestExampleTraps(t *testing.T) {
	few := dam.Examples{Quality: 0.5, Count: 7}
	loads := answer(t, dam.Boundaries{P: 2, Rule: few})
	check.Close(t, "first maximum", loads.FirstSpinodal, 0.0065, 5e-5)
	check.Close(t, "second maximum", loads.Retrieval, 0.0177, 5e-5)
	before, after := answer(t, dam.Memory{P: 2, Alpha: loads.FirstSpinodal, Rule: few}), answer(t, dam.Memory{P: 2, Alpha: loads.FirstSpinodal * (1 + 1e-9), Rule: few})
	if after.M > before.M-0.01 || after.M < 0.5 {
		t.Errorf("m goes from %v to %v at the first maximum", before.M, after.M)
	}

	// With M = 2, a fraction (1 − r²)/2 has no signal, and the branch starts with C = 1 and σ > 0.
	even := dam.Examples{Quality: 0.8, Count: 2}
	start, next := answer(t, dam.Memory{P: 2, Rule: even}), answer(t, dam.Memory{P: 2, Alpha: 1e-16, Rule: even})
	check.Close(t, "limit α → 0", start.FreeEnergy, next.FreeEnergy, 1e-7)
	if start.Trusted || !(start.Energy < -0.82/2-0.01) {
		t.Errorf("α = 0 with an even count: %+v", start)
	}

	// Three examples of low quality form a mixture state, which is unstable above T ≈ 0.46.
	mixture := dam.Examples{Quality: 1e-6, Count: 3, Unsupervised: true}
	limit := answer(t, dam.MixtureTransitions{P: 2, Size: 3}).Stability
	for _, factor := range []float64{0.999, 1.001} {
		if s := answer(t, dam.Memory{P: 2, T: factor * limit, Rule: mixture}); s.Trusted != (factor < 1) {
			t.Errorf("at %v times the limit of stability: %+v", factor, s)
		}
	}
}

func TestBiasTraps(t *testing.T) {
	free := dam.Biased{Mean: 0.6}
	if s := answer(t, dam.Memory{P: 2, T: 0.36, Rule: free}); !s.Trusted {
		t.Errorf("below C = 1: %+v", s)
	}
	if s, err := (dam.Memory{P: 2, T: 0.38, Rule: free}).Solve(); !errors.Is(err, assocmem.ErrNoSolution) {
		t.Errorf("beyond C = 1: %+v, error %v", s, err)
	}
	fixed := dam.Memory{P: 2, Alpha: 1e-4, T: 1e-3, Rule: dam.Biased{Mean: 0.6, FixedActivity: true}}
	check.Close(t, "m where both tails underflow", answer(t, fixed).M, 1, 1e-15)
	fixed.T, fixed.Branch = 1e6, dam.Glass
	check.Close(t, "q at a high temperature", answer(t, fixed).Q, 0.36, 1e-12)
	fixed.Branch = dam.Ergodic
	if _, err := fixed.Solve(); !errors.Is(err, assocmem.ErrNoSolution) {
		t.Errorf("q = 0 with fixed activity: error %v", err)
	}
}

func drawRule(t *rapid.T) (p int, rule dam.Rule) {
	fraction := float64(rapid.IntRange(1, 99).Draw(t, "parameter")) / 100
	rules := []dam.Rule{
		dam.Examples{Quality: fraction, Count: rapid.IntRange(1, 12).Draw(t, "count"), Unsupervised: rapid.Bool().Draw(t, "unsupervised")},
		dam.Diluted{Fraction: fraction}, dam.Clipped{}, dam.Noisy{Variance: fraction}, dam.Dreaming{Time: math.Pow(1e5, fraction) / 10}, dam.PseudoInverse{},
		dam.Biased{Mean: 2*fraction - 1}, dam.Biased{Mean: fraction, FixedActivity: true}, dam.Biased{Mean: fraction, Stiffness: 2},
	}
	index := rapid.IntRange(0, len(rules)-1).Draw(t, "rule")
	if index < 3 {
		return rapid.IntRange(2, 5).Draw(t, "p"), rules[index]
	}
	return 2, rules[index]
}

// The entropy is −∂F/∂T only if F is stationary, so this checks the equations against the free energy.
func TestRuleStatesAreThermodynamicallyConsistent(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		p, rule := drawRule(t)
		temperature := float64(rapid.IntRange(2, 120).Draw(t, "T")) / 100
		loads := answer(t, dam.Boundaries{P: p, T: temperature, Rule: rule})
		for _, alpha := range []float64{0.3 * loads.Retrieval, 0.8 * loads.Retrieval, 0.2} {
			for _, branch := range branches {
				const step = 1e-6
				memory := dam.Memory{P: p, Alpha: alpha, T: temperature, Branch: branch, Rule: rule}
				s, err := memory.Solve()
				if err != nil && (!errors.Is(err, assocmem.ErrNoSolution) || branch == dam.Retrieval && alpha < loads.Retrieval) {
					t.Fatalf("%#v: %v", memory, err)
				}
				memory.T += step
				above, errAbove := memory.Solve()
				if err == nil && errAbove == nil {
					check.Close(t, "Residual", s.Residual, 0, 1e-10)
					check.Close(t, fmt.Sprintf("%#v: Entropy", memory), (s.Entropy+above.Entropy)/2, (s.FreeEnergy-above.FreeEnergy)/step, 1e-6)
					check.Close(t, "FreeEnergy", s.FreeEnergy, s.Energy-temperature*s.Entropy, 1e-12)
				}
			}
		}
	})
}

func TestRuleRetrievesAtItsCapacity(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 7))
	for range 300 {
		memory := dam.Memory{P: 2, T: random.Float64() * random.Float64(), Rule: dam.Diluted{Fraction: 1}}
		capacity := answer(t, dam.Boundaries{P: 2, T: memory.T, Rule: memory.Rule}).Retrieval
		for _, distance := range []float64{0, math.Pow(10, -8-8*random.Float64())} {
			memory.Alpha = capacity * (1 - distance)
			check.Close(t, "Residual", answer(t, memory).Residual, 0, 1e-11)
		}
	}
}

func newRuleDiagram(t failer, p int, rule dam.Rule, size int) dam.PhaseDiagram {
	capacity := answer(t, dam.Boundaries{P: p, Rule: rule}).Retrieval
	return dam.PhaseDiagram{P: p, Rule: rule, Alphas: floats.Span(make([]float64, size), 0, 1.3*capacity), Ts: floats.Span(make([]float64, size), 0, 1.2)}
}

func TestRuleDiagramsAgreeWithMemoryAndLines(t *testing.T) {
	for _, c := range []struct {
		p    int
		rule dam.Rule
	}{
		{2, dam.Dreaming{Time: 10}}, {2, dam.PseudoInverse{}}, {2, inverseRootFilter}, {2, dam.Biased{Mean: 0.56}}, {2, dam.Biased{Mean: 0.6, FixedActivity: true}},
		{2, dam.Examples{Quality: 0.5, Count: 7}}, {2, dam.Noisy{Variance: 0.1}}, {3, dam.Examples{Quality: 0.8, Count: 4, Unsupervised: true}},
	} {
		problem := newRuleDiagram(t, c.p, c.rule, 70)
		d := finished(t, problem)
		for j := range problem.Ts {
			for i := range problem.Alphas {
				if (i+7*j)%131 == 0 || j%12 == 0 && i > 0 && d.Phase(i, j) != d.Phase(i-1, j) {
					checkCell(t, problem, d, i, j)
				}
			}
		}
		problem.Workers = 1
		other := finished(t, problem)
		for i := range problem.Alphas {
			if d.Z(i, 9) != other.Z(i, 9) {
				t.Fatalf("%#v: the diagram depends on Workers", c.rule)
			}
		}

		lines := finished(t, dam.Lines{P: c.p, Rule: c.rule, Points: 4})
		for k, curve := range []dam.Curve{lines.Retrieval, lines.Global, lines.AT} {
			alpha, temperature := curve.XY(2)
			check.Close(t, fmt.Sprintf("%#v: line %d", c.rule, k), alpha, listLoads(answer(t, dam.Boundaries{P: c.p, T: temperature, Rule: c.rule}))[k], 1e-11)
		}
	}
}

func TestRuleDiagramsSurviveJSON(t *testing.T) {
	for _, rule := range []dam.Rule{dam.Dreaming{Time: 3}, dam.Clipped{}, dam.Biased{Mean: 0.3, FixedActivity: true}, inverseRootFilter, &dam.Noisy{Variance: 0.1}} {
		d := finished(t, newRuleDiagram(t, 2, rule, 4))
		decoded := check.JSON(t, d)
		for k := range 16 {
			if i, j := k/4, k%4; !reflect.DeepEqual(d.At(i, j), decoded.At(i, j)) || d.Phase(i, j) != decoded.Phase(i, j) {
				t.Errorf("%#v: cell (%d, %d) is %+v, expected %+v", rule, i, j, decoded.At(i, j), d.At(i, j))
			}
		}
	}
}

// fixedTheory is a user's rule.
type fixedTheory struct {
	dam.Clipped
	theory dam.Theory
}

func (f fixedTheory) Theory(int) (dam.Theory, error) { return f.theory, nil }

func TestRulesRejectBadInput(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		p    int
		rule dam.Rule
	}{
		{3, dam.Dreaming{}}, {3, dam.PseudoInverse{}}, {3, inverseRootFilter}, {3, dam.Biased{}}, {3, dam.Noisy{}},
		{2, dam.Dreaming{Time: -1}}, {2, dam.Dreaming{Time: math.Inf(1)}}, {2, dam.Spectral{}}, {2, dam.Spectral{Filter: func(float64) float64 { return nan }}},
		{2, dam.Biased{Mean: 1}}, {2, dam.Biased{FixedActivity: true, Stiffness: 1}}, {2, dam.Examples{Quality: 0.5}}, {2, dam.Examples{Count: 3}},
		{2, dam.Diluted{}}, {2, dam.Diluted{Fraction: nan}}, {2, dam.Noisy{Variance: -1}},
	} {
		_, errTheory := dam.Memory{P: c.p, Alpha: 0.01, Rule: c.rule}.Solve()
		_, errCouplings := c.rule.Couplings(t.Context(), c.p, mat.NewDense(1, 3, []float64{1, -1, 1}), rand.New(rand.NewPCG(1, 1)))
		if !errors.Is(errTheory, assocmem.ErrInput) || !errors.Is(errCouplings, assocmem.ErrInput) {
			t.Errorf("%#v at p = %d: errors %v and %v", c.rule, c.p, errTheory, errCouplings)
		}
	}
	nanKernel := func(float64) (func(float64) dam.KernelTerms, error) {
		return func(float64) dam.KernelTerms { return dam.KernelTerms{Signal: 1, Slope: nan} }, nil
	}
	for _, memory := range []dam.Memory{
		{P: 3, Indices: dam.Repeated, Rule: dam.Clipped{}}, {P: 2, Rule: (*dam.Clipped)(nil)},
		{P: 2, Rule: fixedTheory{theory: dam.Theory{Classes: []dam.Class{{Weight: 1, Entry: 2}}}}},
		{P: 2, Rule: fixedTheory{theory: dam.Theory{NoisePerLoad: -1}}}, {P: 3, Rule: fixedTheory{theory: dam.Theory{Kernel: dam.HebbKernel()}}},
		{P: 2, Rule: fixedTheory{theory: dam.Theory{Kernel: nanKernel}}},
		{P: 2, Rule: fixedTheory{theory: dam.Theory{Kernel: func(float64) (func(float64) dam.KernelTerms, error) { return nil, nil }}}},
	} {
		if _, err := memory.Solve(); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%#v: error %v", memory, err)
		}
	}
}

func BenchmarkRuleDiagram(b *testing.B) {
	for _, rule := range []dam.Rule{nil, dam.Dreaming{Time: 10}, inverseRootFilter, dam.Biased{Mean: 0.6, FixedActivity: true}, dam.Examples{Quality: 0.4, Count: 30}} {
		problem := newRuleDiagram(b, 2, rule, 200)
		problem.Workers = 1
		b.Run(fmt.Sprintf("%T", rule), func(b *testing.B) {
			for b.Loop() {
				finished(b, problem)
			}
		})
	}
}
