package delimited_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/mhn/patterns/internal/delimited"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

const (
	gct = "#1.3\n2\t2\t1\t1\nid\tsize\t7\t8\ndose\tna\t0.5\t1\n11\t5\t1\t2\n#12\t6\t3\t4\n"
	geo = "!Series_title\t\"a \"b, 5\"\n!Sample_title\t\"x\"\t\"y\"\n!series_matrix_table_begin\n\"ID_REF\"\t\"s\"\t\"t\"\n7\t1\t2\n!series_matrix_table_end\n"
)

func TestDeclaredLayouts(t *testing.T) {
	for text, expected := range map[string]string{
		gct:                              "[1 2 3 4] [11 #12] [7 8] [{id [11 #12]} {size [5 6]}] [{dose [0.5 1]}]",
		geo:                              "[1 2] [7] [s t] [{ID_REF [7]}] [{Sample_title [x y]}]",
		"3 2\n7 1 2 \n# 3 4\n\"\" 5 6\n": "[1 2 3 4 5 6] [7 # \"\"] [] [{ [7 # \"\"]}] []",
	} {
		table, err := delimited.Read(strings.NewReader(text), 0, format.Options{})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if actual := fmt.Sprint(table.Data.RawMatrix().Data, table.Rows, table.Columns, table.Annotations, table.ColumnAnnotations); actual != expected {
			t.Errorf("%q: read %s, expected %s", text, actual, expected)
		}
	}
}

func TestDeclarationsAreChecked(t *testing.T) {
	for text, expected := range map[string]string{
		gct + "13\t7\t5\t6\n":                      "declares 2 rows",
		strings.Replace(gct, "\t8", "", 1):         "GCT header",
		strings.Replace(gct, "\t0.5", "", 1):       "the annotation ends",
		geo[:strings.LastIndex(geo, "!")]:          "cut short",
		strings.Replace(geo, "7\t1\t2\n", "", 1):   "no rows",
		strings.Replace(geo, "7\t1", "7\tnull", 1): "a value is missing",
		"3 2\na 1 2\nb 3 4\n":                      "declares 3 vectors",
	} {
		_, err := delimited.Read(strings.NewReader(text), 0, format.Options{})
		if err == nil || !strings.Contains(format.AsError(err).Reason, expected) {
			t.Errorf("%q: error %v, expected %q", text, err, expected)
		}
	}
	for _, text := range []string{"999999999999 2\na 1 2\n", "#1.2\n999999\t999999\nName\tDescription\ts\n"} {
		if _, err := delimited.Read(strings.NewReader(text), 0, format.Options{}); !errors.Is(err, assocmem.ErrTooLarge) {
			t.Errorf("%q: error %v, expected ErrTooLarge", text, err)
		}
	}
}
