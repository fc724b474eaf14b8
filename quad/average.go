package quad

import (
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/quadrature"
)

// Lengths in units of Std.
const (
	defaultWidth = 1e-3
	minWidth     = 1e-6
	probeWidth   = 2e-5 // For a function that appears constant.
	maxPanel     = 0.5  // The density is a polynomial over it, to rounding error.
	coreZ        = 6    // Width applies this far from the mean.
	shoulderZ    = 8    // Ten times Width applies this far.
	minZ         = 9    // F must be finite this far.
	maxZ         = 37.5 // The density is about to underflow.
)

// maxBreaks bounds the time and memory of an [Average].
const maxBreaks = 10_000

// Average is the mean of any function of a Gaussian variable,
//
//	E F(Mean + Std·z),    z standard normal.
//
// Steps and kinks are found wherever they lie, and need no break. So are peaks and wells, provided
// that they contain a sample. Solve samples every interval of length
//
//   - Width, which is Std/1000 by default, within 6 Std of Mean;
//   - 10·Width within 8 Std, and Std/10 out to 37 Std;
//   - d/3 at a distance d from x = 0 or from a break, down to d = 1e-9·min(1, Std);
//   - Std/50,000 within 6 Std, if Width is 0 and F has had one value, to eleven digits, at all those samples.
//
// The third rule finds sech² x whatever the Std. A feature's length includes its flanks, as far as
// they affect eleven digits of F: exp(−x²/w²) is 10 w long, and sech²(x/w) is 26 w. A feature that
// lies wholly between samples is missed without an error, as by any quadrature: give its
// position in Breaks, or lower Width.
type Average struct {
	F    func(x float64) float64 // Called from one goroutine, about 15,000 times by default.
	Mean float64                 // Any finite value.
	Std  float64                 // Standard deviation: any finite value ≥ 0.

	// Breaks lists up to 10,000 values of x, in any order, where F has a narrow feature or a singularity.
	Breaks []float64

	// Width is the length of the narrowest feature to look for; 0 means Std/1000, and the minimum
	// is Std/1e6. If F has no narrow peak away from 0 and Breaks, Width = Std saves most of the work,
	// and a [Rule] nearly all of it if F is smooth.
	Width float64
}

// An Estimate is the result of an [Average].
type Estimate struct {
	Value float64
	Error float64 // A conservative estimate of |Value − E F|.
}

// Solve returns the average, with an Error typically below 1e-13·E|F|. Where F is noisy or has
// hundreds of steps, it accepts 1e-9·E|F| or 1e-15, whichever is larger. Error also counts
// the rounding of x, which matters for a feature that is narrow compared with its distance from 0.
//
// The error wraps [assocmem.ErrNotConverged] if that cannot be achieved, as when the average
// diverges, and [assocmem.ErrInput] if F gives NaN or ±Inf. However, F may overflow more than 9 Std
// from Mean, as cosh does, if its contribution is negligible there.
func (a Average) Solve() (Estimate, error) {
	if err := a.validate(); err != nil {
		return Estimate{}, err
	}
	if a.Std == 0 {
		value := a.F(a.Mean)
		if !numeric.IsFinite(value) {
			return Estimate{}, a.newNotFiniteError(a.Mean)
		}
		return Estimate{Value: value}, nil
	}
	width := defaultWidth
	if a.Width > 0 {
		width = a.Width / a.Std
	}
	g := newIntegrand(a)
	from, to := g.findLimit(-1), g.findLimit(1)
	edges := g.computeEdges(from, to, width)
	sum, err := quadrature.Integrate(g.evaluate, edges)
	if err == nil && !g.varies && a.Width == 0 {
		// F may be constant except for a narrow peak.
		if probeEdges := g.probe(); len(probeEdges) > 0 {
			sum, err = quadrature.Integrate(g.evaluate, slices.Compact(slices.Sorted(slices.Values(append(edges, probeEdges...)))))
		}
	}
	sum.Error = max(sum.Error, g.roundingError)
	switch {
	case g.failed:
		return Estimate{}, a.newNotFiniteError(g.failedAt)
	case err != nil:
		return Estimate{}, fmt.Errorf("quad: F is singular, noisy or too oscillatory near x = %v; add a singularity to Breaks, or better, shift it to x = 0: %w", g.x(sum.MaxErrorAt), err)
	}
	for _, z := range [...]float64{from, to} {
		tail := math.Abs(g.evaluate(g.v(z))) * g.std
		if !(tail <= 1e-13*sum.L1Norm+1e-300) {
			return Estimate{}, fmt.Errorf("quad: F is not negligible at x = %v, %v Std from Mean, beyond which it or the Gaussian is out of range; "+
				"if the average exists, absorb the growth of F into Mean: %w", g.x(g.v(z)), math.Abs(z), assocmem.ErrNotConverged)
		}
		sum.Error += tail
	}
	return Estimate{sum.Value, sum.Error}, nil
}

func (a Average) validate() error {
	switch {
	case a.F == nil:
		return input.Errorf("F is nil, expected the function to average")
	case !(a.Width >= 0):
		return input.Errorf("Width is %v, expected Width ≥ 0", a.Width)
	case slices.ContainsFunc(a.Breaks, math.IsNaN):
		return input.Errorf("Breaks contains NaN, expected values of x")
	}
	if err := (Field{a.Mean, a.Std}).validate(); err != nil {
		return err
	}
	if a.Width > 0 && a.Width < 0.999*minWidth*a.Std {
		return input.TooLargef("Width is %v, expected at least Std/1e6; list narrower features in Breaks", a.Width)
	}
	return input.Count("the length of Breaks", len(a.Breaks), 0, maxBreaks)
}

func (a Average) newNotFiniteError(x float64) error {
	return input.Errorf("F(%v) is %v, expected a finite value; rewrite an overflow, and shift a singularity to x = 0", x, a.F(x))
}
