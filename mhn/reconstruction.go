package mhn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

// Reconstruction measures how much of the Gram matrix a few states X = WΞ retain, such as the fixed
// points at one β. The patterns are fitted by linear combinations of them, and the fits have
//
//	Ĝ = Ξ Π Ξᵀ = G Wᵀ (W G Wᵀ)⁺ W G,
//
// where Π projects on the span of the states.
type Reconstruction struct {
	Network *Network
	W       mat.Matrix // The weights of one state in each row. The identity gives G itself.

	// Uncentered keeps the origin of the patterns, as the formula does. By default it is moved to
	// their mean, without which an offset would make every reconstruction look perfect.
	Uncentered bool

	// Affine projects on the span of the differences between the states, so that k states give at most
	// k − 1 dimensions. The centred means of k clusters span only that many in any case.
	Affine bool

	Workers int // 0 means GOMAXPROCS.
}

// A GramFit is a reconstructed Gram matrix.
type GramFit struct {
	Gram *mat.Dense // Ĝ.
	Rank int        // The dimension of the span.
	Loss float64    // ‖G − Ĝ‖/‖G‖, in the Frobenius norm; 0 if G is.
}

// Solve returns Ĝ. A state within 1e-6 of the span of the others, in units of the patterns' maximum
// distance from their mean, adds no dimension. It may need 32K² bytes, and above 16 GiB
// the error wraps [assocmem.ErrTooLarge].
func (r Reconstruction) Solve(ctx context.Context) (GramFit, error) {
	if err := r.Network.check(); err != nil {
		return GramFit{}, err
	}
	count, _, err := input.Shape("W", r.W)
	if err != nil {
		return GramFit{}, err
	}
	f, err := r.Network.newFitter(ctx, r.Uncentered, r.Workers, count/r.Network.set.Count)
	if err != nil {
		return GramFit{}, err
	}
	weights := make([][]float64, count)
	if err := parallel.For(ctx, 1, count, func(_, i int) (err error) {
		weights[i], err = r.Network.checkWeights(fmt.Sprintf("row %d of W", i), mat.Row(nil, i, r.W))
		return err
	}); err != nil {
		return GramFit{}, err
	}
	basis, fitted, err := f.fit(ctx, weights, r.Affine)
	if err != nil {
		return GramFit{}, err
	}
	loss := f.distance(fitted, f.gram)
	if f.reduced {
		fitted, err = f.projectedGram(ctx, f.patterns, basis)
		if err != nil {
			return GramFit{}, err
		}
	}
	return GramFit{fitted, len(basis), loss}, nil
}

// Comparison compares the fixed points of a [Quench] with a [Clustering] of the patterns, level by
// level. At each β it cuts the dendrogram into as many clusters as there are fixed points, and makes
// a [Reconstruction] from the fixed points and another from the means of the clusters.
//
// Unless Uncentered is set, both reconstructions are Affine, so that k states of either kind span
// k − 1 dimensions. A single fixed point then retains nothing, like a single cluster.
type Comparison struct {
	Network    *Network
	Betas      []float64 // Inverse temperatures, β ≥ 0.
	Linkage    Linkage
	Uncentered bool // As for a Reconstruction.

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts Betas.
}

// An Agreement holds a comparison at each β. As an XYer it is the curve of Distance against β.
type Agreement struct {
	Dendrogram Dendrogram
	Matches    []Match // In the order of Betas.
}

// Len returns the number of matches.
func (a Agreement) Len() int { return len(a.Matches) }

// XY returns the β and the distance of match i.
func (a Agreement) XY(i int) (beta, distance float64) {
	return a.Matches[i].Beta, a.Matches[i].Distance
}

// A Match compares the fixed points at one β with as many clusters.
type Match struct {
	Beta  float64
	Count int // Of the fixed points.

	// Points and Clusters have the weights of one state in each row. For its Ĝ, give either to a
	// [Reconstruction] whose Affine is the opposite of Uncentered.
	Points, Clusters *mat.Dense

	Distance               float64 // ‖Ĝ_points − Ĝ_clusters‖/‖G‖, in the Frobenius norm.
	PointLoss, ClusterLoss float64 // ‖G − Ĝ‖/‖G‖ for each.
}

// Solve returns the matches. It may need 16K² bytes for each β and 48K² more, and above 16 GiB
// the error wraps [assocmem.ErrTooLarge].
func (c Comparison) Solve(ctx context.Context) (Agreement, error) {
	n := c.Network
	if err := cmp.Or(n.check(), checkBetas(c.Betas...)); err != nil {
		return Agreement{}, err
	}
	f, err := n.newFitter(ctx, c.Uncentered, c.Workers, 2+2*len(c.Betas))
	if err != nil {
		return Agreement{}, err
	}
	a := Agreement{Matches: make([]Match, len(c.Betas))}
	a.Dendrogram, err = (Clustering{Network: n, Linkage: c.Linkage, Workers: c.Workers}).Solve(ctx)
	if err != nil {
		return Agreement{}, err
	}
	counter := parallel.NewCounter(len(c.Betas), c.Progress)
	for i, beta := range c.Betas {
		sweep, err := Quench{Network: n, Betas: []float64{beta}, Workers: c.Workers}.Solve(ctx)
		if err != nil {
			return Agreement{}, err
		}
		a.Matches[i], err = f.match(ctx, sweep.Landscapes[0], a.Dendrogram, !c.Uncentered)
		if err != nil {
			return Agreement{}, err
		}
		counter.Add(1)
	}
	return a, nil
}

// A fitter reconstructs the Gram matrix of one network.
type fitter struct {
	workers           int
	patterns, columns [][]float64 // Ξ, and its transpose
	cutoff            float64     // the minimum distance from the span that adds a dimension

	// Any factor R with RᵀR = ΞᵀΞ equals the patterns up to a rotation Ξ = QR, under which distances
	// between Gram matrices are invariant. So the N rows of R can replace all K patterns.
	factorRows [][]float64
	reduced    bool       // whether they are a Cholesky factor, and not the patterns
	gram       *mat.Dense // RRᵀ
	norm       float64    // ‖G‖
}

// maxFactorRows bounds the time of the Cholesky factorisation, which cannot be cancelled.
const maxFactorRows = 1024

// newFitter also checks the memory limit, with the given number of further K×K matrices.
func (n *Network) newFitter(ctx context.Context, uncentered bool, workers, matrices int) (*fitter, error) {
	workers, err := parallel.Workers(workers)
	if err != nil {
		return nil, fmt.Errorf("mhn: %w", err)
	}
	k := float64(n.set.Count)
	if err := checkMemory(fmt.Sprintf("reconstructing the Gram matrix of %d patterns", n.set.Count), k*(k*float64(4+matrices)+4*float64(n.set.Dimension)), "use a sample"); err != nil {
		return nil, err
	}
	f := &fitter{workers: workers, patterns: n.rows(), cutoff: fixedpoint.SamePoint * math.Sqrt(n.set.Radius2)}
	if uncentered {
		f.cutoff += 1e-13 * floats.Norm(n.set.Mean, 2)
	} else {
		f.patterns = newRows[float64](n.set.Count, n.set.Dimension)
		for mu, row := range f.patterns {
			kernel.Axpby(row, 1, n.set.Row(mu)[:len(row)], -1, n.set.Mean)
		}
	}
	f.columns, f.factorRows = transpose(f.patterns), f.patterns
	f.reduced = n.set.Dimension <= min(n.set.Count/2, maxFactorRows)
	if f.reduced {
		moments, err := f.multiplyTransposed(ctx, f.columns, f.columns)
		if err != nil {
			return nil, err
		}
		// The row of zeros keeps the factor non-empty if the patterns are all zero.
		f.factorRows = append(cholesky(rowViews(moments)), make([]float64, n.set.Dimension))
	}
	f.gram, err = f.multiplyTransposed(ctx, f.factorRows, f.factorRows)
	if err != nil {
		return nil, err
	}
	f.norm = floats.Norm(f.gram.RawMatrix().Data, 2)
	return f, nil
}

// multiplyTransposed returns abᵀ.
func (f *fitter) multiplyTransposed(ctx context.Context, a, b [][]float64) (*mat.Dense, error) {
	right, product := kernel.NewMatrix[float64](len(b[0]), len(b)), mat.NewDense(len(a), len(b), nil)
	for j, row := range b {
		right.SetColumn(j, row)
	}
	dst := rowViews(product)
	return product, parallel.For(ctx, f.workers, (len(a)+distance.PairwiseRows-1)/distance.PairwiseRows, func(_, block int) error {
		from, to := block*distance.PairwiseRows, min((block+1)*distance.PairwiseRows, len(a))
		right.Mul(dst[from:to], a[from:to])
		return nil
	})
}

func rowViews(m *mat.Dense) [][]float64 {
	return slices.Collect(slices.Chunk(m.RawMatrix().Data, m.RawMatrix().Cols))
}

// fit returns an orthonormal basis of the span of some states, or of their differences if affine is set,
// and the Ĝ of the factor's rows.
func (f *fitter) fit(ctx context.Context, weights [][]float64, affine bool) (basis [][]float64, gram *mat.Dense, err error) {
	states, err := f.multiplyTransposed(ctx, weights, f.columns)
	if err != nil {
		return nil, nil, err
	}
	vectors := rowViews(states)
	if affine {
		origin := vectors[0]
		vectors = vectors[1:]
		for _, vector := range vectors {
			floats.Sub(vector, origin)
		}
	}
	basis, err = krylov.OrthonormalBasis(ctx, vectors, f.cutoff)
	if err != nil {
		return nil, nil, err
	}
	gram, err = f.projectedGram(ctx, f.factorRows, basis)
	return basis, gram, err
}

// projectedGram returns the Gram matrix of the projections of some rows on the span of the axes.
func (f *fitter) projectedGram(ctx context.Context, rows, basis [][]float64) (*mat.Dense, error) {
	if len(basis) == 0 {
		return mat.NewDense(len(rows), len(rows), nil), nil
	}
	scores, err := f.multiplyTransposed(ctx, rows, basis)
	if err != nil {
		return nil, err
	}
	return f.multiplyTransposed(ctx, rowViews(scores), rowViews(scores))
}

// distance returns ‖a − b‖/‖G‖.
func (f *fitter) distance(a, b *mat.Dense) float64 {
	if f.norm < 1e-300 {
		return 0
	}
	sum, difference := 0.0, make([]float64, len(f.factorRows))
	for mu := range f.factorRows {
		kernel.Axpby(difference, 1/f.norm, a.RawRowView(mu), -1/f.norm, b.RawRowView(mu))
		sum += kernel.Dot(difference, difference)
	}
	return math.Sqrt(sum)
}

func (f *fitter) match(ctx context.Context, l Landscape, d Dendrogram, affine bool) (Match, error) {
	count, k := len(l.Points), len(f.patterns)
	clusters, err := d.Cut(count)
	if err != nil {
		return Match{}, err
	}
	m := Match{Beta: l.Beta, Count: count, Points: mat.NewDense(count, k, nil), Clusters: mat.NewDense(count, k, nil)}
	for mu, c := range clusters {
		m.Clusters.Set(c, mu, 1)
	}
	for i, row := range rowViews(m.Clusters) {
		floats.Scale(1/floats.Sum(row), row)
		m.Points.SetRow(i, l.Points[i].W)
	}
	_, fromPoints, err := f.fit(ctx, rowViews(m.Points), affine)
	if err != nil {
		return Match{}, err
	}
	_, fromClusters, err := f.fit(ctx, rowViews(m.Clusters), affine)
	if err != nil {
		return Match{}, err
	}
	m.Distance, m.PointLoss, m.ClusterLoss = f.distance(fromPoints, fromClusters), f.distance(fromPoints, f.gram), f.distance(fromClusters, f.gram)
	return m, nil
}
