package continuation

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/parallel"
)

// Step selection for the finite differences. Steps are relative to the scale of the variable.
const (
	initialDifferenceStep = 4e-6  // About ε^⅓, the optimum for a second-order formula.
	differenceStepRatio   = 30    // Divides the step while f is too curved over it.
	maxDifferenceAttempts = 12    // Enough for a feature of 1e-20 times the scale.
	minDifferenceStep     = 1e-13 // Relative to |y|. A shorter step has under three significant digits.
	derivativeTolerance   = 1e-8  // Two steps whose derivatives agree this well are both accurate.
	minJacobianNoise      = 1e-9  // Ten times the rounding error of a difference with the initial step.
	nearZeroFraction      = 1e-5  // Of the scale. Closer to 0, f may vary on the scale of |y| itself.

	// A step is accepted if the ratio of second to first difference is below these. The quadratic term
	// cancels in the formula, but at 0 a symmetry may leave only the cubic term, which does not.
	maxCurvatureRatio       = 1e-4
	maxCurvatureRatioAtZero = 1e-9
)

// linearize computes the Jacobian at the current point, with or without the parameter's column.
func (s *system) linearize(withParam bool) bool {
	return s.assembleJacobian(withParam, (*system).differentiateAdaptively)
}

// assembleJacobian fills the Jacobian from the derivatives that differentiate leaves in a system's column.
func (s *system) assembleJacobian(withParam bool, differentiate func(s *system, j int) bool) bool {
	s.updateScales()
	columnCount := s.n + 1
	if !withParam {
		columnCount--
		clear(s.column)
		s.storeColumn(s.n, s.column)
	}
	if s.workers != nil {
		return s.differentiateConcurrently(columnCount, differentiate) && numeric.AllFinite(s.jacobian...)
	}
	for j := range columnCount {
		if !differentiate(s, j) {
			return false
		}
		s.storeColumn(j, s.column)
	}
	return numeric.AllFinite(s.jacobian...)
}

// storeColumn stores ∂f/∂y[j], minus the identity, in the Jacobian.
func (s *system) storeColumn(j int, column []float64) {
	for i, derivative := range column {
		s.jacobian[i*(s.n+1)+j] = derivative
	}
	if j < s.n {
		s.jacobian[j*(s.n+2)]--
	}
}

// differentiateConcurrently has the same effect on s as a loop over the columns that stops at the first failure.
func (s *system) differentiateConcurrently(columnCount int, differentiate func(s *system, j int) bool) bool {
	type result struct {
		ok           bool
		step         float64
		outsidePoint []float64
	}
	results := make([]result, columnCount)
	err := parallel.For(s.ctx, len(s.workers), columnCount, func(worker, j int) error {
		w := s.workers[worker]
		copy(w.y, s.y)
		w.image, w.scale, w.differenceStep[j], w.outsidePoint = s.image, s.scale, s.differenceStep[j], nil
		ok := differentiate(w, j)
		results[j] = result{ok, w.differenceStep[j], w.outsidePoint}
		s.storeColumn(j, w.column)
		return nil
	})
	for j, r := range results {
		if r.outsidePoint != nil {
			s.outsidePoint = r.outsidePoint
		}
		if !r.ok {
			return false
		}
		s.differenceStep[j] = r.step
	}
	return err == nil
}

// jacobianRow returns the derivatives of equation i with respect to x.
func (s *system) jacobianRow(i int) []float64 { return s.jacobian[i*(s.n+1):][:s.n] }

// differentiateAdaptively writes ∂f/∂y[j] to s.column. The differences are of second order but one-sided,
// to work at the edge of the domain, and their step shrinks if f varies on a length far below the scale.
// Each equation keeps the longest step over which it is linear, which has the least rounding error.
func (s *system) differentiateAdaptively(j int) bool {
	found, previousSecond := false, 0.0
	h := math.Copysign(initialDifferenceStep, s.y[j])
	clear(s.isAccurate)
	for range maxDifferenceAttempts {
		step, ok := s.evaluateAlong(j, h, s.near, s.far)
		if !ok {
			step, ok = s.evaluateAlong(j, -h, s.near, s.far)
		}
		if ok {
			limit := maxCurvatureRatio
			if math.Abs(s.y[j]) < math.Abs(h)*s.scale[j] {
				limit = maxCurvatureRatioAtZero
			}
			first, second, change := s.computeDifferences(j, step, limit)
			if found && (change < derivativeTolerance || s.isNoise(j, first, second, previousSecond, change)) {
				return true // The previous step was accurate, and has less rounding error.
			}
			copy(s.column, s.near)
			found, previousSecond, s.differenceStep[j] = true, second, step
			if second <= limit*first {
				return true
			}
		}
		h /= differenceStepRatio
		if math.Abs(h)*s.scale[j] < minDifferenceStep*math.Abs(s.y[j]) {
			break
		}
	}
	return found
}

// computeDifferences replaces the samples in s.near by derivatives along y[j], and updates s.isAccurate.
// It returns the maximum norms of the first and second differences, and of the change from s.column.
func (s *system) computeDifferences(j int, step, curvatureLimit float64) (first, second, change float64) {
	for i, f := range s.image {
		near, far := (s.near[i]-f)/s.scale[i], (s.far[i]-f)/s.scale[i]
		first = max(first, math.Abs(near))
		if s.isAccurate[i] {
			s.near[i] = s.column[i]
			continue
		}
		s.near[i] = (2*near - far/2) / step
		curvature := math.Abs(far - 2*near)
		second, change = max(second, curvature), max(change, math.Abs(s.near[i]-s.column[i]))
		s.isAccurate[i] = curvature <= curvatureLimit*math.Abs(near) || curvature <= roundingResidual && !s.isNearZero(j)
	}
	return first, second, change
}

func (s *system) isNearZero(j int) bool { return math.Abs(s.y[j]) <= nearZeroFraction*s.scale[j] }

// isNoise reports whether the second differences at two consecutive steps along y[j] come from noise
// in f. Noise does not shrink with the step, or it changes the derivative by more than the previous
// second difference allows. The latter also happens if f saturates within both steps, or varies rapidly near 0.
func (s *system) isNoise(j int, first, second, previousSecond, change float64) bool {
	persistent := second > previousSecond/differenceStepRatio && previousSecond < first
	inconsistent := change*math.Abs(s.differenceStep[j]) > 3*previousSecond && previousSecond < maxResidual &&
		math.Abs(second-previousSecond) > roundingResidual && !s.isNearZero(j)
	return second < maxResidual && (persistent || inconsistent)
}

// differentiateForward writes ∂f/∂y[j] to s.column to about four digits, from one evaluation
// with the step of the last adaptive derivative.
func (s *system) differentiateForward(j int) bool {
	step, ok := s.evaluateAlong(j, s.differenceStep[j], s.column)
	for i, f := range s.image {
		s.column[i] = (s.column[i] - f) / s.scale[i] / step
	}
	return ok
}

// evaluateAlong evaluates f one step h further along y[j] for each image, and returns the rounded step.
func (s *system) evaluateAlong(j int, h float64, images ...[]float64) (float64, bool) {
	y := s.y[j]
	defer func() { s.y[j] = y }()
	h = (y + h*s.scale[j]) - y
	for _, image := range images {
		s.y[j] += h
		if !s.evaluate(image, s.y) {
			return 0, false
		}
	}
	return h / s.scale[j], true
}

// measureNoise raises s.noise to the noise of each equation at the current point, from a second difference.
func (s *system) measureNoise() {
	const step = 1e-10 // Its square is below rounding error, so curvature does not contribute.
	for k, image := range [...][]float64{s.near, s.far} {
		if !s.evaluate(image, floats.ScaleTo(s.trial, 1-step*float64(k+1), s.y)) {
			return
		}
	}
	for i, f := range s.image {
		s.noise[i] = max(s.noise[i], math.Abs(s.far[i]-2*s.near[i]+f)/s.scale[i])
	}
}

// computeJacobianNoise bounds the error that noise in an equation leaves in its derivatives.
func computeJacobianNoise(noise float64) float64 {
	return max(minJacobianNoise, maxNoiseRatio*noise/initialDifferenceStep)
}
