package coupling

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/poll"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/internal/kernel"
)

// A Tensor stores one coupling for each set of p neurons, in the order of [Expand].
type Tensor struct {
	p       int
	values  []float64
	offsets [][]int // offsets[k][i] = binom(i, k), the number of sets of k neurons below neuron i.
	maxAbs  float64
}

// NewTensor retains the values that [Expand] returned.
func NewTensor(values []float64, n, p int) *Tensor {
	offsets := slices.Collect(slices.Chunk(make([]int, (p+1)*(n+1)), n+1))
	for i := range n + 1 {
		offsets[0][i] = 1
		for k := 1; k <= min(p, i); k++ {
			offsets[k][i] = offsets[k][i-1] + offsets[k-1][i-1]
		}
	}
	return &Tensor{p, values, offsets, kernel.MaxAbs(values)}
}

// NewField implements [chain.Hamiltonian].
func (w *Tensor) NewField(ctx context.Context, spins []int8, t float64) (chain.Field, error) {
	n := len(spins)
	f := &tensorField{Tensor: w, spins: spins, state: signs.ToFloats(spins), localFields: make([]float64, n)}
	// The typical field is a sum of independent terms.
	termCount, _ := f.Workload()
	f.costScale = costScale{unit: ComputeUnit(n, w.p), tieField: tieTolerance * w.maxAbs * math.Sqrt(float64(termCount))}
	f.SetTemperature(t)
	return f, poll.For(ctx, n, termCount, func(i int) { f.addSetsWithMax(w.values, w.p, i, 1) })
}

// tensorField keeps all local fields up to date, so only a flip reads the couplings.
type tensorField struct {
	*Tensor
	costScale
	spins              []int8
	state, localFields []float64
}

// The three methods below take the couplings of the sets of size k, and select some of these. Each
// returns the sum F of W σ ⋯ σ over its selection, and adds factor·∂F/∂σ to the local fields.

// addSetsWithMax selects the sets whose highest neuron is i.
func (f *tensorField) addSetsWithMax(values []float64, k, i int, factor float64) float64 {
	if i < k-1 {
		return 0
	}
	sum := f.addSetsBelow(values[f.offsets[k][i]:], k-1, i, factor*f.state[i])
	f.localFields[i] += factor * sum
	return f.state[i] * sum
}

// addSetsBelow selects the sets of neurons below limit.
func (f *tensorField) addSetsBelow(values []float64, k, limit int, factor float64) (sum float64) {
	switch k {
	case 0:
		return values[0]
	case 1:
		kernel.Axpby(f.localFields, 1, f.localFields[:limit], factor, values)
		return kernel.Dot(f.state[:limit], values)
	}
	for i := k - 1; i < limit; i++ {
		sum += f.addSetsWithMax(values, k, i, factor)
	}
	return sum
}

// addSetsContaining selects the sets of neurons below limit that contain neuron j, and omits σ_j from F.
func (f *tensorField) addSetsContaining(values []float64, k, limit, j int, factor float64) (sum float64) {
	if j >= k-1 {
		sum = f.addSetsBelow(values[f.offsets[k][j]:], k-1, j, factor)
	}
	for i := max(j+1, k-1); k > 1 && i < limit; i++ {
		var inner float64
		if k == 2 { // The recursion would end in this one coupling.
			inner = values[f.offsets[k][i]+j]
		} else {
			inner = f.addSetsContaining(values[f.offsets[k][i]:], k-1, i, j, factor*f.state[i])
		}
		f.localFields[i] += factor * inner
		sum += f.state[i] * inner
	}
	return sum
}

func (f *tensorField) Flip(neurons []int) {
	for _, i := range neurons {
		f.spins[i], f.state[i] = -f.spins[i], -f.state[i]
		f.addSetsContaining(f.values, f.p, len(f.spins), i, 2*f.state[i])
	}
}

func (f *tensorField) ExactCost(i int) float64 { return f.computeCost(f.spins[i], f.localFields[i]) }

func (f *tensorField) Estimate(costs []float64, first int) {
	for i := range costs {
		costs[i] = f.ExactCost(first + i)
	}
}

// Bounds invalidates all estimates at a flip.
func (f *tensorField) Bounds(int) (errorBound, driftPerFlip float64) { return 0, math.MaxFloat64 }

func (f *tensorField) Energy() float64 {
	return -f.unit * kernel.Dot(f.state, f.localFields) / float64(f.p)
}

func (f *tensorField) Workload() (termCount int, callOverhead float64) {
	return f.offsets[f.p-1][len(f.spins)-1], 4
}
