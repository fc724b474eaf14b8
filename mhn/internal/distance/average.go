package distance

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
)

// An average accumulates weighted sums of the rows of a table, for each lane, without storing
// the weights. It is the online softmax of attention kernels.
type average[T kernel.Float] struct {
	*kernel.Lanes[T]
	floor  T
	shifts []T // subtracted from the logits

	// Short sums are kept in T and then added to totals, so that rounding does not grow with K.
	// Row 0 holds the sum of the weights, and row j + 1 that of column j.
	partial     []T
	totals      []float64
	widened     []float64
	termCount   int
	fixedShifts bool // whether the weights of all tiles must have one normalization
}

const (
	// shiftMargin keeps a shift above the logits that follow, so that sums are seldom rescaled.
	shiftMargin = 2
	// maxPartialTerms is the length of a short sum.
	maxPartialTerms = 512
)

// reset starts the sums of columnCount columns. Weights are dropped below exp(floor) of the largest
// one, or of the sum that setLowerBound declares.
func (a *average[T]) reset(lanes *kernel.Lanes[T], columnCount int, floor float64) {
	size := (1 + (columnCount+kernel.LaneBlock-1)/kernel.LaneBlock*kernel.LaneBlock) * lanes.Width
	a.Lanes, a.floor, a.shifts, a.termCount = lanes, T(floor-shiftMargin), resized(a.shifts, lanes.Width), 0
	a.partial, a.totals = resized(a.partial, size), resized(a.totals, size)
	clear(a.partial)
	clear(a.totals)
	for lane := range a.shifts {
		a.shifts[lane] = lowestLogit
	}
}

// setLowerBound declares that log Σ exp ℓ is at least bound in a lane.
func (a *average[T]) setLowerBound(lane int, bound float64) {
	a.shifts[lane] = T(max(bound+shiftMargin, lowestLogit))
}

// add adds a tile, whose logits it replaces by weights. Maxima must include the tile.
// It returns the positions that have any weight.
func (a *average[T]) add(logits []T, positions []int32, maxima []T, values kernel.Table[T]) []int32 {
	for lane, largest := range maxima {
		if largest > a.shifts[lane] {
			a.rescale(lane, largest+shiftMargin)
		} else if mass := a.totals[lane]; mass > 1 && !a.fixedShifts {
			// The sum so far is a better lower bound, and lets more patterns be dropped.
			a.rescale(lane, a.shifts[lane]+T(math.Log(mass))+shiftMargin)
		}
	}
	positions = a.Exp(logits, positions, a.shifts, a.floor, a.partial)
	a.accumulate(logits, positions, values)
	return positions
}

func (a *average[T]) accumulate(weights []T, positions []int32, values kernel.Table[T]) {
	a.Accumulate(a.partial[a.Width:], values, positions, weights)
	if a.termCount += len(positions); a.termCount >= maxPartialTerms {
		a.flush()
	}
}

func (a *average[T]) rescale(lane int, shift T) {
	if a.partial[lane] > 0 || a.totals[lane] > 0 {
		factor := math.Exp(float64(a.shifts[lane]) - float64(shift))
		for i := lane; i < len(a.totals); i += a.Width {
			a.totals[i], a.partial[i] = factor*(a.totals[i]+float64(a.partial[i])), 0
		}
	}
	a.shifts[lane] = shift
}

func (a *average[T]) flush() {
	switch partial := any(a.partial).(type) {
	case []float32:
		a.widened = resized(a.widened, len(partial))
		kernel.Widen(a.widened, partial)
		kernel.Axpby(a.totals, 1, a.totals, 1, a.widened)
	case []float64:
		kernel.Axpby(a.totals, 1, a.totals, 1, partial)
	}
	clear(a.partial)
	a.termCount = 0
}

// logSum returns log Σ exp ℓ of a lane, after flush.
func (a *average[T]) logSum(lane int) float64 {
	return float64(a.shifts[lane]) + math.Log(a.totals[lane])
}

// column stores in dst the sums of a lane times factor, after flush.
func (a *average[T]) column(dst []float64, lane int, factor float64) {
	for j := range dst {
		dst[j] = factor * a.totals[(j+1)*a.Width+lane]
	}
}
