package onestep

import (
	"math"

	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/numeric/continuation"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

const (
	freeEnergyRounding = 2e-15
	loadTolerance      = 1e-13 // relative
	// maxHopfieldShift bounds the ratio of the global lines with and without breaking for p = 2. It is 1.083 at T = 0.
	maxHopfieldShift = 1.2
	// minBrokenGlassOverlap is the q of Hopfield's glass below which breaking moves the global line by less than loadTolerance.
	minBrokenGlassOverlap = 0.01
)

// FindGlobalLoad returns the load up to which retrieval has a lower free energy than the state with
// m = 0. It takes the results of [Isotherm.FindCapacity].
func (iso *Isotherm) FindGlobalLoad(capacity float64, atCapacity State) (float64, error) {
	symmetricLoad, err := iso.hebb.Model().FindGlobalLoad(iso.symmetric)
	if err != nil || symmetricLoad == 0 {
		return 0, err
	}
	difference := func(alpha float64) (float64, error) {
		competitor, err := iso.solveCompetitor(alpha)
		state := atCapacity
		if err == nil && alpha < capacity {
			state, err = iso.Solve(alpha)
		}
		return competitor - state.FreeEnergy, err
	}
	// Breaking raises the free energy of the glass more than that of retrieval, so the load can only increase.
	bracket := roots.Bracket{A: symmetricLoad, B: capacity}
	if iso.hebb.P == 2 {
		bracket.B = maxHopfieldShift * symmetricLoad
	}
	bracket.FA, err = difference(bracket.A)
	if err != nil || bracket.FA <= freeEnergyRounding {
		return symmetricLoad, err
	}
	bracket.FB, err = difference(bracket.B)
	if err != nil {
		return 0, err
	}
	return bracket.FindRoot(difference, loadTolerance*bracket.B)
}

// solveCompetitor returns the free energy of the state with m = 0, at a load alpha > 0.
func (iso *Isotherm) solveCompetitor(alpha float64) (float64, error) {
	if iso.hebb.P == 2 {
		glass, err := iso.solveHopfieldGlass(alpha)
		return glass.FreeEnergy, err
	}
	sqrtAlpha := math.Sqrt(alpha)
	glass, err := iso.hebb.Covariance.OneStep(iso.field.t / sqrtAlpha)
	return sqrtAlpha * glass.FreeEnergy, err
}

// solveHopfieldGlass returns the glass of p = 2, at a load near the global line. Its onset is
// continuous, so unlike those of higher order it has q₀ > 0.
func (iso *Isotherm) solveHopfieldGlass(alpha float64) (State, error) {
	x, err := rs.SolveHopfieldGlass(math.Sqrt(alpha), iso.field.t)
	if err != nil {
		return State{}, err
	}
	if x.Q < minBrokenGlassOverlap {
		return iso.describeSymmetric(alpha, x), nil
	}
	// This guess at (s, σ, D) has the right powers of q near T = 1, and is close at all T.
	q2 := x.Q * x.Q
	guess := []float64{math.Log((0.58 + 0.27*q2) * x.Sigma), math.Log((0.82 - 0.27*q2) * x.Sigma), math.Log(0.3 * q2 * (1 + q2*q2))}
	tracker, err := continuation.NewFoldTracker(func(dst, x []float64, _ float64) { iso.setNoiseResiduals(dst, iso.evaluate(alpha, 0, x)) }, guess, 0)
	if err != nil {
		return State{}, err
	}
	return iso.describe(iso.evaluate(alpha, 0, tracker.X)), nil
}
