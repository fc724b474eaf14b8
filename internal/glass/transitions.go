package glass

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// Transitions holds the temperatures at which the paramagnet of a mixture splits into many pure
// states, and at which it ends. If the transition is continuous, both are that of its instability.
type Transitions struct{ Dynamic, Kauzmann float64 }

// A mixture can have several branches of marginal states, so their whole family is sampled. Consecutive
// samples differ by the factor scanRatio. Below minScanParameter, q is less than 1e-3, and a
// discontinuous transition is within about q² of the continuous one.
const scanRatio, minScanParameter = 1.04, 0.03

// IsingTransitions returns the transitions of spins ±1, for a g without a field.
func (g Covariance) IsingTransitions() (Transitions, error) {
	return g.scanMarginalStates(g.marginalAt)
}

// SphericalTransitions returns the transitions of spherical spins. With q/(1 − q) = s², a marginal
// state has T² = (1 − q) g′/(2q), and the complexity −½[q + ln(1 − q)] − g/(4T²).
func (g Covariance) SphericalTransitions() (Transitions, error) {
	return g.scanMarginalStates(func(s float64) marginalState {
		q := s * s / (1 + s*s)
		return marginalState{
			t: g.fieldStd(q) / s, q: q, replicon: 1 - g.Exponent(q)/(1+s*s),
			complexity: (q*q*numeric.Log1pRemainder(-q) - s*s*(q-g.legendreRatio(q))) / 2,
		}
	})
}

// SphericalThreshold returns the energy of the marginally stable minima that dominate at T = 0.
func (g Covariance) SphericalThreshold() float64 {
	value, slope, curvature := g.evaluateReduced(1)
	return -(slope + value*(curvature/slope-1)) / math.Sqrt(2*curvature)
}

// scanMarginalStates returns the highest temperatures at which the replicon and the complexity vanish.
func (g Covariance) scanMarginalStates(stateAt func(s float64) marginalState) (Transitions, error) {
	temperatures := [2]float64{g.instabilityTemperature(), g.instabilityTemperature()}
	conditions := func(m marginalState) [2]float64 { return [2]float64{m.replicon, m.complexity} }
	// The roots of a pure model of order p have s² < 2p ln 2p, for both kinds of spins.
	order := float64(g.maxPower())
	previous, atPrevious := minScanParameter, conditions(stateAt(minScanParameter))
	for s := range roots.Geometric(previous, scanRatio, math.Sqrt(2*order*math.Log(2*order))) {
		at := conditions(stateAt(s))
		for i := range temperatures {
			bracket := roots.Bracket{A: previous, B: s, FA: atPrevious[i], FB: at[i]}
			if !bracket.HasRoot() {
				continue
			}
			root, err := bracket.FindRoot(roots.NoError(func(s float64) float64 { return conditions(stateAt(s))[i] }), 0)
			if err != nil {
				return Transitions{}, err
			}
			temperatures[i] = max(temperatures[i], stateAt(root).t)
		}
		previous, atPrevious = s, at
	}
	return Transitions{temperatures[0], temperatures[1]}, nil
}
