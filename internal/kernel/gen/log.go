package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// log emits ln x = n·ln 2 + 2 artanh r, where x = 2ⁿ·y with √½ ≤ y < √2, and r = (y−1)/(y+1).
// The series of artanh is cut where its remainder is 1e-18.
func (s isa) log() {
	const (
		terms = 11
		// An integer in the low bits of this one is added to it.
		carrier = 0x1p52
	)
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	s.function("log", "func(dst, x []float64)")
	s.transform(func(v VecVirtual, _ address) {
		n, r, square, series := s.vector(), s.vector(), s.vector(), s.load(constant(2.0/(2*terms-1)))
		VPADDQ(pattern(math.Float64bits(1)-rootHalf), v, v)
		VPSRLQ(U8(52), v, n)
		VORPD(constant(carrier), n, n)
		VSUBPD(constant(carrier+1023), n, n)
		VANDPD(pattern(1<<52-1), v, v)
		VPADDQ(pattern(rootHalf), v, v)
		VSUBPD(constant(1), v, r)
		VADDPD(constant(1), v, v)
		VDIVPD(v, r, r)
		VMULPD(r, r, square)
		for k := terms - 2; k >= 0; k-- {
			VFMADD213PD(constant(2/float64(2*k+1)), square, series)
		}
		VMULPD(r, series, v)
		VFMADD231PD(constant(math.Ln2), n, v)
	})
}
