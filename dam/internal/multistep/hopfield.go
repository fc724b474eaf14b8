package multistep

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/internal/parisi"
)

// hopfield is the Parisi functional of the memory with p = 2 in a fixed field. With C = (1 − q_k)/T,
//
//	D_k = 1 − C,    D_(i−1) = D_i − y_i (q_i − q_(i−1)),
//	v_0 = α q_0/D_0²,    v_i = α (q_i − q_(i−1))/(D_(i−1) D_i),    λ_i = v_0 + … + v_i,
//	P = Ψ − ½ [λ_k C + Σ y_i (λ_i q_i − λ_(i−1) q_(i−1))] + (α/2) [Σ ln(D_i/D_(i−1))/y_i − T ln D_k + q_0/D_0 − 1].
//
// P is a minimum only at a fixed total variance Λ, which includes a level k + 1 from q_k to 1 with the
// tilt 1/T, and that minimum has a maximum in Λ. So Λ is a field here, and the gaps of the ansatz are
// the fractions v_i/Λ. The multiplier D_(k+1) makes the overlaps end at 1. For T > 0 it is 1 at the maximum.
type hopfield struct {
	alpha, temperature, field float64
	variance                  float64 // Λ
}

// The multiplier is within 20% of 1 at a solution, and within these limits at the trial points.
const minMultiplier, maxMultiplier = 0.1, 5

// Temperature implements [parisi.Functional].
func (h hopfield) Temperature() float64 { return h.temperature }

// listTilts returns y_0 to y_(k+1). If level k + 1 is empty, its tilt has no effect and is left 0.
func (h hopfield) listTilts(a parisi.Ansatz) []float64 {
	if a.Gaps[len(a.Tilts)] == 0 {
		return append(slices.Clip(a.Tilts), 0)
	}
	return append(slices.Clip(a.Tilts), 1/h.temperature)
}

// solveMultiplier returns D_(k+1).
func (h hopfield) solveMultiplier(a parisi.Ansatz) (float64, error) {
	tilts := h.listTilts(a)
	return roots.Find(func(multiplier float64) float64 {
		sum, inverse := 0.0, 1/multiplier
		for i, y := range slices.Backward(tilts) {
			scaled := h.variance * a.Gaps[i] / h.alpha
			sum += scaled / (inverse * (inverse + y*scaled))
			inverse += y * scaled
		}
		return sum - 1
	}, minMultiplier, maxMultiplier)
}

// solveResponse returns 1 − D_k, which equals the site's response C at the maximum in Λ.
func (h hopfield) solveResponse(a parisi.Ansatz) (float64, error) {
	multiplier, err := h.solveMultiplier(a)
	top := len(a.Tilts)
	return 1 - 1/(1/multiplier+h.listTilts(a)[top]*h.variance*a.Gaps[top]/h.alpha), err
}

// Evaluate implements [parisi.Functional]. Outside the domain of P the value is NaN, which a line search rejects.
func (h hopfield) Evaluate(e *parisi.Evaluation, site parisi.Site, a parisi.Ansatz) {
	e.Reset(len(a.Tilts))
	for i := range a.Tilts {
		e.Variances[i], e.Rates[i] = h.variance*a.Gaps[i], h.variance
	}
	site.Evaluate(&e.Site, h.temperature, h.field, a.Tilts, e.Variances)
	multiplier, err := h.solveMultiplier(a)
	if err != nil {
		e.Value = math.NaN()
		return
	}
	e.Value = e.Site.Value - h.variance*(1-multiplier)/2 - h.alpha/2
	complement, inverse, variance := 0.0, 1/multiplier, h.variance // 1 − q_i, 1/D_i and λ_i
	for i, y := range slices.Backward(h.listTilts(a)) {
		v, q := h.variance*a.Gaps[i], 1-complement
		inverseBelow := inverse + y*v/h.alpha
		ratio := v / (h.alpha * inverse) // (q_i − q_(i−1))/D_(i−1)
		remainder, gap := numeric.Log1pRemainder(y*ratio), ratio/inverseBelow
		variance -= v
		e.Value += h.alpha/2*ratio*(1-y*ratio*remainder) - y*variance*gap/2
		if i < len(a.Tilts) { // For level k + 1, Ψ lacks the term that would cancel this one.
			e.Value -= y * q * v / 2
			e.TiltGradient[i] = e.Site.TiltGradient[i] + (h.alpha*ratio*ratio*remainder-q*v)/2
			e.Defects[i] = complement - e.Site.Complements[i]
		}
		complement, inverse = complement+gap, inverseBelow
	}
}

// Energy returns the mean energy at a stationary point.
func (h hopfield) Energy(e *parisi.Evaluation) float64 {
	response := e.Site.Susceptibility
	return h.temperature*(e.Site.Entropy-h.alpha/2*(math.Log1p(-response)+response/(1-response))) - e.Value
}
