package mhn_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn"
)

// newTwoPairs returns a network of two pairs of patterns in the plane, one pair tighter than the other.
func newTwoPairs() *mhn.Network {
	network, err := mhn.FromRows([][]float64{{0, 0}, {1, 0}, {4, 3}, {4, 5}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	return network
}

func ExampleQuench() {
	patterns := mat.NewDense(4, 2, []float64{
		0, 0,
		1, 0,
		4, 3,
		4, 5,
	})
	network, err := mhn.New(patterns, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	sweep, err := mhn.Quench{Network: network, Betas: []float64{0.05, 0.5, 2, 10}}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, l := range sweep.Landscapes {
		fmt.Printf("β = %-4g the starts end at %v, with mean entropy %.4f\n", l.Beta, l.Ends, l.MeanEntropy)
	}
	// Output:
	// β = 0.05 the starts end at [0 0 0 0], with mean entropy 1.3830
	// β = 0.5  the starts end at [0 0 1 1], with mean entropy 0.7072
	// β = 2    the starts end at [0 0 1 2], with mean entropy 0.3980
	// β = 10   the starts end at [0 1 2 3], with mean entropy 0.0213
}

func ExampleRetrieval() {
	network := newTwoPairs()
	query := mat.NewDense(1, 2, []float64{3, 4.4})
	landscape, err := mhn.Retrieval{Network: network, Beta: 3, Queries: query}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	point := landscape.Points[landscape.Ends[0]]
	x, err := network.State(point.W)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("pattern %d, at %.4f\n", point.Top, x)
	// Output:
	// pattern 3, at [4.0000 4.9949]
}

// Three orthonormal patterns are the three-state Potts model.
func ExampleFromGram() {
	network, err := mhn.FromGram(mat.NewDiagDense(3, []float64{1, 1, 1}), mhn.Dot)
	if err != nil {
		log.Fatal(err)
	}
	sweep, err := mhn.Quench{Network: network, Betas: []float64{3}}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", sweep.Landscapes[0].Points[0].W)
	// Output:
	// [0.810917 0.094542 0.094542]
}

func ExampleNetwork_Scales() {
	scales, err := newTwoPairs().Scales()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("β_c = %.4f, β_σ = %.4f, β_nn = %.4f\n", scales.Critical, scales.Variance, scales.Neighbor)
	// Output:
	// β_c = 0.1350, β_σ = 0.1301, β_nn = 0.4444
}

// The midpoint of a pair is a fixed point at every β, and a saddle once β exceeds 4/d².
func ExampleStability() {
	network, err := mhn.FromRows([][]int{{-1}, {1}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	spectrum, err := mhn.Stability{Network: network, Beta: 1.5, W: []float64{0.5, 0.5}}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("gain %.6f, index %d\n", spectrum.Gain, spectrum.Index)
	// Output:
	// gain 1.500000, index 1
}

func ExampleCascade() {
	labels := []string{"a", "b", "c", "d"}
	tree, err := mhn.Cascade{Network: newTwoPairs(), Labels: labels}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for pattern, label := range labels {
		beta, _ := tree.Birth(pattern)
		fmt.Printf("%s has an attractor from β = %.6f\n", label, beta)
	}
	fmt.Println("groups at β = 0.5:", tree.Groups(0.5))
	// Output:
	// a has an attractor from β = 4.000000
	// b has an attractor from β = 4.000000
	// c has an attractor from β = 0.178039
	// d has an attractor from β = 1.000663
	// groups at β = 0.5: [4 4 2 2]
}

func ExampleBarrier() {
	barrier := mhn.Barrier{Network: newTwoPairs(), Beta: 0.5, From: []float64{1, 0, 0, 0}, To: []float64{0, 0, 0, 1}}
	pass, err := barrier.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("height %.6f, at w = %.3f\n", pass.Height, pass.Saddle.W)
	// Output:
	// height 1.741626, at w = [0.121 0.332 0.495 0.052]
}

// Three orthonormal patterns order at β = 3 on the way up, and stay ordered down to β = 2.7456.
func ExampleAnnealing() {
	network, err := mhn.New(mat.NewDiagDense(3, []float64{1, 1, 1}), mhn.Dot)
	if err != nil {
		log.Fatal(err)
	}
	betas := []float64{2.7, 2.9, 3.1}
	cycle, err := mhn.Annealing{Network: network, Betas: betas}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for i, beta := range betas {
		fmt.Printf("β = %v: entropy %.4f going up, %.4f coming down\n", beta, cycle.Forward[i].Entropy, cycle.Backward[i].Entropy)
	}
	// Output:
	// β = 2.7: entropy 1.0986 going up, 1.0986 coming down
	// β = 2.9: entropy 1.0986 going up, 0.7016 coming down
	// β = 3.1: entropy 0.5467 going up, 0.5467 coming down
}

func ExampleBasins() {
	basins, err := mhn.Basins{Network: newTwoPairs(), Beta: 2, Samples: 10000}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range basins {
		fmt.Printf("entropy %.2f: %.3f ± %.3f\n", b.Entropy, b.Share, b.StdErr)
	}
	// Output:
	// entropy 0.69: 0.501 ± 0.005
	// entropy 0.10: 0.251 ± 0.004
	// entropy 0.10: 0.248 ± 0.004
}

// At θ = 1/β the Euclidean form spends equal time with each pattern.
func ExampleLangevin() {
	draws, err := mhn.Langevin{Network: newTwoPairs(), Beta: 0.2, Samples: 1000, Interval: 2}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("share of the first pair: %.1f\n", draws.MeanWeights[0]+draws.MeanWeights[1])
	// Output:
	// share of the first pair: 0.5
}
