package quad_test

import (
	"fmt"
	"log"
	"math"

	"github.com/assocmem/assocmem/quad"
)

// The susceptibility (1 − q)/T of a spin in a unit Gaussian field tends to √(2/π) as T → 0.
// Sech2 has full relative accuracy, where 1 − Tanh2 would cancel.
func ExampleField() {
	for _, temperature := range []float64{1, 0.1, 1e-20} {
		m, err := quad.Field{Mean: 0, Std: 1 / temperature}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("T = %-5v  q = %.12f  (1 − q)/T = %.12f\n", temperature, m.Tanh2, m.Sech2/temperature)
	}
	// Output:
	// T = 1      q = 0.394294490398  (1 − q)/T = 0.605705509602
	// T = 0.1    q = 0.920536863431  (1 − q)/T = 0.794631365695
	// T = 1e-20  q = 1.000000000000  (1 − q)/T = 0.797884560803
}

// The mean square of a rectified unit with threshold 1. Its kink needs no break.
func ExampleAverage() {
	square := func(x float64) float64 { return math.Pow(max(0, x-1), 2) }
	estimate, err := quad.Average{F: square, Mean: 1, Std: 3}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.12f, error below 1e-12: %v\n", estimate.Value, estimate.Error < 1e-12)
	// Output: 4.500000000000, error below 1e-12: true
}

// The tail underflows at x = 40, but its logarithm and the Mills ratio do not.
func ExampleTail() {
	for _, x := range []float64{0, 10, 40} {
		fmt.Printf("%.6e  %11.6f  %.6f\n", quad.Tail(x), quad.LogTail(x), quad.Mills(x))
	}
	// Output:
	// 5.000000e-01    -0.693147  1.253314
	// 7.619853e-24   -53.231285  0.099029
	// 0.000000e+00  -804.608442  0.024984
}

// The overlap q₀ = E₀ ⟨tanh⟩² of a one-step solution with the breakpoint m, where ⟨·⟩ averages
// over the inner field with the weight coshᵐ.
func ExampleRule() {
	const m, mean, outerStd, innerStd = 0.4, 0.5, 1.2, 0.9
	rule, err := quad.NewRule(max(outerStd, innerStd))
	if err != nil {
		log.Fatal(err)
	}
	weight := func(x float64) float64 { return math.Pow(math.Cosh(x), m) }
	weightedTanh := func(x float64) float64 { return weight(x) * math.Tanh(x) }
	q0 := rule.Average(func(y float64) float64 {
		return math.Pow(rule.Average(weightedTanh, y, innerStd)/rule.Average(weight, y, innerStd), 2)
	}, mean, outerStd)
	fmt.Printf("%.12f\n", q0)
	// Output: 0.401756942521
}
