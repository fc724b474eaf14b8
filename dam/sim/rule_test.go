package sim_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/internal/check"
)

// finiteSizeOffset times 1/N is the difference from the theory that the tests allow beside the statistical error.
const finiteSizeOffset = 4

// The expected values are those of the replica-symmetric theory, from an independent program.
var ruleReferences = []struct {
	rule                dam.Rule
	p, n                int
	alpha, t, m, energy float64
}{
	{dam.Dreaming{Time: 1}, 2, 600, 0.17, 0.35, 0.9644, -0.4184},
	{dam.Dreaming{Time: 10}, 2, 400, 0.6, 0.14, 0.9923, -0.2265},
	{dam.PseudoInverse{}, 2, 600, 0.2, 0.38, 0.9575, -0.3684},
	{dam.Spectral{Filter: func(c float64) float64 { return 1 / math.Sqrt(c) }}, 2, 600, 0.15, 0.35, 0.9732, -0.4368},
	{dam.Biased{Mean: 0.3}, 2, 4000, 0.02, 0.35, 0.967, -0.432},
	{dam.Biased{Mean: 0.6, FixedActivity: true}, 2, 600, 0.05, 0.45, 0.929, -0.288},
	{dam.Biased{Mean: 0.6, Stiffness: 5}, 2, 2000, 0.03, 0.35, 0.958, 0},
	{dam.Examples{Quality: 0.6, Count: 9}, 2, 3000, 0.015, 0.4, 0.843, -0.386},
	{dam.Examples{Quality: 0.8, Count: 7, Unsupervised: true}, 2, 1500, 0.03, 0.4, 0.912, -0.431},
	{dam.Diluted{Fraction: 0.3}, 2, 1000, 0.025, 0.4, 0.9553, -0.474},
	{dam.Noisy{Variance: 0.1}, 2, 1000, 0.025, 0.4, 0.930, -0.4700},
	{dam.Clipped{}, 2, 1001, 0.04, 0.4, 0.9619, -0.4755},
	{dam.Diluted{Fraction: 0.5}, 3, 120, 0.08, 0.4, 0.983, -0.491},
	{dam.Clipped{}, 3, 120, 0.1, 0.4, 0.9836, -0.492},
}

func TestRulesMatchTheTheory(t *testing.T) {
	skipIfSlow(t)
	for _, c := range ruleReferences {
		const steps = 12
		d := sim.Dynamics{P: c.p, N: c.n, K: countPatterns(c.p, c.n, c.alpha), T: c.t, Rule: c.rule, CueOverlap: 1, Steps: steps, Samples: 8}
		trajectory, offset := check.Must(d.Solve(t.Context())), finiteSizeOffset/float64(c.n)
		check.Close(t, fmt.Sprintf("m of %#v", c.rule), trajectory.M[steps], c.m, 3.5*trajectory.StdErr[steps]+offset)
		if c.energy != 0 {
			check.Close(t, fmt.Sprintf("e of %#v", c.rule), trajectory.Energy[steps], c.energy, 3.5*trajectory.EnergyStdErr[steps]+offset)
		}
	}
}

// Each of these has Hopfield's energy, so the same noise must give the same trajectory, ties included.
func TestEquivalentModelsGiveTheSameSamples(t *testing.T) {
	const n, k = 70, 12
	hebb := check.Must(sim.Random(n, k, sim.Model{P: 2}, 1))
	patterns, couplings := mat.NewDense(k, n, nil), new(mat.Dense)
	for mu := range k {
		patterns.SetRow(mu, hebb.Pattern(mu))
	}
	couplings.Mul(patterns.T(), patterns)
	couplings.Scale(1.0/(n-1), couplings)
	networks := []*sim.Network{check.Must(sim.FromCouplings(couplings, patterns))}
	for _, m := range []sim.Model{
		{P: 2, Rule: dam.Dreaming{}},
		{P: 2, Rule: dam.Spectral{Filter: func(float64) float64 { return 1 }}},
		{P: 2, Rule: dam.Biased{}},
		{P: 2, Rule: dam.Examples{Quality: 1, Count: 3, Unsupervised: true}},
		{P: 2, Rule: dam.Diluted{Fraction: 1}},
		{Potential: sim.PotentialFunc(func(m float64) float64 { return -(n*m*m - 1) / (2 * (n - 1)) })},
	} {
		networks = append(networks, check.Must(sim.New(patterns, m)))
	}
	for _, d := range []sim.Dynamics{{}, {Synchronous: true}, {T: 0.6}, {T: 0.6, Synchronous: true}, {T: 0.9, Steps: 200}} {
		d.Network, d.CueOverlap, d.Samples = hebb, 0.4, 4
		expected := check.Must(d.Solve(t.Context()))
		for _, d.Network = range networks {
			actual := check.Must(d.Solve(t.Context()))
			if !slices.Equal(actual.M, expected.M) || !floats.EqualApprox(actual.Energy, expected.Energy, 1e-12) {
				t.Errorf("%s differs from the Hebb rule", actual.Record.Study)
			}
			check.Close(t, "Energy", check.Must(d.Network.Energy(hebb.Pattern(0))), check.Must(hebb.Energy(hebb.Pattern(0))), 1e-12)
		}
	}
}

func TestFixedActivityDescendsToALocalMinimum(t *testing.T) {
	for seed := range uint64(10) {
		net := check.Must(sim.Random(30, 8, sim.Model{P: 2, Rule: dam.Biased{Mean: 0.4, FixedActivity: true}}, seed))
		cue := check.Must(sim.Corrupt(net.Pattern(0), 0.3, seed))
		state := check.Must(sim.Relaxation{Network: net, Cue: cue, T: float64(seed % 2), Sweeps: 3}.Solve(t.Context())).State
		check.Close(t, "the activity", floats.Sum(state), floats.Sum(cue), 0)
		minimum := check.Must(net.Energy(state))
		for _, pair := range combin.Combinations(len(state), 2) {
			exchanged := slices.Clone(state)
			exchanged[pair[0]], exchanged[pair[1]] = state[pair[1]], state[pair[0]]
			if energy := check.Must(net.Energy(exchanged)); energy < minimum-1e-9 {
				t.Fatalf("exchanging %v lowers the energy from %v to %v", pair, minimum, energy)
			}
		}
	}
}

// newCorrelatedPatterns returns copies of one pattern with a fifth of their entries flipped.
func newCorrelatedPatterns(k, n int) *mat.Dense {
	patterns := mat.NewDense(k, n, nil)
	for mu := range k {
		patterns.SetRow(mu, check.Must(sim.Corrupt(slices.Repeat([]float64{1}, n), 0.2, uint64(mu))))
	}
	return patterns
}

func TestPseudoInverseStoresCorrelatedPatterns(t *testing.T) {
	patterns := newCorrelatedPatterns(70, 60)
	capacity := sim.Capacity{P: 2, Ns: []int{60}, Patterns: patterns, Samples: 4}
	if alpha := check.Must(capacity.Solve(t.Context())).Alpha; alpha > 0.1 {
		t.Errorf("the Hebb rule has the capacity %v, expected below 0.1", alpha)
	}
	capacity.Rule = dam.PseudoInverse{}
	check.Close(t, "the capacity", check.Must(capacity.Solve(t.Context())).Alpha, 1, 0.04)

	net := check.Must(sim.New(patterns.Slice(0, 10, 0, 60), sim.Model{P: 2, Rule: dam.PseudoInverse{}}))
	check.Close(t, "m", check.Must(sim.Recall{Network: net, Corruption: 0.03}.Solve(t.Context())).M, 1, 0)
	if radius := check.Must(sim.Basin{Network: net, Samples: 8}.Solve(t.Context())).Radius; radius < 0.1 {
		t.Errorf("the radius is %v, expected over 0.1", radius)
	}
}

func TestStudiesWithRulesMergeExactly(t *testing.T) {
	for _, rule := range []dam.Rule{dam.Biased{Mean: 0.5, FixedActivity: true}, dam.Spectral{Filter: math.Sqrt}, dam.Noisy{Variance: 0.1}} {
		d := sim.Dynamics{P: 2, N: 40, K: 4, T: 0.4, Rule: rule, CueOverlap: 0.7, Steps: 5, Samples: 9}
		checkMerge(t, func(seed uint64, first, samples, workers int) (sim.Trajectory, error) {
			part := d
			part.Seed, part.First, part.Samples, part.Workers = seed, first, samples, workers
			return part.Solve(t.Context())
		}, d.Merge)
	}
	solveBasin := func(m sim.Model) sim.Reach {
		return check.Must(sim.Basin{Network: check.Must(sim.Random(20, 1, m, 0)), Samples: 1}.Solve(t.Context()))
	}
	studies := map[string]bool{}
	for i, m := range []sim.Model{
		{P: 2}, {P: 2, Rule: dam.Clipped{}}, {P: 2, Rule: dam.Diluted{Fraction: 0.5}}, {P: 2, Rule: dam.Diluted{Fraction: 0.5}, RuleSeed: 1},
		{Potential: sim.PotentialFunc(math.Cos)}, {Potential: sim.PotentialFunc(math.Sin)},
	} {
		studies[solveBasin(m).Record.Study] = true
		if len(studies) != i+1 {
			t.Errorf("%+v has the record of another model", m)
		}
	}
}

func TestInvalidModelsAreRefused(t *testing.T) {
	ctx, net := t.Context(), check.Must(sim.Random(10, 3, sim.Model{P: 2}, 0))
	fixed := dam.Biased{Mean: 0.8, FixedActivity: true}
	for i, c := range []struct {
		err, expected error
		message       string
	}{
		{extractError(sim.Recall{P: 2, N: 10, K: 2, Rule: dam.Diluted{}}.Solve(ctx)), assocmem.ErrInput, "Fraction"},
		{extractError(sim.Recall{P: 3, N: 10, K: 2, Rule: dam.Dreaming{}}.Solve(ctx)), assocmem.ErrInput, "P = 2"},
		{extractError(sim.Recall{P: 2, N: 10, K: 2, Rule: dam.Biased{Mean: 1}}.Solve(ctx)), assocmem.ErrInput, "Mean"},
		{extractError(sim.Recall{P: 3, N: 10, K: 2, Indices: dam.Repeated, Rule: dam.Clipped{}}.Solve(ctx)), assocmem.ErrInput, "Distinct"},
		{extractError(sim.Recall{Lambda: 1, N: 10, K: 2, Rule: dam.Clipped{}}.Solve(ctx)), assocmem.ErrInput, "Rule"},
		{extractError(sim.Recall{P: 4, N: 1000, K: 2, Rule: dam.Clipped{}}.Solve(ctx)), assocmem.ErrTooLarge, "GiB"},
		{extractError(sim.Recall{P: 2, N: 100, K: 2, Rule: fixed, Corruption: 0.5}.Solve(ctx)), assocmem.ErrInput, "fixed activity"},
		{extractError(sim.Recall{P: 2, Network: net}.Solve(ctx)), assocmem.ErrInput, "zero"},
		{extractError(sim.Recall{N: 10, K: 2, Potential: sim.PotentialFunc(math.Log)}.Solve(ctx)), assocmem.ErrInput, "NaN at the overlap -1"},
		{extractError(sim.Recall{N: 10, K: 2, Potential: sim.PotentialFunc(nil)}.Solve(ctx)), assocmem.ErrInput, "nil"},
		{extractError(sim.Recall{P: 2, N: 10, K: 2, Rule: (*dam.Clipped)(nil)}.Solve(ctx)), assocmem.ErrInput, "nil"},
		{extractError(sim.Recall{P: 2, N: 10, K: 2, Rule: dam.Biased{Stiffness: 1e300}}.Solve(ctx)), assocmem.ErrInput, "Stiffness"},
		{extractError(sim.FromCouplings(mat.NewSymDense(2, []float64{0, 1e-320, 1e-320, 0}), nil)), assocmem.ErrInput, "largest entry"},
		{extractError(sim.Dynamics{P: 2, N: 10, K: 2, Rule: fixed, Synchronous: true}.Solve(ctx)), assocmem.ErrInput, "activity"},
		{extractError(sim.Dynamics{P: 2, N: 10, K: 2, Rule: dam.Clipped{}, Sequence: true}.Solve(ctx)), assocmem.ErrInput, "Sequence"},
		{extractError(sim.Dynamics{Network: net, Cue: net.Pattern(0), Pattern: 3}.Solve(ctx)), assocmem.ErrInput, "Pattern is 3"},
		{extractError(sim.Dynamics{Network: net, CueOverlap: 1.5}.Solve(ctx)), assocmem.ErrInput, "CueOverlap"},
		{extractError(sim.Tempering{Network: net, Temperatures: []float64{1, 1}}.Solve(ctx)), assocmem.ErrInput, "ascending"},
		{extractError(sim.Tempering{Lambda: 40, N: 10, K: 2, Temperatures: []float64{1, 2}}.Solve(ctx)), assocmem.ErrTooLarge, "overflow"},
		{extractError(sim.Capacity{P: 2, Ns: []int{70}, Patterns: newCorrelatedPatterns(2, 60)}.Solve(ctx)), assocmem.ErrInput, "60 entries"},
		{extractError(sim.Capacity{P: 2, Ns: []int{60}, Patterns: newCorrelatedPatterns(2, 60)}.Solve(ctx)), assocmem.ErrNoSolution, "all 2 Patterns"},
		{extractError(sim.FromCouplings(mat.NewDense(2, 2, []float64{0, 1, 2, 0}), nil)), assocmem.ErrInput, "symmetric"},
		{extractError(sim.FromCouplings(mat.NewDense(2, 3, nil), nil)), assocmem.ErrInput, "expected 3"},
		{extractError(sim.FromCouplings(mat.NewDense(2, 2, nil), newCorrelatedPatterns(1, 3))), assocmem.ErrInput, "a pattern has 3"},
	} {
		if !errors.Is(c.err, c.expected) || !strings.Contains(c.err.Error(), c.message) {
			t.Errorf("case %d: %v, expected %v with %q", i, c.err, c.expected, c.message)
		}
	}
}
