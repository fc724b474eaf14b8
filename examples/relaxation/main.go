// Relaxation simulates a finite deep network as it learns random data, and draws the
// autocorrelation of each layer.
package main

import (
	"context"
	"flag"
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/replica/deep"
)

func main() {
	r := deep.Relaxation{Progress: demo.Progress("sweeps")}
	flag.IntVar(&r.Depth, "depth", 10, "number of bond layers")
	flag.IntVar(&r.N, "n", 20, "width")
	flag.IntVar(&r.M, "m", 100, "number of patterns")
	flag.Float64Var(&r.T, "t", 0.015, "temperature")
	flag.IntVar(&r.Wait, "wait", 500, "sweeps before the measurement starts")
	flag.IntVar(&r.Sweeps, "sweeps", 1000, "sweeps after that")
	flag.IntVar(&r.Samples, "samples", 8, "independent data sets")
	flag.Uint64Var(&r.Seed, "seed", 0, "random seed")
	demo.Main("Draw the spin and bond autocorrelations of a finite deep network, layer by layer.", func(ctx context.Context, out demo.Output) error {
		return run(ctx, out, r)
	})
}

func run(ctx context.Context, out demo.Output, r deep.Relaxation) error {
	c, err := r.Solve(ctx)
	if err != nil {
		return err
	}
	all := demo.NewTable("variable", "layer", "t", "C", "stderr")
	final := demo.NewTable("variable", "layer", fmt.Sprintf("C(t = %d)", r.Sweeps), "stderr")
	profile := chart.NewPanel(fmt.Sprintf("After t = %d sweeps", r.Sweeps), "layer l", "C(t, l)")
	var panels []*chart.Panel
	for i, kind := range []struct {
		name    string
		history func(l int) deep.History
		layers  int
		offset  float64 // Bond layer l lies between spin layers l − 1 and l.
	}{{"spins", c.Spin, r.Depth - 1, 0}, {"bonds", c.Bond, r.Depth, -0.5}} {
		if kind.layers == 0 {
			continue
		}
		decay := chart.NewPanel(fmt.Sprintf("N = %d, M = %d, T = %g", r.N, r.M, r.T), "sweeps t", "C(t, l) of the "+kind.name)
		var ends plotter.XYs
		var errs []float64
		color := 2
		for l := 1; l <= kind.layers; l++ {
			h := kind.history(l)
			for k, t := range h.Times {
				all.Add(kind.name, l, t, h.Mean[k], h.StdErr[k])
			}
			mean, stdErr := h.Mean[h.Len()-1], h.StdErr[h.Len()-1]
			final.Add(kind.name, l, fmt.Sprintf("%.3f", mean), fmt.Sprintf("%.3f", stdErr))
			ends, errs = append(ends, plotter.XY{X: float64(l) + kind.offset, Y: mean}), append(errs, stdErr)
			if slices.Contains([]int{1, 2, (kind.layers + 1) / 2, kind.layers - 1, kind.layers}, l) {
				decay.Line("", h, chart.Color(color), chart.Solid)
				decay.ErrorBars(fmt.Sprint("l = ", l), h, h.StdErr, chart.Color(color))
				color++
			}
		}
		chart.Log(&decay.X)
		decay.X.Max, decay.Y.Max = max(decay.X.Max, 10), 1
		decay.Legend.Top, decay.Legend.Left, decay.Legend.YOffs = false, true, 4
		profile.Line("", ends, chart.Color(i), chart.Solid)
		profile.ErrorBars(kind.name, ends, errs, chart.Color(i))
		panels = append(panels, decay)
	}
	profile.X.Min, profile.X.Max, profile.Y.Max, profile.Legend.XOffs = 0, float64(r.Depth), 1, -85

	if err := final.Print(); err != nil {
		return err
	}
	if err := out.CSV("relaxation", all); err != nil {
		return err
	}
	return out.Figure("relaxation", chart.Figure{Columns: 3, Panels: append(panels, profile)})
}
