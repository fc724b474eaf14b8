package patterns_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/patterns"
)

func readCase(name string) string {
	return string(check.Must(os.ReadFile(filepath.Join("testdata", "cases", name))))
}

func TestCases(t *testing.T) {
	type format = patterns.Format
	// Each gives the shape, the last row, its label, the column names and the number of annotations.
	for name, c := range map[string]struct {
		expected string
		field    string // that the error names under default settings, if any
		format   format
	}{
		"bit_strings.txt":              {expected: "3×16 [0 0 0 0 1 1 1 1 0 0 0 0 1 1 1 1] [] [] 0"},
		"entrez_ID_REF.tsv":            {expected: "4×3 [1 0 9] [672] [s1 s2 s3] 1"},
		"fortran_d.txt":                {expected: "2×2 [3.5 0.45] [] [] 0"},
		"gct12.gct":                    {expected: "3×3 [7.5 8.5 9.5] [g3] [s1 s2 s3] 2"},
		"geo_series_matrix.txt":        {expected: "3×3 [7.5 8.5 9.5] [12_at] [GSM1 GSM2 GSM3] 1"},
		"glove_hash_token.txt":         {expected: "8×4 [-1.09289 1.45696 -0.05318 -0.0539] [fig] [] 1"},
		"glove_quote_token.txt":        {expected: "8×4 [1.75338 -0.11129 -0.68856 0.14426] [fig] [] 1"},
		"hash_label.csv":               {expected: "3×2 [5.5 6.5] [blue] [a b] 1"},
		"label_last.csv":               {expected: "8×5 [-1.278 -0.7133 0.4741 -0.0907 1.1881] [1] [a b c d e] 1"},
		"mtx_coordinate.mtx":           {expected: "3×4 [0 0 4.5 5.5] [] [] 0"},
		"none_class.csv":               {expected: "3×3 [0.7 0.8 0.9] [severe] [] 1"},
		"pandas_class_stage.csv":       {expected: "4×3 [0.614 -0.306 -1.475] [8-cell] [a b c] 1"},
		"pandas_index_and_class.csv":   {expected: "4×3 [0.614 -0.306 -1.475] [q] [a b c] 2"},
		"pandas_multiindex.csv":        {expected: "4×3 [0.614 -0.306 -1.475] [q] [a b c] 2"},
		"pandas_saved_twice.csv":       {expected: "4×3 [0.614 -0.306 -1.475] [3] [a b c] 2"},
		"quote_pair.vec":               {expected: "6×3 [1.7 1.8 1.9] [sea] [] 1"},
		"r_subset_unquoted.txt":        {expected: "3×3 [7.5 8.5 9.5] [17] [x y z] 1"},
		"r_write_csv_iris.csv":         {expected: "3×2 [6.3 3.3] [q] [a b] 2"},
		"sorted_first_column.csv":      {expected: "3×2 [58 1.8] [p] [age height] 1"},
		"featurecounts.tsv":            {"3×2 [9 1] [g3] [a.bam b.bam] 6", "Drop", format{Drop: "Start,End,Length"}},
		"pandas_float_header.csv":      {"4×3 [-0.861 0.208 0.462] [s] [0.5 1.5 2.5] 1", "Header", format{Header: patterns.Present}},
		"pandas_wavelength_header.csv": {"4×4 [-0.582 0.643 -1.068 -0.614] [] [400 410 420 430] 0", "Header", format{Header: patterns.Present}},
	} {
		text := readCase(name)
		if c.field != "" {
			_, err := patterns.ReadFile(filepath.Join("testdata", "cases", name))
			if fault, ok := errors.AsType[*patterns.FileError](err); !ok || fault.Field != c.field || fault.Line == 0 || filepath.Base(fault.Name) != name {
				t.Errorf("%s: error %v, expected one that names the file, the line and %s", name, err, c.field)
			}
		}
		for _, variant := range []string{text, compress(text), "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"} {
			set, err := patterns.Read(strings.NewReader(variant), c.format)
			if err != nil {
				t.Errorf("%s: %v", name, err)
				continue
			}
			k, n := set.Data.Dims()
			actual := fmt.Sprintf("%d×%d %v %v %v %d", k, n, set.Data.RawRowView(k-1), set.Rows[min(k-1, len(set.Rows)):], set.Columns, len(set.Annotations))
			if actual != c.expected {
				t.Errorf("%s: read %s, expected %s", name, actual, c.expected)
			}
		}
	}
}

// The sums are NumPy's.
func TestPaddingIsNotData(t *testing.T) {
	for name, sum := range map[string]float64{"longdouble_zeros.npy": 5.742127062833899, "padded.gz": 527.5025569595394} {
		set := check.Must(patterns.Read(strings.NewReader(readCase(name)), patterns.Format{}))
		if k, n := set.Data.Dims(); k != 3 || n != 4 {
			t.Errorf("%s is %d×%d, expected 3×4", name, k, n)
		}
		check.Close(t, name, mat.Sum(set.Data), sum, 1e-15)
	}
	checkError(t, readCase("padded.gz")+"trailing garbage", patterns.Format{}, assocmem.ErrInput, "gzip")
}

func TestUnsupportedFormatsAreNamed(t *testing.T) {
	for content, expected := range map[string]string{
		readCase("mixed_separator.csv"):      `separated by ",", as in "1.5,2.5,0", but the table's separator is ";"`,
		readCase("octave_sparse.txt"):        "Octave",
		readCase("octave_two_variables.txt"): "Octave",
		readCase("image.pbm"):                "PBM",
		readCase("lfs_pointer.npy"):          "git lfs pull",

		"\x89HDF\r\n\x1a\n\x00":                                      "h5ad",
		"PAR1\x15\x04":                                               "read_parquet",
		"\x40\x00\x00\x00\x00\x00\x00\x00{\"w\"":                     "safetensors",
		"\x00\x00\x01\x00\x00\x00\x00\x00{\"w\"":                     "safetensors",
		"MATLAB 5.0 MAT-file, Platform":                              "loadmat",
		compress("X\n\x00\x00\x00\x03"):                              "readRDS",
		"% iris\n\n@RELATION iris\n@data\n1,2,a\n":                   "ARFF",
		"1 3:0.5 4:0.25\n0 1:2 2:1\n":                                "LIBSVM",
		encodeZip("[Content_Types].xml", "", "xl/book.xml", ""):      "Excel",
		encodeZip("table.csv", "1,2"):                                "extract",
		encodeZip("data.npy", "", "format.npy", "", "shape.npy", ""): "sparse",
	} {
		checkError(t, content, patterns.Format{}, assocmem.ErrInput, expected)
	}
	// These only start like one.
	checkSet(t, "PAR1,P1\n1,2\n", patterns.Format{}, "[[1 2]]  / PAR1|P1")
	checkSet(t, "P1\n2\n3\n", patterns.Format{}, "[[2] [3]]  / P1")
	checkSet(t, "# Created by Octave 9\n# name: A\n# type: matrix\n# rows: 1\n# columns: 3\n 1 5 2\n", patterns.Format{}, "[[1 5 2]]  / ")
}

// encodeZip takes the name and the content of each member.
func encodeZip(members ...string) string {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for i := 0; i < len(members); i += 2 {
		check.Must(io.WriteString(check.Must(w.Create(members[i])), members[i+1]))
	}
	check.Must(0, w.Close())
	return archive.String()
}

func TestArchives(t *testing.T) {
	x, y := encodeNPY("'<f4'", "False", "(2, 2)", []float32{7, 0.5, 9, 2}), encodeNPY("'|u1'", "False", "(1,)", []uint8{3})
	checkSet(t, encodeZip("arr_0.npy", x), patterns.Format{}, "[[7 0.5] [9 2]]  / ")
	both := encodeZip("x.npy", x, "y.npy", y)
	checkError(t, both, patterns.Format{}, assocmem.ErrInput, `["x" "y"], expected the name of one (see Format.Array)`)
	checkError(t, both, patterns.Format{Array: "z"}, assocmem.ErrInput, "Format.Array")
	checkSet(t, both, patterns.Format{Array: "y"}, "[[3]]  / ")
	checkSet(t, both, patterns.Format{Array: "x", LabelColumn: "1"}, "[[0.5] [2]] 7|9 / ")
	checkError(t, both[:len(both)-9], patterns.Format{}, assocmem.ErrInput, "cut short")
	checkError(t, encodeZip("x.npy", encodeNPY("'<f8'", "False", "(9999999, 9999999)", []float64{1})), patterns.Format{}, assocmem.ErrTooLarge, "numbers")

	// NumPy wrote this file with savez_compressed(name, x=arange(6).reshape(2, 3)).
	if actual := formatSet(check.Must(patterns.ReadFile("testdata/compressed.npz"))); actual != "[[0 1 2] [3 4 5]]  / " {
		t.Errorf("read %s", actual)
	}
}

func FuzzArchive(f *testing.F) {
	for file := range arrays {
		f.Add([]byte(encodeZip("x.npy", file)))
	}
	f.Fuzz(func(t *testing.T, file []byte) { checkRead(t, file, patterns.Format{}) })
}
