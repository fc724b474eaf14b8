package dam

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
)

// newBalancedPatterns cycles through the columns of k signs, as random patterns do on average.
func newBalancedPatterns(k, n int) *mat.Dense {
	patterns := mat.NewDense(k, n, nil)
	patterns.Apply(func(mu, i int, _ float64) float64 { return float64(1 - 2*(i>>mu&1)) }, patterns)
	return patterns
}

func newRandomPatterns(k, n int, seed uint64) *mat.Dense {
	random, patterns := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(k, n, nil)
	patterns.Apply(func(int, int, float64) float64 { return float64(1 - 2*random.IntN(2)) }, patterns)
	return patterns
}

func TestMixtureTemperatures(t *testing.T) {
	// These are in the units of H = −N Σ mᵖ.
	for p, expected := range map[int]float64{2: 0.9195884798, 3: 0.4322681113, 4: 0.2463999878, 6: 0.07904797736} {
		check.Close(t, "3-mixture", 2*check.Must(MixtureTransitions{p, 3}.Solve()).Stability, expected, 1e-10)
	}
	check.Close(t, "pure state", 2*check.Must(MixtureTransitions{P: 3}.Solve()).Stability, 1.7477, 5e-5)
	check.Close(t, "Hopfield", check.Must(MixtureTransitions{2, 7}.Solve()).Spinodal, 1, 0)
}

// Half the neurons have zero field from two patterns, so the gain of a third is 1/(2T).
func TestMixtureAtASubnormalTemperature(t *testing.T) {
	const temperature = 1e-308
	check.Relative(t, "gain", check.Must(Mixture{2, 2, temperature}.Solve()).Intrusion, 0.5/temperature, 1e-12)
}

func TestMixturesAtZeroTemperature(t *testing.T) {
	for size, expected := range map[int][2]float64{1: {1, 0}, 2: {0.5, math.Ln2 / 2}, 3: {0.5, 0}, 4: {0.375, 0.375 * math.Ln2}, 5: {0.375, 0}} {
		state := check.Must(Mixture{P: 2, Size: size}.Solve())
		check.Close(t, "m", state.M, expected[0], 1e-15)
		check.Close(t, "entropy", state.Entropy, expected[1], 1e-15)
		check.Close(t, "free energy", state.FreeEnergy, -float64(size)*expected[0]*expected[0]/2, 1e-15)
		if state.Stable != (size%2 == 1) {
			t.Errorf("size %d: %+v", size, state)
		}
	}
}

// The gains are checked on the map itself, over all columns of one pattern more than the mixture has.
func TestMixtureGains(t *testing.T) {
	for _, x := range []Mixture{{2, 3, 0.5}, {2, 4, 0.3}, {3, 3, 0.2}, {4, 2, 0.1}, {3, 5, 0.1}} {
		state, k := check.Must(x.Solve()), x.Size+1
		columns := newBalancedPatterns(k, 1<<k)
		update := func(row int, change ...float64) (m float64) {
			change = append(change, make([]float64, k)...)
			for c := range 1 << k {
				var field float64
				for mu := range k {
					overlap := change[mu]
					if mu < x.Size {
						overlap += state.M
					}
					field += columns.At(mu, c) * float64(x.P) / (2 * x.T) * math.Pow(overlap, float64(x.P-1))
				}
				m += columns.At(row, c) * math.Tanh(field) / float64(int(1)<<k)
			}
			return m
		}
		const h = 1e-8
		common, other := make([]float64, x.Size), make([]float64, k)
		for mu := range common {
			common[mu] = h
		}
		other[x.Size] = h
		check.Close(t, "m", update(0), state.M, 1e-14)
		check.Close(t, "amplitude", (update(0, common...)-state.M)/h, state.Amplitude, 1e-6)
		check.Close(t, "imbalance", (update(0, h, -h)-state.M)/h, state.Imbalance, 1e-6)
		check.Close(t, "intrusion", update(x.Size, other...)/h, state.Intrusion, 1e-6)
	}
}

func TestMixturesOverFullDomain(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		p := rapid.SampledFrom([]int{2, 3, 4, 10, 64, 1000}).Draw(t, "p")
		size := rapid.OneOf(rapid.IntRange(0, 9), rapid.IntRange(0, maxMixture)).Draw(t, "size")
		lines := check.Must(MixtureTransitions{p, size}.Solve())
		x := Mixture{p, size, lines.Spinodal*(1+1e-9) + 1e-300}
		if _, err := x.Solve(); !errors.Is(err, assocmem.ErrNoSolution) {
			t.Fatalf("above the spinodal: %v", err)
		}
		x.T = lines.Spinodal * rapid.OneOf(rapid.Just(1e-300), rapid.Float64Range(0, 1-1e-9)).Draw(t, "T")
		s := check.Must(x.Solve())
		if !(s.Residual < 1e-12 && s.M > 0 && s.Amplitude < 1 && s.Entropy >= 0 && s.FreeEnergy <= 0) ||
			math.IsNaN(s.Imbalance+s.Intrusion+s.Pressure) || x.T > 0 && s.Stable != (x.T < lines.Stability) {
			t.Fatalf("%+v with %+v", s, lines)
		}
		if size <= 1 {
			pure := check.Must(Memory{P: p, T: x.T}.Solve())
			check.Close(t, "m", s.M, pure.M, 1e-10)
			check.Close(t, "free energy", s.FreeEnergy, pure.FreeEnergy, 1e-12)
		}
	})
}

func TestFiniteStorageAgainstEveryConfiguration(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		k, n := rapid.IntRange(1, 6).Draw(t, "K"), rapid.IntRange(1, 12).Draw(t, "N")
		f := FiniteStorage{
			P: rapid.SampledFrom([]int{2, 3, 4, 64}).Draw(t, "p"), Patterns: newRandomPatterns(k, n, rapid.Uint64().Draw(t, "seed")),
			Time: rapid.Float64Range(-3, 3).Draw(t, "t"), X: rapid.SliceOfN(rapid.Float64Range(-2, 2), k, k).Draw(t, "x"),
		}
		var overlaps mat.Dense
		overlaps.Mul(f.Patterns, newBalancedPatterns(n, 1<<n))
		var z, first, third float64
		for c := range 1 << n {
			var exponent, m float64
			for mu, x := range f.X {
				m = overlaps.At(mu, c) / float64(n)
				exponent += x*m - f.Time*math.Pow(m, float64(f.P))
			}
			weight := math.Exp(float64(n) * exponent)
			z, first, third = z+weight, first+weight*m, third+weight*m*m*m
		}
		state := check.Must(f.Solve(t.Context()))
		check.Close(t, "pressure", state.Pressure, math.Log(z)/float64(n), 1e-13)
		check.Close(t, "⟨m⟩", state.M[k-1], first/z, 1e-13)
		check.Close(t, "⟨m³⟩", state.Moment(k-1, 3), third/z, 1e-13)
	})
}

func TestOnePatternIsTheFerromagnet(t *testing.T) {
	state := check.Must(FiniteStorage{P: 3, Patterns: newRandomPatterns(1, 100, 1), Time: -1 / 1.4}.Solve(t.Context()))
	check.Close(t, "m", state.M[0], 0.936490420719, 1e-12)
	check.Close(t, "pressure", state.Pressure, 0.732213822545, 1e-12)

	frozen := check.Must(FiniteStorage{P: 3, Patterns: newBalancedPatterns(2, 1000), Time: -1e12}.Solve(t.Context()))
	check.Close(t, "m at t = −1e12", frozen.M[1], 0.5, 1e-12)
}

func TestFiniteStorageWorkers(t *testing.T) {
	f := FiniteStorage{P: 3, Patterns: newRandomPatterns(4, 32, 1), Time: -0.6, Workers: 1}
	serial := check.Must(f.Solve(t.Context()))
	var remaining int
	f.Workers, f.Progress = 0, func(done, total int) { remaining = total - done + 1 }
	if concurrent := check.Must(f.Solve(t.Context())); !reflect.DeepEqual(serial, concurrent) || remaining != 1 {
		t.Errorf("one worker gives %v, all give %v; progress ended %d below its total", serial.M, concurrent.M, remaining-1)
	}

	ctx, cancel := context.WithCancel(t.Context())
	f.Patterns, f.Progress = newBalancedPatterns(3, 1600), func(int, int) { cancel() }
	if _, err := f.Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled sum: error %v", err)
	}
}

func TestLowStorageRejectsBadInput(t *testing.T) {
	valid := newBalancedPatterns(2, 4)
	for expected, problems := range map[error][]FiniteStorage{
		assocmem.ErrInput: {
			{}, {P: 2}, {P: 2, Patterns: &mat.Dense{}}, {P: 2, Patterns: (*mat.Dense)(nil)}, {P: 2, Patterns: mat.NewDense(1, 2, nil)},
			{P: 2, Patterns: valid, X: []float64{0}}, {P: 2, Patterns: valid, Time: math.NaN()}, {P: 2, Patterns: valid, Workers: -1},
		},
		assocmem.ErrTooLarge: {
			{P: 2, Patterns: newBalancedPatterns(3, 2000)}, {P: 2, Patterns: newRandomPatterns(30, 40, 1)},
			{P: 2, Patterns: newRandomPatterns(5000, 1, 1)}, {P: 2, Patterns: valid, Time: 1e300},
		},
	} {
		for i, f := range problems {
			if _, err := f.Solve(t.Context()); !errors.Is(err, expected) {
				t.Errorf("problem %d: error %v, expected %v", i, err, expected)
			}
		}
	}
	for x, expected := range map[Mixture]error{
		{}: assocmem.ErrInput, {2, -1, 0}: assocmem.ErrInput, {2, 1, math.NaN()}: assocmem.ErrInput, {2, 1001, 0}: assocmem.ErrTooLarge,
	} {
		if _, err := x.Solve(); !errors.Is(err, expected) {
			t.Errorf("%+v: error %v, expected %v", x, err, expected)
		}
	}
}

func BenchmarkMixture(b *testing.B) {
	for b.Loop() {
		check.Must(Mixture{P: 3, Size: 3, T: 0.2}.Solve())
	}
}

func BenchmarkMixtureTransitions(b *testing.B) {
	for b.Loop() {
		check.Must(MixtureTransitions{P: 3, Size: 3}.Solve())
	}
}

func BenchmarkFiniteStorage(b *testing.B) {
	f := FiniteStorage{P: 3, Patterns: newRandomPatterns(3, 200, 1), Time: -0.7}
	for b.Loop() {
		check.Must(f.Solve(b.Context()))
	}
}
