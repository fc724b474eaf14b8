// Package lines splits text into numbered lines, for the readers of all text formats.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// MaxSize is the limit on the length of a line in bytes.
const MaxSize = 64 << 20

// A Line is a line of text without its terminator.
type Line struct {
	Text   string
	Number int // from 1
}

// Errorf returns an error about the field with index j, or about the whole line if j is −1.
func (l Line) Errorf(j int, message string, args ...any) *format.Error {
	return format.Errorf(message, args...).At(l.Number, j+1)
}

// A Reader yields the lines that hold more than spaces and separators. A line ends with LF, CR LF or CR.
type Reader struct {
	Pending []Line // returned before any further line is scanned

	scanner         *bufio.Scanner
	block           string // whole lines, which share one allocation
	skip, lineCount int
}

// NewReader returns a reader that skips the first skip lines of r.
func NewReader(r io.Reader, skip int) *Reader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 1<<16), MaxSize)
	searched := 0 // A long line arrives in chunks, each of which is searched once.
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if atEOF && len(data) > 0 {
			searched = 0
			return len(data), data, nil
		}
		complete := bytes.TrimSuffix(data, []byte("\r")) // An LF may follow.
		i := bytes.LastIndexAny(complete[searched:], "\n\r")
		if i < 0 {
			searched = len(complete)
			return 0, nil, nil
		}
		end := searched + i + 1
		searched = 0
		return end, data[:end], nil
	})
	return &Reader{scanner: scanner, skip: skip}
}

// ReadLine returns the next line, or io.EOF.
func (r *Reader) ReadLine() (Line, error) {
	if len(r.Pending) > 0 {
		l := r.Pending[0]
		r.Pending = r.Pending[1:]
		return l, nil
	}
	// After a failure the scanner yields a truncated line, which must not be reported as malformed.
	for r.block != "" || r.scanner.Scan() && r.scanner.Err() == nil {
		if r.block == "" {
			r.block = strings.ReplaceAll(strings.ReplaceAll(r.scanner.Text(), "\r\n", "\n"), "\r", "\n")
		}
		var text string
		text, r.block, _ = strings.Cut(r.block, "\n")
		r.lineCount++
		if r.lineCount > r.skip && strings.ContainsFunc(text, isContent) {
			return Line{text, r.lineCount}, nil
		}
	}
	switch err := r.scanner.Err(); {
	case err == nil:
		return Line{}, io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return Line{}, format.TooLargef("the line is longer than %d MiB: save the table as .npy", MaxSize>>20).At(r.lineCount+1, 0)
	default:
		return Line{}, format.AsError(err)
	}
}

func isContent(c rune) bool { return c != ' ' && c != '\t' && c != ',' && c != ';' && c != '|' }
