package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/coupling"
	"github.com/assocmem/assocmem/dam/sim/internal/learning"
	"github.com/assocmem/assocmem/dam/sim/internal/overlap"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

// A Network is a memory of N neurons that stores K patterns of ±1. Its energy is given by a [Model]
// or by a matrix of couplings. It never changes, and is safe for concurrent use.
type Network struct {
	model       Model
	patterns    *signs.Matrix
	hamiltonian chain.Hamiltonian
	origin      string // Identifies, in a [Record], what the model and the patterns do not determine.
}

// New stores the rows of patterns, whose entries must be +1 or −1. [Signs] converts other data.
func New(patterns mat.Matrix, m Model) (*Network, error) {
	k, n, err := input.Shape("the matrix of patterns", patterns)
	if err := cmp.Or(err, m.validate(n, k)); err != nil {
		return nil, err
	}
	bits, err := signs.Pack(context.Background(), patterns)
	if err != nil {
		return nil, err
	}
	return newNetwork(context.Background(), m, bits, 0)
}

// Random stores k patterns of n independent signs, whose mean is 0 unless the model's rule has a
// bias. With the same seed, a larger k gives the same patterns and more.
func Random(n, k int, m Model, seed uint64) (*Network, error) {
	if err := m.validate(n, k); err != nil {
		return nil, err
	}
	net, err := drawNetwork(context.Background(), m, n, k, stream.Key(seed), new(signs.Matrix))
	if err == nil && m.Rule != nil {
		net.origin = fmt.Sprintf(" NetworkSeed:%d", seed)
	}
	return net, err
}

// FromCouplings returns the network with the energy
//
//	E = −Σ_{i<j} J_ij σ_i σ_j.
//
// The N×N matrix J must be symmetric; its diagonal is ignored. The Hebb rule has J = ΞᵀΞ/N.
// The rows of patterns, of ±1, serve only as cues and to measure overlaps. Nil means one pattern
// of +1, whose overlap is the magnetisation.
func FromCouplings(couplings, patterns mat.Matrix) (*Network, error) {
	rowCount, n, err := input.Shape("the matrix of couplings", couplings)
	if err := cmp.Or(err, input.Length("a column of the couplings", rowCount, n), input.Count("N", n, 2, coupling.MaxMatrixSize)); err != nil {
		return nil, err
	}
	if patterns == nil {
		patterns = mat.NewDense(1, n, slices.Repeat([]float64{1}, n))
	}
	net, err := New(patterns, Model{P: 2})
	if err != nil {
		return nil, err
	}
	if err := input.Length("a pattern", net.patterns.N, n); err != nil {
		return nil, err
	}
	lower, err := learning.ReadLower(context.Background(), "the matrix of couplings", couplings)
	if err != nil {
		return nil, err
	}
	net.origin = fmt.Sprintf(" Couplings:%.10g", stream.ComputeChecksum(lower))
	net.hamiltonian, err = coupling.NewMatrix(context.Background(), lower, n, 1)
	return net, err
}

func newNetwork(ctx context.Context, m Model, patterns *signs.Matrix, key stream.Key) (*Network, error) {
	hamiltonian, err := m.newHamiltonian(ctx, patterns, key)
	if err != nil {
		return nil, err
	}
	return &Network{model: m, patterns: patterns, hamiltonian: hamiltonian}, nil
}

// drawNetwork returns a network of random patterns, which overwrite scratch.
func drawNetwork(ctx context.Context, m Model, n, k int, key stream.Key, scratch *signs.Matrix) (*Network, error) {
	if err := scratch.Draw(ctx, n, k, m.activity().Mean, key.Child(patternStream)); err != nil {
		return nil, err
	}
	return newNetwork(ctx, m, scratch, key)
}

// Signs returns a matrix with +1 where data exceeds the threshold and −1 elsewhere.
// For data of 0 and 1 use the threshold 0.5, and for pixels from 0 to 255 use 127.
func Signs(data mat.Matrix, threshold float64) (*mat.Dense, error) {
	rows, columns, err := input.Shape("the matrix of data", data)
	if err != nil {
		return nil, err
	}
	result := mat.NewDense(rows, columns, nil)
	for i := range rows {
		for j := range columns {
			x := data.At(i, j)
			if math.IsNaN(x) || math.IsNaN(threshold) {
				return nil, input.Errorf("entry %d of pattern %d is %v and the threshold is %v, expected numbers", j, i, x, threshold)
			}
			result.Set(i, j, -1)
			if x > threshold {
				result.Set(i, j, 1)
			}
		}
	}
	return result, nil
}

// Corrupt returns a copy of a state in which a fraction of the neurons, rounded to an integer and
// chosen at random, is flipped.
func Corrupt(state []float64, fraction float64, seed uint64) ([]float64, error) {
	if err := input.Range("the fraction to flip", fraction, 0, 1); err != nil {
		return nil, err
	}
	cue, flipCount := slices.Clone(state), int(math.Round(fraction*float64(len(state))))
	return cue, signs.Corrupt(context.Background(), cue, flipCount, stream.Key(seed).Child(cueStream))
}

// Dims returns the numbers of patterns and of neurons.
func (net *Network) Dims() (k, n int) {
	if net == nil || net.patterns == nil {
		return 0, 0
	}
	return net.patterns.K, net.patterns.N
}

// Pattern returns a copy of pattern mu, or nil if there is none.
func (net *Network) Pattern(mu int) []float64 {
	if k, _ := net.Dims(); mu < 0 || mu >= k {
		return nil
	}
	return signs.ToFloats(net.patterns.Pattern(mu))
}

// Overlaps returns m_μ = ξ_μ·σ/N for each pattern.
func (net *Network) Overlaps(state []float64) ([]float64, error) {
	sums, err := net.computeSums(state)
	if err != nil {
		return nil, err
	}
	overlaps := make([]float64, net.patterns.K)
	for mu, s := range sums {
		overlaps[mu] = float64(s) / float64(net.patterns.N)
	}
	return overlaps, nil
}

// Energy returns E of the [Model], or of the couplings. For the Hebb rule the sum is exact before it
// is rounded. The exponential memory's overflows once λNm passes 709; the error then wraps
// [assocmem.ErrTooLarge], and recall is not affected.
func (net *Network) Energy(state []float64) (float64, error) {
	spins, err := net.convertState(state)
	if err != nil {
		return 0, err
	}
	total, err := net.computeEnergy(context.Background(), spins)
	if math.IsInf(total, 0) {
		return 0, input.TooLargef("the energy at Lambda = %v overflows a float64; take its logarithm from Overlaps", net.model.Lambda)
	}
	return total, err
}

func (net *Network) computeEnergy(ctx context.Context, spins []int8) (float64, error) {
	if h, ok := net.hamiltonian.(overlap.Hamiltonian); ok && net.model.Rule == nil {
		return h.ComputeEnergy(ctx, spins)
	}
	c, err := net.newChain(ctx, spins, schedule{}, 0)
	if err != nil {
		return 0, err
	}
	return c.Energy(), nil
}

func (net *Network) validate() error {
	if k, _ := net.Dims(); k == 0 {
		return input.Errorf("the network is empty, expected one from New, Random or FromCouplings")
	}
	return nil
}

// convertState validates a user's state and converts it.
func (net *Network) convertState(state []float64) ([]int8, error) {
	if err := net.validate(); err != nil {
		return nil, err
	}
	if len(state) != net.patterns.N {
		return nil, input.Errorf("the state has %d entries, expected N = %d", len(state), net.patterns.N)
	}
	spins := make([]int8, len(state))
	for i, x := range state {
		if x != 1 && x != -1 {
			return nil, input.Errorf("entry %d of the state is %v, expected +1 or −1; convert 0/1 data with sim.Signs", i, x)
		}
		spins[i] = int8(x)
	}
	return spins, nil
}

func (net *Network) computeSums(state []float64) ([]int32, error) {
	spins, err := net.convertState(state)
	if err != nil {
		return nil, err
	}
	return net.patterns.ComputeSums(context.Background(), spins)
}

// findNearest returns the first pattern with the maximum overlap, and the sums ξ_μ·σ of all.
func (net *Network) findNearest(ctx context.Context, spins []int8) (mu int, sums []int32, err error) {
	sums, err = net.patterns.ComputeSums(ctx, spins)
	return slices.Index(sums, slices.Max(sums)), sums, err
}
