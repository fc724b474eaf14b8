package mhn

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/branch"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Cascade is the bifurcation diagram of a network's attractors: for each, the range of β in which
//
//	x = Σ ξ softmax(β(ξ·x + a) + b)   and   gain = β λmax(C) < 1,
//
// and the attractor that it converges to when β decreases below that range.
type Cascade struct {
	Network *Network
	Labels  []string // A name for each pattern. If nil, they are numbered from 0.

	// MinSize keeps only the attractors that about that many patterns or more reach in a [Quench] at
	// some β, and their ancestors. It makes the tree of a large set far cheaper. 0 means all.
	MinSize int

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts the steps of the search.
}

// samplesPerBranch is about the most that a path holds on average, and sampleOverhead the values
// that each has beside its coordinates.
const samplesPerBranch, sampleOverhead = 24, 12

// maxFullTreeWork bounds K²N for a tree without MinSize, to some hours on one core.
const maxFullTreeWork = 2e12

// Solve follows the attractor of each pattern down from β = ∞ until it ends, and locates that end
// to 1e-9 in relative terms. It then displaces the state from each end to see where it converges.
// An attractor that is new, such as one of a whole block, is followed both ways in its turn. Last,
// it quenches at many β, for attractors that no branch leads to. One that no pattern reaches
// either, as may be so of a weak block over a narrow range of β, stays unseen.
//
// With MinSize it instead quenches a sample of 12K/MinSize patterns at values of β 20% apart, and
// follows the attractors that enough of them reach, with the same accuracy. One of exactly that
// size is missed with a probability of about 1%, and one of twice that size with less than 1e-6, if
// it keeps its size over such a step. Some that are somewhat smaller are kept too.
//
// Time grows as K²N at most, and memory as KN. Without MinSize, above K²N = 2e12, the error wraps
// [assocmem.ErrTooLarge].
func (c Cascade) Solve(ctx context.Context) (Tree, error) {
	n := c.Network
	if err := n.check(); err != nil {
		return Tree{}, err
	}
	count := n.set.Count
	if c.Labels != nil && len(c.Labels) != count {
		return Tree{}, input.Errorf("Labels has %d names for %d patterns", len(c.Labels), count)
	}
	workerCount, err := resolveWorkers(c.Workers)
	if err = cmp.Or(err, c.checkSize()); err != nil {
		return Tree{}, err
	}
	return c.search(ctx, workerCount, nil)
}

// search builds the tree of a valid problem. Probes lists further values of β at which to quench.
func (c Cascade) search(ctx context.Context, workerCount int, probes []float64) (Tree, error) {
	n := c.Network
	reduced, err := n.reduce(ctx, workerCount)
	if err != nil {
		return Tree{}, err
	}
	search := branch.Search{Set: reduced.set, Workers: workerCount, Progress: parallel.NewCounter(n.set.Count+2, c.Progress), Probes: probes}
	tree := Tree{Version: treeVersion, Labels: slices.Clone(c.Labels), Fingerprint: n.computeFingerprint(), network: n, reduced: reduced, workerCount: workerCount}
	var result branch.Result
	if c.MinSize > 1 {
		tree.MinSize = c.MinSize
		result, err = search.FindLarge(ctx, c.MinSize)
	} else {
		result, err = search.FindAll(ctx)
	}
	if err != nil {
		return Tree{}, err
	}

	tree.Own = result.Own
	for i, p := range result.Paths {
		b := Branch{Born: newEvent(p.Born), Lost: newEvent(p.Lost), Parent: result.Parents[i], Memorized: p.Memorized, Anchor: tree.exportSeed(p.Seed)}
		tree.Branches, tree.paths = append(tree.Branches, b), append(tree.paths, distance.NewReady(p))
	}
	for _, join := range result.Joins {
		tree.Joins = append(tree.Joins, Join{join.Path, join.Beta})
	}
	for i := len(tree.Labels); i < n.set.Count; i++ {
		tree.Labels = append(tree.Labels, strconv.Itoa(i))
	}
	if i := tree.findOrphan(); i >= 0 {
		return Tree{}, fmt.Errorf("mhn: the attractors near β = %v are too nearly marginal to be linked into a tree: %w", tree.Branches[i].birth(), assocmem.ErrNotConverged)
	}
	tree.setSizes()
	return tree, nil
}

func (c Cascade) checkSize() error {
	if c.MinSize < 0 {
		return input.Errorf("MinSize is %d, expected 0 or more", c.MinSize)
	}
	if c.MinSize > 1 {
		return nil
	}
	count := float64(c.Network.set.Count)
	dimension := min(float64(c.Network.set.Stride()), minReductionRatio*count)
	job := fmt.Sprintf("the full tree of %d patterns in %d dimensions", c.Network.set.Count, c.Network.set.Dimension)
	if count*count*dimension > maxFullTreeWork {
		return input.TooLargef("%s takes too long; set MinSize", job)
	}
	return checkMemory(job, samplesPerBranch*count*(dimension+sampleOverhead), "set MinSize")
}

func newEvent(e *branch.Event) *Event {
	if e == nil {
		return nil
	}
	kinds := [...]EventKind{branch.Fold: Fold, branch.BranchPoint: BranchPoint, branch.Plateau: PlateauEdge}
	return &Event{e.Beta, kinds[e.Kind], e.Error}
}
