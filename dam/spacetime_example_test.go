package dam_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assocmem/assocmem/dam"
)

// A shock stands where the fields on two patterns are equal: across it the network changes its memory.
func ExampleLowStorage() {
	for _, x := range []float64{0.09, 0.11} {
		state, err := dam.LowStorage{P: 3, Time: -1, X: []float64{0.1, x}}.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("x = (0.1, %v): m = %.4f, pressure %.4f\n", x, state.M, state.Pressure)
	}
	// Output:
	// x = (0.1, 0.09): m = [0.9957 0.0008], pressure 1.1021
	// x = (0.1, 0.11): m = [0.0008 0.9957], pressure 1.1121
}

// In weak fields, a one-body problem at t = 0 turns into a network at t = t₀, and a shock brings recall.
func ExampleHighStorage() {
	for _, t := range []float64{0, 1, 2} {
		state, err := dam.HighStorage{P: 4, Alpha: 0.1, Beta: 2, Time: t, X: 0.05, Z: 0.1}.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("t = %v: m = %.4f, q = %.4f, pressure %.4f\n", t, state.M, state.Q, state.Pressure)
	}
	// Output:
	// t = 0: m = 0.0477, q = 0.0477, pressure 0.8188
	// t = 1: m = 0.0479, q = 0.0477, pressure 0.8188
	// t = 2: m = 0.9966, q = 0.9935, pressure 1.0517
}
