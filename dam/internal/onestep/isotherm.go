// Package onestep solves the Hebb memory with distinct indices and one step of replica symmetry breaking.
//
// Its nested averages keep their relative accuracy however weak the breaking is, and its equations
// have the symmetric solution divided out. Unlike the minimisation of internal/parisi, it therefore
// has twelve digits next to the de Almeida–Thouless (AT) line and up to p = 1000, and can fix θ.
package onestep

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/numeric/continuation"
)

// State has the fields of dam.OneStepState, which documents them.
type State struct {
	M, Q0, Q1, Response, Theta, Tilt                 float64
	Broken                                           bool
	Pressure, FreeEnergy, Energy, Replicon, Residual float64
}

const (
	// A symmetric state counts as stable if its replicon is above −repliconTolerance, which is its
	// rounding error next to the capacity, or if the variance of the breaking would underflow.
	repliconTolerance = 1e-9
	minInnerVariance  = 1e-200
)

// An Isotherm is the retrieval branch at one temperature. It is not safe for concurrent use.
type Isotherm struct {
	hebb      *rs.Hebb
	symmetric *rs.HebbIsotherm
	equations
}

// NewIsotherm returns the branch at the temperature t for a fixed tilt θ/T, or for the optimal one if
// tilt is 0. If there is no retrieval at t, the error wraps [assocmem.ErrNoSolution].
func NewIsotherm(hebb *rs.Hebb, t, tilt float64) (*Isotherm, error) {
	symmetric, err := hebb.NewIsotherm(t, rs.Fold{})
	if err != nil {
		return nil, err
	}
	return &Isotherm{hebb, symmetric, equations{p: float64(hebb.P), fixedTilt: tilt, field: nestedField{t: t}}}, nil
}

// startBranch returns the symmetric state at a load that has one and, unless that is stable, the
// point of the broken branch with the same ratio of noise to signal.
func (iso *Isotherm) startBranch(alpha float64) (rs.Point, *continuation.FoldTracker, error) {
	x, err := iso.symmetric.SolvePoint(alpha)
	if err != nil {
		return x, nil, err
	}
	deficit := iso.hebb.RepliconDeficit(alpha, iso.field.t, x)
	if deficit <= iso.field.t*(1+repliconTolerance) || deficit*min(deficit, 1/iso.fixedTilt) < minInnerVariance {
		return x, nil, nil
	}
	// σ² grows as the replicon does near the AT line, where θ ≈ ½, and Dσ ≈ ½ far below it.
	guess := []float64{math.Log(alpha), math.Log(x.Sigma), (math.Log(deficit) + math.Log(deficit-iso.field.t)) / 2}
	if iso.fixedTilt == 0 {
		guess = append(guess, math.Log(0.6/deficit))
	} else { // At a large D, Dσ² is constant.
		guess[2] -= math.Log1p(iso.fixedTilt*deficit) / 2
	}
	tracker, err := continuation.NewFoldTracker(iso.setRetrievalResiduals, guess, math.Log(x.Sigma/rs.Signal(iso.hebb.P, x.M)))
	return x, tracker, err
}

// Solve returns the state at a load. Above the capacity the error wraps [assocmem.ErrNoSolution].
func (iso *Isotherm) Solve(alpha float64) (State, error) {
	x, tracker, err := iso.startBranch(min(alpha, iso.symmetric.End()))
	found := alpha <= iso.symmetric.End()
	if tracker != nil {
		found, err = tracker.SolveAtHeight(math.Log(alpha))
	}
	switch {
	case err != nil:
		return State{}, err
	case !found:
		return State{}, fmt.Errorf("the load exceeds the capacity, which OneStepBoundaries gives for the optimal θ: %w", assocmem.ErrNoSolution)
	case tracker == nil:
		return iso.describeSymmetric(alpha, x), nil
	}
	tracker.X[0] = math.Log(alpha)
	return iso.describe(iso.evaluateRetrieval(tracker.X, tracker.W)), nil
}

// FindCapacity returns the maximum load, and the state there.
func (iso *Isotherm) FindCapacity() (float64, State, error) {
	symmetricCapacity := iso.symmetric.End()
	x, tracker, err := iso.startBranch(symmetricCapacity)
	switch {
	case err != nil:
		return 0, State{}, err
	case tracker == nil:
		return symmetricCapacity, iso.describeSymmetric(symmetricCapacity, x), nil
	}
	if err := tracker.FindMaximum(); err != nil {
		return 0, State{}, err
	}
	return max(symmetricCapacity, math.Exp(tracker.X[0])), iso.describe(iso.evaluateRetrieval(tracker.X, tracker.W)), nil
}

// describeSymmetric returns a replica-symmetric solution as a State.
func (iso *Isotherm) describeSymmetric(alpha float64, x rs.Point) State {
	s := iso.hebb.Describe(alpha, iso.field.t, x)
	return State{
		M: s.M, Q0: s.Q, Q1: s.Q, Response: rs.AverageField(rs.Signal(iso.hebb.P, x.M), x.Sigma, iso.field.t).Response,
		Pressure: s.Pressure, FreeEnergy: s.FreeEnergy, Energy: s.Energy, Replicon: s.Replicon, Residual: s.Residual,
	}
}
