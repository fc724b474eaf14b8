package roots

import (
	"cmp"
	"fmt"
	"iter"
	"math"

	"github.com/assocmem/assocmem"
)

// A Func is a scalar function whose evaluation can fail. The first error ends a search, which returns it unchanged.
type Func func(x float64) (float64, error)

// NoError adapts a function that cannot fail.
func NoError(f func(float64) float64) Func {
	return func(x float64) (float64, error) { return f(x), nil }
}

// A Bracket is an interval with the values FA = f(A) and FB = f(B). A may exceed B.
type Bracket struct{ A, B, FA, FB float64 }

// NewBracket evaluates f at a and then at b.
func NewBracket(f Func, a, b float64) (Bracket, error) {
	fa, err := f(a)
	if err != nil {
		return Bracket{}, err
	}
	fb, err := f(b)
	return Bracket{a, b, fa, fb}, err
}

// HasRoot reports whether f changes sign over the bracket or is zero at an end.
func (b Bracket) HasRoot() bool { return b.FA <= 0 && b.FB >= 0 || b.FA >= 0 && b.FB <= 0 }

// FindRoot is [FindBracketed] for a function that can fail.
func (b Bracket) FindRoot(f Func, tol float64) (float64, error) {
	var callbackErr error
	x, err := FindBracketed(func(x float64) (y float64) {
		y, callbackErr = f(x)
		if callbackErr != nil {
			return math.NaN()
		}
		return y
	}, b.A, b.B, b.FA, b.FB, tol)
	return x, cmp.Or(callbackErr, err)
}

// ExpandBracket starts from fStart = f(start), evaluates f at the points in order, and returns the
// first two consecutive ones for which [Bracket.HasRoot] holds, with the later one as B.
// If there are none it returns the last two, and found is false.
func ExpandBracket(f Func, start, fStart float64, points iter.Seq[float64]) (b Bracket, found bool, err error) {
	b = Bracket{start, start, fStart, fStart}
	for x := range points {
		y, err := f(x)
		if err != nil {
			return b, false, err
		}
		if math.IsNaN(y) {
			return b, false, newNaNError(x)
		}
		b = Bracket{b.B, x, b.FB, y}
		if b.HasRoot() {
			return b, true, nil
		}
	}
	return b, false, nil
}

// Geometric yields start·ratio, start·ratio², … while they lie strictly between start and limit,
// and then limit. It yields nothing unless the first step leads from start toward limit.
func Geometric(start, ratio, limit float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for x := start; x < limit && x*ratio > x || x > limit && x*ratio < x; {
			x = min(max(x*ratio, min(x, limit)), max(x, limit))
			if !yield(x) {
				return
			}
		}
	}
}

func newNaNError(x float64) error { return fmt.Errorf("f(%v) is NaN: %w", x, assocmem.ErrNotConverged) }
