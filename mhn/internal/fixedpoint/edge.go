package fixedpoint

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	maxEdgeRounds, maxEdgeSteps = 60, 200
	// The bisection ends when the logits of the two states differ by about edgeResolution, or their
	// positions by minEdgeGap of the distance between the attractors. They are then iterated until
	// that fraction is about edgeSeparation.
	edgeResolution, minEdgeGap, edgeSeparation = 1e-5, 1e-12, 1e-3
)

// An edgeTracker holds two states on either side of the boundary of a basin. The map keeps the
// boundary in place, and takes the points on it to its saddle.
type edgeTracker struct {
	*Refiner
	home            *FixedPoint
	inside, outside distance.Point
	length          float64 // between the attractors
}

// FindPass finds where the line from the attractor home to another fixed point leaves the basin of
// home, and follows that boundary to its saddle by edge tracking. It returns the saddle and the
// attractor on its other side.
func (r *Refiner) FindPass(ctx context.Context, home, other *FixedPoint) (saddle, beyond *FixedPoint, err error) {
	t := edgeTracker{Refiner: r, home: home, inside: home.Point, length: r.Distance(home.Point, other.Point)}
	r.Known = []*FixedPoint{home, other}
	defer func() { r.Known = nil }()
	if err := t.perturbEnd(ctx, other); err != nil {
		return nil, nil, err
	}
	for range maxEdgeRounds {
		if err := t.bisect(ctx); err != nil {
			return nil, nil, err
		}
		if saddle = t.advance(); saddle == nil {
			continue
		}
		if beyond, err = t.findBeyond(ctx, saddle); beyond != nil || err != nil {
			return saddle, beyond, err
		}
	}
	return nil, nil, fmt.Errorf("mhn: the boundary of the basin leads to no saddle of index 1 at β = %v; try a lower β: %w", r.Beta, assocmem.ErrNotConverged)
}

func (t *edgeTracker) isInside(ctx context.Context, p distance.Point) (bool, error) {
	end, err := t.ConvergeFrom(ctx, p, t.home.Top)
	return err == nil && t.IsSame(end, t.home), err
}

// perturbEnd starts the outside state at a random point near other, since a line that shares a
// symmetry of the patterns could meet a saddle with a second unstable direction.
func (t *edgeTracker) perturbEnd(ctx context.Context, other *FixedPoint) error {
	direction := t.Set.NewVector()
	krylov.FillRandom(direction[:t.Set.Dimension], 1)
	for _, fraction := range []float64{1e-3, 1e-6, 0} {
		t.outside = distance.Point{Base: other.Base, Offset: t.Set.NewVector()}
		kernel.Axpby(t.outside.Offset, 1, other.Offset, fraction*t.length/t.Length(direction), direction)
		if inside, err := t.isInside(ctx, t.outside); !inside {
			return err
		}
	}
	return nil
}

func (t *edgeTracker) bisect(ctx context.Context) error {
	limit := t.length * max(edgeResolution/(1+t.length*t.length), minEdgeGap)
	for gap := t.Distance(t.inside, t.outside); gap > limit; gap /= 2 {
		middle := distance.Point{Base: t.inside.Base, Offset: t.Set.NewVector()}
		t.outside.Difference(middle.Offset, t.inside)
		kernel.Axpby(middle.Offset, 0.5, middle.Offset, 1, t.inside.Offset)
		inside, err := t.isInside(ctx, middle)
		switch {
		case err != nil:
			return err
		case inside:
			t.inside = middle
		default:
			t.outside = middle
		}
	}
	return nil
}

// advance iterates both states until they separate, and returns the saddle that they have passed
// if it can find it.
func (t *edgeTracker) advance() *FixedPoint {
	saddle := t.findPairSaddle()
	t.separate()
	if saddle != nil {
		return saddle
	}
	return t.FindSaddle()
}

// separate leaves the state at the inside point.
func (t *edgeTracker) separate() {
	outside := t.Set.NewState(t.Beta, nil)
	outside.SetPoint(t.outside, t.home.Top)
	t.SetPoint(t.inside, t.home.Top)
	for range maxEdgeSteps {
		for _, x := range []*distance.State{t.State, outside} {
			x.Evaluate(distance.Exact)
			x.Advance()
		}
		if t.inside, t.outside = t.Point(), outside.Point(); t.Distance(t.inside, t.outside) > edgeSeparation*t.length/(1+t.Trace) {
			return
		}
	}
}

// findBeyond returns the attractor on the far side of a saddle, or nil unless the saddle has
// index 1 and borders on the basin of home.
func (t *edgeTracker) findBeyond(ctx context.Context, saddle *FixedPoint) (*FixedPoint, error) {
	sides, unstableCount, err := t.perturbSaddle(ctx, saddle)
	if unstableCount != 1 || err != nil {
		return nil, err
	}
	var others []*FixedPoint
	for _, side := range sides {
		end, err := t.ConvergeFrom(ctx, side, saddle.Top)
		if err != nil {
			return nil, err
		}
		if !t.IsSame(end, t.home) {
			others = append(others, end)
		}
	}
	if len(others) != 1 {
		return nil, nil
	}
	return t.EscapeSaddle(ctx, others[0])
}

// findPairSaddle returns the saddle between the two patterns of largest weight at the inside point,
// with their copies, or nil unless those alone have weight there. That is the rule at a large β, where
// the map magnifies rounding too much for Newton's method. The second one's weight u solves
//
//	log(u/(1 − u)) = β(d²(u − ½) + Δdepth) + Δprior.
func (t *edgeTracker) findPairSaddle() *FixedPoint {
	const (
		minGain, iterations = 100, 10 // Each iteration divides the error by the gain.
		negligibleLogit     = -42
	)
	set := t.Set
	weights := make([]float64, set.Count)
	logits := t.Weights(weights, t.inside, t.home.Top)
	var pair [2]int
	var priors [2]float64
	var fractions [2][]float64 // of the copies
	for i := range pair {
		pair[i], fractions[i] = distance.ArgMax(logits), slices.Repeat([]float64{math.Inf(-1)}, set.Count)
		for pattern := range set.Count {
			if set.Depth[pattern] == set.Depth[pair[i]] && slices.Equal(set.Row(pattern), set.Row(pair[i])) {
				fractions[i][pattern], logits[pattern] = set.Prior[pattern], math.Inf(-1)
			}
		}
		priors[i] = floats.LogSumExp(fractions[i])
		kernel.Exp(fractions[i], fractions[i], -priors[i], kernel.MinExponent)
	}
	square, u := set.PatternPoint(pair[0]).Difference(t.difference, set.PatternPoint(pair[1])), 0.5
	for range iterations {
		u = 0.5 + ((math.Log(u/(1-u))+priors[0]-priors[1])/t.Beta+set.Depth[pair[0]]-set.Depth[pair[1]])/square
	}
	gain := t.Beta * square * u * (1 - u)
	if !(gain > minGain) {
		return nil
	}
	kernel.Axpby(weights, 1-u, fractions[0], u, fractions[1])
	point := set.WeightedPoint(weights)
	logits = t.Weights(fractions[0], point, pair[0])
	lowest := min(logits[pair[0]], logits[pair[1]]) - 1e-13*t.Beta*square // less its rounding
	for pattern, w := range weights {
		if w == 0 && logits[pattern] > lowest+negligibleLogit {
			return nil
		}
	}
	entropy, top := stat.Entropy(weights), distance.ArgMax(weights)
	return &FixedPoint{
		Point: point, Image: point, Weights: weights, Entropy: entropy, Top: top, TopWeight: weights[top], GainBound: gain,
		Energy:      -set.Dual(weights, t.Beta, square*u*(1-u), entropy),
		WeightError: 4 * numeric.Epsilon * (1 + math.Abs(set.Depth[pair[0]])/square),
	}
}
