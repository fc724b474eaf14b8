package rtransform

import "math"

const (
	edgeSampleCount = 6
	edgeSpacing     = 2e-3 // In δ. It balances the rounding error, ε/δ, against that of the extrapolation, δ⁶.
	edgeOvershoot   = 3    // The number of spacings over which the extrapolation stays accurate.

	curvatureAngle = 0.03 // The distance in φ over which the curvature is measured.
	minCurvature   = 1e-9 // Relative to max x. A flatter end is a plateau, at which C diverges.
)

// An edge is the top of the spectrum if that lies at an end of the support, where x ≈ max x − κφ².
// The pole R + 1/C = max x + κδ² then reaches it at a finite response, at which the glass sets in.
// Near it the integrals suffer cancellation, but the terms are analytic in C, so they are extrapolated.
type edge struct {
	curvature float64 // κ, or 0 if the spectrum has no such edge.
	sampled   bool
	responses [edgeSampleCount]float64 // Decreasing.
	terms     [edgeSampleCount]Terms
}

func (s *Spectrum) measureEdgeCurvature() float64 {
	coupling := func(cosSquared float64) float64 {
		c := s.eigenvalue(cosSquared)
		return c * s.filter(c)
	}
	const inward = curvatureAngle * curvatureAngle / 4
	for _, end := range [...][2]float64{{1, 1 - inward}, {0, inward}} {
		curvature := (s.maxX - coupling(end[1])) / (curvatureAngle * curvatureAngle)
		if coupling(end[0]) >= s.maxX && curvature > minCurvature*math.Abs(s.maxX)*min(1, s.sqrtLoad) {
			return curvature
		}
	}
	return 0
}

func (s *Spectrum) sampleEdge() {
	if s.edge.sampled {
		return
	}
	for k := range edgeSampleCount {
		delta := edgeSpacing * float64(k+1)
		distance := s.edge.curvature * delta * delta
		_, response, _, _ := s.integrate(pole{response: 1, gap: distance}) // C = ⟨1/(max x + distance − x)⟩.
		s.edge.responses[k] = response
		s.edge.terms[k] = s.computeTerms(pole{response, response * distance, 1/response - distance})
	}
	s.edge.sampled = true
}

// extrapolate evaluates the Lagrange polynomial through the samples.
func (e *edge) extrapolate(response float64) Terms {
	if response-e.responses[0] >= edgeOvershoot*(e.responses[0]-e.responses[1]) {
		return beyondDomain
	}
	var sum Terms
	for k, terms := range e.terms {
		weight := 1.0
		for other, at := range e.responses {
			if other != k {
				weight *= (response - at) / (e.responses[k] - at)
			}
		}
		sum.Signal += weight * terms.Signal
		sum.Reaction += weight * terms.Reaction
		sum.Slope += weight * terms.Slope
		sum.Variance += weight * terms.Variance
		sum.Entropy += weight * terms.Entropy
	}
	return sum
}
