package parisi

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
)

// convolve replaces f by (1/m) ln E exp(m·f(h + z√variance)). The length is the variance
// relative to the scale of f.
func (r *Recursion) convolve(m, variance, length float64) {
	choice := 0
	for length > rules[choice].limit {
		choice++
	}
	rule, n := rules[choice].Rule, r.n
	r.convolutions = append(r.convolutions, convolution{grid: r.grid, nodes: len(rule.Nodes), weights: r.allocate((len(rule.Nodes) + 1) * n)})
	c, sigma := &r.convolutions[len(r.convolutions)-1], math.Sqrt(variance)/r.spacing
	for j, z := range rule.Nodes {
		c.interpolators[j].setOffset(sigma * z)
	}

	// The last node has the largest f, and is the reference that keeps the exponentials finite.
	last, top, total := c.nodes-1, r.scratch[:n], c.weights[c.nodes*n:]
	r.extend(r.f, c.interpolators[last].shift+stencilRadius)
	c.interpolators[last].read(top, r.f, padding)
	otherNodes := last
	if r.last.General { // Or the first node has.
		c.interpolators[0].read(total, r.f, padding)
		for j, first := range total {
			top[j] = max(top[j], first)
		}
		clear(total)
		otherNodes = c.nodes
	} else {
		kernel.Affine(total, 0, top, rule.Weights[last])
		copy(c.weights[last*n:], total)
	}
	for j := range otherNodes {
		weight := c.weights[j*n:][:n]
		c.interpolators[j].read(weight, r.f, padding)
		kernel.Axpby(weight, m, weight, -m, top)
		kernel.Exp(weight, weight, rule.logWeights[j], lowestExponent)
		kernel.Axpby(total, 1, total, 1, weight)
	}
	kernel.Log(total, total)
	kernel.Axpby(r.interior(r.f), 1, top, 1/m, total)
}

// lowestExponent keeps subnormal numbers, which are slow, out of P.
const lowestExponent = -100

// coarsen drops every other point of the grid.
func (r *Recursion) coarsen() {
	r.convolutions = append(r.convolutions, convolution{grid: r.grid})
	r.extend(r.f, padding)
	coarse := r.coarser()
	for j := range coarse.n {
		r.scratch[padding+j] = r.f[padding+r.zero+2*(j-coarse.zero)]
	}
	r.grid, r.f, r.scratch = coarse, r.scratch, r.f
}

// initializeDistribution sets P to a normal distribution.
func (r *Recursion) initializeDistribution(variance, origin float64) {
	clear(r.p)
	sigma, centre := math.Sqrt(variance)/r.spacing, origin/r.spacing+float64(r.zero)
	if r.even() {
		centre = math.Abs(centre)
	}
	// The points of the grid are a quadrature rule themselves, unless the distribution is narrower than a cell.
	const minSampledSigma = 1.2
	if sigma < minSampledSigma {
		var at interpolator
		rule := rules[len(rules)-1]
		for j, z := range rule.Nodes {
			at.setOffset(centre + sigma*z)
			p := r.p[padding+at.shift-stencilRadius:][:kernel.Taps]
			kernel.Axpby(p, 1, p, rule.Weights[j], at.weights[:])
		}
		r.fold(padding)
		return
	}
	p, image := r.interior(r.p), r.scratch[:r.n]
	normal := func(dst []float64, centre float64) {
		for j := range dst {
			z := (float64(j) - centre) / sigma
			dst[j] = -z * z / 2
		}
		kernel.Exp(dst, dst, -math.Log(sigma*math.Sqrt(2*math.Pi)), lowestExponent)
	}
	normal(p, centre)
	if r.even() {
		normal(image, -centre)
		kernel.Axpby(p[1:], 1, p[1:], 1, image[1:])
	}
}

// fold moves the mass that P has at h < 0 to its mirror image, if f is even.
func (r *Recursion) fold(cells int) {
	for j := 1; j <= cells && r.even(); j++ {
		r.p[padding+j] += r.p[padding-j]
	}
}

// applyTranspose applies the transpose of a convolution to P.
func (r *Recursion) applyTranspose(c *convolution) {
	if c.nodes == 0 {
		clear(r.scratch)
		for j, p := range r.interior(r.p) {
			r.scratch[padding+c.zero+2*(j-r.zero)] = p
		}
		r.grid, r.p, r.scratch = c.grid, r.scratch, r.p
		return
	}
	n, last, overhang := r.n, c.nodes-1, 0
	if r.even() {
		overhang = roundUpToVectors(c.interpolators[last].shift + stencilRadius)
	}
	source := c.weights[c.nodes*n:]
	kernel.Affine(source, -1, source, 0)
	kernel.Exp(source, source, 0, lowestExponent)
	kernel.Product(source, source, r.interior(r.p))

	p, part := r.p[padding-overhang:padding+n], r.scratch[:overhang+n]
	clear(p)
	clear(r.work[:2*padding])
	clear(r.work[2*padding+n:][:2*padding])
	for j := range c.nodes {
		kernel.Product(r.work[2*padding:], source, c.weights[j*n:])
		// The rule is symmetric, so the transpose of one interpolator is the interpolator opposite.
		c.interpolators[last-j].read(part, r.work, 2*padding-overhang)
		kernel.Axpby(p, 1, p, 1, part)
	}
	r.fold(overhang)
}
