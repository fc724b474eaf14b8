// Simulation compares the theory of dense memories with Monte Carlo runs of finite networks, and
// shows how far the paper's load α = K/Nᵖ⁻¹ deviates from them for p ≥ 3.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"

	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
)

var (
	orders      = demo.List("p", []int{2, 3, 4}, "orders of the interaction")
	sizes       = demo.List("n", []int{8192, 400, 128}, "neurons, for each order")
	temperature = flag.Float64("t", 0.4, "temperature")
	repeated    = flag.Bool("repeated", false, "couple repeated indices too")
	points      = flag.Int("points", 12, "loads to simulate")
	samples     = flag.Int("samples", 12, "networks at each load")
	sweeps      = flag.Int("sweeps", 40, "sweeps of each network")
	seed        = flag.Uint64("seed", 1, "seed of the patterns and the noise")
)

func main() {
	demo.Main("Draw the overlap of dense memories against their load: theory as lines, simulation as points.", run)
}

func run(ctx context.Context, out demo.Output) error {
	if len(*orders) != len(*sizes) || len(*orders) > 12 {
		return fmt.Errorf("-p has %d orders and -n has %d sizes, expected as many of each and at most 12", len(*orders), len(*sizes))
	}
	if *points < 1 || *points > 1000 {
		return fmt.Errorf("-points is %d, expected 1 to 1000", *points)
	}
	table := demo.NewTable("p", "N", "K", "alpha", "m", "stderr", "lost", "theory", "paper")
	figure := chart.Figure{Columns: 3}
	for i, p := range *orders {
		study := sim.Recall{P: p, N: (*sizes)[i], T: *temperature, Samples: *samples, Sweeps: *sweeps, Seed: *seed}
		if *repeated {
			study.Indices = dam.Repeated
		}
		panel, err := compare(ctx, study, table)
		if err != nil {
			return err
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return errors.Join(table.Print(), out.CSV("simulation", table), out.Figure("simulation", figure))
}

// maxLoadRatio is the largest simulated load, relative to the capacity.
const maxLoadRatio = 1.5

// compare draws the theory up to the capacity, and simulates loads through it.
func compare(ctx context.Context, study sim.Recall, table *demo.Table) (*chart.Panel, error) {
	loads, err := dam.Boundaries{P: study.P, T: study.T, Indices: study.Indices}.Solve()
	if err != nil {
		return nil, err
	}
	if loads.Retrieval == 0 {
		return nil, fmt.Errorf("-t is %v, expected a temperature with retrieval at p = %d", study.T, study.P)
	}
	var theory, paper, simulated plotter.XYs
	for i := range 201 {
		alpha := loads.Retrieval * (1 - 1e-6) * math.Sin(math.Pi*float64(i)/400)
		predicted, predictedByPaper, err := predict(study, alpha)
		if err != nil {
			return nil, err
		}
		theory, paper = append(theory, plotter.XY{X: alpha, Y: predicted}), append(paper, plotter.XY{X: alpha, Y: predictedByPaper})
	}

	var errs []float64
	progress := demo.Progress(fmt.Sprintf("p = %d", study.P))
	for i := range *points {
		k, err := dam.Network{P: study.P, N: study.N, Finite: true}.Patterns(maxLoadRatio * loads.Retrieval * float64(i+1) / float64(*points))
		if err != nil {
			return nil, err
		}
		study.K, study.Seed = int(min(k, math.MaxInt32)), study.Seed+1
		study.Progress = func(done, total int) { progress(i*total+done, *points*total) }
		result, err := study.Solve(ctx)
		if err != nil {
			return nil, err
		}
		predicted, predictedByPaper, err := predict(study, result.Alpha)
		if err != nil {
			return nil, err
		}
		simulated, errs = append(simulated, plotter.XY{X: result.Alpha, Y: result.M}), append(errs, result.StdErr)
		table.Add(study.P, study.N, study.K, result.Alpha, result.M, result.StdErr, result.Lost, predicted, predictedByPaper)
	}

	panel := chart.NewPanel(fmt.Sprintf("p = %d, T = %v, %v indices", study.P, study.T, study.Indices), "load α", "overlap m")
	panel.Line("theory", theory, chart.Color(0), chart.Solid)
	if study.P > 2 {
		panel.Line("theory at the paper's α", paper, chart.Color(1), chart.Dashed)
	}
	panel.ErrorBars(fmt.Sprintf("N = %d, %d sweeps", study.N, study.Sweeps), simulated, errs, chart.Color(6))
	panel.Line("capacity", plotter.XYs{{X: loads.Retrieval, Y: 0}, {X: loads.Retrieval, Y: 1}}, chart.Color(0), chart.Dotted)
	panel.Legend.Top, panel.Legend.Left, panel.Legend.XOffs, panel.Legend.YOffs = false, true, 6, 4
	panel.Y.Max = 1
	return panel, nil
}

// predict returns the overlap in theory, and as the paper has it: with distinct indices and a load
// that lacks the factor p!/2.
func predict(study sim.Recall, alpha float64) (theory, paper float64, err error) {
	theory, theoryErr := solveOverlap(dam.Memory{P: study.P, Alpha: alpha, T: study.T, Indices: study.Indices})
	paper, paperErr := solveOverlap(dam.Memory{P: study.P, Alpha: 2 * alpha / math.Gamma(float64(study.P+1)), T: study.T})
	return theory, paper, errors.Join(theoryErr, paperErr)
}

// solveOverlap returns the overlap of the retrieval state, or 0 past the capacity.
func solveOverlap(memory dam.Memory) (float64, error) {
	state, err := memory.Solve()
	if errors.Is(err, assocmem.ErrNoSolution) {
		return 0, nil
	}
	return state.M, err
}
