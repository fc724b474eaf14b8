package energy

import (
	"math"
	"slices"
)

// Exponential is E = −exp λ(2c − N).
type Exponential struct {
	N      int
	Lambda float64
}

// Step implements [Function].
func (e Exponential) Step(c int) float64 { return math.Exp(2 * e.Lambda * float64(c+1-e.N)) }

// Rescale implements [Function].
func (e Exponential) Rescale(levels []int32) (shift int, logUnit float64) {
	maxStep := min(int(slices.Max(levels)), e.N-1)
	return e.N - 1 - maxStep, e.computeLogStep(maxStep)
}

func (e Exponential) computeLogStep(c int) float64 {
	return e.Lambda*float64(2*c+2-e.N) + math.Log(-math.Expm1(-2*e.Lambda))
}

// SumSteps implements [Function].
func (e Exponential) SumSteps(steps []Count, t float64) float64 {
	maxStep := 0
	for _, s := range steps {
		maxStep = max(maxStep, s.Level)
	}
	// Summing the integer parts separately avoids cancellation at a small λ.
	integerPart, remainder := 0, 0.0
	for _, s := range steps {
		if x := 2 * e.Lambda * float64(s.Level-maxStep); x > -1 {
			integerPart, remainder = integerPart+s.Multiplicity, remainder+float64(s.Multiplicity)*math.Expm1(x)
		} else {
			remainder += float64(s.Multiplicity) * math.Exp(x)
		}
	}
	sum := float64(integerPart) + remainder
	if sum == 0 {
		return 0
	}
	return copySignNonzero(math.Exp(math.Log(math.Abs(sum))+e.computeLogStep(maxStep)-math.Log(t)), sum)
}

// SumLevels implements [Function].
func (e Exponential) SumLevels(levels []Count) (sum float64) {
	for _, l := range levels {
		sum -= float64(l.Multiplicity) * math.Exp(e.Lambda*float64(2*l.Level-e.N))
	}
	return sum
}
