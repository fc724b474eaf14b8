package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// forEachMove emits a loop over the parameter moves. The body gets the index of a move in a
// register, and the address of its step.
func forEachMove(label string, body func(index Register, step Mem)) {
	move, remaining, index := slice("moves"), Load(Param("moves").Len(), GP64()), GP64()
	Label(label)
	MOVQ(Mem{Base: move}, index)
	body(index, Mem{Base: move, Disp: 8})
	ADDQ(U8(16), move)
	DECQ(remaining)
	JNZ(LabelRef(label))
}

const (
	rowVectors = 4 // In a block of a row.
	cacheLine  = 64

	// prefetchDistance is in bytes. A row is too short for the hardware to detect it in time.
	prefetchDistance = 384
)

// addRows emits a loop over the blocks of a row whose elements take size bytes. For each move,
// accumulate adds the even and the odd elements of a block to separate sums of twice that size.
// Then store interleaves a pair of sums, and adds it to dst.
func (s isa) addRows(size int, accumulate func(sums []VecVirtual, row, step Mem), store func(even, odd VecVirtual, dst Mem)) {
	dst, remaining, matrix := slice("dst"), Load(Param("dst").Len(), GP64()), slice("matrix")
	lanes := s.bytes / size
	Label("block")
	sums := s.zeros(2 * rowVectors)
	forEachMove("move", func(index Register, step Mem) {
		row := Mem{Base: matrix, Index: index, Scale: uint8(size)}
		for line := 0; line < rowVectors*s.bytes; line += cacheLine {
			PREFETCHT0(row.Offset(prefetchDistance + line))
		}
		accumulate(sums, row, step)
	})
	for i := range rowVectors {
		store(sums[2*i], sums[2*i+1], Mem{Base: dst, Disp: 4 * lanes * i})
	}
	ADDQ(U32(4*lanes*rowVectors), dst)
	ADDQ(U32(s.bytes*rowVectors), matrix)
	SUBQ(U32(lanes*rowVectors), remaining)
	JG(LabelRef("block"))
	finish()
}

// addTo adds the int32 lanes of v to memory, and overwrites v.
func addTo(dst Mem, v VecVirtual) {
	VPADDD(dst, v, v)
	VMOVDQU(v, dst)
}

func (s isa) addRows8() {
	s.function("addRows8", "func(dst []int32, matrix []int8, moves [][2]int)")
	s.addRows(1, func(sums []VecVirtual, row, step Mem) {
		// The multiplication takes one unsigned operand, so the sign of the step goes to the row.
		sign, evenFactor, oddFactor, v, even := s.vector(), s.vector(), s.vector(), s.vector(), s.vector()
		VPBROADCASTB(step, sign)
		VPABSB(sign, oddFactor)
		VPSRLW(U8(8), oddFactor, evenFactor)
		VPSLLW(U8(8), oddFactor, oddFactor)
		for i := range rowVectors {
			VMOVDQU(row.Offset(i*s.bytes), v)
			VPSIGNB(sign, v, v)
			VPMADDUBSW(v, evenFactor, even)
			VPMADDUBSW(v, oddFactor, v)
			VPADDW(even, sums[2*i], sums[2*i])
			VPADDW(v, sums[2*i+1], sums[2*i+1])
		}
	}, func(even, odd VecVirtual, dst Mem) {
		pairs, wide := s.vector(), s.vector()
		for i, unpack := range []func(...Op){VPUNPCKLWD, VPUNPCKHWD} {
			unpack(odd, even, pairs)
			VPMOVSXWD(pairs.AsX(), wide)
			addTo(dst.Offset(i*s.bytes), wide)
			VEXTRACTI128(U8(1), pairs, pairs.AsX())
			VPMOVSXWD(pairs.AsX(), wide)
			addTo(dst.Offset((i+2)*s.bytes), wide)
		}
	})
}

func (s isa) addRows16() {
	s.function("addRows16", "func(dst []int32, matrix []int16, moves [][2]int)")
	s.addRows(2, func(sums []VecVirtual, row, step Mem) {
		evenFactor, oddFactor, v, even := s.vector(), s.vector(), s.vector(), s.vector()
		VPBROADCASTW(step, oddFactor)
		VPSRLD(U8(16), oddFactor, evenFactor)
		VPSLLD(U8(16), oddFactor, oddFactor)
		for i := range rowVectors {
			VMOVDQU(row.Offset(i*s.bytes), v)
			VPMADDWD(v, evenFactor, even)
			VPMADDWD(v, oddFactor, v)
			VPADDD(even, sums[2*i], sums[2*i])
			VPADDD(v, sums[2*i+1], sums[2*i+1])
		}
	}, func(even, odd VecVirtual, dst Mem) {
		low, high := s.vector(), s.vector()
		VPUNPCKLDQ(odd, even, low)
		VPUNPCKHDQ(odd, even, high)
		VINSERTI128(U8(1), high.AsX(), low, even)
		VPERM2I128(U8(0x31), high, low, odd)
		addTo(dst, even)
		addTo(dst.Offset(s.bytes), odd)
	})
}

// countDifferences looks up the bit counts of nibbles, and uses POPCNT for the last two words.
func (s isa) countDifferences() {
	countTable := byteTable("nibbleBitCounts", func(i int) uint8 { return uint8(bits.OnesCount(uint(i % 16))) })
	nibbleMask := pattern(15 * byteOnes)
	s.function("countDifferences", "func(dst []int32, x, rows []uint64)")
	dst, rowCount, row := slice("dst"), Load(Param("dst").Len(), GP64()), slice("rows")
	x, wordCount, vectorEnd, w, count := slice("x"), Load(Param("x").Len(), GP64()), GP64(), GP64(), GP64()
	counts, lowNibble, zero := s.load(countTable), s.load(nibbleMask), s.zeros(1)[0]
	MOVQ(wordCount, vectorEnd)
	ANDQ(I8(-4), vectorEnd)
	Label("row")
	XORQ(w, w)
	XORQ(count, count)
	TESTQ(vectorEnd, vectorEnd)
	JZ(LabelRef("tail"))
	sum := s.zeros(1)[0]
	Label("vector")
	nibbles := [2]VecVirtual{s.load(Mem{Base: x, Index: w, Scale: 8}), s.vector()}
	VPXOR(Mem{Base: row, Index: w, Scale: 8}, nibbles[0], nibbles[0])
	VPSRLW(U8(4), nibbles[0], nibbles[1])
	for _, v := range nibbles {
		VPAND(lowNibble, v, v)
		VPSHUFB(v, counts, v)
	}
	VPADDB(nibbles[1], nibbles[0], nibbles[0])
	VPSADBW(zero, nibbles[0], nibbles[0])
	VPADDQ(nibbles[0], sum, sum)
	ADDQ(U8(4), w)
	CMPQ(w, vectorEnd)
	JL(LabelRef("vector"))
	s.fold(sum, VPADDQ)
	VMOVQ(X0, count)
	CMPQ(w, wordCount)
	JE(LabelRef("store"))
	Label("tail")
	for i := range 2 {
		word := GP64()
		MOVQ(Mem{Base: x, Index: w, Scale: 8, Disp: 8 * i}, word)
		XORQ(Mem{Base: row, Index: w, Scale: 8, Disp: 8 * i}, word)
		POPCNTQ(word, word)
		ADDQ(word, count)
	}
	Label("store")
	MOVL(count.As32(), Mem{Base: dst})
	ADDQ(U8(4), dst)
	LEAQ(Mem{Base: row, Index: wordCount, Scale: 8}, row)
	DECQ(rowCount)
	JNZ(LabelRef("row"))
	finish()
}
