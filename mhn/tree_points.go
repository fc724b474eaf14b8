package mhn

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/branch"
	"github.com/assocmem/assocmem/mhn/internal/distance"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

// An Attractor is the fixed point of a branch at some β.
type Attractor struct {
	FixedPoint
	Branch int // Its index in [Tree.Branches], or −1.
}

// At returns the attractors at β, in the order of their branches.
//
// They include all that a [Quench] finds stable there, and its plateaus. No search is sure to meet
// an attractor that lives only briefly, and that no branch leads to; so At quenches too, and lists
// any such last, with Branch −1. A tree with MinSize quenches only its sample, for large basins.
func (t Tree) At(ctx context.Context, beta float64) ([]Attractor, error) {
	if err := cmp.Or(t.checkAttached(), checkBetas(beta)); err != nil {
		return nil, err
	}
	var branches []int
	for i, b := range t.Branches {
		if b.Lives(beta) {
			branches = append(branches, i)
		}
	}
	found, err := t.findPoints(ctx, branches, beta)
	if err != nil {
		return nil, err
	}
	others, err := t.findOtherPoints(ctx, found, beta)
	if err != nil {
		return nil, err
	}
	found = append(found, others...)
	if err := checkMemory(fmt.Sprintf("the weights of %d attractors", len(found)), float64(len(found))*float64(len(t.Own)), "use Quench with OmitWeights"); err != nil {
		return nil, err
	}
	points, err := t.network.exportPoints(ctx, t.reduced, beta, found, false, t.workerCount)
	if err != nil {
		return nil, err
	}
	attractors := make([]Attractor, len(points))
	for i, p := range points {
		attractors[i] = Attractor{p, -1}
		if i < len(branches) {
			attractors[i].Branch = branches[i]
		}
	}
	return attractors, nil
}

// findPoints returns the fixed point of each of some live branches.
func (t Tree) findPoints(ctx context.Context, branches []int, beta float64) ([]*fixedpoint.FixedPoint, error) {
	found, trackers := make([]*fixedpoint.FixedPoint, len(branches)), make([]*branch.Tracker, t.workerCount)
	return found, parallel.For(ctx, t.workerCount, len(branches), func(worker, i int) error {
		if trackers[worker] == nil {
			trackers[worker] = branch.NewTracker(t.reduced.set, nil)
		}
		path, err := t.loadPath(ctx, trackers[worker], branches[i])
		if err == nil {
			found[i], err = trackers[worker].FindPoint(ctx, path, beta)
		}
		return err
	})
}

// findOtherPoints returns the attractors and plateaus that a quench finds beside the known ones.
func (t Tree) findOtherPoints(ctx context.Context, known []*fixedpoint.FixedPoint, beta float64) (others []*fixedpoint.FixedPoint, err error) {
	set, minHits := t.reduced.set, 1
	problem := fixedpoint.Problem{Set: set, Beta: beta, StartCount: set.Count, Known: known, Workers: t.workerCount}
	if t.MinSize > 1 {
		sample := branch.NewStartSample(set.Count, t.MinSize)
		problem.Start = func(i int) (distance.Point, int) { return set.PatternPoint(sample.Patterns[i]), sample.Patterns[i] }
		problem.StartCount, minHits = len(sample.Patterns), sample.ExpectedHits
	}
	result, err := problem.Solve(ctx)
	if err != nil {
		return nil, err
	}
	hits := make([]int, len(result.Points))
	for _, end := range result.Ends {
		hits[end]++
	}
	for i, p := range result.Points {
		if i >= len(known) && hits[i] >= minHits && (p.Stable || p.Plateau) {
			others = append(others, p)
		}
	}
	return others, nil
}

// Point returns the attractor of one branch at β. If the branch does not live there, the error
// wraps [assocmem.ErrNoSolution].
func (t Tree) Point(ctx context.Context, index int, beta float64) (FixedPoint, error) {
	if err := cmp.Or(t.checkAttached(), t.checkBranch(index), checkBetas(beta)); err != nil {
		return FixedPoint{}, err
	}
	if !t.Branches[index].Lives(beta) {
		return FixedPoint{}, fmt.Errorf("mhn: branch %d has no attractor at β = %v: %w", index, beta, assocmem.ErrNoSolution)
	}
	found, err := t.findPoints(ctx, []int{index}, beta)
	if err != nil {
		return FixedPoint{}, err
	}
	points, err := t.network.exportPoints(ctx, t.reduced, beta, found, false, 1)
	if err != nil {
		return FixedPoint{}, err
	}
	return points[0], nil
}

// Trace returns points along a branch, for drawing it: increasing values of β, and the weights at
// each in a row, accurate to about 1e-3. They are denser towards the ends of the branch.
// Beyond the last one a pattern's own branch hardly moves.
func (t Tree) Trace(index int) (betas []float64, weights *mat.Dense, err error) {
	if err := cmp.Or(t.checkAttached(), t.checkBranch(index)); err != nil {
		return nil, nil, err
	}
	tracker := branch.NewTracker(t.reduced.set, nil)
	path, err := t.loadPath(context.Background(), tracker, index)
	if err != nil {
		return nil, nil, err
	}
	samples := tracker.Resample(path)
	weights = mat.NewDense(len(samples), t.reduced.set.Count, nil)
	for i, s := range samples {
		betas = append(betas, math.Exp(s.LogBeta))
		tracker.SetBeta(betas[i])
		tracker.Weights(weights.RawRowView(i), s.Point, s.Top)
	}
	return betas, weights, nil
}

func (t Tree) checkAttached() error {
	if t.network == nil {
		return input.Errorf("this tree has no network; give it one with Attach")
	}
	return nil
}

func (t Tree) checkBranch(index int) error {
	if index < 0 || index >= len(t.Branches) {
		return input.Errorf("branch is %d, but the tree has %d branches", index, len(t.Branches))
	}
	return nil
}
