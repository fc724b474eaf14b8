// Package coupling stores the couplings W of a learning rule, and computes the costs of flips from
// them. With one term for each set of p distinct neurons, the energy is
//
//	E = −u Σ_{i₁<…<i_p} W σ_{i₁} ⋯ σ_{i_p},
//
// where u is a unit. A flip of σ_i changes it by 2u σ_i h_i, where h_i = −∂E/∂(uσ_i) is the local field.
package coupling

import (
	"math"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
)

// tieTolerance is the fraction of its typical magnitude below which a local field is rounding
// error. A flip in such a field is a tie. It allows for the errors of 10⁸ incremental updates.
const tieTolerance = 1e-12

// ComputeUnit returns the u = (p/2)/binom(n − 1, p − 1) at which a pattern has the Hebb energy −n/2.
func ComputeUnit(n, p int) float64 {
	unit := float64(p) / 2
	for k := 1; k < p; k++ {
		unit *= float64(k) / float64(n-k)
	}
	return unit
}

// A costScale converts local fields to costs.
type costScale struct {
	unit, scale float64
	tieField    float64 // The maximum magnitude of a local field that counts as 0.
}

func (c *costScale) SetTemperature(t float64) { c.scale = chain.ComputeScale(2*c.unit, t) }

func (c *costScale) computeCost(spin int8, localField float64) float64 {
	if math.Abs(localField) <= c.tieField {
		return 0
	}
	return c.scale * float64(spin) * localField
}
