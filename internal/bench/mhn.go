package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

func init() { suites["mhn"] = mhnBenchmarks }

func mhnBenchmarks(data, _ string) (benchmarks []benchmark, err error) {
	for _, c := range []struct {
		size, dimension int
		betas           []float64
	}{
		{1000, 8, []float64{0.1, 0.25, 0.5, 1, 2}},
		{1500, 16, []float64{0.03, 0.1, 0.3, 1, 3}},
		{2000, 32, []float64{0.05, 0.1, 0.2, 0.4, 0.8}},
	} {
		set, err := patterns.Clusters{N: c.dimension, Branching: []int{20}, Spreads: []float64{2}, Size: c.size / 20, Noise: 1, Seed: 7}.Solve()
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("Quench of %d clustered points in %d dimensions, 5 β", c.size, c.dimension)
		job := &grid{patterns: set.Data, betas: c.betas}
		benchmarks = append(benchmarks, job.quenchBenchmark(name, 1), job.quenchBenchmark(name, 2))
	}
	if data == "" {
		return benchmarks, nil
	}
	images, err := loadDigits(data, 1000)
	if err != nil {
		return nil, err
	}
	betas := []float64{0.1, 0.2, 0.3, 0.5, 1}
	return append(benchmarks,
		(&grid{images, betas, nil}).quenchBenchmark("Quench of 1000 MNIST images, 5 β", 1),
		(&grid{images, betas, nil}).quenchBenchmark("Quench of 1000 MNIST images, 5 β", 2),
	), nil
}

// loadDigits returns the first images of each digit, with pixels in [0, 1].
func loadDigits(data string, count int) (*mat.Dense, error) {
	images, err := patterns.ReadFile(filepath.Join(data, "mnist2000-images-idx3-ubyte.gz"))
	if err != nil {
		return nil, err
	}
	labels, err := patterns.ReadFile(filepath.Join(data, "mnist2000-labels-idx1-ubyte.gz"))
	if err != nil {
		return nil, err
	}
	set, err := images.Balanced(labels.Labels(), count/10)
	if err != nil {
		return nil, err
	}
	set.Data.Scale(1./255, set.Data)
	return set.Data, nil
}

// A grid is the baseline's job: a Euclidean quench at each β.
type grid struct {
	patterns *mat.Dense
	betas    []float64
	results  []struct {
		FixedPoints int     `json:"fixed_points"`
		MeanEntropy float64 `json:"mean_entropy"`
	}
}

// baseline returns the time of the faster of NumPy and PyTorch. Only NumPy's results have enough digits to verify ours.
func (g *grid) baseline(ctx context.Context, py python) (float64, error) {
	name, err := writeMatrix(py, "patterns", g.patterns)
	if err != nil {
		return 0, err
	}
	betas := strings.ReplaceAll(strings.Trim(fmt.Sprint(g.betas), "[]"), " ", ",")
	numpy := struct {
		Seconds float64
		Results any
	}{Results: &g.results}
	if err := py.run(ctx, &numpy, "mhn_numpy.py", name, "--betas", betas); err != nil {
		return 0, err
	}
	var torch struct{ Seconds float64 }
	err = py.withTorch().run(ctx, &torch, "mhn_torch.py", name, "--betas", betas)
	return min(numpy.Seconds, torch.Seconds), err
}

// writeMatrix writes name.npy to the scratch directory, and returns its path.
func writeMatrix(py python, name string, m *mat.Dense) (string, error) {
	path := filepath.Join(py.scratch, name+".npy")
	return path, patterns.WriteFile(path, patterns.Set{Data: m})
}

func (g *grid) quenchBenchmark(name string, threads int) benchmark {
	var sweep mhn.Sweep
	return benchmark{
		name: name, threads: threads, target: 4, baseline: g.baseline,
		ours: func(ctx context.Context) error {
			network, err := mhn.New(g.patterns, mhn.Euclidean)
			if err == nil {
				sweep, err = mhn.Quench{Network: network, Betas: g.betas, Workers: threads}.Solve(ctx)
			}
			return err
		},
		verify: func() (string, error) {
			points, maxDifference := 0, 0.0
			for i, l := range sweep.Landscapes {
				points, maxDifference = points+len(l.Points), max(maxDifference, math.Abs(l.MeanEntropy-g.results[i].MeanEntropy))
				if len(l.Points) != g.results[i].FixedPoints || maxDifference > 1e-7 {
					return "", fmt.Errorf("β = %v: %d points with mean entropy %v, but the baseline has %+v", l.Beta, len(l.Points), l.MeanEntropy, g.results[i])
				}
			}
			return fmt.Sprintf("the same %d fixed points, entropy within %.0e", points, maxDifference), nil
		},
	}
}
