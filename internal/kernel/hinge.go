package kernel

import "math"

// Hinge sets dst = x + s·(a·y + b·z), element by element, and returns the squared hinge loss
// Σ min(dst, 0)². All slices are at least as long as x, and dst may be one of the operands.
func Hinge(dst, x, s []float64, a float64, y []float64, b float64, z []float64) (loss float64) {
	dst, s, y, z = dst[:len(x)], s[:len(x)], y[:len(x)], z[:len(x)]
	n := 0
	if len(x) >= block && active.hinge != nil {
		n = blockLength(x)
		loss = active.hinge(n, &dst[0], &x[0], &s[0], &y[0], &z[0], a, b)
	}
	for i := n; i < len(x); i++ {
		v := x[i] + s[i]*(a*y[i]+b*z[i])
		dst[i] = v
		loss += negativeSquare(v)
	}
	return loss
}

// HingeChange takes matrices x and s of len(w) rows and len(y) columns, whose rows start stride
// apart. It stores in dst how the loss of each column would change under a step of rank one:
//
//	dst[j] = Σ_i min(x[i][j] + s[i][j]·w[i]·y[j], 0)² − min(x[i][j], 0)².
//
// dst may be y.
func HingeChange(dst, x, s []float64, stride int, w, y []float64) {
	dst = dst[:len(y)]
	n := 0
	if len(y) >= block && len(w) > 0 && active.hingeChange != nil {
		last := (len(w)-1)*stride + len(y) - 1
		_, _ = x[last], s[last]
		n = blockLength(y)
		active.hingeChange(n, len(w), stride, &dst[0], &x[0], &s[0], &w[0], &y[0])
	}
	for j := n; j < len(y); j++ {
		var before, after float64
		for i, weight := range w {
			old := x[i*stride+j]
			before += negativeSquare(old)
			after += negativeSquare(old + s[i*stride+j]*weight*y[j])
		}
		dst[j] = after - before
	}
}

// negativeSquare returns min(x, 0)², without the handling of NaN and −0 that makes min slow.
func negativeSquare(x float64) float64 { return x * (x - math.Abs(x)) / 2 }
