package format

import (
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// A Role is the use of a column.
type Role uint8

// The roles of a column.
const (
	Undecided Role = iota
	Data
	Annotated // an annotation that may serve as the row labels
	Dropped   // one that may not
)

// A Schema gives the role and the name of each column of a file.
type Schema struct {
	Roles       []Role
	Names       []string // all empty without a header
	HasHeader   bool
	LabelColumn int // −1 leaves the choice to [Schema.BuildTable]
}

// NewSchema returns a schema with the roles that o selects, and all others undecided.
// The user's column numbers count margin blank columns before these.
func NewSchema(o Options, names []string, margin int) (Schema, error) {
	s := Schema{Roles: make([]Role, len(names)), Names: names, LabelColumn: -1}
	if o.Keep != "" {
		s.Roles = slices.Repeat([]Role{Annotated}, len(names))
	}
	for _, setting := range []struct {
		field, list string
		role        Role
	}{{"Keep", o.Keep, Data}, {"Drop", o.Drop, Dropped}, {"LabelColumn", o.LabelColumn, Annotated}} {
		columns, err := findColumns(setting.list, names, margin)
		if setting.role == Annotated && len(columns) > 1 {
			err = Errorf("%q selects %d columns as the labels, expected one", setting.list, len(columns))
		}
		if err != nil {
			return Schema{}, err.Suggest(setting.field)
		}
		for _, j := range columns {
			s.Roles[j] = setting.role
			if setting.role == Annotated {
				s.LabelColumn = j
			}
		}
	}
	return s, nil
}

// Decide gives column j a role, unless it has one.
func (s *Schema) Decide(j int, role Role) { s.Roles[j] = cmp.Or(s.Roles[j], role) }

// IsData reports whether there is a column j, and it is data.
func (s *Schema) IsData(j int) bool { return j < len(s.Roles) && s.Roles[j] == Data }

// ListDataColumns returns the indices of the columns of data.
func (s *Schema) ListDataColumns() (columns []int) {
	for j, role := range s.Roles {
		if role == Data {
			columns = append(columns, j)
		}
	}
	return columns
}

var columnRange = regexp.MustCompile(`^(\d{1,9})(-(\d{0,9}))?$`)

// findColumns returns the indices that a comma-separated list of names, numbers and ranges selects.
func findColumns(list string, names []string, margin int) (columns []int, _ *Error) {
	if list == "" {
		return nil, nil
	}
	indices := map[string][]int{}
	for j, name := range names {
		indices[name] = append(indices[name], j)
	}
	if named := indices[list]; named != nil {
		return named, nil
	}
	reader := csv.NewReader(strings.NewReader(list))
	reader.TrimLeadingSpace = true
	items, err := reader.Read()
	if err != nil {
		return nil, Errorf("%q is not a comma-separated list of columns: %v", list, err)
	}
	for _, item := range items {
		if named := indices[item]; named != nil && item != "" {
			columns = append(columns, named...)
			continue
		}
		first, last := 0, 0
		if match := columnRange.FindStringSubmatch(item); match != nil {
			first, _ = strconv.Atoi(match[1]) // Nine digits cannot overflow.
			last = first
			if match[2] == "-" {
				last = margin + len(names)
			} else if match[2] != "" {
				last, _ = strconv.Atoi(match[3])
			}
		}
		if first <= margin || first > last || last > margin+len(names) {
			return nil, Errorf("there is no column %q, expected a name in the header, or a number or range from %d to %d", item, margin+1, margin+len(names))
		}
		for j := first; j <= last; j++ {
			columns = append(columns, j-1-margin)
		}
	}
	return columns, nil
}

// BuildTable joins the data with the texts of the other columns. By default the row labels are the
// first annotated column that is not merely an index of distinct integers, or else the first.
func (s *Schema) BuildTable(data *mat.Dense, texts [][]string) Table {
	t := Table{Data: data}
	labelColumn, isFinal := s.LabelColumn, s.LabelColumn >= 0
	for j, role := range s.Roles {
		if role != Data {
			t.Annotations = append(t.Annotations, Annotation{s.Names[j], texts[j]})
		} else if s.HasHeader {
			t.Columns = append(t.Columns, s.Names[j])
		}
		if role == Annotated && !isFinal {
			isFinal = !isIndex(texts[j])
			if isFinal || labelColumn < 0 {
				labelColumn = j
			}
		}
	}
	if labelColumn >= 0 {
		t.Rows = slices.Clone(texts[labelColumn])
	}
	return t
}

func isIndex(values []string) bool {
	numbers := make([]int, 0, len(values))
	for _, value := range values {
		n, err := strconv.Atoi(strings.TrimSuffix(value, ".0"))
		if err != nil {
			return false
		}
		numbers = append(numbers, n)
	}
	slices.Sort(numbers)
	return len(slices.Compact(numbers)) == len(values)
}

// NewTable applies the selection in o to a matrix, whose columns have numbers but no names.
func NewTable(data *mat.Dense, o Options) (Table, error) {
	if o.LabelColumn+o.Drop+o.Keep == "" {
		return Table{Data: data}, nil
	}
	rowCount, columnCount := data.Dims()
	s, err := NewSchema(o, make([]string, columnCount), 0)
	if err != nil {
		return Table{}, err
	}
	for j := range columnCount {
		s.Decide(j, Data)
	}
	kept, texts := s.ListDataColumns(), make([][]string, columnCount)
	if kept == nil {
		return Table{}, Errorf("the table has no column of data").Suggest("Drop")
	}
	if rowCount*(columnCount-len(kept)) > MaxTexts {
		return Table{}, TooLargef("the columns that are not data hold over %d values", MaxTexts)
	}
	for j := range columnCount {
		for i := 0; i < rowCount && !s.IsData(j); i++ {
			texts[j] = append(texts[j], strconv.FormatFloat(data.At(i, j), 'f', -1, 64))
		}
	}
	return s.BuildTable(SelectColumns(data, kept), texts), nil
}

// SelectColumns returns a copy of the given columns of data.
func SelectColumns(data *mat.Dense, columns []int) *mat.Dense {
	selected := mat.NewDense(data.RawMatrix().Rows, len(columns), nil)
	for i := range data.RawMatrix().Rows {
		source, target := data.RawRowView(i), selected.RawRowView(i)
		for j, column := range columns {
			target[j] = source[column]
		}
	}
	return selected
}
