package patterns_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/patterns"
)

// formatSet prints a set, with %v's shortest exact numbers.
func formatSet(s patterns.Set) string {
	k, _ := s.Data.Dims()
	rows := make([][]float64, k)
	for i := range rows {
		rows[i] = mat.Row(nil, i, s.Data)
	}
	return fmt.Sprintf("%v %s / %s", rows, strings.Join(s.Rows, "|"), strings.Join(s.Columns, "|"))
}

func checkSet(t *testing.T, text string, f patterns.Format, expected string) {
	t.Helper()
	set, err := patterns.Read(iotest.OneByteReader(strings.NewReader(text)), f)
	if err != nil {
		t.Errorf("%.200q: %v", text, err)
	} else if actual := formatSet(set); actual != expected {
		t.Errorf("%.200q:\n  actual %s\nexpected %s", text, actual, expected)
	}
}

func checkError(t *testing.T, text string, f patterns.Format, kind error, expected string) {
	t.Helper()
	if _, err := patterns.Read(strings.NewReader(text), f); !errors.Is(err, kind) || !strings.Contains(err.Error(), expected) {
		t.Errorf("%.200q: error %v, expected %q and %v", text, err, expected, kind)
	}
}

func TestLayouts(t *testing.T) {
	const numbers = "[[0.5 -1 2] [1234.5 4 0.006]] "
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a\tb\tc\r\n0.5\t-1\t2\r\n1234.5\t4\t6E-03\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for expected, texts := range map[string][]string{
		numbers + " / ": {
			"0.5,-1,2\n1234.5,4,0.006\n",
			"\ufeff.5, -1, +2.\r\n1234.5, 4, 6e-3",
			"0.5|−1|2\r1234.5|4|0.006\r",
			"  0.5   -1\t2 \n1234.5 4 0.006 # a remark\n# the end\n",
			"0,5;-1;2\n1.234,5;4;0,006\n",
			"0,5 -1 2\n1234,5 4 0,006\n",
			`"0,5",-1,2` + "\n" + `"1234,5",4,"0,006"`,
			`0.5,"-1",2` + "\n" + `"1,234.5",4,0.006`,
			"My results,,,\n,,,\n\n0.5,-1,2,\n\n1234.5,4,0.006,\n,,,\n",
			"Run 5 of the experiment\n0.5 -1 2\n1234.5 4 0.006\n",
			"Exported,2024\n0.5,-1,2 # first\n1234.5,4,0.006#second\n",
			"sep=:\n0.5:-1:2\n1234.5:4:0.006\n",
			",,0.5,-1,2\n,,1234.5,4,0.006\n",
		},
		numbers + " / a|b|c": {
			utf16,
			"# seed 3\n# a,b,c\n0.5,-1,2\n1234.5,4,0.006\n",
			"Title\n\na ; b ; c;\n0.5;-1;2;\n1234.5;4;0.006;\n",
			"Title,,,\n,a,b,c\n,0.5,-1,2\n,1234.5,4,0.006\n",
		},
		numbers + "0|1 / 0|1|2": {",0,1,2\n0,0.5,-1.0,2.0\n1,1234.5,4.0,0.006\n", " 0 1 2\n0 0.5 -1.0 2.0\n1 1234.5 4.0 0.006\n"},
		numbers + "1|2 / a|b|c": {
			"\"a\" \"b\" \"c\"\n\"1\" 0.5 -1 2\n\"2\" 1234.5 4 0.006\n",
			"\"\";\"a\";\"b\";\"c\"\n\"1\";0,5;-1;2\n\"2\";1234,5;4;0,006\n",
			"a\tb\tc\n1\t0.5\t-1\t2\n2\t1234.5\t4\t0.006\n",
			"#,a,b,c\n1,0.5,-1,2\n2,1234.5,4,0.006\n",
		},
		numbers + "T #1|Naïve B / a|b|c": {
			"cell,a,b,c\nT #1,0.5,-1,2\nNaïve B ,1234.5,4,0.006\n",
			"a\tb\tc\nT #1\t0.5\t-1\t2\nNaïve B\t1234.5\t4\t0.006\n",
			"a,b,c,\nT #1,0.5,-1,2,\nNaïve B,1234.5,4,0.006,\n",
			"a,b,c,cell\n0.5,-1,2,T #1\n1234.5,4,0.006,Naïve B\n",
		},
		numbers + "x,\"y\"|5\" / a\nb|2|c": {",\"a\r\nb\",2,c\n\"x,\"\"y\"\"\",0.5,-1,2\n5\",1234.5,4,0.006\n"},
		numbers + " / 7|8|9":               {"\"7\",\"8\",\"9\"\n0.5,-1,2\n1234.5,4,0.006\n"},

		"[[0.5] [0.7]] a|b / ":                   {"0.5,\"a\"\n0.7,\"b\"\n", "# from a script, seed 3\n0.5,a\n0.7,b\n"},
		"[[3] [1]]  / label":                     {"label\n3\n1\n"},
		"[[3] [1]] 0|1 / target":                 {",target\n0,3\n1,1\n"},
		"[[0.5 1] [0.7 2]] a|b / x|y":            {",x,y,kind\n0,.5,1,a\n1,.7,2,b\n", "x,kind,y,note\n.5,a,1,\n.7,b,2,see above\n", "x y kind\n.5 1 a\n.7 2 b\n"},
		"[[0.5 1] [0.7 2]] stage 1|stage 2 / ":   {".5,1,stage 1\n.7,2,stage 2\n", "stage 1\tx\t0,5\t1\nstage 2\ty\t0,7\t2\n"},
		"[[0.5 1] [0.7 2] [1 3]] \"a|1_2|b\" / ": {"\"a\t.5\t1\n1_2\t.7\t2\nb\"\t1\t3\n", "\"a,.5,1\n1_2,.7,2\nb\",1,3\n"},
		"[[0 1] [1 0]]  / ":                      {"0,1\n1,0\n", "Title\n0,1\n1,0\n", "01\n10\n", "False,True\nTRUE,FALSE\n"},
		"[[1 2 3] [4 5 6]]  / ":                  {"1,2,3\n4,5,6\n"},
		"[[1 2 3] [4 5 6]] a|b / ":               {"a,1,2,3\nb,4,5,6\n"},
		"[[1] [3]] a|c / ":                       {"a,1\n# b,2\nc,3\n", "a,1\n# Texas,2\nc,3\n"},
		"[[0 1 2]]  / ":                          {"0,1,2", "0 1 2\n"},
		"[[0] [1] [2]]  / ":                      {"0\n1\n2\n", "# made by hand\n0,\n1,\n2,\n"},
		"[[0.5] [1]]  / x":                       {"x\n0.5\n1\n"},
		"[[1.234 5.678]]  / ":                    {"1.234;5.678", "1,234;5,678", "1.234,5.678"},
		"[[1.5 1] [-1.5 1]]  / ":                 {"Two patterns\n1.5,1.0\n-1.5,1.0\n"},
		"[[0 0] [1 0] [2 0]]  / x|y":             {"x,y\n0,0\n1,0\n2,0\n"},
		"[[1] [2] [3] [4]] a|7|NA|b / size":      {"gene,size\na,1\n7,2\nNA,3\nb,4\n"},
	} {
		for _, text := range texts {
			checkSet(t, text, patterns.Format{}, expected)
		}
	}
}

// Each ambiguous file gives an error that names a field, and setting that field reads it.
func TestAmbiguities(t *testing.T) {
	type format = patterns.Format
	const yes, no = patterns.Present, patterns.Absent
	for _, c := range []struct {
		text, field string
		format      format
		expected    string
	}{
		{"0,1,2\n3,4,5\n", "Header", format{Header: yes}, "[[3 4 5]]  / 0|1|2"},
		{"0,1,2\n3,4,5\n", "Header", format{Header: no}, "[[0 1 2] [3 4 5]]  / "},
		{"0\n0.5\n1.0\n", "Header", format{Header: yes}, "[[0.5] [1]]  / 0"},
		{"g,0,6,12\na,2.5,1.5,3\n", "Header", format{Header: yes}, "[[2.5 1.5 3]] a / 0|6|12"},
		{"x,y,2020\n1,2,3\n", "Header", format{Header: yes}, "[[1 2 3]]  / x|y|2020"},
		{"id,x\n7,1\n9,2\n", "Labels", format{Labels: yes}, "[[1] [2]] 7|9 / x"},
		{"id,x\n7,1\n9,2\n", "Labels", format{Labels: no}, "[[7 1] [9 2]]  / id|x"},
		{"a,b\n10%,2\n2.5%,3\n", "Labels", format{Labels: yes}, "[[2] [3]] 10%|2.5% / b"},
		{"$1.50,2\n-$2.50,3\n", "Labels", format{Labels: yes}, "[[2] [3]] $1.50|-$2.50 / "},
		{"0,.5\n1,.7\n2,.9\n", "Labels", format{Labels: yes}, "[[0.5] [0.7] [0.9]] 0|1|2 / "},
		{"a,b\n7,1,2\n9,3,4\n", "Labels", format{Labels: yes}, "[[1 2] [3 4]] 7|9 / a|b"},
		{"x\n1,.5\n2,.7\n3,.9\n", "Labels", format{Labels: yes}, "[[0.5] [0.7] [0.9]] 1|2|3 / x"},
		{"a,1\nb,2\nTotal,3\n", "Labels", format{Labels: yes}, "[[1] [2] [3]] a|b|Total / "},
		{"1,234\t5\n", "Decimal", format{Decimal: ','}, "[[1.234 5]]  / "},
		{"1,234\t5\n", "Decimal", format{Decimal: '.'}, "[[1234 5]]  / "},
		{"1.234;5\n", "Decimal", format{Decimal: ','}, "[[1234 5]]  / "},
		{"x\n1,5\n7,25\n", "Decimal", format{Decimal: ','}, "[[1.5] [7.25]]  / x"},
		{"x\n1,5\n7,25\n", "Skip", format{Skip: 1}, "[[1 5] [7 25]]  / "},
		{"1,5\n7,05\n", "Separator", format{Separator: ','}, "[[1 5] [7 5]]  / "},
		{"1,5\n7\n2,25\n", "Decimal", format{Decimal: ','}, "[[1.5] [7] [2.25]]  / "},
		{"1:2\n3:4\n", "Separator", format{Separator: ':'}, "[[1 2] [3 4]]  / "},
		{"2 3\n1 2 3\n4 5 6\n", "Skip", format{Skip: 1}, "[[1 2 3] [4 5 6]]  / "},
		{"a,b\ncm,kg\n1,2\n", "Skip", format{Skip: 1}, "[[1 2]]  / cm|kg"},
		{"g,2019,2020\na,7,4\nb,1,9\n", "Header", format{Header: yes}, "[[7 4] [1 9]] a|b / 2019|2020"},
		{"17,4,23\n.5,.2,.7\n.1,.9,.3\n.4,.6,.8\n", "Header", format{Header: yes}, "[[0.5 0.2 0.7] [0.1 0.9 0.3] [0.4 0.6 0.8]]  / 17|4|23"},
		{"x,class\n.5,1\n.7,0\n", "Drop", format{Drop: "class"}, "[[0.5] [0.7]]  / x"},
		{"x,class\n.5,1\n.7,0\n", "Keep", format{Keep: "1-"}, "[[0.5 1] [0.7 0]]  / x|class"},
		{"x,target\n.5,1.5\n.7,0.5\n", "Drop", format{LabelColumn: "2"}, "[[0.5] [0.7]] 1.5|0.5 / x"},
		{".5,.1,1\n.7,.2,0\n.3,.4,1\n.2,.9,2\n", "Drop", format{Drop: "3"}, "[[0.5 0.1] [0.7 0.2] [0.3 0.4] [0.2 0.9]]  / "},
		{"gene,desc,2001\na,x,5\nb,y,7\n", "Header", format{Header: yes}, "[[5] [7]] a|b / 2001"},
		{"400.5,410.5,z\n1,0,a\n0,0,b\n3,1,a\n0,2,b\n", "Header", format{Header: yes}, "[[1 0] [0 0] [3 1] [0 2]] a|b|a|b / 400.5|410.5"},
		{"Two years measured\n2001 2002 z\n.5 .1 a\n.7 .2 b\n", "Skip", format{Skip: 1, Header: yes}, "[[0.5 0.1] [0.7 0.2]] a|b / 2001|2002"},
		{"0,.5,.7,a\n", "Drop", format{Drop: "1"}, "[[0.5 0.7]] a / "},
		{"a,b,y\n5,7,1\n3,9,0\n", "Drop", format{Drop: "y"}, "[[5 7] [3 9]]  / a|b"},
		{"2001\n.5\n.7\n", "Header", format{Header: yes}, "[[0.5] [0.7]]  / 2001"},
		{"900001,1\n200002,2\n700003,1\n400004,2\n500005,1\n600006,2\n300007,1\n800008,2\n", "Labels", format{Drop: "1"}, "[[1] [2] [1] [2] [1] [2] [1] [2]]  / "},
		{"a 0011\nb 0101\n", "Keep", format{Keep: "2"}, "[[11] [101]] a|b / "},
		{"12\t1.503\n7\t2.210\n0\t41\n", "Decimal", format{Decimal: ','}, "[[12 1503] [7 2210] [0 41]]  / "},
		{"a,1\n# reads,2\n", "Comments", format{Comments: yes}, "[[1]] a / "},
		{"a,1\n#b,2\n", "Comments", format{Comments: yes}, "[[1]] a / "},
		{"a,1\n#b,2\n", "Comments", format{Comments: no}, "[[1] [2]] a|#b / "},
		{"g,x\n#a,1\nb,2\n", "Comments", format{Comments: no}, "[[1] [2]] #a|b / x"},
	} {
		checkError(t, c.text, format{}, assocmem.ErrInput, "Format."+c.field)
		checkSet(t, c.text, c.format, c.expected)
	}
}

// Classes without a name are reported beside any kind of integers, which alone are read as data.
func TestUnnamedClassesAmongIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, generate := range map[string]func() int{
		"bits":   func() int { return random.IntN(2) },
		"spins":  func() int { return 2*random.IntN(2) - 1 },
		"pixels": func() int { return random.IntN(256) },
		"counts": func() int { return int(50 * random.ExpFloat64()) },
		"sparse": func() int { return max(0, random.IntN(50)-40) },
	} {
		for _, rowCount := range []int{40, 100, 300} {
			var plain, first, last string
			for i := range rowCount {
				row := fmt.Sprintf("%d,%d,%d,%d,%d,%d", generate(), generate(), generate(), generate(), generate(), generate())
				plain, first, last = plain+row+"\n", first+fmt.Sprintf("%d,%s\n", i%4, row), last+fmt.Sprintf("%s,%d\n", row, i%4)
			}
			if _, err := patterns.Read(strings.NewReader(plain), patterns.Format{}); err != nil {
				t.Errorf("%d rows of %s: %v", rowCount, name, err)
			}
			checkError(t, first, patterns.Format{}, assocmem.ErrInput, "classes: 1 ")
			checkError(t, last, patterns.Format{}, assocmem.ErrInput, "classes: 7 ")
		}
	}
}

func TestMalformedText(t *testing.T) {
	long := strings.Repeat("1;2\n", 500)
	for text, expected := range map[string]string{
		"":                                   "no numbers",
		"# nothing\n\n":                      "no numbers",
		"a,b\n":                              "no row of numbers",
		"1,2,3\n4,5\n":                       "line 2, column 3: the row ends",
		"1,2\n3,4,5\n6,7,8\n":                "line 1, column 3: the row ends",
		"0,1\n0,1,1\n1,0,1\n":                "line 1, column 3: the row ends",
		"a,1\nb,2,3\nc,4,5\n":                "line 1, column 3: the row ends",
		"1,2\n3,4\n\n5,6,7\n":                "line 4, column 3: the row goes on",
		"1\t\t3\n4\t5\t6\n":                  "line 1, column 2: a value is missing",
		",1,2\n0,3,4\n":                      "line 1, column 1: a value is missing",
		"a,b,c\n1,2,\n3,4,\n":                "line 2, column 3: a value is missing",
		"x\n1\n\"\"\n":                       "line 3, column 1: a value is missing",
		"NA,NA\n1,2\n":                       "line 1, column 1: a value is missing",
		"nan,1\nnan,2\n":                     "line 1, column 1: a value is missing",
		"1,2\n#N/A,4\n":                      "line 2, column 1: a value is missing",
		"1 2\n3 -inf\n":                      "line 2, column 2: a value is missing",
		"1,2\n3,1e999\n":                     "line 2, column 2",
		"1,2\n3,0x10\n":                      "line 2, column 2",
		"1,2\nx,4\n":                         "line 2, column 1",
		"1,x\n3,4\n":                         "line 1, column 2",
		"1,5%\n3,7%\n":                       "line 1, column 2",
		"about 1.5\n2\n3\n":                  "about 1.5",
		"1.5x\n2\n":                          "line 1, column 1",
		"1;2;3\n4,5,6\n7,8,9\n":              "line 1, column 2",
		"0,5;1\n2;6.5\n":                     "line 2, column 2",
		"a,b\n1,5kg\n2,7kg\n":                "not a plain number",
		"a,b\n1,<0.1\n2,<0.1\n3,0.4\n":       "not a plain number",
		"a,b\n1,(1+2j)\n2,(3-1j)\n":          "not a plain number",
		"[0.5, 1.5, 2.5]\n[1.5, 2.5, 3.5]\n": "not a plain number",
		"gene,a,b\nx,about 1.5,2\ny,1,2\nz,3,4\n":                    "line 2, column 2",
		"n,vector\n1.5,\"[0.1, 0.2, 0.3]\"\n7,\"[0.4, 0.5, 0.6]\"\n": "not a plain number",
		"gene,name,x\ng1,actin, beta,5\ng2,myosin,7\ng3,tubulin,9\n": "line 2, column 4: the row goes on",
		"1,2\n3,1_0\n":                     "line 2, column 2",
		",,1,2\n,,3,x\n,,5,6\n":            "line 2, column 4",
		long + "1;2;3\n":                   "line 501, column 3",
		long + "1.234;5\n":                 "line 501, column 1",
		"\"a,1\nb,2\n":                     "line 1: the line opens a quote",
		`{"x":{"0":1.5,"1":2}}`:            "JSON",
		"Na\xefve,1\n":                     "not UTF-8",
		"1\x00,\x002\x00":                  "zero byte",
		"PK\x03\x04 and so on":             ".xlsx",
		"x,y\n1,2\nx,y\n3,4\n5,6\nthe end": "line 3, column 1",
	} {
		checkError(t, text, patterns.Format{}, assocmem.ErrInput, expected)
	}
	for _, f := range []patterns.Format{{Separator: '7'}, {Separator: 'Ĭ'}, {Decimal: ';'}, {Skip: -1}, {Header: 3}, {Labels: -1}} {
		checkError(t, "1", f, assocmem.ErrInput, "Format.")
	}
	checkError(t, "1 2", patterns.Format{Separator: ','}, assocmem.ErrInput, "Format.Separator")
	checkError(t, strings.Repeat("1,", 1<<20+2), patterns.Format{Separator: ','}, assocmem.ErrTooLarge, "columns")
}

func TestDecimalMarkFirstSeenLate(t *testing.T) {
	set, err := patterns.Read(strings.NewReader(strings.Repeat("1;2\n", 500)+"3;0,25\n"), patterns.Format{})
	if err != nil || set.Data.At(500, 1) != 0.25 {
		t.Errorf("error %v, expected 0.25 in the last row", err)
	}
}

// Ties and near-ties between two float64 values expose incorrect rounding.
func TestNumbersRoundAsStrconvDoes(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		var texts []string
		for _, x := range rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-1e300, 1e300), rapid.Float64Range(-1e19, 1e19)), 1, 50).Draw(t, "x") {
			tie := new(big.Float).SetPrec(60).Add(big.NewFloat(x), big.NewFloat(math.Nextafter(x, 0)))
			tie.SetMantExp(tie, -1)
			texts = append(texts, fmt.Sprintf("%v\n%.18e\n%.6f\n%+.22f\n%.18e\n%.17g\n%.25g", x, x, x, x, tie, tie, tie))
		}
		text := strings.Join(texts, "\n")
		set, err := patterns.Read(strings.NewReader(text), patterns.Format{Header: patterns.Absent})
		if err != nil {
			t.Fatal(err)
		}
		for i, number := range strings.Fields(text) {
			if expected, _ := strconv.ParseFloat(number, 64); math.Float64bits(set.Data.At(i, 0)) != math.Float64bits(expected) {
				t.Errorf("%s read as %v, expected %v", number, set.Data.At(i, 0), expected)
			}
		}
	})
}

func TestEveryDialectGivesTheSameSet(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		choose := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		k, n := rapid.IntRange(1, 250).Draw(t, "k"), rapid.IntRange(2, 9).Draw(t, "n")
		expected, err := patterns.Gaussian{K: k, N: n, Seed: rapid.Uint64().Draw(t, "seed")}.Solve()
		if err != nil {
			t.Fatal(err)
		}
		separator, newline, quote := choose(",", ", ", ";", "\t", " ", "   ", "|"), choose("\n", "\r\n", "\r", "\n\n"), choose("", `"`)
		mark, end := choose(".", ","), choose("", separator)
		if separator[0] == ',' && quote == "" {
			mark = "."
		}
		text := choose("", "\ufeff") + choose("", "Results"+newline, "# a remark that is longer than any of these tables is wide"+newline)
		write := func(fields []string) {
			text += quote + strings.Join(fields, quote+separator+quote) + quote + end + newline
		}
		header, labelled := rapid.Bool().Draw(t, "header"), rapid.Bool().Draw(t, "labelled")
		var corner []string
		if labelled {
			corner = []string{"cell"}
		} else {
			expected.Rows = nil
		}
		if header {
			expected.Columns = strings.Split("abcdefghi"[:n], "")
			write(slices.Concat(corner, expected.Columns))
		}
		for i := range k {
			var fields []string
			if labelled {
				expected.Rows[i] = "r" + expected.Rows[i]
				fields = append(fields, expected.Rows[i])
			}
			for _, x := range expected.Data.RawRowView(i) {
				fields = append(fields, strings.Replace(fmt.Sprint(x), ".", mark, 1))
			}
			write(fields)
		}
		actual, err := patterns.Read(strings.NewReader(text), patterns.Format{})
		if err != nil || formatSet(actual) != formatSet(expected) {
			t.Fatalf("%.300q: error %v, or another set", text, err)
		}
	})
}
