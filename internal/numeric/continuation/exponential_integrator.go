package continuation

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/kernel"
)

// Step control of the integrator. Errors are relative to the length of a step.
const (
	maxFlowSteps      = 1000  // A limit cycle or a divergent flow never converges.
	maxFlowError      = 0.1   // The path only has to stay in its basin.
	maxDurationGrowth = 16    // From one step to the next.
	maxDuration       = 1e16  // About 1/ε: a slower mode is below rounding error.
	shortDuration     = 0.02  // Times the norm of the Jacobian. Such a step fails only on noise, a jump or a domain boundary.
	minFlowStep       = 1e-12 // A shorter duration or displacement makes no progress.
	longFlowStep      = 0.25  // A longer step could skip fixed points, so it counts as inaccurate...
	linearFlowError   = 1e-6  // ...unless its error shows that the map is linear.
	overflowError     = 1e300 // Replaces an error that overflows, since +Inf means outside the domain.
)

// An exponentialIntegrator follows the flow dx/dτ = f(x) − x by the exponential Rosenbrock–Euler method.
// Each step solves the linearized flow exactly, for as long as the linearization holds. So it becomes
// Newton's step near a stable point, yet leaves an unstable one and crosses a bottleneck.
type exponentialIntegrator struct {
	*system
	duration         float64
	jacobianNorm     float64
	velocity, defect []float64
	integral, growth [][]float64 // ∫exp(Aτ)dτ and exp(Aτ) − 1, for the Jacobian A.
	both, product    [][]float64 // The rows of these two, and scratch of that shape.
	factor           *kernel.Matrix[float64]
}

// integrateFlow follows the flow until the residual is at noise level, and reports whether it converged.
func (s *system) integrateFlow() bool {
	n := s.n
	rows := make([][]float64, 4*n)
	for i := range rows {
		rows[i] = make([]float64, n)
	}
	e := exponentialIntegrator{
		system: s, duration: 1, velocity: make([]float64, n), defect: make([]float64, n),
		integral: rows[:n], growth: rows[n : 2*n], both: rows[:2*n], product: rows[2*n:],
		factor: kernel.NewMatrix[float64](n, n),
	}
	s.outsidePoint = nil
	for range maxFlowSteps {
		s.recordMagnitudes()
		if !s.linearize(false) {
			return false
		}
		if s.residual() <= roundingResidual {
			return true
		}
		if !e.advance() {
			return s.ctx.Err() == nil && s.residual() <= maxResidual
		}
	}
	// The flow may creep along a mode that the Jacobian cannot resolve, with the other variables lagging.
	s.maxWeakModes = n
	converged := s.residual() <= shortStep && s.correct(nil)
	s.maxWeakModes, s.weakModes = 0, nil
	return converged && s.residual() <= targetResidual
}

// advance takes one step and adapts the duration. It reports false if no further progress is possible.
func (e *exponentialIntegrator) advance() bool {
	for i, f := range e.image {
		e.velocity[i] = (f - e.y[i]) / e.scale[i]
	}
	for ; e.ctx.Err() == nil; e.duration /= 4 {
		e.computeIntegral()
		stepError, scaledDuration := e.tryDuration(), e.duration*max(1, e.jacobianNorm)
		switch {
		case stepError < maxFlowError:
			e.duration = min(maxDuration, e.duration*min(max(maxFlowError/2/stepError, 1), maxDurationGrowth))
		case scaledDuration >= shortDuration:
			continue
		case e.residual() <= maxResidual, math.IsInf(stepError, 1) && scaledDuration < minFlowStep:
			return false
		case math.IsInf(stepError, 1):
			continue
		}
		e.acceptTrial() // Also a short step across a jump.
		return true
	}
	return false
}

// tryDuration evaluates the end of the step, and returns its relative error: +Inf outside the domain.
func (e *exponentialIntegrator) tryDuration() float64 {
	step := e.step[:e.n]
	e.applyIntegral(step, e.velocity)
	e.step[e.n] = 0
	if !e.tryStep() {
		return math.Inf(1)
	}
	length := maxNorm(step)
	for i := range step {
		step[i] = (e.trial[i] - e.y[i]) / e.scale[i]
	}
	if maxNorm(step) < length/2 && length > minFlowStep {
		return math.Inf(1) // The domain boundary blocks most of the step.
	}
	for i, f := range e.trialImage {
		e.defect[i] = (f-e.trial[i])/e.scale[i] - e.velocity[i] - floats.Dot(e.jacobianRow(i), step)
		if math.Abs(e.defect[i]) <= roundingResidual {
			e.defect[i] = 0
		}
	}
	e.applyIntegral(step, e.defect)
	stepError := maxNorm(step) / length
	if length > longFlowStep && stepError > linearFlowError {
		stepError = max(stepError, maxFlowError/longFlowStep*length)
	}
	if !(stepError < overflowError) {
		return overflowError
	}
	return stepError
}

// computeIntegral sets ∫exp(Aτ)dτ over the duration by scaling and squaring a Taylor step. Unlike a Padé
// approximant, that preserves the accuracy of slow modes beside fast ones, and the exact zeros of A.
func (e *exponentialIntegrator) computeIntegral() {
	const taylorStepsPerUnit = 64 // Leaves a relative error of 4e-5 in the second-order Taylor step.
	e.jacobianNorm = 0
	for i := range e.n {
		e.factor.SetRow(i, e.jacobianRow(i))
		e.jacobianNorm = max(e.jacobianNorm, floats.Norm(e.jacobianRow(i), 1))
	}
	_, doublings := math.Frexp(taylorStepsPerUnit * e.jacobianNorm * e.duration)
	doublings = max(doublings, 0)
	h := math.Ldexp(e.duration, -doublings)
	for i, row := range e.integral {
		floats.ScaleTo(row, h*h/2, e.jacobianRow(i))
		row[i] += h
	}
	e.factor.Mul(e.growth, e.integral)
	for ; doublings > 0 && e.ctx.Err() == nil; doublings-- {
		for i, row := range e.growth {
			e.factor.SetRow(i, row)
		}
		e.factor.Mul(e.product, e.both)
		for i, row := range e.both {
			floats.AddScaledTo(row, e.product[i], 2, row)
		}
	}
}

// applyIntegral writes to dst the solution of dv/dτ = A v + b from v = 0.
func (e *exponentialIntegrator) applyIntegral(dst, b []float64) {
	for i, row := range e.integral {
		dst[i] = floats.Dot(row, b)
	}
}
