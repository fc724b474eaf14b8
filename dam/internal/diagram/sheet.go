package diagram

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sort"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/chebyshev"
	"github.com/assocmem/assocmem/internal/numeric/interpolation"
	"github.com/assocmem/assocmem/internal/parallel"
)

const (
	// A profile costs as much as this many cells, and few diagrams need more profiles than this.
	cellsPerProfile, typicalProfileCount = 16, 64

	// An interpolated end does not decide the phase of a cell within this relative distance of it.
	endMargin = 1e-8

	cellsPerPoll = 1024 // Between two polls of the context.
)

// A sheet is a family of curves, each to be evaluated at the points of one axis up to its end.
// The [profile] of a curve is interpolated from those of others, and computed only if the error
// estimate is too large. Cells that no converged profile covers are solved one by one.
type sheet struct {
	mesh
	curveCount  int
	coordinates []float64 // Of the first curves, which depend smoothly on it.
	axis        []float64 // Increasing.

	newCurve  func(j int, guess rs.Fold) (rs.Curve, error)
	endScale  func(j int) float64 // The factor with which the ends of the curves vanish.
	firstCell func(j int) int     // The cells before it are not needed, and may be left 0.
	store     func(j int, m, q []float64)

	basis *chebyshev.Basis
}

func (s *sheet) fill(ctx context.Context, workers int) error {
	var interpolatedCount int
	if s.curveCount*len(s.axis) > cellsPerProfile*min(s.curveCount, typicalProfileCount) {
		if err := s.interpolate(ctx, workers); err != nil {
			return err
		}
		interpolatedCount = len(s.coordinates)
	}
	return parallel.For(ctx, workers, s.curveCount-interpolatedCount, func(_, j int) error {
		return s.solveCells(ctx, interpolatedCount+j, nil, nil)
	})
}

func (s *sheet) interpolate(ctx context.Context, workers int) error {
	s.basis = chebyshev.NewBasis(s.nodeCount)
	// A series that needs more terms converges more slowly, so its last ones are a smaller part of its error.
	seriesTol := CellTol / 2 * math.Pow(float64(hebbMesh.nodeCount)/float64(s.nodeCount), 2)
	scratch := make([]float64, 2*s.nodeCount*workers)
	return interpolation.AdaptiveInterpolator{
		X: s.coordinates, Width: kernel.Padded(overlapIndex + 2*s.nodeCount), Tol: profileTol,
		Compute: s.computeProfile,
		Use: func(worker, j int, vector []float64) error {
			p, series := profile(vector), scratch[2*s.nodeCount*worker:]
			valuesM, valuesQ := s.splitOverlaps(p)
			m, convergedM := s.basis.Fit(series[:s.nodeCount], valuesM, seriesTol)
			q, convergedQ := s.basis.Fit(series[s.nodeCount:][:s.nodeCount], valuesQ, seriesTol)
			if !convergedM || !convergedQ || valuesQ[0] < CellTol {
				return s.solveCells(ctx, j, nil, nil)
			}
			return s.evaluateSeries(ctx, j, math.Exp(p[endIndex]/endWeight)*s.endScale(j), m, q)
		},
	}.Visit(ctx, min(workers, 1+len(s.coordinates)*len(s.axis)/cellsPerWorker))
}

// evaluateSeries fills the cells of curve j from the Chebyshev series of m and q.
func (s *sheet) evaluateSeries(ctx context.Context, j int, end float64, seriesM, seriesQ []float64) error {
	coveredCount := sort.SearchFloat64s(s.axis, end*(1-minU*minU))
	maxCount := sort.SearchFloat64s(s.axis, end*(1+endMargin))
	storage := make([]float64, 2*maxCount)
	m, q := storage[:coveredCount:maxCount], storage[maxCount:][:coveredCount]
	s.mapToNodes(q, s.axis[:coveredCount], end)
	kernel.Chebyshev(m, q, seriesM)
	kernel.Chebyshev(q, q, seriesQ)
	if maxCount > coveredCount {
		return s.solveCells(ctx, j, m, q)
	}
	s.store(j, m, q)
	return nil
}

// solveCells appends the remaining cells of curve j to m and q, and stores them.
func (s *sheet) solveCells(ctx context.Context, j int, m, q []float64) error {
	curve, err := s.newCurve(j, rs.Fold{})
	if errors.Is(err, assocmem.ErrNoSolution) {
		s.store(j, nil, nil)
		return nil
	}
	if err != nil {
		return err
	}
	cellCount := sort.Search(len(s.axis), func(k int) bool { return s.axis[k] > curve.End() })
	first := max(len(m), min(s.firstCell(j), cellCount))
	m, q = append(m, make([]float64, cellCount-len(m))...), append(q, make([]float64, cellCount-len(q))...)
	for k := first; k < cellCount; k++ {
		x, err := curve.Solve(s.axis[k])
		if err != nil || k%cellsPerPoll == 0 && ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		m[k], q[k] = x.M, x.Q
	}
	s.store(j, m, q)
	return nil
}
