package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// reduce emits a loop whose body updates an accumulator, and returns the accumulators' lanes
// merged by the instruction merge.
func (s isa) reduce(start float64, merge func(...Op), body func(total VecVirtual, at address)) {
	var totals [unroll]VecVirtual
	for i := range totals {
		totals[i] = s.load(constant(start))
	}
	s.loop(func(slot int, at address) { body(totals[slot], at) })
	s.finishWith(merge, totals[:]...)
}

// finishWith ends a kernel that returns the lanes of its accumulators, merged.
func (s isa) finishWith(merge func(...Op), totals ...VecVirtual) {
	for _, other := range totals[1:] {
		merge(other, totals[0], totals[0])
	}
	s.fold(totals[0], merge)
	Store(X0, ReturnIndex(0))
	finish()
}

// upperHalf puts the upper half of v in the lower half of dst.
func (s isa) upperHalf(v Op, dst Vec) {
	if s.name == avx512.name {
		VEXTRACTI64X4(U8(1), v, dst.AsY())
	} else {
		VEXTRACTF128(U8(1), v, dst.AsX())
	}
}

// fold merges the 64-bit lanes of v into the lowest lane of X0. Its last steps have no encoding for
// the upper sixteen registers, so it names its own.
func (s isa) fold(v VecVirtual, merge func(...Op)) {
	if s.name == avx512.name {
		s.upperHalf(v, Z1)
		merge(Y1, v.AsY(), Y0)
	} else {
		VMOVAPD(v, Y0)
	}
	avx2.upperHalf(Y0, Y1)
	merge(X1, X0, X0)
	VPERMILPD(U8(1), X0, X1)
	merge(X1, X0, X0)
}

func (s isa) reductions() {
	s.function("sum", "func(x []float64) float64")
	x := slice("x")
	s.reduce(0, VADDPD, func(total VecVirtual, at address) { VADDPD(at(x, 8), total, total) })

	s.function("max", "func(x []float64) float64")
	x = slice("x")
	s.reduce(math.Inf(-1), VMAXPD, func(total VecVirtual, at address) { VMAXPD(at(x, 8), total, total) })

	s.function("maxAbs", "func(x []float64) float64")
	x = slice("x")
	s.reduce(0, VMAXPD, func(total VecVirtual, at address) { VMAXPD(s.abs(s.load(at(x, 8))), total, total) })

	s.function("dot", "func(x, y []float64) float64")
	x, y := slice("x"), slice("y")
	s.reduce(0, VADDPD, func(total VecVirtual, at address) { VFMADD231PD(at(y, 8), s.load(at(x, 8)), total) })
}

// transform emits a loop that stores in dst the result of body for each vector of x.
func (s isa) transform(body func(v VecVirtual, at address)) {
	dst, x := slice("dst"), slice("x")
	s.loop(func(_ int, at address) {
		v := s.load(at(x, 8))
		body(v, at)
		VMOVUPD(v, at(dst, 8))
	})
	finish()
}

func (s isa) maps() {
	s.function("affine", "func(dst []float64, a float64, x []float64, b float64)")
	a, b := s.scalar("a"), s.scalar("b")
	s.transform(func(v VecVirtual, _ address) { VFMADD213PD(b, a, v) })

	s.function("axpby", "func(dst []float64, a float64, x []float64, b float64, y []float64)")
	a, b, y := s.scalar("a"), s.scalar("b"), slice("y")
	s.transform(func(v VecVirtual, at address) {
		VMULPD(a, v, v)
		VFMADD231PD(at(y, 8), b, v)
	})

	s.function("product", "func(dst, x, y []float64)")
	y = slice("y")
	s.transform(func(v VecVirtual, at address) { VMULPD(at(y, 8), v, v) })

	s.function("clamp", "func(dst, x []float64)")
	s.transform(func(v VecVirtual, _ address) { VMAXPD(constant(0), v, v) })

	s.function("sqrt", "func(dst, x []float64)")
	s.transform(func(v VecVirtual, _ address) {
		VMAXPD(constant(0), v, v)
		VSQRTPD(v, v)
	})

	s.function("prune", "func(dst, x []float64, cutoff float64)")
	cutoff := s.scalar("cutoff")
	s.transform(func(v VecVirtual, _ address) { s.zeroBelow(v, s.abs(v), cutoff) })

	s.function("narrow", "func(dst []float32, x []float64)")
	dst, x := slice("dst"), slice("x")
	s.loop(func(_ int, at address) {
		v := s.half()
		if s.name == avx512.name {
			VCVTPD2PS(at(x, 8), v)
		} else {
			VCVTPD2PSY(at(x, 8), v)
		}
		VMOVUPS(v, at(dst, 4))
	})
	finish()

	s.function("widen", "func(dst []float64, x []float32)")
	dst, x = slice("dst"), slice("x")
	s.loop(func(_ int, at address) {
		v := s.vector()
		VCVTPS2PD(at(x, 4), v)
		VMOVUPD(v, at(dst, 8))
	})
	finish()
}

// filter emits the sum over a stencil, with its weights in registers. Its loop runs over dst.
func (s isa) filter() {
	const taps = 13
	s.function("filter", fmt.Sprintf("func(dst, x []float64, weights *[%d]float64)", taps))
	dst, x, from := slice("dst"), slice("x"), Load(Param("weights"), GP64())
	var weights [taps]VecVirtual
	for j := range weights {
		weights[j] = s.vector()
		VBROADCASTSD(Mem{Base: from, Disp: 8 * j}, weights[j])
	}
	s.loopOver("dst", func(_ int, at address) {
		sum := s.vector()
		VMULPD(at(x, 8), weights[0], sum)
		for j := 1; j < taps; j++ {
			VFMADD231PD(at(x, 8).Offset(8*j), weights[j], sum)
		}
		VMOVUPD(sum, at(dst, 8))
	})
	finish()
}
