package patterns

import (
	"fmt"
	"strings"
)

// A FileError is the error of [Read] and [ReadFile] for a file that is malformed, ambiguous or too large.
// Get it with [errors.AsType].
type FileError struct {
	Name         string // Of the file, if [ReadFile] opened it.
	Line, Column int    // Counted from 1, where a column is a field. Zero if the fault has none.
	Reason       string // What is wrong, without the position and the setting.

	// Field names the field of [Format] that may resolve the fault, such as "Header", and
	// Alternative a second one. Each is empty if there is none.
	Field, Alternative string

	// Err is [assocmem.ErrInput] or [assocmem.ErrTooLarge], wrapped together with any error of the underlying reader.
	Err error
}

// Error returns the position, the reason and the setting in one message.
func (e *FileError) Error() string {
	var text strings.Builder
	text.WriteString("patterns: ")
	if e.Name != "" {
		fmt.Fprintf(&text, "%s: ", e.Name)
	}
	if e.Column > 0 {
		fmt.Fprintf(&text, "line %d, column %d: ", e.Line, e.Column)
	} else if e.Line > 0 {
		fmt.Fprintf(&text, "line %d: ", e.Line)
	}
	text.WriteString(e.Reason)
	if e.Alternative != "" {
		fmt.Fprintf(&text, " (see Format.%s and Format.%s)", e.Field, e.Alternative)
	} else if e.Field != "" {
		fmt.Fprintf(&text, " (see Format.%s)", e.Field)
	}
	return fmt.Sprintf("%s: %v", &text, e.Err)
}

// Unwrap returns e.Err.
func (e *FileError) Unwrap() error { return e.Err }
