package energy

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric"
)

// StepTolerance times N is the relative rounding error assumed in a step of a [Table]. A step is the
// difference of two values that are about N times as large.
const StepTolerance = 8 * numeric.Epsilon

// A Table is a [Function] given by its value at each level. It is safe for concurrent use.
type Table []float64

// Step implements [Function].
func (e Table) Step(c int) float64 { return e[c] - e[c+1] }

// Rescale implements [Function].
func (e Table) Rescale([]int32) (shift int, logUnit float64) { return 0, 0 }

// SumSteps implements [Function]. A sum within the rounding error of the steps is a tie.
func (e Table) SumSteps(steps []Count, t float64) float64 {
	var sum, magnitude float64
	for _, s := range steps {
		term := float64(s.Multiplicity) * e.Step(s.Level)
		sum, magnitude = sum+term, magnitude+math.Abs(term)
	}
	if math.Abs(sum) <= StepTolerance*float64(len(e))*magnitude {
		return 0
	}
	return copySignNonzero(math.Abs(sum/t), sum)
}

// SumLevels implements [Function].
func (e Table) SumLevels(levels []Count) (sum float64) {
	for _, l := range levels {
		sum += float64(l.Multiplicity) * e[l.Level]
	}
	return sum
}
