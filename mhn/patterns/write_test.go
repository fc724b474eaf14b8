package patterns_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/patterns"
)

func TestWrittenFiles(t *testing.T) {
	view := mat.NewDense(2, 3, []float64{1, 0.1, 99, -1e-300, 1e21, 99}).Slice(0, 2, 0, 2).(*mat.Dense)
	set := patterns.Set{Data: view, Rows: []string{"=1+1", "-1"}, Columns: []string{`a,"b"`, "2020"}}
	set.Annotations = []patterns.Annotation{{Name: "batch", Values: []string{"x", "y"}}}
	name := filepath.Join(t.TempDir(), "set")
	check.Must(0, errors.Join(patterns.WriteFile(name+".csv", set), patterns.WriteFile(name+".NPY", set)))
	const expected = `"","batch","a,""b""","2020"
"'=1+1","x",1.0,0.1
"-1","y",-1e-300,1e+21
`
	if actual := check.Must(os.ReadFile(name + ".csv")); string(actual) != expected {
		t.Errorf("wrote\n%s\nexpected\n%s", actual, expected)
	}
	// NumPy aligns the numbers to 64 bytes.
	if size := check.Must(os.Stat(name + ".NPY")).Size(); size != 128+4*8 || !mat.Equal(check.Must(patterns.ReadFile(name+".NPY")).Data, view) {
		t.Errorf("the .npy file of %d bytes does not hold the matrix", size)
	}
}

func TestInvalidSetLeavesFileUnchanged(t *testing.T) {
	name := filepath.Join(t.TempDir(), "set.csv")
	valid := patterns.Set{Data: mat.NewDense(1, 1, nil)}
	check.Must(0, patterns.WriteFile(name, valid))
	for message, err := range map[string]error{
		"empty":          patterns.WriteFile(name, patterns.Set{}),
		"NaN":            patterns.WriteFile(name, patterns.Set{Data: mat.NewDense(1, 1, []float64{math.NaN()})}),
		"hold 2 and 0":   patterns.WriteFile(name, patterns.Set{Data: valid.Data, Rows: []string{"a", "b"}}),
		`annotation "a"`: patterns.WriteFile(name, patterns.Set{Data: valid.Data, Annotations: []patterns.Annotation{{Name: "a"}}}),
		".npy or .csv":   patterns.WriteFile(name+".txt", valid),
		"set.csv":        patterns.WriteFile(filepath.Join(name+"_absent", "set.csv"), valid),
	} {
		if !errors.Is(err, assocmem.ErrInput) || !strings.Contains(err.Error(), message) {
			t.Errorf("error %v, expected %q", err, message)
		}
	}
	if content := check.Must(os.ReadFile(name)); string(content) != "0.0\n" {
		t.Errorf("the file now holds %q", content)
	}
}

func TestWriteReadRoundTrip(t *testing.T) {
	directory := t.TempDir()
	text := rapid.SampledFrom([]string{"a", "0", "1", "2020", "2.0", "-1", "NA", "#x", "=1+1", "'=1", "x,y", `"q"`, "a\nb", "a;1;2", "5%", "Naïve B", "True", "1e5", "-"})
	check.Property(t, func(t *rapid.T) {
		k, n := rapid.IntRange(1, 12).Draw(t, "k"), rapid.IntRange(1, 6).Draw(t, "n")
		expected := check.Must(patterns.Gaussian{K: k, N: n, Seed: rapid.Uint64().Draw(t, "seed")}.Solve())
		if rapid.Bool().Draw(t, "binary") {
			expected.Data.Apply(func(_, _ int, x float64) float64 { return math.Copysign(1, x) }, expected.Data)
		}
		expected.Rows = rapid.OneOf(rapid.Just[[]string](nil), rapid.SliceOfN(text, k, k)).Draw(t, "rows")
		expected.Columns = rapid.OneOf(rapid.Just[[]string](nil), rapid.SliceOfN(text, n, n)).Draw(t, "columns")
		for _, name := range []string{"set.csv", "set.npy"} {
			check.Must(0, patterns.WriteFile(filepath.Join(directory, name), expected))
			actual, err := patterns.ReadFile(filepath.Join(directory, name))
			if err != nil || formatSet(actual) != formatSet(expected) {
				t.Fatalf("%s: error %v, or a set other than %s", name, err, formatSet(expected))
			}
			expected.Rows, expected.Columns = nil, nil
		}
	})
}
