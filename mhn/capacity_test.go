package mhn_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/mhn"
)

func ExampleCapacity() {
	for _, ensemble := range []mhn.Ensemble{mhn.Gaussian, mhn.Spherical} {
		loads, err := mhn.Capacity{Beta: 1, Ensemble: ensemble}.Solve()
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Printf("%v: a typical pattern up to α = %.7f, all up to %.7f\n", ensemble, loads.Typical, loads.All)
	}
	// Output:
	// gaussian: a typical pattern up to α = 0.5000000, all up to 0.1732868
	// spherical: a typical pattern up to α = 0.6225719, all up to 0.6225719
}

func computeLoads(t testingT, beta float64, ensemble mhn.Ensemble) mhn.Loads {
	t.Helper()
	return check.Must(mhn.Capacity{Beta: beta, Ensemble: ensemble}.Solve())
}

func TestUnionBoundSaturates(t *testing.T) {
	if below, above := computeLoads(t, 0.70090, mhn.Gaussian), computeLoads(t, 0.70092, mhn.Gaussian); below.All >= math.Ln2/4 || above.All != math.Ln2/4 {
		t.Errorf("around β = 0.70091 the bound is %v and %v", below.All, above.All)
	}
}

// The thresholds are found again from the rate functions alone, by search on grids.
func TestCapacityFromTheRateFunctions(t *testing.T) {
	// findThreshold returns the minimum α at which the others outweigh a pattern with |ξ|² = ρN.
	findThreshold := func(beta, rho float64, rate func(overlap float64) float64) float64 {
		minAlpha := math.Inf(1)
		for overlap := 0.0; overlap < 0.9999*rho; overlap += rho / 2000 {
			minAlpha = min(minAlpha, rate(overlap)+beta*(rho-overlap))
		}
		return min(minAlpha, rate(rho))
	}
	for _, beta := range []float64{0.05, 0.3, 0.65, 0.8, 1, 3} {
		normal := func(rho float64) func(float64) float64 { return func(e float64) float64 { return e * e / (2 * rho) } }
		actual := computeLoads(t, beta, mhn.Gaussian)
		check.Close(t, "Gaussian α₁", actual.Typical, findThreshold(beta, 1, normal(1)), 1e-6)
		check.Close(t, "spherical α₁", computeLoads(t, beta, mhn.Spherical).Typical,
			findThreshold(beta, 1, func(e float64) float64 { return -math.Log1p(-e*e) / 2 }), 1e-5)

		// The minimum α at which the expected number of failures among patterns of some length is 1.
		bound := math.Inf(1)
		for rho := 0.2; rho < 1.2; rho += 1e-3 {
			rarity := (rho - 1 - math.Log(rho)) / 2
			bound = min(bound, max(rarity, findThreshold(beta, rho, normal(rho))), (rarity+normal(rho)(rho))/2)
		}
		check.Relative(t, "union bound", actual.All, bound, 3e-3)
	}
}

// On the sphere retrieval ends sharply: within a factor of 1.5 in K of the finite-N estimate.
func TestRealNetworksFailAtTheCapacity(t *testing.T) {
	const beta, cues = 0.2, 10
	for _, n := range []int{40, 64} {
		logK := 0.0
		for w := 0.5; w < 1; w += 1e-3 {
			logK = max(logK, float64(n)*computeLoads(t, beta*w, mhn.Spherical).Typical+math.Log(1/w-1))
		}
		for factor, expected := range map[float64]bool{1 / 1.5: true, 1.5: false} {
			k := int(factor * math.Exp(logK))
			stored := drawGaussian(rand.New(rand.NewPCG(1, uint64(k))), k, n)
			for mu := range k {
				row := stored.RawRowView(mu)
				floats.Scale(math.Sqrt(float64(n))/floats.Norm(row, 2), row)
			}
			l := check.Must(mhn.Retrieval{Network: newNetwork(t, stored, mhn.Dot), Beta: beta, Queries: stored.Slice(0, cues, 0, n)}.Solve(t.Context()))
			for mu, end := range l.Ends {
				if w := l.Points[end].W[mu]; w > 0.5 != expected {
					t.Errorf("N = %d, K = %d: pattern %d keeps the weight %v", n, k, mu, w)
				}
			}
		}
	}
}

func TestCapacityOverFullDomain(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		beta := rapid.OneOf(rapid.Float64Range(0, 3), rapid.SampledFrom([]float64{0, 5e-324, 1e-300, 1e-20, 1e12, math.MaxFloat64})).Draw(t, "β")
		normal, sphere := computeLoads(t, beta, mhn.Gaussian), computeLoads(t, beta, mhn.Spherical)
		const rounding = 1 + 1e-15
		if !(0 <= normal.All && normal.All <= normal.Typical && normal.Typical <= rounding*sphere.Typical && sphere.All <= rounding*beta) {
			t.Errorf("β = %v gives %+v and %+v", beta, normal, sphere)
		}
		switch {
		case beta > 1e11:
			check.Relative(t, "spherical α₁", sphere.Typical, (1+math.Log(beta))/2, 1e-12)
		case beta < 1e-9:
			check.Relative(t, "union bound", normal.All, beta*(1-2*math.Sqrt(beta)), 1e-8)
		case beta < 0.7:
			rho := check.Must(roots.Find(func(rho float64) float64 { return rho - 1 - math.Log(rho) - 2*rho*normal.Typical }, 0.1, 1))
			check.Relative(t, "union bound", normal.All, rho*normal.Typical, 1e-13)
		}
	})
	for _, c := range []mhn.Capacity{{Beta: -1}, {Beta: math.NaN()}, {Beta: math.Inf(1)}, {Ensemble: 2}} {
		if _, err := c.Solve(); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%+v: error %v", c, err)
		}
	}
}

func BenchmarkCapacity(b *testing.B) {
	for b.Loop() {
		computeLoads(b, 0.5, mhn.Gaussian)
	}
}
