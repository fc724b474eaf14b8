package continuation

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

const (
	maxTrackerSteps   = 200   // With the next two, allows w to change by 15.
	maxTrackerStep    = 0.3   // In any x. The curve need only be smooth this far beyond its maximum.
	minTrackerSlope   = 4     // Limits the step in w where x changes slowly.
	maxStepReductions = 8     // Each by a factor of 4.
	minHeightSlope    = 0.05  // Loosens the tolerance on the height near the maximum by up to 20 times.
	maximumTolerance  = 1e-10 // On w at the maximum. The height errs by its square.
)

// A FoldTracker is a point that moves along a smooth curve F(x, w) = 0 with one x for each w. Its
// height x[0] is a concave function of w. This is a fold in x[0], described by a parameter that does
// not turn there, which makes the fold an ordinary maximum.
//
// All variables should be of order one, as logarithms are. F must give NaN outside its domain.
type FoldTracker struct {
	X []float64
	W float64

	system  *system
	normal  []float64 // Of a plane of constant w.
	tangent []float64 // dx/dw.
}

// NewFoldTracker returns the point of the curve at w, from an approximation x.
func NewFoldTracker(f func(dst, x []float64, w float64), x []float64, w float64) (*FoldTracker, error) {
	s := newSystem(context.Background(), func(dst, x []float64, w float64) {
		f(dst, x, w)
		floats.Add(dst, x)
	}, len(x))
	floats.AddConst(1, s.maxMagnitude) // No variable has a scale below 1.
	t := &FoldTracker{system: s, normal: append(make([]float64, len(x)), 1)}
	y := append(slices.Clone(x), w)
	newton := roots.Newton{
		F:             func(dst, x []float64) bool { clear(dst); f(dst, x, w); return true },
		Converged:     func(_, residual []float64) bool { return maxNorm(residual) <= maxResidual },
		MaxStepLength: maxNewtonStep,
	}
	if !newton.Solve(y[:s.n]) || !s.moveTo(y) || !t.updateTangent() {
		return nil, fmt.Errorf("no solution near %v: %w", x, assocmem.ErrNotConverged)
	}
	return t, nil
}

// SolveAtHeight moves to the given height on the increasing side, and reports false if the maximum is lower.
func (t *FoldTracker) SolveAtHeight(height float64) (bool, error) {
	if !t.moveToIncreasingSide() {
		return false, t.newConvergenceError()
	}
	// On a concave curve Newton's method passes the maximum only if there is no root.
	for range maxTrackerSteps {
		difference, slope := height-t.X[0], t.tangent[0]
		if math.Abs(difference) < targetResidual/min(1, max(slope, minHeightSlope)) {
			return true, nil
		}
		if slope <= 0 {
			return false, nil
		}
		if !t.stepToward(t.W + difference/slope) {
			break
		}
	}
	return false, t.newConvergenceError()
}

// FindMaximum moves to the maximum of the height.
func (t *FoldTracker) FindMaximum() error {
	if !t.moveToIncreasingSide() {
		return t.newConvergenceError()
	}
	for range maxTrackerSteps {
		w, slope := t.W, t.tangent[0]
		if !t.stepToward(math.Inf(1)) {
			break
		}
		if t.tangent[0] <= 0 {
			w, err := roots.Bracket{A: w, B: t.W, FA: slope, FB: t.tangent[0]}.FindRoot(t.computeSlope, maximumTolerance)
			if err == nil {
				_, err = t.computeSlope(w)
			}
			return err
		}
	}
	return t.newConvergenceError()
}

// computeSlope moves to w and returns the derivative of the height there.
func (t *FoldTracker) computeSlope(w float64) (float64, error) {
	for i := 0; t.W != w; i++ {
		if i == maxTrackerSteps || !t.stepToward(w) {
			return 0, t.newConvergenceError()
		}
	}
	return t.tangent[0], nil
}

func (t *FoldTracker) moveToIncreasingSide() bool {
	for i := 0; t.tangent[0] <= 0; i++ {
		if i == maxTrackerSteps || !t.stepToward(math.Inf(-1)) {
			return false
		}
	}
	return true
}

func (t *FoldTracker) newConvergenceError() error {
	return fmt.Errorf("the curve cannot be followed past %v: %w", t.X, assocmem.ErrNotConverged)
}

// stepToward takes one predictor–corrector step toward w, and reports whether it succeeded.
func (t *FoldTracker) stepToward(w float64) bool {
	stepSize := min(math.Abs(w-t.W), maxTrackerStep/max(minTrackerSlope, maxNorm(t.tangent)))
	for range maxStepReductions {
		next := w
		if stepSize < math.Abs(w-t.W) {
			next = t.W + math.Copysign(stepSize, w-t.W)
		}
		x := floats.AddScaledTo(make([]float64, len(t.X)), t.X, next-t.W, t.tangent)
		if t.system.moveTo(append(x, next)) && t.system.iterateNewton(t.normal, false) && t.updateTangent() {
			return true
		}
		stepSize /= 4
	}
	return false
}

// updateTangent adopts the system's current point, and reports whether the curve has a tangent there.
func (t *FoldTracker) updateTangent() bool {
	s := t.system
	p, ok := s.newSample(nil, s.scale)
	if ok {
		floats.Scale(1/p.tangent[s.n], p.tangent)
		t.X, t.W, t.tangent = p.X, p.Param, p.tangent[:s.n]
	}
	return ok
}
