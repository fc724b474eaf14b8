package overlap

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/energy"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/internal/kernel"
)

// patternsPerCheck is the number of patterns between two checks of the context: a millisecond of table lookups.
const patternsPerCheck = 1 << 18

// tableField serves every energy function. It caches the steps as float64, and bounds their rounding
// error. A flip lowers the level of the patterns that agree with the neuron, and raises that of the others.
//
// At the largest sizes one flip takes too long to delay cancellation, so the field retains the
// context of its chain. Once that has ended, the costs are invalid.
type tableField struct {
	ctx      context.Context
	patterns *signs.Matrix
	function energy.Function
	spins    []int8

	levels       []int32
	levelChanges []int16 // By the last flips, in the kernels' order.
	moves        [chain.MaxBatch]kernel.Move
	histogram    *energy.Histogram
	energies     levelEnergies

	steps                  []step    // Step c at index c + 1, and 0 at both ends.
	shift                  int       // The offset from a level to the index of the step below it.
	stepSums               []float64 // For each pattern, the sum of the steps below and above its level.
	lowerTotal, upperTotal float64   // The sums over the patterns of each of these two steps.
	magnitude              float64   // The sum of the magnitudes of all of them.

	t, logUnit, scale float64
}

// A step whose magnitude is 0 has not been computed yet.
type step struct{ value, magnitude float64 }

// minMagnitude marks a step that is 0 as computed, and covers the error of one that has underflowed.
const minMagnitude = 1e-150

// newTableField converts sums to levels, in place.
func newTableField(ctx context.Context, patterns *signs.Matrix, function energy.Function, spins []int8, sums []int32) (*tableField, error) {
	n, paddedCount := patterns.N, 64*kernel.CountMaskWords(patterns.K)
	f := &tableField{
		ctx: ctx, patterns: patterns, function: function, spins: spins,
		levels: sums, levelChanges: make([]int16, paddedCount), histogram: energy.NewHistogram(n), energies: levelEnergies{function: function, n: n},
		steps: make([]step, n+2), stepSums: make([]float64, paddedCount),
	}
	f.steps[0].magnitude, f.steps[n+1].magnitude = minMagnitude, minMagnitude
	for mu, s := range sums {
		f.levels[mu] = (int32(n) + s) / 2
	}
	f.updateSteps()
	return f, ctx.Err()
}

// updateSteps looks up the steps of all patterns.
func (f *tableField) updateSteps() {
	f.shift, f.logUnit = f.function.Rescale(f.levels)
	f.lowerTotal, f.upperTotal, f.magnitude = 0, 0, 0
	for mu := 0; mu < len(f.levels); {
		end := min(mu+patternsPerCheck, len(f.levels))
		mu = f.gatherSteps(mu, end)
		if mu < len(f.levels) && f.ctx.Err() != nil {
			break
		}
		if mu < end {
			f.computeStep(int(f.levels[mu]) + f.shift)
			f.computeStep(int(f.levels[mu]) + f.shift + 1)
		}
	}
	f.SetTemperature(f.t)
}

// gatherSteps accumulates the steps of the patterns from mu on. It returns end, or the first
// pattern whose steps have not been computed.
func (f *tableField) gatherSteps(mu, end int) int {
	lowerTotal, upperTotal, magnitude := f.lowerTotal, f.upperTotal, f.magnitude
	lower, levels, stepSums := f.steps[f.shift:len(f.steps)-1], f.levels[:end], f.stepSums[:end]
	upper := f.steps[f.shift+1:][:len(lower)]
	for ; mu < end; mu++ {
		below, above := lower[levels[mu]], upper[levels[mu]]
		if !(below.magnitude*above.magnitude > 0) {
			break
		}
		stepSums[mu] = below.value + above.value
		lowerTotal, upperTotal, magnitude = lowerTotal+below.value, upperTotal+above.value, magnitude+(below.magnitude+above.magnitude)
	}
	f.lowerTotal, f.upperTotal, f.magnitude = lowerTotal, upperTotal, magnitude
	return mu
}

func (f *tableField) computeStep(index int) {
	if f.steps[index].magnitude == 0 {
		value := f.function.Step(index - 1)
		f.steps[index] = step{value, math.Abs(value) + minMagnitude}
	}
}

func (f *tableField) SetTemperature(t float64) {
	f.t, f.scale = t, min(math.Exp(f.logUnit-math.Log(t)), chain.MaxScale)
}

func (f *tableField) Estimate(costs []float64, first int) {
	for i := range costs {
		positive := kernel.MaskedSum(f.stepSums, f.patterns.Row(first+i))
		if f.spins[first+i] > 0 {
			costs[i] = f.scale * (positive - f.upperTotal)
		} else {
			costs[i] = f.scale * (f.lowerTotal - positive)
		}
	}
}

// Bounds invalidates all estimates at a flip. The error is that of two sums of K terms, each with an
// argument of exp of up to 745, of the steps of a table, and of terms that underflow.
func (f *tableField) Bounds(int) (errorBound, driftPerFlip float64) {
	relativeError := float64(len(f.levels)+1000)*0x1p-51 + float64(len(f.steps))*energy.StepTolerance
	return f.scale * (relativeError*f.magnitude + minMagnitude), math.MaxFloat64
}

func (f *tableField) ExactCost(i int) float64 { return f.sumSteps(i, f.patterns.Row(i)) }

// sumSteps returns the cost of flipping neuron i, if each pattern drives it to the sign in targets.
func (f *tableField) sumSteps(i int, targets []uint64) float64 {
	row, spin := f.patterns.Row(i), f.spins[i]
	for mu, level := range f.levels {
		if mu%patternsPerCheck == 0 && f.ctx.Err() != nil {
			break
		}
		f.histogram.Add(int(level)-int(signs.Entry(row, mu)*spin+1)/2, int(signs.Entry(targets, mu)*spin))
	}
	return f.function.SumSteps(f.histogram.Drain(), f.t)
}

func (f *tableField) Flip(neurons []int) {
	var total int16
	for j, i := range neurons {
		f.spins[i] = -f.spins[i]
		f.moves[j], total = kernel.Move{i * kernel.CountMaskWords(f.patterns.K), int(f.spins[i])}, total+int16(f.spins[i])
	}
	clear(f.levelChanges)
	kernel.MaskedAdd(f.levelChanges, f.patterns.Bits, f.moves[:len(neurons)], total, 1)
	kernel.AddLanes(f.levels, f.levelChanges)
	f.updateSteps()
}

func (f *tableField) Energy() (total float64) {
	for _, level := range f.levels {
		total += f.energies.get(int(level))
	}
	return total
}

func (f *tableField) Workload() (termCount int, callOverhead float64) { return len(f.levels), 0 }
