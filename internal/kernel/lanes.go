package kernel

import "unsafe"

// LaneBlock is the number of rows that [Lanes.Logits] writes at once, and of columns that
// [Lanes.Accumulate] sums at once.
const LaneBlock = 6

// A Table is a row-major matrix whose rows are addressed by lists of indices.
type Table[T Float] struct {
	Data   []T
	Stride int
}

// NewTable returns a table of zeros whose stride is columnCount rounded up to a multiple of alignment.
func NewTable[T Float](rowCount, columnCount, alignment int) Table[T] {
	stride := (columnCount + alignment - 1) / alignment * alignment
	return Table[T]{Aligned[T](rowCount * stride), stride}
}

// Row returns row i, with its padding.
func (t Table[T]) Row(i int) []T { return t.Data[i*t.Stride:][:t.Stride:t.Stride] }

func (t Table[T]) strideBytes() int { return t.Stride * int(unsafe.Sizeof(T(0))) }

// Aligned returns n zeros that start at a cache line, since a load that straddles two costs two.
func Aligned[T Float](n int) []T {
	size := unsafe.Sizeof(T(0))
	store := make([]T, n+int(cacheLine/size))
	return store[-uintptr(unsafe.Pointer(&store[0]))%cacheLine/size:][:n]
}

// Lanes are the stages of softmax attention for a group of Width queries, one in each SIMD lane.
// A caller runs them in turn on a tile of keys that fits in the first-level cache. Except for the
// tables, each slice of T holds rows of Width values. Indices are not checked against the table.
//
// With the queries in the lanes, no stage needs a horizontal sum or a packed copy of the keys,
// and any dimension fills the vectors.
type Lanes[T Float] struct {
	Width int // a multiple of 8, at most 32

	logits     func(dst, rows *T, strideBytes int, indices []int32, x *T, columnCount int, maxima *T)
	selectRows func(selected *int32, masks *uint32, z *T, indices []int32, thresholds *T) int
	exp        func(z *T, indices []int32, shifts *T, floor T, sums *T) int
	accumulate func(sums, rows *T, strideBytes int, indices []int32, weights *T, columnCount int)
	multiply   func(dst, x *T, rowCount int)
}

// ActiveLanes returns the fastest implementation for this processor.
func ActiveLanes[T Float]() *Lanes[T] { return lanesOf[T](&active) }

func lanesOf[T Float](set *instructionSet) *Lanes[T] {
	if lanes, ok := any(&set.lanes32).(*Lanes[T]); ok {
		return lanes
	}
	return any(&set.lanes64).(*Lanes[T])
}

// Logits sets row i of dst to x[0] + Σⱼ keys[indices[i]][j]·x[j+1], and raises maxima to the
// largest value in each lane. Dst must have room for LaneBlock − 1 further rows.
func (l *Lanes[T]) Logits(dst []T, keys Table[T], indices []int32, x, maxima []T) {
	columnCount, full := len(x)/l.Width-1, len(indices)/LaneBlock*LaneBlock
	dst, maxima = dst[:(len(indices)+LaneBlock-1)*l.Width], maxima[:l.Width]
	if full > 0 {
		l.logits(&dst[0], &keys.Data[0], keys.strideBytes(), indices[:full], &x[0], columnCount, &maxima[0])
	}
	if full < len(indices) {
		// The kernel reads a block's indices before it writes the block, so they can be kept in it.
		last := unsafe.Slice((*int32)(unsafe.Pointer(&dst[full*l.Width])), LaneBlock)
		padIndices(last, indices[full:])
		l.logits(&dst[full*l.Width], &keys.Data[0], keys.strideBytes(), last, &x[0], columnCount, &maxima[0])
	}
}

// padIndices copies indices to dst, and fills the rest of dst with the last one.
func padIndices(dst, indices []int32) {
	for i := range dst {
		dst[i] = indices[min(i, len(indices)-1)]
	}
}

// Select sets bit j of masks[i] if lane j of row i of z is at least thresholds[j]. It returns the
// indices of the rows with some bit set, stored in selected, which may be indices itself.
func (l *Lanes[T]) Select(selected []int32, masks []uint32, z []T, indices []int32, thresholds []T) []int32 {
	n := len(indices)
	if n == 0 {
		return selected[:0]
	}
	return selected[:l.selectRows(&selected[:n][0], &masks[:n][0], &z[:n*l.Width][0], indices, &thresholds[:l.Width][0])]
}

// Exp replaces z by exp(min(z − shifts, 0)), or by 0 where z − shifts < floor, and adds the results
// to sums. It removes the rows of zeros from z and indices, and returns the remaining indices.
// The floor must keep the results normal numbers.
func (l *Lanes[T]) Exp(z []T, indices []int32, shifts []T, floor T, sums []T) []int32 {
	if len(indices) == 0 {
		return indices
	}
	return indices[:l.exp(&z[:len(indices)*l.Width][0], indices, &shifts[:l.Width][0], floor, &sums[:l.Width][0])]
}

// Accumulate adds Σᵢ values[indices[i]][j]·weights[i] to row j of sums, whose number of rows is
// a multiple of LaneBlock and at most the stride of values.
func (l *Lanes[T]) Accumulate(sums []T, values Table[T], indices []int32, weights []T) {
	if len(indices) > 0 {
		l.accumulate(&sums[0], &values.Data[0], values.strideBytes(), indices, &weights[:len(indices)*l.Width][0], len(sums)/l.Width)
	}
}

// Multiply sets dst = dst·x, element by element.
func (l *Lanes[T]) Multiply(dst, x []T) {
	if len(dst) > 0 {
		l.multiply(&dst[0], &x[:len(dst)][0], len(dst)/l.Width)
	}
}
