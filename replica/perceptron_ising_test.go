package replica

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

func TestIsingCapacityMatchesReference(t *testing.T) {
	for _, row := range check.Table(t, "perceptron_ising.csv") {
		p := Perceptron{Margin: row.Float("margin"), Ising: true}
		p.Alpha = check.Must(p.Capacity())
		s := check.Must(p.Solve())
		check.Close(t, "α_c", p.Alpha, row.Float("alpha_c"), 1e-10)
		check.Close(t, "Q", s.Q, row.Float("q"), 1e-10)
		check.Close(t, "entropy", s.Entropy, 0, 1e-14)
	}
}

// The equations are solved here by plain iteration, with the trapezoid rule.
func TestIsingPerceptronMatchesIteration(t *testing.T) {
	for _, p := range []Perceptron{{Alpha: 0.1}, {Alpha: 0.8}, {Alpha: 0.2, Margin: 1}, {Alpha: 20, Margin: -2}} {
		var q, conjugate float64
		overConstraints := func(f func(x, r float64) float64) float64 {
			return averageByTrapezoid(0.1, 12, func(z float64) float64 {
				x := (p.Margin + z*math.Sqrt(q)) / math.Sqrt(1-q)
				return f(x, 1/quad.Mills(x))
			})
		}
		overWeights := func(f func(coshField float64) float64) float64 {
			return averageByTrapezoid(0.1, 12, func(z float64) float64 { return f(math.Cosh(z * math.Sqrt(conjugate))) })
		}
		for range 200 {
			conjugate = p.Alpha / (1 - q) * overConstraints(func(_, r float64) float64 { return r * r })
			q = 1 - overWeights(func(c float64) float64 { return 1 / (c * c) })
		}
		entropy := overWeights(func(c float64) float64 { return math.Log(2 * c) }) - conjugate*(1-q)/2 +
			p.Alpha*overConstraints(func(x, _ float64) float64 { return quad.LogTail(x) })
		replicon := 1 - p.Alpha*overConstraints(func(x, r float64) float64 { return r * r * (r - x) * (r - x) })*
			overWeights(func(c float64) float64 { return math.Pow(c, -4) })/((1-q)*(1-q))
		p.Ising = true
		s := check.Must(p.Solve())
		check.Close(t, fmt.Sprint("Q of ", p), s.Q, q, 1e-12)
		check.Close(t, fmt.Sprint("entropy of ", p), s.Entropy, entropy, 1e-12)
		check.Close(t, fmt.Sprint("replicon of ", p), s.Replicon, replicon, 1e-12)
	}
}

func TestIsingPerceptronOverFullDomain(t *testing.T) {
	for _, margin := range []float64{-20, -12, -8, -5, -3, -2, -1, 0, 3, 10, 100, 1e4, 1e6} {
		p := Perceptron{Margin: margin, Ising: true}
		capacity, previous := check.Must(p.Capacity()), VersionSpace{Entropy: math.Ln2 + 1e-15}
		for _, fraction := range []float64{0, 1e-200, 1e-20, 1e-6, 0.1, 0.3, 0.5, 0.7, 0.9, 0.999, 1} {
			p.Alpha = fraction * capacity
			s, err := p.Solve()
			annealed := math.Ln2 + p.Alpha*quad.LogTail(margin)
			if err != nil || !(s.Q >= previous.Q && s.Entropy <= min(previous.Entropy, annealed)+1e-13 && s.Residual < 1e-12) || !s.Symmetric {
				t.Fatalf("%+v gives %+v after %+v, error %v; the annealed entropy is %v", p, s, previous, err, annealed)
			}
			previous = s
		}
		check.Close(t, "entropy at the capacity", previous.Entropy, 0, 1e-12)
		p.Alpha = capacity * (1 + 1e-12)
		if _, err := p.Solve(); !errors.Is(err, assocmem.ErrNoSolution) {
			t.Errorf("%+v: error %v, expected ErrNoSolution", p, err)
		}
	}
	// With few patterns the best weights are the signs of their sum, which gives the margin √(2/(πα)).
	check.Relative(t, "α_c at a large margin", check.Must(Perceptron{Margin: 1e6, Ising: true}.Capacity()), 2/(math.Pi*1e12), 1e-9)
}
