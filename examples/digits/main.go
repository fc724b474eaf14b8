// Digits draws figure 2 of "A Bifurcation Theory for the Equilibria of Modern Hopfield Networks":
// the fixed points of a set of images, from their mean at small β to the images themselves.
//
//	go run ./examples/digits
//	go run ./examples/digits -data t10k-images-idx3-ubyte.gz -labels t10k-labels-idx1-ubyte.gz -per-label 5 -scale 255
//
// The paper stores an autoencoder's latent vectors. This stores pixels, so its β are not the paper's.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/assocmem/assocmem/examples/internal/betascan"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/examples/internal/source"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

var (
	data  = source.Flags()
	betas = betascan.Flags()
	width = flag.Int("width", 0, "`pixels` in a row of an image (default: the images are square)")
)

func main() {
	demo.Main("Draw the fixed points of a set of images, as β increases.", run)
}

func run(ctx context.Context, out demo.Output) error {
	set, network, err := data.Load(generateDigits)
	if err != nil {
		return err
	}
	k, pixels := network.Dims()
	side := cmp.Or(*width, int(math.Sqrt(float64(pixels))))
	if side < 1 || pixels%side != 0 || *width == 0 && side*side != pixels {
		return fmt.Errorf("%d pixels do not form an image of width %d; set -width", pixels, side)
	}
	s, err := betascan.New(ctx, network, *betas)
	if err != nil {
		return err
	}
	gram, err := betascan.Gram(ctx, network)
	if err != nil {
		return err
	}
	order := make([]int, k)
	for mu := range order {
		order[mu] = mu
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(set.Rows[a], set.Rows[b]) })
	images, err := drawFixedPoints(network, s.Shown, side, mat.Min(set.Data), mat.Max(set.Data))
	if err != nil {
		return err
	}
	components, err := s.Components(ctx, set.Rows)
	if err != nil {
		return err
	}
	entropy, err := drawEntropies(ctx, s, set)
	if err != nil {
		return err
	}
	if err := s.Report(out, "digits", set.Rows); err != nil {
		return err
	}
	overlaps := betascan.Matrix("Centred Gram matrix, by label", gram, order, mat.Trace(gram)/float64(k))
	betascan.NameRows(overlaps, set.Rows, order, 200)
	betascan.NameColumns(overlaps, set.Rows, order)
	return out.Figure("digits", chart.Figure{Columns: 2, Panels: []*chart.Panel{entropy, overlaps, images, components}, Width: 4.6, Height: 3.6})
}

// drawEntropies draws the entropy of the scan s, and that of the subsets of 1, 2 and 5 images per label.
func drawEntropies(ctx context.Context, s betascan.Scan, set patterns.Set) (*chart.Panel, error) {
	counts := map[string]int{}
	for _, label := range set.Rows {
		counts[label]++
	}
	sizes := slices.Sorted(maps.Values(counts))
	minSize, maxSize := sizes[0], sizes[len(sizes)-1]
	s.Name = fmt.Sprintf("all %d images", len(set.Rows))
	if minSize == maxSize && maxSize > 1 {
		s.Name = fmt.Sprintf("%d per label", maxSize)
	}
	var scans []betascan.Scan
	similarity := mhn.Euclidean
	if data.Dot {
		similarity = mhn.Dot
	}
	for _, size := range []int{5, 2, 1} {
		if size > minSize || size == maxSize || len(counts) == 1 {
			continue
		}
		subset, err := set.Balanced(set.Rows, size)
		if err != nil {
			return nil, err
		}
		network, err := mhn.New(subset.Data, similarity)
		if err != nil {
			return nil, err
		}
		scan, err := betascan.New(ctx, network, nil)
		if err != nil {
			return nil, err
		}
		scan.Name = fmt.Sprintf("%d per label", size)
		scans = append(scans, scan)
	}
	return s.Entropy(scans...), nil
}

// drawFixedPoints draws a row of images for each landscape: its fixed points that the most starts reach.
func drawFixedPoints(network *mhn.Network, landscapes []mhn.Landscape, side int, minPixel, maxPixel float64) (*chart.Panel, error) {
	const columns = 7
	p := chart.NewPanel("The fixed points that most starts reach", "", "β (number of fixed points)")
	var ticks plot.ConstantTicks
	for i, l := range landscapes {
		y, counts := -float64(i), l.Counts()
		ticks = append(ticks, plot.Tick{Value: y, Label: fmt.Sprintf("%.3g (%d)", l.Beta, len(counts))})
		for column := range min(len(counts), columns) {
			j := slices.Index(counts, slices.Max(counts))
			counts[j] = 0
			x, err := network.State(l.Points[j].W)
			if err != nil {
				return nil, err
			}
			p.Add(chart.Heat{
				Values: mat.NewDense(len(x)/side, side, x), Left: float64(column), Right: float64(column) + 0.96, Bottom: y - 0.48, Top: y + 0.48,
				Colormap: chart.Grayscale, Low: minPixel, High: maxPixel,
			})
		}
	}
	p.HideX()
	p.X.Max, p.Y.Min, p.Y.Tick.Marker, p.Y.Width, p.Y.Tick.Length = columns, min(p.Y.Min, -4.5), ticks, 0, 0
	return p, nil
}
