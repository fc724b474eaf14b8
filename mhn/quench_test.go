package mhn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

func TestQuenchMatchesTheReference(t *testing.T) {
	forEachNetwork(t, "mhn_quench.csv", func(t *testing.T, n *mhn.Network, rows []check.Row) {
		var betas []float64
		for _, row := range rows {
			betas = append(betas, row.Float("beta"))
		}
		for i, l := range runQuench(t, n, betas...) {
			if expected := rows[i].Int("fixed_points"); len(l.Points) != expected {
				t.Errorf("β = %v: %d fixed points, expected %d", l.Beta, len(l.Points), expected)
			}
			check.Close(t, fmt.Sprint("mean entropy at β = ", l.Beta), l.MeanEntropy, rows[i].Float("mean_entropy"), 1e-8)
			for _, p := range l.Points {
				if !p.Stable || p.Error > 1e-9 {
					t.Fatalf("β = %v: stable %v, error %v", l.Beta, p.Stable, p.Error)
				}
			}
		}
	})
}

// plain is the textbook iteration, which shares no code with the package.
type plain struct {
	patterns *mat.Dense
	a, b     []float64
	beta     float64
}

func newPlain(patterns *mat.Dense, s mhn.Similarity, beta float64) plain {
	k, _ := patterns.Dims()
	p := plain{patterns, make([]float64, k), make([]float64, k), beta}
	if s == mhn.Euclidean {
		for mu := range k {
			p.a[mu] = -floats.Dot(patterns.RawRowView(mu), patterns.RawRowView(mu)) / 2
		}
	}
	return p
}

func (p plain) logits(x []float64) []float64 {
	z := make([]float64, len(p.a))
	for mu := range z {
		z[mu] = p.beta*(floats.Dot(p.patterns.RawRowView(mu), x)+p.a[mu]) + p.b[mu]
	}
	return z
}

func (p plain) weights(x []float64) []float64 {
	w := p.logits(x)
	floats.AddConst(-floats.Max(w), w)
	for mu, z := range w {
		w[mu] = math.Exp(z)
	}
	floats.Scale(1/floats.Sum(w), w)
	return w
}

func (p plain) state(w []float64) []float64 {
	x := make([]float64, p.patterns.RawMatrix().Cols)
	for mu, weight := range w {
		floats.AddScaled(x, weight, p.patterns.RawRowView(mu))
	}
	return x
}

// iterateToEnd returns the weights at which the iteration from x stops, or nil if that takes too long.
func (p plain) iterateToEnd(x []float64) []float64 {
	w := p.weights(x)
	for range 20000 {
		next := p.weights(p.state(w))
		if floats.Distance(next, w, math.Inf(1)) < 1e-13 {
			return next
		}
		w = next
	}
	return nil
}

// gains returns the eigenvalues of βC, the largest first.
func (p plain) gains(w []float64) []float64 {
	x := p.state(w)
	c := mat.NewSymDense(len(x), nil)
	for mu, weight := range w {
		d := floats.SubTo(make([]float64, len(x)), p.patterns.RawRowView(mu), x)
		c.SymRankOne(c, p.beta*weight, mat.NewVecDense(len(d), d))
	}
	var eigen mat.EigenSym
	eigen.Factorize(c, false)
	gains := eigen.Values(nil)
	slices.Reverse(gains)
	return gains
}

// drawNetwork draws clustered patterns, some of them repeated, with any kind of bias.
func drawNetwork(t *rapid.T, maxCount int) (*mhn.Network, plain, *rand.Rand) {
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	k, dimension := 1+rng.IntN(maxCount), []int{1, 2, 3, 8, 30}[rng.IntN(5)]
	centres, spread := drawGaussian(rng, 1+rng.IntN(6), dimension), math.Pow(10, 0.5-2*rng.Float64())
	patterns := drawGaussian(rng, k, dimension)
	for mu := range k {
		row := patterns.RawRowView(mu)
		floats.AddScaledTo(row, centres.RawRowView(rng.IntN(centres.RawMatrix().Rows)), spread, row)
		if rng.IntN(20) == 0 {
			copy(row, patterns.RawRowView(rng.IntN(mu+1)))
		}
	}
	s := mhn.Similarity(rng.IntN(3) / 2)
	n, p := newNetwork(t, patterns, s), newPlain(patterns, s, math.Pow(10, 2.5*rng.Float64()-1)/spread/math.Sqrt(float64(dimension)))
	if rng.IntN(3) == 0 {
		bias := drawGaussian(rng, 2, k)
		floats.Scale(0.1*spread, bias.RawRowView(0))
		floats.Add(p.a, bias.RawRowView(0))
		p.b = bias.RawRowView(1)
		var err error
		if n, err = n.WithBias(bias.RawRowView(0), p.b); err != nil {
			t.Fatal(err)
		}
	}
	return n, p, rng
}

func checkEnds(t *rapid.T, l mhn.Landscape, p plain, starts *mat.Dense) {
	entropy := 0.0
	for i, end := range l.Ends {
		point := l.Points[end]
		entropy += stat.Entropy(point.W) / float64(len(l.Ends))
		expected := p.iterateToEnd(starts.RawRowView(i))
		if expected == nil {
			continue
		}
		gain := p.gains(expected)[0]
		if difference := floats.Distance(point.W, expected, math.Inf(1)); difference > point.Error+1e-12/math.Abs(1-gain) {
			t.Fatalf("start %d ends %g from where plain iteration does; error bound %g, gain %v", i, difference, point.Error, gain)
		}
		if point.Stable != (gain < 1) || point.GainBound < gain-1e-9 {
			t.Fatalf("start %d: stable %v with gain bound %v, but the gain is %v", i, point.Stable, point.GainBound, gain)
		}
		x := p.state(expected)
		check.Close(t, "energy", point.Energy, floats.Dot(x, x)/2-floats.LogSumExp(p.logits(x))/p.beta, 1e-9)
	}
	check.Close(t, "mean entropy", l.MeanEntropy, entropy, 1e-12)
	for i, point := range l.Points {
		for _, other := range l.Points[:i] {
			if floats.Distance(point.W, other.W, math.Inf(1)) < 1e-6 {
				t.Fatalf("point %d is listed twice", i)
			}
		}
	}
}

func TestQuenchEndsWherePlainIterationDoes(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, _ := drawNetwork(t, 100)
		checkEnds(t, runQuench(t, n, p.beta)[0], p, p.patterns)
	})
}

func TestRetrievalEndsWherePlainIterationDoes(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 100)
		_, dimension := n.Dims()
		queries := drawGaussian(rng, 1+rng.IntN(20), dimension)
		queries.Scale([]float64{0.1, 1, 10, 1e30}[rng.IntN(4)], queries)
		l, err := mhn.Retrieval{Network: n, Beta: p.beta, Queries: queries}.Solve(context.Background())
		if err != nil {
			t.Fatal(err)
		}
		checkEnds(t, l, p, queries)
	})
}

// The pair at ±1 has the fixed points x = tanh βx, and a pitchfork at β = 1.
func TestQuenchThroughCriticalSlowing(t *testing.T) {
	n := newNetwork(t, mat.NewDense(2, 1, []float64{1, -1}), mhn.Euclidean)
	for _, excess := range []float64{-1e-3, -1e-6, -1e-9, -1e-13, 0, 1e-8, 1e-6, 1e-3} {
		l := runQuench(t, n, 1+excess)[0]
		// The series of atanh(x)/x = β, to second order in x².
		points, x := 1, 0.0
		if excess > 0 {
			points, x = 2, math.Sqrt(3*excess-27./5*excess*excess+1377./175*excess*excess*excess)
		}
		p := l.Points[0]
		if len(l.Points) != points || math.Abs(p.W[0]-(1+x)/2) > p.Error+math.Pow(math.Abs(excess), 3.5)*10 || p.Error > 1e-3 || !p.Stable {
			t.Errorf("β = 1%+g: %d points, the first %+v; expected %d, with W[0] = %v", excess, len(l.Points), p, points, (1+x)/2)
		}
	}
}

// Three orthonormal patterns are the Potts model, whose ordered states are born in a fold.
func TestQuenchPassesTheGhostOfAFold(t *testing.T) {
	const fold = 2.7456435767327244
	n := newNetwork(t, mat.NewDiagDense(3, []float64{1, 1, 1}), mhn.Dot)
	for _, distance := range []float64{1e-4, 1e-7, 1e-10, 1e-12} {
		l := runQuench(t, n, fold*(1-distance), fold*(1+distance))
		if len(l[0].Points) != 1 || len(l[1].Points) != 3 {
			t.Errorf("%g from the fold: %d points below and %d above, expected 1 and 3", distance, len(l[0].Points), len(l[1].Points))
		}
		check.Close(t, "entropy below the fold", l[0].MeanEntropy, math.Log(3), 1e-12)
	}
}

func TestQuenchReportsASaddle(t *testing.T) {
	for _, scale := range []float64{1, 0.3, 7.1} {
		n := newNetwork(t, mat.NewDense(3, 1, []float64{-scale, 0, scale}), mhn.Dot)
		for _, beta := range []float64{3, 1.51, 1e4} {
			l := runQuench(t, n, beta/(scale*scale))[0]
			if len(l.Points) != 3 || !l.Points[0].Stable || l.Points[1].Stable || l.Points[1].Error > 1e-9 {
				t.Fatalf("scale %v, β = %v: actual %+v, expected a saddle between two attractors", scale, beta, l.Points)
			}
			check.Close(t, "the saddle's entropy", l.Points[1].Entropy, math.Log(3), 1e-12)
		}
	}
}

func TestQuenchOfDegenerateInput(t *testing.T) {
	for _, s := range []mhn.Similarity{mhn.Euclidean, mhn.Dot} {
		for name, c := range map[string]struct {
			patterns *mat.Dense
			points   int     // at a huge β
			entropy  float64 // there
		}{
			"one pattern":        {mat.NewDense(1, 2, []float64{3, 4}), 1, 0},
			"identical patterns": {mat.NewDense(3, 1, []float64{0.1, 0.1, 0.1}), 1, math.Log(3)},
			"a repeated pattern": {mat.NewDense(4, 2, []float64{0.1, 0.7, 0.7, 0.1, 0.1, 0.7, -1, -1}), 3, math.Log(2) / 2},
			"huge entries":       {mat.NewDense(2, 1, []float64{1e60, -1e60}), 2, 0},
		} {
			k, _ := c.patterns.Dims()
			for _, l := range runQuench(t, newNetwork(t, c.patterns, s), 0, 1e-300, 1e12, math.MaxFloat64) {
				points, entropy := c.points, c.entropy
				if l.Beta < 1 {
					points, entropy = 1, math.Log(float64(k))
				}
				if p := l.Points[0]; len(l.Points) != points || !p.Stable || !(p.Error < 1e-10) || math.IsNaN(p.Energy) {
					t.Errorf("%s, %v, β = %v: actual %+v, expected %d points", name, s, l.Beta, l.Points, points)
				}
				check.Close(t, name+": entropy", l.MeanEntropy, entropy, 1e-12)
			}
		}
	}
}

// Two patterns 2d apart split at β = 1/d², however far away the others are.
func TestQuenchResolvesATightPairInAWideSet(t *testing.T) {
	const d = 0x1p-24
	patterns := drawGaussian(rand.New(rand.NewPCG(1, 2)), 50, 2)
	patterns.SetRow(0, []float64{100 - d, 3})
	patterns.SetRow(1, []float64{100 + d, 3})
	l := runQuench(t, newNetwork(t, patterns, mhn.Euclidean), 0.99/(d*d), 2/(d*d))
	if len(l[0].Points) != 49 || len(l[1].Points) != 50 {
		t.Fatalf("%d and %d points, expected 49 and 50", len(l[0].Points), len(l[1].Points))
	}
	x := 2*l[1].Points[0].W[0] - 1
	check.Close(t, "x", x, math.Tanh(2*x), 1e-10)
}

func TestQuenchIsTheSameForAnyWorkers(t *testing.T) {
	for _, dimension := range []int{4, 60} {
		q := mhn.Quench{Network: newNetwork(t, drawGaussian(rand.New(rand.NewPCG(3, 4)), 150, dimension), mhn.Euclidean), Betas: []float64{0.15, 0.5, 6}, Workers: 1}
		one, err := q.Solve(t.Context())
		last := 0
		q.Workers, q.Progress = 4, func(done, _ int) { last = done }
		many, err2 := q.Solve(t.Context())
		if err != nil || err2 != nil || !reflect.DeepEqual(one, many) || last != 450 {
			t.Errorf("N = %d: results differ, or progress ended at %d; errors %v, %v", dimension, last, err, err2)
		}
	}
}

func TestQuenchFails(t *testing.T) {
	n := newNetwork(t, drawGaussian(rand.New(rand.NewPCG(5, 6)), 3000, 2), mhn.Euclidean)
	for name, c := range map[string]struct {
		quench   mhn.Quench
		expected error
	}{
		"no network":   {mhn.Quench{Betas: []float64{1}}, assocmem.ErrInput},
		"zero network": {mhn.Quench{Network: &mhn.Network{}, Betas: []float64{1}}, assocmem.ErrInput},
		"no β":         {mhn.Quench{Network: n}, assocmem.ErrInput},
		"negative β":   {mhn.Quench{Network: n, Betas: []float64{1, -1}}, assocmem.ErrInput},
		"NaN":          {mhn.Quench{Network: n, Betas: []float64{math.NaN()}}, assocmem.ErrInput},
		"infinite β":   {mhn.Quench{Network: n, Betas: []float64{math.Inf(1)}}, assocmem.ErrInput},
		"workers":      {mhn.Quench{Network: n, Betas: []float64{1}, Workers: -1}, assocmem.ErrInput},
	} {
		if _, err := c.quench.Solve(t.Context()); !errors.Is(err, c.expected) {
			t.Errorf("%s: actual %v, expected %v", name, err, c.expected)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := mhn.Quench{Network: n, Betas: []float64{0.1}, Progress: func(int, int) { cancel() }}.Solve(ctx)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("actual %v, expected cancellation", err)
	}
}
