package kernel

import (
	"sync"
	"unsafe"
)

// Float is an element type of a [Matrix].
type Float interface{ float32 | float64 }

const (
	tileRows  = 6
	maxWidth  = 64   // columns in the widest panel
	batchRows = 96   // rows that are multiplied by a panel while it is in cache
	depthSize = 4096 // bytes of a row that are used in one pass
	cacheLine = 64

	// Looking for zeros costs about as much as one panel of the product, so it needs many panels.
	minSparseColumns = 128
)

// A tiler computes tileRows × width elements of a product.
type tiler[T Float] struct {
	width int
	tile  tileFunc[T]
}

// A tileFunc sets c[i][column+j] = Σ a[i][k]·panel[k·width+j], for k in terms, or adds that sum
// if add is set. It reads all of c before it writes any, so a row may be given twice.
type tileFunc[T Float] func(c, a *[tileRows][]T, column int, panel []T, terms []int32, add bool)

// A Matrix is the right operand of many products, stored in the order in which they read it:
// as panels of a few columns, each row by row. Goroutines may set different elements concurrently,
// and may multiply concurrently.
type Matrix[T Float] struct {
	tiler[T]
	rows, columns int
	panels        []T
	allTerms      []int32 // 0, 1, …, rows−1
	scratch       *sync.Pool
}

// scratch is the working space of one product.
type scratch[T Float] struct {
	c, a, edge [tileRows][]T
	edgeStore  [tileRows][maxWidth]T
	terms      [batchRows / tileRows][depthSize / 4]int32
}

var (
	scratch64 = sync.Pool{New: func() any { return new(scratch[float64]) }}
	scratch32 = sync.Pool{New: func() any { return new(scratch[float32]) }}
)

// NewMatrix returns a matrix of zeros.
func NewMatrix[T Float](rows, columns int) *Matrix[T] {
	m := &Matrix[T]{rows: rows, columns: columns, allTerms: make([]int32, rows), scratch: &scratch64}
	tilers, ok := any(active.tiles64).([]tiler[T])
	if !ok {
		tilers, m.scratch = any(active.tiles32).([]tiler[T]), &scratch32
	}
	m.tiler = tilers[0]
	if widest := tilers[len(tilers)-1]; 2*columns > widest.width {
		m.tiler = widest
	}
	for k := range m.allTerms {
		m.allTerms[k] = int32(k)
	}
	m.panels = Aligned[T]((columns + m.width - 1) / m.width * m.width * rows)
	return m
}

// SetRow copies x into row i.
func (m *Matrix[T]) SetRow(i int, x []T) {
	for j := 0; j < m.columns; j += m.width {
		copy(m.panels[j*m.rows+i*m.width:], x[j:min(j+m.width, m.columns)])
	}
}

// Row copies row i into dst.
func (m *Matrix[T]) Row(dst []T, i int) {
	for j := 0; j < m.columns; j += m.width {
		copy(dst[j:min(j+m.width, m.columns)], m.panels[j*m.rows+i*m.width:])
	}
}

// SetColumn copies x into column j.
func (m *Matrix[T]) SetColumn(j int, x []T) {
	first := (j-j%m.width)*m.rows + j%m.width
	for i, v := range x[:m.rows] {
		m.panels[first+i*m.width] = v
	}
}

// Mul sets each row dst[i] to the row a[i] times m, whose elements must be finite. The rows need not
// be contiguous, and those of a may overlap one another, which makes a convolution a product too.
//
// A row's result does not depend on the other rows, to the last bit. Its time does: where
// six consecutive rows are all zero, that term is skipped.
func (m *Matrix[T]) Mul(dst, a [][]T) {
	for i := range a {
		if len(a[i]) < m.rows || len(dst[i]) < m.columns {
			panic("kernel: row too short for the product")
		}
	}
	s := m.scratch.Get().(*scratch[T])
	depth := depthSize / int(unsafe.Sizeof(T(0)))
	for i := 0; i < len(a); i += batchRows {
		end := min(i+batchRows, len(a))
		for k := 0; k == 0 || k < m.rows; k += depth {
			m.multiplyBatch(s, dst[i:end], a[i:end], m.allTerms[k:min(k+depth, m.rows)], k > 0)
		}
	}
	s.c, s.a = [tileRows][]T{}, [tileRows][]T{}
	m.scratch.Put(s)
}

// multiplyBatch multiplies one batch of rows by the rows of m that are listed in terms.
func (m *Matrix[T]) multiplyBatch(s *scratch[T], dst, a [][]T, terms []int32, add bool) {
	var tiles [batchRows / tileRows]struct {
		c, a  *[tileRows][]T
		terms []int32
	}
	count := (len(a) + tileRows - 1) / tileRows
	for t := range count {
		tiles[t].c, tiles[t].a, tiles[t].terms = padTile(&s.c, dst[t*tileRows:]), padTile(&s.a, a[t*tileRows:]), terms
		if m.columns >= minSparseColumns {
			tiles[t].terms = listNonzeroTerms(s.terms[t][:], tiles[t].a, terms)
		}
	}
	for j := 0; j < m.columns; j += m.width {
		panel := m.panels[j*m.rows:]
		for t := range count {
			tile := &tiles[t]
			switch {
			case add && len(tile.terms) == 0:
			case j+m.width <= m.columns:
				m.tile(tile.c, tile.a, j, panel, tile.terms, add)
			default: // The last panel extends beyond the rows of dst.
				for i, row := range tile.c {
					s.edge[i] = s.edgeStore[i][:]
					if add {
						copy(s.edge[i], row[j:m.columns])
					}
				}
				m.tile(&s.edge, tile.a, 0, panel, tile.terms, add)
				for i, row := range tile.c {
					copy(row[j:m.columns], s.edge[i])
				}
			}
		}
	}
}

// padTile returns the first tileRows rows. If there are fewer, it repeats the last one, in spare.
func padTile[T Float](spare *[tileRows][]T, rows [][]T) *[tileRows][]T {
	if len(rows) >= tileRows {
		return (*[tileRows][]T)(rows)
	}
	for i := range spare {
		spare[i] = rows[min(i, len(rows)-1)]
	}
	return spare
}

// listNonzeroTerms lists in dst those of the consecutive terms in which some row is not zero.
func listNonzeroTerms[T Float](dst []int32, a *[tileRows][]T, terms []int32) []int32 {
	if len(terms) == 0 {
		return nil
	}
	from, n, count := terms[0], len(terms), 0
	r0, r1, r2, r3, r4, r5 := a[0][from:][:n], a[1][from:][:n], a[2][from:][:n], a[3][from:][:n], a[4][from:][:n], a[5][from:][:n]
	for i, k := range terms {
		dst[count] = k
		// One test of the merged bits compiles without a branch, which would be unpredictable.
		if bitsOf(&r0[i])|bitsOf(&r1[i])|bitsOf(&r2[i])|bitsOf(&r3[i])|bitsOf(&r4[i])|bitsOf(&r5[i]) != 0 {
			count++
		}
	}
	return dst[:count]
}

func bitsOf[T Float](x *T) uint64 {
	if unsafe.Sizeof(*x) == 4 {
		return uint64(*(*uint32)(unsafe.Pointer(x)))
	}
	return *(*uint64)(unsafe.Pointer(x))
}
