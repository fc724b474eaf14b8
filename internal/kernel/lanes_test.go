package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func randomTable[T Float](rng *rand.Rand, rowCount, stride int) (Table[T], []int32) {
	indices := make([]int32, 1+rng.IntN(40))
	for i := range indices {
		indices[i] = rng.Int32N(int32(rowCount))
	}
	return Table[T]{normals[T](rng, rowCount*stride), stride}, indices
}

func TestLanesMatchTheirDefinitions(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		for seed := range uint64(30) {
			checkLanes[float32](t, rand.New(rand.NewPCG(seed, 0)), 3e-6)
			checkLanes[float64](t, rand.New(rand.NewPCG(seed, 0)), 1e-14)
		}
	})
}

func checkLanes[T Float](t *testing.T, rng *rand.Rand, tolerance float64) {
	lanes := ActiveLanes[T]()
	width, stride := lanes.Width, LaneBlock*(1+rng.IntN(3))
	table, indices := randomTable[T](rng, 50, stride)
	x, z := normals[T](rng, (2+rng.IntN(stride))*width), make([]T, (len(indices)+LaneBlock)*width)
	maxima, expectedMaxima := make([]T, width), make([]T, width)
	lanes.Logits(z, table, indices, x, maxima)
	for i, index := range indices {
		for lane := range width {
			expected := float64(x[lane])
			for j := range len(x)/width - 1 {
				expected += float64(table.Row(int(index))[j]) * float64(x[(j+1)*width+lane])
			}
			check.Close(t, "logit", float64(z[i*width+lane]), expected, tolerance)
			expectedMaxima[lane] = max(expectedMaxima[lane], z[i*width+lane])
		}
	}

	// Exp keeps the rows that Select does, if its floor is at the thresholds.
	const floor = -2
	thresholds, shifts := make([]T, width), make([]T, width)
	for lane := range width {
		thresholds[lane] = T(3 + rng.IntN(8))
		shifts[lane] = thresholds[lane] - floor
	}
	var expectedIndices []int32
	var expectedWeights []float64
	expectedMasks := make([]uint32, len(indices))
	for i, index := range indices {
		row := make([]float64, width)
		for lane, logit := range z[i*width:][:width] {
			if logit >= thresholds[lane] {
				expectedMasks[i] |= 1 << lane
				row[lane] = math.Exp(min(float64(logit-shifts[lane]), 0))
			}
		}
		if expectedMasks[i] != 0 {
			expectedIndices, expectedWeights = append(expectedIndices, index), append(expectedWeights, row...)
		}
	}
	masks, masses := make([]uint32, len(indices)), make([]T, width)
	selected := lanes.Select(make([]int32, len(indices)), masks, z, indices, thresholds)
	kept := lanes.Exp(z, indices, shifts, floor, masses)
	if !slices.Equal(maxima, expectedMaxima) || !slices.Equal(masks, expectedMasks) || !slices.Equal(selected, expectedIndices) || !slices.Equal(kept, expectedIndices) {
		t.Fatalf("maxima %v, masks %x, indices %v and %v; expected %v, %x, %v", maxima, masks, selected, kept, expectedMaxima, expectedMasks, expectedIndices)
	}

	sums, expectedSums, expectedMasses := make([]T, stride*width), make([]float64, stride*width), make([]float64, width)
	weights := z[:len(kept)*width]
	lanes.Multiply(weights, weights)
	lanes.Accumulate(sums, table, kept, weights)
	lanes.Accumulate(sums, table, kept, weights)
	for i, w := range expectedWeights {
		check.Close(t, "squared weight", float64(weights[i]), w*w, tolerance/5)
		expectedMasses[i%width] += w
		for j, value := range table.Row(int(kept[i/width])) {
			expectedSums[j*width+i%width] += 2 * w * w * float64(value)
		}
	}
	for i, sum := range sums {
		check.Close(t, "sum", float64(sum), expectedSums[i], tolerance)
		check.Close(t, "mass", float64(masses[i%width]), expectedMasses[i%width], tolerance)
	}
}

func TestIndexedRowsMatchTheirDefinitions(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		for seed := range uint64(30) {
			checkIndexedRows[float32](t, rand.New(rand.NewPCG(seed, 0)), 2e-5)
			checkIndexedRows[float64](t, rand.New(rand.NewPCG(seed, 0)), 1e-13)
		}
	})
}

func checkIndexedRows[T Float](t *testing.T, rng *rand.Rand, tolerance float64) {
	stride := 2 * RowAlignment * (1 + rng.IntN(3))
	table, indices := randomTable[T](rng, 50, stride)
	origin, v, weights := normals[T](rng, stride), normals[T](rng, stride), normals[float64](rng, len(indices))
	dots, norms, sum := make([]float64, len(indices)+3), make([]float64, len(indices)+3), slices.Clone(v)
	ProjectRows(dots, norms, table, indices, origin, v)
	SumRows(sum, table, indices, weights, origin)

	expectedSum := make([]float64, stride)
	for i, index := range indices {
		var dot, norm float64
		for j, x := range table.Row(int(index)) {
			e := float64(x) - float64(origin[j])
			dot, norm, expectedSum[j] = dot+e*float64(v[j]), norm+e*e, expectedSum[j]+weights[i]*e
		}
		check.Close(t, "dot", dots[i], dot, tolerance)
		check.Close(t, "norm", norms[i], norm, tolerance)
	}
	for j := range sum {
		check.Close(t, "sum", float64(sum[j]), float64(v[j])+expectedSum[j], tolerance)
	}
}
