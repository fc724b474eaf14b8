package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// A precision names the instructions for one element type.
type precision struct {
	element                    string
	size                       uint8
	mantissaBits, exponentBias int
	expDegree                  int // of a Taylor series of e^r, |r| ≤ ½ ln 2, whose remainder is below rounding

	add, subtract, multiply, minimum, maximum func(...Op)
	fma, negatedFMA, horner                   func(...Op) // c += a·b; c −= a·b; c = c·b + a
	broadcast, shiftLeft, compare, maskedMove func(...Op)
	signBits                                  func(vector, dst Op)
}

var (
	double = precision{
		element: "float64", size: 8, mantissaBits: 52, exponentBias: 1023, expDegree: 13,
		add: VADDPD, subtract: VSUBPD, multiply: VMULPD, minimum: VMINPD, maximum: VMAXPD,
		fma: VFMADD231PD, negatedFMA: VFNMADD231PD, horner: VFMADD213PD,
		broadcast: VBROADCASTSD, shiftLeft: VPSLLQ, compare: VCMPPD, signBits: VMOVMSKPD,
		maskedMove: func(ops ...Op) { VMOVAPD_Z(ops[0], ops[1], ops[2]) },
	}
	single = precision{
		element: "float32", size: 4, mantissaBits: 23, exponentBias: 127, expDegree: 7,
		add: VADDPS, subtract: VSUBPS, multiply: VMULPS, minimum: VMINPS, maximum: VMAXPS,
		fma: VFMADD231PS, negatedFMA: VFNMADD231PS, horner: VFMADD213PS,
		broadcast: VBROADCASTSS, shiftLeft: VPSLLD, compare: VCMPPS, signBits: VMOVMSKPS,
		maskedMove: func(ops ...Op) { VMOVAPS_Z(ops[0], ops[1], ops[2]) },
	}
)

// constant returns a vector in memory with x in every lane.
func (p precision) constant(x float64) Mem {
	if p.size == double.size {
		return constant(x)
	}
	bits := uint64(math.Float32bits(float32(x)))
	return pattern(bits<<32 | bits)
}
