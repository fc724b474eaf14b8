package delimited

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/assocmem/assocmem/mhn/patterns/internal/lines"
)

const (
	// commonSeparators are tried in this order: those that are rare within a field come first.
	commonSeparators = "\t;|, "
	// Separators holds every separator that can be set.
	Separators = commonSeparators + ":!$%&*/=@\\^~"
)

// separatorDeclaration matches the first line with which Excel lets a file declare its separator.
var separatorDeclaration = regexp.MustCompile(`^"?(?i:sep)=([` + regexp.QuoteMeta(Separators) + `])"?[,;\t]*$`)

// detectSeparator sets r.separator to that under which the pending lines look most like rows of numbers.
func (r *recordReader) detectSeparator() {
	var head []field // the lines that are not comments, unsplit
	declared := ""
	r.Pending = slices.DeleteFunc(r.Pending, func(l lines.Line) bool {
		match := separatorDeclaration.FindStringSubmatch(l.Text)
		if match != nil && head == nil {
			declared = match[1]
		} else if !r.isComment(l.Text) {
			head = append(head, field{text: strings.TrimRight(l.Text, " ")})
		}
		return match != nil && head == nil
	})
	switch {
	case r.options.Separator != 0:
		r.separator = string(r.options.Separator)
	case declared != "" || areBitStrings(head):
		r.separator = declared
	default:
		best, bestScore := ",", 0
		for r.separator = range strings.SplitSeq(commonSeparators, "") {
			if score := r.scoreSeparator(head); score > bestScore {
				best, bestScore = r.separator, score
			}
		}
		r.separator = best
	}
}

func (r *recordReader) scoreSeparator(head []field) (score int) {
	const (
		prefixSize = 1 << 10 // of a line, which is enough to judge it

		someNumbers     = 1 // and others that are not split
		wordsAndNumbers = 3
		onlyNumbers     = 4 // so 1,5 is two numbers
	)
	for _, l := range head {
		fields, _ := r.splitData(l.text[:min(len(l.text), prefixSize)])
		fields = newRow(lines.Line{}, fields).fields
		switch {
		case !slices.ContainsFunc(fields, field.isNumber):
		case r.separator == string(r.options.Decimal) && !slices.ContainsFunc(fields, field.isQuoted):
		case slices.ContainsFunc(fields, func(f field) bool { return f.countJoinedNumbers() > 0 }):
			score += someNumbers
		case len(fields) == 1 || slices.ContainsFunc(fields, field.isWord):
			score += wordsAndNumbers
		default:
			score += onlyNumbers
		}
	}
	return score
}

// countJoinedNumbers counts the numbers that another separator would split from an unquoted word.
// Spaces count only if they leave nothing but numbers, since "day 1" is a name.
func (f field) countJoinedNumbers() int {
	if !f.isWord() || f.quoted {
		return 0
	}
	isNumber := func(text string) bool { return field{text: strings.TrimSpace(text)}.classify().isNumber() }
	splitAt := func(separators string) []string {
		return strings.FieldsFunc(f.text, func(c rune) bool { return strings.ContainsRune(separators, c) })
	}
	if parts := splitAt(commonSeparators); all(parts, isNumber) {
		return len(parts)
	}
	return count(splitAt("\t;|,"), isNumber)
}

// areBitStrings reports whether the fields are binary patterns written without separators: digits
// 0 and 1 that have a leading zero, or are too many for a plausible number.
func areBitStrings(fields []field) bool {
	const minUnambiguous = 8
	return len(fields) > 0 && all(fields, func(f field) bool { return len(f.text) > 1 && strings.Trim(f.text, "01") == "" }) &&
		slices.ContainsFunc(fields, func(f field) bool { return f.text[0] == '0' || len(f.text) >= minUnambiguous })
}

// detectDecimalMark returns the decimal mark of the numbers in the rows' data columns, or 0 if none has one.
func (r *reader) detectDecimalMark(rows []row) (mark byte, err error) {
	hasInteger, hasTrailingZero, isCount := map[int]bool{}, map[int]bool{}, false // by column
	for _, next := range rows {
		for j, f := range next.fields {
			if !r.IsData(j) {
				continue
			}
			x, withPoint := parseNumber(f.text, '.')
			y, withComma := parseNumber(f.text, ',')
			switch {
			case withPoint && !withComma:
				return '.', nil
			case withComma && !withPoint:
				return ',', nil
			case withPoint && x == y:
				hasInteger[j] = true
			case withPoint:
				mark, hasTrailingZero[j] = f.text[len(f.text)-len(",234")], hasTrailingZero[j] || strings.HasSuffix(f.text, "0")
				err = cmp.Or[error](err, next.Errorf(j, "%q may be %v or %v", f.text, x, y).Suggest("Decimal"))
			}
			isCount = isCount || hasInteger[j] && (hasTrailingZero[j] || r.separator == ";")
		}
	}
	// Only numbers like 1,234 are left. A comma is decimal between semicolons. A point is decimal
	// unless integers suggest a table of counts: no format of decimals writes both 12 and 2.210.
	if mark == ',' && r.separator != ";" || mark == '.' && isCount {
		return 0, err
	}
	return mark, nil
}
