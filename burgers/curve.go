package burgers

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/burgers/internal/fronts"
	"github.com/assocmem/assocmem/internal/numeric"
)

const (
	// gridRadius is the distance from 0 and X that the coarse grid covers.
	gridRadius = 1e6

	// maxNodes allows about 500 oscillations of the profile.
	maxNodes = 1 << 18

	// minNodesPerRange is the minimum number of nodes over the range of the values, and of the speeds.
	minNodesPerRange = 64

	// kinkWidth is the fraction of the range of u within which a change of speed counts as a kink of the flux.
	kinkWidth = 1e-6

	// maxDomainUpdates bounds the enlargements of the domain of dependence, which never end for some unbounded profiles.
	maxDomainUpdates = 3
)

// A node is a point on the graph of the initial profile, with the speed of its characteristic.
type node struct {
	y, u, speed float64
	noise       float64 // bounds the error of speed
}

// An interval is the range of the values that were included in it.
type interval struct{ low, high float64 }

func emptyInterval() interval         { return interval{math.Inf(1), math.Inf(-1)} }
func (s *interval) include(x float64) { s.low, s.high = min(s.low, x), max(s.high, x) }
func (s interval) width() float64     { return s.high - s.low }
func (s interval) maxAbs() float64    { return max(-s.low, s.high) }

// A curve is the graph of a Law's initial profile, in which a jump is a vertical segment.
// Its methods keep their first error in err.
type curve struct {
	Law
	grid           []float64 // The initial positions of the nodes, ascending.
	centers        []float64 // The positions around which samples are densest, ascending.
	samples        []sample
	levels         []node   // Evenly spaced in u over the range of the values, to find narrow features of the flux.
	sampled        interval // The positions that the samples cover.
	values, speeds interval
	fluxNoise      float64 // The absolute rounding error of Flux, if Speed is nil.
	last           node    // Caches the speed along a constant part of the profile.

	nodes   []node   // In order along the curve.
	targets interval // The positions all of whose characteristics start among the nodes.
	rule    selection
	tracker *fronts.Tracker // Nil unless the rule is undecided.
	err     error
}

// newCurve samples the profile within maxDistance of 0, from and to, most densely at these and the other centers.
func (l Law) newCurve(from, to, maxDistance float64, centers ...float64) (*curve, error) {
	if err := l.validate(from, to); err != nil {
		return nil, err
	}
	if l.Min == l.Max {
		l.Min, l.Max = math.Inf(-1), math.Inf(1)
	}
	l.Resolution = cmp.Or(l.Resolution, defaultResolution)
	c := &curve{Law: l, values: emptyInterval(), speeds: emptyInterval(), last: node{u: math.NaN()}}
	for _, center := range slices.Compact([]float64{0, from, to}) {
		for _, offset := range gridOffsets {
			c.grid = append(c.grid, c.clamp(center+offset))
		}
	}
	if numeric.AllFinite(l.Max - l.Min) {
		c.grid = appendUniform(c.grid, l.Min, l.Max)
	}
	if from < to {
		c.grid = appendUniform(c.grid, from, to)
	}
	slices.Sort(c.grid)
	c.grid = slices.Compact(c.grid)
	for _, y := range c.grid {
		c.initial(y)
	}
	c.centers, c.targets = slices.Sorted(slices.Values(append(centers, 0, from, to))), interval{from, to}
	c.sampleProfile(interval{min(0, from) - maxDistance, max(0, to) + maxDistance})
	return c, c.err
}

var gridOffsets = func() []float64 {
	const steps = 300
	offsets := make([]float64, 2*steps+1)
	for i := range offsets {
		offsets[i] = gridRadius / math.Sinh(steps/16.) * math.Sinh(float64(i-steps)/16)
	}
	return offsets
}()

// appendUniform appends evenly spaced points, including both ends.
func appendUniform(points []float64, from, to float64) []float64 {
	const steps = 128
	for i := range steps {
		points = append(points, from+(to-from)*float64(i)/steps)
	}
	return append(points, to)
}

// resolveCurve resolves the domain of dependence of the positions from ≤ x ≤ to.
func (l Law) resolveCurve(from, to float64, centers ...float64) (*curve, error) {
	c, err := l.newCurve(from, to, l.maxDistance(), centers...)
	if err != nil {
		return nil, err
	}
	// The nodes may have speeds beyond those of the samples, which enlarge the domain.
	resolved := emptyInterval()
	for range maxDomainUpdates {
		left := from - max(l.T*c.speeds.low, l.T*c.speeds.high)
		right := to - min(l.T*c.speeds.low, l.T*c.speeds.high)
		if resolved.low < left && right < resolved.high {
			break
		}
		margin := (right-left)/16 + 1e-9*(1+math.Abs(left)+math.Abs(from)+math.Abs(to))
		resolved = interval{left - margin, right + margin}
		fits := resolved.width() < 1e300
		if fits {
			c.sampleProfile(resolved)
			fits = c.resolve(resolved, maxNodes)
		}
		if !fits {
			c.fail(input.TooLargef("at T = %v characteristics arrive from between %.3g and %.3g, where Initial needs more than %d nodes; "+
				"try an earlier T, or set Min and Max", l.T, left, right, maxNodes))
		}
		if c.err != nil {
			return nil, c.err
		}
	}
	if !(c.residual(c.nodes[0], from) < 0 && c.residual(c.nodes[len(c.nodes)-1], to) > 0) {
		return nil, fmt.Errorf("burgers: by T = %v characteristics arrive from infinity, since Initial is unbounded; set Min and Max: %w", l.T, assocmem.ErrNoSolution)
	}
	c.rule = c.measureConvexity().selectRule()
	return c, nil
}

func (c *curve) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *curve) clamp(y float64) float64 { return min(max(y, c.Min), c.Max) }

func (c *curve) initial(y float64) float64 {
	u := c.Initial(c.clamp(y))
	if !numeric.IsFinite(u) && c.err == nil {
		c.err = input.Errorf("Initial(%v) is %v, expected a finite value; set Min and Max to its domain", c.clamp(y), u)
	}
	c.values.include(u)
	return u
}

func (c *curve) flux(u float64) float64 {
	f := c.Flux(u)
	if !numeric.AllFinite(f) && c.err == nil {
		c.err = input.Errorf("Flux(%v) is %v, expected a finite value", u, f)
	}
	return f
}

func (c *curve) nodeAt(y float64) node { return c.newNode(y, c.initial(y)) }

// newNode returns the node that carries u from y.
func (c *curve) newNode(y, u float64) node {
	if u != c.last.u && c.err == nil {
		var speed, noise float64
		if c.Speed != nil {
			speed = c.Speed(u)
			noise = 8 * numeric.Epsilon * math.Abs(speed)
		} else {
			speed, noise = c.differentiateFlux(u)
		}
		if !numeric.AllFinite(speed) {
			c.err = input.Errorf("the derivative of Flux at u = %v is %v, expected a finite speed; if Initial is unbounded, set Min and Max", u, speed)
		}
		c.speeds.include(speed)
		c.last = node{u: u, speed: speed, noise: noise}
	}
	return node{y, u, c.last.speed, c.last.noise}
}

// jumpWidth returns the distance within which a change of the profile at y counts as a jump.
func jumpWidth(y float64) float64 { return 4 * numeric.Epsilon * max(math.Abs(y), 1e-9) }

func isJump(a, b node) bool { return b.y-a.y <= jumpWidth(a.y) }

// interpolateNode returns the node a fraction of the way along the curve from a to b.
func (c *curve) interpolateNode(a, b node, fraction float64) node {
	y := a.y + fraction*(b.y-a.y)
	if isJump(a, b) {
		return c.newNode(y, a.u+fraction*(b.u-a.u))
	}
	return c.nodeAt(y)
}

// resolve places nodes over an interval of feet by adaptive bisection, and reports whether at most limit suffice.
func (c *curve) resolve(feet interval, limit int) bool {
	first, _ := slices.BinarySearch(c.grid, feet.low)
	last, _ := slices.BinarySearch(c.grid, feet.high)
	positions := appendUniform(slices.Clone(c.grid[first:last]), feet.low, feet.high)
	slices.Sort(positions)

	var refine func(a, b node)
	refine = func(a, b node) {
		const fraction = 0.47 // Off center, to avoid aliasing with a periodic profile.
		middle := c.interpolateNode(a, b, fraction)
		scale, tolerance := c.valueScale(), interpolationTolerance*c.localScale(a, b)
		change, deviation := math.Abs(b.u-a.u), math.Abs(a.u+fraction*(b.u-a.u)-middle.u)
		coarse := change > scale/minNodesPerRange || deviation > tolerance ||
			change > kinkWidth*scale && math.Abs(b.speed-a.speed) > c.speeds.width()/minNodesPerRange+a.noise+b.noise ||
			c.hasSpeedOutlier(a, b)
		if !coarse {
			if outlier, found := c.findOutlier(a, b, tolerance); found {
				middle, coarse = c.newNode(outlier.y, outlier.u), true
			}
		}
		if coarse && len(c.nodes) <= limit && c.err == nil {
			refine(a, middle)
			refine(middle, b)
			return
		}
		c.nodes = append(c.nodes, middle, b)
	}
	c.nodes = append(slices.Grow(c.nodes[:0], 3*len(positions)), c.nodeAt(positions[0]))
	for _, y := range slices.Compact(positions)[1:] {
		refine(c.nodes[len(c.nodes)-1], c.nodeAt(y))
	}
	return len(c.nodes) <= limit
}

func (c *curve) measureConvexity() (s convexity) {
	for i, b := range c.nodes[1:] {
		a := c.nodes[i]
		s.profile.observe(b.u-a.u, 1e-13*(math.Abs(a.u)+min(1, c.values.maxAbs())))
		s.velocity.observe((b.speed-a.speed)*math.Copysign(1, b.u-a.u)*math.Copysign(1, c.T), 8*(a.noise+b.noise))
	}
	return s
}
