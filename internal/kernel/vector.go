package kernel

// In this file all slices are at least as long as x, and dst may be one of the operands.

// blockLength returns the length of the part of x that the vector kernels process.
func blockLength[T Float](x []T) int { return len(x) &^ (block - 1) }

// Padded rounds a length up so that the vector kernels process all of it.
func Padded(n int) int { return (n + block - 1) &^ (block - 1) }

// Sum returns Σ x.
func Sum(x []float64) float64 {
	n := blockLength(x)
	return active.sum(x[:n]) + sumGo(x[n:])
}

// Max returns the largest element of x, or −Inf if there is none. It may ignore a NaN.
func Max(x []float64) float64 {
	n := blockLength(x)
	return max(active.max(x[:n]), maxGo(x[n:]))
}

// MaxAbs returns the largest |x|. It may ignore a NaN.
func MaxAbs(x []float64) float64 {
	n := blockLength(x)
	return max(active.maxAbs(x[:n]), maxAbsGo(x[n:]))
}

// Dot returns Σ x·y.
func Dot(x, y []float64) float64 {
	n := blockLength(x)
	return active.dot(x[:n], y[:n]) + dotGo(x[n:], y[n:])
}

// Affine sets dst = a·x + b.
func Affine(dst []float64, a float64, x []float64, b float64) {
	n := blockLength(x)
	active.affine(dst[:n], a, x[:n], b)
	affineGo(dst[n:], a, x[n:], b)
}

// Axpby sets dst = a·x + b·y.
func Axpby(dst []float64, a float64, x []float64, b float64, y []float64) {
	n := blockLength(x)
	active.axpby(dst[:n], a, x[:n], b, y[:n])
	axpbyGo(dst[n:], a, x[n:], b, y[n:])
}

// Product sets dst = x·y, element by element.
func Product(dst, x, y []float64) {
	n := blockLength(x)
	active.product(dst[:n], x[:n], y[:n])
	productGo(dst[n:], x[n:], y[n:])
}

// ClampNonNegative sets dst = max(x, 0).
func ClampNonNegative(dst, x []float64) {
	n := blockLength(x)
	active.clamp(dst[:n], x[:n])
	clampGo(dst[n:], x[n:])
}

// Sqrt sets dst = √x, and treats a negative x, such as a squared norm after cancellation, as zero.
func Sqrt(dst, x []float64) {
	n := blockLength(x)
	active.sqrt(dst[:n], x[:n])
	sqrtGo(dst[n:], x[n:])
}

// Prune copies x to dst, with zero in place of each element whose magnitude is below cutoff.
func Prune(dst, x []float64, cutoff float64) {
	n := blockLength(x)
	active.prune(dst[:n], x[:n], cutoff)
	pruneGo(dst[n:], x[n:], cutoff)
}

// Narrow rounds x to single precision.
func Narrow(dst []float32, x []float64) {
	n := blockLength(x)
	active.narrow(dst[:n], x[:n])
	convertGo(dst[n:], x[n:])
}

// Widen copies x to double precision.
func Widen(dst []float64, x []float32) {
	n := blockLength(x)
	active.widen(dst[:n], x[:n])
	convertGo(dst[n:], x[n:])
}

// MinExponent is the lowest floor of [Exp]. Its results are never subnormal.
const MinExponent = -707

// Exp sets dst = exp(x + shift), to within two units in the last place, and returns Σ dst.
// Where x + shift < floor the result is 0: callers raise the floor to keep subnormal numbers,
// which are slow, out of their later products.
func Exp(dst, x []float64, shift, floor float64) float64 {
	n, floor := blockLength(x), max(floor, MinExponent)
	return active.exp(dst[:n], x[:n], shift, floor) + expGo(dst[n:], x[n:], shift, floor)
}

// Log sets dst = ln x, to within a few units in the last place. Every x must be positive,
// finite and not subnormal.
func Log(dst, x []float64) {
	n := blockLength(x)
	active.log(dst[:n], x[:n])
	logGo(dst[n:], x[n:])
}

// Taps is the length of a [Stencil].
const Taps = 13

// A Stencil holds the weights of a [Filter].
type Stencil = [Taps]float64

// Filter sets dst[i] = Σ weights[j]·x[i+j]. Unlike the functions above it fills all of dst,
// which must not overlap x, and x must be longer by Taps − 1.
func Filter(dst, x []float64, weights *Stencil) {
	n, x := blockLength(dst), x[:len(dst)+Taps-1]
	active.filter(dst[:n], x, weights)
	filterGo(dst[n:], x[n:], weights)
}
