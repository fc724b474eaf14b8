package parisi

import (
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
)

// Bandwidth is the maximum distance between two rows of which one depends on the other.
const Bandwidth = 2

// An Image is the outcome of one sweep over rows of fields.
type Image struct {
	Rows  []Response                   // The overlaps that each field produces.
	Next  [][]float64                  // The increments of the fields that these produce in turn.
	Parts [][][2*Bandwidth + 1]float64 // Parts[a][i][Bandwidth+d] is the part of Next[a][i] that is due to the increment of row a+d.

	next []float64 // all of Next
}

// A Sweep fills an Image from the increments of the fields.
type Sweep func(ctx context.Context, image *Image, fields [][]float64) error

// An Iteration seeks a stable fixed point of a [Sweep].
//
// An increment that is zero stays zero, so every solution with fewer steps is a fixed point too.
// The iteration therefore adds a small floor to each image. At a fixed point of that, merged levels
// are ones that sweeps would shrink, and they stay so as the floor is lowered.
type Iteration struct {
	Fields [][]float64 // The increments of the current point.
	Image  *Image      // Its image, once Converge has succeeded.
	Error  float64     // The last step of its overlaps, relative to their susceptibilities.
	Noise  float64     // The Error that Converge accepts in the limit of its maximum number of sweeps.

	m     []float64
	sweep Sweep
	x     []float64 // all of Fields
}

// NewIteration returns an Iteration on the breakpoints m that starts from a copy of the given increments.
func NewIteration(sweep Sweep, m []float64, start [][]float64) *Iteration {
	it, levels := &Iteration{sweep: sweep, m: m, Image: new(Image)}, len(m)-1
	it.Fields, it.x = Rows(len(start), levels)
	it.Image.Next, it.Image.next = Rows(len(start), levels)
	for a, row := range start {
		copy(it.Fields[a], row)
		it.Image.Rows = append(it.Image.Rows, NewResponse(levels))
		it.Image.Parts = append(it.Image.Parts, make([][2*Bandwidth + 1]float64, levels))
	}
	return it
}

func (it *Iteration) evaluate(ctx context.Context, floor float64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := it.sweep(ctx, it.Image, it.Fields)
	kernel.Affine(it.Image.next, 1, it.Image.next, floor)
	return err
}

// Iterate makes up to limit plain sweeps, and stops early once no increment changes by more than the fraction tol.
func (it *Iteration) Iterate(ctx context.Context, tol float64, limit int) (converged bool, err error) {
	// Increments near a continuous onset are small and slow, and are left to Converge.
	small := 0.1 / float64((len(it.m)-1)*(len(it.m)-1))
	for ; limit > 0 && !converged; limit-- {
		if err := it.evaluate(ctx, plainFloor); err != nil {
			return false, err
		}
		converged = true
		for j, next := range it.Image.next {
			converged = converged && math.Abs(next-it.x[j]) <= tol*(next+small)
		}
		copy(it.x, it.Image.next)
	}
	return converged, nil
}

const (
	maxSweeps = 500 // Most solutions take 20 to 100.

	// The floors: of plain sweeps, and the first (times 1/k²) and last of corrected ones.
	plainFloor, initialFloor, minFloor = 1e-8, 1e-4, 1e-16
	// The floor is divided by floorReduction once Error is below floorErrorRatio·√floor, which is
	// the order of the bias that it causes, and no increment grows by more than the fraction maxFloorGrowth.
	floorReduction, floorErrorRatio, maxFloorGrowth = 1000, 300, 2
	// maxStableGrowth separates stable increments, which do not grow, from unstable ones, which double.
	maxStableGrowth = 0.5
)

// Converge makes corrected and mixed sweeps until Error is below tol and no increment is about to grow.
// If that fails, the error wraps [assocmem.ErrNotConverged].
func (it *Iteration) Converge(ctx context.Context, tol float64) error {
	rows, levels := len(it.Fields), len(it.m)-1
	if rows == 0 {
		return ctx.Err()
	}
	corrector := newCorrector(rows, levels)
	fraction, fractions := Rows(rows, levels)
	overlap, overlaps := Rows(rows, levels)
	step := newStepper(rows, levels)

	// A level that is about to merge has an increment of about √floor.
	floor, finalFloor := initialFloor/float64(levels*levels), max(tol*tol/float64(100*levels), minFloor)
	if levels == 1 {
		floor = plainFloor
	}
	kernel.Affine(it.x, 1, it.x, floor)
	for sweep := range maxSweeps {
		if err := it.evaluate(ctx, floor); err != nil {
			return err
		}
		corrector.correct(fraction, overlap, it.m, step.stiffness, it.Fields, it.Image)
		it.Error = kernel.MaxAbs(overlaps)
		growth := kernel.Max(fractions)
		if math.IsNaN(kernel.Sum(fractions)) {
			return errUnresolvable
		}
		sweepFraction := float64(sweep) / maxSweeps
		// The correction doubles an unstable level at the floor, however small it is.
		if floor <= finalFloor && growth < maxStableGrowth && it.Error < max(tol, it.Noise*sweepFraction*sweepFraction) {
			return nil
		}
		step.apply(it.x, fractions, overlaps, it.Error, floor)
		if floor > finalFloor && it.Error < floorErrorRatio*math.Sqrt(floor) && growth < maxFloorGrowth {
			floor = max(floor/floorReduction, finalFloor)
			step.restart()
		}
	}
	return fmt.Errorf("the overlaps still change by %.1g after %d sweeps: %w", it.Error, maxSweeps, assocmem.ErrNotConverged)
}
