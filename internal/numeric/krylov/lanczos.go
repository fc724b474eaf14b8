// Package krylov computes leading eigenpairs of symmetric matrices from matrix-vector products.
package krylov

import (
	"math"
	"math/rand/v2"
	"sync"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

// Lanczos finds the largest eigenvalue of a positive semidefinite matrix S by reverse communication: the
// caller multiplies [Lanczos.Next] by S and passes the product to [Lanczos.Extend], so it can batch its products.
// In the growing Krylov space, S is a tridiagonal matrix T. After [Lanczos.Start] the basis is not
// reorthogonalized, which is harmless until the eigenvalue has converged.
type Lanczos struct {
	tridiagonal
	basis                          [][]float64
	orthogonalTo                   [][]float64 // With reorthogonalize: the deflated vectors and the basis.
	reorthogonalize                bool
	ritzCoordinates, inversePivots []float64
}

// A tridiagonal is a symmetric matrix: its diagonal, and the entries below it, of which the last lies outside.
type tridiagonal struct{ alphas, betas []float64 }

// FillRandom fills v with a random direction that depends only on seed, and returns it.
func FillRandom(v []float64, seed int) []float64 {
	table := gaussians()
	from := seed * 1531 % len(table)
	for remaining := v[copy(v, table[from:]):]; len(remaining) > 0; {
		remaining = remaining[copy(remaining, table):]
	}
	return v
}

// Start begins a new iteration from the direction v. It retains that vector, and those given to Extend.
func (l *Lanczos) Start(v []float64) {
	kernel.Affine(v, 1/math.Sqrt(kernel.Dot(v, v)), v, 0)
	l.basis, l.alphas, l.betas = append(l.basis[:0], v), l.alphas[:0], l.betas[:0]
	l.reorthogonalize = false
}

// startReorthogonalized is Start with full reorthogonalization, also against the orthonormal vectors deflated.
func (l *Lanczos) startReorthogonalized(v []float64, deflated [][]float64) {
	orthogonalize(v, deflated)
	l.Start(v)
	l.reorthogonalize, l.orthogonalTo = true, deflated
}

// gaussians has a prime length, so that its period coincides with no symmetry of the matrix.
var gaussians = sync.OnceValue(func() []float64 {
	rng, table := rand.New(rand.NewPCG(1, 1)), make([]float64, 10007)
	for i := range table {
		table[i] = rng.NormFloat64()
	}
	return table
})

// Next returns the vector whose product with S is needed next.
func (l *Lanczos) Next() []float64 { return l.basis[len(l.basis)-1] }

// Extend takes that product, and returns the new diagonal entry of T and the one below it.
// If the latter is zero the space is invariant.
func (l *Lanczos) Extend(product []float64) (alpha, beta float64) {
	if m := len(l.betas); m > 0 {
		kernel.Axpby(product, 1, product, -l.betas[m-1], l.basis[m-1])
	}
	alpha = kernel.Dot(l.Next(), product)
	kernel.Axpby(product, 1, product, -alpha, l.Next())
	if l.reorthogonalize {
		l.orthogonalTo = append(l.orthogonalTo, l.Next())
		beta = orthogonalize(product, l.orthogonalTo)
	} else {
		beta = math.Sqrt(kernel.Dot(product, product))
	}
	if beta > 0 {
		kernel.Affine(product, 1/beta, product, 0)
	}
	l.basis, l.alphas, l.betas = append(l.basis, product), append(l.alphas, alpha), append(l.betas, beta)
	return alpha, beta
}

// Pivots factors g − T. It returns the last pivot, or the first that is not positive, which shows
// an eigenvalue above g. Growth is the value at g of the newest orthonormal polynomial: the start
// has a component of at most 1/growth along the eigenvectors of S above g.
func (l *Lanczos) Pivots(g float64) (pivot, growth float64) {
	schurTerm := 0.0
	growth = 1
	for i, alpha := range l.alphas {
		pivot = g - alpha - schurTerm
		if pivot <= 0 {
			break
		}
		ratio := l.betas[i] / pivot
		schurTerm, growth = l.betas[i]*ratio, growth/ratio
	}
	return pivot, growth
}

// MaxRitzValue returns the largest eigenvalue of T, which never exceeds that of S, up to
// a few rounding errors. It needs an upper bound on the eigenvalues.
func (l *Lanczos) MaxRitzValue(upperBound float64) float64 {
	// Laguerre's method decreases monotonically to the largest root of a polynomial whose roots are real.
	const maxSteps = 100 // Convergence is cubic, and linear only at a cluster.
	g, m := upperBound, float64(len(l.alphas))
	for range maxSteps {
		// The sums are those of 1/(g − θ) and its square over the eigenvalues θ.
		var first, second, slope, curvature, schurTerm float64
		for i, alpha := range l.alphas {
			pivot := g - alpha - schurTerm
			if pivot <= 0 {
				return g * (1 + 8*numeric.Epsilon)
			}
			inverse := 1 / pivot
			slope, curvature = (1+schurTerm*slope)*inverse, schurTerm*(curvature-2*slope*slope)*inverse
			first, second, schurTerm = first+slope, second+slope*slope-curvature, l.betas[i]*l.betas[i]*inverse
		}
		step := m / (first + math.Sqrt(max((m-1)*(m*second-first*first), 0)))
		if !(step > 4*numeric.Epsilon*g) {
			break
		}
		g -= step * (1 - 1e-6) // Rounding must not move it beyond the root.
	}
	return g
}

// RitzResidual returns |S y − value·y|, for the unit vector y that belongs to the given MaxRitzValue.
func (l *Lanczos) RitzResidual(value float64) float64 {
	// Inverse iteration, with a shift that keeps the matrix positive definite.
	m := len(l.alphas)
	l.ritzCoordinates, l.inversePivots = l.ritzCoordinates[:0], l.inversePivots[:0]
	schurTerm := 0.0
	for i, alpha := range l.alphas {
		pivot := max(value*(1+64*numeric.Epsilon)-alpha-schurTerm, value*numeric.Epsilon)
		l.ritzCoordinates, l.inversePivots, schurTerm = append(l.ritzCoordinates, 1), append(l.inversePivots, 1/pivot), l.betas[i]*l.betas[i]/pivot
	}
	y, inverse := l.ritzCoordinates, l.inversePivots
	for range 2 {
		for i := 1; i < m; i++ {
			y[i] += l.betas[i-1] * inverse[i-1] * y[i-1]
		}
		y[m-1] *= inverse[m-1]
		for i := m - 2; i >= 0; i-- {
			y[i] = (y[i] + l.betas[i]*y[i+1]) * inverse[i]
		}
		kernel.Affine(y, 1/math.Sqrt(kernel.Dot(y, y)), y, 0)
	}
	return l.betas[m-1] * y[m-1]
}

// RitzVector sets dst to the y of the last call to RitzResidual.
func (l *Lanczos) RitzVector(dst []float64) {
	l.combineBasis(dst, l.ritzCoordinates)
	kernel.Affine(dst, 1/math.Sqrt(kernel.Dot(dst, dst)), dst, 0)
}

// combineBasis sets dst to the vector with the given coordinates in the Krylov basis.
func (l *Lanczos) combineBasis(dst, coordinates []float64) {
	clear(dst)
	for i, y := range coordinates {
		kernel.Axpby(dst, 1, dst, y, l.basis[i])
	}
}
