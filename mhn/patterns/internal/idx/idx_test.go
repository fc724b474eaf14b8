package idx_test

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns/internal/idx"
)

func TestImagesBecomeRows(t *testing.T) {
	const file = idx.Magic + "\x09\x03" + "\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02" + "\x01\xff\x03\x04"
	if data, err := idx.Read(strings.NewReader(file), 0); err != nil || !mat.Equal(data, mat.NewDense(2, 2, []float64{1, -1, 3, 4})) {
		t.Errorf("read %v with error %v", data, err)
	}
	for length := range len(file) {
		if _, err := idx.Read(strings.NewReader(file[:length]), 0); err == nil {
			t.Errorf("the first %d bytes were accepted", length)
		}
	}
}
