package rs

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

const (
	loadTol = 1e-15 // On a phase line, relative to the capacity.

	// Above this fraction of a continuous transition's temperature, rounding exceeds the difference of the
	// free energies. The global line is by then a fixed fraction of the capacity, to five digits.
	nearlyCritical = 1 - 1e-5

	// The searches over T cover these fractions of the spinodal's temperature, in this many intervals.
	minSearchTemperature, maxSearchTemperature, searchIntervalCount = 1e-4, 0.99, 8

	// The capacity is stationary at its maximum, so a central difference with this relative step
	// and a root to this tolerance give it to rounding.
	peakStep, peakTol = 1e-5, 1e-9

	atEndTol = 1e-9 // The state at the capacity has half the digits, so its replicon determines T no better.
)

// A Line returns the load at which a phase line crosses an isotherm.
type Line func(Model, Isotherm) (float64, error)

// CrossAll returns the loads on the given lines at the temperature t, which are 0 if retrieval does not exist there.
func (m Model) CrossAll(t float64, lines ...Line) ([]float64, error) {
	loads := make([]float64, len(lines))
	isotherm, err := m.Isotherm(t, Fold{})
	if errors.Is(err, assocmem.ErrNoSolution) {
		return loads, nil
	}
	for i := 0; i < len(lines) && err == nil; i++ {
		loads[i], err = lines[i](m, isotherm)
	}
	return loads, err
}

// Cross is [Model.CrossAll] for one line.
func (m Model) Cross(t float64, line Line) (float64, error) {
	loads, err := m.CrossAll(t, line)
	return loads[0], err
}

// FindCapacity is the [Line] at which retrieval ends.
func (Model) FindCapacity(isotherm Isotherm) (float64, error) { return isotherm.End(), nil }

// FindFirstSpinodal is the [Line] at which retrieval jumps to a lower overlap.
func (Model) FindFirstSpinodal(isotherm Isotherm) (float64, error) {
	return isotherm.FirstSpinodal(), nil
}

// FindGlobalLoad is the [Line] up to which retrieval has a lower free energy than its competitor.
func (m Model) FindGlobalLoad(isotherm Isotherm) (float64, error) {
	spinodal, err := m.ZeroLoadSpinodal()
	if err != nil {
		return 0, err
	}
	if t := nearlyCritical * spinodal.T; spinodal.Continuous && isotherm.Temperature() > t {
		loads, err := m.CrossAll(t, Model.FindGlobalLoad, Model.FindCapacity)
		return divideOrZero(loads[0], loads[1]) * isotherm.End(), err
	}
	return findFirstRoot(isotherm, func(alpha float64) (float64, error) { return m.computeFreeEnergyGap(isotherm, alpha) })
}

// computeFreeEnergyGap is positive where retrieval is globally stable.
func (m Model) computeFreeEnergyGap(isotherm Isotherm, alpha float64) (float64, error) {
	state, err := isotherm.State(alpha)
	if err != nil {
		return 0, err
	}
	competitor, err := m.Competitor(alpha, isotherm.Temperature())
	return competitor - state.FreeEnergy, err
}

// FindATLoad is the [Line] up to which the replicon of retrieval is positive.
func (Model) FindATLoad(isotherm Isotherm) (float64, error) {
	if isotherm.Temperature() == 0 { // The replicon is −Inf at every load above 0, or at none.
		replicon, err := compressReplicon(isotherm, isotherm.End())
		if replicon < 0 {
			return 0, err
		}
		return isotherm.End(), err
	}
	return findFirstRoot(isotherm, func(alpha float64) (float64, error) { return compressReplicon(isotherm, alpha) })
}

// compressReplicon keeps the sign of the replicon, which decreases like −exp(−1/α)/T, and makes it fit for a root finder.
func compressReplicon(isotherm Isotherm, alpha float64) (float64, error) {
	state, err := isotherm.State(alpha)
	return math.Asinh(max(state.Replicon, -math.MaxFloat64)), err
}

// findFirstRoot returns the load up to which f is positive.
func findFirstRoot(isotherm Isotherm, f roots.Func) (float64, error) {
	loads := isotherm.ScanLoads()
	first, err := f(loads[0])
	if err != nil || first <= 0 {
		return 0, err
	}
	bracket, found, err := roots.ExpandBracket(f, loads[0], first, slices.Values(loads[1:]))
	if err != nil || !found {
		return isotherm.End(), err
	}
	return bracket.FindRoot(f, loadTol*isotherm.End())
}

// FindATEnd returns the point at which the AT line meets the capacity.
func (m Model) FindATEnd(spinodal Spinodal) (alpha, t float64, err error) {
	return m.findOnCapacity(spinodal, atEndTol*spinodal.T, func(t float64) (float64, error) {
		return m.Cross(t, func(_ Model, isotherm Isotherm) (float64, error) {
			replicon, err := compressReplicon(isotherm, isotherm.End())
			return -replicon, err
		})
	})
}

// FindMaxCapacity returns the point of the largest capacity.
func (m Model) FindMaxCapacity(spinodal Spinodal) (alpha, t float64, err error) {
	return m.findOnCapacity(spinodal, peakTol*spinodal.T, func(t float64) (float64, error) {
		below, errBelow := m.Cross(t-peakStep*spinodal.T, Model.FindCapacity)
		above, errAbove := m.Cross(t+peakStep*spinodal.T, Model.FindCapacity)
		return divideOrZero(above-below, above+below), cmp.Or(errBelow, errAbove)
	})
}

// findOnCapacity returns the point of the capacity line at the temperature of [findEndOfPositive].
func (m Model) findOnCapacity(spinodal Spinodal, tol float64, f roots.Func) (alpha, t float64, err error) {
	t, err = findEndOfPositive(spinodal.T, tol, f)
	if err == nil {
		alpha, err = m.Cross(t, Model.FindCapacity)
	}
	return alpha, t, err
}

// findEndOfPositive returns the temperature up to which f is positive, from 0 to maxT. Where f is 0
// there is no retrieval: such temperatures are skipped at the start, and count as negative later.
func findEndOfPositive(maxT, tol float64, f roots.Func) (float64, error) {
	signed := func(t float64) (float64, error) {
		y, err := f(t)
		return cmp.Or(y, -numeric.Epsilon), err
	}
	var last roots.Bracket // Its A is the last temperature at which f was positive.
	for k := range searchIntervalCount + 1 {
		t := maxT * min(max(float64(k)/searchIntervalCount, minSearchTemperature), maxSearchTemperature)
		y, err := f(t)
		switch {
		case err != nil:
			return 0, err
		case y > 0:
			last.A, last.FA = t, y
		case last.FA > 0:
			last.B, last.FB = t, cmp.Or(y, -numeric.Epsilon)
			return last.FindRoot(signed, tol)
		case y < 0:
			return 0, nil
		}
	}
	if last.FA > 0 {
		return maxT, nil
	}
	return 0, nil
}

// FindGlobalEnd returns the temperature at α = 0 above which retrieval is only metastable.
func (m Model) FindGlobalEnd(spinodal Spinodal) (float64, error) {
	if spinodal.Continuous {
		return spinodal.T, nil
	}
	gap := func(t float64) (float64, error) {
		isotherm, err := m.Isotherm(t, Fold{})
		if errors.Is(err, assocmem.ErrNoSolution) {
			return -1, nil
		}
		if err != nil {
			return 0, err
		}
		return m.computeFreeEnergyGap(isotherm, isotherm.ScanLoads()[0])
	}
	bracket, err := roots.NewBracket(gap, 0, spinodal.T)
	if err != nil || !bracket.HasRoot() {
		return spinodal.T, err
	}
	return bracket.FindRoot(gap, 0)
}
