package dam_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
)

func TestDynamicsMatchesTheReference(t *testing.T) {
	for _, row := range check.Table(t, "dynamics.csv") {
		d := dam.Dynamics{
			P: row.Int("p"), Alpha: row.Float("alpha"), T: row.Float("T"), CueOverlap: row.Float("m0"),
			Steps: row.Int("step"), Sequence: row.Text("model") == "sequence", Paths: 320_000,
		}
		trajectory := finished(t, d)
		check.Close(t, fmt.Sprintf("%+v", d), trajectory.M[d.Steps], row.Float("m"), math.Hypot(row.Float("tolerance"), 5*trajectory.StdErr[d.Steps]))
	}
}

func TestDynamicsConvergesToLittlesEquilibrium(t *testing.T) {
	trajectory := finished(t, dam.Dynamics{P: 2, Alpha: 0.05, T: 0.5, CueOverlap: 1, Steps: 30, Paths: 320_000})
	check.Close(t, "m", trajectory.M[30], 0.90798, 4*trajectory.StdErr[30]+1e-5)
}

func TestDynamicsErrorsMatchTheVariationBetweenSeeds(t *testing.T) {
	for _, d := range []dam.Dynamics{{P: 2, Alpha: 0.2, CueOverlap: 0.6}, {P: 3, Alpha: 0.3, T: 0.3, CueOverlap: 0.8}} {
		d.Steps, d.Paths = 7, 1
		overlaps, variances := make([]float64, 24), make([]float64, 24)
		for seed := range overlaps {
			d.Seed = uint64(seed)
			trajectory := finished(t, d)
			overlaps[seed], variances[seed] = trajectory.M[7], trajectory.StdErr[7]*trajectory.StdErr[7]
		}
		check.Relative(t, "StdErr", math.Sqrt(stat.Mean(variances, nil)), stat.StdDev(overlaps, nil), 0.35)
	}
}

func TestDynamicsEverywhere(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		d := dam.Dynamics{
			P: drawOrder(t), Alpha: anyScale.Draw(t, "Alpha"), T: anyScale.Draw(t, "T"), Steps: 6, Paths: 1,
			CueOverlap: rapid.SampledFrom([]float64{-1, -0.4, 0, 1e-9, 0.3, 0.9, 1}).Draw(t, "cue"), Sequence: rapid.Bool().Draw(t, "Sequence"),
		}
		trajectory, err := d.Solve(context.Background())
		if err != nil && !(errors.Is(err, assocmem.ErrNotConverged) && math.Abs(d.CueOverlap) < 1e-6) {
			t.Fatalf("%+v: %v", d, err)
		}
		for i, m := range trajectory.M {
			if !(math.Abs(m) <= 1 && trajectory.StdErr[i] >= 0) {
				t.Fatalf("%+v: %+v", d, trajectory)
			}
		}
	})
}

func TestDynamicsWorkersAndCancellation(t *testing.T) {
	d := dam.Dynamics{P: 3, Alpha: 0.5, T: 0.2, CueOverlap: 0.8, Steps: 8, Paths: 1, Seed: 3}
	many := finished(t, d)
	d.Workers = 1
	if !reflect.DeepEqual(many, check.JSON(t, finished(t, d))) {
		t.Error("the trajectory depends on Workers")
	}
	ctx, cancel := context.WithCancel(t.Context())
	d.Progress = func(int, int) { cancel() }
	if _, err := d.Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancellation", err)
	}
}

func TestCriticalCue(t *testing.T) {
	for alpha, expected := range map[float64]float64{0.1: 0.16759, 0.2: 0.38530} {
		check.Close(t, "sequence", finished(t, dam.CriticalCue{P: 2, Alpha: alpha, Sequence: true}).Overlap, expected, 5e-6)
	}
	check.Close(t, "dense sequence", finished(t, dam.CriticalCue{P: 3, Alpha: 0.2, Sequence: true}).Overlap, 0.49115, 5e-6)
	if _, err := (dam.CriticalCue{P: 2, Alpha: 0.2}).Solve(t.Context()); !errors.Is(err, assocmem.ErrNoSolution) {
		t.Errorf("above the capacity: error %v", err)
	}
	if testing.Short() {
		t.Skip("the rest takes 200 runs of Dynamics")
	}
	d := dam.Dynamics{P: 3, Alpha: 0.2, Steps: 50, Paths: 1}
	edge := finished(t, dam.CriticalCue{P: d.P, Alpha: d.Alpha})
	check.Close(t, "Overlap", edge.Overlap, 0.434, 3*math.Hypot(0.001, edge.StdErr))
	d.CueOverlap = edge.Overlap
	if _, err := d.Solve(t.Context()); !errors.Is(err, assocmem.ErrNotConverged) {
		t.Errorf("at the edge of the basin: error %v", err)
	}
}

func TestSequenceCapacity(t *testing.T) {
	end := answer(t, dam.SequenceCapacity{P: 2})
	check.Close(t, "Alpha", end.Alpha, 0.2690616291, 1e-10)
	check.Close(t, "M", end.M, 0.83487, 5e-6)
	for _, p := range []int{3, 10, 1000} {
		check.Relative(t, "Alpha", answer(t, dam.SequenceCapacity{P: p}).Alpha, answer(t, dam.Boundaries{P: p}).Retrieval, 1e-12)
	}
	for _, s := range []dam.SequenceCapacity{{P: 2, T: 0.4}, {P: 2, T: 0.95}, {P: 4, T: 0.5}} {
		end := answer(t, s)
		for _, factor := range []float64{0.999, 1.001} {
			m := finished(t, dam.Dynamics{P: s.P, Alpha: factor * end.Alpha, T: s.T, CueOverlap: 1, Steps: 20_000, Sequence: true}).M[20_000]
			if m > end.M != (factor < 1) {
				t.Errorf("%+v: m = %v at %v times the capacity %+v", s, m, factor, end)
			}
		}
	}
}

func TestDynamicsRejectsBadInput(t *testing.T) {
	for i, d := range []dam.Dynamics{
		{}, {P: 2, Alpha: -1}, {P: 2, T: math.NaN()}, {P: 2, CueOverlap: 1.1}, {P: 2, Steps: -1}, {P: 2, Paths: -1}, {P: 2, Workers: -1},
	} {
		if _, err := d.Solve(t.Context()); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("case %d: error %v", i, err)
		}
	}
	if _, err := (dam.Dynamics{P: 2, Alpha: 0.1, Steps: 1001}).Solve(t.Context()); !errors.Is(err, assocmem.ErrTooLarge) {
		t.Errorf("1001 steps: error %v", err)
	}
}

func BenchmarkDynamics(b *testing.B) {
	for b.Loop() {
		finished(b, dam.Dynamics{P: 2, Alpha: 0.2, CueOverlap: 0.6, Steps: 50, Paths: 200_000, Workers: 1})
	}
}
