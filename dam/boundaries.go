package dam

import (
	"cmp"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/dam/internal/rs"
)

// Boundaries asks where the phase lines of a [Memory] cross one temperature.
type Boundaries struct {
	P       int     // Order of the interaction, from 2 to 1000.
	T       float64 // Temperature, T ≥ 0.
	Indices Indices
	Rule    Rule // Nil means the Hebb rule.
}

// Loads holds the load α on each phase line. The first three bound the retrieval state from
// above, and are 0 if no α > 0 qualifies. The next two bound the glass from below. They are 0 if all
// do and, with some rules, +Inf if none does.
type Loads struct {
	// Retrieval is the capacity, or spinodal: the largest load that has a retrieval state.
	Retrieval float64

	// Global is the load up to which retrieval has a lower free energy than the replica-symmetric
	// state with m = 0. For p ≥ 3 that state's free energy is underestimated below the Kauzmann line, and Global is too low.
	Global float64

	// AT is the load up to which retrieval is stable against replica symmetry breaking: the
	// de Almeida–Thouless line at low T, and the capacity above the point where the two meet.
	AT float64

	// Glass is the load above which the [Glass] branch exists, the paper's spin-glass line.
	Glass float64

	// Kauzmann is the load above which the state with m = 0 is frozen in equilibrium. With distinct indices
	// it lies below Glass for p ≥ 3. Where the glass sets in continuously, as for p = 2, it is the
	// load at which that state's replicon vanishes.
	Kauzmann float64

	// FirstSpinodal is 0 unless retrieval jumps to a lower m > 0 as the load increases, as it does
	// for few [Examples] of low quality. It is then the load of the first jump.
	FirstSpinodal float64

	// GlassEnd is 0 unless the [Glass] branch ends again as the load increases, as it does for
	// [Dreaming] and [PseudoInverse]. It is then the load at which it ends.
	GlassEnd float64
}

// Solve finds each line as a root, to about 1e-14 times the capacity at T = 0, or 1e-11 with a rule.
func (b Boundaries) Solve() (Loads, error) {
	model, err := newRuleModel(b.P, b.Indices, b.Rule)
	if err := cmp.Or(err, input.AtLeast("T", b.T, 0)); err != nil {
		return Loads{}, err
	}
	t := math.Abs(b.T) // Never −0.
	retrieval, errRetrieval := model.CrossAll(t, rs.Model.FindCapacity, rs.Model.FindGlobalLoad, rs.Model.FindATLoad, rs.Model.FindFirstSpinodal)
	glass, errGlass := model.GlassLoads(t)
	if err := cmp.Or(errRetrieval, errGlass); err != nil {
		return Loads{}, fmt.Errorf("dam: phase lines at P = %d, T = %v: %w", b.P, t, err)
	}
	return Loads{
		Retrieval: retrieval[0], Global: retrieval[1], AT: retrieval[2], FirstSpinodal: retrieval[3],
		Glass: glass.Onset, Kauzmann: glass.Kauzmann, GlassEnd: glass.End,
	}, nil
}
