// Package dataset loads the large real data sets of the tests and benchmarks. They are not part of the project.
package dataset

import (
	"fmt"
	"math"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns"
)

// FashionDirectory is where Debian's package dataset-fashion-mnist installs its files.
const FashionDirectory = "/usr/share/datasets/fashion-mnist"

// FashionTrainingCount is the number of training images, which precede the 10,000 test images.
const FashionTrainingCount = 60000

// LoadCells returns the first principal components of the 68,785 T cells in the file cells_pca.npy.
func LoadCells(path string, dimension int) (*mat.Dense, error) {
	set, err := patterns.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rowCount, columnCount := set.Data.Dims()
	if dimension < 1 || dimension > columnCount {
		return nil, fmt.Errorf("dataset: dimension is %d, expected 1 to %d", dimension, columnCount)
	}
	return mat.DenseCopyOf(set.Data.Slice(0, rowCount, 0, dimension)), nil
}

// LoadFashion returns the training and then the test images of Fashion-MNIST. Each is reduced to
// the means of dimension square blocks of pixels/255, in row-major order.
func LoadFashion(dimension int) (*mat.Dense, error) {
	const imageWidth, maxPixel = 28, 255
	width := int(math.Sqrt(float64(dimension)))
	if width < 1 || width*width != dimension || imageWidth%width != 0 {
		return nil, fmt.Errorf("dataset: dimension is %d, expected the square of a divisor of %d", dimension, imageWidth)
	}
	blockWidth := imageWidth / width
	var values []float64
	for _, name := range []string{"train-images-idx3-ubyte.gz", "t10k-images-idx3-ubyte.gz"} {
		set, err := patterns.ReadFile(filepath.Join(FashionDirectory, name))
		if err != nil {
			return nil, err
		}
		for i := range set.Data.RawMatrix().Rows {
			sums := make([]float64, dimension)
			for j, pixel := range set.Data.RawRowView(i) {
				sums[j/imageWidth/blockWidth*width+j%imageWidth/blockWidth] += pixel
			}
			for _, sum := range sums {
				values = append(values, sum/float64(maxPixel*blockWidth*blockWidth))
			}
		}
	}
	return mat.NewDense(len(values)/dimension, dimension, values), nil
}

// SliceRows returns a copy of the rows of m from start up to end.
func SliceRows(m *mat.Dense, start, end int) *mat.Dense {
	return mat.DenseCopyOf(m.Slice(start, end, 0, m.RawMatrix().Cols))
}
