package source

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/patterns"
)

// loadText loads a file with the given content under the given flags.
func loadText(t *testing.T, text string, arguments ...string) (patterns.Set, error) {
	path := filepath.Join(t.TempDir(), "table.txt")
	check.Must(0, os.WriteFile(path, []byte(text), 0o600))
	defer func(flags *flag.FlagSet) { flag.CommandLine = flags }(flag.CommandLine)
	flag.CommandLine = flag.NewFlagSet("", flag.ContinueOnError)
	s := RowFlags()
	check.Must(0, flag.CommandLine.Parse(append(arguments, "-data", path)))
	for field := range reflect.TypeFor[patterns.Format]().Fields() {
		if flag.Lookup(strings.TrimPrefix(flagNames[field.Name], "-")) == nil {
			t.Errorf("Format.%s has no flag", field.Name)
		}
	}
	return s.Patterns(nil)
}

func TestRowFlagsLoadPatternsWithoutANetwork(t *testing.T) {
	set, err := loadText(t, "a title\n0;1\n1;1\n0;0\n", "-skip", "1", "-transpose")
	if expected := mat.NewDense(2, 3, []float64{0, 1, 0, 1, 1, 0}); err != nil || !mat.Equal(set.Data, expected) {
		t.Errorf("loaded %v with error %v, expected %v", set.Data, err, expected)
	}
}

func TestErrorNamesFlags(t *testing.T) {
	const text = "id,x,batch,kind\n7,0.5,1,a\n9,0.7,2,b\n"
	_, err := loadText(t, text)
	if !errors.Is(err, assocmem.ErrInput) || !strings.Contains(err.Error(), "table.txt: line 2, column 1") || !strings.Contains(err.Error(), "(see -drop and -keep)") {
		t.Errorf("error %v, expected the position and the flags", err)
	}
	set, err := loadText(t, text, "-drop", "batch", "-label-column", "1")
	if err != nil || !slices.Equal(set.Rows, []string{"7", "9"}) || !slices.Equal(set.Columns, []string{"x"}) {
		t.Errorf("loaded %v with error %v", set, err)
	}
}
