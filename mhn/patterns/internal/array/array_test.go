package array_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assocmem/assocmem/mhn/patterns/internal/array"
)

func TestByteOrderAndMemoryOrder(t *testing.T) {
	const raw = "\x00\x01\x00\x02\x00\x03\x3c\x00"
	for _, c := range []struct {
		header   array.Header
		expected []float64
	}{
		{array.Header{Shape: []float64{2, 2}, Type: "i2"}, []float64{256, 512, 768, 60}},
		{array.Header{Shape: []float64{2, 2}, Type: "u2", BigEndian: true, ColumnMajor: true}, []float64{1, 3, 2, 0x3c00}},
		{array.Header{Shape: []float64{4}, Type: "f2", BigEndian: true}, []float64{0x1p-24, 0x2p-24, 0x3p-24, 1}},
		{array.Header{Shape: []float64{2, 2, 2}, Type: "u1", ColumnMajor: true}, []float64{0, 0, 0, 60, 1, 3, 2, 0}},
	} {
		for _, size := range []int64{0, int64(len(raw))} {
			if data, err := c.header.Read(strings.NewReader(raw), size); err != nil || !slices.Equal(data.RawMatrix().Data, c.expected) {
				t.Errorf("%+v: read %v with error %v, expected %v", c.header, data, err, c.expected)
			}
		}
	}
}
