package mhn

import (
	"cmp"
	"math"
	"sort"

	"github.com/assocmem/assocmem/mhn/internal/hierarchy"
)

// Continuum is a [Hierarchy] of infinitely many levels, at the depths s from 0 to 1. A block at
// depth s holds N(s) patterns with the overlap q(s), and the state that is uniform on it has
//
//	Φ = (log N(s))/β + E(s),    E = (q + I)/2,    I(s) = ∫ q′(t) N(t)/N(s) dt from s to 1,
//
// eq. (15) of "A Bifurcation Theory for the Equilibria of Modern Hopfield Networks". The selected depth
// has the largest Φ, so it is 0 or solves I(s) = 2/β. If I is decreasing it increases smoothly with β;
// where I increases it jumps, by Maxwell's rule ∫ (I − 2/β) d log N = 0.
//
// This ranks trial states, and does not list attractors: the selected one has the gain βI = 2.
type Continuum struct {
	LogSize func(s float64) float64 // log N(s): continuous, and decreasing.
	Overlap func(s float64) float64 // q(s): continuous, and increasing.
}

// A Selection gives the depth that a continuum selects at any β.
type Selection struct {
	Onset float64 // The β at which it leaves 0; +Inf if q is constant.
	Jumps []Jump  // By increasing β.

	grid   []hierarchy.Layer
	sheets [][]hierarchy.Layer // the range of the grid before each jump, and that after the last
	source hierarchy.Continuum
}

// A Layer is the state that is uniform on a block at one depth.
type Layer struct {
	Depth            float64 // s
	LogSize, Overlap float64 // log N(s) and q(s)
	Variance, Energy float64 // I(s) and E(s)
}

// Solve finds the jumps, to about 1e-10 for smooth functions. It detects them on a grid, and
// may miss one that is shorter than 1e-3 in s.
func (c Continuum) Solve() (Selection, error) {
	if c.LogSize == nil || c.Overlap == nil {
		return Selection{}, input.Errorf("LogSize or Overlap is nil")
	}
	s := Selection{source: hierarchy.Continuum(c)}
	grid, err := s.source.Tabulate()
	if err != nil {
		return Selection{}, err
	}
	sheets, jumps, err := s.source.FindJumps(grid)
	if err != nil {
		return Selection{}, err
	}
	s.Onset, s.Jumps, s.grid, s.sheets = 2/grid[0].Variance, convertJumps(jumps), grid, sheets
	if len(jumps) > 0 && jumps[0].From == 0 {
		s.Onset = jumps[0].Beta
	}
	return s, nil
}

// At returns the selected layer at β ≥ 0. At a jump that is the coarser one.
func (s Selection) At(beta float64) (Layer, error) {
	if err := cmp.Or(s.check(), checkBetas(beta)); err != nil {
		return Layer{}, err
	}
	index := sort.Search(min(len(s.Jumps), len(s.sheets)-1), func(i int) bool { return s.Jumps[i].Beta >= beta })
	layer, err := s.source.Maximize(s.sheets[index], 1/math.Abs(beta))
	return Layer(layer), err
}

// Layer returns the layer at a depth from 0 to 1, selected or not.
func (s Selection) Layer(depth float64) (Layer, error) {
	if err := cmp.Or(s.check(), input.Range("depth", depth, 0, 1)); err != nil {
		return Layer{}, err
	}
	layer, err := s.source.LayerAt(depth, s.grid[int(math.Ceil(depth*hierarchy.CellCount))])
	return Layer(layer), err
}

func (s Selection) check() error {
	if s.grid == nil {
		return input.Errorf("this selection does not come from Continuum.Solve")
	}
	return nil
}
