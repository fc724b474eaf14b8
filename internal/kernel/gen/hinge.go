package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// hinge emits a kernel whose vectors are short, so it takes raw pointers and does not unroll.
func (s isa) hinge() {
	s.function("hinge", "func(n int, dst, x, s, y, z *float64, a, b float64) float64")
	n, i := Load(Param("n"), GP64()), GP64()
	at := map[string]Mem{}
	for _, operand := range []string{"dst", "x", "s", "y", "z"} {
		at[operand] = Mem{Base: Load(Param(operand), GP64()), Index: i, Scale: 8}
	}
	a, b, zero, total, step, v := s.scalar("a"), s.scalar("b"), s.zeros(1)[0], s.zeros(1)[0], s.vector(), s.vector()
	XORQ(i, i)

	Label("next")
	VMULPD(at["y"], a, step)
	VFMADD231PD(at["z"], b, step)
	VMOVUPD(at["x"], v)
	VFMADD231PD(at["s"], step, v)
	VMOVUPD(v, at["dst"])
	VMINPD(zero, v, v)
	VMULPD(v, v, v) // Apart from the sum, whose chain is shorter than a fused one's.
	VADDPD(v, total, total)
	ADDQ(U8(s.bytes/8), i)
	CMPQ(i, n)
	JL(LabelRef("next"))
	s.finishWith(VADDPD, total)
}

// hingeChange emits a kernel that iterates over the rows, for one vector of columns after another.
func (s isa) hingeChange() {
	s.function("hingeChange", "func(n, rows, stride int, dst, x, s, w, y *float64)")
	in := map[string]Register{}
	for _, operand := range []string{"n", "rows", "stride", "dst", "x", "s", "w", "y"} {
		in[operand] = Load(Param(operand), GP64())
	}
	at := func(operand string, index Register) Mem { return Mem{Base: in[operand], Index: index, Scale: 8} }
	column, row, element := GP64(), GP64(), GP64()
	zero, y, before, after, old, moved := s.vector(), s.vector(), s.vector(), s.vector(), s.vector(), s.vector()
	VXORPD(zero, zero, zero)
	XORQ(column, column)

	Label("columns")
	VMOVUPD(at("y", column), y)
	VMOVAPD(zero, before)
	VMOVAPD(zero, after)
	MOVQ(column, element)
	XORQ(row, row)

	Label("rows")
	VMOVUPD(at("x", element), old)
	VBROADCASTSD(at("w", row), moved)
	VMULPD(y, moved, moved)
	VFMADD132PD(at("s", element), old, moved)
	VMINPD(zero, old, old)
	VMINPD(zero, moved, moved)
	VFMADD231PD(old, old, before)
	VFMADD231PD(moved, moved, after)
	ADDQ(in["stride"], element)
	INCQ(row)
	CMPQ(row, in["rows"])
	JL(LabelRef("rows"))

	VSUBPD(before, after, after)
	VMOVUPD(after, at("dst", column))
	ADDQ(U8(s.bytes/8), column)
	CMPQ(column, in["n"])
	JL(LabelRef("columns"))
	finish()
}
