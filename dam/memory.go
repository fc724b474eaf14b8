package dam

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/rs"
)

// A Branch is a kind of solution, or the phase that is named after it.
type Branch int

const (
	// Retrieval has m > 0. It is the state of a network that starts on a pattern: the
	// continuation of that pattern from α = 0.
	Retrieval Branch = iota

	// Glass has m = 0 and q > 0. Of several such solutions it is that of largest q.
	Glass

	// Ergodic has m = q = 0.
	Ergodic
)

// String returns "retrieval", "glass" or "ergodic".
func (b Branch) String() string { return nameOf(b, "retrieval", "glass", "ergodic") }

// Memory is a dense associative memory of order p that stores random patterns at the load α,
// as N → ∞ and under replica symmetry. Its weight is exp(−H/T), where a recalled pattern adds
// −N mᵖ/2 to H, so T is 1/β′ of the paper. With z standard normal, its overlaps solve eq. (89):
//
//	m = E tanh X,    q = E tanh² X,    X = [(p/2) mᵖ⁻¹ + σz]/T,
//
//	σ² = α g′(q)/2                       for p ≥ 3,
//	σ² = α q/(1 − C)²,  C = (1 − q)/T    for p = 2.
//
// With distinct indices g(q) = qᵖ. With repeated ones
//
//	g(q) = Σ_{0≤k<p/2} p! q^(p−2k) / ((p−2k)! k!² 4ᵏ).
//
// With a [Rule] the equations are those of [Theory].
type Memory struct {
	P       int     // Order of the interaction, from 2 to 1000.
	Alpha   float64 // Load α = p! K/(2Nᵖ⁻¹) ≥ 0; see [Network].
	T       float64 // Temperature, T ≥ 0.
	Branch  Branch
	Indices Indices
	Rule    Rule // Nil means the Hebb rule.
}

// Solve returns the state on the chosen branch. If that branch does not exist here, the error
// wraps [assocmem.ErrNoSolution]; [Boundaries] gives the loads at which it does. The ergodic state
// exists everywhere, with two exceptions when α > 0: p = 2 at T ≤ 1, and odd p with repeated indices.
// With a rule it also needs 1/T in the domain of the kernel, and no constraint to a nonzero activity.
//
// The overlaps are right to about 1e-14/√δ, where δ is the distance in α from the end of their branch.
// With a rule that is 1e-12/√δ. At α = 0 a rule's retrieval state is the limit from α > 0.
func (m Memory) Solve() (State, error) {
	model, err := newRuleModel(m.P, m.Indices, m.Rule)
	if err := cmp.Or(err, input.AtLeast("Alpha", m.Alpha, 0), input.AtLeast("T", m.T, 0)); err != nil {
		return State{}, err
	}
	m.Alpha, m.T = math.Abs(m.Alpha), math.Abs(m.T) // Never −0.
	return m.solve(model)
}

func (m Memory) solve(model rs.Model) (State, error) {
	solvers := [...]func(rs.Model, float64, float64) (rs.State, error){Retrieval: rs.Model.Retrieve, Glass: rs.Model.Glass, Ergodic: rs.Model.Ergodic}
	if m.Branch < 0 || int(m.Branch) >= len(solvers) {
		return State{}, input.Errorf("Branch is %d, expected Retrieval, Glass or Ergodic", m.Branch)
	}
	state, err := solvers[m.Branch](model, m.Alpha, m.T)
	switch {
	case errors.Is(err, assocmem.ErrNoSolution):
		return State{}, fmt.Errorf("dam: no %v state at P = %d, Alpha = %v, T = %v; %w", m.Branch, m.P, m.Alpha, m.T, err)
	case err != nil:
		return State{}, fmt.Errorf("dam: %v state at P = %d, Alpha = %v, T = %v: %w", m.Branch, m.P, m.Alpha, m.T, err)
	}
	return State(state), nil
}
