package replica

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assocmem/assocmem/internal/numeric/continuation"
	"github.com/assocmem/assocmem/internal/parallel"
)

// Continuation follows the solution of [Equations] as the parameter moves from Equations.Param
// toward To. It steps along the curve and not along the parameter, so it passes around folds and
// through the unstable parts. At a branch point it stays on the same branch.
type Continuation struct {
	Equations Equations
	To        float64

	// FreeEnergy, if set, requests the first-order transitions: the parameters at which the stable
	// solution of minimum free energy jumps. For a pressure, return its negative.
	FreeEnergy func(x []float64, param float64) float64

	// Rival is where iteration starts, at To, to find a competing branch, which is then followed back
	// to Equations.Param. Where that one ends or loses its stability, the next is the one to which iteration
	// converges from there, as on the return path of a hysteresis loop. If the rivals cannot be followed all the
	// way, Solve returns an error. If Rival is nil and the curve never reaches To, Equations.Start is used.
	// It needs FreeEnergy.
	Rival []float64

	// ConcurrentMap declares that Map is safe for concurrent use. Workers goroutines then compute the
	// columns of each Jacobian, which pays if Map takes 20 µs or more. The result does not depend on it.
	// Otherwise Map is called from the caller's goroutine only.
	ConcurrentMap bool
	Workers       int // 0 means GOMAXPROCS.

	Progress func(done, total int) // If not nil, is called with the percentage of the range covered.
}

// Curve is a branch of solutions. As a gonum/plot XYer it gives X[0] against the parameter.
type Curve struct {
	Points []Solution // In order along the curve, close enough to plot. They include Folds and BranchPoints.
	Folds  []Solution // Where the curve turns and two solutions meet: spinodals and capacities.

	// BranchPoints are where another branch meets this one, at a pitchfork or a transcritical point:
	// continuous transitions. The tip of a pitchfork is listed here, even if the curve turns there.
	BranchPoints []Solution

	Crossings []Crossing   // Among this curve and its rivals, by increasing parameter, if FreeEnergy was given.
	Rivals    [][]Solution // The competing branches that were followed, from To back.
	End       End
}

// Crossing is a first-order transition. Its two solutions have the same parameter and free energy.
type Crossing struct {
	Param, FreeEnergy float64
	Below, Above      Solution // The equilibria at smaller and at larger parameters.
}

// End is the reason why a [Curve] ends.
type End int

const (
	// Reached means that the last point is at To.
	Reached = End(continuation.Reached)
	// TurnedBack means that the curve turned away from To and did not turn again. It is cut where it last
	// passes Equations.Param, unless it leaves the domain of Map or diverges before.
	TurnedBack = End(continuation.TurnedBack)
	// Closed means that the curve is a loop, and its last point is its first.
	Closed = End(continuation.Closed)
	// Unfinished comes with an error.
	Unfinished = End(continuation.Unfinished)
)

// String returns the ending in words.
func (e End) String() string {
	switch e {
	case Reached:
		return "reached"
	case TurnedBack:
		return "turned back"
	case Closed:
		return "closed"
	}
	return "unfinished"
}

// Len returns the number of points.
func (c Curve) Len() int { return len(c.Points) }

// XY returns the parameter and the first variable of point i.
func (c Curve) XY(i int) (param, x float64) { return c.Points[i].Param, c.Points[i].X[0] }

// Solve returns the curve. For a smooth Map the parameter is accurate to about 1e-13 at a fold or
// a crossing, and to 1e-8 at a branch point or a kink. Steps adapt to the curve, and move the
// parameter by at most 1/64 of the range; two folds that do not affect the curve at that scale can be missed.
// A fold or a branch point is reported only where a sign changes by more than the noise of the Jacobian,
// so an eigenvalue may stay near 1, as with a saturated constraint or a continuous symmetry. A variable that the
// equations then fail to determine keeps its value, with a residual of at most 1e-9 of its scale.
//
// A curve that turns back is an answer, not an error: it has a fold, which is the capacity, or the tip of a pitchfork.
// To see whether it turns again, Solve calls Map behind Equations.Param,
// by up to 100 times the larger of |Param| and |To − Param|.
//
// If the curve diverges before To, the error wraps [github.com/assocmem/assocmem.ErrNoSolution]. If it reaches NaN or a
// jump of Map, the error wraps [github.com/assocmem/assocmem.ErrNotConverged] and says where. Noise in Map above about 1e-12
// can do the same at a sharp fold. The points and crossings found so far come with the error.
func (c Continuation) Solve(ctx context.Context) (Curve, error) {
	workers, err := resolveMapWorkers(c.Workers, c.ConcurrentMap)
	err = cmp.Or(c.validate(), err)
	if err != nil {
		return Curve{End: Unfinished}, err
	}
	progress, problem := newPercentCounter(c.Progress), c.Equations.toProblem(workers)
	branch, err := problem.Trace(ctx, c.To, progress.advance)
	points, folds, branchPoints := branch.Points()
	curve := Curve{Points: toSolutions(points), Folds: toSolutions(folds), BranchPoints: toSolutions(branchPoints), End: End(branch.Ending)}
	if err == nil && c.FreeEnergy != nil && c.To != problem.Param {
		err = c.addCrossings(ctx, problem, branch, &curve)
	}
	if err != nil {
		return curve, fmt.Errorf("replica: %w", err)
	}
	progress.finish()
	return curve, nil
}

func (c Continuation) validate() error {
	err := cmp.Or(c.Equations.validate(), validateRange("Param", c.Equations.Param, "To", c.To))
	switch {
	case err != nil || c.Rival == nil:
		return err
	case c.FreeEnergy == nil:
		return input.Errorf("Rival is set and FreeEnergy is nil, expected both or no Rival")
	}
	return cmp.Or(input.Length("Rival", len(c.Rival), len(c.Equations.Start)), input.FiniteVector("Rival", c.Rival))
}

func validateRange(fromName string, from float64, toName string, to float64) error {
	return cmp.Or(input.Finite(fromName, from), input.Finite(toName, to), input.Finite(toName+" − "+fromName, to-from))
}

// resolveMapWorkers returns the number of goroutines that may call a user's Map.
func resolveMapWorkers(requested int, concurrentMap bool) (int, error) {
	workers, err := parallel.Workers(requested)
	if err != nil {
		return 0, input.Errorf("Workers is %d, expected 0 or more", requested)
	}
	if !concurrentMap {
		return 1, nil
	}
	return workers, nil
}

// A percentCounter reports the maximum fraction of a range that has been covered, and 100% only at the end.
type percentCounter struct {
	counter *parallel.Counter
	percent int
}

func newPercentCounter(report func(done, total int)) *percentCounter {
	return &percentCounter{counter: parallel.NewCounter(100, report)}
}

func (p *percentCounter) advance(fraction float64) { p.raiseTo(int(max(0, min(100*fraction, 99)))) }
func (p *percentCounter) finish()                  { p.raiseTo(100) }

func (p *percentCounter) raiseTo(percent int) {
	if percent > p.percent {
		p.counter.Add(percent - p.percent)
		p.percent = percent
	}
}

func toSolutions(points []continuation.FixedPoint) []Solution {
	var solutions []Solution
	for _, p := range points {
		solutions = append(solutions, Solution(p))
	}
	return solutions
}
