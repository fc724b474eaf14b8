package krylov

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

// Tolerances relative to the largest eigenvalue, unless stated otherwise.
const (
	nullFraction      = 1e-12 // A smaller eigenvalue counts as zero.
	productNoise      = 1e-14 // The rounding error of a product with S.
	residualTolerance = 1e-11 // Relative to the eigenvalue itself: a Ritz pair with this residual has converged.
	clusterWidth      = 1e-3  // Inverse iteration does not keep the vectors of closer eigenvalues orthogonal.
)

// An Eigenpair is an eigenvalue with its unit vector.
type Eigenpair struct {
	Value  float64
	Vector []float64
}

// An Eigenproblem requests the largest eigenvalues of a positive semidefinite matrix S whose trace is
// about 1. It is solved by [Lanczos] with full reorthogonalization and deflation.
type Eigenproblem struct {
	Size  int
	Apply func(dst, v []float64) // Sets dst = S v.
	Count int                    // The minimum number of eigenpairs requested.
	Above float64                // Also requested are all eigenvalues above this, and the next one.
}

// Solve returns the requested eigenpairs that are not zero, in decreasing order, to about 1e-11 of the largest.
//
// One Krylov space contains a repeated eigenvalue only once. So Solve restarts in the orthogonal
// complement of the known eigenvectors, until the largest eigenvalue there is not requested.
func (e Eigenproblem) Solve() []Eigenpair {
	var pairs []Eigenpair
	for complete := false; !complete && len(pairs) < e.Size; {
		var found []Eigenpair
		found, complete = e.runLanczos(pairs)
		pairs = append(pairs, found...)
		slices.SortStableFunc(pairs, func(a, b Eigenpair) int { return cmp.Compare(b.Value, a.Value) })
	}
	// Noise in the products can resemble an eigenpair, until its Rayleigh quotient is computed.
	for len(pairs) > 0 && !(pairs[len(pairs)-1].Value > nullFraction*pairs[0].Value) {
		pairs = pairs[:len(pairs)-1]
	}
	count := min(max(e.Count, 1), len(pairs))
	for count < len(pairs) && pairs[count-1].Value > e.Above {
		count++
	}
	return pairs[:count]
}

// runLanczos returns the leading eigenpairs of one Krylov space orthogonal to the known ones, and
// reports whether no requested eigenpair can be missing.
func (e Eigenproblem) runLanczos(known []Eigenpair) (found []Eigenpair, complete bool) {
	var l Lanczos
	var deflated [][]float64
	scale := 0.0
	for _, pair := range known {
		deflated, scale = append(deflated, pair.Vector), max(scale, pair.Value)
	}
	l.startReorthogonalized(FillRandom(make([]float64, e.Size), len(known)), deflated)
	for stepCount, nextCheck := 1, 1; ; stepCount++ {
		product := make([]float64, e.Size)
		e.Apply(product, l.Next())
		alpha, beta := l.Extend(product)
		scale = max(scale, alpha)
		isInvariant := len(known)+stepCount == e.Size || !(beta > productNoise*scale)
		if stepCount < nextCheck && !isInvariant {
			continue
		}
		nextCheck += 1 + nextCheck/8 // A check costs more than a step, so they become rarer.
		ritzPairs, enough := e.findConverged(l.tridiagonal, known, scale, isInvariant)
		if !enough && !isInvariant {
			continue
		}
		for _, pair := range ritzPairs {
			v, product := make([]float64, e.Size), make([]float64, e.Size)
			l.combineBasis(v, pair.Vector)
			e.Apply(product, v)
			found = append(found, Eigenpair{kernel.Dot(v, product), v})
		}
		return found, len(ritzPairs) == 0 || e.isEnough(known, 1, ritzPairs[0].Value)
	}
}

// findConverged returns the leading eigenpairs of t that have converged to those of S, and reports whether they are enough.
func (e Eigenproblem) findConverged(t tridiagonal, known []Eigenpair, scale float64, isInvariant bool) (ritzPairs []Eigenpair, enough bool) {
	values := t.computeEigenvalues()
	scale = max(scale, values[0])
	for i := 0; i < len(values) && scale > 0; i++ {
		value, y := values[i], t.computeEigenvector(values[i], scale, ritzPairs)
		if !isInvariant && t.betas[len(y)-1]*math.Abs(y[len(y)-1]) > residualTolerance*value+productNoise*scale {
			break
		}
		if value <= nullFraction*scale {
			return ritzPairs, true
		}
		ritzPairs = append(ritzPairs, Eigenpair{value, y})
		if e.isEnough(known, i+1, value) {
			return ritzPairs, true
		}
	}
	return ritzPairs, false
}

// isEnough reports whether count new eigenvalues, down to minValue, meet the request together with the known ones above it.
func (e Eigenproblem) isEnough(known []Eigenpair, count int, minValue float64) bool {
	for _, pair := range known {
		if pair.Value >= minValue*(1-nullFraction) {
			count++
		}
	}
	return count >= e.Count && minValue <= e.Above
}

// computeEigenvalues returns the eigenvalues in decreasing order.
func (t tridiagonal) computeEigenvalues() []float64 {
	values := slices.Clone(t.alphas)
	gonum.Implementation{}.Dsterf(len(values), values, slices.Clone(t.betas))
	slices.Reverse(values)
	return values
}

// computeEigenvector uses inverse iteration, and orthogonalizes against those of the larger eigenpairs that are close.
func (t tridiagonal) computeEigenvector(value, scale float64, larger []Eigenpair) []float64 {
	const iterationCount, maxNorm = 3, 1e100 // A larger norm could overflow when squared.
	var cluster [][]float64
	for _, pair := range larger {
		if pair.Value-value < clusterWidth*scale {
			cluster = append(cluster, pair.Vector)
		}
	}
	n := len(t.alphas)
	y, below, diagonal, above := FillRandom(make([]float64, n), len(larger)), make([]float64, n), make([]float64, n), make([]float64, n)
	for iteration, shift := 0, value; iteration < iterationCount; iteration++ {
		copy(below, t.betas)
		copy(above, t.betas)
		kernel.Affine(diagonal, 1, t.alphas, -shift)
		isRegular := gonum.Implementation{}.Dgtsv(n, 1, below, diagonal, above, y, 1)
		if isRegular && kernel.MaxAbs(y) < maxNorm {
			floats.Scale(1/orthogonalize(y, cluster), y)
		} else { // The shift is an exact eigenvalue, so perturb it and restart.
			shift, iteration = shift+4*numeric.Epsilon*scale, -1
			FillRandom(y, len(larger))
		}
	}
	return y
}
