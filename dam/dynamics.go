package dam

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/dynamics"
	"github.com/assocmem/assocmem/internal/parallel"
)

// Dynamics follows the overlap m(t) of a [Memory] with distinct indices from a random cue, as N → ∞.
// All neurons are updated at once, each to +1 with the probability (1 + tanh(u/T))/2. The field on one is
//
//	u_t = (p/2) m_tᵖ⁻¹ + φ_t + Σ_{s<t} Γ_ts σ_s,
//
// where the covariance of the Gaussian noise φ and the self-interaction Γ follow from the neuron's
// own correlation and response. The limit t → ∞ differs slightly from the state of [Memory], which
// is that of asynchronous updates.
type Dynamics struct {
	P          int     // Order of the interaction, from 2 to 1000.
	Alpha      float64 // Load α ≥ 0.
	T          float64 // Temperature, T ≥ 0.
	CueOverlap float64 // m(0), from −1 to 1.
	Steps      int     // At most 1000, or 10⁶ with Sequence; 0 means 20.

	// Sequence couples each pattern to the next in a long cycle, and m(t) is then the overlap with
	// pattern t. There is no self-interaction, and every step is exact.
	Sequence bool

	// Paths is the number of sampled histories of a neuron, over all batches, at most 10⁹; 0 means 10⁶.
	// It is rounded up to 16 batches of at least 10⁴ paths, and 50 for each step, because a batch of
	// n paths has a bias of order 1/n. The time is proportional to Paths·Steps².
	Paths int
	Seed  uint64

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // If not nil, it is called with the number of finished batches.
}

// Trajectory holds m(t) and its standard error for each step of a [Dynamics]; index 0 is the cue.
// It satisfies gonum/plot's XYer.
type Trajectory struct {
	M, StdErr []float64
}

// Len returns the number of steps, plus 1 for the cue.
func (t Trajectory) Len() int { return len(t.M) }

// XY returns i and m(i).
func (t Trajectory) XY(i int) (step, m float64) { return float64(i), t.M[i] }

const (
	defaultStepCount, maxSampledStepCount, maxExactStepCount = 20, 1000, 1_000_000

	defaultPathCount, maxPathCount = 1_000_000, 1_000_000_000

	minBatchCount              = 16 // Their standard deviation is then known to 20%.
	minBatchSize, maxBatchSize = 10_000, 1 << 20
	minPathsPerStep            = 50 // Each step adds one response to estimate.

	// Batches whose overlaps have a larger standard deviation have converged to different attractors.
	maxBatchStd = 0.1
)

// Solve returns the trajectory. The first three steps are exact, to 1e-12, and have a StdErr of 0.
// Later ones are means over independent batches of paths, whose standard deviation gives StdErr.
//
// Near the edge of the basin of attraction, which [CriticalCue] locates, some batches retrieve and
// others do not. Their mean is then no estimate, and the error wraps [assocmem.ErrNotConverged].
func (d Dynamics) Solve(ctx context.Context) (Trajectory, error) {
	d.Steps, d.Paths = cmp.Or(d.Steps, defaultStepCount), cmp.Or(d.Paths, defaultPathCount)
	if err := cmp.Or(d.validate(), input.Range("CueOverlap", d.CueOverlap, -1, 1), ctx.Err()); err != nil {
		return Trajectory{}, err
	}
	result := Trajectory{make([]float64, d.Steps+1), make([]float64, d.Steps+1)}
	result.M[0] = d.CueOverlap
	if d.isExact() {
		d.process().SolveSequence(result.M)
		return result, nil
	}
	exact, err := d.process().SolveExactSteps(d.CueOverlap)
	if err != nil {
		return Trajectory{}, fmt.Errorf("dam: first steps at P = %d, Alpha = %v, T = %v: %w", d.P, d.Alpha, d.T, err)
	}
	copy(result.M, exact[:])
	if d.Steps <= dynamics.ExactStepCount {
		return result, nil
	}
	batches, err := runBatches(ctx, d, func(batch *dynamics.Batch, index int) ([]float64, error) {
		m := make([]float64, d.Steps+1)
		return m, batch.Sample(ctx, d.newRandom(index), m, exact[:])
	})
	if err != nil {
		return Trajectory{}, err
	}
	overlaps := make([]float64, len(batches))
	resolution := 2 / float64(max(d.Paths, minBatchCount*minBatchSize)) // Batches can agree because no path has a rare error.
	for t := len(exact); t <= d.Steps; t++ {
		for i, m := range batches {
			overlaps[i] = m[t]
		}
		mean, std := stat.MeanStdDev(overlaps, nil)
		if !(std <= maxBatchStd) {
			return Trajectory{}, fmt.Errorf("dam: at step %d the batches' overlaps have the standard deviation %.2g, as near the edge of a basin; "+
				"increase Paths, decrease Steps or change CueOverlap = %v: %w", t, std, d.CueOverlap, assocmem.ErrNotConverged)
		}
		result.M[t], result.StdErr[t] = mean, max(stat.StdErr(std, float64(len(batches))), resolution)
	}
	return result, nil
}

func (d Dynamics) validate() error {
	_, errModel := newModel(d.P, Distinct)
	_, errWorkers := parallel.Workers(d.Workers)
	if errWorkers != nil {
		return fmt.Errorf("dam: %w", errWorkers)
	}
	maxStepCount := maxSampledStepCount
	if d.Sequence {
		maxStepCount = maxExactStepCount
	}
	return cmp.Or(errModel, input.Range("Alpha", d.Alpha, 0, maxDynamicsLoad), input.AtLeast("T", d.T, 0),
		input.OptionalCount("Steps", d.Steps, maxStepCount), input.OptionalCount("Paths", d.Paths, maxPathCount))
}

// maxDynamicsLoad keeps the variance of the noise finite.
const maxDynamicsLoad = 1e300

func (d Dynamics) isExact() bool { return d.Sequence || d.Alpha == 0 }

func (d Dynamics) process() dynamics.Process {
	return dynamics.Process{P: d.P, Alpha: math.Abs(d.Alpha), T: math.Abs(d.T)} // Never −0.
}

// newRandom returns the generator of one batch. The first generator mixes its seeds, which are close together.
func (d Dynamics) newRandom(index int) *rand.Rand {
	mixer := rand.NewPCG(d.Seed, uint64(index))
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}

// runBatches divides the paths of a valid problem into batches, and returns what run makes of each.
func runBatches[R any](ctx context.Context, d Dynamics, run func(batch *dynamics.Batch, index int) (R, error)) ([]R, error) {
	workers, err := parallel.Workers(d.Workers)
	if err != nil {
		return nil, err
	}
	batchCount := max(minBatchCount, (d.Paths+maxBatchSize-1)/maxBatchSize)
	size := max(minBatchSize, minPathsPerStep*d.Steps, (d.Paths+batchCount-1)/batchCount)
	size += -size & (dynamics.PathAlignment - 1)
	results, batches := make([]R, batchCount), make([]dynamics.Batch, workers)
	done := parallel.NewCounter(batchCount, d.Progress)
	return results, parallel.For(ctx, workers, batchCount, func(worker, i int) (err error) {
		batch := &batches[worker]
		batch.Process, batch.PathCount = d.process(), size
		results[i], err = run(batch, i)
		if err == nil {
			done.Add(1)
		}
		return err
	})
}
