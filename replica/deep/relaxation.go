package deep

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
)

// Relaxation is a Monte Carlo experiment on a finite network that learns M random pairs of
// inputs and outputs. The constraints are softened into the energy
//
//	H = Σ_{l,i,μ} min(r, 0)²,    r = S_{l,i}^μ Σ_j J_{l,ij} S_{l−1,j}^μ / √N,
//
// where r is the gap of unit i in layer l = 1..Depth on pattern μ, the spins are ±1, and the
// weights of each unit lie on the sphere Σ_j J² = N. Spin layers 0 and Depth are the data.
//
// Each sample starts from random spins and weights and is quenched to T. In one sweep every
// hidden layer gets N attempts on each pattern to flip a random spin; groups of 64 patterns share
// the choice of spins. Then every unit gets N attempts to rotate two random weights into each other,
// by a normal angle of standard deviation 0.1. All follow the Metropolis rule. After t_w = Wait
// sweeps the sample records
//
//	C_spin(t, l) = Σ_{i,μ} S(t_w) S(t_w + t) / (N M),
//	C_bond(t, l) = Σ_{i,j} J(t_w) J(t_w + t) / N².
//
// The bond move and the sweep are our choices, so times compare with those of other simulations
// only up to a factor. At low T the network ages, and the curves depend on Wait.
type Relaxation struct {
	Depth   int     // Number of bond layers, at least 1.
	N       int     // Width, at least 2.
	M       int     // Number of patterns, at least 1. The load is α = M/N.
	T       float64 // Temperature, finite and ≥ 0. At 0 no move increases H.
	Wait    int     // Sweeps before the measurement starts.
	Sweeps  int     // Sweeps after that, at least 1.
	Samples int     // Independent data sets, at least 2; 0 means 8.
	Seed    uint64  // Sample i depends only on Seed and i.

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts the sweeps of all samples. It may be nil.
}

// Correlations holds what a [Relaxation] measured. All its curves share their times.
type Correlations struct {
	Energy History // H/(Depth·N·M), which still decreases while the network ages.

	bonds, spins []History
}

// Bond returns C_bond(t, l) for l = 1..Depth. For any other l it is empty.
func (c Correlations) Bond(l int) History { return historyOfLayer(c.bonds, l) }

// Spin returns C_spin(t, l) for the hidden layers l = 1..Depth−1. For any other l it is empty.
func (c Correlations) Spin(l int) History { return historyOfLayer(c.spins, l) }

func historyOfLayer(layers []History, l int) History {
	if l < 1 || l > len(layers) {
		return History{}
	}
	return layers[l-1]
}

// A History is an average over samples as a function of time. It satisfies gonum/plot's XYer.
type History struct {
	Times  []int     // Sweeps since Wait, from 1 to Sweeps, about eight to a decade.
	Mean   []float64 // The mean over samples at each time.
	StdErr []float64 // Its standard error. Errors at different times are correlated.
}

// Len returns the number of times.
func (h History) Len() int { return len(h.Times) }

// XY returns the i-th time and the mean there.
func (h History) XY(i int) (t, mean float64) { return float64(h.Times[i]), h.Mean[i] }

const (
	defaultSampleCount = 8

	maxRelaxationSize    = 1 << 24 // numbers in a network's gaps and weights
	maxRelaxationSweeps  = 1e9
	maxRelaxationRecords = 1 << 18 // Samples·Depth
)

// Solve runs the samples, in a time proportional to Samples·(Wait + Sweeps)·Depth·N²·M.
//
// The error wraps [assocmem.ErrTooLarge] if Depth·N·(N + M) exceeds 2²⁴, with N and M rounded up
// to multiples of 8, if Wait + Sweeps exceeds 10⁹, or if Samples·Depth exceeds 2¹⁸.
func (r Relaxation) Solve(ctx context.Context) (Correlations, error) {
	if r.Samples == 0 {
		r.Samples = defaultSampleCount
	}
	if err := r.validate(); err != nil {
		return Correlations{}, err
	}
	workers, err := parallel.Workers(r.Workers)
	if err != nil {
		return Correlations{}, fmt.Errorf("deep: %w", err)
	}

	times, records := logarithmicTimes(r.Sweeps), make([][][]float64, r.Samples)
	counter := parallel.NewCounter(r.Samples*(r.Wait+r.Sweeps), r.Progress)
	err = parallel.For(ctx, workers, r.Samples, func(_, i int) (err error) {
		records[i], err = r.runSample(ctx, i, times, counter)
		return err
	})
	if err != nil {
		return Correlations{}, fmt.Errorf("deep: relaxation: %w", err)
	}

	curves, values := make([]History, 2*r.Depth), make([]float64, r.Samples)
	for c := range curves {
		curves[c] = History{slices.Clone(times), make([]float64, len(times)), make([]float64, len(times))}
		for k := range times {
			if err := ctx.Err(); err != nil {
				return Correlations{}, fmt.Errorf("deep: relaxation: %w", err)
			}
			for i, record := range records {
				values[i] = record[k][c]
			}
			mean, std := stat.MeanStdDev(values, nil)
			curves[c].Mean[k], curves[c].StdErr[k] = mean, stat.StdErr(std, float64(r.Samples))
		}
	}
	last := len(curves) - 1
	return Correlations{Energy: curves[last], bonds: curves[:r.Depth], spins: curves[r.Depth:last]}, nil
}

func (r Relaxation) validate() error {
	const unlimited = math.MaxInt
	if err := cmp.Or(
		input.Count("Depth", r.Depth, 1, unlimited), input.Count("N", r.N, 2, unlimited), input.Count("M", r.M, 1, unlimited),
		input.Count("Wait", r.Wait, 0, unlimited), input.Count("Sweeps", r.Sweeps, 1, unlimited),
		input.Count("Samples", r.Samples, 2, unlimited), input.AtLeast("T", r.T, 0),
	); err != nil {
		return err
	}
	depth := float64(r.Depth)
	n, m := float64(kernel.Padded(min(r.N, maxRelaxationSize))), float64(kernel.Padded(min(r.M, maxRelaxationSize)))
	for _, size := range []struct {
		name         string
		value, limit float64
	}{
		{"Depth·N·(N + M)", depth * n * (n + m), maxRelaxationSize},
		{"Wait + Sweeps", float64(r.Wait) + float64(r.Sweeps), maxRelaxationSweeps},
		{"Samples·Depth", float64(r.Samples) * depth, maxRelaxationRecords},
	} {
		if size.value > size.limit {
			return input.TooLargef("%s is %.3g, expected at most %.3g", size.name, size.value, size.limit)
		}
	}
	return nil
}

// logarithmicTimes returns the integers nearest to the powers of 10^⅛ below last, and last.
func logarithmicTimes(last int) (times []int) {
	for k := 0.0; ; k++ {
		t := min(int(math.Round(math.Pow(10, k/8))), last)
		times = append(times, t)
		if t == last {
			return slices.Compact(times)
		}
	}
}

// runSample returns the measurements of sample i at each time: the bond layers, the hidden spin layers,
// and the energy.
func (r Relaxation) runSample(ctx context.Context, i int, times []int, counter *parallel.Counter) ([][]float64, error) {
	net, err := newFiniteNetwork(ctx, r, uint64(i))
	if err != nil {
		return nil, err
	}
	now := -r.Wait
	runUntil := func(t int) error {
		for ; now < t; now++ {
			if err := net.sweep(ctx); err != nil {
				return err
			}
			counter.Add(1)
		}
		return nil
	}
	if err := runUntil(0); err != nil {
		return nil, err
	}
	weights, weightsErr := net.weights.clone(ctx)
	spins, spinsErr := net.spins.clone(ctx)
	if err := cmp.Or(weightsErr, spinsErr); err != nil {
		return nil, err
	}
	n, m, record := float64(r.N), float64(r.M), make([][]float64, len(times))
	for k, t := range times {
		if err := runUntil(t); err != nil {
			return nil, err
		}
		record[k] = make([]float64, 2*r.Depth)
		for l := range r.Depth {
			record[k][l] = kernel.Dot(weights.layer(l), net.weights.layer(l)) / n
			if l > 0 {
				record[k][r.Depth+l-1] = kernel.Dot(spins.layer(l), net.spins.layer(l)) / (n * m)
			}
		}
		record[k][2*r.Depth-1] = net.energy() / (float64(r.Depth) * n * m)
	}
	return record, nil
}
