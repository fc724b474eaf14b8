package kernel

import "unsafe"

// RowAlignment divides the stride of a float64 table for [ProjectRows] and [SumRows],
// and twice that the stride of a float32 table.
const RowAlignment = 4

// indexedBlock is the number of rows that their kernels take at once.
const indexedBlock = 4

// indexedKernels work on rows that are addressed by index.
type indexedKernels[T Float] struct {
	project func(dots, norms *float64, rows *T, strideBytes int, indices []int32, origin, v *T, lastBlock *int32)
	sum     func(sum *T, weights *float64, rows *T, strideBytes int, indices []int32, origin *T)
}

func activeIndexed[T Float]() *indexedKernels[T] {
	if kernels, ok := any(&active.indexed32).(*indexedKernels[T]); ok {
		return kernels
	}
	return any(&active.indexed64).(*indexedKernels[T])
}

// ProjectRows sets dots[i] = e·v and norms[i] = |e|², for e = rows[indices[i]] − origin. Subtracting
// first keeps the digits of rows near origin, however far they are from zero.
// Dots and norms must have the capacity for 3 further elements, which it may overwrite.
// It prefetches the rows that follow within the capacity of indices.
func ProjectRows[T Float](dots, norms []float64, rows Table[T], indices []int32, origin, v []T) {
	full, project := len(indices)&^(indexedBlock-1), activeIndexed[T]().project
	dots, norms = dots[:len(indices)+indexedBlock-1], norms[:len(indices)+indexedBlock-1]
	origin, v = origin[:rows.Stride], v[:rows.Stride]
	if full > 0 {
		project(&dots[0], &norms[0], &rows.Data[0], rows.strideBytes(), indices[:full], &origin[0], &v[0], &indices[:cap(indices)][cap(indices)-indexedBlock])
	}
	if full < len(indices) {
		// The kernel reads a block's indices before it writes the block, so they can be kept in it.
		last := unsafe.Slice((*int32)(unsafe.Pointer(&dots[full])), indexedBlock)
		padIndices(last, indices[full:])
		project(&dots[full], &norms[full], &rows.Data[0], rows.strideBytes(), last, &origin[0], &v[0], &last[0])
	}
}

// SumRows adds Σ weights[i]·(rows[indices[i]] − origin) to sum.
func SumRows[T Float](sum []T, rows Table[T], indices []int32, weights []float64, origin []T) {
	full := len(indices) &^ (indexedBlock - 1)
	sum, weights, origin = sum[:rows.Stride], weights[:len(indices)], origin[:rows.Stride]
	if full > 0 {
		activeIndexed[T]().sum(&sum[0], &weights[0], &rows.Data[0], rows.strideBytes(), indices[:full], &origin[0])
	}
	if full < len(indices) {
		sumRowsGo(&sum[0], &weights[full], &rows.Data[0], rows.strideBytes(), indices[full:], &origin[0])
	}
}

func projectRowsGo[T Float](dots, norms *float64, rows *T, strideBytes int, indices []int32, origin, v *T, _ *int32) {
	columnCount := strideBytes / int(unsafe.Sizeof(*rows))
	base, direction := unsafe.Slice(origin, columnCount), unsafe.Slice(v, columnCount)
	dotOf, normOf := unsafe.Slice(dots, len(indices)), unsafe.Slice(norms, len(indices))
	for first := 0; first < len(indices); first += indexedBlock {
		for i, index := range [indexedBlock]int32(indices[first:]) {
			var dot0, dot1, norm0, norm1 T
			row := tableRow(rows, strideBytes, index, columnCount)
			for j := 0; j+1 < len(row); j += 2 {
				e0, e1 := row[j]-base[j], row[j+1]-base[j+1]
				dot0, dot1, norm0, norm1 = dot0+e0*direction[j], dot1+e1*direction[j+1], norm0+e0*e0, norm1+e1*e1
			}
			dotOf[first+i], normOf[first+i] = float64(dot0+dot1), float64(norm0+norm1)
		}
	}
}

func sumRowsGo[T Float](sum *T, weights *float64, rows *T, strideBytes int, indices []int32, origin *T) {
	columnCount := strideBytes / int(unsafe.Sizeof(*rows))
	total, base := unsafe.Slice(sum, columnCount), unsafe.Slice(origin, columnCount)
	for i, weight := range unsafe.Slice(weights, len(indices)) {
		for j, x := range tableRow(rows, strideBytes, indices[i], columnCount) {
			total[j] += T(weight) * (x - base[j])
		}
	}
}
