// Package array decodes the numbers of a binary array, as .npy and IDX files store them after their headers.
package array

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"golang.org/x/sys/cpu"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// A Header describes the numbers that follow it.
type Header struct {
	Shape       []float64 // in float64, where a product cannot overflow
	Type        string    // NumPy's code, such as "f8", for which [IsSupported] holds
	BigEndian   bool
	ColumnMajor bool // The first index varies fastest.
}

// Read reads the array, which must be all that r holds, as a matrix with a row for each first index.
// The size is at least the length of r in bytes, or 0 if that is unknown.
func (h Header) Read(r io.Reader, size int64) (*mat.Dense, error) {
	if slices.Contains(h.Shape, 0) {
		return nil, format.Errorf("the array has shape %v, expected at least one number", h.Shape)
	}
	count, rowCount := 1.0, 1
	for _, length := range h.Shape {
		count *= length
	}
	if err := format.CheckSize(count); err != nil {
		return nil, err
	}
	values, err := h.readValues(r, size, int(count))
	if err != nil {
		return nil, err
	}
	if len(h.Shape) > 0 {
		rowCount = int(h.Shape[0])
	}
	columnCount := len(values) / rowCount
	if h.ColumnMajor && columnCount > 1 {
		values = h.toRowMajor(values)
	}
	if !numeric.IsFinite(kernel.Sum(values)) { // The sum is faster than the search.
		if i := slices.IndexFunc(values, func(x float64) bool { return !numeric.IsFinite(x) }); i >= 0 {
			return nil, format.Errorf("row %d, column %d (from 1) is %v, expected a finite number", i/columnCount+1, i%columnCount+1, values[i])
		}
	}
	return mat.NewDense(rowCount, columnCount, values), nil
}

func (h Header) readValues(r io.Reader, size int64, count int) ([]float64, error) {
	const batchSize = 1 << 13
	element, body := elementTypes[h.Type], r
	// The size that the header claims is allocated only once the bytes are known to exist.
	if length := int64(count) * int64(element.size); length > size {
		raw, err := io.ReadAll(io.LimitReader(r, length))
		if int64(len(raw)) < length {
			return nil, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		body = bytes.NewReader(raw)
	}
	values, buffer := make([]float64, count), make([]byte, min(batchSize, count)*element.size)
	for batch := range slices.Chunk(values, batchSize) {
		raw := buffer[:len(batch)*element.size]
		if _, err := io.ReadFull(body, raw); err != nil {
			return nil, err
		}
		if h.BigEndian != cpu.IsBigEndian && element.size > 1 {
			for number := range slices.Chunk(raw, element.size) {
				slices.Reverse(number)
			}
		}
		element.decode(batch, raw)
	}
	if h.Type == "f16" {
		if err := resolvePaddedZeros(values); err != nil {
			return nil, err
		}
	}
	// Reading to the end also verifies the checksum of compressed data.
	switch _, err := io.ReadFull(r, buffer[:1]); {
	case errors.Is(err, io.EOF):
		return values, nil
	case err == nil:
		return nil, format.Errorf("the file goes on after its array of shape %v, expected one array and nothing else", h.Shape)
	default:
		return nil, err
	}
}

// toRowMajor reorders an array whose first index runs fastest so that its last does.
func (h Header) toRowMajor(values []float64) []float64 {
	rows := int(h.Shape[0])
	starts := []int{0} // of each column in values
	for _, length := range h.Shape[1:] {
		if length == 1 {
			continue
		}
		next := make([]int, 0, len(starts)*int(length))
		for _, start := range starts {
			for i := range int(length) {
				next = append(next, start+i*len(starts)*rows)
			}
		}
		starts = next
	}
	const blockSize = 16 // rows at a time, so that each cache line is fetched once
	ordered := make([]float64, len(values))
	for first := 0; first < rows; first += blockSize {
		for j, start := range starts {
			for i := first; i < min(first+blockSize, rows); i++ {
				ordered[i*len(starts)+j] = values[start+i]
			}
		}
	}
	return ordered
}
