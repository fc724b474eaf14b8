package parisi

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/numeric"
)

// A Site evaluates the recursion of one spin in units of energy, in which nothing diverges at T = 0.
// The tilts y_i = m_i/T replace the breakpoints, and with y_0 = 0,
//
//	Ψ_(i−1)(x) = (1/y_i) ln E exp(y_i Ψ_i(x + z√v_i)),    Ψ = E Ψ_0(field + z√v_0).
//
// A Site is not safe for concurrent use.
type Site interface {
	// Evaluate fills out for the tilts y_0 to y_k, which are non-decreasing and at most 1/T, and the
	// variances v_0 to v_k. At T = 0, v_k must be positive. See also [RoundTemperature].
	Evaluate(out *Averages, temperature, field float64, tilts, variances []float64)
}

// RoundTemperature returns 0 for a T that changes a free energy of order 1 by no more than rounding.
// A [Site] needs that, since the cost of T > 0 grows as ln(1/T).
func RoundTemperature(t float64) float64 {
	const negligibleTemperature = 1e-13
	if t < negligibleTemperature {
		return 0
	}
	return t
}

// Averages holds the value of a [Site] and its derivatives. ⟨·⟩ is the mean under P_i.
type Averages struct {
	Value          float64   // Ψ.
	Magnetization  float64   // ∂Ψ/∂field.
	Entropy        float64   // ∂Ψ/∂T at constant tilts and variances.
	Susceptibility float64   // ⟨Ψ_k″⟩, which is Complements[k]/T for T > 0.
	Complements    []float64 // 1 − ⟨Ψ_i′²⟩, with a small relative error also close to 0.
	Curvatures     []float64 // ⟨Ψ_i″²⟩, the derivative of ⟨Ψ_i′²⟩ with respect to the variance.
	TiltGradient   []float64 // ∂Ψ/∂y_i.
}

// reset sets the averages to zero, for the given number of levels.
func (a *Averages) reset(levelCount int) {
	*a = Averages{Complements: a.Complements, Curvatures: a.Curvatures, TiltGradient: a.TiltGradient}
	for _, row := range []*[]float64{&a.Complements, &a.Curvatures, &a.TiltGradient} {
		clear(resize(row, levelCount))
	}
}

// resize sets the length of a buffer, whose contents are then arbitrary, and returns it.
func resize(buffer *[]float64, n int) []float64 {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

// SphericalSite is a spin on the sphere Σσ² = N, whose measure has total mass 1. With a Lagrange
// multiplier b_k every Ψ_i is a parabola of curvature 1/b_i, where b_i = b_(i−1) + y_i v_i, and
//
//	2Ψ = (field² + v_0)/b_0 + Σ ln(b_i/b_(i−1))/y_i + b_k + T (ln(T/b_k) − 1).
type SphericalSite struct{}

// Evaluate implements [Site].
func (SphericalSite) Evaluate(out *Averages, temperature, field float64, tilts, variances []float64) {
	out.reset(len(tilts))
	b := solveSphericalConstraint(temperature, field, tilts, variances)
	out.Magnetization, out.Value = field/b, field*field/(2*b)
	moment := out.Magnetization * out.Magnetization
	for i, v := range variances {
		x := tilts[i] * v / b
		remainder := numeric.Log1pRemainder(x)
		if x > 1 { // The remainder would cancel.
			out.Value += math.Log1p(x) / (2 * tilts[i])
		} else {
			out.Value += v / b * (1 - x*remainder) / 2
		}
		out.TiltGradient[i] = (moment*v + v*v/(b*b)*remainder) / 2
		next := b + tilts[i]*v
		out.Complements[i], out.Curvatures[i] = v/(b*next), 1/(next*next) // The increment, until the sum below.
		moment, b = moment+out.Complements[i], next
	}
	complement := temperature / b
	out.Susceptibility, out.Entropy = 1/b, math.Log(complement)/2
	out.Value += (b - temperature) / 2
	if complement > 0 {
		out.Value += temperature * out.Entropy
	}
	for i, increment := range slices.Backward(out.Complements) {
		out.Complements[i], complement = complement, complement+increment
	}
}

// solveSphericalConstraint returns the b_0 for which ⟨σ²⟩ = 1, that is
//
//	field²/b_0² + Σ v_i/(b_(i−1) b_i) + T/b_k = 1,    b_(−1) = b_0.
//
// The left side is convex and decreasing, so Newton's method converges monotonically from a lower
// bound, until rounding makes its step negligible. Each term, being at most 1, gives such a bound.
func solveSphericalConstraint(temperature, field float64, tilts, variances []float64) float64 {
	root, offset := math.Abs(field), 0.0
	for i, v := range variances {
		if v > 0 {
			half := tilts[i] * v / 2
			root, offset = max(root, v/(half+math.Sqrt(half*half+v))-offset), offset+2*half
		}
	}
	root = max(root, temperature-offset)
	for {
		inverse, b := 1/root, root
		total := field * inverse * field * inverse
		slope := 2 * total * inverse
		for i, v := range variances {
			b += tilts[i] * v
			increment := v * inverse / b
			total, slope, inverse = total+increment, slope+increment*(inverse+1/b), 1/b
		}
		step := (total + temperature*inverse - 1) / (slope + temperature*inverse*inverse)
		if !(step > numeric.Epsilon*root) {
			return root
		}
		root += step
	}
}
