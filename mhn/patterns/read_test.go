package patterns_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/patterns"
)

func encodeNPY(dtype, order, shape string, data any) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", dtype, order, shape)
	start := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	return string(check.Must(binary.Append(append(start, header...), binary.LittleEndian, data)))
}

func encodeIDX(code byte, shape []uint32, data any) string {
	start := check.Must(binary.Append([]byte{0, 0, code, byte(len(shape))}, binary.BigEndian, shape))
	return string(check.Must(binary.Append(start, binary.BigEndian, data)))
}

func compress(content string) string {
	var compressed strings.Builder
	w := gzip.NewWriter(&compressed)
	check.Must(io.WriteString(w, content))
	check.Must(0, w.Close())
	return compressed.String()
}

var arrays = map[string]string{
	encodeNPY("'|b1'", "False", "(2,)", []bool{true, false}):        "[[1] [0]]",
	encodeNPY("'|i1'", "False", "(1, 2)", []int8{-128, 127}):        "[[-128 127]]",
	encodeNPY("'<u8'", "False", "()", []uint64{1 << 63}):            "[[9.223372036854776e+18]]",
	encodeNPY("'<f4'", "False", "(2L, 1L)", []float32{0.5, -3}):     "[[0.5] [-3]]",
	encodeNPY("'<f8'", "True", "(2, 2)", []float64{1, 2, 3, 4}):     "[[1 3] [2 4]]",
	encodeIDX(0x08, []uint32{2, 1, 2}, []uint8{0, 255, 7, 8}):       "[[0 255] [7 8]]",
	encodeIDX(0x0c, []uint32{2}, []int32{-70000, 1}):                "[[-70000] [1]]",
	encodeIDX(0x0e, []uint32{1, 2}, []float64{math.MaxFloat64, .1}): "[[1.7976931348623157e+308 0.1]]",
}

func TestArrays(t *testing.T) {
	for file, expected := range arrays {
		checkSet(t, file, patterns.Format{}, expected+"  / ")
		compressed := compress(file)
		checkSet(t, compressed, patterns.Format{}, expected+"  / ")
		checkError(t, file+"\x01", patterns.Format{}, assocmem.ErrInput, "goes on")
		checkError(t, file[:len(file)-1], patterns.Format{}, assocmem.ErrInput, "cut short")
		checkError(t, compressed[:len(compressed)-8]+"damaged!", patterns.Format{}, assocmem.ErrInput, "checksum")
	}
}

// NumPy wrote these files, each a multiple of arange(24).reshape(2, 3, 4) − 12.
func TestArraysFromNumPy(t *testing.T) {
	for name, unit := range map[string]float64{"fortran_int16.npy": 1, "half.npy": 0x1p-24, "longdouble.npy": 0.25} {
		expected := mat.NewDense(2, 12, nil)
		expected.Apply(func(i, j int, _ float64) float64 { return float64(12*i+j-12) * unit }, expected)
		if actual := check.Must(patterns.ReadFile(filepath.Join("testdata", name))); !mat.Equal(actual.Data, expected) {
			t.Errorf("%s: actual %s", name, formatSet(actual))
		}
	}
}

func TestBadArrays(t *testing.T) {
	text := compress(strings.Repeat("1.5,2.5\n", 1000))
	for file, expected := range map[string]string{
		encodeNPY("'<c16'", "False", "(1,)", []float64{1, 2}):                                                                  "real numbers",
		encodeNPY("[('a', '<f8')]", "False", "(1,)", []float64{1}):                                                             "real numbers",
		encodeNPY("'<f8'", "False", "(0, 3)", []float64{}):                                                                     "at least one",
		encodeNPY("'<f8'", "True", "(2, 2)", []float64{1, math.NaN(), 3, 4}):                                                   "row 2, column 1",
		encodeNPY("'<f2'", "False", "(1,)", []uint16{0xfc00}):                                                                  "-Inf",
		encodeNPY("'<f16'", "False", "(1,)", []uint64{0, 0x3fff_0000_0000_0000}):                                               "NaN", // 1 in quadruple precision
		encodeNPY("'<f16'", "False", "(2,)", []uint64{0, 0x3fff_0000_0000_0000, 0x9999_9999_9999_999a, 0x3ffb_9999_9999_9999}): "NaN", // 1 and 0.1
		"\x93NUMPY\x09\x00\x00\x00":                                                                                            "version",
		"\x00\x00\x01\x00":                                                                                                     "expected text, .npy or IDX",
		text[:len(text)-12]:                                                                                                    "cut short",
	} {
		checkError(t, file, patterns.Format{}, assocmem.ErrInput, expected)
	}
}

func TestFailuresKeepTheirCause(t *testing.T) {
	if _, err := patterns.ReadFile("absent.csv"); !errors.Is(err, fs.ErrNotExist) || !errors.Is(err, assocmem.ErrInput) {
		t.Errorf("a missing file gave %v", err)
	}
	if _, err := patterns.ReadFile("testdata"); !errors.Is(err, assocmem.ErrInput) || !strings.HasPrefix(err.Error(), "patterns: testdata: ") {
		t.Errorf("a directory gave %v", err)
	}
	if _, err := patterns.Read(nil, patterns.Format{}); !errors.Is(err, assocmem.ErrInput) {
		t.Errorf("a nil reader gave %v", err)
	}
	// This reader fails once, and then carries on as if nothing were lost.
	for _, start := range []string{"1", "1\n2\n3\n4\n"} {
		unreliable := iotest.TimeoutReader(io.MultiReader(strings.NewReader(start), strings.NewReader("5\n")))
		if _, err := patterns.Read(unreliable, patterns.Format{}); !errors.Is(err, iotest.ErrTimeout) {
			t.Errorf("a failing reader gave %v", err)
		}
	}
}

func measureAllocation(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestHugeClaimsCostNoMemory(t *testing.T) {
	for file, kind := range map[string]error{
		encodeNPY("'<f8'", "False", "(4294967296, 4294967296)", []float64{1}):        assocmem.ErrTooLarge,
		encodeNPY("'<f8'", "False", "("+strings.Repeat("9", 400)+",)", []float64{1}): assocmem.ErrTooLarge,
		encodeNPY("'<f8'", "True", "(16000, 16000)", []float64{1}):                   assocmem.ErrInput,
		"\x93NUMPY\x02\x00\xff\xff\xff\xff":                                          assocmem.ErrTooLarge,
		encodeIDX(0x08, []uint32{1<<32 - 1, 28, 28}, []uint8{1}):                     assocmem.ErrTooLarge,
		compress(encodeIDX(0x08, []uint32{16000, 16000}, []uint8{1})):                assocmem.ErrInput,
	} {
		if size := measureAllocation(func() { checkError(t, file, patterns.Format{}, kind, "") }); size > 1<<20 {
			t.Errorf("%.80q took %d bytes", file, size)
		}
	}
}

func TestGzipBombs(t *testing.T) {
	if testing.Short() {
		t.Skip("unpacks 80 MiB")
	}
	for _, c := range []struct{ start, unit string }{
		{"", "0,"},
		{"", "0,0,0,0\n"},
		{"", "# no data\n"},
		{encodeIDX(0x08, []uint32{16000, 16000}, []uint8{}), "\x00"},
	} {
		// Gzip files may be joined end to end: this one unpacks to 1 GiB.
		bomb := compress(c.start) + strings.Repeat(compress(strings.Repeat(c.unit, 1<<20/len(c.unit))), 1<<10)
		if size := measureAllocation(func() { checkError(t, bomb, patterns.Format{}, assocmem.ErrTooLarge, "") }); size > 200<<20 {
			t.Errorf("%q took %d MiB", c.unit, size>>20)
		}
	}
}

func generateTable(k, n int, verb string, scale float64) []byte {
	var text []byte
	for i, x := range check.Must(patterns.Gaussian{K: k, N: n}.Solve()).Data.RawMatrix().Data {
		if text = fmt.Appendf(text, verb+",", x*scale); i%n == n-1 {
			text[len(text)-1] = '\n'
		}
	}
	return text
}

// Each line is allocated once and is garbage at once, and the numbers are not copied.
func TestAllocationIsNearSizeOfResultAndText(t *testing.T) {
	const k, n = 8000, 100
	name, text := filepath.Join(t.TempDir(), "large.csv"), generateTable(k, n, "%.6g", 1)
	check.Must(0, os.WriteFile(name, text, 0o600))
	if size := measureAllocation(func() { check.Must(patterns.ReadFile(name)) }); size > 2*8*k*n+uint64(len(text)) {
		t.Errorf("reading %d bytes of numbers from %d of text allocated %d", 8*k*n, len(text), size)
	}
}

func TestRealData(t *testing.T) {
	images := check.Must(patterns.ReadFile(check.DataFile(t, "mnist2000-images-idx3-ubyte.gz")))
	digits := check.Must(patterns.ReadFile(check.DataFile(t, "mnist2000-labels-idx1-ubyte.gz")))
	atlas := check.Must(patterns.ReadFile(check.DataFile(t, "dmap_expression.tsv")))
	// The sums are NumPy's.
	for _, c := range []struct {
		set  patterns.Set
		k, n int
		sum  float64
	}{
		{check.Must(images.Balanced(digits.Labels(), 20)), 200, 784, 5027560},
		{check.Must(atlas.Transpose().VaryingAbove(1)), 38, 1102, 342587.3352},
	} {
		if k, n := c.set.Data.Dims(); k != c.k || n != c.n || len(c.set.Rows) != k {
			t.Errorf("actual %d×%d with %d labels, expected %d×%d", k, n, len(c.set.Rows), c.k, c.n)
		}
		check.Relative(t, "sum", mat.Sum(c.set.Data), c.sum, 1e-13)
	}
}

// checkRead holds for any file at all: it gives a valid set, or one of our errors.
func checkRead(t check.T, file []byte, f patterns.Format) {
	set, err := patterns.Read(bytes.NewReader(file), f)
	if err != nil {
		if !errors.Is(err, assocmem.ErrInput) && !errors.Is(err, assocmem.ErrTooLarge) {
			t.Errorf("%q: foreign error %v", file, err)
		}
		return
	}
	k, _ := set.Data.Dims()
	if _, err := set.Balanced(make([]string, k), k); err != nil { // It checks the names and the numbers.
		t.Errorf("%q: %v", file, err)
	}
}

// decodeFormat maps numbers onto all kinds of valid Format.
func decodeFormat(n uint16) patterns.Format {
	digit := func(base uint16) (d uint16) {
		n, d = n/base, n%base
		return d
	}
	return patterns.Format{
		Separator: rune("\x00,; \t"[digit(5)]), Decimal: rune("\x00.,"[digit(3)]), Skip: int(digit(2)),
		Header: patterns.Choice(digit(3)), Labels: patterns.Choice(digit(3)), Comments: patterns.Choice(digit(3)),
		Drop: []string{"", "1", "a"}[digit(3)], Keep: []string{"", "2-"}[digit(2)], LabelColumn: []string{"", "2"}[digit(2)],
	}
}

func TestRandomText(t *testing.T) {
	piece := rapid.SampledFrom([]string{",", "\n", "1", "0", "2", "a", " ", ";", "\t", ".", `"`, `""`, "#", "NA", "e", "-", ",234", ".234", "\r", "id", "sep=", "\u00a0"})
	check.Property(t, func(t *rapid.T) {
		for _, pieces := range rapid.SliceOfN(rapid.SliceOfN(piece, 1, 30), 20, 20).Draw(t, "texts") {
			text := []byte(strings.Join(pieces, ""))
			checkRead(t, text, patterns.Format{})
			checkRead(t, text, decodeFormat(rapid.Uint16().Draw(t, "format")))
		}
	})
}

func FuzzText(f *testing.F) {
	for _, text := range []string{
		"1,2\n3,4\n", ",0,1\n0,.5,1e3\n1,2,3", "sep=;\nTitle;;\n;a;b\n;\"1,5\";1.234\r\n", "\"a\" \"b\"\n\"1\" 2 3 # c\n",
		"# a\tb\n1\tNA\n", "\xff\xfe1\x00\n\x00", "x,y,k\n.5,1,a\n.7,2,\"b\nc\"\n", "0,1,2\n3,4,5\n", "g|x\n#a|1\nb|True\n",
		"#1.3\n1\t1\t1\t1\nid\td\ts\nm\tna\tx\ng\te\t1\n", "!Sample_a\t\"b\"\n!series_matrix_table_begin\nID\ts\ng\t1\n!series_matrix_table_end\n", "2 2\na 1 2\n\" 3 4\n", "0101\n1100\n",
	} {
		f.Add([]byte(text), uint16(0))
	}
	f.Fuzz(func(t *testing.T, text []byte, format uint16) { checkRead(t, text, decodeFormat(format)) })
}

func FuzzArray(f *testing.F) {
	for file := range arrays {
		f.Add([]byte(file))
		f.Add([]byte(compress(file)))
	}
	f.Fuzz(func(t *testing.T, file []byte) { checkRead(t, file, patterns.Format{}) })
}

func BenchmarkRead(b *testing.B) {
	const k, n = 2000, 500
	for name, file := range map[string][]byte{
		"shortest": generateTable(k, n, "%v", 1),
		"savetxt":  generateTable(k, n, "%.18e", 1),
		"rounded":  generateTable(k, n, "%.4f", 100),
		"integers": generateTable(k, n, "%.0f", 1000),
		"npy":      []byte(encodeNPY("'<f4'", "False", fmt.Sprintf("(%d, %d)", k, n), make([]float32, k*n))),
		"idx":      []byte(encodeIDX(0x08, []uint32{k, n}, make([]uint8, k*n))),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				check.Must(patterns.Read(bytes.NewReader(file), patterns.Format{}))
			}
		})
	}
}
