package sim_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/internal/check"
)

// The expected values are those of the single-site process as N → ∞, from an independent program.
func TestSynchronousDynamicsMatchesTheTheory(t *testing.T) {
	skipIfSlow(t)
	for _, c := range []struct {
		sim.Dynamics
		alpha, expected float64
	}{
		{sim.Dynamics{P: 2, N: 4000, CueOverlap: 0.6, Steps: 3}, 0.2, 0.78142},
		{sim.Dynamics{P: 2, N: 4000, T: 0.3, CueOverlap: 0.4, Steps: 8}, 0.06, 0.9882},
		{sim.Dynamics{P: 3, N: 400, T: 0.3, CueOverlap: 0.8, Steps: 3}, 0.3, 0.9168},
		{sim.Dynamics{P: 2, N: 2000, CueOverlap: 0.6, Steps: 20, Sequence: true}, 0.2, 0.9663},
		{sim.Dynamics{P: 3, N: 200, T: 0.2, CueOverlap: 0.7, Steps: 3, Sequence: true}, 0.25, 0.8806},
	} {
		c.K, c.Synchronous, c.Samples = countPatterns(c.P, c.N, c.alpha), true, 12
		trajectory := check.Must(c.Solve(t.Context()))
		check.Close(t, "m(0)", trajectory.M[0], c.CueOverlap, 1e-15)
		check.Close(t, trajectory.Record.Study, trajectory.M[c.Steps], c.expected, 3.5*trajectory.StdErr[c.Steps]+finiteSizeOffset/float64(c.N))
	}
}

func TestSequenceMemoryFollowsItsDefinition(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, k, p := rapid.IntRange(4, 40).Draw(t, "n"), drawOneOf(t, "k", 1, 2, 5, 63, 64, 65, 128, 129), drawOneOf(t, "p", 2, 3)
		net := check.Must(sim.Random(n, k, sim.Model{P: p}, rapid.Uint64().Draw(t, "seed")))
		state := check.Must(sim.Corrupt(net.Pattern(k-1), 0.2, 0))
		trajectory := check.Must(sim.Dynamics{Network: net, Cue: state, Pattern: k - 1, Steps: 4, Sequence: true, Samples: 1}.Solve(t.Context()))
		for step, m := range trajectory.M {
			check.Close(t, "m", m, floats.Dot(state, net.Pattern((k-1+step)%k))/float64(n), 0)
			fields := make([]float64, n)
			for mu := range k {
				pattern, next := net.Pattern(mu), net.Pattern((mu+1)%k)
				for i := range fields {
					r := floats.Dot(pattern, state) - pattern[i]*state[i]
					fields[i] += next[i] * []float64{r, r*r - float64(n-1)}[p-2]
				}
			}
			for i, field := range fields {
				if field*state[i] < 0 {
					state[i] = -state[i]
				}
			}
		}
	})
}

func TestDescentLowersTheEnergyToThatOfTheAttractor(t *testing.T) {
	for _, m := range []sim.Model{{P: 2}, {P: 4}, {P: 5}, {Lambda: 0.1}, {P: 3, Rule: dam.Clipped{}}, {P: 3, Rule: dam.Examples{Quality: 0.8, Count: 4}}, {P: 2, Rule: dam.Biased{Mean: 0.5, Stiffness: 2}}} {
		const n, steps = 50, 30
		net := check.Must(sim.Random(n, 15, m, 1))
		cue := check.Must(sim.Corrupt(net.Pattern(0), 0.3, 0))
		energies := check.Must(sim.Dynamics{Network: net, Cue: cue, Steps: steps, Samples: 1}.Solve(t.Context())).Energy
		attractor := check.Must(sim.Relaxation{Network: net, Cue: cue}.Solve(t.Context())).State
		check.Close(t, "the first energy", energies[0], check.Must(net.Energy(cue))/n, 1e-12)
		check.Close(t, "the last energy", energies[steps], check.Must(net.Energy(attractor))/n, 1e-12)
		slices.Reverse(energies)
		if !slices.IsSorted(energies) {
			t.Errorf("%+v: the reversed energies are %v, expected them to ascend", m, energies)
		}
	}
}

func TestOverflowingEnergyIsOmitted(t *testing.T) {
	trajectory := check.Must(sim.Dynamics{Lambda: 10, N: 100, K: 50, CueOverlap: 0.6, Steps: 1, Samples: 2}.Solve(t.Context()))
	if trajectory.Energy != nil || trajectory.M[1] != 1 {
		t.Errorf("m is %v and the energy %v, expected recall and no energy", trajectory.M, trajectory.Energy)
	}
}
