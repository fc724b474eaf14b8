package mhn

import (
	"fmt"
	"slices"

	"github.com/assocmem/assocmem/mhn/internal/hierarchy"
)

// Hierarchy is the exact theory of unit patterns in nested blocks, for which [Euclidean] and [Dot]
// are the same. The block of level 0 holds all patterns, each block of level l splits into
// Branching[l] blocks of level l + 1, and those of the last level L are single patterns:
//
//	ξ_μ·ξ_ν = q_l,    where l is the level of the smallest block that holds both, and q_L = 1.
//
// The fields are those of the Hierarchy in package patterns, so either converts to the other.
// K orthonormal patterns are Hierarchy{[]int{K}, []float64{0}}, the mean-field Potts model.
type Hierarchy struct {
	Branching []int     // L numbers, each at least 2.
	Overlaps  []float64 // q_0 to q_{L−1}, with 0 ≤ q_0 < q_1 < … < 1.
}

// A Level describes the fixed point that favours one block of that level, and treats the patterns
// within it alike. As β increases it approaches the hard state, which is uniform on the block and has
//
//	Φ = Energy + (log Size)/β,    gain = β·Variance.
//
// Hard states are trial states, not fixed points, so the HardEqual that results from ranking them only
// approximates Equal; the three other thresholds are exact.
type Level struct {
	Size     float64 // N_l, the number of patterns in a block.
	Variance float64 // I_l = Σ (q_k − q_{k−1}) N_k/N_l, over k > l: the largest variance within a block.
	Energy   float64 // E_l = (q_l + I_l)/2.

	// Spinodal is the β at which the fixed point is born. A quench from the patterns detects this threshold.
	Spinodal float64
	// Equal is the β above which its Φ exceeds that of every coarser level.
	Equal float64
	// Instability is the β above which it is unstable toward a finer block, or +Inf for a single pattern.
	// Annealing in increasing β detects this threshold. If the point is born unstable, it equals Spinodal.
	Instability float64
	// HardEqual is the β above which the hard state's Φ exceeds that of every coarser hard state.
	HardEqual float64
}

// A Ladder holds the levels of a hierarchy.
type Ladder struct {
	Levels []Level // From 0, the uniform state, to L.
	Jumps  []Jump  // Of [Ladder.Selected], by increasing β. A level that is in none is never selected.
}

// A Jump is a change of the selected level, by Maxwell's construction: a linear segment of the
// upper concave envelope of the points (log N, E), at
//
//	β = (log N_From − log N_To)/(E_To − E_From).
type Jump struct {
	Beta     float64
	From, To float64 // Levels l of a [Hierarchy], or depths s of a [Continuum].
}

// Selected returns the level whose hard state has the largest Φ at β.
func (l Ladder) Selected(beta float64) int {
	return l.findFinestLevel(func(level Level) bool { return beta > level.HardEqual })
}

// Equilibrium returns the level whose fixed point has the largest Φ at β.
func (l Ladder) Equilibrium(beta float64) int {
	return l.findFinestLevel(func(level Level) bool { return beta > level.Equal })
}

func (l Ladder) findFinestLevel(isSelected func(Level) bool) int {
	for i, level := range slices.Backward(l.Levels) {
		if isSelected(level) {
			return i
		}
	}
	return 0
}

const (
	maxHierarchyLevels = 64
	maxHierarchySize   = 1e100
)

// Solve returns the thresholds to about 1e-12, in a time that hardly depends on the number of
// patterns. Above 64 levels or 1e100 patterns the error wraps [assocmem.ErrTooLarge].
func (h Hierarchy) Solve() (Ladder, error) {
	depth := len(h.Branching)
	if depth == 0 || slices.Min(h.Branching) < 2 {
		return Ladder{}, input.Errorf("Branching is %v, expected one or more numbers, each at least 2", h.Branching)
	}
	if len(h.Overlaps) != depth {
		return Ladder{}, input.Errorf("there are %d Overlaps, expected one for each of the %d levels of Branching", len(h.Overlaps), depth)
	}
	size, finer := 1.0, 1.0
	for l, q := range slices.Backward(h.Overlaps) {
		if !(q >= 0 && q < finer) {
			return Ladder{}, input.Errorf("Overlaps is %v, expected 0 ≤ q_0 < q_1 < … < 1", h.Overlaps)
		}
		size, finer = size*float64(h.Branching[l]), q
	}
	if size > maxHierarchySize || depth > maxHierarchyLevels {
		return Ladder{}, input.TooLargef("the hierarchy has over %d levels or %g patterns; use a Continuum", maxHierarchyLevels, maxHierarchySize)
	}
	levels, jumps, err := hierarchy.FindThresholds(h.Branching, h.Overlaps)
	if err != nil {
		return Ladder{}, fmt.Errorf("mhn: thresholds for Overlaps = %v; try values that are farther apart: %w", h.Overlaps, err)
	}
	ladder := Ladder{Jumps: convertJumps(jumps)}
	for _, level := range levels {
		ladder.Levels = append(ladder.Levels, Level(level))
	}
	return ladder, nil
}

func convertJumps(jumps []hierarchy.Jump) (converted []Jump) {
	for _, jump := range jumps {
		converted = append(converted, Jump(jump))
	}
	return converted
}

// Blocks is the [Hierarchy] of two levels: M blocks of n unit patterns, with the overlap ρ₁ within
// a block and ρ₀ between blocks. It converts to and from the Blocks of package patterns.
//
// With Δ = ρ₁ − ρ₀ + (1 − ρ₁)/n, the weight m of one block solves the mean-field Potts equation
//
//	log(m(M − 1)/(1 − m)) = βΔ (Mm − 1)/(M − 1).
//
// For M > 2 the transition is of first order, with three thresholds: the block state is born at
// βΔ = 2.7456 for M = 3, its Φ equals that of the uniform state at βΔ = 2(M − 1) log(M − 1)/(M − 2),
// and the uniform state becomes unstable at βΔ = M. The step from a block to one of its patterns
// is similar, with n for M and 1 − ρ₁ for Δ, but Solve keeps the weight outside the block too.
type Blocks struct {
	Count, Size     int     // M and n, both at least 2.
	Within, Between float64 // ρ₁ and ρ₀, with 0 ≤ Between < Within < 1.
}

// Stages holds the three kinds of fixed point of a block model. The blocks are never the
// equilibrium if Pattern.Equal < Block.Equal.
type Stages struct {
	Uniform, Block, Pattern Level
}

// Solve returns the thresholds, as [Hierarchy.Solve] does.
func (b Blocks) Solve() (Stages, error) {
	if b.Count < 2 || b.Size < 2 {
		return Stages{}, input.Errorf("Count and Size are %d and %d, expected both at least 2, or a Hierarchy of one level", b.Count, b.Size)
	}
	if !(0 <= b.Between && b.Between < b.Within && b.Within < 1) {
		return Stages{}, input.Errorf("Between and Within are %v and %v, expected 0 ≤ Between < Within < 1", b.Between, b.Within)
	}
	ladder, err := Hierarchy{[]int{b.Count, b.Size}, []float64{b.Between, b.Within}}.Solve()
	if err != nil {
		return Stages{}, err
	}
	return Stages{ladder.Levels[0], ladder.Levels[1], ladder.Levels[2]}, nil
}
