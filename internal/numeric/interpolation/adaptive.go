// Package interpolation evaluates an expensive vector function on a grid by adaptive polynomial interpolation.
package interpolation

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
)

// An AdaptiveInterpolator evaluates an expensive vector that depends smoothly on x at many x.
//
// The points are visited from coarse to fine. Each is interpolated from the nearest of those
// computed on coarser levels, and computed itself only if the error estimate is too large.
// The interpolant then serves as its starting guess, so no work is wasted.
type AdaptiveInterpolator struct {
	X     []float64 // Ascending or descending.
	Width int       // Length of the vector.
	Tol   float64   // Bound on the estimated error of every element.

	// Compute sets the vector at X[i], which on entry holds the interpolant.
	Compute func(i int, vector []float64, guess Accuracy) error

	// Use is called with the vector at X[i], once for each i, and must not retain or modify it.
	// Calls with the same worker never overlap.
	Use func(worker, i int, vector []float64) error
}

// An Accuracy describes the quality of an interpolant. Both fields are +Inf if it is only zeros.
type Accuracy struct {
	Error            float64 // An estimate.
	LebesgueConstant float64 // The maximum factor by which it magnifies errors in its data.
}

const (
	minStencil, maxStencil = 5, 14 // Fewer points give no reliable error estimate, and more magnify noise.
	maxLebesgueConstant    = 10    // An interpolant with a larger one is rejected.
	minSpacingFraction     = 0.6   // Of the gap around X[i]: the minimum distance between points of a stencil.
)

// Visit calls Use for every point. Which ones it computes does not depend on the number of workers.
func (f AdaptiveInterpolator) Visit(ctx context.Context, workers int) error {
	computed := make([][]float64, len(f.X))
	scratch := make([]float64, 3*f.Width*workers)
	var known []int // The computed points, in order and with distinct x.
	for _, level := range partitionLevels(len(f.X)) {
		err := parallel.For(ctx, workers, len(level), func(worker, k int) error {
			i, workspace := level[k], scratch[3*f.Width*worker:]
			vector := workspace[:f.Width]
			guess := f.interpolate(workspace, i, known, computed)
			if !(guess.Error <= f.Tol && guess.LebesgueConstant <= maxLebesgueConstant) {
				vector = slices.Clone(vector)
				if err := f.Compute(i, vector, guess); err != nil {
					return err
				}
				computed[i] = vector
			}
			return f.Use(worker, i, vector)
		})
		if err != nil {
			return err
		}
		known = append(known, slices.DeleteFunc(level, func(i int) bool { return computed[i] == nil })...)
		slices.Sort(known)
		known = slices.CompactFunc(known, func(i, j int) bool { return f.X[i] == f.X[j] })
	}
	return nil
}

// partitionLevels partitions the indices below n: first both ends, then the others by repeated bisection.
func partitionLevels(n int) [][]int {
	if n == 0 {
		return nil
	}
	all := [][]int{slices.Compact([]int{0, n - 1})}
	for spacing := 1 << bits.Len(uint(n)); spacing > 0; spacing /= 2 {
		level := make([]int, 0, n/(2*spacing)+1)
		for i := spacing; i < n-1; i += 2 * spacing {
			level = append(level, i)
		}
		all = append(all, level)
	}
	return all
}

// interpolate puts the interpolant at X[i] at the start of workspace. The estimate of its error is the
// larger of the last two terms of Newton's series, since one alone may vanish by chance.
func (f AdaptiveInterpolator) interpolate(workspace []float64, i int, known []int, computed [][]float64) Accuracy {
	value, last, previous := workspace[:f.Width], workspace[f.Width:2*f.Width], workspace[2*f.Width:3*f.Width]
	var (
		stencil [maxStencil]int
		offsets [maxStencil]float64
	)
	n := f.selectStencil(&stencil, &offsets, i, known)
	switch {
	case n > 0 && offsets[0] == 0:
		copy(value, computed[stencil[0]])
		return Accuracy{0, 1}
	case n < minStencil:
		clear(value) // Values that the worker left there would make the results depend on the schedule.
		return Accuracy{math.Inf(1), math.Inf(1)}
	}
	clear(workspace[:3*f.Width])
	var lebesgueConstant float64
	for j, x := range offsets[:n] {
		numerator, denominator := 1.0, 1.0
		for k, other := range offsets[:n] {
			if k != j {
				numerator, denominator = numerator*other, denominator*(other-x)
			}
		}
		weight, vector := numerator/denominator, computed[stencil[j]]
		lastWeight := weight * x / offsets[n-1]
		lebesgueConstant += math.Abs(weight)
		kernel.Axpby(value, weight, vector, 1, value)
		kernel.Axpby(last, lastWeight, vector, 1, last)
		kernel.Axpby(previous, lastWeight*(offsets[n-1]-x)/offsets[n-2], vector, 1, previous)
	}
	return Accuracy{kernel.MaxAbs(workspace[f.Width : 3*f.Width]), lebesgueConstant}
}

// selectStencil lists known points by their distance from X[i], and returns how many it listed. It skips
// those that lie much closer together than X[i]'s neighbours do: a cluster on one side would turn
// interpolation into extrapolation, and would grow as the points next to it fail.
func (f AdaptiveInterpolator) selectStencil(stencil *[maxStencil]int, offsets *[maxStencil]float64, i int, known []int) (n int) {
	right, _ := slices.BinarySearch(known, i)
	distance := func(k int) float64 {
		if k < 0 || k >= len(known) {
			return math.Inf(1)
		}
		return math.Abs(f.X[known[k]] - f.X[i])
	}
	next := [2]int{right - 1, right} // On each side.
	spacing := minSpacingFraction * (distance(right-1) + distance(right))
	for ; n < maxStencil; n++ {
		side := 0
		if distance(next[1]) < distance(next[0]) {
			side = 1
		}
		nearestDistance := distance(next[side])
		if math.IsInf(nearestDistance, 1) {
			break
		}
		stencil[n] = known[next[side]]
		offsets[n] = f.X[stencil[n]] - f.X[i]
		for next[side] += 2*side - 1; distance(next[side]) < nearestDistance+spacing; {
			next[side] += 2*side - 1
		}
	}
	return n
}
