package delimited

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

var (
	gctVersion = regexp.MustCompile(`^#1\.[23]\s*$`)
	dimensions = regexp.MustCompile(`^\s*\d+\s+\d+(\s+\d+\s+\d+)?\s*$`)
)

// selectFormat returns the reader of a format that declares its layout in its first lines, or readDetected.
func (r *reader) selectFormat() func() (format.Table, error) {
	if len(r.Pending) < 2 {
		return r.readDetected
	}
	first, second := r.Pending[0].Text, r.Pending[1].Text
	if gctVersion.MatchString(first) && dimensions.MatchString(second) && len(r.Pending) > 2 && !dimensions.MatchString(r.Pending[2].Text) {
		return r.readGCT
	}
	if strings.HasPrefix(first, "!Series_") || strings.HasPrefix(first, "!Sample_") || strings.HasPrefix(first, geoTableBegin) {
		return r.readGEO
	}
	// A vector is a token and size[1] numbers. With one number the first line could be a row itself.
	if size := parseDimensions(first); len(size) == 2 && r.options.Header == format.Detect && cmp.Or(r.options.Separator, ' ') == ' ' {
		r.separator = " "
		fields, _ := r.split(second)
		if float64(len(fields)) == size[1]+1 && (size[1] > 1 || size[1] == 1 && fields[0].classify().isWord()) {
			return r.readWordVectors
		}
	}
	return r.readDetected
}

// parseDimensions returns float64 values, whose products cannot overflow, or nil.
func parseDimensions(text string) (size []float64) {
	if dimensions.MatchString(text) {
		for digits := range strings.FieldsSeq(text) {
			n, _ := strconv.ParseFloat(digits, 64) // Digits can only overflow, to +Inf.
			size = append(size, n)
		}
	}
	return size
}

// readWordVectors reads the text format of word2vec and fastText, which starts with its dimensions.
func (r *reader) readWordVectors() (format.Table, error) {
	declaration := r.Pending[0]
	size := parseDimensions(declaration.Text)
	r.Pending, r.noComments, r.noQuotes = r.Pending[1:], true, true
	if err := format.CheckSize(size[0] * size[1]); err != nil {
		return format.Table{}, format.AsError(err).At(declaration.Number, 0).Suggest("Skip")
	}
	t, err := r.readDeclared(row{}, 1, int(size[1])+1)
	if err == nil && float64(r.rowCount) != size[0] {
		err = declaration.Errorf(0, "the word2vec header declares %v vectors, but the file has %d", size[0], r.rowCount).Suggest("Skip")
	}
	return t, err
}

// readGCT reads GenePattern's expression format. Version 1.2 has two columns of annotations, and
// version 1.3 declares how many it has of rows and of columns.
func (r *reader) readGCT() (format.Table, error) {
	declaration := r.Pending[1]
	size := append(parseDimensions(declaration.Text), 1, 0)
	r.Pending, r.separator, r.noComments = r.Pending[2:], "\t", true
	if err := format.CheckSize(max(1, size[0]+size[3]) * (size[1] + size[2])); err != nil {
		return format.Table{}, format.AsError(err).At(declaration.Number, 0)
	}
	header, err := r.readHeader()
	if err != nil {
		return format.Table{}, err
	}
	annotationCount := 1 + int(size[2])
	if expected := annotationCount + int(size[1]); len(header.fields) != expected {
		return format.Table{}, header.Errorf(-1, "the GCT header has %d columns, but line %d implies %d", len(header.fields), declaration.Number, expected)
	}
	var metadata []record
	for range int(size[3]) {
		next, err := r.readRecord()
		if err != nil {
			return format.Table{}, err
		}
		metadata = append(metadata, record{next.Line, slices.Clone(next.fields)})
	}
	t, err := r.readDeclared(header, annotationCount, len(header.fields), metadata...)
	if err == nil && float64(r.rowCount) != size[0] {
		err = declaration.Errorf(0, "the GCT file declares %v rows, but has %d", size[0], r.rowCount)
	}
	return t, err
}

const geoTableBegin = "!series_matrix_table_begin"

// readGEO reads a series matrix of the Gene Expression Omnibus, whose "!Sample_" lines annotate the columns.
func (r *reader) readGEO() (format.Table, error) {
	r.separator, r.noComments = "\t", true
	var metadata []record
	for {
		l, err := r.ReadLine()
		if err != nil {
			return format.Table{}, err
		}
		if strings.HasPrefix(l.Text, geoTableBegin) {
			break
		}
		if strings.HasPrefix(l.Text, "!Sample_") {
			fields, _ := r.split(l.Text[1:])
			metadata = append(metadata, record{l, slices.Clone(fields)})
		}
	}
	header, err := r.readHeader()
	if err != nil {
		return format.Table{}, err
	}
	r.terminator = "!series_matrix_table_end"
	return r.readDeclared(header, 1, len(header.fields), metadata...)
}

func (r *reader) readHeader() (row, error) {
	next, err := r.readRecord()
	return newRow(next.Line, next.fields), err
}

// readDeclared reads rows of width fields, the first annotationCount of which are not data.
// Each metadata record holds the name of a column annotation and then a value for each column.
func (r *reader) readDeclared(header row, annotationCount, width int, metadata ...record) (t format.Table, err error) {
	if err := r.setSchema(header, width); err != nil {
		return t, err
	}
	for j := range width {
		if j < annotationCount {
			r.Decide(j, format.Annotated)
		}
		r.Decide(j, format.Data)
	}
	if r.LabelColumn < 0 && r.Roles[0] == format.Annotated {
		r.LabelColumn = 0
	}
	r.decimal = cmp.Or(r.decimal, '.')
	if t, err = r.readBody(); err != nil {
		return t, err
	}
	for _, next := range metadata {
		if len(next.fields) < width {
			return t, r.newRaggedError(next, len(next.fields), "the annotation ends")
		}
		annotation := format.Annotation{Name: next.fields[0].text}
		for j, f := range next.fields {
			if r.IsData(j) {
				annotation.Values = append(annotation.Values, strings.ToValidUTF8(f.text, "\uFFFD"))
			}
		}
		t.ColumnAnnotations = append(t.ColumnAnnotations, annotation)
	}
	return t, nil
}
