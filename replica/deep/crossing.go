package deep

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// Crossing computes the load above which the Informed solution of a [TeacherStudent] network has a
// higher free entropy than the layer-by-layer one. From there on it is the equilibrium, and the
// other is a metastable state to which a student still converges.
type Crossing struct {
	Depth int // Number of bond layers, from 1 to 40.
}

// Coexistence is the answer to a [Crossing].
type Coexistence struct {
	Alpha             float64 // The load at which the two free entropies are equal.
	Layered, Informed Profile // The two solutions there.
}

const (
	maxCrossingDepth = 40

	// The overlaps of the central layer differ by more than minBranchDistance between the two branches,
	// and separatingOverlap lies between them wherever both exist.
	minBranchDistance, separatingOverlap = 1e-3, 0.8
)

// Solve returns the load, to a relative error of about 1e-6. If the network is so shallow that the
// two solutions coincide, the error wraps [assocmem.ErrNoSolution].
func (c Crossing) Solve(ctx context.Context) (Coexistence, error) {
	if err := input.Count("Depth", c.Depth, 1, maxCrossingDepth); err != nil {
		return Coexistence{}, err
	}
	var last Coexistence
	var distinct bool
	// The result is the difference of the free entropies where both branches exist, and has its sign elsewhere.
	compareBranches := func(alpha float64) (float64, error) {
		n := Network{Depth: c.Depth, Alpha: alpha, Task: TeacherStudent, Workers: 1}
		layered, err := n.Solve(ctx)
		n.Informed = true
		informed, informedErr := n.Solve(ctx)
		if err == nil && errors.Is(informedErr, assocmem.ErrNoSolution) {
			return -1, nil
		}
		if err := cmp.Or(err, informedErr); err != nil {
			return 0, err
		}
		center := layered.Spin(c.Depth / 2)[0]
		last, distinct = Coexistence{alpha, layered, informed}, informed.Spin(c.Depth / 2)[0] > center+minBranchDistance
		if distinct {
			return informed.FreeEntropy - layered.FreeEntropy, nil
		}
		return center - separatingOverlap, nil
	}
	// The informed solution does not exist at α = 1, unless the network has no hidden layer.
	if c.Depth > 1 {
		bracket, _, err := roots.ExpandBracket(compareBranches, 1, -1, roots.Geometric(1, 2, maxAlpha))
		if err != nil {
			return Coexistence{}, err
		}
		alpha, err := bracket.FindRoot(compareBranches, finalTolerance*bracket.A)
		if err != nil {
			return Coexistence{}, err
		}
		_, err = compareBranches(alpha) // Sets last and distinct.
		if err != nil {
			return Coexistence{}, err
		}
		if distinct {
			return last, nil
		}
	}
	return Coexistence{}, fmt.Errorf("deep: at Depth %d the overlaps are continuous in α, with no second branch: %w", c.Depth, assocmem.ErrNoSolution)
}
