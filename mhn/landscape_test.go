package mhn_test

import (
	"context"
	"errors"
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

var left, right = []float64{1, 0}, []float64{0, 1}

func TestBarrierMatchesTheReference(t *testing.T) {
	for _, row := range check.Table(t, "mhn_critical.csv") {
		if row.Text("quantity") == "barrier_at_2beta_c" {
			n := newNetwork(t, loadDataset(t, "pair").Data, similarities[row.Text("bias")])
			pass := check.Must(mhn.Barrier{Network: n, Beta: 8. / 9, From: left, To: right}.Solve(t.Context()))
			check.Relative(t, "barrier", pass.Height, row.Float("value"), 1e-10)
		}
	}
}

func TestBarrierGrowsFromAFoldAsThePowerThreeHalves(t *testing.T) {
	n := newNetwork(t, loadDataset(t, "gauss").Data, mhn.Euclidean)
	tree := solveCascade(t, n)
	own := tree.Branches[tree.Own[0]]
	var heights []float64
	for _, excess := range []float64{1e-6, 1e-4} {
		beta := own.Born.Beta * (1 + excess)
		attractors := check.Must(tree.At(t.Context(), beta))
		weights := func(branch int) []float64 {
			return attractors[slices.IndexFunc(attractors, func(a mhn.Attractor) bool { return a.Branch == branch })].W
		}
		pass := check.Must(mhn.Barrier{Network: n, Beta: beta, From: weights(tree.Own[0]), To: weights(own.Parent)}.Solve(t.Context()))
		check.Close(t, "distance from the parent", floats.Distance(pass.Beyond.W, weights(own.Parent), 1), 0, 1e-8)
		heights = append(heights, pass.Height)
	}
	check.Relative(t, "ratio of the barriers", heights[1]/heights[0], 1000, 2e-3)
}

// As β grows, a pass becomes the midpoint of two patterns whose ball holds no other.
func TestBarrierAtLargeBeta(t *testing.T) {
	square := mat.NewDense(5, 2, []float64{1, 1, -1, -1, 1, -1, -1, 1, 1, 1})
	for seed := range uint64(10) {
		data := drawGaussian(rand.New(rand.NewPCG(seed, 0)), 20, 1+int(seed))
		if seed == 0 {
			data = square
		}
		k, _ := data.Dims()
		from, to := make([]float64, k), make([]float64, k)
		from[0], to[1] = 1, 1
		n := newNetwork(t, data, mhn.Euclidean)
		for _, beta := range []float64{1e6, 1e12, 1e100} {
			pass := check.Must(mhn.Barrier{Network: n, Beta: beta, From: from, To: to}.Solve(t.Context()))
			d := floats.Distance(data.RawRowView(0), data.RawRowView(pass.Beyond.Top), 2)
			entropy := pass.Saddle.Entropy - pass.From.Entropy
			check.Close(t, "height", pass.Height, d*d/8-entropy/beta, 1e-12)
			x := check.Must(n.State(pass.Saddle.W))
			for mu := range k {
				if floats.Distance(x, data.RawRowView(mu), 2) < d/2-1e-6 {
					t.Errorf("seed %d, β = %v: pattern %d is nearer the pass than its two sides", seed, beta, mu)
				}
			}
		}
	}
}

func TestBarrierIsASaddleOfIndexOne(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 30)
		points := runQuench(t, n, p.beta)[0].Points
		from, to := rng.IntN(len(points)), rng.IntN(len(points))
		pass, err := mhn.Barrier{Network: n, Beta: p.beta, From: points[from].W, To: points[to].W}.Solve(context.Background())
		if from == to && errors.Is(err, assocmem.ErrNoSolution) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		w := pass.Saddle.W
		gains := append(p.gains(w), 0)
		if gains[0] < 1 || gains[1] > 1 || pass.Saddle.Stable || pass.Height <= 0 || pass.Saddle.Energy < pass.Beyond.Energy {
			t.Fatalf("gains %v, height %v", gains, pass.Height)
		}
		check.Close(t, "residual", floats.Distance(w, p.weights(p.state(w)), math.Inf(1))/gains[0], 0, 1e-9)
	})
}

// Four blocks of eight order at β = 6.275 and 26.67 as β increases, and disorder at 14.17 and 5.049.
func TestAnnealingShowsHysteresis(t *testing.T) {
	betas := []float64{5, 5.1, 6.2, 6.3, 14.1, 14.2, 26.6, 26.7}
	cycle := check.Must(mhn.Annealing{Network: newNetwork(t, loadDataset(t, "block").Data, mhn.Dot), Betas: betas}.Solve(t.Context()))
	support := func(points []mhn.FixedPoint) (sizes []int) {
		for _, p := range points {
			sizes = append(sizes, floats.Count(func(w float64) bool { return w > 0.999*p.W[p.Top] }, p.W))
		}
		return sizes
	}
	if up, down := support(cycle.Forward), support(cycle.Backward); !slices.Equal(up, []int{32, 32, 32, 8, 8, 8, 8, 1}) || !slices.Equal(down, []int{32, 8, 8, 8, 8, 1, 1, 1}) {
		t.Errorf("the attractors span %v patterns on the way up, and %v on the way down", up, down)
	}
}

// In one dimension two basins meet at the saddle, so their volumes are Gaussian tails.
func TestBasinsOfAnUnequalPair(t *testing.T) {
	const beta = 3
	n := check.Must(newNetwork(t, mat.NewDense(2, 1, []float64{1, -1}), mhn.Euclidean).WithBias(nil, []float64{0.6, -0.6}))
	pass := check.Must(mhn.Barrier{Network: n, Beta: beta, From: left, To: right}.Solve(t.Context()))
	saddle := check.Must(n.State(pass.Saddle.W))[0]
	check.Close(t, "saddle", saddle, math.Tanh(beta*saddle+0.6), 1e-12)
	expected := (math.Erfc((saddle-1)*math.Sqrt(beta/2.)) + math.Erfc((saddle+1)*math.Sqrt(beta/2.))) / 4

	problem := mhn.Basins{Network: n, Beta: beta, Samples: 20000, Workers: 1}
	basins := check.Must(problem.Solve(t.Context()))
	check.Close(t, "the larger share", basins[0].Share, expected, 3*basins[0].StdErr)
	if problem.Workers = 2; len(basins) != 2 || !reflect.DeepEqual(check.Must(problem.Solve(t.Context())), basins) {
		t.Errorf("%d basins, or others with two workers", len(basins))
	}
}

func TestLangevinSamplesTheMixtureOfGaussians(t *testing.T) {
	const beta = 1.5
	patterns := mat.NewDense(3, 3, []float64{7, 1, 0, 7, -1, 0.5, 7, 0, -1.5})
	problem := mhn.Langevin{Network: newNetwork(t, patterns, mhn.Dot), Beta: beta, Chains: 30, Samples: 500, Interval: 2, Workers: 1}
	draws := check.Must(problem.Solve(t.Context()))
	shares := []float64{math.Exp(beta / 2), math.Exp(beta * 1.25 / 2), math.Exp(beta * 2.25 / 2)}
	floats.Scale(1/floats.Sum(shares), shares)
	check.Close(t, "mean weights", floats.Distance(draws.MeanWeights, shares, math.Inf(1)), 0, 0.015)
	for j := range 3 {
		mean, variance := stat.PopMeanVariance(mat.Col(nil, j, draws.X), nil)
		expectedMean, expectedVariance := stat.PopMeanVariance(mat.Col(nil, j, patterns), shares)
		check.Close(t, "mean", mean-expectedMean, 0, 0.05)
		check.Relative(t, "variance", variance, expectedVariance+1/beta, 0.04)
	}
	if problem.Workers = 2; draws.Acceptance < 0.95 || !reflect.DeepEqual(check.Must(problem.Solve(t.Context())), draws) {
		t.Errorf("acceptance %v, or other samples with two workers", draws.Acceptance)
	}
}

// For the pair at ±1 the distribution exp(−V/θ) is exp(−x²/2θ) cosh(βx)^(1/βθ).
func TestLangevinAtAnotherTemperature(t *testing.T) {
	const beta, theta = 4, 0.6
	var norm, square float64
	for x := 0.005; x < 8; x += 0.01 {
		density := math.Exp(-x*x/(2*theta)) * math.Pow(math.Cosh(beta*x), 1/(beta*theta))
		norm, square = norm+density, square+density*x*x
	}
	n := newNetwork(t, mat.NewDense(2, 1, []float64{1, -1}), mhn.Dot)
	x := check.Must(mhn.Langevin{Network: n, Beta: beta, Theta: theta, Samples: 2000}.Solve(t.Context())).X.RawMatrix().Data
	check.Relative(t, "mean square", floats.Dot(x, x)/float64(len(x)), square/norm, 0.03)
}

func TestLandscapeProblemsRefuseBadInput(t *testing.T) {
	n, ctx := newNetwork(t, mat.NewDense(2, 1, []float64{1, -1}), mhn.Dot), t.Context()
	for expected, errs := range map[error][]error{
		assocmem.ErrInput: {
			extractError(mhn.Annealing{}.Solve(ctx)),
			extractError(mhn.Annealing{Network: n}.Solve(ctx)),
			extractError(mhn.Annealing{Network: n, Betas: []float64{1}, Start: []float64{1}}.Solve(ctx)),
			extractError(mhn.Barrier{}.Solve(ctx)),
			extractError(mhn.Barrier{Network: n, Beta: 2, From: []float64{0.5, 0.5}, To: left}.Solve(ctx)),
			extractError(mhn.Basins{}.Solve(ctx)),
			extractError(mhn.Basins{Network: n}.Solve(ctx)),
			extractError(mhn.Basins{Network: n, Beta: 1, Samples: -1}.Solve(ctx)),
			extractError(mhn.Langevin{}.Solve(ctx)),
			extractError(mhn.Langevin{Network: n, Beta: 1, Theta: math.NaN()}.Solve(ctx)),
			extractError(mhn.Langevin{Network: n, Beta: 1, Start: []float64{1, 2}}.Solve(ctx)),
		},
		assocmem.ErrTooLarge: {
			extractError(mhn.Basins{Network: n, Beta: 1, Samples: 1 << 30}.Solve(ctx)),
			extractError(mhn.Langevin{Network: n, Beta: 1, Chains: 1e6, Samples: 1e6}.Solve(ctx)),
			extractError(mhn.Langevin{Network: n, Beta: 1, Interval: math.Inf(1)}.Solve(ctx)),
		},
	} {
		for i, err := range errs {
			if !errors.Is(err, expected) {
				t.Errorf("case %d: actual %v, expected %v", i, err, expected)
			}
		}
	}
}
