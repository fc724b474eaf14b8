package main

import (
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/mhn"
)

const (
	// A tree of up to maxFullSize patterns is drawn whole. A larger one is condensed to maxLeaves.
	maxFullSize, maxLeaves = 60, 24
	maxColors              = 12
	// The axis ends within maxBetaRatio of the median split, so that near copies do not dominate it.
	maxBetaRatio     = 30
	maxNameLength    = 48
	minColorFraction = 0.45

	// These are in points.
	rowHeight, imageRowHeight, minLineWidth, maxLineWidth = 11, 24, 1.1, 9
)

var mixedColor = color.Gray{Y: 40}

// A palette colors a group by its main class, or by its main cluster if there are no classes.
type palette struct {
	indices []int // of the color of each pattern, or −1
	names   []string
}

func newPalette(classes classification, partition mhn.Partition) (p palette) {
	if classes.classes == nil {
		for i := range min(len(partition.Clusters), maxColors) {
			p.names = append(p.names, fmt.Sprint("cluster ", i))
		}
		p.indices = partition.Labels
		return p
	}
	p.names = classes.classes[:min(len(classes.classes), maxColors)]
	for _, name := range classes.names {
		p.indices = append(p.indices, slices.Index(p.names, name))
	}
	return p
}

// colorOf returns the most frequent color of the members if enough have it, or mixedColor.
func (p palette) colorOf(members []int) color.Color {
	counts := make([]int, len(p.names))
	for _, pattern := range members {
		if i := p.indices[pattern]; i >= 0 && i < len(counts) {
			counts[i]++
		}
	}
	if len(counts) > 0 && float64(slices.Max(counts)) >= minColorFraction*float64(len(members)) {
		return chart.ClassColor(slices.Index(counts, slices.Max(counts)))
	}
	return mixedColor
}

// drawFigure draws the condensed tree. For a small set it adds the entropy of every attractor.
func drawFigure(ctx context.Context, tree mhn.Tree, partition mhn.Partition, classes classification) (chart.Figure, error) {
	isSmall, leafLimit := len(tree.Own) <= maxFullSize, maxLeaves
	if isSmall {
		leafLimit = maxFullSize
	}
	groups, colors := condense(tree, leafLimit).listGroups(), newPalette(classes, partition)
	low, high := chooseRange(groups)
	panel, rows := chart.NewPanel("Tree of attractors", "β", ""), map[*group]float64{}
	leaves := leafColumn{high: high}
	for _, g := range groups {
		rows[g] = -float64(len(leaves.names))
		if g.children != nil {
			rows[g] = (rows[g.children[0]] + rows[g.children[1]]) / 2
			for _, child := range g.children {
				addLine(panel, plotter.XYs{{X: min(g.end, high), Y: rows[g]}, {X: min(g.end, high), Y: rows[child]}}, colors.colorOf(child.members), minLineWidth)
			}
		} else {
			addLine(panel, plotter.XYs{{X: min(g.end, high), Y: rows[g]}, {X: high, Y: rows[g]}}, color.Gray{Y: 220}, minLineWidth/2)
			if err := leaves.add(ctx, tree, g, classes, low); err != nil {
				return chart.Figure{}, err
			}
		}
		drawGroup(panel, g, rows[g], low, high, colors.colorOf(g.members), len(tree.Own))
	}
	panel.Add(leaves)
	panel.HideY()
	panel.Y.Min, panel.Y.Max = 0.4-float64(len(leaves.names)), 0.6

	figure := chart.Figure{Columns: 1, Panels: []*chart.Panel{panel}, Legend: chart.NewLegend(), Width: 7}
	figure.Height = max(3, 0.9+float64(len(leaves.names))*float64(leaves.rowHeight()/vg.Inch))
	for i, name := range colors.names {
		figure.Legend.Points(chart.Truncate(name, maxNameLength/2), plotter.XYs{}, chart.ClassColor(i))
	}
	figure.Legend.Points("mixed or other", plotter.XYs{}, mixedColor)
	if isSmall {
		diagram, err := drawEntropies(tree, colors, low, high)
		if err != nil {
			return chart.Figure{}, err
		}
		figure.Columns, figure.Panels, figure.Width = 2, []*chart.Panel{diagram, panel}, 5
	}
	for _, p := range figure.Panels {
		p.X.Min, p.X.Max = low, high
		chart.Log(&p.X)
	}
	return figure, nil
}

func chooseRange(groups []*group) (low, high float64) {
	var ends []float64
	for _, g := range groups {
		if !math.IsInf(g.end, 1) {
			ends = append(ends, g.end)
		}
	}
	if len(ends) == 0 {
		return 0.5, 2
	}
	slices.Sort(ends)
	return ends[0] / 1.6, 1.2 * min(ends[len(ends)-1], maxBetaRatio*ends[len(ends)/2])
}

// drawGroup draws a line whose width grows as the square root of the size at each β.
func drawGroup(p *chart.Panel, g *group, row, low, high float64, ink color.Color, patternCount int) {
	const maxWidthRatio = 1.03
	from := g.sizes[0]
	for i, to := range append(slices.Clone(g.sizes[1:]), plotter.XY{X: g.end}) {
		if from.Y > maxWidthRatio*to.Y || i == len(g.sizes)-1 {
			width := max(maxLineWidth*math.Sqrt(from.Y/float64(max(patternCount, 10*maxFullSize))), minLineWidth)
			addLine(p, plotter.XYs{{X: min(max(from.X, low), high), Y: row}, {X: min(max(to.X, low), high), Y: row}}, ink, vg.Length(width))
			from = to
		}
	}
}

func drawEntropies(tree mhn.Tree, colors palette, low, high float64) (*chart.Panel, error) {
	panel := chart.NewPanel("Attractors", "β", "entropy H(w), nats")
	for i, b := range tree.Branches {
		betas, weights, err := tree.Trace(i)
		if err != nil {
			return nil, err
		}
		var curve plotter.XYs
		for j, beta := range betas {
			curve = append(curve, plotter.XY{X: beta, Y: stat.Entropy(weights.RawRowView(j))})
		}
		if last := curve[len(curve)-1]; b.Lost == nil && last.X < high {
			curve = append(curve, plotter.XY{X: high, Y: last.Y})
		}
		ink := colors.colorOf([]int{floats.MaxIdx(weights.RawRowView(len(betas) - 1))})
		addLine(panel, curve, ink, minLineWidth)
		if b.Born != nil && b.Born.Beta > low {
			panel.Points("", curve[:1], ink)
		}
	}
	panel.Y.Min, panel.Y.Max = 0, 1.03*math.Log(float64(max(len(tree.Own), 2)))
	return panel, nil
}

func addLine(p *chart.Panel, curve plotter.XYs, ink color.Color, width vg.Length) {
	line, err := plotter.NewLine(curve)
	if p.Check(err) {
		line.Color, line.Width = ink, width
		p.Add(line)
	}
}

// A leafColumn draws the name of each leaf to the right of the axes, after its attractor's image if any.
type leafColumn struct {
	high   float64
	names  []string
	images []*mat.Dense // nil where there is none
}

func (l *leafColumn) add(ctx context.Context, tree mhn.Tree, g *group, classes classification, low float64) error {
	l.names, l.images = append(l.names, chart.Truncate(classes.describe(g.members), maxNameLength)), append(l.images, nil)
	beta := math.Sqrt(max(g.sizes[0].X, low) * min(g.end, l.high))
	branch := tree.Groups(beta)[g.core]
	if *imageWidth == 0 || branch < 0 || !tree.Branches[branch].Lives(beta) {
		return nil
	}
	point, err := tree.Point(ctx, branch, beta)
	if err == nil {
		l.images[len(l.images)-1] = mat.NewDense(len(point.X) / *imageWidth, *imageWidth, point.X)
	}
	return err
}

func (l leafColumn) rowHeight() vg.Length {
	if *imageWidth > 0 {
		return imageRowHeight
	}
	return rowHeight
}

// textLayout returns the style of the names, and their distance from the axes.
func (l leafColumn) textLayout(p *plot.Plot) (draw.TextStyle, vg.Length) {
	style := p.X.Tick.Label
	style.XAlign, style.YAlign, style.Font.Size = draw.XLeft, draw.YCenter, 8
	if *imageWidth > 0 {
		return style, imageRowHeight + 5
	}
	return style, 3
}

// GlyphBoxes reserves space for the names.
func (l leafColumn) GlyphBoxes(p *plot.Plot) (boxes []plot.GlyphBox) {
	style, indent := l.textLayout(p)
	for _, name := range l.names {
		boxes = append(boxes, plot.GlyphBox{X: 1, Y: 0.5, Max: vg.Point{X: indent + style.Width(name), Y: 1}})
	}
	return boxes
}

// Plot draws the images and the names.
func (l leafColumn) Plot(c draw.Canvas, p *plot.Plot) {
	_, y := p.Transforms(&c)
	style, indent := l.textLayout(p)
	for i, name := range l.names {
		center := y(-float64(i))
		c.FillText(style, vg.Point{X: c.Max.X + indent, Y: center}, name)
		if image := l.images[i]; image != nil {
			const half = imageRowHeight/2 - 0.5
			frame, unit := c, plot.New()
			frame.Rectangle = vg.Rectangle{Min: vg.Point{X: c.Max.X + 2, Y: center - half}, Max: vg.Point{X: c.Max.X + 2 + 2*half, Y: center + half}}
			unit.X.Min, unit.X.Max, unit.Y.Min, unit.Y.Max = 0, 1, 0, 1
			chart.Heat{Values: image, Right: 1, Top: 1, Colormap: chart.Grayscale, Low: mat.Min(image), High: mat.Max(image)}.Plot(frame, unit)
		}
	}
}
