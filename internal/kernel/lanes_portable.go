package kernel

import (
	"math"
	"unsafe"
)

// portableWidth sums fit in the scalar registers of every 64-bit processor.
const portableWidth = 8

type laneRow[T Float] = [portableWidth]T

func portableLanes[T Float]() Lanes[T] {
	return Lanes[T]{portableWidth, laneLogitsGo[T], laneSelectGo[T], laneExpGo[T], laneAccumulateGo[T], laneMultiplyGo[T]}
}

func laneRows[T Float](first *T, count int) []laneRow[T] {
	return unsafe.Slice((*laneRow[T])(unsafe.Pointer(first)), count)
}

func tableRow[T Float](first *T, strideBytes int, index int32, columnCount int) []T {
	return unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(first), int(index)*strideBytes)), columnCount)
}

func laneLogitsGo[T Float](dst, rows *T, strideBytes int, indices []int32, x *T, columnCount int, maxima *T) {
	z, query, largest := laneRows(dst, len(indices)), laneRows(x, columnCount+1), &laneRows(maxima, 1)[0]
	for first := 0; first < len(indices); first += LaneBlock {
		for i, index := range [LaneBlock]int32(indices[first:]) {
			s := &query[0]
			s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
			for j, k := range tableRow(rows, strideBytes, index, columnCount) {
				q := &query[j+1]
				s0, s1, s2, s3, s4, s5, s6, s7 = s0+k*q[0], s1+k*q[1], s2+k*q[2], s3+k*q[3], s4+k*q[4], s5+k*q[5], s6+k*q[6], s7+k*q[7]
			}
			z[first+i] = laneRow[T]{s0, s1, s2, s3, s4, s5, s6, s7}
			for lane, v := range &z[first+i] {
				if v > largest[lane] {
					largest[lane] = v
				}
			}
		}
	}
}

func laneSelectGo[T Float](selected *int32, masks *uint32, z *T, indices []int32, thresholds *T) (count int) {
	kept, bits, logits, limit := unsafe.Slice(selected, len(indices)), unsafe.Slice(masks, len(indices)), laneRows(z, len(indices)), laneRows(thresholds, 1)[0]
	for i, index := range indices {
		bits[i] = 0
		for lane, v := range &logits[i] {
			if v >= limit[lane] {
				bits[i] |= 1 << lane
			}
		}
		if bits[i] != 0 {
			kept[count] = index
			count++
		}
	}
	return count
}

func laneExpGo[T Float](z *T, indices []int32, shifts *T, floor T, sums *T) (count int) {
	rows, shift, total := laneRows(z, len(indices)), laneRows(shifts, 1)[0], &laneRows(sums, 1)[0]
	for i, index := range indices {
		var weights laneRow[T]
		for lane, v := range &rows[i] {
			if t := v - shift[lane]; t >= floor {
				weights[lane] = T(math.Exp(float64(min(t, 0))))
				total[lane] += weights[lane]
			}
		}
		if weights != (laneRow[T]{}) {
			rows[count], indices[count] = weights, index
			count++
		}
	}
	return count
}

func laneAccumulateGo[T Float](sums, rows *T, strideBytes int, indices []int32, weights *T, columnCount int) {
	totals, weight := laneRows(sums, columnCount), laneRows(weights, len(indices))
	for j := range totals {
		s := &totals[j]
		s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for i, index := range indices {
			v, w := tableRow(rows, strideBytes, index, columnCount)[j], &weight[i]
			s0, s1, s2, s3, s4, s5, s6, s7 = s0+v*w[0], s1+v*w[1], s2+v*w[2], s3+v*w[3], s4+v*w[4], s5+v*w[5], s6+v*w[6], s7+v*w[7]
		}
		*s = laneRow[T]{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func laneMultiplyGo[T Float](dst, x *T, rowCount int) {
	product := unsafe.Slice(dst, rowCount*portableWidth)
	for i, v := range unsafe.Slice(x, len(product)) {
		product[i] *= v
	}
}
