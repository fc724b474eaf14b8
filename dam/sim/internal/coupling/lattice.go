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

// Diluted and clipped couplings are multiples of the smallest one. They form a lattice, which integers store exactly.

const (
	// latticeTolerance is the distance from an integer below which a scaled coupling is one, rounded.
	latticeTolerance = 1e-10

	// The unit of a lattice is sought among the couplings of the first sampleRowCount rows.
	sampleRowCount = 363
)

// findLatticeUnit returns the smallest nonzero magnitude in the first rows, or +Inf if there is none.
func findLatticeUnit(rows [][]float64) float64 {
	unit := math.Inf(1)
	for _, row := range rows[:min(len(rows), sampleRowCount)] {
		for _, w := range row {
			if magnitude := math.Abs(w); magnitude < unit && w != 0 {
				unit = magnitude
			}
		}
	}
	return unit
}

// isOnLattice reports whether all entries of row are multiples of the resolution. It overwrites scratch.
func isOnLattice(row []float64, resolution float64, scratch []float64) bool {
	residuals := scratch[:len(row)]
	kernel.Affine(residuals, 1/resolution, row, roundingOffset)
	kernel.Affine(residuals, 1, residuals, -roundingOffset)
	kernel.Axpby(residuals, 1, residuals, -1/resolution, row)
	return kernel.MaxAbs(residuals) <= latticeTolerance
}

// isLattice is [isOnLattice] for all rows. It is false once ctx has ended.
func isLattice(ctx context.Context, rows [][]float64, resolution float64) bool {
	scratch := make([]float64, len(rows))
	return !slices.ContainsFunc(rows, func(row []float64) bool { return ctx.Err() != nil || !isOnLattice(row, resolution, scratch) })
}

// ExpandPairs is [Expand] for p = 2, followed by [NewMatrix]. While the rows lie on a lattice of
// bytes it rounds each at once, and so never stores them in double precision.
func ExpandPairs(ctx context.Context, source Source, n int, transform func(run []float64) error) (chain.Hamiltonian, error) {
	computeRow := func(row []float64) error {
		if len(row) == 0 {
			return nil
		}
		source.selectNeuron(0, len(row))
		source.computeSums(row)
		return cmp.Or(transform(row), ctx.Err())
	}
	sampleCount := min(n, sampleRowCount)
	sample := SplitRows(make([]float64, sampleCount*(sampleCount-1)/2), sampleCount)
	for _, row := range sample {
		if err := computeRow(row); err != nil {
			return nil, err
		}
	}
	m := allocateMatrix[int8](n, ComputeUnit(n, 2), findLatticeUnit(sample), 0)
	buffer, scratch := make([]float64, n), make([]float64, n)
	for i := range n {
		row := buffer[:i]
		if i < sampleCount {
			row = sample[i]
		} else if err := computeRow(row); err != nil {
			return nil, err
		}
		m.maxInteger = max(m.maxInteger, kernel.MaxAbs(row)/m.resolution)
		if math.IsInf(m.resolution, 1) || m.maxInteger > math.MaxInt8 || !isOnLattice(row, m.resolution, scratch) {
			return resumeInDoublePrecision(ctx, m, sample, row, computeRow)
		}
		m.setLowerRow(row, scratch)
	}
	return m, m.mirror(ctx)
}

// resumeInDoublePrecision completes [ExpandPairs] from the first row that m cannot hold.
func resumeInDoublePrecision(ctx context.Context, m *matrix[int8], sample [][]float64, failed []float64, computeRow func([]float64) error) (chain.Hamiltonian, error) {
	lower := make([]float64, m.n*(m.n-1)/2)
	rows := SplitRows(lower, m.n)
	copy(rows[len(failed)], failed)
	for i, row := range sample {
		copy(rows[i], row)
	}
	err := poll.For(ctx, max(0, len(failed)-len(sample)), m.n, func(k int) {
		i := len(sample) + k
		for j, integer := range m.integers[i*m.stride:][:i] {
			rows[i][j] = m.resolution * float64(integer)
		}
	})
	if err != nil {
		return nil, err
	}
	for _, row := range rows[max(len(sample), len(failed)+1):] {
		if err := computeRow(row); err != nil {
			return nil, err
		}
	}
	return NewMatrix(ctx, lower, m.n, m.unit)
}
