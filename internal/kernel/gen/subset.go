package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A subset table holds each sum, plus subsetBias, as two digits of seven bits: 16 low ones, and then
// 16 high ones. Two digits then add up within a byte.
const (
	digitBits  = 7
	subsetBias = 1 << (2*digitBits - 1)
	byteOnes   = 0x0101010101010101
)

// byteTable returns a vector in memory whose byte i is f(i).
func byteTable(name string, f func(i int) uint8) Mem {
	quads := make([]uint64, avx2.bytes/8)
	for i := range avx2.bytes {
		quads[i/8] |= uint64(f(i)) << (i % 8 * 8)
	}
	return table(name, quads...)
}

func (s isa) buildSubsetTables() {
	// Shuffle b puts element b in the lanes of the subsets that contain it.
	var shuffles [4]VecVirtual
	var selections [4]Mem
	for b := range selections {
		selections[b] = byteTable(fmt.Sprint("subsetShuffle", b), func(i int) uint8 {
			if i/2>>b&1 == 0 {
				return 0x80
			}
			return uint8(2*b + i%2)
		})
	}
	constants := [2]Mem{pattern(subsetBias * wordOnes), pattern((1<<digitBits - 1) * wordOnes)}
	s.function("buildSubsetTables", "func(tables [][16]int16, x []int16)")
	tables, remaining, x := slice("tables"), Load(Param("tables").Len(), GP64()), slice("x")
	for b, selection := range selections {
		shuffles[b] = s.load(selection)
	}
	bias, lowDigit := s.load(constants[0]), s.load(constants[1])
	Label("table")
	elements, sums, term := s.vector(), s.vector(), s.vector()
	VPBROADCASTQ(Mem{Base: x}, elements)
	for b, shuffle := range shuffles {
		VPSHUFB(shuffle, elements, term)
		VPADDW(term, []VecVirtual{bias, sums}[min(b, 1)], sums)
	}
	VPSRLW(U8(digitBits), sums, term)
	VPAND(lowDigit, sums, sums)
	VPACKUSWB(term, sums, sums)
	VPERMQ(U8(0b11_01_10_00), sums, sums)
	VMOVDQU(sums, Mem{Base: tables})
	ADDQ(U8(8), x)
	ADDQ(U8(s.bytes), tables)
	DECQ(remaining)
	JNZ(LabelRef("table"))
	finish()
}

func (s isa) sumSubsets() {
	const tileSize = 64
	nibbleMask := pattern(15 * byteOnes)
	s.function("sumSubsets", "func(dst *[64]int32, tables [][16]int16, tile []uint8)")
	dst, lowNibble := Load(Param("dst"), GP64()), s.load(nibbleMask)
	for half := range tileSize / s.bytes {
		label := fmt.Sprint("half", half)
		tables, remaining, tile := slice("tables"), Load(Param("tables").Len(), GP64()), slice("tile")
		// For each digit, the sums of pairs of bytes as 16-bit numbers, and those of their upper bytes.
		pairs, odds := s.zeros(2), s.zeros(2)
		Label(label)
		for i := range 2 {
			low, high := s.load(Mem{Base: tile, Disp: i*tileSize + half*s.bytes}), s.vector()
			VPSRLW(U8(4), low, high)
			VPAND(lowNibble, low, low)
			VPAND(lowNibble, high, high)
			for digit := range pairs {
				lookups := [2]VecVirtual{s.vector(), s.vector()}
				for j, nibbles := range []VecVirtual{low, high} {
					VBROADCASTI128(Mem{Base: tables, Disp: (2*i+j)*s.bytes + 16*digit}, lookups[j])
					VPSHUFB(nibbles, lookups[j], lookups[j])
				}
				VPADDB(lookups[1], lookups[0], lookups[0])
				VPADDW(lookups[0], pairs[digit], pairs[digit])
				VPSRLW(U8(8), lookups[0], lookups[0])
				VPADDW(lookups[0], odds[digit], odds[digit])
			}
		}
		ADDQ(U32(2*tileSize), tile)
		ADDQ(U32(4*s.bytes), tables)
		SUBQ(U8(4), remaining)
		JG(LabelRef(label))
		s.combineDigits(pairs, odds, Mem{Base: dst, Disp: 4 * half * s.bytes})
	}
	finish()
}

// combineDigits adds the sums of 32 masks, less their bias, to dst.
func (s isa) combineDigits(pairs, odds []VecVirtual, dst Mem) {
	bias, tableCount := s.vector(), Load(Param("tables").Len(), GP64())
	IMUL3Q(U32(subsetBias), tableCount, tableCount)
	VMOVQ(tableCount, bias.AsX())
	VPBROADCASTD(bias.AsX(), bias)
	for digit, evens := range pairs {
		shifted := s.vector()
		VPSLLW(U8(8), odds[digit], shifted)
		VPSUBW(shifted, evens, evens)
	}
	for i, unpack := range []func(...Op){VPUNPCKLWD, VPUNPCKHWD} {
		digits := [2]VecVirtual{s.vector(), s.vector()}
		for digit, v := range digits {
			unpack(odds[digit], pairs[digit], v)
		}
		for lane := range 2 {
			wide := [2]VecVirtual{s.vector(), s.vector()}
			for digit, v := range digits {
				if lane == 1 {
					VEXTRACTI128(U8(1), v, v.AsX())
				}
				VPMOVZXWD(v.AsX(), wide[digit])
			}
			VPSLLD(U8(digitBits), wide[1], wide[1])
			VPADDD(wide[1], wide[0], wide[0])
			VPSUBD(bias, wide[0], wide[0])
			addTo(dst.Offset((i+2*lane)*s.bytes), wide[0])
		}
	}
}
