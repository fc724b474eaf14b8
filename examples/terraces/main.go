// Terraces draws Parisi's order parameter in each ordered layer of a deep network that fits random
// labels. Each layer adds a terrace to all those outside it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/replica/deep"
)

var (
	depth = flag.Int("depth", 20, "number of bond layers")
	alpha = flag.Float64("alpha", 50, "load α")
	steps = flag.Int("steps", 200, "steps of replica symmetry breaking")
	slope = flag.Float64("slope", 1, "the fluctuating input has the overlap min(slope·x, 1)")
)

func main() {
	demo.Main("Draw Q(x, l) and q(x, l) of a deep network, with quenched and with fluctuating inputs.", run)
}

func run(ctx context.Context, out demo.Output) error {
	summary := demo.NewTable("input", "layer", "Q_EA", "q_EA", "mean q", "frozen", "above counting bound")
	table := demo.NewTable("input", "layer", "x_from", "x_to", "Q", "q")
	var panels []*chart.Panel
	for _, input := range []struct {
		name, formula string
		overlap       func(x float64) float64
	}{
		{"Quenched", "1", nil},
		{"Fluctuating", fmt.Sprintf("min(%v·x, 1)", *slope), func(x float64) float64 { return min(*slope*x, 1) }},
	} {
		network := deep.Network{Depth: *depth, Alpha: *alpha, Steps: *steps, Input: input.overlap, Progress: demo.Progress(input.name + " input")}
		profile, err := network.Solve(ctx)
		if err != nil {
			return err
		}
		title := fmt.Sprintf("L = %d, α = %v\n%s input, q(x, 0) = %s", *depth, *alpha, input.name, input.formula)
		bonds := chart.NewPanel("Weights, "+title, "x", "Q(x, l)")
		spins := chart.NewPanel("Spins, "+title, "x", "q(x, l)")
		spins.Line("l = 0, the input", profile.SpinOverlap(0), chart.Color(7), chart.Solid)
		for l := 1; l <= min(max(profile.Penetration, 1), (*depth+1)/2); l++ {
			label := fmt.Sprintf("l = %d", l)
			bonds.Line(label, profile.BondOverlap(l), chart.Color(l-1), chart.Solid)
			spins.Line(label, profile.SpinOverlap(l), chart.Color(l-1), chart.Solid)
			bond, spin, m := profile.Bond(l), profile.Spin(l), profile.Breakpoints
			for i := range bond {
				table.Add(input.name, l, m[i], m[i+1], bond[i], spin[i])
			}
			summary.Add(input.name, l, slices.Max(bond), slices.Max(spin), floats.Dot(profile.SpinOverlap(l).Distribution()), profile.Frozen, profile.Unrealizable)
		}
		for _, p := range []*chart.Panel{bonds, spins} {
			p.Y.Min, p.Y.Max, p.Legend.Left, p.Legend.XOffs = 0, 1.02, true, 6
		}
		spins.Legend.YOffs = -8
		if input.overlap == nil { // The curves of the weights fill the top left corner.
			bonds.Legend.Left, bonds.Legend.Top, bonds.Legend.XOffs, bonds.Legend.YOffs = false, false, -40, 8
		}
		panels = append(panels, bonds, spins)
	}
	if err := summary.Print(); err != nil {
		return err
	}
	return errors.Join(out.CSV("terraces", table), out.Figure("terraces", chart.Figure{Columns: 2, Panels: panels, Width: 3.6, Height: 3.2}))
}
