package mhn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/mhn/internal/distance"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

// A FixedPoint is a state x = Σ W ξ that the map leaves in place.
type FixedPoint struct {
	W       []float64 // The weight of each pattern; nil under OmitWeights.
	X       []float64 // The state; nil for a network made by [FromGram].
	Energy  float64   // V(x), which equals −Φ(W). It diverges at β = 0.
	Entropy float64   // H(W) = −Σ W log W, in nats.
	Top     int       // The pattern with the largest weight.

	// Stable is set only if the point is shown to attract: its gain, β times the largest variance
	// of the patterns under W, is below 1; or it is within rounding of 1, and displaced states return.
	// Apart from plateaus, an unstable point is reached only by a start that symmetry holds on a saddle.
	Stable bool
	// Plateau says that the point stands for a whole connected region, wider than 1e-3/√β, in which the
	// map moves a state by less than rounding. Evenly spaced patterns have one. The region may hold
	// any number of true fixed points, which float64 cannot locate; Error does not cover its extent.
	Plateau bool
	// GainBound is an upper bound on the gain. [Stability] gives the gain itself.
	GainBound float64
	// Error bounds the error of each weight. It is about 1e-10 or less, unless β is so close to
	// a bifurcation that rounding allows no better. X is then right to about 1e-10/√β.
	Error float64
}

// newFixedPoint returns p without its vectors.
func (n *Network) newFixedPoint(p *fixedpoint.FixedPoint) FixedPoint {
	return FixedPoint{Energy: p.Energy - n.baseDepth, Entropy: p.Entropy, Top: p.Top, Stable: p.Stable, Plateau: p.Plateau, GainBound: p.GainBound, Error: p.WeightError}
}

// exportPoint returns a fixed point of n.set with its weights, using r as workspace.
func (n *Network) exportPoint(r *fixedpoint.Refiner, p *fixedpoint.FixedPoint) FixedPoint {
	point := n.newFixedPoint(p)
	point.W, point.X = p.Weights, n.coordinates(p.Image)
	if point.W == nil {
		point.W = make([]float64, n.set.Count)
		r.Weights(point.W, p.Point, p.Top)
	}
	return point
}

// exportPoints returns fixed points of a reduction of the network.
func (n *Network) exportPoints(ctx context.Context, r *reduction, beta float64, found []*fixedpoint.FixedPoint, omitWeights bool, workerCount int) ([]FixedPoint, error) {
	points, positions, tops := make([]FixedPoint, len(found)), make([]distance.Point, len(found)), make([]int, len(found))
	for i, p := range found {
		points[i], positions[i], tops[i] = n.newFixedPoint(p), p.Point, p.Top
		if r.set == n.set {
			points[i].X = n.coordinates(p.Image)
		} else if r.columns != nil && !n.fromGram {
			points[i].X = r.scatter(slices.Clone(n.set.Row(0)[:n.set.Dimension]), p.Image)
		}
	}
	inSpan := r.set != n.set && r.columns == nil
	if omitWeights && !inSpan {
		return points, nil
	}
	weights, err := r.set.AllWeights(ctx, beta, positions, tops, workerCount)
	if err != nil {
		return nil, err
	}
	if inSpan && !n.fromGram {
		states, err := n.set.AllMeans(ctx, weights, workerCount)
		if err != nil {
			return nil, err
		}
		for i, x := range states {
			points[i].X = x[:n.set.Dimension]
		}
	}
	if !omitWeights {
		for i, w := range weights {
			points[i].W = w
		}
	}
	return points, nil
}

// importPoints checks some of the user's fixed points, and returns them all as points of n.set.
func (n *Network) importPoints(points []FixedPoint, beta float64) ([]*fixedpoint.FixedPoint, error) {
	// A wrong network or β shows in almost any point, and checking each would cost a whole quench.
	const checkedCount, tolerance = 16, 1e-6
	r, imported := fixedpoint.NewRefiner(n.set, beta, nil), make([]*fixedpoint.FixedPoint, len(points))
	for i, p := range points {
		name := fmt.Sprintf("Known[%d]", i)
		position, err := n.importPosition(name, p)
		if err != nil {
			return nil, err
		}
		if p.Top < 0 || p.Top >= n.set.Count {
			return nil, input.Errorf("%s.Top is %d, but the network has %d patterns", name, p.Top, n.set.Count)
		}
		positionError := 10*p.Error + 4*numeric.Epsilon*r.Length(position.Base)
		if i%(1+len(points)/checkedCount) == 0 {
			r.SetPoint(position, p.Top)
			r.Evaluate(tolerance / 10)
			if !(r.StepLength <= (tolerance+positionError)*(1+r.Trace)) {
				return nil, input.Errorf("the map moves %s by %.3g, expected a fixed point of this network at β = %v", name, r.StepLength/math.Sqrt(r.Beta), beta)
			}
		}
		imported[i] = &fixedpoint.FixedPoint{Point: position, Top: p.Top, Energy: p.Energy + n.baseDepth, Plateau: p.Plateau, PositionError: positionError}
	}
	return imported, nil
}

// importPosition prefers the weights, which an offset of the patterns does not round.
func (n *Network) importPosition(name string, p FixedPoint) (distance.Point, error) {
	// Weights cost a pass over all patterns, which is worth it only if X has lost digits.
	const maxOffsetRatio = 1e3
	if p.W != nil && (p.X == nil || kernel.MaxAbs(n.set.Mean) > maxOffsetRatio*math.Sqrt(n.set.Radius2)) {
		w, err := n.checkWeights(name+".W", p.W)
		if err != nil {
			return distance.Point{}, err
		}
		return n.set.WeightedPoint(w), nil
	}
	position := distance.Point{Base: n.set.NewVector()}
	copy(position.Base, p.X)
	return position, checkVector(name+".X", p.X, n.set.Dimension)
}

// clone returns a copy that shares no storage with p.
func (p FixedPoint) clone() FixedPoint {
	p.W, p.X = slices.Clone(p.W), slices.Clone(p.X)
	return p
}
