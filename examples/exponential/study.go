package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/examples/internal/chart"
	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/mhn"
)

// A study collects the results on finite networks.
type study struct {
	rng                *rand.Rand
	progress           func(done, total int)
	done               int
	scaling            *chart.Panel
	fractions, summary *demo.Table
}

// compare draws the fraction retrieved against α for each dimension, and records where it crosses ½.
func (s *study) compare(ctx context.Context, ensemble mhn.Ensemble) (*chart.Panel, error) {
	limit, err := mhn.Capacity{Beta: *beta, Ensemble: ensemble}.Solve()
	if err != nil {
		return nil, err
	}
	panel := chart.NewPanel(fmt.Sprintf("Finite networks: %v, β = %g", ensemble, *beta), axis, "fraction retrieved")
	var halfLoads, predicted plotter.XYs
	for i, n := range *sizes {
		curve, errs, err := s.scanLoads(ctx, ensemble, n, limit.Typical)
		if err != nil {
			return nil, err
		}
		panel.Line("", curve, chart.Color(2+i), chart.Solid)
		panel.ErrorBars(fmt.Sprint("N = ", n), curve, errs, chart.Color(2+i))
		measured := "out of range"
		if k := slices.IndexFunc(curve, func(p plotter.XY) bool { return p.Y < 0.5 }); k > 0 {
			a, b := curve[k-1], curve[k]
			half := a.X + (b.X-a.X)*(a.Y-0.5)/(a.Y-b.Y)
			halfLoads, measured = append(halfLoads, plotter.XY{X: 1 / float64(n), Y: half}), fmt.Sprintf("%.3f", half)
		}
		alpha, err := predictFiniteLoad(ensemble, 1/float64(n))
		if err != nil {
			return nil, err
		}
		s.summary.Add(ensemble, n, measured, fmt.Sprintf("%.3f", alpha), fmt.Sprintf("%.3f", limit.Typical))
	}
	for _, inverse := range floats.Span(make([]float64, 60), 0, 1.1/float64(slices.Min(*sizes))) {
		alpha, err := predictFiniteLoad(ensemble, inverse)
		if err != nil {
			return nil, err
		}
		predicted = append(predicted, plotter.XY{X: inverse, Y: alpha})
	}
	color, dashes := chart.Color(int(ensemble)), chart.Solid
	if ensemble == mhn.Spherical {
		dashes = chart.Dotted // At small β it covers the other line.
	}
	s.scaling.Line(ensemble.String()+", theory", predicted, color, dashes)
	s.scaling.Points("finite networks", halfLoads, color)

	panel.Line("typical", plotter.XYs{{X: limit.Typical}, {X: limit.Typical, Y: 1}}, color, chart.Solid)
	if limit.All < limit.Typical {
		panel.Line("all", plotter.XYs{{X: limit.All}, {X: limit.All, Y: 1}}, color, chart.Dashed)
	}
	panel.X.Min, panel.X.Max, panel.Y.Min, panel.Y.Max = 0, max(panel.X.Max, 1.45*limit.Typical), 0, 1.02
	return panel, nil
}

// predictFiniteLoad is the correction of α₁ for N = 1/inverse that [mhn.Capacity] describes.
func predictFiniteLoad(ensemble mhn.Ensemble, inverse float64) (alpha float64, err error) {
	for logit := 0.0; logit < 12; logit += 0.02 {
		limit, err := mhn.Capacity{Beta: *beta / (1 + math.Exp(-logit)), Ensemble: ensemble}.Solve()
		if err != nil {
			return 0, err
		}
		alpha = max(alpha, limit.Typical-inverse*logit)
	}
	return alpha, nil
}

// scanLoads returns the fraction retrieved in n dimensions against α, up to 1.4 times typical.
func (s *study) scanLoads(ctx context.Context, ensemble mhn.Ensemble, n int, typical float64) (curve plotter.XYs, errs []float64, err error) {
	maxLogCount := min(1.4*typical*float64(n), math.Log(float64(*maxPatterns)))
	for step, last := 1, 1; step <= loads; step++ {
		if k := max(2, int(math.Round(math.Exp(maxLogCount*float64(step)/loads)))); k > last {
			fraction, stdErr, err := s.measureRetrieval(ctx, ensemble, k, n)
			if err != nil {
				return nil, nil, err
			}
			alpha := math.Log(float64(k)) / float64(n)
			s.fractions.Add(ensemble, n, k, alpha, fraction, stdErr)
			curve, errs, last = append(curve, plotter.XY{X: alpha, Y: fraction}), append(errs, stdErr), k
		}
		s.done++
		s.progress(s.done, 2*len(*sizes)*loads)
	}
	return curve, errs, nil
}

// measureRetrieval returns the fraction of k patterns in n dimensions from which the network's dynamics ends
// with most of the weight still on that pattern, and its standard error over networks.
func (s *study) measureRetrieval(ctx context.Context, ensemble mhn.Ensemble, k, n int) (fraction, stdErr float64, err error) {
	// Small networks are noisy and cheap, so there are more of them.
	cueCount := min(k, cues)
	fractions, patterns := make([]float64, *samples*max(1, 2000/(k+40))), mat.NewDense(k, n, nil)
	for sample := range fractions {
		for mu := range k {
			row := patterns.RawRowView(mu)
			for j := range row {
				row[j] = s.rng.NormFloat64()
			}
			if ensemble == mhn.Spherical {
				floats.Scale(math.Sqrt(float64(n)/floats.Dot(row, row)), row)
			}
		}
		network, err := mhn.New(patterns, mhn.Dot)
		if err != nil {
			return 0, 0, err
		}
		landscape, err := mhn.Retrieval{Network: network, Beta: *beta, Queries: patterns.Slice(0, cueCount, 0, n)}.Solve(ctx)
		if err != nil {
			return 0, 0, err
		}
		for mu, end := range landscape.Ends {
			if landscape.Points[end].W[mu] > 0.5 {
				fractions[sample] += 1 / float64(cueCount)
			}
		}
	}
	fraction, std := stat.MeanStdDev(fractions, nil)
	return fraction, stat.StdErr(std, float64(len(fractions))), nil
}
