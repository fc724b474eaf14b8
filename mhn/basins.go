package mhn

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Basins measures the basins of attraction, as the fraction of noisy patterns
//
//	x = ξ_μ + z/√β,   μ uniform,   z ~ N(0, I),
//
// that the map takes to each attractor.
type Basins struct {
	Network *Network
	Beta    float64 // Inverse temperature, β > 0.
	Samples int     // 0 means 2000; at most 1e8.
	Seed    uint64

	OmitWeights bool // Leaves W nil in each fixed point; see [Quench].

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts samples.
}

// A Basin is an attractor with its volume.
type Basin struct {
	FixedPoint
	Share  float64 // The fraction of the samples.
	StdErr float64 // The binomial standard error of Share.
}

// Solve returns the basins that some sample converged in, the largest first.
func (b Basins) Solve(ctx context.Context) ([]Basin, error) {
	n, sampleCount := b.Network, cmp.Or(b.Samples, 2000)
	if err := cmp.Or(n.check(), checkNoise(b.Beta), input.OptionalCount("Samples", sampleCount, 1e8)); err != nil {
		return nil, err
	}
	varying := n.set.VaryingColumns()
	job := landscapeJob{Network: n, betas: []float64{b.Beta}, startCount: sampleCount, omitWeights: b.OmitWeights, workers: b.Workers, progress: b.Progress}
	job.start = func(i int) distance.Point {
		random := rand.New(rand.NewPCG(b.Seed, uint64(i)))
		p := distance.Point{Base: n.set.Row(random.IntN(n.set.Count)), Offset: n.set.NewVector()}
		for _, j := range varying {
			p.Offset[j] = random.NormFloat64() / math.Sqrt(b.Beta)
		}
		return p
	}
	landscapes, err := job.solve(ctx)
	if err != nil {
		return nil, err
	}
	var basins []Basin
	for i, count := range landscapes[0].Counts() {
		fraction := float64(count) / float64(sampleCount)
		basins = append(basins, Basin{landscapes[0].Points[i], fraction, math.Sqrt(fraction * (1 - fraction) / float64(sampleCount))})
	}
	slices.SortStableFunc(basins, func(a, b Basin) int { return cmp.Compare(b.Share, a.Share) })
	return basins, nil
}
