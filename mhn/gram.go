package mhn

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

// gramTolerance is the error, relative to its largest entry, of a Gram matrix that has been
// stored in single precision or with six digits.
const gramTolerance = 1e-4

// FromGram returns the network whose patterns have the overlaps gram[μ][ν] = ξ_μ·ξ_ν.
// It supports every operation on weights, and none that takes or returns a state x.
//
// The matrix must be symmetric and positive semidefinite, or the error wraps [assocmem.ErrInput].
// Errors below 1e-4 of its largest entry are treated as rounding, and ignored. For the Euclidean form,
// centre the patterns before forming the matrix: the cancellation that an offset causes cannot be undone.
func FromGram(gram mat.Matrix, s Similarity) (*Network, error) {
	k, columns, err := input.Shape("the Gram matrix", gram)
	if err != nil {
		return nil, err
	}
	if k != columns {
		return nil, input.Errorf("the Gram matrix is %d×%d, expected a square matrix", k, columns)
	}
	if err := checkMemory(fmt.Sprintf("a Gram matrix of %d patterns", k), 3*float64(k)*float64(k), "give the patterns to New"); err != nil {
		return nil, err
	}
	residual, largest := newRows[float64](k, k), 0.0
	for i, row := range residual {
		if err := checkRow("the Gram matrix", i, mat.Row(row, i, gram)); err != nil {
			return nil, err
		}
		largest = max(largest, kernel.MaxAbs(row))
	}
	// Copies of a pattern must get identical coordinates, which rounding would not give.
	original := make([]int, k)
	for i, row := range residual {
		original[i] = i
		for j := i - 1; j >= 0; j-- {
			if math.Abs(row[j]-residual[j][i]) > gramTolerance*largest {
				return nil, input.Errorf("the Gram matrix has %v at (%d, %d) but %v at (%d, %d), expected a symmetric matrix", row[j], i, j, residual[j][i], j, i)
			}
			if original[i] == i && row[j] == row[i] && slices.Equal(row, residual[j]) {
				original[i] = original[j]
			}
		}
	}

	axes := cholesky(residual)
	for i, row := range residual {
		if maxResidual := kernel.MaxAbs(row); maxResidual > gramTolerance*largest {
			return nil, input.Errorf("the Gram matrix is not positive semidefinite, so no patterns have these overlaps (row %d has the residual %.3g)", i, maxResidual)
		}
	}
	patterns := mat.NewDense(k, max(len(axes), 1), nil)
	for j, axis := range axes {
		for i := range k {
			patterns.Set(i, j, axis[original[i]])
		}
	}
	n, err := New(patterns, s)
	if err != nil {
		return nil, err
	}
	n.fromGram = true
	if s == Dot {
		depth := make([]float64, k)
		for i := range depth {
			depth[i] = gram.At(i, i) / 2
		}
		n.baseDepth = floats.Min(depth)
		floats.AddConst(-n.baseDepth, depth)
		n.useSet(n.set.WithBias(depth, n.set.Prior))
	}
	return n, nil
}

// cholesky returns vectors l with residual = Σ l lᵀ + remainder, and leaves the remainder in residual.
// It pivots on the largest diagonal entry, and stops when that is at the level of rounding. Gonum's
// PivotedCholesky does the same, but takes ten times as long and does not return the remainder.
func cholesky(residual [][]float64) (axes [][]float64) {
	const blockSize = 48
	k := len(residual)
	diagonal := make([]float64, k)
	for i, row := range residual {
		diagonal[i] = row[i]
	}
	lengths := slices.Clone(diagonal)
	// Centring a matrix leaves its shortest rows with the rounding of a typical one.
	floor := numeric.Epsilon * math.Abs(slices.Sorted(slices.Values(lengths))[k/2])
	remaining := make([]int, k) // rows not yet used as a pivot
	for i := range remaining {
		remaining[i] = i
	}
	update, factors, panel := newRows[float64](blockSize, k), newRows[float64](blockSize, blockSize), kernel.NewMatrix[float64](blockSize, k)
	for {
		start := len(axes)
		for len(axes) < min(start+blockSize, k) {
			pivot := floats.MaxIdx(diagonal)
			// A negative entry shows the size of the errors in the matrix.
			if diagonal[pivot] <= max(floor, -floats.Min(diagonal)) {
				break
			}
			axis := slices.Clone(residual[pivot])
			for _, earlier := range axes[start:] {
				kernel.Axpby(axis, 1, axis, -earlier[pivot], earlier)
			}
			floats.Scale(1/math.Sqrt(diagonal[pivot]), axis)
			// The tolerance is per row, since that of one long pattern would exceed all other rows.
			rounding := numeric.Epsilon * math.Sqrt(float64(5+len(axes)))
			for i, x := range axis {
				if diagonal[i] -= x * x; math.Abs(diagonal[i]) <= rounding*lengths[i] {
					diagonal[i] = 0
				}
			}
			diagonal[pivot] = 0
			clear(residual[pivot])
			remaining = slices.DeleteFunc(remaining, func(i int) bool { return i == pivot })
			panel.SetRow(len(axes)-start, axis)
			axes = append(axes, axis)
		}
		if len(axes) == start {
			return axes
		}
		for rows := range slices.Chunk(remaining, blockSize) {
			for r, i := range rows {
				clear(factors[r])
				for j, axis := range axes[start:] {
					factors[r][j] = axis[i]
				}
			}
			panel.Mul(update, factors[:len(rows)])
			for r, i := range rows {
				kernel.Axpby(residual[i], 1, residual[i], -1, update[r])
			}
		}
	}
}
