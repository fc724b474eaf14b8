package burgers

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/quadrature"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// residual returns the position of a node's characteristic at time T, minus x.
func (c *curve) residual(n node, x float64) float64 { return n.y - x + c.T*n.speed }

// residualNoise bounds the rounding error of residual.
func (c *curve) residualNoise(n node, x float64) float64 {
	return 4*numeric.Epsilon*(math.Abs(n.y)+math.Abs(x)) + math.Abs(c.T)*n.noise
}

// A rootScan visits the nodes of a curve in order, and collects the characteristics that reach x.
type rootScan struct {
	*curve
	x           float64
	lastNonzero node // The last node whose residual exceeded its rounding error.
	budget      int  // Remaining calls of isolateRoots, whose recursion noise could make endless.
	found       []Characteristic
}

// findCharacteristics returns the characteristics that reach x.
func (c *curve) findCharacteristics(x float64) []Characteristic {
	// Only the nodes in the domain of dependence of x matter, and three more on each side.
	maxTravel := math.Abs(c.T) * c.speeds.maxAbs()
	first := sort.Search(len(c.nodes), func(i int) bool { return c.nodes[i].y >= x-maxTravel })
	last := sort.Search(len(c.nodes), func(i int) bool { return c.nodes[i].y > x+maxTravel })
	nodes := c.nodes[max(first-3, 0):min(last+3, len(c.nodes))]

	s := rootScan{curve: c, x: x, lastNonzero: c.nodes[0], budget: 1000 + len(nodes)}
	s.visit(nodes[0])
	before, a, b := c.residual(nodes[0], x), c.residual(nodes[0], x), c.residual(nodes[1], x)
	for i := 1; i < len(nodes); i++ {
		after := c.residual(nodes[min(i+1, len(nodes)-1)], x)
		if math.Abs(a) <= 4*(math.Abs(a-before)+math.Abs(b-a)+math.Abs(after-b)) {
			s.isolateRoots(nodes[i-1], nodes[i])
		}
		s.visit(nodes[i])
		before, a, b = a, b, after
	}
	s.visit(c.nodes[len(c.nodes)-1])
	return s.found
}

// isolateRoots visits enough nodes between a and b to separate the roots there. Near a fold or a cusp they
// can be arbitrarily close, so it subdivides until the residual is clearly monotonic or clearly nonzero.
func (s *rootScan) isolateRoots(a, b node) {
	s.budget--
	nodes := [5]node{a, s.interpolateNode(a, b, 0.25), s.interpolateNode(a, b, 0.5), s.interpolateNode(a, b, 0.75), b}
	steps := emptyInterval()
	for i, n := range nodes[1:] {
		steps.include(s.residual(n, s.x) - s.residual(nodes[i], s.x))
	}
	errorEstimate := 2 * steps.width()
	for i, n := range nodes[1:] {
		from, to := s.residual(nodes[i], s.x), s.residual(n, s.x)
		if math.Abs(to-from) < errorEstimate && math.Abs(from) < 2*errorEstimate && errorEstimate > 4*s.residualNoise(n, s.x) && s.budget > 0 &&
			math.Abs(b.u-a.u) > 64*numeric.Epsilon*math.Abs(a.u) {
			s.isolateRoots(nodes[i], n)
		}
		s.visit(n)
	}
}

func (s *rootScan) visit(n node) {
	residual := s.residual(n, s.x)
	if math.Abs(residual) <= s.residualNoise(n, s.x) {
		return
	}
	if (residual > 0) != (s.residual(s.lastNonzero, s.x) > 0) {
		root := s.findRoot(s.lastNonzero, n)
		s.found = append(s.found, Characteristic{
			U: root.u, Foot: root.y, Speed: root.speed, Residual: math.Abs(s.residual(root, s.x)), Overturned: residual < 0,
		})
	}
	s.lastNonzero = n
}

// findRoot returns the node that reaches x, between two whose residuals have opposite signs.
func (s *rootScan) findRoot(a, b node) node {
	solveAlong := func(path func(float64) node, from, to, tol float64) node {
		root, err := roots.FindBracketed(func(t float64) float64 { return s.residual(path(t), s.x) }, from, to, s.residual(a, s.x), s.residual(b, s.x), tol)
		if err != nil {
			s.fail(fmt.Errorf("burgers: characteristic to X = %v: %w", s.x, err))
		}
		return path(root)
	}
	n := s.nodeAt(a.y)
	if !isJump(a, b) {
		n = solveAlong(s.nodeAt, a.y, b.y, jumpWidth(0))
		if math.Abs(s.residual(n, s.x)) <= s.residualNoise(n, s.x) {
			return n
		}
		// The search has converged to a jump, or to a slope too steep for float64.
		if y := n.y - 2*jumpWidth(n.y); y > a.y {
			a = s.nodeAt(y)
		}
		if y := n.y + 2*jumpWidth(n.y); y < b.y {
			b = s.nodeAt(y)
		}
	}
	if a.u == b.u || (s.residual(a, s.x) > 0) == (s.residual(b, s.x) > 0) {
		return n
	}
	return solveAlong(func(u float64) node { return s.newNode(n.y, u) }, a.u, b.u, 0)
}

// A candidate is a characteristic that may carry the entropy solution.
type candidate struct {
	Characteristic
	potential float64 // up to a constant that all at one point share
}

// findCandidates returns the characteristics to x that are not overturned, by increasing foot. There is at least one.
func (c *curve) findCandidates(x float64) []candidate {
	var (
		all      []candidate
		integral float64 // of the profile from the first foot
	)
	for _, ch := range c.findCharacteristics(x) {
		if ch.Overturned {
			continue
		}
		if len(all) > 0 {
			integral += c.integrate(all[len(all)-1].Foot, ch.Foot)
		}
		all = append(all, candidate{ch, integral + ch.U*(x-ch.Foot) - c.T*c.flux(ch.U)})
	}
	if len(all) == 0 {
		c.fail(fmt.Errorf("burgers: no characteristic to X = %v is distinguishable from rounding error: %w", x, assocmem.ErrNotConverged))
		return []candidate{{}}
	}
	return all
}

// integrate returns the integral of the profile between two feet.
func (c *curve) integrate(from, to float64) float64 {
	edges := []float64{from}
	first := sort.Search(len(c.nodes), func(i int) bool { return c.nodes[i].y > from })
	for i := first; i < len(c.nodes) && c.nodes[i].y < to; i += 16 {
		edges = append(edges, c.nodes[i].y)
	}
	integral, err := quadrature.Integrate(c.initial, append(slices.Compact(edges), to))
	if err != nil {
		c.fail(fmt.Errorf("burgers: Initial is singular or noisy near x = %v: %w", integral.MaxErrorAt, err))
	}
	return integral.Value
}

func (c *curve) findEntropySolution(x float64) Characteristic {
	all := c.findCandidates(x)
	if c.rule == undecided && c.err == nil {
		return c.selectByFronts(x, all)
	}
	best := all[0]
	for _, other := range all[1:] {
		if c.rule.compare(other.potential, best.potential) > 0 {
			best = other
		}
	}
	return best.Characteristic
}
