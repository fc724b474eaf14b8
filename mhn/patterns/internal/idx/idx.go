// Package idx reads IDX, the format of MNIST.
package idx

import (
	"encoding/binary"
	"io"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns/internal/array"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// Magic starts every IDX file.
const Magic = "\x00\x00"

var typeCodes = map[byte]string{0x08: "u1", 0x09: "i1", 0x0b: "i2", 0x0c: "i4", 0x0d: "f4", 0x0e: "f8"}

// Read reads an IDX file, whose length in bytes is size, or unknown if that is 0.
func Read(r io.Reader, size int64) (*mat.Dense, error) {
	var prefix [4]byte // the magic, the type and the number of dimensions
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	header := array.Header{Type: typeCodes[prefix[2]], BigEndian: true}
	if header.Type == "" {
		return nil, format.Errorf("the file starts with the bytes % x, expected text, .npy or IDX", prefix)
	}
	shape := make([]uint32, prefix[3])
	if err := binary.Read(r, binary.BigEndian, shape); err != nil {
		return nil, err
	}
	for _, length := range shape {
		header.Shape = append(header.Shape, float64(length))
	}
	return header.Read(r, size)
}
