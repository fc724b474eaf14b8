package delimited

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
	"github.com/assocmem/assocmem/mhn/patterns/internal/lines"
)

// A row is a record of the sample, with classified fields.
type row struct {
	lines.Line
	fields      []field // without the margin and trailing blanks
	paddedCount int     // with trailing blanks
}

func newRow(l lines.Line, fields []field) row {
	r := row{l, make([]field, max(1, len(fields))), len(fields)}
	for j, f := range fields {
		r.fields[j] = f.classify()
	}
	for len(r.fields) > 1 && r.last().isBlank() {
		r.fields = r.fields[:len(r.fields)-1]
	}
	return r
}

func (r row) last() field { return r.fields[len(r.fields)-1] }

// A sample is the start of a file, from which its layout is detected.
type sample struct {
	*reader
	width  int    // the number of fields in a row of data
	isText []bool // for each of them
	above  []row  // titles, and perhaps a header
	body   []row

	firstNumeric, lastNumeric int          // the outermost columns that are not text
	quotesMarkText            bool         // as the numbers are not quoted
	suspects                  map[int]bool // the numeric columns that may not be data; true if their names say so
}

// readDetected detects the layout from the pending lines, and reads the table.
func (r *reader) readDetected() (format.Table, error) {
	r.isOctave = len(r.Pending) > 0 && strings.HasPrefix(r.Pending[0].Text, "# Created by Octave")
	s := sample{reader: r, suspects: map[int]bool{}}
	if err := s.detectLayout(); err != nil {
		return format.Table{}, err
	}
	t, err := r.readBody()
	if err != nil {
		return t, err
	}
	return t, s.checkAmbiguities(t)
}

// detectLayout consumes the pending lines, and leaves those below the header pending again.
func (s *sample) detectLayout() error {
	s.detectSeparator()
	var head, comments []lines.Line
	for len(s.Pending) > 0 {
		next, err := s.readRecord()
		if err != nil {
			return err
		}
		head = append(head, next.Line)
		if next.fields == nil {
			comments = append(comments, next.Line)
		} else {
			s.body = append(s.body, newRow(next.Line, next.fields))
		}
	}
	s.trimMargin()
	if err := s.findBody(); err != nil {
		return err
	}
	header, err := s.findHeader(comments)
	if err != nil {
		return err
	}
	s.Pending = slices.DeleteFunc(head, func(l lines.Line) bool {
		return l.Number <= header.Number || l.Number < s.body[0].Number && !s.isComment(l.Text)
	})
	return s.assignColumns(header)
}

// trimMargin removes the blank columns on the left of a spreadsheet's table.
func (s *sample) trimMargin() {
	var indents []int
	for _, r := range s.body {
		if isTitle := len(r.fields) == 1 && r.last().isWord(); !isTitle {
			indents = append(indents, max(0, slices.IndexFunc(r.fields, func(f field) bool { return !f.isBlank() })))
		}
	}
	if len(indents) < 2 {
		return
	}
	s.margin = slices.Min(indents)
	for i, r := range s.body {
		if len(r.fields) > s.margin {
			s.body[i].fields, s.body[i].paddedCount = r.fields[s.margin:], r.paddedCount-s.margin
		}
	}
}

// findBody sets the width of the table, and moves the lines that precede its data to s.above.
// A line that may be malformed data counts as data, so that it is reported and never dropped.
func (s *sample) findBody() error {
	if len(s.body) == 0 {
		return format.Errorf("the file holds no numbers, unless in comments").Suggest("Comments")
	}
	votes := map[int]int{}
	for _, r := range s.body {
		width := len(r.fields)
		votes[width] += count(r.fields, field.isNumber)
		if votes[width] > 0 && cmp.Or(votes[width]-votes[s.width], width-s.width) > 0 {
			s.width = width
		}
	}
	s.findTextColumns(slices.DeleteFunc(slices.Clone(s.body), func(r row) bool {
		return len(r.fields) != s.width || !slices.ContainsFunc(r.fields, field.isNumber)
	}))
	start := slices.IndexFunc(s.body, s.mayBeData)
	if start < 0 || s.width == 0 {
		r := s.body[min(1, len(s.body)-1)] // The first may be a header.
		return r.Errorf(len(r.fields)-1, "%.40q is not a number, and the start of the file holds no row of numbers", r.last().text).
			Suggest("Separator").Suggest("Skip")
	}
	// Among labelled rows, one that is too short looks like the title "Run,5".
	for start > 0 && s.isNumeric(s.body[start-1]) && s.body[start].fields[0].isWord() && s.isNumeric(s.body[start]) {
		start--
	}
	s.above, s.body = s.body[:start], s.body[start:]
	return nil
}

// mayBeData also holds for a row with another separator, or with an unquoted separator in its label.
func (s *sample) mayBeData(r row) bool {
	return most(r.fields, field.isNumber) || all(r.fields, func(f field) bool { return f.isNumber() || f.countJoinedNumbers() > 1 }) ||
		s.isNumeric(r) && (len(r.fields) == s.width || !r.fields[0].isWord() || s.width == 1 && r.last().isFloat()) ||
		s.separator != " " && slices.Contains(s.isText, true) && len(r.fields) > s.width && count(r.fields, field.isNumber) == len(s.selectValues(row{fields: r.fields[:s.width]}, 0))
}

// findTextColumns marks the columns that hold more words than numbers, and those that are quoted
// beside unquoted numbers, as R writes row names and factors.
func (s *sample) findTextColumns(rows []row) {
	s.isText = make([]bool, s.width)
	s.firstNumeric, s.lastNumeric = s.width, -1
	s.quotesMarkText = len(rows) > 0 && slices.ContainsFunc(rows[len(rows)-1].fields, field.isBareNumber)
	for j := range s.isText {
		cells := column(rows, j)
		isQuotedText := func(f field) bool {
			return f.quoted && (!f.isNumber() || f.isInteger() || j < s.firstNumeric && !f.hasComma())
		}
		s.isText[j] = count(cells, field.isWord) > count(cells, field.isNumber) || s.quotesMarkText && len(cells) > 0 && all(cells, isQuotedText)
		if !s.isText[j] {
			s.firstNumeric, s.lastNumeric = min(s.firstNumeric, j), j
		}
	}
}

// isNumeric reports whether a row has values and no word among them, except perhaps a label before them.
func (s *sample) isNumeric(r row) bool { return s.findWord(r) < 0 && len(s.selectValues(r, 0)) > 0 }

// findWord returns the index of the first word outside the text columns that cannot be a label, or −1.
func (s *sample) findWord(r row) int {
	for j := min(1, len(s.selectValues(r, 1))); j < len(r.fields); j++ {
		if r.fields[j].isWord() && (j >= len(s.isText) || !s.isText[j]) {
			return j
		}
	}
	return -1
}

// selectValues returns the fields of a row from the index first on that are not in text columns.
func (s *sample) selectValues(r row, first int) []field {
	values := make([]field, 0, max(0, len(r.fields)-first))
	for j := first; j < len(r.fields); j++ {
		if j >= len(s.isText) || !s.isText[j] {
			values = append(values, r.fields[j])
		}
	}
	return values
}

// selectAllValues concatenates selectValues over the body.
func (s *sample) selectAllValues(first int) (values []field) {
	for _, r := range s.body {
		values = append(values, s.selectValues(r, first)...)
	}
	return values
}

// column returns the fields with index j, of the rows that have one.
func column(rows []row, j int) []field {
	fields := make([]field, 0, len(rows))
	for _, r := range rows {
		if j < len(r.fields) {
			fields = append(fields, r.fields[j])
		}
	}
	return fields
}
