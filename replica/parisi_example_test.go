package replica_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/assocmem/assocmem/replica"
)

// The Sherrington–Kirkpatrick model at half its critical temperature.
func ExampleParisi() {
	h, err := replica.Parisi{P: 2, T: 0.5}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("f = %.6f, entropy = %.4f, q_EA = %.3f\n", h.FreeEnergy, h.Entropy, h.Q[len(h.Q)-1])
	// Output: f = -0.791178, entropy = 0.1594, q_EA = 0.638
}

// Below its Kauzmann temperature, two replicas of the 3-spin glass are in the same state or unrelated.
func ExampleOverlap_Distribution() {
	h, err := replica.Parisi{P: 3, T: 0.5}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	values, weights := h.Overlap().Distribution()
	fmt.Printf("q = %.4f with probabilities %.4f\n", values, weights)
	// Output: q = [0.0000 0.8931] with probabilities [0.7099 0.2901]
}

// The ground state of a mixture of orders 2 and 4 converges quickly in the number of steps.
func ExampleParisi_mixture() {
	for steps := 1; steps <= 3; steps++ {
		h, err := replica.Parisi{Mixture: map[int]float64{2: 0.5, 4: 0.5}, Steps: steps}.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("energy %.8f at the tilts %.3f\n", h.Energy, h.Tilts[1:])
	}
	// Output:
	// energy -0.81352890 at the tilts [1.385]
	// energy -0.81301059 at the tilts [1.359 3.507]
	// energy -0.81297657 at the tilts [1.356 2.496 6.753]
}

// In a spherical glass the most numerous minima lie well above the ground state.
func ExampleMixtureTransitions() {
	mixture := map[int]float64{3: 0.5, 4: 0.5}
	t, err := replica.MixtureTransitions{Mixture: mixture, Spherical: true}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	ground, err := replica.Parisi{Mixture: mixture, Spherical: true}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("T_d = %.6f, T_K = %.6f, threshold %.6f, ground state %.6f\n", t.Dynamic, t.Kauzmann, t.Threshold, ground.Energy)
	// Output: T_d = 0.569338, T_K = 0.538913, threshold -1.195347, ground state -1.225465
}

// The Sherrington–Kirkpatrick model with spins 0 and ±1, of which a fraction ρ are not 0. With
// v_i = (q_i − q_(i−1))/T² and the last function ln(1 + 2eᵘ cosh x), the pressure is
//
//	A = Value − uρ + [(ρ − q_k)² − Σ m_i (q_i² − q_(i−1)²)]/(4T²),
//
// at the point where it is stationary in u, the q_i and the m_i.
func ExampleRecursion() {
	const temperature, density, k = 0.2, 0.7, 2
	var pressure float64
	gradient := func(dst, x []float64) {
		u, q, m := x[0], x[1:k+2], x[k+2:]
		variances := []float64{q[0] / (temperature * temperature)}
		for i := range k {
			variances = append(variances, (q[i+1]-q[i])/(temperature*temperature))
		}
		odds := func(h float64) float64 { return 2 * math.Exp(u) * math.Cosh(h) } // That a spin is not 0.
		r, err := replica.Recursion{
			Last:      func(h float64) float64 { return math.Log1p(odds(h)) },
			Variances: variances, Breakpoints: m,
			Observables: []func(float64) float64{func(h float64) float64 { return odds(h) / (1 + odds(h)) }},
		}.Solve()
		if err != nil { // The overlaps or the breakpoints are out of order.
			dst[0] = math.NaN()
			return
		}
		pressure = r.Value - u*density + (density-q[k])*(density-q[k])/(4*temperature*temperature)
		dst[0] = r.Averages[0] - density
		for i := range q {
			dst[1+i] = r.Moments[i] - q[i]
		}
		for i := range m {
			area := variances[i+1] * (q[i] + q[i+1]) / 4
			dst[k+2+i], pressure = r.ByBreakpoint[i]-area, pressure-m[i]*area
		}
	}
	root, err := replica.Newton{F: gradient, Start: []float64{-1.7, 0.1, 0.3, 0.55, 0.05, 0.1}}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	gradient(make([]float64, len(root.X)), root.X)
	fmt.Printf("f = %.7f, q = %.4f, m = %.3f\n", -temperature*pressure, root.X[1:k+2], root.X[k+2:])
	// Output: f = -0.6335656, q = [0.1050 0.3208 0.5340], m = [0.054 0.103]
}
