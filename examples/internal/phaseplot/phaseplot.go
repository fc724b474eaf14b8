// Package phaseplot draws the phase diagram of a memory.
package phaseplot

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/examples/internal/chart"
)

// A Line is a phase line with its name and style.
type Line struct {
	dam.Curve
	Name   string
	color  color.Color
	dashes []vg.Length
}

// ListLines returns the lines that have points, in the order in which they are drawn.
func ListLines(c dam.Curves) []Line {
	return slices.DeleteFunc(listStyles(c), func(l Line) bool { return l.Len() == 0 })
}

func listStyles(c dam.Curves) []Line {
	return []Line{
		{c.Retrieval, "capacity", color.Black, chart.Solid},
		{c.Global, "global minimum (RS)", color.Black, chart.Dotted},
		{c.AT, "AT line", color.RGBA{110, 20, 140, 255}, chart.Solid},
		{c.Kauzmann, "Kauzmann line", chart.Color(1), chart.Solid},
		{c.Glass, "RS glass line", color.Black, chart.Dashed},
	}
}

// NewAxis returns the centres of count equal cells between 0 and end.
func NewAxis(count int, end float64) []float64 {
	half := end / float64(2*count)
	return floats.Span(make([]float64, count), half, end-half)
}

var (
	phaseColors = [...]color.RGBA{
		dam.Retrieval: {205, 228, 245, 255},
		dam.Glass:     {250, 222, 195, 255},
		dam.Ergodic:   {255, 255, 255, 255},
	}
	unstableColor = color.RGBA{215, 190, 228, 255}
)

// NewPanel colours each cell of a diagram on axes from [NewAxis] by its phase, and draws the lines.
// Its labels also avoid the points of any obstacles.
func NewPanel(title string, d dam.Diagram, curves dam.Curves, obstacles ...dam.Curve) *chart.Panel {
	columnCount, rowCount := d.Dims()
	maxAlpha, maxT := d.X(0)+d.X(columnCount-1), d.Y(0)+d.Y(rowCount-1)
	cells := image.NewRGBA(image.Rect(0, 0, columnCount, rowCount))
	for i := range columnCount {
		for j := range rowCount {
			cells.SetRGBA(i, rowCount-1-j, phaseColors[d.Phase(i, j)])
		}
	}
	panel := chart.NewPanel(title, "load α", "temperature T")
	panel.Add(plotter.NewImage(cells, 0, 0, maxAlpha, maxT))
	unstable, err := plotter.NewPolygon(outlineUnstableRegion(curves))
	if !panel.Check(err) {
		return panel
	}
	unstable.Color, unstable.Width = unstableColor, 0
	panel.Add(unstable)
	for _, line := range ListLines(curves) {
		panel.Line("", line, line.color, line.dashes)
		obstacles = append(obstacles, line.Curve)
	}
	for phase, label := range positionLabels(d, obstacles, maxAlpha, maxT) {
		if label.clearance > minClearance {
			panel.Text(label.alpha, label.t, dam.Branch(phase).String())
		}
	}
	panel.X.Min, panel.X.Max, panel.Y.Min, panel.Y.Max = 0, maxAlpha, 0, maxT
	return panel
}

// NewLegend returns the legend of a figure of panels from [NewPanel].
func NewLegend() *chart.Panel {
	panel := chart.NewLegend()
	for _, line := range listStyles(dam.Curves{}) {
		panel.Line(line.Name, line, line.color, line.dashes)
	}
	panel.Legend.Add("retrieval, RS unstable", &plotter.Polygon{Color: unstableColor})
	return panel
}

// outlineUnstableRegion returns the boundary of the part of retrieval that lies below the AT line.
func outlineUnstableRegion(c dam.Curves) (outline plotter.XYs) {
	for i, t := range c.AT.Ts {
		outline = append(outline, plotter.XY{X: c.AT.Alphas[i], Y: t})
	}
	for i, t := range slices.Backward(c.Retrieval.Ts) {
		if t < slices.Max(c.AT.Ts) {
			outline = append(outline, plotter.XY{X: c.Retrieval.Alphas[i], Y: t})
		}
	}
	return outline
}

// Distances are fractions of the panel's height. A word is wordAspect times as wide as it is high.
const wordAspect, minClearance = 3.5, 0.03

type labelPosition struct{ alpha, t, clearance float64 }

// positionLabels returns the position in each phase that is farthest from the obstacles and the frame.
func positionLabels(d dam.Diagram, obstacles []dam.Curve, maxAlpha, maxT float64) (best [len(phaseColors)]labelPosition) {
	const sampleCount = 50
	columnCount, rowCount := d.Dims()
	for i := 0; i < columnCount; i += 1 + columnCount/sampleCount {
		for j := 0; j < rowCount; j += 1 + rowCount/sampleCount {
			x, y := d.X(i)/maxAlpha, d.Y(j)/maxT
			clearance := min(x/wordAspect, (1-x)/wordAspect, y, 1-y)
			for _, line := range obstacles {
				for k, alpha := range line.Alphas {
					clearance = min(clearance, max(math.Abs(alpha/maxAlpha-x)/wordAspect, math.Abs(line.Ts[k]/maxT-y)))
				}
			}
			if label := &best[d.Phase(i, j)]; clearance > label.clearance {
				*label = labelPosition{d.X(i), d.Y(j), clearance}
			}
		}
	}
	return best
}
