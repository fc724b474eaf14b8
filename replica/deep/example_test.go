package deep_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assocmem/assocmem/replica/deep"
)

// Random labels make a glass near the boundaries, and leave the centre liquid.
func ExampleNetwork() {
	profile, err := deep.Network{Depth: 10, Alpha: 25, Steps: 20}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("s = %.6f, %d ordered layers\n", profile.FreeEntropy, profile.Penetration)
	for l := 1; l <= 3; l++ {
		fmt.Printf("layer %d: Q_EA = %.4f, q_EA = %.4f\n", l, profile.Bond(l)[20], profile.Spin(l)[20])
	}
	// Output:
	// s = -0.186653, 2 ordered layers
	// layer 1: Q_EA = 0.8944, q_EA = 0.5169
	// layer 2: Q_EA = 0.4940, q_EA = 0.1396
	// layer 3: Q_EA = 0.0000, q_EA = 0.0000
}

// A studentTerms resembles its teacher near the data, and not at all in between.
func ExampleNetwork_teacherStudent() {
	profile, err := deep.Network{Depth: 10, Alpha: 25, Task: deep.TeacherStudent}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("weights: %.2f\nspins: %.2f\n", profile.Bonds().Q, profile.Spins().Q)
	// Output:
	// weights: [0.93 0.63 0.00 0.00 0.00 0.00 0.00 0.00 0.63 0.93]
	// spins: [1.00 0.54 0.19 0.00 0.00 0.00 0.00 0.00 0.19 0.54 1.00]
}

// Inputs that differ between replicas order the layers behind them only at high x.
func ExampleNetwork_fluctuatingInput() {
	network := deep.Network{Depth: 10, Alpha: 50, Steps: 4, Input: func(x float64) float64 { return x }}
	profile, err := network.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for l := range 3 {
		fmt.Printf("q(x, %d) = %.3f\n", l, profile.Spin(l))
	}
	// Output:
	// q(x, 0) = [0.100 0.300 0.500 0.700 0.900]
	// q(x, 1) = [0.000 0.000 0.111 0.287 0.503]
	// q(x, 2) = [0.000 0.000 0.000 0.018 0.201]
}

func ExampleTransitions() {
	onsets, err := deep.Transitions{Task: deep.TeacherStudent, Layers: 4}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", onsets.Alphas)
	// Output: [2.47 12.92 38.42 88.87]
}

func ExampleCrossing() {
	both, err := deep.Crossing{Depth: 10}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("at α = %.2f the centre has q = %.2f or %.2f\n", both.Alpha, both.Layered.Spin(5)[0], both.Informed.Spin(5)[0])
	// Output: at α = 100.88 the centre has q = 0.00 or 1.00
}
