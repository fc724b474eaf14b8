// Package validate checks the inputs of exported problems, so that all packages report the same
// fault in the same words. Every check returns nil or an error, so [cmp.Or] selects the first failure.
package validate

import (
	"fmt"
	"math"
	"reflect"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
)

// A Checker is the name of the package whose inputs it checks, which prefixes each message.
// Its errors wrap [assocmem.ErrInput] unless a method says otherwise.
type Checker string

// Errorf formats an error for a condition that the other methods do not cover.
func (c Checker) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", c, fmt.Sprintf(format, args...), assocmem.ErrInput)
}

// TooLargef formats an error that wraps [assocmem.ErrTooLarge].
func (c Checker) TooLargef(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %w", c, fmt.Sprintf(format, args...), assocmem.ErrTooLarge)
}

// Finite rejects NaN and ±Inf.
func (c Checker) Finite(name string, x float64) error {
	if !numeric.IsFinite(x) {
		return c.Errorf("%s is %v, expected a finite value", name, x)
	}
	return nil
}

// AtLeast requires a finite x ≥ low.
func (c Checker) AtLeast(name string, x, low float64) error {
	if !numeric.IsFinite(x) || x < low {
		return c.Errorf("%s is %v, expected a finite %[1]s ≥ %[3]v", name, x, low)
	}
	return nil
}

// Positive requires a finite x > 0.
func (c Checker) Positive(name string, x float64) error {
	if !numeric.IsFinite(x) || x <= 0 {
		return c.Errorf("%s is %v, expected a finite %[1]s > 0", name, x)
	}
	return nil
}

// Range requires low ≤ x ≤ high.
func (c Checker) Range(name string, x, low, high float64) error {
	if !(x >= low && x <= high) {
		return c.Errorf("%s is %v, expected a value from %v to %v", name, x, low, high)
	}
	return nil
}

// Count requires low ≤ n ≤ limit. Above the limit, the error wraps [assocmem.ErrTooLarge].
func (c Checker) Count(name string, n, low, limit int) error {
	switch {
	case n < low:
		return c.Errorf("%s is %d, expected at least %d", name, n, low)
	case n > limit:
		return c.TooLargef("%s is %d, expected at most %d", name, n, limit)
	}
	return nil
}

// OptionalCount is [Checker.Count] for a setting in which 0 selects the default.
func (c Checker) OptionalCount(name string, n, limit int) error {
	if n < 0 {
		return c.Errorf("%s is %d, expected 0 (the default) or more", name, n)
	}
	return c.Count(name, n, 0, limit)
}

// NotEmpty rejects a slice of length 0.
func (c Checker) NotEmpty(name string, length int) error {
	if length == 0 {
		return c.Errorf("%s is empty, expected at least one value", name)
	}
	return nil
}

// Length requires a slice to have the expected length.
func (c Checker) Length(name string, length, expected int) error {
	if length != expected {
		return c.Errorf("%s has %d entries, expected %d", name, length, expected)
	}
	return nil
}

// FiniteVector rejects NaN and ±Inf among the entries of x.
func (c Checker) FiniteVector(name string, x []float64) error {
	return c.BoundedVector(name, x, math.MaxFloat64)
}

// BoundedVector requires |x[i]| ≤ bound for all i.
func (c Checker) BoundedVector(name string, x []float64, bound float64) error {
	if i := indexOutside(x, bound); i >= 0 {
		return c.Errorf("entry %d of %s is %v, expected %s", i, name, x[i], describeBound(bound))
	}
	return nil
}

// Shape returns the dimensions of m. It rejects an empty matrix, a nil interface and a nil pointer.
func (c Checker) Shape(name string, m mat.Matrix) (rowCount, columnCount int, err error) {
	if v := reflect.ValueOf(m); v.IsValid() && (v.Kind() != reflect.Pointer || !v.IsNil()) {
		rowCount, columnCount = m.Dims()
	}
	if rowCount <= 0 || columnCount <= 0 {
		return 0, 0, c.Errorf("%s is empty, expected at least one row and one column", name)
	}
	return rowCount, columnCount, nil
}

// BoundedMatrix requires |m[i, j]| ≤ bound for all i and j. With [math.MaxFloat64] it checks finiteness.
func (c Checker) BoundedMatrix(name string, m *mat.Dense, bound float64) error {
	for i := range m.RawMatrix().Rows {
		if j := indexOutside(m.RawRowView(i), bound); j >= 0 {
			return c.Errorf("%s has %v in row %d, column %d, expected %s", name, m.At(i, j), i, j, describeBound(bound))
		}
	}
	return nil
}

func indexOutside(x []float64, bound float64) int {
	for i, v := range x {
		if !(math.Abs(v) <= bound) {
			return i
		}
	}
	return -1
}

func describeBound(bound float64) string {
	if bound == math.MaxFloat64 {
		return "a finite value"
	}
	return fmt.Sprintf("a number within ±%g", bound)
}
