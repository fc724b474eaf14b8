// Dynamics draws the overlap m(t) from a cue under synchronous updates: the theory for N → ∞ as
// lines, and simulations of finite networks as points.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
)

const maxCues = 6

var (
	cues        = demo.List("cues", []float64{0.15, 0.25, 0.55, 0.8}, "overlaps of the cues with the pattern")
	temperature = flag.Float64("t", 0.1, "temperature")
	steps       = flag.Int("steps", 12, "synchronous updates")
	samples     = flag.Int("samples", 24, "networks for each cue")
	seed        = flag.Uint64("seed", 1, "seed of the patterns and the noise")
)

// A memory is the model of one panel.
type memory struct {
	name       string
	p, n       int
	alpha      float64
	isSequence bool
}

var memories = []memory{
	{"Hopfield", 2, 8000, 0.1, false},
	{"dense", 3, 600, 0.2, false},
	{"sequence", 2, 4000, 0.2, true},
}

func main() {
	demo.Main("Draw the overlap m(t) from a cue: theory as lines, simulation as points.", run)
}

func run(ctx context.Context, out demo.Output) error {
	if len(*cues) > maxCues {
		return fmt.Errorf("-cues has %d overlaps, expected at most %d", len(*cues), maxCues)
	}
	table := demo.NewTable("memory", "cue", "t", "theory", "theory_stderr", "simulation", "simulation_stderr")
	figure, progress := chart.Figure{Columns: len(memories)}, demo.Progress("cues")
	for i, m := range memories {
		panel := chart.NewPanel(fmt.Sprintf("%s, p = %d, α = %v, T = %v", m.name, m.p, m.alpha, *temperature), "step t", "overlap m")
		for j, cue := range *cues {
			theory, simulation, err := m.solve(ctx, cue)
			if err != nil {
				return fmt.Errorf("%s memory, cue %v: %w", m.name, cue, err)
			}
			for t := range theory.M {
				table.Add(m.name, cue, t, theory.M[t], theory.StdErr[t], simulation.M[t], simulation.StdErr[t])
			}
			var theoryLabel, simulationLabel string
			if j == 0 {
				theoryLabel, simulationLabel = "theory, N → ∞", fmt.Sprintf("simulation, N = %d", m.n)
			}
			panel.Line(theoryLabel, theory, chart.Color(j), chart.Solid)
			panel.ErrorBars(simulationLabel, simulation, simulation.StdErr, chart.Color(j))
			progress(i*len(*cues)+j+1, len(memories)*len(*cues))
		}
		panel.Y.Min, panel.Y.Max = min(panel.Y.Min, 0), 1
		panel.Legend.Top, panel.Legend.Left, panel.Legend.YOffs = true, false, -45
		figure.Panels = append(figure.Panels, panel)
	}
	return errors.Join(out.CSV("dynamics", table), out.Figure("dynamics", figure))
}

// solve simulates the memory, and solves the theory at the load and the cue that the simulation has.
func (m memory) solve(ctx context.Context, cue float64) (theory dam.Trajectory, simulation sim.Trajectory, err error) {
	k, err := dam.Network{P: m.p, N: m.n, Finite: true}.Patterns(m.alpha)
	if err != nil {
		return theory, simulation, err
	}
	simulation, err = sim.Dynamics{
		P: m.p, N: m.n, K: int(math.Round(k)), T: *temperature, CueOverlap: cue, Steps: *steps,
		Synchronous: true, Sequence: m.isSequence, Samples: *samples, Seed: *seed,
	}.Solve(ctx)
	if err != nil {
		return theory, simulation, err
	}
	theory, err = dam.Dynamics{
		P: m.p, Alpha: simulation.Alpha, T: *temperature, CueOverlap: simulation.M[0], Steps: *steps,
		Sequence: m.isSequence, Seed: *seed,
	}.Solve(ctx)
	return theory, simulation, err
}
