package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	// laneVectors is the number of vectors that hold one value for each query.
	laneVectors = 2
	// laneBlock rows of laneVectors accumulators leave three of AVX2's registers for the operands.
	laneBlock = 6
)

// A laneEmitter emits the kernels of kernel.Lanes for one instruction set and precision.
type laneEmitter struct {
	isa
	p precision
}

func (s isa) lanes(p precision) {
	e := laneEmitter{s, p}
	e.logits()
	e.selectRows()
	e.exp()
	e.accumulate()
	e.multiply()
}

// function starts a kernel whose signature has T for the element type.
func (e laneEmitter) function(name, signature string) {
	e.isa.function(fmt.Sprint("lane", name, 8*e.p.size), strings.ReplaceAll(signature, "T", e.p.element))
}

// at addresses vector j of a row of lanes.
func (e laneEmitter) at(base Register, row, j int) Mem {
	return Mem{Base: base, Disp: (row*laneVectors + j) * e.bytes}
}

func (e laneEmitter) loadRow(base Register, row int) (vectors [laneVectors]VecVirtual) {
	for j := range vectors {
		vectors[j] = e.load(e.at(base, row, j))
	}
	return vectors
}

func (e laneEmitter) storeRow(vectors [laneVectors]VecVirtual, base Register, row int) {
	for j, v := range vectors {
		VMOVUPD(v, e.at(base, row, j))
	}
}

func (e laneEmitter) advance(base Register, rowCount int) {
	ADDQ(U32(rowCount*laneVectors*e.bytes), base)
}

// outerProduct adds to each row of sums the product of one scalar and the row of lanes at base.
func (e laneEmitter) outerProduct(sums *[laneBlock][laneVectors]VecVirtual, base Register, scalar func(i int) Mem) {
	operand := e.loadRow(base, 0)
	for i := range sums {
		factor := e.vector()
		e.p.broadcast(scalar(i), factor)
		for j, v := range operand {
			e.p.fma(v, factor, sums[i][j])
		}
	}
	e.advance(base, 1)
}

// rowOffset returns indices[i]·strideBytes.
func rowOffset(indices Register, i int) Register {
	offset := GP64()
	MOVLQSX(Mem{Base: indices, Disp: 4 * i}, offset)
	IMULQ(parameter("strideBytes"), offset)
	return offset
}

func (e laneEmitter) logits() {
	e.function("Logits", "func(dst, rows *T, strideBytes int, indices []int32, x *T, columnCount int, maxima *T)")
	dst, indices, left := Load(Param("dst"), GP64()), slice("indices"), Load(Param("indices").Len(), GP64())
	Label("block")
	var rows [laneBlock]Register
	var sums [laneBlock][laneVectors]VecVirtual
	x := Load(Param("x"), GP64())
	for i := range rows {
		rows[i], sums[i] = rowOffset(indices, i), e.loadRow(x, 0)
		ADDQ(parameter("rows"), rows[i])
	}
	e.advance(x, 1)
	column := GP64()
	XORQ(column, column)
	Label("column")
	e.outerProduct(&sums, x, func(i int) Mem { return Mem{Base: rows[i], Index: column, Scale: e.p.size} })
	INCQ(column)
	CMPQ(column, parameter("columnCount"))
	JL(LabelRef("column"))

	maxima := Load(Param("maxima"), GP64())
	largest := e.loadRow(maxima, 0)
	for i := range sums {
		e.storeRow(sums[i], dst, i)
		for j := range largest {
			e.p.maximum(sums[i][j], largest[j], largest[j])
		}
	}
	e.storeRow(largest, maxima, 0)
	e.advance(dst, laneBlock)
	ADDQ(U8(4*laneBlock), indices)
	SUBQ(U8(laneBlock), left)
	JG(LabelRef("block"))
	finish()
}

// compare sets the bits of mask for the lanes of vector j in which key ≥ limit, and returns an
// emitter that clears the other lanes of a vector. Vector 0 must come first.
func (e laneEmitter) compare(mask GPVirtual, j int, key, limit VecVirtual) (clearBelow func(v VecVirtual)) {
	const greaterOrEqual = U8(0x1d)
	bits := mask
	if j > 0 {
		bits = GP32()
	}
	if e.name == avx512.name {
		keep := K()
		e.p.compare(greaterOrEqual, limit, key, keep)
		KMOVW(keep, bits)
		clearBelow = func(v VecVirtual) { e.p.maskedMove(v, keep, v) }
	} else {
		keep := e.vector()
		e.p.compare(greaterOrEqual, limit, key, keep)
		e.p.signBits(keep, bits)
		clearBelow = func(v VecVirtual) { VANDPD(keep, v, v) }
	}
	if j > 0 {
		SHLL(U8(j*e.bytes/int(e.p.size)), bits)
		ORL(bits, mask)
	}
	return clearBelow
}

// compact emits a loop over the rows of z, which copies to kept the indices of those rows for
// which body sets some bit of mask, and returns their count. It has no data-dependent branch.
func (e laneEmitter) compact(kept Register, body func(z, row, count Register, mask GPVirtual), epilogue func()) {
	z, indices, length := Load(Param("z"), GP64()), slice("indices"), Load(Param("indices").Len(), GP64())
	row, count, mask, index := GP64(), GP64(), GP32(), GP32()
	XORQ(row, row)
	XORQ(count, count)
	Label("row")
	body(z, row, count, mask)
	MOVL(Mem{Base: indices, Index: row, Scale: 4}, index)
	MOVL(index, Mem{Base: kept, Index: count, Scale: 4})
	NEGL(mask) // sets the carry unless mask is zero
	ADCQ(U8(0), count)
	e.advance(z, 1)
	INCQ(row)
	CMPQ(row, length)
	JL(LabelRef("row"))
	epilogue()
	Store(count, ReturnIndex(0))
	finish()
}

func (e laneEmitter) selectRows() {
	e.function("Select", "func(selected *int32, masks *uint32, z *T, indices []int32, thresholds *T) int")
	masks, thresholds := Load(Param("masks"), GP64()), e.loadRow(Load(Param("thresholds"), GP64()), 0)
	e.compact(Load(Param("selected"), GP64()), func(z, row, _ Register, mask GPVirtual) {
		for j, v := range e.loadRow(z, 0) {
			e.compare(mask, j, v, thresholds[j])
		}
		MOVL(mask, Mem{Base: masks, Index: row, Scale: 4})
	}, func() {})
}

func (e laneEmitter) exp() {
	e.function("Exp", "func(z *T, indices []int32, shifts *T, floor T, sums *T) int")
	first, sums, floor := Load(Param("z"), GP64()), Load(Param("sums"), GP64()), e.vector()
	e.p.broadcast(parameter("floor"), floor)
	shifts, totals := e.loadRow(Load(Param("shifts"), GP64()), 0), e.loadRow(sums, 0)
	zero, exponential := e.hoist(constant(0)), e.exponential(e.p)
	e.compact(slice("indices"), func(z, _, count Register, mask GPVirtual) {
		dst := GP64()
		IMUL3Q(U32(laneVectors*e.bytes), count, dst)
		ADDQ(first, dst)
		for j := range totals {
			t := e.load(e.at(z, 0, j))
			e.p.subtract(shifts[j], t, t)
			clearBelow := e.compare(mask, j, t, floor)
			e.p.minimum(zero, t, t)
			e.p.maximum(floor, t, t)
			weight := exponential(t)
			clearBelow(weight)
			VMOVUPD(weight, e.at(dst, 0, j))
			e.p.add(weight, totals[j], totals[j])
		}
	}, func() { e.storeRow(totals, sums, 0) })
}

func (e laneEmitter) accumulate() {
	e.function("Accumulate", "func(sums, rows *T, strideBytes int, indices []int32, weights *T, columnCount int)")
	dst, columns, columnsLeft := Load(Param("sums"), GP64()), Load(Param("rows"), GP64()), Load(Param("columnCount"), GP64())
	Label("block")
	var sums [laneBlock][laneVectors]VecVirtual
	for i := range sums {
		sums[i] = e.loadRow(dst, i)
	}
	weights, indices, left := Load(Param("weights"), GP64()), slice("indices"), Load(Param("indices").Len(), GP64())
	Label("row")
	row := rowOffset(indices, 0)
	ADDQ(columns, row)
	e.outerProduct(&sums, weights, func(i int) Mem { return Mem{Base: row, Disp: i * int(e.p.size)} })
	ADDQ(U8(4), indices)
	DECQ(left)
	JNZ(LabelRef("row"))
	for i := range sums {
		e.storeRow(sums[i], dst, i)
	}
	e.advance(dst, laneBlock)
	ADDQ(U8(laneBlock*e.p.size), columns)
	SUBQ(U8(laneBlock), columnsLeft)
	JG(LabelRef("block"))
	finish()
}

func (e laneEmitter) multiply() {
	e.function("Multiply", "func(dst, x *T, rowCount int)")
	dst, x, left := Load(Param("dst"), GP64()), Load(Param("x"), GP64()), Load(Param("rowCount"), GP64())
	Label("row")
	product := e.loadRow(dst, 0)
	for j, v := range product {
		e.p.multiply(e.at(x, 0, j), v, v)
	}
	e.storeRow(product, dst, 0)
	e.advance(dst, 1)
	e.advance(x, 1)
	DECQ(left)
	JNZ(LabelRef("row"))
	finish()
}
