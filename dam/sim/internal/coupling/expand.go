package coupling

import (
	"cmp"
	"context"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/internal/kernel"
)

// A Source yields the sums Σ_μ w_μ Π_k v_μ[i_k] of the sets of p neurons. It is not safe for concurrent use.
type Source interface {
	// selectNeuron makes neuron i the one at a depth in the set. Depth 0 has the highest index.
	selectNeuron(depth, i int)
	// computeSums stores the sums of the sets that the neurons 0 to len(dst) − 1 complete.
	computeSums(dst []float64)
}

// signSource counts bits, for vectors of ±1 with equal weights.
type signSource struct {
	vectors   *signs.Matrix
	weight    float64
	products  [][]uint64 // At each depth, the exclusive or of the selected rows.
	distances []int32
}

// NewSignSource returns the source of the sets of p neurons, for vectors with one common weight.
func NewSignSource(vectors *signs.Matrix, weight float64, p int) Source {
	wordCount := kernel.CountMaskWords(vectors.K)
	if p%2 == 1 { // A set bit of the exclusive or then means a positive product.
		weight = -weight
	}
	return &signSource{vectors, weight, slices.Collect(slices.Chunk(make([]uint64, p*wordCount), wordCount)), make([]int32, vectors.N)}
}

func (s *signSource) selectNeuron(depth, i int) {
	for w, word := range s.vectors.Row(i) {
		s.products[depth+1][w] = s.products[depth][w] ^ word
	}
}

func (s *signSource) computeSums(dst []float64) {
	distances := s.distances[:len(dst)]
	kernel.CountDifferences(distances, s.products[len(s.products)-1], s.vectors.Bits)
	weight, k := s.weight, int32(s.vectors.K)
	for i, distance := range distances {
		dst[i] = weight * float64(k-2*distance)
	}
}

type vectorSource struct {
	rows     [][]float64
	products [][]float64 // At each depth, the weights times the selected rows.
}

// NewSource returns the source of the sums of the vectors.
func (v Vectors) NewSource() Source {
	products := slices.Collect(slices.Chunk(make([]float64, v.P*len(v.Weights)), len(v.Weights)))
	copy(products[0], v.Weights)
	return &vectorSource{v.Rows, products}
}

func (s *vectorSource) selectNeuron(depth, i int) {
	kernel.Product(s.products[depth+1], s.products[depth], s.rows[i])
}

func (s *vectorSource) computeSums(dst []float64) {
	for i := range dst {
		dst[i] = kernel.Dot(s.rows[i], s.products[len(s.products)-1])
	}
}

// Expand returns the sum of each set of p out of n neurons, in colexicographic order: that of the
// highest index, then of the next, and so on. It lets transform overwrite consecutive runs of them.
func Expand(ctx context.Context, source Source, n, p int, transform func(run []float64) error) ([]float64, error) {
	values := make([]float64, 0, int(CountSets(n, p)))
	var expand func(depth, limit int) error
	expand = func(depth, limit int) error {
		if depth == p-1 {
			values = values[:len(values)+limit]
			run := values[len(values)-limit:]
			source.computeSums(run)
			return cmp.Or(transform(run), ctx.Err())
		}
		for i := p - 1 - depth; i < limit; i++ {
			source.selectNeuron(depth, i)
			if err := expand(depth+1, i); err != nil {
				return err
			}
		}
		return nil
	}
	err := expand(0, n)
	return values, err
}

// CountSets returns binom(n, p). It is exact below 2⁵³/p.
func CountSets(n, p int) float64 {
	count := 1.0
	for k := range min(p, n-p) {
		count = count * float64(n-k) / float64(k+1)
	}
	return count
}
