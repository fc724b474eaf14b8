package lines_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/assocmem/assocmem/mhn/patterns/internal/lines"
)

func TestTerminatorsAndNumbers(t *testing.T) {
	const text = "skipped\na\r\n\r\nb\r ;,\t\nc\r\rd"
	expected := []lines.Line{{Text: "a", Number: 2}, {Text: "b", Number: 4}, {Text: "c", Number: 6}, {Text: "d", Number: 8}}
	for _, source := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text + "\r"))} {
		r := lines.NewReader(source, 1)
		var actual []lines.Line
		l, err := r.ReadLine()
		for ; err == nil; l, err = r.ReadLine() {
			actual = append(actual, l)
		}
		if !errors.Is(err, io.EOF) || !slices.Equal(actual, expected) {
			t.Errorf("read %v with error %v, expected %v", actual, err, expected)
		}
	}
}

func TestFailureDiscardsTruncatedLine(t *testing.T) {
	r := lines.NewReader(io.MultiReader(strings.NewReader("1,2"), iotest.ErrReader(iotest.ErrTimeout)), 0)
	if l, err := r.ReadLine(); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("read %v with error %v", l, err)
	}
}
