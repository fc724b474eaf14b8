package dam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/dynamics"
	"github.com/assocmem/assocmem/dam/internal/rs"
)

// CriticalCue asks for the edge of a pattern's basin of attraction under [Dynamics]: the smallest
// m(0) for which m(Steps) exceeds a threshold. Its other fields are those of Dynamics.
type CriticalCue struct {
	P        int
	Alpha, T float64
	Sequence bool
	Steps    int // 0 means 50, or 1000 with Sequence. Decay can be slow, so state it with the result.

	// Threshold is the overlap that counts as retrieval, below 1. With 0 it is 0.9 times the overlap
	// that a perfect cue reaches, and Alpha must not exceed the capacity of [Boundaries] or [SequenceCapacity].
	Threshold float64

	Paths int // For each trial cue; 0 means the minimum.
	Seed  uint64

	Workers  int
	Progress func(done, total int)
}

// CriticalCueResult holds the critical m(0) and its standard error, which is 0 where [Dynamics] is exact.
type CriticalCueResult struct {
	Overlap, StdErr float64
}

const (
	defaultCriticalStepCount, defaultSequenceStepCount = 50, 1000

	defaultRetrievalFraction = 0.9

	// The bisections end at these widths. The first is a twentieth of the smallest batches' standard deviation.
	sampledCueTol, exactCueTol = 0x1p-13, 0x1p-50
)

// Solve bisects on the cue in each batch, with the same random numbers for every trial. If even a
// perfect cue is not retrieved, the error wraps [assocmem.ErrNoSolution].
func (c CriticalCue) Solve(ctx context.Context) (CriticalCueResult, error) {
	if c.Sequence {
		c.Steps = cmp.Or(c.Steps, defaultSequenceStepCount)
	}
	d := Dynamics{
		P: c.P, Alpha: c.Alpha, T: c.T, Steps: cmp.Or(c.Steps, defaultCriticalStepCount), Sequence: c.Sequence,
		Paths: c.Paths, Seed: c.Seed, Workers: c.Workers, Progress: c.Progress,
	}
	if err := cmp.Or(d.validate(), input.Range("Threshold", c.Threshold, 0, math.Nextafter(1, 0))); err != nil {
		return CriticalCueResult{}, err
	}
	if err := c.requireRetrieval(); err != nil {
		return CriticalCueResult{}, err
	}
	if d.isExact() {
		m := make([]float64, d.Steps+1)
		overlap, err := c.bisect(exactCueTol, func(cue float64) (float64, error) {
			m[0] = cue
			d.process().SolveSequence(m)
			return m[d.Steps], ctx.Err()
		})
		return CriticalCueResult{Overlap: overlap}, err
	}
	overlaps, err := runBatches(ctx, d, func(batch *dynamics.Batch, index int) (float64, error) {
		m := make([]float64, d.Steps+1)
		return c.bisect(sampledCueTol, func(cue float64) (float64, error) {
			exact, err := batch.SolveExactSteps(cue)
			if err == nil {
				err = batch.Sample(ctx, d.newRandom(index), m, exact[:])
			}
			return m[d.Steps], err
		})
	})
	if err != nil {
		return CriticalCueResult{}, err
	}
	mean, std := stat.MeanStdDev(overlaps, nil)
	return CriticalCueResult{mean, max(stat.StdErr(std, float64(len(overlaps))), sampledCueTol/2)}, nil
}

// requireRetrieval rejects a load at which the default threshold would measure only a remanent overlap.
func (c CriticalCue) requireRetrieval() error {
	if c.Threshold > 0 {
		return nil
	}
	loads, err := Boundaries{P: c.P, T: c.T}.Solve()
	capacity := loads.Retrieval
	if c.Sequence && err == nil {
		var end SequenceCapacityResult
		end, err = SequenceCapacity{P: c.P, T: c.T}.Solve()
		capacity = end.Alpha
	}
	if err == nil && c.Alpha >= capacity {
		return fmt.Errorf("dam: no basin of attraction at Alpha = %v; it needs Alpha < %v, or a Threshold: %w", c.Alpha, capacity, assocmem.ErrNoSolution)
	}
	return err
}

// bisect returns the cue at which the final overlap crosses the threshold. That overlap jumps there, so no faster method applies.
func (c CriticalCue) bisect(tol float64, finalOverlap func(cue float64) (float64, error)) (float64, error) {
	perfect, err := finalOverlap(1)
	threshold := cmp.Or(c.Threshold, defaultRetrievalFraction*perfect)
	if err == nil && perfect <= threshold {
		return 0, fmt.Errorf("dam: no basin of attraction: a perfect cue reaches m = %.3g, expected more than Threshold = %v: %w", perfect, threshold, assocmem.ErrNoSolution)
	}
	low, high := 0.0, 1.0
	for high-low > tol && err == nil {
		var overlap float64
		middle := (low + high) / 2
		overlap, err = finalOverlap(middle)
		if overlap > threshold {
			high = middle
		} else {
			low = middle
		}
	}
	return (low + high) / 2, err
}

// SequenceCapacity asks for the largest load at which the sequence memory of [Dynamics] follows its
// cycle forever. For p = 2 and T = 0 that is
//
//	α = max_y [erf²y/(2y²) − (2/π) exp(−2y²)] = 0.2690616.
type SequenceCapacity struct {
	P int     // Order of the interaction, from 2 to 1000.
	T float64 // Temperature, T ≥ 0.
}

// SequenceCapacityResult holds the capacity and the stationary overlap there. Both are 0 if no load retrieves.
type SequenceCapacityResult struct {
	Alpha, M float64
}

// Solve finds the capacity to about 1e-14 times that at T = 0, and the overlap to about 1e-7.
func (s SequenceCapacity) Solve() (SequenceCapacityResult, error) {
	hebb, err := newModel(s.P, Distinct)
	if err := cmp.Or(err, input.AtLeast("T", s.T, 0)); err != nil {
		return SequenceCapacityResult{}, err
	}
	// The equation for m is that of the Hebb rule, so its fold is a fixed point of the sequence memory.
	var result SequenceCapacityResult
	isotherm, err := hebb.NewIsotherm(math.Abs(s.T), rs.Fold{})
	if err == nil {
		result.Alpha, result.M, err = dynamics.Process{P: s.P, T: math.Abs(s.T)}.FindSequenceCapacity(isotherm.Fold().M)
	}
	if err != nil && !errors.Is(err, assocmem.ErrNoSolution) {
		return SequenceCapacityResult{}, fmt.Errorf("dam: sequence capacity at P = %d, T = %v: %w", s.P, s.T, err)
	}
	return result, nil
}
