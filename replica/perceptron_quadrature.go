package replica

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric/quadrature"
	"github.com/assocmem/assocmem/quad"
)

// gaussianHazard returns r = φ(x)/H(x), and overshoot = r − x without the cancellation.
// They are the means of z and of z − x over a standard normal z > x.
func gaussianHazard(x float64) (r, overshoot float64) {
	if x < 4 {
		r = 1 / quad.Mills(x)
		return r, r - x
	}
	overshoot = 1 / (x + overshootRatio(x))
	return x + overshoot, overshoot
}

// overshootRatio returns E (z − x)²/E (z − x) over z > x > 0. The ratio of the k-th moment to the one
// before is k/(x + the next ratio).
func overshootRatio(x float64) (ratio float64) {
	for k := math.Ceil(12 + 40/x + 400/(x*x)); k > 1; k-- {
		ratio = k / (x + ratio)
	}
	return ratio
}

// meanSquareViolation returns E max(margin − z, 0)².
func meanSquareViolation(margin float64) float64 {
	x := -margin
	if x > 0.5 {
		ratio := overshootRatio(x)
		return quad.Tail(x) * ratio / (x + ratio)
	}
	_, overshoot := gaussianHazard(x)
	return quad.Tail(x) * (1 - x*overshoot)
}

// A constraintField is the Gaussian x = mean + std·z that enters a perceptron's constraint.
//
// Its integrands decay like a Gaussian for x < 0, may have a kink at 0, and vary on the scale of x beyond.
// Panels graded for that shape keep the relative accuracy when std is 10¹¹, or when the average is
// dominated by points twenty standard deviations from the mean.
type constraintField struct{ mean, std float64 }

var fineConstraintRule, coarseConstraintRule = quadrature.GaussLegendre(16, 0, 1), quadrature.GaussLegendre(6, 0, 1)

// maxDeviations is the number of standard deviations beyond which a Gaussian is negligible.
const maxDeviations = 9

// average returns E f(x).
func (w constraintField) average(rule quadrature.Rule, f func(x float64) float64) float64 {
	// A factor φ(x)² shifts the peak of the integrand this far towards x = 0.
	shift := max(0, -2*w.mean*w.std/(1+2*w.std*w.std))
	left := min(0, w.mean/(1+w.std*w.std)) - maxDeviations
	return w.integral(rule, f, max(-maxDeviations, (left-w.mean)/w.std), shift+maxDeviations)
}

// averageConstraintTerms returns E[ln H + R²/2] and E R′². At a solution R²/2 can replace a term of the
// entropy that diverges as Q → 1, and then cancels the divergence of ln H under the average.
func (w constraintField) averageConstraintTerms() (entropy, curvature float64) {
	entropy = w.average(fineConstraintRule, func(x float64) float64 {
		r, overshoot := gaussianHazard(x)
		if x > 0 {
			return overshoot*(r+x)/2 - math.Log(r*math.Sqrt2*math.SqrtPi)
		}
		return r*r/2 + quad.LogTail(x)
	})
	curvature = w.average(fineConstraintRule, func(x float64) float64 {
		r, overshoot := gaussianHazard(x)
		return r * overshoot * r * overshoot
	})
	return entropy, curvature
}

// averageLocalized returns E f(x) for an f that decays like φ(x) on both sides of x = 0.
func (w constraintField) averageLocalized(rule quadrature.Rule, f func(x float64) float64) float64 {
	variance := 1 / (1 + w.std*w.std)
	center, radius := -w.mean*w.std*variance, 6*math.Sqrt(variance)
	return w.integral(rule, f, center-radius, center+radius)
}

// integral returns ∫ φ(z) f(x) dz between two values of z.
func (w constraintField) integral(rule quadrature.Rule, f func(x float64) float64, from, to float64) (total float64) {
	const panel = 1.5
	kink := -w.mean / w.std
	for from < to {
		next := from + min(panel, max(panel, w.mean+w.std*from)/w.std)
		if from < kink && kink < next {
			next = kink
		}
		for i, node := range rule.Nodes {
			z := from + (next-from)*node
			total += (next - from) * rule.Weights[i] * math.Exp(-z*z/2) * f(w.mean+w.std*z)
		}
		from = next
	}
	return total / (math.Sqrt2 * math.SqrtPi)
}
