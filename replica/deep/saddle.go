package deep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/internal/parisi"
)

// A saddleSearch is the search for a network's saddle point. It works only on the layers that are
// ordered, and adds the next one when its liquid state becomes unstable.
type saddleSearch struct {
	chain
	*parisi.Iteration
	network         Network
	final           []float64          // the requested breakpoints
	data            [2]parisi.Response // the boundaries on them
	orderedCounts   [2]int             // ordered spin layers, from the input and from the output
	maxOrderedCount int
}

const (
	liquidForce = 2 / math.Pi // K where λ = 0

	// Errors in the overlaps, relative to the susceptibilities: of the result, and of an intermediate solution.
	finalTolerance  = 1e-7
	coarseTolerance = 1e-3

	// branchTolerance is the error at which Picard iteration has determined the branch.
	branchTolerance = 1e-2

	// frozenGap is the value of 1 − q_EA below which a layer is frozen.
	frozenGap = 0.01
)

func newSaddleSearch(n Network) (*saddleSearch, error) {
	m, err := n.breakpoints()
	if err != nil {
		return nil, err
	}
	workers, err := parallel.Workers(n.Workers)
	if err != nil {
		return nil, fmt.Errorf("deep: %w", err)
	}
	s := &saddleSearch{network: n, final: m, maxOrderedCount: n.Depth, depth: n.Depth}
	var inputErr, outputErr error
	s.data[0], inputErr = sampleBoundary("Input", n.Input, m)
	s.data[1], outputErr = sampleBoundary("Output", n.Output, m)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return nil, err
	}
	s.mirror = slices.Equal(s.data[0].Steps, s.data[1].Steps)
	for range workers {
		if n.Task == TeacherStudent {
			s.workers = append(s.workers, studentTerms{})
		} else {
			s.workers = append(s.workers, parisi.NewTerms())
		}
	}
	return s, nil
}

// solve finds the solution with a few steps, refines it, and then continues it in α if necessary.
func (s *saddleSearch) solve(ctx context.Context) error {
	n, ladder := s.network, parisi.Refinements(s.final)
	s.alpha = n.Alpha
	if len(ladder[0]) > 2 {
		s.alpha = min(n.Alpha, maxUniqueLoads[min(n.Depth, len(maxUniqueLoads))-1])
	}
	counter := parallel.NewCounter(len(ladder)+1, n.Progress)
	for i, m := range ladder {
		tol := coarseTolerance
		if i == len(ladder)-1 && s.alpha == n.Alpha {
			tol = finalTolerance
		}
		if err := s.refine(ctx, m, tol); err != nil {
			return err
		}
		counter.Add(1)
	}
	if s.alpha < n.Alpha {
		err := s.continueToLoad(ctx, n.Alpha)
		if errors.Is(err, assocmem.ErrNotConverged) {
			return fmt.Errorf("the solution cannot be followed this far; try a lower load, fewer Steps or Symmetric: %w", err)
		}
		if err != nil {
			return err
		}
	}
	if n.Informed && s.profile().Penetration < n.Depth-1 {
		return fmt.Errorf("the informed branch needs a higher load: %w", assocmem.ErrNoSolution)
	}
	counter.Add(1)
	return nil
}

// maxUniqueLoads are, by depth, the loads up to which the solution with broken symmetry does not depend on the start.
var maxUniqueLoads = []float64{1, 5, 11, 21, 33, 44, 50, 57, 62}

// refine moves to new breakpoints, and solves there.
func (s *saddleSearch) refine(ctx context.Context, m []float64, tol float64) error {
	first := s.Iteration == nil
	if first && s.network.Informed {
		s.orderedCounts = [2]int{s.depth, s.depth}
	}
	s.rebuild(m)
	return s.converge(ctx, tol, first)
}

// rebuild sets up the equations for the current ordered layers on the breakpoints m, and resamples the fields.
func (s *saddleSearch) rebuild(m []float64) {
	oldM, oldRow := s.m, s.row
	s.m = m
	for j, row := range s.data {
		s.ends[j] = parisi.Response{Steps: parisi.Resample(row.Steps, s.final, m)}
		s.ends[j].Gap = max(1-kernel.Sum(s.ends[j].Steps), 0)
	}
	s.setOrderedLayers(s.orderedCounts)
	start, all := parisi.Rows(len(s.sites), len(m)-1)
	seed := 1e-3 / float64(len(m)-1)
	if s.network.Informed {
		seed = 1e3 * (1 + s.alpha*s.alpha) // Above any solution, where Λ < α².
	}
	kernel.Affine(all, 0, all, seed)
	for a, site := range s.sites {
		if old, ok := oldRow[site]; ok {
			start[a] = parisi.Resample(s.Fields[old], oldM, m)
		}
	}
	s.Iteration = parisi.NewIteration(s.sweep, m, start)
}

func (s *saddleSearch) isSymmetric() bool { return len(s.m) == 2 }

// converge solves from the current fields, and orders more layers until the liquid is stable. After a
// cold start, Picard iteration determines the branch before the accelerated iteration begins.
func (s *saddleSearch) converge(ctx context.Context, tol float64, coldStart bool) error {
	picardTolerance, maxRounds := branchTolerance, 4
	if s.isSymmetric() { // Sweeps of one level are monotonic and cheap.
		picardTolerance, maxRounds, tol = 1e-4, 1000, tol/100
	}
	for {
		if coldStart {
			if err := s.selectBranch(ctx, picardTolerance, maxRounds); err != nil {
				return err
			}
		}
		err := s.Converge(ctx, tol)
		if errors.Is(err, assocmem.ErrNotConverged) {
			// Just past a fold, many Picard sweeps are needed to reach the next branch. Their cost grows with the sites.
			_, err = s.Iterate(ctx, 1e-9, max(300, 500*maxRounds/(len(s.sites)+25)))
			if err == nil {
				err = s.Converge(ctx, tol)
			}
		}
		if err != nil {
			return err
		}
		changed := s.orderUnstableLayers()
		if !changed {
			return nil
		}
	}
}

// selectBranch runs Picard sweeps until they meet tol or maxRounds pass without a new ordered layer.
// It need not converge, since it only provides a start.
func (s *saddleSearch) selectBranch(ctx context.Context, tol float64, maxRounds int) error {
	const sweepsPerRound = 10
	for idleRounds := 0; idleRounds < maxRounds; {
		converged, err := s.Iterate(ctx, tol, sweepsPerRound)
		if err != nil {
			return err
		}
		changed := s.orderUnstableLayers()
		switch {
		case changed:
			idleRounds = 0
		case converged:
			return nil
		default:
			idleRounds++
		}
	}
	return nil
}

// orderUnstableLayers orders the liquid layers at the two fronts if they are unstable, and reports whether any was.
func (s *saddleSearch) orderUnstableLayers() bool {
	before := s.orderedCounts
	if before[0]+before[1] >= s.depth-1 {
		return false
	}
	for side, l := range [2]int{before[0] + 1, s.depth - before[1] - 1} {
		if s.growthFactor(l) > 1 && before[side] < s.maxOrderedCount {
			s.orderedCounts[side]++
		}
	}
	if s.orderedCounts == before {
		return false
	}
	s.rebuild(s.m)
	return true
}

// growthFactor returns the factor by which a sweep multiplies a small overlap in spin layer l.
func (s *saddleSearch) growthFactor(l int) float64 {
	below, above := s.maxOverlap(2*l-2), s.maxOverlap(2*l+2)
	return s.alpha * liquidForce * liquidForce * (below*below + above*above)
}

// maxOverlap returns the Edwards–Anderson overlap of a site.
func (s *saddleSearch) maxOverlap(site int) float64 {
	if _, ordered := s.row[site]; !ordered && site%(2*s.depth) != 0 {
		return 0
	}
	return kernel.Sum(s.overlap(s.Image, site).Steps)
}

// continueToLoad increases α in steps with Picard sweeps, which find the next stable branch after a fold.
func (s *saddleSearch) continueToLoad(ctx context.Context, alpha float64) error {
	const (
		loadRatio, sweepsPerLoad = 1.05, 30
		// Once spins freeze, the grids grow with α, and beyond this multiple of that load would not fit in memory.
		maxFrozenRatio = 4
	)
	for unfrozenLoad := s.alpha; s.alpha < alpha; {
		s.alpha = min(alpha, loadRatio*s.alpha)
		if _, err := s.Iterate(ctx, branchTolerance, sweepsPerLoad); err != nil {
			return err
		}
		if s.isFrozen() {
			s.workers = []terms{s.workers[0]} // Each worker would allocate its own grids.
		} else {
			unfrozenLoad = s.alpha
		}
		if s.isFrozen() && alpha > maxFrozenRatio*unfrozenLoad {
			return fmt.Errorf("the spins are frozen at α = %.3g: %w", s.alpha, assocmem.ErrNotConverged)
		}
		s.orderUnstableLayers()
	}
	return s.converge(ctx, finalTolerance, false)
}

// isFrozen reports whether the top level of some hidden layer has jumped to an overlap of almost 1.
func (s *saddleSearch) isFrozen() bool {
	for a, site := range s.sites {
		if site%2 == 0 && !s.isSymmetric() && s.Image.Rows[a].Gap < frozenGap {
			return true
		}
	}
	return false
}
