package replica

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assocmem/assocmem/internal/numeric/continuation"
)

// maxFoldVariables keeps the 2n + 1 equations of a fold within maxVariables.
const maxFoldVariables = (maxVariables - 1) / 2

// FoldContinuation follows a fold of
//
//	x = Map(x, param, control)
//
// as the second parameter, control, changes. With the load as param and the temperature as control,
// that is the capacity line of a memory. The fold is the first that a [Continuation] from Param toward
// ParamLimit meets at control = From. It is followed by its own equations, x = Map and ∂Map/∂x·v = v,
// so the line may turn back in control, or pass through a cusp.
type FoldContinuation struct {
	// Map is as in [Equations]. It must be smooth within a relative distance of 2e-4 from each fold.
	Map func(dst, x []float64, param, control float64)

	Start             []float64 // Where iteration starts, at Param and From: 1 to 127 values.
	Param, ParamLimit float64   // The range in which the first fold is sought. The line may leave it.
	From, To          float64   // The range of control.

	ConcurrentMap bool                  // As in [Continuation].
	Workers       int                   // As in [Continuation].
	Progress      func(done, total int) // If not nil, is called with the percentage of the range of control covered.
}

// FoldCurve is a line of folds. As a gonum/plot XYer it gives Control against Param.
type FoldCurve struct {
	Points []Fold // In order along the line, close enough to plot. They include those at which Control turns.
	End    End    // With respect to FoldContinuation.To.
}

// Fold is a solution at which ∂Map/∂x has an eigenvalue 1 and two solutions meet.
type Fold struct {
	X              []float64
	Param, Control float64
	Residual       float64 // max |Map(X) − X|.
}

// Len returns the number of points.
func (c FoldCurve) Len() int { return len(c.Points) }

// XY returns the two parameters of point i.
func (c FoldCurve) XY(i int) (param, control float64) { return c.Points[i].Param, c.Points[i].Control }

// Solve returns the line. For a smooth Map, Param is accurate to about 1e-12 at each Control, and X to 1e-7.
//
// If there is no fold at From, the error wraps [assocmem.ErrNoSolution]. The other errors are those of
// [Continuation.Solve], and come with the points found so far. As there, a line that turns back is not an
// error, and Map may be called at values of control behind From.
func (c FoldContinuation) Solve(ctx context.Context) (FoldCurve, error) {
	if c.Map == nil {
		return FoldCurve{End: Unfinished}, input.Errorf("Map is nil, expected the right-hand side of x = Map(x)")
	}
	workers, err := resolveMapWorkers(c.Workers, c.ConcurrentMap)
	err = cmp.Or(err, validateStart(c.Start, maxFoldVariables), validateRange("Param", c.Param, "ParamLimit", c.ParamLimit), validateRange("From", c.From, "To", c.To))
	if err != nil {
		return FoldCurve{End: Unfinished}, err
	}
	progress := newPercentCounter(c.Progress)
	problem := continuation.FoldProblem{Map: c.Map, Start: c.Start, Param: c.Param, ParamLimit: c.ParamLimit, Control: c.From, Workers: workers}
	folds, ending, err := problem.Trace(ctx, c.To, progress.advance)
	curve := FoldCurve{End: End(ending)}
	for _, f := range folds {
		curve.Points = append(curve.Points, Fold{f.X, f.Param, f.Control, f.Residual})
	}
	if err != nil {
		return curve, fmt.Errorf("replica: %w", err)
	}
	progress.finish()
	return curve, nil
}
