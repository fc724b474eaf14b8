package chebyshev

import "github.com/assocmem/assocmem/internal/kernel"

// A Table approximates an expensive function on an interval. It is made of Chebyshev series where
// they converge, and calls the function itself elsewhere, such as near a jump.
type Table struct {
	f      func(float64) float64
	pieces []piece // In increasing order.
}

type piece struct {
	from, to float64
	series   []float64 // Nil if none converged.
}

const (
	tableTerms    = 24
	maxBisections = 20 // A piece that has not converged by then is a millionth of the interval.
)

// NewTable tabulates f between from and to, with an error of about tol. It bisects the pieces that
// have not converged for as long as it can do so within the given number of calls of f.
func NewTable(f func(float64) float64, from, to, tol float64, callBudget int) *Table {
	t := &Table{f, []piece{{from: from, to: to}}}
	if callBudget < tableTerms {
		return t
	}
	basis, values := NewBasis(tableTerms), make([]float64, tableTerms)
	fit := func(from, to float64) piece {
		for j, x := range basis.Nodes {
			values[j] = f((from*(1-x) + to*(1+x)) / 2)
		}
		callBudget -= tableTerms
		series, _ := basis.Fit(make([]float64, tableTerms), values, tol)
		return piece{from, to, series}
	}
	t.pieces[0] = fit(from, to)
	for range maxBisections {
		var bisected []piece
		for _, p := range t.pieces {
			if middle := (p.from + p.to) / 2; p.series == nil && callBudget >= 2*tableTerms {
				bisected = append(bisected, fit(p.from, middle), fit(middle, p.to))
			} else {
				bisected = append(bisected, p)
			}
		}
		if len(bisected) == len(t.pieces) {
			break
		}
		t.pieces = bisected
	}
	return t
}

// Map replaces each x by f(x), and is fastest if they are in order. Outside the table it calls f.
func (t *Table) Map(x []float64) {
	for len(x) > 0 {
		p := t.findPiece(x[0])
		if p.series == nil {
			x[0], x = t.f(x[0]), x[1:]
			continue
		}
		n := 1
		for n < len(x) && x[n] >= p.from && x[n] <= p.to {
			n++
		}
		width := p.to - p.from
		kernel.Affine(x, 2/width, x[:n], -(p.from+p.to)/width)
		kernel.Chebyshev(x, x[:n], p.series)
		x = x[n:]
	}
}

func (t *Table) findPiece(x float64) piece {
	for _, p := range t.pieces {
		if x >= p.from && x <= p.to {
			return p
		}
	}
	return piece{}
}
