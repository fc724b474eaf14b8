// Capacity compares the phase lines of dense memories under replica symmetry (RS) with those for
// one step of breaking (1RSB).
//
//	go run ./examples/capacity [-p 2,3,4] [-points 40]
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
)

var (
	orders     = demo.List("p", []int{2, 3, 4}, "orders of the interaction")
	pointCount = flag.Int("points", 40, "temperatures on each line")
)

const (
	maxPointCount, maxOrderCount = 10000, 12

	// The AT line is cheap, and most of it lies outside the narrow range of loads that a panel shows.
	atPointCount = 4000

	// A panel of the capacity extends to this multiple of the temperature at which the AT line ends.
	heightRatio = 1.6
)

// The columns of the table after p and T.
const (
	capacityRS = iota
	capacity1RSB
	globalRS
	global1RSB
	atLine
	lineCount
)

func main() {
	demo.Main("Draw the capacity and the global line of dense memories, with and without replica symmetry breaking.", run)
}

func run(ctx context.Context, out demo.Output) error {
	if *pointCount < 2 || *pointCount > maxPointCount || len(*orders) > maxOrderCount {
		return fmt.Errorf("-points is %d and -p has %d orders, expected 2 to %d points and at most %d orders", *pointCount, len(*orders), maxPointCount, maxOrderCount)
	}
	summary := demo.NewTable("p", "RS capacity at T = 0", "1RSB capacity", "RS global line", "1RSB global line")
	table := demo.NewTable("p", "T", "capacity_rs", "capacity_1rsb", "global_rs", "global_1rsb", "at_line")
	progress := demo.Progress("orders")
	var capacities, globals []*chart.Panel
	for i, p := range *orders {
		curves, err := dam.Lines{P: p, Points: atPointCount}.Solve(ctx)
		if err != nil {
			return err
		}
		low, errLow := solveLines(ctx, p, heightRatio*slices.Max(curves.AT.Ts), table)
		whole, errWhole := solveLines(ctx, p, slices.Max(curves.Global.Ts), table)
		if err := cmp.Or(errLow, errWhole); err != nil {
			return err
		}
		summary.Add(p, low[capacityRS][0].X, low[capacity1RSB][0].X, low[globalRS][0].X, low[global1RSB][0].X)

		capacity := drawPair(fmt.Sprintf("Capacity, p = %d", p), low[capacityRS], low[capacity1RSB])
		minAlpha := capacity.X.Min - (capacity.X.Max-capacity.X.Min)/3
		capacity.Line("", curves.AT, chart.Color(2), chart.Dotted)
		capacity.X.Min = minAlpha
		capacities = append(capacities, capacity)
		globals = append(globals, drawPair(fmt.Sprintf("Global line, p = %d", p), whole[globalRS], whole[global1RSB]))
		progress(i+1, len(*orders))
	}
	legend := chart.NewLegend()
	addPair(legend, "RS", "1RSB", nil, nil)
	legend.Line("AT line", plotter.XYs{}, chart.Color(2), chart.Dotted)
	return errors.Join(summary.Print(), out.CSV("capacity", table),
		out.Figure("capacity", chart.Figure{Columns: len(*orders), Panels: append(capacities, globals...), Legend: legend}))
}

// solveLines returns the lines from T = 0 to maxT, and adds them to the table.
func solveLines(ctx context.Context, p int, maxT float64, table *demo.Table) (lines [lineCount]plotter.XYs, _ error) {
	for _, t := range floats.Span(make([]float64, *pointCount), 0, maxT) {
		symmetric, errSymmetric := dam.Boundaries{P: p, T: t}.Solve()
		broken, errBroken := dam.OneStepBoundaries{P: p, T: t}.Solve()
		if err := cmp.Or(errSymmetric, errBroken, ctx.Err()); err != nil {
			return lines, err
		}
		row := []any{p, t}
		for i, alpha := range [lineCount]float64{symmetric.Retrieval, broken.Retrieval, symmetric.Global, broken.Global, symmetric.AT} {
			lines[i], row = append(lines[i], plotter.XY{X: alpha, Y: t}), append(row, alpha)
		}
		table.Add(row...)
	}
	return lines, nil
}

func drawPair(title string, symmetric, broken plotter.XYs) *chart.Panel {
	panel := chart.NewPanel(title, "load α", "temperature T")
	addPair(panel, "", "", symmetric, broken)
	panel.X.Max += (panel.X.Max - panel.X.Min) / 12
	return panel
}

func addPair(panel *chart.Panel, symmetricLabel, brokenLabel string, symmetric, broken plotter.XYs) {
	panel.Line(brokenLabel, broken, chart.Color(1), chart.Solid)
	panel.Line(symmetricLabel, symmetric, chart.Color(0), chart.Dashed)
}
