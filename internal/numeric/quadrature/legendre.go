package quadrature

import "gonum.org/v1/gonum/integrate/quad"

// A Rule approximates ∫f by Σ Weights[i]·f(Nodes[i]).
type Rule struct{ Nodes, Weights []float64 }

// GaussLegendre returns the composite rule with n nodes in each panel between consecutive edges,
// which must increase. It is exact for piecewise polynomials of degree below 2n.
func GaussLegendre(n int, edges ...float64) Rule {
	nodeCount := n * (len(edges) - 1)
	rule := Rule{make([]float64, nodeCount), make([]float64, nodeCount)}
	for i, to := range edges[1:] {
		quad.Legendre{}.FixedLocations(rule.Nodes[i*n:][:n], rule.Weights[i*n:][:n], edges[i], to)
	}
	return rule
}
