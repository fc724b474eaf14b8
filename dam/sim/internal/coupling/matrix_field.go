package coupling

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/poll"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/internal/kernel"
)

// windowSize is the number of neurons whose local fields a flip updates at once. The others wait
// until several flips can share one pass over them.
const windowSize = 2 * kernel.RowBlock

// NewField implements [chain.Hamiltonian].
func (m *matrix[T]) NewField(ctx context.Context, spins []int8, t float64) (chain.Field, error) {
	f := &matrixField[T]{matrix: m, spins: spins, state: signs.ToFloats(spins), localFields: make([]int32, padRow(m.n))}
	// Costs are computed in units of the resolution. The typical field is a sum of independent terms.
	f.costScale = costScale{unit: m.unit * m.resolution, tieField: tieTolerance * m.maxInteger * math.Sqrt(float64(m.n))}
	f.SetTemperature(t)
	return f, poll.Range(ctx, m.n, m.n, func(from, to int) {
		for i := from; i < to; i++ {
			f.enqueue(i, int(spins[i]))
		}
		f.flush()
	})
}

// matrixField keeps the local fields of the integer couplings up to date.
type matrixField[T int8 | int16] struct {
	matrix *matrix[T]
	costScale
	spins []int8
	state []float64 // The spins.

	localFields            []int32
	windowStart, windowEnd int
	pending                []kernel.Move // Applied inside the window, and not yet outside it.
}

func (f *matrixField[T]) enqueue(i, step int) {
	f.pending = append(f.pending, kernel.Move{})
	kernel.SetMove(&f.pending[len(f.pending)-1], i*f.matrix.stride, step)
}

// maxRowsPerPass bounds the rows that one pass reads side by side, so that all are prefetched.
const maxRowsPerPass = 16

func (f *matrixField[T]) addRows(from, to int, moves []kernel.Move) {
	for ; from < to && len(moves) > 0; moves = moves[min(len(moves), maxRowsPerPass):] {
		kernel.AddRows(f.localFields[from:to], f.matrix.integers[from:], moves[:min(len(moves), maxRowsPerPass)])
	}
}

func (f *matrixField[T]) flush() {
	f.addRows(0, f.windowStart, f.pending)
	f.addRows(f.windowEnd, len(f.localFields), f.pending)
	f.pending = f.pending[:0]
}

// Window implements [chain.WindowField].
func (f *matrixField[T]) Window(first int) chain.Window {
	if first < f.windowStart || first >= f.windowEnd {
		f.flush()
		f.windowStart = first - first%windowSize
		f.windowEnd = min(f.windowStart+windowSize, len(f.localFields))
	}
	return chain.Window{LocalFields: f.localFields[first:min(f.windowEnd, f.matrix.n)], Scale: f.scale, MaxCoupling: f.matrix.maxInteger}
}

func (f *matrixField[T]) Flip(neurons []int) {
	if len(f.pending) >= windowSize { // A network of one window never moves on.
		f.flush()
	}
	for _, i := range neurons {
		f.spins[i], f.state[i] = -f.spins[i], -f.state[i]
		f.enqueue(i, 2*int(f.spins[i]))
	}
	f.addRows(f.windowStart, f.windowEnd, f.pending[len(f.pending)-len(neurons):])
}

func (f *matrixField[T]) Estimate(costs []float64, first int) {
	chain.EstimateFromWindows(f, costs, f.spins, first)
}

// Bounds allows half a unit of rounding error for each coupling.
func (f *matrixField[T]) Bounds(int) (errorBound, driftPerFlip float64) {
	if f.matrix.lower != nil {
		errorBound = f.scale * float64(f.matrix.n) / 2
	}
	return errorBound, f.scale * 2 * f.matrix.maxInteger * (1 + chain.BoundMargin)
}

func (f *matrixField[T]) ExactCost(i int) float64 {
	m := f.matrix
	if m.lower == nil {
		return f.computeCost(f.spins[i], float64(f.Window(i).LocalFields[0]))
	}
	return f.computeCost(f.spins[i], (kernel.Dot(m.lower[i], f.state)+kernel.Dot(m.upper[i], f.state[i+1:]))/m.resolution)
}

func (f *matrixField[T]) Energy() (total float64) {
	m := f.matrix
	if m.lower == nil {
		f.flush()
		for i, spin := range f.state {
			total -= spin * float64(f.localFields[i])
		}
		return f.unit * total / 2
	}
	for i, spin := range f.state {
		total -= spin * kernel.Dot(m.lower[i], f.state)
	}
	return m.unit * total
}

func (f *matrixField[T]) Workload() (termCount int, callOverhead float64) {
	return f.matrix.n, chain.LookupCallOverhead
}
