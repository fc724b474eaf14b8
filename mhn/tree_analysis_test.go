package mhn_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

// drawBlobs returns groups of the given sizes around distant centers, followed by two outliers.
func drawBlobs(seed uint64, dimension int, sizes ...int) (data *mat.Dense, classes []int) {
	for class, size := range sizes {
		classes = append(classes, slices.Repeat([]int{class}, size)...)
	}
	data = drawGaussian(rand.New(rand.NewPCG(seed, 2)), len(classes)+2, dimension)
	for i, class := range classes {
		data.Set(i, class%dimension, data.At(i, class%dimension)+20*float64(1+class/dimension))
	}
	data.Set(len(classes), 0, -90)
	data.Set(len(classes)+1, 1, -120)
	return data, append(classes, -1, -1)
}

func TestMemorizationIsWhereASampleHoldsHalfTheWeight(t *testing.T) {
	for seed := range uint64(4) {
		data := drawGaussian(rand.New(rand.NewPCG(seed, 3)), 30, 1+2*int(seed))
		data.SetRow(1, data.RawRowView(0))
		tree := solveCascade(t, newNetwork(t, data, mhn.Euclidean))
		for pattern := range 30 {
			fractionAt := func(beta float64) float64 {
				w := check.Must(tree.Point(t.Context(), tree.Own[pattern], beta)).W
				if pattern < 2 {
					return w[0] + w[1]
				}
				return w[pattern]
			}
			noise, ok := tree.Memorization(pattern)
			birth, _ := tree.Birth(pattern)
			beta := 1 / (noise * noise)
			if !ok || beta < birth*(1-1e-12) || fractionAt(beta*(1+1e-6)) < 0.5 {
				t.Errorf("seed %d: pattern %d, born at %v, is not memorized at %v", seed, pattern, birth, beta)
			}
			for lower := beta * (1 - 1e-6); lower > max(birth, beta/30); lower *= 0.7 {
				if fractionAt(lower) >= 0.5 {
					t.Errorf("seed %d: pattern %d is memorized at %v, below %v", seed, pattern, lower, beta)
				}
			}
		}
	}
	majority := solveCascade(t, newNetwork(t, mat.NewDense(3, 1, []float64{0, 0, 1}), mhn.Euclidean))
	if noise, ok := majority.Memorization(0); !ok || !math.IsInf(noise, 1) {
		t.Errorf("two copies among three patterns have the noise level %v, expected +Inf", noise)
	}
}

func TestMinSizeKeepsTheLargeAttractors(t *testing.T) {
	const minSize = 12
	for seed, similarity := range []mhn.Similarity{mhn.Euclidean, mhn.Euclidean, mhn.Dot} {
		data, _ := drawBlobs(uint64(seed), 2+3*seed, 80, 50, 25, 5)
		n := newNetwork(t, data, similarity)
		full, large := solveCascade(t, n), check.Must(mhn.Cascade{Network: n, MinSize: minSize, Workers: 1}.Solve(t.Context()))
		if other := check.Must(mhn.Cascade{Network: n, MinSize: minSize}.Solve(t.Context())); !reflect.DeepEqual(large.Joins, other.Joins) {
			t.Errorf("seed %d: the joins depend on Workers", seed)
		}
		if len(large.Branches) > 25 || findRoot(large).Size != len(large.Own) {
			t.Errorf("seed %d: %d branches, and %d patterns in the root", seed, len(large.Branches), findRoot(large).Size)
		}
		for i, b := range large.Branches {
			if b.Born != nil && !slices.ContainsFunc(full.Branches, func(f mhn.Branch) bool { return f.Born != nil && math.Abs(f.Born.Beta/b.Born.Beta-1) < 1e-9 }) {
				t.Errorf("seed %d: the full tree lacks branch %d, born at %+v", seed, i, *b.Born)
			}
		}
		for _, l := range runQuench(t, n, floats.LogSpan(make([]float64, 15), 1e-3, 30)...) {
			attractors := check.Must(large.At(t.Context(), l.Beta))
			for i, count := range l.Counts() {
				isSame := func(a mhn.Attractor) bool { return a.Branch >= 0 && floats.EqualApprox(a.W, l.Points[i].W, 1e-7) }
				if count >= minSize && !slices.ContainsFunc(attractors, isSame) {
					t.Errorf("seed %d, β = %v: no branch has the attractor of %d patterns", seed, l.Beta, count)
				}
			}
		}
	}
}

func TestClustersAreTheBlobs(t *testing.T) {
	for _, minSize := range []int{0, 20} {
		data, classes := drawBlobs(1, 6, 150, 80, 40)
		n := newNetwork(t, data, mhn.Euclidean)
		tree := check.JSON(t, check.Must(mhn.Cascade{Network: n, MinSize: minSize}.Solve(t.Context())))
		partition := check.JSON(t, check.Must(tree.Clusters(20)))
		if !slices.Equal(partition.Labels, classes) {
			t.Fatalf("MinSize %d: the labels are %v", minSize, partition.Labels)
		}
		tree = check.Must(tree.Attach(t.Context(), n))
		for i, c := range partition.Clusters {
			center := check.Must(tree.Point(t.Context(), c.Branch, c.Beta)).X
			if math.Abs(center[i]-20) > 1 || tree.Groups(c.Beta)[slices.Index(classes, i)] != c.Branch || tree.Branches[c.Branch].Persistence() < 3 {
				t.Errorf("MinSize %d: cluster %+v has its attractor at %v", minSize, c, center)
			}
		}
		noise, ok := tree.Speciation(20)
		if first := min(partition.Clusters[1].Born, partition.Clusters[2].Born); !ok || math.Abs(noise*noise*first-1) > 1e-9 {
			t.Errorf("MinSize %d: speciation at the noise level %v, but the first cluster is born at %v", minSize, noise, first)
		}
		if _, err := tree.Clusters(1); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("Clusters(1): actual %v, expected ErrInput", err)
		}
	}
}

func TestAttachRestoresAStoredTree(t *testing.T) {
	for seed, dimension := range []int{2, 5, 100} {
		data, _ := drawBlobs(uint64(seed), dimension, 20, 12, 2)
		n := newNetwork(t, data, mhn.Euclidean)
		tree := solveCascade(t, n)
		stored := check.JSON(t, tree)
		legacy := check.JSON(t, tree)
		legacy.Fingerprint = nil
		for i := range legacy.Branches {
			legacy.Branches[i].Anchor, legacy.Branches[i].Memorized = nil, nil
		}
		data.Set(3, 1, data.At(3, 1)+1e-4)
		others := []*mhn.Network{newNetwork(t, data, mhn.Euclidean), check.Must(n.WithBias(nil, slices.Concat([]float64{0.1}, make([]float64, 35))))}
		for _, read := range []mhn.Tree{stored, legacy} {
			attached := check.Must(read.Attach(t.Context(), n))
			if !reflect.DeepEqual(attached.Branches, tree.Branches) {
				t.Errorf("dimension %d: the attached tree has other branches", dimension)
			}
			for i, b := range tree.Branches {
				betas, _, err := attached.Trace(i)
				if err != nil || !b.Lives(betas[0]) {
					t.Fatalf("dimension %d: branch %d is traced at %v, with the error %v", dimension, i, betas, err)
				}
				beta := betas[len(betas)/2]
				if !floats.EqualApprox(check.Must(attached.Point(t.Context(), i, beta)).W, check.Must(tree.Point(t.Context(), i, beta)).W, 1e-7) {
					t.Errorf("dimension %d: branch %d differs at β = %v", dimension, i, beta)
				}
			}
			for _, other := range others {
				if _, err := read.Attach(t.Context(), other); !errors.Is(err, assocmem.ErrInput) {
					t.Errorf("dimension %d: another network gives %v, expected ErrInput", dimension, err)
				}
			}
		}
	}
}

func TestAttachCompletesATreeOfTheFirstRelease(t *testing.T) {
	var read mhn.Tree
	if err := json.Unmarshal(check.Must(os.ReadFile("testdata/tree_v1.json")), &read); err != nil {
		t.Fatal(err)
	}
	if _, ok := read.Memorization(0); ok || findRoot(read).Size != 3 {
		t.Errorf("the stored tree has a memorization level, or %d patterns in its root", findRoot(read).Size)
	}
	n := newNetwork(t, mat.NewDense(3, 1, []float64{0, 1, 5}), mhn.Euclidean)
	attached := check.Must(read.Attach(t.Context(), n))
	checkTree(t, attached, n, 1)
	noise, _ := attached.Memorization(0)
	check.Relative(t, "the noise level", noise, 0.5, 1e-8)
}

// A corner of the unit square stays nearest while both coordinates of the noise stay below ½,
// so the median solves Φ(1/2σ)² = ½.
func TestCollapseOfASquare(t *testing.T) {
	n := newNetwork(t, mat.NewDense(5, 2, []float64{0, 0, 0, 1, 1, 0, 1, 1, 1, 1}), mhn.Euclidean)
	result := check.JSON(t, check.Must(mhn.Collapse{Network: n, Samples: 20000}.Solve(t.Context())))
	check.Close(t, "the noise level", result.Noise, 1/(2*math.Sqrt2*math.Erfinv(math.Sqrt2-1)), 3*result.StdErr)
	if result.StdErr > 0.02 {
		t.Errorf("StdErr is %v", result.StdErr)
	}
}

func TestScheduleTime(t *testing.T) {
	// At a constant rate of 2, σ²/α² = exp(2t) − 1.
	schedule := mhn.LinearSchedule(2, 2)
	for _, noise := range []float64{0, 1e-4, 1, 2.5} {
		check.Close(t, "t", check.Must(schedule.Time(noise)), math.Log1p(noise*noise)/2, 1e-14)
	}
	if _, err := schedule.Time(3); !errors.Is(err, assocmem.ErrNoSolution) {
		t.Errorf("actual %v, expected ErrNoSolution", err)
	}
}
