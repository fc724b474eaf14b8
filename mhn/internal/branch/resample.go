package branch

import "math"

const (
	// Adjacent points of a drawn curve are about maxCurveSpacing apart, with at most maxSubdivision
	// intervals between two samples.
	maxCurveSpacing, maxSubdivision = 0.04, 8
	curveAccuracy                   = 1e-4
	// A pattern's path is extended in steps of extensionStep in log β, until the other patterns
	// have less than maxExtensionWeight.
	extensionStep, maxExtensionWeight = 0.15, 1e-4
)

// Resample returns points of a path that are dense enough to be drawn as a curve. They lie strictly
// between its ends.
func (t *Tracker) Resample(p *Path) (samples []Sample) {
	appendPoint := func(logBeta float64) bool {
		isNew := len(samples) == 0 || math.Exp(logBeta) > math.Exp(samples[len(samples)-1].LogBeta)
		ok := isNew && p.Lives(math.Exp(logBeta)) && t.refineOnPath(p, math.Exp(logBeta), curveAccuracy)
		if ok {
			samples = append(samples, Sample{Point: t.Point(), LogBeta: logBeta, Top: t.Origin})
		}
		return ok
	}
	for i, s := range p.Samples[:len(p.Samples)-1] {
		next := p.Samples[i+1]
		t.SetBeta(math.Exp(s.LogBeta))
		count := min(math.Floor(t.Distance(s.Point, next.Point)/maxCurveSpacing)+1, maxSubdivision)
		if s.margin > 0 {
			appendPoint(s.LogBeta)
		}
		for j := 0.5; j < count && (count > 1 || s.margin == 0 || next.margin == 0); j++ {
			fraction := j / count
			// Next to an end the state moves as a square root.
			if s.margin == 0 {
				fraction *= fraction
			} else if next.margin == 0 {
				fraction *= 2 - fraction
			}
			appendPoint(s.LogBeta + fraction*(next.LogBeta-s.LogBeta))
		}
	}
	last := p.Samples[len(p.Samples)-1]
	for logBeta := last.LogBeta; p.Lost == nil && appendPoint(logBeta) && t.Trace > maxExtensionWeight; {
		logBeta += extensionStep
	}
	if len(samples) == 0 {
		return p.Samples[:1]
	}
	return samples
}
