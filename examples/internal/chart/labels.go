package chart

import (
	"image/color"
	"math"
	"math/cmplx"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// PointLabels draws a name near each point, where it overlaps no point, name or legend. A distant
// name is joined to its point by a line. Give it to a panel's Add.
type PointLabels struct {
	Points   plotter.XYs
	Names    []string // An empty name only keeps its point clear.
	FontSize vg.Length
}

// Plot places the names greedily, each at the first free position of a spiral around its point.
// A name that has none is omitted.
func (l PointLabels) Plot(c draw.Canvas, p *plot.Plot) {
	const (
		pointRadius, maxDistance = 3, 120
		maxUnjoinedDistance      = 7
		goldenAngle              = 2.39996
	)
	style := p.Legend.TextStyle
	style.Font.Size, style.XAlign, style.YAlign = l.FontSize, draw.XCenter, draw.YCenter
	x, y := p.Transforms(&c)
	legend := p.Legend.Rectangle(c)
	// Legend.Rectangle returns the mirror image of the legend's position.
	legend.Min.X, legend.Max.X = c.Min.X+c.Max.X-legend.Max.X, c.Min.X+c.Max.X-legend.Min.X
	occupied := []vg.Rectangle{legend}
	for _, point := range l.Points {
		occupied = append(occupied, newRectangle(vg.Point{X: x(point.X), Y: y(point.Y)}, vg.Point{X: pointRadius, Y: pointRadius}))
	}
	for i, name := range l.Names {
		point, halfSize := vg.Point{X: x(l.Points[i].X), Y: y(l.Points[i].Y)}, vg.Point{X: style.Width(name)/2 + 1, Y: l.FontSize * 0.55}
		for step, distance := 0.0, pointRadius+1.5; name != "" && distance < maxDistance; step, distance = step+1, distance+0.15 {
			direction := cmplx.Rect(1, goldenAngle*step)
			// The anchor is the point of the name's rectangle that faces its point.
			anchor := point.Add(vg.Point{X: vg.Length(distance * real(direction)), Y: vg.Length(distance * imag(direction))})
			side := direction / complex(max(math.Abs(real(direction)), math.Abs(imag(direction))), 0)
			center := anchor.Add(vg.Point{X: halfSize.X * vg.Length(real(side)), Y: halfSize.Y * vg.Length(imag(side))})
			box := newRectangle(center, halfSize)
			if !c.Contains(box.Min) || !c.Contains(box.Max) || overlapsAny(box, occupied) {
				continue
			}
			if distance > maxUnjoinedDistance {
				c.StrokeLine2(draw.LineStyle{Color: color.Gray{Y: 130}, Width: 0.4}, point.X, point.Y, anchor.X, anchor.Y)
			}
			c.FillText(style, center, name)
			occupied = append(occupied, box)
			break
		}
	}
}

func newRectangle(center, halfSize vg.Point) vg.Rectangle {
	return vg.Rectangle{Min: center.Sub(halfSize), Max: center.Add(halfSize)}
}

func overlapsAny(a vg.Rectangle, others []vg.Rectangle) bool {
	for _, b := range others {
		if a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
			return true
		}
	}
	return false
}

// Truncate returns name, shortened with an ellipsis to at most length characters.
func Truncate(name string, length int) string {
	if runes := []rune(name); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return name
}
