package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/dataset"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

func init() { suites["mhn large"] = largeBenchmarks }

// A loader returns the patterns of a job, and its queries or nil. It runs only if the job is selected.
type loader func() (stored, queries *mat.Dense, err error)

func largeBenchmarks(data, _ string) (benchmarks []benchmark, err error) {
	add := func(name string, target float64, load loader, betas ...float64) {
		for _, beta := range betas {
			for threads := 1; threads <= 2; threads++ {
				job := &largeJob{load: load, beta: beta, threads: threads}
				benchmarks = append(benchmarks, benchmark{
					name: fmt.Sprintf("%s, β = %v", name, beta), threads: threads, target: target, singleRound: true,
					ours: job.solve, baseline: job.runBaseline, verify: job.verify,
				})
			}
		}
	}
	add("Quench of 20,000 clustered points in 2 dimensions", 100, generateClusters(20000, 2, 8), 3)
	add("Quench of 20,000 clustered points in 8 dimensions", 30, generateClusters(20000, 8, 2), 1)
	add("Quench of 20,000 clustered points in 16 dimensions", 30, generateClusters(20000, 16, 2), 0.5)
	benchmarks = append(benchmarks, newScalingBenchmark(1), newScalingBenchmark(2))
	if data == "" {
		return benchmarks, nil
	}
	cells := func(dimension int) loader {
		return func() (stored, _ *mat.Dense, err error) {
			stored, err = dataset.LoadCells(filepath.Join(data, "cells_pca.npy"), dimension)
			return stored, nil, err
		}
	}
	fashion := func(dimension int) loader {
		return func() (stored, _ *mat.Dense, err error) {
			stored, err = dataset.LoadFashion(dimension)
			return stored, nil, err
		}
	}
	add("Quench of cells3", 100, cells(3), 2)
	add("Quench of 20,000 rows of cells8", 30, cells(8).split(20000, 0), 0.3)
	add("Quench of 10,000 rows of cells50", 10, cells(50).split(10000, 0), 0.1, 0.25)
	add("Quench of 10,000 rows of fashion49", 10, fashion(49).split(10000, 0), 12, 40)
	add("Quench of all of cells50", 10, cells(50), 0.1, 0.25)
	add("Quench of all of fashion49", 10, fashion(49), 12, 40)
	add("Retrieval of 1000 images among 60,000 of fashion784", 4, fashion(784).split(dataset.FashionTrainingCount, 1000), 1)
	for threads := 1; threads <= 2; threads++ {
		benchmarks = append(benchmarks,
			newAttentionBenchmark("Attention of 2000 queries to 60,000 rows of cells50", cells(50).split(60000, 2000), 0.1, threads),
			newAttentionBenchmark("Attention of 1000 queries to 10,000 rows of fashion784", fashion(784).split(10000, 1000), 1, threads))
	}
	return benchmarks, nil
}

// generateClusters returns a loader of 10 Gaussian clusters of unit width, whose centres have the given spread.
func generateClusters(count, dimension int, spread float64) loader {
	return func() (stored, _ *mat.Dense, err error) {
		set, err := patterns.Clusters{N: dimension, Branching: []int{10}, Spreads: []float64{spread}, Size: count / 10, Noise: 1, Seed: 7}.Solve()
		return set.Data, nil, err
	}
}

// split returns a loader whose patterns are the first rows, and whose queries are the following ones.
func (load loader) split(patternCount, queryCount int) loader {
	return func() (stored, queries *mat.Dense, err error) {
		all, _, err := load()
		if err != nil {
			return nil, nil, err
		}
		if queryCount > 0 {
			queries = dataset.SliceRows(all, patternCount, patternCount+queryCount)
		}
		return dataset.SliceRows(all, 0, patternCount), queries, nil
	}
}

// A largeJob is a Quench at one β, or a Retrieval if there are queries.
type largeJob struct {
	load    loader
	beta    float64
	threads int

	stored, queries *mat.Dense
	stride          int // The baseline iterates every stride-th start.
	baselineEnds    *mat.Dense
	landscape       mhn.Landscape
}

func (j *largeJob) runBaseline(ctx context.Context, py python) (seconds float64, err error) {
	const minStartCount = 500 // Fewer would make the baseline's batches inefficient.
	if j.stored, j.queries, err = j.load(); err != nil {
		return 0, err
	}
	starts := cmp.Or(j.queries, j.stored)
	j.stride = max(1, starts.RawMatrix().Rows/minStartCount)
	patternsPath, patternsErr := writeMatrix(py, "patterns", j.stored)
	startsPath, startsErr := writeMatrix(py, "starts", starts)
	if err := cmp.Or(patternsErr, startsErr); err != nil {
		return 0, err
	}
	var report struct{ Seconds float64 }
	endsPath := filepath.Join(py.scratch, "ends.npy")
	if err := py.withTorch().run(ctx, &report, "mhn_torch.py", patternsPath, "--betas", j.beta, "--queries", startsPath, "--every", j.stride, "--ends", endsPath); err != nil {
		return 0, err
	}
	ends, err := patterns.ReadFile(endsPath)
	j.baselineEnds = ends.Data
	return report.Seconds, err
}

func (j *largeJob) solve(ctx context.Context) error {
	network, err := mhn.New(j.stored, mhn.Euclidean)
	if err != nil {
		return err
	}
	if j.queries != nil {
		j.landscape, err = mhn.Retrieval{Network: network, Beta: j.beta, Queries: j.queries, OmitWeights: true, Workers: j.threads}.Solve(ctx)
		return err
	}
	sweep, err := mhn.Quench{Network: network, Betas: []float64{j.beta}, OmitWeights: true, Workers: j.threads}.Solve(ctx)
	if err == nil {
		j.landscape = sweep.Landscapes[0]
	}
	return err
}

// verify compares the ends of the baseline's starts with ours, and releases the job's data.
func (j *largeJob) verify() (string, error) {
	// The baseline works in float32 and stops at a short step, so a few of its starts end elsewhere.
	const tolerance, maxMismatchFraction = 0.03, 0.01
	defer func() { *j = largeJob{} }()
	startCount, mismatchCount := j.baselineEnds.RawMatrix().Rows, 0
	for i := range startCount {
		end := j.landscape.Points[j.landscape.Ends[i*j.stride]]
		if !(floats.Distance(end.X, j.baselineEnds.RawRowView(i), 2)*math.Sqrt(j.beta) <= tolerance) {
			mismatchCount++
		}
	}
	if float64(mismatchCount) > maxMismatchFraction*float64(startCount) {
		return "", fmt.Errorf("%d of %d starts end more than %v/√β from the baseline's ends", mismatchCount, startCount, tolerance)
	}
	residual, err := j.checkResiduals()
	return fmt.Sprintf("%d fixed points, residual %.0e; the same end for %d of %d starts", len(j.landscape.Points), residual, startCount-mismatchCount, startCount), err
}

// checkResiduals returns the longest step of the plain map from a sample of the fixed points, in units of 1/√β.
func (j *largeJob) checkResiduals() (float64, error) {
	const sampleSize, tolerance = 20, 1e-10
	points, maxResidual := j.landscape.Points, 0.0
	logits := make([]float64, j.stored.RawMatrix().Rows)
	for i := 0; i < len(points); i += 1 + len(points)/sampleSize {
		for k := range logits {
			distance := floats.Distance(points[i].X, j.stored.RawRowView(k), 2)
			logits[k] = -j.beta * distance * distance / 2
		}
		image, logSum := make([]float64, len(points[i].X)), floats.LogSumExp(logits)
		for k, logit := range logits {
			floats.AddScaled(image, math.Exp(logit-logSum), j.stored.RawRowView(k))
		}
		maxResidual = max(maxResidual, floats.Distance(image, points[i].X, 2)*math.Sqrt(j.beta))
	}
	if !(maxResidual <= tolerance) {
		return 0, fmt.Errorf("the map moves a fixed point by %.2g/√β, expected at most %v", maxResidual, tolerance)
	}
	return maxResidual, nil
}

// newScalingBenchmark compares a million points with a multiple of the library's own time for 100,000.
func newScalingBenchmark(threads int) benchmark {
	const maxTimeRatio, beta, spread = 30, 2, 6
	job := &largeJob{beta: beta, threads: threads}
	return benchmark{
		name:    fmt.Sprintf("Quench of 10⁶ points in 3 dimensions, against %d times that of 10⁵", maxTimeRatio),
		threads: threads, target: 1, singleRound: true, ours: job.solve,
		baseline: func(ctx context.Context, _ python) (seconds float64, err error) {
			if job.stored, _, err = generateClusters(1e5, 3, spread)(); err != nil {
				return 0, err
			}
			start := time.Now()
			if err := job.solve(ctx); err != nil {
				return 0, err
			}
			seconds = time.Since(start).Seconds()
			job.stored, _, err = generateClusters(1e6, 3, spread)()
			return maxTimeRatio * seconds, err
		},
		verify: func() (string, error) {
			defer func() { *job = largeJob{} }()
			residual, err := job.checkResiduals()
			return fmt.Sprintf("%d fixed points, residual %.0e", len(job.landscape.Points), residual), err
		},
	}
}

// newAttentionBenchmark compares one step with PyTorch in float64.
func newAttentionBenchmark(name string, load loader, beta float64, threads int) benchmark {
	var stored, queries, actual, expected *mat.Dense
	return benchmark{
		name: fmt.Sprintf("%s, β = %v", name, beta), threads: threads, target: 2,
		baseline: func(ctx context.Context, py python) (seconds float64, err error) {
			if stored, queries, err = load(); err != nil {
				return 0, err
			}
			patternsPath, patternsErr := writeMatrix(py, "patterns", stored)
			queriesPath, queriesErr := writeMatrix(py, "queries", queries)
			if err := cmp.Or(patternsErr, queriesErr); err != nil {
				return 0, err
			}
			var report struct{ Seconds float64 }
			outputPath := filepath.Join(py.scratch, "output.npy")
			if err := py.withTorch().run(ctx, &report, "attention_torch.py", patternsPath, queriesPath, outputPath, "--beta", beta); err != nil {
				return 0, err
			}
			output, err := patterns.ReadFile(outputPath)
			expected = output.Data
			return report.Seconds, err
		},
		ours: func(ctx context.Context) error {
			network, err := mhn.New(stored, mhn.Euclidean)
			if err == nil {
				actual, err = mhn.Attention{Network: network, Beta: beta, Queries: queries, Workers: threads}.Solve(ctx)
			}
			return err
		},
		verify: func() (string, error) {
			const tolerance = 1e-10
			difference := floats.Distance(actual.RawMatrix().Data, expected.RawMatrix().Data, math.Inf(1))
			stored, queries, actual, expected = nil, nil, nil, nil
			if !(difference <= tolerance) {
				return "", fmt.Errorf("an entry differs from the baseline's by %.2g, expected at most %v", difference, tolerance)
			}
			return fmt.Sprintf("within %.0e", difference), nil
		},
	}
}
