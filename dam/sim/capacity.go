package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

// The search for the capacity doubles the load from initialLoad up to maxLoad, far above any capacity
// of the theory.
const initialLoad, maxLoad = 0.125, 8

const (
	// dataThreshold is the default threshold for a user's patterns. These may be so correlated that a
	// mixture of them passes the threshold of random ones.
	dataThreshold = 0.95

	// nullEnergy is the |E|/N below which the couplings have vanished, as those of the pseudo-inverse
	// do at α ≥ 1. Every state is then a fixed point, and none is retrieved.
	nullEnergy = 1e-9

	// negativeFitSignificance is the probability that a capacity of 0 is reported as negative.
	negativeFitSignificance = 1e-3
)

// Capacity measures the load at which networks of order p lose a pattern, and extrapolates it to
// N → ∞. At each size a sample adds random patterns to its network, and bisects for the number at
// which a [Recall] of the first one fails. The mean loads are fitted to
//
//	α(N) = α_c + a/√N,
//
// with weights N, since the standard deviation between samples decreases as 1/√N too. Small sizes
// deviate from that line: at p = 2 and T = 0, sizes from 200 to 800 give 0.125, and from 1000 to
// 8000 give 0.140.
//
// This is the capacity of the dynamics, within Sweeps. For p = 2 it is near [dam.Boundaries]. For
// p ≥ 3 an overloaded network leaves its pattern slowly, or stops in a local minimum near it, so expect
// more: at p = 3 and T = 0, sizes up to 256 give 0.56 ± 0.05 where the theory has 0.378.
type Capacity struct {
	P       int     // Order of the interaction, from 2 to 64.
	Ns      []int   // Two or more numbers of neurons, ascending.
	T       float64 // Temperature, T ≥ 0.
	Indices dam.Indices
	Rule    dam.Rule // The learning rule; nil means the Hebb rule on unbiased patterns.

	// Patterns, if not nil, has a pattern of ±1 in each row, and replaces the random ones. A sample adds
	// them in a random order, restricted to N randomly chosen neurons. Ns may then hold a single size,
	// whose capacity is the result.
	Patterns mat.Matrix

	Threshold float64 // The overlap below which the pattern is lost; 0 means as in [Recall], or 0.95 with Patterns.

	Samples int // At each size; 0 means 32.
	First   int // The index of the first sample, to run part of a study; see [Capacity.Merge].
	Sweeps  int // At each load tried; 0 means 100.
	Seed    uint64

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) `json:"-"` // If not nil, is called with the number of completed samples.
}

// Scaling is the answer to a [Capacity]. It satisfies gonum/plot's XYer, as α(N) against 1/√N.
// Standard errors are statistical: they leave out the corrections to the fitted form, which
// Misfit tests for. They are 0 for a single sample.
type Scaling struct {
	Alpha, StdErr float64 // The capacity α_c as N → ∞, and its standard error.
	Slope         float64 // a.
	Misfit        float64 // χ² per degree of freedom; 0 for two sizes. Far above 1, drop the smallest size.
	Sizes         []Size  // For each of Ns.
	Record        Record  // It has a column for each of Ns: the largest load at which the pattern was retrieved, or 0.
}

// Size is the capacity measured at one N.
type Size struct {
	N             int
	Alpha, StdErr float64
}

// Len returns the number of sizes.
func (s Scaling) Len() int { return len(s.Sizes) }

// XY returns 1/√N and α(N) for size i.
func (s Scaling) XY(i int) (x, y float64) {
	return 1 / math.Sqrt(float64(s.Sizes[i].N)), s.Sizes[i].Alpha
}

func (s Scaling) record() Record { return s.Record }

// Solve runs the samples. If a size would pass the package's limits at α = 1, the error wraps
// [assocmem.ErrTooLarge] and comes at once. If a sample still retrieves its pattern at α = 8, as tiny
// networks can, or with all of Patterns stored, it wraps [assocmem.ErrNoSolution]. Near the critical
// temperature small networks retrieve a pattern by chance. If they extrapolate to a significantly
// negative load, it wraps [assocmem.ErrNotConverged], and the result is still complete.
func (c Capacity) Solve(ctx context.Context) (Scaling, error) {
	s, err := c.newStudy(ctx)
	if err != nil {
		return Scaling{}, err
	}
	return s.solve(ctx, c.Workers, c.Progress)
}

// Merge joins the results of parts of the study, as [Recall.Merge] does.
func (c Capacity) Merge(parts ...Scaling) (Scaling, error) {
	s, err := c.newStudy(context.Background())
	if err != nil {
		return Scaling{}, err
	}
	return s.merge(parts)
}

// capacitySampler is a validated [Capacity].
type capacitySampler struct {
	Capacity
	model Model
	pool  *signs.Matrix // The user's patterns, or nil.
}

func (c Capacity) newStudy(ctx context.Context) (study[Scaling], error) {
	if !isStrictlyAscending(c.Ns) || len(c.Ns) == 0 || len(c.Ns) == 1 && c.Patterns == nil {
		return study[Scaling]{}, input.Errorf("Ns is %v, expected two or more ascending sizes, or one with Patterns", c.Ns)
	}
	if c.P < 2 {
		return study[Scaling]{}, input.Errorf("P is %d, expected P ≥ 2", c.P)
	}
	s := &capacitySampler{Capacity: c, model: Model{P: c.P, Indices: c.Indices, Rule: c.Rule}}
	if err := cmp.Or(s.model.validate(c.Ns[0], 1), validateRun(c.T, c.Sweeps), input.Range("Threshold", c.Threshold, 0, 1)); err != nil {
		return study[Scaling]{}, err
	}
	s.Sweeps = cmp.Or(c.Sweeps, defaultSweeps)
	name := fmt.Sprintf("Capacity P:%d Indices:%v Ns:%v T:%v Threshold:%v Sweeps:%d Seed:%d", c.P, c.Indices, c.Ns, c.T, c.Threshold, s.Sweeps, c.Seed)
	if c.Patterns != nil {
		digest, err := s.packPatterns(ctx)
		if err != nil {
			return study[Scaling]{}, err
		}
		name += fmt.Sprintf(" Patterns:%016x", digest)
		s.Threshold = cmp.Or(s.Threshold, dataThreshold)
	}
	n := slices.Max(c.Ns)
	k := s.countPatterns(n, 1)
	if s.model.validate(n, k) != nil {
		return study[Scaling]{}, input.TooLargef("at N = %d and P = %d the load 1 takes over %d patterns or 4 GiB; use smaller Ns", n, c.P, maxPatterns)
	}
	size, err := estimateWorkerBytes(ctx, s.model, n, k, limitSweeps(c.T, float64(s.Sweeps)))
	if err == nil && c.Rule != nil {
		var description string
		description, err = s.model.describe(ctx, c.Ns[0], s.countPatterns(c.Ns[0], initialLoad))
		name += " " + description
	}
	if err != nil {
		return study[Scaling]{}, err
	}
	if s.Threshold == 0 {
		s.Threshold = s.model.computeThreshold(c.T)
	}
	return study[Scaling]{s, name, c.Seed, c.First, c.Samples, len(c.Ns), size}.resolve()
}

// packPatterns sets the pool, and returns its digest.
func (s *capacitySampler) packPatterns(ctx context.Context) (stream.Key, error) {
	k, n, err := input.Shape("Patterns", s.Patterns)
	if err := cmp.Or(err, s.model.validate(n, k)); err != nil {
		return 0, err
	}
	if slices.Max(s.Ns) > n {
		return 0, input.Errorf("Ns is %v, expected sizes up to the %d entries of a pattern", s.Ns, n)
	}
	s.pool, err = signs.Pack(ctx, s.Patterns)
	if err != nil {
		return 0, err
	}
	return s.pool.ComputeDigest(ctx)
}

// countPatterns returns the K of a load, but at most the size of the pool, or maxPatterns + 1.
func (s *capacitySampler) countPatterns(n int, alpha float64) int {
	limit := maxPatterns + 1
	if s.pool != nil {
		limit = s.pool.K
	}
	k, err := dam.Network{P: s.P, N: n, Finite: true}.Patterns(alpha)
	if err != nil || k > float64(limit) {
		return limit
	}
	return int(math.Ceil(k))
}

func (s *capacitySampler) runSample(ctx context.Context, row []float64, sample stream.Key, scratch *signs.Matrix) (err error) {
	for j, n := range s.Ns {
		row[j], err = s.findCapacity(n, func(k int) (bool, error) { return s.isRetrieved(ctx, n, k, sample.Child(n), scratch) })
		if err != nil {
			return err
		}
	}
	return nil
}

// findCapacity returns the capacity of one network of n neurons.
func (s *capacitySampler) findCapacity(n int, isRetrieved func(k int) (bool, error)) (float64, error) {
	lo := 1
	for alpha := initialLoad; alpha <= maxLoad; alpha *= 2 {
		hi := s.countPatterns(n, alpha)
		ok, err := isRetrieved(hi)
		switch {
		case err != nil:
			return 0, err
		case ok && s.pool != nil && hi == s.pool.K:
			return 0, fmt.Errorf("sim: at N = %d a pattern is still retrieved with all %d Patterns stored; use more patterns or smaller Ns, or raise Threshold: %w", n, hi, assocmem.ErrNoSolution)
		case ok:
			lo = hi
			continue
		}
		lo, err = bisectCount(lo, hi, isRetrieved)
		if err != nil {
			return 0, err
		}
		return s.model.computeLoad(n, lo)
	}
	return 0, fmt.Errorf("sim: at N = %d a pattern is still retrieved at the load %v; use larger Ns or raise Threshold: %w", n, maxLoad, assocmem.ErrNoSolution)
}

// drawNetwork stores the first k patterns of a sample.
func (s *capacitySampler) drawNetwork(ctx context.Context, n, k int, sample stream.Key, scratch *signs.Matrix) (*Network, error) {
	if err := s.model.validate(n, k); err != nil {
		return nil, err
	}
	if s.pool == nil {
		return drawNetwork(ctx, s.model, n, k, sample, scratch)
	}
	random := sample.Child(patternStream).NewRand()
	patterns, err := s.pool.Select(ctx, random.Perm(s.pool.K)[:k], random.Perm(s.pool.N)[:n])
	if err != nil {
		return nil, err
	}
	return newNetwork(ctx, s.model, patterns, sample)
}

// isRetrieved reports whether the first of k patterns is retrieved.
func (s *capacitySampler) isRetrieved(ctx context.Context, n, k int, sample stream.Key, scratch *signs.Matrix) (bool, error) {
	net, err := s.drawNetwork(ctx, n, k, sample, scratch)
	if err == nil {
		net, err = net.optimize(ctx, s.T, float64(s.Sweeps))
	}
	if err != nil {
		return false, err
	}
	means, err := run{net: net, t: s.T, sweepCount: s.Sweeps}.measure(ctx, 0, 0, sample)
	if err != nil || means.m < s.Threshold {
		return false, err
	}
	if s.Rule == nil {
		return true, nil
	}
	total, err := net.computeEnergy(ctx, means.spins)
	return math.Abs(total) > nullEnergy*float64(n), err
}

func (s *capacitySampler) validateRow(row []float64) error {
	for j, n := range s.Ns {
		loadPerPattern, err := s.model.computeLoad(n, 2)
		if err := cmp.Or(err, valueSet{0, maxLoad, loadPerPattern}.validate(fmt.Sprintf("the load at N = %d", n), row[j])); err != nil {
			return err
		}
	}
	return nil
}

func (s *capacitySampler) summarize(record Record) (Scaling, error) {
	count := len(s.Ns)
	result := Scaling{Sizes: make([]Size, count), Record: record}
	x, weights := make([]float64, count), make([]float64, count)
	y, stdErrs := record.computeColumnMeans(0, count)
	for j, n := range s.Ns {
		result.Sizes[j], weights[j] = Size{n, y[j], stdErrs[j]}, float64(n)
		x[j], _ = result.XY(j)
	}
	if count == 1 {
		result.Alpha, result.StdErr = y[0], stdErrs[0]
		return result, nil
	}
	// The fit is linear, so the fit of the means is the mean of the fits of the samples.
	result.Alpha, result.StdErr = record.computeMean(func(row []float64) float64 {
		intercept, _ := stat.LinearRegression(x, row, weights, false)
		return intercept
	})
	_, result.Slope = stat.LinearRegression(x, y, weights, false)
	for j, stdErr := range stdErrs {
		if count > 2 && stdErr > 0 {
			residual := (y[j] - result.Alpha - result.Slope*x[j]) / stdErr
			result.Misfit += residual * residual / float64(count-2)
		}
	}
	if sampleCount := len(record.Values); result.StdErr > 0 && result.Alpha < -result.StdErr*computeStudentQuantile(negativeFitSignificance, float64(sampleCount-1)) {
		return result, fmt.Errorf("sim: the sizes %v extrapolate to the load %.2g ± %.2g, expected α ≥ 0; use larger Ns or a lower T: %w", s.Ns, result.Alpha, result.StdErr, assocmem.ErrNotConverged)
	}
	return result, nil
}
