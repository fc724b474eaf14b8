package replica

import (
	"fmt"

	"github.com/assocmem/assocmem/internal/glass"
)

// MixtureTransitions asks where the paramagnet of [Parisi] ends in zero field. Its fields are those of
// Parisi, with orders up to 1000. For spherical spins, with the maxima over 0 < q < 1,
//
//	T_d² = max (1 − q) ξ′(q)/(2q),    T_K² = max ξ(q)/(−2q − 2 ln(1 − q)),
//	e_th = −[ξ′² + ξ (ξ″ − ξ′)]/(ξ′ √(2ξ″))  at q = 1.
type MixtureTransitions struct {
	P         int
	Mixture   map[int]float64
	Spherical bool
}

// MixtureTransitionsResult holds the critical points of a mixture. If its glass transition is
// continuous, both temperatures are √(ξ″(0)/2).
type MixtureTransitionsResult struct {
	Dynamic  float64 // T_d: the equilibrium splits into exponentially many pure states.
	Kauzmann float64 // T_K: their complexity vanishes, which is the glass transition.

	// Threshold is the energy e_th per spin at which the most numerous stationary points of a spherical
	// model change from saddles to minima. It is −√(2(p−1)/p) for ξ = qᵖ. Where the ground state has more
	// than one step, it can lie below the ground-state energy, and then no states have it. For Ising spins it is 0.
	Threshold float64
}

// Solve returns the critical points, to about 1e-12. Next to a tricritical point, where q jumps by
// less than 1e-3, the temperatures are right to 1e-6.
func (m MixtureTransitions) Solve() (MixtureTransitionsResult, error) {
	mixture, err := checkMixture(m.P, m.Mixture, glass.MaxOrder)
	if err != nil {
		return MixtureTransitionsResult{}, err
	}
	covariance, unit := normalizeMixture(mixture)
	findTransitions, threshold := covariance.IsingTransitions, 0.0
	if m.Spherical {
		findTransitions, threshold = covariance.SphericalTransitions, covariance.SphericalThreshold()
	}
	t, err := findTransitions()
	if err != nil {
		return MixtureTransitionsResult{}, fmt.Errorf("replica: transitions of ξ = %v: %w", mixture, err)
	}
	return MixtureTransitionsResult{unit * t.Dynamic, unit * t.Kauzmann, unit * threshold}, nil
}
