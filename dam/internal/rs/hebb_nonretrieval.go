package rs

import (
	"math"

	"github.com/assocmem/assocmem/internal/glass"
)

// computeLoad returns the load at which the memory at the temperature t is the spin glass at tGlass.
func (h *Hebb) computeLoad(t, tGlass float64) float64 {
	sqrtAlpha := h.noise.computeSqrtLoad(t, tGlass)
	return sqrtAlpha * sqrtAlpha / h.LoadFactor
}

func (h *Hebb) computeOnset(t float64) float64 { return h.computeLoad(t, h.spinGlass().Spinodal()) }

// IsBeyond reports whether alpha lies on the glassy side of a line at the given load. The line
// itself does, unless the transitions are continuous.
func (h *Hebb) IsBeyond(alpha, load float64) bool {
	return alpha > load || alpha == load && alpha > 0 && h.spinodal.m > 0
}

// GlassLoads implements [NonRetrieval].
func (h *Hebb) GlassLoads(t float64) (GlassLoads, error) {
	kauzmann, err := h.kauzmann()
	return GlassLoads{Onset: h.computeOnset(t), Kauzmann: h.computeLoad(t, kauzmann)}, err
}

// GlassTemperatures implements [NonRetrieval].
func (h *Hebb) GlassTemperatures(sqrtAlpha float64) (onset, kauzmann float64, err error) {
	onset, sqrtAlpha = math.Inf(1), sqrtAlpha*math.Sqrt(h.LoadFactor)
	if !h.Covariance.HasField() {
		onset = h.noise.computeTemperature(sqrtAlpha, h.spinGlass().Spinodal())
	}
	kauzmann, err = h.kauzmann()
	return onset, h.noise.computeTemperature(sqrtAlpha, kauzmann), err
}

// Glass implements [NonRetrieval].
func (h *Hebb) Glass(alpha, t float64) (State, error) {
	if onset := h.computeOnset(t); !h.IsBeyond(alpha, onset) {
		return State{}, newNoSolutionError("Alpha > %v", onset)
	}
	x, err := h.noise.solveGlass(h.spinGlass(), math.Sqrt(h.LoadFactor*alpha), t)
	if err != nil {
		return State{}, err
	}
	return h.describeNonRetrieval(alpha, t, x)
}

// Ergodic implements [NonRetrieval].
func (h *Hebb) Ergodic(alpha, t float64) (State, error) {
	if alpha > 0 {
		if err := h.noise.validateErgodic(t); err != nil {
			return State{}, err
		}
	}
	return h.describeNonRetrieval(alpha, t, Point{})
}

func (h *Hebb) describeNonRetrieval(alpha, t float64, x Point) (State, error) {
	s := h.Describe(h.LoadFactor*alpha, t, x)
	if !s.Trusted {
		return s, nil
	}
	kauzmann, err := h.kauzmann()
	s.Trusted = !h.IsBeyond(alpha, h.computeLoad(t, kauzmann))
	return s, err
}

// Competitor implements [NonRetrieval].
func (h *Hebb) Competitor(alpha, t float64) (_ float64, err error) {
	var x Point
	if h.IsBeyond(alpha, h.computeOnset(t)) {
		x, err = h.noise.solveCompetitor(h.spinGlass(), math.Sqrt(h.LoadFactor*alpha), t)
	}
	return h.Describe(h.LoadFactor*alpha, t, x).FreeEnergy, err
}

// findLargestOverlap returns the largest q of the spin glass, at a temperature that only rounding
// can put above its spinodal. At a continuous onset that is 0.
func findLargestOverlap(spinGlass glass.Symmetric, tGlass float64) (float64, error) {
	state, _, err := spinGlass.Largest(min(tGlass, spinGlass.Spinodal()))
	return state.Q, err
}
