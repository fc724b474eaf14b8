package dam

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/onestep"
	"github.com/assocmem/assocmem/dam/internal/rs"
)

// OneStepBoundaries asks where the phase lines of [OneStep], with the optimal θ, cross one temperature.
type OneStepBoundaries struct {
	P int     // Order of the interaction, from 2 to 1000.
	T float64 // Temperature, T ≥ 0.
}

// OneStepLoads holds the load α on each phase line. Each is 0 if no α > 0 qualifies.
type OneStepLoads struct {
	// Retrieval is the capacity. It is [Loads.Retrieval] above the temperature at which the AT line
	// meets that, and larger below, where it removes most of the re-entrance of the symmetric line.
	Retrieval float64

	// Global is the load up to which retrieval has a lower free energy than the state with m = 0,
	// both with one step of breaking. For p ≥ 3 and a low T it is far above [Loads.Global].
	Global float64

	// Last is the retrieval state at the capacity. Its overlaps are right to about 1e-8.
	Last OneStepState
}

// Solve finds both loads to about 1e-12.
func (b OneStepBoundaries) Solve() (OneStepLoads, error) {
	hebb, err := newModel(b.P, Distinct)
	if err := cmp.Or(err, input.AtLeast("T", b.T, 0)); err != nil {
		return OneStepLoads{}, err
	}
	b.T = math.Abs(b.T) // Never −0.
	loads, err := findOneStepLoads(hebb, b.T)
	if err != nil {
		return OneStepLoads{}, fmt.Errorf("dam: 1RSB phase lines at P = %d, T = %v: %w", b.P, b.T, err)
	}
	return loads, nil
}

func findOneStepLoads(hebb *rs.Hebb, t float64) (OneStepLoads, error) {
	isotherm, err := onestep.NewIsotherm(hebb, t, 0)
	if errors.Is(err, assocmem.ErrNoSolution) {
		return OneStepLoads{}, nil
	}
	if err != nil {
		return OneStepLoads{}, err
	}
	capacity, atCapacity, err := isotherm.FindCapacity()
	if err != nil {
		return OneStepLoads{}, err
	}
	global, err := isotherm.FindGlobalLoad(capacity, atCapacity)
	return OneStepLoads{capacity, global, OneStepState(atCapacity)}, err
}
