// Package npy reads and writes NumPy's .npy format, and reads its .npz archives.
package npy

import (
	"encoding/binary"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns/internal/array"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
)

// Magic starts every .npy file.
const Magic = "\x93NUMPY"

var (
	typeEntry  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)(\w+)['"]`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

// Read reads a .npy file, whose length in bytes is size, or unknown if that is 0.
func Read(r io.Reader, size int64) (*mat.Dense, error) {
	text, err := readHeaderText(r)
	if err != nil {
		return nil, err
	}
	dtype, order, shape := typeEntry.FindStringSubmatch(text), orderEntry.FindStringSubmatch(text), shapeEntry.FindStringSubmatch(text)
	if dtype == nil || order == nil || shape == nil || !array.IsSupported(dtype[2]) {
		return nil, format.Errorf("the .npy header is %.100q, expected that of an array of real numbers: save x.astype(float)", text)
	}
	header := array.Header{Type: dtype[2], BigEndian: dtype[1] == ">", ColumnMajor: order[1] == "True"}
	for digits := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		length, _ := strconv.ParseFloat(digits, 64) // Digits can only overflow, to +Inf.
		header.Shape = append(header.Shape, length)
	}
	return header.Read(r, size)
}

func readHeaderText(r io.Reader) (string, error) {
	var prefix [12]byte // the magic, a version of two bytes, and the header's length in two or four
	if _, err := io.ReadFull(r, prefix[:10]); err != nil {
		return "", err
	}
	switch version := prefix[6]; {
	case string(prefix[:6]) != Magic || version < 1 || version > 3:
		return "", format.Errorf("the array starts with %q, expected .npy of version 1, 2 or 3", prefix[:8])
	case version > 1:
		if _, err := io.ReadFull(r, prefix[10:]); err != nil {
			return "", err
		}
	}
	length := binary.LittleEndian.Uint32(prefix[8:])
	if length > math.MaxUint16 {
		return "", format.TooLargef("the .npy header claims %d bytes, expected at most %d", length, math.MaxUint16)
	}
	raw := make([]byte, length)
	_, err := io.ReadFull(r, raw)
	return strings.TrimSpace(string(raw)), err
}
