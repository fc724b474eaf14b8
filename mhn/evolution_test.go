package mhn_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

func ExampleEvolution() {
	n, err := mhn.FromRows([][]float64{{0}, {1}, {3}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	for _, dynamics := range []mhn.Dynamics{mhn.DualMap, mhn.DualFlow, mhn.Replicator} {
		e := mhn.Evolution{Network: n, Beta: 2, Dynamics: dynamics, Start: []float64{0.9, 0, 0.1}, Times: []float64{1, math.Inf(1)}}
		t, err := e.Solve(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-10v  %.3f  %.3f\n", dynamics, t.W.RawRowView(0), t.W.RawRowView(1))
	}
	// Output:
	// dual map    [0.598 0.401 0.000]  [0.496 0.503 0.001]
	// dual flow   [0.694 0.269 0.037]  [0.496 0.503 0.001]
	// replicator  [0.990 0.000 0.010]  [1.000 0.000 0.000]
}

var allDynamics = []mhn.Dynamics{mhn.DualMap, mhn.DualFlow, mhn.Replicator}

func drawWeights(rng *rand.Rand, k int, zeros bool) []float64 {
	w := make([]float64, k)
	for mu := range w {
		if !zeros || rng.IntN(2) == 0 {
			w[mu] = 0.1 + rng.ExpFloat64()
		}
	}
	w[rng.IntN(k)] += 0.5
	floats.Scale(1/floats.Sum(w), w)
	return w
}

// computeVelocity is the textbook form of each equation, in the weights themselves.
func (p plain) computeVelocity(d mhn.Dynamics, w []float64) []float64 {
	if d != mhn.Replicator {
		return floats.SubTo(make([]float64, len(w)), p.weights(p.state(w)), w)
	}
	g := p.logits(p.state(w))
	for mu, weight := range w {
		if weight > 0 {
			g[mu] = (g[mu] - math.Log(weight)) / p.beta
		}
	}
	floats.AddConst(-floats.Dot(w, g), g)
	return floats.MulTo(g, g, w)
}

func TestEvolutionMatchesFixedSteps(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 8)
		dynamics, w := allDynamics[rng.IntN(3)], drawWeights(rng, len(p.a), rng.IntN(2) == 0)
		end, steps := 3.0, 3
		if dynamics != mhn.DualMap {
			fastest := 1 + p.beta*mat.Norm(p.patterns, 2)*mat.Norm(p.patterns, 2)/float64(len(w))
			if end, steps = 3/fastest, 400; dynamics == mhn.Replicator {
				end *= p.beta
			}
		}
		actual := check.Must(mhn.Evolution{Network: n, Beta: p.beta, Dynamics: dynamics, Start: w, Times: []float64{0, end}}.Solve(context.Background()))
		check.Close(t, "start", floats.Distance(actual.W.RawRowView(0), w, 1), 0, 1e-14)
		ahead := func(h float64, v []float64) []float64 {
			return p.computeVelocity(dynamics, floats.AddScaledTo(slices.Clone(w), w, h, v))
		}
		for h := end / float64(steps); steps > 0; steps-- {
			a := p.computeVelocity(dynamics, w)
			if dynamics == mhn.DualMap {
				floats.Add(w, a)
				continue
			}
			b := ahead(h/2, a)
			c := ahead(h/2, b)
			d := ahead(h, c)
			for mu := range w {
				w[mu] += h / 6 * (a[mu] + 2*b[mu] + 2*c[mu] + d[mu])
			}
		}
		check.Close(t, dynamics.String(), floats.Distance(actual.W.RawRowView(1), w, math.Inf(1)), 0, 1e-9)
	})
}

func TestEvolutionClimbsToAFixedPoint(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 20)
		beta := []float64{0, 1e-300, p.beta, p.beta, 1e6, 1e12, 1e300}[rng.IntN(7)]
		dynamics, start := allDynamics[rng.IntN(3)], drawWeights(rng, len(p.a), rng.IntN(2) == 0)
		times := []float64{0, 1, 2, 10, 1e3, 1e13, math.Inf(1)}
		actual := check.Must(mhn.Evolution{Network: n, Beta: beta, Dynamics: dynamics, Start: start, Times: times}.Solve(context.Background()))
		for i := range times {
			check.Close(t, "sum", floats.Sum(actual.W.RawRowView(i)), 1, 1e-14)
			if i > 0 && beta > 1e-100 && !(actual.Dual[i] >= actual.Dual[i-1]-1e-9*(1+math.Abs(actual.Dual[i]))) {
				t.Fatalf("%v at β = %v: Φ is %v", dynamics, beta, actual.Dual)
			}
		}
		end := actual.W.RawRowView(len(times) - 1)
		if dynamics == mhn.Replicator && slices.Contains(start, 0) {
			for mu, weight := range start {
				if weight == 0 && end[mu] != 0 {
					t.Fatalf("the replicator left its face: %v", end)
				}
			}
			return
		}
		image := check.Must(n.Weights(check.Must(n.State(end)), beta))
		check.Close(t, "residual", floats.Distance(image, end, math.Inf(1)), 0, 1e-10)
	})
}

func TestReplicatorAtLargeBeta(t *testing.T) {
	// Without entropy, the difference m of two weights at ±1 obeys dm/dt = m(1 − m²).
	pair := newNetwork(t, mat.NewDense(2, 1, []float64{1, -1}), mhn.Euclidean)
	times := []float64{0.5, 2, 5, 20}
	for _, beta := range []float64{1e12, 1e300} {
		actual := check.Must(mhn.Evolution{Network: pair, Beta: beta, Dynamics: mhn.Replicator, Start: []float64{0.55, 0.45}, Times: times}.Solve(t.Context()))
		for i, time := range times {
			check.Close(t, "m", actual.W.At(i, 0)-actual.W.At(i, 1), 1/math.Sqrt(1+99*math.Exp(-2*time)), 1e-10)
		}
	}
	// Under Dot the longer pattern wins, from however small a weight.
	line := newNetwork(t, mat.NewDense(2, 1, []float64{1, 2}), mhn.Dot)
	actual := check.Must(mhn.Evolution{Network: line, Beta: 1e12, Dynamics: mhn.Replicator, Start: []float64{1, 5e-324}, Times: []float64{730, 760}}.Solve(t.Context()))
	check.Close(t, "before the invasion", actual.W.At(0, 1), 0, 1e-6)
	check.Close(t, "after it", actual.W.At(1, 1), 1, 1e-6)
}

func TestAGramMatrixGivesTheSameTrajectoriesAndPotential(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	data, start := drawGaussian(rng, 9, 4), drawWeights(rng, 9, true)
	for _, s := range []mhn.Similarity{mhn.Euclidean, mhn.Dot} {
		var results [2][]float64
		for i, n := range []*mhn.Network{newNetwork(t, data, s), check.Must(mhn.FromGram(computeGram(data), s))} {
			for _, dynamics := range allDynamics {
				path := check.Must(mhn.Evolution{Network: n, Beta: 0.8, Dynamics: dynamics, Start: start, Times: []float64{2}}.Solve(t.Context()))
				results[i] = slices.Concat(results[i], path.W.RawRowView(0), path.Dual)
			}
			landau := check.Must(check.Must(mhn.EffectivePotential{Network: n}.Solve(t.Context())).Landau(0.8))
			results[i] = append(results[i], landau[:]...)
		}
		check.Close(t, s.String(), floats.Distance(results[0], results[1], math.Inf(1)), 0, 1e-9)
	}
}

// A larger set spans several blocks of the kernels.
func TestALoneStateAmongManyPatterns(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	data := drawGaussian(rng, 150, 5)
	data.SetCol(1, slices.Repeat([]float64{7}, 150))
	for _, s := range similarities {
		n, p, w := newNetwork(t, data, s), newPlain(data, s, 0.8), drawWeights(rng, 150, false)
		actual := check.Must(mhn.Evolution{Network: n, Beta: p.beta, Start: w, Times: []float64{3}}.Solve(t.Context()))
		for range 3 {
			w = p.weights(p.state(w))
		}
		check.Close(t, "weights", floats.Distance(actual.W.RawRowView(0), w, 1), 0, 1e-13)
		check.Close(t, "Φ", actual.Dual[0], check.Must(n.Dual(w, p.beta)), 1e-13)
		gains := check.Must(mhn.Stability{Network: n, Beta: p.beta, W: w, Modes: 4}.Solve(t.Context())).Gains
		check.Close(t, "gains", floats.Distance(gains, p.gains(w)[:4], 1), 0, 1e-10)
	}
}

func TestEvolutionFails(t *testing.T) {
	pair := newNetwork(t, mat.NewDense(2, 1, []float64{1, -1}), mhn.Euclidean)
	good := mhn.Evolution{Network: pair, Beta: 1, Start: []float64{1, 0}, Times: []float64{math.Inf(1)}}
	for i, spoil := range []func(*mhn.Evolution){
		func(e *mhn.Evolution) { *e = mhn.Evolution{} },
		func(e *mhn.Evolution) { e.Beta = math.NaN() },
		func(e *mhn.Evolution) { e.Dynamics = 3 },
		func(e *mhn.Evolution) { e.Start = []float64{1, 1} },
		func(e *mhn.Evolution) { e.Times = nil },
		func(e *mhn.Evolution) { e.Times = []float64{2, 1} },
		func(e *mhn.Evolution) { e.Times = []float64{math.NaN()} },
		func(e *mhn.Evolution) { e.Times = []float64{0.5} },
	} {
		e := good
		spoil(&e)
		if _, err := e.Solve(t.Context()); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("case %d gives %v", i, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	interrupted := good
	interrupted.Times, interrupted.Progress = []float64{1, 1e9}, func(int, int) { cancel() }
	if _, err := interrupted.Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("cancellation gives %v", err)
	}
	if !testing.Short() {
		if _, err := good.Solve(t.Context()); !errors.Is(err, assocmem.ErrNotConverged) {
			t.Errorf("the approach to a pitchfork gives %v", err)
		}
	}
}

func BenchmarkEvolution(b *testing.B) {
	n, start := newNetwork(b, generateClusters(1000, 32), mhn.Euclidean), drawWeights(rand.New(rand.NewPCG(1, 1)), 1000, false)
	for _, dynamics := range allDynamics {
		b.Run(dynamics.String(), func(b *testing.B) {
			for b.Loop() {
				check.Must(mhn.Evolution{Network: n, Beta: 0.2, Dynamics: dynamics, Start: start, Times: []float64{1, 10, 100}}.Solve(b.Context()))
			}
		})
	}
}

func TestEvolutionStartsFromTheUniformStateByDefault(t *testing.T) {
	n := check.Must(mhn.FromRows([][]float64{{0}, {1}, {5}}, mhn.Euclidean))
	actual := check.Must(mhn.Evolution{Network: n, Beta: 1, Times: []float64{0}}.Solve(t.Context()))
	check.Close(t, "entropy", actual.Entropy[0], math.Log(3), 1e-15)
}
