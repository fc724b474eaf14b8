package rs

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/assocmem/assocmem"
)

const (
	maxZeroLoadIterations = 200   // Near the spinodal each removes only a third of the error.
	spinodalTol           = 1e-12 // Relative, in T.

	// minZeroLoadSignal is the fraction of the largest signal below which the state counts as m = 0.
	minZeroLoadSignal = 1e-7
)

// A zeroLoadState is the retrieval state at α = 0.
type zeroLoadState struct {
	point r3.Vec
	theta float64
	slope float64 // Of the equation for u. It vanishes at the spinodal.
}

// solveZeroLoad returns the solution with the largest u at α = 0, by Newton's method from above.
// The equation for u is convex there, so a slope that is not positive shows that there is no solution.
func (r *rule) solveZeroLoad(t float64) (_ zeroLoadState, found bool, _ error) {
	if t >= r.boundSpinodal() {
		return zeroLoadState{}, false, nil
	}
	var a averages
	var meanEntry, meanMagnitude float64
	for _, c := range r.Classes {
		meanEntry += c.Entry / float64(len(r.Classes))
		meanMagnitude += c.Weight * math.Abs(c.Entry)
	}
	maxU := r.zeroLoadSignal * Signal(r.p, meanMagnitude)
	u, v := maxU, r.Noise
	if math.IsInf(r.Stiffness, 1) {
		a.theta.value = -u * meanEntry // Between the classes, where the tails balance.
	}
	for range maxZeroLoadIterations {
		r.average(&a, r.Classes, u, v, t)
		// Constant noise requires p = 2, so v = Noise·q.
		pivot := 1 + r.Noise*t*a.response.byV
		dv, dvByU := (r.Noise*a.q-v)/pivot, -r.Noise*t*a.response.byU/pivot
		if math.Abs(dv) > exactTol*v {
			v = max(v+dv, v/10)
			continue
		}
		signal := r.zeroLoadSignal * Signal(r.p, a.n.value)
		signalByN := float64(r.p-1) * signal / a.n.value
		residual, slope := u-signal-signalByN*a.n.byV*dv, 1-signalByN*(a.n.byU+a.n.byV*dvByU)
		du := -residual / slope
		if !(slope > 0 && u+du > minZeroLoadSignal*maxU) {
			return zeroLoadState{}, false, nil
		}
		if math.Abs(residual) <= roundoffFactor*float64(r.p)*r.maxEntry*u {
			du = 0
		}
		u, v = u+du, max(v+dv+dvByU*du, v/10)
		if math.Abs(du) <= exactTol*slope*u {
			return zeroLoadState{r3.Vec{Y: u, Z: v}, a.theta.value, slope}, true, nil
		}
	}
	return zeroLoadState{}, false, fmt.Errorf("state at Alpha = 0, T = %v after %d iterations: %w", t, maxZeroLoadIterations, assocmem.ErrNotConverged)
}

// ZeroLoadSpinodal implements [Retrieval].
func (r *rule) ZeroLoadSpinodal() (Spinodal, error) { return r.spinodal() }

// hasConstraintField reports whether θ is nonzero at m = 0.
func (r *rule) hasConstraintField() bool { return r.Stiffness > 0 && r.Mean != 0 }

// isContinuous reports whether the symmetry m → −m holds at p = 2, so that m vanishes continuously at T = a.
func (r *rule) isContinuous() bool { return r.Kernel != nil && !r.hasConstraintField() }

// boundSpinodal returns a temperature at which there is no retrieval, as n ≤ min(1, u/T).
func (r *rule) boundSpinodal() float64 { return r.zeroLoadSignal * float64(r.p) / 2 }

// findSpinodal bisects on the existence of the state at α = 0.
func (r *rule) findSpinodal() (Spinodal, error) {
	if r.isContinuous() {
		return Spinodal{T: r.zeroLoadSignal, Continuous: true}, nil
	}
	low, high := 0.0, r.boundSpinodal()
	for high-low > spinodalTol*high && high > minVariance {
		middle := (low + high) / 2
		_, found, err := r.solveZeroLoad(middle)
		switch {
		case err != nil:
			return Spinodal{}, err
		case found:
			low = middle
		default:
			high = middle
		}
	}
	return Spinodal{T: high}, nil
}
