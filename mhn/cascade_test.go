package mhn_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

func solveCascade(t testingT, n *mhn.Network) mhn.Tree {
	t.Helper()
	return check.Must(mhn.Cascade{Network: n}.Solve(context.Background()))
}

func findRoot(tree mhn.Tree) mhn.Branch {
	return tree.Branches[slices.IndexFunc(tree.Branches, func(b mhn.Branch) bool { return b.Born == nil })]
}

// computePairThreshold returns 4/d², where a pattern and its nearest neighbour would merge if they were alone.
func computePairThreshold(patterns *mat.Dense, mu int) (beta float64) {
	for nu := range patterns.RawMatrix().Rows {
		if d := floats.Distance(patterns.RawRowView(mu), patterns.RawRowView(nu), 2); d > 0 {
			beta = max(beta, 4/(d*d))
		}
	}
	return beta
}

func TestCascadeMatchesTheReference(t *testing.T) {
	forEachNetwork(t, "mhn_critical.csv", func(t *testing.T, n *mhn.Network, rows []check.Row) {
		k, _ := n.Dims()
		if k > 50 {
			t.Skip("the table has only scales for this set")
		}
		tree, folds := solveCascade(t, n), map[int]bool{}
		for _, row := range rows {
			quantity := row.Text("quantity")
			var actual float64
			switch number, isFold := strings.CutPrefix(quantity, "fold_"); {
			case isFold:
				pattern := check.Must(strconv.Atoi(number))
				actual, _ = tree.Birth(pattern)
				folds[pattern] = true
				// Where an isolated pair merges in a pitchfork that is perfect to 1e-12, the table runs
				// on through it for both patterns, to the fold of the pair's common attractor.
				if meeting := computePairThreshold(loadDataset(t, row.Text("dataset")).Data, pattern); math.Abs(actual/meeting-1) < 2e-8 {
					actual = tree.Branches[tree.Branches[tree.Own[pattern]].Parent].Born.Beta
				}
			case quantity == "pattern_spinodal":
				actual, _ = tree.Birth(k - 1)
			case quantity == "uniform_instability":
				actual = findRoot(tree).Lost.Beta
			case quantity == "block_spinodal":
				actual = tree.Branches[tree.Groups(10)[0]].Born.Beta
			case quantity == "block_instability":
				actual = tree.Branches[tree.Groups(10)[0]].Lost.Beta
			default:
				continue
			}
			check.Relative(t, quantity, actual, row.Float("value"), 1e-9)
		}
		for pattern := range k {
			if beta, _ := tree.Birth(pattern); len(folds) > 0 && !folds[pattern] && beta != 0 {
				t.Errorf("pattern %d is born at %v, but the table has no fold for it", pattern, beta)
			}
		}
	})
}

// checkTree compares the tree at β with a quench there.
func checkTree(t rapid.TB, tree mhn.Tree, n *mhn.Network, beta float64) {
	attractors := check.Must(tree.At(context.Background(), beta))
	same := func(w []float64) func(mhn.Attractor) bool {
		return func(a mhn.Attractor) bool { return floats.Distance(a.W, w, math.Inf(1)) < 1e-7 }
	}
	for i, a := range attractors {
		if !a.Stable || a.Branch < 0 || slices.IndexFunc(attractors, same(a.W)) != i {
			t.Fatalf("β = %v: branch %d is unstable, was not followed, or repeats another", beta, a.Branch)
		}
	}
	for _, p := range runQuench(t, n, beta)[0].Points {
		if p.Stable && !slices.ContainsFunc(attractors, same(p.W)) {
			t.Fatalf("β = %v: the tree lacks the attractor near pattern %d, of entropy %v", beta, p.Top, p.Entropy)
		}
	}
}

func TestTreeHoldsEveryAttractorOfAQuench(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, rng := drawNetwork(t, 40)
		tree, roots := solveCascade(t, n), 0
		checkTree(t, tree, n, p.beta)
		for i, b := range tree.Branches {
			if b.Born == nil {
				roots++
				continue
			}
			if b.Born.Error > 1e-9 || !tree.Branches[b.Parent].Lives(b.Born.Beta*(1-2e-6)) {
				t.Fatalf("branch %d is born at %+v, from %+v", i, *b.Born, tree.Branches[b.Parent])
			}
			if rng.IntN(4) == 0 {
				checkTree(t, tree, n, b.Born.Beta*math.Exp(0.1*rng.NormFloat64()))
			}
		}
		if roots != 1 {
			t.Fatalf("%d roots", roots)
		}
	})
}

// A pair at ±1 with log prior ±b has x = tanh(βx + b). Its weaker branch folds where β sech² = 1.
func TestCascadeNearAPitchfork(t *testing.T) {
	pair := newNetwork(t, mat.NewDense(2, 1, []float64{1, -1}), mhn.Euclidean)
	for x := 0.9; x > 1e-6; x /= 1.7 {
		beta := 1 / (1 - x*x)
		b := beta*x - math.Atanh(x)
		if x < 1e-2 {
			b = 2*x*x*x/3 + 4*math.Pow(x, 5)/5 + 6*math.Pow(x, 7)/7
		}
		tree := solveCascade(t, check.Must(pair.WithBias(nil, []float64{b, -b})))
		weak, _ := tree.Birth(1)
		check.Relative(t, "the weaker pattern's birth", weak, beta, 1e-9)
		if strong, _ := tree.Birth(0); strong != 0 && (x > 1e-4 || math.Abs(strong-1) > 1e-9) {
			t.Errorf("b = %g: the stronger pattern is born at %v", b, strong)
		}
		if actual := tree.Newick(); !strings.HasPrefix(actual, "(0:") && !strings.HasPrefix(actual, "(1:") || strings.Count(actual, ":") != 2 {
			t.Errorf("b = %g: the tree is %s", b, actual)
		}
	}
}

func TestCascadeOfSymmetricSets(t *testing.T) {
	for name, expected := range map[string]struct {
		branches int
		shape    string
	}{
		"pair":    {3, "(,)"},
		"simplex": {6, "(,,,,)"},
		"block":   {37, "((,,,,,,,),(,,,,,,,),(,,,,,,,),(,,,,,,,))"},
		"tree":    {40, "(((,,),(,,),(,,)),((,,),(,,),(,,)),((,,),(,,),(,,)))"},
	} {
		tree := solveCascade(t, newNetwork(t, loadDataset(t, name).Data, mhn.Euclidean))
		shape := strings.Map(func(r rune) rune {
			if strings.ContainsRune("(,)", r) {
				return r
			}
			return -1
		}, tree.Newick())
		if len(tree.Branches) != expected.branches || shape != expected.shape || findRoot(tree).Lost.Kind != mhn.BranchPoint {
			t.Errorf("%s: %d branches in the shape %s, expected %d in %s", name, len(tree.Branches), shape, expected.branches, expected.shape)
		}
	}
}

// The patterns of a regular polygon meet at its centre at β_c = 2, although the gain around the
// ring is within rounding of 1 long before.
func TestCascadeOfPolygons(t *testing.T) {
	for _, k := range []int{4, 5, 6, 8, 13} {
		corners := mat.NewDense(k, 2, nil)
		for i := range k {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(k))
			corners.SetRow(i, []float64{cos, sin})
		}
		tree := solveCascade(t, newNetwork(t, corners, mhn.Euclidean))
		for i := range k {
			beta, _ := tree.Birth(i)
			check.Relative(t, "birth", beta, 2, 1e-9)
		}
		if len(tree.Branches) != k+1 {
			t.Errorf("%d corners have %d branches", k, len(tree.Branches))
		}
	}
}

func TestCascadeFindsTheLineagesOfBlood(t *testing.T) {
	atlas := loadDataset(t, "dmap")
	tree := solveCascade(t, newNetwork(t, atlas.Data, mhn.Euclidean))
	folds := 0
	for _, b := range tree.Branches {
		if b.Born != nil && b.Born.Kind == mhn.Fold {
			folds++
		}
	}
	if folds != 37 || len(tree.Branches) != 38 {
		t.Errorf("%d folds and %d branches, expected 37 and 38", folds, len(tree.Branches))
	}
	groups := tree.Groups(0.0025)
	seen := map[int]bool{}
	for _, lineage := range [][]string{{"CD4+", "CD8+", "NK cell"}, {"Erythroid_CD34-"}, {"B-cell"}, {"Hematopoietic stem"}} {
		members := map[int][]string{}
		for mu, name := range atlas.Rows {
			// The earliest B and erythroid stages are still progenitors.
			early := strings.HasPrefix(name, "Early") || strings.HasPrefix(name, "Pro B") || strings.HasSuffix(name, "GlyA-")
			if !early && slices.ContainsFunc(lineage, func(part string) bool { return strings.Contains(name, part) }) {
				members[groups[mu]] = append(members[groups[mu]], name)
			}
		}
		for group := range members {
			if len(members) != 1 || seen[group] {
				t.Errorf("%v is not one group of its own: %v", lineage, members)
			}
			seen[group] = true
		}
	}
}

func TestCascadeAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		patterns []float64
		s        mhn.Similarity
		newick   string
	}{
		{[]float64{5}, mhn.Euclidean, "0;"},
		{[]float64{5, 5, 5}, mhn.Dot, "(0:0,1:0,2:0);"},
		{[]float64{1, 2, 3}, mhn.Dot, "2;"},
		{[]float64{-2, 2, 2, -2}, mhn.Euclidean, "((0:0,3:0):2,(1:0,2:0):2);"},
	} {
		tree := solveCascade(t, newNetwork(t, mat.NewDense(len(c.patterns), 1, c.patterns), c.s))
		if actual := tree.Newick(); actual != c.newick {
			t.Errorf("%v: the tree is %s, expected %s", c.patterns, actual, c.newick)
		}
		for _, beta := range []float64{0, 1e-300, 1e12} {
			if attractors := check.Must(tree.At(t.Context(), beta)); len(attractors) == 0 || !attractors[0].Stable {
				t.Errorf("%v at β = %v: actual %v", c.patterns, beta, attractors)
			}
		}
		if _, ok := tree.Birth(len(c.patterns)); ok {
			t.Errorf("%v: a pattern past the last has a birth", c.patterns)
		}
	}
}

// The file stands for users' stored trees, and must never be written anew.
func TestTreeOfVersion1StillOpens(t *testing.T) {
	var read mhn.Tree
	if err := json.Unmarshal(check.Must(os.ReadFile("testdata/tree_v1.json")), &read); err != nil {
		t.Fatal(err)
	}
	fresh := solveCascade(t, newNetwork(t, mat.NewDense(3, 1, []float64{0, 1, 5}), mhn.Euclidean))
	for mu := range 3 {
		actual, _ := read.Birth(mu)
		expected, _ := fresh.Birth(mu)
		check.Relative(t, "birth", actual, expected, 1e-9)
	}
	if groups := read.Groups(1); !slices.Equal(read.Labels, []string{"a", "b", "c"}) || groups[0] != groups[1] || groups[1] == groups[2] {
		t.Errorf("actual the labels %q and the groups %v, expected a and b together, and c apart", read.Labels, groups)
	}
}

func TestTreeSurvivesJSONAndNewick(t *testing.T) {
	n := newNetwork(t, mat.NewDense(3, 1, []float64{0, 1, 5}), mhn.Euclidean)
	tree := check.Must(mhn.Cascade{Network: n, Labels: []string{"it's (a):b;", "x_y\nz", "plain"}}.Solve(t.Context()))
	var read mhn.Tree
	if err := json.Unmarshal(check.Must(json.Marshal(tree)), &read); err != nil || !reflect.DeepEqual(read.Branches, tree.Branches) {
		t.Fatalf("read %+v, %v", read, err)
	}
	for _, label := range []string{"'it’s (a):b;':", "'x_y z':", "plain:"} {
		if actual := read.Newick(); !strings.Contains(actual, label) || actual != tree.Newick() {
			t.Errorf("%s lacks %s", actual, label)
		}
	}
	if _, err := read.At(t.Context(), 1); !errors.Is(err, assocmem.ErrInput) {
		t.Errorf("At on a tree that was read: actual %v, expected ErrInput", err)
	}
	for _, bad := range []string{
		`{"version":2}`,
		`{"version":1,"labels":["a"],"own":[1],"branches":[{"parent":-1}]}`,
		`{"version":1,"branches":[{"born":{"beta":1},"parent":0}]}`,
	} {
		if err := json.Unmarshal([]byte(bad), &read); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%s: actual %v, expected ErrInput", bad, err)
		}
	}
}

func TestCascadeIsTheSameForAnyWorkers(t *testing.T) {
	n := newNetwork(t, drawGaussian(rand.New(rand.NewPCG(11, 12)), 60, 20), mhn.Euclidean)
	one, last, total := check.Must(mhn.Cascade{Network: n, Workers: 1}.Solve(t.Context())), 0, 1
	many := check.Must(mhn.Cascade{Network: n, Workers: 4, Progress: func(done, of int) { last, total = done, of }}.Solve(t.Context()))
	if !reflect.DeepEqual(one.Branches, many.Branches) || last != total {
		t.Errorf("the trees differ, or progress ended at %d of %d", last, total)
	}
}

func TestCascadeFails(t *testing.T) {
	n := newNetwork(t, drawGaussian(rand.New(rand.NewPCG(13, 14)), 300, 2), mhn.Euclidean)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for expected, cascades := range map[error][]mhn.Cascade{
		assocmem.ErrInput:    {{}, {Network: n, Labels: []string{"a"}}, {Network: n, Workers: -1}, {Network: n, MinSize: -1}},
		assocmem.ErrTooLarge: {{Network: newNetwork(t, mat.NewDense(800000, 1, nil), mhn.Dot)}},
	} {
		for _, c := range cascades {
			if _, err := c.Solve(ctx); !errors.Is(err, expected) {
				t.Errorf("actual %v, expected %v", err, expected)
			}
		}
	}
	if _, err := (mhn.Cascade{Network: n, Progress: func(int, int) { cancel() }}).Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("actual %v, expected cancellation", err)
	}
}
