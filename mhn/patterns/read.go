package patterns

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/mhn/patterns/internal/delimited"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
	"github.com/assocmem/assocmem/mhn/patterns/internal/idx"
	"github.com/assocmem/assocmem/mhn/patterns/internal/mtx"
	"github.com/assocmem/assocmem/mhn/patterns/internal/npy"
)

// Format specifies the layout of a file. A field that is left at zero is detected, so set only the
// one that an error names. The first six apply to tables of text.
type Format struct {
	Separator rune   // Between fields: a character such as ',', ';' or '\t', or ' ' for any run of spaces and tabs.
	Decimal   rune   // The decimal mark, '.' or ','. The other may group thousands.
	Skip      int    // Lines to skip at the start, such as a title that looks like data.
	Header    Choice // Whether the table's first line names the columns.
	Labels    Choice // Whether a column labels the rows: the first, unless another holds text. Absent makes all columns data.
	Comments  Choice // Whether # starts a comment.

	// LabelColumn, Drop and Keep select columns, in a file of any format. A column is given by its name
	// in the header or, if there is no such name, by its number from 1. Drop and Keep take a
	// comma-separated list that may hold ranges, such as "id,3-6,10-".
	LabelColumn string // The column that labels the rows.
	Drop        string // Columns that are not data. They are kept among the Annotations.
	Keep        string // If not empty, the only columns that are data, whatever they look like.

	Array string // The name of the array to read, if a .npz file has several.
}

// A Choice says whether a file has some feature.
type Choice int

// The values of a [Choice].
const (
	Detect  Choice = iota // Detect it, and fail if the file is ambiguous.
	Present               // The file has it.
	Absent                // The file does not.
)

func (f Format) check() error {
	switch {
	case f.Separator != 0 && !strings.ContainsRune(delimited.Separators, f.Separator):
		return input.Errorf("Format.Separator is %q, expected one of %q", f.Separator, delimited.Separators)
	case f.Decimal != 0 && f.Decimal != '.' && f.Decimal != ',':
		return input.Errorf("Format.Decimal is %q, expected '.' or ','", f.Decimal)
	case f.Skip < 0:
		return input.Errorf("Format.Skip is %d, expected Skip ≥ 0", f.Skip)
	case min(f.Header, f.Labels, f.Comments) < Detect || max(f.Header, f.Labels, f.Comments) > Absent:
		return input.Errorf("Format.Header, Labels and Comments are %d, %d and %d, expected Detect, Present or Absent", f.Header, f.Labels, f.Comments)
	}
	return nil
}

// ReadFile reads the named file as [Read] does with a zero [Format].
func ReadFile(name string) (Set, error) {
	file, err := os.Open(name)
	if err != nil {
		return Set{}, fmt.Errorf("patterns: %w: %w", err, assocmem.ErrInput)
	}
	defer file.Close() //nolint:errcheck // It is only read.
	return Format{}.readSet(file, name)
}

// Read reads a file in any of the formats that the package comment lists. Every number in the result
// is finite, and is the float64 nearest to that in the file. A fault in the file is a [*FileError].
//
// Text is UTF-8, or UTF-16 with a byte-order mark. Read skips empty rows, # comments, title lines
// above a table and empty columns beside it, and trims the spaces around names. It detects
//
//   - commas, tabs, semicolons, bars and spaces as separators, Excel's line sep=, and rows of
//     0 and 1 without a separator;
//   - quoted fields, decimal commas, grouped thousands, Fortran's 1.5D+00, and True and False;
//   - a header, also as NumPy's comment "# a,b,c" or one field short, as R writes it;
//   - any number of columns that are not data: text, an index without a name, as pandas and R write
//     it, and integers named label, target or ID_REF. They become the Annotations. The first that is
//     not an index of distinct integers gives the Rows, or else the first.
//
// A numeric first row or column that is unlike the rest is an error that names the setting that
// decides: a header of years or wavelengths, integer identifiers, classes. The layout is detected from
// the first 200 lines, or fewer if they are long, and every later line must fit it. Lines that are all
// like 3,14 are two columns unless Format.Decimal says otherwise.
func Read(r io.Reader, f Format) (Set, error) {
	if r == nil {
		return Set{}, input.Errorf("the reader is nil")
	}
	if err := f.check(); err != nil {
		return Set{}, err
	}
	return f.readSet(r, "")
}

func (f Format) readSet(r io.Reader, name string) (Set, error) {
	t, err := f.readTable(r)
	if err != nil {
		fault := FileError(*format.AsError(err))
		fault.Name = name
		return Set{}, &fault
	}
	return Set{t.Data, t.Rows, t.Columns, convertAnnotations(t.Annotations), convertAnnotations(t.ColumnAnnotations)}, nil
}

func convertAnnotations(annotations []format.Annotation) (converted []Annotation) {
	for _, annotation := range annotations {
		converted = append(converted, Annotation(annotation))
	}
	return converted
}

// readTable recognizes the format of r from its first bytes, and calls its reader.
func (f Format) readTable(r io.Reader) (format.Table, error) {
	size, in := measureSize(r), newStream(r)
	if in.startsWith("\x1f\x8b") {
		size, in = 0, newStream(&gzipReader{compressed: in})
	}
	if err := checkBinaryFormat(in.peek()); err != nil {
		return format.Table{}, err
	}
	switch {
	case in.startsWith(npy.Magic):
		return f.selectColumns(npy.Read(in, size))
	case in.startsWith(idx.Magic):
		return f.selectColumns(idx.Read(in, size))
	case in.startsWith("PK\x03\x04"):
		return f.selectColumns(f.readArchive(r, in, size))
	}
	in = newStream(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	if mtx.Banner.Match(in.peek()) {
		return f.selectColumns(mtx.Read(in))
	}
	if err := checkTextFormat(in.peek()); err != nil && f.Skip == 0 {
		return format.Table{}, err
	}
	return delimited.Read(in, size, f.toOptions())
}

// readArchive reads a zip archive, which needs random access: in place if r is a file, else from memory.
func (f Format) readArchive(r io.Reader, in io.Reader, size int64) (*mat.Dense, error) {
	const maxBufferedSize = 4 << 30
	if file, ok := r.(*os.File); ok && size > 0 {
		return npy.ReadArchive(file, size, f.Array)
	}
	content, err := io.ReadAll(io.LimitReader(in, maxBufferedSize+1))
	if err != nil {
		return nil, err
	}
	if int64(len(content)) > maxBufferedSize {
		return nil, format.TooLargef("the zip archive has over %d GiB: pass it as an *os.File", maxBufferedSize>>30)
	}
	return npy.ReadArchive(bytes.NewReader(content), int64(len(content)), f.Array)
}

func (f Format) toOptions() format.Options {
	return format.Options{
		Separator: f.Separator, Decimal: f.Decimal, Skip: f.Skip, LabelColumn: f.LabelColumn, Drop: f.Drop, Keep: f.Keep,
		Header: format.Choice(f.Header), Labels: format.Choice(f.Labels), Comments: format.Choice(f.Comments),
	}
}

// selectColumns applies the selection to the result of a reader of matrices.
func (f Format) selectColumns(data *mat.Dense, err error) (format.Table, error) {
	if err != nil {
		return format.Table{}, err
	}
	return format.NewTable(data, f.toOptions())
}
