// Package betascan quenches a network over a range of β, and draws the panels that the figures of the
// bifurcation paper share.
package betascan

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

// A Scan holds quenches of a network at increasing β, from one fixed point to the maximum count.
type Scan struct {
	Name    string // Labels its entropy curve. It may be empty.
	Network *mhn.Network
	Scales  mhn.Scales

	Betas, Entropies []float64
	Counts           []int
	Shown            []mhn.Landscape // At the few β that the figure shows in full.
}

// Flags defines -betas, and returns the values for [New].
func Flags() *[]float64 {
	return demo.List[float64]("betas", nil, "up to six inverse `temperatures` to show in full, separated by commas (default: chosen from the data)")
}

// New increases β until the mean entropy is almost 0. If shown is nil, it selects the β to show.
func New(ctx context.Context, network *mhn.Network, shown []float64) (Scan, error) {
	if len(shown) > 6 || len(shown) > 0 && !(slices.Min(shown) > 0) {
		return Scan{}, fmt.Errorf("-betas is %v, expected up to six positive values", shown)
	}
	scales, err := network.ScalesContext(ctx)
	if err != nil {
		return Scan{}, err
	}
	if math.IsInf(scales.Critical, 1) {
		return Scan{}, errors.New("the patterns are all equal, so there is no bifurcation")
	}
	const steps, ratio = 150, 1.08
	s, progress := Scan{Network: network, Scales: scales}, demo.Progress("quench")
	k, _ := network.Dims()
	for beta := min(scales.Critical/8, scales.Variance/2); len(s.Betas) < steps; beta *= ratio {
		sweep, err := mhn.Quench{Network: network, Betas: []float64{beta}, OmitWeights: true}.Solve(ctx)
		if err != nil {
			return Scan{}, err
		}
		l := sweep.Landscapes[0]
		s.Betas, s.Entropies, s.Counts = append(s.Betas, beta), append(s.Entropies, l.MeanEntropy), append(s.Counts, len(l.Points))
		// Duplicate and near-duplicate patterns keep a residual entropy, which stops decreasing.
		tolerance, before := math.Log(float64(k))/500, s.Entropies[max(len(s.Entropies)-10, 0)]
		converged := l.MeanEntropy < tolerance || l.MeanEntropy < 10*tolerance && before-l.MeanEntropy < tolerance/10
		progress(len(s.Betas), steps)
		if converged && beta > 4*scales.Critical {
			break
		}
	}
	progress(steps, steps)
	if shown == nil {
		shown = s.selectPlateaus()
	}
	sweep, err := mhn.Quench{Network: network, Betas: slices.Compact(slices.Sorted(slices.Values(shown)))}.Solve(ctx)
	s.Shown = sweep.Landscapes
	return s, err
}

// selectPlateaus returns values of β whose fixed-point counts are roughly evenly spaced on a log scale.
// Each is the midpoint of the longest plateau near its target count, since a short one is an incomplete
// split.
func (s Scan) selectPlateaus() (betas []float64) {
	const levels = 4
	betasByCount := map[int][]float64{}
	for i, count := range s.Counts {
		betasByCount[count] = append(betasByCount[count], s.Betas[i])
	}
	var longest [levels + 1][]float64
	logMaxCount := math.Log(float64(max(slices.Max(s.Counts), 2)))
	for _, count := range s.Counts {
		if level := int(math.Round(levels * math.Log(float64(count)) / logMaxCount)); len(betasByCount[count]) > len(longest[level]) {
			longest[level] = betasByCount[count]
		}
	}
	for _, run := range longest {
		if len(run) > 0 {
			betas = append(betas, run[len(run)/2])
		}
	}
	return betas
}

// Len returns the number of values of β.
func (s Scan) Len() int { return len(s.Betas) }

// XY returns β and the mean entropy there.
func (s Scan) XY(i int) (beta, entropy float64) { return s.Betas[i], s.Entropies[i] }

// Report prints the scales and the landscapes shown. It writes the scan to name.csv, and the weights
// of the fixed points shown to name_points.csv.
func (s Scan) Report(out demo.Output, name string, labels []string) error {
	fmt.Printf("β_c = %.4g, β_σ = %.4g, β_nn = %.4g\n", s.Scales.Critical, s.Scales.Variance, s.Scales.Neighbor)
	summary, scan := demo.NewTable("β", "fixed points", "mean entropy"), demo.NewTable("beta", "fixed_points", "mean_entropy")
	weights := demo.NewTable("beta", "point", "pattern", "label", "weight")
	for _, l := range s.Shown {
		summary.Add(l.Beta, len(l.Points), l.MeanEntropy)
		for i, p := range l.Points {
			for mu, weight := range p.W {
				if weight >= 1e-4 {
					weights.Add(l.Beta, i, mu, labels[mu], weight)
				}
			}
		}
	}
	for i, beta := range s.Betas {
		scan.Add(beta, s.Counts[i], s.Entropies[i])
	}
	if err := summary.Print(); err != nil {
		return err
	}
	if err := out.CSV(name, scan); err != nil {
		return err
	}
	return out.CSV(name+"_points", weights)
}

// Lineages generates the expression of 200 genes in 36 cell types, which fall into three lineages
// of three families each. A type is named by its lineage, family and number, such as B2.4.
func Lineages() (patterns.Set, error) {
	set, err := patterns.Clusters{N: 200, Branching: []int{3, 3}, Spreads: []float64{1, 0.6}, Size: 4, Noise: 0.35, Seed: 1}.Solve()
	for mu := range set.Rows {
		set.Rows[mu] = fmt.Sprintf("%c%d.%d", 'A'+mu/12, 1+mu/4%3, 1+mu%4)
	}
	return set, err
}
