// Package learning applies a [dam.Rule] to patterns: it validates the couplings that the rule
// returns, and selects the fastest representation for them.
package learning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/internal/spectral"
	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/coupling"
	"github.com/assocmem/assocmem/dam/sim/internal/energy"
	"github.com/assocmem/assocmem/dam/sim/internal/overlap"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/validate"
)

const input = validate.Checker("sim")

const (
	// maxMagnitude bounds a coupling, so that no cost overflows.
	maxMagnitude = 1e50

	// The memory of a coupling: a float64, and for a pair two of them and two int16.
	bytesPerSet, bytesPerPair = 8, 20
)

// Apply returns the energy of order p that the rule gives the patterns, without its activity term.
// It refuses couplings that take more than maxBytes.
func Apply(ctx context.Context, rule dam.Rule, p int, patterns *signs.Matrix, key stream.Key, maxBytes float64) (chain.Hamiltonian, error) {
	n, random := patterns.N, rand.New(&key)
	c, err := computeCouplings(ctx, rule, p, patterns, random)
	if err != nil {
		return nil, err
	}
	if size := estimateStoredBytes(c, n, p); size > maxBytes {
		return nil, input.TooLargef("the Rule stores %.3g GiB of couplings at N = %d and P = %d, expected at most %g GiB", size/(1<<30), n, p, maxBytes/(1<<30))
	}
	if c.Matrix != nil {
		lower, err := ReadLower(ctx, "the Matrix of the Rule", c.Matrix)
		if err != nil {
			return nil, err
		}
		return coupling.NewMatrix(ctx, lower, n, coupling.ComputeUnit(n, 2))
	}
	source, hamiltonian, err := newSource(ctx, c, p, patterns)
	if err != nil || c.Synapse == nil {
		return hamiltonian, err
	}
	synapse := c.Synapse
	transform := func(run []float64) error {
		for i, sum := range run {
			run[i] = synapse(sum, random)
		}
		if kernel.Dot(run, run) <= maxMagnitude*maxMagnitude {
			return nil
		}
		return input.BoundedVector("the values of the Synapse of the Rule", run, maxMagnitude)
	}
	if p == 2 {
		return coupling.ExpandPairs(ctx, source, n, transform)
	}
	values, err := coupling.Expand(ctx, source, n, p, transform)
	if err != nil {
		return nil, err
	}
	return coupling.NewTensor(values, n, p), nil
}

// computeCouplings calls the rule, and validates the shape of its result.
func computeCouplings(ctx context.Context, rule dam.Rule, p int, patterns *signs.Matrix, random *rand.Rand) (dam.Couplings, error) {
	c, err := rule.Couplings(ctx, p, patterns, random)
	if err != nil {
		return c, fmt.Errorf("sim: Rule: %w", err)
	}
	vectorCount, n := patterns.Dims()
	switch {
	case c.Matrix != nil && (p != 2 || c.Vectors != nil || c.Weights != nil || c.Synapse != nil):
		return c, input.Errorf("the Rule returns a Matrix at P = %d, expected P = 2 and no other field of Couplings", p)
	case c.Matrix != nil:
		_, n, err = input.Shape("the Matrix of the Rule", c.Matrix)
	case c.Vectors != nil:
		vectorCount, n, err = input.Shape("the matrix Vectors of the Rule", c.Vectors)
	}
	if err == nil && c.Weights != nil {
		err = cmp.Or(input.Length("Weights of the Rule", len(c.Weights), vectorCount), input.BoundedVector("Weights of the Rule", c.Weights, maxMagnitude))
	}
	return c, cmp.Or(err, input.Length("a row of the couplings of the Rule", n, patterns.N))
}

// estimateStoredBytes returns the memory of the couplings that must be expanded.
func estimateStoredBytes(c dam.Couplings, n, p int) float64 {
	switch {
	case c.Synapse == nil && c.Matrix == nil:
		return 0
	case p == 2:
		return bytesPerPair * coupling.CountSets(n, p)
	}
	return bytesPerSet * coupling.CountSets(n, p)
}

// newSource returns the sums before the synapse function, and their energy. Vectors of ±1 with one
// positive weight are patterns under the Hebb rule, and are stored as bits.
func newSource(ctx context.Context, c dam.Couplings, p int, patterns *signs.Matrix) (coupling.Source, chain.Hamiltonian, error) {
	var vectors mat.Matrix = patterns
	if c.Vectors != nil {
		vectors = c.Vectors
	}
	count, n := vectors.Dims()
	weights := c.Weights
	if weights == nil {
		weights = slices.Repeat([]float64{1}, count)
	}
	if weight := weights[0]; weight > 0 && slices.Min(weights) == slices.Max(weights) {
		bits, err := patterns, error(nil)
		if c.Vectors != nil {
			bits, err = signs.Pack(ctx, c.Vectors)
		}
		if err == nil {
			newFunction := func() energy.Function { return &energy.Polynomial{N: n, P: p, Weight: weight} }
			return coupling.NewSignSource(bits, weight, p), overlap.Hamiltonian{Patterns: bits, NewFunction: newFunction}, nil
		}
		if !errors.Is(err, assocmem.ErrInput) {
			return nil, nil, err
		}
	}
	rows, err := spectral.CopyColumns(ctx, vectors)
	maxEntry := math.Pow(maxMagnitude, 1/float64(p))
	for i := 0; i < len(rows) && err == nil; i++ {
		err = ctx.Err()
		if !(kernel.Dot(rows[i], rows[i]) <= maxEntry*maxEntry) {
			err = cmp.Or(input.BoundedVector("a column of the Vectors of the Rule", rows[i], maxEntry), err)
		}
	}
	factors := coupling.Vectors{P: p, Rows: rows, Weights: slices.Clone(weights)}
	return factors.NewSource(), factors, err
}

// ShouldExpand reports whether a run is faster on a matrix than on the vectors of a rule. At a fixed
// activity it is, since each exchange reads the fields of all neurons.
func ShouldExpand(rule dam.Rule, p, n, vectorCount int, sweepCount float64) bool {
	return p == 2 && n <= coupling.MaxMatrixSize && (math.IsInf(rule.Activity().Stiffness, 1) || coupling.IsMatrixFaster(n, vectorCount, sweepCount))
}

// EstimateBytes returns the peak memory of a run with the rule on k patterns of n entries. It applies
// the rule to one pattern, and so validates its parameters.
func EstimateBytes(ctx context.Context, rule dam.Rule, p, n, k int, sweepCount float64) (float64, error) {
	pattern, err := drawProbe(ctx, rule, n, 1)
	if err != nil {
		return 0, err
	}
	c, err := computeCouplings(ctx, rule, p, pattern, stream.Key(0).NewRand())
	if err != nil || c.Vectors == nil {
		return estimateStoredBytes(c, n, p), err
	}
	const copyCount = 3 // The vectors, their transpose, and the work space of a spectral rule.
	vectorCount, size := k*c.Vectors.RawMatrix().Rows, estimateStoredBytes(c, n, p)
	if ShouldExpand(rule, p, n, vectorCount, sweepCount) {
		size = bytesPerPair * coupling.CountSets(n, p)
	}
	return size + copyCount*8*float64(vectorCount)*float64(n), nil
}

func drawProbe(ctx context.Context, rule dam.Rule, n, k int) (*signs.Matrix, error) {
	patterns := new(signs.Matrix)
	return patterns, patterns.Draw(ctx, n, k, rule.Activity().Mean, 0)
}
