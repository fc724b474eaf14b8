package quad

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/quadrature"
)

// An integrand is F times the Gaussian density, in the variable v = (x − origin)/unit. The unit
// is a power of two, and the origin is 0 if that is within maxZ, so that x is not rounded.
type integrand struct {
	Average
	origin, unit float64
	mean, std    float64 // Of v.

	last          sample
	firstValue    float64 // Of F.
	varies        bool    // Whether any other value has differed from it.
	roundingError float64 // The maximum change of the average if one step of F moves by the rounding error of x.

	failed   bool
	failedAt float64 // The x nearest to Mean at which F was not finite.

	scanValues, scanDifferences []float64
}

type sample struct{ x, f, weight float64 }

func newIntegrand(a Average) *integrand {
	g := &integrand{Average: a, unit: math.Ldexp(1, math.Ilogb(a.Std))}
	if math.Abs(a.Mean)/a.Std > maxZ {
		g.origin = a.Mean
	}
	g.mean, g.std = (a.Mean-g.origin)/g.unit, a.Std/g.unit
	return g
}

func (g *integrand) v(z float64) float64 { return g.mean + g.std*z }
func (g *integrand) x(v float64) float64 { return g.origin + g.unit*v }

func (g *integrand) evaluate(v float64) float64 {
	x, z := g.x(v), (v-g.mean)/g.std
	f := g.F(x)
	if !numeric.IsFinite(f) && (!g.failed || math.Abs(x-g.Mean) < math.Abs(g.failedAt-g.Mean)) {
		g.failed, g.failedAt = true, x
	}
	weight := math.Exp(-z*z/2) * (invSqrt2Pi / g.std)
	if g.last.weight == 0 {
		g.firstValue = f
	} else if f != g.last.f {
		g.varies = g.varies || g.differsFromFirst(f)
		rounding := min(4*numeric.Epsilon*min(math.Abs(x), math.Abs(g.last.x))/g.unit, shoulderZ)
		g.roundingError = max(g.roundingError, math.Abs(f/2-g.last.f/2)*min(weight, g.last.weight)*rounding)
	}
	g.last = sample{x, f, weight}
	return f * weight
}

// differsFromFirst reports whether f differs from the first value by enough to cause a subdivision.
func (g *integrand) differsFromFirst(f float64) bool {
	return !(math.Abs(f-g.firstValue) <= 1e-11*math.Abs(g.firstValue)+1e-250)
}

// probe returns edges on and around each point of a fine grid at which F differs from its first value.
func (g *integrand) probe() (edges []float64) {
	position := func(i int) float64 { return g.v(float64(i)*probeWidth - coreZ) }
	for i := range int(2 * coreZ / probeWidth) {
		if g.differsFromFirst(g.F(g.x(position(i)))) {
			edges = append(edges, position(i-1), position(i), position(i+1))
		}
	}
	return edges
}

// findLimit returns the farthest z on one side up to which F stays finite.
func (g *integrand) findLimit(side float64) float64 {
	const step = 0.25
	z := float64(minZ)
	for z < maxZ && numeric.IsFinite(g.F(g.x(g.v(side*(z+step))))) {
		z += step
	}
	return side * z
}

// computeEdges returns the initial panels between two values of z, which sample F as [Average] specifies.
func (g *integrand) computeEdges(from, to, width float64) []float64 {
	edges := g.appendPanels(nil, from, -shoulderZ, 1)
	edges = g.appendScannedPanels(edges, -shoulderZ, -coreZ, 10*width)
	edges = g.appendScannedPanels(edges, -coreZ, coreZ, width)
	edges = g.appendScannedPanels(edges, coreZ, shoulderZ, 10*width)
	edges = g.appendPanels(edges, shoulderZ, to, 1)

	first, last := edges[0], g.v(to)
	minDistance := max(1e-9*min(1, g.Std)/g.unit, 0x1p-1060)
	for _, x := range append([]float64{0}, g.Breaks...) {
		v := (x - g.origin) / g.unit
		edges = append(edges, v)
		for d := max(minDistance, numeric.Epsilon*math.Abs(v)); d < g.std; d *= 4 {
			edges = append(edges, v-d, v+d)
		}
	}
	edges = slices.DeleteFunc(edges, func(v float64) bool { return !(first <= v && v < last) })
	slices.Sort(edges)
	return append(slices.Compact(edges), last)
}

// appendPanels appends the left edges of equal panels, no longer than maxLength, that cover an interval of z.
func (g *integrand) appendPanels(edges []float64, from, to, maxLength float64) []float64 {
	count := math.Ceil((to - from) / maxLength)
	for i := 0.0; i < count; i++ {
		edges = append(edges, g.v(from+(to-from)*i/count))
	}
	return edges
}

// A uniform scan finds features with fewer samples than short panels do, and needs no density. Where it shows
// that F is smooth, one long panel suffices: a feature too wide to affect the differences contains one of its nodes.
const (
	scanLength     = 250                 // Samples in a long panel.
	scanOrder      = 8                   // Of the finite difference. It is negligible if F varies over 50 samples or more.
	scanNoise      = 4 * numeric.Epsilon // Of F, relative to its maximum in the panel. Each difference doubles it.
	maxScanSpacing = 0.01                // At a larger one, short panels are cheaper than the scan.
)

// appendScannedPanels appends panels that cover an interval of z, so that F is sampled at least at the given spacing.
func (g *integrand) appendScannedPanels(edges []float64, from, to, spacing float64) []float64 {
	shortPanel := min(maxPanel, spacing/quadrature.MaxNodeGap)
	if spacing > maxScanSpacing {
		return g.appendPanels(edges, from, to, shortPanel)
	}
	count := math.Ceil((to - from) / min(maxPanel, scanLength*spacing))
	for i, found := 0.0, false; i < count; i++ {
		low, high := from+(to-from)*i/count, from+(to-from)*(i+1)/count
		edges = append(edges, g.v(low))
		var z float64
		if found { // If F is nowhere smooth, the first samples show it.
			z, found = g.findFeature(low, low, spacing)
		}
		if !found {
			z, found = g.findFeature(low, high, spacing)
		}
		if found {
			edges = append(g.appendPanels(edges, low, high, shortPanel), g.v(z))
		}
	}
	return edges
}

// findFeature scans an interval of z, and returns where F is least smooth, unless it is smooth to rounding error.
func (g *integrand) findFeature(from, to, spacing float64) (z float64, found bool) {
	count := int((to-from)/spacing) + 1 + scanOrder
	values, differences := slices.Grow(g.scanValues[:0], count)[:count], slices.Grow(g.scanDifferences[:0], count)[:count]
	g.scanValues, g.scanDifferences = values, differences
	for i := range values {
		z = from + float64(i-scanOrder/2)*spacing
		values[i] = g.F(g.x(g.v(z)))
		if !numeric.IsFinite(values[i]) {
			return z, true
		}
	}
	tolerance := (1 << scanOrder) * scanNoise * kernel.MaxAbs(values)
	for range scanOrder {
		count--
		kernel.Axpby(differences[:count], 1, values[1:count+1], -1, values[:count])
		values, differences = differences[:count], values
	}
	if kernel.MaxAbs(values) <= tolerance {
		return 0, false
	}
	for i, difference := range values {
		values[i] = math.Abs(difference)
	}
	return from + float64(floats.MaxIdx(values))*spacing, true
}
