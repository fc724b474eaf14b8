package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// windows emits the single-precision kernels of windows.go. They are limited by loads, so they have only an AVX2 form.
func windows() {
	avx2.accumulateTerms("addWindows", "pool *float32", func(source Register, vector int) Mem {
		return Mem{Base: source, Disp: vector * avx2.bytes}
	}, 4, 4*windowBlock)

	var table Register
	avx2.accumulateTerms("addSigns", "pool *uint64", func(source Register, vector int) Mem {
		if vector == 0 {
			table = GP64()
			LEAQ(NewDataAddr(Symbol{Name: "·signTable"}, 0), table)
		}
		index := GP64()
		MOVBQZX(Mem{Base: source, Disp: vector}, index)
		SHLQ(U8(5), index)
		return Mem{Base: table, Index: index, Scale: 1}
	}, 8, windowBlock/8)

	avx2.dotWindows()
	avx2.sampleSigns()
}

const windowBlock = 64

// accumulateTerms emits dst += Σ weights[k]·term k, where operand addresses a vector of a term.
// An offset counts elements of elementSize bytes, and a block of dst advances the pool by blockSize bytes.
func (s isa) accumulateTerms(name, poolParameter string, operand func(source Register, vector int) Mem, elementSize uint8, blockSize int) {
	s.function(name, "func(dst []float32, "+poolParameter+", offsets []int, weights *float32)")
	dst, remaining, pool := slice("dst"), Load(Param("dst").Len(), GP64()), Load(Param("pool"), GP64())
	offsets, count, weights := slice("offsets"), Load(Param("offsets").Len(), GP64()), Load(Param("weights"), GP64())
	Label("block")
	sums := make([]VecVirtual, 4*windowBlock/s.bytes)
	for i := range sums {
		sums[i] = s.load(Mem{Base: dst, Disp: i * s.bytes})
	}
	k, source, weight := GP64(), GP64(), s.vector()
	XORQ(k, k)
	Label("term")
	MOVQ(Mem{Base: offsets, Index: k, Scale: 8}, source)
	LEAQ(Mem{Base: pool, Index: source, Scale: elementSize}, source)
	VBROADCASTSS(Mem{Base: weights, Index: k, Scale: 4}, weight)
	for i, sum := range sums {
		VFMADD231PS(operand(source, i), weight, sum)
	}
	INCQ(k)
	CMPQ(k, count)
	JL(LabelRef("term"))
	for i, sum := range sums {
		VMOVUPS(sum, Mem{Base: dst, Disp: i * s.bytes})
	}
	ADDQ(U32(4*windowBlock), dst)
	ADDQ(U32(blockSize), pool)
	SUBQ(U8(windowBlock), remaining)
	JG(LabelRef("block"))
	finish()
}

// dotWindows emits the products with four windows, which share the loads of x.
func (s isa) dotWindows() {
	s.function("dotWindows", "func(dots *[4]float32, x []float32, pool *float32, offsets *[4]int)")
	x, length, pool, offsets := slice("x"), Load(Param("x").Len(), GP64()), Load(Param("pool"), GP64()), Load(Param("offsets"), GP64())
	var sources [4]Register
	for k := range sources {
		sources[k] = GP64()
		MOVQ(Mem{Base: offsets, Disp: 8 * k}, sources[k])
		LEAQ(Mem{Base: pool, Index: sources[k], Scale: 4}, sources[k])
	}
	sums, i := [2][]VecVirtual{s.zeros(4), s.zeros(4)}, GP64()
	XORQ(i, i)
	Label("loop")
	for half := range sums {
		v := s.load(Mem{Base: x, Index: i, Scale: 4, Disp: half * s.bytes})
		for k, source := range sources {
			VFMADD231PS(Mem{Base: source, Index: i, Scale: 4, Disp: half * s.bytes}, v, sums[half][k])
		}
	}
	ADDQ(U8(2*s.bytes/4), i)
	CMPQ(i, length)
	JL(LabelRef("loop"))
	total := sums[0]
	for k := range total {
		VADDPS(sums[1][k], total[k], total[k])
	}
	VHADDPS(total[1], total[0], total[0])
	VHADDPS(total[3], total[2], total[2])
	VHADDPS(total[2], total[0], total[0])
	s.upperHalf(total[0], total[1])
	VADDPS(total[1].AsX(), total[0].AsX(), total[0].AsX())
	VMOVUPS(total[0].AsX(), Mem{Base: Load(Param("dots"), GP64())})
	finish()
}

// sampleSigns emits the formula of sampleSignsGo.
func (s isa) sampleSigns() {
	const greater = U8(0x1e)
	s.function("sampleSigns", "func(bits *uint64, x []float32, gain float32, thresholds *float32)")
	bits, x, remaining, thresholds := Load(Param("bits"), GP64()), slice("x"), Load(Param("x").Len(), GP64()), Load(Param("thresholds"), GP64())
	value := func(c float32) Mem { return pattern(uint64(math.Float32bits(c)) * (1<<32 + 1)) }
	gain := s.vector()
	VBROADCASTSS(Load(Param("gain"), XMM()), gain)
	Label("loop")
	y, square, a, b := s.vector(), s.vector(), s.vector(), s.vector()
	VMULPS(Mem{Base: x}, gain, y)
	VMINPS(value(3), y, y)
	VMAXPS(value(-3), y, y)
	VMULPS(y, y, square)
	odd, even := s.load(value(1)), s.load(value(15))
	for _, coefficients := range [][2]float32{{105, 420}, {945, 945}} {
		VFMADD213PS(value(coefficients[0]), square, odd)
		VFMADD213PS(value(coefficients[1]), square, even)
	}
	VMULPS(y, odd, odd)
	VADDPS(odd, even, a)
	VSUBPS(odd, even, b)
	for range 2 {
		VMULPS(a, a, a)
		VMULPS(b, b, b)
	}
	VSUBPS(b, a, y)
	VADDPS(b, a, a)
	VDIVPS(a, y, y)
	VMOVUPS(y, Mem{Base: x})
	VCMPPS(greater, Mem{Base: thresholds}, y, y)
	mask := GP32()
	VMOVMSKPS(y, mask)
	MOVB(mask.As8(), Mem{Base: bits})
	INCQ(bits)
	ADDQ(U8(s.bytes), x)
	ADDQ(U8(s.bytes), thresholds)
	SUBQ(U8(s.bytes/4), remaining)
	JG(LabelRef("loop"))
	finish()
}
