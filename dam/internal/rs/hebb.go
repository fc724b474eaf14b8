package rs

import (
	"math"
	"sync"

	"github.com/assocmem/assocmem/internal/glass"
	"github.com/assocmem/assocmem/internal/numeric"
)

// Hebb is the memory of order P with the Hebb rule and unbiased patterns.
type Hebb struct {
	P          int
	Covariance glass.Covariance // Of the energy of the patterns that are not recalled.

	// LoadFactor multiplies the load in the states with m = 0. For p ≥ 3 they are then those of any rule.
	LoadFactor float64

	noise    noise
	spinodal zeroLoadSpinodal

	// These cost up to thousands of averages, so they are computed on first use.
	spinGlass func() glass.Symmetric
	kauzmann  func() (float64, error) // The T/√α below which the state with m = 0 is frozen.
}

// A noise is the model of the field from the patterns that are not recalled. For p = 2 the response
// of the network amplifies it ([pairwiseNoise]), and for p ≥ 3 it is that of a spin glass ([denseNoise]).
type noise interface {
	// computeVariance returns σ²/α at the overlap q.
	computeVariance(q, t float64) float64

	// isWellConditioned reports whether an approximate q gives an approximate variance.
	isWellConditioned() bool

	// linearize returns σ²/α and the derivative of its logarithm by the response. It also returns
	// the derivative of the equation for m, if it can improve on the accuracy of the given one.
	linearize(q, response, residualByM, t float64) (variance, logVarianceByResponse, _ float64)

	// refineResidual returns E tanh X − m and its rounding error for a weak field, where the given one may suffer cancellation.
	refineResidual(m, v, t, residual float64) (_, roundoff float64)

	// addTo adds the noise's terms to the state, at a load alpha > 0.
	addTo(s State, alpha, t, sigma float64, e FieldMoments) State

	// computeRepliconFactor returns T²(1 − replicon)/E sech⁴X.
	computeRepliconFactor(alpha float64, x Point) float64

	findZeroLoadSpinodal() (zeroLoadSpinodal, error)

	// solveZeroLoad returns m at α = 0, and a start in the search for the fold that lies above any second fold.
	solveZeroLoad(spinodal zeroLoadSpinodal, t float64) (m, foldStart float64, err error)

	// The states with m = 0 are those of a spin glass, whose temperature tGlass is a line in (α, T).
	computeSqrtLoad(t, tGlass float64) float64
	computeTemperature(sqrtAlpha, tGlass float64) float64

	// solveGlass returns the solution of largest q, and solveCompetitor that of least pressure,
	// for a load beyond the onset of the glass.
	solveGlass(spinGlass glass.Symmetric, sqrtAlpha, t float64) (Point, error)
	solveCompetitor(spinGlass glass.Symmetric, sqrtAlpha, t float64) (Point, error)

	// validateErgodic returns an error if q = 0 is no solution at a load above 0.
	validateErgodic(t float64) error

	// interpolateGlass fills the last entries of q from the table, and returns the number that it left.
	interpolateGlass(table *GlassTable, q, sqrtAlphas []float64, t float64) (int, error)
}

type zeroLoadSpinodal struct{ m, t float64 }

type hebbKey struct {
	p        int
	repeated bool
}

var hebbModels sync.Map // From hebbKey to *Hebb.

// NewHebb returns the memory of order p, with distinct or repeated indices.
func NewHebb(p int, repeated bool) (*Hebb, error) {
	if h, ok := hebbModels.Load(hebbKey{p, repeated}); ok {
		return h.(*Hebb), nil
	}
	g, err := glass.New(p, repeated)
	if err != nil {
		return nil, err
	}
	h := &Hebb{P: p, Covariance: g, LoadFactor: 1, noise: denseNoise{p, g}, spinGlass: sync.OnceValue(g.Symmetric), kauzmann: sync.OnceValues(g.Kauzmann)}
	if p == 2 {
		h.noise = pairwiseNoise{}
	}
	h.spinodal, err = h.noise.findZeroLoadSpinodal()
	if err != nil {
		return nil, err
	}
	stored, _ := hebbModels.LoadOrStore(hebbKey{p, repeated}, h)
	return stored.(*Hebb), nil
}

// Model returns h as a [Model].
func (h *Hebb) Model() Model { return Model{h, h} }

// ZeroLoadSpinodal implements [Retrieval].
func (h *Hebb) ZeroLoadSpinodal() (Spinodal, error) {
	return Spinodal{T: h.spinodal.t, Continuous: h.spinodal.m == 0}, nil
}

// Signal returns the mean local field (p/2) mᵖ⁻¹.
func Signal(p int, m float64) float64 { return float64(p) / 2 * numeric.PowInt(m, p-1) }

// A Point is a solution for [Hebb]: its overlaps, and the standard deviation of its local field.
type Point struct {
	Overlaps
	Sigma float64
}

// newPoint returns the point that has the given overlaps.
func newPoint(n noise, sqrtAlpha, t float64, x Overlaps) Point {
	if sqrtAlpha == 0 {
		return Point{x, 0}
	}
	return Point{x, sqrtAlpha * math.Sqrt(n.computeVariance(x.Q, t))}
}

// DescribeOverlaps is [Hebb.Describe] for approximate overlaps. The residual shows whether they determine the noise.
func (h *Hebb) DescribeOverlaps(alpha, t float64, x Overlaps) State {
	return h.Describe(alpha, t, newPoint(h.noise, math.Sqrt(alpha), t, x))
}

// Describe returns the state of the solution x. Trusted does not take the Kauzmann line into account.
func (h *Hebb) Describe(alpha, t float64, x Point) State {
	a := Signal(h.P, x.M)
	e := AverageField(a, x.Sigma, t)
	energy := -a * x.M / float64(h.P)
	s := State{
		M: x.M, Q: x.Q, Energy: energy, FreeEnergy: energy - t*e.Entropy, Entropy: e.Entropy, Replicon: 1,
		Residual: max(math.Abs(e.M-x.M), math.Abs(e.Q-x.Q)),
	}
	if alpha > 0 {
		s = h.noise.addTo(s, alpha, t, x.Sigma, e)
	}
	if t == 0 && alpha > 0 && x.Q > 0 { // Even if the response has underflowed.
		s.Replicon = math.Inf(-1)
	}
	return s.complete(t)
}

// RepliconDeficit returns T(1 − replicon) of the solution x, which is finite at T = 0.
func (h *Hebb) RepliconDeficit(alpha, t float64, x Point) float64 {
	return h.noise.computeRepliconFactor(alpha, x) * AverageField(Signal(h.P, x.M), x.Sigma, t).Quartic
}
