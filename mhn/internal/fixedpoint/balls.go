package fixedpoint

import (
	"math"

	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// ballsPerLeaf balls take about as long to test as a few levels of the tree take to descend.
const ballsPerLeaf = 12

// A ball is a region whose states all end at one fixed point. Its radius is in bandwidths.
type ball struct {
	center distance.Point
	sketch []float64 // of the center
	radius float64
	end    *record
}

// A ballTree finds the balls that contain a point. It is a bounding interval hierarchy on the
// sketches, which grows by insertion. Searches may run concurrently between insertions.
type ballTree struct {
	rootBeta float64
	root     ballNode
}

type ballNode struct {
	balls       []ball    // in a leaf
	keys        []float64 // the radius and the leading sketch entries of each, contiguous for the search
	left, right *ballNode
	axis        int
	split       float64
	// The balls of the left child end at leftHigh along the axis, and those of the right begin at rightLow.
	leftHigh, rightLow float64
}

func (t *ballTree) insert(b ball) {
	n := &t.root
	for n.left != nil {
		n = n.extend(b, t.rootBeta)
	}
	n.add(b)
	// Balls with equal centers cannot be split, and are tried again only when their number has doubled.
	if len(n.balls) > ballsPerLeaf && len(n.balls) == cap(n.balls) {
		n.splitLeaf(t.rootBeta)
	}
}

func (n *ballNode) add(b ball) {
	n.balls, n.keys = append(n.balls, b), append(append(n.keys, b.radius), leadingEntries(b.sketch)...)
}

func leadingEntries(sketch []float64) []float64 {
	return sketch[:min(len(sketch), distance.BoxDimension)]
}

// extend widens the bounds of the child to which b belongs, and returns that child.
func (n *ballNode) extend(b ball, rootBeta float64) *ballNode {
	position := b.sketch[n.axis]
	extent := b.radius/rootBeta + 2*distance.SketchError*math.Abs(position)
	if position < n.split {
		n.leftHigh = max(n.leftHigh, position+extent)
		return n.left
	}
	n.rightLow = min(n.rightLow, position-extent)
	return n.right
}

// splitLeaf splits at the middle of the widest axis, unless all centers are equal.
func (n *ballNode) splitLeaf(rootBeta float64) {
	widest := 0.0
	for axis := range leadingEntries(n.balls[0].sketch) {
		low, high := math.Inf(1), math.Inf(-1)
		for _, b := range n.balls {
			low, high = min(low, b.sketch[axis]), max(high, b.sketch[axis])
		}
		if middle := (low + high) / 2; high-low > widest && middle > low {
			widest, n.axis, n.split = high-low, axis, middle
		}
	}
	if widest == 0 {
		return
	}
	n.left, n.right, n.leftHigh, n.rightLow = new(ballNode), new(ballNode), math.Inf(-1), math.Inf(1)
	for _, b := range n.balls {
		n.extend(b, rootBeta).add(b)
	}
	n.balls, n.keys = nil, nil
}

// A ballSearch looks for a ball within slack of a point.
type ballSearch struct {
	point   distance.Point
	sketch  []float64
	slack   float64
	deepest bool // Go on after the first hit, for the ball with the largest depth.
	scratch []float64

	end   *record
	depth float64 // the radius less the distance from the center
}

func (t *ballTree) find(s *ballSearch) bool {
	s.end, s.depth = nil, -s.slack
	t.root.search(s, t.rootBeta)
	return s.end != nil
}

func (n *ballNode) search(s *ballSearch, rootBeta float64) {
	if n.left == nil {
		n.searchLeaf(s, rootBeta*rootBeta)
		return
	}
	position := s.sketch[n.axis]
	nearer, farther, nearGap, farGap := n.left, n.right, position-n.leftHigh, n.rightLow-position
	if position >= n.split {
		nearer, farther, nearGap, farGap = farther, nearer, farGap, nearGap
	}
	// At β = 0 a product is NaN, and every ball contains every point.
	if !(nearGap*rootBeta > -s.depth) {
		nearer.search(s, rootBeta)
	}
	if (s.end == nil || s.deepest) && !(farGap*rootBeta > -s.depth) {
		farther.search(s, rootBeta)
	}
}

func (n *ballNode) searchLeaf(s *ballSearch, beta float64) {
	sketch := leadingEntries(s.sketch)
	for i := range n.balls {
		key := n.keys[i*(len(sketch)+1):][:len(sketch)+1]
		limit, square := key[0]-s.depth, 0.0
		for j, v := range sketch {
			square += (v - key[j+1]) * (v - key[j+1])
		}
		if limit <= 0 || beta*square > limit*limit {
			continue
		}
		b := &n.balls[i]
		if depth := b.radius - math.Sqrt(beta*b.center.Difference(s.scratch, s.point)); depth > s.depth {
			if s.end, s.depth = b.end, depth; !s.deepest {
				return
			}
		}
	}
}
