package replica

import (
	"cmp"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/quad"
)

// Perceptron is Gardner's problem as N → ∞: the weights on the sphere |J|² = N that classify
// αN random patterns ξ, with entries of unit variance, by a margin κ,
//
//	J·ξ/√N ≥ κ.
//
// If replica symmetry holds, the overlap Q of two such weight vectors and the entropy s, which is
// the logarithm of their volume over N, are
//
//	Q/(1 − Q) = α E R(x)²,    x = (κ + z√Q)/√(1 − Q),
//	s = ½[1 + ln 2π + ln(1 − Q) + Q/(1 − Q)] + α E ln H(x),
//
// with z standard normal, H = [quad.Tail] and R = φ/H. The volume shrinks to a point at
//
//	α_c = 1/[(1 + κ²) H(−κ) + κ φ(κ)].
//
// For κ ≥ 0 the solutions form a convex set and the symmetry holds up to α_c. For κ < 0 it breaks
// earlier, and α_c is only an upper bound on the capacity.
//
// With Ising set the weights are ±1, and s is the logarithm of the number of solutions over N:
//
//	Q = E tanh²(z√q̂),    q̂ = α E R(x)²/(1 − Q),
//	s = E ln 2cosh(z√q̂) − q̂(1 − Q)/2 + α E ln H(x).
//
// The capacity is then the load at which s = 0, the criterion of Krauth and Mézard: 0.8330786 at κ = 0.
type Perceptron struct {
	Alpha  float64 // Patterns per weight, α ≥ 0.
	Margin float64 // κ, from −20 to 10⁶.
	Ising  bool    // Whether the weights are ±1 and not on the sphere.
}

// VersionSpace is the replica-symmetric description of the weights that solve a [Perceptron].
type VersionSpace struct {
	Q         float64 // Overlap of two solutions.
	OneMinusQ float64 // 1 − Q without the cancellation.
	Entropy   float64 // s. At α = 0 it is ½(1 + ln 2π), or ln 2 for Ising weights.
	Replicon  float64 // 1 − α E R′(x)² c, where c is 1, or E sech⁴(z√q̂)/(1 − Q)² for Ising weights. Positive if locally stable.
	Residual  float64 // The relative difference between the two sides of the equation for Q.

	// Symmetric reports whether replica symmetry holds: the state is locally stable, and no state
	// with one step of breaking has a lower entropy, which happens first on the sphere for κ below
	// about −2. If it is false, the other fields are approximations and Entropy is too high.
	Symmetric bool
}

const (
	minPerceptronMargin, maxPerceptronMargin = -20, 1e6

	// Above this margin Q is unique, and the symmetry can only break continuously.
	minContinuousMargin = -2

	// The unknown is the logit of the overlap, ln(Q/(1 − Q)), which resolves both ends of its range.
	// Below −logitRange the first order in α is exact, and no float64 α < α_c reaches +logitRange.
	logitRange = 52
)

// Capacity returns α_c for the Margin. It ignores Alpha.
func (p Perceptron) Capacity() (float64, error) {
	if err := p.validateMargin(); err != nil {
		return 0, err
	}
	if p.Ising {
		capacity, _, err := p.findIsingCapacity()
		return capacity, err
	}
	return 1 / meanSquareViolation(p.Margin), nil
}

func (p Perceptron) validateMargin() error {
	if numeric.IsFinite(p.Margin) && (p.Margin < minPerceptronMargin || p.Margin > maxPerceptronMargin) {
		return input.TooLargef("Margin is %v, expected %v ≤ Margin ≤ %v", p.Margin, minPerceptronMargin, maxPerceptronMargin)
	}
	return input.Finite("Margin", p.Margin)
}

// Solve returns the replica-symmetric state; where a very negative margin allows several, the one
// of minimum entropy. Above [Perceptron.Capacity], and on the sphere also at it, the error wraps
// [assocmem.ErrNoSolution].
//
// The results are accurate to about 1e-12. Close to the sphere's capacity 1 − Q is proportional to α_c − α, so it
// and Entropy are those of an α that differs in its last bits. At κ = 0 not even that is lost.
func (p Perceptron) Solve() (VersionSpace, error) {
	if err := cmp.Or(input.AtLeast("Alpha", p.Alpha, 0), p.validateMargin()); err != nil {
		return VersionSpace{}, err
	}
	if p.Ising {
		return p.solveIsing()
	}
	if capacity := 1 / meanSquareViolation(p.Margin); p.Alpha >= capacity {
		return VersionSpace{}, fmt.Errorf("replica: Alpha is %v, expected less than the capacity %v at Margin %v: %w", p.Alpha, capacity, p.Margin, assocmem.ErrNoSolution)
	}

	best := VersionSpace{Entropy: math.Inf(1)}
	a, fa := float64(-logitRange), p.excess(-logitRange)
	if fa <= 0 {
		r, _ := gaussianHazard(p.Margin)
		best = p.state(p.Alpha*r*r, 1)
	}
	// The entropy has a minimum in Q wherever the excess changes from positive to negative.
	for _, b := range p.logitGrid() {
		fb := p.excess(b)
		if fa > 0 && fb <= 0 {
			logit, err := roots.FindBracketed(p.excess, a, b, fa, fb, 1e-15)
			if err != nil {
				return VersionSpace{}, fmt.Errorf("replica: overlap of %+v: %w", p, err)
			}
			if s := p.state(overlapOfLogit(logit)); s.Entropy < best.Entropy {
				best, best.Residual = s, math.Abs(p.excess(logit))
			}
		}
		a, fa = b, fb
	}
	best.Symmetric = best.Replicon > 0
	if best.Symmetric && p.Margin < minContinuousMargin {
		isCondensed, err := p.isCondensed(best)
		if err != nil {
			return VersionSpace{}, fmt.Errorf("replica: symmetry breaking of %+v: %w", p, err)
		}
		best.Symmetric = !isCondensed
	}
	return best, nil
}

// logitGrid returns points that separate the roots of the excess.
func (p Perceptron) logitGrid() []float64 {
	if p.Margin >= minContinuousMargin {
		return []float64{-3, 0, 3, logitRange}
	}
	var grid []float64
	for logit := -8.0; logit <= 10; logit += 0.25 {
		grid = append(grid, logit)
	}
	return append(grid, logitRange)
}

func overlapOfLogit(logit float64) (q, oneMinusQ float64) {
	return 1 / (1 + math.Exp(-logit)), 1 / (1 + math.Exp(logit))
}

// field returns the distribution of x.
func (p Perceptron) field(q, oneMinusQ float64) constraintField {
	return constraintField{p.Margin / math.Sqrt(oneMinusQ), math.Sqrt(q / oneMinusQ)}
}

// excess returns α E R² (1 − Q)/Q − 1. The part max(x, 0)² of R², which diverges as Q → 1, is
// averaged in closed form, so that the quadrature only has to supply what tends to 0.
func (p Perceptron) excess(logit float64) float64 {
	q, oneMinusQ := overlapOfLogit(logit)
	remainder := p.field(q, oneMinusQ).average(fineConstraintRule, func(x float64) float64 {
		r, overshoot := gaussianHazard(x)
		if x > 0 {
			return overshoot * (r + x)
		}
		return r * r
	})
	return math.FMA(p.Alpha, meanSquareViolation(p.Margin/math.Sqrt(q)), -1) + p.Alpha*remainder*oneMinusQ/q
}

// state returns the state at a root of the excess.
func (p Perceptron) state(q, oneMinusQ float64) VersionSpace {
	constraints, curvature := p.field(q, oneMinusQ).averageConstraintTerms()
	return VersionSpace{
		Q: q, OneMinusQ: oneMinusQ,
		Entropy:  (1+math.Log(2*math.Pi*oneMinusQ))/2 + p.Alpha*constraints,
		Replicon: 1 - p.Alpha*curvature,
	}
}

// isCondensed reports whether one step of breaking, with a breakpoint just below 1, lowers the entropy
// of a locally stable s for some inner overlap: whether α is past the Kauzmann transition.
func (p Perceptron) isCondensed(s VersionSpace) (bool, error) {
	// ∂s/∂m is below ceiling + (1 − depth)/2, and starts as −Replicon·depth²/4.
	ceiling := -p.Alpha * p.field(s.Q, s.OneMinusQ).average(fineConstraintRule, quad.LogTail)
	scaledSlope := func(depth float64) float64 { return (ceiling + p.breakingCost(s, depth)) / (depth * depth) }
	slope := func(depth float64) float64 { return scaledSlope(1.001*depth) - scaledSlope(0.999*depth) }

	a, fa := 0.05, slope(0.05)
	for a < 2*ceiling+1 {
		b := a + min(a, 1)
		fb := slope(b)
		if fa > 0 && fb <= 0 {
			maxDepth, err := roots.FindBracketed(slope, a, b, fa, fb, 1e-3)
			return scaledSlope(maxDepth) > 0, err
		}
		a, fa = b, fb
	}
	return fa > 0 && scaledSlope(a) > 0, nil
}

// breakingCost returns ∂s/∂m + α E ln H at the breakpoint m = 1, for an inner overlap Q₁ given by
// depth = ln((1 − Q)/(1 − Q₁)).
func (p Perceptron) breakingCost(s VersionSpace, depth float64) float64 {
	meanScale, std := math.Exp(depth/2), math.Sqrt(math.Expm1(depth))
	constraints := p.field(s.Q, s.OneMinusQ).average(coarseConstraintRule, func(x float64) float64 {
		tail := quad.Tail(x)
		if tail == 0 {
			return 0
		}
		return constraintField{meanScale * x, std}.averageLocalized(coarseConstraintRule, func(y float64) float64 {
			logTail := quad.LogTail(y)
			return math.Exp(logTail) * logTail
		}) / tail
	})
	return p.Alpha*constraints - (math.Expm1(-depth)*(1-s.Q/s.OneMinusQ)+depth)/2
}
