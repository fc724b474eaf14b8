package chebyshev

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
)

// A lejaStep is a polynomial, given at all the nodes, that vanishes at the nodes of the earlier
// steps. It is largest, and equal to 1, at its own.
type lejaStep struct {
	node       int
	polynomial []float64
}

func computeLejaSteps(nodes []float64) []lejaStep {
	n := len(nodes)
	steps, polynomials := make([]lejaStep, n), make([]float64, n*n)
	kernel.Affine(polynomials, 0, nodes, 1)
	steps[0] = lejaStep{0, polynomials[:n]}
	for k := 1; k < n; k++ {
		previous, polynomial, node := steps[k-1], polynomials[k*n:][:n], 0
		for j, x := range nodes {
			polynomial[j] = previous.polynomial[j] * (x - nodes[previous.node])
			if math.Abs(polynomial[j]) > math.Abs(polynomial[node]) {
				node = j
			}
		}
		kernel.Affine(polynomial, 1/polynomial[node], polynomial, 0)
		steps[k] = lejaStep{node, polynomial}
	}
	return steps
}

// Sample fills values with some expensive functions at all the nodes, one function after another, but
// evaluates them at only as many nodes as their degree needs. It takes the nodes in Leja's order,
// each where the interpolant is least accurate, until two consecutive ones lie within tol of it.
//
// On entry values holds smooth guesses, or zeros. Corrected by the nodes so far, they give f a
// prediction to replace, with its recent error, which is +Inf at first. If they are trusted, the
// corrected guesses are also the result, and only the degree of their error counts. An error that
// they inherit from earlier calls vanishes at the first nodes, and is not detected.
func (b *Basis) Sample(values []float64, trusted bool, tol float64, f func(node float64, nodeValues []float64, recentError float64) error) error {
	n := len(b.Nodes)
	nodeValues := make([]float64, len(values)/n)
	result := &lejaFit{values, math.Inf(1), math.Inf(1)}
	guided := result
	if !trusted {
		guided = &lejaFit{slices.Clone(values), math.Inf(1), math.Inf(1)}
		clear(values)
	}
	for k, step := range b.steps {
		best := guided
		if result.recentError < guided.recentError {
			best = result
		}
		for i := range nodeValues {
			nodeValues[i] = best.values[i*n+step.node]
		}
		if err := f(b.Nodes[step.node], nodeValues, best.recentError); err != nil {
			return err
		}
		result.add(step, nodeValues)
		if result.recentError <= tol && k >= minSamples {
			break
		}
		if !trusted {
			guided.add(step, nodeValues)
		}
	}
	return nil
}

// minSamples keeps a chance agreement at the first nodes from ending the sampling.
const minSamples = 8

// A lejaFit holds functions at all the nodes, and their errors at the latest two.
type lejaFit struct {
	values                 []float64
	lastError, recentError float64
}

func (fit *lejaFit) add(step lejaStep, nodeValues []float64) {
	var maxResidual float64
	for i, exact := range nodeValues {
		v := fit.values[i*len(step.polynomial):]
		residual := exact - v[step.node]
		kernel.Axpby(v, residual, step.polynomial, 1, v)
		maxResidual = max(maxResidual, math.Abs(residual))
	}
	fit.lastError, fit.recentError = maxResidual, max(maxResidual, fit.lastError)
}
