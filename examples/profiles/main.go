// Profiles draws how order propagates into a deep network from its boundaries: glass–liquid–glass
// for random labels, and crystal–liquid–crystal for a student with a teacher.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/replica/deep"
)

var (
	depth   = flag.Int("depth", 20, "number of bond layers")
	steps   = flag.Int("steps", 0, "steps of replica symmetry breaking; 0 chooses enough")
	random  = demo.List("random", []float64{5, 15, 30, 50, 70}, "loads α with random labels")
	teacher = demo.List("teacher", []float64{5, 25, 60, 130, 250}, "loads α with a teacher")
)

func main() {
	demo.Main("Draw the overlaps of a deep network's weights and spins, layer by layer, at several loads.", run)
}

func run(ctx context.Context, out demo.Output) error {
	summary := demo.NewTable("task", "α", "ordered layers", "free entropy", "frozen", "above counting bound")
	table := demo.NewTable("task", "alpha", "layer", "Q_EA", "q_EA")
	progress, done := demo.Progress("loads"), 0
	var panels []*chart.Panel
	for _, scenario := range []struct {
		name   string
		task   deep.Task
		alphas []float64
	}{{"Random labels", deep.RandomLabels, *random}, {"Teacher and student", deep.TeacherStudent, *teacher}} {
		bonds := chart.NewPanel(scenario.name+": weights", "layer l", "Edwards–Anderson overlap Q(l)")
		spins := chart.NewPanel(scenario.name+": spins", "layer l", "Edwards–Anderson overlap q(l)")
		for i, alpha := range scenario.alphas {
			profile, err := deep.Network{Depth: *depth, Alpha: alpha, Task: scenario.task, Steps: *steps}.Solve(ctx)
			if err != nil {
				return err
			}
			bond, spin := profile.Bonds(), profile.Spins()
			for _, l := range bond.Layers {
				table.Add(scenario.name, alpha, l, bond.Q[l-1], spin.Q[l])
			}
			label := fmt.Sprintf("α = %v", alpha)
			bonds.Line(label, bond, chart.Color(i), chart.Solid)
			bonds.Points("", bond, chart.Color(i))
			spins.Line(label, spin, chart.Color(i), chart.Solid)
			spins.Points("", spin, chart.Color(i))
			summary.Add(scenario.name, alpha, profile.Penetration, profile.FreeEntropy, profile.Frozen, profile.Unrealizable)
			done++
			progress(done, len(*random)+len(*teacher))
		}
		bonds.X.Min, bonds.Y.Max, bonds.Legend.XOffs, spins.Legend.XOffs = 0, 1, -78, -85
		panels = append(panels, bonds, spins)
	}
	if err := summary.Print(); err != nil {
		return err
	}
	return errors.Join(out.CSV("profiles", table), out.Figure("profiles", chart.Figure{Columns: 2, Panels: panels}))
}
