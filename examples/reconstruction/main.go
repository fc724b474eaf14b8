// Reconstruction draws figure 4 of "A Bifurcation Theory for the Equilibria of Modern Hopfield
// Networks": the Gram matrix as the fixed points at each β retain it, beside the same for as many
// clusters of an agglomerative clustering.
//
//	go run ./examples/reconstruction
//	go run ./examples/reconstruction -data expression.tsv -transpose -min-std 1
package main

import (
	"context"
	"flag"
	"fmt"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/examples/internal/betascan"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/examples/internal/source"
	"github.com/assocmem/assocmem/mhn"
)

var (
	data       = source.Flags()
	betas      = betascan.Flags()
	linkage    = flag.String("linkage", "average", "`name` of the linkage: average, single, complete or ward")
	uncentered = flag.Bool("uncentered", false, "keep the origin of the patterns")
)

func main() {
	demo.Main("Reconstruct the Gram matrix from fixed points and from clusters, level by level.", run)
}

func run(ctx context.Context, out demo.Output) error {
	c := mhn.Comparison{Uncentered: *uncentered, Progress: demo.Progress("comparison")}
	for c.Linkage.String() != *linkage {
		c.Linkage++
		if c.Linkage > mhn.WardLinkage {
			return fmt.Errorf("-linkage is %q, expected average, single, complete or ward", *linkage)
		}
	}
	set, network, err := data.Load(betascan.Lineages)
	if err != nil {
		return err
	}
	s, err := betascan.New(ctx, network, *betas)
	if err != nil {
		return err
	}
	c.Network = network
	for _, l := range s.Shown {
		// One fixed point and one cluster retain nothing.
		if len(l.Points) > 1 || *betas != nil || len(s.Shown) == 1 {
			c.Betas = append(c.Betas, l.Beta)
		}
	}
	shown, err := c.Solve(ctx)
	if err != nil {
		return err
	}
	figure, err := drawMatrices(ctx, network, shown, set.Rows)
	if err != nil {
		return err
	}
	// The curve takes at most 40 of the β, since each holds the weights of all its points.
	c.Betas = nil
	for i := 0; i < len(s.Betas); i += 1 + len(s.Betas)/40 {
		c.Betas = append(c.Betas, s.Betas[i])
	}
	all, err := c.Solve(ctx)
	if err != nil {
		return err
	}

	if err := newTable(shown).Print(); err != nil {
		return err
	}
	if err := out.CSV("reconstruction", newTable(all)); err != nil {
		return err
	}
	if err := out.Figure("reconstruction", figure); err != nil {
		return err
	}
	return out.Figure("reconstruction_loss", drawLosses(all))
}

func newTable(a mhn.Agreement) *demo.Table {
	t := demo.NewTable("beta", "fixed_points", "point_loss", "cluster_loss", "distance")
	for _, m := range a.Matches {
		t.Add(m.Beta, m.Count, m.PointLoss, m.ClusterLoss, m.Distance)
	}
	return t
}

// drawMatrices draws Ĝ from the fixed points above Ĝ from the clusters, all in the same colours.
func drawMatrices(ctx context.Context, network *mhn.Network, a mhn.Agreement, labels []string) (chart.Figure, error) {
	var grams []*mat.Dense
	var titles []string
	limit := 0.0
	for row := range 2 {
		for _, m := range a.Matches {
			weights, title := m.Points, fmt.Sprintf("Fixed points: %d, at β = %.3g", m.Count, m.Beta)
			if row == 1 {
				weights, title = m.Clusters, fmt.Sprintf("Clusters: %d, at a distance of %.2f", m.Count, m.Distance)
			}
			fit, err := mhn.Reconstruction{Network: network, W: weights, Uncentered: *uncentered, Affine: !*uncentered}.Solve(ctx)
			if err != nil {
				return chart.Figure{}, err
			}
			k, _ := fit.Gram.Dims()
			grams, titles, limit = append(grams, fit.Gram), append(titles, title), max(limit, mat.Trace(fit.Gram)/float64(k))
		}
	}
	figure := chart.Figure{Columns: len(a.Matches), Width: 3.9, Height: 3.4}
	order := a.Dendrogram.Order()
	for i, gram := range grams {
		panel := betascan.Matrix(titles[i], gram, order, limit)
		panel.X.Label.Text, panel.Y.Label.Text = "patterns, in the order of the rows", ""
		if i%figure.Columns == 0 {
			betascan.NameRows(panel, labels, order, 200)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure, nil
}

func drawLosses(a mhn.Agreement) chart.Figure {
	var points, clusters plotter.XYs
	for _, m := range a.Matches {
		points, clusters = append(points, plotter.XY{X: m.Beta, Y: m.PointLoss}), append(clusters, plotter.XY{X: m.Beta, Y: m.ClusterLoss})
	}
	p := chart.NewPanel("Reconstructions of the Gram matrix", "β", "distance, relative to the norm of G")
	p.Line("fixed points to G", points, chart.Color(0), chart.Solid)
	p.Line("clusters to G", clusters, chart.Color(1), chart.Dashed)
	p.Line("fixed points to clusters", a, chart.Color(6), chart.Dotted)
	p.Y.Min, p.Y.Max = 0, 1.3*max(p.Y.Max, 1e-3)
	chart.Log(&p.X)
	return chart.Figure{Panels: []*chart.Panel{p}, Width: 4.4, Height: 3.2}
}
