package parisi

// P is convex in the measure. Moving a small mass from q to q′ lowers it at the rate [Φ(q′) − Φ(q)]/2,
// where Φ = ∫ defect dλ. An ansatz is therefore the exact solution if and only if every atom is a
// global maximum of Φ, and any higher local maximum is a position for a new atom.

// An instability is a local maximum of Φ that is higher than the adjacent atoms.
type instability struct {
	cut
	gain float64 // an estimate of the decrease of P that more steps in this level can give
}

var (
	// The defect is sampled at these logits of a level's gap. One that is much wider than an adjacent
	// level is a jump of q(x), and can be unstable very close to its ends.
	narrowLevelLogits = []float64{-1.6, -0.5, 0.5, 1.6}
	wideLevelLogits   = []float64{-9, -6, -3.7, -2.2, -1.2, -0.4, 0.4, 1.2, 2.2, 3.4, 5, 7, 10, 14}
)

const (
	// wideLevelRatio is the ratio of gaps from which a level counts as wide.
	wideLevelRatio = 4
	// maxLocationSteps is the number of regula falsi steps toward a maximum whose height is not yet positive.
	maxLocationSteps = 4
	// gainFactor times mass times height is 1.5 times the error of a level in which q(x) is continuous.
	gainFactor = 0.1
)

// A crossing brackets a downward zero crossing of the defect within one level.
type crossing struct {
	level                 int
	low, high             float64 // fractions of the gap
	lowDefect, highDefect float64
}

func (c crossing) interpolate() cut {
	return cut{c.level, c.low + (c.high-c.low)*c.lowDefect/(c.lowDefect-c.highDefect)}
}

// findInstabilities returns the instabilities of a stationary ansatz, in ascending order.
func (s *Search) findInstabilities(a Ansatz) (found []instability) {
	crossings := s.findCrossings(a)
	cuts := make([]cut, len(crossings))
	for range maxLocationSteps {
		for n, c := range crossings {
			cuts[n] = c.interpolate()
		}
		fine, indices := a.subdivide(cuts, s.temperature())
		e := s.evaluate(0, fine)
		found = found[:0]
		for n, index := range indices {
			gain := s.estimateGain(a, cuts, n, index, e)
			if gain > minGain {
				found = append(found, instability{cuts[n], gain})
			}
			if c := &crossings[n]; e.Defects[index] > 0 {
				c.low, c.lowDefect = cuts[n].fraction, e.Defects[index]
			} else {
				c.high, c.highDefect = cuts[n].fraction, e.Defects[index]
			}
		}
		if len(found) > 0 || len(crossings) == 0 {
			break
		}
	}
	return found
}

// estimateGain returns the gain of cut n, which is the atom index of the subdivided ansatz that e evaluates.
// ∂P/∂y_i is half the increase of Φ over level i.
func (s *Search) estimateGain(a Ansatz, cuts []cut, n, index int, e *Evaluation) float64 {
	c := cuts[n]
	var overBelow, overAbove float64 // Φ at the cut, less Φ at an adjacent atom
	for j := 0; j <= n && cuts[n-j].level == c.level; j++ {
		overBelow += 2 * e.TiltGradient[index-j]
	}
	for j := 0; c.level <= a.StepCount() && n+j < len(cuts) && cuts[n+j].level == c.level; j++ {
		overAbove -= 2 * e.TiltGradient[index+j+1]
	}
	// The two are equal at an exact minimum. Interpolation removes the effect of a residual gradient.
	weight := c.fraction
	switch c.level {
	case 0:
		weight = 1
	case a.StepCount() + 1:
		weight = 0
	}
	height := (1-weight)*overBelow + weight*overAbove
	below, above := s.availableMasses(a, c)
	return gainFactor * height * (below + above)
}

// availableMasses returns the masses that the atoms below and above a cut can give to a new one,
// in the proportion that conserves their centre of mass.
// The mass of the last atom diverges as T → 0, but new tilts are of the order of the existing ones.
func (s *Search) availableMasses(a Ansatz, c cut) (below, above float64) {
	k, level := a.StepCount(), c.level
	if level > 0 {
		below = a.mass(level-1, s.temperature())
	}
	if level <= k {
		above = min(a.mass(level, s.temperature()), maxTiltRatio*max(a.Tilts[level], 1))
	}
	if below > 0 && above > 0 {
		mass := min(below/(1-c.fraction), above/c.fraction)
		return mass * (1 - c.fraction), mass * c.fraction
	}
	return below, above
}

// maxTiltRatio bounds the mass that an atom offers, relative to its tilt.
const maxTiltRatio = 3

// findCrossings samples the defect within every level.
func (s *Search) findCrossings(a Ansatz) (crossings []crossing) {
	var cuts []cut
	for level, gap := range a.Gaps {
		logits := wideLevelLogits
		if 0 < level && level < a.StepCount() && gap < wideLevelRatio*min(a.Gaps[level-1], a.Gaps[level+1]) {
			logits = narrowLevelLogits
		}
		for _, logit := range logits {
			if gap > 0 {
				cuts = append(cuts, cut{level, logistic(logit)})
			}
		}
	}
	fine, indices := a.subdivide(cuts, s.temperature())
	defects := s.evaluate(0, fine).Defects
	for n, c := range cuts {
		defect := defects[indices[n]]
		switch {
		case n == 0 && c.level == 0 && defect < 0, n == len(cuts)-1 && defect > 0: // The maximum is at an end of [0, 1], or close to it.
			crossings = append(crossings, crossing{c.level, c.fraction, c.fraction, 1, -1})
		case defect >= 0:
		case n > 0 && cuts[n-1].level == c.level && defects[indices[n-1]] >= 0:
			crossings = append(crossings, crossing{c.level, cuts[n-1].fraction, c.fraction, defects[indices[n-1]], defect})
		}
	}
	return crossings
}

// insertAtoms returns a with a new atom at each cut. Each takes the given fraction of the
// masses that are available to it.
func (s *Search) insertAtoms(a Ansatz, cuts []cut, fraction float64) Ansatz {
	fine, indices := a.subdivide(cuts, s.temperature())
	for n, c := range cuts {
		below, above := s.availableMasses(a, c)
		fine.Tilts[indices[n]] -= fraction * below
		if above > 0 {
			fine.Tilts[indices[n]+1] += fraction * above
		}
	}
	return fine
}
