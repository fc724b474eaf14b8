package branch

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// isolatedTrace is a trace at a pattern below which it has its own attractor. That ends at
	// a trace of about 1/e or more.
	isolatedTrace = 0.32
	// Patterns closer than the square root of copyRatio, relative to the radius of the set, are copies.
	copyRatio = 1e-120
	// A pattern whose logit leads by less than minGapRatio times the squared distance has no attractor.
	minGapRatio = 1e-12
)

// An Isolation says from where on a pattern has an attractor to itself and its copies.
type Isolation struct {
	Pattern   int
	Beta      float64 // +Inf if it has none
	FirstCopy int     // the lowest index among it and its copies; −1 if it has no attractor

	copies        []int   // including itself
	logCopyWeight float64 // the logarithm of their joint weight, relative to its own
}

// FindIsolation returns the isolation of a pattern.
func FindIsolation(set *distance.Set, pattern int) Isolation {
	// With biases, every other pattern is given a weight of at most exp(−logitLead)/K.
	const logitLead = 10
	isolation, lead := Isolation{Pattern: pattern, FirstCopy: pattern}, logitLead+math.Log(float64(set.Count))
	squares, nearest, copyPriors := set.SquaredDistances(set.Row(pattern)), math.Inf(1), []float64(nil)
	for other, square := range squares {
		advantage := set.Depth[pattern] - set.Depth[other]
		gap := advantage + square/2
		switch {
		case square <= copyRatio*set.Radius2 && math.Abs(advantage) <= copyRatio*set.Radius2:
			isolation.FirstCopy, squares[other] = min(isolation.FirstCopy, other), 0
			isolation.copies = append(isolation.copies, other)
			copyPriors = append(copyPriors, set.Prior[other]-set.Prior[pattern])
		case gap <= minGapRatio*square:
			return Isolation{Pattern: pattern, Beta: math.Inf(1), FirstCopy: -1}
		case set.Biased:
			needed := lead + max(set.Prior[other]-set.Prior[pattern], 0) + math.Log(max(square/gap, 1))
			isolation.Beta = max(isolation.Beta, needed/gap)
		case square < nearest:
			nearest = square
		}
	}
	largest := kernel.Max(copyPriors)
	isolation.logCopyWeight = largest + math.Log(kernel.Exp(copyPriors, copyPriors, -largest, kernel.MinExponent))
	if !math.IsInf(nearest, 1) {
		isolation.Beta = solveIsolatedTrace(squares, nearest)
	} else if isolation.Beta == 0 {
		isolation.Beta = 1 // All patterns are the same.
	}
	return isolation
}

// solveIsolatedTrace returns a β at which Σ z·exp(−z/2), for z = β·square, is just below isolatedTrace.
// Newton's method increases monotonically from where the nearest pattern alone has that value.
func solveIsolatedTrace(squares []float64, nearest float64) float64 {
	const nearestZ, goal, minExponent = 6, 0.9 * isolatedTrace, -200
	beta, terms := nearestZ/nearest, make([]float64, len(squares))
	for {
		kernel.Affine(terms, -beta/2, squares, 0)
		kernel.Exp(terms, terms, 0, minExponent)
		kernel.Product(terms, terms, squares)
		trace := beta * kernel.Sum(terms)
		if !(trace > isolatedTrace) {
			return beta
		}
		beta += math.Log(trace/goal) / (beta*kernel.Dot(terms, squares)/(2*trace) - 1/beta)
	}
}
