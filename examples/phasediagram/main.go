// Phasediagram draws the phase diagrams of dense associative memories, as in Fig. 2 of
// "Non-linear PDEs approach to statistical mechanics of Dense Associative Memories".
package main

import (
	"context"
	"flag"
	"fmt"
	"slices"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/examples/internal/phaseplot"
)

var (
	orders   = demo.List("p", []int{4, 6, 8, 10}, "`orders` of the interaction, one panel each")
	repeated = flag.Bool("repeated", false, "let indices repeat, as in Krotov and Hopfield's network")
	size     = flag.Int("grid", 200, "`cells` along each axis")
)

const maxSize, maxPanels = 1000, 12

func main() {
	demo.Main("Draws the phase diagrams of dense associative memories in the plane of load and temperature.", run)
}

func run(ctx context.Context, out demo.Output) error {
	if *size < 2 || *size > maxSize {
		return fmt.Errorf("-grid is %d, expected 2 to %d", *size, maxSize)
	}
	if len(*orders) > maxPanels {
		return fmt.Errorf("-p has %d orders, expected at most %d", len(*orders), maxPanels)
	}
	indices, title := dam.Distinct, "p = %d"
	if *repeated {
		indices, title = dam.Repeated, "p = %d, repeated indices"
	}
	figure := chart.Figure{Columns: 2, Width: 3.6, Height: 3.1, Legend: phaseplot.NewLegend()}
	summary := demo.NewTable("p", "capacity at T = 0", "largest capacity", "global at T = 0", "highest T")
	lines := demo.NewTable("p", "line", "alpha", "T")
	cells := demo.NewTable("p", "alpha", "T", "phase", "m", "q")
	for _, p := range *orders {
		curves, err := dam.Lines{P: p, Indices: indices, Points: 400}.Solve(ctx)
		if err != nil {
			return err
		}
		maxT := slices.Max(curves.Retrieval.Ts)
		diagram, err := dam.PhaseDiagram{
			P: p, Indices: indices, Alphas: phaseplot.NewAxis(*size, slices.Max(curves.Kauzmann.Alphas)), Ts: phaseplot.NewAxis(*size, chooseHeightRatio(p)*maxT),
			Progress: demo.Progress(fmt.Sprintf("p = %d", p)),
		}.Solve(ctx)
		if err != nil {
			return err
		}
		figure.Panels = append(figure.Panels, phaseplot.NewPanel(fmt.Sprintf(title, p), diagram, curves))

		summary.Add(p, curves.Retrieval.Alphas[0], slices.Max(curves.Retrieval.Alphas), curves.Global.Alphas[0], maxT)
		for _, line := range phaseplot.ListLines(curves) {
			for i, alpha := range line.Alphas {
				lines.Add(p, line.Name, alpha, line.Ts[i])
			}
		}
		for i := range *size {
			for j := range *size {
				m, q := diagram.Overlaps(i, j)
				cells.Add(p, diagram.X(i), diagram.Y(j), diagram.Phase(i, j), m, q)
			}
		}
	}
	if err := summary.Print(); err != nil {
		return err
	}
	if err := out.Figure("phasediagram", figure); err != nil {
		return err
	}
	if err := out.CSV("phasediagram_lines", lines); err != nil {
		return err
	}
	return out.CSV("phasediagram", cells)
}

// chooseHeightRatio returns the height of a panel over that of its retrieval phase. Hopfield's glass reaches higher.
func chooseHeightRatio(p int) float64 {
	if p == 2 {
		return 2.2
	}
	return 1.2
}
