package coupling

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/poll"
	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// MaxMatrixSize is the number of neurons at which a matrix takes nearly 4 GiB.
	MaxMatrixSize = 20_000

	// transposeBlockSize keeps the cache lines of a block's column in the L1 cache.
	transposeBlockSize = 64

	// strideOffset keeps the stride from being a power of two, at which all rows share the same cache sets.
	strideOffset = 64

	// roundingOffset, added to x with |x| < 2³¹, leaves the nearest integer in the low bits of the sum.
	roundingOffset = 0x3p51
)

// A matrix stores pairwise couplings as small integers, since reading a row is the cost of a flip.
// If that rounds them, it retains the exact values for the attempts that the integers leave undecided.
type matrix[T int8 | int16] struct {
	n, stride  int
	integers   []T // W/resolution, with both triangles and a zero diagonal.
	resolution float64
	maxInteger float64
	unit       float64

	lower, upper [][]float64 // The parts of each row of W before and after the diagonal; nil if the integers are exact.
}

// NewMatrix returns the Hamiltonian of n < 2¹⁵ neurons with the unit u. It may retain lower, which
// holds the rows of W up to, and without, the diagonal.
func NewMatrix(ctx context.Context, lower []float64, n int, unit float64) (chain.Hamiltonian, error) {
	rows, maxAbs := SplitRows(lower, n), 0.0
	if err := poll.For(ctx, n, n, func(i int) { maxAbs = max(maxAbs, kernel.MaxAbs(rows[i])) }); err != nil {
		return nil, err
	}
	minAbs := min(cmp.Or(maxAbs, 1), findLatticeUnit(rows))
	switch ratio := maxAbs / minAbs; {
	case ratio > math.MaxInt16 || !isLattice(ctx, rows, minAbs):
		m, err := newMatrix[int16](ctx, rows, unit, maxAbs/math.MaxInt16, math.MaxInt16)
		if err != nil {
			return nil, err
		}
		m.lower, m.upper = rows, SplitRows(make([]float64, len(lower)), n)
		slices.Reverse(m.upper)
		return m, transpose(ctx, rows, m.upper)
	case ratio > math.MaxInt8:
		return newMatrix[int16](ctx, rows, unit, minAbs, ratio)
	default:
		return newMatrix[int8](ctx, rows, unit, minAbs, ratio)
	}
}

// SplitRows returns the n rows of a lower triangle.
func SplitRows(lower []float64, n int) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i], lower = lower[:i], lower[i:]
	}
	return rows
}

// transpose copies the rows before the diagonal of a symmetric matrix to those after it.
func transpose(ctx context.Context, lower, upper [][]float64) error {
	n := len(lower)
	return poll.For(ctx, (n+transposeBlockSize-1)/transposeBlockSize, n*transposeBlockSize, func(block int) {
		from, to := block*transposeBlockSize, min((block+1)*transposeBlockSize, n)
		for j := range to - 1 {
			first := max(from, j+1)
			rows := lower[first:to]
			column := upper[j][first-j-1:][:len(rows)]
			for i, row := range rows {
				column[i] = row[j]
			}
		}
	})
}

// padRow rounds the length of a row up to whole blocks of [kernel.AddRows].
func padRow(n int) int { return (n + kernel.RowBlock - 1) / kernel.RowBlock * kernel.RowBlock }

func allocateMatrix[T int8 | int16](n int, unit, resolution, maxInteger float64) *matrix[T] {
	stride := padRow(n) + strideOffset
	return &matrix[T]{n: n, stride: stride, integers: make([]T, n*stride), resolution: resolution, maxInteger: maxInteger, unit: unit}
}

func newMatrix[T int8 | int16](ctx context.Context, rows [][]float64, unit, resolution, maxInteger float64) (*matrix[T], error) {
	m, scratch := allocateMatrix[T](len(rows), unit, resolution, maxInteger), make([]float64, len(rows))
	if err := poll.For(ctx, m.n, m.n, func(i int) { m.setLowerRow(rows[i], scratch) }); err != nil {
		return nil, err
	}
	return m, m.mirror(ctx)
}

// setLowerRow rounds the couplings of neuron len(row) with the neurons before it. It overwrites scratch.
func (m *matrix[T]) setLowerRow(row, scratch []float64) {
	rounded := scratch[:len(row)]
	kernel.Affine(rounded, 1/m.resolution, row, roundingOffset)
	integers := m.integers[len(row)*m.stride:][:len(rounded)]
	for j, x := range rounded {
		integers[j] = T(math.Float64bits(x))
	}
}

// mirror copies the lower triangle of the integers to the upper one, four rows in a pass.
func (m *matrix[T]) mirror(ctx context.Context) error {
	integers, n, stride := m.integers, m.n, m.stride
	return poll.For(ctx, (n+transposeBlockSize-1)/transposeBlockSize, n*transposeBlockSize, func(block int) {
		from, to := block*transposeBlockSize, min((block+1)*transposeBlockSize, n)
		for j := 0; j < from; j += 4 {
			a := integers[j*stride:][from:to]
			b, c, d := integers[(j+1)*stride+from:][:len(a)], integers[(j+2)*stride+from:][:len(a)], integers[(j+3)*stride+from:][:len(a)]
			for i, offset := 0, from*stride+j; i < len(a); i, offset = i+1, offset+stride {
				entries := (*[4]T)(integers[offset : offset+4])
				a[i], b[i], c[i], d[i] = entries[0], entries[1], entries[2], entries[3]
			}
		}
		for i := from; i < to; i++ {
			for j := from; j < i; j++ {
				integers[j*stride+i] = integers[i*stride+j]
			}
		}
	})
}
