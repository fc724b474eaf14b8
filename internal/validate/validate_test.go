package validate_test

import (
	"cmp"
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/validate"
)

const input = validate.Checker("pkg")

func checkShape(m mat.Matrix) error {
	_, _, err := input.Shape("M", m)
	return err
}

func TestAcceptsBoundaryValues(t *testing.T) {
	m := mat.NewDense(2, 2, []float64{1, math.NaN(), -1, math.NaN()}).Slice(0, 2, 0, 1).(*mat.Dense)
	err := cmp.Or(input.Finite("X", -math.MaxFloat64), input.AtLeast("T", 0, 0), input.Positive("T", 5e-324),
		input.Range("F", 0, 0, 1), input.Range("F", 1, 0, 1), input.Count("N", 2, 2, 2), input.OptionalCount("N", 0, 5),
		input.NotEmpty("X", 1), input.Length("X", 2, 2), input.FiniteVector("X", nil), checkShape(m), input.BoundedMatrix("M", m, 1))
	if err != nil {
		t.Error(err)
	}
}

func TestMessagesNameTheValue(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	const empty = "M is empty, expected at least one row and one column"
	for _, c := range []struct {
		err      error
		expected string
	}{
		{input.Finite("X", nan), "X is NaN, expected a finite value"},
		{input.AtLeast("T", inf, 0), "T is +Inf, expected a finite T ≥ 0"},
		{input.AtLeast("T", -1, 0), "T is -1, expected a finite T ≥ 0"},
		{input.Positive("T", 0), "T is 0, expected a finite T > 0"},
		{input.Range("F", nan, 0, 1), "F is NaN, expected a value from 0 to 1"},
		{input.Count("P", 1, 2, 9), "P is 1, expected at least 2"},
		{input.OptionalCount("N", -1, 9), "N is -1, expected 0 (the default) or more"},
		{input.NotEmpty("X", 0), "X is empty, expected at least one value"},
		{input.Length("X", 1, 2), "X has 1 entries, expected 2"},
		{input.FiniteVector("X", []float64{0, -inf}), "entry 1 of X is -Inf, expected a finite value"},
		{input.BoundedMatrix("M", mat.NewDense(1, 2, []float64{0, 3}), 2), "M has 3 in row 0, column 1, expected a number within ±2"},
		{checkShape(nil), empty},
		{checkShape((*mat.Dense)(nil)), empty},
		{checkShape(&mat.Dense{}), empty},
	} {
		if !errors.Is(c.err, assocmem.ErrInput) || c.err.Error() != "pkg: "+c.expected+": invalid input" {
			t.Errorf("error is %v, expected %q", c.err, c.expected)
		}
	}
	if err := input.OptionalCount("N", 10, 9); !errors.Is(err, assocmem.ErrTooLarge) {
		t.Errorf("error above the limit is %v, expected ErrTooLarge", err)
	}
}
