package continuation

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
)

// An Ending is the reason why a [Branch] ends.
type Ending int

// The endings of a branch.
const (
	Reached    Ending = iota // At the final parameter.
	TurnedBack               // Moving away from the final parameter, with no further turn.
	Closed                   // At its own start.
	Unfinished               // With an error.
)

// A Branch is a curve of fixed points.
type Branch struct {
	Ending Ending

	system  *system
	samples []*sample
}

// Points returns all points of the branch in order, and those that are folds and branch points.
func (b Branch) Points() (all, folds, branchPoints []FixedPoint) {
	for _, p := range b.samples {
		all = append(all, p.FixedPoint)
		switch p.event {
		case foldEvent:
			folds = append(folds, p.FixedPoint)
		case branchPointEvent:
			branchPoints = append(branchPoints, p.FixedPoint)
		}
	}
	return all, folds, branchPoints
}

const (
	maxStepAttempts = 50_000 // Bounds time and memory. A typical branch takes 200.
	minUnitFraction = 1e-6   // Of a variable's expected range. A smaller unit would magnify its noise.
)

// A tracer extends a branch by pseudo-arclength continuation.
type tracer struct {
	Branch
	from, to     float64
	stepSize     float64
	anchorIndex  int // Of the sample with which the next one is compared to detect events.
	attemptCount int
	reverseCost  int       // See [tracer.chargeReverseStep].
	low, high    []float64 // The range of y so far.
	initialScale []float64
}

// Trace follows the problem's fixed point through any folds toward the parameter to. It calls progress
// with the current fraction of that range. With an error it returns the part of the branch that it found.
func (p Problem) Trace(ctx context.Context, to float64, progress func(float64)) (Branch, error) {
	t := &tracer{Ending: Unfinished, system: p.newSystem(ctx), from: p.Param, to: to, stepSize: initialStepSize}
	err := t.initialize(p)
	for err == nil && t.Ending == Unfinished {
		err = t.extend()
		progress(t.fraction(t.last().Param))
	}
	if err == nil && t.from != to {
		err = t.verifyTurns()
	}
	if t.Ending == TurnedBack || t.Ending == Closed {
		t.subdivideLongSteps()
	}
	if ctx.Err() != nil {
		t.Ending = Unfinished
		return t.Branch, ctx.Err()
	}
	return t.Branch, err
}

func (t *tracer) last() *sample     { return t.samples[len(t.samples)-1] }
func (t *tracer) previous() *sample { return t.samples[max(len(t.samples)-2, 0)] }

// fraction is 0 at the initial parameter and 1 at the final one.
func (t *tracer) fraction(param float64) float64 { return (param - t.from) / (t.to - t.from) }

// initialize finds the first sample.
func (t *tracer) initialize(problem Problem) error {
	s := t.system
	p, err := s.findFixedPoint(problem)
	if err != nil {
		return err
	}
	if t.from == t.to {
		t.samples, t.Ending = []*sample{{FixedPoint: p, y: slices.Clone(s.y)}}, Reached
		return nil
	}
	span := math.Abs(t.to - t.from)
	s.maxMagnitude[s.n], s.startedAtZero[s.n] = max(span, math.Abs(t.from)), false
	s.maxWeakModes = s.n
	if p.hasEigenvalueNearOne(singularTolerance) {
		s.measureNoise()
	}
	a, ok := s.newSample(nil, slices.Clone(s.scale))
	if !ok {
		return fmt.Errorf("the map has no derivative at x = %v, param = %v; start further inside its domain: %w", p.X, t.from, assocmem.ErrNotConverged)
	}
	amplification := 1 / min(1, a.distancesFromOne()[0])
	for i, x := range a.X {
		a.unit[i] = chooseInitialUnit(math.Abs(x), math.Abs(a.tangent[i]/a.tangent[s.n])*span, s.scale[i], amplification)
		s.maxMagnitude[i], s.startedAtZero[i] = s.scale[i], false
	}
	a.unit[s.n] = span
	floats.Scale(math.Copysign(1/a.length(a.tangent), t.to-t.from), a.tangent)
	t.samples, t.low, t.high, t.initialScale = []*sample{a}, slices.Clone(a.y), slices.Clone(a.y), slices.Clone(s.scale)
	return nil
}

// chooseInitialUnit estimates the range of a variable from its magnitude and from the distance that
// the tangent predicts, unless these are rounding error. An eigenvalue near 1 amplifies that error.
func chooseInitialUnit(magnitude, distance, scale, amplification float64) float64 {
	const minRelativeUnit = 1e-3 // For a variable that is constant at first.
	switch {
	case magnitude > targetResidual*amplification*scale:
		magnitude = max(magnitude, minUnitFraction*min(distance, scale))
	case distance > minJacobianNoise*amplification*scale:
		magnitude = min(distance, scale)
	default:
		return scale
	}
	unit := min(max(distance, minRelativeUnit*magnitude), magnitude)
	if amplification > maxNoiseRatio {
		// The eigenvalue may come closer to 1 before the variable counts as a weak mode.
		return max(unit, scale*minJacobianNoise/weakSingularValue/maxTangentNoise)
	}
	return unit
}

// extend adds a step to the branch, reduces the step size, or ends the branch.
func (t *tracer) extend() error {
	a := t.last()
	if t.isDiverging(a) {
		return t.stop(fmt.Errorf("x grows without bound near param = %v, before %v: %w", a.Param, t.to, assocmem.ErrNoSolution))
	}
	t.attemptCount++
	t.chargeReverseStep(a)
	switch {
	case t.exceedsReverseBudget(a):
		t.turnBack()
	case t.attemptCount > maxStepAttempts:
		return t.stop(fmt.Errorf("the branch has %d points by param = %v; follow it in shorter ranges: %w", len(t.samples), a.Param, assocmem.ErrTooLarge))
	case t.stepSize < minStepSize:
		return t.recoverFromStall(a)
	default:
		advanced := t.takeStep(a) || len(t.samples) == 1 && t.takeNaturalStep(a)
		if !advanced {
			t.stepSize /= stepReduction
		}
	}
	return nil
}

// appendSamples extends the branch, but not beyond the final parameter.
func (t *tracer) appendSamples(samples []*sample) bool {
	a := t.last()
	for i, b := range samples {
		t.snapToFinalParam(b)
		if t.fraction(b.Param) >= 1 {
			end, ok := t.sampleAtParam(a, b, t.to)
			if ok {
				t.samples, t.Ending = append(append(t.samples, samples[:i]...), end), Reached
			}
			return ok
		}
		a = b
	}
	t.samples = append(t.samples, samples...)
	t.updateUnits(a)
	return true
}

// updateUnits widens the units of the newest sample to the range covered.
func (t *tracer) updateUnits(a *sample) {
	a.unit = slices.Clone(a.unit)
	if !t.isApproaching() {
		// The range covered may be a small fraction of to − from, in which unit a fold would be a cusp.
		a.unit[len(a.X)] = minUnitFraction * math.Abs(t.to-t.from)
	}
	for i, y := range a.y {
		t.low[i], t.high[i] = min(t.low[i], y), max(t.high[i], y)
		a.unit[i] = max(a.unit[i], t.high[i]-t.low[i])
		t.system.maxMagnitude[i] = max(t.system.maxMagnitude[i], math.Abs(y))
	}
	a.normalizeTangent()
}

// snapToFinalParam moves an event to the final parameter, if it lies there within its own error.
func (t *tracer) snapToFinalParam(b *sample) {
	const eventError = 1e-8 // As a fraction of to − from.
	s, fraction := t.system, t.fraction(b.Param)
	if b.event == noEvent || fraction < 1-eventError || fraction >= 1 {
		return
	}
	if s.moveTo(append(slices.Clone(b.X), t.to)) && s.residual() <= targetResidual {
		b.Param, b.y[s.n], b.Residual, b.event = t.to, t.to, floats.Distance(s.image, b.X, math.Inf(1)), noEvent
	}
}

// sampleAtParam returns the sample between a and b at the given parameter.
func (t *tracer) sampleAtParam(a, b *sample, param float64) (*sample, bool) {
	if b.Param == param {
		return b, true
	}
	c := newSegment(a, b)
	if !t.system.solveAtParam(c, param) {
		return nil, false
	}
	return t.system.newSample(a.normal(c.chord), a.unit)
}

// subdivideLongSteps adds samples where a step is long for the range that the parameter actually covered.
func (t *tracer) subdivideLongSteps() {
	const minStepsPerRange = 24 // Enough for a plot.
	params := make([]float64, len(t.samples))
	for i, a := range t.samples {
		params[i] = a.Param
	}
	maxStep := (slices.Max(params) - slices.Min(params)) / minStepsPerRange
	subdivided := t.samples[:1:1]
	for i, b := range t.samples[1:] {
		c, pieceCount := newSegment(t.samples[i], b), math.Ceil(math.Abs(b.Param-params[i])/maxStep)
		for k := 1.0; k < pieceCount; k++ {
			p, ok := t.system.project(c, k/pieceCount)
			if ok {
				subdivided = append(subdivided, p)
			}
		}
		subdivided = append(subdivided, b)
	}
	t.samples = subdivided
}
