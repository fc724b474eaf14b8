package rtransform

import (
	"math"
	"sync"
	"sync/atomic"
)

// nodeCount is the size of the Gauss–Lobatto rule on each panel. That rule samples the ends of a
// panel, so no kink of the filter can lie outside its nodes.
const nodeCount = 24

type samples = [nodeCount]float64

// A lobattoRule integrates over [−1, 1]. Its null rules give the two highest Legendre coefficients.
type lobattoRule struct {
	nodes, weights samples
	nullRules      [2]samples
}

var lobatto = sync.OnceValue(func() *lobattoRule {
	const (
		degree          = nodeCount - 1
		newtonStepCount = 8 // From the Chebyshev points, five reach rounding.
	)
	var rule lobattoRule
	for i := range nodeCount {
		x := -math.Cos(math.Pi * float64(i) / degree)
		var previous, last float64
		for range newtonStepCount {
			previous, last = 1, x
			for k := 2.0; k <= degree; k++ {
				previous, last = last, ((2*k-1)*x*last-(k-1)*previous)/k
			}
			x -= (x*last - previous) / (nodeCount * last)
		}
		weight := 2 / (degree * nodeCount * last * last)
		rule.nodes[i], rule.weights[i] = x, weight
		rule.nullRules[0][i], rule.nullRules[1][i] = weight*last, weight*previous
	}
	return &rule
})

// An interval is the dyadic part [index, index + 1]·π/2^depth of the angles φ ∈ [0, π], where
// c = (1 − √α)² + 4√α cos²(φ/2).
type interval struct{ depth, index int }

func (v interval) split() (left, right interval) {
	return interval{v.depth + 1, 2 * v.index}, interval{v.depth + 1, 2*v.index + 1}
}

// A geometry holds cos²(φ/2), the density of ν times the half-width, and the weights of ν at the nodes of an interval.
type geometry struct{ cosSquared, density, nu samples }

func (v interval) computeGeometry() *geometry {
	rule, halfWidth := lobatto(), math.Ldexp(math.Pi/2, -v.depth)
	var g geometry
	for i, node := range rule.nodes {
		sin, cos := math.Sincos(halfWidth * (float64(2*v.index+1) + node) / 2)
		g.cosSquared[i], g.density[i] = cos*cos, halfWidth*8/math.Pi*sin*sin*cos*cos
		g.nu[i] = g.density[i] * rule.weights[i]
	}
	return &g
}

// maxCachedDepth covers the panels of a smooth filter, down to those at the edge of the spectrum.
const maxCachedDepth = 11

// geometries is a binary tree in heap order.
var geometries [2 << maxCachedDepth]atomic.Pointer[geometry]

func (v interval) geometry() *geometry {
	if v.depth > maxCachedDepth {
		return v.computeGeometry()
	}
	cached := &geometries[1<<v.depth+v.index]
	if cached.Load() == nil {
		cached.Store(v.computeGeometry())
	}
	return cached.Load()
}

// A panel holds the coupling eigenvalues x and the weights of both distributions on an interval.
type panel struct {
	interval
	x, mu      samples
	nu         *samples
	minX, maxX float64
	children   [2]*panel // Its halves, once a pole has required them.
	error      float64   // An estimate for the integral of the filter over ν.
}
