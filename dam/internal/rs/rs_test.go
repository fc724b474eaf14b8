package rs

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/assocmem/assocmem/dam/internal/rtransform"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

func TestFieldMomentsAreContinuousWhereTheExpansionStarts(t *testing.T) {
	for _, a := range []float64{0, 0.7, 3} {
		below, above := AverageField(a, 1, 1./sommerfeldStd), AverageField(a, 1, math.Nextafter(1./sommerfeldStd, 1))
		for name, pair := range map[string][2]float64{
			"M": {below.M, above.M}, "Q": {below.Q, above.Q}, "Response": {below.Response, above.Response}, "Quartic": {below.Quartic, above.Quartic},
			"Entropy": {below.Entropy, above.Entropy}, "MByV": {below.MByV, above.MByV}, "ResponseByV": {below.ResponseByV, above.ResponseByV},
		} {
			check.Close(t, name, pair[0], pair[1], 1e-11)
		}
	}
}

func TestGradientsMatchDifferences(t *testing.T) {
	dreaming := func(alpha float64) (func(float64) KernelTerms, error) {
		return func(c float64) KernelTerms { return KernelTerms(rtransform.Dreaming(2, alpha, c)) }, nil
	}
	biased := []Class{{Weight: 0.8, Entry: 0.5}, {Weight: 0.2, Entry: -2}}
	for p, theory := range map[int]Theory{
		2: {Classes: biased, Kernel: dreaming, NoisePerLoad: 0.5, Noise: 0.1, Mean: 0.6, Stiffness: 3},
		4: {Classes: biased, NoisePerLoad: 2},
	} {
		r := check.Must(NewModel(check.Must(NewHebb(p, false)), theory)).Retrieval.(*rule)
		linearize := func(x r3.Vec) (l linearization) {
			if err := r.linearize(&l, x, 0.3, false); err != nil {
				t.Fatal(err)
			}
			return l
		}
		const step = 1e-6
		x := r3.Vec{X: 0.1, Y: 0.8, Z: 0.2}
		for _, direction := range []r3.Vec{{X: 1}, {Y: 1}, {Z: 1}} {
			above, below := linearize(r3.Add(x, r3.Scale(step, direction))), linearize(r3.Sub(x, r3.Scale(step, direction)))
			for i, gradient := range linearize(x).gradients {
				check.Close(t, fmt.Sprint(p, i, direction), r3.Dot(gradient, direction), (above.residuals[i]-below.residuals[i])/(2*step), 1e-6)
			}
		}
	}
}

func TestFindPositiveInterval(t *testing.T) {
	for _, c := range []struct {
		f          func(x float64) float64
		start, end float64
	}{
		{func(float64) float64 { return -1 }, math.Inf(1), 0},
		{func(x float64) float64 { return x - 1e6 }, 1e12, 0},
		{func(x float64) float64 { return 10 - x }, 0, 100},
		{func(x float64) float64 { return (x - 0.43) * (0.44 - x) }, 0.43 * 0.43, 0.44 * 0.44}, // Between two samples.
	} {
		start, end, err := findPositiveInterval(true, maxEndRoot, roots.NoError(c.f))
		if err != nil {
			t.Fatal(err)
		}
		check.Close(t, "start", start, c.start, 1e-12)
		check.Close(t, "end", end, c.end, 1e-12)
	}
}
