package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

const defaultSteps = 20

// Dynamics records the overlap m(t) and the energy after each step from a cue, and averages them over
// samples. A step is a sweep of heat-bath updates, in the order of the neurons or all at once:
//
//	P(σ_i → −σ_i) = 1/(1 + exp(ΔE_i/T)).
//
// With Synchronous or Sequence it is the finite network that [dam.Dynamics] describes as N → ∞.
// The fields that choose the networks are those of [Recall].
type Dynamics struct {
	P         int
	N, K      int
	T         float64 // Temperature, T ≥ 0.
	Indices   dam.Indices
	Lambda    float64
	Rule      dam.Rule
	Potential Potential
	Network   *Network

	// CueOverlap is m(0), from −1 to 1. Each sample flips the nearest number of randomly chosen neurons.
	CueOverlap float64

	// Cue, if not nil, is the first state of every sample instead. It needs Network, and m is then
	// the overlap with the pattern whose index is Pattern.
	Cue     []float64
	Pattern int

	Steps       int  // 0 means 20.
	Synchronous bool // Whether to update all neurons at once.

	// Sequence couples each pattern to the next, cyclically, and implies Synchronous. The field on a
	// neuron has ξ_{μ+1} in place of ξ_μ, and m(t) is the overlap with the t-th pattern after the cue's.
	// It takes no Rule.
	Sequence bool

	Samples int // 0 means 32.
	First   int // The index of the first sample, to run part of a study; see [Dynamics.Merge].
	Seed    uint64

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) `json:"-"` // If not nil, is called with the number of completed samples.
}

// Trajectory is the answer to a [Dynamics]. Its slices have an entry for each step, and index 0 is the
// cue. Standard errors are 0 for a single sample. It satisfies gonum/plot's XYer, as m against t.
type Trajectory struct {
	M, StdErr []float64 // The mean overlap, as in [Recall], and its standard error.

	// Energy is the mean of E/N. It is nil for a sequence memory, which has no energy, and for an
	// exponential one with λN > 300, where it overflows.
	Energy, EnergyStdErr []float64

	Alpha  float64 // The load, as in [Result].
	Record Record  // Its columns are m at each step, and then any E/N at each step.
}

// Len returns the number of recorded states.
func (t Trajectory) Len() int { return len(t.M) }

// XY returns i and m(i).
func (t Trajectory) XY(i int) (x, y float64) { return float64(i), t.M[i] }

func (t Trajectory) record() Record { return t.Record }

// Solve runs the samples.
func (d Dynamics) Solve(ctx context.Context) (Trajectory, error) {
	s, err := d.newStudy(ctx)
	if err != nil {
		return Trajectory{}, err
	}
	return s.solve(ctx, d.Workers, d.Progress)
}

// Merge joins the results of parts of the study, as [Recall.Merge] does.
func (d Dynamics) Merge(parts ...Trajectory) (Trajectory, error) {
	s, err := d.newStudy(context.Background())
	if err != nil {
		return Trajectory{}, err
	}
	return s.merge(parts)
}

// dynamicsSampler is a validated [Dynamics].
type dynamicsSampler struct {
	Dynamics
	networks  ensemble
	mode      updateMode
	cue       []int8
	flipCount int
}

func (d Dynamics) newStudy(ctx context.Context) (study[Trajectory], error) {
	err := cmp.Or(input.AtLeast("T", d.T, 0), input.Range("CueOverlap", d.CueOverlap, -1, 1), input.OptionalCount("Steps", d.Steps, maxMeasurements/2-1))
	if err != nil {
		return study[Trajectory]{}, err
	}
	d.Steps = cmp.Or(d.Steps, defaultSteps)
	s := &dynamicsSampler{Dynamics: d}
	switch {
	case d.Sequence:
		s.mode = sequenceMode
	case d.Synchronous:
		s.mode = synchronous
	}
	s.networks, err = newEnsemble(ctx, Model{P: d.P, Indices: d.Indices, Lambda: d.Lambda, Rule: d.Rule, Potential: d.Potential}, d.N, d.K, d.Network, d.T, float64(d.Steps))
	if err != nil {
		return study[Trajectory]{}, err
	}
	start, err := s.resolveCue()
	if err := cmp.Or(err, s.networks.model.validateMode(s.mode)); err != nil {
		return study[Trajectory]{}, err
	}
	columnCount := d.Steps + 1
	if !d.Sequence && s.networks.hasFiniteEnergy() {
		columnCount *= 2
	}
	name := fmt.Sprintf("Dynamics %s T:%v %s Steps:%d Synchronous:%t Sequence:%t Seed:%d",
		s.networks.name, d.T, start, d.Steps, s.mode != asynchronous, d.Sequence, d.Seed)
	return study[Trajectory]{s, name, d.Seed, d.First, d.Samples, columnCount, s.networks.bytesPerWorker}.resolve()
}

// resolveCue sets cue or flipCount, and returns the text that identifies it.
func (s *dynamicsSampler) resolveCue() (text string, err error) {
	switch {
	case s.Cue == nil && s.Pattern != 0:
		return "", input.Errorf("Pattern is %d, expected 0 without a Cue", s.Pattern)
	case s.Cue == nil:
		fraction := (1 - s.CueOverlap) / 2
		if b := s.networks.model.activity().Mean; s.networks.model.hasFixedActivity() {
			fraction *= 1 - b*b // Exchanges favour the minority, which weighs more in the overlap.
		}
		s.flipCount = int(math.Round(fraction * float64(s.networks.n)))
		return fmt.Sprintf("Flipped:%d", s.flipCount), nil
	case s.Network == nil || s.CueOverlap != 0:
		return "", input.Errorf("Cue is set, expected a Network and CueOverlap = 0")
	case s.Pattern < 0 || s.Pattern >= s.networks.k:
		return "", input.Errorf("Pattern is %d, expected an index from 0 to %d", s.Pattern, s.networks.k-1)
	}
	s.cue, err = s.Network.convertState(s.Cue)
	return fmt.Sprintf("Cue:%.10g Pattern:%d", stream.ComputeChecksum(s.Cue), s.Pattern), err
}

func (s *dynamicsSampler) runSample(ctx context.Context, row []float64, sample stream.Key, scratch *signs.Matrix) error {
	net, mu, err := s.networks.draw(ctx, sample, scratch)
	if err != nil {
		return err
	}
	spins := slices.Clone(s.cue)
	if spins != nil {
		mu = s.Pattern
	} else {
		spins, err = net.newCue(ctx, mu, s.flipCount, sample)
	}
	if err != nil {
		return err
	}
	c, err := net.newChain(ctx, spins, schedule{s.T, s.Steps, s.mode}, sample.Child(noiseStream))
	if err != nil {
		return err
	}
	overlaps, energies, readout := row[:s.Steps+1], row[s.Steps+1:], net.newReadout(mu)
	for t := range overlaps {
		if t > 0 {
			if err := c.Sweep(ctx); err != nil {
				return err
			}
		}
		if s.Sequence {
			readout = net.newReadout((mu + t) % s.networks.k)
		}
		overlaps[t] = readout.normalize(readout.project(spins), 1)
		if len(energies) > 0 {
			energies[t] = c.Energy() / float64(len(spins))
		}
	}
	return nil
}

func (s *dynamicsSampler) validateRow(row []float64) error {
	return cmp.Or(s.networks.newOverlapSet(1).validate("an overlap", row[:s.Steps+1]...), energySet.validate("an energy", row[s.Steps+1:]...))
}

func (s *dynamicsSampler) summarize(record Record) (Trajectory, error) {
	t, count := Trajectory{Alpha: s.networks.alpha, Record: record}, s.Steps+1
	t.M, t.StdErr = record.computeColumnMeans(0, count)
	if len(record.Values[0]) > count {
		t.Energy, t.EnergyStdErr = record.computeColumnMeans(count, count)
	}
	return t, nil
}
