package quad

import (
	"cmp"
	"math"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/validate"
)

// Field is the Gaussian field X = Mean + Std·z on a ±1 spin, with z standard normal.
type Field struct {
	Mean float64 // Any finite value.
	Std  float64 // Standard deviation: any finite value ≥ 0.
}

// Moments holds the averages over a [Field] X that mean-field theories of ±1 spins are made of.
// They give one another's derivatives with respect to h = Mean and v = Std²:
//
//	          ∂/∂h            ∂/∂v
//	Log2Cosh  Tanh            Sech2/2
//	Tanh      Sech2           −TanhSech2
//	Tanh2     2·TanhSech2     3·Sech4 − 2·Sech2
type Moments struct {
	Tanh      float64 // E tanh X, the magnetization m.
	Tanh2     float64 // E tanh² X, the overlap q.
	Sech2     float64 // E sech² X, which is 1 − q without the cancellation.
	Sech4     float64 // E sech⁴ X, which enters the replicon.
	TanhSech2 float64 // E tanh X sech² X.
	Log2Cosh  float64 // E ln 2cosh X, which enters the pressure.
}

// Solve returns all the moments, without allocating.
//
// Tanh, Tanh2 and Log2Cosh have a relative error below 1e-14, however small they are. The other
// three have an absolute error below 1e-14/max(1, Std), and a relative one of 1e-12 or less until they
// approach underflow. If Mean or Std is not finite, or Std < 0, the error wraps [assocmem.ErrInput].
func (f Field) Solve() (Moments, error) {
	if err := f.validate(); err != nil {
		return Moments{}, err
	}
	var m Moments
	m.evaluate(math.Abs(f.Mean), f.Std)
	if f.Mean < 0 {
		m.Tanh, m.TanhSech2 = -m.Tanh, -m.TanhSech2
	}
	return m, nil
}

const input = validate.Checker("quad")

func (f Field) validate() error {
	if numeric.IsFinite(f.Mean) && numeric.IsFinite(f.Std) && f.Std >= 0 {
		return nil // The checks below are not inlined, and Solve is on the critical path of its callers.
	}
	return cmp.Or(input.Finite("Mean", f.Mean), input.AtLeast("Std", f.Std, 0))
}

// The trapezoid rule covers the standard deviations between these. Outside them a series is cheaper.
const narrowStd, wideStd = 0.125, 40

// evaluate selects the cheapest method that is exact at the mean h ≥ 0 and the standard deviation s.
func (m *Moments) evaluate(h, s float64) {
	switch {
	case h >= saturationMean(s):
		m.sumExponentialSeries(h, s)
	case s < narrowStd:
		m.sumTaylorSeries(h, s)
	case s < wideStd:
		m.sumTrapezoid(h, s)
	default:
		m.sumSommerfeldSeries(h, s)
	}
}
