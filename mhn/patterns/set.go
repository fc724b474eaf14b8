package patterns

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/validate"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

const input = validate.Checker("patterns")

// A Set is a matrix with the names of its rows and columns. A network takes one pattern per row.
//
// Its methods leave it unchanged, and return sets that share no memory with it.
type Set struct {
	Data    *mat.Dense
	Rows    []string // A label for each row, or nil. Labels may repeat.
	Columns []string // A name for each column, or nil.

	// Annotations holds the columns of a file that are not data, such as indices and classes, in
	// the file's order. The one that serves as Rows is among them.
	Annotations []Annotation `json:",omitempty"`
	// ColumnAnnotations holds what Annotations did before a call of [Set.Transpose].
	ColumnAnnotations []Annotation `json:",omitempty"`
}

// An Annotation describes each row of a [Set], or each column.
type Annotation struct {
	Name   string // From the header; empty if the file gives none.
	Values []string
}

// Annotation returns the values of the first of s.Annotations with the given name, or nil.
func (s Set) Annotation(name string) []string {
	for _, annotation := range s.Annotations {
		if annotation.Name == name {
			return slices.Clone(annotation.Values)
		}
	}
	return nil
}

// Transpose exchanges rows and columns, for a file that holds one pattern per column.
func (s Set) Transpose() Set {
	t := Set{Rows: slices.Clone(s.Columns), Columns: slices.Clone(s.Rows)}
	t.Annotations, t.ColumnAnnotations = cloneAnnotations(s.ColumnAnnotations), cloneAnnotations(s.Annotations)
	if !s.isEmpty() {
		t.Data = mat.DenseCopyOf(s.Data.T())
	}
	return t
}

// Labels returns the numbers of a set with one column, or one row, as text. It turns a file of
// class numbers into the argument of [Set.Balanced] or [Set.Average]. For any other shape it returns nil.
func (s Set) Labels() []string {
	if s.isEmpty() {
		return nil
	}
	k, n := s.Data.Dims()
	if k > 1 && n > 1 {
		return nil
	}
	labels := make([]string, k*n)
	for i := range labels {
		labels[i] = strconv.FormatFloat(s.Data.At(i/n, i%n), 'f', -1, 64)
	}
	return labels
}

// Balanced keeps the first n rows of each label, in their original order. There is one label for
// each row: s.Rows, say, or the [Set.Labels] of another file. They become the Rows of the result.
// A label with fewer than n rows is an error.
func (s Set) Balanced(labels []string, n int) (Set, error) {
	groups, err := s.groupRows(labels)
	if err != nil {
		return Set{}, err
	}
	if n < 1 {
		return Set{}, input.Errorf("n is %d, expected at least 1 row of each label", n)
	}
	var kept []int
	for _, rows := range groups {
		if len(rows) < n {
			return Set{}, input.Errorf("label %q has %d rows, expected at least n = %d", labels[rows[0]], len(rows), n)
		}
		kept = append(kept, rows[:n]...)
	}
	slices.Sort(kept)
	data := mat.NewDense(len(kept), s.Data.RawMatrix().Cols, nil)
	for i, row := range kept {
		data.SetRow(i, s.Data.RawRowView(row))
	}
	return Set{data, selectNames(labels, kept), slices.Clone(s.Columns), selectAnnotations(s.Annotations, kept), cloneAnnotations(s.ColumnAnnotations)}, nil
}

// Average replaces the rows that share a label, such as the replicates of a cell type, by their
// mean. There is one label for each row, and the means come in the order of first appearance.
// An annotation is kept if it is constant within each label.
func (s Set) Average(labels []string) (Set, error) {
	groups, err := s.groupRows(labels)
	if err != nil {
		return Set{}, err
	}
	means, firstRows := mat.NewDense(len(groups), s.Data.RawMatrix().Cols, nil), make([]int, len(groups))
	constant := slices.Clone(s.Annotations)
	for g, rows := range groups {
		firstRows[g] = rows[0]
		for _, row := range rows {
			floats.AddScaled(means.RawRowView(g), 1/float64(len(rows)), s.Data.RawRowView(row))
			constant = slices.DeleteFunc(constant, func(a Annotation) bool { return a.Values[row] != a.Values[rows[0]] })
		}
	}
	return Set{means, selectNames(labels, firstRows), slices.Clone(s.Columns), selectAnnotations(constant, firstRows), cloneAnnotations(s.ColumnAnnotations)}, nil
}

// VaryingAbove keeps the columns whose standard deviation over the K rows, with divisor K,
// exceeds std. They stay in their original order. It is an error if there is none.
func (s Set) VaryingAbove(std float64) (Set, error) {
	deviations, err := s.computeDeviations()
	if err != nil {
		return Set{}, err
	}
	var kept []int
	for j, d := range deviations {
		if d > std {
			kept = append(kept, j)
		}
	}
	if kept == nil {
		return Set{}, input.Errorf("std is %v, expected less than the largest standard deviation of a column, %v", std, slices.Max(deviations))
	}
	return s.selectColumns(kept), nil
}

// MostVarying keeps the n columns of largest variance, in their original order.
// Of columns with equal variance it prefers the earlier.
func (s Set) MostVarying(n int) (Set, error) {
	deviations, err := s.computeDeviations()
	if err != nil {
		return Set{}, err
	}
	if n < 1 || n > len(deviations) {
		return Set{}, input.Errorf("n is %d, expected 1 to %d columns", n, len(deviations))
	}
	order := make([]int, len(deviations))
	for j := range order {
		order[j] = j
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(deviations[j], deviations[i]), i-j) })
	slices.Sort(order[:n])
	return s.selectColumns(order[:n]), nil
}

func (s Set) isEmpty() bool { return s.Data == nil || s.Data.IsEmpty() }

func (s Set) check() error {
	k, n, err := input.Shape("Data", s.Data)
	if err != nil {
		return err
	}
	if s.Rows != nil && len(s.Rows) != k || s.Columns != nil && len(s.Columns) != n {
		return input.Errorf("Rows and Columns hold %d and %d names, expected none or %d and %d", len(s.Rows), len(s.Columns), k, n)
	}
	for _, annotation := range s.Annotations {
		err = cmp.Or(err, input.Length("annotation "+strconv.Quote(annotation.Name), len(annotation.Values), k))
	}
	for _, annotation := range s.ColumnAnnotations {
		err = cmp.Or(err, input.Length("column annotation "+strconv.Quote(annotation.Name), len(annotation.Values), n))
	}
	if err != nil {
		return err
	}
	for i := range k {
		if j := slices.IndexFunc(s.Data.RawRowView(i), func(x float64) bool { return !numeric.IsFinite(x) }); j >= 0 {
			return input.Errorf("Data.At(%d, %d) is %v, expected a finite number", i, j, s.Data.At(i, j))
		}
	}
	return nil
}

// groupRows lists the rows of each label, with the labels in order of first appearance.
func (s Set) groupRows(labels []string) ([][]int, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if k, _ := s.Data.Dims(); len(labels) != k {
		return nil, input.Errorf("there are %d labels, expected one for each of the %d rows", len(labels), k)
	}
	var groups [][]int
	index := map[string]int{}
	for row, label := range labels {
		g, seen := index[label]
		if !seen {
			g, index[label] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[g] = append(groups[g], row)
	}
	return groups, nil
}

// computeDeviations returns the standard deviation of each column. It measures from the first row,
// so that a constant column gives exactly 0 whatever its value.
func (s Set) computeDeviations() ([]float64, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	k, n := s.Data.Dims()
	origin, sums, squares := s.Data.RawRowView(0), make([]float64, n), make([]float64, n)
	for i := range k {
		for j, x := range s.Data.RawRowView(i) {
			sums[j] += x - origin[j]
		}
	}
	for j := range sums {
		sums[j] /= float64(k)
	}
	for i := range k {
		for j, x := range s.Data.RawRowView(i) {
			d := x - origin[j] - sums[j]
			squares[j] += d * d
		}
	}
	for j, square := range squares {
		if !numeric.IsFinite(square) {
			return nil, input.Errorf("the variance of column %d overflows, expected data on a smaller scale", j)
		}
		squares[j] = math.Sqrt(square / float64(k))
	}
	return squares, nil
}

func (s Set) selectColumns(kept []int) Set {
	return Set{format.SelectColumns(s.Data, kept), slices.Clone(s.Rows), selectNames(s.Columns, kept), cloneAnnotations(s.Annotations), selectAnnotations(s.ColumnAnnotations, kept)}
}

func selectNames(names []string, indices []int) []string {
	if names == nil {
		return nil
	}
	selected := make([]string, len(indices))
	for i, index := range indices {
		selected[i] = names[index]
	}
	return selected
}

func selectAnnotations(annotations []Annotation, indices []int) (selected []Annotation) {
	for _, annotation := range annotations {
		selected = append(selected, Annotation{annotation.Name, selectNames(annotation.Values, indices)})
	}
	return selected
}

func cloneAnnotations(annotations []Annotation) (clones []Annotation) {
	for _, annotation := range annotations {
		clones = append(clones, Annotation{annotation.Name, slices.Clone(annotation.Values)})
	}
	return clones
}
