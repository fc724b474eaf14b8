package distance

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
)

// minCentroidMass, relative to the tolerance of a product, is the mass of the lightest level that it uses at all.
const minCentroidMass = 1e-4

// Multiply sets dst = βC v, the product with the Jacobian of the map as last evaluated.
// It replaces the last levels by their means, as long as their part of the Jacobian has a trace below
// tolerance. That can only lower the eigenvalues.
func (x *State) Multiply(dst, v []float64, tolerance float64) {
	center, blockSize := kernel.Dot(x.Mean, v), x.blockSize()
	dots, unused := x.temporaries(blockSize)
	clear(dst)
	total := 0.0
	count, omitted, meanLength := len(x.levels), 0.0, x.Length(x.Mean)
	for ; count > 1; count-- {
		if l := &x.levels[count-1]; l.evaluated {
			// This bounds the level's Σ w |ξ − T(x)|².
			root := math.Sqrt(x.Beta*l.sumNorm) + math.Sqrt(l.mass)*meanLength
			omitted += root * root
		}
		if omitted >= tolerance*x.mass {
			break
		}
	}
	for i := range count {
		l := &x.levels[i]
		if !l.evaluated {
			continue
		}
		if useSingle := x.singleRoundoff(l)*x.Beta*l.sumNorm < tolerance*x.mass/4; i == 0 || useSingle != x.single.inUse {
			x.setOperand(v, useSingle)
		}
		for from := l.from; from < l.to; from += blockSize {
			to := min(from+blockSize, l.to)
			indices, factors := x.indices[from:to], dots[:to-from]
			x.project(factors, unused, indices)
			kernel.Affine(factors, 1, factors, -center)
			kernel.Product(factors, factors, x.weights[from:to])
			total += kernel.Sum(factors)
			x.addRows(dst, indices, factors)
		}
	}
	x.flushRows(dst)
	// The omitted levels act as single patterns at their means, which is most of their Jacobian.
	for i := count; i < len(x.levels); i++ {
		if l := &x.levels[i]; l.evaluated && l.mass > minCentroidMass*tolerance*x.mass {
			factor := kernel.Dot(l.sum, v)/l.mass - center
			kernel.Axpby(dst, 1, dst, factor, l.sum)
			total += factor * l.mass
		}
	}
	kernel.Axpby(dst, x.Beta/x.mass, dst, -total*x.Beta/x.mass, x.Mean)
}

// ContractionRadius returns a distance from the fixed point x within which every step of the map
// leads closer to x, or 0. Gain is an upper bound below 1 on the largest eigenvalue of βC.
//
// At x + δ the weight of a pattern at d = ξ − x is at most w·exp(β|δ||d|). Averaged along δ, the
// Jacobian is therefore at most ½β Σ w (1 + exp(βr|d|)) ddᵀ. With the exponential split at a value c,
// the part up to c is at most c times the gain, and the excess is at most its trace.
func (x *State) ContractionRadius(gain float64) float64 {
	const (
		maxRadius = 1.5 // A larger ball would save no step.
		reduction = 0.6
		maxTrials = 16
		// Levels with less of the mass are bounded as a whole.
		minDetailedMass = 1e-5
	)
	limit, split := 2-gain, 1+1.6*(1-gain)/gain
	if gain >= x.Trace {
		split = 0 // Only the trace is known.
	}
	detailed, count := 0, 0
	for ; detailed < len(x.levels) && x.levels[detailed].evaluated && x.levels[detailed].mass >= minDetailedMass*x.mass; detailed++ {
		count = x.levels[detailed].to
	}
	squares, excess := x.temporaries(count)
	offset := x.Length(x.Offset)
	x.computeSquaredDistances(squares)

	radius := min(maxRadius, math.Log(limit/gain)/math.Sqrt(x.Trace))
	for range maxTrials {
		kernel.Sqrt(excess, squares)
		kernel.Axpby(excess, radius, excess, 1, x.logits[:count])
		kernel.Exp(excess, excess, 0, minLogit)
		if split > 0 {
			kernel.Axpby(excess, 1, excess, -split, x.weights[:count])
			kernel.ClampNonNegative(excess, excess)
		}
		sum := kernel.Dot(excess, squares) + x.omitted.boundTrace(radius, offset)
		for i := detailed; i < len(x.levels); i++ {
			sum += x.levels[i].boundTrace(radius, offset)
		}
		if split*gain+sum/x.mass < limit {
			return radius
		}
		radius *= reduction
	}
	return 0
}

// computeSquaredDistances computes β|ξ − x|² for the first patterns of the support, from their logits.
func (x *State) computeSquaredDistances(dst []float64) {
	s := x.Set
	kernel.Affine(dst, -2, x.logits[:len(dst)], x.Beta*kernel.Dot(x.Offset, x.Offset)-2*x.shift)
	if s.Biased {
		for i, pattern := range x.indices[:len(dst)] {
			dst[i] += 2 * (x.Beta*(s.Depth[pattern]-s.Depth[x.Origin]) + s.Prior[pattern] - s.Prior[x.Origin])
		}
	}
}

// boundTrace bounds Σ weight·exp(r|d|)·|d|² over the level.
func (l *level) boundTrace(r, offset float64) float64 {
	if l.mass == 0 {
		return 0
	}
	d := l.radius + offset
	return l.mass * math.Exp(r*d+l.drift*l.radius) * d * d
}
