package parisi

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/quad"
)

// Terms evaluates the terms of a layered network's free energy. It is not safe for concurrent use.
type Terms struct {
	spin, wall *Recursion
	m, scaled  []float64
}

// NewTerms returns Terms for rows of any length.
func NewTerms() *Terms {
	log2Cosh := func(h float64) float64 { return math.Abs(h) + math.Log1p(math.Exp(-2*math.Abs(h))) }
	return &Terms{
		spin: NewRecursion(Function{F: log2Cosh, Even: true, Width: logCoshWidth, Variation: logCoshWidth, Slope: 1}),
		wall: NewRecursion(Function{F: func(h float64) float64 { return quad.LogTail(-h) }, Width: 1, Variation: 1, Curvature: 1}),
	}
}

// saturatedSpinDepth is the Σ m²Δε that takes an overlap to within about 1e-8 of 1.
const saturatedSpinDepth = 32

// Spin is the term I[ε] of an Ising spin in a field, whose last function is ln 2cosh h.
// Its moments are the overlaps q_i.
func (t *Terms) Spin(out *Response, m, increments []float64, field float64) error {
	// A saturated level turns any f into ln 2cosh(m·h)/m, which is the last function in other units.
	free, unit, depth := len(increments), 1.0, 0.0
	for i, step := range increments {
		if depth += m[i] * m[i] * step; depth > saturatedSpinDepth {
			free, unit = i, m[i]
			break
		}
	}
	t.m, t.scaled = scale(t.m, 1/unit, m[:free]), scale(t.scaled, unit*unit, increments[:free])
	clear(out.Steps)
	clear(out.StepRatios)
	if err := t.spin.Run(out, t.m, t.scaled, unit*field); err != nil {
		return err
	}
	out.Value = out.Value/unit + kernel.Dot(increments[free:], m[free:])/2
	kernel.Affine(out.StepRatios, unit*unit, out.StepRatios, 0)
	out.Gap = max(1-kernel.Sum(out.Steps), 0)
	if free < len(increments) {
		out.Steps[free], out.StepRatios[free], out.Gap = out.Gap, out.Gap/increments[free], 0
	}
	return nil
}

// SpinEntropy returns I[ε] − ε_k/2 + ½ Σ (m_(i+1) − m_i) ε_i q_i, from a spin's response to the fields ε.
func SpinEntropy(spin Response, m, increments []float64) float64 {
	fields, entropy, gap := Sums(increments), spin.Value, spin.Gap
	for i := len(fields) - 1; i >= 0; i-- {
		entropy -= (m[i]*increments[i] + (m[i+1]-m[i])*fields[i]*gap) / 2
		gap += spin.Steps[i]
	}
	return entropy
}

// Wall is the term W[λ] of a hard constraint h > 0, whose last function is ln Φ(h/√gap), with
// gap = 1 − λ_k. Its moments are the forces K_i.
func (t *Terms) Wall(out *Response, m, increments []float64, gap float64) error {
	t.scaled = scale(t.scaled, 1/gap, increments)
	if err := t.wall.Run(out, m, t.scaled, 0); err != nil {
		return err
	}
	kernel.Affine(out.Steps, 1/gap, out.Steps, 0)
	kernel.Affine(out.StepRatios, 1/(gap*gap), out.StepRatios, 0)
	return nil
}

// scale returns factor·x, in the space of dst.
func scale(dst []float64, factor float64, x []float64) []float64 {
	dst = append(dst[:0], x...)
	kernel.Affine(dst, factor, dst, 0)
	return dst
}

// Sphere is the term of a spherical weight in the field Λ. Its moments are the overlaps Q_i, and
// its value is their entropy. With G_i = 1 − Q_k + Σ_(j>i) m_j ΔQ_j, they are
//
//	ΔQ_i = G_(i−1) G_i ΔΛ_i,    G_(−1) = G_0
//	B = ½ [1 + ln 2π + ln G_k + Q_0/G_0 + Σ_(i≥1) ln(G_(i−1)/G_i)/m_i]
func (*Terms) Sphere(out *Response, m, increments []float64) {
	inverse := solveSphericalConstraint(1, 0, m, increments)
	out.Gap = 1 / inverse
	for i, step := range increments {
		before := out.Gap
		inverse += m[i] * step
		out.Gap = 1 / inverse
		out.StepRatios[i], out.Steps[i] = before*out.Gap, before*out.Gap*step
	}
	g, sum := out.Gap, math.Log(out.Gap)
	for i := len(increments) - 1; i > 0; i-- {
		sum += math.Log1p(m[i]*out.Steps[i]/g) / m[i]
		g += m[i] * out.Steps[i]
	}
	out.Value = FreeSphere + (sum+out.Steps[0]/g)/2
}

// FreeSphere is ½(1 + ln 2π), the entropy of a weight without constraints.
const FreeSphere = 1.4189385332046727418
