package delimited

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

var (
	// These names say that a column is not data: any column, or one of integers.
	generatedIndexName = regexp.MustCompile(`^Unnamed: ?0(\.\d+)*$`)
	certainLabelName   = regexp.MustCompile(`^(?i:labels?|target|id_ref)$`)

	// These names suggest it.
	targetName     = regexp.MustCompile(`^(?i:labels?|targets?|class)$`)
	identifierName = regexp.MustCompile(`^(.*[a-z](Id|ID)|(?i:(.*[ _.-])?(id|index|idx|label|class|target|code|key|cluster|no\.?)|id[ _.].*|[fi]id|level_\d+|row|name|` +
		`(gene|entrez|entrez.?gene|probe|sample|subject|patient|cell|user)(id)?|barcode|category|group|batch|species|digit|(cell.?)?type|outcome|replicate))$`)
	genomicName = regexp.MustCompile(`^(?i:#?chr(om(osome)?)?|strand)$`)
	locusName   = regexp.MustCompile(`^(?i:#?chr(om(osome)?)?|strand|(chrom)?(start|end)|stop|pos(ition)?|length)$`)

	// This name says nothing about a column.
	defaultName = regexp.MustCompile(`^([VX]\d+|\d{0,3}|[yY])$`)

	// formattedNumber matches a percentage, an amount of money, or a number in brackets.
	formattedNumber = regexp.MustCompile(`^[-(]?(\p{Sc}\p{Zs}?-?[\d.,]+|[\d.,]+\p{Zs}?[%\p{Sc}])\)?$|^[(\[{]+ *-?\d[-+.\de]*[)\]}]*$|^-?\d[-+.\de]*[)\]}]+$`)
	// measurement matches a number with a unit, a bound, an uncertainty or an imaginary part, and a vector.
	measurement = regexp.MustCompile(`^[^\pL\d]{0,2}(\d+ ?[^\d\s]{0,4}|\d*[.,]\d+([^\d.,].*)?|\d+[-+]\d+[ij]\)?)$|\(-?\d+\.\d|^0x|^[(\[]? *([-+.\de]+[, ]+){2,}[-+.\de]+ *[)\]]?$`)

	paddedFraction = regexp.MustCompile(`^-?\d+,0\d+$`)
)

// assignColumns gives each column its role. The header is as wide as the table, or has no fields.
func (s *sample) assignColumns(header row) (err error) {
	if err := s.setSchema(header, s.width); err != nil {
		return err
	}
	s.findTextColumns(s.body)
	if s.options.Labels == format.Present && s.LabelColumn < 0 && s.Roles[0] == format.Undecided && slices.Index(s.isText, true) <= 0 {
		s.Roles[0], s.LabelColumn = format.Annotated, 0
	}
	isGenomic, isLeading, hasData := slices.ContainsFunc(s.Names, genomicName.MatchString), s.HasHeader, false
	for j, name := range s.Names {
		cells := column(s.body, j)
		isLeading = isLeading && name == "" && (j == 0 || !slices.ContainsFunc(cells, field.isFloat))
		isInteger := len(cells) > 0 && all(cells, field.isInteger)
		switch {
		case s.Roles[j] != format.Undecided, s.options.Labels == format.Absent:
		case isLeading && s.width > 1, generatedIndexName.MatchString(name):
			s.Roles[j] = format.Annotated
		case s.isText[j]:
			s.Roles[j] = format.Annotated
			if err := s.checkTextColumn(j); err != nil {
				return s.suggestRole(err, j)
			}
		case !hasData && j == s.lastNumeric && !areBitStrings(cells): // The only numbers, as in a file of classes.
		case isInteger && certainLabelName.MatchString(name):
			s.Roles[j] = format.Annotated
		case targetName.MatchString(name), isInteger && (identifierName.MatchString(name) || isGenomic && locusName.MatchString(name)):
			s.suspects[j] = true
		case s.isUnlikeOtherColumns(j, name):
			s.suspects[j] = false
		}
		s.Decide(j, format.Data)
		hasData = hasData || s.IsData(j)
	}
	s.isWordVectors = s.separator == " " && !s.HasHeader && s.isText[0] && most(s.selectAllValues(0), field.isFractional)
	if i := slices.IndexFunc(s.body, func(r row) bool { return paddedFraction.MatchString(r.Text) }); i >= 0 && s.mayHaveDecimalCommas() {
		return s.body[i].Errorf(0, "%q may be one number or two", s.body[i].Text).Suggest("Decimal").Suggest("Separator")
	}
	if s.decimal == 0 {
		s.decimal, err = s.detectDecimalMark(s.body)
	}
	return err
}

// checkTextColumn rejects a text column that may be numbers in a notation that is not supported.
// The first column usually holds labels, so "6h" is accepted there.
func (s *sample) checkTextColumn(j int) *format.Error {
	cells := column(s.body, j)
	if j < s.firstNumeric && all(cells, field.isQuoted) && !all(cells, field.hasComma) && s.quotesMarkText {
		return nil // Write and R quote labels.
	}
	isJoined := func(f field) bool { return f.countJoinedNumbers() > 1 }
	hasFractions := slices.ContainsFunc(cells, field.isFractional)
	isFormatted := func(f field) bool { return formattedNumber.MatchString(f.text) }
	isMeasurement := func(f field) bool { return isFormatted(f) || measurement.MatchString(f.text) }
	words := slices.DeleteFunc(slices.Clone(cells), func(f field) bool { return !f.isWord() })
	first := slices.IndexFunc(s.body, func(r row) bool { return j < len(r.fields) && r.fields[j].isWord() })
	if most(words, isJoined) {
		text := words[slices.IndexFunc(words, isJoined)].text
		return s.body[first].Errorf(j, "the column holds numbers separated by %q, as in %.40q, but the table's separator is %q",
			string(text[strings.IndexAny(text, commonSeparators)]), text, s.separator)
	}
	if most(words, isFormatted) || first >= 0 && (j > 0 && hasFractions || (j > 0 || hasFractions) && all(words, isMeasurement)) {
		return s.body[first].Errorf(j, "%.40q is not a plain number, and its column may be labels or data", words[0].text)
	}
	return nil
}

// isUnlikeOtherColumns reports whether a numeric column looks like an index, identifiers or classes.
// Fewer rows than the bounds here could do so by chance.
func (s *sample) isUnlikeOtherColumns(j int, name string) bool {
	cells := column(s.body, j)
	n, isFirst, isLast := len(cells), j == s.firstNumeric, j == s.lastNumeric
	if areBitStrings(cells) || n > 4 && s.width > 3 && (isSequence(cells, 0) || isSequence(cells, 1)) {
		return true
	}
	if n == 0 || isFirst == isLast {
		return false
	}
	const maxCompared = 1000 // fields of a row
	var others []field
	for _, r := range s.body {
		r.fields = r.fields[:min(len(r.fields), s.lastNumeric+1, s.firstNumeric+maxCompared)]
		others = append(append(others, s.selectValues(row{fields: r.fields[:min(j, len(r.fields))]}, 0)...), s.selectValues(r, j+1)...)
	}
	isAnonymous, sorted := defaultName.MatchString(name), sortedValues(cells)
	isAmongFloats := n > 3 && len(others) >= 2*n && (areNearlyAllFractional(others) || all(cells, field.isInteger) && all(others, field.isFloat))
	if isFirst && areIdentifiers(cells) {
		isCounter := isSequence(cells, 0) && (n > 2 && all(others, field.isFloat) || isAnonymous && s.isText[s.width-1] && (n > 1 || !s.HasHeader))
		isSorted := n >= minUnlikelyOrder && s.width > 3 && isMonotonic(cells)
		const minCount, minValue = 20, 1e5 // Measured integers such as ages repeat, and are smaller.
		const minOutlier = 1000            // A smaller number may be a count.
		isComparable := n > 3 && len(others) >= 2*n || n >= minUnlikelyOrder && !isMonotonic(cells) && sorted[n/20] >= minValue
		isOutlying := isComparable && sorted[n/20] >= minOutlier && all(others, func(f field) bool { return 10*math.Abs(f.value) < sorted[n/20] })
		isUnlikeMeasurement := isSorted || n >= minCount || sorted[0] >= minValue
		return isCounter || isAnonymous && (isSorted || isOutlying || isAmongFloats && isMonotonic(cells)) || isAmongFloats && isUnlikeMeasurement
	}
	// Write gives data the suffix .0, but NumPy writes a class as 1.000e+00.
	isClass := func(f field) bool {
		return f.isNumber() && !f.isFractional() && !strings.HasSuffix(f.text, ".0")
	}
	isResponse := name == "y" && isLast && len(others) >= 2*n && !slices.Contains(s.Names, "x")
	const maxClass, minFeatures = 9, 16 // Larger integers beside fewer features are counts.
	mayBeCounts := sorted[n-1] > maxClass && len(others) < minFeatures*n
	return sorted[0] >= -1 && all(cells, isClass) && !mayBeCounts && (isAnonymous && isAmongFloats || isResponse)
}

// hasDistinctAlphabet reports whether column k holds integers beside two-valued patterns, or classes
// beside other numbers: a few consecutive integers that are all frequent, as those of no other column are.
func hasDistinctAlphabet(data *mat.Dense, k int) bool {
	const (
		maxRows, minColumns = 1000, 4
		minForeignCount     = 5  // of values that the patterns lack; fewer may be the tail of small counts
		minRows             = 20 // below which small counts may look like classes
		minUniformClasses   = 5  // from which equal frequencies distinguish classes from counts
	)
	n, width := data.Dims()
	n = min(n, maxRows)
	values, counts := mat.Col(nil, k, data.Slice(0, n, 0, width)), map[float64]int{}
	for _, x := range values {
		counts[x]++
	}
	if width < minColumns || len(counts) < 2 || !all(values, isIntegral) {
		return false
	}
	var symbols []float64 // the first three values of the other columns
	for i := 0; i < n && len(symbols) < 3; i++ {
		for j, x := range data.RawRowView(i) {
			if j != k && len(symbols) < 3 && !slices.Contains(symbols, x) {
				symbols = append(symbols, x)
			}
		}
	}
	if len(symbols) == 2 {
		return n-counts[symbols[0]]-counts[symbols[1]] >= max(minForeignCount, n/3)
	}
	classCount, smallest, largest := len(counts), slices.Min(values), slices.Max(values)
	rarest := slices.Min(slices.Collect(maps.Values(counts)))
	if n < minRows || math.Abs(smallest) > 1 || largest > float64(classCount) || rarest < 2 || 4*rarest*classCount < n {
		return false
	}
	similarCounts, isWider := make([]int, width), make([]bool, width)
	for i := range n {
		for j, x := range data.RawRowView(i) {
			if x < smallest || x > largest || !isIntegral(x) {
				isWider[j] = true
			} else if x != 0 && j != k { // Zero is frequent in data of any kind.
				similarCounts[j]++
			}
		}
	}
	isUniform := classCount >= minUniformClasses && 2*rarest*classCount >= n && n >= minRows*classCount
	return most(isWider, func(b bool) bool { return b }) && (isUniform || 3*slices.Max(similarCounts) < n-counts[0])
}

var totalLabel = regexp.MustCompile(`^(?i:(grand )?totals?|sum):?$`)

// checkAmbiguities rejects a table whose suspect columns or last row may not be data.
func (s *sample) checkAmbiguities(t format.Table) error {
	const maxListed = 10
	var list []string
	first := len(s.Roles)
	columns := s.ListDataColumns()
	for k, j := range columns {
		isNamed, isSuspect := s.suspects[j]
		if isSuspect && !isNamed {
			// Beyond the sample the column may prove to be a constant feature, or to hold fractions.
			values := mat.Col(nil, k, t.Data)
			isSuspect = (len(values) == 1 || slices.Min(values) < slices.Max(values)) && all(values, isIntegral)
		}
		isUndecided := s.options.Keep == "" && s.options.Labels != format.Absent && defaultName.MatchString(s.Names[j])
		if len(list) < maxListed && (isSuspect || (k == 0 || k == len(columns)-1) && isUndecided && hasDistinctAlphabet(t.Data, k)) {
			first, list = min(first, j), append(list, strings.TrimSuffix(fmt.Sprintf("%d %q", s.margin+j+1, s.Names[j]), ` ""`))
		}
	}
	if list != nil {
		return s.suggestRole(s.body[0].Errorf(first, "these columns may be data, identifiers or classes: %s", strings.Join(list, ", ")), first).Suggest("Keep")
	}
	if k := len(t.Rows); k > 2 && s.options.Labels == format.Detect && !s.isWordVectors && totalLabel.MatchString(t.Rows[k-1]) {
		return format.Errorf("the last row, %q, may be a spreadsheet's totals: delete it, or keep it", t.Rows[k-1]).At(s.lastLine, 0).Suggest("Labels")
	}
	return nil
}
