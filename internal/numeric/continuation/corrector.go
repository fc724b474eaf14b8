package continuation

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/assocmem/assocmem/internal/numeric"
)

const (
	maxNewtonSteps  = 60  // The linear convergence to a triple root reaches 1e-10 in that many.
	maxNewtonStep   = 0.5 // A longer first step could converge to another branch.
	maxContraction  = 0.9 // A step that is longer than this fraction of the previous one signals stagnation.
	fastContraction = 0.1 // The Jacobian is reused while the steps shrink by this factor.

	// Steps below these are negligible even for a variable that tends to 0.
	minStepAtFixedParam = 1e-60
	minStepOnBranch     = 1e-18
)

// factorize borders the Jacobian with the row normal·Δy, or with Δparam if normal is nil,
// and reports whether the result is regular.
func (s *system) factorize(normal []float64) bool {
	s.copyBordered(normal)
	isRegular := lapack64.Getrf(s.factors(), s.pivots)
	s.findWeakModes()
	if len(s.weakModes) == 0 {
		return isRegular
	}
	s.copyBordered(normal)
	s.deflate()
	return lapack64.Getrf(s.factors(), s.pivots)
}

func (s *system) copyBordered(normal []float64) {
	border := s.lu[copy(s.lu, s.jacobian):]
	clear(border)
	border[s.n] = 1
	if normal != nil {
		floats.MulTo(border, normal, s.scale)
	}
}

// solveLinear overwrites v with the solution of the factorized system.
func (s *system) solveLinear(v []float64) bool {
	lapack64.Getrs(blas.NoTrans, s.factors(), blas64.General{Rows: s.n + 1, Cols: 1, Stride: 1, Data: v}, s.pivots)
	return numeric.AllFinite(v...)
}

func (s *system) factors() blas64.General {
	return blas64.General{Rows: s.n + 1, Cols: s.n + 1, Stride: s.n + 1, Data: s.lu}
}

// correct moves the current point onto a solution, within the plane of the given normal, or at a
// fixed parameter if that is nil. It leaves in s.step the Newton step that it did not take.
func (s *system) correct(normal []float64) bool { return s.iterateNewton(normal, true) }

// correctCheaply is [system.correct] where the branch is smooth, so that forward differences suffice.
func (s *system) correctCheaply(normal []float64) bool {
	if s.assembleJacobian(normal != nil, (*system).differentiateForward) && s.factorize(normal) && !s.iterateNewton(normal, false) {
		return false
	}
	return s.residual() <= targetResidual || s.correct(normal)
}

// iterateNewton runs the chord method until it stagnates, and updates the Jacobian whenever convergence
// is slow. It starts from the last factorization unless updateJacobian is set.
func (s *system) iterateNewton(normal []float64, updateJacobian bool) bool {
	clear(s.step)
	previousLength := maxNewtonStep
	for k := range maxNewtonSteps {
		if updateJacobian && (!s.linearize(normal != nil || s.maxWeakModes > 0) || !s.factorize(normal)) {
			break
		}
		residual := s.residual()
		if !s.computeNewtonStep(normal, k == 0) {
			break
		}
		length := maxNorm(s.step)
		if length > maxContraction*previousLength {
			if updateJacobian || residual < targetResidual {
				break
			}
			updateJacobian = true
			continue
		}
		// Near a singular point a step can leave an acceptable solution.
		if !s.tryStep() || len(s.weakModes) == 0 && residual <= maxResidual && s.trialResidual() > max(residual, roundingResidual) {
			break
		}
		s.acceptTrial()
		// The last digits of a point along a branch do not justify a new Jacobian.
		updateJacobian = length > fastContraction*previousLength && (normal == nil || residual > targetResidual)
		previousLength = length
	}
	return s.ctx.Err() == nil && s.residual() <= maxResidual
}

// computeNewtonStep writes Newton's step to s.step, and reports whether it is finite and not negligible.
func (s *system) computeNewtonStep(normal []float64, isFirst bool) bool {
	for i, f := range s.image {
		s.step[i] = (s.y[i] - f) / s.scale[i]
	}
	s.step[s.n] = 0
	s.limitWeakResiduals(s.step[:s.n], isFirst)
	if !s.solveLinear(s.step) {
		return false
	}
	relative, absolute := numeric.Epsilon, minStepAtFixedParam
	if normal == nil {
		s.step[s.n] = 0
	} else if s.residual() <= 10*roundingResidual {
		relative, absolute = targetResidual, minStepOnBranch
	}
	for i, step := range s.step {
		if math.Abs(step) > relative*math.Abs(s.y[i])/s.scale[i]+absolute {
			return true
		}
	}
	return false
}

// refinePoint converges to full precision at a fixed parameter, and returns the result.
func (s *system) refinePoint() (FixedPoint, bool) {
	if !s.correct(nil) {
		return FixedPoint{}, false
	}
	s.snapToZero()
	if !s.linearize(false) {
		return FixedPoint{}, false
	}
	return s.describePoint()
}

// snapToZero sets to 0 the variables that are within their error of it, unless that increases the residual.
func (s *system) snapToZero() {
	const (
		errorPerStep = 1e3  // At a multiple root, Newton's step underestimates the error.
		maxError     = 1e-4 // Rounding hides a quadruple root up to ε^¼.
	)
	residual := max(s.residual(), roundingResidual)
	copy(s.trial, s.y)
	for i, x := range s.y[:s.n] {
		if math.Abs(x)/s.scale[i] <= min(maxError, errorPerStep*math.Abs(s.step[i])) {
			s.trial[i] = 0
		}
	}
	if !floats.Equal(s.trial, s.y) && s.evaluate(s.trialImage, s.trial) && s.trialResidual() <= residual {
		s.acceptTrial()
	}
}
