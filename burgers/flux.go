package burgers

import (
	"math"
	"slices"
	"sort"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/derivative"
)

const (
	// minLevelCount is the minimum number of intervals into which the levels divide the range of the profile.
	minLevelCount = 128

	// speedTolerance bounds the distance of the speed from its linear interpolation between nodes, relative to its range.
	speedTolerance = 1e-3

	// minRelativeSpan bounds fluxSpan from below, relative to the magnitude of u.
	minRelativeSpan = 1e-3

	// A derivative from short chords replaces that from long ones if they differ by disagreementRatio
	// times their errors, plus minDisagreement of the speed.
	disagreementRatio, minDisagreement = 16, 1e-10
)

// sampleFlux evaluates the speed at the levels, and so updates the range of the speeds.
func (c *curve) sampleFlux() {
	if c.Speed == nil {
		c.fluxNoise = c.estimateFluxNoise()
	}
	count := max(minLevelCount, int(1/c.Resolution)+1)
	c.levels = c.levels[:0]
	for i := range count + 1 {
		c.levels = append(c.levels, c.newNode(0, min(c.values.low+c.values.width()*(float64(i)/float64(count)), c.values.high)))
	}
}

// fluxSpan returns the range of the profile, widened if it is almost constant.
func (c *curve) fluxSpan() float64 { return max(c.values.width(), minRelativeSpan*c.values.maxAbs()) }

// estimateFluxNoise returns the absolute rounding error of Flux, which may be large relative to its value,
// as for ln cosh u near 0. It takes the upper quartile of sixth differences, in which smooth variation
// cancels, over the values of the profile nearest to 0.
func (c *curve) estimateFluxNoise() float64 {
	const (
		stencilCount = 16
		spacing      = 1.1e-4 // Relative to the span.
		noiseGain    = 16     // Typical ratio of a sixth difference to the maximum rounding error.
	)
	span := min(c.fluxSpan(), 1)
	start := max(min(-span/2, c.values.high-span), c.values.low)
	var differences [stencilCount]float64
	for i := range differences {
		var sum float64
		for j, weight := range [...]float64{1, -6, 15, -20, 15, -6, 1} {
			sum += weight * c.Flux(start+span*((float64(i)+0.47)/stencilCount+float64(j)*spacing))
		}
		differences[i] = valueIf(numeric.IsFinite(sum), math.Abs(sum))
	}
	slices.Sort(differences[:])
	return differences[3*stencilCount/4] / noiseGain
}

// hasSpeedOutlier reports whether the speed at a level between a and b is far from their chord.
func (c *curve) hasSpeedOutlier(a, b node) bool {
	if a.u > b.u {
		a, b = b, a
	}
	tolerance := speedTolerance*c.speeds.width() + a.noise + b.noise
	first := sort.Search(len(c.levels), func(i int) bool { return c.levels[i].u > a.u })
	for _, level := range c.levels[first:] {
		if level.u >= b.u || b.u-a.u <= kinkWidth*c.valueScale() {
			break
		}
		if math.Abs(level.speed-a.speed-(b.speed-a.speed)*(level.u-a.u)/(b.u-a.u)) > tolerance+level.noise {
			return true
		}
	}
	return false
}

// differentiateFlux returns f′(u) and a bound on its error. Long chords give the most digits, but
// their extrapolation can converge before they resolve a narrow feature, so short chords check it.
func (c *curve) differentiateFlux(u float64) (speed, noise float64) {
	scale := max(1e-100, min(c.values.maxAbs(), max(1, math.Abs(u))))
	speed, noise = derivative.RiddersWithError(c.Flux, u, scale, c.fluxNoise)
	speedScale := math.Abs(speed) + min(1, max(0, c.speeds.maxAbs()))
	local, localNoise := derivative.RiddersWithError(c.Flux, u, max(1e-100, 2*c.Resolution*min(scale, c.fluxSpan())), c.fluxNoise)
	if math.Abs(local-speed) > disagreementRatio*(noise+localNoise)+minDisagreement*speedScale {
		speed, noise = local, localNoise
	}
	return speed, 2*noise + 1e-12*speedScale
}
