package distance

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

const (
	maxGridDimension = 3
	// gridSharpening is the ratio of the grid's β to the network's.
	gridSharpening = 2
	// gridSpacing h, in bandwidths, gives the trapezoidal rule an error of 2·exp(−π²/2h²) = 2e-7.
	gridSpacing = 0.55
	// gridError is the resulting error of a step beside a single pattern. Many patterns average it out.
	gridError = 1e-6
	// cellNodes nodes make a cell so wide that exp(−width²) = 2e-11. So a pattern spreads, and
	// a query gathers, only within the adjacent cells.
	cellNodes   = 9
	windowNodes = 3 * cellNodes
	// minNodeWeight is negligible beside minGridLogSum.
	minNodeWeight = 1e-13
	// Below minGridLogSum a query is too far from all patterns for the grid's relative accuracy.
	minGridLogSum = -2
	// maxGridBias bounds the range of the biases, which multiplies the error of the truncation.
	maxGridBias = 5
	// The grid is built only if there is at least one start for this many patterns.
	maxPatternsPerStart = 200
)

// A grid replaces the patterns in dense regions by weighted nodes, whose number does not depend on K.
// It is Gaussian gridding: in bandwidths,
//
//	exp(−½|x − ξ|²) ∝ ∫ exp(−|x − g|²) exp(−|g − ξ|²) dg,
//
// and the trapezoidal rule turns the integral into a sum over nodes g. So the nodes are patterns of
// a network at twice the β, whose prior is the sum of the second factor over all ξ. That network has
// the same energy, and half the step.
type grid struct {
	nodes     *Index
	dimension int
	cellWidth float64
	minLogSum float64
	dense     map[cell]bool // the cells in which the nodes are fewer than the patterns
}

// A cell holds integer coordinates, as floats so that they cannot overflow.
type cell [maxGridDimension]float64

// newGrid returns nil if a grid would save nothing.
func newGrid(ctx context.Context, x *Index, beta float64, startCount int) (*grid, error) {
	s := x.Set
	minCount := max(int(numeric.PowInt(windowNodes, min(s.Dimension, maxGridDimension))/4), 2*SmallSet)
	if s.Dimension > maxGridDimension || s.Count < minCount || s.Count > maxPatternsPerStart*startCount ||
		s.biasRange(beta) > maxGridBias || beta*s.Radius2 < 1/maxSingleRange {
		return nil, nil
	}
	g := &grid{dimension: s.Dimension, cellWidth: cellNodes * gridSpacing / math.Sqrt(beta), minLogSum: minGridLogSum - s.biasRange(beta), dense: map[cell]bool{}}
	members := map[cell][]int32{}
	for position := range s.Count {
		c := g.cellOf(x.sketches.Row(position))
		members[c] = append(members[c], int32(position))
	}
	g.findDenseCells(members, minCount)
	if len(g.dense) == 0 {
		return nil, nil
	}
	weights, err := g.spreadPatterns(ctx, x, beta, members)
	if err != nil {
		return nil, err
	}
	nodes := g.listNodes(weights)
	if g.nodes, err = nodes.buildIndex(ctx, nodes.NewVector()); err != nil {
		return nil, err
	}
	g.nodes.logOffset = nodes.maxPrior
	return g, nil
}

func (g *grid) cellOf(y []float64) (c cell) {
	for j := range g.dimension {
		c[j] = math.Floor(y[j] / g.cellWidth)
	}
	return c
}

// covers reports whether the grid serves q. A nil grid serves none.
// If the sum at q is unknown, the caller must check it afterwards.
func (g *grid) covers(q *Query) bool {
	return g != nil && (q.LogSum >= g.minLogSum || math.IsInf(q.LogSum, -1)) && g.dense[g.cellOf(q.Y)]
}

// neighbors returns c and its adjacent cells.
func (g *grid) neighbors(c cell) []cell {
	cells := []cell{c}
	for j := range g.dimension {
		for _, inner := range cells {
			below, above := inner, inner
			below[j]--
			above[j]++
			cells = append(cells, below, above)
		}
	}
	return cells
}

// findDenseCells marks the cells that have at least minCount patterns among their neighbors.
func (g *grid) findDenseCells(members map[cell][]int32, minCount int) {
	neighborCount := len(g.neighbors(cell{}))
	for c, positions := range members {
		// Far from the center a batch cannot evaluate any query.
		if len(positions)*neighborCount < minCount || kernel.MaxAbs(c[:]) > math.Sqrt(maxDoubleMagnitude) {
			continue
		}
		for _, candidate := range g.neighbors(c) {
			count := 0
			for _, neighbor := range g.neighbors(candidate) {
				count += len(members[neighbor])
			}
			if count >= minCount {
				g.dense[candidate] = true
			}
		}
	}
}

func sortedCells[V any](m map[cell]V) []cell {
	return slices.SortedFunc(maps.Keys(m), func(a, b cell) int { return slices.CompareFunc(a[:], b[:], cmp.Compare) })
}

// spreadPatterns returns the weights of the nodes of each cell that a query in a dense cell gathers
// from. Within a cell, or a window of cells, the last coordinate varies fastest.
func (g *grid) spreadPatterns(ctx context.Context, x *Index, beta float64, members map[cell][]int32) (map[cell][]float64, error) {
	weights := map[cell][]float64{}
	for c := range g.dense {
		for _, neighbor := range g.neighbors(c) {
			weights[neighbor] = nil
		}
	}
	spreader, cellSize := newSpreader(g.dimension), int(numeric.PowInt(cellNodes, g.dimension))
	for _, c := range sortedCells(members) {
		targets := slices.DeleteFunc(g.neighbors(c), func(target cell) bool { _, needed := weights[target]; return !needed })
		if len(targets) == 0 {
			continue
		}
		window, err := spreader.spread(ctx, x, beta, c, members[c])
		if err != nil {
			return nil, err
		}
		for _, target := range targets {
			if weights[target] == nil {
				weights[target] = make([]float64, cellSize)
			}
			for row := range cellSize / cellNodes {
				start := 0
				for j, node := range g.nodeOf(row * cellNodes) {
					start = start*windowNodes + int(target[j]-c[j]+1)*cellNodes + node
				}
				sums := weights[target][row*cellNodes:][:cellNodes]
				kernel.Axpby(sums, 1, sums, 1, window[start:])
			}
		}
	}
	return weights, nil
}

// nodeOf iterates over the coordinates of node i of a cell.
func (g *grid) nodeOf(i int) func(yield func(axis, coordinate int) bool) {
	return func(yield func(int, int) bool) {
		divisor := [...]int{1, cellNodes, cellNodes * cellNodes}[g.dimension-1]
		for j := 0; j < g.dimension && yield(j, i/divisor%cellNodes); j++ {
			divisor /= cellNodes
		}
	}
}

func (g *grid) listNodes(weights map[cell][]float64) *Set {
	var coordinates, priors []float64
	for _, c := range sortedCells(weights) {
		for i, weight := range weights[c] {
			if weight < minNodeWeight {
				continue
			}
			priors = append(priors, math.Log(weight))
			for j, node := range g.nodeOf(i) {
				coordinates = append(coordinates, (c[j]+(float64(node)+0.5)/cellNodes)*g.cellWidth)
			}
		}
	}
	nodes := NewSet(len(priors), g.dimension, func(i int, row []float64) { copy(row, coordinates[i*g.dimension:]) })
	return nodes.WithBias(nodes.Depth, priors)
}
