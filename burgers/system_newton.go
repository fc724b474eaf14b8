package burgers

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/derivative"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

const (
	// residualTolerance bounds the residual of a ray, relative to the terms that add up to X.
	residualTolerance = 1e-11

	// Feet whose relative distance is below sameFootDistance are equal. Up to maxDegenerateDistance they
	// may be, on a fold or a cusp.
	sameFootDistance, maxDegenerateDistance = 1e-7, 1e-2
)

// A raySolver finds the rays of a valid System, whose gradients it has filled in.
type raySolver struct {
	System
	u, speed, residual []float64 // At the foot last given to evaluate.
	scratch            []float64
	newton             *roots.Newton
	jacobian           *derivative.Jacobian
	rule               selection
}

func (s System) newRaySolver() (*raySolver, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	n := len(s.X)
	if s.Min == nil {
		s.Min = slices.Repeat([]float64{math.Inf(-1)}, n)
	}
	if s.Speed == nil {
		s.Speed = newGradient(s.Flux, slices.Repeat([]float64{math.Inf(-1)}, n))
	}
	if s.Initial == nil {
		s.Initial = newGradient(s.Potential, s.Min)
	}
	vector := func() []float64 { return make([]float64, n) }
	return &raySolver{
		System: s, u: vector(), speed: vector(), residual: vector(), scratch: vector(),
		newton: &roots.Newton{}, jacobian: derivative.NewJacobian(n, n),
	}, nil
}

// newGradient returns the numerical gradient of f, which does not call f below the bounds.
func newGradient(f func([]float64) float64, bounds []float64) func(dst, x []float64) {
	perturbed := make([]float64, len(bounds))
	return func(dst, x []float64) {
		for i := range x {
			copy(perturbed, x)
			dst[i] = derivative.Ridders(func(xi float64) float64 {
				perturbed[i] = xi
				if xi < bounds[i] {
					return math.NaN()
				}
				return f(perturbed)
			}, x[i], max(1, math.Abs(x[i])))
		}
	}
}

// generateStarts returns X, 0, the user's guesses, and points of several magnitudes in many directions.
func (t *raySolver) generateStarts() [][]float64 {
	n := len(t.X)
	var starts [][]float64
	add := func(coordinate func(i int) float64) {
		start := make([]float64, n)
		for i := range start {
			// Clamping would put many starts on the same bound.
			start[i] = coordinate(i)
			if start[i] < t.Min[i] {
				start[i] = 2*t.Min[i] - start[i]
			}
		}
		starts = append(starts, start)
	}
	for _, foot := range append([][]float64{t.X, make([]float64, n)}, t.Feet...) {
		add(func(i int) float64 { return foot[i] })
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range [...]float64{1. / 16, 1. / 4, 1. / 2, 1, 2, 4, 16, 1024} {
		for axis := range n {
			for _, offset := range [...]float64{size, -size} {
				add(func(i int) float64 { return valueIf(i == axis, offset) })
				add(func(i int) float64 { return valueIf(i <= axis, math.Copysign(1, t.X[i])*offset) })
			}
			for range 6 {
				add(func(int) float64 { return size * random.NormFloat64() })
				add(func(int) float64 { return size * float64(random.IntN(3)-1) })
			}
		}
	}
	slices.SortFunc(starts[1:], slices.Compare)
	return slices.CompactFunc(starts, slices.Equal)
}

// generateAxisStarts returns points at many distances from a foot, along each axis.
func generateAxisStarts(foot []float64) (starts [][]float64) {
	for axis := range foot {
		for offset := 0.25; math.Abs(offset) < 64; offset *= -1.15 {
			start := slices.Clone(foot)
			start[axis] += offset
			starts = append(starts, start)
		}
	}
	return starts
}

func valueIf(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

// evaluate clamps a foot to its bounds, sets u and speed, and writes Foot + T·speed − X to residual.
// It reports whether the result is finite.
func (t *raySolver) evaluate(residual, foot []float64) bool {
	if !numeric.AllFinite(foot...) {
		return false
	}
	for i := range foot {
		foot[i] = max(foot[i], t.Min[i])
	}
	t.Initial(t.u, foot)
	if !numeric.AllFinite(t.u...) {
		return false
	}
	t.Speed(t.speed, t.u)
	for i := range foot {
		residual[i] = foot[i] - t.X[i] + t.T*t.speed[i]
	}
	return numeric.AllFinite(residual...)
}

func (t *raySolver) isConverged(foot, residual []float64) bool {
	for i, r := range residual {
		if !(math.Abs(r) <= residualTolerance*(1+math.Abs(foot[i])+math.Abs(t.X[i]))) {
			return false
		}
	}
	return true
}

// applyPicardStep sets y ← X − T H′(u(y)).
func (t *raySolver) applyPicardStep(foot []float64) {
	if t.evaluate(t.residual, foot) {
		floats.Sub(foot, t.residual)
	}
}

// refineFoot applies Newton's method to foot, and reports whether it converges to a ray that is not among found.
func (t *raySolver) refineFoot(ctx context.Context, foot []float64, found []Ray) bool {
	t.newton.F, t.newton.Converged = t.evaluate, t.isConverged
	t.newton.Abort = func(foot []float64) bool {
		return ctx.Err() != nil || slices.ContainsFunc(found, func(r Ray) bool { return isClose(foot, r.Foot, sameFootDistance) })
	}
	return t.newton.Solve(foot)
}

func isClose(a, b []float64, fraction float64) bool {
	for i := range a {
		if math.Abs(a[i]-b[i]) > fraction*(1+math.Abs(a[i])) {
			return false
		}
	}
	return true
}

// isDuplicate reports whether a foot belongs to one of the rays. On a fold or a cusp a foot has few
// correct digits, so two close feet are the same if a point between them is a solution too.
func (t *raySolver) isDuplicate(foot []float64, rays []Ray) bool {
	return slices.ContainsFunc(rays, func(r Ray) bool {
		if !isClose(foot, r.Foot, maxDegenerateDistance) {
			return false
		}
		for i := range foot {
			t.scratch[i] = foot[i] + 0.4*(r.Foot[i]-foot[i])
		}
		return t.evaluate(t.residual, t.scratch) && t.isConverged(t.scratch, t.residual)
	})
}

// newRay returns the ray from a converged foot, and reports whether the user's functions are finite there.
func (t *raySolver) newRay(foot []float64) (Ray, bool) {
	t.evaluate(t.residual, foot)
	ray := Ray{
		Foot: slices.Clone(foot), U: slices.Clone(t.u), Residual: floats.Norm(t.residual, math.Inf(1)),
		Potential: t.Potential(foot) + floats.Dot(t.u, floats.SubTo(t.scratch, t.X, foot)) - t.T*t.Flux(t.u),
		Stretch:   math.Inf(1),
	}
	var eigen mat.Eigen
	if !numeric.AllFinite(ray.Potential) || !t.jacobian.Forward(t.evaluate, foot, t.residual) || !eigen.Factorize(t.jacobian.Matrix, mat.EigenNone) {
		return Ray{}, false
	}
	for _, value := range eigen.Values(nil) {
		ray.Stretch = min(ray.Stretch, real(value))
	}
	return ray, true
}

// measureConvexity compares the gradients at pairs of starts, and at points between them.
func (t *raySolver) measureConvexity() convexity {
	var (
		s           convexity
		foot        = make([]float64, len(t.X))
		u, speed    = slices.Clone(foot), slices.Clone(foot)
		starts      = t.generateStarts()
		observeStep = func(m *monotonicity, sign float64, f0, f1, x0, x1 []float64) {
			var change, size float64
			for i := range f0 {
				change += (f1[i] - f0[i]) * (x1[i] - x0[i])
				size += (1+math.Abs(f1[i]))*math.Abs(x1[i]-x0[i]) + (1+math.Abs(x1[i]))*math.Abs(f1[i]-f0[i])
			}
			m.observe(sign*change, residualTolerance*size)
		}
	)
	for i, start := range starts {
		if !t.evaluate(t.residual, start) {
			continue
		}
		copy(u, t.u)
		copy(speed, t.speed)
		other := starts[(i*i+i+1)%len(starts)]
		for _, fraction := range [...]float64{1, 1. / 64} {
			for j := range foot {
				foot[j] = start[j] + fraction*(other[j]-start[j])
			}
			if t.evaluate(t.residual, foot) {
				observeStep(&s.profile, 1, u, t.u, start, foot)
				observeStep(&s.velocity, math.Copysign(1, t.T), speed, t.speed, u, t.u)
			}
		}
	}
	return s
}
