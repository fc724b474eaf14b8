package distance

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// leafSize patterns take about as long to score as their box takes to test.
	leafSize = 64
	// BoxDimension is the number of leading sketch entries that bounding boxes use.
	BoxDimension = 12
	// maxMeanSplits bounds the depth of the tree on data of many scales; deeper splits halve the count.
	maxMeanSplits = 60
)

// A tree is a k-d tree of the sketches of the patterns.
type tree struct {
	root     *node
	order    []int32               // the pattern at each position
	sketches kernel.Table[float64] // by position
}

// A node covers a range of positions.
type node struct {
	from, to           int
	box                []interval
	maxDepth, maxPrior float64 // relative to the maxima of the set

	left, right *node // nil in a leaf
	axis        int
	split       float64
}

type interval struct{ low, high float64 }

// buildTree reorders the rows of sketches.
func buildTree(ctx context.Context, s *Set, sketches kernel.Table[float64]) (tree, error) {
	t := tree{order: slices.Clone(s.all), sketches: sketches}
	t.root = t.buildNode(ctx, s, 0, s.Count, 0)
	return t, ctx.Err()
}

func (t *tree) buildNode(ctx context.Context, s *Set, from, to, depth int) *node {
	n := &node{from: from, to: to, box: make([]interval, min(t.sketches.Stride, BoxDimension))}
	if to-from <= leafSize || ctx.Err() != nil {
		t.setLeafBounds(n, s)
		return n
	}
	n.axis, n.split = t.chooseSplit(from, to, len(n.box))
	middle := t.partition(n)
	if middle == from || middle == to || depth >= maxMeanSplits {
		middle = (from + to) / 2
	}
	n.left, n.right = t.buildNode(ctx, s, from, middle, depth+1), t.buildNode(ctx, s, middle, to, depth+1)
	for j, left := range n.left.box {
		n.box[j] = interval{min(left.low, n.right.box[j].low), max(left.high, n.right.box[j].high)}
	}
	n.maxDepth, n.maxPrior = max(n.left.maxDepth, n.right.maxDepth), max(n.left.maxPrior, n.right.maxPrior)
	return n
}

func (t *tree) setLeafBounds(n *node, s *Set) {
	n.maxDepth, n.maxPrior = math.Inf(-1), math.Inf(-1)
	for j := range n.box {
		n.box[j] = interval{math.Inf(1), math.Inf(-1)}
	}
	for position := n.from; position < n.to; position++ {
		for j, v := range t.sketches.Row(position)[:len(n.box)] {
			n.box[j] = interval{min(n.box[j].low, v), max(n.box[j].high, v)}
		}
		pattern := t.order[position]
		n.maxDepth, n.maxPrior = max(n.maxDepth, s.Depth[pattern]-s.maxDepth), max(n.maxPrior, s.Prior[pattern]-s.maxPrior)
	}
}

// chooseSplit returns the axis of largest variance in a sample of the positions, and its mean.
func (t *tree) chooseSplit(from, to, axisCount int) (axis int, mean float64) {
	const maxSampleSize = 64
	var sums, squares [BoxDimension]float64
	first, count := t.sketches.Row(from), min(to-from, maxSampleSize)
	for i := range count {
		for j, v := range t.sketches.Row(from + i*(to-from)/count)[:axisCount] {
			sums[j], squares[j] = sums[j]+(v-first[j]), squares[j]+(v-first[j])*(v-first[j])
		}
	}
	for j := range axisCount {
		squares[j] -= sums[j] * sums[j] / float64(count)
	}
	axis = ArgMax(squares[:axisCount])
	return axis, first[axis] + sums[axis]/float64(count)
}

// partition moves the positions below the split to the front, and returns the first of the others.
func (t *tree) partition(n *node) int {
	isBelow := func(position int) bool { return t.sketches.Data[position*t.sketches.Stride+n.axis] < n.split }
	low, high := n.from, n.to-1
	for {
		for low <= high && isBelow(low) {
			low++
		}
		for low <= high && !isBelow(high) {
			high--
		}
		if low > high {
			return low
		}
		t.order[low], t.order[high] = t.order[high], t.order[low]
		for j, a, b := 0, t.sketches.Row(low), t.sketches.Row(high); j < len(a); j++ {
			a[j], b[j] = b[j], a[j]
		}
	}
}

// locate returns the first position of the leaf in which a sketch belongs.
func (t *tree) locate(sketch []float64) int {
	n := t.root
	for n.left != nil {
		n, _ = n.children(sketch)
	}
	return n.from
}

func (n *node) children(sketch []float64) (nearer, farther *node) {
	if sketch[n.axis] < n.split {
		return n.left, n.right
	}
	return n.right, n.left
}

// visitLeaves visits the leaves that are accepted with all their ancestors, those near sketch first.
func (t *tree) visitLeaves(sketch []float64, accept func(*node) bool, visit func(*node)) {
	t.root.visitLeaves(sketch, accept, visit)
}

func (n *node) visitLeaves(sketch []float64, accept func(*node) bool, visit func(*node)) {
	switch {
	case !accept(n):
	case n.left == nil:
		visit(n)
	default:
		nearer, farther := n.children(sketch)
		nearer.visitLeaves(sketch, accept, visit)
		farther.visitLeaves(sketch, accept, visit)
	}
}

// squaredGap returns the squared distance from a sketch to the box.
func (n *node) squaredGap(sketch []float64) (sum float64) {
	for j, v := range sketch[:len(n.box)] {
		// Unlike max, this compiles to code with no test for NaN.
		below, above := n.box[j].low-v, v-n.box[j].high
		gap := below + math.Abs(below) + above + math.Abs(above)
		sum += gap * gap
	}
	return sum / 4
}

// maxLogit bounds the logits of the node's patterns at a given squared distance.
func (n *node) maxLogit(beta, squaredGap float64) float64 {
	return beta*(n.maxDepth-squaredGap/2) + n.maxPrior
}
