// Rules draws the phase diagram of each learning rule, and compares its overlap with simulations at
// loads that run through the capacity.
//
//	go run ./examples/rules [-T 0.2] [-N 1000] [-samples 8]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/examples/internal/phaseplot"
)

var (
	temperature = flag.Float64("T", 0.2, "`temperature` of the simulations")
	neuronCount = flag.Int("N", 1000, "`number` of neurons")
	sampleCount = flag.Int("samples", 8, "`number` of networks at each load")
	seed        = flag.Uint64("seed", 1, "`seed` of the simulations")
)

var rules = []struct {
	name string
	dam.Rule
}{
	{"dreaming, t = 1", dam.Dreaming{Time: 1}},
	{"pseudo-inverse", dam.PseudoInverse{}},
	{"bias 0.3, free activity", dam.Biased{Mean: 0.3}},
	{"bias 0.6, fixed activity", dam.Biased{Mean: 0.6, FixedActivity: true}},
	{"supervised, r = 0.6, M = 9", dam.Examples{Quality: 0.6, Count: 9}},
	{"unsupervised, r = 0.8, M = 7", dam.Examples{Quality: 0.8, Count: 7, Unsupervised: true}},
	{"diluted, c = 0.3", dam.Diluted{Fraction: 0.3}},
	{"clipped", dam.Clipped{}},
}

const (
	rulesPerRow = 4
	gridSize    = 200
	maxT        = 1.5

	// The simulated loads are this many, up to this multiple of the capacity.
	loadCount, maxLoadRatio = 9, 1.8
)

func main() {
	demo.Main("Draws the phase diagrams of the learning rules, with simulations through their capacities.", run)
}

func run(ctx context.Context, out demo.Output) error {
	summary := demo.NewTable("rule", "capacity at T = 0", fmt.Sprint("at T = ", *temperature))
	points := demo.NewTable("rule", "alpha", "m_simulated", "stderr", "lost")
	progress := demo.Progress("rules")
	var diagrams, overlaps []*chart.Panel
	for i, rule := range rules {
		loads, err := dam.Boundaries{P: 2, T: *temperature, Rule: rule}.Solve()
		if err == nil && loads.Retrieval == 0 {
			err = fmt.Errorf("-T is %v, expected a temperature at which the rule %q retrieves", *temperature, rule.name)
		}
		if err != nil {
			return err
		}
		curves, diagram, err := solveDiagram(ctx, rule, maxLoadRatio*loads.Retrieval)
		if err != nil {
			return err
		}
		theory, err := solveOverlaps(rule, loads.Retrieval)
		if err != nil {
			return err
		}
		results, err := simulate(ctx, rule, loads.Retrieval)
		if err != nil {
			return err
		}
		summary.Add(rule.name, curves.Retrieval.Alphas[0], loads.Retrieval)
		var simulated dam.Curve
		for _, r := range results {
			points.Add(rule.name, r.Alpha, r.M, r.StdErr, r.Lost)
			simulated.Alphas, simulated.Ts = append(simulated.Alphas, r.Alpha), append(simulated.Ts, *temperature)
		}
		panel := phaseplot.NewPanel(rule.name, diagram, curves, simulated)
		markLoads(panel, results)
		diagrams, overlaps = append(diagrams, panel), append(overlaps, drawOverlaps(theory, results, panel.X.Max))
		progress(i+1, len(rules))
	}
	figure := chart.Figure{Columns: rulesPerRow, Width: 3, Height: 2.5, Legend: phaseplot.NewLegend()}
	figure.Legend.Markers("simulation retrieves", plotter.XYs{}, retrievedShape)
	figure.Legend.Markers("simulation does not", plotter.XYs{}, lostShape)
	figure.Legend.Line("m, theory", plotter.XYs{}, chart.Color(0), chart.Solid)
	figure.Legend.Points(fmt.Sprint("m, simulation of N = ", *neuronCount), plotter.XYs{}, chart.Color(1))
	for first := 0; first < len(rules); first += rulesPerRow { // Each row of diagrams has its overlaps below it.
		figure.Panels = slices.Concat(figure.Panels, diagrams[first:first+rulesPerRow], overlaps[first:first+rulesPerRow])
	}
	return errors.Join(summary.Print(), out.CSV("rules", points), out.Figure("rules", figure))
}

// solveDiagram covers retrieval, and at least the loads up to maxAlpha.
func solveDiagram(ctx context.Context, rule dam.Rule, maxAlpha float64) (dam.Curves, dam.Diagram, error) {
	zeroT, err := dam.Boundaries{P: 2, Rule: rule}.Solve()
	if err != nil {
		return dam.Curves{}, dam.Diagram{}, err
	}
	maxAlpha = 1.05 * max(maxAlpha, zeroT.Retrieval)
	curves, err := dam.Lines{P: 2, Rule: rule, MaxAlpha: maxAlpha}.Solve(ctx)
	if err != nil {
		return dam.Curves{}, dam.Diagram{}, err
	}
	diagram, err := dam.PhaseDiagram{P: 2, Rule: rule, Alphas: phaseplot.NewAxis(gridSize, maxAlpha), Ts: phaseplot.NewAxis(gridSize, maxT)}.Solve(ctx)
	return curves, diagram, err
}

// solveOverlaps returns m against α, and its drop to 0 at the capacity.
func solveOverlaps(rule dam.Rule, capacity float64) (curve plotter.XYs, _ error) {
	for _, u := range floats.Span(make([]float64, 60), 1, 0) { // m is smooth in u = √(1 − α/capacity).
		alpha := capacity * (1 - u*u)
		state, err := dam.Memory{P: 2, Alpha: alpha, T: *temperature, Rule: rule}.Solve()
		if err != nil {
			return nil, err
		}
		curve = append(curve, plotter.XY{X: alpha, Y: state.M})
	}
	return append(curve, plotter.XY{X: capacity}, plotter.XY{X: maxLoadRatio * capacity}), nil
}

func simulate(ctx context.Context, rule dam.Rule, capacity float64) (results []sim.Result, _ error) {
	for _, ratio := range floats.Span(make([]float64, loadCount), maxLoadRatio/loadCount, maxLoadRatio) {
		k := int(math.Round(ratio*capacity*float64(*neuronCount))) | 1 // An odd K leaves no clipped coupling at 0.
		result, err := sim.Recall{P: 2, N: *neuronCount, K: k, T: *temperature, Rule: rule, Samples: *sampleCount, Seed: *seed}.Solve(ctx)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

const retrievedShape, lostShape = 4, 1

// markLoads shows at each simulated point whether most networks retrieve.
func markLoads(panel *chart.Panel, results []sim.Result) {
	for _, r := range results {
		shape := retrievedShape
		if r.Lost > 0.5 {
			shape = lostShape
		}
		panel.Markers("", plotter.XYs{{X: r.Alpha, Y: *temperature}}, shape)
	}
}

func drawOverlaps(theory plotter.XYs, results []sim.Result, maxAlpha float64) *chart.Panel {
	var (
		points    plotter.XYs
		errorBars []float64
	)
	for _, r := range results {
		points, errorBars = append(points, plotter.XY{X: r.Alpha, Y: r.M}), append(errorBars, r.StdErr)
	}
	panel := chart.NewPanel("", "load α", fmt.Sprint("overlap m at T = ", *temperature))
	panel.Line("", theory, chart.Color(0), chart.Solid)
	panel.ErrorBars("", points, errorBars, chart.Color(1))
	panel.X.Min, panel.X.Max, panel.Y.Min, panel.Y.Max = 0, maxAlpha, -0.05, 1.05
	return panel
}
