package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// Write encodes data as a version 1.0 array of little-endian float64 in row-major order.
func Write(w io.Writer, data *mat.Dense) error {
	const (
		prefixSize = len(Magic) + 4 // with the version and the header length
		alignment  = 64             // of the first number
	)
	rowCount, columnCount := data.Dims()
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", rowCount, columnCount)
	header += strings.Repeat(" ", alignment-1-(prefixSize+len(header))%alignment) + "\n"
	prefix := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(header)))
	if _, err := w.Write(append(prefix, header...)); err != nil {
		return err
	}
	for i := range rowCount {
		if err := binary.Write(w, binary.LittleEndian, data.RawRowView(i)); err != nil {
			return err
		}
	}
	return nil
}
