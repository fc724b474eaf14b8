package dam

import (
	"cmp"
	"fmt"

	"github.com/assocmem/assocmem/dam/internal/lowstorage"
)

// maxMixture is the largest Size, at which the weights 2⁻ⁿ are still normal numbers.
const maxMixture = 1000

// Mixture is a state of a network with a finite number of patterns, as N → ∞, that has the same
// overlap m > 0 with n of them and none with the rest. With z a sum of n random signs,
//
//	m = E[z tanh yz]/n,    y = p mᵖ⁻¹/(2T).
//
// The state n = 1 recalls one pattern, and is [Memory] at α = 0; the others are spurious.
// As everywhere in this package, the Hamiltonian is
//
//	H = −(N/2) Σ_μ m_μᵖ,
//
// so that Hopfield's network orders at T = 1. Section 5.1 of the paper and [burgers.Ferromagnet]
// leave out the ½, and their temperatures are twice these.
type Mixture struct {
	P    int     // Order of the interaction, from 2 to 1000.
	Size int     // Number n of patterns in the mixture, at most 1000. Zero means 1.
	T    float64 // Temperature, T ≥ 0.
}

// MixtureState is a solution for a [Mixture]. Extensive quantities are per neuron.
type MixtureState struct {
	M          float64 // Overlap with each pattern of the mixture.
	Pressure   float64 // (1/N) ln Z, which is +Inf at T = 0.
	FreeEnergy float64 // −T·Pressure.
	Energy     float64 // −n mᵖ/2.
	Entropy    float64 // Positive even at T = 0 for an even n, where some neurons have zero field.
	Residual   float64 // Relative residual of the equation for y.

	// The gains are the eigenvalues of one parallel update of the overlaps. A small change grows
	// if its gain exceeds 1. At T = 0 a gain that acts on neurons with no field is +Inf.
	Amplitude float64 // Gain of a change common to the n overlaps.
	Imbalance float64 // Gain of the n − 1 changes that favour some of them; 0 if n = 1.
	Intrusion float64 // Gain of an overlap with any other pattern; 0 for p ≥ 3.

	// Stable reports that all gains are below 1. Intrusion is never the largest, so this does
	// not depend on how many patterns are stored.
	Stable bool
}

// Solve returns the solution with the largest m, stable or not. Above the
// [MixtureTemperatures.Spinodal] there is none, and the error wraps [assocmem.ErrNoSolution].
func (x Mixture) Solve() (MixtureState, error) {
	if err := cmp.Or(checkMixture(x.P, x.Size), input.AtLeast("T", x.T, 0)); err != nil {
		return MixtureState{}, err
	}
	state, err := lowstorage.NewMixture(x.P, max(x.Size, 1)).Solve(x.T)
	if err != nil {
		return MixtureState{}, fmt.Errorf("dam: %w", err)
	}
	return MixtureState(state), nil
}

// MixtureTransitions computes where a [Mixture] exists and where it is stable, in the same units.
type MixtureTransitions struct {
	P    int // Order of the interaction, from 2 to 1000.
	Size int // Number n of patterns in the mixture, at most 1000. Zero means 1.
}

// MixtureTemperatures are the temperatures at which a [Mixture] appears and becomes stable.
type MixtureTemperatures struct {
	Spinodal float64 // The mixture exists below this temperature.

	// Stability is the temperature below which it is stable. That is Spinodal for a single pattern,
	// lower for an odd mixture, and 0 for an even one, which is never stable.
	Stability float64
}

// Solve returns the temperatures.
func (x MixtureTransitions) Solve() (MixtureTemperatures, error) {
	if err := checkMixture(x.P, x.Size); err != nil {
		return MixtureTemperatures{}, err
	}
	spinodal, stability, err := lowstorage.NewMixture(x.P, max(x.Size, 1)).FindTransitions()
	if err != nil {
		return MixtureTemperatures{}, fmt.Errorf("dam: %w", err)
	}
	return MixtureTemperatures{spinodal, stability}, nil
}

func checkMixture(p, size int) error {
	_, err := newModel(p, Distinct)
	return cmp.Or(err, input.OptionalCount("Size", size, maxMixture))
}
