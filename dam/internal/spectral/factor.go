// Package spectral factorises the couplings Ξᵀ f(Ω) Ξ of a spectral learning rule, where Ξ holds
// K patterns of N entries ±1 and Ω = ΞΞᵀ/N. Unlike gonum's factorisations it runs on the vector
// kernels, and stops when its context ends.
package spectral

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// rowBlockSize is the number of rows in one product with a whole matrix.
	rowBlockSize = 12

	// minPivot is the smallest Cholesky pivot, relative to the diagonal, that leaves ten digits.
	minPivot = 1e-6

	// nullEigenvalue is the fraction of the largest eigenvalue below which one is rounding error.
	nullEigenvalue = 1e-12
)

// InverseFactor returns V with VᵀV = Ξᵀ(a + bΩ)⁻¹Ξ, for a, b ≥ 0 that are not both 0.
// If a = 0 and the patterns are linearly dependent, the inverse is the Moore–Penrose one.
func InverseFactor(ctx context.Context, patterns mat.Matrix, a, b float64) (*mat.Dense, error) {
	factor, isAccurate, err := solveCholesky(ctx, patterns, a, b)
	if isAccurate || err != nil {
		return factor, err
	}
	factor, eigenvalues, err := Eigenfactor(ctx, patterns)
	for k, c := range eigenvalues {
		kernel.Affine(factor.RawRowView(k), 1/math.Sqrt(a+b*c), factor.RawRowView(k), 0)
	}
	return factor, err
}

// solveCholesky returns U⁻ᵀΞ, where UᵀU = a + bΩ, by left-looking elimination on the augmented
// matrix [a + bΩ | Ξ]. It stops with isAccurate false at a pivot below minPivot.
func solveCholesky(ctx context.Context, patterns mat.Matrix, a, b float64) (factor *mat.Dense, isAccurate bool, err error) {
	k, n := patterns.Dims()
	if k > n { // Ω is singular, and ΞᵀΞ is the smaller matrix.
		return nil, false, nil
	}
	factor, gram, err := computeGram(ctx, patterns)
	if err != nil {
		return nil, false, err
	}
	eliminated := kernel.NewMatrix[float64](k, k+n)
	block, multipliers := newRows(rowBlockSize, k+n), newRows(rowBlockSize, k)
	for start := 0; start < k; start += rowBlockSize {
		if err := ctx.Err(); err != nil {
			return nil, false, err
		}
		size := min(rowBlockSize, k-start)
		for r := range size {
			copy(multipliers[r], gram[start+r][:start]) // By now this part of gram holds Uᵀ.
		}
		eliminated.Mul(block[:size], multipliers[:size])
		for r, row := range block[:size] {
			i := start + r
			kernel.Axpby(row[i:k], b/float64(n), gram[i][i:], -1, row[i:k])
			kernel.Axpby(row[k:], 1, factor.RawRowView(i), -1, row[k:])
			for _, previous := range block[:r] {
				kernel.Axpby(row[i:], 1, row[i:], -previous[i], previous[i:])
			}
			row[i] += a
			if row[i] < minPivot*(a+b) {
				return nil, false, nil
			}
			kernel.Affine(row[i:], 1/math.Sqrt(row[i]), row[i:], 0)
			clear(row[:i])
			for j := start + size; j < k; j++ {
				gram[j][i] = row[j]
			}
			eliminated.SetRow(i, row)
			factor.SetRow(i, row[k:])
		}
	}
	return factor, true, nil
}

// Eigenfactor returns the nonzero eigenvalues c_k of Ω, in no particular order, and rows v_k with
//
//	Ξᵀ f(Ω) Ξ = Σ_k f(c_k) v_k v_kᵀ.
func Eigenfactor(ctx context.Context, patterns mat.Matrix) (vectors *mat.Dense, eigenvalues []float64, err error) {
	k, n := patterns.Dims()
	if k > n { // ΞᵀΞ has the same nonzero eigenvalues as ΞΞᵀ.
		patterns = patterns.T()
	}
	rows, gram, err := computeGram(ctx, patterns)
	if err != nil {
		return nil, nil, err
	}
	values, basis, err := diagonalize(ctx, gram)
	if err != nil {
		return nil, nil, err
	}
	var eigenvectors [][]float64
	cutoff := nullEigenvalue * kernel.Max(values)
	for i, value := range values {
		if value > cutoff {
			eigenvalues, eigenvectors = append(eigenvalues, value/float64(n)), append(eigenvectors, basis[i])
		}
	}
	vectors = mat.NewDense(len(eigenvalues), n, nil)
	if k > n {
		for i, c := range eigenvalues {
			kernel.Affine(vectors.RawRowView(i), math.Sqrt(float64(n)*c), eigenvectors[i], 0)
		}
		return vectors, eigenvalues, nil
	}
	if err := multiply(ctx, vectors, eigenvectors, rows); err != nil {
		return nil, nil, err
	}
	return vectors, eigenvalues, nil
}
