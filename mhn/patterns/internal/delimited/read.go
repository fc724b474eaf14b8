package delimited

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
	"github.com/assocmem/assocmem/mhn/patterns/internal/lines"
)

// A reader holds the layout of a table, and the rows that it has read.
type reader struct {
	*recordReader
	format.Schema
	size int64

	margin        int    // the number of blank columns on the left, which indices do not count
	decimal       byte   // 0 until a number has a decimal mark
	terminator    string // starts the line that must end the table, if any
	isWordVectors bool   // so a word may start with #
	isOctave      bool   // so a comment may start another matrix

	values             []float64
	texts              [][]string // for each column
	rowCount, lastLine int
}

// Read reads a table. The size of the input in bytes is a hint for allocation, or 0.
func Read(source io.Reader, size int64, o format.Options) (format.Table, error) {
	r := reader{recordReader: newRecordReader(source, o), size: size, decimal: byte(o.Decimal)}
	if err := r.peekSample(); err != nil {
		return format.Table{}, err
	}
	t, err := r.selectFormat()()
	if fault, ok := errors.AsType[*format.Error](err); ok && fault.Column > 0 {
		fault.Column += r.margin
	}
	return t, err
}

// setSchema names width columns, from the header if it has fields, and applies the user's selection.
func (r *reader) setSchema(header row, width int) (err error) {
	names := make([]string, width)
	for j, f := range header.fields {
		if names[j], err = decodeText(header.Line, j, f); err != nil {
			return err
		}
	}
	r.Schema, err = format.NewSchema(r.options, names, r.margin)
	r.HasHeader = header.fields != nil
	return err
}

// readBody reads all remaining lines as rows.
func (r *reader) readBody() (format.Table, error) {
	columnCount := len(r.ListDataColumns())
	if columnCount == 0 {
		return format.Table{}, format.Errorf("the table has no column of data").Suggest("Labels").Suggest("Separator")
	}
	maxRows := min(format.MaxValues/columnCount, format.MaxTexts/max(1, len(r.Roles)-columnCount))
	r.allocate(columnCount, maxRows)
	const maxBlockSize = 1 << 20
	var blocks [][]float64 // that precede r.values, if the estimate was too low; they are copied only once
	for {
		next, err := r.readRecord()
		isEnd := errors.Is(err, io.EOF) && r.terminator == "" || r.terminator != "" && strings.HasPrefix(next.Text, r.terminator)
		switch {
		case isEnd && r.rowCount > 0:
			if blocks != nil || cap(r.values) > 2*len(r.values) {
				r.values = slices.Concat(append(blocks, r.values)...)
			}
			return r.BuildTable(mat.NewDense(r.rowCount, columnCount, r.values), r.texts), nil
		case isEnd:
			err = format.Errorf("the table has no rows")
		case err != nil:
		case r.rowCount == maxRows:
			err = format.TooLargef("the table has over %d numbers or %d text fields", format.MaxValues, format.MaxTexts).At(next.Number, 0)
		case next.fields == nil:
			err = r.addComment(next.Line)
		default:
			if cap(r.values)-len(r.values) < columnCount {
				blocks, r.values = append(blocks, r.values), make([]float64, 0, columnCount+min(r.rowCount*columnCount, maxBlockSize))
			}
			err = r.addRow(next)
		}
		if err != nil {
			return format.Table{}, err
		}
	}
}

// allocate extrapolates the number of rows from the pending lines. It errs on the high side,
// since memory that is never written is not resident.
func (r *reader) allocate(columnCount, maxRows int) {
	sampleSize := 1
	for _, l := range r.Pending {
		sampleSize += max(len(l.Text)+1, len(r.Roles)) // A malformed line may lack even its separators.
	}
	capacity := int(min(1.1*float64(r.size)/float64(sampleSize)*float64(len(r.Pending))+1, float64(maxRows)))
	r.values, r.texts = make([]float64, 0, capacity*columnCount), make([][]string, len(r.Roles))
	for j := range r.texts {
		if !r.IsData(j) {
			r.texts[j] = make([]string, 0, capacity)
		}
	}
}

func (r *reader) addRow(next record) (err error) {
	if len(next.fields) < r.margin+len(r.Roles) {
		return r.newRaggedError(next, max(0, len(next.fields)-r.margin), "the row ends")
	}
	if r.margin > 0 && !all(next.fields[:r.margin], field.isBlank) {
		return next.Errorf(-1, "the row starts in a column that is blank above")
	}
	fields, extra := next.fields[r.margin:][:len(r.Roles)], next.fields[r.margin+len(r.Roles):]
	if j := slices.IndexFunc(extra, func(f field) bool { return !f.isBlank() }); j >= 0 && !r.isComment(extra[j].text) {
		return r.newRaggedError(next, len(fields)+j, "the row goes on")
	}
	r.rowCount, r.lastLine = r.rowCount+1, next.Number
	for j := range fields {
		f := &fields[j]
		if r.Roles[j] != format.Data {
			text, err := decodeText(next.Line, j, *f)
			if err != nil {
				return err
			}
			r.texts[j] = append(r.texts[j], text)
			continue
		}
		x, ok := parseNumber(f.text, r.decimal)
		if !ok && r.decimal == 0 {
			if r.decimal, err = r.detectDecimalMark([]row{{Line: next.Line, fields: fields}}); err != nil {
				return err
			}
			x, ok = parseNumber(f.text, r.decimal)
		}
		if !ok {
			return r.newValueError(next.Line, j, f.classify())
		}
		r.values = append(r.values, x)
	}
	return nil
}

var (
	commentedLabel = regexp.MustCompile(`^#+\s`)
	countLabel     = regexp.MustCompile(`^# [a-z]{3,}[^aiosu\W]s\b`) // "# reads", where # means "number of"
)

// addComment skips a comment, unless it fits the table as a row whose label starts with #.
func (r *reader) addComment(l lines.Line) error {
	if r.isOctave && r.rowCount > 0 && strings.HasPrefix(l.Text, "# name: ") {
		return l.Errorf(-1, "the Octave text file holds a second variable: save one matrix with save -ascii")
	}
	fields, _ := r.split(l.Text)
	if r.options.Comments == format.Present || r.IsData(0) || len(fields) < len(r.Roles) || !all(fields[len(r.Roles):], field.isBlank) ||
		!all(r.ListDataColumns(), func(j int) bool { return fields[j].classify().isNumber() }) {
		return nil
	}
	// A row that was commented out has its own label after the #, as in "# b,2".
	switch label := fields[0].text; {
	case label == "#" && r.rowCount > 0 || strings.HasPrefix(label, "# of ") || r.isWordVectors:
		return r.addRow(record{l, fields})
	case commentedLabel.MatchString(label) && !countLabel.MatchString(label):
		return nil
	}
	return l.Errorf(0, "%.40q may start a comment or label a row", fields[0].text).Suggest("Comments")
}

func (r *reader) newValueError(l lines.Line, j int, f field) error {
	err := l.Errorf(j, "%.40q is not a finite number", f.text)
	switch {
	case f.isNumber():
		return l.Errorf(j, "%.40q does not have the decimal mark %q of the other numbers", f.text, r.decimal).Suggest("Decimal")
	case !f.isWord():
		err.Reason = "a value is missing: " + err.Reason
	case r.rowCount == 1 && !r.HasHeader:
		err = err.Suggest("Header")
	}
	return r.suggestRole(err, j)
}

func (r *reader) newRaggedError(next record, j int, reason string) error {
	err := next.Errorf(j, "%s, but the table has %d columns, separated by %q; the line starts with %.20q", reason, r.margin+len(r.Roles), r.separator, next.Text)
	if r.rowCount == 0 {
		err = err.Suggest("Skip")
	}
	if r.separator == "," && len(r.Roles) <= 3 {
		err = err.Suggest("Decimal")
	}
	return err
}

// suggestRole names the setting that decides whether column j is data.
func (r *reader) suggestRole(err *format.Error, j int) *format.Error {
	if j == 0 && !slices.Contains(r.Roles[1:], format.Annotated) {
		return err.Suggest("Labels")
	}
	return err.Suggest("Drop")
}
