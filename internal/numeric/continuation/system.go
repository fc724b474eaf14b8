package continuation

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/numeric"
)

// A Map writes f(x, param) to dst. It marks a point outside its domain by NaN or ±Inf.
type Map func(dst, x []float64, param float64)

// A FixedPoint solves x = f(x, param).
type FixedPoint struct {
	X           []float64
	Param       float64
	Residual    float64      // max |f(x) − x|.
	Eigenvalues []complex128 // Of ∂f/∂x, by decreasing real part.
	Stable      bool         // Every real part is below 1.
}

// Residuals relative to the scale of each variable.
const (
	roundingResidual = 4 * numeric.Epsilon // Rounding error of the subtraction f − x.
	targetResidual   = 1e-13               // Rounding error of a map with a few hundred operations.
	maxResidual      = 1e-9                // Accepted once Newton's method stagnates: the map may contain a quadrature.
)

// Limits on the scale of a variable.
const (
	minScale      = 1e-290 // Below this, difference steps would underflow.
	zeroTolerance = 1e-14  // A variable that started at 0 and stays below this holds only rounding error.
	maxScaleRatio = 1e3    // A scale above 1 exceeds |x| by at most this factor, so a distant start does not set it.
)

// A system is the equation f(x, param) − x = 0 with a current point y = (x, param).
// Its matrices and steps are relative to the scales.
type system struct {
	ctx context.Context
	f   Map
	n   int

	y, image       []float64 // The current point, and f there.
	jacobian       []float64 // ∂(f − x)/∂y, n by n+1.
	scale          []float64 // Of each component of y, as of the last Jacobian.
	maxMagnitude   []float64 // Of each component so far.
	startedAtZero  []bool    // Such a start gives no information about the scale.
	differenceStep []float64 // Of the last derivative along each component.
	outsidePoint   []float64 // The last point at which f was not finite.
	noise          []float64 // The maximum measured so far in each equation.

	workers []*system // Scratch space for concurrent evaluations, or nil.

	maxWeakModes int // The number of eigenvalues that stay near 1 along the branch.
	weakModes    []weakMode

	lu                          []float64
	pivots                      []int
	isAccurate                  []bool // Which entries of column are final.
	step, trial, trialImage     []float64
	argument, near, far, column []float64
	difference                  []float64
}

func newSystem(ctx context.Context, f Map, n int) *system {
	vector := func(n int) []float64 { return make([]float64, n) }
	return &system{
		ctx: ctx, f: f, n: n,
		y: vector(n + 1), image: vector(n), jacobian: vector(n * (n + 1)),
		scale: vector(n + 1), maxMagnitude: vector(n + 1), startedAtZero: make([]bool, n+1), differenceStep: vector(n + 1),
		lu: vector((n + 1) * (n + 1)), pivots: make([]int, n+1),
		step: vector(n + 1), trial: vector(n + 1), trialImage: vector(n),
		argument: vector(n), near: vector(n), far: vector(n), column: vector(n), difference: vector(n),
		noise: vector(n), isAccurate: make([]bool, n),
	}
}

// evaluate writes f(y) to dst, and reports whether it is finite. Once the context is done it always fails.
func (s *system) evaluate(dst, y []float64) bool {
	if s.ctx.Err() != nil || !numeric.AllFinite(y...) {
		return false
	}
	copy(s.argument, y) // The map may modify its argument.
	clear(dst)
	s.f(dst, s.argument, y[s.n])
	if !numeric.AllFinite(dst...) {
		s.outsidePoint = append(s.outsidePoint[:0], y...)
		return false
	}
	return true
}

// moveTo makes y the current point, and reports whether it lies in the domain.
func (s *system) moveTo(y []float64) bool {
	copy(s.y, y)
	return s.evaluate(s.image, s.y)
}

// tryStep evaluates the trial point y + step. Many domains end at 0, so if that point is outside,
// variables that would change sign stop at 0, or else just before it.
func (s *system) tryStep() bool {
	const remainingFraction = 1.0 / 64
	for _, fraction := range [...]float64{0, remainingFraction} {
		for i, y := range s.y {
			s.trial[i] = y + s.step[i]*s.scale[i]
		}
		if fraction == 0 && s.evaluate(s.trialImage, s.trial) {
			return true
		}
		crossed := false
		for i, x := range s.y[:s.n] {
			if (s.trial[i] < 0) != (x < 0) {
				s.trial[i], crossed = fraction*x, true
			}
		}
		if crossed && s.evaluate(s.trialImage, s.trial) {
			return true
		}
	}
	return false
}

// acceptTrial makes the trial point the current one.
func (s *system) acceptTrial() {
	s.y, s.trial, s.image, s.trialImage = s.trial, s.y, s.trialImage, s.image
}

// recordMagnitudes includes the current point and its image in maxMagnitude.
func (s *system) recordMagnitudes() {
	for i, image := range s.image {
		s.maxMagnitude[i] = max(s.maxMagnitude[i], math.Abs(s.y[i]), math.Abs(image))
	}
}

// updateScales derives each scale from the variable's history, so that it does not vanish with the variable.
func (s *system) updateScales() {
	for i, y := range s.y {
		magnitude := s.maxMagnitude[i]
		if magnitude < minScale || s.startedAtZero[i] && magnitude < zeroTolerance {
			magnitude = 1
		}
		s.scale[i] = max(math.Abs(y), min(magnitude, max(1, maxScaleRatio*math.Abs(y))))
	}
}

// widenScales increases the scale of each variable to the distance at which its own equation responds,
// if that is below 1. A variable that is much smaller than this carries the rounding error of larger terms.
func (s *system) widenScales() {
	const growth, minResponse = 4, 0.1
	s.updateScales()
	for j := range s.n {
		copy(s.trial, s.y)
		for distance := s.scale[j]; distance < growth && s.scale[j] < 1; distance *= growth {
			s.trial[j] = s.y[j] + math.Copysign(distance, s.y[j])
			if !s.evaluate(s.trialImage, s.trial) {
				break
			}
			if math.Abs(s.trialImage[j]-s.trial[j]-(s.image[j]-s.y[j])) > minResponse*distance {
				if distance > s.scale[j] {
					s.maxMagnitude[j], s.startedAtZero[j] = distance, false
				}
				break
			}
		}
	}
}

// computeResidual returns the maximum over the n variables of |image − y|/scale. Along a weak mode that
// Newton's method cannot resolve, a residual up to maxResidual counts as at most targetResidual.
func (s *system) computeResidual(y, image []float64) float64 {
	for i, f := range image {
		s.difference[i] = (f - y[i]) / s.scale[i]
	}
	for _, mode := range s.weakModes {
		if !mode.isResolved() && math.Abs(floats.Dot(s.difference, mode.vector)) <= maxResidual {
			mode.scaleComponent(s.difference, targetResidual/maxResidual)
		}
	}
	return maxNorm(s.difference)
}

func (s *system) residual() float64      { return s.computeResidual(s.y, s.image) }
func (s *system) trialResidual() float64 { return s.computeResidual(s.trial, s.trialImage) }

// maxNorm is floats.Norm(v, +Inf), which is several times slower on vectors this short.
func maxNorm(v []float64) (norm float64) {
	for _, x := range v {
		norm = max(norm, math.Abs(x))
	}
	return norm
}

// describePoint returns the current point, at which the Jacobian must have been computed.
func (s *system) describePoint() (FixedPoint, bool) {
	var eigen mat.Eigen
	if !eigen.Factorize(mat.NewDense(s.n, s.n+1, s.jacobian).Slice(0, s.n, 0, s.n), mat.EigenNone) {
		return FixedPoint{}, false
	}
	p := FixedPoint{X: slices.Clone(s.y[:s.n]), Param: s.y[s.n], Eigenvalues: eigen.Values(nil)}
	for i, x := range p.X {
		p.Residual = max(p.Residual, math.Abs(s.image[i]-x))
		p.Eigenvalues[i]++
	}
	slices.SortStableFunc(p.Eigenvalues, func(a, b complex128) int { return cmp.Compare(real(b), real(a)) })
	p.Stable = real(p.Eigenvalues[0]) < 1
	return p, true
}
