package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// masked emits the kernels in which a bit vector selects elements.
func (s isa) masked() {
	for degree := 1; degree <= 3; degree++ {
		s.maskedPowerSum(degree)
		s.maskedAdd(degree)
	}
	s.maskedSum()
	if s.name == avx2.name { // Processors with AVX-512 use these forms too.
		s.buildSubsetTables()
		s.sumSubsets()
		s.maskedByteSums()
		s.maskedByteAdd()
		s.maxByte()
		s.addRows8()
		s.addRows16()
		s.countDifferences()
	}
	s.maxAbsInt16()
}

// maskLoop emits body for each vector of x, whose elements take size bytes, with the address of
// the bits of mask that go with it, and leaves mask past them. The length of x is a positive
// multiple of 128.
func (s isa) maskLoop(name string, size int, mask Register, body func(slot int, x, bits Mem)) {
	x, remaining := slice("x"), Load(Param("x").Len(), GP64())
	lanes := s.bytes / size
	Label(name + "Next")
	for i := range unroll {
		body(i, Mem{Base: x, Disp: i * s.bytes}, Mem{Base: mask, Disp: i * lanes / 8})
	}
	ADDQ(U32(unroll*s.bytes), x)
	ADDQ(U8(unroll*lanes/8), mask)
	SUBQ(U32(unroll*lanes), remaining)
	JG(LabelRef(name + "Next"))
}

// table returns a vector in memory, of 32 bytes.
func table(name string, quads ...uint64) Mem {
	offset := GLOBL(name, RODATA|NOPTR)
	for i, q := range quads {
		DATA(8*i, U64(q))
	}
	return offset
}

var (
	// Quarter i%4 of wordBits[i/4] has bit i set in each of its int16 lanes.
	wordBits = [2]Mem{
		table("lowWordBits", wordOnes, wordOnes<<1, wordOnes<<2, wordOnes<<3),
		table("highWordBits", wordOnes<<4, wordOnes<<5, wordOnes<<6, wordOnes<<7),
	}
	// The int32 lanes of wordShifts hold the numbers of those bits.
	wordShifts = [2]Mem{
		table("lowWordShifts", 0, pairOnes, 2*pairOnes, 3*pairOnes),
		table("highWordShifts", 4*pairOnes, 5*pairOnes, 6*pairOnes, 7*pairOnes),
	}
	// Lane i%4 of quadBits[i/4] has bit i set.
	quadBits = [2]Mem{table("lowQuadBits", 1, 2, 4, 8), table("highQuadBits", 16, 32, 64, 128)}
)

const wordOnes, pairOnes = 0x0001000100010001, 0x0000000100000001

// A selector selects the int16 lanes whose bit is set. AVX-512 does so within another instruction.
// AVX2 spreads 64 bits over four vectors with no shuffle, which leaves the lanes interleaved.
type selector struct {
	isa
	loaded Register
	tests  [2]Op // for AVX2: wordBits
}

func (s isa) selector() selector {
	if s.name == avx512.name {
		return selector{isa: s, loaded: K()}
	}
	return selector{s, s.vector(), [2]Op{wordBits[0], wordBits[1]}}
}

// mask returns a mask register for AVX-512, and for AVX2 a vector that is positive in the selected lanes.
func (s selector) mask(bits Mem) Register {
	slot := bits.Disp / (s.bytes / 16)
	switch {
	case s.name == avx2.name:
		switch slot {
		case 0:
			VPBROADCASTQ(bits, s.loaded)
		case 2:
			VPSRLW(U8(8), s.loaded, s.loaded)
		}
		selected := s.vector()
		VPAND(s.tests[slot%2], s.loaded, selected)
		return selected
	case slot%2 == 0:
		KMOVQ(bits, s.loaded)
	default:
		KSHIFTRQ(U8(32), s.loaded, s.loaded)
	}
	return s.loaded
}

// selectLanes returns the selected lanes of v, and 0 in the others.
func (s selector) selectLanes(v Op, bits Mem) VecVirtual {
	selected := s.vector()
	if s.name == avx512.name {
		VMOVDQU16_Z(v, s.mask(bits), selected)
	} else {
		VPSIGNW(s.mask(bits), v, selected)
	}
	return selected
}

// add adds the selected lanes of v to sum.
func (s selector) add(v, sum VecVirtual, bits Mem) {
	if s.name == avx512.name {
		VPADDW(v, sum, s.mask(bits), sum)
	} else {
		VPADDW(s.selectLanes(v, bits), sum, sum)
	}
}

// words loads an int16 parameter into every lane.
func (s isa) words(name string) VecVirtual {
	v := s.vector()
	VMOVD(Load(Param(name), GP32()), X0)
	VPBROADCASTW(X0, v)
	return v
}

func (s isa) ones() VecVirtual { return s.load(pattern(wordOnes)) }

// A productSum adds up products of int16 lanes in int32 lanes.
type productSum struct {
	isa
	degree int
	parts  []VecVirtual
}

func (p productSum) add(slot int, a, b Op) {
	part := p.parts[slot%len(p.parts)]
	if p.name == avx512.name {
		VPDPWSSD(a, b, part)
		return
	}
	product := p.vector()
	VPMADDWD(a, b, product)
	VPADDD(product, part, part)
}

// total returns the sum. Lanes are merged as int32 for as long as the degree lets them fit.
func (p productSum) total() Register {
	parts, upper := p.parts, p.vector()
	if p.degree < 3 {
		for _, part := range parts[1:] {
			VPADDD(part, parts[0], parts[0])
		}
		parts = parts[:1]
	}
	total, add := parts[0], VPADDD
	if p.degree > 1 {
		add = VPADDQ
		for _, part := range parts {
			p.upperHalf(part, upper)
			VPMOVSXDQ(p.lowerHalf(upper), upper)
			VPMOVSXDQ(p.lowerHalf(part), part)
			VPADDQ(upper, part, part)
			if part != total {
				VPADDQ(part, total, total)
			}
		}
	}
	p.fold(total, add)
	result := GP64()
	if p.degree > 1 {
		VMOVQ(X0, result)
	} else {
		VPSHUFD(U8(1), X0, X1)
		VPADDD(X1, X0, X0)
		VMOVD(X0, result.As32())
		MOVLQSX(result.As32(), result)
	}
	return result
}

func (s isa) lowerHalf(v VecVirtual) Register {
	if s.name == avx512.name {
		return v.AsY()
	}
	return v.AsX()
}

func (s isa) maskedPowerSum(degree int) {
	s.function(fmt.Sprint("maskedPowerSum", degree), "func(dst []int64, x []int16, masks []uint64, stride int, c int16)")
	dst, rows, masks := slice("dst"), Load(Param("dst").Len(), GP64()), slice("masks")
	stride, mask := Load(Param("stride"), GP64()), GP64()
	// In degree 1 the bits themselves can be the factors, if their powers of 2 are shifted out at the end.
	scaled := s.name == avx2.name && degree == 1
	var factor VecVirtual
	switch {
	case degree == 1 && !scaled:
		factor = s.ones()
	case degree == 3:
		factor = s.words("c")
	}
	selectors, parts := [2]selector{s.selector(), s.selector()}, unroll
	if s.name == avx2.name && degree < 3 { // Registers are scarce, and only cubes need four sums to fit.
		selectors[0].tests, parts = [2]Op{s.load(wordBits[0]), s.load(wordBits[1])}, 2
		selectors[1].tests = selectors[0].tests
	}
	// Two masks share each load and each power of x.
	for _, count := range []int{2, 1} {
		label := fmt.Sprint("rows", count)
		Label(label)
		CMPQ(rows, U8(count))
		JL(LabelRef(label + "Done"))
		MOVQ(masks, mask)
		sums := make([]productSum, count)
		for row := range sums {
			sums[row] = productSum{s, degree, s.zeros(parts)}
		}
		s.maskLoop(label, 2, mask, func(slot int, x, bits Mem) {
			v := s.load(x)
			w := v
			switch degree {
			case 1:
				w = factor
			case 3:
				w = s.vector()
				VPMULLW(v, v, w)
				VPSUBW(factor, w, w)
			}
			for row, sum := range sums {
				if scaled {
					sum.add(slot, v, selectors[row].mask(bits))
				} else {
					sum.add(slot, v, selectors[row].selectLanes(w, bits))
				}
				bits = bits.Idx(stride, 8)
			}
		})
		for row, sum := range sums {
			for i := 0; scaled && i < parts; i++ {
				VPSRAVD(wordShifts[i], sum.parts[i], sum.parts[i])
			}
			ADDQ(sum.total(), Mem{Base: dst, Disp: 8 * row})
			LEAQ(Mem{Base: masks, Index: stride, Scale: 8}, masks)
		}
		ADDQ(U8(8*count), dst)
		SUBQ(U8(count), rows)
		JMP(LabelRef(label))
		Label(label + "Done")
	}
	finish()
}

func (s isa) maskedAdd(degree int) {
	s.function(fmt.Sprint("maskedAdd", degree), "func(x []int16, masks []uint64, moves [][2]int, total int16) (s1, s2, s3 int64)")
	var sums []productSum
	for d := 1; d <= degree; d++ {
		parts := unroll
		if s.name == avx2.name && d < 3 { // Registers are scarce.
			parts = 1
		}
		sums = append(sums, productSum{s, d, s.zeros(parts)})
	}
	ones, total := s.ones(), s.words("total")
	masks, moves, end := slice("masks"), slice("moves"), Load(Param("moves").Len(), GP64())
	SHLQ(U8(4), end)
	ADDQ(moves, end)
	// Every element goes down by the total, and then up by twice each step that selects it.
	var moved [unroll]VecVirtual
	s.maskLoop("x", 2, masks, func(slot int, x, _ Mem) {
		if slot == 0 {
			for i := range moved {
				moved[i] = s.load(x.Offset(i * s.bytes))
				VPSUBW(total, moved[i], moved[i])
			}
			move, word, twice := GP64(), GP64(), s.vector()
			MOVQ(moves, move)
			Label("move")
			MOVQ(Mem{Base: move}, word)
			VPBROADCASTW(Mem{Base: move, Disp: 8}, twice)
			VPADDW(twice, twice, twice)
			selector := s.selector()
			for i, v := range moved {
				selector.add(twice, v, Mem{Base: masks, Index: word, Scale: 8, Disp: i * s.bytes / 16})
			}
			ADDQ(U8(16), move)
			CMPQ(move, end)
			JB(LabelRef("move"))
		}
		v := moved[slot]
		VMOVUPD(v, x)
		sums[0].add(slot, v, ones)
		if degree > 1 {
			sums[1].add(slot, v, v)
		}
		if degree > 2 {
			square := s.vector()
			VPMULLW(v, v, square)
			sums[2].add(slot, v, square)
		}
	})
	for i := range 3 {
		if i < degree {
			Store(sums[i].total(), ReturnIndex(i))
			continue
		}
		zero := GP64()
		XORQ(zero, zero)
		Store(zero, ReturnIndex(i))
	}
	finish()
}

func (s isa) maskedSum() {
	s.function("maskedSum", "func(x []float64, mask []uint64) float64")
	totals := s.zeros(unroll)
	s.maskLoop("x", 8, slice("mask"), func(slot int, x, bits Mem) {
		if s.name == avx512.name {
			k := K()
			KMOVB(bits, k)
			VADDPD(x, totals[slot], k, totals[slot])
			return
		}
		selected := s.vector()
		VPBROADCASTB(bits, selected)
		VPAND(quadBits[slot%2], selected, selected)
		VPCMPEQQ(quadBits[slot%2], selected, selected)
		VPAND(x, selected, selected)
		VADDPD(selected, totals[slot], totals[slot])
	})
	s.finishWith(VADDPD, totals...)
}

func (s isa) maxAbsInt16() {
	s.function("maxAbsInt16", "func(x []int16) int")
	largest, v, unused := s.zeros(1)[0], s.vector(), GP64()
	XORQ(unused, unused)
	s.maskLoop("x", 2, unused, func(_ int, x, _ Mem) {
		VPABSW(x, v)
		VPMAXUW(v, largest, largest)
	})
	s.fold(largest, VPMAXUW)
	for _, width := range []U8{32, 16} {
		VPSRLQ(width, X0, X1)
		VPMAXUW(X1, X0, X0)
	}
	result := GP64()
	VPEXTRW(U8(0), X0, result.As32())
	Store(result, ReturnIndex(0))
	finish()
}
