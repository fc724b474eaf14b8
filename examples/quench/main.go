// Quench finds the fixed points of a modern Hopfield network over a range of β.
//
//	go run ./examples/quench
//	go run ./examples/quench -data embeddings.npy
//	go run ./examples/quench -data expression.tsv -transpose -min-std 1
//	go run ./examples/quench -data cells_pca.npy -betas 0.1,0.25
//
// For each β, quench_ends.csv gives the fixed point that each pattern reaches, which is its cluster.
// quench_points.csv describes those points, and quench_coordinates.csv gives their coordinates.
// Without -betas, it omits each β at which they would be more than a million numbers.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/examples/internal/source"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

var (
	data   = source.Flags()
	chosen = demo.List[float64]("betas", nil, "inverse `temperatures`, separated by commas (default: a range chosen from the data)")
	steps  = flag.Int("steps", 0, "`number` of values of β in the range chosen from the data (default: 40, and down to 8 for a large set)")

	hierarchy = patterns.Clusters{N: 32, Branching: []int{4, 4}, Spreads: []float64{1, 0.35}, Size: 8, Noise: 0.1, Seed: 1}
)

func main() {
	demo.Main("Quench a modern Hopfield network from each of its patterns, over a range of β.", run)
}

func run(ctx context.Context, out demo.Output) error {
	if *steps != 0 && (*steps < 2 || *steps > 10000) {
		return fmt.Errorf("-steps is %d, expected 2 to 10000", *steps)
	}
	betas := slices.Compact(slices.Sorted(slices.Values(*chosen)))
	if i := slices.IndexFunc(betas, func(beta float64) bool { return beta < 1e-150 || beta > 1e150 }); i >= 0 {
		return fmt.Errorf("-betas has %v, expected values from 1e-150 to 1e150", betas[i])
	}
	set, network, err := data.Load(hierarchy.Solve)
	if err != nil {
		return err
	}
	scales, err := network.ScalesContext(ctx)
	switch {
	case err == nil:
		fmt.Printf("β_c = %.4g, β_σ = %.4g, β_nn = %.4g\n", scales.Critical, scales.Variance, scales.Neighbor)
	case betas == nil || !errors.Is(err, assocmem.ErrTooLarge): // -betas needs no scales.
		return err
	}
	if betas == nil {
		betas = chooseBetas(scales, network)
	}

	s := &scan{set: set, network: network, betas: betas}
	if err := out.StreamCSV("quench_coordinates", func(addRow func(...any)) error { return s.quench(ctx, addRow) }); err != nil {
		return err
	}
	summary, brief := s.summarize()
	err = cmp.Or(out.CSV("quench", summary), out.StreamCSV("quench_points", s.writePoints), out.StreamCSV("quench_ends", s.writeEnds), brief.Print())
	if err != nil {
		return err
	}
	return out.Figure("quench", drawFigure(s.landscapes, scales.Critical, float64(len(set.Rows))))
}

// chooseBetas returns a range from where all patterns share one fixed point to where most have their own.
func chooseBetas(scales mhn.Scales, network *mhn.Network) []float64 {
	// One β costs about K²N operations. The default number of steps keeps their sum near maxWork.
	const minSteps, maxSteps, maxWork = 8, 40, 5e11
	k, dimension := network.Dims()
	defaultSteps := int(min(max(maxWork/(float64(k)*float64(k)*float64(dimension)), minSteps), maxSteps))
	low, high := 0.1, 10.0 // for identical patterns, which have no scale
	if !math.IsInf(scales.Critical, 1) {
		low, high = scales.Critical/4, scales.Critical*100
	}
	if !math.IsInf(scales.Neighbor, 1) {
		high = max(scales.Neighbor*4*(3+math.Log(float64(k))), 4*scales.Critical)
	}
	if data.Dot {
		low /= 8 // The longest patterns take over well before β_c.
	}
	return floats.LogSpan(make([]float64, cmp.Or(*steps, defaultSteps)), low, high)
}

func drawFigure(landscapes []mhn.Landscape, critical, k float64) chart.Figure {
	var counts, byStart, byPoint plotter.XYs
	for _, l := range landscapes {
		counts = append(counts, plotter.XY{X: l.Beta, Y: float64(len(l.Points))})
		byStart = append(byStart, plotter.XY{X: l.Beta, Y: l.MeanEntropy})
		byPoint = append(byPoint, plotter.XY{X: l.Beta, Y: l.MeanPointEntropy})
	}
	entropy := chart.NewPanel("Entropy of the fixed points", "β", "H(w), nats")
	entropy.Line("mean over starts", byStart, chart.Color(0), chart.Solid)
	entropy.Points("", byStart, chart.Color(0))
	entropy.Line("mean over points", byPoint, chart.Color(1), chart.Dashed)
	entropy.Y.Min, entropy.Y.Max = 0, 1.25*math.Log(max(k, 2))

	number := chart.NewPanel("Number of fixed points", "β", "distinct fixed points")
	number.Line("", counts, chart.Color(0), chart.Solid)
	number.Points("", counts, chart.Color(0))
	number.Y.Min, number.Y.Max = 0.8, 1.3*max(k, 2)
	chart.Log(&number.Y)

	low, high := counts[0].X/1.1, counts[len(counts)-1].X*1.1
	for label, p := range map[string]*chart.Panel{"critical scale": entropy, "": number} {
		if critical > low && critical < high {
			p.Line(label, plotter.XYs{{X: critical, Y: p.Y.Min}, {X: critical, Y: p.Y.Max}}, chart.Color(7), chart.Dotted)
		}
		p.X.Min, p.X.Max = low, high
		chart.Log(&p.X)
	}
	return chart.Figure{Columns: 2, Panels: []*chart.Panel{entropy, number}}
}
