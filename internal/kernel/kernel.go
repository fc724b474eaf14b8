// Package kernel holds the inner loops of the library: a matrix product, the exponential,
// the logarithm, and passes over vectors of numbers or of bits. It contains no physics.
//
// On amd64 each runs as AVX-512 or AVX2/FMA assembly, chosen at start-up. Each has a portable
// version, which serves other processors, the build tag noasm, and the last few elements of a vector.
// The versions agree to rounding, not bit for bit.
package kernel

//go:generate go run -C gen . -pkg kernel -out ../simd_amd64.s -stubs ../simd_amd64.go

// An instructionSet is one implementation of all the kernels. Its vector functions may assume
// equal lengths that are a multiple of block.
type instructionSet struct {
	name string

	sum, max, maxAbs func(x []float64) float64
	dot              func(x, y []float64) float64
	affine           func(dst []float64, a float64, x []float64, b float64)
	axpby            func(dst []float64, a float64, x []float64, b float64, y []float64)
	product          func(dst, x, y []float64)
	clamp, sqrt      func(dst, x []float64)
	prune            func(dst, x []float64, cutoff float64)
	narrow           func(dst []float32, x []float64)
	widen            func(dst []float64, x []float32)
	exp              func(dst, x []float64, shift, floor float64) float64
	log              func(dst, x []float64)
	filter           func(dst, x []float64, weights *Stencil)
	chebyshev        func(dst, x, c []float64)
	hinge            func(n int, dst, x, s, y, z *float64, a, b float64) float64 // nil if there is only the portable version
	hingeChange      func(n, rows, stride int, dst, x, s, w, y *float64)         // likewise

	tiles64 []tiler[float64] // by increasing width
	tiles32 []tiler[float32]

	lanes32   Lanes[float32]
	lanes64   Lanes[float64]
	indexed32 indexedKernels[float32]
	indexed64 indexedKernels[float64]

	windows windowKernels
	masked  maskedKernels
}

const block = 8

// supported lists the instruction sets that this processor runs, the fastest first.
var supported = append(accelerated(), portable)

var active = supported[0]

// Name returns the instruction set in use: "AVX-512", "AVX2" or "portable".
func Name() string { return active.name }
