package parisi

import (
	"cmp"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
)

// An IsingSite is a spin ±1: Ψ_k(x) = T ln 2cosh(x/T), or |x| at T = 0. Its errors are about 1e-13.
//
// It tabulates u = Ψ − x − constant for x ≥ 0. That vanishes beyond a few widths of Ψ, where the spin
// is saturated, so every table has at most a few hundred cells at any T and in any field. A level is a few
// convolutions of exp(y·u), between which the grid coarsens as Ψ widens. The forward pass applies
// their transposes to P, and drops the mass that leaves the table.
type IsingSite struct {
	arena
	tables []isingTable
	// Scratch space that the calls of one evaluation share, so that it stays in the cache.
	padded, extended, part []float64

	// Of the last table. Its u vanishes beyond tailLength + gaussianRadius·√tailVariance, and its P
	// beyond maxMean + gaussianRadius·√fieldVariance.
	width, tailLength, tailVariance float64
	maxMean, fieldVariance          float64
}

// An isingTable holds u at x = 0, spacing, 2·spacing, …, and the convolution that produced it.
type isingTable struct {
	level          int
	spacing        float64
	u, slope       []float64 // slope is u′
	extended       []float64 // u, with stencilRadius more cells on each side
	variance       float64
	stride         int       // cells of the previous table in one cell of this
	stencil        []float64 // centred, of odd length, followed by zeros
	radius         int       // cells on each side of the stencil's centre
	input          []float64 // the previous u on this grid, with radius more cells on each side
	weights, total []float64 // exp(y·input), and its convolution
}

const (
	// logCoshWidth is the width of ln 2cosh x: the standard deviation of a Gaussian that smooths |x| as much.
	logCoshWidth = 0.56
	// logCoshTail is the x beyond which ln 2cosh x − x is below 1e-14.
	logCoshTail = 16.5
	// gaussianRadius is the number of standard deviations beyond which a Gaussian has a mass below 1e-14.
	gaussianRadius = 7.8
	// isingCellsPerWidth makes the errors of the 13-point stencils about 1e-13.
	isingCellsPerWidth = 7
	// maxWidthRatio limits the standard deviation of one convolution, in widths of its input. The grid
	// of the output is then still fine enough for the trapezoid rule on the input.
	maxWidthRatio = 3.0
	// maxAverageRatio is the same limit for an average at one point, whose cost is linear in the ratio.
	maxAverageRatio = 8
	// minSampledStd is the standard deviation, in cells, from which a sampled Gaussian is exact to rounding.
	minSampledStd = 1.5
	// smallTilt is the y below which the rounding error of exp(y·u), divided by y, would exceed 1e-14.
	smallTilt = 0.03
	// saturatedDepth is the Σ y²v from which ⟨Ψ′²⟩ is 1 to 1e-14. Such a level turns any Ψ into ln 2cosh(yx)/y.
	saturatedDepth = 62
)

// Evaluate implements [Site].
func (s *IsingSite) Evaluate(out *Averages, temperature, field float64, tilts, variances []float64) {
	out.reset(len(tilts))
	s.reset()
	s.tables = s.tables[:0]
	// The levels below top are convolutions of the first table.
	top, isSaturated := findSaturatedLevel(tilts, variances)
	s.maxMean, s.fieldVariance = math.Abs(field)+kernel.Dot(tilts[:top], variances), kernel.Sum(variances[:top])
	var susceptibility, topGradient []float64
	switch {
	case isSaturated:
		s.tabulateLogCosh(1 / tilts[top])
	case temperature > 0:
		s.tabulateLogCosh(temperature)
	default:
		top--
		susceptibility, topGradient = s.tabulateGroundLevel(tilts[top], variances[top])
	}
	var remaining float64
	for i := top - 1; i >= 0; i-- {
		remaining = s.convolveLevel(i, tilts[i], variances[i])
	}
	p := s.average(out, math.Abs(field), remaining)
	out.Magnetization = min(out.Magnetization, 1) * float64(cmp.Compare(field, 0))
	for i, y := range tilts {
		out.Value += y * variances[i] / 2
		out.TiltGradient[i] += variances[i] / 2
	}
	for i, y := range tilts[:top] {
		for ; len(s.tables) > 1 && s.last().level == i; s.tables = s.tables[:len(s.tables)-1] {
			p = s.transpose(p, y, &out.TiltGradient[i])
		}
		out.Complements[i], out.Curvatures[i] = s.measure(p)
	}
	switch {
	case isSaturated:
		out.TiltGradient[top] -= kernel.Dot(p, logCoshTable().entropy) / (tilts[top] * tilts[top])
	case temperature > 0:
		out.Susceptibility, out.Entropy = out.Complements[top-1]/temperature, kernel.Dot(p, logCoshTable().entropy)
	default:
		out.Susceptibility, out.Curvatures[top] = kernel.Dot(p, susceptibility), math.Inf(1)
		out.TiltGradient[top] += kernel.Dot(p, topGradient)
	}
}

// findSaturatedLevel returns the first level at which Σ y²v exceeds saturatedDepth, or the number of levels.
func findSaturatedLevel(tilts, variances []float64) (level int, found bool) {
	var depth float64
	for i, y := range tilts {
		depth += y * y * variances[i]
		if depth > saturatedDepth {
			return i, true
		}
	}
	return len(tilts), false
}

func (s *IsingSite) last() *isingTable { return &s.tables[len(s.tables)-1] }

// cellCount returns the length of a table that covers the region in which neither u nor P vanishes.
func (s *IsingSite) cellCount(spacing float64) int {
	const margin = 3 * stencilRadius // for the stencils that interpolate and differentiate a narrow P
	tail, support := s.tailLength+gaussianRadius*math.Sqrt(s.tailVariance), s.maxMean+gaussianRadius*math.Sqrt(s.fieldVariance)
	return roundUpToVectors(int(min(tail/spacing+1, support/spacing+margin)))
}

// widen updates the width and the extents for a convolution. The width and the tail are at most those of ln 2cosh(yx)/y.
func (s *IsingSite) widen(y, variance float64) {
	s.width = min(math.Sqrt(s.width*s.width+variance), max(s.width, logCoshWidth/y))
	s.tailVariance += variance
	s.maxMean, s.fieldVariance = max(s.maxMean-y*variance, 0), max(s.fieldVariance-variance, 0)
	if logCoshTail/y < s.tailLength+gaussianRadius*math.Sqrt(s.tailVariance) {
		s.tailLength, s.tailVariance = logCoshTail/y, 0
	}
}

// push appends a table, and computes its derivative.
func (s *IsingSite) push(t isingTable) {
	t.extended, t.slope = s.extend(t.u, 1, t.spacing, stencilRadius, len(t.u)+2*stencilRadius), s.allocate(len(t.u))
	kernel.Filter(t.slope, t.extended, &firstDerivative)
	kernel.Affine(t.slope, 1/t.spacing, t.slope, 0)
	s.tables = append(s.tables, t)
}

// extend returns n cells of every stride-th value of u, from the cell −radius on. The spacing is that
// of the result. Ψ is even, so u(−x) = u(x) + 2x.
func (s *IsingSite) extend(u []float64, stride int, spacing float64, radius, n int) []float64 {
	extended := s.allocate(max(n, 2*radius+1))
	right := extended[radius:]
	count := min(len(right), (len(u)+stride-1)/stride)
	if stride == 1 {
		copy(right, u)
	} else {
		for j := range count {
			right[j] = u[j*stride]
		}
	}
	clear(right[count:])
	x := 0.0
	for j := 1; j <= radius; j++ {
		x++
		extended[radius-j] = right[j] + 2*spacing*x
	}
	return extended
}

// convolveLevel adds the tables of one level. Level 0 is needed at one point only, so it returns the
// variance that it leaves to [IsingSite.average].
func (s *IsingSite) convolveLevel(level int, y, variance float64) (remaining float64) {
	remaining = variance
	for remaining > 0 && (level > 0 || math.Sqrt(remaining) > maxAverageRatio*s.width) {
		part := min(remaining, maxWidthRatio*maxWidthRatio*s.width*s.width)
		remaining -= part
		s.widen(y, part)
		stride := max(int(s.width/(isingCellsPerWidth*s.last().spacing)), 1)
		s.convolve(isingTable{level: level, spacing: float64(stride) * s.last().spacing, variance: part, stride: stride}, y)
	}
	return remaining
}

// convolve completes a table with u(x) = (1/y) ln E exp(y·input(x + yv + z√v)), and appends it.
// The shift yv accounts for the term x of Ψ.
func (s *IsingSite) convolve(t isingTable, y float64) {
	n := s.cellCount(t.spacing)
	t.stencil, t.radius = s.gaussianStencil(y*t.variance/t.spacing, math.Sqrt(t.variance)/t.spacing)
	t.input = s.extend(s.last().u, t.stride, t.spacing, t.radius, roundUpToVectors(n+len(t.stencil)))
	t.u = s.allocate(n)
	if y == 0 {
		s.filter(t.u, t.input, t.stencil)
		s.push(t)
		return
	}
	t.weights, t.total = s.allocate(len(t.input)), s.allocate(n)
	kernel.Affine(t.weights, y, t.input, 0)
	if y < smallTilt {
		for j, exponent := range t.weights {
			t.weights[j] = math.Expm1(exponent)
		}
		s.filter(t.total, t.weights, t.stencil)
		applyLog1p(t.u, t.total, y)
		kernel.Affine(t.weights, 1, t.weights, 1)
		kernel.Affine(t.total, 1, t.total, 1)
	} else {
		kernel.Exp(t.weights, t.weights, 0, kernel.MinExponent)
		s.filter(t.total, t.weights, t.stencil)
		kernel.Log(t.u, t.total)
	}
	kernel.Affine(t.u, 1/y, t.u, 0)
	s.push(t)
}

// gaussianStencil returns the weights that average over a normal distribution, whose mean ≥ 0 and std
// are in cells. Their length is a multiple of [kernel.Taps].
func (s *IsingSite) gaussianStencil(mean, std float64) (stencil []float64, radius int) {
	if std >= minSampledStd {
		radius = int(mean+gaussianRadius*std) + 1
		stencil = s.allocate((2*radius/kernel.Taps + 1) * kernel.Taps)
		weights, z := stencil[:2*radius+1], -float64(radius)
		for j := range weights {
			weights[j] = -(z - mean) * (z - mean) / (2 * std * std)
			z++
		}
		kernel.Affine(weights, 1/kernel.Exp(weights, weights, 0, kernel.MinExponent), weights, 0)
		clear(stencil[len(weights):])
		return stencil, radius
	}
	// A narrower distribution takes a Gauss–Hermite rule on the interpolating polynomial.
	const nodeCount = 7
	rule := hermiteRules()[nodeCount]
	radius = stencilRadius + int(math.RoundToEven(mean+std*rule.Nodes[nodeCount-1]))
	stencil = s.allocate((2*radius/kernel.Taps + 1) * kernel.Taps)
	clear(stencil)
	var at interpolator
	for j, z := range rule.Nodes {
		at.setOffset(mean + std*z)
		addScaled(stencil[radius+at.shift-stencilRadius:][:kernel.Taps], rule.Weights[j], at.weights[:])
	}
	return stencil, radius
}

// filter sets dst[i] = Σ stencil[j]·x[i+j].
func (s *IsingSite) filter(dst, x, stencil []float64) {
	kernel.Filter(dst, x, (*kernel.Stencil)(stencil))
	part := resize(&s.part, len(dst))
	for j := kernel.Taps; j < len(stencil); j += kernel.Taps {
		kernel.Filter(part, x[j:], (*kernel.Stencil)(stencil[j:]))
		kernel.Axpby(dst, 1, dst, 1, part)
	}
}

// average sets the value and the magnetization from the mean of the last table over x + z√variance,
// with x ≥ 0. It returns the weights of that mean, which are the initial P.
func (s *IsingSite) average(out *Averages, x, variance float64) []float64 {
	t := s.last()
	out.Value, out.Magnetization = x, 1
	p, std := s.allocate(len(t.u)), math.Sqrt(variance)/t.spacing
	clear(p)
	if x/t.spacing > float64(len(p)+stencilRadius)+gaussianRadius*std {
		return p
	}
	centre, fraction := math.Modf(x / t.spacing)
	stencil, radius := s.gaussianStencil(fraction, std)
	var mean, meanSquare, slope float64 // of u
	for j, weight := range stencil {
		cell := int(centre) - radius + j
		index := max(cell, -cell)
		if index >= len(p) && cell > 0 {
			break
		}
		var u, derivative float64
		if index < len(p) {
			p[index] += weight
			u, derivative = t.u[index], t.slope[index]
		}
		if cell < 0 {
			u, derivative = u+2*t.spacing*float64(index), -2-derivative
		}
		mean, meanSquare, slope = mean+weight*u, meanSquare+weight*u*u, slope+weight*derivative
	}
	out.Value, out.Magnetization = x+mean, 1+slope
	out.TiltGradient[0] = variance*slope + (meanSquare-mean*mean)/2
	return p
}

// transpose returns P on the previous table, given P on the last. It adds ⟨∂u/∂y⟩ to gradient.
func (s *IsingSite) transpose(p []float64, y float64, gradient *float64) []float64 {
	// Each block of the stencil adds to a window that starts at a multiple of the vector length.
	const vectorLength, overhang = 8, 24
	t := s.last()
	padded := resize(&s.padded, len(p)+2*overhang)
	clear(padded)
	source := padded[kernel.Taps-1+vectorLength:][:len(p)]
	copy(source, p)
	for j, total := range t.total {
		source[j] /= total
	}
	extended, part := resize(&s.extended, len(t.input)+overhang), resize(&s.part, len(p)+overhang)
	clear(extended)
	for j := 0; j < len(t.stencil); j += kernel.Taps {
		block, window := (*kernel.Stencil)(t.stencil[j:]), extended[j-j%vectorLength:]
		slices.Reverse(block[:])
		kernel.Filter(part, padded[vectorLength-j%vectorLength:], block)
		kernel.Axpby(window, 1, part, 1, window)
	}
	extended = extended[:len(t.input)]

	*gradient += t.variance * kernel.Dot(p, t.slope)
	if y == 0 {
		*gradient += (s.meanSquare(extended, t.input) - s.meanSquare(p, t.u)) / 2
	} else {
		kernel.Product(extended, extended, t.weights)
		*gradient += (kernel.Dot(extended, t.input) - kernel.Dot(p, t.u)) / y
	}

	previous := s.allocate(len(s.tables[len(s.tables)-2].u))
	clear(previous)
	right := extended[t.radius:]
	for j := 1; j <= t.radius; j++ {
		right[j] += extended[t.radius-j]
	}
	for j, mass := range right[:min(len(right), (len(previous)+t.stride-1)/t.stride)] {
		previous[j*t.stride] = mass
	}
	return previous
}

// measure returns ⟨1 − Ψ′²⟩ and ⟨Ψ″²⟩ on the last table.
func (s *IsingSite) measure(p []float64) (complement, curvature float64) {
	t := s.last()
	second, area := resize(&s.padded, len(p)), t.spacing*t.spacing
	kernel.Filter(second, t.extended, &secondDerivative)
	kernel.Affine(second, 1/area, second, 0)
	return max(-2*kernel.Dot(p, t.slope)-s.meanSquare(p, t.slope), 0), s.meanSquare(p, second)
}

func (s *IsingSite) meanSquare(p, x []float64) float64 {
	product := resize(&s.part, len(p))
	kernel.Product(product, p, x)
	return kernel.Dot(product, x)
}
