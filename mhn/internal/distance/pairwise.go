package distance

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
)

// PairwiseRows is the number of points whose distances should share one product.
const PairwiseRows = 48

// A Pairwise computes whole rows of K distances or weights, by matrix products, for the callers
// that need every entry. It is safe for concurrent use.
type Pairwise struct {
	set     *Set
	varying []int // the coordinates in which the patterns differ
	// With η = ξ − Mean, expand has the columns (−2η, |η|², 1), which take a row (y, 1, |y|²) to the
	// squared distances from y.
	expand *kernel.Matrix[float64]
}

// NewPairwise packs the patterns for the products.
func (s *Set) NewPairwise() *Pairwise {
	p := &Pairwise{set: s, varying: s.VaryingColumns()}
	n := len(p.varying)
	p.expand = kernel.NewMatrix[float64](n+2, s.Count)
	column := make([]float64, n+2)
	for pattern := range s.Count {
		p.center(column, s.Row(pattern), -2)
		column[n], column[n+1] = s.Norms[pattern], 1
		p.expand.SetColumn(pattern, column)
	}
	return p
}

// VaryingColumns returns the coordinates in which the patterns differ.
func (s *Set) VaryingColumns() (columns []int) {
	for j, first := range s.Row(0)[:s.Dimension] {
		for pattern := range s.Count {
			if s.Row(pattern)[j] != first {
				columns = append(columns, j)
				break
			}
		}
	}
	return columns
}

func (p *Pairwise) center(dst, x []float64, factor float64) {
	for i, j := range p.varying {
		dst[i] = factor * (x[j] - p.set.Mean[j])
	}
}

// Distances sets dst[i][μ] = |points[i] − ξ_μ|². For a point outside four radii it lowers them
// all by one constant, which would otherwise swamp their differences.
func (p *Pairwise) Distances(dst, points [][]float64) {
	// Where the product has cancelled to less than this fraction, the coordinates are subtracted.
	const minFraction = 1e-3
	s, n := p.set, len(p.varying)
	operands, rows, scratch := kernel.NewTable[float64](len(points), n+2, 1), make([][]float64, len(points)), s.NewVector()
	for i, x := range points {
		rows[i] = operands.Row(i)
		p.center(rows[i], x, 1)
		norm := Point{Base: x}.Difference(scratch, Point{Base: s.Mean})
		rows[i][n], rows[i][n+1] = 1, min(norm, 4*math.Sqrt(norm*s.Radius2))
	}
	p.expand.Mul(dst, rows)
	for i, x := range points {
		limit := minFraction * rows[i][n+1]
		for pattern, d := range dst[i] {
			if d < limit {
				dst[i][pattern] = Point{Base: x}.Difference(scratch, s.PatternPoint(pattern))
			}
		}
	}
}

// EachRow calls visit, from several goroutines, with the squared distances from each pattern to
// all patterns. Visit may change the row.
func (p *Pairwise) EachRow(ctx context.Context, workerCount int, visit func(pattern int, row []float64)) error {
	s := p.set
	blocks, buffers := slices.Collect(slices.Chunk(s.all, PairwiseRows)), make([][][]float64, workerCount)
	return parallel.For(ctx, workerCount, len(blocks), func(worker, block int) error {
		var points [][]float64
		for i, pattern := range blocks[block] {
			if points = append(points, s.Row(int(pattern))); i == len(buffers[worker]) {
				buffers[worker] = append(buffers[worker], make([]float64, s.Count))
			}
		}
		p.Distances(buffers[worker], points)
		for i, pattern := range blocks[block] {
			visit(int(pattern), buffers[worker][i])
		}
		return nil
	})
}

// Logits sets z to the logits, up to a constant, at a point with the given squared distances.
// The two slices must differ.
func (s *Set) Logits(z, squaredDistances []float64, beta float64) {
	if !s.Biased {
		kernel.Affine(z, -beta/2, squaredDistances, 0)
		return
	}
	// What the leading terms share goes first, or at a large β it would swallow their differences.
	kernel.Axpby(z, 1, s.Depth, -0.5, squaredDistances)
	kernel.Affine(z, 1, s.Depth, -kernel.Max(z))
	kernel.Axpby(z, 1, z, -0.5, squaredDistances)
	kernel.Affine(z, 1, z, -kernel.Max(z))
	kernel.Axpby(z, beta, z, 1, s.Prior)
}

// centeredDistances is Distances, up to a constant and without the correction of small values,
// for points given relative to the mean.
func (p *Pairwise) centeredDistances(dst, points [][]float64) {
	n := len(p.varying)
	operands, rows := kernel.NewTable[float64](len(points), n+2, 1), make([][]float64, len(points))
	for i, y := range points {
		rows[i] = operands.Row(i)
		for k, j := range p.varying {
			rows[i][k] = y[j]
		}
		rows[i][n] = 1
	}
	p.expand.Mul(dst, rows)
}
