package sim

import (
	"context"

	"github.com/assocmem/assocmem/dam"
)

// Tempering samples networks in equilibrium, the glass phase included, by parallel tempering. It
// measures the distribution of the overlap of two independent replicas of one network,
//
//	P(q) = E ⟨δ(q − σ¹·σ²/N)⟩,
//
// where ⟨…⟩ is the Boltzmann mean and E the mean over samples. Each sample runs two ladders of
// replicas from random states, and measures over the second half of the sweeps.
// The fields that choose the networks are those of [Recall].
//
// The result is tested for equilibrium in two ways. Replicas must make round trips between the lowest
// and the highest temperature, ten for each sample. And at each temperature, a ladder's overlap with
// its own state Sweeps/16 earlier must have the same first two moments as that of the two ladders;
// before equilibrium it is larger. No test can detect a state that no replica has found.
type Tempering struct {
	P         int
	N, K      int
	Indices   dam.Indices
	Lambda    float64 // With λN ≤ 300.
	Rule      dam.Rule
	Potential Potential
	Network   *Network

	// Temperatures holds two or more ascending, positive values. The highest must lie in the ergodic
	// phase. Geometric spacing with a ratio near 1 + 1/√N is a good start; see [Equilibrium.SwapRate].
	Temperatures []float64

	Sweeps  int // Of each replica, rounded up to a multiple of 32; 0 means 4096.
	Samples int // 0 means 32.
	First   int // The index of the first sample, to run part of a study; see [Tempering.Merge].
	Seed    uint64

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) `json:"-"` // If not nil, is called with the number of completed samples.
}

// TemperingResult is the answer to a [Tempering].
type TemperingResult struct {
	States     []Equilibrium // For each of Temperatures.
	RoundTrips float64       // The mean number in the measured half of a sample.
	Alpha      float64       // The load, as in [Result].

	// Record has the number of round trips in its first column. For each temperature there follow E/N,
	// the swap rate, the mean and mean square over blocks of the two correlations, and P(q).
	Record Record
}

// Equilibrium holds the means at one temperature. Standard errors come from the variance between
// samples, and are 0 for a single one. It satisfies gonum/plot's XYer, as the density of q.
type Equilibrium struct {
	T                    float64
	P, PStdErr           []float64 // P[j] is the probability of q = 2j/N − 1, for j from 0 to N.
	Q2, Q2StdErr         float64   // The mean of q².
	Energy, EnergyStdErr float64   // The mean of E/N.

	// SwapRate is the acceptance rate of swaps with the next temperature, and 0 for the last.
	// Below about 0.2, add temperatures between the two.
	SwapRate float64

	// Correlation is the larger excess, in the means of q and of q², of a ladder's overlap with its own
	// earlier state over that of the two ladders. In equilibrium it is 0 within its statistical error.
	Correlation float64
}

// Len returns N + 1.
func (e Equilibrium) Len() int { return len(e.P) }

// XY returns overlap number j and its probability density.
func (e Equilibrium) XY(j int) (q, density float64) {
	halfN := float64(len(e.P)-1) / 2
	return float64(j)/halfN - 1, e.P[j] * halfN
}

func (r TemperingResult) record() Record { return r.Record }

// Solve runs the samples. If they fail a test of equilibrium, the error wraps
// [assocmem.ErrNotConverged], and the result is still complete: it shows which temperatures failed,
// and can be merged.
func (t Tempering) Solve(ctx context.Context) (TemperingResult, error) {
	s, err := t.newStudy(ctx)
	if err != nil {
		return TemperingResult{}, err
	}
	return s.solve(ctx, t.Workers, t.Progress)
}

// Merge joins the results of parts of the study, as [Recall.Merge] does, and tests them as Solve does.
func (t Tempering) Merge(parts ...TemperingResult) (TemperingResult, error) {
	s, err := t.newStudy(context.Background())
	if err != nil {
		return TemperingResult{}, err
	}
	return s.merge(parts)
}
