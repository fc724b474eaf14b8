package chain

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/dam/sim/internal/poll"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

// batchAdaptationRate is the weight of one batch in the running estimate of the best batch size.
const batchAdaptationRate = 0.125

// HeatBath is the heat-bath (Glauber) chain. It estimates the costs of several neurons at once, and
// uses each estimate only while the field's bounds prove that it decides the update as the exact
// cost would. So the trajectory does not depend on the batches or on the field's implementation.
type HeatBath struct {
	field     Field
	spins     []int8
	isCold    bool // Whether T = 0.
	noise     stream.Key
	intervals *[256]interval
	termCount int

	costs         []float64 // The last estimate for each neuron.
	estimateCount int       // Estimates since the last flip. From N on, all of them are current.

	pendingFlips [MaxBatch]int
	pendingCount int
	flipCount    int // In the last sweep over windows.

	// The batch size is adapted so that a batch discards targetDiscards estimates on average.
	batchSize, targetDiscards float64
}

// NewHeatBath starts a chain at spins, which it updates in place. The field must track them at the temperature t.
func NewHeatBath(field Field, spins []int8, t float64, noise stream.Key) *HeatBath {
	termCount, overhead := field.Workload()
	c := &HeatBath{
		field: field, spins: spins, isCold: t == 0, noise: noise, intervals: logitIntervals, termCount: termCount,
		costs: make([]float64, len(spins)), batchSize: 1,
		// About as many as a call costs. Below one, a second estimate is seldom worth the risk.
		targetDiscards: overhead * overhead / (overhead + 1),
	}
	if c.isCold {
		c.intervals = zeroIntervals
	}
	return c
}

// An interval encloses a threshold.
type interval struct{ center, radius, high float64 }

// logitRoundoff bounds the rounding error of a threshold.
const logitRoundoff = 1e-14

// A neuron flips if its cost is below a threshold, which is 0 at T = 0. A heat-bath flip has the
// probability 1/(1 + exp cost), so its threshold is logit(u) for a uniform u. The leading byte of u
// selects an interval that encloses the threshold, and that decides most attempts.
var zeroIntervals, logitIntervals = new([256]interval), func() *[256]interval {
	var intervals [256]interval
	for i := range uint64(256) {
		low, high := logit(i<<56), logit((i+1)<<56-1)
		intervals[i] = interval{(low + high) / 2, (high-low)/2 + logitRoundoff, high + logitRoundoff}
	}
	return &intervals
}()

// logit reads random bits as u, with 0 < u < 1, and returns ln(u/(1 − u)).
func logit(random uint64) float64 {
	u := (float64(random>>12) + 0.5) * 0x1p-52
	return math.Log(u / (1 - u))
}

// Energy implements [Chain].
func (c *HeatBath) Energy() float64 { return c.field.Energy() }

// SetTemperature implements [Chain].
func (c *HeatBath) SetTemperature(t float64) {
	c.field.SetTemperature(t)
	c.estimateCount = 0
}

// IsFrozen implements [Chain].
func (c *HeatBath) IsFrozen() bool { return c.isCold && c.estimateCount >= len(c.spins) }

// Sweep attempts each neuron once, in the order of their indices.
func (c *HeatBath) Sweep(ctx context.Context) error {
	if field, ok := c.field.(WindowField); ok {
		return c.sweepWindows(ctx, field)
	}
	return poll.Range(ctx, len(c.spins), c.termCount, c.attemptRange)
}

func (c *HeatBath) attemptRange(from, to int) {
	for from < to {
		end := min(from+int(c.batchSize), to)
		if c.estimateCount < len(c.spins) {
			c.field.Estimate(c.costs[from:end], from)
			c.estimateCount += end - from
		}
		from = c.decideBatch(from, end)
		c.applyFlips()
		c.batchSize += (c.targetDiscards - float64(end-from)) * batchAdaptationRate
		if c.batchSize < 1 {
			c.batchSize = 1
		} else if c.batchSize > MaxBatch {
			c.batchSize = MaxBatch
		}
	}
}

// decideBatch attempts neurons, and leaves their flips pending. Each of these widens the bound on
// the later estimates. It returns the first neuron that is then undecided, or end.
func (c *HeatBath) decideBatch(from, end int) int {
	errorBound, driftPerFlip := c.field.Bounds(end - from - 1)
	for ; ; from++ {
		from = c.decideByIntervals(from, end, errorBound, driftPerFlip)
		if from == end || c.pendingCount > 0 {
			return from
		}
		if c.decideExactly(from, errorBound) {
			c.pendingFlips[0], c.pendingCount = from, 1
		}
	}
}

// decideExactly draws the threshold of neuron i, and reports whether the neuron flips.
func (c *HeatBath) decideExactly(i int, errorBound float64) bool {
	cost, threshold := c.costs[i], 0.0
	if !c.isCold {
		threshold = logit(c.noise.Uint64())
	}
	if math.Abs(cost-threshold) <= errorBound {
		cost = c.field.ExactCost(i)
	}
	return cost < threshold
}

// decideByIntervals is decideBatch for as long as the intervals decide the attempts.
func (c *HeatBath) decideByIntervals(from, end int, errorBound, driftPerFlip float64) int {
	intervals, costs, noise, pendingCount := c.intervals, c.costs[:end], c.noise, c.pendingCount
	for ; from < len(costs); from++ {
		nextNoise := noise
		threshold := &intervals[nextNoise.NextByte()]
		gap := costs[from] - threshold.center
		if math.Abs(gap) <= threshold.radius+errorBound+driftPerFlip*float64(pendingCount) {
			break
		}
		// The sign bit counts the flip, since a branch would be hard to predict.
		c.pendingFlips[uint(pendingCount)%MaxBatch] = from
		noise, pendingCount = nextNoise, pendingCount+int(math.Float64bits(gap)>>63)
	}
	c.noise, c.pendingCount = noise, pendingCount
	return from
}

func (c *HeatBath) applyFlips() {
	if c.pendingCount > 0 {
		c.field.Flip(c.pendingFlips[:c.pendingCount])
		c.pendingCount, c.estimateCount = 0, 0
	}
}
