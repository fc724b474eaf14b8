package replica_test

import (
	"fmt"
	"log"

	"github.com/assocmem/assocmem/replica"
)

func ExamplePerceptron() {
	for _, p := range []replica.Perceptron{{Alpha: 1}, {Alpha: 1.999}, {Alpha: 10, Margin: -1}, {Alpha: 3}} {
		s, err := p.Solve()
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Printf("α = %v, κ = %v: Q = %.6f, entropy %.6f, symmetric: %v\n", p.Alpha, p.Margin, s.Q, s.Entropy, s.Symmetric)
	}
	// Output:
	// α = 1, κ = 0: Q = 0.585312, entropy 0.563118, symmetric: true
	// α = 1.999, κ = 0: Q = 0.999746, entropy -6.185659, symmetric: true
	// α = 10, κ = -1: Q = 0.850009, entropy -0.918504, symmetric: false
	// replica: Alpha is 3, expected less than the capacity 2 at Margin 0: no solution
}

// With weights ±1 the solutions vanish while their overlap is still far from 1.
func ExamplePerceptron_ising() {
	capacity, err := replica.Perceptron{Ising: true}.Capacity()
	if err != nil {
		log.Fatal(err)
	}
	for _, alpha := range []float64{0, 0.5, capacity} {
		s, err := replica.Perceptron{Alpha: alpha, Ising: true}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("α = %.7f: Q = %.7f, entropy %.7f\n", alpha, s.Q, s.Entropy)
	}
	// Output:
	// α = 0.0000000: Q = 0.0000000, entropy 0.6931472
	// α = 0.5000000: Q = 0.3223854, entropy 0.3143901
	// α = 0.8330786: Q = 0.5639491, entropy 0.0000000
}
