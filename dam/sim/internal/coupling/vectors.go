package coupling

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/dam/internal/spectral"
	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/poll"
	"github.com/assocmem/assocmem/internal/kernel"
)

// Vectors holds the factors of the couplings W = Σ_μ Weights[μ] Π_k v_μ[i_k]. As a Hamiltonian it
// never expands them, so an attempt takes a time proportional to their number.
type Vectors struct {
	P       int
	Rows    [][]float64 // A row for each neuron, with the entries of all vectors.
	Weights []float64
}

// NewField implements [chain.Hamiltonian].
func (v Vectors) NewField(ctx context.Context, spins []int8, t float64) (chain.Field, error) {
	n, count := len(spins), len(v.Weights)
	f := &vectorField{
		Vectors: v, spins: spins, costScale: costScale{unit: ComputeUnit(n, v.P)},
		sums: make([][]float64, v.P+1), cavity: make([]float64, count), product: make([]float64, count),
	}
	f.sums[0] = v.Weights
	for k := range v.P {
		f.sums[k+1] = make([]float64, count)
	}
	if v.P == 2 {
		f.diagonal = make([]float64, n)
	}
	squares := make([]float64, count)
	err := poll.For(ctx, n, count*v.P, func(i int) {
		row := v.Rows[i]
		for k := v.P; k > 0; k-- {
			kernel.Product(f.product, row, f.sums[k-1])
			kernel.Axpby(f.sums[k], 1, f.sums[k], float64(spins[i]), f.product)
		}
		kernel.Product(f.product, row, row)
		kernel.Axpby(squares, 1, squares, 1, f.product)
		if v.P == 2 {
			f.diagonal[i] = kernel.Dot(f.product, v.Weights)
		}
	})
	// The typical field is that of the strongest vector in a state that is aligned with it.
	for mu, square := range squares {
		f.tieField = max(f.tieField, tieTolerance/f.unit*math.Abs(v.Weights[mu])*math.Pow(square/float64(n), float64(v.P)/2))
	}
	f.SetTemperature(t)
	return f, err
}

// vectorField tracks the elementary symmetric polynomials e_k of the products x_i = v[i] σ_i, for
// each vector. Those without neuron i follow from e′_k = e_k − x_i e′_{k−1}.
type vectorField struct {
	Vectors
	costScale
	spins           []int8
	sums            [][]float64 // Weights[μ] e_k, for k from 0 to P.
	diagonal        []float64   // W_ii, for P = 2.
	cavity, product []float64   // Scratch.
}

// removeNeuron returns the weighted e′_{P−1}, and adds step·v[i] e′_{k−1} to each e_k.
func (f *vectorField) removeNeuron(i int, step float64) []float64 {
	cavity := f.Weights
	for k := 1; k <= f.P; k++ {
		if k == f.P && step == 0 {
			break
		}
		kernel.Product(f.product, f.Rows[i], cavity)
		if k < f.P {
			cavity = f.cavity
			kernel.Axpby(cavity, 1, f.sums[k], -float64(f.spins[i]), f.product)
		}
		if step != 0 {
			kernel.Axpby(f.sums[k], 1, f.sums[k], step, f.product)
		}
	}
	return cavity
}

func (f *vectorField) ExactCost(i int) float64 {
	if f.P == 2 {
		return f.computeCost(f.spins[i], kernel.Dot(f.Rows[i], f.sums[1])-float64(f.spins[i])*f.diagonal[i])
	}
	return f.computeCost(f.spins[i], kernel.Dot(f.Rows[i], f.removeNeuron(i, 0)))
}

func (f *vectorField) Estimate(costs []float64, first int) {
	for i := range costs {
		costs[i] = f.ExactCost(first + i)
	}
}

// Bounds invalidates all estimates at a flip.
func (f *vectorField) Bounds(int) (errorBound, driftPerFlip float64) { return 0, math.MaxFloat64 }

func (f *vectorField) Flip(neurons []int) {
	for _, i := range neurons {
		f.removeNeuron(i, -2*float64(f.spins[i]))
		f.spins[i] = -f.spins[i]
	}
}

func (f *vectorField) Energy() float64 { return -f.unit * kernel.Sum(f.sums[f.P]) }

// callTerms is the fixed cost of a call of a field, as a number of terms in a scalar product.
const callTerms = 150

func (f *vectorField) Workload() (termCount int, callOverhead float64) {
	return len(f.Weights) * f.P, callTerms / float64(callTerms/2+len(f.Weights)*(f.P-1))
}

// The times, in nanoseconds on one core, that decide between a matrix and its factors.
const (
	dotTimePerTerm     = 0.15 // Of an attempt on the factors.
	productTimePerTerm = 0.05 // Of the matrix product that expands them.
	storeTimePerPair   = 8    // Of rounding and mirroring a coupling.
	flipTimePerNeuron  = 0.01 // Of an attempt on the matrix, of which about one in ten flips.
)

// IsMatrixFaster reports whether pairwise factors are worth expanding for a number of sweeps.
func IsMatrixFaster(neuronCount, vectorCount int, sweepCount float64) bool {
	n, count := float64(neuronCount), float64(vectorCount)
	savedPerAttempt := count*dotTimePerTerm - n*flipTimePerNeuron
	return sweepCount*savedPerAttempt > n/2*(count*productTimePerTerm+storeTimePerPair)
}

// ExpandMatrix returns the Hamiltonian of pairwise factors as a matrix.
func (v Vectors) ExpandMatrix(ctx context.Context) (chain.Hamiltonian, error) {
	n := len(v.Rows)
	lower := make([]float64, n*(n-1)/2)
	if err := spectral.MultiplyLower(ctx, SplitRows(lower, n), v.Rows, v.Weights); err != nil {
		return nil, err
	}
	// Where terms cancel, as they do in a projector of full rank, only rounding error remains.
	var magnitude float64
	for mu, entry := range v.Rows[0] {
		magnitude += math.Abs(v.Weights[mu]) * entry * entry
	}
	kernel.Prune(lower, lower, tieTolerance*magnitude)
	return NewMatrix(ctx, lower, n, ComputeUnit(n, 2))
}
