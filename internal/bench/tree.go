package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/dataset"
	"github.com/assocmem/assocmem/mhn"
)

func init() { suites["tree"] = treeBenchmarks }

func treeBenchmarks(data, _ string) (benchmarks []benchmark, err error) {
	// The grids span the births of all branches.
	addFull := func(name string, load loader, low, high float64) {
		job := &treeJob{load: load, betas: floats.LogSpan(make([]float64, 100), low, high), stride: 1}
		benchmarks = append(benchmarks, job.newBenchmark("Full tree of "+name+", against 100 β", 5))
	}
	addLarge := func(name string, load loader, beta float64, stride int) {
		job := &treeJob{load: load, minSize: 100, betas: []float64{beta}, stride: stride}
		benchmarks = append(benchmarks, job.newBenchmark(fmt.Sprintf("Tree of %s with MinSize 100, against β = %v", name, beta), 1))
	}
	addFull("1000 points in the plane", generateClusters(1000, 2, 8), 0.035, 4e5)
	if data == "" {
		return benchmarks, nil
	}
	cells := loader(func() (stored, _ *mat.Dense, err error) {
		stored, err = dataset.LoadCells(filepath.Join(data, "cells_pca.npy"), 50)
		return stored, nil, err
	})
	fashion := loader(func() (stored, _ *mat.Dense, err error) {
		stored, err = dataset.LoadFashion(49)
		return stored, nil, err
	})
	addFull("1000 rows of cells50", cells.split(1000, 0), 0.0026, 0.23)
	addFull("1000 rows of fashion49", fashion.split(1000, 0), 1.9, 135)
	addLarge("10,000 rows of cells50", cells.split(10000, 0), 0.1, 2)
	addLarge("10,000 rows of fashion49", fashion.split(10000, 0), 12, 4)
	addLarge("all of cells50", cells, 0.1, 40)
	addLarge("all of fashion49", fashion, 12, 80)
	return benchmarks, nil
}

// A treeJob compares a Cascade with PyTorch's quenches, of every stride-th pattern, at some β.
type treeJob struct {
	load            loader
	minSize, stride int
	betas           []float64

	patterns *mat.Dense
	network  *mhn.Network
	tree     mhn.Tree
}

func (j *treeJob) newBenchmark(name string, target float64) benchmark {
	return benchmark{name: name, threads: 1, target: target, singleRound: true, ours: j.solve, baseline: j.runBaseline, verify: j.verify}
}

// runBaseline also loads the patterns, since it runs first and is timed by the script.
func (j *treeJob) runBaseline(ctx context.Context, py python) (seconds float64, err error) {
	if j.patterns, _, err = j.load(); err != nil {
		return 0, err
	}
	path, err := writeMatrix(py, "tree", j.patterns)
	if err != nil {
		return 0, err
	}
	var report struct{ Seconds float64 }
	err = py.withTorch().run(ctx, &report, "mhn_torch.py", path, "--betas", strings.ReplaceAll(strings.Trim(fmt.Sprint(j.betas), "[]"), " ", ","), "--every", j.stride)
	return report.Seconds, err
}

func (j *treeJob) solve(ctx context.Context) (err error) {
	if j.network, err = mhn.New(j.patterns, mhn.Euclidean); err == nil {
		j.tree, err = mhn.Cascade{Network: j.network, MinSize: j.minSize, Workers: 1}.Solve(ctx)
	}
	return err
}

// verify looks for the attractors of exact quenches in the tree, since the baseline has only four digits.
func (j *treeJob) verify() (string, error) {
	const betaStride = 10
	checkedCount, maxError := 0, 0.0
	for betas := range slices.Chunk(j.betas, betaStride) {
		attractors, err := j.tree.At(context.Background(), betas[len(betas)/2])
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(attractors, func(a mhn.Attractor) bool { return a.Branch < 0 }); i >= 0 {
			return "", fmt.Errorf("β = %v: the tree lacks the attractor near pattern %d", betas[len(betas)/2], attractors[i].Top)
		}
		checkedCount += len(attractors)
	}
	for _, b := range j.tree.Branches {
		if b.Born != nil {
			maxError = math.Max(maxError, b.Born.Error)
		}
	}
	return fmt.Sprintf("%d branches, born within %.0e; quenches find nothing beside %d points on them", len(j.tree.Branches), maxError, checkedCount), nil
}
