package spectral

import (
	"context"
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

// maxQLIterations bounds the iterations for one eigenvalue. Convergence is cubic, and takes about two.
const maxQLIterations = 60

// diagonalize returns the eigenvalues and the orthonormal eigenvectors of the symmetric matrix a,
// which it overwrites. It uses Householder tridiagonalisation and the implicit QL algorithm.
func diagonalize(ctx context.Context, a [][]float64) (values []float64, vectors [][]float64, err error) {
	t, err := tridiagonalize(ctx, a)
	if err != nil {
		return nil, nil, err
	}
	n := len(a)
	negligible := numeric.Epsilon * (kernel.MaxAbs(t.diagonal) + kernel.MaxAbs(t.offDiagonal))
	for first, iteration := 0, 0; first < n; {
		last := first
		for math.Abs(t.offDiagonal[last]) > negligible {
			last++
		}
		switch {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case last == first:
			first, iteration = first+1, 0
		case iteration == maxQLIterations:
			return nil, nil, fmt.Errorf("dam: eigenvalue %d of the pattern correlations: %w", first, assocmem.ErrNotConverged)
		default:
			t.applyQLStep(first, last)
			iteration++
		}
	}
	return t.diagonal, t.basis, nil
}

// A tridiagonal is a symmetric matrix in the basis in which it has that form.
type tridiagonal struct {
	diagonal    []float64
	offDiagonal []float64 // Element i couples i and i + 1. The last is 0.
	basis       [][]float64
	spareRow    []float64
}

func tridiagonalize(ctx context.Context, a [][]float64) (*tridiagonal, error) {
	n := len(a)
	t := &tridiagonal{make([]float64, n), make([]float64, n), newRows(n, n), make([]float64, n)}
	for k := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.diagonal[k] = a[k][k]
		// v becomes the vector of the reflection 1 − vvᵀ that clears row k past its first off-diagonal entry.
		v, w := a[k][k+1:], t.spareRow[k+1:]
		norm := math.Sqrt(kernel.Dot(v, v))
		if norm < math.Sqrt(math.SmallestNonzeroFloat64)/numeric.Epsilon { // The squares would underflow.
			clear(v)
			continue
		}
		norm = math.Copysign(norm, v[0])
		t.offDiagonal[k], v[0] = -norm, v[0]+norm
		kernel.Affine(v, 1/math.Sqrt(norm*v[0]), v, 0)
		for i, row := range a[k+1:] {
			w[i] = kernel.Dot(row[k+1:], v)
		}
		kernel.Axpby(w, 1, w, -kernel.Dot(w, v)/2, v)
		for i, row := range a[k+1:] {
			kernel.Axpby(row[k+1:], 1, row[k+1:], -v[i], w)
			kernel.Axpby(row[k+1:], 1, row[k+1:], -w[i], v)
		}
	}
	// Basis vector i is the unit vector i after the reflections i − 1, …, 0.
	for i, row := range t.basis {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row[i] = 1
		for k := i - 1; k >= 0; k-- {
			v := a[k][k+1:]
			kernel.Axpby(row[k+1:], 1, row[k+1:], -kernel.Dot(row[k+1:], v), v)
		}
	}
	return t, nil
}

// applyQLStep makes one implicit QL step, with Wilkinson's shift, on the unreduced block from first to last.
func (t *tridiagonal) applyQLStep(first, last int) {
	d, e := t.diagonal, t.offDiagonal
	g := (d[first+1] - d[first]) / (2 * e[first])
	g = d[last] - d[first] + e[first]/(g+math.Copysign(math.Hypot(g, 1), g))
	sin, cos, shift := 1.0, 1.0, 0.0
	for i := last - 1; i >= first; i-- {
		bulge, b := sin*e[i], cos*e[i]
		r := math.Hypot(bulge, g)
		e[i+1] = r
		if r == 0 { // The block has split.
			d[i+1], e[last] = d[i+1]-shift, 0
			return
		}
		sin, cos, g = bulge/r, g/r, d[i+1]-shift
		r = (d[i]-g)*sin + 2*cos*b
		shift = sin * r
		d[i+1], g = g+shift, cos*r-b

		kernel.Axpby(t.spareRow, cos, t.basis[i], -sin, t.basis[i+1])
		kernel.Axpby(t.basis[i+1], sin, t.basis[i], cos, t.basis[i+1])
		t.basis[i], t.spareRow = t.spareRow, t.basis[i]
	}
	d[first], e[first], e[last] = d[first]-shift, g, 0
}
