package distance

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

// spreadBatch patterns share one matrix product.
const spreadBatch = 32

// A spreader sums the Gaussians of the patterns of a cell on the nodes of the window around it.
// A Gaussian is a product of one factor for each axis, so the sum over a batch is the matrix
// product of the first axis' factors with the outer products of the others.
type spreader struct {
	dimension       int
	nodes, factors  []float64 // along one axis
	plane, outer    []float64
	planes          *kernel.Matrix[float64]
	leading, rows   [][]float64
	product, window []float64
}

func newSpreader(dimension int) *spreader {
	planeSize := int(numeric.PowInt(windowNodes, dimension-1))
	s := &spreader{
		dimension: dimension, nodes: make([]float64, kernel.Padded(windowNodes)), factors: make([]float64, kernel.Padded(windowNodes)),
		planes:  kernel.NewMatrix[float64](spreadBatch, planeSize),
		product: make([]float64, windowNodes*planeSize), window: make([]float64, windowNodes*planeSize),
	}
	s.plane, s.outer = make([]float64, planeSize+len(s.nodes)), make([]float64, planeSize+len(s.nodes))
	for i := range s.nodes {
		s.nodes[i] = (float64(i-cellNodes) + 0.5) * gridSpacing
	}
	for row := range slices.Chunk(s.product, planeSize) {
		s.leading, s.rows = append(s.leading, make([]float64, spreadBatch)), append(s.rows, row)
	}
	return s
}

// spread returns the weights that the patterns at the given positions put on the window around c.
func (s *spreader) spread(ctx context.Context, x *Index, beta float64, c cell, positions []int32) ([]float64, error) {
	set, rootBeta := x.Set, math.Sqrt(beta)
	normalization := numeric.PowInt(gridSpacing*math.Sqrt(2/math.Pi), s.dimension)
	clear(s.window)
	for batch := range slices.Chunk(positions, spreadBatch) {
		for _, row := range s.leading {
			clear(row[len(batch):])
		}
		for i, position := range batch {
			y, pattern := x.sketches.Row(int(position)), x.order[position]
			s.plane[0] = normalization * math.Exp(beta*(set.Depth[pattern]-set.maxDepth)+set.Prior[pattern]-set.maxPrior)
			for j, size := 1, 1; j < s.dimension; j, size = j+1, size*windowNodes {
				s.computeFactors(rootBeta*y[j] - c[j]*cellNodes*gridSpacing)
				for k, factor := range s.plane[:size] {
					kernel.Affine(s.outer[k*windowNodes:], factor, s.factors, 0) // The next row overwrites the padding.
				}
				s.plane, s.outer = s.outer, s.plane
			}
			s.planes.SetRow(i, s.plane)
			s.computeFactors(rootBeta*y[0] - c[0]*cellNodes*gridSpacing)
			for node, row := range s.leading {
				row[i] = s.factors[node]
			}
		}
		s.planes.Mul(s.rows, s.leading)
		kernel.Axpby(s.window, 1, s.window, 1, s.product)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return s.window, nil
}

// computeFactors evaluates exp(−(g − u)²) on the nodes g, for a coordinate u within the cell.
func (s *spreader) computeFactors(u float64) {
	kernel.Affine(s.factors, 1, s.nodes, -u)
	kernel.Product(s.factors, s.factors, s.factors)
	kernel.Affine(s.factors, -1, s.factors, 0)
	kernel.Exp(s.factors, s.factors, 0, minLogit)
}
