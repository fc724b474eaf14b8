package continuation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A map can have an eigenvalue near 1 along a whole branch: from a constraint that is saturated, a
// continuous symmetry or a conserved quantity. The Jacobian then has a small singular value σ, and
// errors in the direction of its singular vector are magnified by 1/σ.
const (
	weakSingularValue = 1e-3 // Below this, the magnified noise can disturb the step control.
	maxTangentNoise   = 0.02 // In radians: small compared with targetAngle.
	unresolvedRatio   = 100  // Newton's method is unreliable for a mode whose rate is below this multiple of its noise.
	minAxisAlignment  = 0.9  // A unit vector with such a component belongs to one variable.
)

// A weakMode is a combination of the equations that hardly depends on y.
type weakMode struct {
	vector      []float64 // A left singular vector of the Jacobian.
	rate, noise float64   // Estimates of |λ − 1| and of its error.
}

func (m weakMode) isDeflated() bool { return m.rate < m.noise }
func (m weakMode) isResolved() bool { return m.rate >= unresolvedRatio*m.noise }

// scaleComponent multiplies by factor the component of v along the mode.
func (m weakMode) scaleComponent(v []float64, factor float64) {
	floats.AddScaled(v, (factor-1)*floats.Dot(v, m.vector), m.vector)
}

// findWeakModes updates s.weakModes, after the LU factorization of the bordered Jacobian.
func (s *system) findWeakModes() {
	s.weakModes = s.weakModes[:0]
	if s.maxWeakModes == 0 {
		return
	}
	minPivot := math.Inf(1)
	for i := range s.n + 1 {
		minPivot = min(minPivot, math.Abs(s.lu[i*(s.n+2)]))
	}
	var svd mat.SVD
	if !(minPivot < weakSingularValue) || !svd.Factorize(mat.NewDense(s.n, s.n+1, s.jacobian), mat.SVDThinU) {
		return
	}
	var vectors mat.Dense
	svd.UTo(&vectors)
	for k, value := range svd.Values(nil) {
		if value >= weakSingularValue || k < s.n-s.maxWeakModes {
			continue
		}
		mode := weakMode{vector: mat.Col(nil, k, &vectors), rate: value}
		for i, weight := range mode.vector {
			mode.noise += math.Abs(weight) * s.noise[i]
		}
		mode.noise = computeJacobianNoise(mode.noise)
		// If other variables depend strongly on this one, σ is far below |λ − 1|.
		if response, ok := s.computeResponse(mode); ok {
			mode.rate = max(value, 1/math.Abs(floats.Dot(response, mode.vector)))
		}
		s.weakModes = append(s.weakModes, mode)
	}
}

// computeResponse returns the Newton step in x for a unit residual in the mode.
func (s *system) computeResponse(mode weakMode) ([]float64, bool) {
	response := append(slices.Clone(mode.vector), 0)
	return response[:s.n], s.solveLinear(response)
}

// deflate changes the Jacobian in s.lu so that steps have no component along a mode whose rate is
// below its noise. Iteration does not move along such a mode either.
func (s *system) deflate() {
	for _, mode := range s.weakModes {
		if mode.isDeflated() {
			for i, weight := range mode.vector {
				floats.AddScaled(s.lu[i*(s.n+1):][:s.n], -weight, mode.vector)
			}
		}
	}
}

// limitWeakResiduals prepares the right-hand side of a Newton step. An unresolved mode moves only in the
// first step, and by at most maxWeakStep, so that the other equations can converge without its noise.
func (s *system) limitWeakResiduals(residual []float64, isFirst bool) {
	const maxWeakStep = 0.1
	for _, mode := range s.weakModes {
		component := math.Abs(floats.Dot(residual, mode.vector))
		switch {
		case mode.isDeflated(), component <= roundingResidual, !mode.isResolved() && !isFirst:
			mode.scaleComponent(residual, 0)
		case !mode.isResolved():
			response, _ := s.computeResponse(mode) // If it is not finite, neither is the step.
			mode.scaleComponent(residual, min(1, maxWeakStep/(component*maxNorm(response))))
		}
	}
}

// computeExtent returns the size of the branch relative to the scales, which bounds the tangent.
func (s *system) computeExtent(unit []float64) float64 {
	return min(1, maxNorm(floats.DivTo(s.trial, unit, s.scale)))
}

// computeMinUnits returns the units in which the weak modes add at most maxTangentNoise to a tangent.
func (s *system) computeMinUnits(unit []float64) []float64 {
	minUnit := make([]float64, s.n+1)
	for _, mode := range s.weakModes {
		response, ok := s.computeResponse(mode)
		// A deflated mode adds no noise. But a single variable that it holds fixed jumps once the mode is resolved.
		if !ok || mode.isDeflated() && maxNorm(mode.vector) < minAxisAlignment {
			continue
		}
		var residual float64
		for i, weight := range mode.vector {
			residual += weight * (s.image[i] - s.y[i]) / s.scale[i]
		}
		// The next step also removes the residual, which must be negligible compared with the shortest smooth step.
		disturbance := mode.noise*s.computeExtent(unit) + max(0, math.Abs(residual)-roundingResidual)/smoothStepSize
		if mode.isDeflated() {
			disturbance /= mode.noise // The response is that of an eigenvalue 0.
		}
		for i, r := range response {
			minUnit[i] = max(minUnit[i], s.scale[i]*math.Abs(r)*disturbance/maxTangentNoise)
		}
	}
	return minUnit
}

// countPersistentModes returns the number of eigenvalues at a that are near 1 and have been so for
// a distance of localLength. One that approaches 1 with a finite slope indicates a bifurcation.
func (t *tracer) countPersistentModes(a *sample) (count int) {
	const (
		minRatio = 3    // A smaller change of |λ − 1| may be noise.
		minSlope = 0.01 // Of |λ − 1| per unit arclength, on a branch of extent 1.
	)
	if !a.hasEigenvalueNearOne(max(a.noise, weakSingularValue)) {
		return 0
	}
	extent := t.system.computeExtent(a.unit)
	for k, distance := range a.distancesFromOne() {
		if distance >= max(a.noise, weakSingularValue*extent) {
			break
		}
		count++
		for _, earlier := range slices.Backward(t.samples) {
			var length float64 // In units that neither the weak modes nor [tracer.shrinkUnits] have changed.
			for i, y := range a.y {
				length = math.Hypot(length, (y-earlier.y[i])/max(a.unit[i], t.samples[0].unit[i]))
			}
			if earlier.distancesFromOne()[k] > max(minRatio*max(distance, a.noise), minSlope*extent*length) {
				count--
				break
			}
			if length > localLength {
				break
			}
		}
	}
	return count
}
