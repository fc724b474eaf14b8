// Images stores black-and-white images in dense memories of increasing order, and recalls them from
// corrupted copies. Images resemble one another, so a low order blends them into a spurious state.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/examples/internal/source"
	"github.com/assocmem/assocmem/mhn/patterns"
)

var (
	data   = source.RowFlags()
	width  = flag.Int("width", 0, "pixels across an image (default: the images are square)")
	count  = flag.Int("k", 100, "images to store: the first ones")
	orders = demo.List("p", []int{2, 4, 8, 16, 32}, "orders of the interaction")
	lambda = flag.Float64("lambda", 0.5, "λ of the exponential memory; 0 omits it")
	noise  = flag.Float64("noise", 0.25, "fraction of the pixels to flip in a cue")
	seed   = flag.Uint64("seed", 1, "seed of the generated images and the noise")
)

// Of the stored images, the first maxCues are recalled and the first maxDrawn are drawn.
const maxCues, maxDrawn = 100, 5

func main() {
	demo.Main("Recall corrupted images from dense memories of increasing order.", run)
}

func run(ctx context.Context, out demo.Output) error {
	if *count < 1 || *count > 100_000 || len(*orders) > 12 {
		return fmt.Errorf("-k is %d and -p has %d orders, expected 1 to 100000 images and at most 12 orders", *count, len(*orders))
	}
	images, err := loadImages()
	if err != nil {
		return err
	}
	k, n := images.Dims()
	if *width == 0 {
		*width = int(math.Sqrt(float64(n)))
		if *width**width != n {
			return fmt.Errorf("an image has %d pixels, which is not a square number; give -width", n)
		}
	}
	if *width < 1 || n%*width != 0 {
		return fmt.Errorf("-width is %d, expected a divisor of the %d pixels of an image", *width, n)
	}
	var originals, cues [][]float64
	for mu := range min(k, maxCues) {
		cue, err := sim.Corrupt(images.RawRowView(mu), *noise, *seed+uint64(mu))
		if err != nil {
			return fmt.Errorf("-noise: %w", err)
		}
		originals, cues = append(originals, images.RawRowView(mu)), append(cues, cue)
	}
	var models []sim.Model
	for _, p := range *orders {
		models = append(models, sim.Model{P: p})
	}
	if *lambda != 0 {
		models = append(models, sim.Model{Lambda: *lambda})
	}

	panels := []*chart.Panel{drawColumn("stored", originals, *width), drawColumn("cue", cues, *width)}
	table := demo.NewTable("memory", "recalled", "other_image", "spurious", "wrong_pixels")
	for _, model := range models {
		name := fmt.Sprintf("p = %d", model.P)
		if model.P == 0 {
			name = "exponential"
		}
		states, row, err := recall(ctx, name, images, model, cues)
		if err != nil {
			return err
		}
		table.Add(row...)
		panels = append(panels, drawColumn(name, states, *width))
	}
	fmt.Printf("%d images of %d pixels, %d cues\n", k, n, len(cues))
	height := 0.35 + 0.8*float64(min(len(cues), maxDrawn))*min(float64(n)/float64(*width**width), 3)
	figure := chart.Figure{Columns: len(panels), Panels: panels, Width: 1, Height: height}
	return errors.Join(table.Print(), out.CSV("images", table), out.Figure("images", figure))
}

// loadImages returns the images as signs, thresholded halfway between their darkest and their lightest pixel.
func loadImages() (*mat.Dense, error) {
	set, err := data.Patterns(func() (patterns.Set, error) { return generateFlowers(*count, *seed), nil })
	if err != nil {
		return nil, err
	}
	k, n := set.Data.Dims()
	first := set.Data.Slice(0, min(k, *count), 0, n)
	return sim.Signs(first, mat.Min(first)/2+mat.Max(first)/2)
}

// recall returns the state that each cue ends in, and a row of the table.
func recall(ctx context.Context, name string, images *mat.Dense, model sim.Model, cues [][]float64) (states [][]float64, row []any, err error) {
	network, err := sim.New(images, model)
	if err != nil {
		return nil, nil, err
	}
	recalled, other, wrong, progress := 0, 0, 0.0, demo.Progress(name)
	for mu, cue := range cues {
		end, err := sim.Relaxation{Network: network, Cue: cue}.Solve(ctx)
		if err != nil {
			return nil, nil, err
		}
		switch {
		case slices.Equal(end.State, images.RawRowView(mu)):
			recalled++
		case end.Outcome == sim.Stored:
			other++
		}
		states, wrong = append(states, end.State), wrong+floats.Distance(end.State, images.RawRowView(mu), 1)/2
		progress(mu+1, len(cues))
	}
	return states, []any{name, recalled, other, len(cues) - recalled - other, wrong / float64(len(cues))}, nil
}
