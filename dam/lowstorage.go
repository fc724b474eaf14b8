package dam

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/dam/internal/lowstorage"
	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	maxLowPatterns = 12   // An average over K patterns has 2ᴷ⁻¹ terms.
	maxCoordinate  = 1e12 // Beyond it, the rounding error of the energy exceeds the entropy.
)

// LowStorage is a network of K random patterns as N → ∞, at any point (t, x) of the paper's
// space-time. Its Boltzmann weight, eq. (58), is
//
//	exp N Σ_μ (x_μ m_μ − t m_μᵖ),
//
// so the network at this package's temperature T lies at t = −1/(2T), x = 0. The overlaps
// solve the inviscid limit of eq. (63), along characteristics with feet y:
//
//	∂ₜm_μ + p Σ_ν m_νᵖ⁻¹ ∂_ν m_μ = 0,    m_μ = E ξ_μ tanh(ξ·y),    y_μ = x_μ − t p m_μᵖ⁻¹.
//
// See [Mixture] for the symmetric states at x = 0, with T = 0 included, and [FiniteStorage] for finite N.
type LowStorage struct {
	P    int       // Order of the interaction, from 2 to 1000.
	Time float64   // The paper's t, of either sign.
	X    []float64 // The field on each pattern. Its length, from 1 to 12, is K.

	Progress func(done, total int) // If not nil, is called with the completed fraction of the search.
}

// LowState is a characteristic of [LowStorage], and so a solution of its mean-field equations.
type LowState struct {
	M        []float64 // The overlap with each pattern.
	Pressure float64   // E ln 2cosh(ξ·y) + t(p − 1) Σ m_μᵖ.
	Stable   bool      // Whether it is a local maximum of the pressure.
	Residual float64   // The maximum residual of the equations for y and m.
}

// Solve returns the equilibrium state, which has the largest pressure. On a shock, as at x = 0
// once the network orders, several tie. It returns the one with the largest component along X and,
// of those, the one with the lexicographically largest overlaps.
func (l LowStorage) Solve(ctx context.Context) (LowState, error) {
	if err := l.validate(); err != nil {
		return LowState{}, err
	}
	state, err := lowstorage.Model{P: l.P, Time: l.Time, X: l.X}.FindEquilibrium(ctx, l.Progress)
	if err != nil {
		return LowState{}, fmt.Errorf("dam: %w", err)
	}
	return LowState(state), nil
}

// Characteristics returns the states, stable or not, in order of decreasing pressure. The set is closed
// under the symmetries of the model: the exchange of patterns with equal fields and, for even p, the
// negation of a pattern together with its field.
//
// For K ≤ 4 and |t|·p + Σ|x_μ| ≤ 1e6 the set is complete, since it comes from interval branch and bound.
// Otherwise it holds the images of the states that [github.com/assocmem/assocmem/burgers.System.Characteristics] finds. Their number
// grows faster than 3ᴷ, and the largest orbits are omitted to keep it within 2²⁰.
func (l LowStorage) Characteristics(ctx context.Context) ([]LowState, error) {
	if err := l.validate(); err != nil {
		return nil, err
	}
	solutions, err := lowstorage.Model{P: l.P, Time: l.Time, X: l.X}.FindStates(ctx, l.Progress)
	if err != nil {
		return nil, fmt.Errorf("dam: %w", err)
	}
	states := make([]LowState, len(solutions))
	for i, solution := range solutions {
		states[i] = LowState(solution)
	}
	return states, nil
}

func (l LowStorage) validate() error {
	switch {
	case len(l.X) == 0:
		return input.Errorf("X is empty, expected a field for each pattern, even if 0")
	case len(l.X) > maxLowPatterns:
		return input.TooLargef("X has %d fields, expected at most %d; Mixture takes more patterns", len(l.X), maxLowPatterns)
	}
	return checkSpaceTime(l.P, l.Time, l.X)
}

func checkSpaceTime(p int, t float64, x []float64) error {
	_, err := newModel(p, Distinct)
	if err := cmp.Or(err, input.Finite("Time", t), input.FiniteVector("X", x)); err != nil {
		return err
	}
	if size := max(math.Abs(t), kernel.MaxAbs(x)); size > maxCoordinate {
		return input.TooLargef("Time or X has the magnitude %v, expected at most %g; Mixture solves T = 0", size, maxCoordinate)
	}
	return nil
}
