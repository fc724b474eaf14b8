package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

const (
	defaultTemperingSweeps = 4096
	maxTemperatures        = 1024

	// blockCount is the number of blocks in the measured half of a run.
	blockCount = 16

	// falseAlarmRate is the probability that a study in equilibrium fails a test of its overlaps.
	falseAlarmRate = 1e-4

	// negligibleCorrelation is the correlation between blocks that is accepted even if it is significant.
	negligibleCorrelation = 0.01

	// minRoundTripsPerSample is the mean number of round trips that the measured half must contain.
	minRoundTripsPerSample = 10
)

// The columns of one temperature in a record.
const (
	energyColumn       = 0
	swapRateColumn     = 1
	correlationColumns = 2 // The means for q and q², and then their mean squares.
	histogramColumns   = 6
)

// temperingSampler is a validated [Tempering].
type temperingSampler struct {
	Tempering
	networks    ensemble
	blockLength int // In sweeps.
}

func (t Tempering) newStudy(ctx context.Context) (study[TemperingResult], error) {
	count := len(t.Temperatures)
	err := cmp.Or(input.OptionalCount("Sweeps", t.Sweeps, maxSweeps), input.Count("the number of Temperatures", count, 2, maxTemperatures), input.FiniteVector("Temperatures", t.Temperatures))
	if err == nil && (t.Temperatures[0] <= 0 || !isStrictlyAscending(t.Temperatures)) {
		err = input.Errorf("Temperatures is %v, expected ascending, positive values", t.Temperatures)
	}
	if err != nil {
		return study[TemperingResult]{}, err
	}
	s := &temperingSampler{Tempering: t, blockLength: (cmp.Or(t.Sweeps, defaultTemperingSweeps)-1)/(2*blockCount) + 1}
	s.Sweeps = 2 * blockCount * s.blockLength
	model := Model{P: t.P, Indices: t.Indices, Lambda: t.Lambda, Rule: t.Rule, Potential: t.Potential}
	s.networks, err = newEnsemble(ctx, model, t.N, t.K, t.Network, t.Temperatures[0], 2*float64(count)*float64(s.Sweeps))
	if err != nil {
		return study[TemperingResult]{}, err
	}
	n := s.networks.n
	pairBytes := estimateChainBytes(n, s.networks.k)
	if s.networks.model.P == 2 { // Each chain may hold a copy of the patterns.
		pairBytes = 2 * estimateBytes(n, s.networks.k)
	}
	size := s.networks.bytesPerWorker + int64(count)*pairBytes
	switch {
	case !s.networks.hasFiniteEnergy():
		return study[TemperingResult]{}, input.TooLargef("Lambda·N is %v, expected at most %d, so that the energy does not overflow", s.networks.model.Lambda*float64(n), maxExponent)
	case size-s.networks.bytesPerWorker > maxBytes:
		return study[TemperingResult]{}, input.TooLargef("the replicas at %d temperatures take over 4 GiB, expected fewer Temperatures or a smaller network", count)
	}
	name := fmt.Sprintf("Tempering %s Temperatures:%v Sweeps:%d Seed:%d", s.networks.name, t.Temperatures, s.Sweeps, t.Seed)
	return study[TemperingResult]{s, name, t.Seed, t.First, t.Samples, s.findColumn(count), size}.resolve()
}

// findColumn returns the first column of temperature i.
func (s *temperingSampler) findColumn(i int) int { return 1 + i*(histogramColumns+s.networks.n+1) }

func (s *temperingSampler) selectColumns(row []float64, i int) []float64 {
	return row[s.findColumn(i):s.findColumn(i+1)]
}

// newLadder starts a replica from a random state at each temperature.
func (s *temperingSampler) newLadder(ctx context.Context, net *Network, mu int, key stream.Key) (*chain.Ladder, error) {
	replicas, random := make([]chain.Replica, len(s.Temperatures)), key.NewRand()
	for i, t := range s.Temperatures {
		spins := net.patterns.Pattern(mu)
		if net.model.hasFixedActivity() {
			random.Shuffle(len(spins), func(a, b int) { spins[a], spins[b] = spins[b], spins[a] })
		} else {
			for j := range spins {
				spins[j] = int8(2*random.IntN(2) - 1)
			}
		}
		c, err := net.newChain(ctx, spins, schedule{t, s.Sweeps, asynchronous}, key.Child(i))
		if err != nil {
			return nil, err
		}
		replicas[i] = chain.Replica{Chain: c, Spins: spins}
	}
	return chain.NewLadder(replicas, s.Temperatures, key.Child(len(replicas))), nil
}

func (s *temperingSampler) runSample(ctx context.Context, row []float64, sample stream.Key, scratch *signs.Matrix) error {
	net, mu, err := s.networks.draw(ctx, sample, scratch)
	if err != nil {
		return err
	}
	var ladders [2]*chain.Ladder
	for i := range ladders {
		ladders[i], err = s.newLadder(ctx, net, mu, sample.Child(noiseStream+i))
		if err != nil {
			return err
		}
	}
	// The states at the ends of the last three blocks, the oldest first.
	var snapshots [3][2][][]int8
	for block := range 2 * blockCount {
		if block == blockCount {
			ladders[0].RoundTripCount, ladders[1].RoundTripCount = 0, 0
		}
		correlations := make([][2]float64, len(s.Temperatures))
		for range s.blockLength {
			if err := cmp.Or(ladders[0].Sweep(ctx), ladders[1].Sweep(ctx)); err != nil {
				return err
			}
			if block >= blockCount {
				s.accumulate(row, correlations, ladders, snapshots[0])
			}
		}
		for i, pair := range correlations {
			for moment, sum := range pair {
				columns, mean := s.selectColumns(row, i)[correlationColumns+moment:], sum/float64(s.blockLength)
				columns[0], columns[2] = columns[0]+mean/blockCount, columns[2]+mean*mean/blockCount
			}
		}
		snapshots = [3][2][][]int8{snapshots[1], snapshots[2], {ladders[0].CopyStates(), ladders[1].CopyStates()}}
	}
	row[0] = float64(ladders[0].RoundTripCount + ladders[1].RoundTripCount)
	for i := range s.Temperatures {
		columns := s.selectColumns(row, i)
		for j := range columns {
			if j < correlationColumns || j >= histogramColumns {
				columns[j] /= float64(s.Sweeps / 2)
			}
		}
	}
	return nil
}

// accumulate adds the measurements of one sweep to the row, and to the correlations of its block.
func (s *temperingSampler) accumulate(row []float64, correlations [][2]float64, ladders [2]*chain.Ladder, earlier [2][][]int8) {
	n := s.networks.n
	for i := range s.Temperatures {
		columns, product := s.selectColumns(row, i), signs.Dot(ladders[0].Replicas[i].Spins, ladders[1].Replicas[i].Spins)
		columns[histogramColumns+(product+n)/2]++
		for l, ladder := range ladders {
			columns[energyColumn] += ladder.Energies[i] / float64(2*n)
			columns[swapRateColumn] += ladder.SwapRates[i] / 2
			q, self := float64(product)/float64(n), float64(signs.Dot(ladder.Replicas[i].Spins, earlier[l][i]))/float64(n)
			correlations[i][0] += (self - q) / 2
			correlations[i][1] += (self*self - q*q) / 2
		}
	}
}

func (s *temperingSampler) validateRow(row []float64) error {
	err := valueSet{0, float64(s.Sweeps), 1}.validate("the number of round trips", row[0])
	for i := range s.Temperatures {
		columns := s.selectColumns(row, i)
		err = cmp.Or(err, energySet.validate("an energy", columns[energyColumn]),
			valueSet{0, 1, 0}.validate("a swap rate", columns[swapRateColumn]),
			valueSet{-2, 2, 0}.validate("a correlation", columns[correlationColumns:][:2]...),
			valueSet{0, 4, 0}.validate("a squared correlation", columns[correlationColumns+2:histogramColumns]...),
			valueSet{0, 1, 2 / float64(s.Sweeps)}.validate("a probability", columns[histogramColumns:]...),
			valueSet{1 - stepTolerance, 1 + stepTolerance, 0}.validate("the total probability", floats.SumCompensated(columns[histogramColumns:])))
	}
	return err
}

func (s *temperingSampler) summarize(record Record) (TemperingResult, error) {
	result := TemperingResult{States: make([]Equilibrium, len(s.Temperatures)), Alpha: s.networks.alpha, Record: record}
	result.RoundTrips, _ = record.computeMean(selectColumn(0))
	var failure error
	if result.RoundTrips < minRoundTripsPerSample {
		failure = fmt.Errorf("sim: a sample makes %.3g round trips between the temperatures, expected at least %d; raise Sweeps, or add Temperatures where SwapRate is low: %w",
			result.RoundTrips, minRoundTripsPerSample, assocmem.ErrNotConverged)
	}
	for i := range result.States {
		var isCorrelated bool
		result.States[i], isCorrelated = s.summarizeTemperature(record, i)
		if isCorrelated && failure == nil {
			failure = fmt.Errorf("sim: at T = %v a replica keeps the correlation %.2g with its state %d sweeps earlier, expected 0; raise Sweeps or the highest temperature: %w",
				s.Temperatures[i], result.States[i].Correlation, 2*s.blockLength, assocmem.ErrNotConverged)
		}
	}
	return result, failure
}

// summarizeTemperature also applies a one-sided t-test to the correlations in all blocks.
func (s *temperingSampler) summarizeTemperature(record Record, i int) (state Equilibrium, isCorrelated bool) {
	first, n := s.findColumn(i), s.networks.n
	means, stdErrs := record.computeColumnMeans(first, histogramColumns+n+1)
	correlations := means[correlationColumns:histogramColumns]
	state = Equilibrium{
		T: s.Temperatures[i], P: means[histogramColumns:], PStdErr: stdErrs[histogramColumns:],
		Energy: means[energyColumn], EnergyStdErr: stdErrs[energyColumn], SwapRate: means[swapRateColumn],
		Correlation: max(correlations[0], correlations[1]),
	}
	state.Q2, state.Q2StdErr = record.computeMean(func(row []float64) (sum float64) {
		for j, probability := range row[first+histogramColumns:][:n+1] {
			q := float64(2*j-n) / float64(n)
			sum += probability * q * q
		}
		return sum
	})
	degreesOfFreedom := float64(blockCount*len(record.Values) - 1)
	quantile := computeStudentQuantile(falseAlarmRate/float64(2*len(s.Temperatures)), degreesOfFreedom)
	for moment, mean := range correlations[:2] {
		stdErr := math.Sqrt(max(correlations[2+moment]-mean*mean, 0) / degreesOfFreedom)
		isCorrelated = isCorrelated || mean > max(quantile*stdErr, negligibleCorrelation)
	}
	return state, isCorrelated
}
