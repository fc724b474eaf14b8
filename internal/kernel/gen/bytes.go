package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// byteVectors is the number of vectors of bytes that 128 bits of a mask select from.
const byteVectors = 4

// nibbleShifts moves the upper four bits of each byte down, in the upper half of a vector.
var nibbleShifts = table("nibbleShifts", 0, 0, 4*pairOnes, 4*pairOnes)

// loadNibbles spreads 128 bits over the lower four bits of 32 bytes.
func (s isa) loadNibbles(bits Mem) VecVirtual {
	nibbles := s.vector()
	VBROADCASTI128(bits, nibbles)
	VPSRLVD(nibbleShifts, nibbles, nibbles)
	return nibbles
}

// selectBytes returns the bytes of v whose nibble has the bit that test has, and 0 in the others.
func (s isa) selectBytes(v, nibbles VecVirtual, test Op) VecVirtual {
	selected := s.vector()
	VPAND(test, nibbles, selected)
	VPSIGNB(selected, v, selected)
	return selected
}

func newBitTests() (tests [byteVectors]Op) {
	for i := range tests {
		tests[i] = pattern(byteOnes << i)
	}
	return tests
}

// broadcastByte loads an int8 parameter into every lane.
func (s isa) broadcastByte(name string) VecVirtual {
	v := s.vector()
	VMOVD(Load(Param(name), GP32()), v.AsX())
	VPBROADCASTB(v.AsX(), v)
	return v
}

// A wordSum adds up unsigned 16-bit lanes: pairs of them as 32-bit numbers, and the upper ones again.
type wordSum struct {
	isa
	pairs, odds VecVirtual
}

func (s isa) newWordSum() wordSum {
	sums := s.zeros(2)
	return wordSum{s, sums[0], sums[1]}
}

func (w wordSum) add(v VecVirtual) {
	VPADDD(v, w.pairs, w.pairs)
	VPSRLD(U8(16), v, v)
	VPADDD(v, w.odds, w.odds)
}

func (w wordSum) total() Register {
	VPADDD(w.odds, w.pairs, w.pairs)
	VPSLLD(U8(16), w.odds, w.odds)
	VPSUBD(w.odds, w.pairs, w.pairs)
	return productSum{w.isa, 2, []VecVirtual{w.pairs}}.total()
}

// addProducts adds the products of adjacent bytes to sum, which is nil at first, and overwrites signed.
func addProducts(sum *VecVirtual, unsigned, signed VecVirtual) {
	VPMADDUBSW(signed, unsigned, signed)
	if *sum == nil {
		*sum = signed
	} else {
		VPADDW(signed, *sum, *sum)
	}
}

func (s isa) maskedByteSums() {
	tests := newBitTests()
	s.function("maskedByteSums", "func(dst []int64, magnitudes []int8, masks []uint64, stride int, parity int8)")
	dst, rowCount, masks := slice("dst"), Load(Param("dst").Len(), GP64()), slice("masks")
	stride, parity := Load(Param("stride"), GP64()), s.broadcastByte("parity")
	for i, test := range tests {
		tests[i] = s.load(test)
	}
	// Two masks share each load and each m + π.
	for _, count := range []int{2, 1} {
		label := fmt.Sprint("rows", count)
		Label(label)
		CMPQ(rowCount, U8(count))
		JL(LabelRef(label + "Done"))
		x, remaining, mask := slice("magnitudes"), Load(Param("magnitudes").Len(), GP64()), GP64()
		MOVQ(masks, mask)
		totals, nibbles, sums := make([]wordSum, count), make([]VecVirtual, count), make([]VecVirtual, count)
		for row := range totals {
			totals[row] = s.newWordSum()
		}
		Label(label + "Block")
		for row, bits := range []Mem{{Base: mask}, {Base: mask, Index: stride, Scale: 8}}[:count] {
			nibbles[row] = s.loadNibbles(bits)
		}
		for i, test := range tests {
			m, factor := s.load(Mem{Base: x, Disp: i * s.bytes}), s.vector()
			VPADDB(parity, m, factor)
			for row := range sums {
				addProducts(&sums[row], factor, s.selectBytes(m, nibbles[row], test))
			}
		}
		for row, total := range totals {
			total.add(sums[row])
		}
		ADDQ(U32(byteVectors*s.bytes), x)
		ADDQ(U8(byteVectors*s.bytes/8), mask)
		SUBQ(U32(byteVectors*s.bytes), remaining)
		JG(LabelRef(label + "Block"))
		for row, total := range totals {
			ADDQ(total.total(), Mem{Base: dst, Disp: 8 * row})
			LEAQ(Mem{Base: masks, Index: stride, Scale: 8}, masks)
		}
		ADDQ(U8(8*count), dst)
		SUBQ(U8(count), rowCount)
		JMP(LabelRef(label))
		Label(label + "Done")
	}
	finish()
}

func (s isa) maskedByteAdd() {
	tests := newBitTests()
	s.function("maskedByteAdd", "func(halves, magnitudes []int8, masks []uint64, moves [][2]int, total, parity int8) int64")
	halves, remaining, magnitudes, masks := slice("halves"), Load(Param("halves").Len(), GP64()), slice("magnitudes"), slice("masks")
	totalStep, parity, negatedParity, total := s.broadcastByte("total"), s.broadcastByte("parity"), s.zeros(1)[0], s.newWordSum()
	VPSUBB(parity, negatedParity, negatedParity)
	Label("block")
	var h [byteVectors]VecVirtual
	for i := range h {
		h[i] = s.load(Mem{Base: halves, Disp: i * s.bytes})
		VPSUBB(totalStep, h[i], h[i])
	}
	forEachMove("move", func(index Register, step Mem) {
		nibbles, steps := s.loadNibbles(Mem{Base: masks, Index: index, Scale: 8}), s.vector()
		VPBROADCASTB(step, steps)
		for i, test := range tests {
			VPADDB(s.selectBytes(steps, nibbles, test), h[i], h[i])
		}
	})
	var sum VecVirtual
	for i, v := range h {
		m, factor := s.vector(), s.vector()
		VMOVDQU(v, Mem{Base: halves, Disp: i * s.bytes})
		VPSUBB(v, negatedParity, m)
		VPMAXSB(v, m, m)
		VMOVDQU(m, Mem{Base: magnitudes, Disp: i * s.bytes})
		VPADDB(parity, m, factor)
		addProducts(&sum, factor, m)
	}
	total.add(sum)
	ADDQ(U32(byteVectors*s.bytes), halves)
	ADDQ(U32(byteVectors*s.bytes), magnitudes)
	ADDQ(U8(byteVectors*s.bytes/8), masks)
	SUBQ(U32(byteVectors*s.bytes), remaining)
	JG(LabelRef("block"))
	Store(total.total(), ReturnIndex(0))
	finish()
}

func (s isa) maxByte() {
	s.function("maxByte", "func(x []int8) int")
	largest, unusedMask := s.zeros(1)[0], GP64()
	XORQ(unusedMask, unusedMask)
	s.maskLoop("x", 1, unusedMask, func(_ int, x, _ Mem) { VPMAXUB(x, largest, largest) })
	s.fold(largest, VPMAXUB)
	for _, width := range []U8{32, 16, 8} {
		VPSRLQ(width, X0, X1)
		VPMAXUB(X1, X0, X0)
	}
	result := GP64()
	VPEXTRB(U8(0), X0, result.As32())
	Store(result, ReturnIndex(0))
	finish()
}
