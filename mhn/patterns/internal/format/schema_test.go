package format_test

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

var names = []string{"id", "a,b", "1", "x", "x", "y"}

func TestSelection(t *testing.T) {
	for options, expected := range map[format.Options]string{
		{Drop: "id, x"}:                 "[1 2 5]",
		{Drop: "a,b"}:                   "[0 2 3 4 5]",
		{Drop: `"a,b",6`}:               "[0 2 3 4]",
		{Drop: "1"}:                     "[0 1 3 4 5]", // A name takes precedence.
		{Drop: "1-2", LabelColumn: "y"}: "[2 3 4]",
		{Keep: "4-", Drop: "5"}:         "[3 5]",
	} {
		schema, err := format.NewSchema(options, names, 0)
		for j := range schema.Roles {
			schema.Decide(j, format.Data)
		}
		if actual := fmt.Sprint(schema.ListDataColumns()); err != nil || actual != expected {
			t.Errorf("%+v keeps %s with error %v, expected %s", options, actual, err, expected)
		}
	}
}

func TestInvalidSelection(t *testing.T) {
	for options, field := range map[format.Options]string{
		{Drop: "z"}: "Drop", {Drop: "7"}: "Drop", {Keep: "0"}: "Keep", {Keep: "4-2"}: "Keep", {Keep: `"`}: "Keep", {LabelColumn: "x"}: "LabelColumn",
	} {
		if _, err := format.NewSchema(options, names, 0); err == nil || format.AsError(err).Field != field {
			t.Errorf("%+v: error %v, expected one about %s", options, err, field)
		}
	}
}

func TestDefaultLabels(t *testing.T) {
	data := mat.NewDense(2, 4, []float64{0, 5, 5, 0.5, 1, 7, 5, 1.5})
	for options, expected := range map[format.Options]string{
		{Keep: "4"}:                   "5 5", // The first two columns are indices.
		{Keep: "3-"}:                  "0 1",
		{Keep: "3-", Drop: "1"}:       "5 7",
		{Drop: "1"}:                   "",
		{Keep: "4", LabelColumn: "2"}: "5 7",
	} {
		if table, err := format.NewTable(data, options); err != nil || strings.Join(table.Rows, " ") != expected {
			t.Errorf("%+v gives the labels %v with error %v, expected %s", options, table.Rows, err, expected)
		}
	}
}
