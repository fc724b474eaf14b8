package npy_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/patterns/internal/npy"
)

func TestWriteAndRead(t *testing.T) {
	expected := mat.NewDense(1, 3, []float64{math.Pi, -math.MaxFloat64, 5e-324})
	var file bytes.Buffer
	check.Must(0, npy.Write(&file, expected))
	// numpy.save writes the same header.
	header := "\x93NUMPY\x01\x00v\x00{'descr': '<f8', 'fortran_order': False, 'shape': (1, 3), }" + strings.Repeat(" ", 58) + "\n"
	if !strings.HasPrefix(file.String(), header) {
		t.Errorf("wrote %q", &file)
	}
	for length := range file.Len() {
		if _, err := npy.Read(bytes.NewReader(file.Bytes()[:length]), 0); err == nil {
			t.Errorf("the first %d bytes were accepted", length)
		}
	}
	if actual, err := npy.Read(&file, 0); err != nil || !mat.Equal(actual, expected) {
		t.Errorf("read %v with error %v", actual, err)
	}
}
