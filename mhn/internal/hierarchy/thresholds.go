// Package hierarchy solves the equations of modern Hopfield networks whose patterns form nested blocks,
// with finitely many levels or a continuum of them. Package mhn defines the symbols.
package hierarchy

import (
	"cmp"
	"fmt"
	"math"
)

// A Level holds the thresholds in β of the fixed point that favours one block of that level.
type Level struct {
	Size, Variance, Energy                  float64
	Spinodal, Equal, Instability, HardEqual float64
}

// A Jump is a change of the selected level or depth.
type Jump struct{ Beta, From, To float64 }

// FindThresholds returns the levels from 0 to L, and the jumps between their hard states, for L branching
// numbers ≥ 2 and L increasing overlaps in [0, 1).
func FindThresholds(branching []int, overlaps []float64) ([]Level, []Jump, error) {
	depth := len(branching)
	levels, blocks := make([]Level, depth+1), make([]blockSpectrum, depth+1)
	levels[depth], blocks[depth] = Level{Size: 1, Energy: 0.5}, blockSpectrum{size: 1}
	for l, finer := depth-1, 1.0; l >= 0; l, finer = l-1, overlaps[l] {
		child := &blocks[l+1]
		child.overlapStep = finer - overlaps[l]
		b := blockSpectrum{size: child.size * float64(branching[l]), eigenvalue: child.eigenvalue + child.overlapStep*child.size}
		blocks[l], levels[l] = b, Level{Size: b.size, Variance: b.eigenvalue / b.size, Energy: (overlaps[l] + b.eigenvalue/b.size) / 2}
	}
	hardCrossing := func(coarse, fine int) Jump {
		energyGap := 0.0 // A sum of positive terms, which avoids cancellation.
		for l := coarse; l < fine; l++ {
			energyGap += float64(branching[l]-1) * levels[l].Variance / 2
		}
		return Jump{math.Log(levels[coarse].Size/levels[fine].Size) / energyGap, float64(coarse), float64(fine)}
	}
	levels[0].Instability = 1 / levels[0].Variance
	var branches []branch
	for l := 1; l <= depth; l++ {
		b, spinodalErr := newBranch(blocks[:l+1])
		equal, equalErr := b.findEqualPotential(branches)
		instability, instabilityErr := b.findInstability()
		if err := cmp.Or(spinodalErr, equalErr, instabilityErr); err != nil {
			return nil, nil, fmt.Errorf("level %d: %w", l, err)
		}
		level := &levels[l]
		level.Spinodal, level.Equal, level.Instability = b.spinodal, equal, instability
		for coarse := range l {
			level.HardEqual = max(level.HardEqual, hardCrossing(coarse, l).Beta)
		}
		branches = append(branches, b)
	}
	_, jumps, err := findEnvelope(len(levels), func(coarse, fine int) (Jump, error) { return hardCrossing(coarse, fine), nil })
	return levels, jumps, err
}

// findEnvelope is Maxwell's construction. It returns the phases that have the maximum Φ at some β, and the
// jumps between them. The phases are in order of decreasing entropy, so each pair has one crossing.
func findEnvelope(phaseCount int, findCrossing func(earlier, later int) (Jump, error)) (phases []int, jumps []Jump, err error) {
	phases = []int{0}
	for next := 1; next < phaseCount; {
		jump, err := findCrossing(phases[len(jumps)], next)
		if err != nil {
			return nil, nil, err
		}
		if last := len(jumps) - 1; last >= 0 && jump.Beta <= jumps[last].Beta {
			phases, jumps = phases[:last+1], jumps[:last]
			continue
		}
		phases, jumps = append(phases, next), append(jumps, jump)
		next++
	}
	return phases, jumps, nil
}
