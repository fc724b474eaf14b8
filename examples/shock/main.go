// Shock draws the phase transition of a p-spin ferromagnet as a shock wave: characteristics that
// intersect, and the magnetization of N spins converging to the jump.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
)

var (
	p           = flag.Int("p", 3, "spins in one interaction")
	temperature = flag.Float64("T", 1.25, "temperature of the profiles, below that of the cusp")
	sizes       = demo.List("N", []int{4, 16, 64}, "`numbers` of spins")
)

func main() {
	demo.Main("Draws characteristics forming a shock, and finite-N profiles converging to it.", run)
}

func run(ctx context.Context, out demo.Output) error {
	transitions, err := burgers.Transitions{P: *p}.Solve()
	if err != nil {
		return err
	}
	if !(0.1 <= *temperature && *temperature < transitions.Cusp) {
		return fmt.Errorf("-T is %v, expected at least 0.1 and less than %.6g, where the shock is born", *temperature, transitions.Cusp)
	}
	if minSize := slices.Min(*sizes); minSize < 1 {
		return fmt.Errorf("-N holds %d, expected at least one spin", minSize)
	}
	// Of the two catastrophes of even p, X selects the one on the right.
	ferromagnet := burgers.Ferromagnet{P: *p, T: *temperature, X: 1}
	law := ferromagnet.Law()
	birth, err := law.Catastrophe()
	if err != nil {
		return err
	}
	path, err := law.ShockPath(ctx, birth, 100)
	if err != nil {
		return err
	}
	shock := path[len(path)-1]
	window := math.Ceil(max(1, 1.2*math.Abs(shock.X), 1.2*birth.X)*2) / 2

	profiles, table, err := drawProfiles(ctx, ferromagnet, window)
	if err != nil {
		return err
	}
	if err := summarize(ferromagnet, birth, shock); err != nil {
		return err
	}
	pathTable := demo.NewTable("beta", "x", "m_left", "m_right")
	for _, s := range path {
		pathTable.Add(-s.T, s.X, s.Left, s.Right)
	}
	figure := chart.Figure{Columns: 2, Panels: []*chart.Panel{drawCharacteristics(law, path, window), profiles}, Width: 4, Height: 3.4}
	return errors.Join(out.Figure("shock", figure), out.CSV("shock_path", pathTable), out.CSV("shock_profiles", table))
}

// drawCharacteristics draws each line from its foot until it meets a shock.
func drawCharacteristics(law burgers.Law, path burgers.Path, window float64) *chart.Panel {
	panel := chart.NewPanel(fmt.Sprintf("Characteristics, p = %d", *p), "field x", "inverse temperature β = −t")
	end := -law.T
	// No line is faster than p, so these feet are all that reach the window.
	maxFoot := window + end*float64(*p)
	spacing := max(window/14, maxFoot/400)
	for k := -math.Floor(maxFoot / spacing); k*spacing < maxFoot; k++ {
		foot := k * spacing
		m := law.Initial(foot)
		position := func(beta float64) float64 { return foot - beta*law.Speed(m) }
		// A line ends where its magnetization stops being the equilibrium one.
		low, high := 0.0, end
		for range 20 {
			beta := (low + high) / 2
			if s, err := (burgers.Ferromagnet{P: *p, T: 1 / beta, X: position(beta)}).Solve(); panel.Check(err) && math.Abs(s.M-m) < 1e-6 {
				low = beta
			} else {
				high = beta
			}
		}
		panel.Line("", plotter.XYs{{X: foot}, {X: position(low), Y: low}}, color.Gray{Y: 190}, chart.Solid)
	}
	line, mirror := make(plotter.XYs, len(path)), make(plotter.XYs, len(path))
	for i, s := range path {
		line[i], mirror[i] = plotter.XY{X: s.X, Y: -s.T}, plotter.XY{X: -s.X, Y: -s.T}
	}
	if *p%2 == 0 {
		panel.Line("", mirror, chart.Color(1), chart.Solid)
		panel.Points("", mirror[:1], color.Black)
	}
	panel.Line("shock", line, chart.Color(1), chart.Solid)
	panel.Points("gradient catastrophe", line[:1], color.Black)
	// The legend has a strip of its own above the lines.
	panel.X.Min, panel.X.Max, panel.Y.Min, panel.Y.Max = -window, window, 0, 1.14*end
	return panel
}

func drawProfiles(ctx context.Context, ferromagnet burgers.Ferromagnet, window float64) (*chart.Panel, *demo.Table, error) {
	const points = 400
	panel := chart.NewPanel(fmt.Sprintf("Magnetization at T = %v", ferromagnet.T), "field x", "m")
	table := demo.NewTable("N", "x", "m")
	progress := demo.Progress("profiles")
	for i, n := range append(*sizes, 0) {
		profile := make(plotter.XYs, points)
		for j := range profile {
			ferromagnet.N, ferromagnet.X = n, window*(2*float64(j)/(points-1)-1)
			s, err := ferromagnet.Solve()
			err = errors.Join(err, ctx.Err())
			if err != nil {
				return nil, nil, err
			}
			profile[j] = plotter.XY{X: ferromagnet.X, Y: s.M}
			table.Add(n, ferromagnet.X, s.M)
			progress(i*points+j+1, (len(*sizes)+1)*points)
		}
		if n > 0 {
			panel.Line(fmt.Sprint("N = ", n), profile, chart.Color(i), chart.Solid)
		} else {
			panel.Line("N → ∞", profile, color.Black, chart.Dashed)
		}
	}
	panel.Y.Min, panel.Y.Max, panel.Legend.Top, panel.Legend.YOffs = -1.05, 1.05, false, 4
	return panel, table, nil
}

// summarize prints the shock, and its width at each N: the jump over the slope at its centre.
func summarize(ferromagnet burgers.Ferromagnet, birth burgers.Catastrophe, shock burgers.Shock) error {
	position := math.Round(shock.X*1e7)/1e7 + 0 // Rounding must not print as −0.
	fmt.Printf("The shock is born at T = %.7g, x = %.7f. At T = %v it lies at x = %.7f,\nwhere m jumps from %.7f to %.7f.\n",
		-1/birth.T, birth.X, ferromagnet.T, position, shock.Left, shock.Right)
	table := demo.NewTable("N", "width", "N·width")
	for _, ferromagnet.N = range *sizes {
		ferromagnet.X = shock.X
		s, err := ferromagnet.Solve()
		if err != nil {
			return err
		}
		width := (shock.Right - shock.Left) / s.Susceptibility
		table.Add(ferromagnet.N, width, float64(ferromagnet.N)*width)
	}
	return table.Print()
}
