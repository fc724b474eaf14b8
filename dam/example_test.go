package dam_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
)

func ExampleMemory() {
	memory := dam.Memory{P: 4, Alpha: 0.35, T: 0.2}
	state, err := memory.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("m = %.8f, q = %.8f, trusted: %v\n", state.M, state.Q, state.Trusted)

	// With repeated indices the same load is past the capacity.
	memory.Indices = dam.Repeated
	_, err = memory.Solve()
	fmt.Println(errors.Is(err, assocmem.ErrNoSolution))
	// Output:
	// m = 0.97213233, q = 0.98300275, trusted: true
	// true
}

func ExampleBoundaries() {
	hopfield, err := dam.Boundaries{P: 2, T: 0}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("retrieval up to α = %.9f, as the ground state up to %.9f\n", hopfield.Retrieval, hopfield.Global)
	// Output: retrieval up to α = 0.137905566, as the ground state up to 0.051854331
}

func ExampleLines() {
	curves, err := dam.Lines{P: 4}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	alpha, t := curves.AT.XY(curves.AT.Len() - 1)
	fmt.Printf("the AT line meets the capacity at α = %.7f, T = %.7f\n", alpha, t)
	// Output: the AT line meets the capacity at α = 0.4602416, T = 0.4602416
}

func ExamplePhaseDiagram() {
	problem := dam.PhaseDiagram{P: 4, Alphas: []float64{0.35, 0.5}, Ts: []float64{0.1, 0.4, 0.9}}
	diagram, err := problem.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for i, alpha := range problem.Alphas {
		for j, t := range problem.Ts {
			state := diagram.At(i, j)
			fmt.Printf("α = %.2f, T = %.1f: %-9v m = %.3f, q = %.3f, trusted: %v\n", alpha, t, diagram.Phase(i, j), state.M, state.Q, state.Trusted)
		}
	}
	// Output:
	// α = 0.35, T = 0.1: retrieval m = 0.974, q = 0.992, trusted: false
	// α = 0.35, T = 0.4: retrieval m = 0.959, q = 0.955, trusted: true
	// α = 0.35, T = 0.9: ergodic   m = 0.000, q = 0.000, trusted: true
	// α = 0.50, T = 0.1: glass     m = 0.000, q = 0.908, trusted: false
	// α = 0.50, T = 0.4: glass     m = 0.000, q = 0.000, trusted: false
	// α = 0.50, T = 0.9: ergodic   m = 0.000, q = 0.000, trusted: true
}

func ExampleNetwork() {
	loads, err := dam.Boundaries{P: 3, T: 0}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	k, err := dam.Network{P: 3, N: 1000}.Patterns(loads.Retrieval)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("1000 neurons hold %.0f patterns\n", k)
	// Output: 1000 neurons hold 126095 patterns
}
