package parisi

import (
	"slices"

	"github.com/assocmem/assocmem/internal/glass"
	"github.com/assocmem/assocmem/internal/kernel"
)

// A Functional is the Parisi functional P of a model, whose minimum over the ansatz is −f.
type Functional interface {
	// Temperature returns T.
	Temperature() float64
	// Evaluate fills e. The site is scratch space, so that calls with different ones may be concurrent.
	Evaluate(e *Evaluation, site Site, a Ansatz)
}

// An Evaluation holds P and its derivatives at an ansatz. With λ_i = v_0 + … + v_i,
//
//	∂P/∂q_i = −(y_(i+1) − y_i)·Rates[i]·Defects[i]/2.
type Evaluation struct {
	Value        float64
	Variances    []float64 // v_i.
	Rates        []float64 // ∂λ_i/∂q_i.
	Defects      []float64 // ⟨Ψ_i′²⟩ − q_i.
	TiltGradient []float64 // ∂P/∂y_i.
	Site         Averages
}

// Reset sets the rows to zero, for the given number of levels.
func (e *Evaluation) Reset(levelCount int) {
	for _, row := range []*[]float64{&e.Variances, &e.Rates, &e.Defects, &e.TiltGradient} {
		clear(resize(row, levelCount))
	}
}

// Residual returns the largest error in the equations for the overlaps.
func (e *Evaluation) Residual() float64 { return kernel.MaxAbs(e.Defects) }

// Mixture is the functional of a glass whose energies have the covariance N ξ(q)/2, with
// ξ = Strength·Covariance. With θ = qξ′ − ξ and λ_i = ξ′(q_i)/2,
//
//	P = Ψ − ¼ Σ y_i [θ(q_i) − θ(q_(i−1))] + [ξ(1) − ξ(q_k) − (1 − q_k) ξ′(q_k)]/(4T).
type Mixture struct {
	Covariance         glass.Covariance
	Strength, T, Field float64
}

// Temperature implements [Functional].
func (m Mixture) Temperature() float64 { return m.T }

// Evaluate implements [Functional].
func (m Mixture) Evaluate(e *Evaluation, site Site, a Ansatz) {
	e.Reset(len(a.Tilts))
	var q, variance float64
	for i, gap := range a.Gaps[:len(a.Tilts)] {
		ofValue, ofSlope := m.Covariance.SecantSlopes(q, q+gap)
		q += gap
		e.Variances[i], e.Rates[i] = m.Strength*gap*ofSlope/2, m.Strength*m.Covariance.Curvature(q)/2
		e.TiltGradient[i] = -(q*e.Variances[i] + gap*(variance-m.Strength*ofValue/2)) / 2
		variance += e.Variances[i]
	}
	site.Evaluate(&e.Site, m.T, m.Field, a.Tilts, e.Variances)
	e.Value = e.Site.Value
	var complement float64
	for i, y := range slices.Backward(a.Tilts) {
		complement += a.Gaps[i+1]
		e.Value += y * e.TiltGradient[i]
		e.TiltGradient[i] += e.Site.TiltGradient[i]
		e.Defects[i] = complement - e.Site.Complements[i]
	}
	if top := a.Gaps[len(a.Tilts)]; top > 0 {
		_, second := m.Covariance.Chords(1 - top)
		e.Value += m.Strength * top / m.T * top * second / 4
	}
}

// Entropy returns ∂P/∂T at a stationary point.
func (m Mixture) Entropy(e *Evaluation) float64 { return e.Site.Entropy + m.CouplingEntropy(e) }

// CouplingEntropy returns the part of the entropy that is not the site's.
func (m Mixture) CouplingEntropy(e *Evaluation) float64 {
	_, second := m.Covariance.Chords(1 - m.T*e.Site.Susceptibility)
	return -m.Strength * e.Site.Susceptibility * e.Site.Susceptibility * second / 4
}

// Energy returns the mean energy at a stationary point.
func (m Mixture) Energy(e *Evaluation) float64 {
	switch {
	case m.T == 0:
		return -e.Value
	case len(e.Variances) == 1: // f and T·S cancel at a high T.
		first, _ := m.Covariance.Chords(1 - m.T*e.Site.Susceptibility)
		return -m.Strength*e.Site.Susceptibility*first/2 - m.Field*e.Site.Magnetization
	}
	return m.T*m.Entropy(e) - e.Value
}

// hasZeroOverlap reports whether q_0 = 0 is a local minimum of P for every ansatz with steps.
func (m Mixture) hasZeroOverlap() bool { return m.Field == 0 && m.Covariance.Curvature(0) == 0 }
