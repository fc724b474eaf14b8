package burgers_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/quad"
)

// A flux of your own: cars of density u drive at speed 1 − u, and a patch of dense traffic
// grows a jam at its back.
func ExampleLaw() {
	traffic := burgers.Law{
		Flux:    func(u float64) float64 { return u * (1 - u) },
		Initial: func(x float64) float64 { return 0.2 + 0.6*math.Exp(-x*x) },
		T:       4,
		X:       -1,
	}
	birth, err := traffic.Catastrophe()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the jam forms at t = %.6f, x = %.6f\n", birth.T, birth.X)

	shock, err := traffic.Shock(birth)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("at t = 4 it is at x = %.6f, where u jumps from %.6f to %.6f\n", shock.X, shock.Left, shock.Right)

	solution, err := traffic.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("u(4, −1) = %.6f\n", solution.U)
	// Output:
	// the jam forms at t = 0.971518, x = -0.831303
	// at t = 4 it is at x = -0.697241, where u jumps from 0.200041 to 0.653334
	// u(4, −1) = 0.200006
}

// The replica-symmetric p-spin glass: the overlap q obeys ∂ₜq − ∂ₓqᵖ/2 = 0 with t = 1/T², and the
// model itself is at x = 0. The entropy solution is the root with the smallest pressure.
func ExampleLaw_spinGlass() {
	const p, temperature = 3, 0.45
	moments := func(variance float64) quad.Moments {
		m, _ := quad.Field{Std: math.Sqrt(variance)}.Solve() // It cannot fail for a variance ≥ 0.
		return m
	}
	newGlassLaw := burgers.Law{
		Flux:    func(q float64) float64 { return -math.Pow(q, p) / 2 },
		Initial: func(x float64) float64 { return moments(x).Tanh2 },
		T:       1 / (temperature * temperature),
		Min:     0,
		Max:     math.Inf(1),
	}
	roots, err := newGlassLaw.Characteristics()
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range roots {
		pressure := moments(max(c.Foot, 0)).Log2Cosh + newGlassLaw.T/4*(1-p*math.Pow(c.U, p-1)+(p-1)*math.Pow(c.U, p))
		fmt.Printf("q = %.6f, pressure %.6f\n", c.U, pressure)
	}
	selected, err := newGlassLaw.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("selected: q = %.6f\n", selected.U)
	// Output:
	// q = 0.000000, pressure 1.927715
	// q = 0.212898, pressure 1.931147
	// q = 0.520742, pressure 1.916373
	// selected: q = 0.520742
}

// Two communities of spins, coupled to each other half as strongly as internally, in opposite
// fields. As the second field grows, both flip at once.
func ExampleSystem() {
	logCosh := func(y float64) float64 { return math.Log(2 * math.Cosh(y)) }
	system := burgers.System{
		Flux:      func(m []float64) float64 { return m[0]*m[0] + m[1]*m[1] + m[0]*m[1] },
		Potential: func(y []float64) float64 { return logCosh(y[0]) + logCosh(y[1]) },
		T:         -0.5,
		X:         []float64{0.2, -0.1},
	}
	ctx := context.Background()
	ray, err := system.Solve(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("m = %.6f, pressure %.6f\n", ray.U, ray.Potential)

	focus, err := system.Catastrophe(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("critical point at t = %.6f\n", focus.T)

	crossing, err := system.Shock(ctx, []float64{0.2, -1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("at x = %.6f, m jumps from %.4f to %.4f\n", crossing.X, crossing.Before.U, crossing.After.U)
	// Output:
	// m = [0.909309 0.828418], pressure 1.709489
	// critical point at t = -0.333333
	// at x = [0.200000 -0.200000], m jumps from [0.9030 0.7708] to [-0.7708 -0.9030]
}

// Just below the first-order transition, only a large system is sure to be magnetized.
func ExampleFerromagnet() {
	for _, n := range []int{10, 100, 10_000_000, 0} {
		s, err := burgers.Ferromagnet{P: 3, T: 1.4, N: n}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("N = %-8d  m = %.9f  pressure %.9f\n", n, s.M, s.Pressure)
	}
	// Output:
	// N = 10        m = 0.620959841  pressure 0.794134223
	// N = 100       m = 0.936490421  pressure 0.732213823
	// N = 10000000  m = 0.963161639  pressure 0.730040059
	// N = 0         m = 0.963161695  pressure 0.730040041
}

func ExampleTransitions() {
	t, err := burgers.Transitions{P: 3}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("cusp %.6f, spinodal %.6f, equilibrium %.6f\n", t.Cusp, t.Spinodal, t.Equilibrium)
	// Output: cusp 2.309401, spinodal 1.747749, equilibrium 1.487908
}
