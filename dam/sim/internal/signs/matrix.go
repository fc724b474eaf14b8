// Package signs stores patterns of ±1 at one bit per entry, and computes their overlaps with a state.
package signs

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/dam/sim/internal/poll"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/validate"
)

// A Matrix holds K patterns of N entries. As a [mat.Matrix] it has one pattern in each row.
type Matrix struct {
	N, K int
	Bits []uint64 // A row for each neuron, in which bit μ is set if ξ_μ is +1 there. The padding is 0.
}

// New returns k patterns whose n entries are all −1.
func New(n, k int) *Matrix { return &Matrix{n, k, make([]uint64, n*kernel.CountMaskWords(k))} }

// Pack converts the rows of patterns, whose entries must be +1 or −1.
func Pack(ctx context.Context, patterns mat.Matrix) (*Matrix, error) {
	k, n := patterns.Dims()
	m, pattern := New(n, k), make([]float64, n)
	for mu := range k {
		for i, x := range mat.Row(pattern, mu, patterns) {
			if math.Abs(x) != 1 {
				return nil, validate.Checker("sim").Errorf("entry %d of pattern %d is %v, expected +1 or −1; convert 0/1 data with sim.Signs(patterns, 0.5)", i, mu, x)
			}
			m.Row(i)[mu>>6] |= ^math.Float64bits(x) >> 63 << (mu & 63)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Select returns the given neurons of the given patterns.
func (m *Matrix) Select(ctx context.Context, patterns, neurons []int) (*Matrix, error) {
	selection := New(len(neurons), len(patterns))
	return selection, selection.ForEachRow(ctx, func(i int, row []uint64) {
		source := m.Row(neurons[i])
		for index, mu := range patterns {
			row[index>>6] |= source[mu>>6] >> (mu & 63) & 1 << (index & 63)
		}
	})
}

// Dims returns K and N.
func (m *Matrix) Dims() (k, n int) { return m.K, m.N }

// At returns entry i of pattern mu.
func (m *Matrix) At(mu, i int) float64 {
	if uint(mu) >= uint(m.K) {
		panic(mat.ErrRowAccess)
	}
	return [2]float64{-1, 1}[m.Bits[i*kernel.CountMaskWords(m.K)+mu>>6]>>(mu&63)&1]
}

// CopyRow stores the N entries of pattern mu in dst.
func (m *Matrix) CopyRow(dst []float64, mu int) {
	words, wordCount, values := m.Bits[mu>>6:], kernel.CountMaskWords(m.K), [2]float64{-1, 1}
	for i := range dst[:m.N] {
		dst[i] = values[words[i*wordCount]>>(mu&63)&1]
	}
}

// T returns the transpose.
func (m *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Row returns the bits of all patterns at neuron i.
func (m *Matrix) Row(i int) []uint64 {
	wordCount := kernel.CountMaskWords(m.K)
	return m.Bits[i*wordCount : (i+1)*wordCount]
}

// Entry returns the sign that bit mu of a row encodes.
func Entry(row []uint64, mu int) int8 { return int8(row[mu>>6]>>(mu&63)&1)*2 - 1 }

// Pattern returns a copy of pattern mu.
func (m *Matrix) Pattern(mu int) []int8 {
	spins, wordCount := make([]int8, m.N), kernel.CountMaskWords(m.K)
	for i := range spins {
		spins[i] = Entry(m.Bits[i*wordCount:], mu)
	}
	return spins
}

// ForEachRow visits the rows in order, until ctx ends.
func (m *Matrix) ForEachRow(ctx context.Context, visit func(i int, row []uint64)) error {
	return poll.For(ctx, m.N, m.K, func(i int) { visit(i, m.Row(i)) })
}

// Draw overwrites m with k patterns of n independent signs of the given mean, and reuses its memory
// if that suffices. With the same key, a larger k extends the same patterns.
func (m *Matrix) Draw(ctx context.Context, n, k int, mean float64, key stream.Key) error {
	size := n * kernel.CountMaskWords(k)
	if size > cap(m.Bits) {
		m.Bits = make([]uint64, size)
	}
	*m = Matrix{n, k, m.Bits[:size]}
	return m.ForEachRow(ctx, func(i int, row []uint64) {
		source := key.Child(i)
		if mean != 0 {
			clear(row)
			limit := uint64((1 + mean) * 0x1p62)
			for mu := range k { // The sign bit of the difference is the comparison.
				row[mu>>6] |= (source.Uint64()>>1 - limit) >> 63 << (mu & 63)
			}
			return
		}
		for w := range row[:k/64] {
			row[w] = source.Uint64()
		}
		clear(row[k/64:])
		if k%64 != 0 {
			row[k/64] = source.Uint64() & (1<<(k%64) - 1)
		}
	})
}

// ComputeDigest returns a hash of the patterns.
func (m *Matrix) ComputeDigest(ctx context.Context) (digest stream.Key, err error) {
	err = m.ForEachRow(ctx, func(_ int, row []uint64) {
		for _, word := range row {
			digest = digest.Hash(word)
		}
	})
	return digest, err
}

// rowsPerAdd is the number of rows that share one pass over the partial sums.
const rowsPerAdd = 16

// ComputeSums returns S_μ = ξ_μ·σ for each pattern.
func (m *Matrix) ComputeSums(ctx context.Context, spins []int8) ([]int32, error) {
	sums, partialSums := make([]int32, m.K), make([]int16, 64*kernel.CountMaskWords(m.K))
	moves := make([]kernel.Move, 0, rowsPerAdd)
	var total int16
	err := m.ForEachRow(ctx, func(i int, row []uint64) {
		moves, total = append(moves, kernel.Move{i * len(row), int(spins[i])}), total+int16(spins[i])
		flush := i+1 == m.N || (i+1)%math.MaxInt16 == 0
		if flush || len(moves) == cap(moves) {
			kernel.MaskedAdd(partialSums, m.Bits, moves, total, 1)
			moves, total = moves[:0], 0
		}
		if flush {
			kernel.AddLanes(sums, partialSums)
			clear(partialSums)
		}
	})
	return sums, err
}
