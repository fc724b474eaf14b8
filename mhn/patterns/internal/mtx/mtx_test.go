package mtx_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
	"github.com/assocmem/assocmem/mhn/patterns/internal/mtx"
)

const banner = "%%MatrixMarket matrix "

// matrices gives the number of rows and the entries in row-major order.
var matrices = map[string]string{
	"coordinate real general\n% comment\n\n2 3 3\n1 2 1.5\n2 3 -1e1\n1 2 1\n": "2 [0 2.5 0 0 0 -10]",
	"Coordinate Pattern Symmetric\n2 2 2\n2 1\n2 2\n":                         "2 [0 1 1 1]",
	"coordinate integer skew-symmetric\n2 2 1\n2 1 3\n":                       "2 [0 -3 3 0]",
	"coordinate real general\n1 2 0\n":                                        "1 [0 0]",
	"array real general\n2 3\n1\n2\n3\n4\n5\n6\n":                             "2 [1 3 5 2 4 6]",
	"array real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n":                           "3 [1 2 3 2 4 5 3 5 6]",
	"array real skew-symmetric\n3 3\n1\n2\n3\n":                               "3 [0 -1 -2 1 0 -3 2 3 0]",
}

func TestMatrices(t *testing.T) {
	for text, expected := range matrices {
		data, err := mtx.Read(strings.NewReader(banner + text))
		if err != nil || fmt.Sprint(data.RawMatrix().Rows, data.RawMatrix().Data) != expected {
			t.Errorf("%q: read %v with error %v, expected %s", text, data, err, expected)
		}
	}
}

func TestMalformedFiles(t *testing.T) {
	for text, expected := range map[string]string{
		"coordinate complex general\n1 1 1\n1 1 1 2\n":           "expected a real",
		"coordinate real general\n2 2 2\n1 1 1\n":                "cut short",
		"coordinate real general\n2 2 1\n1 1 1\n2 2 1\n":         "goes on",
		"coordinate real general\n2 2 1\n0 1 1\n":                "from 1 to 2",
		"coordinate real general\n2 2 1\n1 1 nan\n":              "not a finite number",
		"coordinate real general\n2 2 1\n1 1\n":                  "2 fields, expected 3",
		"coordinate real general\n1 1 2\n1 1 1e308\n1 1 1e308\n": "overflows",
		"coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n":       "one triangle",
		"array real symmetric\n2 3\n":                            "square",
		"array real general\n16000 16000\n1\n":                   "cut short",
	} {
		_, err := mtx.Read(strings.NewReader(banner + text))
		if err == nil || !strings.Contains(format.AsError(err).Reason, expected) {
			t.Errorf("%q: error %v, expected %q", text, err, expected)
		}
	}
	if _, err := mtx.Read(strings.NewReader(banner + "coordinate real general\n30000 70000 1\n1 1 1\n")); !errors.Is(err, assocmem.ErrTooLarge) {
		t.Errorf("error %v, expected ErrTooLarge", err)
	}
}

func FuzzRead(f *testing.F) {
	for text := range matrices {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if data, err := mtx.Read(strings.NewReader(banner + text)); err == nil && data.IsEmpty() {
			t.Errorf("%q gives an empty matrix", text)
		}
	})
}
