// Package energy evaluates the energy of one pattern as a function of its level: the number of
// neurons, from 0 to N, that agree with it. Step c is the energy at level c less that at level c + 1.
package energy

import "math"

// A Function is the energy of one model. It is not safe for concurrent use.
type Function interface {
	// Step returns step c, in the unit that Rescale returns with a shift of 0.
	Step(c int) float64
	// Rescale keeps the steps next to these levels within the range of a float64:
	// step c is Step(c + shift) times exp(logUnit).
	Rescale(levels []int32) (shift int, logUnit float64)
	// SumSteps returns the sum of the counted steps divided by T ≥ 0, to rounding. Only a tie gives 0.
	SumSteps(steps []Count, t float64) float64
	// SumLevels returns the total energy of the counted levels.
	SumLevels(levels []Count) float64
}

// A Count is the signed multiplicity of a level or a step.
type Count struct{ Level, Multiplicity int }

// A Histogram accumulates counts in a time that does not depend on N.
type Histogram struct {
	multiplicities []int32
	isListed       []bool
	counts         []Count
}

// NewHistogram returns an empty histogram of the levels 0 to n.
func NewHistogram(n int) *Histogram {
	return &Histogram{multiplicities: make([]int32, n+1), isListed: make([]bool, n+1)}
}

// Add changes the multiplicity of a level.
func (h *Histogram) Add(level, multiplicity int) {
	if !h.isListed[level] {
		h.isListed[level], h.counts = true, append(h.counts, Count{Level: level})
	}
	h.multiplicities[level] += int32(multiplicity)
}

// Drain empties the histogram and returns its nonzero counts, which are valid until the next Add.
func (h *Histogram) Drain() []Count {
	nonzero := h.counts[:0]
	for _, c := range h.counts {
		c.Multiplicity = int(h.multiplicities[c.Level])
		if c.Multiplicity != 0 {
			nonzero = append(nonzero, c)
		}
		h.multiplicities[c.Level], h.isListed[c.Level] = 0, false
	}
	h.counts = h.counts[:0]
	return nonzero
}

// copySignNonzero is [math.Copysign], but keeps the sign of a magnitude that has underflowed to 0.
func copySignNonzero(magnitude, sign float64) float64 {
	return math.Copysign(max(magnitude, math.SmallestNonzeroFloat64), sign)
}
