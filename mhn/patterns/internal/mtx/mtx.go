// Package mtx reads real matrices in the Matrix Market format.
package mtx

import (
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/mhn/patterns/internal/format"
	"github.com/assocmem/assocmem/mhn/patterns/internal/lines"
)

// Banner matches the start of a Matrix Market file.
var Banner = regexp.MustCompile(`^\s*.{0,16}%(?i:MatrixMarket)`)

var supportedBanner = regexp.MustCompile(
	`^%%?matrixmarket matrix (coordinate|array) (real|double|integer|unsigned-integer|pattern) (general|symmetric|hermitian|skew-symmetric)$`)

// mirrorFactors gives entry (j, i) as a multiple of entry (i, j), or 0 if both are stored.
var mirrorFactors = map[string]float64{"symmetric": 1, "hermitian": 1, "skew-symmetric": -1}

type reader struct {
	lines                 *lines.Reader
	line                  lines.Line // the last one read
	rowCount, columnCount int
	mirror                float64
}

// An entry is held until all are read, so that a truncated file allocates no matrix.
type entry struct {
	i, j  int32
	value float64
}

// Read reads a matrix in coordinate or array form. Entries with the same coordinates are summed.
func Read(source io.Reader) (*mat.Dense, error) {
	r := reader{lines: lines.NewReader(source, 0)}
	first, err := r.lines.ReadLine()
	if err != nil {
		return nil, err
	}
	banner := supportedBanner.FindStringSubmatch(strings.Join(strings.Fields(strings.ToLower(first.Text)), " "))
	if banner == nil {
		return nil, first.Errorf(-1, "the Matrix Market banner is %.80q, expected a real, integer or pattern matrix", first.Text)
	}
	r.mirror = mirrorFactors[banner[3]]
	size, readEntries := make([]float64, 2), r.readArray
	if banner[1] == "coordinate" {
		size = make([]float64, 3)
		readEntries = func() ([]entry, error) { return r.readCoordinates(int(size[2]), banner[2] == "pattern") }
	}
	if err := r.readSize(size); err != nil {
		return nil, err
	}
	entries, err := readEntries()
	if err != nil {
		return nil, err
	}
	if _, err := r.readFields(); err == nil {
		return nil, r.line.Errorf(-1, "the file goes on after the %d entries that it declares", len(entries))
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return r.assemble(entries)
}

// readFields returns the fields of the next line that is not a comment, or io.EOF.
func (r *reader) readFields() (fields []string, err error) {
	for err == nil && (len(fields) == 0 || fields[0][0] == '%') {
		r.line, err = r.lines.ReadLine()
		fields = strings.Fields(r.line.Text)
	}
	return fields, err
}

// readNumbers fills numbers from the next line.
func (r *reader) readNumbers(numbers []float64) error {
	fields, err := r.readFields()
	if err != nil {
		return err
	}
	if len(fields) != len(numbers) {
		return r.line.Errorf(-1, "the line has %d fields, expected %d", len(fields), len(numbers))
	}
	for j, field := range fields {
		if numbers[j], err = strconv.ParseFloat(field, 64); err != nil || !numeric.IsFinite(numbers[j]) {
			return r.line.Errorf(j, "%.40q is not a finite number", field)
		}
	}
	return nil
}

func isIntegerIn(x, low, high float64) bool { return x == math.Trunc(x) && low <= x && x <= high }

// readSize reads the numbers of rows and columns and, in coordinate form, of entries.
func (r *reader) readSize(size []float64) error {
	if err := r.readNumbers(size); err != nil {
		return err
	}
	last := size[len(size)-1]
	if inf := math.Inf(1); !isIntegerIn(size[0], 1, inf) || !isIntegerIn(size[1], 1, inf) || !isIntegerIn(last, 0, inf) || r.mirror != 0 && size[0] != size[1] {
		return r.line.Errorf(-1, "the size is %v, expected positive integers, and a square if the matrix is symmetric", size)
	}
	if err := format.CheckSize(max(size[0]*size[1], last)); err != nil {
		return format.AsError(err).At(r.line.Number, 0)
	}
	r.rowCount, r.columnCount = int(size[0]), int(size[1])
	return nil
}

// readArray reads the entries column by column: all of them, or the lower triangle.
func (r *reader) readArray() (entries []entry, err error) {
	var value [1]float64
	for j := range r.columnCount {
		first := map[float64]int{1: j, -1: j + 1}[r.mirror]
		for i := first; i < r.rowCount; i++ {
			if err := r.readNumbers(value[:]); err != nil {
				return nil, err
			}
			entries = append(entries, entry{int32(i), int32(j), value[0]})
		}
	}
	return entries, nil
}

func (r *reader) readCoordinates(count int, isPattern bool) (entries []entry, err error) {
	numbers, fieldCount := [3]float64{2: 1}, 3
	if isPattern {
		fieldCount = 2
	}
	var hasLower, hasUpper bool
	for range count {
		if err := r.readNumbers(numbers[:fieldCount]); err != nil {
			return nil, err
		}
		for axis, length := range []int{r.rowCount, r.columnCount} {
			if !isIntegerIn(numbers[axis], 1, float64(length)) {
				return nil, r.line.Errorf(axis, "the index is %v, expected an integer from 1 to %d", numbers[axis], length)
			}
		}
		e := entry{int32(numbers[0]) - 1, int32(numbers[1]) - 1, numbers[2]}
		hasLower, hasUpper = hasLower || e.i > e.j, hasUpper || e.i < e.j
		if r.mirror != 0 && hasLower && hasUpper {
			return nil, r.line.Errorf(-1, "the symmetric matrix has entries on both sides of its diagonal, expected one triangle")
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (r *reader) assemble(entries []entry) (*mat.Dense, error) {
	data := mat.NewDense(r.rowCount, r.columnCount, nil)
	for _, e := range entries {
		i, j := int(e.i), int(e.j)
		sum := data.At(i, j) + e.value
		if !numeric.IsFinite(sum) {
			return nil, format.Errorf("the sum of the entries at (%d, %d) overflows", i+1, j+1)
		}
		data.Set(i, j, sum)
		if r.mirror != 0 && i != j {
			data.Set(j, i, r.mirror*sum)
		}
	}
	return data, nil
}
