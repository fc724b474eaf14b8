package rs

import (
	"math"
	"slices"
	"sync"

	"github.com/assocmem/assocmem/internal/numeric/optimize"
)

// Without a field, one step of replica symmetry breaking with q₀ = 0 gives the derivative of the
// pressure by Parisi's parameter at θ = 1. With β = 1/T, C = β(1 − q) and X = s² + sz,
//
//	∂A/∂θ = E ln cosh X − s²(1 + q)/2 + [G(C) − G(β) + βqR(β)]/2 + Δ²β²q²/4,    q = E tanh X.
//
// It increases with β, and the ergodic state is the equilibrium while it is negative for every s.

// A tiltedField holds 1 − q and the terms of ∂A/∂θ that do not depend on the rule, for one s.
type tiltedField struct{ s, oneMinusQ, potential float64 }

func newTiltedField(s float64) tiltedField {
	e := AverageField(s*s, s, 1)
	// E ln 2cosh X is the entropy plus E X tanh X = s².
	return tiltedField{s, e.Response, e.Entropy - math.Ln2 + s*s*e.Response/2}
}

// tiltedFields samples q from 0.02 to 1 − 1e-15. Below that range the transition is continuous to within 1e-5.
var tiltedFields = sync.OnceValue(func() (fields []tiltedField) {
	for _, s := range []float64{0.15, 0.3, 0.5, 0.75, 1, 1.3, 1.7, 2.2, 2.8, 3.5, 4.5, 6, 8} {
		fields = append(fields, newTiltedField(s))
	}
	return fields
})

const tiltTol = 1e-6 // In s. It leaves about its square in the temperature.

// NewFrozenTest returns a function that reports whether a temperature lies below the Kauzmann line at the load alpha.
func (g *RuleGlass) NewFrozenTest(alpha float64) (func(t float64) (bool, error), error) {
	curve, err := g.bindLoad(alpha)
	return curve.isFrozen, err
}

// maxSamplingError bounds the amount by which ∂A/∂θ can exceed its value at the nearest of the tiltedFields.
const maxSamplingError = 0.03

func (c *GlassCurve) isFrozen(t float64) (bool, error) {
	if c.rule.hasConstraintField() {
		deficit, err := c.computeRepliconDeficit(t)
		return deficit > 0, err
	}
	beta := min(1/t, maxResponse)
	outer := c.kernel.evaluate(beta)
	if beta*beta*(outer.Slope+c.couplingVariance) > 1 || t == 0 && outer.Reaction > 1/maxResponse {
		return true, nil
	}
	derivative := func(s float64) (float64, error) { return c.differentiatePressure(newTiltedField(s), beta, outer), nil }
	var before, middle optimize.Sample
	for i, field := range tiltedFields() {
		after := optimize.Sample{X: field.s, F: c.differentiatePressure(field, beta, outer)}
		if i > 1 && middle.F > max(before.F, after.F, -maxSamplingError) {
			peak, err := optimize.MaximizeBrent(derivative, before.X, after.X, middle, tiltTol)
			if err != nil || peak.F > 0 {
				return true, err
			}
		}
		if after.F > 0 {
			return true, nil
		}
		before, middle = middle, after
	}
	return false, nil
}

// findKauzmann returns the temperature below which the state with m = 0 is frozen. With a field,
// that is where its replicon vanishes.
func (c *GlassCurve) findKauzmann() (float64, error) {
	if c.rule.hasConstraintField() {
		return findDecreasingRoot(c.computeRepliconDeficit, 1-math.Abs(c.rule.Mean), math.MaxFloat64)
	}
	maxBeta := min(1/c.onset, maxResponse)
	var best optimize.Sample
	bestIndex, fields := -1, tiltedFields()
	findTemperature := func(field tiltedField) (float64, error) {
		complexity := func(beta float64) (float64, error) {
			return -c.differentiatePressure(field, beta, c.kernel.evaluate(beta)), nil
		}
		if c.differentiatePressure(field, maxBeta, c.kernel.evaluate(maxBeta)) <= 0 {
			return 0, nil
		}
		beta, err := findDecreasingRoot(complexity, min(maxBeta, 1/c.rule.zeroLoadSignal)/2, maxBeta)
		return 1 / beta, err
	}
	for i, field := range slices.Backward(fields) {
		t, err := findTemperature(field)
		if err != nil {
			return 0, err
		}
		if t > best.F {
			best, bestIndex = optimize.Sample{X: field.s, F: t}, i
		} else if bestIndex >= 0 {
			break
		}
	}
	var err error
	if bestIndex > 0 && bestIndex < len(fields)-1 {
		best, err = optimize.MaximizeBrent(func(s float64) (float64, error) { return findTemperature(newTiltedField(s)) },
			fields[bestIndex-1].s, fields[bestIndex+1].s, best, tiltTol)
	}
	return max(best.F, c.onset), err
}

// differentiatePressure returns ∂A/∂θ at θ = 1, given the terms at C = β.
func (c *GlassCurve) differentiatePressure(field tiltedField, beta float64, outer KernelTerms) float64 {
	response, q := beta*field.oneMinusQ, 1-field.oneMinusQ
	if math.IsInf(outer.Slope, 1) {
		return 1
	}
	inner := c.kernel.evaluate(response)
	return field.potential + (inner.Entropy-outer.Entropy+response*(inner.Reaction-outer.Reaction))/2 + c.couplingVariance*beta*beta*q*q/4
}

// computeRepliconDeficit returns −T times the replicon 1 − σ² E sech⁴X/(qT²) of the glass.
func (c *GlassCurve) computeRepliconDeficit(t float64) (float64, error) {
	v, err := c.solveVariance(t)
	return v*c.averages.quartic/c.averages.q - t, err
}
