package sommerfeld

import (
	"fmt"
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func TestExpandMatchesTheTrapezoidRule(t *testing.T) {
	const s, step = 32.0, 0.125
	for _, u := range []float64{0.3, 2, 9} {
		// average divides by the density at u, as the sums do.
		average := func(f func(x, sech2 float64) float64) (sum float64) {
			for x := -40.0; x <= 40; x += step {
				sum += f(x, math.Pow(math.Cosh(x), -2)) * math.Exp(u*x/s-x*x/(2*s*s))
			}
			return sum * step / s
		}
		sums, name := Expand(u, 1/s), fmt.Sprint("u = ", u, ": ")
		check.Relative(t, name+"Sech2", sums.Sech2/s, average(func(_, c float64) float64 { return c }), 1e-13)
		check.Relative(t, name+"Sech4", sums.Sech4/s, average(func(_, c float64) float64 { return c * c }), 1e-13)
		check.Relative(t, name+"TanhSech2", sums.TanhSech2/(2*s*s), average(func(x, c float64) float64 { return math.Tanh(x) * c }), 1e-12)
		check.Relative(t, name+"Curvature", sums.Curvature/(s*s*s), average(func(_, c float64) float64 { return 4*c - 6*c*c }), 1e-10)
		check.Relative(t, name+"Entropy", sums.Entropy/(2*s), average(func(x, _ float64) float64 {
			tail := math.Exp(-2 * math.Abs(x))
			return math.Log1p(tail) + 2*math.Abs(x)*tail/(1+tail)
		}), 1e-13)
	}
}
