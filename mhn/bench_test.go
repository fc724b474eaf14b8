package mhn_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

func generateClusters(size, dimension int) *mat.Dense {
	return check.Must(patterns.Clusters{N: dimension, Branching: []int{20}, Spreads: []float64{2}, Size: size / 20, Noise: 1, Seed: 1}.Solve()).Data
}

func BenchmarkQuench(b *testing.B) {
	run := func(b *testing.B, data *mat.Dense, betas ...float64) {
		for b.Loop() {
			check.Must(mhn.Quench{Network: newNetwork(b, data, mhn.Euclidean), Betas: betas, Workers: 1}.Solve(b.Context()))
		}
	}
	b.Run("mnist1000", func(b *testing.B) { run(b, loadDataset(b, "mnist1000").Data, 0.1, 0.2, 0.3, 0.5, 1) })
	b.Run("1000x8", func(b *testing.B) { run(b, generateClusters(1000, 8), 0.1, 0.25, 0.5, 1, 2) })
	b.Run("2000x32", func(b *testing.B) { run(b, generateClusters(2000, 32), 0.05, 0.1, 0.2, 0.4, 0.8) })
}

func BenchmarkCascade(b *testing.B) {
	run := func(b *testing.B, data *mat.Dense) {
		for b.Loop() {
			check.Must(mhn.Cascade{Network: newNetwork(b, data, mhn.Euclidean), Workers: 1}.Solve(b.Context()))
		}
	}
	b.Run("mnist200", func(b *testing.B) { run(b, loadDataset(b, "mnist200").Data) })
	b.Run("mnist1000", func(b *testing.B) { run(b, loadDataset(b, "mnist1000").Data) })
	b.Run("500x8", func(b *testing.B) { run(b, generateClusters(500, 8)) })
}

func BenchmarkLandscape(b *testing.B) {
	const beta = 0.5
	data, ctx := generateClusters(500, 8), b.Context()
	n := newNetwork(b, data, mhn.Euclidean)
	points := runQuench(b, n, beta)[0].Points
	from, to := points[0].W, points[1].W
	for _, job := range []struct {
		name string
		run  func() error
	}{
		{"Retrieval", func() error {
			return extractError(mhn.Retrieval{Network: n, Beta: beta, Queries: data, Workers: 1}.Solve(ctx))
		}},
		{"Stability", func() error { return extractError(mhn.Stability{Network: n, Beta: beta, W: from, Modes: 5}.Solve(ctx)) }},
		{"Barrier", func() error { return extractError(mhn.Barrier{Network: n, Beta: beta, From: from, To: to}.Solve(ctx)) }},
		{"Annealing", func() error {
			return extractError(mhn.Annealing{Network: n, Betas: floats.LogSpan(make([]float64, 50), 0.05, 5)}.Solve(ctx))
		}},
		{"Basins", func() error { return extractError(mhn.Basins{Network: n, Beta: beta, Workers: 1}.Solve(ctx)) }},
		{"Langevin", func() error { return extractError(mhn.Langevin{Network: n, Beta: beta, Workers: 1}.Solve(ctx)) }},
		{"Scales", func() error { return extractError(n.Scales()) }},
	} {
		b.Run(job.name, func(b *testing.B) {
			for b.Loop() {
				if err := job.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
