package spectral

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
)

// productBlockSize is the number of rows, and of columns, between two checks of the context.
const productBlockSize = 96

func newRows(rowCount, columnCount int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rowCount*columnCount), columnCount))
}

// columnBlockSize is the number of rows whose entries fill a cache line of a column.
const columnBlockSize = 8

// CopyColumns returns the columns of m.
func CopyColumns(ctx context.Context, m mat.Matrix) ([][]float64, error) {
	rowCount, columnCount := m.Dims()
	columns, block := newRows(columnCount, rowCount), newRows(columnBlockSize, columnCount)
	for start := 0; start < rowCount; start += columnBlockSize {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		block = block[:min(columnBlockSize, rowCount-start)]
		for i, row := range block {
			mat.Row(row, start+i, m)
		}
		for j, column := range columns {
			column = column[start:][:len(block)]
			for i, row := range block {
				column[i] = row[j]
			}
		}
	}
	return columns, nil
}

// MultiplyLower sets dst[i][j] = Σ_k weights[k] rows[i][k] rows[j][k] for each j ≤ i that dst[i] has.
// It may also set entries above the diagonal.
func MultiplyLower(ctx context.Context, dst, rows [][]float64, weights []float64) error {
	n, tile, weighted := len(rows), newRows(productBlockSize, productBlockSize), make([]float64, len(weights))
	columns := kernel.NewMatrix[float64](len(rows[0]), productBlockSize)
	for j0 := 0; j0 < n; j0 += productBlockSize {
		for j, column := range rows[j0:min(j0+productBlockSize, n)] {
			kernel.Product(weighted, column, weights)
			columns.SetColumn(j, weighted)
		}
		for i0 := j0; i0 < n; i0 += productBlockSize {
			if err := ctx.Err(); err != nil {
				return err
			}
			i1 := min(i0+productBlockSize, n)
			columns.Mul(tile[:i1-i0], rows[i0:i1])
			for i := i0; i < i1; i++ {
				copy(dst[i][j0:], tile[i-i0])
			}
		}
	}
	return nil
}

// copyRow is [mat.Row], without a call for each entry if m can copy a whole row, as packed patterns can.
func copyRow(dst []float64, i int, m mat.Matrix) []float64 {
	if packed, ok := m.(interface{ CopyRow(dst []float64, i int) }); ok {
		packed.CopyRow(dst, i)
		return dst
	}
	return mat.Row(dst, i, m)
}

// computeGram returns a copy of m, whose entries are ±1, and the scalar products of its rows.
func computeGram(ctx context.Context, m mat.Matrix) (rows *mat.Dense, gram [][]float64, err error) {
	count, length := m.Dims()
	wordCount := kernel.CountMaskWords(length)
	rows, gram = mat.NewDense(count, length, nil), newRows(count, count)
	signBits, distances := make([]uint64, count*wordCount), make([]int32, count)
	for i := range count {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		words := signBits[i*wordCount:][:wordCount]
		for j, x := range copyRow(rows.RawRowView(i), i, m) {
			if math.Abs(x) != 1 {
				return nil, nil, fmt.Errorf("dam: a pattern has the entry %v, expected +1 or −1: %w", x, assocmem.ErrInput)
			}
			words[j>>6] |= math.Float64bits(x) >> 63 << (j & 63)
		}
		kernel.CountDifferences(distances[:i+1], words, signBits)
		for j, distance := range distances[:i+1] {
			gram[i][j] = float64(length - 2*int(distance))
			gram[j][i] = gram[i][j]
		}
	}
	return rows, gram, nil
}

// multiply sets dst to the matrix product of left, given by its rows, and right.
func multiply(ctx context.Context, dst *mat.Dense, left [][]float64, right *mat.Dense) error {
	rowCount, columnCount := right.Dims()
	operand := kernel.NewMatrix[float64](rowCount, columnCount)
	for i := range rowCount {
		operand.SetRow(i, right.RawRowView(i))
	}
	rows := slices.Collect(slices.Chunk(dst.RawMatrix().Data, columnCount))
	for i := 0; i < len(left); i += rowBlockSize {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(i+rowBlockSize, len(left))
		operand.Mul(rows[i:end], left[i:end])
	}
	return nil
}
