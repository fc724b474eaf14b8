package burgers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
)

// maxDimension bounds the search of a [System], whose cost grows as the square of its dimension or faster.
const maxDimension = 32

// System is the Hamilton–Jacobi equation in several dimensions, and with it a system of
// conservation laws for the gradient u = ∇A:
//
//	∂ₜA + H(∇A) = 0,    ∂ₜu + ∇H(u) = 0,    A(0, x) = A₀(x).
//
// The characteristic from the foot y is the straight line
//
//	x = y + t H′(u),    u = ∇A₀(y),    A = A₀(y) + u·(x − y) − t H(u).
//
// Only Flux and Potential are required. Their gradients, if given, make it about ten times faster and
// three digits more accurate. The functions must not retain or modify their arguments, and are called from
// one goroutine at a time.
type System struct {
	Flux      func(u []float64) float64 // The Hamiltonian H(u).
	Potential func(y []float64) float64 // The initial value A₀(y).
	Speed     func(dst, u []float64)    // Sets dst = H′(u). If nil, Flux is differentiated.
	Initial   func(dst, y []float64)    // Sets dst = ∇A₀(y). If nil, Potential is differentiated.

	T float64   // Time, of either sign.
	X []float64 // Position. Its length, at most 32, is the dimension.

	// Min holds a lower bound on each coordinate of the feet, such as 0 for a variance and −Inf
	// for a mean. If nil, there are none.
	Min []float64

	// Feet lists additional initial guesses for the search.
	Feet [][]float64

	// Choose selects the solution from the result of [System.Characteristics], for a system to
	// which neither rule of [System.Solve] applies.
	Choose func(rays []Ray) (Ray, error)

	// Progress, if not nil, is called with the number of completed starts of a search.
	Progress func(done, total int)
}

// A Ray is a characteristic of a [System] that reaches (T, X).
type Ray struct {
	Foot      []float64 // Its position at t = 0.
	U         []float64 // The value of ∇A that it carries.
	Potential float64   // The value of A that it has at (T, X).
	Residual  float64   // The largest element of |Foot + T H′(U) − X|.

	// Stretch is the minimum real part of an eigenvalue of ∂x/∂y, to about 1e-7. It starts at 1,
	// and is negative once the ray has passed through a fold. For a ferromagnet, a positive
	// Stretch means local stability.
	Stretch float64
}

// Characteristics returns the rays that reach (T, X), by decreasing Potential.
//
// The search is not exhaustive. It starts Newton's method from Feet and from about 128 points per
// dimension, with magnitudes from 1/16 to 1024 along the axes, the diagonals and fixed random directions.
// It favours the rays that attract y ← X − T H′(u(y)), and misses some if there are dozens or more; give
// those that matter in Feet. If it finds none, the error wraps [assocmem.ErrNotConverged].
func (s System) Characteristics(ctx context.Context) ([]Ray, error) {
	t, err := s.newRaySolver()
	if err != nil {
		return nil, err
	}
	return t.search(ctx, t.generateStarts(), nil)
}

// Solve returns the ray that carries the viscosity solution, which is what remains of
// ∂ₜA + H(∇A) = ε·sign(T)·∇²A as ε → 0. Of those that [System.Characteristics] finds it is
//
//   - the one with the largest Potential, if A₀ is convex or T·H is concave;
//   - the one with the smallest, if A₀ is concave or T·H is convex.
//
// These are the formulas of Hopf and Lax, and convexity is tested at the starts of the search. Since that
// may miss rays, Solve restarts it around the best ray until there is no improvement. If neither rule
// applies and there are several rays, the error wraps [assocmem.ErrInput]; Choose overrides both rules. On
// a shock, Solve returns the ray of either side.
func (s System) Solve(ctx context.Context) (Ray, error) {
	t, err := s.newRaySolver()
	if err != nil {
		return Ray{}, err
	}
	_, solution, err := t.solve(ctx)
	return solution, err
}

// Near returns the ray to (T, X) that Newton's method finds from a guess at its foot. It follows
// one branch, stable or not, at a small fraction of the cost of a search. If the method fails,
// the error wraps [assocmem.ErrNotConverged].
func (s System) Near(foot []float64) (Ray, error) {
	s.Feet = [][]float64{foot}
	t, err := s.newRaySolver()
	if err != nil {
		return Ray{}, err
	}
	foot = slices.Clone(foot)
	converged := t.refineFoot(context.Background(), foot, nil)
	if converged {
		if ray, ok := t.newRay(foot); ok {
			return ray, nil
		}
	}
	return Ray{}, fmt.Errorf("burgers: no ray to X = %v at T = %v found from the foot %v, which ended at %v; try a closer guess: %w",
		s.X, s.T, s.Feet[0], foot, assocmem.ErrNotConverged)
}

func (s System) validate() error {
	n := len(s.X)
	switch {
	case s.Flux == nil || s.Potential == nil:
		return input.Errorf("Flux or Potential is nil, expected both")
	case n > 0 && s.Min != nil && (len(s.Min) != n || !(slices.Max(s.Min) < math.Inf(1))):
		return input.Errorf("Min is %v, expected nil or %d bounds below +Inf", s.Min, n)
	}
	err := cmp.Or(input.Count("len(X)", n, 1, maxDimension), input.Finite("T", s.T), input.FiniteVector("X", s.X))
	for _, foot := range s.Feet {
		err = cmp.Or(err, input.Length("a foot", len(foot), n), input.FiniteVector("foot", foot))
	}
	return err
}

// solve returns the rays that it finds, and the solution among them.
func (t *raySolver) solve(ctx context.Context) (rays []Ray, solution Ray, err error) {
	const (
		maxRestarts    = 1000  // Reached only if the potential is unbounded.
		potentialError = 1e-13 // The potentials of mirror images differ by this relative rounding error.
	)
	silent := *t // Progress counts only the first search.
	silent.Progress = nil
	rays, err = t.search(ctx, t.generateStarts(), nil)
	for range maxRestarts {
		if err != nil {
			return nil, Ray{}, err
		}
		best, chooseErr := t.choose(rays)
		if chooseErr != nil || t.Choose != nil || len(rays) == 1 ||
			solution.Foot != nil && t.rule.compare(best.Potential, solution.Potential) <= potentialError*math.Abs(best.Potential) {
			return rays, best, chooseErr
		}
		solution = best
		rays, err = silent.search(ctx, generateAxisStarts(best.Foot), rays)
	}
	return nil, Ray{}, fmt.Errorf("burgers: the potential at X = %v, T = %v improves with every restart, most recently from the foot %v; give Feet beyond it: %w",
		t.X, t.T, solution.Foot, assocmem.ErrNotConverged)
}

// search adds the rays that Newton's method finds from each start, directly and after some Picard steps
// toward an attracting ray.
func (t *raySolver) search(ctx context.Context, starts [][]float64, rays []Ray) ([]Ray, error) {
	foot := make([]float64, len(t.X))
	for i, start := range starts {
		for _, picardSteps := range [...]int{0, 1, 16} {
			copy(foot, start)
			for range picardSteps {
				t.applyPicardStep(foot)
			}
			converged := t.refineFoot(ctx, foot, rays)
			if converged && !t.isDuplicate(foot, rays) {
				if ray, ok := t.newRay(foot); ok {
					rays = append(rays, ray)
				}
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
		if t.Progress != nil {
			t.Progress(i+1, len(starts))
		}
	}
	if len(rays) == 0 {
		return nil, fmt.Errorf("burgers: no ray to X = %v at T = %v found from %d starts; check that the functions are finite there, or give Feet: %w",
			t.X, t.T, len(starts), assocmem.ErrNotConverged)
	}
	slices.SortStableFunc(rays, func(a, b Ray) int { return cmp.Compare(b.Potential, a.Potential) })
	return rays, nil
}

// choose selects the solution from rays in order of decreasing potential.
func (t *raySolver) choose(rays []Ray) (Ray, error) {
	switch {
	case t.Choose != nil:
		return t.Choose(rays)
	case len(rays) == 1:
		return rays[0], nil
	case t.rule == undecided:
		t.rule = t.measureConvexity().selectRule()
	}
	switch t.rule {
	case maxPotential:
		return rays[0], nil
	case minPotential:
		return rays[len(rays)-1], nil
	}
	return Ray{}, fmt.Errorf("burgers: %d rays reach X = %v at T = %v, and neither Flux nor Potential is convex or concave; set Choose to select one: %w",
		len(rays), t.X, t.T, assocmem.ErrInput)
}
