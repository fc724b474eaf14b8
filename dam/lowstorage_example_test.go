package dam_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/dam"
)

// Of Hopfield's spurious states, only the odd mixtures are stable.
func ExampleMixture() {
	for size := 1; size <= 4; size++ {
		state, err := dam.Mixture{P: 2, Size: size, T: 0.3}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("n = %d: m = %.4f, free energy %.4f, stable %v\n", size, state.M, state.FreeEnergy, state.Stable)
	}
	// Output:
	// n = 1: m = 0.9974, free energy -0.5004, stable true
	// n = 2: m = 0.4987, free energy -0.3542, stable false
	// n = 3: m = 0.4804, free energy -0.3834, stable true
	// n = 4: m = 0.3715, free energy -0.3603, stable false
}

// The mixtures of a dense memory vanish at a much lower temperature than its patterns.
func ExampleMixtureTransitions() {
	for _, size := range []int{1, 3, 5} {
		found, err := dam.MixtureTransitions{P: 4, Size: size}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("n = %d exists below T = %.4f and is stable below %.4f\n", size, found.Spinodal, found.Stability)
	}
	// Output:
	// n = 1 exists below T = 0.9916 and is stable below 0.9916
	// n = 3 exists below T = 0.1749 and is stable below 0.1232
	// n = 5 exists below T = 0.0970 and is stable below 0.0533
}

// Eight neurons store two patterns at T = 0.5, in a field that favours the first.
func ExampleFiniteStorage() {
	patterns := mat.NewDense(2, 8, []float64{
		1, 1, 1, 1, -1, -1, -1, -1,
		1, -1, 1, -1, 1, -1, 1, 1,
	})
	const temperature = 0.5
	network := dam.FiniteStorage{P: 3, Patterns: patterns, Time: -1 / (2 * temperature), X: []float64{0.1, 0}}
	state, err := network.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("⟨m⟩ = %.4f, ⟨m₀²⟩ = %.4f, pressure %.4f\n", state.M, state.Moment(0, 2), state.Pressure)
	fmt.Printf("perfect recall has the probability %.4f\n", state.Distribution.At(0, 8))
	// Output:
	// ⟨m⟩ = [0.6362 0.0925], ⟨m₀²⟩ = 0.7053, pressure 1.1354
	// perfect recall has the probability 0.6646
}
