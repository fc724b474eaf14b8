package mhn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/dataset"
	"github.com/assocmem/assocmem/mhn"
)

// computeAttention evaluates the definition for one query. Mask may be nil.
func computeAttention(keys, values *mat.Dense, s mhn.Similarity, beta float64, bias *mat.Dense, query, mask []float64) []float64 {
	logits := make([]float64, keys.RawMatrix().Rows)
	for i := range logits {
		logits[i] = bias.At(0, i)
		for j, key := range keys.RawRowView(i) {
			switch {
			case mask != nil && mask[j] == 0:
			case s == mhn.Dot:
				logits[i] += key * query[j]
			default:
				logits[i] -= (key - query[j]) * (key - query[j]) / 2
			}
		}
	}
	floats.AddConst(-floats.Max(logits), logits)
	floats.AddScaledTo(logits, bias.RawRowView(1), beta, logits)
	result, sum := make([]float64, values.RawMatrix().Cols), 0.0
	for i, logit := range logits {
		floats.AddScaled(result, math.Exp(logit), values.RawRowView(i))
		sum += math.Exp(logit)
	}
	floats.Scale(1/sum, result)
	return result
}

func choose[T any](rng *rand.Rand, options ...T) T { return options[rng.IntN(len(options))] }

func TestAttentionMatchesItsDefinition(t *testing.T) {
	for seed := range uint64(250) {
		rng := rand.New(rand.NewPCG(seed, 1))
		count, dimension, queryCount := choose(rng, 1, 2, 37, 500), choose(rng, 1, 2, 3, 8, 50, 130), choose(rng, 1, 5, 17, 40)
		similarity, beta := choose(rng, mhn.Euclidean, mhn.Euclidean, mhn.Dot), choose(rng, 0, 1e-9, 0.1, 1, 1, 10, 1e3, 1e12, 1e300)
		keys, queries, bias := drawClusters(rng, count, dimension, 2), drawGaussian(rng, queryCount, dimension), mat.NewDense(2, count, nil)
		queryScale, offset := choose(rng, 1., 2, 2, 100), 0.0
		if similarity == mhn.Euclidean {
			offset = choose(rng, 0, 0, 1e3, 1e9)
		}
		keys.Apply(func(_, _ int, x float64) float64 { return x + offset }, keys)
		queries.Apply(func(_, _ int, x float64) float64 { return queryScale*x + offset }, queries)
		if rng.IntN(2) == 0 {
			bias = drawGaussian(rng, 2, count)
		}
		n := check.Must(newNetwork(t, keys, similarity).WithBias(bias.RawRowView(0), bias.RawRowView(1)))
		problem, values := mhn.Attention{Network: n, Beta: beta, Queries: queries, Workers: 1}, keys
		if rng.IntN(2) == 0 {
			values = drawGaussian(rng, count, choose(rng, 1, 7, 70))
			problem.Values = values
		}
		masks := make([][]float64, queryCount)
		if rng.IntN(2) == 0 {
			mask, density := mat.NewDense(choose(rng, 1, queryCount), dimension, nil), choose(rng, 0, 0.5, 0.5, 1)
			mask.Apply(func(_, _ int, _ float64) float64 { return math.Floor(rng.Float64() + density) }, mask)
			for i := range masks {
				masks[i] = mask.RawRowView(i % mask.RawMatrix().Rows)
			}
			queries.Apply(func(i, j int, x float64) float64 { return []float64{math.NaN(), x}[int(masks[i][j])] }, queries)
			problem.Mask = mask
		}
		actual := check.Must(problem.Solve(t.Context()))
		for i := range queryCount {
			expected := computeAttention(keys, values, similarity, beta, bias, queries.RawRowView(i), masks[i])
			// The definition itself rounds its logits and its sum.
			tolerance := 1e-11 + 1e-14*floats.Norm(expected, math.Inf(1)) + 1e-15*min(beta, 1e3)*queryScale*queryScale
			if difference := floats.Distance(actual.RawRowView(i), expected, math.Inf(1)); !(difference <= tolerance) {
				t.Errorf("seed %d (K = %d, N = %d, %v, β = %v, offset %v, mask %v): query %d of %d has error %.2g", seed, count, dimension, similarity, beta, offset, masks[i] != nil, i, queryCount, difference)
				break
			}
		}
		if problem.Workers = 3; !mat.Equal(actual, check.Must(problem.Solve(t.Context()))) {
			t.Errorf("seed %d: the result depends on Workers", seed)
		}
	}
}

func TestAttentionFromFarQueries(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	keys, directions := drawGaussian(rng, 400, 5), drawGaussian(rng, 20, 5)
	n := newNetwork(t, keys, mhn.Euclidean)
	for _, scale := range []float64{1e6, 1e12, 1e20, 1e59} {
		for _, mask := range []mat.Matrix{nil, mat.NewDense(1, 5, []float64{1, 1, 1, 1, 1})} {
			var queries, overlaps mat.Dense
			queries.Scale(scale, directions)
			overlaps.Mul(directions, keys.T())
			actual := check.Must(mhn.Attention{Network: n, Beta: 1, Queries: &queries, Mask: mask}.Solve(t.Context()))
			for i := range 20 {
				if expected := keys.RawRowView(floats.MaxIdx(overlaps.RawRowView(i))); !floats.EqualApprox(actual.RawRowView(i), expected, 1e-12) {
					t.Fatalf("scale %g, mask %v: query %d gives %v, expected the extreme pattern %v", scale, mask != nil, i, actual.RawRowView(i), expected)
				}
			}
		}
	}
}

func TestAttentionRejectsBadInput(t *testing.T) {
	n, queries := newNetwork(t, mat.NewDense(3, 2, []float64{0, 0, 1, 0, 0, 1}), mhn.Euclidean), mat.NewDense(2, 2, nil)
	gram := check.Must(mhn.FromGram(mat.NewSymDense(2, []float64{1, 0, 0, 1}), mhn.Dot))
	for i, c := range []struct {
		cause   string
		problem mhn.Attention
	}{
		{"Queries", mhn.Attention{Network: n}},
		{"Queries", mhn.Attention{Network: n, Queries: mat.NewDense(1, 3, nil)}},
		{"Queries", mhn.Attention{Network: n, Queries: mat.NewDense(1, 2, []float64{0, math.NaN()})}},
		{"Values", mhn.Attention{Network: n, Queries: queries, Values: queries}},
		{"Values", mhn.Attention{Network: n, Queries: queries, Values: mat.NewDense(3, 1, []float64{0, math.Inf(1), 0})}},
		{"Mask", mhn.Attention{Network: n, Queries: queries, Mask: mat.NewDense(3, 2, nil)}},
		{"Mask", mhn.Attention{Network: n, Queries: queries, Mask: mat.NewDense(1, 1, nil)}},
		{"Mask", mhn.Attention{Network: n, Queries: queries, Mask: mat.NewDense(1, 2, []float64{1, 0.5})}},
		{"Workers", mhn.Attention{Network: n, Queries: queries, Workers: -1}},
		{"Gram", mhn.Attention{Network: gram, Queries: queries}},
	} {
		if _, err := c.problem.Solve(t.Context()); !errors.Is(err, assocmem.ErrInput) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("case %d: error %v, expected ErrInput that names %s", i, err, c.cause)
		}
	}
}

func TestAttentionRecallsImagesFromTheirTopHalves(t *testing.T) {
	check.DataFile(t, "") // skips the test unless real data is enabled
	const storedCount, queryCount, pixelCount = 2000, 200, 784
	stored := dataset.SliceRows(check.Must(dataset.LoadFashion(pixelCount)), 0, storedCount)
	queries, mask := dataset.SliceRows(stored, 0, queryCount), mat.NewDense(1, pixelCount, nil)
	floats.AddConst(1, mask.RawRowView(0)[:pixelCount/2])
	for i := range queryCount {
		clear(queries.RawRowView(i)[pixelCount/2:])
	}
	countRecalled := func(mask mat.Matrix) (count int) {
		recalled := check.Must(mhn.Attention{Network: newNetwork(t, stored, mhn.Euclidean), Beta: 100, Queries: queries, Mask: mask}.Solve(t.Context()))
		for i := range queryCount {
			if floats.EqualApprox(recalled.RawRowView(i), stored.RawRowView(i), 0.01) {
				count++
			}
		}
		return count
	}
	if masked, zeroFilled := countRecalled(mask), countRecalled(nil); masked != queryCount || zeroFilled > queryCount/10 {
		t.Errorf("%d images are recalled with the mask and %d without, expected all %d and at most a tenth", masked, zeroFilled, queryCount)
	}
}

func ExampleAttention() {
	network, err := mhn.FromRows([][]float64{{0, 0, 1}, {4, 0, 2}, {0, 4, 3}}, mhn.Euclidean)
	if err != nil {
		panic(err)
	}
	// The last entry of each query is missing. The second query lies halfway between two patterns.
	completed, err := mhn.Attention{
		Network: network, Beta: 2,
		Queries: mat.NewDense(2, 3, []float64{3.5, 0.5, math.NaN(), 0, 2, math.NaN()}),
		Mask:    mat.NewDense(1, 3, []float64{1, 1, 0}),
	}.Solve(context.Background())
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.3f\n%.3f\n", completed.RawRowView(0), completed.RawRowView(1))
	// Output:
	// [4.000 0.000 2.000]
	// [0.000 2.000 2.000]
}
