package fixedpoint

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Accuracy is the distance from a fixed point at which refinement stops, where rounding allows.
const Accuracy = 1e-10

// A FixedPoint is a state that the map leaves in place.
type FixedPoint struct {
	distance.Point
	Image distance.Point // T(x), which is exactly the mean of the patterns under the weights at x

	// Weights is nil, except at a gain so large that the position does not determine them.
	Weights []float64

	Energy, Entropy float64
	Top             int
	TopWeight       float64

	// Stable is set only if the point is certified to attract. Plateau says that rounding hides
	// the motion over a whole range around it.
	Stable, Plateau bool
	GainBound       float64
	PositionError   float64
	WeightError     float64
	Radius          float64 // of a ball that the iteration cannot leave; 0 if none is known
}

// A Refiner is a state with the workspace of the algorithms that act on it. Each worker has its own.
type Refiner struct {
	*distance.State

	// Known lists attractors at whose balls Converge may stop.
	Known []*FixedPoint

	lanczos krylov.Lanczos
	basis   [][]float64 // storage for the Lanczos vectors
	// Each vector belongs to one algorithm, so that they can call each other.
	residual, direction, product, correction, difference []float64
}

// NewRefiner returns a refiner with no position yet. Index may be nil.
func NewRefiner(set *distance.Set, beta float64, index *distance.Index) *Refiner {
	return &Refiner{
		State:    set.NewState(beta, index),
		residual: set.NewVector(), direction: set.NewVector(), product: set.NewVector(), correction: set.NewVector(), difference: set.NewVector(),
	}
}

// DistanceTo returns the distance from the state to p.
func (r *Refiner) DistanceTo(p distance.Point) float64 {
	return r.Distance(distance.Point{Base: r.Set.Row(r.Origin), Offset: r.Offset}, p)
}

// Distance returns the distance between two points.
func (r *Refiner) Distance(p, q distance.Point) float64 {
	return math.Sqrt(r.Beta * p.Difference(r.difference, q))
}

// MoveTo moves the state to a nearby point, and keeps its support.
func (r *Refiner) MoveTo(p distance.Point) { p.Subtract(r.Offset, r.Set.Row(r.Origin)) }

// MoveBy adds factor·v to the state.
func (r *Refiner) MoveBy(factor float64, v []float64) { kernel.Axpby(r.Offset, 1, r.Offset, factor, v) }

// describe returns the fixed point at the evaluated state.
func (r *Refiner) describe(gainBound, positionError float64) *FixedPoint {
	p := &FixedPoint{Point: r.Point(), Energy: r.Energy(), Entropy: r.Entropy(), GainBound: gainBound, PositionError: positionError}
	p.Image = distance.Point{Base: p.Base, Offset: slices.Clone(r.Mean)}
	p.Top, p.TopWeight = r.Top()
	// A move by δ changes a weight by w·d·δ, and w·d² is at most the gain.
	p.WeightError = min(math.Sqrt(gainBound)*positionError+r.Roundoff()/(1+r.Trace), 1)
	return p
}
