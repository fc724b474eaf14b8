package parisi

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/anderson"
)

// A stepper applies corrections. While they are large it adapts their damping to the angle between
// consecutive ones, and once they are small it applies Anderson mixing.
type stepper struct {
	damping   float64
	stiffness []float64 // by level, for the corrector
	mixBelow  float64
	mixer     anderson.Mixer

	minSize, lastSize float64 // of the residuals
	stalled           int     // steps since the minimum
	last, unmixed     []float64
}

const (
	// maxStalledSteps is the number of steps without progress after which mixing is suspended. Mixing seeks
	// the nearest minimum of the residual, which can stop a jump of q(x) before it reaches its position.
	maxStalledSteps = 20
	// progressRatio is the reduction of the residual that counts as progress.
	progressRatio = 0.7
	// maxMixingResidual is the residual below which the iteration is close enough to linear for mixing.
	maxMixingResidual = 0.01
	// An increment changes by at most these factors: in a correction, and in the mixing that follows.
	maxCorrectionRatio, maxMixingRatio = 10, 1.3
	// maxMixedFraction is the relative correction above which a level counts as opening or merging.
	maxMixedFraction = 0.8
)

func newStepper(rows, levels int) *stepper {
	return &stepper{
		damping: 0.6, stiffness: slices.Repeat([]float64{1}, levels), mixBelow: maxMixingResidual, minSize: math.Inf(1),
		last: make([]float64, rows*levels), unmixed: make([]float64, rows*levels),
	}
}

func (s *stepper) restart() {
	s.minSize, s.stalled = math.Inf(1), 0
	s.mixer.Reset()
}

// apply changes x by the given fractions. The residual is the change of the overlaps, and size its largest element.
func (s *stepper) apply(x, fractions, residual []float64, size, floor float64) {
	if s.lastSize >= s.mixBelow {
		s.adaptDamping(residual, size)
	}
	s.stalled++
	if size < progressRatio*s.minSize {
		s.minSize, s.stalled = size, 0
	}
	if s.stalled > maxStalledSteps {
		s.mixBelow = min(0.3*s.minSize, maxMixingResidual)
		s.restart()
	}
	if size > 2*s.lastSize || size >= s.mixBelow {
		s.mixer.Reset()
	}
	s.lastSize = size
	copy(s.last, residual)

	for j, u := range fractions {
		if x[j] > 1000*floor { // Near the floor the correction is exact.
			u *= s.damping
		}
		x[j] *= min(max(1+u, 1.0/maxCorrectionRatio), maxCorrectionRatio)
	}
	copy(s.unmixed, x)
	s.mixer.Mix(x, residual)
	// Mixing is linear, so it is not applied to levels that are opening or merging.
	for j, unmixed := range s.unmixed {
		x[j] = min(max(x[j], unmixed/maxMixingRatio), unmixed*maxMixingRatio)
		if math.Abs(fractions[j]) > maxMixedFraction {
			x[j] = unmixed
		}
	}
}

// adaptDamping lengthens steps that keep their direction, and shortens those that oscillate. The level at
// which a layer orders can be far stiffer than the corrector assumes, so each has its own stiffness.
func (s *stepper) adaptDamping(residual []float64, size float64) {
	const minCosine = 0.9
	switch cosine := kernel.Dot(s.last, residual) / math.Sqrt(kernel.Dot(s.last, s.last)*kernel.Dot(residual, residual)); {
	case cosine > minCosine:
		s.damping = min(1.2*s.damping, 1)
	case cosine < 0:
		s.damping = max(0.6*s.damping, 0.4)
	}
	for i := range s.stiffness {
		var now, before, across float64
		for j := i; j < len(residual); j += len(s.stiffness) {
			now, before, across = now+residual[j]*residual[j], before+s.last[j]*s.last[j], across+residual[j]*s.last[j]
		}
		switch {
		case now < 0.1*size*size: // Another level dominates the residual.
		case across < -before/2:
			s.stiffness[i] *= 2
		case across > minCosine*before:
			s.stiffness[i] = max(s.stiffness[i]/1.2, 1)
		}
	}
}
