package dam_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assocmem/assocmem/dam"
)

func ExampleDynamics() {
	// Above the capacity the overlap first increases, and then decays.
	trajectory, err := dam.Dynamics{P: 2, Alpha: 0.2, CueOverlap: 0.6, Steps: 8}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("m(3) = %.10f, m(8) = %.1f\n", trajectory.M[3], trajectory.M[8])
	// Output: m(3) = 0.7814174121, m(8) = 0.6
}

func ExampleCriticalCue() {
	for _, alpha := range []float64{0.1, 0.2} {
		edge, err := dam.CriticalCue{P: 2, Alpha: alpha, Sequence: true}.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("α = %v: retrieval from m(0) > %.5f\n", alpha, edge.Overlap)
	}
	// Output:
	// α = 0.1: retrieval from m(0) > 0.16759
	// α = 0.2: retrieval from m(0) > 0.38530
}

func ExampleSequenceCapacity() {
	end, err := dam.SequenceCapacity{P: 2}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("α = %.7f at m = %.5f\n", end.Alpha, end.M)
	// Output: α = 0.2690616 at m = 0.83487
}
