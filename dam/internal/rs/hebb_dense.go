package rs

import (
	"math"

	"github.com/assocmem/assocmem/internal/glass"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// denseNoise is the [noise] for p ≥ 3, σ² = α g′(q)/2. At m = 0 the memory is the spin glass at T/√α.
type denseNoise struct {
	p int
	g glass.Covariance
}

func (n denseNoise) computeVariance(q, _ float64) float64 { return n.g.Slope(q) / 2 }

func (denseNoise) isWellConditioned() bool { return true }

func (n denseNoise) linearize(q, _, residualByM, t float64) (_, _, _ float64) {
	return n.g.Slope(q) / 2, -t * n.g.Exponent(q) / q, residualByM
}

func (denseNoise) refineResidual(m, _, _, residual float64) (_, _ float64) {
	return residual, mRoundoff * m
}

func (n denseNoise) addTo(s State, alpha, t, _ float64, e FieldMoments) State {
	return addRandomCouplings(s, n.g, alpha, t, e)
}

// addRandomCouplings adds the terms of independent Gaussian couplings with the covariance variance·g.
func addRandomCouplings(s State, g glass.Covariance, variance, t float64, e FieldMoments) State {
	first, second := g.Chords(s.Q)
	reaction := variance * e.Response // Taken first, as C can be infinite where the variance times any other factor is 0.
	s.Energy -= reaction * (first / 2)
	s.FreeEnergy -= reaction * ((first + g.Slope(s.Q)) / 4)
	s.Entropy -= reaction * (second / 4) * e.Response
	s.Conjugate += divideOrZero(variance*math.Sqrt(g.Value(s.Q)), t)
	if factor := variance * (g.Curvature(s.Q) / 2); factor > 0 {
		s.Replicon -= divideOrZero(factor*e.Quartic, t)
	}
	return s
}

func (n denseNoise) computeRepliconFactor(alpha float64, x Point) float64 {
	return alpha * n.g.Curvature(x.Q) / 2
}

// findZeroLoadSpinodal solves sinh 2h = 2(p − 1)h for the field h = atanh m.
func (n denseNoise) findZeroLoadSpinodal() (zeroLoadSpinodal, error) {
	k := 2 * float64(n.p-1)
	h, err := roots.Find(func(h float64) float64 { return 2*h - math.Asinh(k*h) }, 1, k)
	m := math.Tanh(h)
	return zeroLoadSpinodal{m, Signal(n.p, m) / h}, err
}

func (n denseNoise) solveZeroLoad(spinodal zeroLoadSpinodal, t float64) (m, foldStart float64, err error) {
	m, err = findOverlapAbove(spinodal.m, func(m float64) float64 { return math.Tanh(Signal(n.p, m)/t) - m })
	return m, spinodal.m, err
}

func (denseNoise) computeSqrtLoad(t, tGlass float64) float64 { return t / tGlass }

func (denseNoise) computeTemperature(sqrtAlpha, tGlass float64) float64 { return sqrtAlpha * tGlass }

func (n denseNoise) solveGlass(spinGlass glass.Symmetric, sqrtAlpha, t float64) (Point, error) {
	q, err := findLargestOverlap(spinGlass, t/sqrtAlpha)
	return newPoint(n, sqrtAlpha, t, Overlaps{Q: q}), err
}

func (n denseNoise) solveCompetitor(spinGlass glass.Symmetric, sqrtAlpha, t float64) (Point, error) {
	state, err := spinGlass.Selected(t / sqrtAlpha)
	return newPoint(n, sqrtAlpha, t, Overlaps{Q: state.Q}), err
}

func (n denseNoise) validateErgodic(float64) error {
	if n.g.HasField() {
		return newNoSolutionError("Alpha = 0, as repeated indices of odd order act as a random field; ask for Glass")
	}
	return nil
}

func (n denseNoise) interpolateGlass(table *GlassTable, q, sqrtAlphas []float64, t float64) (skipped int, _ error) {
	for k, sqrtAlpha := range sqrtAlphas {
		q[k] = table.computeAbscissa(t / sqrtAlpha)
		if !(q[k] >= table.minAbscissa) {
			skipped = k + 1
		}
	}
	table.overlaps.Map(q[skipped:])
	return skipped, nil
}
