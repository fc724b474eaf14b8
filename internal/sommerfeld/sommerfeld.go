// Package sommerfeld averages hyperbolic functions over a wide Gaussian field, by expanding the
// Gaussian about 0, where those functions vary.
package sommerfeld

import "math"

// Sums holds the asymptotic series for the field X = s(u + z), with z standard normal. With φ the
// normal density at u, they give
//
//	E sech²X              = Sech2·φ/s          E tanh X        = erf(u/√2) − Tanh·φ/(4s²)
//	E tanh X sech²X       = TanhSech2·φ/(2s²)  E ln 2cosh X    = E|X| + Log2Cosh·φ/(4s)
//	E (sech²)″X           = Curvature·φ/s³     E X tanh X      = E ln 2cosh X − Entropy·φ/(2s)
//	E sech⁴X              = Sech4·φ/s.
type Sums struct{ Sech2, Sech4, TanhSech2, Curvature, Tanh, Log2Cosh, Entropy float64 }

// sech2Transform holds the coefficients of (t/2)^2j in ∫ sech²x·exp(tx) dx = πt/sin(πt/2).
var sech2Transform = func() (a [33]float64) {
	a[0] = 2
	for j := 1; j < len(a); j++ {
		sinc := 1.0
		for i := 1; i <= j; i++ {
			sinc *= -math.Pi * math.Pi / float64(2*i*(2*i+1))
			a[j] -= sinc * a[j-i]
		}
	}
	return a
}()

// negligibleTerm is the magnitude at which the series end. Their first terms are of order 1.
const negligibleTerm = 1e-18

// Expand sums the series for inverseStd = 1/s, which may be 0. Their relative error is that of
// rounding if s ≥ 32 and |u| ≤ s. The series of the other functions follow from that of sech² by
// integration by parts.
func Expand(u, inverseStd float64) Sums {
	var s Sums
	scale := inverseStd * inverseStd / 4
	even, odd := 1.0, u // The Hermite polynomials Heₙ(u) for n = 2j and 2j + 1, times scaleʲ.
	for j := 0; j < len(sech2Transform)-1 && math.Abs(even)+math.Abs(odd) > negligibleTerm; j++ {
		a, next, n := sech2Transform[j], sech2Transform[j+1], float64(2*j+1)
		nextEven := u*odd - n*even
		s.Sech2 += a * even
		s.TanhSech2 += a * odd
		s.Curvature += a * nextEven
		s.Tanh += next * odd
		s.Log2Cosh += next * even
		s.Entropy += float64(j+1) * next * even
		even, odd = nextEven*scale, (u*nextEven-(n+1)*odd)*scale
	}
	s.Sech4 = 2. / 3 * (s.Sech2 - scale*s.Curvature)
	return s
}
