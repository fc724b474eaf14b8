// Gen writes the amd64 assembly of package kernel. It is a module of its own, so that users of
// the library do not depend on avo. Run it with go generate ./internal/kernel.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// An isa is an instruction set. Each kernel is described once and emitted for both.
type isa struct {
	name   string
	bytes  int               // in a vector register
	vector func() VecVirtual // allocates a register
	half   func() VecVirtual // allocates one of half the width
}

var (
	avx2   = isa{"AVX2", 32, YMM, XMM}
	avx512 = isa{"AVX512", 64, ZMM, YMM}
)

func main() {
	ConstraintExpr("!noasm")
	for _, s := range []isa{avx2, avx512} {
		s.reductions()
		s.maps()
		s.exp()
		s.chebyshev()
		s.hinge()
		s.hingeChange()
		s.masked()
		s.log()
		s.filter()
		s.lanes(single)
		s.lanes(double)
	}
	// These are limited by memory bandwidth, so wider vectors would only add padding.
	for _, p := range []precision{single, double} {
		avx2.projectRows(p)
		avx2.sumRows(p)
	}
	// A tile takes as many accumulators as the registers allow. The narrow one serves products
	// with few columns.
	avx2.tile("tile64", double, 2)
	avx2.tile("tile32", single, 2)
	avx512.tile("tile64", double, 4)
	avx512.tile("narrowTile64", double, 1)
	avx512.tile("tile32", single, 4)
	windows()
	Generate()
}

// function starts a kernel.
func (s isa) function(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

// finish ends a kernel, and spares the SSE code that follows it a transition penalty.
func finish() {
	VZEROUPPER()
	RET()
}

// unroll is the number of vectors that a loop handles at once, to hide the latency of a sum.
const unroll = 4

// loop emits body for each vector of the slice x, whose length is a multiple of 8. The body gets
// its place in the unrolled loop, and a function that addresses a slice of elements of a given size.
func (s isa) loop(body func(slot int, at address)) { s.loopOver("x", body) }

// loopOver is loop for the slice of another name.
func (s isa) loopOver(name string, body func(slot int, at address)) {
	i, left := GP64(), Load(Param(name).Len(), GP64())
	XORQ(i, i)
	lanes := s.bytes / 8
	for _, pass := range []struct {
		label string
		count int
	}{{"unrolled", unroll}, {"single", 1}} {
		Label(pass.label)
		CMPQ(left, U8(pass.count*lanes))
		JL(LabelRef(pass.label + "Done"))
		for slot := range pass.count {
			body(slot, func(base Register, size int) Mem {
				return Mem{Base: base, Index: i, Scale: uint8(size), Disp: slot * lanes * size}
			})
		}
		ADDQ(U8(pass.count*lanes), i)
		SUBQ(U8(pass.count*lanes), left)
		JMP(LabelRef(pass.label))
		Label(pass.label + "Done")
	}
}

type address func(base Register, size int) Mem

// slice loads the address of a slice parameter's first element.
func slice(name string) Register { return Load(Param(name).Base(), GP64()) }

// parameter addresses a parameter in the frame.
func parameter(name string) Mem { return frameAddress(Param(name)) }

func frameAddress(component gotypes.Component) Mem {
	basic, err := component.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// scalar loads a float64 parameter into every lane. It reads the frame directly, since avo would
// load it with an SSE instruction, which between AVX instructions stalls for about 100 ns.
func (s isa) scalar(name string) VecVirtual {
	v := s.vector()
	VBROADCASTSD(parameter(name), v)
	return v
}

func (s isa) load(from Op) VecVirtual {
	v := s.vector()
	VMOVUPD(from, v)
	return v
}

func (s isa) zeros(n int) (vectors []VecVirtual) {
	for range n {
		v := s.vector()
		VXORPD(v, v, v)
		vectors = append(vectors, v)
	}
	return vectors
}

// constant returns a vector in memory with x in every lane.
func constant(x float64) Mem { return pattern(math.Float64bits(x)) }

// hoist loads a vector into a register, if the instruction set has enough of them.
func (s isa) hoist(m Mem) Op {
	if s.name == avx512.name {
		return s.load(m)
	}
	return m
}

var constants = map[uint64]Mem{}

func pattern(x uint64) Mem {
	if _, ok := constants[x]; !ok {
		constants[x] = GLOBL("c"+U64(x).Asm()[3:], RODATA|NOPTR)
		for lane := range 8 {
			DATA(8*lane, U64(x))
		}
	}
	return constants[x]
}

// zeroBelow clears the lanes of v in which key < limit. A NaN key clears nothing.
func (s isa) zeroBelow(v, key, limit VecVirtual) {
	const notLess = U8(0x15)
	if s.name == avx512.name {
		keep := K()
		VCMPPD(notLess, limit, key, keep)
		VMOVAPD_Z(v, keep, v)
		return
	}
	keep := s.vector()
	VCMPPD(notLess, limit, key, keep)
	VANDPD(keep, v, v)
}

func (s isa) abs(v VecVirtual) VecVirtual {
	result := s.vector()
	VANDPD(pattern(math.MaxInt64), v, result)
	return result
}
