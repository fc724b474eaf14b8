// Pspin draws the overlap of the p-spin glass against temperature. The first panel is Fig. 1 of
// "Non-linear PDEs approach to statistical mechanics of Dense Associative Memories": the
// replica-symmetric solutions and their critical temperatures. The second shows that the glass
// sets in at a much higher temperature once the symmetry may break, and marks the Gardner
// temperature, below which one step is unstable.
//
//	go run ./examples/pspin [-p 2,3,4]
package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/replica"
)

var orders = demo.List("p", []int{2, 3, 4, 5, 6, 7, 8}, "`orders` of the couplings")

func main() {
	demo.Main("Draws the overlap of the p-spin glass against temperature.", run)
}

func run(ctx context.Context, out demo.Output) error {
	symmetric := chart.NewPanel("Replica symmetric; dashed: spinodal", "temperature T", "overlap q")
	broken := chart.NewPanel("One step of breaking", "temperature T", "self-overlap q")
	critical := demo.NewTable("p", "spinodal", "crossing", "dynamic", "kauzmann", "gardner")
	overlaps := demo.NewTable("p", "ansatz", "T", "q")
	var transitions [3]plotter.XYs // dynamic, Kauzmann and Gardner
	for i, p := range *orders {
		t, err := replica.Transitions{P: p}.Solve()
		if err != nil {
			return err
		}
		critical.Add(p, t.Spinodal, t.Crossing, t.Dynamic, t.Kauzmann, t.Gardner)

		curve, err := sampleCurve(ctx, t.Spinodal, func(t float64) (float64, error) {
			roots, err := replica.PSpinRS{P: p, T: t}.Roots()
			if err != nil {
				return 0, err
			}
			overlaps.Add(p, "RS", t, roots[len(roots)-1].Q)
			return roots[len(roots)-1].Q, nil
		})
		if err != nil {
			return err
		}
		symmetric.Line(fmt.Sprint("p = ", p), curve, chart.Color(i), chart.Solid)
		symmetric.Line("", plotter.XYs{{X: t.Spinodal}, curve[len(curve)-1]}, chart.Color(i), chart.Dashed)
		if p == 2 {
			continue // Its transition is continuous, and one step does not describe it.
		}

		selfOverlap := func(t float64) (float64, error) {
			state, err := replica.PSpin1RSB{P: p, T: t}.Solve()
			overlaps.Add(p, "1RSB", t, state.Q)
			return state.Q, err
		}
		if curve, err = sampleCurve(ctx, t.Dynamic, selfOverlap); err != nil {
			return err
		}
		broken.Line(fmt.Sprint("p = ", p), curve, chart.Color(i), chart.Solid)
		for j, temperature := range []float64{t.Dynamic, t.Kauzmann, t.Gardner} {
			q, err := selfOverlap(temperature)
			if err != nil {
				return err
			}
			transitions[j] = append(transitions[j], plotter.XY{X: temperature, Y: q})
		}
	}
	for j, name := range []string{"dynamic", "Kauzmann", "Gardner"} {
		if len(transitions[j]) > 0 {
			broken.Markers(name, transitions[j], j)
		}
	}
	symmetric.X.Max = 1.05
	broken.X.Min, broken.X.Max, broken.Y.Min, broken.Y.Max = 0, max(broken.X.Max, 0.75), 0.6, 1.01
	broken.Legend.Top, broken.Legend.Left = false, true

	if err := critical.Print(); err != nil {
		return err
	}
	if err := out.CSV("pspin_temperatures", critical); err != nil {
		return err
	}
	if err := out.CSV("pspin", overlaps); err != nil {
		return err
	}
	return out.Figure("pspin", chart.Figure{Columns: 2, Panels: []*chart.Panel{symmetric, broken}})
}

// sampleCurve evaluates q from T = 0 to the end of its branch, densely near the end, where it is steep.
func sampleCurve(ctx context.Context, end float64, q func(t float64) (float64, error)) (plotter.XYs, error) {
	curve := make(plotter.XYs, 101)
	for i := range curve {
		var err error
		curve[i].X = end * math.Sin(math.Pi/2*float64(i)/float64(len(curve)-1))
		if curve[i].Y, err = q(curve[i].X); err != nil {
			return nil, err
		}
	}
	return curve, ctx.Err()
}
