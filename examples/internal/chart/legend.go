package chart

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const legendWidth = 1.9 * vg.Inch

// NewLegend returns a panel for [Figure.Legend]. Give it items that have no points.
func NewLegend() *Panel {
	panel := NewPanel("", "", "")
	panel.Legend.Left, panel.Legend.YOffs = true, -vg.Inch/3
	return panel
}

// drawLegend draws the figure's legend, if it has one, and returns the rest of the canvas.
func (f Figure) drawLegend(canvas draw.Canvas) draw.Canvas {
	if f.Legend == nil {
		return canvas
	}
	f.Legend.Legend.Draw(draw.Crop(canvas, canvas.Size().X-legendWidth, 0, 0, 0))
	return draw.Crop(canvas, 0, -legendWidth, 0, 0)
}
