package replica

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assocmem/assocmem/internal/numeric/continuation"
)

// Zeros locates the solutions on a [Curve] at which
//
//	Observable(x, param) = 0.
//
// With the replicon this gives the de Almeida–Thouless point, with the entropy the point where it
// vanishes, and with param − c all solutions at the parameter c.
type Zeros struct {
	Map        func(dst, x []float64, param float64) // The Map from which Curve was computed.
	Curve      Curve
	Observable func(x []float64, param float64) float64 // May be ±Inf, but not NaN.
}

// Solve returns the zeros in their order along the curve, as accurate as its points. It examines every
// change of sign between the points, and every local minimum of |Observable| that could hide two zeros.
// A change of sign at a pole or a jump is not a zero. Of consecutive points at which Observable is
// exactly 0, it returns those next to a point where it is not. No zeros is an empty result, not an error.
//
// If Observable is NaN, or the points do not solve Map, the error wraps [assocmem.ErrInput].
func (z Zeros) Solve(ctx context.Context) ([]Solution, error) {
	if z.Map == nil || z.Observable == nil {
		return nil, input.Errorf("Map or Observable is nil, expected both")
	}
	if err := input.NotEmpty("Curve.Points", z.Curve.Len()); err != nil {
		return nil, err
	}
	points := make([]continuation.FixedPoint, z.Curve.Len())
	for i, p := range z.Curve.Points {
		n := len(z.Curve.Points[0].X)
		err := cmp.Or(input.Count("the length of X", n, 1, maxVariables), input.Length("X", len(p.X), n), input.Length("Eigenvalues", len(p.Eigenvalues), n))
		if err != nil {
			return nil, fmt.Errorf("%w, in point %d of Curve", err, i)
		}
		points[i] = continuation.FixedPoint(p)
	}
	zeros, err := continuation.FindZeros(ctx, z.Map, points, z.Observable)
	if err != nil {
		return nil, fmt.Errorf("replica: %w", err)
	}
	return toSolutions(zeros), nil
}
