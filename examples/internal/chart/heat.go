package chart

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Colormap holds the colours of evenly spaced values, from the lowest to the highest.
type Colormap []color.RGBA

// Colormaps for magnitudes, light enough for black lines on top; for signed values; and for images.
var (
	Sequential = Colormap{{255, 252, 230, 255}, {200, 233, 180, 255}, {120, 200, 190, 255}, {70, 160, 205, 255}, {75, 115, 195, 255}}
	Diverging  = Colormap{{20, 70, 140, 255}, {110, 170, 210, 255}, {250, 250, 250, 255}, {240, 150, 110, 255}, {160, 20, 35, 255}}
	Grayscale  = Colormap{{255, 255, 255, 255}, {0, 0, 0, 255}}
)

func (s Colormap) colorAt(fraction float64) color.RGBA {
	if math.IsNaN(fraction) {
		fraction = 0.5
	}
	position := min(max(fraction, 0), 1) * float64(len(s)-1)
	i := min(int(position), len(s)-2)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (position-float64(i))*(float64(b)-float64(a)) + 0.5) }
	return color.RGBA{mix(s[i].R, s[i+1].R), mix(s[i].G, s[i+1].G), mix(s[i].B, s[i+1].B), 255}
}

// Heat draws a matrix as coloured cells, which are evenly spaced on the page whatever the scale
// of the axes. Give it to a panel's Add.
type Heat struct {
	Values                   mat.Matrix // Row 0 is at Top.
	Left, Right, Top, Bottom float64    // The outer edges.
	Colormap                 Colormap
	Low, High                float64 // The values of the first and last colour.
	Bar                      bool    // Whether a colour bar is drawn beside the axes.
}

// DataRange returns the extent of the cells.
func (h Heat) DataRange() (xMin, xMax, yMin, yMax float64) {
	return min(h.Left, h.Right), max(h.Left, h.Right), min(h.Top, h.Bottom), max(h.Top, h.Bottom)
}

// GlyphBoxes reserves space for the colour bar.
func (h Heat) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	if !h.Bar {
		return nil
	}
	return []plot.GlyphBox{{X: 1, Y: 0.5, Max: vg.Point{X: 42, Y: 1}}}
}

// Plot draws the cells and the bar.
func (h Heat) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	rows, columns := h.Values.Dims()
	h.fill(c, vg.Rectangle{Min: vg.Point{X: x(h.Left), Y: y(h.Bottom)}, Max: vg.Point{X: x(h.Right), Y: y(h.Top)}}, func(x, y float64) float64 {
		return (h.Values.At(int(y*float64(rows)), int(x*float64(columns))) - h.Low) / (h.High - h.Low)
	})
	if !h.Bar || h.Low >= h.High {
		return
	}
	bar := vg.Rectangle{Min: vg.Point{X: c.Max.X + 6, Y: c.Min.Y}, Max: vg.Point{X: c.Max.X + 13, Y: c.Max.Y}}
	h.fill(c, bar, func(_, y float64) float64 { return 1 - y })
	style := p.Y.Tick.Label
	style.XAlign, style.YAlign, style.Font.Size = draw.XLeft, draw.YCenter, 9
	for _, tick := range (linearTicks{}).Ticks(h.Low, h.High) {
		c.FillText(style, vg.Point{X: bar.Max.X + 3, Y: c.Y((tick.Value - h.Low) / (h.High - h.Low))}, tick.Label)
	}
}

// fill paints a rectangle with more pixels than the page has, so that scaling blurs no edge.
func (h Heat) fill(c draw.Canvas, r vg.Rectangle, fractionAt func(x, y float64) float64) {
	width, height := 1+4*int(r.Size().X), 1+4*int(r.Size().Y)
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range height {
		for j := range width {
			pixels.SetRGBA(j, i, h.Colormap.colorAt(fractionAt((float64(j)+0.5)/float64(width), (float64(i)+0.5)/float64(height))))
		}
	}
	c.DrawImage(r, pixels)
}
