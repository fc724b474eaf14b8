package kernel

import "math"

var maskedGo = maskedKernels{
	powerSums: [3]powerSummer{maskedPowerSumsGo(1), maskedPowerSumsGo(2), maskedPowerSumsGo(3)},
	add:       [3]maskedAdder{maskedAddGo(1), maskedAddGo(2), maskedAddGo(3)},
	sum:       maskedSumGo,
	maxAbs:    maxAbsInt16Go,
	lanes:     interleave(1),
	setupCost: 6,

	lanePermutation: newLanePermutation(interleave(1)),
	rows:            rowsGo,
	subsets:         subsetsGo,
	bytes:           bytesGo,
}

// subsetSums holds, for each four of 64 elements, the sums of their 16 subsets. With it a mask is
// summed four bits at a time and without a branch.
type subsetSums [16][16]int64

func (s *subsetSums) fill(x *[64]int16, degree int, c int64) {
	for i := range s {
		p, q, r, t := int64(x[4*i]), int64(x[4*i+1]), int64(x[4*i+2]), int64(x[4*i+3])
		switch degree {
		case 2:
			p, q, r, t = p*p, q*q, r*r, t*t
		case 3:
			p, q, r, t = p*(p*p-c), q*(q*q-c), r*(r*r-c), t*(t*t-c)
		}
		sums, pq, rt := &s[i], p+q, r+t
		sums[1], sums[2], sums[3] = p, q, pq
		sums[4], sums[5], sums[6], sums[7] = r, r+p, r+q, r+pq
		sums[8], sums[9], sums[10], sums[11] = t, t+p, t+q, t+pq
		sums[12], sums[13], sums[14], sums[15] = rt, rt+p, rt+q, rt+pq
	}
}

func (s *subsetSums) addTo(dst []int64, masks []uint64, stride int) {
	for i := range dst {
		m := masks[i*stride]
		dst[i] += s[0][m&15] + s[1][m>>4&15] + s[2][m>>8&15] + s[3][m>>12&15] +
			s[4][m>>16&15] + s[5][m>>20&15] + s[6][m>>24&15] + s[7][m>>28&15]
		dst[i] += s[8][m>>32&15] + s[9][m>>36&15] + s[10][m>>40&15] + s[11][m>>44&15] +
			s[12][m>>48&15] + s[13][m>>52&15] + s[14][m>>56&15] + s[15][m>>60]
	}
}

func maskedPowerSumsGo(degree int) powerSummer {
	return func(dst []int64, x []int16, masks []uint64, stride int, c int16) {
		var sums subsetSums
		for w := range len(x) / 64 {
			if group := (*[64]int16)(x[64*w:]); *group != [64]int16{} { // Padding often is.
				sums.fill(group, degree, int64(c))
				sums.addTo(dst, masks[w:], stride)
			}
		}
	}
}

func maskedAddGo(degree int) maskedAdder {
	return func(x []int16, masks []uint64, moves []Move, _ int16) (s1, s2, s3 int64) {
		for w := range len(x) / 64 {
			group := (*[64]int16)(x[64*w:])
			moveGroup(group, masks[w:], moves)
			a, b, c := groupSums(group, degree)
			s1, s2, s3 = s1+a, s2+b, s3+c
		}
		return s1, s2, s3
	}
}

// moveGroup counts the steps up in words of four lanes: increments[i] serves the elements i, i + 16, i + 32 and i + 48.
func moveGroup(x *[64]int16, masks []uint64, moves []Move) {
	const lanes = 0x0001_0001_0001_0001
	var increments [16]uint64
	var all int16
	for _, move := range moves {
		size := uint64(max(move[1], -move[1]))
		up := masks[move[0]] ^ uint64(int64(move[1])>>63)
		for i := 0; i < 16; i += 2 {
			increments[i] += up & lanes * 2 * size
			increments[i+1] += up >> 1 & lanes * 2 * size
			up >>= 2
		}
		all += int16(size)
	}
	for i := range increments {
		increment := increments[i]
		x[i] += int16(increment) - all
		x[i+16] += int16(increment>>16) - all
		x[i+32] += int16(increment>>32) - all
		x[i+48] += int16(increment>>48) - all
	}
}

func groupSums(x *[64]int16, degree int) (s1, s2, s3 int64) {
	for i := range 16 {
		p, q, r, t := int64(x[4*i]), int64(x[4*i+1]), int64(x[4*i+2]), int64(x[4*i+3])
		if s1 += p + q + r + t; degree > 1 {
			s2 += p*p + q*q + r*r + t*t
		}
		if degree > 2 {
			s3 += p*p*p + q*q*q + r*r*r + t*t*t
		}
	}
	return s1, s2, s3
}

func maskedSumGo(x []float64, mask []uint64) float64 {
	selectLanes := func(v float64, bit uint64) float64 { return math.Float64frombits(math.Float64bits(v) & -(bit & 1)) }
	var even, odd float64
	for w, m := range mask {
		for i, group := 0, (*[64]float64)(x[64*w:]); i < 61; i, m = i+4, m>>4 {
			even += selectLanes(group[i], m) + selectLanes(group[i+2], m>>2)
			odd += selectLanes(group[i+1], m>>1) + selectLanes(group[i+3], m>>3)
		}
	}
	return even + odd
}

func maxAbsInt16Go(x []int16) (largest int) {
	for _, v := range x {
		largest = max(largest, int(v), -int(v))
	}
	return largest
}
