package mhn_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

func ExamplePCA() {
	n, err := mhn.FromRows([][]float64{{0, 0, 1}, {1, 0, 0}, {4, 3, 0}, {5, 3, 1}, {4, 4, 1}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	p, err := mhn.PCA{Network: n}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	between, err := p.Of([]float64{0.5, 0.5, 0, 0, 0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("variances %.3f of %.3f; the first two patterns' mean is at %.3f\n", p.Variances, p.Total, between)
	// Output: variances [6.326 0.311] of 6.800; the first two patterns' mean is at [3.049 -0.013]
}

func ExampleMarchenkoPastur() {
	bulk, err := mhn.MarchenkoPastur{K: 200, N: 400}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("β_c ≈ %.1f\n", bulk.Critical)
	// Output: β_c ≈ 68.6
}

func ExampleEffectivePotential() {
	n, err := mhn.FromRows([][]float64{{-1}, {1}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	p, err := mhn.EffectivePotential{Network: n}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	beta, _ := p.Stationary(p.Max / 2)
	fmt.Printf("β_c = %.4f; the state is half way to a pattern at β = %.4f\n", p.Critical, beta)
	// Output: β_c = 1.0000; the state is half way to a pattern at β = 1.0986
}

func computeGram(patterns mat.Matrix) *mat.Dense {
	var gram mat.Dense
	gram.Mul(patterns, patterns.T())
	return &gram
}

func centerRows(patterns *mat.Dense) *mat.Dense {
	k, _ := patterns.Dims()
	var c mat.Dense
	c.Apply(func(_, j int, x float64) float64 { return x - mat.Sum(patterns.ColView(j))/float64(k) }, patterns)
	return &c
}

func TestPCAMatchesADenseEigensolver(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 30)
		if rng.IntN(2) == 0 {
			n = check.Must(mhn.FromGram(computeGram(p.patterns), mhn.Dot))
		}
		k := len(p.a)
		uniform := slices.Repeat([]float64{1 / float64(k)}, k)
		actual := check.Must(mhn.PCA{Network: n, Components: 4}.Solve(context.Background()))
		expected, gram := append(p.gains(uniform), 0, 0, 0), computeGram(centerRows(p.patterns))
		floats.Scale(1/p.beta, expected)
		check.Close(t, "total", actual.Total, floats.Sum(expected), 1e-10)
		for j, variance := range actual.Variances {
			check.Close(t, "variance", variance-expected[j], 0, 1e-10*(1+expected[0]))
			scores := actual.Scores.ColView(j)
			check.Close(t, "variance of the scores", mat.Dot(scores, scores)/float64(k), variance, 1e-9)
			var image mat.VecDense
			image.MulVec(gram, scores)
			image.AddScaledVec(&image, -float64(k)*variance, scores)
			check.Close(t, "eigenvector", image.Norm(2)/float64(k), 0, 1e-8*(1+expected[0]))
		}
		check.Close(t, "scores of the mean", floats.Norm(check.Must(actual.Of(uniform)), 2), 0, 1e-10)
	})
}

func TestMarchenkoPasturMatchesLargeSamples(t *testing.T) {
	for _, shape := range [][2]int{{200, 400}, {600, 150}} {
		set := check.Must(patterns.Gaussian{K: shape[0], N: shape[1], Seed: 1}.Solve())
		set.Data.Scale(3, set.Data)
		actual := check.Must(mhn.PCA{Network: newNetwork(t, set.Data, mhn.Dot), Components: 1}.Solve(t.Context()))
		bulk := check.Must(mhn.MarchenkoPastur{K: shape[0], N: shape[1], Variance: 9}.Solve())
		check.Relative(t, "β_c", 1/actual.Variances[0], bulk.Critical, 0.05)
	}
}

func TestPotentialIsTheDualOnItsLine(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 30)
		potential, err := mhn.EffectivePotential{Network: n}.Solve(context.Background())
		scales := check.Must(n.Scales())
		if math.IsInf(scales.Critical, 1) && errors.Is(err, assocmem.ErrNoSolution) {
			return
		}
		check.Must(potential, err)
		check.Relative(t, "β_c", potential.Critical, scales.Critical, 1e-9)
		dual := func(epsilon, beta float64) float64 {
			w := slices.Clone(potential.Direction)
			for mu, v := range w {
				w[mu] = max(1/float64(len(w))+epsilon*v, 0)
			}
			return check.Must(n.Dual(w, beta))
		}
		inside := potential.Min + (0.1+0.8*rng.Float64())*(potential.Max-potential.Min)
		for _, epsilon := range []float64{potential.Min, inside, potential.Max} {
			check.Close(t, "potential", check.Must(potential.At(epsilon, p.beta)), dual(epsilon, p.beta)-dual(0, p.beta), 1e-10)
		}
		if beta, ok := potential.Stationary(inside); ok {
			check.Close(t, "slope", (dual(inside+1e-6, beta)-dual(inside-1e-6, beta))*beta/(1+beta), 0, 1e-12)
		}
		// The series is off by the fifth-order term, which is below 1e-10/β here.
		small, series := min(-potential.Min, potential.Max)/100, 0.0
		for power, coefficient := range check.Must(potential.Landau(p.beta)) {
			series += coefficient * math.Pow(small, float64(power))
		}
		check.Close(t, "series", p.beta*(series-check.Must(potential.At(small, p.beta))), 0, 1e-11)
	})
}

func TestSpectralProblemsFail(t *testing.T) {
	pair := newNetwork(t, mat.NewDense(2, 1, []float64{1, -1}), mhn.Euclidean)
	potential := check.Must(mhn.EffectivePotential{Network: pair}.Solve(t.Context()))
	for i, err := range []error{
		extractError(mhn.PCA{}.Solve(t.Context())),
		extractError(mhn.PCA{Network: pair, Components: -1}.Solve(t.Context())),
		extractError(mhn.Projection{}.Of(nil)),
		extractError(mhn.MarchenkoPastur{}.Solve()),
		extractError(mhn.MarchenkoPastur{K: 1, N: 1, Variance: math.NaN()}.Solve()),
		extractError(mhn.EffectivePotential{}.Solve(t.Context())),
		extractError(mhn.Potential{}.At(0, 1)),
		extractError(potential.At(1, 1)),
		extractError(potential.Landau(0)),
	} {
		if !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("case %d gives %v", i, err)
		}
	}
	if _, err := (mhn.PCA{Network: pair, Components: math.MaxInt}).Solve(t.Context()); !errors.Is(err, assocmem.ErrTooLarge) {
		t.Errorf("endless components give %v", err)
	}
}

func BenchmarkPCA(b *testing.B) {
	n := newNetwork(b, generateClusters(2000, 200), mhn.Euclidean)
	for b.Loop() {
		check.Must(mhn.PCA{Network: n}.Solve(b.Context()))
	}
}

func BenchmarkEffectivePotential(b *testing.B) {
	n := newNetwork(b, generateClusters(2000, 200), mhn.Euclidean)
	for b.Loop() {
		check.Must(mhn.EffectivePotential{Network: n}.Solve(b.Context()))
	}
}

func BenchmarkMarchenkoPastur(b *testing.B) {
	for b.Loop() {
		check.Must(mhn.MarchenkoPastur{K: 200, N: 400}.Solve())
	}
}
