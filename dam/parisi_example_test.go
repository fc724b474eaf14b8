package dam_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assocmem/assocmem/dam"
)

// At T = 0 and p = 3 this load is above the capacity of one step, 0.4612, and below that of two.
func ExampleParisi() {
	state, err := dam.Parisi{P: 3, Alpha: 0.463, Steps: 2}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("m = %.5f, f = %.6f, q = %.4f\n", state.M, state.FreeEnergy, state.Q)
	// Output: m = 0.68650, f = -0.541798, q = [0.7165 0.9551 1.0000]
}

// The capacity of the Hopfield model at T = 0. With replica symmetry it is 0.1379056.
func ExampleParisiCapacity() {
	for steps := 1; steps <= 3; steps++ {
		capacity, err := dam.ParisiCapacity{P: 2, Steps: steps}.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("k = %d: α = %.7f with m = %.5f\n", steps, capacity.Alpha, capacity.State.M)
	}
	// Output:
	// k = 1: α = 0.1381865 with m = 0.96678
	// k = 2: α = 0.1381963 with m = 0.96675
	// k = 3: α = 0.1381977 with m = 0.96675
}
