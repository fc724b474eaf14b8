package dam_test

import (
	"fmt"
	"log"

	"github.com/assocmem/assocmem/dam"
)

// As the load grows at a low temperature, replica symmetry breaks before retrieval is lost.
func ExampleOneStep() {
	for _, alpha := range []float64{0.3, 0.39, 0.45} {
		state, err := dam.OneStep{P: 4, Alpha: alpha, T: 0.1}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("α = %.2f: m = %.5f, q₀ = %.5f, q₁ = %.5f, θ = %.5f, broken %v\n",
			alpha, state.M, state.Q0, state.Q1, state.Theta, state.Broken)
	}
	// Output:
	// α = 0.30: m = 0.98696, q₀ = 0.99528, q₁ = 0.99528, θ = 0.00000, broken false
	// α = 0.39: m = 0.95489, q₀ = 0.97936, q₁ = 0.99260, θ = 0.37254, broken true
	// α = 0.45: m = 0.88244, q₀ = 0.91114, q₁ = 0.99123, θ = 0.22337, broken true
}

// At T = 0 one step of breaking adds 0.2% to Hopfield's capacity, and 16% at p = 4.
func ExampleOneStepBoundaries() {
	for _, p := range []int{2, 4} {
		loads, err := dam.OneStepBoundaries{P: p}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("p = %d: capacity %.8f with m = %.5f, global minimum up to %.6f\n", p, loads.Retrieval, loads.Last.M, loads.Global)
	}
	// Output:
	// p = 2: capacity 0.13818649 with m = 0.96678, global minimum up to 0.056142
	// p = 4: capacity 0.45834347 with m = 0.81828, global minimum up to 0.379787
}
