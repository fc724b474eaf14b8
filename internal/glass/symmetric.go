package glass

import (
	"cmp"
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

const (
	// extremumTolerance is the relative error of s at an extremum, which leaves its square in T.
	extremumTolerance = 1e-9
	// logTolerance is the rounding error of ln T and ln s.
	logTolerance = 2e-16
)

// Symmetric holds the replica-symmetric solutions at all temperatures:
//
//	q = E tanh²(sz),   s² = g′(q)/(2T²).
//
// As s increases, T(s) decreases to a minimum, increases to a maximum and decreases to 0. For g = qᵖ the
// first piece is missing, and for p = 2, or a small p with repeated indices, there is only the last.
// Roots on the increasing piece are maxima of the pressure, and never selected.
type Symmetric struct {
	g                Covariance
	start            float64  // T(0).
	minimum, maximum extremum // Both have x = −Inf if T(s) is decreasing.
	err              error    // Of the search for the extrema. The methods return it.
}

// An extremum is an end of a monotonic piece of T(s).
type extremum struct{ x, t float64 } // x = ln s

// Symmetric locates the extrema of T(s), at the cost of about ten averages.
func (g Covariance) Symmetric() Symmetric {
	start := math.Inf(1)
	if !g.HasField() {
		start = g.instabilityTemperature()
	}
	r := Symmetric{g: g, start: start, minimum: extremum{math.Inf(-1), start}, maximum: extremum{math.Inf(-1), start}}
	if g.Exponent(1) == 1 {
		return r
	}
	var logT float64 // At the last point tried. T is flat there, so it is accurate to rounding.
	logSlope := roots.NoError(func(s float64) float64 {
		m := averageField(0, s)
		logT = g.logT(math.Log(s), m.Tanh2)
		return g.Exponent(m.Tanh2)*(3*m.Sech4-2*m.Sech2)/overlapPerVariance(s, m.Tanh2) - 1
	})
	maximum, found, err := findLastRoot(logSlope, g.Exponent(1)/2+0.2, extremumTolerance)
	if !found {
		r.err = err
		return r
	}
	r.maximum = extremum{math.Log(maximum), math.Exp(logT)}
	if g.minPower <= 2 {
		minimum, err := findRootOrEnd(logSlope, 0.1/g.Exponent(1), 0.99*maximum, extremumTolerance)
		r.minimum, r.err = extremum{math.Log(minimum), math.Exp(logT)}, err
	}
	return r
}

// Spinodal returns the highest temperature that has a root q > 0: +Inf if g has a field.
// It is valid only if the other methods return no error.
func (r Symmetric) Spinodal() float64 { return max(r.maximum.t, r.start) }

// Crossing returns the temperature below which the selected root has q > 0: +Inf if g has a field.
func (r Symmetric) Crossing() (float64, error) {
	if r.err != nil || r.maximum.t <= r.start {
		return r.start, r.err
	}
	excess := func(s float64) float64 { // Of the pressure over that of q = 0, divided by s.
		m := averageField(0, s)
		return (m.Log2Cosh-math.Ln2)/s - s*(1-r.g.legendreRatio(m.Tanh2))/2
	}
	s, err := findRootOrEnd(roots.NoError(excess), math.Exp(r.maximum.x), 2*(r.g.Exponent(1)+1), 0)
	return max(r.g.At(s).T, r.start), err
}

// Roots returns every solution at temperature t, by increasing q.
func (r Symmetric) Roots(t float64) ([]State, error) {
	states := make([]State, 0, 4)
	if !r.g.HasField() {
		states = append(states, r.g.Ergodic(t))
	}
	for _, piece := range [...]func(float64) (State, bool, error){r.findLower, r.findMiddle, r.findUpper} {
		state, found, err := piece(t)
		if err != nil {
			return nil, err
		}
		if found {
			states = append(states, state)
		}
	}
	return states, r.err
}

// Largest returns the root of largest q, and false if none has q > 0.
func (r Symmetric) Largest(t float64) (State, bool, error) {
	state, found, err := r.findUpper(t)
	if !found && err == nil {
		state, found, err = r.findLower(t)
	}
	return state, found, cmp.Or(r.err, err)
}

// Selected returns the root of minimum pressure, which is Guerra's bound on the true one.
func (r Symmetric) Selected(t float64) (State, error) {
	selected, hasCompetitor, lowerErr := r.findLower(t)
	if !hasCompetitor && t >= r.start {
		selected, hasCompetitor = r.g.Ergodic(t), true
	}
	glass, found, upperErr := r.findUpper(t)
	if found && (!hasCompetitor || glass.FreeEnergy > selected.FreeEnergy) {
		selected = glass
	}
	return selected, cmp.Or(r.err, lowerErr, upperErr)
}

// findUpper returns the root on the last decreasing piece of T(s).
func (r Symmetric) findUpper(t float64) (State, bool, error) {
	upperBound := r.g.fieldStd(1) / t
	switch {
	case upperBound > zeroTemperatureStd:
		return r.g.groundState(t), true, nil
	case math.IsInf(r.maximum.x, -1):
		return r.findOnFirstPiece(t, math.Log(upperBound))
	case t > r.maximum.t:
		return State{}, false, nil
	}
	return r.findState(t, r.maximum.x, math.Log(upperBound))
}

// findMiddle returns the root on the increasing piece of T(s).
func (r Symmetric) findMiddle(t float64) (State, bool, error) {
	if t <= r.minimum.t || t >= r.maximum.t {
		return State{}, false, nil
	}
	lowerBound := r.minimum.x
	if p := float64(r.g.minPower); p > 2 {
		lowerBound = (kernel.Ln(t) - math.Log(p/2)/2) / (p - 2) // As q ≤ s².
	}
	return r.findState(t, lowerBound, r.maximum.x)
}

// findLower returns the root on the first decreasing piece of T(s), if there are two.
func (r Symmetric) findLower(t float64) (State, bool, error) {
	if math.IsInf(r.minimum.x, -1) || t < r.minimum.t {
		return State{}, false, nil
	}
	return r.findOnFirstPiece(t, r.minimum.x)
}

// findOnFirstPiece returns the root on the decreasing piece of T(s) that starts at s = 0, given a bound on ln s.
func (r Symmetric) findOnFirstPiece(t, upperBound float64) (State, bool, error) {
	if r.g.HasField() {
		if math.IsInf(t, 1) {
			return r.g.Ergodic(t), true, nil
		}
		return r.findState(t, math.Log(r.g.fieldStd(0))-kernel.Ln(t), upperBound)
	}
	ratio := t / r.start
	if ratio >= 1 {
		return State{}, false, nil
	}
	return r.findState(t, math.Log((1-ratio)*(1+ratio)/2)/2, upperBound) // As q ≥ s² − 2s⁴.
}

// findState returns the state at temperature t that has ln s between a and b, and true unless there is an error.
func (r Symmetric) findState(t, a, b float64) (State, bool, error) {
	logT, depth := kernel.Ln(t), 0.0
	if a == r.maximum.x || b == r.maximum.x {
		depth = math.Log(r.maximum.t) - logT
	}
	x, err := findRootOrEnd(roots.NoError(func(x float64) float64 {
		// Differences below rounding count as none, so that the search ends where T is flat.
		gap := r.g.logT(x, averageField(0, math.Exp(x)).Tanh2) - logT
		switch {
		case math.Abs(gap) <= logTolerance:
			return 0
		case depth > 0:
			// Near the maximum the root is nearly double, but in the square root of the depth it is simple.
			return gap / (math.Sqrt(depth) + math.Sqrt(max(depth-gap, 0)))
		}
		return gap
	}), a, b, logTolerance)
	if err != nil {
		return State{}, false, err
	}
	s := math.Exp(x)
	state := r.g.symmetricState(t, s, averageField(0, s))
	state.Residual = state.Q * math.Abs(r.g.logT(x, state.Q)-logT) // In logarithms, as sT may underflow.
	return state, true, nil
}
