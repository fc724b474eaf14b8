package branch

import (
	"cmp"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Kind is the way in which a branch ends.
type Kind int

const (
	// Fold is where the attractor meets a saddle.
	Fold Kind = iota
	// BranchPoint is where it crosses another branch.
	BranchPoint
	// Plateau is where its stability margin becomes smaller than rounding.
	Plateau
)

// An Event is an end of a branch. Error estimates the relative error of Beta.
type Event struct {
	Beta, Error float64
	Kind        Kind
}

// A Sample is a point of a branch, accurate to a small fraction of its trust radius.
type Sample struct {
	distance.Point
	LogBeta float64
	Top     int // the pattern of maximum weight

	topWeight   float64
	margin      float64 // −log gain, which is 1 − gain where it matters
	trustRadius float64 // an estimate of the distance to the nearest other fixed point
}

// A Path is a branch as it was followed. Its ends are nil if it reaches β = 0 or β = ∞.
type Path struct {
	Born, Lost *Event
	Samples    []Sample // by increasing β; those at the ends are extrapolated

	// Seed is a point from which it can be followed again. It is nil if it was followed from its pattern.
	Seed *Seed
	// Memorized is the result of FindMemorization, if a search has found that it ends on a pattern.
	Memorized *float64

	isolation Isolation // of the pattern on which it ends, if Lost is nil
	exits     []exit
}

// An exit is a state that is displaced from an end of a path, towards its successor.
type exit struct {
	distance.Point
	top       int
	direction float64
	// overshoot is the distance in log β beyond the end at which the successor is looked for.
	overshoot float64
	toParent  bool
}

// These are the directions of continuation.
const down, up = -1.0, 1.0

// Lives reports whether the path has an attractor at β.
func (p *Path) Lives(beta float64) bool {
	return (p.Born == nil || beta > p.Born.Beta) && (p.Lost == nil || beta < p.Lost.Beta)
}

// Birth returns the β of the lower end, or 0.
func (p *Path) Birth() float64 {
	if p.Born == nil {
		return 0
	}
	return p.Born.Beta
}

// isFinalAt reports whether the path rests on its pattern at β and above.
func (p *Path) isFinalAt(beta float64) bool {
	return p.Lost == nil && math.Log(beta) > p.Samples[len(p.Samples)-1].LogBeta
}

// isResolved reports whether the path is longer than the errors of its ends.
func (p *Path) isResolved() bool {
	return p.Born == nil || p.Lost == nil || math.Log(p.Lost.Beta/p.Born.Beta) > min(p.Born.Error+p.Lost.Error, maxEventError)
}

// join returns the path whose halves were followed down and up from one point, or nil if one is nil.
func join(lower, upper *Path) *Path {
	if lower == nil || upper == nil {
		return nil
	}
	p := &Path{
		Born: lower.Born, Lost: upper.Lost, Samples: slices.Concat(lower.Samples[:len(lower.Samples)-1], upper.Samples),
		isolation: upper.isolation, exits: slices.Concat(lower.exits, upper.exits),
	}
	best := slices.MaxFunc(p.Samples, func(a, b Sample) int { return cmp.Compare(min(a.margin, 1), min(b.margin, 1)) })
	p.Seed = &Seed{best.Point, math.Exp(best.LogBeta), best.Top}
	return p
}

// cutBelow makes the path begin where another one is lost.
func (p *Path) cutBelow(lower *Path) {
	end := lower.Samples[len(lower.Samples)-1]
	p.Born, p.Samples = lower.Lost, slices.DeleteFunc(p.Samples, func(s Sample) bool { return s.LogBeta <= end.LogBeta })
	p.Samples = slices.Insert(p.Samples, 0, end)
}

// A segment is the part of a path between two adjacent samples, with a position in it.
// Beyond the last sample both are that one.
type segment struct {
	below, above *Sample
	fraction     float64
}

// locate returns the segment that contains t = log β.
func (p *Path) locate(t float64) segment {
	i, _ := slices.BinarySearchFunc(p.Samples, t, func(s Sample, t float64) int { return cmp.Compare(s.LogBeta, t) })
	s := segment{below: &p.Samples[max(i-1, 0)], above: &p.Samples[min(i, len(p.Samples)-1)]}
	if s.below.LogBeta == s.above.LogBeta {
		return s
	}
	// Near an end the state is linear in the square root of the distance from it.
	const linearDistance = 1e3
	origin := t - linearDistance
	if p.Born != nil {
		origin = p.Samples[0].LogBeta
	}
	if last := p.Samples[len(p.Samples)-1].LogBeta; p.Lost != nil && last-t < t-origin {
		origin = last
	}
	root := func(t float64) float64 { return math.Sqrt(math.Abs(t - origin)) }
	if width := root(s.above.LogBeta) - root(s.below.LogBeta); width != 0 {
		s.fraction = (root(t) - root(s.below.LogBeta)) / width
	}
	return s
}

func (s segment) interpolate(below, above float64) float64 { return below + s.fraction*(above-below) }

func (s segment) margin() float64 { return s.interpolate(s.below.margin, s.above.margin) }

func (s segment) trustRadius() float64 {
	return s.interpolate(s.below.trustRadius, s.above.trustRadius)
}

// position returns the interpolated point, whose offset it stores in buffer.
func (s segment) position(buffer []float64) distance.Point {
	s.above.Subtract(buffer, s.below.Base)
	kernel.Axpby(buffer, s.fraction, buffer, 1-s.fraction, s.below.Offset)
	return distance.Point{Base: s.below.Base, Offset: buffer}
}

// A top weight above dominantWeight identifies its pattern beyond doubt.
const dominantWeight = 0.6

// excludesTop reports whether another pattern than top dominates the whole segment.
func (s segment) excludesTop(top int) bool {
	return s.below.Top != top && s.below.Top == s.above.Top && min(s.below.topWeight, s.above.topWeight) > dominantWeight
}
