package array

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// An elementType is a type of number, with the conversion from its bytes in the processor's order.
type elementType struct {
	size   int
	decode func(dst []float64, raw []byte)
}

var elementTypes = map[string]elementType{
	"b1": newNativeType[uint8](),
	"u1": newNativeType[uint8](), "u2": newNativeType[uint16](), "u4": newNativeType[uint32](), "u8": newNativeType[uint64](),
	"i1": newNativeType[int8](), "i2": newNativeType[int16](), "i4": newNativeType[int32](), "i8": newNativeType[int64](),
	"f2": newDecodedType(2, decodeHalf), "f4": newNativeType[float32](), "f8": newNativeType[float64](), "f16": newDecodedType(16, decodeExtended),
}

// IsSupported reports whether NumPy's code names a real type that [Header.Read] decodes.
func IsSupported(code string) bool { return elementTypes[code].size > 0 }

func newNativeType[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64]() elementType {
	return elementType{binary.Size(T(0)), func(dst []float64, raw []byte) {
		// This is five times as fast as binary.Decode. An allocated buffer is aligned for any T.
		for i, x := range unsafe.Slice((*T)(unsafe.Pointer(&raw[0])), len(dst)) {
			dst[i] = float64(x)
		}
	}}
}

func newDecodedType(size int, decode func([]byte) float64) elementType {
	return elementType{size, func(dst []float64, raw []byte) {
		for i := range dst {
			dst[i] = decode(raw[i*size:])
		}
	}}
}

// decodeHalf decodes IEEE half precision.
func decodeHalf(raw []byte) float64 {
	bits := uint64(binary.NativeEndian.Uint16(raw))
	sign, magnitude := bits>>15<<63, bits&0x7fff
	if magnitude >= 0x7c00 {
		return math.Float64frombits(sign | 0x7ff<<52 | magnitude<<42)
	}
	// The fields move to their positions in a float64, and a product corrects the exponent's bias.
	return math.Float64frombits(sign|magnitude<<42) * 0x1p1008
}

// paddedZero is the NaN that marks an x86 zero whose padding could be a number in quadruple precision.
const paddedZero = 0x7ff8_0000_0000_0ad0

// decodeExtended decodes the long double of x86: 80 bits, and six bytes of arbitrary padding. NumPy
// gives the same code to the quadruple precision of other processors, which decodes as NaN.
func decodeExtended(raw []byte) float64 {
	const bias = 16383
	isInRange := func(bits uint16) bool { return math.Abs(float64(bits&0x7fff)-bias) < 1024 } // of float64
	mantissa, high := binary.LittleEndian.Uint64(raw), binary.LittleEndian.Uint16(raw[8:])
	exponent, sign := int(high&0x7fff), float64(int16(high))
	mayBeQuadruple := !isInRange(high) && isInRange(binary.LittleEndian.Uint16(raw[14:]))
	switch {
	case mayBeQuadruple && mantissa == 0 && exponent == 0:
		return math.Copysign(math.Float64frombits(paddedZero), sign)
	case mayBeQuadruple, mantissa>>63 == 0 && exponent != 0:
		return math.NaN()
	}
	return math.Copysign(math.Ldexp(float64(mantissa), exponent-bias-63), sign)
}

// resolvePaddedZeros replaces each paddedZero by 0 if another value shows that the array is from x86.
func resolvePaddedZeros(values []float64) error {
	isExtended := slices.ContainsFunc(values, func(x float64) bool { return math.Abs(x) > 0 })
	for i, x := range values {
		if isExtended && math.Float64bits(math.Abs(x)) == paddedZero {
			values[i] = math.Copysign(0, x)
		} else if math.IsNaN(x) {
			return format.Errorf("the array holds NaN, or long doubles that are not those of x86: save x.astype(float)")
		}
	}
	return nil
}
