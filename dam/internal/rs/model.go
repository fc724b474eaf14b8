// Package rs solves the replica-symmetric equations of an associative memory at high storage.
//
// A [Model] supplies the retrieval branch and the states with m = 0, and the phase lines follow from
// those. [Hebb] implements both for the Hebb rule, with full accuracy over the whole range of float64.
// [NewModel] does so for the terms of any learning rule, by continuation.
//
// Loads and temperatures are finite and not negative; callers check that.
package rs

import (
	"fmt"

	"github.com/assocmem/assocmem"
)

// A Model is a memory at any load and temperature.
type Model struct {
	Retrieval
	NonRetrieval
}

// Retrieval gives the states with m > 0.
type Retrieval interface {
	// ZeroLoadSpinodal returns the point at α = 0 at which retrieval ends on heating.
	ZeroLoadSpinodal() (Spinodal, error)

	// Isotherm returns the branch at the temperature t. If there is none, the error wraps
	// [assocmem.ErrNoSolution]. A guess other than the zero Fold permits an error of 1e-12 in the capacity.
	Isotherm(t float64, guess Fold) (Isotherm, error)
}

// NonRetrieval gives the states with m = 0. For one that does not exist, the error wraps [assocmem.ErrNoSolution].
type NonRetrieval interface {
	Glass(alpha, t float64) (State, error) // That of the largest q.
	Ergodic(alpha, t float64) (State, error)

	// Competitor returns the free energy that retrieval must undercut to be globally stable.
	Competitor(alpha, t float64) (float64, error)

	// GlassLoads returns where the glass lines cross the temperature t.
	GlassLoads(t float64) (GlassLoads, error)

	// GlassTemperatures returns where they cross the load sqrtAlpha². An onset of +Inf means that q > 0 at every T.
	GlassTemperatures(sqrtAlpha float64) (onset, kauzmann float64, err error)
}

// GlassLoads holds the loads at which the glass branch starts, at which the state with m = 0
// freezes, and at which the branch ends. End is 0 if it does not end.
type GlassLoads struct{ Onset, Kauzmann, End float64 }

// A Spinodal is the end of retrieval at α = 0.
type Spinodal struct {
	T          float64
	Continuous bool // Whether m vanishes there. The capacity then vanishes quadratically in T, and otherwise linearly.
}

// A Fold is the overlap and the variance of the local field at the capacity.
type Fold struct{ M, Variance float64 }

// Overlaps holds the order parameters of a solution.
type Overlaps struct{ M, Q float64 }

// A Curve holds one solution for each value, from 0 to End, of the load or of the temperature.
type Curve interface {
	End() float64
	Fold() Fold // The zero Fold, if the curve makes no use of guesses.

	// Solve returns the overlaps at x, to about 1e-12 or better.
	Solve(x float64) (Overlaps, error)

	// Refine returns them to about 1e-11. A guess other than the zero value is within 1e-3.
	Refine(x float64, guess Overlaps) (Overlaps, error)
}

// An Isotherm is the retrieval branch at one temperature, as a function of the load. Its End is the capacity.
type Isotherm interface {
	Curve
	Temperature() float64
	State(alpha float64) (State, error)

	// FirstSpinodal returns the first maximum of the load along the branch, or 0 if that is the capacity.
	FirstSpinodal() float64

	// ScanLoads returns increasing loads up to the capacity, between any two consecutive ones of
	// which a phase line is crossed at most once.
	ScanLoads() []float64
}

// State has the fields of dam.State, which documents them.
type State struct {
	M, Q, Conjugate                       float64
	Pressure, FreeEnergy, Energy, Entropy float64
	Replicon                              float64
	Trusted                               bool
	Residual                              float64
}

// complete derives the pressure and the stability from the other fields.
func (s State) complete(t float64) State {
	s.Pressure = -s.FreeEnergy / t
	if s.Energy == 0 {
		s.Pressure = s.Entropy
	}
	s.Trusted = s.Replicon >= 0
	return s
}

// Retrieve returns the retrieval state.
func (m Model) Retrieve(alpha, t float64) (State, error) {
	isotherm, err := m.Isotherm(t, Fold{})
	if err != nil {
		return State{}, err
	}
	if alpha > isotherm.End() {
		return State{}, newNoSolutionError("Alpha ≤ %v", isotherm.End())
	}
	return isotherm.State(alpha)
}

// newNoSolutionError formats the condition under which the state would exist.
func newNoSolutionError(format string, args ...any) error {
	return fmt.Errorf("it needs %s: %w", fmt.Sprintf(format, args...), assocmem.ErrNoSolution)
}

// divideOrZero returns x/y, and 0 if x is 0 even when y is.
func divideOrZero(x, y float64) float64 {
	if x == 0 {
		return 0
	}
	return x / y
}
