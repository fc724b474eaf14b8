package kernel

import "math"

var portable = instructionSet{
	name:    "portable",
	windows: portableWindows,
	sum:     sumGo, max: maxGo, maxAbs: maxAbsGo, dot: dotGo,
	affine: affineGo, axpby: axpbyGo, product: productGo, prune: pruneGo,
	narrow: convertGo[float32, float64], widen: convertGo[float64, float32], exp: expGo,
	log: logGo, filter: filterGo, clamp: clampGo, sqrt: sqrtGo,
	chebyshev: chebyshevGo,
	tiles64:   []tiler[float64]{{4, tileGo[float64]}},
	tiles32:   []tiler[float32]{{4, tileGo[float32]}},
	lanes32:   portableLanes[float32](), lanes64: portableLanes[float64](),
	indexed32: indexedKernels[float32]{projectRowsGo[float32], sumRowsGo[float32]},
	indexed64: indexedKernels[float64]{projectRowsGo[float64], sumRowsGo[float64]},
	masked:    maskedGo,
}

func sumGo(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

func maxGo(x []float64) float64 {
	largest := math.Inf(-1)
	for _, v := range x {
		if v > largest {
			largest = v
		}
	}
	return largest
}

func maxAbsGo(x []float64) (largest float64) {
	for _, v := range x {
		if v = math.Abs(v); v > largest {
			largest = v
		}
	}
	return largest
}

func dotGo(x, y []float64) (total float64) {
	for i, v := range x {
		total += v * y[i]
	}
	return total
}

func affineGo(dst []float64, a float64, x []float64, b float64) {
	for i, v := range x {
		dst[i] = a*v + b
	}
}

func axpbyGo(dst []float64, a float64, x []float64, b float64, y []float64) {
	for i, v := range x {
		dst[i] = a*v + b*y[i]
	}
}

func productGo(dst, x, y []float64) {
	for i, v := range x {
		dst[i] = v * y[i]
	}
}

func clampGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = max(v, 0)
	}
}

func sqrtGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Sqrt(max(v, 0))
	}
}

func pruneGo(dst, x []float64, cutoff float64) {
	for i, v := range x {
		if math.Abs(v) < cutoff {
			v = 0
		}
		dst[i] = v
	}
}

func convertGo[To, From Float](dst []To, x []From) {
	for i, v := range x {
		dst[i] = To(v)
	}
}

func expGo(dst, x []float64, shift, floor float64) (total float64) {
	for i, v := range x {
		if v += shift; v < floor {
			dst[i] = 0
			continue
		}
		dst[i] = math.Exp(v)
		total += dst[i]
	}
	return total
}

func logGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log(v)
	}
}

func filterGo(dst, x []float64, w *Stencil) {
	for i := range dst {
		v := (*Stencil)(x[i:])
		dst[i] = (w[0]*v[0] + w[1]*v[1] + w[2]*v[2] + w[3]*v[3]) + (w[4]*v[4] + w[5]*v[5] + w[6]*v[6] + w[7]*v[7]) +
			(w[8]*v[8] + w[9]*v[9] + w[10]*v[10] + w[11]*v[11] + w[12]*v[12])
	}
}

// tileGo takes two rows at a time, whose eight sums fit in registers.
func tileGo[T Float](c, a *[tileRows][]T, column int, panel []T, terms []int32, add bool) {
	var sums [tileRows][4]T
	for i := 0; i < tileRows; i += 2 {
		var s0, s1, s2, s3, t0, t1, t2, t3 T
		if add {
			s, t := c[i][column:column+4], c[i+1][column:column+4]
			s0, s1, s2, s3, t0, t1, t2, t3 = s[0], s[1], s[2], s[3], t[0], t[1], t[2], t[3]
		}
		upper, lower := a[i], a[i+1]
		for _, k := range terms {
			b, u, l := (*[4]T)(panel[4*k:]), upper[k], lower[k]
			s0, s1, s2, s3 = s0+u*b[0], s1+u*b[1], s2+u*b[2], s3+u*b[3]
			t0, t1, t2, t3 = t0+l*b[0], t1+l*b[1], t2+l*b[2], t3+l*b[3]
		}
		sums[i], sums[i+1] = [4]T{s0, s1, s2, s3}, [4]T{t0, t1, t2, t3}
	}
	for i, sum := range sums {
		*(*[4]T)(c[i][column:]) = sum
	}
}
