package burgers

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/derivative"
	"github.com/assocmem/assocmem/internal/numeric/optimize"
)

const (
	// minSearchRadius ends the shrinking of the search interval around X, for a profile that is noise at every scale.
	minSearchRadius = 1e-3

	// minJump is the relative change of u above which a jump is not attributed to rounding.
	minJump = 1e-7
)

// A Catastrophe is where the gradient of a [Law]'s solution first becomes infinite, and a shock is born.
type Catastrophe struct {
	T, X    float64 // Time and position, to about ten digits.
	Foot, U float64 // The characteristic on which it happens, to about five.
}

// Catastrophe returns the first gradient catastrophe. With v(y) = f′(u₀(y)), it happens at
//
//	t = −1/v′(y),    x = y + t v(y),
//
// for the foot y that minimizes |t|; a jump of the profile, or a kink of the flux, can give t = 0.
// Of T it uses only the sign, as the direction of time. Of simultaneous catastrophes it returns
// the one whose foot is nearest X. A large constant or cancellation in Flux costs digits, unless Speed is given.
//
// It searches within 1e6 of 0 and X, and out to 1e15 if there is no catastrophe there. Of a profile with
// hundreds of oscillations it resolves the part around X; if the samples elsewhere show an earlier
// catastrophe, the error wraps [assocmem.ErrTooLarge] and gives its position.
// If characteristics never meet, the error wraps [assocmem.ErrNoSolution].
func (l Law) Catastrophe() (Catastrophe, error) {
	first, err := l.findCatastrophe(gridRadius)
	if errors.Is(err, assocmem.ErrNoSolution) {
		// The functions may overflow that far out, in which case the first error stands.
		if distant, distantErr := l.findCatastrophe(maxSampleDistance); distantErr == nil {
			return distant, nil
		}
	}
	return first, err
}

// findCatastrophe returns the first catastrophe whose foot is within maxDistance of 0 or X.
func (l Law) findCatastrophe(maxDistance float64) (Catastrophe, error) {
	c, err := l.newCurve(l.X, l.X, maxDistance)
	if err != nil {
		return Catastrophe{}, err
	}
	feet, limit := interval{c.clamp(c.sampled.low), c.clamp(c.sampled.high)}, maxNodes/8
	if numeric.AllFinite(c.Max - c.Min) {
		limit = maxNodes
	}
	for radius := gridRadius / 8; !c.resolve(feet, limit) && c.err == nil; radius /= 8 {
		if radius < minSearchRadius || limit == maxNodes {
			return Catastrophe{}, input.TooLargef("Initial has too many oscillations to resolve between %v and %v; narrow Min and Max", feet.low, feet.high)
		}
		feet = interval{c.clamp(l.X) - radius, c.clamp(l.X) + radius}
	}
	first, found := c.selectFirstCatastrophe()
	outside := c.findSteepestChord(feet)
	switch {
	case c.err != nil:
		return Catastrophe{}, c.err
	case outside.rate > 0 && (!found || outside.rate*math.Abs(first.T) > 1+1e-6):
		return Catastrophe{}, fmt.Errorf("burgers: characteristics from near x = %.6g meet by |t| = %.6g, but Initial has too many oscillations "+
			"to resolve that far from X = %v; set Min and Max around that position: %w", outside.a.y, 1/outside.rate, l.X, assocmem.ErrTooLarge)
	case !found:
		return Catastrophe{}, fmt.Errorf("burgers: characteristics never meet as time runs toward %v: %w", math.Copysign(math.Inf(1), l.T), assocmem.ErrNoSolution)
	}
	return first, nil
}

// findSteepestChord returns the pair of adjacent samples outside feet whose characteristics meet first.
func (c *curve) findSteepestChord(feet interval) (steepest compression) {
	for i := 1; i < len(c.samples); i++ {
		if a, b := c.samples[i-1], c.samples[i]; a.y < feet.low || b.y > feet.high {
			if s := c.newCompression(c.newNode(a.y, a.u), c.newNode(b.y, b.u)); s.rate > steepest.rate {
				steepest = s
			}
		}
	}
	return steepest
}

// A compression is a segment of the curve along which characteristics converge.
type compression struct {
	a, b node
	rate float64 // 1/|t| for the time t at which the characteristics of a and b meet
}

func (c *curve) newCompression(a, b node) compression {
	relativeSpeed := (a.speed-b.speed)*math.Copysign(1, c.T) - a.noise - b.noise
	return compression{a, b, relativeSpeed / max(b.y-a.y, jumpWidth(a.y))}
}

// findCompressionPeaks returns the segments between nodes that converge faster than their neighbours.
func (c *curve) findCompressionPeaks() []compression {
	all := make([]compression, len(c.nodes)+1)
	for i, b := range c.nodes[1:] {
		all[i+1] = c.newCompression(c.nodes[i], b)
	}
	var peaks []compression
	for i := 1; i < len(c.nodes); i++ {
		if all[i].rate > max(0, all[i-1].rate) && all[i].rate >= all[i+1].rate {
			peaks = append(peaks, all[i])
		}
	}
	return peaks
}

func (c *curve) selectFirstCatastrophe() (first Catastrophe, found bool) {
	const maxCandidates = 8
	peaks := c.findCompressionPeaks()
	if len(peaks) == 0 {
		return Catastrophe{}, false
	}
	byDistance := func(s, t compression) int { return cmp.Compare(math.Abs(s.a.y-c.X), math.Abs(t.a.y-c.X)) }
	slices.SortStableFunc(peaks, func(s, t compression) int { return cmp.Compare(t.rate, s.rate) })
	if discontinuous := slices.DeleteFunc(slices.Clone(peaks), c.isSmooth); len(discontinuous) > 0 {
		n := c.bisectJump(slices.MinFunc(discontinuous, byDistance))
		return Catastrophe{X: n.y, Foot: n.y, U: n.u}, true
	}
	// The rates are chord estimates, so refine the largest, and those within 5% of it that are nearest to X.
	fastest := slices.Clone(peaks[:min(maxCandidates, len(peaks))])
	peaks = slices.DeleteFunc(peaks, func(s compression) bool { return s.rate < 0.95*fastest[0].rate })
	slices.SortStableFunc(peaks, byDistance)
	peaks = append(peaks[:min(maxCandidates, len(peaks))], fastest...)
	slices.SortStableFunc(peaks, byDistance)

	var best float64
	for _, s := range slices.Compact(peaks) {
		if s.rate < fastest[0].rate/2 {
			continue
		}
		if n, rate := c.maximizeRate(s); rate > best*(1+1e-9) {
			t := math.Copysign(1/rate, c.T)
			first, best = Catastrophe{T: t, X: n.y + t*n.speed, Foot: n.y, U: n.u}, rate
		}
	}
	return first, best > 0
}

// isSmooth reports whether a segment has neither a jump of the profile nor a kink of the flux in it.
func (c *curve) isSmooth(s compression) bool {
	change := math.Abs(s.a.u-s.b.u) / c.values.width()
	if isJump(s.a, s.b) && math.Abs(s.a.u-s.b.u) > minJump*c.localScale(s.a, s.b) {
		return false
	}
	return change > kinkWidth || math.Abs(s.a.speed-s.b.speed) < c.speeds.width()/minNodesPerRange
}

// bisectJump returns the node at which the speed jumps.
func (c *curve) bisectJump(s compression) node {
	for range 32 {
		if middle := c.interpolateNode(s.a, s.b, 0.5); math.Abs(middle.speed-s.a.speed) > math.Abs(middle.speed-s.b.speed) {
			s.b = middle
		} else {
			s.a = middle
		}
	}
	return c.interpolateNode(s.a, s.b, 0.5)
}

// maximizeRate returns the node near a segment at which characteristics converge fastest, and their rate.
func (c *curve) maximizeRate(s compression) (node, float64) {
	speed := func(y float64) float64 {
		if y != c.clamp(y) {
			return math.NaN()
		}
		return -math.Copysign(1, c.T) * c.nodeAt(y).speed
	}
	scale := max(s.b.y-s.a.y, min(c.speeds.width()/s.rate, 64*(s.b.y-s.a.y)), 1e-3*min(1, c.speeds.width()/s.rate))
	foot := []float64{(s.a.y + s.b.y) / 2}
	rate, _ := optimize.CompassSearch(func(y []float64) float64 {
		slope, _ := derivative.RiddersWithError(speed, y[0], 4*scale, s.a.noise/64) // The typical error, not its bound.
		return slope
	}, foot, scale/64)
	return c.nodeAt(foot[0]), rate
}
