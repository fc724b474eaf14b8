// Ensembles draws figure 1 of "A Bifurcation Theory for the Equilibria of Modern Hopfield Networks":
// the entropy of the fixed points of random patterns, and of patterns in blocks.
//
// A quench from the patterns detects where new attractors appear. Only a start near the uniform state
// detects its loss of stability, at a much larger β. So the figure has both.
package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/examples/internal/betascan"
	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

var (
	k       = flag.Int("k", 128, "`number` of patterns, a power of two")
	within  = flag.Float64("within", 0.7, "`overlap` within a block")
	between = flag.Float64("between", 0.1, "`overlap` between blocks")
	seed    = flag.Uint64("seed", 1, "random seed")
)

// A row is one set of patterns, with the thresholds that theory gives it.
type row struct {
	y          float64 // K/N or M/K
	set        patterns.Set
	thresholds []float64
}

// An ensemble has rows at even steps of log y.
type ensemble struct {
	name, y    string
	rows       []row
	thresholds []string // The last is detected from the uniform state, the others from the patterns.
}

func main() {
	demo.Main("Draw the entropy of the fixed points of random and block patterns, against β and their shape.", run)
}

func run(ctx context.Context, out demo.Output) error {
	if *k < 16 || *k > 1024 || bits.OnesCount(uint(*k)) != 1 {
		return fmt.Errorf("-k is %d, expected a power of two from 16 to 1024", *k)
	}
	random := ensemble{name: "random", y: "K/N", thresholds: []string{"Marchenko–Pastur"}}
	for _, ratio := range floats.LogSpan(make([]float64, 11), 1./8, 4) {
		n := int(math.Round(float64(*k) / ratio))
		set, err := patterns.Gaussian{K: *k, N: n, Seed: *seed}.Solve()
		if err != nil {
			return err
		}
		bulk, err := mhn.MarchenkoPastur{K: *k, N: n}.Solve()
		if err != nil {
			return err
		}
		random.rows = append(random.rows, row{ratio, set, []float64{bulk.Critical}})
	}
	blocks := ensemble{name: "blocks", y: "M/K", thresholds: []string{"block spinodal", "pattern spinodal", "instability"}}
	for count := 2; count < *k; count *= 2 {
		model := mhn.Blocks{Count: count, Size: *k / count, Within: *within, Between: *between}
		s, err := model.Solve()
		if err != nil {
			return err
		}
		set, err := patterns.NoisyBlocks{Blocks: patterns.Blocks(model), N: 4096, Seed: *seed}.Solve()
		if err != nil {
			return err
		}
		blocks.rows = append(blocks.rows, row{float64(count) / float64(*k), set, []float64{s.Block.Spinodal, s.Pattern.Spinodal, s.Uniform.Instability}})
	}

	all := demo.NewTable("ensemble", "ratio", "beta", "entropy_from_patterns", "entropy_from_uniform")
	summary := demo.NewTable("ensemble", "ratio", "β_c in theory", "uniform start collapses by")
	var panels []*chart.Panel
	for _, e := range []ensemble{random, blocks} {
		rowPanels, err := e.draw(ctx, all, summary)
		if err != nil {
			return err
		}
		panels = append(panels, rowPanels...)
	}
	if err := summary.Print(); err != nil {
		return err
	}
	if err := out.CSV("ensembles", all); err != nil {
		return err
	}
	return out.Figure("ensembles", chart.Figure{Columns: 3, Panels: panels, Width: 3.9, Height: 3.1})
}

// draw returns a Gram matrix, and the entropy from the patterns and from near the uniform state.
func (e ensemble) draw(ctx context.Context, all, summary *demo.Table) ([]*chart.Panel, error) {
	betas, rows := floats.LogSpan(make([]float64, 96), 1, max(8*float64(*k), 1000)), len(e.rows)
	entropy := [2]*mat.Dense{mat.NewDense(rows, len(betas), nil), mat.NewDense(rows, len(betas), nil)}
	var gram mat.Dense
	example := e.rows[(rows-1)/2]
	gram.Mul(example.set.Data, example.set.Data.T())
	panels := []*chart.Panel{betascan.Matrix(fmt.Sprintf("Gram matrix, %s, %s = %.2g", e.name, e.y, example.y), &gram, nil, 1)}

	progress := demo.Progress(e.name)
	for i, r := range e.rows {
		fromPatterns, fromUniform, err := scanEntropy(ctx, r.set.Data, betas)
		if err != nil {
			return nil, err
		}
		entropy[0].SetRow(rows-1-i, fromPatterns)
		entropy[1].SetRow(rows-1-i, fromUniform)
		collapse := math.Inf(1)
		for j, beta := range betas {
			all.Add(e.name, r.y, beta, fromPatterns[j], fromUniform[j])
			if fromUniform[j] < math.Log(float64(*k))-0.01 {
				collapse = min(collapse, beta)
			}
		}
		summary.Add(e.name, fmt.Sprintf("%s = %.3g", e.y, r.y), fmt.Sprintf("%.3g", r.thresholds[len(r.thresholds)-1]), fmt.Sprintf("%.3g", collapse))
		progress(i+1, rows)
	}

	cellRatioX, cellRatioY := math.Sqrt(betas[1]/betas[0]), math.Sqrt(e.rows[1].y/e.rows[0].y)
	for i, start := range []string{"the patterns", "near the uniform state"} {
		p := chart.NewPanel("H(w), starting from "+start, "β", e.y)
		heat := chart.Heat{
			Values: entropy[i], Left: betas[0] / cellRatioX, Right: betas[len(betas)-1] * cellRatioX, Bottom: e.rows[0].y / cellRatioY, Top: e.rows[rows-1].y * cellRatioY,
			Colormap: chart.Sequential, High: math.Log(float64(*k)), Bar: true,
		}
		p.Add(heat)
		for j, name := range e.thresholds {
			line := make(plotter.XYs, rows)
			for l, r := range e.rows {
				line[l].X, line[l].Y = r.thresholds[j], r.y
			}
			if last := j == len(e.thresholds)-1; last && (i == 1 || j == 0) {
				p.Line(name, line, chart.Color(6), chart.Dashed)
			} else if !last && i == 0 {
				p.Line(name, line, chart.Color(1+5*j), chart.Solid)
			}
		}
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = heat.DataRange()
		chart.Log(&p.X)
		chart.Log(&p.Y)
		p.Legend.Top, p.Legend.XOffs, p.Legend.YOffs = false, -44, 3
		if len(e.thresholds) == 1 {
			p.Legend.Top, p.Legend.YOffs = true, -3
		}
		panels = append(panels, p)
	}
	return panels, nil
}

// scanEntropy returns the mean entropy at each β for both kinds of start. It centres the patterns,
// which makes the uniform state a fixed point of the dot form.
func scanEntropy(ctx context.Context, data *mat.Dense, betas []float64) (fromPatterns, fromUniform []float64, err error) {
	_, n := data.Dims()
	mean := make([]float64, n)
	for mu := range *k {
		floats.AddScaled(mean, 1/float64(*k), data.RawRowView(mu))
	}
	var centered, queries mat.Dense
	centered.Apply(func(_, j int, x float64) float64 { return x - mean[j] }, data)
	queries.Scale(1e-3, centered.Slice(0, 8, 0, n))
	network, err := mhn.New(&centered, mhn.Dot)
	if err != nil {
		return nil, nil, err
	}
	for _, beta := range betas {
		sweep, err := mhn.Quench{Network: network, Betas: []float64{beta}, OmitWeights: true}.Solve(ctx)
		if err != nil {
			return nil, nil, err
		}
		near, err := mhn.Retrieval{Network: network, Beta: beta, Queries: &queries, OmitWeights: true}.Solve(ctx)
		if err != nil {
			return nil, nil, err
		}
		fromPatterns, fromUniform = append(fromPatterns, sweep.Landscapes[0].MeanEntropy), append(fromUniform, near.MeanEntropy)
	}
	return fromPatterns, fromUniform, nil
}
