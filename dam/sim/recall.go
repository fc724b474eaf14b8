package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

const (
	// defaultThreshold is the overlap below which a pattern is lost, where the theory gives no value.
	defaultThreshold = 0.5

	// pairwiseThresholdFactor lowers the threshold for p = 2, where finite networks retrieve with less
	// than the minimum overlap of the theory, and an overloaded one retains much less.
	pairwiseThresholdFactor = 0.75

	// spinodalOffset is the relative distance below the capacity at which the minimum overlap is evaluated.
	spinodalOffset = 1e-6
)

// Recall measures how well a finite network retrieves a pattern. Each sample draws K random patterns,
// starts on the first, and averages its overlap
//
//	m = (1/N) Σ_i ξ_i σ_i
//
// over the second half of the sweeps. P, Indices, Lambda, Rule and Potential choose the energy, as in
// [Model]. Updates are heat-bath at T > 0, and asynchronous descent at T = 0.
//
// If the rule has the bias b, m = Σ(ξ − b)σ/Σ(ξ − b)ξ, which is 1 on the pattern. If it fixes the
// activity, Σσ stays at that of the pattern, and the corruption flips equally many neurons of each sign.
type Recall struct {
	P       int     // Order of the interaction, from 2 to 64; 0 with Lambda or Potential.
	N, K    int     // Numbers of neurons and of patterns. [dam.Network] gives K for a load.
	T       float64 // Temperature, T ≥ 0.
	Indices dam.Indices
	Lambda  float64 // λ > 0 asks for the exponential memory.

	Rule      dam.Rule  // The learning rule; nil means the Hebb rule on unbiased patterns.
	Potential Potential // If not nil, the energy of a pattern.

	// Network, if not nil, replaces the random networks and all the fields above except T.
	// Each sample then starts on one of its patterns, chosen at random.
	Network *Network

	Corruption float64 // The fraction of neurons to flip in the starting state.
	Replicas   bool    // Whether to run a second chain on the same patterns, for Q. It doubles the work.

	// Threshold is the mean overlap below which a sample has lost the pattern. An overloaded network
	// retains a large overlap: at p = 3 and T = 0, m ≈ 0.75 at twice the capacity. So 0
	// means the minimum overlap that a retrieval state of [dam.Memory] has at this T, rounded down to
	// two decimals. For p = 2, where much less is retained, it means ¾ of that, and without such a
	// state, or with Network, ½.
	Threshold float64

	Samples int // 0 means 32.
	First   int // The index of the first sample, to run part of a study; see [Recall.Merge].
	Sweeps  int // 0 means 100.
	Seed    uint64

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) `json:"-"` // If not nil, is called with the number of completed samples.
}

// Result is the answer to a [Recall]. Standard errors come from the variance between samples, so they
// include the disorder. One sample gives no estimate of them, and they are then 0.
type Result struct {
	M, StdErr  float64 // The mean overlap of all samples, the lost ones too, and its standard error.
	Q, QStdErr float64 // Likewise for the overlap of two replicas, if that was asked for.
	Lost       float64 // The fraction of samples that lost the pattern: those with an overlap below Threshold.
	Threshold  float64

	// Alpha is the load to pass to [dam.Memory], (p/2)(K − 1)/binom(N − 1, p − 1).
	// For the exponential memory it is (ln K)/N, and for a Potential K/N.
	Alpha float64

	Record Record // Its columns are m and q.
}

func (r Result) record() Record { return r.Record }

// Solve runs the samples. A network past the package's limits is refused at once, with an error
// that wraps [assocmem.ErrTooLarge].
func (r Recall) Solve(ctx context.Context) (Result, error) {
	s, err := r.newStudy(ctx)
	if err != nil {
		return Result{}, err
	}
	return s.solve(ctx, r.Workers, r.Progress)
}

// Merge returns, bit for bit, what Solve would, from the results of problems that differ from r in
// First and Samples. They may come in any order. If one belongs to another problem, or a sample is
// missing, occurs twice or holds a value that no run can yield, the error wraps [assocmem.ErrInput].
func (r Recall) Merge(parts ...Result) (Result, error) {
	s, err := r.newStudy(context.Background())
	if err != nil {
		return Result{}, err
	}
	return s.merge(parts)
}

// recallSampler is a validated [Recall].
type recallSampler struct {
	Recall
	networks  ensemble
	flipCount int
}

func (r Recall) newStudy(ctx context.Context) (study[Result], error) {
	err := cmp.Or(validateRun(r.T, r.Sweeps), input.Range("Corruption", r.Corruption, 0, 1), input.Range("Threshold", r.Threshold, 0, 1))
	if err != nil {
		return study[Result]{}, err
	}
	r.Sweeps = cmp.Or(r.Sweeps, defaultSweeps)
	model := Model{P: r.P, Indices: r.Indices, Lambda: r.Lambda, Rule: r.Rule, Potential: r.Potential}
	networks, err := newEnsemble(ctx, model, r.N, r.K, r.Network, r.T, float64(r.Sweeps))
	if err != nil {
		return study[Result]{}, err
	}
	s := recallSampler{r, networks, int(math.Round(r.Corruption * float64(networks.n)))}
	name := fmt.Sprintf("Recall %s T:%v Flipped:%d Replicas:%t Sweeps:%d Seed:%d", networks.name, r.T, s.flipCount, r.Replicas, r.Sweeps, r.Seed)
	return study[Result]{s, name, r.Seed, r.First, r.Samples, 2, networks.bytesPerWorker}.resolve()
}

func (s recallSampler) runSample(ctx context.Context, row []float64, sample stream.Key, scratch *signs.Matrix) error {
	net, mu, err := s.networks.draw(ctx, sample, scratch)
	if err != nil {
		return err
	}
	means, err := run{net, s.T, s.Sweeps, s.Replicas}.measure(ctx, mu, s.flipCount, sample)
	row[0], row[1] = means.m, means.q
	return err
}

func (s recallSampler) validateRow(row []float64) error {
	count := chain.CountMeasuredSweeps(s.Sweeps)
	var replicaOverlaps valueSet
	if s.Replicas {
		replicaOverlaps = newMeanSet(float64(s.networks.n) * float64(count))
	}
	return cmp.Or(s.networks.newOverlapSet(count).validate("the overlap m", row[0]), replicaOverlaps.validate("the replica overlap q", row[1]))
}

func (s recallSampler) summarize(record Record) (Result, error) {
	result := Result{Alpha: s.networks.alpha, Threshold: s.Threshold, Record: record}
	switch {
	case s.Threshold == 0 && s.Network != nil: // The theory is for random patterns.
		result.Threshold = defaultThreshold
	case s.Threshold == 0:
		result.Threshold = s.networks.model.computeThreshold(s.T)
	}
	result.Lost = record.computeFractionBelow(0, result.Threshold)
	result.M, result.StdErr = record.computeMean(selectColumn(0))
	result.Q, result.QStdErr = record.computeMean(selectColumn(1))
	return result, nil
}

// computeThreshold returns the default of [Recall.Threshold]. The theory fails only for a model
// that it does not cover, which can still be simulated.
func (m Model) computeThreshold(t float64) float64 {
	if m.P == 0 {
		return defaultThreshold
	}
	loads, err := dam.Boundaries{P: m.P, T: t, Indices: m.Indices, Rule: m.Rule}.Solve()
	if err != nil || loads.Retrieval == 0 {
		return defaultThreshold
	}
	last, err := dam.Memory{P: m.P, Alpha: loads.Retrieval * (1 - spinodalOffset), T: t, Indices: m.Indices, Rule: m.Rule}.Solve()
	if err != nil {
		return defaultThreshold
	}
	if m.P == 2 {
		last.M *= pairwiseThresholdFactor
	}
	return max(math.Floor(100*last.M), 1) / 100
}
