package mhn

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/internal/validate"
)

const input = validate.Checker("mhn")

const (
	// maxEntry keeps squared distances, and their squares, within float64.
	maxEntry = 1e60
	// maxMemory is the most that a network or a problem may need, in bytes.
	maxMemory = 16 << 30
)

// checkRow checks row i of a matrix.
func checkRow(name string, i int, row []float64) error {
	// The sum shows a NaN, which MaxAbs may overlook.
	if kernel.MaxAbs(row) <= maxEntry && !math.IsNaN(kernel.Sum(row)) {
		return nil
	}
	for j, x := range row {
		if !(math.Abs(x) <= maxEntry) {
			return input.Errorf("%s has %v in row %d, column %d, expected a number within ±%g", name, x, i, j, maxEntry)
		}
	}
	return nil
}

func checkVector(name string, x []float64, length int) error {
	return cmp.Or(input.Length(name, len(x), length), input.BoundedVector(name, x, maxEntry))
}

// checkColumns returns the number of rows of a matrix that must have a column for each coordinate.
func (n *Network) checkColumns(name string, m mat.Matrix) (rowCount int, err error) {
	rowCount, columnCount, err := input.Shape(name, m)
	if err == nil && columnCount != n.set.Dimension {
		err = input.Errorf("%s has %d columns, but the patterns have %d", name, columnCount, n.set.Dimension)
	}
	return rowCount, err
}

func checkBetas(betas ...float64) error {
	err := input.NotEmpty("Betas", len(betas))
	for _, beta := range betas {
		err = cmp.Or(err, input.AtLeast("β", beta, 0))
	}
	return err
}

// checkNoise checks a β that also sets a noise of size 1/√β.
func checkNoise(beta float64) error { return input.AtLeast("β", beta, 1/(maxEntry*maxEntry)) }

// checkMemory refuses a job that would hold too many float64 values at once.
func checkMemory(job string, valueCount float64, advice string) error {
	if 8*valueCount > maxMemory {
		return input.TooLargef("%s may need %.3g GiB, and the limit is %d GiB; %s", job, 8*valueCount/(1<<30), maxMemory>>30, advice)
	}
	return nil
}

// resolveWorkers resolves a problem's Workers field.
func resolveWorkers(requested int) (int, error) {
	workerCount, err := parallel.Workers(requested)
	if err != nil {
		return 0, fmt.Errorf("mhn: %w", err)
	}
	return workerCount, nil
}
