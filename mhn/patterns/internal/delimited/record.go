package delimited

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
	"github.com/assocmem/assocmem/mhn/patterns/internal/lines"
)

const (
	maxColumns     = 1 << 20
	maxQuotedLines = 100 // in one record
	maxSharedSize  = 64  // of the lines whose labels keep them in memory, to save an allocation

	// lineBreak stands for a line break inside quotes, so that a record is one line to encoding/csv.
	lineBreak = "\r"
)

// A record is a line split into fields, or several lines if a quoted field spans them.
type record struct {
	lines.Line
	fields []field // nil for a comment
}

// A recordReader splits lines into fields.
type recordReader struct {
	*lines.Reader
	options    format.Options
	separator  string // " " means any run of spaces and tabs; "" makes each character a field
	noComments bool
	noQuotes   bool

	buffer []field
	source strings.Reader
	csv    *csv.Reader // of source
}

func newRecordReader(source io.Reader, o format.Options) *recordReader {
	r := &recordReader{Reader: lines.NewReader(source, o.Skip), options: o, noComments: o.Comments == format.Absent}
	r.csv = csv.NewReader(&r.source)
	r.csv.FieldsPerRecord, r.csv.LazyQuotes, r.csv.ReuseRecord = -1, true, true
	return r
}

// readRecord returns the next record, whose fields are valid until the next call, or io.EOF.
func (r *recordReader) readRecord() (record, error) {
	l, err := r.ReadLine()
	if err != nil || r.isComment(l.Text) {
		return record{Line: l}, err
	}
	fields, unclosed := r.splitData(l.Text)
	for last := l.Number; unclosed; {
		next, err := r.ReadLine()
		if errors.Is(err, io.EOF) || next.Number > l.Number+maxQuotedLines || len(l.Text) > lines.MaxSize {
			return record{}, l.Errorf(-1, "the line opens a quote that is not closed")
		} else if err != nil {
			return record{}, err
		}
		l.Text, last = l.Text+strings.Repeat(lineBreak, next.Number-last)+next.Text, next.Number
		fields, unclosed = r.split(l.Text)
	}
	if len(fields) > maxColumns+1 {
		return record{}, format.TooLargef("the line has over %d columns: save the table as .npy", maxColumns).At(l.Number, 0)
	}
	return record{l, fields}, nil
}

// splitData is split without any comment that follows a number. Any other # is part of a name.
func (r *recordReader) splitData(text string) (fields []field, unclosed bool) {
	if i := strings.IndexByte(text, '#'); i > 0 {
		for _, i := range []int{i, strings.LastIndexByte(text, '#')} {
			fields, unclosed = r.split(text[:i])
			if !unclosed && endsWithNumbers(fields, 1) && r.isComment(text[i:]) && !strings.Contains(text[i:], `"`) {
				return fields, false
			}
		}
	}
	return r.split(text)
}

var spaceAfterQuote = regexp.MustCompile(`" +([,;|\t])`)

// split returns the fields of text, and whether the last is a quoted field that continues on the next line.
func (r *recordReader) split(text string) (fields []field, unclosed bool) {
	switch r.separator {
	case " ":
		text = strings.ReplaceAll(text, "\t", " ")
	case "":
		r.buffer = r.buffer[:0]
		for digit := range strings.SplitSeq(text[:min(len(text), maxColumns+2)], "") {
			r.buffer = append(r.buffer, field{text: strings.TrimSpace(digit)})
		}
		return r.buffer, false
	}
	quoteCount := r.splitPlain(text)
	isPlain := strings.Count(text, `"`) == quoteCount && (quoteCount == 0 || !strings.Contains(text, lineBreak))
	if isPlain || r.noQuotes || len(r.buffer) > maxColumns+1 || r.splitQuoted(text) {
		return r.buffer, false
	}
	// A line that ends with numbers is a complete row, and its quote is part of a word. One number
	// is weak evidence after punctuation, as in the name "Weight, 2020".
	return r.buffer, strings.Contains(text, lineBreak) || !endsWithNumbers(r.buffer, 1+strings.Count(",;", r.separator))
}

// splitPlain fills r.buffer with the parts of text between separators, and returns the number of quotes
// that it removed from around them. If text has no other quote, encoding/csv would give the same fields.
// Unlike strings.Fields, it keeps no-break spaces within words and numbers.
func (r *recordReader) splitPlain(text string) (quoteCount int) {
	fields, separator := r.buffer[:0], r.separator[0]
	for end := 0; end <= len(text) && len(fields) <= maxColumns+1; end++ {
		start := end
		for end < len(text) && text[end] != separator {
			end++
		}
		part := text[start:end]
		if part == "" && separator == ' ' {
			continue
		}
		fields = append(fields, field{})
		f := &fields[len(fields)-1] // Assigning in place avoids a slow copy.
		if len(part) > 1 && part[0] == '"' && part[len(part)-1] == '"' && !r.noQuotes {
			part, f.quoted, quoteCount = part[1:len(part)-1], true, quoteCount+2
		}
		f.text = strings.TrimSpace(part)
	}
	r.buffer = fields
	return quoteCount
}

// splitQuoted fills r.buffer with the fields of text, unless a quote is left open.
func (r *recordReader) splitQuoted(text string) bool {
	if r.separator != " " && strings.Contains(text, `" `) {
		text = spaceAfterQuote.ReplaceAllString(text, `"$1`)
	}
	text = strings.TrimRight(text, " ") + "\n"
	r.source.Reset(text)
	r.csv.Comma, r.csv.TrimLeadingSpace = rune(r.separator[0]), r.separator == " " || r.separator != "\t" && strings.Contains(text, ` "`)
	values, err := r.csv.Read()
	if err != nil || strings.HasSuffix(values[len(values)-1], "\n") {
		return false
	}
	r.buffer = r.buffer[:0]
	for j, value := range values {
		_, column := r.csv.FieldPos(j)
		quoted := strings.HasPrefix(text[column-1:], `"`)
		if quoted {
			value = strings.ReplaceAll(value, lineBreak, "\n")
		}
		r.buffer = append(r.buffer, field{text: strings.TrimSpace(value), quoted: quoted})
	}
	return true
}

func endsWithNumbers(fields []field, count int) bool {
	return len(fields) >= count && all(fields[len(fields)-count:], func(f field) bool { return f.classify().isNumber() })
}

// isComment reports whether text starts with a # that is not part of a spreadsheet's error value.
func (r *recordReader) isComment(text string) bool {
	text = strings.TrimSpace(text)
	return !r.noComments && strings.HasPrefix(text, "#") && !startsWithErrorValue.MatchString(text)
}

// peekSample fills r.Pending with the lines from which the layout is detected.
func (r *recordReader) peekSample() error {
	const (
		minLines, maxLines = 8, 200 // not counting comments
		maxSize            = 32 << 10
		maxComments        = 1 << 20
	)
	var head []lines.Line
	for count, size := 0, 0; count < minLines || count < maxLines && size < maxSize; {
		l, err := r.ReadLine()
		if errors.Is(err, io.EOF) {
			break
		}
		switch {
		case err != nil:
			return err
		case strings.Contains(l.Text, "\x00"):
			return l.Errorf(-1, "the line holds a zero byte, expected text in UTF-8, or in UTF-16 with a byte-order mark")
		case len(head) > maxComments:
			return format.TooLargef("the file starts with over %d comments", maxComments).Suggest("Skip")
		case !r.isComment(l.Text):
			count, size = count+1, size+len(l.Text)
		}
		head = append(head, l)
	}
	r.Pending = head
	return nil
}

// decodeText returns the text of the field with index j.
func decodeText(l lines.Line, j int, f field) (string, error) {
	if !utf8.ValidString(f.text) {
		return "", l.Errorf(j, "%.40q is not UTF-8: save the file in that encoding", f.text)
	}
	if f.quoted && strings.HasPrefix(f.text, "'") && formula.MatchString(f.text) {
		f.text = f.text[1:]
	}
	if len(l.Text) > maxSharedSize {
		return strings.Clone(f.text), nil
	}
	return f.text, nil
}
