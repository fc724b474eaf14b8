package kernel

import "sync"

// chebyshevBlock is the number of elements that the widest kernel takes at once.
const chebyshevBlock = 32

var paddedBlocks = sync.Pool{New: func() any { return new([chebyshevBlock]float64) }}

// Chebyshev sets dst = Σ c[k]·T_k(x), by Clenshaw's recurrence. There must be at least one
// coefficient. Dst is at least as long as x, and may be x.
func Chebyshev(dst, x, c []float64) {
	dst = dst[:len(x)]
	n := len(x) &^ (chebyshevBlock - 1)
	if n > 0 {
		active.chebyshev(dst[:n], x[:n], c)
	}
	if n < len(x) { // A padded block costs less than two elements in scalar code.
		rest := paddedBlocks.Get().(*[chebyshevBlock]float64)
		clear(rest[:])
		copy(rest[:], x[n:])
		active.chebyshev(rest[:], rest[:], c)
		copy(dst[n:], rest[:])
		paddedBlocks.Put(rest)
	}
}

// chebyshevGo takes four elements at a time, to hide the latency of the recurrence.
func chebyshevGo(dst, x, c []float64) {
	for i := 0; i < len(x); i += 4 {
		x0, x1, x2, x3 := 2*x[i], 2*x[i+1], 2*x[i+2], 2*x[i+3]
		var a0, a1, a2, a3, b0, b1, b2, b3 float64
		for k := len(c) - 1; k > 0; k-- {
			a0, b0 = c[k]-b0+x0*a0, a0
			a1, b1 = c[k]-b1+x1*a1, a1
			a2, b2 = c[k]-b2+x2*a2, a2
			a3, b3 = c[k]-b3+x3*a3, a3
		}
		dst[i], dst[i+1], dst[i+2], dst[i+3] = c[0]-b0+x0/2*a0, c[0]-b1+x1/2*a1, c[0]-b2+x2/2*a2, c[0]-b3+x3/2*a3
	}
}
