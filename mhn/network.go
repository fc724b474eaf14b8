package mhn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"golang.org/x/exp/constraints"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Similarity says how a state is compared with a pattern, by fixing the energetic bias a.
type Similarity int

const (
	// Euclidean has a = −½|ξ|², so the weights are proportional to exp(−β|x − ξ|²/2).
	// Its map is mean shift with bandwidth 1/√β, and the origin does not matter.
	Euclidean Similarity = iota
	// Dot has a = 0, so the weights are proportional to exp(β ξ·x), as in attention.
	// A pattern ξ has an attractor of its own only if ξ·ξ > ξ′·ξ for every other ξ′, which few
	// may satisfy if their lengths differ. For unit vectors the two forms are the same, and
	// Euclidean is the safer: under Dot, the rounding of their lengths decides between near copies.
	Dot
)

// String returns "euclidean" or "dot".
func (s Similarity) String() string {
	switch s {
	case Euclidean:
		return "euclidean"
	case Dot:
		return "dot"
	}
	return fmt.Sprintf("Similarity(%d)", int(s))
}

// maxLengthRatio bounds the longest pattern of a Dot network, in units of the median one.
const maxLengthRatio = 1e12

// A Network is a modern Hopfield network of K patterns ξ in N dimensions, with the energy
//
//	V(x) = ½|x|² − β⁻¹ log Σ exp(β(ξ·x + a) + b),
//
// where the sum runs over the patterns, a is the energetic bias and b the entropic one.
// It keeps a copy of its patterns, never changes, and is safe for concurrent use.
type Network struct {
	// Up to a constant, ξ·x + a = depth − ½|x − ξ|². Everything is computed in that form,
	// in which an offset of the data causes no cancellation.
	set       *distance.Set // with depth = a + ½|ξ|² − baseDepth, and prior = b
	baseDepth float64
	extraBias []float64 // what WithBias has added to a; nil means 0
	reduced   *distance.Lazy[*reduction]

	similarity Similarity
	fromGram   bool // The coordinates are internal, and mean nothing to the user.
}

// New returns the network that stores the rows of patterns.
// If there are none, or an entry is not finite, the error wraps [assocmem.ErrInput]. So it does for
// entries beyond ±1e60, for a spread below 1e-60 that is not 0 and, under [Dot], for a pattern
// 1e12 times as long as the median one. Patterns closer than 1e-60 of the spread may be treated as copies.
func New(patterns mat.Matrix, s Similarity) (*Network, error) {
	count, dimension, err := input.Shape("patterns", patterns)
	if err != nil {
		return nil, err
	}
	job := fmt.Sprintf("a network of %d patterns in %d dimensions", count, dimension)
	if err := checkMemory(job, 3*float64(count)*float64(dimension+indexOverhead), "use fewer"); err != nil {
		return nil, err
	}
	if s != Euclidean && s != Dot {
		return nil, input.Errorf("similarity is %v, expected Euclidean or Dot", s)
	}
	set := distance.NewSet(count, dimension, func(i int, row []float64) {
		mat.Row(row, i, patterns)
		err = cmp.Or(err, checkRow("patterns", i, row))
	})
	if err != nil {
		return nil, err
	}
	n := &Network{similarity: s}
	n.useSet(set)
	if set.Radius2 < 1/(maxEntry*maxEntry) && slices.ContainsFunc(n.rows(), func(row []float64) bool { return !slices.Equal(row, set.Row(0)[:dimension]) }) {
		return nil, input.Errorf("the patterns all lie within %g of their mean; scale them up", 1/maxEntry)
	}
	if s == Dot {
		if err := n.setDotDepths(); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// indexOverhead is about the number of values that each pattern needs beside its coordinates.
const indexOverhead = 8

// useSet gives the network its patterns and biases.
func (n *Network) useSet(set *distance.Set) {
	n.set, n.reduced = set, distance.NewLazy[*reduction]()
}

// rows returns the patterns, without copying them.
func (n *Network) rows() [][]float64 {
	rows := make([][]float64, n.set.Count)
	for i := range rows {
		rows[i] = n.set.Row(i)[:n.set.Dimension]
	}
	return rows
}

// FromRows is [New] for patterns of any real type, such as float32 embeddings or uint8 pixels.
func FromRows[T constraints.Integer | constraints.Float](patterns [][]T, s Similarity) (*Network, error) {
	if len(patterns) == 0 || len(patterns[0]) == 0 {
		return nil, input.Errorf("patterns is empty")
	}
	for i, row := range patterns {
		if len(row) != len(patterns[0]) {
			return nil, input.Errorf("pattern %d has %d entries, but pattern 0 has %d", i, len(row), len(patterns[0]))
		}
	}
	return New(rowMatrix[T](patterns), s)
}

type rowMatrix[T constraints.Integer | constraints.Float] [][]T

func (r rowMatrix[T]) Dims() (int, int)    { return len(r), len(r[0]) }
func (r rowMatrix[T]) At(i, j int) float64 { return float64(r[i][j]) }
func (r rowMatrix[T]) T() mat.Matrix       { return mat.Transpose{Matrix: r} }

// setDotDepths makes a = 0. It measures from the shortest pattern, so that a long one causes no cancellation in the others.
func (n *Network) setDotDepths() error {
	norms := n.set.SquaredDistances(n.set.NewVector())
	// The overlaps of a far longer pattern with the others would be lost in the rounding of its square.
	longest, median := floats.MaxIdx(norms), slices.Sorted(slices.Values(norms))[len(norms)/2]
	if ratio := math.Sqrt(norms[longest] / median); median > 0 && ratio > maxLengthRatio {
		return input.Errorf("pattern %d is %.3g times as long as the median one, expected at most %g under Dot; it may hold a code for a missing value",
			longest, ratio, maxLengthRatio)
	}
	shortest, depth := floats.MinIdx(norms), make([]float64, len(norms))
	base := n.set.Row(shortest)
	for i := range depth {
		// A difference of squares, taken as a product, is exact for integers and safe from offsets.
		for j, x := range n.set.Row(i) {
			depth[i] += (x - base[j]) * (x + base[j]) / 2
		}
	}
	n.baseDepth = norms[shortest] / 2
	n.useSet(n.set.WithBias(depth, n.set.Prior))
	return nil
}

// WithBias returns a network with the same patterns, whose energetic bias a and entropic bias b
// are this one's plus the given values, one for each pattern. A nil slice adds nothing.
//
// Dot has a = 0, so start from it to set a outright. The entropic bias is a log prior:
// a pattern stored m times acts as one pattern with b = log m.
func (n *Network) WithBias(energetic, entropic []float64) (*Network, error) {
	if err := n.check(); err != nil {
		return nil, err
	}
	add := func(name string, bias, extra []float64) ([]float64, error) {
		if extra == nil {
			return bias, nil
		}
		if err := checkVector(name, extra, n.set.Count); err != nil {
			return nil, err
		}
		return floats.AddTo(make([]float64, n.set.Count), bias, extra), nil
	}
	depth, depthErr := add("the energetic bias", n.set.Depth, energetic)
	prior, priorErr := add("the entropic bias", n.set.Prior, entropic)
	if err := cmp.Or(depthErr, priorErr); err != nil {
		return nil, err
	}
	biased := *n
	if energetic != nil {
		biased.extraBias = slices.Clone(energetic)
		if n.extraBias != nil {
			floats.Add(biased.extraBias, n.extraBias)
		}
	}
	biased.useSet(n.set.WithBias(depth, prior))
	return &biased, nil
}

// Dims returns the number of patterns and their dimension.
// For a network made by [FromGram], the dimension is the rank of the matrix, to which rounding may add a few.
func (n *Network) Dims() (patterns, dimension int) {
	if n.check() != nil {
		return 0, 0
	}
	return n.set.Count, n.set.Dimension
}

func (n *Network) check() error {
	if n == nil || n.set == nil {
		return input.Errorf("Network is not set; make one with New, FromRows or FromGram")
	}
	return nil
}

// checkCoordinates fails for a network whose patterns the user never gave.
func (n *Network) checkCoordinates() error {
	if err := n.check(); err != nil {
		return err
	}
	if n.fromGram {
		return input.Errorf("a network made from a Gram matrix has no states x, only weights; make it with New")
	}
	return nil
}

// checkWeights returns a copy of w that sums to 1 as exactly as it can.
func (n *Network) checkWeights(name string, w []float64) ([]float64, error) {
	if err := n.check(); err != nil {
		return nil, err
	}
	if err := checkVector(name, w, n.set.Count); err != nil {
		return nil, err
	}
	sum := floats.Sum(w)
	if minimum := slices.Min(w); minimum < 0 || math.Abs(sum-1) > 1e-6 {
		return nil, input.Errorf("%s has minimum entry %v and sum %v, expected weights ≥ 0 that sum to 1", name, minimum, sum)
	}
	return floats.ScaleTo(make([]float64, n.set.Count), 1/sum, w), nil
}

// checkStart is checkWeights, with nil for the uniform state.
func (n *Network) checkStart(w []float64) ([]float64, error) {
	if w == nil && n.check() == nil {
		return n.uniform(), nil
	}
	return n.checkWeights("Start", w)
}

func (n *Network) uniform() []float64 {
	return slices.Repeat([]float64{1 / float64(n.set.Count)}, n.set.Count)
}
