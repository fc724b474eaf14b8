package hierarchy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/internal/validate"
)

const (
	// CellCount is the number of cells of the grid in depth, on which the jumps are detected.
	CellCount = 4096

	// maxCellSplits bounds the bisections of one cell, which never end for a noisy function.
	maxCellSplits = 50_000

	// maxValue keeps the products of the functions' values finite.
	maxValue = 1e60

	// The relative rounding errors that are allowed in the monotonicity of the functions and of I.
	functionNoise, varianceNoise = 1e-12, 1e-11

	// integralTolerance bounds the relative change of a bisection. Extrapolation then squares the error.
	integralTolerance = 1e-7

	input = validate.Checker("mhn")
)

// A Continuum has blocks of N(s) patterns with the overlap q(s), at every depth s from 0 to 1.
type Continuum struct{ LogSize, Overlap func(s float64) float64 }

// A Layer is the state that is uniform on a block at one depth, with the variance I and the energy E.
type Layer struct{ Depth, LogSize, Overlap, Variance, Energy float64 }

// Tabulate returns the layers at the depths i/CellCount.
func (c Continuum) Tabulate() ([]Layer, error) {
	grid, finer := make([]Layer, CellCount+1), c.sample(1)
	for i := range slices.Backward(grid) {
		layer, err := c.LayerAt(float64(i)/CellCount, finer)
		if err != nil {
			return nil, err
		}
		grid[i], finer = layer, layer
	}
	return grid, nil
}

// FindJumps returns the jumps of the layer that maximizes Φ, and the sheets that hold it before each jump
// and after the last. A sheet is a range of the grid on which I decreases, so that Φ has at most one maximum.
func (c Continuum) FindJumps(grid []Layer) (selected [][]Layer, jumps []Jump, err error) {
	var sheets [][]Layer
	var maxTemperature float64
	first := 0
	for i, l := range grid {
		maxTemperature = max(maxTemperature, l.Variance/2)
		if i == CellCount || grid[i+1].Variance > l.Variance*(1+varianceNoise)+8*numeric.Epsilon*math.Abs(l.Overlap) {
			if first < i || first == 0 { // The first sheet may be just s = 0.
				sheets = append(sheets, grid[first:i+1])
			}
			first = i + 1
		}
	}
	phases, jumps, err := findEnvelope(len(sheets), func(earlier, later int) (Jump, error) {
		var from, to Layer
		difference := func(temperature float64) (float64, error) {
			var errFrom, errTo error
			from, errFrom = c.Maximize(sheets[earlier], temperature)
			to, errTo = c.Maximize(sheets[later], temperature)
			return to.Energy - from.Energy + temperature*(to.LogSize-from.LogSize), cmp.Or(errFrom, errTo)
		}
		bracket, err := roots.NewBracket(difference, 0, maxTemperature)
		if err != nil {
			return Jump{}, err
		}
		bracket.FA, bracket.FB = max(bracket.FA, 0), min(bracket.FB, 0) // Other signs are rounding error.
		temperature, err := bracket.FindRoot(difference, 0)
		if err != nil {
			return Jump{}, err
		}
		_, err = difference(temperature) // Sets from and to.
		return Jump{1 / temperature, from.Depth, to.Depth}, err
	})
	for _, phase := range phases {
		selected = append(selected, sheets[phase])
	}
	return selected, jumps, err
}

// Maximize returns the layer with the maximum Φ on a sheet, at the temperature 1/β.
func (c Continuum) Maximize(sheet []Layer, temperature float64) (Layer, error) {
	i := sort.Search(len(sheet), func(i int) bool { return sheet[i].Variance <= 2*temperature })
	if i == 0 || i == len(sheet) {
		return sheet[max(i-1, 0)], nil
	}
	coarse, fine := sheet[i-1], sheet[i]
	bracket := roots.Bracket{A: coarse.Depth, B: fine.Depth, FA: coarse.Variance - 2*temperature, FB: fine.Variance - 2*temperature}
	depth, err := bracket.FindRoot(func(depth float64) (float64, error) {
		l, err := c.LayerAt(depth, fine)
		return l.Variance - 2*temperature, err
	}, numeric.Epsilon/16)
	if err != nil {
		return Layer{}, err
	}
	return c.LayerAt(depth, fine)
}

func (c Continuum) sample(depth float64) Layer {
	return Layer{Depth: depth, LogSize: c.LogSize(depth), Overlap: c.Overlap(depth)}
}

// LayerAt returns the layer at a depth, given a finer one nearby.
func (c Continuum) LayerAt(depth float64, finer Layer) (Layer, error) {
	l := c.sample(depth)
	if !(math.Abs(l.LogSize) <= maxValue && math.Abs(l.Overlap) <= maxValue) {
		return Layer{}, input.Errorf("LogSize and Overlap are %v and %v at s = %v, expected numbers within ±%g", l.LogSize, l.Overlap, depth, maxValue)
	}
	isNonincreasing := func(a, b float64) bool { return b-a <= functionNoise*(1+math.Abs(a)) }
	if !isNonincreasing(l.LogSize, finer.LogSize) || !isNonincreasing(finer.Overlap, l.Overlap) {
		return Layer{}, input.Errorf("from s = %v to %v, LogSize goes from %v to %v and Overlap from %v to %v; expected the first to decrease and the second to increase",
			depth, finer.Depth, l.LogSize, finer.LogSize, l.Overlap, finer.Overlap)
	}
	splits := maxCellSplits
	l.Variance = max(c.integrate(l, finer, &splits)+finer.Variance*math.Exp(min(finer.LogSize-l.LogSize, 0)), 0)
	if splits < 0 || !(l.Variance <= math.MaxFloat64) {
		return Layer{}, fmt.Errorf("mhn: LogSize or Overlap is too irregular to integrate near s = %v; give smooth functions: %w", depth, assocmem.ErrNotConverged)
	}
	l.Energy = (l.Overlap + l.Variance) / 2
	return l, nil
}

// integrate returns ∫ N(t)/N(a) dq(t) from a to b, and decrements splits for each bisection. It needs no
// derivative: it takes log N as linear in q, bisects until that is accurate, and applies Richardson
// extrapolation.
func (c Continuum) integrate(a, b Layer, splits *int) float64 {
	chord := func(a, b Layer) float64 {
		if decrease := a.LogSize - b.LogSize; decrease != 0 {
			return (b.Overlap - a.Overlap) * -math.Expm1(-decrease) / decrease
		}
		return b.Overlap - a.Overlap
	}
	middle := c.sample((a.Depth + b.Depth) / 2)
	sizeRatio := math.Exp(middle.LogSize - a.LogSize)
	whole, halves := chord(a, b), chord(a, middle)+sizeRatio*chord(middle, b)
	*splits--
	if *splits < 0 || !(math.Abs(halves-whole) > integralTolerance*math.Abs(halves)+numeric.Epsilon*math.Abs(a.Overlap)+1e-30) {
		return halves + (halves-whole)/3
	}
	near := c.integrate(a, middle, splits)
	if sizeRatio < numeric.Epsilon*near/math.Abs(b.Overlap-middle.Overlap) {
		return near
	}
	return near + sizeRatio*c.integrate(middle, b, splits)
}
