package mhn_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/dataset"
	"github.com/assocmem/assocmem/mhn"
)

// drawClusters returns points of unit noise around 5 centres with the given standard deviation.
func drawClusters(rng *rand.Rand, count, dimension int, spread float64) *mat.Dense {
	centres, points := drawGaussian(rng, 5, dimension), drawGaussian(rng, count, dimension)
	for i := range count {
		floats.AddScaled(points.RawRowView(i), spread, centres.RawRowView(rng.IntN(5)))
	}
	return points
}

// iterateUntil applies the plain map until done accepts a state and the length of its step, in units of 1/√β.
func (p plain) iterateUntil(x []float64, done func(x []float64, step float64) bool) []float64 {
	for range 100000 {
		next := p.state(p.weights(x))
		if done(next, floats.Distance(next, x, 2)*math.Sqrt(p.beta)) {
			return next
		}
		x = next
	}
	panic("plain iteration does not converge")
}

// findEnd returns the index of the point that plain iteration approaches from x, or −1.
func (p plain) findEnd(x []float64, points []mhn.FixedPoint) (end int) {
	p.iterateUntil(x, func(x []float64, step float64) bool {
		end = slices.IndexFunc(points, func(point mhn.FixedPoint) bool { return floats.Distance(point.X, x, 2)*math.Sqrt(p.beta) < 1e-3 })
		return end >= 0 || step < 1e-12
	})
	return end
}

// checkSampledEnds compares the ends of some starts with plain iteration. The network's patterns are
// those of p plus offset.
func checkSampledEnds(t *testing.T, l mhn.Landscape, p plain, offset float64, sampleSize int) {
	t.Helper()
	for i := 0; i < len(l.Ends); i += len(l.Ends) / sampleSize {
		point, ratio, previous := l.Points[l.Ends[i]], 0.0, 1.0
		x := p.iterateUntil(p.patterns.RawRowView(i), func(_ []float64, step float64) bool {
			if step > 1e-11 {
				ratio, previous = min(step/previous, 0.999), step
			}
			return step < 2e-13
		})
		w, referenceError := p.weights(x), 1e-12/(1-ratio)
		if difference := floats.Distance(point.W, w, math.Inf(1)); !(difference <= point.Error+referenceError) || point.Error > 2e-10 || !point.Stable {
			t.Fatalf("start %d: W has error %.2g, with Error %.2g and Stable %v", i, difference, point.Error, point.Stable)
		}
		check.Close(t, "energy", point.Energy, floats.Dot(x, x)/2-floats.LogSumExp(p.logits(x))/p.beta, 1e-9)
		if point.X == nil {
			continue
		}
		floats.AddConst(offset, x)
		if difference := floats.Distance(point.X, x, 2) * math.Sqrt(p.beta); !(difference <= 1e-10+referenceError+1e-15*offset*math.Sqrt(p.beta*float64(len(x)))) {
			t.Fatalf("start %d: X has error %.2g/√β", i, difference)
		}
	}
}

func TestLargeQuenchMatchesPlainIteration(t *testing.T) {
	variants := []string{"plain", "dot", "biases", "duplicates", "offset", "outliers", "gram", "constant columns"}
	for _, size := range []struct {
		count, dimension int
		beta             float64
	}{{600, 1, 8}, {600, 2, 4}, {400, 3, 2}, {400, 8, 1.2}, {320, 50, 0.12}, {300, 500, 0.008}} {
		for seed, variant := range variants {
			if testing.Short() && (seed+size.dimension)%4 != 0 {
				continue
			}
			t.Run(fmt.Sprintf("N=%d/%s", size.dimension, variant), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(uint64(seed), uint64(size.dimension)))
				data, similarity, offset := drawClusters(rng, size.count, size.dimension, 2), mhn.Euclidean, 0.0
				data.Apply(func(i, j int, x float64) float64 {
					switch {
					case variant == "duplicates":
						x = data.At(i%(size.count/3), j)
					case variant == "outliers" && i%100 == 1:
						x *= math.Pow(10, float64(1+i/100))
					case variant == "constant columns" && j%3 == 1:
						x = 5
					}
					return math.Round(x*(1<<20)) / (1 << 20) // so that adding the offset is exact
				}, data)
				switch variant {
				case "dot":
					similarity = mhn.Dot
				case "offset":
					offset = 1 << 27
				}
				var shifted mat.Dense
				shifted.Apply(func(_, _ int, x float64) float64 { return x + offset }, data)
				n, p := newNetwork(t, &shifted, similarity), newPlain(data, similarity, size.beta)
				switch variant {
				case "biases":
					bias := drawGaussian(rng, 2, size.count)
					bias.Scale(0.3, bias)
					floats.AddScaled(p.a, 1/size.beta, bias.RawRowView(0))
					floats.Scale(1/size.beta, bias.RawRowView(0))
					p.b, n = bias.RawRowView(1), check.Must(n.WithBias(bias.RawRowView(0), bias.RawRowView(1)))
				case "gram":
					var gram mat.SymDense
					gram.SymOuterK(1, data)
					n = check.Must(mhn.FromGram(&gram, similarity))
				}
				l := runQuench(t, n, size.beta)[0]
				checkSampledEnds(t, l, p, offset, 5)

				omitted := check.Must(mhn.Quench{Network: n, Betas: []float64{size.beta}, OmitWeights: true, Workers: 3}.Solve(t.Context()))
				for i := range l.Points {
					l.Points[i].W = nil
				}
				if !reflect.DeepEqual(omitted.Landscapes[0], l) {
					t.Error("OmitWeights and Workers change more than W")
				}
			})
		}
	}
}

// The sizes put the sets of up to three dimensions on the grid.
func TestStartsBesideBoundariesEndWherePlainIterationDoes(t *testing.T) {
	const gap, pairCount, otherCount = 1e-4, 4, 3000
	for _, c := range []struct {
		count, dimension int
		spread, beta     float64
	}{{800, 1, 6, 6}, {1000, 2, 3, 3}, {6000, 3, 1.6, 1.5}, {600, 8, 1.5, 1}, {400, 40, 1, 0.2}} {
		if testing.Short() && c.count > 600 {
			continue
		}
		t.Run(fmt.Sprint("N=", c.dimension), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(3, uint64(c.dimension)))
			data := drawClusters(rng, c.count, c.dimension, c.spread)
			n, p := newNetwork(t, data, mhn.Euclidean), newPlain(data, mhn.Euclidean, c.beta)
			known := runQuench(t, n, c.beta)[0]
			if len(known.Points) < 2 {
				t.Fatal("the set has no boundary")
			}
			queries, expected := drawGaussian(rng, otherCount, c.dimension), map[int][]float64{}
			queries.Apply(func(i, j int, x float64) float64 { return data.At(i%c.count, j) + x/2 }, queries)
			for len(expected) < 2*pairCount {
				i, j := rng.IntN(c.count), rng.IntN(c.count)
				if known.Ends[i] == known.Ends[j] {
					continue
				}
				// The bisection may use the library, since plain iteration judges its result.
				inside, outside := data.RawRowView(i), data.RawRowView(j)
				for floats.Distance(inside, outside, 2)*math.Sqrt(c.beta) > gap {
					middle := floats.AddTo(make([]float64, c.dimension), inside, outside)
					floats.Scale(0.5, middle)
					l := check.Must(mhn.Retrieval{Network: n, Beta: c.beta, Queries: mat.NewDense(1, c.dimension, middle), Known: known.Points, OmitWeights: true}.Solve(t.Context()))
					if l.Ends[0] == known.Ends[i] {
						inside = middle
					} else {
						outside = middle
					}
				}
				// Each start moves away from the other, so that neither is closer than gap/4 to the boundary.
				difference := floats.SubTo(make([]float64, c.dimension), inside, outside)
				for _, start := range [][]float64{floats.AddScaledTo(make([]float64, c.dimension), inside, 0.5, difference), floats.AddScaledTo(make([]float64, c.dimension), outside, -0.5, difference)} {
					index := rng.IntN(otherCount)
					queries.SetRow(index, start)
					expected[index] = start
				}
			}
			for range 20 {
				index := rng.IntN(otherCount)
				expected[index] = queries.RawRowView(index)
			}
			problem := mhn.Retrieval{Network: n, Beta: c.beta, Queries: queries, OmitWeights: true, Workers: 1}
			l := check.Must(problem.Solve(t.Context()))
			for index, start := range expected {
				if end := p.findEnd(start, l.Points); end != l.Ends[index] {
					t.Errorf("start %d ends at point %d, but plain iteration at %d", index, l.Ends[index], end)
				}
			}
			if problem.Workers = 4; !reflect.DeepEqual(l, check.Must(problem.Solve(t.Context()))) {
				t.Error("the result depends on Workers")
			}
		})
	}
}

func TestLargeSetsMatchTheReference(t *testing.T) {
	cellsPath := check.DataFile(t, "cells_pca.npy")
	for rows := range slices.Chunk(check.Table(t, "mhn_large.csv"), 150) {
		name, beta := rows[0].Text("set"), rows[0].Float("beta")
		t.Run(fmt.Sprint(name, "/", beta), func(t *testing.T) {
			var data *mat.Dense
			if dimension, ok := strings.CutPrefix(name, "cells"); ok {
				data = check.Must(dataset.LoadCells(cellsPath, check.Must(strconv.Atoi(dimension))))
			} else {
				data = check.Must(dataset.LoadFashion(49))
			}
			queries := mat.NewDense(len(rows), data.RawMatrix().Cols, nil)
			for i, row := range rows {
				queries.SetRow(i, data.RawRowView(row.Int("start")))
			}
			l := check.Must(mhn.Retrieval{Network: newNetwork(t, data, mhn.Euclidean), Beta: beta, Queries: queries, OmitWeights: true}.Solve(t.Context()))
			for i, row := range rows {
				check.Close(t, "entropy from start "+row.Text("start"), l.Points[l.Ends[i]].Entropy-row.Float("entropy"), 0, 1e-5)
			}
		})
	}
}

func TestWeightsThatCannotFitAreRefusedEarly(t *testing.T) {
	const count = 60000 // The weights of as many fixed points take 27 GiB.
	n, startCount := newNetwork(t, drawGaussian(rand.New(rand.NewPCG(4, 0)), count, 4), mhn.Euclidean), 0
	_, err := mhn.Quench{Network: n, Betas: []float64{1e5}, Progress: func(done, _ int) { startCount = done }}.Solve(t.Context())
	if !errors.Is(err, assocmem.ErrTooLarge) || !strings.Contains(err.Error(), "OmitWeights") || startCount > count/10 {
		t.Errorf("error %v after %d starts, expected an early ErrTooLarge that names OmitWeights", err, startCount)
	}
	if testing.Short() {
		return
	}
	if l := runQuench(t, n, 1e-3)[0]; len(l.Points) != 1 || len(l.Points[0].W) != count {
		t.Errorf("%d fixed points at a small β, expected one with its weights", len(l.Points))
	}
	l := check.Must(mhn.Quench{Network: n, Betas: []float64{1e5}, OmitWeights: true}.Solve(t.Context())).Landscapes[0]
	if len(l.Points) < count*0.99 {
		t.Errorf("%d fixed points, expected almost %d", len(l.Points), count)
	}
}

func TestKnownPointsKeepTheirIndices(t *testing.T) {
	for _, c := range []struct {
		count, dimension int
		beta, offset     float64
	}{{40, 2, 5, 0}, {500, 3, 4, 0}, {500, 3, 4, 1e9}, {320, 30, 0.4, 0}, {30, 100, 0.06, 0}, {40, 2, 1e14, 0}, {40, 2, 0, 0}} {
		for _, omitWeights := range []bool{false, true} {
			t.Run(fmt.Sprint(c, omitWeights), func(t *testing.T) {
				data := drawClusters(rand.New(rand.NewPCG(5, 0)), c.count, c.dimension, 2)
				data.Apply(func(_, _ int, x float64) float64 { return x + c.offset }, data)
				n := newNetwork(t, data, mhn.Euclidean)
				expected := check.Must(mhn.Quench{Network: n, Betas: []float64{c.beta}, OmitWeights: omitWeights}.Solve(t.Context())).Landscapes[0]
				known := slices.Clone(expected.Points[len(expected.Points)/3:])
				slices.Reverse(known)
				problem := mhn.Retrieval{Network: n, Beta: c.beta, Queries: data, Known: check.JSON(t, known)}
				l := check.Must(problem.Solve(t.Context()))
				if len(l.Points) != len(expected.Points) {
					t.Fatalf("%d points, expected %d", len(l.Points), len(expected.Points))
				}
				for i, end := range expected.Ends {
					if index := len(expected.Points) - 1 - end; index < len(known) != (l.Ends[i] < len(known)) || index < len(known) && l.Ends[i] != index {
						t.Fatalf("start %d ends at point %d, expected index %d among %d known points", i, l.Ends[i], index, len(known))
					}
					check.Close(t, "sum of W", floats.Sum(l.Points[l.Ends[i]].W), 1, 1e-12)
				}
				check.Close(t, "mean entropy", l.MeanEntropy, expected.MeanEntropy, 1e-8)
				if c.beta > 0 && c.beta < 10 {
					problem.Beta /= 2
					if _, err := problem.Solve(t.Context()); !errors.Is(err, assocmem.ErrInput) {
						t.Errorf("Known from another β gives %v, expected ErrInput", err)
					}
				}
			})
		}
	}
}

func TestScalesMatchAnExhaustiveSearch(t *testing.T) {
	for _, dimension := range []int{1, 2, 3, 8, 20, 100} {
		for _, offset := range []float64{0, 1e8} {
			data := drawClusters(rand.New(rand.NewPCG(6, 0)), 500, dimension, 3)
			data.Apply(func(i, _ int, x float64) float64 { return x*(1+offset/1e5*float64(i/499)) + offset }, data)
			data.SetRow(1, data.RawRowView(0))
			mean := 0.0
			for i := range 500 {
				nearest := math.Inf(1)
				for j := range 500 {
					if j != i {
						nearest = min(nearest, floats.Distance(data.RawRowView(i), data.RawRowView(j), 2))
					}
				}
				mean += nearest / 500
			}
			scales := check.Must(newNetwork(t, data, mhn.Euclidean).ScalesContext(t.Context()))
			check.Relative(t, fmt.Sprintf("N = %d, offset %v: Neighbor", dimension, offset), scales.Neighbor, 1/(mean*mean), 1e-10)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := newNetwork(t, drawGaussian(rand.New(rand.NewPCG(6, 1)), 500, 3), mhn.Euclidean).ScalesContext(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gives %v", err)
	}
}
