package glass

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// A Broken state has one step of replica symmetry breaking: pure states of self-overlap Q
// and no overlap with each other. With W = E (2cosh sz)^θ and averages ⟨·⟩ under that weight,
//
//	A = (ln W)/θ − s²(1 − q + θq)/2 + [g(1) − (1 − θ) g(q)]/(4T²),   q = ⟨tanh² sz⟩.
type Broken struct {
	State
	Theta      float64 // The Parisi parameter θ.
	Tilt       float64 // θ/T, which stays finite at T = 0.
	Complexity float64 // Σ = −θ² ∂A/∂θ.
}

// OneStep returns the equilibrium state within one step of breaking. It has θ = 1 down to the Kauzmann
// temperature, with q = 0 above the dynamic one, and Σ = 0 below.
//
// If g has a field or a continuous transition, the pure states overlap with each other, and below
// [Covariance.Kauzmann] (with a field, at any t) the error wraps [assocmem.ErrNoSolution].
func (g Covariance) OneStep(t float64) (Broken, error) {
	kauzmannStd, found, err := g.findKauzmannStd()
	switch {
	case err != nil:
		return Broken{}, err
	case g.HasField() || !found && t < g.instabilityTemperature():
		return Broken{}, fmt.Errorf("at T = %v no state has one step of breaking and q₀ = 0: %w", t, assocmem.ErrNoSolution)
	case found:
		if kauzmann := g.marginalAt(kauzmannStd); t < kauzmann.t {
			return g.solveCondensed(t, kauzmann.q)
		}
	}
	state := Broken{State: g.Ergodic(t), Theta: 1, Tilt: 1 / t}
	dynamicStd, found, err := g.findDynamicStd()
	if found && t <= g.marginalAt(dynamicStd).t {
		state.S, err = findRootOrEnd(roots.NoError(func(s float64) float64 { return g.marginalAt(s).t - t }), dynamicStd, g.fieldStd(1)/t, 0)
		m := g.marginalAt(state.S)
		state.Q, state.Response, state.Complexity, state.Replicon = m.q, (1-m.q)/t, m.complexity, m.replicon
		state.Residual = m.q * math.Abs(m.t/t-1)
	}
	return state, err
}

// solveCondensed returns the state of zero complexity at temperature t, whose overlap is at least minOverlap.
func (g Covariance) solveCondensed(t, minOverlap float64) (Broken, error) {
	q, err := findRootOrEnd(func(q float64) (float64, error) {
		state, err := g.condensedState(t, q)
		return state.Q - q, err
	}, minOverlap, 1, 0)
	if err != nil {
		return Broken{}, err
	}
	return g.condensedState(t, q)
}

// Gardner returns the temperature below which the states of [Covariance.OneStep] are unstable.
// If there are no such states, it is [Covariance.Kauzmann].
func (g Covariance) Gardner() (float64, error) {
	minStd, found, err := g.findKauzmannStd()
	switch {
	case err != nil:
		return 0, err
	case !found:
		return g.Kauzmann()
	}
	const maxLogStd = 700 // The range of float64.
	// The s at the root is about 2ᵖ/p, so search its logarithm.
	logStd, err := findRootOrEnd(func(x float64) (float64, error) {
		w, err := g.solveZeroComplexity(math.Exp(x))
		return math.Log(g.Exponent(w.q)/w.q*w.sech4) + x, err
	}, math.Log(minStd), maxLogStd, 0)
	if err != nil {
		return 0, err
	}
	s := math.Exp(logStd)
	w, err := g.solveZeroComplexity(s)
	return g.fieldStd(w.q) / s, err
}

// solveZeroComplexity returns the averages at s for the θ that makes the complexity vanish.
func (g Covariance) solveZeroComplexity(s float64) (tiltedAverages, error) {
	complexity := roots.NoError(func(a float64) float64 { return g.complexity(averageTilted(s, a)) })
	a, err := findRootOrEnd(complexity, 0.3, min(s, g.maxKauzmannStd()), 0)
	if err != nil {
		return tiltedAverages{}, err
	}
	return averageTilted(s, a), nil
}

func (g Covariance) complexity(w tiltedAverages) float64 {
	return w.a*w.a*g.legendreRatio(w.q)/2 - w.divergence
}

// condensedState returns the state of zero complexity that the fields of overlap q produce.
func (g Covariance) condensedState(t, q float64) (Broken, error) {
	std := g.fieldStd(q)
	s := std / t
	w, err := g.solveZeroComplexity(s)
	first, second := g.Chords(w.q)
	response, tilt := w.sech2/std, w.a/std
	energy := -(response*first + tilt*g.Value(w.q)) / 2
	free := energy/2 + std*((w.sech2+w.a*w.q)/2-w.logWeight/w.a)
	return Broken{
		T: t, S: s, Q: w.q, Response: response,
		Pressure: -free / t, FreeEnergy: free, Energy: energy,
		Entropy:  w.entropy - response*second*response/4,
		Replicon: 1 - g.Exponent(w.q)/w.q*w.sech4*s,
		Residual: math.Abs(w.q - q),
		Theta:    w.a / s, Tilt: tilt,
	}, err
}
