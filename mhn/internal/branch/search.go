package branch

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

const (
	// Exits are taken in batches that grow between these sizes, so that most find their path known.
	minBatchSize, maxBatchSize = 8, 256
	// An exit that leads to no parent is tried again with a larger overshoot, which grows by a factor,
	// and by no more than an increment. No plateau spans maxOvershoot.
	overshootGrowth, maxOvershootIncrement, maxOvershoot = 4, 0.2, 60
	// No set is known to have nearly as many branches for each pattern.
	maxPathsPerPattern = 20
)

// A Search finds the branches of a set.
type Search struct {
	Set      *distance.Set
	Workers  int // at least 1
	Progress *parallel.Counter
	Probes   []float64 // further values of β at which FindAll quenches
}

// A Result holds the paths, and how they are linked. An absent index is −1.
type Result struct {
	Paths   []*Path
	Parents []int // for each path

	Own   []int  // for each pattern, the path that ends on it at β = ∞
	Joins []Join // for each pattern; nil after FindAll
}

// A searcher is the state of a Search.
type searcher struct {
	Search
	Result
	trackers    []*Tracker
	root        int
	pending     []pendingExit
	flowLengths []float64 // for each path, that of the descent to its parent
}

// A pendingExit is an exit whose destination is not known yet.
type pendingExit struct {
	exit
	index int
	path  *Path // The exit is obsolete if this is no longer the path at index.
}

// An observation is an attractor whose path is not known yet.
type observation struct {
	*fixedpoint.FixedPoint
	beta    float64
	isMinor bool // whether it is not worth following, if it is new
}

func (s Search) newSearcher(ctx context.Context) (*searcher, error) {
	r := &searcher{Search: s, root: -1}
	r.Own = slices.Repeat([]int{-1}, s.Set.Count)
	index, err := s.Set.Index(ctx)
	for range s.Workers {
		r.trackers = append(r.trackers, NewTracker(s.Set, index))
	}
	return r, err
}

// each calls task for each i below count, with the tracker of its worker.
func (s *searcher) each(ctx context.Context, count int, task func(t *Tracker, i int) error) error {
	return parallel.For(ctx, s.Workers, count, func(worker, i int) error { return task(s.trackers[worker], i) })
}

// FindAll follows the attractor of every pattern, and all others that it finds. It adds K + 2 to Progress.
func (s Search) FindAll(ctx context.Context) (Result, error) {
	r, err := s.newSearcher(ctx)
	if err != nil {
		return Result{}, err
	}
	if err := r.followPatterns(ctx); err != nil {
		return Result{}, err
	}
	for _, phase := range []func(context.Context) error{r.resolveExits, r.probe} {
		if err := phase(ctx); err != nil {
			return Result{}, err
		}
		s.Progress.Add(1)
	}
	return r.Result, r.findMemorization(ctx)
}

// followPatterns follows the attractors that exist as β → ∞.
func (s *searcher) followPatterns(ctx context.Context) error {
	paths, firstCopies := make([]*Path, s.Set.Count), make([]int, s.Set.Count)
	err := s.each(ctx, s.Set.Count, func(t *Tracker, pattern int) (err error) {
		isolation := FindIsolation(s.Set, pattern)
		if firstCopies[pattern] = isolation.FirstCopy; isolation.FirstCopy == pattern {
			paths[pattern], err = t.FollowPattern(ctx, isolation)
		}
		s.Progress.Add(1)
		return err
	})
	if err != nil {
		return err
	}
	for pattern, first := range firstCopies {
		if first == pattern {
			s.Own[pattern] = s.setPath(len(s.Paths), paths[pattern])
		} else if first >= 0 {
			s.Own[pattern] = s.Own[first]
		}
	}
	return nil
}

func (s *searcher) findMemorization(ctx context.Context) error {
	return s.each(ctx, len(s.Paths), func(t *Tracker, i int) error {
		p := s.Paths[i]
		if p.Lost != nil || p.isolation.FirstCopy < 0 {
			return nil
		}
		beta, err := t.FindMemorization(ctx, p, p.isolation)
		p.Memorized = &beta
		return err
	})
}

// setPath stores a path at an index, which may be the next one, and queues its exits.
func (s *searcher) setPath(index int, p *Path) int {
	if index == len(s.Paths) {
		s.Paths, s.Parents, s.flowLengths = append(s.Paths, nil), append(s.Parents, 0), append(s.flowLengths, 0)
	}
	s.Paths[index], s.Parents[index] = p, -1
	for _, e := range p.exits {
		s.pending = append(s.pending, pendingExit{e, index, p})
	}
	p.exits = nil
	if p.Born == nil {
		s.setRoot(index)
	}
	return index
}

// setRoot records a path that reaches β = 0. A branch point whose imperfection is as small as rounding
// may end one such path and let another through; the longer one is then cut there.
func (s *searcher) setRoot(index int) {
	shorter, longer := s.root, index
	if shorter < 0 || shorter == longer {
		s.root = index
		return
	}
	if s.Paths[longer].Lost != nil && s.Paths[shorter].Lives(s.Paths[longer].Lost.Beta) {
		shorter, longer = longer, shorter
	}
	if s.Paths[shorter].Lost != nil {
		s.Paths[longer].cutBelow(s.Paths[shorter])
		s.root, s.Parents[longer] = shorter, shorter
	}
}

// addPath records a path that was followed from a seed, and returns its index.
func (s *searcher) addPath(p *Path) int {
	if p == nil || !p.isResolved() {
		return -1
	}
	if p.Lost != nil || p.isolation.FirstCopy < 0 {
		return s.setPath(len(s.Paths), p)
	}
	own := s.Own[p.isolation.FirstCopy]
	switch {
	case own < 0:
		own = s.setPath(len(s.Paths), p)
		for _, pattern := range p.isolation.copies {
			s.Own[pattern] = own
		}
	case p.Birth() < s.Paths[own].Birth()*(1-minOvershoot/2):
		// A pitchfork whose imperfection is as small as rounding has stopped the pattern's branch on
		// the way down, and let it through on the way up.
		s.setPath(own, p)
	}
	return own
}

// resolveExits finds the paths that all exits lead to, until none is new.
func (s *searcher) resolveExits(ctx context.Context) error {
	for size := minBatchSize; len(s.pending) > 0; size = min(2*size, maxBatchSize) {
		count := min(size, len(s.pending))
		batch := slices.DeleteFunc(slices.Clone(s.pending[:count]), func(e pendingExit) bool { return s.Paths[e.index] != e.path })
		s.pending = s.pending[count:]
		if err := s.resolveBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// beta returns the β at which the exit is tried.
func (e pendingExit) beta() float64 {
	event := e.path.Lost
	if e.direction == down {
		event = e.path.Born
	}
	return event.Beta * math.Exp(e.direction*e.overshoot)
}

func (s *searcher) resolveBatch(ctx context.Context, batch []pendingExit) error {
	destinations, observations := make([]destination, len(batch)), make([]observation, len(batch))
	err := s.each(ctx, len(batch), func(t *Tracker, i int) (err error) {
		destinations[i], err = t.descend(ctx, batch[i].exit, batch[i].beta(), s.Paths)
		observations[i] = observation{FixedPoint: destinations[i].attractor, beta: batch[i].beta()}
		return err
	})
	if err != nil {
		return err
	}
	identified, err := s.identify(ctx, observations)
	if err != nil {
		return err
	}
	for i, e := range batch {
		parent := max(destinations[i].path, identified[i])
		switch {
		case !e.toParent || s.Paths[e.index] != e.path:
		case parent >= 0 && s.Paths[parent].Birth() < e.path.Birth():
			s.Parents[e.index], s.flowLengths[e.index] = parent, destinations[i].flowLength
		case e.overshoot > maxOvershoot:
			return fmt.Errorf("mhn: no attractor is found below the end of a branch at β = %v: %w", e.path.Birth(), assocmem.ErrNotConverged)
		default:
			e.overshoot = min(e.overshoot*overshootGrowth, e.overshoot+maxOvershootIncrement)
			s.pending = append(s.pending, e)
		}
	}
	return nil
}

// identify returns the path of each observation, and follows those that are new.
// The path is −1 if the observation is nil, or too nearly marginal to be followed.
func (s *searcher) identify(ctx context.Context, observations []observation) ([]int, error) {
	found, unknown := slices.Repeat([]int{-1}, len(observations)), []int(nil)
	for i, o := range observations {
		if o.FixedPoint != nil {
			unknown = append(unknown, i)
		}
	}
	for firstNew := 0; len(unknown) > 0; {
		err := s.each(ctx, len(unknown), func(t *Tracker, i int) (err error) {
			found[unknown[i]], err = s.match(ctx, t, observations[unknown[i]], firstNew)
			return err
		})
		if err != nil {
			return nil, err
		}
		// Observations with the same top pattern are likely to lie on one path.
		var seeds, deferred []int
		for _, i := range unknown {
			switch {
			case found[i] >= 0 || observations[i].isMinor:
			case slices.ContainsFunc(seeds, func(seed int) bool { return observations[seed].Top == observations[i].Top }) || len(seeds) == maxSeedCount:
				deferred = append(deferred, i)
			default:
				seeds = append(seeds, i)
			}
		}
		firstNew, unknown = len(s.Paths), deferred
		if err := s.followSeeds(ctx, observations, seeds, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// maxSeedCount seeds are followed at once. More would too often follow the same path.
const maxSeedCount = 4

// match returns the first path from index first on that passes through the observation, or −1.
func (s *searcher) match(ctx context.Context, t *Tracker, o observation, first int) (int, error) {
	for i := first; i < len(s.Paths); i++ {
		if passes, err := t.passesThrough(ctx, s.Paths[i], o.beta, o.FixedPoint); passes || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// followSeeds follows some of the observations, and stores the index of the path of each in found.
func (s *searcher) followSeeds(ctx context.Context, observations []observation, seeds, found []int) error {
	if len(s.Paths) > maxPathsPerPattern*s.Set.Count+100 {
		return fmt.Errorf("mhn: near β = %v the attractors are too nearly marginal to be distinguished: %w", s.Paths[len(s.Paths)-1].Birth(), assocmem.ErrNotConverged)
	}
	halves := make([]*Path, 2*len(seeds))
	err := s.each(ctx, len(halves), func(t *Tracker, i int) (err error) {
		o := observations[seeds[i/2]]
		halves[i], err = t.followSeed(ctx, Seed{o.Point, o.beta, o.Top}, []float64{down, up}[i%2])
		return err
	})
	if err != nil {
		return err
	}
	firstNew := len(s.Paths)
	for i, seed := range seeds {
		if found[seed], err = s.match(ctx, s.trackers[0], observations[seed], firstNew); err != nil {
			return err
		}
		if found[seed] < 0 {
			found[seed] = s.addPath(join(halves[2*i], halves[2*i+1]))
		}
	}
	return nil
}
