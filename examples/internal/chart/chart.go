// Package chart draws the figures of the example programs in a common style.
package chart

import (
	"bytes"
	"errors"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Color returns the i-th colour of the Okabe–Ito palette, which colour-blind readers can tell apart.
func Color(i int) color.Color {
	palette := []color.RGBA{
		{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
		{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}, {140, 140, 140, 255},
	}
	return palette[i%len(palette)]
}

// ClassColor returns the i-th of twelve colours, for more classes than [Color] can distinguish.
func ClassColor(i int) color.Color {
	palette := []color.RGBA{
		{31, 119, 180, 255}, {255, 127, 14, 255}, {44, 160, 44, 255}, {214, 39, 40, 255}, {148, 103, 189, 255}, {140, 86, 75, 255},
		{227, 119, 194, 255}, {127, 127, 127, 255}, {188, 189, 34, 255}, {23, 190, 207, 255}, {20, 30, 110, 255}, {250, 210, 0, 255},
	}
	return palette[i%len(palette)]
}

// Dash patterns for [Panel.Line].
var (
	Solid  []vg.Length
	Dashed = []vg.Length{5, 2.5}
	Dotted = []vg.Length{1.2, 1.8}
)

// A Panel is one pair of axes. Its methods keep their first error for [Figure.Encode] to return,
// and omit items with an empty label from the legend.
type Panel struct {
	*plot.Plot
	err error
}

// NewPanel returns empty axes.
func NewPanel(title, x, y string) *Panel {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, x, y
	p.Title.TextStyle.Font.Size, p.Title.Padding = 11, 4
	p.Legend.TextStyle.Font.Size, p.Legend.Top, p.Legend.ThumbnailWidth, p.Legend.Padding = 9, true, 18, 1.5
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font.Size, axis.Tick.Label.Font.Size = 11, 9
		axis.Tick.Marker, axis.Tick.Length, axis.Padding = linearTicks{}, 4, 0
	}
	return &Panel{Plot: p}
}

// Log makes an axis logarithmic. Everything drawn along it must be positive.
func Log(axis *plot.Axis) {
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, logTicks{}
}

// Line draws a curve.
func (p *Panel) Line(label string, curve plotter.XYer, c color.Color, dashes []vg.Length) {
	if line, err := plotter.NewLine(curve); p.Check(err) {
		line.Color, line.Width, line.Dashes = c, 1.3, dashes
		p.Show(label, line)
	}
}

// Points draws a dot at each point.
func (p *Panel) Points(label string, points plotter.XYer, c color.Color) {
	if dots, err := plotter.NewScatter(points); p.Check(err) {
		dots.GlyphStyle = draw.GlyphStyle{Color: c, Radius: 2, Shape: draw.CircleGlyph{}}
		p.Show(label, dots)
	}
}

// Markers draws the shape-th of six black symbols at each point.
func (p *Panel) Markers(label string, points plotter.XYer, shape int) {
	shapes := []draw.GlyphDrawer{draw.PlusGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.RingGlyph{}, draw.PyramidGlyph{}}
	if markers, err := plotter.NewScatter(points); p.Check(err) {
		markers.GlyphStyle = draw.GlyphStyle{Color: color.Black, Radius: 3.5, Shape: shapes[shape%len(shapes)]}
		p.Show(label, markers)
	}
}

// ErrorBars draws dots with bars that extend errs[i] above and below them.
func (p *Panel) ErrorBars(label string, points plotter.XYer, errs []float64, c color.Color) {
	extents := make(plotter.YErrors, len(errs))
	for i, e := range errs {
		extents[i].Low, extents[i].High = e, e
	}
	bars, err := plotter.NewYErrorBars(struct {
		plotter.XYer
		plotter.YErrorer
	}{points, extents})
	if p.Check(err) {
		bars.Color, bars.Width, bars.CapWidth = c, 0.7, 3
		p.Add(bars)
		p.Points(label, points, c)
	}
}

// Text writes a note centred on (x, y).
func (p *Panel) Text(x, y float64, note string) {
	if labels, err := plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{{X: x, Y: y}}, Labels: []string{note}}); p.Check(err) {
		style := &labels.TextStyle[0]
		style.Font.Size, style.XAlign, style.YAlign = 10, draw.XCenter, draw.YCenter
		p.Add(labels)
	}
}

// Show draws an item and adds it to the legend.
func (p *Panel) Show(label string, item interface {
	plot.Plotter
	plot.Thumbnailer
},
) {
	p.Add(item)
	if label != "" {
		p.Legend.Add(label, item)
	}
}

// Check keeps err if it is the panel's first, and reports whether it is nil.
func (p *Panel) Check(err error) bool {
	if p.err == nil {
		p.err = err
	}
	return err == nil
}

// A Figure is a grid of panels, given row by row. A nil panel leaves its cell empty.
type Figure struct {
	Columns       int
	Panels        []*Panel
	Legend        *Panel  // If not nil, its legend is drawn to the right of the grid; see [NewLegend].
	Width, Height float64 // Of one panel, in inches; 0 means 3.6 by 3.
}

// Encode draws the figure as "png" or "svg".
func (f Figure) Encode(format string) ([]byte, error) {
	if len(f.Panels) == 0 {
		return nil, errors.New("the figure has no panels")
	}
	columns := min(max(f.Columns, 1), len(f.Panels))
	grid := make([][]*plot.Plot, (len(f.Panels)+columns-1)/columns)
	for i := range grid {
		grid[i] = make([]*plot.Plot, columns)
	}
	for i, p := range f.Panels {
		if p == nil {
			continue
		}
		if p.err != nil {
			return nil, p.err
		}
		grid[i/columns][i%columns] = p.Plot
	}
	if f.Width == 0 {
		f.Width, f.Height = 3.6, 3
	}
	width, height := vg.Length(f.Width*float64(columns))*vg.Inch, vg.Length(f.Height*float64(len(grid)))*vg.Inch
	if f.Legend != nil {
		width += legendWidth
	}
	var canvas vg.CanvasWriterTo = vgsvg.New(width, height)
	if format == "png" {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(200))}
	}
	tiles := draw.Tiles{Rows: len(grid), Cols: columns, PadX: 14, PadY: 10, PadTop: 5, PadBottom: 5, PadLeft: 5, PadRight: 10}
	// Package plot lays out the label of a logarithmic Y axis at the arithmetic mean of its range, near
	// the top. So it is given a blank label, and the real one is drawn here.
	labels := map[*plot.Plot]string{}
	for _, p := range f.Panels {
		if p != nil && p.Y.Scale == (plot.LogScale{}) && p.Y.Label.Text != "" {
			labels[p.Plot], p.Y.Label.Text = p.Y.Label.Text, " "
			defer func() { p.Y.Label.Text = labels[p.Plot] }()
		}
	}
	for i, row := range plot.Align(grid, tiles, f.drawLegend(draw.New(canvas))) {
		for j, tile := range row {
			p := grid[i][j]
			if p == nil {
				continue
			}
			p.Draw(tile)
			style, data := p.Y.Label.TextStyle, p.DataCanvas(tile)
			style.Rotation += math.Pi / 2
			tile.FillText(style, vg.Point{X: tile.Min.X + style.Height(" ") - style.FontExtents().Descent, Y: data.Center().Y}, labels[p])
		}
	}
	var image bytes.Buffer
	_, err := canvas.WriteTo(&image)
	return image.Bytes(), err
}
