package sim_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
)

// A network of 512 neurons follows the theory, at the load that the result names.
func ExampleRecall() {
	run, err := sim.Recall{P: 3, N: 512, K: 8000, T: 0.5, Samples: 8, Sweeps: 30, Seed: 1}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	theory, err := dam.Memory{P: 3, Alpha: run.Alpha, T: 0.5}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("α = %.3f: m = %.3f ± %.3f, theory %.3f\n", run.Alpha, run.M, run.StdErr, theory.M)
	// Output: α = 0.092: m = 0.982 ± 0.001, theory 0.984
}

// The tasks of a job array each run a range of samples, and hand them over as JSON.
func ExampleRecall_Merge() {
	study := sim.Recall{P: 2, N: 400, K: 10, T: 0.5, Samples: 30, Seed: 1}
	parts := make([]sim.Result, 3)
	for task := range parts {
		part := study
		part.First, part.Samples = 10*task, 10
		result, err := part.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		file, err := json.Marshal(result)
		if err == nil {
			err = json.Unmarshal(file, &parts[task])
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	whole, err := study.Merge(parts...)
	fmt.Printf("%.3f ± %.3f %v\n", whole.M, whole.StdErr, err)
	_, err = study.Merge(parts[0], parts[2])
	fmt.Println(err)
	// Output:
	// 0.944 ± 0.001 <nil>
	// sim: samples 10 to 19 are in no part; run them with First: 10, Samples: 10: invalid input
}

func ExampleRelaxation() {
	patterns, err := sim.Signs(mat.NewDense(3, 8, []float64{
		1, 1, 1, 1, 0, 0, 0, 0,
		1, 1, 0, 0, 1, 1, 0, 0,
		1, 0, 1, 0, 1, 0, 1, 0,
	}), 0.5)
	if err != nil {
		log.Fatal(err)
	}
	network, err := sim.New(patterns, sim.Model{P: 4})
	if err != nil {
		log.Fatal(err)
	}
	cue := network.Pattern(1)
	cue[0] = -cue[0]
	end, err := sim.Relaxation{Network: network, Cue: cue}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(end.Outcome, end.Pattern, end.State)
	// Output: stored 1 [1 1 -1 -1 1 1 -1 -1]
}

// Hopfield's network holds about 0.14 patterns per neuron, and a small one somewhat more.
// Sizes as small as these extrapolate too low; a study would use thousands of neurons.
func ExampleCapacity() {
	scaling, err := sim.Capacity{P: 2, Ns: []int{200, 400, 800}, Samples: 24, Seed: 1}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, size := range scaling.Sizes {
		fmt.Printf("N = %d: %.3f ± %.3f\n", size.N, size.Alpha, size.StdErr)
	}
	fmt.Printf("N → ∞:   %.3f ± %.3f\n", scaling.Alpha, scaling.StdErr)
	// Output:
	// N = 200: 0.210 ± 0.010
	// N = 400: 0.179 ± 0.007
	// N = 800: 0.166 ± 0.003
	// N → ∞:   0.124 ± 0.012
}

// The same 60 patterns overload a pairwise network of 200 neurons, and have wide basins at higher orders.
func ExampleBasin() {
	for _, p := range []int{2, 3, 4} {
		network, err := sim.Random(200, 60, sim.Model{P: p}, 1)
		if err != nil {
			log.Fatal(err)
		}
		reach, err := sim.Basin{Network: network, Seed: 1}.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("p = %d: radius %.3f ± %.3f\n", p, reach.Radius, reach.StdErr)
	}
	// Output:
	// p = 2: radius 0.075 ± 0.018
	// p = 3: radius 0.412 ± 0.004
	// p = 4: radius 0.406 ± 0.003
}

// At twice Hopfield's capacity the Hebb rule loses the pattern, and dreaming retrieves it.
func ExampleRecall_rule() {
	for _, rule := range []dam.Rule{nil, dam.Dreaming{Time: 1}} {
		run, err := sim.Recall{P: 2, N: 500, K: 140, T: 0.1, Rule: rule, Samples: 8, Seed: 1}.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("m = %.2f\n", run.M)
	}
	// Output:
	// m = 0.26
	// m = 1.00
}

// A rectified quadratic energy ignores negative overlaps, so a reversed pattern is no attractor.
func ExamplePotential() {
	rectified := sim.PotentialFunc(func(m float64) float64 { return -max(m, 0) * m / 2 })
	network, err := sim.Random(200, 5, sim.Model{Potential: rectified}, 1)
	if err != nil {
		log.Fatal(err)
	}
	for _, corruption := range []float64{0.2, 0.8} {
		run, err := sim.Recall{Network: network, Corruption: corruption}.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("m = %.1f\n", run.M)
	}
	// Output:
	// m = 1.0
	// m = -0.1
}

// Three neurons with negative couplings cannot all be opposite.
func ExampleFromCouplings() {
	network, err := sim.FromCouplings(mat.NewSymDense(3, []float64{0, -1, -2, -1, 0, -3, -2, -3, 0}), nil)
	if err != nil {
		log.Fatal(err)
	}
	end, err := sim.Relaxation{Network: network, Cue: []float64{-1, 1, -1}}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(end.State)
	fmt.Println(network.Energy(end.State))
	// Output:
	// [1 1 -1]
	// -4 <nil>
}

// Under synchronous updates the first step has m(1) = erf(m(0)/√(2α)) as N → ∞, here 0.794.
func ExampleDynamics() {
	trajectory, err := sim.Dynamics{P: 2, N: 2001, K: 201, CueOverlap: 0.4, Steps: 3, Synchronous: true, Seed: 1}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for t, m := range trajectory.M {
		fmt.Printf("t = %d: m = %.3f ± %.3f, E/N = %.2f\n", t, m, trajectory.StdErr[t], trajectory.Energy[t])
	}
	// Output:
	// t = 0: m = 0.400 ± 0.000, E/N = -0.08
	// t = 1: m = 0.801 ± 0.004, E/N = -0.42
	// t = 2: m = 0.873 ± 0.005, E/N = -0.47
	// t = 3: m = 0.911 ± 0.006, E/N = -0.49
}

// At α ≈ 0.25 the glass phase begins at T = 1 + √α = 1.5. Below that, P(q) is wide.
func ExampleTempering() {
	temperatures := floats.LogSpan(make([]float64, 9), 0.5, 2)
	result, err := sim.Tempering{P: 2, N: 48, K: 13, Temperatures: temperatures, Sweeps: 1024, Samples: 12, Seed: 1}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, i := range []int{0, 4, 8} {
		state := result.States[i]
		fmt.Printf("T = %.1f: ⟨q²⟩ = %.2f ± %.2f\n", state.T, state.Q2, state.Q2StdErr)
	}
	// Output:
	// T = 0.5: ⟨q²⟩ = 0.49 ± 0.04
	// T = 1.0: ⟨q²⟩ = 0.15 ± 0.01
	// T = 2.0: ⟨q²⟩ = 0.03 ± 0.00
}
