package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// exponential returns an emitter of e^t = 2ⁿ·e^r, with n = round(t/ln 2) and |r| ≤ ½ ln 2. The emitter
// overwrites its argument. The Taylor series of e^r is doubled and scaled by 2ⁿ⁻¹, so that the
// largest n needs no special case and larger t overflow to +Inf by themselves.
func (s isa) exponential(p precision) func(t VecVirtual) VecVirtual {
	const ln2Low = 2.319046813846299558e-17 // ln 2 − float64(ln 2)
	invariant := func(x float64) Op { return s.hoist(p.constant(x)) }
	// Adding this rounds to an integer, and leaves the exponent field of 2ⁿ⁻¹ in the low bits.
	round := invariant(math.Ldexp(1.5, p.mantissaBits) + float64(p.exponentBias-1))
	log2e, ln2 := invariant(math.Log2E), []Op{invariant(math.Ln2)}
	if p.size == double.size {
		ln2 = append(ln2, invariant(ln2Low))
	}
	coefficient := make([]Op, p.expDegree+1)
	for k := range coefficient {
		coefficient[k] = invariant(2 / math.Gamma(float64(k+1)))
	}
	return func(r VecVirtual) VecVirtual {
		n, scale := s.vector(), s.load(round)
		p.fma(log2e, r, scale)
		p.subtract(round, scale, n)
		for _, part := range ln2 {
			p.negatedFMA(part, n, r)
		}
		// Two chains in r² halve the latency of Horner's rule. The last two terms come after
		// they join, to keep the rounding error down.
		square, series, even := n, s.load(coefficient[p.expDegree]), s.load(coefficient[p.expDegree-1])
		p.multiply(r, r, square)
		for k := p.expDegree - 2; k > 1; k -= 2 {
			p.horner(coefficient[k], square, series)
			p.horner(coefficient[k-1], square, even)
		}
		p.horner(even, r, series)
		p.horner(coefficient[1], r, series)
		p.horner(coefficient[0], r, series)
		p.shiftLeft(U8(p.mantissaBits), scale, scale)
		p.multiply(scale, series, series)
		return series
	}
}

// exp emits the exponential of a vector, with a floor and a sum.
func (s isa) exp() {
	s.function("exp", "func(dst, x []float64, shift, floor float64) float64")
	dst, x := slice("dst"), slice("x")
	shift, floor, ceiling := s.scalar("shift"), s.scalar("floor"), s.load(constant(710))
	exponential := s.exponential(double)
	s.reduce(0, VADDPD, func(total VecVirtual, at address) {
		t, clamped := s.vector(), s.vector()
		VADDPD(at(x, 8), shift, t)
		// In this order of operands a NaN passes through.
		VMINPD(t, ceiling, clamped)
		VMAXPD(clamped, floor, clamped)
		result := exponential(clamped)
		s.zeroBelow(result, t, floor)
		VMOVUPD(result, at(dst, 8))
		VADDPD(result, total, total)
	})
}
