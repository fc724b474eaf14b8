package patterns_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/patterns"
)

func TestSelections(t *testing.T) {
	// A slice keeps its parent's stride. The columns' deviations are 1, 0 and √5.
	wide := mat.NewDense(4, 4, []float64{1, 0.1, 0, 99, -1, 0.1, 2, 99, 1, 0.1, 4, 99, -1, 0.1, 6, 99})
	s := patterns.Set{Data: wide.Slice(0, 4, 0, 3).(*mat.Dense), Rows: []string{"b", "b", "a", "b"}, Columns: []string{"x", "y", "z"}}
	before := formatSet(s)
	for expected, actual := range map[string]patterns.Set{
		"[[1 -1 1 -1] [0.1 0.1 0.1 0.1] [0 2 4 6]] x|y|z / b|b|a|b": s.Transpose(),
		"[[1 0.1 0] [1 0.1 4]] b|a / x|y|z":                         check.Must(s.Balanced(s.Rows, 1)),
		"[[0 0.1 3] [0 0.1 3]] q|p / x|y|z":                         check.Must(s.Average([]string{"q", "p", "p", "q"})),
		"[[0] [2] [4] [6]] b|b|a|b / z":                             check.Must(s.VaryingAbove(1)),
		"[[1 0] [-1 2] [1 4] [-1 6]] b|b|a|b / x|z":                 check.Must(s.VaryingAbove(0)),
	} {
		if formatSet(actual) != expected {
			t.Errorf("actual %s, expected %s", formatSet(actual), expected)
		}
		actual.Data.Zero()
		clear(actual.Rows)
		clear(actual.Columns)
	}
	if formatSet(s) != before {
		t.Errorf("the set became %s", formatSet(s))
	}
}

func TestAnnotationsFollowSelections(t *testing.T) {
	s := check.Must(patterns.Read(strings.NewReader("cell,type,x,y\nc1,T,1,0\nc2,B,2,0\nc3,T,4,0\n"), patterns.Format{}))
	types := s.Annotation("type")
	for expected, actual := range map[string]patterns.Set{
		"[{cell [c1 c2]} {type [T B]}] []":      check.Must(s.Balanced(types, 1)),
		"[{type [T B]}] []":                     check.Must(s.Average(types)),
		"[{cell [c1 c2 c3]} {type [T B T]}] []": check.Must(s.MostVarying(1)),
		"[] [{cell [c2 c3]} {type [B T]}]":      check.Must(s.Transpose().MostVarying(2)),
		"[] [{cell [c1 c2 c3]} {type [T B T]}]": check.JSON(t, s.Transpose()),
	} {
		if text := fmt.Sprint(actual.Annotations, actual.ColumnAnnotations); text != expected {
			t.Errorf("annotations are %s, expected %s", text, expected)
		}
	}
	if s.Annotation("x") != nil {
		t.Error("a column of data is an annotation")
	}
}

func TestMostVaryingAgreesWithGonum(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		columns := rapid.IntRange(1, 20).Draw(t, "columns")
		s := check.Must(patterns.Gaussian{K: columns, N: rapid.IntRange(2, 20).Draw(t, "rows"), Seed: rapid.Uint64().Draw(t, "seed")}.Solve()).Transpose()
		n := rapid.IntRange(1, columns).Draw(t, "n")
		deviations := []float64{0}
		for j := range columns {
			deviations = append(deviations, stat.PopStdDev(mat.Col(nil, j, s.Data), nil))
		}
		slices.Sort(deviations)
		between := (deviations[columns-n] + deviations[columns-n+1]) / 2
		if top, above := check.Must(s.MostVarying(n)), check.Must(s.VaryingAbove(between)); formatSet(top) != formatSet(above) || len(top.Columns) != n {
			t.Errorf("the top %d are %v, and those above %v are %v", n, top.Columns, between, above.Columns)
		}
	})
}

func TestBadSelections(t *testing.T) {
	good := patterns.Set{Data: mat.NewDense(2, 2, []float64{1, 2, 3, 4})}
	two := []string{"a", "b"}
	errorOf := func(_ patterns.Set, err error) error { return err }
	for expected, err := range map[string]error{
		"empty":        errorOf(patterns.Set{}.Transpose().MostVarying(1)),
		"0 labels":     errorOf(good.Average(good.Labels())),
		"n is 0":       errorOf(good.Balanced(two, 0)),
		`"a" has 1`:    errorOf(good.Balanced(two, 2)),
		"n is 3":       errorOf(good.MostVarying(3)),
		"std is NaN":   errorOf(good.VaryingAbove(math.NaN())),
		"std is 1":     errorOf(good.VaryingAbove(1)),
		"hold 1 and 0": errorOf(patterns.Set{Data: good.Data, Rows: two[:1]}.Average(two)),
		"is +Inf":      errorOf(patterns.Set{Data: mat.NewDense(2, 1, []float64{0, math.Inf(1)})}.Average(two)),
		"overflows":    errorOf(patterns.Set{Data: mat.NewDense(2, 1, []float64{0, 1e200})}.MostVarying(1)),
	} {
		if !errors.Is(err, assocmem.ErrInput) || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected %q", err, expected)
		}
	}
}
