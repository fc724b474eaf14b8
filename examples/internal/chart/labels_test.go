package chart

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

func TestLabelsOfCoincidentPointsDoNotOverlap(t *testing.T) {
	labels := PointLabels{Points: make(plotter.XYs, 20), FontSize: 8}
	for i := range labels.Points {
		labels.Names = append(labels.Names, fmt.Sprint(10+i))
	}
	p, canvas := NewPanel("", "", ""), &recorder.Canvas{}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -1, 1, -1, 1
	labels.Plot(draw.NewCanvas(canvas, 200, 200), p.Plot)
	var positions []vg.Point
	for _, action := range canvas.Actions {
		if text, ok := action.(*recorder.FillString); ok {
			for _, other := range positions {
				if d := other.Sub(text.Point); max(math.Abs(float64(d.X)), math.Abs(float64(d.Y))) < 8 {
					t.Errorf("%q at %v overlaps the name at %v", text.String, text.Point, other)
				}
			}
			positions = append(positions, text.Point)
		}
	}
	if len(positions) != len(labels.Names) {
		t.Errorf("%d names were drawn, expected %d", len(positions), len(labels.Names))
	}
}
