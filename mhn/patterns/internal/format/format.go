// Package format holds what the readers and writers of all file formats share: the options, the
// table and its schema, the size limits, and the error that locates a fault in a file.
package format

import (
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
)

// The limits on a set that is read or generated.
const (
	MaxValues = 1 << 28 // 2 GiB of numbers
	MaxRows   = 1 << 24 // of a generated set, whose labels take more memory than its numbers
	MaxTexts  = 1 << 26 // labels and other annotation values in a file
)

// A Table is the content of a file.
type Table struct {
	Data        *mat.Dense
	Rows        []string     // the values of the annotation that labels the rows, or nil
	Columns     []string     // the names of the columns of Data, or nil
	Annotations []Annotation // the other columns

	ColumnAnnotations []Annotation
}

// An Annotation is a column that is not data.
type Annotation struct {
	Name   string
	Values []string
}

// Options holds the fields of patterns.Format that describe a table.
type Options struct {
	Separator, Decimal       rune
	Skip                     int
	Header, Labels, Comments Choice
	LabelColumn, Drop, Keep  string
}

// Choice mirrors patterns.Choice.
type Choice int

// The values of a [Choice].
const (
	Detect Choice = iota
	Present
	Absent
)

// An Error is a fault in a file. Its fields are those of patterns.FileError.
type Error struct {
	Name               string
	Line, Column       int
	Reason             string
	Field, Alternative string
	Err                error
}

func (e *Error) Error() string { return e.Reason }
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error that wraps [assocmem.ErrInput].
func Errorf(format string, args ...any) *Error {
	return &Error{Reason: fmt.Sprintf(format, args...), Err: assocmem.ErrInput}
}

// TooLargef returns an error that wraps [assocmem.ErrTooLarge].
func TooLargef(format string, args ...any) *Error {
	return &Error{Reason: fmt.Sprintf(format, args...), Err: assocmem.ErrTooLarge}
}

// At sets the position of the fault, counted from 1. Zero means unknown.
func (e *Error) At(line, column int) *Error {
	e.Line, e.Column = line, column
	return e
}

// Suggest names the field of patterns.Format that may resolve the fault, or adds an alternative to it.
func (e *Error) Suggest(field string) *Error {
	if e.Field == "" {
		e.Field = field
	} else {
		e.Alternative = field
	}
	return e
}

// AsError returns err as an [Error]. Any other error is a failure of the underlying stream.
func AsError(err error) *Error {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Errorf("the file ends unexpectedly: it may have been cut short")
	}
	return &Error{Reason: "the file cannot be read", Err: fmt.Errorf("%w: %w", err, assocmem.ErrInput)}
}

// CheckSize checks a count of numbers. It takes a float64, in which a product of dimensions cannot overflow.
func CheckSize(count float64) error {
	if count > MaxValues {
		return TooLargef("the set has %.4g numbers, expected at most %d", count, MaxValues)
	}
	return nil
}

// CheckExpansion stops a small compressed file from exhausting the memory.
// Real data compresses by a factor of 2 to 50, and one repeated byte by 1000.
func CheckExpansion(uncompressedSize, compressedSize float64) error {
	const allowance, maxRatio = 16 << 20, 250
	if uncompressedSize > allowance+maxRatio*compressedSize {
		return TooLargef("the compressed data expands to over %d times its size: if that is correct, decompress it first", maxRatio)
	}
	return nil
}
