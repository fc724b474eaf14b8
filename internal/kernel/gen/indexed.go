package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// indexedBlock is the number of rows that share the loads of a vector, and one horizontal sum.
const indexedBlock = 4

// loopOverRows emits a loop over blocks of indexed rows and, within it, over their columns. The
// body gets origin − row for each row of the block. The pointers in perRow, to float64 values,
// advance with the rows.
func (s isa) loopOverRows(p precision, prefetch bool, perRow []Register, prologue func(), body func(negated [indexedBlock]VecVirtual, column Register), epilogue func()) {
	// The count stays in the frame, since the prefetches take the last registers.
	indices, left, origin := slice("indices"), frameAddress(Param("indices").Len()), Load(Param("origin"), GP64())
	Label("block")
	var rows [indexedBlock]Register
	for i := range rows {
		rows[i] = rowOffset(indices, i)
		ADDQ(parameter("rows"), rows[i])
	}
	var upcoming []Register
	if prefetch {
		upcoming = upcomingRows(indices)
	}
	prologue()
	column := GP64()
	XORQ(column, column)
	Label("column")
	base := s.load(Mem{Base: origin, Index: column, Scale: 1})
	var negated [indexedBlock]VecVirtual
	for i := range negated {
		negated[i] = s.vector()
		p.subtract(Mem{Base: rows[i], Index: column, Scale: 1}, base, negated[i])
	}
	for _, row := range upcoming {
		PREFETCHT0(Mem{Base: row, Index: column, Scale: 1})
	}
	body(negated, column)
	ADDQ(U8(s.bytes), column)
	CMPQ(column, parameter("strideBytes"))
	JL(LabelRef("column"))
	epilogue()
	for _, pointer := range perRow {
		ADDQ(U8(8*indexedBlock), pointer)
	}
	ADDQ(U8(4*indexedBlock), indices)
	SUBQ(U8(indexedBlock), left)
	JG(LabelRef("block"))
	finish()
}

// upcomingRows returns the addresses of the block after next, which hardware prefetchers cannot
// foresee, or of the block at lastBlock if that comes first.
func upcomingRows(indices Register) (rows []Register) {
	block := GP64()
	LEAQ(Mem{Base: indices, Disp: 2 * 4 * indexedBlock}, block)
	CMPQ(block, parameter("lastBlock"))
	CMOVQHI(parameter("lastBlock"), block)
	for i := range indexedBlock {
		rows = append(rows, rowOffset(block, i))
		ADDQ(parameter("rows"), rows[i])
	}
	return rows
}

// storeSums stores the horizontal sums of four AVX2 vectors, as float64. It transposes with
// shuffles, which are faster than horizontal additions.
func storeSums(p precision, v []VecVirtual, dst Register) {
	// Each step interleaves two vectors in two ways, and adds the results.
	merge := func(low, high func(...Op), a, b VecVirtual) {
		other := YMM()
		high(b, a, other)
		low(b, a, a)
		p.add(other, a, a)
	}
	if p.size == single.size {
		merge(VUNPCKLPS, VUNPCKHPS, v[0], v[1])
		merge(VUNPCKLPS, VUNPCKHPS, v[2], v[3])
		merge(VUNPCKLPD, VUNPCKHPD, v[0], v[2])
		VEXTRACTF128(U8(1), v[0], v[1].AsX())
		VADDPS(v[1].AsX(), v[0].AsX(), v[0].AsX())
		VCVTPS2PD(v[0].AsX(), v[0])
	} else {
		halves := func(selector U8) func(...Op) {
			return func(ops ...Op) { VPERM2F128(selector, ops[0], ops[1], ops[2]) }
		}
		merge(VUNPCKLPD, VUNPCKHPD, v[0], v[1])
		merge(VUNPCKLPD, VUNPCKHPD, v[2], v[3])
		merge(halves(0x20), halves(0x31), v[0], v[2])
	}
	VMOVUPD(v[0], Mem{Base: dst})
}

func (s isa) projectRows(p precision) {
	s.function(fmt.Sprint("projectRows", 8*p.size), fmt.Sprintf("func(dots, norms *float64, rows *%s, strideBytes int, indices []int32, origin, v *%[1]s, lastBlock *int32)", p.element))
	dots, norms, v := Load(Param("dots"), GP64()), Load(Param("norms"), GP64()), Load(Param("v"), GP64())
	var dot, norm []VecVirtual
	s.loopOverRows(p, true, []Register{dots, norms}, func() {
		dot, norm = s.zeros(indexedBlock), s.zeros(indexedBlock)
	}, func(negated [indexedBlock]VecVirtual, column Register) {
		direction := s.load(Mem{Base: v, Index: column, Scale: 1})
		for i, d := range negated {
			p.negatedFMA(d, direction, dot[i])
			p.fma(d, d, norm[i])
		}
	}, func() {
		storeSums(p, dot, dots)
		storeSums(p, norm, norms)
	})
}

func (s isa) sumRows(p precision) {
	s.function(fmt.Sprint("sumRows", 8*p.size), fmt.Sprintf("func(sum *%s, weights *float64, rows *%[1]s, strideBytes int, indices []int32, origin *%[1]s)", p.element))
	sum, weights := Load(Param("sum"), GP64()), Load(Param("weights"), GP64())
	var weight [indexedBlock]VecVirtual
	s.loopOverRows(p, false, []Register{weights}, func() {
		narrowed := YMM()
		if p.size == single.size {
			VCVTPD2PSY(Mem{Base: weights}, narrowed.AsX())
			VINSERTF128(U8(1), narrowed.AsX(), narrowed, narrowed)
		}
		for i := range weight {
			if weight[i] = s.vector(); p.size == single.size {
				VPERMILPS(U8(0x55*i), narrowed, weight[i])
			} else {
				VBROADCASTSD(Mem{Base: weights, Disp: 8 * i}, weight[i])
			}
		}
	}, func(negated [indexedBlock]VecVirtual, column Register) {
		// The block is summed apart, so that successive blocks depend on one addition only.
		partial, at := negated[0], Mem{Base: sum, Index: column, Scale: 1}
		p.multiply(weight[0], partial, partial)
		for i := 1; i < indexedBlock; i++ {
			p.fma(weight[i], negated[i], partial)
		}
		total := s.load(at)
		p.subtract(partial, total, total)
		VMOVUPD(total, at)
	}, func() {})
}
