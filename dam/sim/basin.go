package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

// minRecalledFraction is the fraction of the overlap without corruption that a recalled cue attains.
const minRecalledFraction = 0.95

// Basin measures the radius of the basins of attraction of a network. Each sample selects a pattern
// and an order of the neurons at random, and bisects for the number d of them that can be flipped
// in the cue. The radius is the mean of
//
//	d/N = (1 − m_cue)/2,
//
// so 0 is no basin, and ½ is recall from any positive overlap. A cue is recalled if the state ends no nearer to
// another pattern, and its overlap over the second half of the sweeps is at least 95% of that of a
// run from the pattern itself. If that run's is below ½, the pattern is lost and d is 0.
type Basin struct {
	Network *Network
	T       float64 // Temperature, T ≥ 0.

	Samples int // 0 means 32.
	First   int // The index of the first sample, to run part of a study; see [Basin.Merge].
	Sweeps  int // For each cue tried; 0 means 100.
	Seed    uint64

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // If not nil, is called with the number of completed samples.
}

// Reach is the answer to a [Basin].
type Reach struct {
	Radius, StdErr float64 // The mean of d/N, and its standard error in this network: 0 for a single sample.
	Lost           float64 // The fraction of samples whose pattern is lost even without corruption.
	Record         Record  // Its columns are d/N and the overlap without corruption.
}

func (r Reach) record() Record { return r.Record }

// Solve runs the samples.
func (b Basin) Solve(ctx context.Context) (Reach, error) {
	s, err := b.newStudy(ctx)
	if err != nil {
		return Reach{}, err
	}
	return s.solve(ctx, b.Workers, b.Progress)
}

// Merge joins the results of parts of the study, as [Recall.Merge] does. They must come from
// networks with the same patterns.
func (b Basin) Merge(parts ...Reach) (Reach, error) {
	s, err := b.newStudy(context.Background())
	if err != nil {
		return Reach{}, err
	}
	return s.merge(parts)
}

// basinSampler is a validated [Basin].
type basinSampler struct {
	Basin
	networks ensemble
}

func (b Basin) newStudy(ctx context.Context) (study[Reach], error) {
	if err := cmp.Or(b.Network.validate(), validateRun(b.T, b.Sweeps)); err != nil {
		return study[Reach]{}, err
	}
	b.Sweeps = cmp.Or(b.Sweeps, defaultSweeps)
	networks, err := newEnsemble(ctx, Model{}, 0, 0, b.Network, b.T, float64(b.Sweeps)*math.Log2(bisectionResolution))
	if err != nil {
		return study[Reach]{}, err
	}
	name := fmt.Sprintf("Basin %s T:%v Sweeps:%d Seed:%d", networks.name, b.T, b.Sweeps, b.Seed)
	return study[Reach]{basinSampler{b, networks}, name, b.Seed, b.First, b.Samples, 2, networks.bytesPerWorker}.resolve()
}

func (s basinSampler) runSample(ctx context.Context, row []float64, sample stream.Key, _ *signs.Matrix) error {
	net, mu, err := s.networks.draw(ctx, sample, nil)
	if err != nil {
		return err
	}
	run := run{net: net, t: s.T, sweepCount: s.Sweeps}
	uncorrupted, err := run.measure(ctx, mu, 0, sample)
	row[1] = uncorrupted.m
	if err != nil || uncorrupted.m < defaultThreshold {
		return err
	}
	pattern := net.patterns.Pattern(mu)
	d, err := bisectCount(0, min(s.networks.n/2, net.countMaxFlips(mu))+1, func(flipCount int) (bool, error) {
		means, err := run.measure(ctx, mu, flipCount, sample)
		if err != nil || means.m < minRecalledFraction*uncorrupted.m {
			return false, err
		}
		if slices.Equal(means.spins, pattern) { // No other pattern can be nearer.
			return true, nil
		}
		nearest, sums, err := net.findNearest(ctx, means.spins)
		return sums[mu] == sums[nearest], err
	})
	row[0] = float64(d) / float64(s.networks.n)
	return err
}

func (s basinSampler) validateRow(row []float64) error {
	overlaps, radii := s.networks.newOverlapSet(chain.CountMeasuredSweeps(s.Sweeps)), valueSet{0, 0.5, 1 / float64(s.networks.n)}
	if row[1] < defaultThreshold {
		radii.max = 0
	}
	return cmp.Or(overlaps.validate("the overlap without corruption", row[1]), radii.validate("the radius", row[0]))
}

func (basinSampler) summarize(record Record) (Reach, error) {
	r := Reach{Lost: record.computeFractionBelow(1, defaultThreshold), Record: record}
	r.Radius, r.StdErr = record.computeMean(selectColumn(0))
	return r, nil
}
