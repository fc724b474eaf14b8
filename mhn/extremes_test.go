package mhn_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

// The tests in this file cover hard numerical cases: single precision, long sums, and scales far apart.

// checkStarts compares the ends of some starts of a quench with plain iteration.
func checkStarts(t *testing.T, n *mhn.Network, p plain, starts ...int) {
	t.Helper()
	l := runQuench(t, n, p.beta)[0]
	for _, mu := range starts {
		expected, point := p.iterateToEnd(p.patterns.RawRowView(mu)), l.Points[l.Ends[mu]]
		gain := p.gains(expected)[0]
		if difference := floats.Distance(point.W, expected, math.Inf(1)); difference > point.Error+1e-12/math.Abs(1-gain) || point.Stable != (gain < 1) {
			t.Errorf("β = %v: start %d ends %g from plain iteration, with error %g and stable %v at gain %v", p.beta, mu, difference, point.Error, point.Stable, gain)
		}
	}
}

// With 300 patterns or more, most steps are taken in single precision.
func TestSinglePrecisionEndsWherePlainIterationDoes(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 300 patterns")
	}
	const k, dimension = 300, 75
	rng := rand.New(rand.NewPCG(1, 2))
	var data mat.Dense
	data.Mul(drawGaussian(rng, k, 6), drawGaussian(rng, 6, dimension))
	data.SetRow(1, data.RawRowView(0))
	starts := append(rng.Perm(k - 1)[:20], 0, 1)
	for s, betas := range map[mhn.Similarity][]float64{mhn.Euclidean: {0.02, 0.06}, mhn.Dot: {0.005}} {
		for _, beta := range betas {
			checkStarts(t, newNetwork(t, &data, s), newPlain(&data, s, beta), starts...)
		}
	}
	// Beside a code for a missing value, the other distances are below the range of single precision.
	data.Set(k-1, 0, 1e25)
	checkStarts(t, newNetwork(t, &data, mhn.Euclidean), newPlain(&data, mhn.Euclidean, 0.2), starts...)
}

func TestALongPatternCostsTheOthersNoDigits(t *testing.T) {
	data := drawGaussian(rand.New(rand.NewPCG(3, 4)), 12, 4)
	for mu := range 12 {
		data.Set(mu, 0, math.Abs(data.At(mu, 0))+0.1)
	}
	data.SetRow(0, []float64{-1e8, 0, 0, 0})
	var gram mat.Dense
	gram.Mul(data, data.T())
	for _, s := range similarities {
		for _, n := range []*mhn.Network{newNetwork(t, data, s), check.Must(mhn.FromGram(&gram, s))} {
			checkStarts(t, n, newPlain(data, s, 0.9), 1, 5, 11)
		}
	}
}

func TestBarrierIgnoresAnOutlier(t *testing.T) {
	for seed := range uint64(8) {
		data := drawGaussian(rand.New(rand.NewPCG(seed, 0)), 30, 2)
		height := func(far float64) float64 {
			data.Set(29, 0, far)
			n := newNetwork(t, data, mhn.Euclidean)
			points := runQuench(t, n, 10)[0].Points
			return check.Must(mhn.Barrier{Network: n, Beta: 10, From: points[0].W, To: points[1].W}.Solve(t.Context())).Height
		}
		check.Close(t, "the barrier", height(1e7), height(20), 1e-9)
	}
}

// In a sum of many equal terms the roundings do not cancel. These patterns are the Potts model,
// whose fold solves the two equations below.
func TestCascadeOfManyOrthonormalPatterns(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 300 patterns")
	}
	const k = 300
	data := mat.NewDense(k, k, nil)
	for mu := range k {
		data.Set(mu, mu, 1)
	}
	beta := 9.0
	for range 100 {
		m := (1 + math.Sqrt(1-4*(k-1)/(k*beta))) / 2
		beta = math.Log(m*(k-1)/(1-m)) * (k - 1) / (k*m - 1)
	}
	tree := solveCascade(t, newNetwork(t, data, mhn.Euclidean))
	for mu := range k {
		birth, _ := tree.Birth(mu)
		check.Relative(t, "birth", birth, beta, 1e-9)
	}
}

// checkBranches fails unless the tree holds each attractor once at each β.
func checkBranches(t *testing.T, n *mhn.Network, betas ...float64) {
	t.Helper()
	tree := solveCascade(t, n)
	for _, beta := range betas {
		checkTree(t, tree, n, beta)
	}
}

// A large prior holds the state on a pattern that a longer one will take it from.
func TestCascadeWithLargePriors(t *testing.T) {
	for seed := range uint64(5) {
		rng := rand.New(rand.NewPCG(seed, 0))
		data, prior := drawGaussian(rng, 30, 3), drawGaussian(rng, 1, 30).RawRowView(0)
		floats.Scale(200, prior)
		for _, s := range similarities {
			checkBranches(t, check.Must(newNetwork(t, data, s).WithBias(nil, prior)), 0.1, 10, 100, 1e3, 1e5)
		}
	}
}

// Under Dot, a far cluster goes from no weight to all of it within a tiny change of β.
func TestCascadeWithAFarCluster(t *testing.T) {
	for seed := range uint64(20) {
		data := drawGaussian(rand.New(rand.NewPCG(seed, 0)), 20, 8)
		for mu := range 5 {
			floats.AddConst(1e3, data.RawRowView(mu))
		}
		checkBranches(t, newNetwork(t, data, mhn.Dot), 0.3, 1, 3)
	}
}

// Confident predictions of a classifier differ on every scale.
func TestCascadeOfNearCopiesOnManyScales(t *testing.T) {
	for seed := range uint64(2) {
		rng, data := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(15, 3, nil)
		data.Apply(func(mu, j int, _ float64) float64 {
			if j == mu%3 {
				return 1
			}
			return math.Exp(-30 - 250*rng.Float64())
		}, data)
		checkBranches(t, newNetwork(t, data, mhn.Euclidean), 1, 100, 1e20, 1e50, 1e100)
	}
}

// The corners of a cube meet in four pitchforks at once, which perturbations near rounding barely separate.
func TestCascadeOfAPerturbedCube(t *testing.T) {
	for seed := range uint64(10) {
		data := drawGaussian(rand.New(rand.NewPCG(seed, 0)), 16, 4)
		data.Apply(func(mu, j int, perturbation float64) float64 { return float64(2*(mu>>j&1)-1) + 1e-12*perturbation }, data)
		checkBranches(t, newNetwork(t, data, mhn.Euclidean), 0.9, 1.1)
	}
}

// In an isolated pair only one neighbour has weight, and the gain rests on one entry of a random
// start. That of pattern 465 is tiny.
func TestCascadeOfAnIsolatedPair(t *testing.T) {
	data := mat.NewDense(600, 1, nil)
	data.Set(464, 0, 1000)
	data.Set(465, 0, 1001)
	tree := solveCascade(t, newNetwork(t, data, mhn.Euclidean))
	birth, _ := tree.Birth(464)
	check.Relative(t, "birth", birth, 4, 1e-9)
	if betas, _, err := tree.Trace(tree.Own[464]); err != nil || len(betas) > 100 {
		t.Errorf("the branch takes %d steps, with the error %v", len(betas), err)
	}
}

// Many patterns in few dimensions are followed without the table of distances.
func TestCascadeIsTheSameInMoreDimensions(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 270 patterns")
	}
	flat := drawGaussian(rand.New(rand.NewPCG(2, 0)), 270, 3)
	var tilted mat.Dense
	tilted.Mul(flat, mat.NewDense(3, 4, []float64{0.6, 0.8, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}))
	actual, expected := solveCascade(t, newNetwork(t, flat, mhn.Euclidean)), solveCascade(t, newNetwork(t, &tilted, mhn.Euclidean))
	for mu := range actual.Own {
		birth, _ := actual.Birth(mu)
		other, _ := expected.Birth(mu)
		check.Relative(t, "birth", birth, other, 1e-9)
	}
}

// Beside a vertex only a few tiny weights move, and pruning their changes must not lose accuracy.
func TestEnergyOfAnAlmostIsolatedPattern(t *testing.T) {
	n := newNetwork(t, drawGaussian(rand.New(rand.NewPCG(1, 2)), 80, 30), mhn.Euclidean)
	for _, l := range runQuench(t, n, 0.35, 0.45, 0.55, 0.7) {
		for _, point := range l.Points {
			check.Close(t, "β(V + Φ)", l.Beta*(point.Energy+check.Must(n.Dual(point.W, l.Beta))), 0, 5e-11)
		}
	}
}
