package mhn

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Quench is the experiment of "A Bifurcation Theory for the Equilibria of Modern Hopfield Networks":
// at each β, start on each pattern and iterate
//
//	w ← softmax(β(G w + a) + b),   G = ΞΞᵀ,
//
// to convergence.
type Quench struct {
	Network *Network
	Betas   []float64 // Inverse temperatures, β ≥ 0, in any order.

	// OmitWeights leaves W nil in each fixed point. A large set may have nearly K fixed points,
	// whose weights would take 8K² bytes; without them, memory is in proportion to the patterns.
	OmitWeights bool

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts starts, over all Betas.
}

// A Sweep holds a landscape for each β. As an XYer it is the curve of MeanEntropy against β.
type Sweep struct {
	Landscapes []Landscape // In the order of Betas.
}

// Len returns the number of landscapes.
func (s Sweep) Len() int { return len(s.Landscapes) }

// XY returns the β and the mean entropy of landscape i.
func (s Sweep) XY(i int) (beta, entropy float64) {
	return s.Landscapes[i].Beta, s.Landscapes[i].MeanEntropy
}

// Solve returns the fixed points that plain iteration reaches, where it would take millions of
// steps too. Ends that differ by less than 1e-6/√β, beyond their errors, are one point.
//
// If the fixed points would take more than 16 GiB, the error wraps [assocmem.ErrTooLarge]. It is
// returned as soon as a sample of the starts shows that.
func (q Quench) Solve(ctx context.Context) (Sweep, error) {
	if err := q.Network.check(); err != nil {
		return Sweep{}, err
	}
	job := landscapeJob{Network: q.Network, betas: q.Betas, startCount: q.Network.set.Count, omitWeights: q.OmitWeights, workers: q.Workers, progress: q.Progress}
	landscapes, err := job.solve(ctx)
	return Sweep{landscapes}, err
}

// Retrieval iterates the map
//
//	x ← Σ ξ softmax(β(ξ·x + a) + b)
//
// from each of some queries, to convergence. One step of it is [Attention].
type Retrieval struct {
	Network *Network
	Beta    float64    // Inverse temperature, β ≥ 0.
	Queries mat.Matrix // One in each row, with as many entries as a pattern.

	// Known lists fixed points of this network at this β, from an earlier quench, retrieval or tree.
	// The result's Points starts with them, in order, so their indices carry over as labels.
	Known []FixedPoint

	OmitWeights bool // Leaves W nil in each fixed point; see [Quench].

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts queries.
}

// Solve returns the fixed points reached, and which query reached which, as [Quench.Solve] does.
// If a sample of Known shows a point that is not fixed, the error wraps [assocmem.ErrInput].
func (r Retrieval) Solve(ctx context.Context) (Landscape, error) {
	n := r.Network
	if err := cmp.Or(n.checkCoordinates(), checkBetas(r.Beta)); err != nil {
		return Landscape{}, err
	}
	queryCount, err := n.checkColumns("Queries", r.Queries)
	if err = cmp.Or(err, checkMemory(fmt.Sprintf("%d queries", queryCount), float64(queryCount)*float64(n.set.Stride()+2), "take fewer at a time")); err != nil {
		return Landscape{}, err
	}
	queries := kernel.NewTable[float64](queryCount, n.set.Stride(), 1)
	for i := range queryCount {
		if err := checkRow("Queries", i, mat.Row(queries.Row(i)[:n.set.Dimension], i, r.Queries)); err != nil {
			return Landscape{}, err
		}
	}
	job := landscapeJob{
		Network: n, betas: []float64{r.Beta}, startCount: queryCount, start: func(i int) distance.Point { return distance.Point{Base: queries.Row(i)} },
		known: r.Known, omitWeights: r.OmitWeights, workers: r.Workers, progress: r.Progress,
	}
	landscapes, err := job.solve(ctx)
	if err != nil {
		return Landscape{}, err
	}
	return landscapes[0], nil
}
