package diagram

import (
	"errors"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/interpolation"
)

// A profile represents one curve. The overlaps have a square root at its end, but are smooth in
//
//	u = √(1 − x/end).
//
// The profile holds m and q at Chebyshev nodes in √(pivot − u), which are denser at small x, where
// 1 − m decreases like exp(−1/α). Before them come the logarithm of the end, and m and v at the fold.
// A curve of no length has a profile of zeros.
type profile []float64

const (
	// The indices of the entries, of which the overlaps come last, aligned for the vector kernels.
	endIndex, foldIndex, overlapIndex = 0, 1, 8

	minU = 0.01 // Nearer the end, an error in its position would be amplified too much.

	endWeight  = 0.25 / minU // The largest effect on a cell of a relative error in the end.
	foldWeight = 0x1p-10     // The fold only starts a search, and should not decide the error estimate.

	profileTol = CellTol / 10  // On the error estimate of an interpolated profile.
	nodeTol    = CellTol / 200 // On a computed one, from which others are interpolated.

	// A guess with at most this error starts Newton's method.
	maxGuessError = 1e-3

	// One with at most this error and Lebesgue constant is only corrected, at a few nodes.
	maxCorrectableError, maxCorrectableLebesgue = 1e-5, 5
)

// A mesh is the set of nodes of a profile. The nearer its pivot is to 1, the denser they are at small x.
type mesh struct {
	nodeCount int
	pivot     float64
}

// These resolve the isotherms of the Hebb rule, and most curves of other rules. A rule's classes leave saturation at several small loads.
var hebbMesh, ruleMesh, glassMesh = mesh{40, 1.1}, mesh{72, 1.001}, mesh{72, 1.1}

func (m mesh) computeRange() (startAbscissa, endAbscissa float64) {
	return math.Sqrt(m.pivot - 1), math.Sqrt(m.pivot - minU)
}

// splitOverlaps returns m and q at the nodes.
func (m mesh) splitOverlaps(p profile) (_, _ []float64) {
	return p[overlapIndex:][:m.nodeCount], p[overlapIndex+m.nodeCount:][:m.nodeCount]
}

// computeFraction returns x/end at a node.
func (m mesh) computeFraction(node float64) float64 {
	startAbscissa, endAbscissa := m.computeRange()
	abscissa := (startAbscissa*(1+node) + endAbscissa*(1-node)) / 2
	u := min(1, m.pivot-abscissa*abscissa)
	return (1 - u) * (1 + u)
}

// mapToNodes is the inverse of [mesh.computeFraction], for many x at once.
func (m mesh) mapToNodes(dst, x []float64, end float64) {
	startAbscissa, endAbscissa := m.computeRange()
	kernel.Affine(dst, -1/end, x, 1)
	kernel.Sqrt(dst, dst)
	kernel.Affine(dst, -1, dst, m.pivot)
	kernel.Sqrt(dst, dst)
	kernel.Affine(dst, 2/(startAbscissa-endAbscissa), dst, -(startAbscissa+endAbscissa)/(startAbscissa-endAbscissa))
}

// computeProfile replaces an interpolated guess by the profile of curve j.
func (s *sheet) computeProfile(j int, vector []float64, guess interpolation.Accuracy) error {
	p, scale := profile(vector), s.endScale(j)
	guessError := max(guess.Error, guess.LebesgueConstant*nodeTol)
	var fold rs.Fold
	if guessError < maxGuessError {
		fold = rs.Fold{M: p[foldIndex] / foldWeight, Variance: p[foldIndex+1] / foldWeight * scale}
	}
	curve, err := s.newCurve(j, fold)
	if errors.Is(err, assocmem.ErrNoSolution) || err == nil && curve.End() <= 0 {
		clear(p)
		return nil
	}
	if err != nil {
		return err
	}
	end, fold := curve.End(), curve.Fold()
	p[endIndex] = endWeight * math.Log(end/scale)
	p[foldIndex], p[foldIndex+1] = foldWeight*fold.M, foldWeight*fold.Variance/scale

	correctable := guess.Error < maxCorrectableError && guess.LebesgueConstant < maxCorrectableLebesgue
	return s.basis.Sample(p[overlapIndex:][:2*s.nodeCount], correctable, nodeTol, func(node float64, overlaps []float64, recentError float64) error {
		var start rs.Overlaps
		if min(guessError, recentError) < maxGuessError {
			start = rs.Overlaps{M: overlaps[0], Q: overlaps[1]}
		}
		x, err := curve.Refine(end*s.computeFraction(node), start)
		overlaps[0], overlaps[1] = x.M, x.Q
		return err
	})
}
