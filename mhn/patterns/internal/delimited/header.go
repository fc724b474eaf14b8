package delimited

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
	"github.com/assocmem/assocmem/mhn/patterns/internal/lines"
)

var (
	commentMark     = regexp.MustCompile(`^\s*#+ *`)
	malformedNumber = regexp.MustCompile(`^\P{L}*\pN|\pN[.,]\pN`) // 5kg, $3, about 1.5
	textColumnName  = regexp.MustCompile(`^(?i:desc(ription)?|symbol|kind|country|region|city|date|condition|tissue)$`)
	decimalComma    = regexp.MustCompile(`^-?\d+,\d+$`)
)

// findHeader returns the names of all columns, or a row without fields if the table has none.
// It removes a header of numbers from s.body.
func (s *sample) findHeader(comments []lines.Line) (row, error) {
	if s.options.Header == format.Absent {
		// A line as wide as the table is then data, whatever it holds.
		if n := len(s.above); n > 0 && len(s.above[n-1].fields) == s.width {
			s.body = slices.Insert(s.body, 0, s.above[n-1])
		}
		return row{}, nil
	}
	if header, err := s.findWordHeader(); header.fields != nil || err != nil {
		return header, err
	}
	// NumPy writes its header as a comment.
	if n := count(comments, func(l lines.Line) bool { return l.Number < s.body[0].Number }); n > 0 {
		fields, _ := s.split(commentMark.ReplaceAllString(comments[n-1].Text, ""))
		r := newRow(comments[n-1], fields)
		isRemark := s.width == 1 && strings.Contains(r.last().text, " ") || s.isText[s.width-1] && s.isProse(r)
		if len(r.fields) == s.width && !isRemark && (s.options.Header == format.Present || !s.isNumeric(r)) {
			return r, s.checkSecondHeader(r)
		}
	}
	return s.findNumberHeader()
}

// findWordHeader returns the line above the data, unless it is a title.
func (s *sample) findWordHeader() (row, error) {
	if len(s.above) == 0 {
		return row{}, nil
	}
	r := s.above[len(s.above)-1]
	n := len(r.fields)
	if n > s.width && n <= s.body[0].paddedCount && !s.isProse(r) {
		s.width = n // The last columns are blank in most rows.
	}
	switch {
	case n == s.width:
		mayBeData := func(f field) bool {
			return f.isBareNumber() || n == 1 && !f.quoted && malformedNumber.MatchString(f.text)
		}
		if s.options.Header == format.Detect && !r.fields[0].isBlank() && slices.ContainsFunc(r.fields, mayBeData) {
			j := max(0, s.findWord(r))
			return row{}, r.Errorf(j, "%.40q is not a number, and the line may be a header, a title or malformed data", r.fields[j].text).
				Suggest("Header").Suggest("Skip")
		}
		if len(s.above) > 1 && n > 1 {
			if other := s.above[len(s.above)-2]; len(other.fields) == n && (s.separator == " " || !s.isProse(other)) {
				return row{}, other.Errorf(-1, "this line and line %d both look like a header", r.Number).Suggest("Skip")
			}
		}
		return r, s.checkSecondHeader(r)
	case n == s.width-1 && (n > 1 || r.paddedCount < s.body[0].paddedCount): // A spreadsheet pads a title to the full width.
		return s.checkShortHeader(r)
	case n > s.width && !s.isProse(r):
		return row{}, s.body[0].Errorf(s.width, "a value is missing, unless line %d with its %d names is a title", r.Number, n).Suggest("Skip")
	}
	return row{}, nil
}

// checkSecondHeader rejects a row of years below words, which may be a title with one word for each column.
func (s *sample) checkSecondHeader(header row) error {
	years := s.selectValues(s.body[0], 0)
	if s.isProse(header) && s.options.Header == format.Detect && len(years) > 1 && years[0].isYear() && isSequence(years, int(years[0].value)) &&
		!slices.ContainsFunc(s.selectValues(s.body[len(s.body)-1], 0), field.isYear) {
		return header.Errorf(-1, "this line and line %d both look like a header", s.body[0].Number).Suggest("Skip").Suggest("Header")
	}
	return nil
}

// isProse reports whether the separators in a line may be the punctuation of a title.
func (s *sample) isProse(r row) bool {
	return s.separator == " " || strings.Contains(r.Text, s.separator+" ")
}

// checkShortHeader classifies a line with one field fewer than the rows, which R writes above row names.
func (s *sample) checkShortHeader(r row) (row, error) {
	labels, hasSeveralNames := column(s.body, 0), len(r.fields) > 1
	isNumbered := isSequence(labels, 0) || isSequence(labels, 1)
	isIndexed := hasSeveralNames && len(labels) > 1 && areIdentifiers(labels)
	mayBeTitle := !hasSeveralNames || s.isProse(r) || s.isNumeric(r)
	switch {
	case s.options.Labels == format.Absent:
		return row{}, nil
	case s.isText[0] && (hasSeveralNames || r.last().quoted),
		isIndexed && (isNumbered || most(s.selectAllValues(1), field.isFractional)),
		s.options.Labels == format.Present && (isNumbered || isIndexed || !mayBeTitle || s.options.Header == format.Present):
		return row{Line: r.Line, fields: slices.Concat([]field{{}}, r.fields)}, nil // The labels have no name.
	case isIndexed, isNumbered && (hasSeveralNames || len(labels) > 2), !mayBeTitle:
		return row{}, r.Errorf(-1, "the line has %d fields and the rows have %d, so it may be a header above row labels or a title", len(r.fields), s.width).
			Suggest("Labels").Suggest("Skip")
	case s.mayHaveDecimalCommas():
		return row{}, r.Errorf(-1, "the line may be a title above two columns, or the name of one with decimal commas").Suggest("Skip").Suggest("Decimal")
	}
	return row{}, nil
}

// mayHaveDecimalCommas reports whether each row could be one number, as 3,14 could.
func (s *sample) mayHaveDecimalCommas() bool {
	return s.options.Separator == 0 && s.options.Decimal == 0 &&
		all(s.body, func(r row) bool { return decimalComma.MatchString(r.Text) }) && !all(column(s.body, 1), field.isBinary)
}

// findNumberHeader removes the first row from the body if its numbers are the names of the columns.
func (s *sample) findNumberHeader() (row, error) {
	r, rest := s.body[0], *s
	rest.body = s.body[1:]
	isShort := len(r.fields) == s.width-1
	if isShort {
		r.fields = slices.Concat([]field{{}}, r.fields)
	}
	switch fits := len(rest.body) > 0 && len(r.fields) == s.width; {
	case !fits && s.options.Header == format.Present:
		return row{}, r.Errorf(-1, "the header is not followed by rows of %d fields", len(r.fields)).Suggest("Header")
	case !fits:
	case s.options.Header == format.Present || rest.isHeader(r, isShort):
		s.body = rest.body
		return r, nil
	case !isShort && rest.mayBeHeader(r):
		return row{}, r.Errorf(-1, "%.40q may be a header or data", r.Text).Suggest("Header")
	}
	return row{}, nil
}

// isHeader reports whether a row of numbers is certainly the header of s.body: it alone is quoted,
// or it has no name for an index. A missing value or a short row must not be mistaken for that.
func (s *sample) isHeader(r row, isShort bool) bool {
	names, labels := s.selectValues(r, min(1, s.width-1)), column(s.body, 0)
	isName := func(f field) bool { return !f.isNumber() || f.quoted && !f.hasComma() } // A decimal comma needs quotes anyway.
	if all(r.fields, isName) && r.last().quoted && !all(r.fields, field.isBlank) && slices.ContainsFunc(s.body[0].fields, field.isBareNumber) {
		return true
	}
	if !r.fields[0].isBlank() || s.width == 1 {
		return false
	}
	hasDefaultNames, isNumbered := isSequence(names, 0), isSequence(labels, 0)
	isAboveFloats := all(labels, field.isInteger) && all(s.selectAllValues(1), field.isFloat)
	hasIndex := s.isText[0] || isNumbered && (isAboveFloats || len(labels) > 2)
	if isShort {
		return hasDefaultNames && (hasIndex || isAboveFloats)
	}
	return hasIndex || hasDefaultNames && (isNumbered || isAboveFloats || len(names) > 2)
}

const (
	minUnlikelyOrder = 8    // n random values are monotonic with probability 2/n!
	minOutlierGap    = 3    // in ranges of the data, which even a sorted table rarely exceeds
	minComparedCount = 8    // of values, for their range and notation to be significant
	maxNameDecimals  = 2    // of a time or wavelength that is typed as a name
	gridTolerance    = 1e-9 // in steps, for the rounding of decimal fractions
)

// mayBeHeader reports whether a row of numbers is unlike s.body, as years, wavelengths, sample
// numbers and pandas' default names 0,1,2 are.
func (s *sample) mayBeHeader(r row) bool {
	first := 0
	if s.options.Labels == format.Present && !slices.Contains(s.isText, true) {
		first = 1
	}
	names, values := s.selectValues(r, first), s.selectAllValues(first)
	n, hasLabels := len(names), first == 1 || slices.Contains(s.isText, true)
	switch {
	case n == 0 || len(values) == 0 || !all(names, field.isNumber) || s.separator == "":
		return false
	case n > 2 && len(s.body) > 2 && all(names, field.isInteger) && !all(names, field.isBinary) && areNearlyAllFractional(values):
		return true
	case !isMonotonic(names):
		return false
	case slices.ContainsFunc(r.fields, field.isColumnName):
		return true
	case isSequence(names, 0):
		return n > 2 || n == 2 && !all(values, field.isBinary) || all(values, field.isFloat)
	}
	sorted := sortedValues(values)
	gap, spread := min(names[0].value, names[n-1].value)-sorted[len(sorted)-1], sorted[len(sorted)-1]-sorted[0]
	decimals := slices.MaxFunc(names, func(a, b field) int { return a.countDecimals() - b.countDecimals() }).countDecimals()
	isShort, isOutlying := decimals <= maxNameDecimals, len(s.body) > 1 && gap > minOutlierGap*spread
	isRounded := isShort && most(values, func(f field) bool { return f.countDecimals() > decimals })
	if all(names, field.isYear) && !slices.ContainsFunc(s.selectValues(s.body[0], first), field.isYear) && (n > 1 || isOutlying || isRounded) {
		return true
	}
	if all(names, field.isFractional) && isShort && n > 1 && len(values) >= minComparedCount && !slices.ContainsFunc(values, field.isFractional) {
		return true
	}
	if n < 3 || len(s.body) < 2 && !hasLabels {
		return (n == 2 || isRounded) && isShort && isOutlying && len(values) >= minComparedCount
	}
	isOnGrid := func(j int) bool {
		return math.Abs((names[j].value-names[0].value)/(names[1].value-names[0].value)-float64(j)) < gridTolerance
	}
	isAloneMonotonic := !most(s.body, func(r row) bool { return isMonotonic(s.selectValues(r, first)) })
	return isOutlying || isAloneMonotonic && (isRounded || n >= minUnlikelyOrder || isOnGrid(2) && isOnGrid(n-1) && (n > 3 || gap > 0))
}

func (f field) isYear() bool { return f.isInteger() && f.value >= 1900 && f.value <= 2100 }

// isColumnName reports whether a field is a usual name of a column of labels.
func (f field) isColumnName() bool {
	return identifierName.MatchString(f.text) || textColumnName.MatchString(f.text)
}

func (f field) countDecimals() int {
	_, fraction, _ := strings.Cut(strings.ReplaceAll(f.text, ",", "."), ".")
	return len(fraction)
}

// areNearlyAllFractional allows for the values that rounding to one decimal leaves integral.
func areNearlyAllFractional(fields []field) bool {
	return 4*count(fields, field.isFractional) > 3*len(fields)
}
