package mhn_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"reflect"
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

func ExampleClustering() {
	n, err := mhn.FromRows([][]float64{{0}, {10}, {1}, {12}, {4}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	d, err := mhn.Clustering{Network: n}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	clusters, err := d.Cut(2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("clusters %v, which join at %.3f; order %v\n", clusters, d.Merges[3].Height, d.Order())
	// Output: clusters [0 1 0 1 0], which join at 9.333; order [0 2 4 1 3]
}

func ExampleReconstruction() {
	n, err := mhn.FromRows([][]float64{{-2, -1}, {-2, 1}, {2, -1}, {2, 1}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	halves := mat.NewDense(2, 4, []float64{0.5, 0.5, 0, 0, 0, 0, 0.5, 0.5})
	fit, err := mhn.Reconstruction{Network: n, W: halves}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("rank %d, first row %.0f, loss %.4f\n", fit.Rank, fit.Gram.RawRowView(0), fit.Loss)
	// Output: rank 1, first row [4 4 -4 -4], loss 0.2425
}

func ExampleComparison() {
	set, err := patterns.Hierarchy{Branching: []int{3, 3, 3}, Overlaps: []float64{0, 0.6, 0.92}}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	n, err := mhn.New(set.Data, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	agreement, err := mhn.Comparison{Network: n, Betas: []float64{2, 5, 15, 50}}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range agreement.Matches {
		fmt.Printf("loss %.3f and distance %.3f, with %d points\n", m.PointLoss, m.Distance, m.Count)
	}
	// Output:
	// loss 1.000 and distance 0.000, with 1 points
	// loss 0.272 and distance 0.000, with 3 points
	// loss 0.036 and distance 0.000, with 9 points
	// loss 0.000 and distance 0.000, with 27 points
}

// computeLinkage is the definition of each linkage.
func computeLinkage(p plain, linkage mhn.Linkage, a, b []int) float64 {
	var distances []float64
	gap := make([]float64, len(p.a))
	for _, i := range a {
		for _, j := range b {
			distances = append(distances, floats.Distance(p.patterns.RawRowView(i), p.patterns.RawRowView(j), 2))
			gap[i], gap[j] = 1/float64(len(a)), -1/float64(len(b))
		}
	}
	pairs := float64(len(distances))
	return map[mhn.Linkage]float64{
		mhn.AverageLinkage: floats.Sum(distances) / pairs, mhn.SingleLinkage: slices.Min(distances), mhn.CompleteLinkage: slices.Max(distances),
		mhn.WardLinkage: math.Sqrt(2*pairs/float64(len(a)+len(b))) * floats.Norm(p.state(gap), 2),
	}[linkage]
}

func TestClusteringAlwaysJoinsTheNearestTwo(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		_, p, rng := drawNetwork(t, 16)
		if rng.IntN(2) == 0 { // Integers produce ties.
			p.patterns.Apply(func(_, _ int, x float64) float64 { return math.Round(x) }, p.patterns)
		}
		linkage, k := mhn.Linkage(rng.IntN(4)), len(p.a)
		d := check.Must(mhn.Clustering{Network: newNetwork(t, p.patterns, mhn.Euclidean), Linkage: linkage}.Solve(context.Background()))
		active, order := map[int][]int{}, d.Order()
		for mu := range k {
			active[mu] = []int{mu}
		}
		for i, m := range d.Merges {
			check.Close(t, "height", m.Height, computeLinkage(p, linkage, active[m.Left], active[m.Right]), 1e-11)
			for a := range active {
				for b := range active {
					if a < b && computeLinkage(p, linkage, active[a], active[b]) < m.Height-1e-11 {
						t.Fatalf("%v: merge %d is %v, but %d and %d are nearer", linkage, i, m, a, b)
					}
				}
			}
			union := slices.Concat(active[m.Left], active[m.Right])
			active[k+i] = union
			delete(active, m.Left)
			delete(active, m.Right)
			clusters := check.Must(d.Cut(len(active)))
			apart := func(mu int) bool { return clusters[mu] != clusters[union[0]] }
			if slices.Max(clusters) != len(active)-1 || slices.ContainsFunc(union, apart) || !slices.Equal(order[slices.Index(order, union[0]):][:m.Size], union) {
				t.Fatalf("the cut %v or the order %v does not hold the cluster %v", clusters, order, union)
			}
		}
	})
}

func TestReconstructionIsALeastSquaresFit(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 20)
		if rng.IntN(2) == 0 {
			n = check.Must(mhn.FromGram(computeGram(p.patterns), mhn.Euclidean))
		}
		r, data := mhn.Reconstruction{Network: n, Uncentered: rng.IntN(2) == 0}, p.patterns
		if !r.Uncentered {
			data = centerRows(data)
		}
		weights := mat.NewDense(1+rng.IntN(6), len(p.a), nil)
		for i := range weights.RawMatrix().Rows {
			weights.SetRow(i, drawWeights(rng, len(p.a), true))
		}
		r.W = weights
		actual := check.Must(r.Solve(context.Background()))

		var states, axes, scores mat.Dense
		var svd mat.SVD
		states.Mul(weights, data)
		svd.Factorize(&states, mat.SVDThin)
		svd.VTo(&axes)
		rank := floats.Count(func(value float64) bool { return value > 1e-7 }, svd.Values(nil))
		if actual.Rank != rank {
			t.Fatalf("rank %d, expected that of %v", actual.Rank, svd.Values(nil))
		}
		if rank > 0 {
			scores.Mul(data, axes.Slice(0, axes.RawMatrix().Rows, 0, rank))
			expected, gram := computeGram(&scores).RawMatrix().Data, computeGram(data).RawMatrix().Data
			check.Close(t, "Ĝ", floats.Distance(actual.Gram.RawMatrix().Data, expected, 2)/floats.Norm(gram, 2), 0, 1e-9)
			check.Close(t, "loss", actual.Loss, floats.Distance(gram, expected, 2)/floats.Norm(gram, 2), 1e-9)
		}
	})
}

func TestComparisonOnTheBloodAtlas(t *testing.T) {
	n := newNetwork(t, loadDataset(t, "dmap").Data, mhn.Euclidean)
	actual := check.Must(mhn.Comparison{Network: n, Betas: []float64{0.002, 0.003, 0.005}}.Solve(t.Context()))
	// From plain iteration, NumPy's pinv and SciPy's average linkage.
	for i, expected := range [][2]float64{{3, 0.2052920771}, {4, 0.0934208820}, {13, 0.0745659217}} {
		check.Close(t, "points", float64(actual.Matches[i].Count), expected[0], 0)
		check.Close(t, "distance", actual.Matches[i].Distance, expected[1], 1e-9)
	}
}

func TestComparisonUsesEqualRanks(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range 8 {
		n, uncentered := newNetwork(t, drawGaussian(random, 12, 20), mhn.Euclidean), i%4 == 3
		critical := check.Must(n.Scales()).Critical
		betas := []float64{critical / 100, 0.7 * critical, critical, 1.5 * critical, 100 * critical}
		for _, m := range check.Must(mhn.Comparison{Network: n, Betas: betas, Uncentered: uncentered}.Solve(t.Context())).Matches {
			r := mhn.Reconstruction{Network: n, W: m.Points, Uncentered: uncentered, Affine: !uncentered}
			points := check.Must(r.Solve(t.Context()))
			r.W, r.Affine = m.Clusters, false
			clusters := check.Must(r.Solve(t.Context()))
			if points.Rank != clusters.Rank {
				t.Errorf("%d fixed points have the rank %d, expected %d as for the clusters", m.Count, points.Rank, clusters.Rank)
			}
			check.Close(t, "PointLoss", m.PointLoss, points.Loss, 1e-12)
			check.Close(t, "ClusterLoss", m.ClusterLoss, clusters.Loss, 1e-12)
			if m.Count == 1 && !uncentered {
				check.Close(t, "PointLoss of one point", m.PointLoss, 1, 1e-12)
			}
		}
	}
}

func TestComparisonIsTheSameForAnyWorkersOffsetOrForm(t *testing.T) {
	solve := func(n *mhn.Network, workers int) mhn.Agreement {
		return check.Must(mhn.Comparison{Network: n, Betas: []float64{0, 0.3, 3, 1e12}, Workers: workers}.Solve(t.Context()))
	}
	wide := newNetwork(t, drawGaussian(rand.New(rand.NewPCG(2, 2)), 110, 12), mhn.Euclidean)
	if !reflect.DeepEqual(solve(wide, 1), solve(wide, 2)) {
		t.Error("the result depends on Workers")
	}
	data := loadDataset(t, "clusters").Data
	expected := solve(newNetwork(t, data, mhn.Euclidean), 1)
	for _, n := range []*mhn.Network{newNetwork(t, loadDataset(t, "offset").Data, mhn.Euclidean), check.Must(mhn.FromGram(computeGram(data), mhn.Euclidean))} {
		for i, m := range solve(n, 1).Matches {
			check.Close(t, "distance", m.Distance, expected.Matches[i].Distance, 1e-7)
			check.Close(t, "loss", m.PointLoss, expected.Matches[i].PointLoss, 1e-7)
		}
	}
	for _, m := range solve(newNetwork(t, mat.NewDense(1, 1, []float64{3}), mhn.Dot), 1).Matches {
		check.Close(t, "distance for one pattern", m.Distance+m.PointLoss, 0, 0)
	}
}

func TestReconstructionErrors(t *testing.T) {
	pair, ctx := newNetwork(t, mat.NewDense(2, 1, []float64{1, -1}), mhn.Euclidean), t.Context()
	for i, err := range []error{
		extractError(mhn.Clustering{}.Solve(ctx)),
		extractError(mhn.Clustering{Network: pair, Linkage: 4}.Solve(ctx)),
		extractError(mhn.Dendrogram{}.Cut(2)),
		extractError(mhn.Dendrogram{Merges: []mhn.Merge{{Left: 7}}}.Cut(1)),
		extractError(mhn.Reconstruction{}.Solve(ctx)),
		extractError(mhn.Reconstruction{Network: pair}.Solve(ctx)),
		extractError(mhn.Reconstruction{Network: pair, W: mat.NewDense(1, 2, nil)}.Solve(ctx)),
		extractError(mhn.Comparison{}.Solve(ctx)),
		extractError(mhn.Comparison{Network: pair, Betas: []float64{1}, Workers: -1}.Solve(ctx)),
	} {
		if !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("case %d gives %v", i, err)
		}
	}
	long := newNetwork(t, mat.NewDense(70_000, 1, nil), mhn.Euclidean)
	for _, err := range []error{
		extractError(mhn.Clustering{Network: long}.Solve(ctx)),
		extractError(mhn.Comparison{Network: long, Betas: []float64{1}}.Solve(ctx)),
		extractError(mhn.Reconstruction{Network: long, W: mat.NewDiagDense(70_000, slices.Repeat([]float64{1}, 70_000))}.Solve(ctx)),
	} {
		if !errors.Is(err, assocmem.ErrTooLarge) {
			t.Errorf("70,000 patterns give %v", err)
		}
	}
	ended, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := (mhn.Comparison{Network: pair, Betas: []float64{1}}).Solve(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("cancellation gives %v", err)
	}
}

func BenchmarkClustering(b *testing.B) {
	n := newNetwork(b, generateClusters(2000, 200), mhn.Euclidean)
	for b.Loop() {
		check.Must(mhn.Clustering{Network: n, Workers: 1}.Solve(b.Context()))
	}
}

func BenchmarkReconstruction(b *testing.B) {
	n, weights := newNetwork(b, generateClusters(1000, 200), mhn.Euclidean), mat.NewDense(100, 1000, nil)
	for i := range 100 {
		weights.Set(i, 10*i, 1)
	}
	for b.Loop() {
		check.Must(mhn.Reconstruction{Network: n, W: weights, Workers: 1}.Solve(b.Context()))
	}
}

func BenchmarkComparison(b *testing.B) {
	n := newNetwork(b, generateClusters(500, 32), mhn.Euclidean)
	for b.Loop() {
		check.Must(mhn.Comparison{Network: n, Betas: []float64{0.05, 0.2, 0.8}, Workers: 1}.Solve(b.Context()))
	}
}
