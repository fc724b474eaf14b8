package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// tile emits the inner loop of a matrix product, which package kernel describes as tileFunc.
// Its panel is the given number of vectors wide.
func (s isa) tile(name string, p precision, vectors int) {
	const rows, sliceHeader = 6, 24
	s.function(name, fmt.Sprintf("func(c, a *[%d][]%s, column int, panel []%[2]s, terms []int32, add bool)", rows, p.element))

	var sums [rows][]VecVirtual
	for i := range sums {
		for range vectors {
			sum := s.vector()
			VXORPD(sum, sum, sum)
			sums[i] = append(sums[i], sum)
		}
	}
	eachSum := func(emit func(sum VecVirtual, home Mem)) {
		c, column, row := Load(Param("c"), GP64()), Load(Param("column"), GP64()), GP64()
		for i := range sums {
			MOVQ(Mem{Base: c, Disp: sliceHeader * i}, row)
			for j, sum := range sums[i] {
				emit(sum, Mem{Base: row, Index: column, Scale: p.size, Disp: s.bytes * j})
			}
		}
	}
	CMPB(Load(Param("add"), GP8()), U8(0))
	JE(LabelRef("start"))
	eachSum(func(sum VecVirtual, home Mem) { VMOVUPD(home, sum) })

	Label("start")
	var a [rows]Register
	headers := Load(Param("a"), GP64())
	for i := range a {
		a[i] = GP64()
		MOVQ(Mem{Base: headers, Disp: sliceHeader * i}, a[i])
	}
	panel, term, left := slice("panel"), slice("terms"), Load(Param("terms").Len(), GP64())
	TESTQ(left, left)
	JZ(LabelRef("store"))

	Label("loop")
	k, offset := GP64(), GP64()
	MOVLQSX(Mem{Base: term}, k)
	MOVQ(k, offset)
	SHLQ(U8(bits.TrailingZeros(uint(vectors*s.bytes))), offset)
	b := make([]VecVirtual, vectors)
	for j := range b {
		b[j] = s.load(Mem{Base: panel, Index: offset, Scale: 1, Disp: s.bytes * j})
	}
	for i := range a {
		factor := s.vector()
		p.broadcast(Mem{Base: a[i], Index: k, Scale: p.size}, factor)
		for j := range b {
			p.fma(b[j], factor, sums[i][j])
		}
	}
	ADDQ(U8(4), term)
	DECQ(left)
	JNZ(LabelRef("loop"))

	Label("store")
	eachSum(func(sum VecVirtual, home Mem) { VMOVUPD(sum, home) })
	finish()
}
