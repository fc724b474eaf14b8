package main

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/mhn/patterns"
)

// generateFlowers draws k flowers, each with its own petals, phase and inner radius, as signs on a square of pixels.
// The number of petals is the label.
func generateFlowers(k int, seed uint64) patterns.Set {
	const side = 40
	rng, images := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(k, side*side, nil)
	labels := make([]string, k)
	for mu := range k {
		petals, amplitude, innerRadius, phase := float64(3+mu%5), 0.2+0.15*rng.Float64(), 0.25*rng.Float64(), 2*math.Pi*rng.Float64()
		labels[mu] = fmt.Sprint(petals)
		for i := range side * side {
			x, y := float64(2*(i%side)+1)/side-1, float64(2*(i/side)+1)/side-1
			images.Set(mu, i, -1)
			if r := math.Hypot(x, y); innerRadius < r && r < 0.62+amplitude*math.Cos(petals*math.Atan2(y, x)+phase) {
				images.Set(mu, i, 1)
			}
		}
	}
	return patterns.Set{Data: images, Rows: labels}
}

// drawColumn draws the first few states one above the other, with +1 black.
func drawColumn(title string, states [][]float64, width int) *chart.Panel {
	panel := chart.NewPanel(title, "", "")
	panel.HideAxes()
	height := len(states[0]) / width
	scale := max(1, 400/max(width, height)) // Keeps the pixels sharp when the image is scaled.
	for row, state := range states[:min(len(states), maxDrawn)] {
		raster := image.NewGray(image.Rect(0, 0, scale*width, scale*height))
		for y := range scale * height {
			for x := range scale * width {
				raster.SetGray(x, y, color.Gray{Y: uint8(115 * (1 - state[y/scale*width+x/scale]))})
			}
		}
		panel.Add(plotter.NewImage(raster, 0, -float64(row)-0.94, 1, -float64(row)))
	}
	return panel
}
