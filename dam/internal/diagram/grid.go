// Package diagram fills the grid of a phase diagram by interpolation between exact solutions.
package diagram

import (
	"cmp"
	"context"
	"math"
	"sort"

	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/parallel"
)

const (
	// CellTol is the maximum error of m and q in a cell.
	CellTol = 1e-9

	// minTau excludes the temperatures nearest the spinodal, where rounding makes the profiles non-smooth.
	minTau = 1e-3

	cellsPerWorker = 10_000 // The minimum work that pays for starting another thread.
)

// A Grid holds the overlaps and the phases of the cells (Alphas[k], Ts[j]). Both axes are strictly increasing.
type Grid struct {
	Alphas, Ts []float64
	Rows       []Row // One for each temperature.

	// For each load, the number of temperatures below the onset of the glass, and below the Kauzmann line.
	GlassCounts, FrozenCounts []int
}

// A Row holds the cells of one temperature.
type Row struct {
	M, Q  []float64 // Of the first cells, which retrieve.
	Glass []float64 // q of the last cells, which include all those on the glass branch.
}

// NewGrid returns a grid in which every cell is ergodic.
func NewGrid(alphas, ts []float64) Grid {
	return Grid{alphas, ts, make([]Row, len(ts)), make([]int, len(alphas)), make([]int, len(alphas))}
}

// Fill solves every cell. It calls progress, if not nil, with the number of finished cells.
func (g Grid) Fill(ctx context.Context, model rs.Model, workers int, progress func(done, total int)) error {
	done := parallel.NewCounter(len(g.Alphas)*len(g.Ts), progress)
	if err := g.fillRetrieval(ctx, model, workers, done); err != nil {
		return err
	}
	if glass, ok := model.NonRetrieval.(*rs.RuleGlass); ok {
		return g.fillRuleGlass(ctx, glass, workers, done)
	}
	return g.fillHebbGlass(ctx, model.NonRetrieval.(*rs.Hebb), workers, done)
}

// fillRetrieval interpolates between isotherms in τ = √(1 − T/spinodal), in which they are smooth.
func (g Grid) fillRetrieval(ctx context.Context, model rs.Retrieval, workers int, done *parallel.Counter) error {
	spinodal, err := model.ZeroLoadSpinodal()
	if err != nil {
		return err
	}
	var taus []float64
	for _, t := range g.Ts[:sort.SearchFloat64s(g.Ts, spinodal.T*(1-minTau*minTau))] {
		taus = append(taus, math.Sqrt((spinodal.T-t)/spinodal.T))
	}
	s := sheet{
		curveCount: sort.SearchFloat64s(g.Ts, spinodal.T), mesh: ruleMesh, coordinates: taus, axis: g.Alphas,
		newCurve:  func(j int, guess rs.Fold) (rs.Curve, error) { return model.Isotherm(g.Ts[j], guess) },
		firstCell: func(int) int { return 0 },
		endScale: func(j int) float64 {
			square := taus[j] * taus[j]
			if spinodal.Continuous {
				return square * square
			}
			return square
		},
		store: func(j int, m, q []float64) {
			g.Rows[j].M, g.Rows[j].Q = m, q
			done.Add(len(m))
		},
	}
	if _, ok := model.(*rs.Hebb); ok {
		s.mesh = hebbMesh
	}
	return s.fill(ctx, workers)
}

// fillHebbGlass fills the cells that do not retrieve from one table of the spin glass.
func (g Grid) fillHebbGlass(ctx context.Context, hebb *rs.Hebb, workers int, done *parallel.Counter) error {
	alphas := g.Alphas
	countBelow := func(load float64) int {
		return sort.Search(len(alphas), func(k int) bool { return hebb.IsBeyond(alphas[k], load) })
	}
	glassCounts, firstGlass, firstFrozen := make([]int, len(g.Ts)), make([]int, len(g.Ts)), make([]int, len(g.Ts))
	var cellCount int
	for j, t := range g.Ts {
		loads, err := hebb.GlassLoads(t)
		if err != nil {
			return err
		}
		firstGlass[j], firstFrozen[j] = countBelow(loads.Onset), countBelow(loads.Kauzmann)
		glassCounts[j] = len(alphas) - max(len(g.Rows[j].M), firstGlass[j])
		cellCount += glassCounts[j]
	}
	sqrtAlphas := make([]float64, len(alphas))
	for k, alpha := range alphas {
		sqrtAlphas[k] = math.Sqrt(hebb.LoadFactor * alpha)
		g.GlassCounts[k], g.FrozenCounts[k] = sort.SearchInts(firstGlass, k+1), sort.SearchInts(firstFrozen, k+1)
	}
	table := hebb.TabulateGlass(cellCount, CellTol)
	return parallel.For(ctx, min(workers, 1+cellCount/cellsPerWorker), len(g.Ts), func(_, j int) error {
		row, sqrtAlphas := &g.Rows[j], sqrtAlphas[len(alphas)-glassCounts[j]:]
		row.Glass = make([]float64, glassCounts[j])
		for k := 0; k < len(sqrtAlphas); k += rs.GlassBatchSize {
			end := min(k+rs.GlassBatchSize, len(sqrtAlphas))
			if err := cmp.Or(ctx.Err(), table.Fill(row.Glass[k:end], sqrtAlphas[k:end], g.Ts[j])); err != nil {
				return err
			}
		}
		done.Add(len(alphas) - len(row.M))
		return nil
	})
}
