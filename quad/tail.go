package quad

import "math"

const (
	invSqrt2Pi = 1 / (math.Sqrt2 * math.SqrtPi)
	logSqrt2Pi = 0.918938533204672741780329736405617639861

	// From continuedFractionStart on, the continued fraction of the Mills ratio needs only a dozen terms.
	continuedFractionStart = 12
)

// Tail returns the upper tail of the standard normal distribution, often written H(x):
//
//	Tail(x) = ∫ₓ^∞ φ(z) dz,    φ(z) = exp(−z²/2)/√(2π).
//
// Its relative error is about 1e-15 until it underflows, near x = 38; [LogTail] goes further.
// Like the functions of package math, it gives NaN for NaN and the limits at ±Inf.
func Tail(x float64) float64 {
	if x >= continuedFractionStart {
		return Mills(x) * density(x)
	}
	y := x * (1 / math.Sqrt2)
	tail := math.Erfc(y) / 2
	if x > 1 {
		// The tail magnifies the rounding of y by x², so correct that to first order.
		const rootHalf = 0x1.6a09e667f3bcdp-1
		roundingError := math.FMA(x, rootHalf, -y) + x*(1/math.Sqrt2-rootHalf)
		tail -= tail * roundingError * (2*y + 1/(y+0.5))
	}
	return tail
}

// LogTail returns ln [Tail](x), with a relative error of about 1e-15 on both sides:
// it tends to −x²/2 − ln(x√(2π)) on the right, and to −Tail(−x) on the left.
func LogTail(x float64) float64 {
	switch {
	case x >= continuedFractionStart:
		return math.Log(Mills(x)) - x/2*x - logSqrt2Pi
	case x < 0:
		return math.Log1p(-Tail(-x))
	}
	return math.Log(Tail(x))
}

// Mills returns the Mills ratio [Tail](x)/φ(x), with a relative error of about 1e-15. It tends to 1/x
// on the right. On the left it grows as 1/φ(x) and is +Inf below x ≈ −37.6, so that its reciprocal,
// the slope of −ln Tail, is finite for every finite x.
func Mills(x float64) float64 {
	if x < continuedFractionStart {
		return Tail(x) / density(x)
	}
	// Laplace's continued fraction, 1/(x + 1/(x + 2/(x + 3/(x + …)))).
	fraction := x
	for k := 12.0; k > 0; k-- {
		fraction = x + k/fraction
	}
	return 1 / fraction
}

// density returns φ(z), free of the error that rounding z² would cause at large |z|.
func density(z float64) float64 {
	if math.Abs(z) > 40 {
		return 0
	}
	square := z * z
	return math.Exp(-square/2) * (invSqrt2Pi - invSqrt2Pi/2*math.FMA(z, z, -square))
}
