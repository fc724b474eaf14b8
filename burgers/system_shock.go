package burgers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/optimize"
)

// A Focus is the gradient catastrophe of a [System]: the first point at which neighbouring rays meet.
type Focus struct {
	T       float64   // Time, to about eight digits.
	X       []float64 // Position, to about four.
	Foot, U []float64 // The ray on which it happens, to about four.
}

// Catastrophe returns the first point at which ∂x/∂y = 1 + t H″A₀″ is singular. Of T it uses only the
// sign, as the direction of time. It maximizes 1/|t| by compass search from the best starts of
// [System.Characteristics]. If rays converge at none of them, the error wraps [assocmem.ErrNoSolution].
func (s System) Catastrophe(ctx context.Context) (Focus, error) {
	const maxCandidates = 6
	t, err := s.newRaySolver()
	if err != nil {
		return Focus{}, err
	}
	rate := func(foot []float64) float64 { return t.computeConvergenceRate(ctx, foot) }
	type candidate struct {
		foot []float64
		rate float64
	}
	var candidates []candidate
	for _, start := range t.generateStarts() {
		candidates = append(candidates, candidate{start, rate(start)})
	}
	byRate := func(a, b candidate) int { return cmp.Compare(b.rate, a.rate) }
	slices.SortStableFunc(candidates, byRate)
	candidates = candidates[:min(maxCandidates, len(candidates))]
	converged := true
	for i := range candidates {
		var ok bool
		candidates[i].rate, ok = optimize.CompassSearch(rate, candidates[i].foot, 0.25)
		converged = converged && ok
	}
	best := slices.MinFunc(candidates, byRate)
	switch {
	case ctx.Err() != nil:
		return Focus{}, ctx.Err()
	case !(best.rate > 0) || !t.evaluate(t.residual, best.foot):
		return Focus{}, fmt.Errorf("burgers: no rays found that meet as time runs toward %v: %w", math.Copysign(math.Inf(1), s.T), assocmem.ErrNoSolution)
	case !converged:
		return Focus{}, fmt.Errorf("burgers: the time at which rays meet has no minimum; it is below |t| = %.3g at the foot %v: %w",
			1/best.rate, best.foot, assocmem.ErrNotConverged)
	}
	focus := Focus{T: math.Copysign(1/best.rate, s.T), Foot: best.foot, U: t.u}
	focus.X = floats.AddScaledTo(t.scratch, best.foot, focus.T, t.speed)
	return focus, nil
}

// computeConvergenceRate returns 1/|t| for the first time t at which the ray from a foot meets its
// neighbours, 0 if it never does, and NaN where the user's functions are not finite.
func (t *raySolver) computeConvergenceRate(ctx context.Context, foot []float64) float64 {
	for j := range foot {
		if foot[j] < t.Min[j] {
			return math.NaN()
		}
	}
	inflow := func(dst, y []float64) bool {
		ok := ctx.Err() == nil && t.evaluate(t.residual, y)
		floats.ScaleTo(dst, -math.Copysign(1, t.T), t.speed)
		return ok
	}
	var eigen mat.Eigen
	if !t.jacobian.Central(inflow, foot) || !eigen.Factorize(t.jacobian.Matrix, mat.EigenNone) {
		return math.NaN()
	}
	rate, noise := 0.0, 1e-6*(mat.Norm(t.jacobian.Matrix, 1)+floats.Norm(t.speed, 1)/(1+floats.Norm(foot, 1)))
	for _, value := range eigen.Values(nil) {
		if math.Abs(imag(value)) <= noise && real(value) > noise {
			rate = max(rate, real(value))
		}
	}
	return rate
}

// A Crossing is a point on a shock of a [System]. There the potential is continuous and U jumps,
// along the normal to the shock.
type Crossing struct {
	X             []float64
	Before, After Ray // On the side of the System's X, and on the far side.
}

// Shock returns the first position at which the solution at time T jumps, on the segment from X to the
// position to. Calls at successive times give the shock's path. The segment is divided into 32
// subintervals, so a jump much smaller than the change of U along one of them may be missed. If there is
// none, the error wraps [assocmem.ErrNoSolution].
func (s System) Shock(ctx context.Context, to []float64) (Crossing, error) {
	const subintervalCount = 32
	progress := s.Progress
	s.Progress = nil
	t, err := s.newRaySolver()
	if err != nil {
		return Crossing{}, err
	}
	if err := cmp.Or(input.Length("to", len(to), len(s.X)), input.FiniteVector("to", to)); err != nil {
		return Crossing{}, err
	}
	path := &segment{raySolver: t, from: s.X, to: to}
	var a segmentPoint
	for i := range subintervalCount + 1 {
		b, err := path.solveAt(ctx, float64(i)/subintervalCount, nil)
		if err != nil {
			return Crossing{}, err
		}
		if i > 0 {
			if crossing, err := path.bisectJump(ctx, a, b); err != nil || crossing.X != nil {
				return crossing, err
			}
		}
		a = b
		if progress != nil {
			progress(i, subintervalCount)
		}
	}
	return Crossing{}, fmt.Errorf("burgers: at T = %v no shock lies between %v and %v: %w", s.T, s.X, to, assocmem.ErrNoSolution)
}

// A segment is a straight line along which a raySolver's X moves.
type segment struct {
	*raySolver
	from, to []float64
}

// A segmentPoint is a point of a segment, with its rays.
type segmentPoint struct {
	fraction float64
	x        []float64
	rays     []Ray
	solution Ray
}

// solveAt searches from the feet of the given rays, or from the default starts if there are none.
func (w *segment) solveAt(ctx context.Context, fraction float64, guesses []Ray) (s segmentPoint, err error) {
	w.X = make([]float64, len(w.from))
	for i := range w.X {
		w.X[i] = (1-fraction)*w.from[i] + fraction*w.to[i]
	}
	s = segmentPoint{fraction: fraction, x: w.X}
	if guesses == nil {
		s.rays, s.solution, err = w.solve(ctx)
		return s, err
	}
	var starts [][]float64
	for _, ray := range guesses {
		starts = append(starts, ray.Foot)
	}
	s.rays, err = w.search(ctx, starts, nil)
	if err == nil {
		s.solution, err = w.choose(s.rays)
	}
	return s, err
}

// bisectJump bisects a subinterval, keeping the half along which U changes more. If the change does not
// vanish it is a shock; otherwise the Crossing is empty.
func (w *segment) bisectJump(ctx context.Context, a, b segmentPoint) (Crossing, error) {
	change := func(a, b segmentPoint) float64 { return floats.Distance(a.solution.U, b.solution.U, 2) }
	const maxBisections, minJump = 44, 1e-4
	for range maxBisections {
		if isClose(a.solution.U, b.solution.U, minJump) {
			return Crossing{}, nil
		}
		middle, err := w.solveAt(ctx, (a.fraction+b.fraction)/2, slices.Concat(a.rays, b.rays))
		if err != nil {
			return Crossing{}, err
		}
		if change(a, middle) > change(middle, b) {
			b = middle
		} else {
			a = middle
		}
	}
	return Crossing{a.x, a.solution, b.solution}, nil
}
