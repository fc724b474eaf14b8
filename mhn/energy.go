package mhn

import (
	"cmp"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Weights returns the weight of each pattern at the state x: softmax(β(ξ·x + a) + b).
func (n *Network) Weights(x []float64, beta float64) ([]float64, error) {
	p, err := n.checkState(x, beta)
	if err != nil {
		return nil, err
	}
	w := make([]float64, n.set.Count)
	n.set.NewState(beta, nil).Weights(w, p, 0)
	return w, nil
}

// Energy returns V(x) = ½|x|² − β⁻¹ log Σ exp(β(ξ·x + a) + b), which the map never increases.
func (n *Network) Energy(x []float64, beta float64) (float64, error) {
	p, err := n.checkState(x, beta)
	if err != nil {
		return 0, err
	}
	state := n.set.NewState(beta, nil)
	state.SetPoint(p, 0)
	state.Evaluate(distance.Exact)
	return state.Energy() - n.baseDepth, nil
}

func (n *Network) checkState(x []float64, beta float64) (distance.Point, error) {
	if err := n.checkCoordinates(); err != nil {
		return distance.Point{}, err
	}
	p := distance.Point{Base: n.set.NewVector()}
	copy(p.Base, x)
	return p, cmp.Or(checkVector("x", x, n.set.Dimension), checkBetas(beta))
}

// State returns x = Σ w ξ, for weights w ≥ 0 that sum to 1.
func (n *Network) State(w []float64) ([]float64, error) {
	if err := n.checkCoordinates(); err != nil {
		return nil, err
	}
	w, err := n.checkWeights("w", w)
	if err != nil {
		return nil, err
	}
	return n.coordinates(n.set.WeightedPoint(w)), nil
}

// coordinates returns a point of n.set as users see it: nil if they gave no coordinates.
func (n *Network) coordinates(p distance.Point) []float64 {
	if n.fromGram {
		return nil
	}
	return floats.AddTo(make([]float64, n.set.Dimension), p.Base[:n.set.Dimension], p.Offset[:n.set.Dimension])
}

// Dual returns the dual functional
//
//	Φ(w) = ½ wᵀG w + aᵀw + (H(w) + bᵀw)/β,
//
// for weights w ≥ 0 that sum to 1. The map never decreases it, and at a fixed point it is −V.
func (n *Network) Dual(w []float64, beta float64) (float64, error) {
	w, err := n.checkWeights("w", w)
	if err = cmp.Or(err, checkBetas(beta)); err != nil {
		return 0, err
	}
	state := n.set.NewState(beta, nil)
	state.SetWeights(w)
	return n.baseDepth + n.set.Dual(w, beta, state.Variance(), stat.Entropy(w)), nil
}
