package dynamics

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

// A Batch samples paths of a [Process] that determine their own m, C and G, by the method of Eissfeller
// and Opper. It reuses its memory, so it is not safe for concurrent use.
//
// The noise η = Lz has the covariance v Cᵖ⁻¹, whose Cholesky factor L gains one row in each step.
// Integration by parts gives the response K = ∂m/∂η from ⟨σ z⟩ = KL. For p ≥ 3, φ = η and G = K.
// For p = 2, φ = (1 + K)η and Γ = αK, so no matrix is inverted.
type Batch struct {
	Process
	PathCount int // A multiple of [PathAlignment], and at least 1024.

	pool  noisePool
	spins []uint64     // One row of bits for each step.
	means [2][]float32 // The conditional means τ of the spins of the last two steps, by the parity of the step.

	// A step whose noise is determined by that of earlier ones has no pivot, and is left out of these.
	pivots   []int       // The steps that have one.
	cholesky [][]float64 // Their rows of L.
	response []float64   // The row of K for the current step.

	// controls holds ⟨τ_k′ z_k⟩, where k′ is the last step up to k of the given parity. Its mean is 0, and
	// it cancels the sampling error of ⟨τ z_k⟩ as the paths converge to a fixed point or a 2-cycle.
	controls [2][]float64

	// The terms of the field, as weights on windows of the pool and on rows of spins.
	noiseOffsets, spinOffsets []int
	noiseWeights, spinWeights []float32
	scratch                   kernel.DotScratch
}

const (
	// PathAlignment divides the number of paths in a batch.
	PathAlignment = kernel.WindowBlock

	blockSize = 256 // The paths whose noise stays in the first-level cache between two passes.

	// minPivot is the threshold on a squared pivot, relative to v/PathCount, the change that one spin can make.
	minPivot = 1e-3

	maxGain = 1e30 // Stands in for 1/T at T = 0.
)

// Sample fills m from step len(known) on. The overlaps in known, which start with the cue, are exact.
func (b *Batch) Sample(ctx context.Context, random *rand.Rand, m, known []float64) error {
	stepCount := len(m) - 1
	copy(m, known)
	b.reset(random, stepCount, m[0])
	for t := range stepCount {
		correlations := b.correlate(t)
		row := b.extendCholesky(t, correlations)
		b.weighTerms(m[t], row, correlations)
		sums, err := b.advance(ctx, t)
		if err != nil {
			return err
		}
		if t+1 >= len(known) {
			m[t+1] = sums[0]
		}
		b.solveResponse(sums[1:], b.controls[(t+1)%2])
	}
	return nil
}

func (b *Batch) spinRow(t int) []uint64 { return b.spins[t*b.PathCount/64:][:b.PathCount/64] }

// reset draws the noise and the cue.
func (b *Batch) reset(random *rand.Rand, stepCount int, cue float64) {
	n := b.PathCount
	b.pool.draw(random, n, stepCount, b.T > 0)
	b.spins = slices.Grow(b.spins[:0], (stepCount+1)*n/64)[:(stepCount+1)*n/64]
	b.pivots, b.cholesky, b.response, b.controls = b.pivots[:0], b.cholesky[:0], b.response[:0], [2][]float64{}
	b.means[0] = slices.Grow(b.means[0][:0], n)[:n]
	clear(b.spinRow(0))
	upCount := int(float64(n)*(1+cue)/2 + random.Float64())
	for i := range n {
		b.means[0][i] = -1
		if i < upCount {
			b.means[0][i] = 1
			b.spins[i/64] |= 1 << (i % 64)
		}
	}
	b.means[1] = append(b.means[1][:0], b.means[0]...)
}

// correlate returns C between step t and each pivot. Taking it from the sampled spins keeps it positive semidefinite.
func (b *Batch) correlate(t int) []float64 {
	correlations, current := make([]float64, len(b.pivots)), b.spinRow(t)
	for k, s := range b.pivots {
		var differenceCount int
		for w, word := range b.spinRow(s)[:len(current)] {
			differenceCount += bits.OnesCount64(word ^ current[w])
		}
		correlations[k] = 1 - 2*float64(differenceCount)/float64(b.PathCount)
	}
	return correlations
}

// extendCholesky returns the row of L for step t, in units of √v, and stores it if it has a pivot.
func (b *Batch) extendCholesky(t int, correlations []float64) []float64 {
	row := make([]float64, len(correlations), len(correlations)+1)
	for k, other := range b.cholesky {
		row[k] = (numeric.PowInt(correlations[k], b.P-1) - floats.Dot(row[:k], other[:k])) / other[k]
	}
	if pivot := 1 - floats.Dot(row, row); pivot > minPivot/float64(b.PathCount) {
		row = append(row, math.Sqrt(pivot))
		b.pivots, b.cholesky = append(b.pivots, t), append(b.cholesky, row)
	}
	return row
}

// weighTerms sets the terms of the field, in units of fieldScale. The signal multiplies a window of ones.
func (b *Batch) weighTerms(m float64, row, correlations []float64) {
	std, noise := math.Sqrt(b.variance()), slices.Clone(row)
	b.spinOffsets, b.spinWeights = b.spinOffsets[:0], b.spinWeights[:0]
	for k, scaled := range b.response { // It is K√v.
		if b.P == 2 {
			floats.AddScaled(noise[:k+1], scaled/std, b.cholesky[k])
		}
		b.spinOffsets = append(b.spinOffsets, b.pivots[k]*b.PathCount/64)
		b.spinWeights = append(b.spinWeights, b.narrow(std*float64(b.P-1)*numeric.PowInt(correlations[k], b.P-2)*scaled))
	}
	b.noiseOffsets, b.noiseWeights = append(b.noiseOffsets[:0], onesOffset), append(b.noiseWeights[:0], b.narrow(rs.Signal(b.P, m)))
	for k, weight := range noise {
		b.noiseOffsets, b.noiseWeights = append(b.noiseOffsets, b.pool.normals[b.pivots[k]]), append(b.noiseWeights, b.narrow(std*weight))
	}
}

// fieldScale returns the unit that keeps the field within the range of float32 at any load.
func (b *Batch) fieldScale() float64 { return math.Sqrt(b.variance()) + b.T }

// narrow converts a weight. It clamps one that saturates every path, and avoids subnormal numbers, which are slow.
func (b *Batch) narrow(weight float64) float32 {
	const minWeight, maxWeight = 1e-20, 1e20
	weight /= b.fieldScale()
	if math.Abs(weight) < minWeight {
		return 0
	}
	return float32(min(max(weight, -maxWeight), maxWeight))
}

// advance samples the spins of step t + 1. It returns ⟨τ⟩, followed by ⟨τ z_k⟩ for each pivot.
func (b *Batch) advance(ctx context.Context, t int) ([]float64, error) {
	sums, gain := make([]float64, len(b.noiseOffsets)), float32(min(b.fieldScale()/b.T, maxGain))
	var controls [2][1]float64
	hasPivot, newest := len(b.pivots) > len(b.response), b.noiseOffsets[len(b.noiseOffsets)-1:]
	for start := 0; start < b.PathCount; start += blockSize {
		if start%(1024*blockSize) == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		end, pool := min(start+blockSize, b.PathCount), b.pool.values[start:]
		for parity := 0; hasPivot && parity < 2; parity++ {
			kernel.DotWindows(controls[parity][:], b.means[parity][start:end], pool, newest, &b.scratch)
		}
		field := b.means[(t+1)%2][start:end]
		clear(field)
		kernel.AddWindows(field, pool, b.noiseOffsets, b.noiseWeights)
		kernel.AddSigns(field, b.spins[start/64:], b.spinOffsets, b.spinWeights)
		kernel.SampleSigns(b.spinRow(t + 1)[start/64:], field, gain, pool[b.pool.uniforms[t]:])
		kernel.DotWindows(sums, field, pool, b.noiseOffsets, &b.scratch)
	}
	for parity := 0; hasPivot && parity < 2; parity++ {
		b.controls[parity] = append(b.controls[parity], controls[parity][0]/float64(b.PathCount))
	}
	for k := range sums {
		sums[k] /= float64(b.PathCount)
	}
	return sums, nil
}

// solveResponse solves KL = projections − controls by back substitution.
func (b *Batch) solveResponse(projections, controls []float64) {
	floats.Sub(projections, controls)
	for k, row := range slices.Backward(b.cholesky) {
		projections[k] /= row[k]
		floats.AddScaled(projections[:k], -projections[k], row[:k])
	}
	b.response = projections
}
