package mhn

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// PCA is the principal component analysis of a network's patterns. With the centred Gram matrix
//
//	P G P = U Λ Uᵀ,    P = 1 − 11ᵀ/K,
//
// the patterns have the scores U√Λ, and the state with the weights w has wᵀU√Λ.
// The first component is the direction in which the uniform state becomes unstable.
type PCA struct {
	Network    *Network
	Components int // How many; 0 means 2.
}

// A Projection holds the leading principal components, the largest first. Those beyond the rank of
// the patterns, or with less than 1e-12 of the first one's variance, are zero.
type Projection struct {
	Scores    *mat.Dense // A row for each pattern. In each column the entry largest in size is positive.
	Variances []float64  // Of each column, with the divisor K: Λ/K.
	Total     float64    // The variance of the patterns, summed over all directions.
}

// Solve returns the variances to about 1e-10 of the largest. Like [Stability.Solve] it forms no
// matrix: a few components take some tens of products with the patterns, and more take a few each.
func (p PCA) Solve(ctx context.Context) (Projection, error) {
	n, count := p.Network, cmp.Or(p.Components, 2)
	if err := n.check(); err != nil {
		return Projection{}, err
	}
	if count < 0 {
		return Projection{}, input.Errorf("Components is %d, expected 0 or more", count)
	}
	k := float64(n.set.Count)
	if err := checkMemory(fmt.Sprintf("finding %d components of %d patterns", count, n.set.Count), 3*k*float64(count), "ask for fewer"); err != nil {
		return Projection{}, err
	}
	projection := Projection{mat.NewDense(n.set.Count, count, nil), make([]float64, count), stat.Mean(n.set.Norms, nil)}
	// No gain exceeds 1 at this β, so no more of them are computed than are asked for.
	beta := n.set.LimitBeta(0.5 / projection.Total)
	uniform, err := Stability{Network: n, Beta: beta, W: n.uniform(), Modes: count}.Solve(ctx)
	if err != nil {
		return Projection{}, err
	}
	for j, gain := range uniform.Gains {
		// A direction is a column of U/√Λ.
		projection.Variances[j] = gain / beta
		for mu, change := range uniform.Directions.RawRowView(j) {
			projection.Scores.Set(mu, j, change*k*projection.Variances[j])
		}
	}
	return projection, nil
}

// Of returns the scores of the state with the weights w, such as a fixed point.
func (p Projection) Of(w []float64) ([]float64, error) {
	k, count, err := input.Shape("Scores", p.Scores)
	if err != nil {
		return nil, err
	}
	if err := checkVector("w", w, k); err != nil {
		return nil, err
	}
	scores := make([]float64, count)
	mat.NewVecDense(count, scores).MulVec(p.Scores.T(), mat.NewVecDense(k, w))
	return scores, nil
}

// MarchenkoPastur estimates the largest variance of K patterns with N independent entries each,
// which is that of pure noise. As K and N grow, the eigenvalues of their Gram matrix fill the range
//
//	Λ± = Variance·(1 ± √(K/N))²,    so that    β_c = K/Λ₊.
//
// A network whose [Scales].Critical lies well below this has structure. The largest eigenvalue
// of a finite sample is usually lower, by a fraction of order K^(−2/3).
type MarchenkoPastur struct {
	K, N     int     // Number of patterns and their dimension, both at least 1.
	Variance float64 // Of a pattern, summed over its entries; 0 means 1, for ξ ~ N(0, I/N).
}

// A Bulk is the range of the non-zero eigenvalues of a random Gram matrix.
type Bulk struct {
	Lower, Upper float64 // Λ₋ and Λ₊.
	Critical     float64 // β_c, at which the uniform state of the centred patterns becomes unstable.
}

// Solve returns the estimate.
func (m MarchenkoPastur) Solve() (Bulk, error) {
	if m.K < 1 || m.N < 1 {
		return Bulk{}, input.Errorf("K and N are %d and %d, expected both at least 1", m.K, m.N)
	}
	variance := cmp.Or(m.Variance, 1)
	if !(variance >= 1e-200 && variance <= 1e200) {
		return Bulk{}, input.Errorf("Variance is %v, expected a value from 1e-200 to 1e200", variance)
	}
	root := math.Sqrt(float64(m.K) / float64(m.N))
	upper := variance * (1 + root) * (1 + root)
	return Bulk{variance * (1 - root) * (1 - root), upper, float64(m.K) / upper}, nil
}
