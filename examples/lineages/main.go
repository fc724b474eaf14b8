// Lineages draws figure 3 of "A Bifurcation Theory for the Equilibria of Modern Hopfield Networks":
// as β increases, the fixed points of a set of cell types split into lineages, and those into the types.
//
//	go run ./examples/lineages
//	go run ./examples/lineages -data expression.tsv -transpose -min-std 1
package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/examples/internal/betascan"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/examples/internal/source"
	"github.com/assocmem/assocmem/mhn"
)

var (
	data  = source.Flags()
	betas = betascan.Flags()
)

func main() {
	demo.Main("Draw how the fixed points of a set of cell types split into lineages.", run)
}

func run(ctx context.Context, out demo.Output) error {
	set, network, err := data.Load(betascan.Lineages)
	if err != nil {
		return err
	}
	s, err := betascan.New(ctx, network, *betas)
	if err != nil {
		return err
	}
	potential, err := drawPotential(ctx, network)
	if err != nil {
		return err
	}
	components, err := s.Components(ctx, set.Rows)
	if err != nil {
		return err
	}
	dendrogram, err := mhn.Clustering{Network: network}.Solve(ctx)
	if err != nil {
		return err
	}
	if err := s.Report(out, "lineages", set.Rows); err != nil {
		return err
	}
	panels := []*chart.Panel{s.Entropy(), potential, components, drawWeights(s.Shown, dendrogram.Order(), set.Rows)}
	return out.Figure("lineages", chart.Figure{Columns: 2, Panels: panels, Width: 6, Height: 4.6})
}

// drawPotential draws Φ along the most unstable direction, and the lines on which its slope is zero.
func drawPotential(ctx context.Context, network *mhn.Network) (*chart.Panel, error) {
	v, err := mhn.EffectivePotential{Network: network}.Solve(ctx)
	if err != nil {
		return nil, err
	}
	const cells = 200
	low, high := v.Critical/3, v.Critical*3
	values, limit := mat.NewDense(cells, cells, nil), 0.0
	for i := range cells {
		for j, beta := range floats.LogSpan(make([]float64, cells), low, high) {
			phi, err := v.At(v.Max-(v.Max-v.Min)*(float64(i)+0.5)/cells, beta)
			if err != nil {
				return nil, err
			}
			values.Set(i, j, beta*phi)
			limit = max(limit, math.Abs(beta*phi))
		}
	}
	p := chart.NewPanel("β(Φ(u + εv) − Φ(u)), and where its slope is zero", "β", "ε")
	p.Add(chart.Heat{Values: values, Left: low, Right: high, Bottom: v.Min, Top: v.Max, Colormap: chart.Diverging, Low: -limit, High: limit, Bar: true})
	var line plotter.XYs
	// The lines approach the ends of the range exponentially, so the samples are densest there.
	for _, z := range floats.Span(make([]float64, 60001), -30, 30) {
		epsilon := v.Min + (v.Max-v.Min)/(1+math.Exp(-z))
		if beta, ok := v.Stationary(epsilon); ok && beta > low && beta < high && z < 29 {
			line = append(line, plotter.XY{X: beta, Y: epsilon})
		} else if len(line) > 0 {
			p.Line("", line, chart.Color(6), chart.Solid)
			line = nil
		}
	}
	if scales, err := network.Scales(); p.Check(err) && scales.UniformFixed {
		p.Line("", plotter.XYs{{X: low}, {X: high}}, chart.Color(6), chart.Solid)
	}
	p.Line("critical scale", plotter.XYs{{X: v.Critical, Y: v.Min}, {X: v.Critical, Y: v.Max}}, chart.Color(0), chart.Dashed)
	p.Legend.Left, p.Legend.XOffs, p.Legend.YOffs = true, 6, -4
	chart.Log(&p.X)
	return p, nil
}

// drawWeights draws the weights of the fixed points, each relative to its largest, in a band for each β.
func drawWeights(landscapes []mhn.Landscape, order []int, labels []string) *chart.Panel {
	k := len(order)
	p := chart.NewPanel("Weights of each fixed point, over its largest", "β", "")
	var bands plot.ConstantTicks
	for i, l := range landscapes {
		points := slices.SortedFunc(slices.Values(l.Points), func(a, b mhn.FixedPoint) int {
			return cmp.Compare(slices.Index(order, a.Top), slices.Index(order, b.Top))
		})
		weights := mat.NewDense(k, len(points), nil)
		weights.Apply(func(row, j int, _ float64) float64 { return points[j].W[order[row]] / points[j].W[points[j].Top] }, weights)
		p.Add(chart.Heat{Values: weights, Left: float64(i) - 0.46, Right: float64(i) + 0.46, Top: float64(k), Colormap: chart.Sequential, High: 1, Bar: i == 0})
		bands = append(bands, plot.Tick{Value: float64(i), Label: fmt.Sprintf("%.2g", l.Beta)})
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = bands, plot.ConstantTicks{}
	betascan.NameRows(p, labels, order, 270)
	return p
}
