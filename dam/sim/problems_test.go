package sim_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/internal/check"
)

func drawOneOf[T any](t *rapid.T, name string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, name)
}

func extractError[T any](_ T, err error) error { return err }

// roundTripJSON returns a result as another program would read it.
func roundTripJSON[R any](t *testing.T, result R) (read R) {
	if err := json.Unmarshal(check.Must(json.Marshal(result)), &read); err != nil {
		t.Fatal(err)
	}
	return read
}

// checkMerge splits a study of 9 samples, with several numbers of workers.
func checkMerge[R any](t *testing.T, solve func(seed uint64, first, samples, workers int) (R, error), merge func(...R) (R, error)) {
	part := func(seed uint64, first, samples int) R {
		return roundTripJSON(t, check.Must(solve(seed, first, samples, 1+first%2)))
	}
	a, b, c := part(0, 0, 1), part(0, 1, 5), part(0, 6, 3)
	if actual, expected := check.Must(merge(c, a, b)), check.Must(solve(0, 0, 9, 2)); !reflect.DeepEqual(actual, expected) {
		t.Errorf("merged: %v, expected %v", actual, expected)
	}
	var none, damaged R
	if err := json.Unmarshal([]byte(strings.Replace(string(check.Must(json.Marshal(a))), "[[", "[[1,", 1)), &damaged); err != nil {
		t.Fatal(err)
	}
	for message, parts := range map[string][]R{
		"samples 1 to 5 are in no part": {a, c},
		"samples 0 to 8 are in no part": {},
		"sample 5 is in two parts":      {a, b, part(0, 5, 4)},
		"part 2 belongs to":             {a, b, part(1, 6, 3)},
		"expected some of 0 to 8":       {a, b, part(0, 6, 4)},
		"format version 0":              {a, b, c, none},
		"damaged":                       {damaged, b, c},
	} {
		if _, err := merge(parts...); !errors.Is(err, assocmem.ErrInput) || !strings.Contains(err.Error(), message) {
			t.Errorf("error %v, expected an error with %q", err, message)
		}
	}
}

func TestPartsMergeExactly(t *testing.T) {
	recall := sim.Recall{P: 3, N: 40, K: 150, T: 0.5, Replicas: true, Corruption: 0.1, Samples: 9}
	checkMerge(t, func(seed uint64, first, samples, workers int) (sim.Result, error) {
		r := roundTripJSON(t, recall)
		r.Seed, r.First, r.Samples, r.Workers = seed, first, samples, workers
		return r.Solve(t.Context())
	}, recall.Merge)

	capacity := sim.Capacity{P: 2, Ns: []int{60, 90, 120}, Samples: 9}
	checkMerge(t, func(seed uint64, first, samples, workers int) (sim.Scaling, error) {
		c := capacity
		c.Seed, c.First, c.Samples, c.Workers = seed, first, samples, workers
		return c.Solve(t.Context())
	}, capacity.Merge)

	basin := sim.Basin{Network: check.Must(sim.Random(40, 30, sim.Model{Lambda: 1}, 0)), Samples: 9}
	checkMerge(t, func(seed uint64, first, samples, workers int) (sim.Reach, error) {
		b := basin
		b.Seed, b.First, b.Samples, b.Workers = seed, first, samples, workers
		return b.Solve(t.Context())
	}, basin.Merge)
	other := sim.Basin{Network: check.Must(sim.Random(40, 30, sim.Model{Lambda: 1}, 1)), Samples: 9}
	if _, err := basin.Merge(check.Must(other.Solve(t.Context()))); !errors.Is(err, assocmem.ErrInput) {
		t.Errorf("merging a part from other patterns: %v", err)
	}
}

func TestCapacityExtrapolatesToTheTheory(t *testing.T) {
	skipIfSlow(t)
	s := check.Must(sim.Capacity{P: 2, Ns: []int{500, 1000, 2000, 4000}, T: 0.3, Samples: 24, Sweeps: 60}.Solve(t.Context()))
	checkWithinErrors(t, "capacity", s.Alpha, check.Must(dam.Boundaries{P: 2, T: 0.3}.Solve()).Retrieval, s.StdErr)
	if s.StdErr > 0.01 || s.Misfit > 5 {
		t.Errorf("StdErr = %v and Misfit = %v", s.StdErr, s.Misfit)
	}
}

func TestBasins(t *testing.T) {
	radius := func(n, k int, m sim.Model) sim.Reach {
		return check.Must(sim.Basin{Network: check.Must(sim.Random(n, k, m, 1)), Samples: 16}.Solve(t.Context()))
	}
	// One pattern attracts every cue that is nearer to it than to its reverse.
	check.Close(t, "one pattern", radius(101, 1, sim.Model{P: 2}).Radius, 50.0/101, 1e-15)
	light, heavy, full := radius(400, 8, sim.Model{P: 2}), radius(400, 40, sim.Model{P: 2}), radius(400, 160, sim.Model{P: 2})
	if !(light.Radius > heavy.Radius+3*heavy.StdErr && heavy.Radius > full.Radius+3*heavy.StdErr && light.Lost == 0 && full.Lost > 0.5) {
		t.Errorf("the radii at increasing loads are %v, %v and %v, and %v is lost at the last", light.Radius, heavy.Radius, full.Radius, full.Lost)
	}
	// At a huge λ the nearest pattern wins: the cue must beat the best of K − 1 overlaps of standard deviation 1/√N.
	// The mean of the largest of 100 standard normal numbers is 2.5076.
	nearest := radius(900, 101, sim.Model{Lambda: 1e6})
	checkWithinErrors(t, "nearest neighbour", nearest.Radius, (1-2.5076/30)/2, nearest.StdErr)
}

func TestRelaxationReportsItsAttractor(t *testing.T) {
	seen := map[sim.Outcome]bool{}
	check.Property(t, func(t *rapid.T) {
		m := drawOneOf(t, "model", sim.Model{P: 2}, sim.Model{P: 3}, sim.Model{P: 4, Indices: dam.Repeated}, sim.Model{P: 5}, sim.Model{Lambda: 0.3})
		n, seed := rapid.IntRange(5, 24).Draw(t, "n"), rapid.Uint64().Draw(t, "seed")
		net := check.Must(sim.Random(n, rapid.IntRange(1, 12).Draw(t, "k"), m, seed))
		r := sim.Relaxation{Network: net, Cue: check.Must(sim.Corrupt(net.Pattern(0), 0.4, seed)), Synchronous: rapid.Bool().Draw(t, "synchronous")}
		end := check.Must(r.Solve(t.Context()))
		seen[end.Outcome] = true

		state := end.State
		for step := 1; step <= end.Period; step++ {
			next, energy := slices.Clone(state), check.Must(net.Energy(state))
			for i := range state {
				flipped := slices.Clone(state)
				if flipped[i] *= -1; check.Must(net.Energy(flipped)) < energy-1e-11 {
					next[i] *= -1
				}
			}
			if state = next; slices.Equal(state, end.State) != (step == end.Period) {
				t.Fatalf("the period is not %d", end.Period)
			}
		}
		overlaps := check.Must(net.Overlaps(end.State))
		check.Close(t, "Overlap", end.Overlap, slices.Max(overlaps), 0)
		stored := end.Period == 1 && slices.Equal(end.State, net.Pattern(end.Pattern))
		if (end.Outcome == sim.Stored) != stored || (end.Outcome == sim.Cycle) != (end.Period > 1) {
			t.Errorf("%v with the period %d and the overlaps %v", end.Outcome, end.Period, overlaps)
		}
	})
	if len(seen) != 3 && !testing.Short() { // A short run draws too few cases to meet a cycle.
		t.Errorf("the outcomes were %v, expected all three", seen)
	}
}

func TestEveryInputGivesAnAnswerOrOurError(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		r := sim.Recall{
			P: drawOneOf(t, "p", 0, 2, 3, 4, 7, 64), N: drawOneOf(t, "n", 64, 65, 70, 4, 1), K: drawOneOf(t, "k", 1, 2, 129),
			T: drawOneOf(t, "T", 0, 1e-300, 0.5, 1e300), Indices: drawOneOf(t, "indices", dam.Distinct, dam.Repeated),
			Corruption: drawOneOf(t, "corruption", 0, 0.3, 1), Replicas: true, Samples: drawOneOf(t, "samples", 1, 2), Sweeps: drawOneOf(t, "sweeps", 1, 5),
		}
		if r.P == 0 {
			r.Lambda = drawOneOf(t, "lambda", 1e-300, 1, 1e12, 1e100)
		}
		result, err := r.Solve(t.Context())
		if (err != nil) != (r.N < r.P) {
			t.Fatal(err)
		}
		for _, x := range []float64{result.M, result.StdErr, result.Q, result.QStdErr, result.Lost, result.Threshold} {
			check.Close(t, "a result", x, 0, 1)
		}
		if err == nil && r.K == 1 && r.T < 1e-200 && r.Corruption == 0 && r.Lambda != 1e-300 {
			check.Close(t, "M of a single pattern", result.M, 1, 0)
		}

		fields := reflect.ValueOf(&r).Elem()
		if rapid.Bool().Draw(t, "invalidate a float") {
			fields.FieldByName(drawOneOf(t, "field", "T", "Lambda", "Corruption", "Threshold")).SetFloat(drawOneOf(t, "x", -1, math.NaN(), math.Inf(1)))
		} else {
			fields.FieldByName(drawOneOf(t, "field", "P", "N", "K", "Indices", "Samples", "First", "Sweeps")).SetInt(drawOneOf[int64](t, "i", -1, math.MaxInt))
		}
		if _, err := r.Solve(t.Context()); !errors.Is(err, assocmem.ErrInput) && !errors.Is(err, assocmem.ErrTooLarge) {
			t.Errorf("%+v: %v", r, err)
		}
	})
}

func TestSearchesAnswerAtTheEdges(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		p, temperature, samples := drawOneOf(t, "p", 2, 3, 5), drawOneOf(t, "T", 0, 1e-300, 0.5, 1e300), drawOneOf(t, "samples", 1, 2)
		n := p + drawOneOf(t, "extra neurons", 0, 1, 9)
		s, err := sim.Capacity{P: p, Ns: []int{n, n + 1, n + 3}, T: temperature, Samples: samples, Sweeps: 3}.Solve(t.Context())
		if sum := s.Alpha + s.StdErr + s.Slope + s.Misfit; sum-sum != 0 || err != nil && !errors.Is(err, assocmem.ErrNoSolution) {
			t.Errorf("Capacity gives %+v and %v", s, err)
		}

		net := check.Must(sim.Random(n, drawOneOf(t, "k", 1, 2, 129), drawOneOf(t, "model", sim.Model{P: p}, sim.Model{Lambda: 1e-300}, sim.Model{Lambda: 1e100}), 0))
		reach := check.Must(sim.Basin{Network: net, T: temperature, Samples: samples, Sweeps: 3}.Solve(t.Context()))
		check.Close(t, "Radius", reach.Radius, 0.25, 0.25)
		check.Close(t, "StdErr", reach.StdErr, 0.25, 0.25)
		end := check.Must(sim.Relaxation{Network: net, Cue: net.Pattern(0), T: temperature, Sweeps: 3}.Solve(t.Context()))
		check.Close(t, "Overlap", end.Overlap, slices.Max(check.Must(net.Overlaps(end.State))), 0)
	})
}

func TestRefusals(t *testing.T) {
	ctx, net := t.Context(), check.Must(sim.Random(1000, 3, sim.Model{Lambda: 1}, 0))
	cancelled, cancel := context.WithCancel(ctx)
	stop := func(int, int) { cancel() }
	for i, c := range []struct {
		err, expected error
		message       string
	}{
		{extractError(sim.New(mat.NewDense(2, 2, []float64{1, 1, 0, 1}), sim.Model{P: 2})), assocmem.ErrInput, "entry 0 of pattern 1 is 0, expected +1 or −1; convert 0/1 data with sim.Signs"},
		{extractError(sim.New(nil, sim.Model{P: 2})), assocmem.ErrInput, "empty"},
		{extractError(sim.Signs((*mat.Dense)(nil), 0)), assocmem.ErrInput, "empty"},
		{extractError(sim.Signs(mat.NewDense(1, 1, []float64{math.NaN()}), 0)), assocmem.ErrInput, "NaN"},
		{extractError(sim.Corrupt(nil, 2, 0)), assocmem.ErrInput, "fraction"},
		{extractError(net.Overlaps(make([]float64, 1000))), assocmem.ErrInput, "sim.Signs"},
		{extractError(net.Energy(net.Pattern(0))), assocmem.ErrTooLarge, "overflows"},
		{extractError(sim.Relaxation{}.Solve(ctx)), assocmem.ErrInput, "empty"},
		{extractError(sim.Relaxation{Network: net}.Solve(ctx)), assocmem.ErrInput, "N = 1000"},
		{extractError(sim.Relaxation{Network: net, Cue: check.Must(sim.Corrupt(net.Pattern(0), 0.1, 0)), Limit: 1}.Solve(ctx)), assocmem.ErrNotConverged, "Limit"},
		{extractError(sim.Basin{Network: new(sim.Network)}.Solve(ctx)), assocmem.ErrInput, "empty"},
		{extractError(sim.Capacity{}.Solve(ctx)), assocmem.ErrInput, "Ns"},
		{extractError(sim.Capacity{P: 6, Ns: []int{100, 1000}}.Solve(ctx)), assocmem.ErrTooLarge, "smaller Ns"},
		{extractError(sim.Recall{P: 3, N: 100_000, K: 1_000_000}.Solve(ctx)), assocmem.ErrTooLarge, "4 GiB"},
		{extractError(sim.Recall{P: 2, N: 10, K: 1, Workers: -1}.Solve(ctx)), assocmem.ErrInput, "Workers"},
		{extractError(sim.Relaxation{Network: net, Cue: net.Pattern(0), T: 1, Sweeps: 1e9, Progress: stop}.Solve(cancelled)), context.Canceled, ""},
		{extractError(sim.Recall{P: 2, N: 10, K: 1}.Solve(cancelled)), context.Canceled, ""},
	} {
		if !errors.Is(c.err, c.expected) || !strings.Contains(c.err.Error(), c.message) {
			t.Errorf("case %d: %v, expected %v with %q", i, c.err, c.expected, c.message)
		}
	}
}

func benchmark[R any](b *testing.B, solve func(context.Context) (R, error)) {
	for b.Loop() {
		check.Must(solve(b.Context()))
	}
}

func BenchmarkCapacity(b *testing.B) {
	benchmark(b, sim.Capacity{P: 3, Ns: []int{64, 128}, T: 0.3}.Solve)
}

func BenchmarkBasin(b *testing.B) {
	benchmark(b, sim.Basin{Network: check.Must(sim.Random(256, 2000, sim.Model{P: 3}, 0))}.Solve)
}

func BenchmarkRelaxation(b *testing.B) {
	net := check.Must(sim.Random(784, 2000, sim.Model{P: 8}, 0))
	benchmark(b, sim.Relaxation{Network: net, Cue: check.Must(sim.Corrupt(net.Pattern(0), 0.2, 0))}.Solve)
}

func TestNegativeExtrapolationIsAnError(t *testing.T) {
	capacity := sim.Capacity{P: 2, Ns: []int{101, 201}, T: 0.9, Threshold: 0.99, Samples: 8, Sweeps: 2}
	part := check.Must(capacity.Solve(t.Context()))
	for i, row := range part.Record.Values {
		row[0], row[1] = float64(10+i%2)/100, 0.01
	}
	if scaling, err := capacity.Merge(part); !errors.Is(err, assocmem.ErrNotConverged) || scaling.Alpha >= 0 {
		t.Errorf("load %v and the error %v, expected a negative load and ErrNotConverged", scaling.Alpha, err)
	}
}
