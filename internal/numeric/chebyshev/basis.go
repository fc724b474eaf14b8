// Package chebyshev approximates functions of one variable by Chebyshev series.
package chebyshev

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/kernel"
)

// A Basis turns values at its nodes into the series that [kernel.Chebyshev] sums.
type Basis struct {
	Nodes []float64 // From 1 down to −1. With both ends sampled, a jump near an end is detected.
	steps []lejaStep
}

// NewBasis returns the basis of n ≥ 8 terms.
func NewBasis(n int) *Basis {
	nodes := make([]float64, n)
	for j := range nodes {
		nodes[j] = math.Cos(math.Pi * float64(j) / float64(n-1))
	}
	return &Basis{nodes, computeLejaSteps(nodes)}
}

// Fit sets series to the interpolant of values, and reports whether it has converged: whether its
// last four coefficients sum to less than tol. If so it returns the series truncated at an error of tol/50.
func (b *Basis) Fit(series, values []float64, tol float64) (terms []float64, ok bool) {
	// The cosine transform is itself a Chebyshev sum at the nodes, with the first and last terms halved.
	last := len(b.Nodes) - 1
	kernel.Chebyshev(series, b.Nodes, values[:last+1])
	first, final := values[0]/2, values[last]/2
	for k := range b.Nodes {
		series[k], final = (series[k]-first-final)*(2/float64(last)), -final
	}
	series[0] /= 2
	series[last] /= 2

	if !(floats.Norm(series[last-3:last+1], 1) < tol) {
		return nil, false
	}
	for tail := math.Abs(series[last]); last > 0 && tail < tol/50; tail += math.Abs(series[last]) {
		last--
	}
	return series[:last+1], true
}
