// Penetration draws how many layers of a deep network are ordered, against the logarithm of the load.
package main

import (
	"context"
	"errors"
	"flag"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/replica/deep"
)

var (
	layers = flag.Int("layers", 8, "layers to follow; with broken symmetry at most 3 are")
	steps  = flag.Int("steps", 0, "steps of replica symmetry breaking; 0 chooses enough")
)

func main() {
	demo.Main("Draw the penetration depth of a deep network against its load.", run)
}

func run(ctx context.Context, out demo.Output) error {
	table := demo.NewTable("task", "layer", "alpha_g")
	panel := chart.NewPanel("Penetration depth", "load α", "ordered layers ξ")
	for i, curve := range []struct {
		name    string
		problem deep.Transitions
	}{
		{"teacher and student", deep.Transitions{Task: deep.TeacherStudent, Layers: *layers}},
		{"random labels", deep.Transitions{Layers: min(*layers, 3), Steps: *steps}},
		{"random labels, RS", deep.Transitions{Layers: *layers, Symmetric: true}},
	} {
		curve.problem.Progress = demo.Progress(curve.name)
		onsets, err := curve.problem.Solve(ctx)
		if err != nil {
			return err
		}
		staircase := plotter.XYs{{X: 1, Y: 0}}
		for l, alpha := range onsets.Alphas {
			staircase = append(staircase, plotter.XY{X: alpha, Y: float64(l)}, plotter.XY{X: alpha, Y: float64(l + 1)})
			table.Add(curve.name, l+1, alpha)
		}
		panel.Line(curve.name, staircase, chart.Color(i), [][]vg.Length{chart.Solid, chart.Dashed, chart.Dotted}[i])
		panel.Points("", onsets, chart.Color(i))
	}
	chart.Log(&panel.X)
	panel.Legend.Left, panel.Legend.XOffs = true, 6
	if err := table.Print(); err != nil {
		return err
	}
	return errors.Join(out.CSV("penetration", table), out.Figure("penetration", chart.Figure{Panels: []*chart.Panel{panel}, Width: 4.6, Height: 3.2}))
}
