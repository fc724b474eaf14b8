package rs

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// The retrieval branch is solved for m and the variance v of the local field:
//
//	m = E tanh[((p/2) mᵖ⁻¹ + z√v)/T],    v = α·noise.
//
// The first equation does not involve α. At one temperature it is a curve that starts at v = 0,
// and along which m decreases while α = v/noise increases to its first maximum, the fold.

const (
	maxIterations = 30    // Several times what any search along an isotherm needs.
	mRoundoff     = 1e-15 // The relative rounding error of m.

	// A search stops after a relative step of one of these, which leaves an error of about its square.
	exactTol, guessedFoldTol, refineTol = 1e-8, 1e-6, 5e-6

	// While the fold is far, the first equation is solved to this multiple of the squared relative step.
	inexactStepFactor = 0.05
)

// An iterate holds both equations and their derivatives at one (m, v).
type iterate struct {
	m, v, q                  float64
	residual                 float64 // E tanh X − m.
	roundoff                 float64 // The rounding error of the residual.
	residualByM, residualByV float64
	noise                    float64
	logNoiseByM, logNoiseByV float64
	qByM, qByV               float64
}

func (h *Hebb) evaluate(m, v, t float64) iterate {
	a := Signal(h.P, m)
	e := AverageField(a, math.Sqrt(v), t)
	signalByM := float64(h.P-1) * a / m
	responseByM, residual, roundoff := 2*e.MByV*signalByM, e.M-m, mRoundoff*m
	if m < maxWeakField*t {
		residual, roundoff = h.noise.refineResidual(m, v, t, residual)
	}
	noise, logNoiseByResponse, residualByM := h.noise.linearize(e.Q, e.Response, e.Response*signalByM-1, t)
	return iterate{
		m: m, v: v, q: e.Q, residual: residual, roundoff: roundoff, residualByM: residualByM, residualByV: e.MByV,
		noise: noise, logNoiseByM: logNoiseByResponse * responseByM, logNoiseByV: logNoiseByResponse * e.ResponseByV,
		qByM: -t * responseByM, qByV: -t * e.ResponseByV,
	}
}

// determinant is that of the two equations' Jacobian, at the load that makes v a solution.
// It is negative on the retrieval branch, and 0 at the fold.
func (x *iterate) determinant() float64 {
	return x.residualByM*(1-x.v*x.logNoiseByV) + x.residualByV*x.v*x.logNoiseByM
}

// A HebbIsotherm is the [Isotherm] of [Hebb].
type HebbIsotherm struct {
	hebb           *Hebb
	t              float64
	zeroLoad, fold iterate
	capacity       float64
	foldWidth      float64 // Near the fold, m = fold.m + foldWidth·√(1 − α/capacity).
}

// Isotherm implements [Retrieval].
func (h *Hebb) Isotherm(t float64, guess Fold) (Isotherm, error) { return h.NewIsotherm(t, guess) }

// NewIsotherm is [Hebb.Isotherm] with a concrete result.
func (h *Hebb) NewIsotherm(t float64, guess Fold) (*HebbIsotherm, error) {
	if t >= h.spinodal.t {
		return nil, newNoSolutionError("T < %v", h.spinodal.t)
	}
	m, foldStart, err := h.noise.solveZeroLoad(h.spinodal, t)
	if err != nil {
		return nil, err
	}
	iso := &HebbIsotherm{hebb: h, t: t, zeroLoad: h.evaluate(m, 0, t)}
	if guess != (Fold{}) {
		err := iso.findFold(guess.M, guess.Variance, guessedFoldTol)
		if err == nil && math.Abs(iso.fold.m-guess.M) < (m-guess.M)/10 { // Otherwise it may be another fold.
			return iso, nil
		}
	}
	return iso, iso.findFold(foldStart, h.estimateVariance(foldStart, t), exactTol)
}

// findOverlapAbove returns the root of f between minimum and 1, or minimum if rounding has merged the two.
func findOverlapAbove(minimum float64, f func(m float64) float64) (float64, error) {
	bracket := roots.Bracket{A: minimum, B: 1, FA: f(minimum), FB: f(1)}
	if !bracket.HasRoot() {
		return minimum, nil
	}
	return roots.FindBracketed(f, minimum, 1, bracket.FA, bracket.FB, 0)
}

// estimateVariance estimates the v that gives the overlap m, by treating thermal noise as Gaussian.
func (h *Hebb) estimateVariance(m, t float64) float64 {
	a := Signal(h.P, m)
	total, thermal := a/math.Erfinv(m), a/math.Erfinv(math.Tanh(a/t))
	return max(0, total*total-thermal*thermal) / 2
}

// findFold searches from (m, v) to a relative error of tol, which leaves about tol² in the capacity.
// The determinant is nearly linear in m, so the secant method needs no bracket.
func (iso *HebbIsotherm) findFold(m, v, tol float64) error {
	previous := iso.zeroLoad
	for range maxIterations {
		depth := iso.zeroLoad.m - m
		if depth <= mRoundoff*m { // Within rounding of the spinodal, the branch is one point.
			iso.fold, iso.capacity = iso.zeroLoad, 0
			return nil
		}
		lastStep := (m - previous.m) / depth
		x := iso.hebb.evaluate(m, v, iso.t)
		var slope, step float64
		converged := true
		// The second pass confirms that the error in v is not what made the step small.
		for _, varianceTol := range [...]float64{max(tol, inexactStepFactor*lastStep*lastStep), tol} {
			if err := iso.solveVariance(&x, varianceTol); err != nil {
				return err
			}
			slope = (x.determinant() - previous.determinant()) / (m - previous.m)
			step = -x.determinant() / slope
			converged = math.Abs(step) <= tol*depth+mRoundoff*m
			if !converged {
				break
			}
		}
		if converged {
			iso.fold, iso.foldWidth = x, math.Sqrt(2*x.residualByV*x.v/slope)
			// The capacity includes both remaining steps: onto the curve, and along it to the vertex.
			dv, toVertex := -x.residual/x.residualByV, step*step*slope/(2*x.residualByV)
			iso.capacity = max(0, (x.v+dv+toVertex)/(x.noise*(1+x.logNoiseByV*dv)))
			return nil
		}
		step = min(max(step, -depth/2), depth/2)
		previous, m, v = x, m+step, max(0, x.v-(x.residual+x.residualByM*step)/x.residualByV)
	}
	return iso.newConvergenceError("capacity")
}

// solveVariance solves the first equation for v by Newton's method, to a relative error of tol.
func (iso *HebbIsotherm) solveVariance(x *iterate, tol float64) error {
	for range maxIterations {
		dv := -x.residual / x.residualByV
		if math.Abs(dv) <= tol*x.v || math.Abs(x.residual) <= x.roundoff {
			return nil
		}
		*x = iso.hebb.evaluate(x.m, max(x.v+dv, x.v/2), iso.t)
	}
	return iso.newConvergenceError("variance of the field")
}

func (iso *HebbIsotherm) newConvergenceError(quantity string) error {
	return fmt.Errorf("%s at T = %v after %d iterations: %w", quantity, iso.t, maxIterations, assocmem.ErrNotConverged)
}

// Temperature implements [Isotherm].
func (iso *HebbIsotherm) Temperature() float64 { return iso.t }

// End implements [Curve].
func (iso *HebbIsotherm) End() float64 { return iso.capacity }

// Fold implements [Curve].
func (iso *HebbIsotherm) Fold() Fold { return Fold{iso.fold.m, iso.fold.v} }

// FirstSpinodal implements [Isotherm].
func (*HebbIsotherm) FirstSpinodal() float64 { return 0 }

// ScanLoads implements [Isotherm].
func (iso *HebbIsotherm) ScanLoads() []float64 { return []float64{0, iso.capacity} }

// State implements [Isotherm].
func (iso *HebbIsotherm) State(alpha float64) (State, error) {
	x, err := iso.SolvePoint(alpha)
	return iso.hebb.Describe(alpha, iso.t, x), err
}

// Solve implements [Curve].
func (iso *HebbIsotherm) Solve(alpha float64) (Overlaps, error) {
	x, err := iso.SolvePoint(alpha)
	return x.Overlaps, err
}

// SolvePoint returns the solution at a load of at most the capacity.
func (iso *HebbIsotherm) SolvePoint(alpha float64) (Point, error) {
	if alpha == 0 {
		return Point{Overlaps: Overlaps{iso.zeroLoad.m, iso.zeroLoad.q}}, nil
	}
	m, v := iso.interpolate(alpha)
	return iso.solveNewton(alpha, m, v, exactTol)
}

// Refine implements [Curve].
func (iso *HebbIsotherm) Refine(alpha float64, guess Overlaps) (Overlaps, error) {
	var m, v float64
	if noise := iso.hebb.noise; guess.M > iso.fold.m && noise.isWellConditioned() {
		m, v = guess.M, alpha*noise.computeVariance(guess.Q, iso.t)
	} else {
		m, v = iso.interpolate(alpha)
	}
	x, err := iso.solveNewton(alpha, min(m, iso.zeroLoad.m), v, refineTol)
	if err != nil {
		return iso.Solve(alpha)
	}
	return x.Overlaps, nil
}

// interpolate estimates the solution from the ends of the branch. It is tangent to the branch at the fold.
func (iso *HebbIsotherm) interpolate(alpha float64) (m, v float64) {
	fold := &iso.fold
	span, root := iso.zeroLoad.m-fold.m, math.Sqrt(1-alpha/iso.capacity)
	x := iso.foldWidth * root / (span*(1-root) + iso.foldWidth*root) // From 0 at the fold to 1 at α = 0.
	if !(x > 0) {
		return fold.m, alpha * fold.noise
	}
	slope := (fold.logNoiseByM - fold.logNoiseByV*fold.residualByM/fold.residualByV) * span
	curvature := math.Log(iso.zeroLoad.noise/fold.noise) - slope
	return fold.m + x*span, alpha * fold.noise * math.Exp(x*(slope+x*curvature))
}

// solveNewton stops after a relative step of tol.
func (iso *HebbIsotherm) solveNewton(alpha, m, v, tol float64) (Point, error) {
	for iteration := range maxIterations {
		x := iso.hebb.evaluate(m, v, iso.t)
		target := alpha * x.noise
		// Eliminating v by the second equation leaves one in m alone.
		pivot := 1 - target*x.logNoiseByV
		dv, dvByM := (target-v)/pivot, target*x.logNoiseByM/pivot
		residual, dm := x.residual+x.residualByV*dv, 0.0
		// Near the fold a step would amplify rounding beyond the error of the start. The threshold
		// increases, since rounding could otherwise make the iterates cycle.
		if math.Abs(residual) > x.roundoff*float64(1+iteration) {
			dm = max(-residual/(x.residualByM+x.residualByV*dvByM), (iso.fold.m-m)/2)
			dm = min(dm, iso.zeroLoad.m-m)
		}
		dv = max(dv+dvByM*dm, -v/2)
		m, v = m+dm, v+dv
		if math.Abs(dm) <= tol*(m-iso.fold.m)+x.roundoff && math.Abs(dv) <= tol*v {
			noise := x.noise * (1 + x.logNoiseByM*dm + x.logNoiseByV*dv) // Unlike v, it never underflows.
			return Point{Overlaps{m, min(1, x.q+x.qByM*dm+x.qByV*dv)}, math.Sqrt(alpha) * math.Sqrt(noise)}, nil
		}
	}
	return Point{}, iso.newConvergenceError(fmt.Sprintf("state at Alpha = %v", alpha))
}
