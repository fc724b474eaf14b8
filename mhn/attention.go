package mhn

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// Attention takes one step of the map from each of some queries x:
//
//	y = Σ v softmax(β(ξ·x + a) + b),
//
// where v is the value that belongs to the pattern ξ. Under [Dot] this is the attention of
// a transformer. Under [Euclidean] it is the ideal denoiser of a diffusion model: for noisy
// data αξ + σz, the query is the data divided by α, and β = α²/σ².
type Attention struct {
	Network *Network
	Beta    float64    // Inverse temperature, β ≥ 0.
	Queries mat.Matrix // One in each row, with as many entries as a pattern.
	Values  mat.Matrix // A row of any length for each pattern; nil means the patterns themselves.

	// Mask is 1 where an entry of Queries is observed, and 0 where it is not; nil means all are.
	// It has the shape of Queries, or one row for all of them. A query is compared with the patterns
	// on its observed entries alone, and the others may hold anything, NaN too.
	Mask mat.Matrix

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts queries.
}

// Solve returns a row y for each query, with an error of about 1e-12 of the range of the values.
// Where patterns compete at logits above 1e4, it is that of rounding those logits.
func (a Attention) Solve(ctx context.Context) (*mat.Dense, error) {
	n := a.Network
	workerCount, err := resolveWorkers(a.Workers)
	if err = cmp.Or(n.checkCoordinates(), checkBetas(a.Beta), err); err != nil {
		return nil, err
	}
	queryCount, err := n.checkColumns("Queries", a.Queries)
	if err != nil {
		return nil, err
	}
	job := distance.Attention{
		Set: n.set, Beta: a.Beta, QueryCount: queryCount, Query: a.readQuery, ValueCount: n.set.Dimension,
		Dot: n.similarity == Dot, DotBias: n.extraBias,
		// Under Dot a zero leaves its entry out already.
		Masked: a.Mask != nil && n.similarity == Euclidean, Workers: workerCount, Progress: parallel.NewCounter(queryCount, a.Progress),
	}
	if a.Values != nil {
		values, err := a.checkValues()
		if err != nil {
			return nil, err
		}
		job.ValueCount, job.Value = values.RawMatrix().Cols, values.RawRowView
	}
	err = checkMemory(fmt.Sprintf("attention for %d queries", queryCount), float64(queryCount)*float64(job.ValueCount), "take fewer at a time")
	if err != nil {
		return nil, err
	}
	if err := a.checkQueries(queryCount); err != nil {
		return nil, err
	}
	result := mat.NewDense(queryCount, job.ValueCount, nil)
	if err := job.Solve(ctx, result.RawRowView); err != nil {
		return nil, err
	}
	return result, nil
}

func (a Attention) checkValues() (*mat.Dense, error) {
	rowCount, columnCount, err := input.Shape("Values", a.Values)
	if err == nil && rowCount != a.Network.set.Count {
		err = input.Errorf("Values has %d rows, expected one for each of the %d patterns", rowCount, a.Network.set.Count)
	}
	if err = cmp.Or(err, checkMemory("Values", 2*float64(rowCount)*float64(columnCount), "take fewer columns at a time")); err != nil {
		return nil, err
	}
	values := mat.DenseCopyOf(a.Values)
	return values, input.BoundedMatrix("Values", values, maxEntry)
}

func (a Attention) checkQueries(queryCount int) error {
	if a.Mask != nil {
		rowCount, err := a.Network.checkColumns("Mask", a.Mask)
		if err != nil {
			return err
		}
		if rowCount != 1 && rowCount != queryCount {
			return input.Errorf("Mask has %d rows, expected 1 or the %d of Queries", rowCount, queryCount)
		}
	}
	x, mask := a.Network.set.NewVector(), a.Network.set.NewVector()
	for i := range queryCount {
		a.readQuery(i, x, mask)
		for j, observed := range mask {
			if observed != 0 && observed != 1 {
				return input.Errorf("Mask has %v in row %d, column %d, expected 0 or 1", observed, i, j)
			}
		}
		if err := checkRow("Queries", i, x); err != nil {
			return err
		}
	}
	return nil
}

// readQuery stores query i in x, with zeros for its unobserved entries, and its mask if there is one.
func (a Attention) readQuery(i int, x, mask []float64) {
	dimension := a.Network.set.Dimension
	mat.Row(x[:dimension], i, a.Queries)
	if a.Mask == nil {
		return
	}
	rowCount, _ := a.Mask.Dims()
	for j, observed := range mat.Row(mask[:dimension], min(i, rowCount-1), a.Mask) {
		if observed == 0 {
			x[j] = 0
		}
	}
}
