// Exponential compares the exponential capacity of a modern Hopfield network with retrieval in
// finite networks of small dimension.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/mhn"
)

var (
	beta        = flag.Float64("beta", 0.2, "inverse temperature of the finite networks")
	sizes       = demo.List("n", []int{24, 36, 54}, "their dimensions")
	maxPatterns = flag.Int("patterns", 10000, "maximum number of patterns in one network")
	samples     = flag.Int("samples", 4, "minimum number of networks for each point")
	seed        = flag.Uint64("seed", 1, "random seed")
)

const (
	cues  = 48 // patterns tried in each network
	loads = 24 // values of α for each dimension
	axis  = "α = (ln K)/N"
)

func main() {
	demo.Main("Draw the capacity α = (ln K)/N of the dot-product network, and the fraction of patterns that finite networks retrieve.", run)
}

func run(ctx context.Context, out demo.Output) error {
	for _, n := range *sizes {
		if n < 2 || *maxPatterns < 2 || float64(n)*float64(*maxPatterns) > 1e8 {
			return fmt.Errorf("-n has %d and -patterns is %d, expected both at least 2 and their product at most 1e8", n, *maxPatterns)
		}
	}
	if *samples < 2 || *samples > 1e5 {
		return fmt.Errorf("-samples is %d, expected 2 to 100000", *samples)
	}
	s := study{
		rng: rand.New(rand.NewPCG(*seed, 0)), progress: demo.Progress("networks"),
		scaling:   chart.NewPanel(fmt.Sprintf("Where half are retrieved, β = %g", *beta), "1/N", axis),
		fractions: demo.NewTable("ensemble", "N", "K", "alpha", "retrieved", "stderr"),
		summary:   demo.NewTable("ensemble", "N", "half retrieved at α", "predicted", "α₁"),
	}
	theory, lines := chart.NewPanel("Capacity as N → ∞", "β", axis), demo.NewTable("ensemble", "beta", "typical", "all")
	panels := []*chart.Panel{theory, s.scaling}
	for _, ensemble := range []mhn.Ensemble{mhn.Gaussian, mhn.Spherical} {
		if err := drawTheory(theory, lines, ensemble); err != nil {
			return err
		}
		panel, err := s.compare(ctx, ensemble)
		if err != nil {
			return err
		}
		panels = append(panels, panel)
	}
	s.scaling.Y.Min, s.scaling.Y.Max = 0, 1.2*s.scaling.Y.Max

	if err := s.summary.Print(); err != nil {
		return err
	}
	return errors.Join(out.CSV("exponential_theory", lines), out.CSV("exponential_networks", s.fractions),
		out.Figure("exponential", chart.Figure{Columns: 2, Panels: panels}))
}

func drawTheory(panel *chart.Panel, table *demo.Table, ensemble mhn.Ensemble) error {
	var typical, all plotter.XYs
	for _, beta := range floats.Span(make([]float64, 201), 0, 2) {
		limit, err := mhn.Capacity{Beta: beta, Ensemble: ensemble}.Solve()
		if err != nil {
			return err
		}
		table.Add(ensemble, beta, limit.Typical, limit.All)
		typical, all = append(typical, plotter.XY{X: beta, Y: limit.Typical}), append(all, plotter.XY{X: beta, Y: limit.All})
	}
	color := chart.Color(int(ensemble))
	if ensemble == mhn.Spherical {
		panel.Line("spherical, typical and all", typical, color, chart.Solid)
	} else {
		panel.Line("gaussian, typical", typical, color, chart.Solid)
		panel.Line("gaussian, all", all, color, chart.Dashed)
	}
	panel.Legend.Left, panel.Legend.XOffs, panel.Y.Max = true, 6, 1.1
	return nil
}
