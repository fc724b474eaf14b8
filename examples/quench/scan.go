package main

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

// maxDefaultCoordinates bounds the numbers written for a β that -betas did not ask for.
const maxDefaultCoordinates = 1_000_000

// A scan holds the quenches of a network, without the vectors of their fixed points.
type scan struct {
	set     patterns.Set
	network *mhn.Network
	betas   []float64

	landscapes []mhn.Landscape
	topWeights [][]float64 // for each point of each landscape
}

// quench solves one β at a time, and writes its coordinates at once, since those of all β may not fit in memory.
func (s *scan) quench(ctx context.Context, addRow func(...any)) error {
	_, dimension := s.network.Dims()
	header := []any{"beta", "point"}
	for j := range dimension {
		if s.set.Columns != nil {
			header = append(header, s.set.Columns[j])
		} else {
			header = append(header, "x"+strconv.Itoa(j))
		}
	}
	addRow(header...)

	progress, omittedCount := demo.Progress("quench"), 0
	for i, beta := range s.betas {
		sweep, err := mhn.Quench{Network: s.network, Betas: []float64{beta}, OmitWeights: true, Progress: func(done, total int) {
			progress(i*total+done, len(s.betas)*total)
		}}.Solve(ctx)
		if err != nil {
			return err
		}
		l := sweep.Landscapes[0]
		topWeights, omitted := make([]float64, len(l.Points)), *chosen == nil && len(l.Points)*dimension > maxDefaultCoordinates
		for j, p := range l.Points {
			if !omitted {
				row := []any{beta, j}
				for _, x := range p.X {
					row = append(row, x)
				}
				addRow(row...)
			}
			topWeights[j], l.Points[j].X = s.computeTopWeight(beta, p), nil
		}
		if omitted {
			omittedCount++
		}
		s.landscapes, s.topWeights = append(s.landscapes, l), append(s.topWeights, topWeights)
	}
	if omittedCount > 0 {
		fmt.Printf("the coordinates at %d values of β are omitted for their size; -betas writes them\n", omittedCount)
	}
	return nil
}

// computeTopWeight returns the weight of the top pattern ξ, which is exp β(V + ξ·x + a − ½|x|²).
func (s *scan) computeTopWeight(beta float64, p mhn.FixedPoint) float64 {
	top := s.set.Data.RawRowView(p.Top)
	distance := floats.Distance(p.X, top, 2)
	exponent := p.Energy - distance*distance/2
	if data.Dot {
		exponent += floats.Dot(top, top) / 2
	}
	// A large β magnifies the rounding of the exponent, but log w ≥ −H always holds.
	return math.Exp(min(max(beta*exponent, -p.Entropy), 0))
}

// summarize returns a table with a row for each β, and a shorter one to print.
func (s *scan) summarize() (summary, brief *demo.Table) {
	const maxBriefRows = 14
	summary = demo.NewTable("beta", "fixed_points", "unstable", "mean_entropy", "mean_point_entropy", "largest_error", "plateaus")
	brief = demo.NewTable("β", "fixed points", "plateaus", "mean entropy")
	for i, l := range s.landscapes {
		unstableCount, plateauCount, maxError := 0, 0, 0.0
		for _, p := range l.Points {
			maxError = max(maxError, p.Error)
			if p.Plateau {
				plateauCount++
			} else if !p.Stable {
				unstableCount++
			}
		}
		summary.Add(l.Beta, len(l.Points), unstableCount, l.MeanEntropy, l.MeanPointEntropy, maxError, plateauCount)
		if (len(s.betas)-1-i)%(1+len(s.betas)/maxBriefRows) == 0 {
			brief.Add(l.Beta, len(l.Points), plateauCount, l.MeanEntropy)
		}
	}
	return summary, brief
}

func (s *scan) writePoints(addRow func(...any)) error {
	addRow("beta", "point", "top_pattern", "top_label", "top_weight", "starts", "energy", "entropy", "stable", "error", "plateau")
	for i, l := range s.landscapes {
		for j, startCount := range l.Counts() {
			p := l.Points[j]
			addRow(l.Beta, j, p.Top, s.set.Rows[p.Top], s.topWeights[i][j], startCount, p.Energy, p.Entropy, p.Stable, p.Error, p.Plateau)
		}
	}
	return nil
}

func (s *scan) writeEnds(addRow func(...any)) error {
	addRow("beta", "start", "label", "point")
	for _, l := range s.landscapes {
		for start, end := range l.Ends {
			addRow(l.Beta, start, s.set.Rows[start], end)
		}
	}
	return nil
}
