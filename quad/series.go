package quad

import (
	"math"

	"github.com/assocmem/assocmem/internal/sommerfeld"
)

// The three series here are asymptotic. Each is used only where its terms fall below rounding
// before they start to grow.

// saturationMean returns the minimum mean for sumExponentialSeries. Its error is the Gaussian's weight
// at x = 0, which from there on is negligible compared with sech⁴, or underflows.
func saturationMean(s float64) float64 { return s*min(4*s+9.2, 40) + 1.5 }

// sumExponentialSeries expands in powers of exp(−2x), whose averages are exp(−2kh + 2k²s²).
func (m *Moments) sumExponentialSeries(h, s float64) {
	var deficit, sech2, sech4, tanhSech2, excess float64
	if term := math.Exp(2 * (s*s - h)); term > 0 {
		curvature := math.Exp(4 * s * s)
		ratio := -term * curvature
		negligible := 1e-17 * term * -ratio // The series of sech⁴ starts at the second term.
		for k := 1.0; 2*k*s*s < h && math.Abs(term)*k*k > negligible; k++ {
			excess += term / k
			deficit += term
			sech2 += term * k
			tanhSech2 += term * (k * k)
			sech4 += term * (k - k*k*k)
			term *= ratio
			ratio *= curvature
		}
	}
	*m = Moments{1 - 2*deficit, 1 - 4*sech2, 4 * sech2, 8. / 3 * sech4, 4 * tanhSech2, h + excess}
}

const (
	taylorStep  = 3. / 32
	taylorTerms = 44
)

// taylor holds the Taylor coefficients of the six functions about x = 0, taylorStep, 2·taylorStep, ….
var taylor = func() [][taylorTerms]Moments {
	table := make([][taylorTerms]Moments, int(saturationMean(narrowStd)/taylorStep)+2)
	for k := range table {
		c := &table[k]
		x := float64(k) * taylorStep
		tanh, decay := math.Tanh(x), math.Exp(-2*x)
		sech2 := 4 * decay / ((1 + decay) * (1 + decay))
		c[0] = Moments{tanh, tanh * tanh, sech2, sech2 * sech2, tanh * sech2, x + math.Log1p(decay)}
		for n := 1; n < taylorTerms; n++ {
			c[n].Log2Cosh = c[n-1].Tanh / float64(n)
			c[n].Tanh = c[n-1].Sech2 / float64(n)
			c[n].Tanh2 = 2 * c[n-1].TanhSech2 / float64(n)
			c[n].Sech2 = -c[n].Tanh2
			for j := range n + 1 {
				c[n].TanhSech2 += c[j].Tanh * c[n-j].Sech2
				c[n].Sech4 += c[j].Sech2 * c[n-j].Sech2
			}
		}
	}
	return table
}()

// sumTaylorSeries averages the Taylor series about the nearest tabulated point, term by term.
func (m *Moments) sumTaylorSeries(h, s float64) {
	k := int(h*(1/taylorStep) + 0.5)
	offset, variance := h-float64(k)*taylorStep, s*s
	terms := taylor[k][:15+int(s*((taylorTerms-14)/narrowStd))]

	var tanh, tanh2, sech4, tanhSech2, log2Cosh float64
	// power is E (offset + s·z)ⁿ. The leading term is added last, to reduce the rounding error.
	previous, power, scaledVariance := 1.0, offset, 0.0
	for n := 1; n < len(terms); n++ {
		c := &terms[n]
		tanh += power * c.Tanh
		tanh2 += power * c.Tanh2
		sech4 += power * c.Sech4
		tanhSech2 += power * c.TanhSech2
		log2Cosh += power * c.Log2Cosh
		scaledVariance += variance
		previous, power = power, offset*power+scaledVariance*previous
	}
	c := &terms[0]
	*m = Moments{c.Tanh + tanh, c.Tanh2 + tanh2, c.Sech2 - tanh2, c.Sech4 + sech4, c.TanhSech2 + tanhSech2, c.Log2Cosh + log2Cosh}
}

// sumSommerfeldSeries is the Sommerfeld expansion, for a Gaussian that is smooth on the scale of sech².
func (m *Moments) sumSommerfeldSeries(h, s float64) {
	u := h / s
	sums, phi := sommerfeld.Expand(u, 1/s), density(u)
	weight := phi / s
	*m = Moments{
		-weight * sums.Tanh / (4 * s), 1 - weight*sums.Sech2, weight * sums.Sech2, weight * sums.Sech4,
		weight * sums.TanhSech2 / (2 * s), weight * sums.Log2Cosh / 4,
	}

	// The series are those of tanh x − sign x and of ln 2cosh x − |x|.
	sign := math.Erf(u * (1 / math.Sqrt2))
	m.Tanh += sign
	m.Log2Cosh += s * (u*sign + 2*phi)
}
