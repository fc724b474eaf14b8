// Package glass solves the Ising spin glass whose random energies have the covariance
//
//	E H(σ)H(τ) = N g(q)/2,   q = σ·τ/N.
//
// Derrida's p-spin glass is g = qᵖ, and a mixed one has several powers. A dense memory of order p ≥ 3 and load α with m = 0
// is the same glass at the temperature T/√α: its pressure, entropy and replicon are
// those of the glass, and its energies are √α times theirs.
//
// A state is parametrised by s, the standard deviation of its local fields in units of T. The overlap is
// an average at that s, and the temperature then follows from s² = g′(q)/(2T²) with no iteration.
//
// Temperatures lie in [0, +Inf]; callers check that.
package glass

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
)

// MaxOrder is the largest p. Above it the Gardner temperature, about 2⁻ᵖ, leaves the range of float64.
const MaxOrder = 1000

// A Covariance is a polynomial g with non-negative coefficients.
type Covariance struct {
	minPower     int       // Its coefficient is positive.
	powerStep    int       // 1, or 2 to skip the powers of the other parity.
	coefficients []float64 // Of the powers minPower, minPower + powerStep, …
}

// New returns g = qᵖ or, if the p indices of a coupling may repeat,
//
//	g(q) = Σ_{0≤k<p/2} p! q^(p−2k) / ((p−2k)! k!² 4ᵏ).
func New(p int, repeated bool) (Covariance, error) {
	switch {
	case p < 2:
		return Covariance{}, fmt.Errorf("P is %d, expected P ≥ 2: %w", p, assocmem.ErrInput) //nolint:staticcheck // a field's name
	case p > MaxOrder:
		return Covariance{}, fmt.Errorf("P is %d, expected P ≤ %d: %w", p, MaxOrder, assocmem.ErrTooLarge) //nolint:staticcheck // a field's name
	case !repeated:
		return Covariance{p, 1, []float64{1}}, nil
	}
	terms := make([]float64, (p+1)/2)
	c := 1.0
	for k := range terms {
		terms[len(terms)-1-k] = c
		c *= float64((p-2*k)*(p-2*k-1)) / float64(4*(k+1)*(k+1))
	}
	return Covariance{2 - p%2, 2, terms}, nil
}

// NewMixture returns g(q) = Σ mixture[p] qᵖ. The coefficients must be non-negative, and at least one positive.
func NewMixture(mixture map[int]float64) Covariance {
	minPower, maxPower := math.MaxInt, 0
	for p, c := range mixture {
		if c > 0 {
			minPower, maxPower = min(minPower, p), max(maxPower, p)
		}
	}
	coefficients := make([]float64, maxPower-minPower+1)
	for k := range coefficients {
		coefficients[k] = mixture[minPower+k]
	}
	return Covariance{minPower, 1, coefficients}
}

// Value returns g(q).
func (g Covariance) Value(q float64) float64 {
	value, _, _ := g.evaluateReduced(q)
	return value * numeric.PowInt(q, g.minPower)
}

// Slope returns g′(q).
func (g Covariance) Slope(q float64) float64 {
	_, slope, _ := g.evaluateReduced(q)
	return slope * numeric.PowInt(q, g.minPower-1)
}

// Curvature returns g″(q).
func (g Covariance) Curvature(q float64) float64 {
	_, _, curvature := g.evaluateReduced(q)
	if g.minPower == 1 && q != 0 {
		return curvature / q
	}
	return curvature * numeric.PowInt(q, g.minPower-2)
}

// Exponent returns q g″(q)/g′(q), which is p − 1 for g = qᵖ, even where qᵖ underflows.
func (g Covariance) Exponent(q float64) float64 {
	_, slope, curvature := g.evaluateReduced(q)
	return curvature / slope
}

// Chords returns the divided differences that stay accurate as q → 1:
//
//	g(1) − g(q) = (1 − q) first = (1 − q) g′(q) + (1 − q)² second.
func (g Covariance) Chords(q float64) (first, second float64) {
	var atOne float64
	for n := g.maxPower(); n >= 0; n-- {
		second, first = second*q+first, first*q+atOne
		atOne += g.coefficient(n)
	}
	return first, second
}

// SecantSlopes returns the divided differences of g and of g′ between a and b, without cancellation as b → a.
func (g Covariance) SecantSlopes(a, b float64) (ofValue, ofSlope float64) {
	var value, slope float64 // Horner's partial sums for g(b) and g′(b).
	for n := g.maxPower(); n >= 1; n-- {
		c := g.coefficient(n)
		value = value*b + c
		ofValue = ofValue*a + value
		ofSlope = ofSlope*a + slope
		slope = slope*b + float64(n)*c
	}
	return ofValue, ofSlope
}

// OrderRatio returns the highest power of g over the lowest.
func (g Covariance) OrderRatio() float64 { return float64(g.maxPower()) / float64(g.minPower) }

func (g Covariance) maxPower() int { return g.minPower + g.powerStep*(len(g.coefficients)-1) }

// coefficient returns that of qⁿ, for n ≤ maxPower.
func (g Covariance) coefficient(n int) float64 {
	if k := n - g.minPower; k >= 0 && k%g.powerStep == 0 {
		return g.coefficients[k/g.powerStep]
	}
	return 0
}

// evaluateReduced returns g, q g′ and q² g″, each divided by the lowest power of q.
func (g Covariance) evaluateReduced(q float64) (value, slope, curvature float64) {
	r := numeric.PowInt(q, g.powerStep-1)
	for k := len(g.coefficients) - 1; k >= 0; k-- {
		c, n := g.coefficients[k], float64(g.minPower+g.powerStep*k)
		value, slope, curvature = value*q*r+c, slope*q*r+c*n, curvature*q*r+c*n*(n-1)
	}
	return value, slope, curvature
}

// legendreRatio returns q − g(q)/g′(q).
func (g Covariance) legendreRatio(q float64) float64 {
	value, slope, _ := g.evaluateReduced(q)
	return q * (1 - value/slope)
}

// fieldStd returns sT, the standard deviation of the local fields at overlap q.
func (g Covariance) fieldStd(q float64) float64 {
	_, slope, _ := g.evaluateReduced(q)
	return math.Sqrt(slope/2) * numeric.PowInt(math.Sqrt(q), g.minPower-1) // g′ itself may underflow.
}

// instabilityTemperature returns the temperature below which q = 0 is locally unstable, if it is a solution.
func (g Covariance) instabilityTemperature() float64 { return math.Sqrt(g.Curvature(0) / 2) }

// HasField reports whether g′(0) > 0. That acts as a random field, so that q = 0 is never a solution.
func (g Covariance) HasField() bool { return g.minPower == 1 }
