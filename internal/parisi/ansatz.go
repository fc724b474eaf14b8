package parisi

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// An Ansatz is a trial order parameter with k steps: the tilt is y_i between the overlaps q_(i−1) and
// q_i, and 1/T above q_k. Equivalently it is a measure with an atom of mass y_(i+1) − y_i at each q_i.
type Ansatz struct {
	// Gaps holds q_0, q_1 − q_0, …, 1 − q_k, so that small differences suffer no cancellation.
	// A gap that is 0 stays 0 in a minimisation: that pins q_0 = 0, or q_k = 1.
	Gaps []float64
	// Tilts holds y_0 = 0 to y_k.
	Tilts []float64
}

// StepCount returns k.
func (a Ansatz) StepCount() int { return len(a.Tilts) - 1 }

// Overlaps returns q_0 to q_k.
func (a Ansatz) Overlaps() []float64 {
	k := a.StepCount()
	overlaps := Overlaps(a.Gaps[:k+1])
	if top := a.Gaps[k+1]; top < 0.5 { // This rounds less than the sum.
		overlaps[k] = 1 - top
		for i := range k {
			overlaps[i] = min(overlaps[i], overlaps[k])
		}
	}
	return overlaps
}

// PadLevels appends merged levels to make up stepCount steps, and also returns the breakpoints m_0 to m_(k+1).
func PadLevels(overlaps, tilts []float64, stepCount int, temperature float64) (paddedOverlaps, paddedTilts, breakpoints []float64) {
	k, spacing := len(tilts)-1, 1.0
	if available := 1/temperature - tilts[k]; !math.IsInf(available, 0) {
		spacing = available / float64(stepCount-k+1)
	}
	for i := k + 1; i <= stepCount; i++ {
		overlaps, tilts = append(overlaps, overlaps[k]), append(tilts, tilts[k]+spacing*float64(i-k))
	}
	for _, y := range tilts {
		breakpoints = append(breakpoints, min(y*temperature, 1))
	}
	return overlaps, tilts, append(breakpoints, 1)
}

func (a Ansatz) clone() Ansatz { return Ansatz{slices.Clone(a.Gaps), slices.Clone(a.Tilts)} }

// normalize scales the gaps to a sum of 1.
func (a Ansatz) normalize() { floats.Scale(1/floats.Sum(a.Gaps), a.Gaps) }

// tilt returns y_i for i ≤ k + 1.
func (a Ansatz) tilt(i int, temperature float64) float64 {
	if i == len(a.Tilts) {
		return 1 / temperature
	}
	return a.Tilts[i]
}

// mass returns that of the atom at q_i, which is +Inf for i = k at T = 0.
func (a Ansatz) mass(i int, temperature float64) float64 {
	return a.tilt(i+1, temperature) - a.Tilts[i]
}

// A cut is a position within a level, where level k + 1 lies above q_k.
type cut struct {
	level    int
	fraction float64 // of the level's gap
}

// subdivide returns the same measure with an atom of no mass at each cut, and the indices of these
// atoms. The cuts must be in ascending order.
func (a Ansatz) subdivide(cuts []cut, temperature float64) (fine Ansatz, indices []int) {
	for level, gap := range a.Gaps {
		previous := 0.0
		for ; len(cuts) > 0 && cuts[0].level == level; cuts = cuts[1:] {
			indices = append(indices, len(fine.Tilts))
			fine.Gaps, fine.Tilts = append(fine.Gaps, gap*(cuts[0].fraction-previous)), append(fine.Tilts, a.tilt(level, temperature))
			previous = cuts[0].fraction
		}
		fine.Gaps = append(fine.Gaps, gap*(1-previous))
		if level < len(a.Tilts) {
			fine.Tilts = append(fine.Tilts, a.Tilts[level])
		}
	}
	return fine, indices
}

// merge returns a without level i ≥ 1, whose two atoms become one at their centre of mass.
func (a Ansatz) merge(i int, temperature float64) Ansatz {
	below, above := a.mass(i-1, temperature), a.mass(i, temperature)
	fraction := below / (below + above) // of the gap, that goes to the level above
	if i == a.StepCount() && a.Gaps[i+1] == 0 {
		fraction = 0
	} else if i == 1 && a.Gaps[0] == 0 && fraction > 0.5 {
		fraction = 1
	}
	merged := a.clone()
	merged.Gaps[i-1] += (1 - fraction) * a.Gaps[i]
	merged.Gaps[i+1] += fraction * a.Gaps[i]
	return Ansatz{slices.Delete(merged.Gaps, i, i+1), slices.Delete(merged.Tilts, i, i+1)}
}

// A parametrization maps unconstrained variables to the ansätze with the zero gaps of a given one.
// The gaps are a softmax, and y_i = Y_i/(1 + T·Y_i), where the increments of Y are exponentials.
type parametrization struct {
	temperature float64
	stepCount   int
	reference   int   // the gap whose logit is 0
	freeGaps    []int // the other gaps that are not 0
}

// newParametrization also returns the variables of a.
func newParametrization(a Ansatz, temperature float64) (p parametrization, x []float64) {
	p = parametrization{temperature: temperature, stepCount: a.StepCount(), reference: floats.MaxIdx(a.Gaps)}
	for j, gap := range a.Gaps {
		if gap > 0 && j != p.reference {
			p.freeGaps, x = append(p.freeGaps, j), append(x, math.Log(gap/a.Gaps[p.reference]))
		}
	}
	for i := range p.stepCount {
		low, high := a.Tilts[i], a.Tilts[i+1]
		x = append(x, math.Log((high-low)/((1-temperature*low)*max(1-temperature*high, minTopMass))))
	}
	return p, x
}

// minTopMass keeps the variables finite if 1 − m_k has been rounded to 0.
const minTopMass = 1e-15

// decode returns the ansatz of the variables x.
func (p parametrization) decode(x []float64) Ansatz {
	a := Ansatz{make([]float64, p.stepCount+2), make([]float64, p.stepCount+1)}
	a.Gaps[p.reference] = 1
	for n, j := range p.freeGaps {
		a.Gaps[j] = math.Exp(x[n])
	}
	a.normalize()
	var sum float64
	for i, logIncrement := range x[len(p.freeGaps):] {
		sum += math.Exp(logIncrement)
		a.Tilts[i+1] = sum / (1 + p.temperature*sum)
	}
	return a
}

// applyChainRule sets the gradient with respect to x, given the evaluation at a = decode(x).
func (p parametrization) applyChainRule(gradient, x []float64, a Ansatz, e *Evaluation) {
	byGap := make([]float64, len(a.Gaps))
	for i := p.stepCount; i >= 0; i-- {
		byGap[i] = byGap[i+1]
		if i < p.stepCount || a.Gaps[i+1] > 0 {
			byGap[i] -= a.mass(i, p.temperature) * e.Rates[i] * e.Defects[i] / 2
		}
	}
	mean := floats.Dot(byGap, a.Gaps)
	for n, j := range p.freeGaps {
		gradient[n] = a.Gaps[j] * (byGap[j] - mean)
	}
	var sum float64
	for i := p.stepCount; i > 0; i-- {
		factor, n := 1-p.temperature*a.Tilts[i], len(p.freeGaps)+i-1
		sum += e.TiltGradient[i] * factor * factor
		gradient[n] = sum * math.Exp(x[n])
	}
}
