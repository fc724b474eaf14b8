package distance

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
)

const (
	// A sketch has a quarter of the dimensions, within these limits.
	minAxisCount, maxAxisCount = 7, 47
	// SketchError bounds the rounding of a sketch, relative to |y|. That of the remainder's length
	// is the square root of the rounding of its square.
	SketchError = 1e-6
	// subspaceIterations suffice, since any orthonormal axes give valid bounds.
	subspaceIterations = 2
)

// SketchLength is the number of entries of a sketch.
func (x *Index) SketchLength() int {
	if x.axes == nil {
		return x.Set.Dimension
	}
	return len(x.axes) + 1
}

// Sketch sets dst to the sketch of the centered point y.
func (x *Index) Sketch(dst, y []float64) {
	if x.axes == nil {
		copy(dst, y)
		return
	}
	for i, axis := range x.axes {
		dst[i+1] = kernel.Dot(axis, y)
	}
	setRemainder(dst, y)
}

// setRemainder stores in sketch[0] the length of the part of y that the other entries leave.
// It rounds upwards, so that the product of two sketches is at least that of their points.
func setRemainder(sketch, y []float64) {
	sketch[0] = math.Sqrt(max(kernel.Dot(y, y)*(1+1e-14)-kernel.Dot(sketch[1:], sketch[1:]), 0))
}

// findAxes approximates the leading principal axes of a sample by subspace iteration.
func (x *Index) findAxes(ctx context.Context) error {
	s, rows := x.Set, x.Set.sampleRows()
	sample, transposed := kernel.NewMatrix[float64](len(rows), s.Stride()), kernel.NewMatrix[float64](s.Stride(), len(rows))
	mean, centered := s.NewVector(), s.NewVector()
	for _, row := range rows {
		kernel.Axpby(mean, 1, mean, 1/float64(len(rows)), row)
	}
	for i, row := range rows {
		kernel.Axpby(centered, 1/x.scale, row, -1/x.scale, mean)
		sample.SetRow(i, centered)
		transposed.SetColumn(i, centered)
	}
	axes, scores := make([][]float64, min(max(s.Dimension/4, minAxisCount), maxAxisCount)), [][]float64(nil)
	for i := range axes {
		axes[i], scores = s.NewVector(), append(scores, krylov.FillRandom(make([]float64, len(rows)), i))
	}
	for iteration := range subspaceIterations + 1 {
		if iteration > 0 {
			transposed.Mul(scores, axes)
		}
		sample.Mul(axes, scores[:len(axes)])
		if axes = orthonormalize(axes); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if len(axes) > 0 {
		x.axes, x.projector = axes, kernel.NewMatrix[float64](s.Stride(), len(axes))
		for i, axis := range axes {
			x.projector.SetColumn(i, axis)
		}
	}
	return nil
}

// orthonormalize applies Gram–Schmidt twice to each vector in turn, and drops dependent ones.
func orthonormalize(vectors [][]float64) [][]float64 {
	const minRemainder = 1e-8
	axes := vectors[:0]
	for _, v := range vectors {
		size := kernel.MaxAbs(v)
		if size < 1e-200 {
			continue
		}
		kernel.Affine(v, 1/size, v, 0)
		for range 2 {
			for _, axis := range axes {
				kernel.Axpby(v, 1, v, -kernel.Dot(axis, v), axis)
			}
		}
		if length := math.Sqrt(kernel.Dot(v, v)); length > minRemainder {
			kernel.Affine(v, 1/length, v, 0)
			axes = append(axes, v)
		}
	}
	return axes
}

// sketchPatterns returns the sketch of each pattern.
func (x *Index) sketchPatterns(ctx context.Context) (kernel.Table[float64], error) {
	const blockSize = 48
	s := x.Set
	sketches, buffer := kernel.NewTable[float64](s.Count, x.SketchLength(), 1), kernel.NewTable[float64](blockSize, s.Stride(), 1)
	var centered, components [][]float64
	for block := range slices.Chunk(s.all, blockSize) {
		centered, components = centered[:0], components[:0]
		for i, pattern := range block {
			kernel.Axpby(buffer.Row(i), 1, s.Row(int(pattern)), -1, x.Center)
			copy(sketches.Row(int(pattern)), buffer.Row(i))
			centered, components = append(centered, buffer.Row(i)), append(components, sketches.Row(int(pattern))[1:])
		}
		if x.axes != nil {
			x.projector.Mul(components, centered)
			for i, pattern := range block {
				setRemainder(sketches.Row(int(pattern)), centered[i])
			}
		}
		if ctx.Err() != nil {
			break
		}
	}
	return sketches, ctx.Err()
}
