package continuation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// shortStep is a displacement, relative to the scale, over which the linearization holds.
const shortStep = 1e-5

// A Problem selects a fixed point of Map at Param.
type Problem struct {
	Map       Map
	Start     []float64
	Param     float64
	UseNewton bool // Selects the limit of Newton's method from Start, and not that of iteration.
	Workers   int  // If above 1, the columns of a Jacobian are computed concurrently.
}

// FindFixedPoint returns the fixed point that the iteration x ← f(x) converges to from Start. If that
// is slow, overshoots or leaves the domain, it returns the limit of the flow dx/dτ = f(x) − x.
// Variables that are zero, equal or opposite in Start remain so, unless f separates them.
func (p Problem) FindFixedPoint() (FixedPoint, error) {
	return p.newSystem(context.Background()).findFixedPoint(p)
}

func (p Problem) newSystem(ctx context.Context) *system {
	s := newSystem(ctx, p.Map, len(p.Start))
	for i := 0; i < p.Workers && p.Workers > 1; i++ {
		s.workers = append(s.workers, newSystem(ctx, p.Map, s.n))
	}
	return s
}

func (s *system) findFixedPoint(p Problem) (FixedPoint, error) {
	y := append(slices.Clone(p.Start), p.Param)
	if !s.restartAt(y) {
		return FixedPoint{}, fmt.Errorf("the map gives %v at the start x = %v, param = %v; start inside its domain: %w",
			s.image, p.Start, p.Param, assocmem.ErrInput)
	}
	if p.UseNewton {
		return s.findByNewton(y)
	}
	point, ok := s.findSymmetricFixedPoint(y)
	if ok {
		return point, nil
	}
	return s.findByIteration(y)
}

func (s *system) findByNewton(y []float64) (FixedPoint, error) {
	for i, x := range y[:s.n] {
		s.startedAtZero[i] = math.Abs(x) <= zeroTolerance*maxNorm(y[:s.n]) // As in a solution that was computed before.
	}
	converged := roots.FindSystemRoot(func(dst, x []float64) bool {
		copy(s.trial, x)
		s.trial[s.n] = y[s.n]
		ok := s.evaluate(dst, s.trial)
		floats.Sub(dst, x)
		return ok
	}, y[:s.n])
	if s.moveTo(y) && converged {
		s.recordMagnitudes()
		s.widenScales()
		p, ok := s.refinePoint()
		if ok {
			return p, nil
		}
	}
	return FixedPoint{}, fmt.Errorf("the Newton iteration at param = %v did not converge: it ended at x = %v, which maps to %v; start nearer to a solution: %w",
		y[s.n], s.y[:s.n], s.image, assocmem.ErrNotConverged)
}

func (s *system) findByIteration(y []float64) (FixedPoint, error) {
	// Plain iteration that overshoots can end in any basin, so it comes last.
	var lastErr error
	for _, approach := range [...]func() bool{
		func() bool { return s.iteratePlain(true) },
		func() bool { return true },
		func() bool { return s.iteratePlain(false) },
	} {
		if !s.restartAt(y) || !approach() {
			continue
		}
		s.widenScales()
		if s.integrateFlow() {
			s.widenScales()
			p, ok := s.refinePoint()
			if ok && !s.isDrifting(y) {
				return p, nil
			}
		}
		lastErr = s.newConvergenceError()
	}
	return FixedPoint{}, cmp.Or(lastErr, s.newConvergenceError())
}

// restartAt moves to y and discards the history of magnitudes.
func (s *system) restartAt(y []float64) bool {
	for i := range y {
		s.maxMagnitude[i], s.startedAtZero[i] = math.Abs(y[i]), y[i] == 0
	}
	return s.moveTo(y)
}

func (s *system) newConvergenceError() error {
	param := s.y[s.n]
	if s.outsidePoint != nil {
		return fmt.Errorf("iteration at param = %v did not converge, and the map is not finite at x = %v; try another start: %w",
			param, s.outsidePoint[:s.n], assocmem.ErrNotConverged)
	}
	return fmt.Errorf("iteration at param = %v did not converge, even with damping: it ended at x = %v, which maps to %v; try another start: %w",
		param, s.y[:s.n], s.image, assocmem.ErrNotConverged)
}

// isDrifting reports whether the current point only appears fixed because its steps are lost to
// rounding, as for x ← x + 1. In that case so does a point well beyond it.
func (s *system) isDrifting(start []float64) bool {
	const minDistance, extrapolation = 0.1, 0.3 // Relative to the scale, and to the distance from start.
	floats.SubTo(s.step, s.y, start)
	floats.AddScaledTo(s.trial, s.y, extrapolation, s.step)
	floats.Div(s.step, s.scale)
	return maxNorm(s.step) > minDistance && s.evaluate(s.trialImage, s.trial) &&
		s.trialResidual() <= 2*max(s.residual(), roundingResidual)
}

// overshoots reports whether f(x) − x points against the plain step somewhere along that step.
func (s *system) overshoots() bool {
	for _, fraction := range [...]float64{0.25, 0.5, 0.75} {
		copy(s.trial, s.y)
		for i, f := range s.image {
			s.trial[i] += fraction * (f - s.y[i])
		}
		if !s.evaluate(s.trialImage, s.trial) {
			return true
		}
		var product float64
		for i, f := range s.image {
			product += (f - s.y[i]) / s.scale[i] * ((s.trialImage[i] - s.trial[i]) / s.scale[i])
		}
		if product < 0 {
			return true
		}
	}
	return false
}

// iteratePlain applies the map, and reports whether the flow can take over: the steps have become
// short, or shrink, or vary so slowly that the flow would take the same path.
func (s *system) iteratePlain(stopOnOvershoot bool) bool {
	const (
		maxSteps, windowSize = 200, 50 // Beyond that many steps the exponential integrator is cheaper.
		longStep             = 0.05    // Such a step can cross into another basin.
		slowChange           = 0.1     // Relative difference of consecutive steps.
	)
	var windowMax [maxSteps / windowSize]float64
	var change, length float64
	clear(s.step)
	for k := range maxSteps {
		s.recordMagnitudes()
		s.updateScales()
		change, length = 0, s.residual()
		if length < shortStep {
			return true
		}
		if stopOnOvershoot && length > longStep && s.overshoots() {
			return false
		}
		windowMax[k/windowSize] = max(windowMax[k/windowSize], length)
		for i, f := range s.image {
			change = max(change, math.Abs(f-s.y[i]-s.step[i])/s.scale[i])
			s.step[i], s.y[i] = f-s.y[i], f
		}
		if !s.evaluate(s.image, s.y) {
			return false
		}
	}
	return change < slowChange*length || windowMax[len(windowMax)-1] < maxContraction*windowMax[len(windowMax)-2]
}
