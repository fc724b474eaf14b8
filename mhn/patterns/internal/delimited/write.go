package delimited

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// Write encodes the annotations and the data of t as CSV, under a header if any column has a name.
//
// All text is quoted and every number has a decimal point or an exponent, so that no header or label
// can be taken for data, nor data for an index. Package encoding/csv cannot force quotes.
func Write(w io.Writer, t format.Table) error {
	rowCount, columnCount := t.Data.Dims()
	var line []byte
	flush := func() error {
		line[len(line)-1] = '\n'
		_, err := w.Write(line)
		line = line[:0]
		return err
	}
	// A first row without a label would be mistaken for a header.
	if t.Columns != nil || slices.ContainsFunc(t.Annotations, func(a format.Annotation) bool { return a.Name != "" || strings.TrimSpace(a.Values[0]) == "" }) {
		for _, annotation := range t.Annotations {
			line = appendText(line, annotation.Name)
		}
		for j := range columnCount {
			name := strconv.Itoa(j)
			if t.Columns != nil {
				name = t.Columns[j]
			}
			line = appendText(line, name)
		}
		if err := flush(); err != nil {
			return err
		}
	}
	for i := range rowCount {
		for _, annotation := range t.Annotations {
			line = appendText(line, annotation.Values[i])
		}
		for _, x := range t.Data.RawRowView(i) {
			line = appendNumber(line, x)
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return nil
}

// formula matches text that a spreadsheet would evaluate, after any apostrophes that escape it.
var formula = regexp.MustCompile(`^'*\s*[-+=@]`)

func appendText(line []byte, text string) []byte {
	if _, err := strconv.ParseFloat(text, 64); err != nil && formula.MatchString(text) {
		text = "'" + text
	}
	return append(line, `"`+strings.ReplaceAll(text, `"`, `""`)+`",`...)
}

func appendNumber(line []byte, x float64) []byte {
	start := len(line)
	line = strconv.AppendFloat(line, x, 'g', -1, 64)
	if !bytes.ContainsAny(line[start:], ".e") {
		line = append(line, ".0"...)
	}
	return append(line, ',')
}
