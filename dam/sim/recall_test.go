package sim_test

import (
	"fmt"
	"math"
	"math/bits"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/kernel"
)

func skipIfSlow(t *testing.T) {
	if testing.Short() || kernel.Name() == "portable" {
		t.Skip("takes too long without the vector kernels")
	}
}

// checkWithinErrors fails the test if actual is more than 3.5 standard errors from expected.
func checkWithinErrors(t *testing.T, what string, actual, expected, stdErr float64) {
	t.Helper()
	t.Logf("%s = %.5f ± %.5f, against %.5f", what, actual, stdErr, expected)
	check.Close(t, what, actual, expected, 3.5*stdErr)
}

// computeLevelEnergies returns a pattern's energy by the number of neurons that disagree with it.
func computeLevelEnergies(m sim.Model, n int) []float64 {
	energies := make([]float64, n+1)
	for errorCount := range energies {
		switch s := float64(n - 2*errorCount); {
		case m.Lambda > 0:
			energies[errorCount] = -math.Exp(m.Lambda * s)
		case m.Indices == dam.Repeated:
			energies[errorCount] = -float64(n) / 2 * math.Pow(s/float64(n), float64(m.P))
		default:
			var sum, subsets float64
			for subset := range uint(1) << n {
				if bits.OnesCount(subset) == m.P {
					sum, subsets = sum+float64(1-bits.OnesCount(subset&(1<<errorCount-1))%2*2), subsets+1
				}
			}
			energies[errorCount] = -float64(n) / 2 * sum / subsets
		}
	}
	return energies
}

// encodeBits has a bit set for each entry that is −1.
func encodeBits(state []float64) (word uint) {
	for i, x := range state {
		if x < 0 {
			word |= 1 << i
		}
	}
	return word
}

var enumerated = []struct {
	sim.Model
	n, k int
	t    float64
}{
	{sim.Model{P: 2}, 20, 4, 1},
	{sim.Model{P: 3}, 16, 20, 1},
	{sim.Model{P: 3, Indices: dam.Repeated}, 13, 9, 1},
	{sim.Model{P: 4}, 14, 40, 1},
	{sim.Model{P: 4, Indices: dam.Repeated}, 12, 7, 1},
	{sim.Model{P: 5}, 11, 12, 1},
	{sim.Model{P: 6, Indices: dam.Repeated}, 10, 5, 0.9},
	{sim.Model{Lambda: 0.2}, 12, 6, 2.5},
}

func TestHeatBathSamplesTheBoltzmannMeasure(t *testing.T) {
	for _, c := range enumerated {
		net, levels := check.Must(sim.Random(c.n, c.k, c.Model, 1)), computeLevelEnergies(c.Model, c.n)
		patterns := make([]uint, c.k)
		for mu := range patterns {
			patterns[mu] = encodeBits(net.Pattern(mu))
		}
		energy := func(state uint) (e float64) {
			for _, pattern := range patterns {
				e += levels[bits.OnesCount(state^pattern)]
			}
			return e
		}
		var z, expected float64
		for state := range uint(1) << c.n {
			e := energy(state)
			z, expected = z+math.Exp(-e/c.t), expected+e*math.Exp(-e/c.t)
		}
		energies := make([]float64, 1500)
		state := net.Pattern(0)
		for i := range energies {
			state = check.Must(sim.Relaxation{Network: net, Cue: state, T: c.t, Sweeps: 40, Seed: uint64(i)}.Solve(t.Context())).Thermal
			energies[i] = check.Must(net.Energy(state))
			check.Close(t, "Energy", energies[i], energy(encodeBits(state)), 1e-13)
		}
		mean, std := stat.MeanStdDev(energies, nil)
		checkWithinErrors(t, fmt.Sprint(c, ": ⟨E⟩"), mean, expected/z, stat.StdErr(std, float64(len(energies))))
	}
}

// With two patterns the disorder can be enumerated too: only the number of neurons at which they differ matters.
func TestRecallMatchesEnumeration(t *testing.T) {
	const n, temperature = 10, 0.9
	for _, m := range []sim.Model{{P: 3}, {P: 3, Indices: dam.Repeated}, {P: 5}, {Lambda: 0.15}} {
		levels := computeLevelEnergies(m, n)
		var expectedM, expectedQ float64
		for second := range uint(1) << n {
			var z float64
			var spins [n]float64
			for state := range uint(1) << n {
				weight := math.Exp(-(levels[bits.OnesCount(state)] + levels[bits.OnesCount(state^second)]) / temperature)
				z += weight
				for i := range spins {
					spins[i] += weight * (1 - 2*float64(state>>i&1))
				}
			}
			for _, s := range spins {
				expectedM, expectedQ = expectedM+s/z/(n<<n), expectedQ+s*s/z/z/(n<<n)
			}
		}
		r := check.Must(sim.Recall{P: m.P, Indices: m.Indices, Lambda: m.Lambda, N: n, K: 2, T: temperature, Replicas: true, Samples: 300, Sweeps: 600}.Solve(t.Context()))
		checkWithinErrors(t, fmt.Sprint(m, ": m"), r.M, expectedM, r.StdErr)
		checkWithinErrors(t, fmt.Sprint(m, ": q"), r.Q, expectedQ, r.QStdErr)
	}
}

func countPatterns(p, n int, alpha float64) int {
	return int(math.Round(check.Must(dam.Network{P: p, N: n, Finite: true}.Patterns(alpha))))
}

// The reference values of 1 − m come from an independent heat-bath program.
func TestRecallMatchesReferenceRuns(t *testing.T) {
	skipIfSlow(t)
	for _, c := range []struct {
		p, n                  int
		indices               dam.Indices
		alpha, errors, stdErr float64
	}{
		{3, 512, dam.Distinct, 0.18, 0.0224, 0.0007},
		{4, 160, dam.Distinct, 0.20, 0.0076, 0.0005},
		{3, 512, dam.Repeated, 0.12, 0.0231, 0.0007},
		{4, 160, dam.Repeated, 0.08, 0.0077, 0.0004},
	} {
		r := check.Must(sim.Recall{P: c.p, N: c.n, K: countPatterns(c.p, c.n, c.alpha), T: 0.4, Indices: c.indices, Samples: 24_000 / c.n, Sweeps: 24}.Solve(t.Context()))
		checkWithinErrors(t, fmt.Sprint(c, ": 1 − m"), 1-r.M, c.errors, math.Hypot(r.StdErr, c.stdErr))
		theory := check.Must(dam.Memory{P: c.p, Alpha: r.Alpha, T: 0.4, Indices: c.indices}.Solve())
		checkWithinErrors(t, "against the theory", 1-r.M, 1-theory.M, r.StdErr)
	}
}

func TestTheoryHoldsAsNGrows(t *testing.T) {
	skipIfSlow(t)
	for _, c := range []struct {
		p, small, large int
		alpha, t        float64
	}{{2, 64, 8192, 0.04, 0.5}, {3, 32, 700, 0.2, 0.45}} {
		run := func(n int) (sim.Result, dam.State) {
			r := check.Must(sim.Recall{P: c.p, N: n, K: countPatterns(c.p, n, c.alpha), T: c.t, Replicas: true, Samples: 16 + 8000/n, Sweeps: 30}.Solve(t.Context()))
			return r, check.Must(dam.Memory{P: c.p, Alpha: r.Alpha, T: c.t}.Solve())
		}
		if r, theory := run(c.small); theory.M-r.M < 3*r.StdErr {
			t.Errorf("at N = %d, m = %v ± %v, expected it short of %v", c.small, r.M, r.StdErr, theory.M)
		}
		r, theory := run(c.large)
		checkWithinErrors(t, fmt.Sprint(c, ": m"), r.M, theory.M, r.StdErr)
		checkWithinErrors(t, fmt.Sprint(c, ": q"), r.Q, theory.Q, r.QStdErr)
		check.Close(t, "Lost", r.Lost, 0, 0)
	}
}

func TestAnOverloadedNetworkLosesItsPattern(t *testing.T) {
	r := check.Must(sim.Recall{P: 3, N: 128, K: countPatterns(3, 128, 1), T: 0.6, Samples: 4, Sweeps: 40}.Solve(t.Context()))
	check.Close(t, "Lost", r.Lost, 1, 0)
}

func BenchmarkRecall(b *testing.B) {
	for _, r := range []sim.Recall{
		{P: 2, N: 8192, K: 820, T: 0.2},
		{P: 3, N: 512, K: 15_600, T: 0.4},
		{P: 4, N: 160, K: 65_700, T: 0.4},
		{P: 2, N: 2000, K: 600, T: 0.8},
		{P: 3, N: 256, K: 13_000, T: 0.8},
		{P: 4, N: 80, K: 24_000, T: 0.8},
		{P: 2, N: 500, K: 25, T: 0.5},
		{P: 2, N: 2000, K: 64, T: 1.5},
		{P: 5, N: 48, K: 7000, T: 0.4},
		{Lambda: 0.5, N: 40, K: 20_000, T: 1},
	} {
		b.Run(fmt.Sprintf("p=%d,N=%d,T=%v", r.P, r.N, r.T), func(b *testing.B) {
			r.Samples, r.Workers = 8, 1
			benchmark(b, r.Solve)
		})
	}
}
