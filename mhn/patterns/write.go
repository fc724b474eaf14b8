package patterns

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/atomicfile"
	"github.com/assocmem/assocmem/mhn/patterns/internal/delimited"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
	"github.com/assocmem/assocmem/mhn/patterns/internal/npy"
)

// WriteFile writes a set in the format that the extension of name gives. It replaces the file whole
// or not at all, and [ReadFile] reads every number back exactly. The numbers must be finite.
//
// A .npy file holds only Data, as float64. A .csv file has the row labels and then the other
// Annotations in its first columns, and a header if any column has a name; ColumnAnnotations are not
// written. Text that a spreadsheet would evaluate as a formula gets a leading apostrophe.
func WriteFile(name string, s Set) error {
	if err := s.check(); err != nil {
		return err
	}
	var encode func(io.Writer) error
	switch extension := filepath.Ext(name); strings.ToLower(extension) {
	case ".npy":
		encode = func(w io.Writer) error { return npy.Write(w, s.Data) }
	case ".csv":
		encode = func(w io.Writer) error { return delimited.Write(w, s.toTable()) }
	default:
		return input.Errorf("%s has the extension %q, expected .npy or .csv", name, extension)
	}
	if err := atomicfile.Write(name, encode); err != nil {
		return fmt.Errorf("patterns: %w: %w", err, assocmem.ErrInput)
	}
	return nil
}

// toTable returns the set with its row labels as the first annotation.
func (s Set) toTable() format.Table {
	t := format.Table{Data: s.Data, Columns: s.Columns}
	labelIndex := slices.IndexFunc(s.Annotations, func(a Annotation) bool { return slices.Equal(a.Values, s.Rows) })
	if labelIndex >= 0 {
		t.Annotations = append(t.Annotations, format.Annotation(s.Annotations[labelIndex]))
	} else if s.Rows != nil {
		t.Annotations = append(t.Annotations, format.Annotation{Values: s.Rows})
	}
	for i, annotation := range s.Annotations {
		if i != labelIndex {
			t.Annotations = append(t.Annotations, format.Annotation(annotation))
		}
	}
	return t
}
