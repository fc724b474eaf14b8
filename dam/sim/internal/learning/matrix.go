package learning

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/dam/sim/internal/coupling"
	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// symmetryTolerance is the difference of two mirrored entries, relative to the largest entry, that
	// counts as rounding error. It admits a matrix that was computed in single precision.
	symmetryTolerance = 1e-6

	// minMagnitude keeps the largest coupling, divided by the range of an int16, a normal number.
	minMagnitude = 1e-300

	// tileSize is the number of rows that are read together, so that their mirror images share cache lines.
	tileSize = 16
)

// ReadLower returns the lower triangle of the named square matrix, which must be symmetric, as
// [coupling.NewMatrix] takes it.
func ReadLower(ctx context.Context, name string, w mat.Matrix) ([]float64, error) {
	n, _ := w.Dims()
	lower := make([]float64, n*(n-1)/2)
	rows := coupling.SplitRows(lower, n)
	var maxAsymmetry float64
	var asymmetric [2]int
	for start := 0; start < n; start += tileSize {
		end := min(start+tileSize, n)
		for j := range end {
			for i := max(start, j+1); i < end; i++ {
				below, above := w.At(i, j), w.At(j, i)
				if !(math.Abs(below) <= maxMagnitude && math.Abs(above) <= maxMagnitude) {
					return nil, input.Errorf("%s has %v and %v for the neurons %d and %d, expected values within ±%g", name, below, above, i, j, maxMagnitude)
				}
				if math.Abs(below-above) > maxAsymmetry {
					maxAsymmetry, asymmetric = math.Abs(below-above), [2]int{i, j}
				}
				rows[i][j] = (below + above) / 2
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	switch i, j, maxAbs := asymmetric[0], asymmetric[1], kernel.MaxAbs(lower); {
	case maxAsymmetry > symmetryTolerance*maxAbs:
		return nil, input.Errorf("%s has %v at (%d, %d) and %v at (%d, %d), expected a symmetric matrix", name, w.At(i, j), i, j, w.At(j, i), j, i)
	case 0 < maxAbs && maxAbs < minMagnitude:
		return nil, input.Errorf("the largest entry of %s is %v, expected 0 or at least %g", name, maxAbs, minMagnitude)
	}
	return lower, nil
}
