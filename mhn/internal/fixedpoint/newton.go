package fixedpoint

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	maxNewtonSteps = 40
	// maxNewtonStepLength is far beyond the range of the linearization.
	maxNewtonStepLength = 2
	// Newton's method has stalled if neither the residual nor the step shrinks by this factor.
	// In a curved valley the residual may grow while the steps shrink.
	minContraction = 0.65
	// jacobianTolerance, times the stability margin, is the trace of the part of the Jacobian that
	// Newton's method omits. Its norm is far smaller, and further steps cost less than including it.
	jacobianTolerance = 0.03
	// Below fullAccuracyResidual, the tail is evaluated to the final tolerance at once. The small steps
	// that follow then only update it, which is cheaper than evaluating it in stages.
	fullAccuracyResidual = 1e-4
	// tailFactor is about how much the bound on the error of the tail exceeds that error.
	tailFactor = 5
	// maxKrylovSteps bounds the products in one solve. Few gains matter, so dozens are the most seen.
	maxKrylovSteps = 400
	// certifiedRatio is the least ratio of a contraction radius to the position error
	// that proves a stable fixed point.
	certifiedRatio = 4
)

// forcingTerm is the factor by which an inexact Newton step should reduce the residual.
// Solving beyond what the curvature will spoil is wasted.
func forcingTerm(residual float64) float64 { return min(max(residual, 3e-4), 0.1) }

// Newton refines the state by Newton's method until the residual is below tolerance or is mere
// rounding. It fails as soon as it stalls, or meets an unstable direction unless allowSaddle is set.
// It may end in any basin. The state is left evaluated.
func (r *Refiner) Newton(tolerance float64, allowSaddle bool) (ok bool) {
	lastResidual, lastStep, expected, margin := math.Inf(1), math.Inf(1), 1.0, max(1-r.Trace, 0.1)
	for range maxNewtonSteps {
		// The tail of small weights is left out for as long as the step could not use its digits.
		for tailTolerance := math.Inf(1); ; expected = r.StepLength {
			needed := max(tolerance*0.8, distance.Exact)
			if expected > fullAccuracyResidual {
				needed = max(needed, expected*forcingTerm(expected)*margin*tailFactor)
			}
			if tailTolerance <= 2*needed && (r.StepLength > tolerance || tailTolerance <= needed) {
				break
			}
			tailTolerance = needed
			r.Evaluate(tailTolerance)
		}
		residual, roundoff := r.StepLength, r.Roundoff()
		if residual+r.TailError <= tolerance || residual <= max(roundoff, r.TailError/4) {
			return true
		}
		expected = max(residual*forcingTerm(residual), tolerance/8, roundoff/2)
		copy(r.correction, r.Step)
		curvature := r.SolveLinear(r.correction, 1, expected, jacobianTolerance*margin)
		step := r.Length(r.correction)
		if !(residual < minContraction*lastResidual || step < minContraction*lastStep) {
			return residual <= r.MaxRoundoff()
		}
		if curvature <= 0 && !allowSaddle || !(step < maxNewtonStepLength) {
			return false
		}
		lastResidual, lastStep, margin = residual, step, min(math.Abs(curvature), 1)
		r.MoveBy(1, r.correction)
	}
	r.Evaluate(tolerance)
	return false
}

// SolveLinear replaces b by the solution of (shift − βC) δ = b, by conjugate gradients, to a residual
// of the given length. JacobianTolerance is that of [distance.State.Multiply]. It returns the
// lowest curvature met, which is not positive if the matrix is indefinite.
func (r *Refiner) SolveLinear(b []float64, shift, tolerance, jacobianTolerance float64) (minCurvature float64) {
	minCurvature = shift
	size := r.Length(b)
	if size*r.Trace <= tolerance*shift {
		kernel.Affine(b, 1/shift, b, 0)
		return minCurvature
	}
	// The vectors are scaled to length 1, so that their squares cannot underflow.
	scale := kernel.MaxAbs(b)
	kernel.Affine(r.residual, 1/scale, b, 0)
	copy(r.direction, r.residual)
	clear(b)
	square := kernel.Dot(r.residual, r.residual)
	goal := square * (tolerance / size) * (tolerance / size)
	for i := 0; square > max(goal, 1e-40) && i < maxKrylovSteps; i++ {
		r.Multiply(r.product, r.direction, jacobianTolerance)
		kernel.Axpby(r.product, shift, r.direction, -1, r.product)
		curvature := kernel.Dot(r.direction, r.product)
		minCurvature = min(minCurvature, curvature/kernel.Dot(r.direction, r.direction))
		if curvature == 0 {
			break
		}
		step, previous := square/curvature, square
		kernel.Axpby(b, 1, b, step*scale, r.direction)
		kernel.Axpby(r.residual, 1, r.residual, -step, r.product)
		square = kernel.Dot(r.residual, r.residual)
		kernel.Axpby(r.direction, square/previous, r.direction, 1, r.residual)
	}
	return minCurvature
}

// FindAttractor looks for a stable fixed point near the state by Newton's method. It returns nil
// unless it finds one inside a ball in which the map provably contracts. That ball need not
// contain the state.
func (r *Refiner) FindAttractor() *FixedPoint {
	// The closer the gain is to 1, the smaller the residual must be; and reaching that moves the gain.
	const maxPasses = 10
	tolerance := Accuracy * 0.6
	for range maxPasses {
		if !r.Newton(tolerance, false) {
			return nil
		}
		_, gain := r.BracketGain(nil)
		if gain >= 1 {
			return nil
		}
		if residual := r.StepLength + r.TailError; residual <= Accuracy*(1-gain) || r.StepLength <= r.MaxRoundoff() && tolerance < Accuracy*(1-gain) {
			return r.certify(gain)
		}
		tolerance = min(Accuracy*(1-gain)*0.9, tolerance/2)
	}
	return nil
}

// certify returns the attractor at the converged state, or nil if rounding leaves it in doubt.
func (r *Refiner) certify(gain float64) *FixedPoint {
	const negligibleTrace = 1e-9
	if r.Trace < negligibleTrace {
		// Near β = 0 the state can be far away and yet within a tiny fraction of a bandwidth.
		r.Advance()
		r.Evaluate(Accuracy / 2)
	}
	positionError, radius := (r.StepLength+r.TailError+r.Roundoff())/(1-gain), r.ContractionRadius(gain)
	if !(radius > certifiedRatio*positionError) {
		return nil
	}
	p := r.describe(gain, positionError)
	p.Stable, p.Radius = true, radius
	return p
}

// FindSaddle refines the evaluated state towards an unstable fixed point. It returns nil if it finds none.
func (r *Refiner) FindSaddle() *FixedPoint {
	if !r.Newton(0, true) {
		return nil
	}
	low, high := r.BracketGain(nil)
	if low <= 1 {
		return nil
	}
	return r.describeSaddle(low, high)
}

// describeSaddle bounds the error by a Newton step, which is half the way to a fold and a third
// of the way to a pitchfork.
func (r *Refiner) describeSaddle(low, high float64) *FixedPoint {
	copy(r.correction, r.Step)
	r.SolveLinear(r.correction, 1, r.StepLength/1000, 0)
	return r.describe(high, 4*(r.Length(r.correction)+r.MaxRoundoff()/(low-1)))
}
