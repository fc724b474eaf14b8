package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
	"github.com/assocmem/assocmem/internal/parallel"
)

const (
	// recordVersion changes with the layout of a Record, and with anything that changes what a seed gives.
	recordVersion = 1

	defaultSamples  = 32
	maxMeasurements = 1 << 24
)

// A part is a result that can be merged.
type part interface{ record() Record }

// A sampler is a validated problem whose result R is a function of independent samples.
type sampler[R part] interface {
	// runSample fills in the row of the sample with a given key. It may overwrite scratch.
	runSample(ctx context.Context, row []float64, sample stream.Key, scratch *signs.Matrix) error
	// validateRow returns an error unless a sample can yield the row.
	validateRow(row []float64) error
	summarize(record Record) (R, error)
}

// A study is a range of samples of one problem.
type study[R part] struct {
	sampler[R]
	name               string
	seed               uint64
	first, sampleCount int
	columnCount        int
	bytesPerWorker     int64
}

// resolve validates the range of samples, and applies the default.
func (s study[R]) resolve() (study[R], error) {
	s.sampleCount = cmp.Or(s.sampleCount, defaultSamples)
	if err := input.OptionalCount("Samples", s.sampleCount, maxMeasurements/s.columnCount); err != nil {
		return s, err
	}
	if s.first < 0 || s.first > math.MaxInt-s.sampleCount {
		return s, input.Errorf("First is %d, expected from 0 to %d", s.first, math.MaxInt-s.sampleCount)
	}
	return s, nil
}

// solve runs the samples, on no more workers than fit in memory.
func (s study[R]) solve(ctx context.Context, workers int, progress func(done, total int)) (result R, err error) {
	workers, err = parallel.Workers(workers)
	if err != nil {
		return result, fmt.Errorf("sim: %w", err)
	}
	workers = int(max(1, min(int64(workers), maxBytes/s.bytesPerWorker)))
	values := slices.Collect(slices.Chunk(make([]float64, s.sampleCount*s.columnCount), s.columnCount))
	scratch, counter := make([]signs.Matrix, workers), parallel.NewCounter(s.sampleCount, progress)
	err = parallel.For(ctx, workers, s.sampleCount, func(worker, i int) error {
		if err := s.runSample(ctx, values[i], stream.Key(s.seed).Child(s.first+i), &scratch[worker]); err != nil {
			return err
		}
		counter.Add(1)
		return nil
	})
	if err != nil {
		return result, err
	}
	return s.summarize(Record{recordVersion, s.name, s.first, values})
}

// merge joins parts that hold each of the study's samples once.
func (s study[R]) merge(parts []R) (result R, err error) {
	records := make([]Record, len(parts))
	for i, p := range parts {
		records[i] = p.record()
		if err := s.validatePart(records[i], i); err != nil {
			return result, err
		}
	}
	slices.SortFunc(records, func(a, b Record) int { return cmp.Compare(a.First, b.First) })
	merged, next := Record{Version: recordVersion, Study: s.name, First: s.first}, s.first
	for _, r := range append(records, Record{First: s.first + s.sampleCount}) {
		if r.First < next {
			return result, input.Errorf("sample %d is in two parts, expected each once", r.First)
		}
		if r.First > next {
			return result, input.Errorf("samples %d to %d are in no part; run them with First: %d, Samples: %d", next, r.First-1, next, r.First-next)
		}
		for _, row := range r.Values {
			merged.Values = append(merged.Values, slices.Clone(row))
		}
		next += len(r.Values)
	}
	return s.summarize(merged)
}

// validatePart checks that part i belongs to the study.
func (s study[R]) validatePart(r Record, i int) error {
	switch {
	case r.Version != recordVersion:
		return input.Errorf("part %d has the format version %d, expected %d; run it again with this release", i, r.Version, recordVersion)
	case r.Study != s.name:
		return input.Errorf("part %d belongs to %q, expected %q", i, r.Study, s.name)
	case len(r.Values) == 0 || r.First < s.first || r.First > s.first+s.sampleCount-len(r.Values):
		return input.Errorf("part %d has %d samples from index %d on, expected some of %d to %d", i, len(r.Values), r.First, s.first, s.first+s.sampleCount-1)
	}
	for j, row := range r.Values {
		if len(row) != s.columnCount {
			return input.Errorf("sample %d of part %d is damaged: it has %d values, expected %d", r.First+j, i, len(row), s.columnCount)
		}
		if err := s.validateRow(row); err != nil {
			return input.Errorf("sample %d of part %d is damaged: %v", r.First+j, i, err)
		}
	}
	return nil
}

// bisectionResolution is the inverse of the relative width at which bisectCount stops.
const bisectionResolution = 256

// bisectCount bisects between a count at which the predicate is true and a larger one at which it
// is false. It returns the lower end of the final interval.
func bisectCount(lo, hi int, predicate func(int) (bool, error)) (int, error) {
	for hi-lo > max(1, hi/bisectionResolution) {
		middle := (lo + hi) / 2
		isTrue, err := predicate(middle)
		switch {
		case err != nil:
			return 0, err
		case isTrue:
			lo = middle
		default:
			hi = middle
		}
	}
	return lo, nil
}
