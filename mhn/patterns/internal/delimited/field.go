package delimited

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assocmem/assocmem/internal/numeric"
)

// A field is the text between two separators, without its quotes and surrounding spaces.
type field struct {
	text   string
	quoted bool

	// These are set by classify. A blank field or a placeholder such as NA is neither number nor word.
	number, word bool
	value        float64
}

const errorValues = `#(N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?|NULL!)`

var (
	startsWithErrorValue = regexp.MustCompile(`^` + errorValues)
	missingValue         = regexp.MustCompile(`^(?i:|[-?.]|na|n/a|<na>|null|none|[-+]?(nan|inf|infinity)|` + errorValues + `)$`)
)

func (f field) classify() field {
	for _, mark := range []byte{'.', ','} {
		if x, ok := parseNumber(f.text, mark); ok {
			return field{text: f.text, quoted: f.quoted, number: true, value: x}
		}
	}
	f.word = !missingValue.MatchString(f.text)
	return f
}

func (f field) isBlank() bool      { return f.text == "" }
func (f field) isQuoted() bool     { return f.quoted }
func (f field) isNumber() bool     { return f.number }
func (f field) isWord() bool       { return f.word }
func (f field) isBareNumber() bool { return f.isNumber() && !f.quoted }
func (f field) isBinary() bool     { return f.text == "0" || f.text == "1" || f.text == "-1" }
func (f field) isFractional() bool { return !isIntegral(f.value) }
func (f field) hasComma() bool     { return strings.Contains(f.text, ",") }

// isInteger and isFloat describe the spelling of a number: 1.0 is a float.
func (f field) isInteger() bool { return f.isNumber() && strings.Trim(f.text, "-0123456789") == "" }
func (f field) isFloat() bool   { return f.isNumber() && strings.ContainsAny(f.text, ".,e") }

var (
	groupedNumber = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,'’\x{a0}\x{202f}]\d{3})+(\.\d+)?$`),
		',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.'’\x{a0}\x{202f}]\d{3})+(,\d+)?$`),
	}
	fortranNumber = regexp.MustCompile(`^([-+]?\d*\.\d*)[dD]([-+]\d+)$`)
)

// parseNumber parses a finite number with the given decimal mark. A mark of 0 allows neither mark.
func parseNumber(text string, mark byte) (float64, bool) {
	if len(text) == 1 && text[0]-'0' <= 9 { // most of a binary or sparse table
		return float64(text[0] - '0'), true
	}
	if len(text) > 1 && text[0] >= 'A' && text[0] <= 'z' { // ParseBool would also accept the labels T and F.
		isTrue, err := strconv.ParseBool(text)
		if isTrue {
			return 1, true
		}
		return 0, err == nil
	}
	if mark == 0 {
		// This is several times as fast as ParseFloat, but has no −0.
		if n, err := strconv.Atoi(text); err == nil && (n != 0 || text[0] != '-') {
			return float64(n), true
		}
		if strings.ContainsAny(text, ".,") {
			return 0, false
		}
		mark = '.'
	}
	plain := text
	if mark == ',' {
		swapped := append(make([]byte, 0, 32), text...) // on the stack
		for i, c := range swapped {
			if c == '.' || c == ',' {
				swapped[i] = '.' + ',' - c
			}
		}
		plain = string(swapped)
	}
	// ParseFloat accepts Go's digit separator, but 1_2 is a name.
	if x, err := strconv.ParseFloat(plain, 64); err == nil {
		return x, numeric.IsFinite(x) && strings.IndexByte(text, '_') < 0 && text[len(text)-1] != ','
	}
	switch {
	case strings.Contains(text, "−"):
		return parseNumber(strings.ReplaceAll(text, "−", "-"), mark)
	case fortranNumber.MatchString(text):
		return parseNumber(fortranNumber.ReplaceAllString(text, "${1}e$2"), mark)
	case groupedNumber[mark].MatchString(text):
		isGroupMark := func(c rune) bool { return c != rune(mark) && !strings.ContainsRune("-+0123456789", c) }
		return parseNumber(strings.Join(strings.FieldsFunc(text, isGroupMark), ""), mark)
	}
	return 0, false
}

func isIntegral(x float64) bool { return x == math.Trunc(x) }

// isSequence reports whether the fields read first, first+1, and so on.
func isSequence(fields []field, first int) bool {
	for i, f := range fields {
		if f.text != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// isMonotonic reports whether the values strictly increase or strictly decrease.
func isMonotonic(fields []field) bool {
	for i := 1; i < len(fields); i++ {
		if (fields[i].value-fields[i-1].value)*(fields[1].value-fields[0].value) <= 0 {
			return false
		}
	}
	return true
}

// areIdentifiers reports whether the fields are distinct non-negative integers.
func areIdentifiers(fields []field) bool {
	values := sortedValues(fields)
	return all(fields, field.isInteger) && len(values) > 0 && values[0] >= 0 && len(slices.Compact(values)) == len(fields)
}

func sortedValues(fields []field) (values []float64) {
	for _, f := range fields {
		values = append(values, f.value)
	}
	return slices.Sorted(slices.Values(values))
}

func count[T any](items []T, predicate func(T) bool) (n int) {
	for _, item := range items {
		if predicate(item) {
			n++
		}
	}
	return n
}

func all[T any](items []T, predicate func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !predicate(item) })
}

func most[T any](items []T, predicate func(T) bool) bool {
	return 2*count(items, predicate) > len(items)
}
