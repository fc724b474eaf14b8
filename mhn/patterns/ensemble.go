package patterns

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// Gaussian is the ensemble of K independent patterns in N dimensions,
//
//	ξ ~ N(0, I/N),
//
// whose squared lengths are 1 on average and whose Gram matrix is a Wishart matrix.
type Gaussian struct {
	K, N int // Number of patterns and their dimension, both at least 1.
	Seed uint64
}

// Solve draws the patterns. Their labels are their row numbers, from "0".
func (g Gaussian) Solve() (Set, error) {
	if g.K < 1 {
		return Set{}, input.Errorf("K is %d, expected K ≥ 1", g.K)
	}
	return drawBranchingWalk(g.N, []int{g.K}, []float64{1 / math.Sqrt(float64(g.N))}, g.Seed)
}

// Blocks is the ensemble of Count·Size unit patterns in Count blocks, with the Gram matrix
//
//	ξ_μ·ξ_ν = 1 if μ = ν, Within if they share a block, Between otherwise.
//
// It is a [Hierarchy] of two levels.
type Blocks struct {
	Count, Size     int     // Number of blocks M and of patterns in each, both at least 1.
	Within, Between float64 // Overlaps ρ₁ and ρ₀, with 0 ≤ Between ≤ Within ≤ 1.
}

// Solve builds the patterns, block by block. Their labels are the numbers of their blocks, from "0".
func (b Blocks) Solve() (Set, error) {
	if err := b.check(); err != nil {
		return Set{}, err
	}
	return Hierarchy{[]int{b.Count, b.Size}, []float64{b.Between, b.Within}}.Solve()
}

func (b Blocks) check() error {
	if b.Count < 1 || b.Size < 1 {
		return input.Errorf("Count and Size are %d and %d, expected both at least 1", b.Count, b.Size)
	}
	if !(0 <= b.Between && b.Between <= b.Within && b.Within <= 1) {
		return input.Errorf("Between and Within are %v and %v, expected 0 ≤ Between ≤ Within ≤ 1", b.Between, b.Within)
	}
	return nil
}

// NoisyBlocks is the random counterpart of [Blocks]. Pattern μ of block b is
//
//	√ρ₀ z + √(ρ₁ − ρ₀) z_b + √(1 − ρ₁) z_μ,    each z ~ N(0, I/N),
//
// scaled to unit length. Its overlaps scatter about ρ₁ and ρ₀ by about 1/√N.
type NoisyBlocks struct {
	Blocks Blocks // The limit N → ∞.
	N      int    // Dimension, N ≥ 1.
	Seed   uint64
}

// Solve draws the patterns, block by block. Their labels are the numbers of their blocks, from "0".
func (n NoisyBlocks) Solve() (Set, error) {
	b := n.Blocks
	if err := b.check(); err != nil {
		return Set{}, err
	}
	set, err := drawBranchingWalk(n.N, []int{1, b.Count, b.Size}, computeAmplitudes([]float64{b.Between, b.Within}), n.Seed)
	if err != nil {
		return Set{}, err
	}
	set.Rows = labelLeaves([]int{b.Count, b.Size})
	for i := range set.Rows {
		row := set.Data.RawRowView(i)
		floats.Scale(1/floats.Norm(row, 2), row)
	}
	return set, nil
}

// Hierarchy is the ensemble of unit patterns in nested blocks, with an exactly ultrametric Gram
// matrix. The block of level 0 holds all patterns, each block of level l splits into Branching[l]
// blocks of level l + 1, and those of the last level L are single patterns. Then
//
//	ξ_μ·ξ_ν = q_l,    where l is the level of the smallest block that holds both, and q_L = 1.
//
// Each block of level l has an axis of its own, on which its patterns have the coordinate
// √(q_l − q_{l−1}), with q_{−1} = 0. Axes on which that is 0 are left out.
type Hierarchy struct {
	Branching []int     // L numbers, each at least 1. Their product is the number of patterns.
	Overlaps  []float64 // q_0 to q_{L−1}, with 0 ≤ q_0 ≤ q_1 ≤ … ≤ 1.
}

// Solve builds the patterns, block by block. A pattern's label is the path to the block of level
// L − 1 that holds it: "2.0" is the first block within the third. For L = 1 it is the row number.
func (h Hierarchy) Solve() (Set, error) {
	k, err := countLeaves(h.Branching)
	if err != nil {
		return Set{}, err
	}
	if len(h.Overlaps) != len(h.Branching) {
		return Set{}, input.Errorf("there are %d Overlaps, expected one for each of the %d levels of Branching", len(h.Overlaps), len(h.Branching))
	}
	steps := computeAmplitudes(h.Overlaps)
	if !numeric.AllFinite(steps...) {
		return Set{}, input.Errorf("Overlaps is %v, expected 0 ≤ q_0 ≤ q_1 ≤ … ≤ 1", h.Overlaps)
	}
	axes := make([]int, len(steps)) // by level
	n, blocks := 0, 1
	for l, branches := range append([]int{1}, h.Branching...) {
		blocks *= branches
		if steps[l] > 0 {
			axes[l] = blocks
			n += blocks
		}
	}
	if err := format.CheckSize(float64(k) * float64(n)); err != nil {
		return Set{}, input.TooLargef("%v", err)
	}
	data := mat.NewDense(k, n, nil)
	first := 0
	for l, count := range axes {
		if count > 0 {
			for i := range k {
				data.Set(i, first+i/(k/count), steps[l])
			}
		}
		first += count
	}
	return Set{Data: data, Rows: labelLeaves(h.Branching)}, nil
}

// Clusters is a random hierarchy of Gaussian clusters in N dimensions. From a root at the origin,
// each centre c of level l has Branching[l] children, and each centre of the last level Size points:
//
//	child = c + Spreads[l]·z,    point = c + Noise·z,    each z ~ N(0, I).
//
// One level gives plain clustered points. The standard deviations are those of one coordinate,
// so siblings lie about √(2N)·Spreads[l] apart.
type Clusters struct {
	N         int       // Dimension, N ≥ 1.
	Branching []int     // Children of a centre at each level, each at least 1.
	Spreads   []float64 // Their standard deviation about it at each level, from 0 to 1e100.
	Size      int       // Points in each of the smallest clusters, Size ≥ 1.
	Noise     float64   // Their standard deviation about its centre, from 0 to 1e100.
	Seed      uint64
}

// Solve draws the points, cluster by cluster. A point's label is the path to its smallest
// cluster: "2.0" is the first cluster within the third.
func (c Clusters) Solve() (Set, error) {
	if _, err := countLeaves(c.Branching); err != nil {
		return Set{}, err
	}
	if len(c.Spreads) != len(c.Branching) {
		return Set{}, input.Errorf("there are %d Spreads, expected one for each of the %d levels of Branching", len(c.Spreads), len(c.Branching))
	}
	if c.Size < 1 {
		return Set{}, input.Errorf("Size is %d, expected Size ≥ 1", c.Size)
	}
	deviations := append(slices.Clone(c.Spreads), c.Noise)
	if !(slices.Min(deviations) >= 0 && slices.Max(deviations) <= 1e100) {
		return Set{}, input.Errorf("Spreads and Noise are %v and %v, expected each from 0 to 1e100", c.Spreads, c.Noise)
	}
	return drawBranchingWalk(c.N, append(slices.Clone(c.Branching), c.Size), deviations, c.Seed)
}

// drawBranchingWalk returns the leaves of a branching random walk from the origin.
func drawBranchingWalk(n int, branching []int, deviations []float64, seed uint64) (Set, error) {
	if n < 1 {
		return Set{}, input.Errorf("N is %d, expected N ≥ 1", n)
	}
	k, err := countLeaves(branching)
	if err != nil {
		return Set{}, err
	}
	if err := format.CheckSize(float64(k) * float64(n)); err != nil {
		return Set{}, input.TooLargef("%v", err)
	}
	random := rand.New(rand.NewPCG(seed, 0x7061747465726e73))
	data := mat.NewDense(k, n, nil)
	// Each node is stored in the row of its first leaf. That child overwrites its parent, so it comes last.
	size := k
	for l, branches := range branching {
		for parent := 0; parent < k; parent += size {
			for child := branches - 1; child >= 0; child-- {
				row := data.RawRowView(parent + child*(size/branches))
				for j, centre := range data.RawRowView(parent) {
					row[j] = centre + deviations[l]*random.NormFloat64()
				}
			}
		}
		size /= branches
	}
	return Set{Data: data, Rows: labelLeaves(branching)}, nil
}

const maxLevels = 64

// countLeaves returns the number of patterns in a tree.
func countLeaves(branching []int) (int, error) {
	if len(branching) == 0 || slices.Min(branching) < 1 {
		return 0, input.Errorf("Branching is %v, expected one or more numbers, each at least 1", branching)
	}
	if len(branching) > maxLevels {
		return 0, input.TooLargef("the hierarchy has %d levels, expected at most %d", len(branching), maxLevels)
	}
	k := 1.0
	for _, branches := range branching {
		k *= float64(branches)
	}
	if k > format.MaxRows {
		return 0, input.TooLargef("the set has %.4g patterns, expected at most %d", k, format.MaxRows)
	}
	return int(k), nil
}

// computeAmplitudes returns √(q_l − q_{l−1}) for l = 0 to L, which is NaN where the overlaps do not increase from 0 to 1.
func computeAmplitudes(overlaps []float64) []float64 {
	steps := append(slices.Clone(overlaps), 1)
	previous := 0.0
	for l, q := range steps {
		steps[l], previous = math.Sqrt(q-previous), q
	}
	return steps
}

// labelLeaves labels each leaf of a tree by the path to its parent or, if that is the root, by its number.
func labelLeaves(branching []int) []string {
	last := len(branching) - 1
	if last == 0 {
		return labelLeaves([]int{branching[0], 1})
	}
	labels, dot := []string{""}, ""
	for l, branches := range branching {
		next := make([]string, 0, len(labels)*branches)
		for _, parent := range labels {
			for child := range branches {
				label := parent
				if l < last {
					label += dot + strconv.Itoa(child)
				}
				next = append(next, label)
			}
		}
		labels, dot = next, "."
	}
	return labels
}
