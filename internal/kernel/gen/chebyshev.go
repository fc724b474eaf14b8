package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// chebyshev emits Clenshaw's recurrence, for a positive multiple of 32 elements and at least one coefficient.
func (s isa) chebyshev() {
	s.function("chebyshev", "func(dst, x, c []float64)")
	n, k, lanes := Load(Param("x").Len(), GP64()), GP64(), s.bytes/8
	dst, x := Mem{Base: slice("dst")}, Mem{Base: slice("x")}
	c := Mem{Base: slice("c"), Index: k, Scale: 8}
	coefficient, spare := s.vector(), s.vector()
	var twice, last, before [unroll]VecVirtual

	Label("block")
	for j := range unroll {
		twice[j], last[j], before[j] = s.vector(), s.vector(), s.vector()
		VMOVUPD(x.Offset(8*lanes*j), twice[j])
		VADDPD(twice[j], twice[j], twice[j])
		VXORPD(last[j], last[j], last[j])
		VXORPD(before[j], before[j], before[j])
	}
	Load(Param("c").Len(), k)

	Label("term")
	DECQ(k)
	VBROADCASTSD(c, coefficient)
	JZ(LabelRef("finish"))
	for j := range unroll {
		VSUBPD(before[j], coefficient, spare)
		VMOVAPD(last[j], before[j])
		VFMADD213PD(spare, twice[j], last[j])
	}
	JMP(LabelRef("term"))

	Label("finish")
	for j := range unroll {
		VSUBPD(before[j], coefficient, spare)
		VFMADD231PD(x.Offset(8*lanes*j), last[j], spare)
		VMOVUPD(spare, dst.Offset(8*lanes*j))
	}
	ADDQ(U32(8*lanes*unroll), x.Base)
	ADDQ(U32(8*lanes*unroll), dst.Base)
	SUBQ(U8(lanes*unroll), n)
	JG(LabelRef("block"))
	finish()
}
