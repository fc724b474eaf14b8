package dam_test

import (
	"fmt"
	"log"
	"math"

	"github.com/assocmem/assocmem/dam"
)

func ExampleRule() {
	for _, rule := range []dam.Rule{
		dam.Dreaming{Time: 10},
		dam.PseudoInverse{},
		dam.Biased{Mean: 0.6, FixedActivity: true},
		dam.Diluted{Fraction: 0.3},
		dam.Clipped{},
	} {
		loads, err := dam.Boundaries{P: 2, Rule: rule}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%T: capacity %.6f\n", rule, loads.Retrieval)
	}
	// Output:
	// dam.Dreaming: capacity 0.869653
	// dam.PseudoInverse: capacity 1.000000
	// dam.Biased: capacity 0.151695
	// dam.Diluted: capacity 0.061017
	// dam.Clipped: capacity 0.101839
}

func ExampleSpectral() {
	rule := dam.Spectral{Filter: func(eigenvalue float64) float64 { return 1 / math.Sqrt(eigenvalue) }}
	state, err := dam.Memory{P: 2, Alpha: 0.15, T: 0.35, Rule: rule}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("m = %.4f, energy %.4f\n", state.M, state.Energy)
	// Output: m = 0.9732, energy -0.4368
}

func ExampleExamples() {
	loads, err := dam.Boundaries{P: 2, Rule: dam.Examples{Quality: 0.5, Count: 7}}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("m jumps at α = %.4f, and vanishes at α = %.4f\n", loads.FirstSpinodal, loads.Retrieval)
	// Output: m jumps at α = 0.0065, and vanishes at α = 0.0177
}
