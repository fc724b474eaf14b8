package krylov

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/kernel"
)

// OrthonormalBasis returns orthonormal axes such that each of the vectors, which it overwrites, lies within
// cutoff of their span. It is Gram–Schmidt with column pivoting, and fails only if ctx ends.
func OrthonormalBasis(ctx context.Context, vectors [][]float64, cutoff float64) (axes [][]float64, err error) {
	remaining, squaredNorms := slices.Clone(vectors), make([]float64, len(vectors))
	for len(remaining) > 0 && len(axes) < len(remaining[0]) && ctx.Err() == nil {
		for i, v := range remaining {
			if len(axes) > 0 {
				last := axes[len(axes)-1]
				kernel.Axpby(v, 1, v, -kernel.Dot(v, last), last)
			}
			squaredNorms[i] = kernel.Dot(v, v)
		}
		farthest := floats.MaxIdx(squaredNorms[:len(remaining)])
		if math.Sqrt(squaredNorms[farthest]) <= cutoff {
			break
		}
		axis := remaining[farthest]
		floats.Scale(1/orthogonalize(axis, axes), axis)
		axes, remaining = append(axes, axis), slices.Delete(remaining, farthest, farthest+1)
	}
	return axes, ctx.Err()
}

// orthogonalize removes from v its components along some orthonormal axes, and returns its remaining norm.
func orthogonalize(v []float64, axes [][]float64) float64 {
	for before := kernel.Dot(v, v); ; {
		for _, axis := range axes {
			kernel.Axpby(v, 1, v, -kernel.Dot(v, axis), axis)
		}
		// After much cancellation the result is not yet orthogonal.
		after := kernel.Dot(v, v)
		if !(after < before/2) {
			return math.Sqrt(after)
		}
		before = after
	}
}
