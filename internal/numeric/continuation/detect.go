package continuation

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric/roots"
)

type event int

const (
	noEvent event = iota
	foldEvent
	branchPointEvent
)

const (
	eventTolerance     = 1e-9 // On the position of an event along its segment.
	singularTolerance  = 1e-4 // A located event is singular if an eigenvalue is this close to 1.
	multiplicityRatio  = 100  // Eigenvalues within this multiple of the noise cross together, as a symmetry makes them.
	minSeparableLength = 1e-4 // Events on a shorter segment count as one.
	maxNoiseRatio      = 10   // A residual is noise up to this multiple of the noise nearby.
)

// mark records that stability changes at the sample.
func (a *sample) mark(e event) { a.event, a.Stable = e, false }

// detectEvents returns the points of the segment at which stability changes, in order. It ignores
// as many eigenvalues as are neutral at either end, since their signs are noise.
// It reports false if the segment is too long to locate the events.
func (s *system) detectEvents(c segment) ([]*sample, bool) {
	neutralCount := c.neutralCount()
	isUnstable := func(rate float64) bool { return rate >= 0 }
	from, to := countEigenvalues(c.a.withoutNeutral(neutralCount), isUnstable), countEigenvalues(c.b.withoutNeutral(neutralCount), isUnstable)
	crossingCount := max(from, to) - min(from, to)
	if (c.a.paramTangent() < 0) != (c.b.paramTangent() < 0) && c.a.hasDirection() && c.b.hasDirection() {
		p, ok := s.locateTurn(c, crossingCount)
		return []*sample{p}, ok
	}
	var events []*sample
	for i := range crossingCount {
		k := from + i
		if to < from {
			k = from - 1 - i
		}
		rate := func(p *sample) float64 { return growthRate(p.withoutNeutral(neutralCount)[k]) }
		if len(events) > 0 && math.Abs(rate(events[len(events)-1])) < multiplicityRatio*c.a.noise {
			continue
		}
		p, ok := s.locateSingularZero(c, rate)
		if !ok {
			return nil, false
		}
		// A complex pair starts an oscillation of the iteration, but no new branch.
		p.mark(noEvent)
		if p.distancesFromOne()[neutralCount] < max(singularTolerance, p.noise) {
			p.mark(branchPointEvent)
		}
		events = append(events, p)
	}
	return events, true
}

// locateTurn returns the point at which the parameter turns, on a segment along which crossingCount eigenvalues cross 1.
func (s *system) locateTurn(c segment, crossingCount int) (*sample, bool) {
	if crossingCount > 1 && c.a.length(c.chord) > minSeparableLength {
		return nil, false
	}
	// At a fold an eigenvalue crosses 1. On the side branch of a pitchfork it only touches 1.
	locate, e := s.locateZero, foldEvent
	if crossingCount%2 == 0 {
		locate, e = s.locateSingularZero, branchPointEvent
	}
	p, ok := locate(c, (*sample).paramTangent)
	if !ok {
		return nil, false
	}
	p.mark(e)
	// If no eigenvalue has come closer to 1, noise has reversed the tangent.
	distance := func(p *sample) float64 { return p.distancesFromOne()[min(c.neutralCount(), s.n-1)] }
	return p, e == foldEvent || distance(p) < max(p.noise, distance(c.a)/maxNoiseRatio, distance(c.b)/maxNoiseRatio)
}

// locateZero returns the point of the branch at which test changes sign. Newton's method must be regular there.
func (s *system) locateZero(c segment, test func(*sample) float64) (*sample, bool) {
	u, err := roots.FindBracketed(func(u float64) float64 {
		p, ok := s.project(c, u)
		if !ok {
			return math.NaN()
		}
		return test(p)
	}, 0, 1, test(c.a), test(c.b), eventTolerance)
	if err != nil {
		return nil, false
	}
	return s.project(c, u)
}

// locateSingularZero is [system.locateZero] for a branch point, where Newton's method is singular: it
// interpolates over a short segment. It reports false if the result has a larger residual than the
// ends, which may then lie on two branches that pass close to each other.
func (s *system) locateSingularZero(c segment, test func(*sample) float64) (*sample, bool) {
	c = s.narrowSegment(c, test)
	var p *sample
	testAt := func(u float64) float64 {
		y, velocity := c.interpolate(u)
		if !s.moveTo(y) || !s.linearize(false) {
			return math.NaN()
		}
		point, ok := s.describePoint()
		if !ok {
			return math.NaN()
		}
		p = &sample{FixedPoint: point, y: y, tangent: velocity, unit: c.a.unit, minUnit: c.a.minUnit, noise: c.a.noise}
		p.normalizeTangent()
		return test(p)
	}
	u, err := roots.FindBracketed(testAt, 0, 1, test(c.a), test(c.b), eventTolerance)
	if err != nil || math.IsNaN(testAt(u)) {
		return nil, false
	}
	residual := s.residual()
	return p, residual <= targetResidual || residual <= maxResidual && p.Residual <= maxNoiseRatio*max(c.a.Residual, c.b.Residual)
}

// narrowSegment returns a shorter segment around the zero of test, with both ends at a distance from it.
func (s *system) narrowSegment(c segment, test func(*sample) float64) segment {
	const roundCount, margin = 3, 0.1 // Shortens it 125 times, and so its interpolation error 2e8 times.
	for range roundCount {
		a, b := c.a, c.b
		zero := test(a) / (test(a) - test(b))
		for _, u := range [...]float64{zero - margin, zero + margin} {
			if u <= 0 || u >= 1 {
				continue
			}
			p, ok := s.project(c, u)
			if !ok {
				break
			}
			if (test(p) < 0) != (test(a) < 0) {
				b = p
				break
			}
			a = p
		}
		c = newSegment(a, b)
	}
	return c
}
