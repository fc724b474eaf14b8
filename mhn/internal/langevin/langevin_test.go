package langevin

import (
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// At Theta = 1/β the distribution is a mixture of Gaussians of variance 1/β around the patterns.
func TestSamplerDrawsTheMixtureForAnyWorkers(t *testing.T) {
	const chainCount, sampleCount = 30, 100
	set := distance.NewSet(2, 1, func(i int, row []float64) { row[0] = float64(i) })
	var samples [2]*mat.Dense
	for i := range samples {
		samples[i] = mat.NewDense(chainCount*sampleCount, 1, nil)
		sampler := Sampler{
			Set: set, Beta: 2, Theta: 0.5, ChainCount: chainCount, SampleCount: sampleCount, Interval: 3, Seed: 1,
			Workers: 1 + 2*i, Progress: parallel.NewCounter(chainCount*sampleCount, nil),
		}
		weights, acceptance, err := sampler.Sample(t.Context(), samples[i])
		if err != nil || acceptance < 0.9 || acceptance > 1+1e-9 {
			t.Fatalf("acceptance %v, error %v", acceptance, err)
		}
		mean, variance := stat.MeanVariance(samples[i].RawMatrix().Data, nil)
		check.Close(t, "mean", mean, 0.5, 0.07)
		check.Close(t, "variance", variance, 0.75, 0.07)
		check.Close(t, "weight", weights[0], 0.5, 0.03)
	}
	if !mat.Equal(samples[0], samples[1]) {
		t.Error("the samples depend on Workers")
	}
}
