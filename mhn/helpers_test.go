package mhn_test

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

// testingT is a test, a benchmark or a property.
type testingT interface {
	Helper()
	Fatal(args ...any)
}

func extractError(_ any, err error) error { return err }

var similarities = map[string]mhn.Similarity{"euclidean": mhn.Euclidean, "dot": mhn.Dot}

func newNetwork(t testingT, patterns mat.Matrix, s mhn.Similarity) *mhn.Network {
	t.Helper()
	n, err := mhn.New(patterns, s)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func runQuench(t testingT, n *mhn.Network, betas ...float64) []mhn.Landscape {
	t.Helper()
	sweep, err := mhn.Quench{Network: n, Betas: betas}.Solve(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	return sweep.Landscapes
}

func drawGaussian(rng *rand.Rand, rows, columns int) *mat.Dense {
	data := make([]float64, rows*columns)
	for i := range data {
		data[i] = rng.NormFloat64()
	}
	return mat.NewDense(rows, columns, data)
}

// loadDataset returns the patterns that the reference tables call by this name.
func loadDataset(t testing.TB, name string) patterns.Set {
	t.Helper()
	if count, ok := strings.CutPrefix(name, "mnist"); ok {
		images := check.Must(patterns.ReadFile(check.DataFile(t, "mnist2000-images-idx3-ubyte.gz")))
		labels := check.Must(patterns.ReadFile(check.DataFile(t, "mnist2000-labels-idx1-ubyte.gz")))
		set := check.Must(images.Balanced(labels.Labels(), check.Must(strconv.Atoi(count))/10))
		set.Data.Apply(func(_, _ int, pixel float64) float64 { return pixel / 255 }, set.Data)
		return set
	}
	if name == "dmap" {
		atlas := check.Must(patterns.ReadFile(check.DataFile(t, "dmap_expression.tsv")))
		return check.Must(atlas.Transpose().VaryingAbove(1))
	}
	return check.Must(patterns.ReadFile(filepath.Join("testdata", "mhn_"+name+"_patterns.csv")))
}

// forEachNetwork runs a subtest on the rows of a reference table that belong to each network.
func forEachNetwork(t *testing.T, table string, test func(t *testing.T, n *mhn.Network, rows []check.Row)) {
	for rows := check.Table(t, table); len(rows) > 0; {
		name, bias, count := rows[0].Text("dataset"), rows[0].Text("bias"), 0
		for count < len(rows) && rows[count].Text("dataset") == name && rows[count].Text("bias") == bias {
			count++
		}
		t.Run(name+"/"+bias, func(t *testing.T) {
			test(t, newNetwork(t, loadDataset(t, name).Data, similarities[bias]), rows[:count])
		})
		rows = rows[count:]
	}
}
