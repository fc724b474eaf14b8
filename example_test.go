package assocmem_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
)

// A memory of order 4 recalls its patterns up to its capacity, and reports ErrNoSolution above it.
func Example() {
	for _, alpha := range []float64{0.1, 0.4, 0.5} {
		state, err := dam.Memory{P: 4, Alpha: alpha, T: 0.3}.Solve()
		switch {
		case errors.Is(err, assocmem.ErrNoSolution):
			fmt.Printf("α = %v: no recall\n", alpha)
		case err != nil:
			log.Fatal(err)
		default:
			fmt.Printf("α = %v: overlap %.9f\n", alpha, state.M)
		}
	}
	// Output:
	// α = 0.1: overlap 0.999750869
	// α = 0.4: overlap 0.944343175
	// α = 0.5: no recall
}
