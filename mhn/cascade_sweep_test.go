package mhn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

func tabulate(count, dimension int, entry func(i, j int) float64) *mat.Dense {
	m := mat.NewDense(count, dimension, nil)
	m.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, m)
	return m
}

func countLiveBranches(tree mhn.Tree, beta float64) (count int) {
	for _, b := range tree.Branches {
		if b.Lives(beta) {
			count++
		}
	}
	return count
}

// countModes counts the maxima of a kernel density estimate by the sign changes of its derivative.
func countModes(points []float64, beta float64) (count int) {
	const gridStep, kernelRange = 0.004, 8 // in bandwidths
	bandwidth, previous := 1/math.Sqrt(beta), 1.0
	for x := slices.Min(points) - bandwidth/math.Pi; x < slices.Max(points)+bandwidth; x += gridStep * bandwidth {
		slope, gap := 0.0, math.Inf(1)
		for _, p := range points {
			if d := (p - x) / bandwidth; math.Abs(d) < 2*kernelRange {
				slope += d * math.Exp(-d*d/2)
			}
			if p > x {
				gap = min(gap, p-x)
			}
		}
		if previous > 0 && slope <= 0 {
			count++
		}
		// Every mode lies within one bandwidth of a point.
		if previous = slope; slope < 0 && gap > kernelRange*bandwidth && !slices.ContainsFunc(points, func(p float64) bool { return math.Abs(p-x) < bandwidth }) {
			x += gap - 2*bandwidth
		}
	}
	return count
}

func TestTreeCountsTheModesOfADensityEstimate(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 1))
		data := drawGaussian(random, 15+10*int(seed), 1)
		tree := solveCascade(t, newNetwork(t, data, mhn.Euclidean))
		for range 12 {
			beta := math.Exp(9 * random.Float64())
			if actual, expected := countLiveBranches(tree, beta), countModes(data.RawMatrix().Data, beta); actual != expected {
				t.Errorf("seed %d, β = %v: %d branches for %d modes", seed, beta, actual, expected)
			}
		}
	}
}

// checkLinks fails if a branch has no length, or if its parent is not alive below a resolved birth.
func checkLinks(t *testing.T, name string, tree mhn.Tree) {
	t.Helper()
	for i, b := range tree.Branches {
		if b.Born == nil {
			continue
		}
		if b.Lost != nil && b.Lost.Beta < b.Born.Beta*(1+1e-6) {
			t.Errorf("%s: branch %d has no length: %+v to %+v", name, i, *b.Born, *b.Lost)
		}
		if b.Born.Error < 1e-7 && !tree.Branches[b.Parent].Lives(b.Born.Beta*(1-1e-3)) && !tree.Branches[b.Parent].Lives(b.Born.Beta*(1-2e-6)) {
			t.Errorf("%s: the parent of branch %d is not alive below %+v", name, i, *b.Born)
		}
	}
}

func TestCascadeOfLattices(t *testing.T) {
	for _, count := range []int{3, 7, 12, 16, 31, 50} {
		data := tabulate(count, 1, func(i, _ int) float64 { return float64(i + 1) })
		n := newNetwork(t, data, mhn.Euclidean)
		tree := solveCascade(t, n)
		checkLinks(t, "lattice", tree)
		if len(tree.Branches) > count+1 {
			t.Errorf("1..%d has %d branches", count, len(tree.Branches))
		}
		for _, beta := range []float64{0.05, 1, 1.5, 3, 5} {
			if actual, expected := countLiveBranches(tree, beta), countModes(data.RawMatrix().Data, beta); actual != expected {
				t.Errorf("1..%d at β = %v: %d branches for %d modes", count, beta, actual, expected)
			}
		}
		attractors := check.Must(tree.At(t.Context(), 0.4))
		if isPlateau := count > 30; len(attractors) != 1 || attractors[0].Plateau != isPlateau || (attractors[0].Branch < 0) != isPlateau {
			t.Errorf("1..%d at β = 0.4 has %d attractors, expected one, which is a plateau: %v", count, len(attractors), isPlateau)
		}
	}
}

func TestCascadeOfRoundedPolygons(t *testing.T) {
	for _, count := range []int{5, 6, 8, 12, 16} {
		for _, scale := range []float64{1e2, 1e3, 1e6, 1e9} {
			n := newNetwork(t, tabulate(count, 2, func(i, j int) float64 {
				return math.Round(scale*math.Cos(2*math.Pi*float64(i)/float64(count)-float64(j)*math.Pi/2)) / scale
			}), mhn.Euclidean)
			tree := solveCascade(t, n)
			checkLinks(t, "polygon", tree)
			if low, high := countLiveBranches(tree, 1.9), countLiveBranches(tree, 100); low != 1 || high != count {
				t.Errorf("%d corners rounded to 1/%g: %d and %d attractors, expected 1 and %d", count, scale, low, high, count)
			}
		}
	}
}

// On a spiral whose spacing grows outwards, the attractors vanish one by one from the inside.
func TestCascadeOfASpiral(t *testing.T) {
	const count = 80
	n := newNetwork(t, tabulate(count, 2, func(i, j int) float64 {
		return (1 + 0.01*float64(i)) * math.Cos(0.02*float64(i)-float64(j)*math.Pi/2)
	}), mhn.Euclidean)
	tree := solveCascade(t, n)
	checkLinks(t, "spiral", tree)
	checkTree(t, tree, n, 5000)
	for i := 10; i < count-10; i++ {
		inner, _ := tree.Birth(i - 1)
		if outer, _ := tree.Birth(i); outer >= inner {
			t.Errorf("pattern %d is born at %v, and its inner neighbor at %v", i, outer, inner)
		}
	}
}
