package mhn_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

func checkSameLandscape(t check.T, actual, expected mhn.Landscape, tol float64) {
	t.Helper()
	if !slices.Equal(actual.Ends, expected.Ends) {
		t.Errorf("the starts end at %v, expected %v", actual.Ends, expected.Ends)
		return
	}
	for i, p := range actual.Points {
		check.Close(t, "distance of the weights", floats.Distance(p.W, expected.Points[i].W, math.Inf(1)), 0, tol)
		check.Close(t, "energy", p.Energy, expected.Points[i].Energy, tol)
	}
}

func TestEnergyAndDualFollowTheirDefinitions(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 30)
		_, dimension := n.Dims()
		x := drawGaussian(rng, 1, dimension).RawRowView(0)
		floats.Scale([]float64{0.1, 1, 30}[rng.IntN(3)], x)
		w := check.Must(n.Weights(x, p.beta))
		check.Close(t, "weights", floats.Distance(w, p.weights(x), 1), 0, 1e-9)
		check.Close(t, "energy", check.Must(n.Energy(x, p.beta)), floats.Dot(x, x)/2-floats.LogSumExp(p.logits(x))/p.beta, 1e-11)

		// V(Ξᵀw) = −Φ(w) − KL(w‖T(w))/β.
		next := check.Must(n.State(w))
		check.Close(t, "state", floats.Distance(next, p.state(w), 1), 0, 1e-12)
		z, divergence := p.logits(next), 0.0
		for mu, weight := range w {
			if weight > 0 {
				divergence += weight * (math.Log(weight) - z[mu] + floats.LogSumExp(z))
			}
		}
		check.Close(t, "dual", check.Must(n.Dual(w, p.beta)), -check.Must(n.Energy(next, p.beta))-divergence/p.beta, 1e-11)
	})
}

func TestFromGramAgreesWithThePatterns(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, shape := range [][2]int{{1, 1}, {12, 3}, {12, 40}, {130, 5}, {130, 110}} {
		patterns := drawGaussian(rng, shape[0], shape[1])
		patterns.SetRow(shape[0]/2, patterns.RawRowView(0))
		var gram mat.SymDense
		gram.SymOuterK(1, patterns)
		for _, s := range []mhn.Similarity{mhn.Euclidean, mhn.Dot} {
			n := check.Must(mhn.FromGram(&gram, s))
			betas := []float64{3 / float64(shape[1]), 12 / float64(shape[1]), 1e9}
			for i, expected := range runQuench(t, newNetwork(t, patterns, s), betas...) {
				checkSameLandscape(t, runQuench(t, n, betas[i])[0], expected, 1e-9)
			}
			if _, err := n.State(slices.Repeat([]float64{1 / float64(shape[0])}, shape[0])); !errors.Is(err, assocmem.ErrInput) {
				t.Errorf("State: actual %v, expected ErrInput", err)
			}
		}

		var rounded mat.Dense
		rounded.Apply(func(_, _ int, x float64) float64 { return float64(float32(x)) }, &gram)
		beta := 3 / float64(shape[1])
		checkSameLandscape(t, runQuench(t, check.Must(mhn.FromGram(&rounded, mhn.Euclidean)), beta)[0], runQuench(t, newNetwork(t, patterns, mhn.Euclidean), beta)[0], 1e-4)
	}
}

func TestFromRowsTakesAnyRealType(t *testing.T) {
	expected := runQuench(t, newNetwork(t, mat.NewDense(3, 2, []float64{0, 255, 3, 250, 90, 7}), mhn.Euclidean), 0.01)[0]
	bytes := check.Must(mhn.FromRows([][]uint8{{0, 255}, {3, 250}, {90, 7}}, mhn.Euclidean))
	singles := check.Must(mhn.FromRows([][]float32{{0, 255}, {3, 250}, {90, 7}}, mhn.Euclidean))
	checkSameLandscape(t, runQuench(t, bytes, 0.01)[0], expected, 0)
	checkSameLandscape(t, runQuench(t, singles, 0.01)[0], expected, 0)
}

func TestNetworkKeepsItsOwnCopyOfASlice(t *testing.T) {
	whole := drawGaussian(rand.New(rand.NewPCG(9, 10)), 8, 6)
	part := whole.Slice(1, 7, 2, 5)
	n, expected := newNetwork(t, part, mhn.Dot), runQuench(t, newNetwork(t, mat.DenseCopyOf(part.T()).T(), mhn.Dot), 2)[0]
	whole.Zero()
	checkSameLandscape(t, runQuench(t, n, 2)[0], expected, 0)
}

func TestBadNetworksAreRefused(t *testing.T) {
	good := newNetwork(t, mat.NewDense(2, 1, []float64{1, 2}), mhn.Dot)
	var none *mhn.Network
	for name, err := range map[string]error{
		"nil":             extractError(mhn.New(nil, mhn.Dot)),
		"nil pointer":     extractError(mhn.New((*mat.Dense)(nil), mhn.Dot)),
		"empty":           extractError(mhn.New(&mat.Dense{}, mhn.Dot)),
		"NaN":             extractError(mhn.New(mat.NewDense(1, 1, []float64{math.NaN()}), mhn.Dot)),
		"overflow":        extractError(mhn.New(mat.NewDense(1, 1, []float64{1e200}), mhn.Dot)),
		"underflow":       extractError(mhn.New(mat.NewDense(2, 1, []float64{1e-100, 0}), mhn.Euclidean)),
		"wild length":     extractError(mhn.New(mat.NewDense(3, 1, []float64{1, -2, 1e20}), mhn.Dot)),
		"similarity":      extractError(mhn.New(mat.NewDense(1, 1, nil), 7)),
		"no rows":         extractError(mhn.FromRows([][]int{}, mhn.Dot)),
		"ragged":          extractError(mhn.FromRows([][]int{{1, 2}, {3}}, mhn.Dot)),
		"not square":      extractError(mhn.FromGram(mat.NewDense(1, 2, nil), mhn.Dot)),
		"not symmetric":   extractError(mhn.FromGram(mat.NewDense(2, 2, []float64{1, 0, 0.5, 1}), mhn.Dot)),
		"indefinite":      extractError(mhn.FromGram(mat.NewDense(2, 2, []float64{1, 2, 2, 1}), mhn.Dot)),
		"distances":       extractError(mhn.FromGram(mat.NewDense(2, 2, []float64{0, 2, 2, 0}), mhn.Dot)),
		"short bias":      extractError(good.WithBias([]float64{1}, nil)),
		"infinite prior":  extractError(good.WithBias(nil, []float64{0, math.Inf(1)})),
		"no network":      extractError(none.Energy(nil, 1)),
		"no scales":       extractError(none.Scales()),
		"long state":      extractError(good.Energy([]float64{1, 2}, 1)),
		"negative weight": extractError(good.Dual([]float64{2, -1}, 1)),
		"weights' sum":    extractError(good.State([]float64{1, 1})),
		"no queries":      extractError(mhn.Retrieval{Network: good, Beta: 1}.Solve(t.Context())),
		"wide queries":    extractError(mhn.Retrieval{Network: good, Queries: mat.NewDense(1, 2, nil)}.Solve(t.Context())),
		"no weights":      extractError(mhn.Stability{Network: good}.Solve(t.Context())),
	} {
		if !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%s: actual %v, expected ErrInput", name, err)
		}
	}
}

func TestScalesMatchTheReference(t *testing.T) {
	forEachNetwork(t, "mhn_critical.csv", func(t *testing.T, n *mhn.Network, rows []check.Row) {
		scales, exact := check.Must(n.Scales()), false
		for _, row := range rows {
			quantity := row.Text("quantity")
			exact = exact || quantity == "uniform_instability"
			if actual, ok := map[string]float64{"beta_c": scales.Critical, "beta_sigma": scales.Variance, "beta_nn": scales.Neighbor}[quantity]; ok {
				check.Relative(t, quantity, actual, row.Float("value"), 1e-10)
			}
		}
		if scales.UniformFixed != exact {
			t.Errorf("UniformFixed is %v", scales.UniformFixed)
		}
	})
}

func TestStabilityMatchesADenseEigensolver(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 60)
		w := drawGaussian(rng, 1, len(p.a)).RawRowView(0)
		floats.Mul(w, w)
		floats.Scale(1/floats.Sum(w), w)
		s := check.Must(mhn.Stability{Network: n, Beta: p.beta, W: w, Modes: rng.IntN(6)}.Solve(context.Background()))
		expected := p.gains(w)
		if index := floats.Count(func(g float64) bool { return g > 1 }, expected); s.Index != index {
			t.Fatalf("index %d, expected %d of %v", s.Index, index, expected)
		}
		check.Close(t, "largest gain", s.Gain, expected[0], 1e-10)
		check.Close(t, "residual", s.Residual, floats.Distance(w, p.weights(p.state(w)), math.Inf(1)), 1e-9)
		for i, gain := range s.Gains {
			check.Close(t, "gain", (gain-expected[i])/expected[0], 0, 1e-10)
			// Along a unit eigenvector the variance of the patterns is the eigenvalue.
			direction, x, variance := p.state(s.Directions.RawRowView(i)), p.state(w), 0.0
			for mu, weight := range w {
				along := floats.Dot(direction, p.patterns.RawRowView(mu)) - floats.Dot(direction, x)
				variance += weight * along * along
			}
			check.Close(t, "length of the direction", floats.Norm(direction, 2), 1, 1e-6)
			check.Close(t, "gain along it", (p.beta*variance-gain)/expected[0], 0, 1e-8)
		}
	})
}

// Four blocks of eight have the gain βΔ/4 three times, and 0.3β/32 twenty-eight times.
func TestStabilityCountsRepeatedGains(t *testing.T) {
	n := newNetwork(t, loadDataset(t, "block").Data, mhn.Dot)
	for beta, index := range map[float64]int{0: 0, 6: 0, 7: 3, 200: 31} {
		s := check.Must(mhn.Stability{Network: n, Beta: beta, W: slices.Repeat([]float64{1. / 32}, 32)}.Solve(t.Context()))
		if s.Index != index || s.Residual > 1e-13 {
			t.Errorf("β = %v: index %d and residual %v, expected index %d", beta, s.Index, s.Residual, index)
		}
		check.Close(t, "gain", s.Gain, beta*(0.6+0.3/8)/4, 1e-12)
	}
}
