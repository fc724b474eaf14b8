package betascan

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/mhn"
)

const (
	maxNames      = 60 // More would be too small to read.
	maxNameLength = 34
	maxClasses    = 12 // The number of distinct colours of chart.ClassColor.
)

// findClasses returns the distinct labels in ascending order, or nil if they are too many to be classes.
func findClasses(labels []string) []string {
	classes := slices.Compact(slices.Sorted(slices.Values(labels)))
	if len(classes) > maxClasses || len(classes) == len(labels) {
		return nil
	}
	return classes
}

// Entropy draws the mean entropy against β, with the network's scales, and that of up to three other scans.
func (s Scan) Entropy(others ...Scan) *chart.Panel {
	p := chart.NewPanel("Entropy of the fixed points", "β", "H(w), mean over starts")
	p.Line(s.Name, s, chart.Color(6), chart.Solid)
	for i, other := range others {
		p.Line(other.Name, other, chart.Color(3+i), chart.Solid)
	}
	maxEntropy := 1.05*slices.Max(s.Entropies) + 0.01
	for i, beta := range []float64{s.Scales.Critical, s.Scales.Variance, s.Scales.Neighbor} {
		if !math.IsInf(beta, 1) {
			label := [...]string{"critical scale", "variance scale", "neighbour scale"}[i]
			p.Line(label, plotter.XYs{{X: beta}, {X: beta, Y: maxEntropy}}, chart.Color(i), [...][]vg.Length{chart.Dashed, chart.Solid, chart.Dotted}[i])
		}
	}
	for i, l := range s.Shown {
		p.Markers("", plotter.XYs{{X: l.Beta, Y: l.MeanEntropy}}, i)
	}
	p.X.Min, p.Y.Max = p.X.Min/1.1, 1.27*maxEntropy
	chart.Log(&p.X)
	return p
}

// Components draws the patterns and the fixed points shown, on the first two principal components.
// The patterns are coloured if their labels are classes, and otherwise named if they are few.
func (s Scan) Components(ctx context.Context, labels []string) (*chart.Panel, error) {
	pca, err := mhn.PCA{Network: s.Network}.Solve(ctx)
	if err != nil {
		return nil, err
	}
	axis := func(j int) string {
		return fmt.Sprintf("component %d (%.0f%% of the variance)", j+1, 100*pca.Variances[j]/pca.Total)
	}
	p := chart.NewPanel("Patterns and fixed points", axis(0), axis(1))
	k, _ := s.Network.Dims()
	points := make(plotter.XYs, k)
	for mu := range points {
		points[mu].X, points[mu].Y = pca.Scores.At(mu, 0), pca.Scores.At(mu, 1)
	}
	classes := findClasses(labels)
	if classes == nil {
		p.Points("patterns", points, chart.Color(5))
	}
	for i, class := range classes {
		var members plotter.XYs
		for mu, label := range labels {
			if label == class {
				members = append(members, points[mu])
			}
		}
		p.Points(chart.Truncate(class, maxNameLength), members, chart.ClassColor(i))
	}
	names := chart.PointLabels{Points: points, FontSize: 6}
	if classes == nil && k <= maxNames {
		for _, label := range labels {
			names.Names = append(names.Names, chart.Truncate(label, maxNameLength))
		}
	}
	for i, l := range s.Shown {
		if len(l.Points) == k && len(s.Shown) > 1 {
			continue // These are the patterns.
		}
		points := make(plotter.XYs, len(l.Points))
		for j, point := range l.Points {
			scores, err := pca.Of(point.W)
			if err != nil {
				return nil, err
			}
			points[j].X, points[j].Y = scores[0], scores[1]
		}
		p.Markers(fmt.Sprintf("β = %.3g", l.Beta), points, i)
		names.Points = append(names.Points, points...)
	}
	p.Add(names)
	p.Legend.Top, p.Legend.YOffs = false, 4
	width, height := p.X.Max-p.X.Min, p.Y.Max-p.Y.Min
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = p.X.Min-width/8, p.X.Max+0.55*width, p.Y.Min-height/10, p.Y.Max+height/10
	return p, nil
}

// NameRows labels the Y axis of a panel whose row i, from the top, covers one unit and is the pattern
// order[i]. Consecutive rows with the same label share a tick. height is that of the axis, in points.
func NameRows(p *chart.Panel, labels []string, order []int, height vg.Length) {
	ticks := newGroupTicks(labels, order)
	if len(ticks) > maxNames {
		return
	}
	for i := range ticks {
		ticks[i].Value = float64(len(order)) - ticks[i].Value
	}
	p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Label.Text = ticks, 0, ""
	p.Y.Tick.Label.Font.Size = min(9, height/vg.Length(len(ticks)))
}

// NameColumns is NameRows for the X axis, which has space only for a few short labels.
func NameColumns(p *chart.Panel, labels []string, order []int) {
	if ticks := newGroupTicks(labels, order); len(ticks) <= maxClasses {
		for i := range ticks {
			ticks[i].Label = chart.Truncate(ticks[i].Label, 36/len(ticks)+1)
		}
		p.X.Tick.Marker, p.X.Tick.Length, p.X.Label.Text = ticks, 0, ""
	}
}

// newGroupTicks returns a tick at the center of each run of equal labels.
func newGroupTicks(labels []string, order []int) (ticks plot.ConstantTicks) {
	first := 0
	for i, mu := range order {
		if i+1 == len(order) || labels[order[i+1]] != labels[mu] {
			ticks = append(ticks, plot.Tick{Value: float64(first+i+1) / 2, Label: chart.Truncate(labels[mu], maxNameLength)})
			first = i + 1
		}
	}
	return ticks
}

// Gram returns the Gram matrix of the centred patterns.
func Gram(ctx context.Context, network *mhn.Network) (*mat.Dense, error) {
	k, _ := network.Dims()
	fit, err := mhn.Reconstruction{Network: network, W: mat.NewDiagDense(k, slices.Repeat([]float64{1}, k))}.Solve(ctx)
	return fit.Gram, err
}

// Matrix draws a matrix of overlaps within ±limit, with the patterns in the given order if there is one.
func Matrix(title string, m mat.Matrix, order []int, limit float64) *chart.Panel {
	k, _ := m.Dims()
	if order != nil {
		var sorted mat.Dense
		sorted.Apply(func(i, j int, _ float64) float64 { return m.At(order[i], order[j]) }, m)
		m = &sorted
	}
	p := chart.NewPanel(title, "pattern", "pattern")
	p.Add(chart.Heat{Values: m, Right: float64(k), Top: float64(k), Colormap: chart.Diverging, Low: -limit, High: limit, Bar: true})
	p.X.Tick.Marker, p.Y.Tick.Marker, p.X.Width, p.Y.Width = plot.ConstantTicks{}, plot.ConstantTicks{}, 0, 0
	return p
}
