package burgers

import (
	"math"
	"sort"
)

const (
	defaultResolution, minResolution, maxResolution = 1e-3, 1e-4, 0.1

	// Between these distances from the nearest center, the spacing of the samples is proportional to the distance.
	minSampleDistance, maxSampleDistance = 1e-9, 1e15

	// interiorSpacing bounds the spacing between the ends of a Profile, in units of their distance times the resolution.
	interiorSpacing = 0.01

	// interpolationTolerance bounds the distance of the profile from the polyline through the nodes, relative to localScale.
	interpolationTolerance = 1e-4
)

// A sample is a point of the initial profile. Unlike a node it has no speed, so it costs one call of Initial.
type sample struct{ y, u float64 }

// maxDistance returns how far from 0 and X the profile must be sampled to find speeds up to gridRadius.
func (l Law) maxDistance() float64 { return min(gridRadius*max(1, math.Abs(l.T)), maxSampleDistance) }

// sampleProfile extends the samples to cover feet, and updates the ranges of the values and speeds.
func (c *curve) sampleProfile(feet interval) {
	if c.sampled.low <= feet.low && feet.high <= c.sampled.high {
		return
	}
	c.sampled.include(feet.low)
	c.sampled.include(feet.high)
	resolution := c.Resolution
	// A feature is as wide as resolution times the distance of its near edge, so the ratio is slightly smaller.
	ratio, maxInteriorStep := resolution/(1+2*resolution), interiorSpacing*resolution*c.targets.width()
	if c.samples == nil {
		c.samples = make([]sample, 0, int(128/resolution))
	}
	c.samples = c.samples[:0]
	for y, end := c.clamp(c.sampled.low), c.clamp(c.sampled.high); c.err == nil; {
		c.samples = append(c.samples, sample{y, c.initial(y)})
		if y == end {
			break
		}
		distance := math.Inf(1)
		for _, center := range c.centers {
			if d := math.Abs(y - center); d < distance {
				distance = d
			}
		}
		step := ratio * distance
		switch {
		case distance < minSampleDistance:
			step = ratio * minSampleDistance
		case distance > maxSampleDistance:
			step = distance / 2
		}
		if c.targets.low < y && y < c.targets.high {
			step = min(step, maxInteriorStep)
		}
		y = min(y+max(step, jumpWidth(y)), end)
	}
	c.sampleFlux()
}

// valueScale returns the range of the profile, or its rounding level if it is almost constant.
func (c *curve) valueScale() float64 { return max(c.values.width(), 1e-9*c.values.maxAbs()) }

// localScale is valueScale, capped so that the distant values of an unbounded profile hide no feature near a and b.
func (c *curve) localScale(a, b node) float64 {
	return min(c.valueScale(), 4*max(1, math.Abs(a.u), math.Abs(b.u)))
}

// findOutlier returns the sample between a and b that is farthest from their chord, if by more than tolerance.
func (c *curve) findOutlier(a, b node, tolerance float64) (outlier sample, found bool) {
	first := sort.Search(len(c.samples), func(i int) bool { return c.samples[i].y > a.y })
	slope := (b.u - a.u) / (b.y - a.y)
	for _, s := range c.samples[first:] {
		if s.y >= b.y || isJump(a, b) {
			break
		}
		if deviation := math.Abs(s.u - a.u - slope*(s.y-a.y)); deviation > tolerance {
			outlier, tolerance, found = s, deviation, true
		}
	}
	return outlier, found
}
