package glass

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem/internal/check"
)

// The covariance qᵖ is tested through package replica, against reference tables.

func newRepeated(p int) Covariance { return check.Must(New(p, true)) }

// averageNormal averages f over a standard normal variable by the trapezoid rule.
func averageNormal(step, limit float64, f func(z float64) float64) float64 {
	var sum float64
	for k := -math.Floor(limit / step); k*step <= limit; k++ {
		sum += math.Exp(-k*k*step*step/2) * f(k*step)
	}
	return sum * step / math.Sqrt(2*math.Pi)
}

func TestCovarianceIsThatOfGaussianPowers(t *testing.T) {
	const q, h = 0.6, 1e-6
	for p := 2; p <= 9; p++ {
		g, n := newRepeated(p), float64(p)
		mean := averageNormal(0.5, 12, func(x float64) float64 { return math.Pow(x, n) })
		product := averageNormal(0.5, 12, func(x float64) float64 {
			return averageNormal(0.5, 12, func(z float64) float64 { return math.Pow(x*(q*x+0.8*z), n) })
		})
		check.Relative(t, "Value", g.Value(q), (product-mean*mean)/math.Gamma(n+1), 1e-13)
		check.Relative(t, "Slope", g.Slope(q), (g.Value(q+h)-g.Value(q-h))/(2*h), 1e-9)
		check.Relative(t, "Curvature", g.Curvature(q), (g.Slope(q+h)-g.Slope(q-h))/(2*h), 1e-9)
		first, second := g.Chords(q)
		check.Relative(t, "first chord", (1-q)*first, g.Value(1)-g.Value(q), 1e-14)
		check.Relative(t, "second chord", (1-q)*second, first-g.Slope(q), 1e-14)
	}
}

func TestMixtureMatchesItsPolynomial(t *testing.T) {
	g := NewMixture(map[int]float64{2: 0, 3: 0.5, 4: 0.25, 7: 2})
	const a, b = 0.3, 0.8
	check.Relative(t, "Value", g.Value(b), 0.5*b*b*b+0.25*math.Pow(b, 4)+2*math.Pow(b, 7), 1e-15)
	ofValue, ofSlope := g.SecantSlopes(a, b)
	check.Relative(t, "secant of g", ofValue, (g.Value(b)-g.Value(a))/(b-a), 1e-14)
	check.Relative(t, "secant of g′", ofSlope, (g.Slope(b)-g.Slope(a))/(b-a), 1e-14)
	ofValue, ofSlope = g.SecantSlopes(b, b)
	check.Relative(t, "Slope", g.Slope(b), ofValue, 1e-14)
	check.Relative(t, "Curvature", g.Curvature(b), ofSlope, 1e-14)
}

func TestTiltedAgainstDirectSums(t *testing.T) {
	for _, c := range [][2]float64{{0.8, 1}, {1.5, 0.2}, {3, 0.9}, {8, 1}, {30, 0.05}} {
		s, theta := c[0], c[1]
		sum := func(f func(x float64) float64) float64 {
			return averageNormal(0.1/s, 20, func(z float64) float64 { return math.Pow(2*math.Cosh(s*z), theta) * f(s*z) })
		}
		weight, actual := sum(func(float64) float64 { return 1 }), averageTilted(s, theta*s)
		logCosh := sum(func(x float64) float64 { return math.Log(2 * math.Cosh(x)) })
		check.Close(t, "logWeight", actual.logWeight, math.Log(weight), 1e-13)
		check.Close(t, "divergence", actual.divergence, theta*logCosh/weight-math.Log(weight), 1e-13)
		check.Relative(t, "sech2", actual.sech2, s*sum(func(x float64) float64 { return math.Pow(math.Cosh(x), -2) })/weight, 1e-13)
		check.Relative(t, "sech4", actual.sech4, s*sum(func(x float64) float64 { return math.Pow(math.Cosh(x), -4) })/weight, 1e-13)
	}
}

func TestRootsAgainstAScan(t *testing.T) {
	for _, p := range []int{3, 4, 5, 6, 7, 8, 9, 10, 11, 20, 63, 64} {
		g := newRepeated(p)
		r := g.Symmetric()
		var scan []State
		for s := 1e-4; s < 1e3; s *= 1.01 {
			scan = append(scan, g.At(s))
		}
		for k := 50; k < len(scan); k += 10 {
			temperature, expected := (scan[k].T+scan[k-1].T)/2, 1-p%2
			for i := range scan[1:] {
				if (scan[i].T < temperature) != (scan[i+1].T < temperature) {
					expected++
				}
			}
			if g.HasField() && temperature > scan[0].T {
				expected++
			}
			if temperature < scan[len(scan)-1].T {
				expected++
			}
			roots, selected := check.Must(r.Roots(temperature)), check.Must(r.Selected(temperature))
			if len(roots) != expected || (selected.Q > 0) != (temperature < check.Must(r.Crossing())) {
				t.Fatalf("p = %d, T = %v: %d roots, expected %d; selected q = %v", p, temperature, len(roots), expected, selected.Q)
			}
			for _, root := range roots {
				check.Relative(t, "q", averageField(0, g.fieldStd(root.Q)/temperature).Tanh2, root.Q, 1e-12)
				if root.Pressure < selected.Pressure*(1-1e-13) {
					t.Errorf("p = %d: %+v is below the selected %+v", p, root, selected)
				}
			}
		}
	}
}

// Replica symmetry holds for as long as it is locally stable and no small step of breaking,
// to any overlap q₁, lowers the pressure.
func TestKauzmannIsWhereBreakingLowersThePressure(t *testing.T) {
	for _, p := range []int{3, 4, 5, 6, 7, 8, 9, 12} {
		g := newRepeated(p)
		maxDerivative := func(temperature float64) float64 { // The largest ∂A/∂θ at θ = 1.
			outer, best := check.Must(g.Symmetric().Selected(temperature)), math.Inf(-1)
			if outer.Replicon < 0 {
				return math.Inf(1)
			}
			for q := outer.Q + 0.01; q < 1; q += 0.01 {
				total := g.Slope(q) / (2 * temperature * temperature)
				s := math.Sqrt(total - outer.S*outer.S)
				divergence := averageNormal(0.25, 8, func(z float64) float64 {
					h := outer.S * z
					up, down := averageField(h+s*s, s).Log2Cosh, averageField(h-s*s, s).Log2Cosh
					return (up+down+math.Tanh(h)*(up-down))/2 - math.Log(2*math.Cosh(h)) - s*s/2
				})
				best = max(best, divergence-(total*q-outer.S*outer.S*outer.Q)/2+(g.Value(q)-g.Value(outer.Q))/(4*temperature*temperature))
			}
			return best
		}
		if critical := check.Must(g.Kauzmann()); !(maxDerivative(1.001*critical) < 0 && maxDerivative(0.995*critical) > 0) {
			t.Errorf("p = %d: ∂A/∂θ is %v above and %v below T = %v", p, maxDerivative(1.001*critical), maxDerivative(0.995*critical), critical)
		}
	}
}

func TestStatesAreNeverNaN(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		g := newRepeated(rapid.OneOf(rapid.IntRange(2, 16), rapid.IntRange(2, MaxOrder)).Draw(t, "p"))
		temperature := rapid.SampledFrom([]float64{0, 1e-300, 1e-12, 0.1, 0.3, 0.6, 0.9, 1e12, math.Inf(1)}).Draw(t, "T") * math.Sqrt(g.Value(1))
		r := g.Symmetric()
		states := append(check.Must(r.Roots(temperature)), check.Must(r.Selected(temperature)))
		if broken, err := g.OneStep(temperature); err == nil {
			states = append(states, broken.State)
		}
		for _, s := range states {
			if s.T != temperature || !(s.Residual < 1e-10) || slices.ContainsFunc([]float64{s.Q, s.Pressure, s.FreeEnergy, s.Energy, s.Entropy, s.Replicon}, math.IsNaN) {
				t.Errorf("state %+v", s)
			}
		}
	})
}
