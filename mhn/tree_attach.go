package mhn

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/assocmem/assocmem/mhn/internal/branch"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// An Anchor is one point of a branch: x = ξ + Offset at Beta, where ξ is the given Pattern.
type Anchor struct {
	Beta    float64   `json:"beta"`
	Pattern int       `json:"pattern"`
	Offset  []float64 `json:"offset"`
}

// Attach returns the tree with its network, so that a tree that was read serves every method again.
// It takes one pass over the patterns; a branch is followed anew when it is first needed. If the
// patterns, their order or their biases are not those of the tree, the error wraps [assocmem.ErrInput].
//
// A tree without a Fingerprint, as the first release wrote them, is checked by a new search, which
// also gives it the fields that it lacks. Store the result to pay for that only once.
func (t Tree) Attach(ctx context.Context, n *Network) (Tree, error) {
	if err := cmp.Or(n.check(), ctx.Err()); err != nil {
		return Tree{}, err
	}
	if len(t.Own) != n.set.Count {
		return Tree{}, input.Errorf("the network has %d patterns, but the tree has %d", n.set.Count, len(t.Own))
	}
	if t.Fingerprint == nil {
		return t.attachBySearch(ctx, n)
	}
	if !isSameFingerprint(t.Fingerprint, n.computeFingerprint()) {
		return Tree{}, input.Errorf("the patterns or biases of the network are not those of the tree")
	}
	t.network, t.workerCount, t.paths = n, runtime.GOMAXPROCS(0), nil
	for i, b := range t.Branches {
		if a := b.Anchor; a != nil && (a.Pattern < 0 || a.Pattern >= n.set.Count || !(a.Beta > 0) || checkVector("", a.Offset, n.set.Dimension) != nil) {
			return Tree{}, input.Errorf("the anchor of branch %d is not a point of the network", i)
		}
		t.paths = append(t.paths, distance.NewLazy[*branch.Path]())
	}
	var err error
	if t.reduced, err = n.reduce(ctx, t.workerCount); err != nil {
		return Tree{}, err
	}
	return t, nil
}

// computeFingerprint returns pairs of a sum with pseudo-random factors, and the sum of the
// magnitudes of its terms. Unlike a hash they allow for the rounding of another processor.
func (n *Network) computeFingerprint() []float64 {
	set, random := n.set, rand.New(rand.NewPCG(1, 1))
	direction := set.NewVector()
	for j := range set.Dimension {
		direction[j] = 2*random.Float64() - 1
	}
	dots, squares := set.Project(set.Row(0), direction)
	// In this form an outlier cannot hide a change in the other patterns.
	for i := range dots {
		dots[i], squares[i] = dots[i]/max(math.Sqrt(squares[i]), math.SmallestNonzeroFloat64), math.Sqrt(math.Sqrt(squares[i]))
	}
	var fingerprint []float64
	for _, values := range [][]float64{set.Row(0)[:set.Dimension], dots, squares, set.Depth, set.Prior} {
		sum, magnitude := 0.0, 0.0
		for _, v := range values {
			sum, magnitude = sum+v*(2*random.Float64()-1), magnitude+math.Abs(v)
		}
		fingerprint = append(fingerprint, sum, magnitude)
	}
	return fingerprint
}

func isSameFingerprint(stored, computed []float64) bool {
	const tolerance = 1e-12
	if len(stored) != len(computed) {
		return false
	}
	for i, v := range stored {
		if !(math.Abs(v-computed[i]) <= tolerance*computed[i|1]) {
			return false
		}
	}
	return true
}

// convertPoint returns in the set to the image of a point of the set from, which has the same weights.
func convertPoint(to, from *distance.Set, seed branch.Seed) branch.Seed {
	weights := make([]float64, from.Count)
	from.NewState(seed.Beta, nil).Weights(weights, seed.Point, seed.Top)
	return branch.Seed{Point: to.WeightedPoint(weights), Beta: seed.Beta, Top: distance.ArgMax(weights)}
}

func (t Tree) exportSeed(seed *branch.Seed) *Anchor {
	if seed == nil {
		return nil
	}
	p := convertPoint(t.network.set, t.reduced.set, *seed)
	return &Anchor{p.Beta, p.Top, p.Offset[:t.network.set.Dimension]}
}

// loadPath returns the path of a branch, which it follows if the tree was attached.
func (t Tree) loadPath(ctx context.Context, tracker *branch.Tracker, index int) (*branch.Path, error) {
	return t.paths[index].Get(ctx, func() (p *branch.Path, err error) {
		b, set := t.Branches[index], t.network.set
		if a := b.Anchor; a != nil {
			point := distance.Point{Base: set.Row(a.Pattern), Offset: set.NewVector()}
			copy(point.Offset, a.Offset)
			p, err = tracker.Follow(ctx, convertPoint(t.reduced.set, set, branch.Seed{Point: point, Beta: a.Beta, Top: a.Pattern}))
		} else if pattern := slices.Index(t.Own, index); pattern >= 0 {
			p, err = tracker.FollowPattern(ctx, branch.FindIsolation(t.reduced.set, pattern))
		}
		if err == nil && p == nil {
			err = input.Errorf("branch %d of the tree is not found in the network", index)
		}
		return p, err
	})
}

// attachBySearch matches the branches with those of a new search.
func (t Tree) attachBySearch(ctx context.Context, n *Network) (Tree, error) {
	var probes []float64
	for _, b := range t.Branches {
		if b.Size == 0 && b.Born != nil && b.Lost != nil {
			probes = append(probes, math.Sqrt(b.Born.Beta)*math.Sqrt(b.Lost.Beta))
		}
	}
	c := Cascade{Network: n}
	if err := c.checkSize(); err != nil {
		return Tree{}, err
	}
	fresh, err := c.search(ctx, runtime.GOMAXPROCS(0), probes)
	if err != nil {
		return Tree{}, err
	}
	// Symmetry can give many branches the same ends, so the links decide first.
	matches := slices.Repeat([]int{-1}, len(t.Branches))
	for pattern, own := range t.Own {
		if (own < 0) != (fresh.Own[pattern] < 0) {
			return Tree{}, input.Errorf("pattern %d has an attractor in only one of the tree and the network", pattern)
		}
		for i, j := own, fresh.Own[pattern]; i >= 0 && j >= 0 && matches[i] < 0; i, j = t.Branches[i].Parent, fresh.Branches[j].Parent {
			matches[i] = j
		}
	}
	attached := fresh
	attached.Labels, attached.Own, attached.Branches, attached.paths = t.Labels, t.Own, slices.Clone(t.Branches), nil
	for i, b := range t.Branches {
		if matches[i] < 0 || !b.hasSameEnds(fresh.Branches[matches[i]]) {
			matches[i] = -1
			for j, other := range fresh.Branches {
				if matches[i] < 0 && b.Lost != nil && b.hasSameEnds(other) && !slices.Contains(matches, j) {
					matches[i] = j
				}
			}
		}
		if matches[i] < 0 {
			return Tree{}, input.Errorf("branch %d of the tree, born at β = %v, is not a branch of the network", i, b.birth())
		}
		attached.Branches[i].Memorized, attached.Branches[i].Anchor = fresh.Branches[matches[i]].Memorized, fresh.Branches[matches[i]].Anchor
		attached.paths = append(attached.paths, fresh.paths[matches[i]])
	}
	return attached, nil
}

func (b Branch) hasSameEnds(other Branch) bool {
	const tolerance, errorSafety = 1e-8, 10
	isSame := func(e, f *Event) bool {
		return e == f || e != nil && f != nil && math.Abs(math.Log(e.Beta/f.Beta)) <= tolerance+errorSafety*(e.Error+f.Error)
	}
	return isSame(b.Born, other.Born) && isSame(b.Lost, other.Lost)
}
