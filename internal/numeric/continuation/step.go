package continuation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Step control. Step sizes are arclengths, in the units of the sample at which the step starts.
const (
	initialStepSize  = 1e-3     // Short, since the first units are only estimates.
	maxStepSize      = 0.2      // At least five steps across the range of any variable.
	minStepSize      = 1e-10    // Shorter steps are dominated by the error of the corrector.
	smoothStepSize   = 1e-4     // Shorter steps occur near kinks and jumps, which would be mistaken for noise.
	localLength      = 0.02     // An eigenvalue that stays near 1 over a longer distance does not indicate an event.
	minFoldPairStep  = 1e-5     // Two folds within a shorter step differ in the parameter by less than rounding.
	maxParamStep     = 1.0 / 64 // As a fraction of to − from.
	targetAngle      = 0.1      // By which the tangent should turn in a step, in radians. Twice that is rejected.
	maxStepGrowth    = 1.5      // After an accepted step.
	stepReduction    = 3        // After a rejected step.
	finalStepStretch = 1.1      // A step is stretched by up to this factor to end at the final parameter.
	maxPointError    = 0.01     // The Newton step that remains after correction, relative to the step size.
)

// takeStep tries one step from a: it predicts, corrects, checks the curvature and detects events.
func (t *tracer) takeStep(a *sample) bool {
	stepSize, isFinal := t.limitStepSize(a)
	t.system.outsidePoint, t.system.maxWeakModes = nil, t.countPersistentModes(a)
	if !t.predict(a, stepSize) || !t.correct(a, stepSize, isFinal) {
		return false
	}
	b, ok := t.system.newSample(a.normal(a.tangent), a.unit)
	if !ok {
		return false
	}
	c := newSegment(a, b)
	angle := c.turningAngle()
	if !(angle < 2*targetAngle) || c.mayHideFolds() && stepSize > minFoldPairStep {
		return false
	}
	if t.passesThroughStart(c) {
		first := *t.samples[0]
		first.tangent, first.unit = slices.Clone(first.tangent), a.unit
		first.normalizeTangent()
		b = &first
	}
	if !t.detectAndAppend(b) {
		return false
	}
	if t.Ending == Unfinished && floats.Equal(b.y, t.samples[0].y) {
		t.Ending = Closed
	}
	t.stepSize *= min(maxStepGrowth, targetAngle/angle)
	return true
}

// limitStepSize returns the size of the next step from a, and whether it ends at the final parameter.
func (t *tracer) limitStepSize(a *sample) (stepSize float64, isFinal bool) {
	fraction, rate := t.fraction(a.Param), a.tangent[len(a.X)]/(t.to-t.from)
	// Behind the initial parameter, steps may grow in proportion to the distance.
	t.stepSize = min(t.stepSize, maxStepSize, max(maxParamStep, -fraction/4)/math.Abs(rate))
	if fraction+finalStepStretch*t.stepSize*rate >= 1 {
		return (1 - fraction) / rate, true
	}
	return t.stepSize, false
}

// predict moves along the parabola through the last two tangents, but not beyond the final parameter,
// where the map need not be defined.
func (t *tracer) predict(a *sample, stepSize float64) bool {
	const maxExtrapolation = 3 // The curvature is valid for this multiple of the previous step.
	s, n, previous := t.system, len(a.X), t.previous()
	copy(s.y, a.y)
	previousSize := a.length(floats.SubTo(s.step, a.y, previous.y))
	floats.ScaleTo(s.step, stepSize, a.tangent)
	if stepSize < maxExtrapolation*previousSize && a.cosine(a.tangent, previous.tangent) > minAlignment {
		weight := stepSize * stepSize / (2 * previousSize)
		floats.AddScaled(s.step, weight, a.tangent)
		floats.AddScaled(s.step, -weight/a.length(previous.tangent), previous.tangent)
	}
	floats.Div(s.step, s.scale)
	if t.fraction(a.Param)+stepSize*a.tangent[n]/(t.to-t.from) > 1-zeroTolerance {
		s.y[n], s.step[n] = t.to, 0
	}
	if !s.tryStep() {
		return false
	}
	s.acceptTrial()
	return true
}

// correct moves the predicted point onto the branch, and reports whether the result is accurate.
func (t *tracer) correct(a *sample, stepSize float64, isFinal bool) bool {
	s, normal := t.system, a.normal(a.tangent)
	if isFinal {
		normal = nil
	}
	correct := s.correct // A short step follows a failure. Like a weak mode, it needs an accurate Jacobian.
	if stepSize > initialStepSize && len(s.weakModes) == 0 {
		correct = s.correctCheaply
	}
	if !correct(normal) {
		return false
	}
	// A residual is either noise in the map, or a sign that the step passed the fold of a small variable.
	// Noise also matters for the sign of an eigenvalue near 1.
	residual := s.residual()
	isNoiseRelevant := residual > max(targetResidual, maxNoiseRatio*maxNorm(s.noise)) || a.hasEigenvalueNearOne(singularTolerance)
	if isNoiseRelevant && stepSize >= smoothStepSize {
		s.measureNoise()
	}
	floats.Mul(s.step, s.scale)
	return residual <= max(targetResidual, maxNoiseRatio*maxNorm(s.noise)) && !(a.length(s.step) > maxPointError*max(stepSize, t.stepSize))
}

// detectAndAppend adds b to the branch, after the events that precede it. If the sign of an eigenvalue or
// of paramTangent has just become noise, detection waits for a later sample.
func (t *tracer) detectAndAppend(b *sample) bool {
	anchor := t.samples[t.anchorIndex]
	c := newSegment(anchor, b)
	distance := c.a.length(c.chord)
	if b.neutralCount() > anchor.neutralCount() && distance < localLength || anchor.hasDirection() && !b.hasDirection() && distance < maxStepSize {
		return t.appendSamples([]*sample{b})
	}
	events, ok := t.system.detectEvents(c)
	if !ok {
		return false
	}
	// If stability changes without a turn, the step may have jumped across the fold of a small variable.
	if len(events) > 0 && anchor.paramTangent()*b.paramTangent() > 0 && t.shrinkUnits(t.last()) {
		return false
	}
	if len(events) > 0 {
		t.samples = t.samples[:t.anchorIndex+1]
	}
	if !t.appendSamples(append(events, b)) {
		return false
	}
	t.anchorIndex = len(t.samples) - 1
	return true
}

// passesThroughStart reports whether the first sample lies on the segment.
func (t *tracer) passesThroughStart(c segment) bool {
	const maxDistance = 1e-7 // Between two corrected copies of one point.
	s, a, first := t.system, c.a, t.samples[0]
	offset := floats.SubTo(make([]float64, len(first.y)), first.y, a.y)
	u := a.dot(offset, c.chord) / a.dot(c.chord, c.chord)
	if u <= 0 || u > 1 || a.cosine(offset, c.chord) < minAlignment || a.cosine(first.tangent, c.chord) < minAlignment {
		return false
	}
	y, _ := c.interpolate(u)
	floats.SubTo(offset, first.y, y)
	floats.AddScaled(y, a.dot(offset, c.chord)/a.dot(c.chord, c.chord), c.chord)
	return s.moveTo(y) && s.correct(a.normal(c.chord)) && a.length(floats.SubTo(offset, first.y, s.y)) < maxDistance
}
