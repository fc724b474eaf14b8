package dam

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// Diluted is the [Rule] that keeps each Hebb coupling with the probability c, and divides it by c.
// The load still counts all N neurons. The theory requires cN ≫ 1. For p ≥ 3 it multiplies the
// load on every phase line by c.
type Diluted struct {
	Fraction float64 // c, with 0 < c ≤ 1.
}

func (d Diluted) validate() error {
	if !(d.Fraction > 0 && d.Fraction <= 1) {
		return input.Errorf("Diluted.Fraction is %v, expected 0 < Fraction ≤ 1", d.Fraction)
	}
	return nil
}

// Theory implements [Rule].
func (d Diluted) Theory(int) (Theory, error) {
	return Theory{NoisePerLoad: (1 - d.Fraction) / d.Fraction}, d.validate()
}

// Activity implements [Rule].
func (Diluted) Activity() Activity { return Activity{} }

// Couplings implements [Rule].
func (d Diluted) Couplings(context.Context, int, mat.Matrix, *rand.Rand) (Couplings, error) {
	factors := [2]float64{0, 1 / d.Fraction}
	return Couplings{Synapse: func(sum float64, random *rand.Rand) float64 {
		return sum * factors[toIndex(random.Float64() < d.Fraction)]
	}}, d.validate()
}

// toIndex returns 1 for true and 0 for false. It compiles without a branch, which a synapse function could not predict.
func toIndex(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Clipped is the [Rule] that keeps only the sign of each Hebb coupling S of K patterns:
//
//	W = √(πK/2) sign S.
//
// The factor preserves the signal. For an even K, a sum of 0 gives no coupling. For p ≥ 3 the rule
// multiplies the load on every phase line by 2/π.
type Clipped struct{}

// Theory implements [Rule].
func (Clipped) Theory(int) (Theory, error) { return Theory{NoisePerLoad: math.Pi/2 - 1}, nil }

// Activity implements [Rule].
func (Clipped) Activity() Activity { return Activity{} }

// Couplings implements [Rule].
func (Clipped) Couplings(_ context.Context, _ int, patterns mat.Matrix, _ *rand.Rand) (Couplings, error) {
	k, _, err := input.Shape("patterns", patterns)
	magnitude := math.Sqrt(math.Pi * float64(k) / 2)
	values := [3]float64{0, magnitude, -magnitude}
	return Couplings{Synapse: func(sum float64, _ *rand.Rand) float64 { return values[toIndex(sum > 0)+2*toIndex(sum < 0)] }}, err
}

// Noisy is the pairwise [Rule] that adds symmetric synaptic noise to each Hebb coupling S. With z
// standard normal,
//
//	W = S + δ√N z.
//
// At α = 0 it is the Sherrington–Kirkpatrick model with a ferromagnetic mean.
type Noisy struct {
	Variance float64 // δ² ≥ 0.
}

func (n Noisy) validate(p int) error {
	return cmp.Or(input.AtLeast("Noisy.Variance", n.Variance, 0), requirePairwise("Noisy", p))
}

// Theory implements [Rule].
func (n Noisy) Theory(p int) (Theory, error) { return Theory{Noise: n.Variance}, n.validate(p) }

// Activity implements [Rule].
func (Noisy) Activity() Activity { return Activity{} }

// Couplings implements [Rule].
func (n Noisy) Couplings(_ context.Context, p int, patterns mat.Matrix, _ *rand.Rand) (Couplings, error) {
	_, neuronCount, err := input.Shape("patterns", patterns)
	std := math.Sqrt(n.Variance * float64(neuronCount))
	return Couplings{Synapse: func(sum float64, random *rand.Rand) float64 { return sum + std*random.NormFloat64() }}, cmp.Or(n.validate(p), err)
}
