package replica

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/continuation"
)

const (
	// maxRivals bounds the number of competing branches that a [Continuation] follows.
	maxRivals = 100

	// restartOffset separates a rival from the end of the previous one, as a fraction of the remaining range.
	restartOffset = 1e-4

	// restartPerturbation moves the start of a rival toward Equations.Start, since iteration cannot
	// leave an unstable solution such as q = 0 without it.
	restartPerturbation = 1e-6

	// maxUncoveredFraction of the range may have no rival, since many are singular at a load or a temperature of 0.
	maxUncoveredFraction = 1e-6
)

// addCrossings sets the rivals and the crossings of the curve, which is the traced branch of the problem.
func (c Continuation) addCrossings(ctx context.Context, problem continuation.Problem, branch continuation.Branch, curve *Curve) error {
	if c.Rival != nil || curve.End == Reached {
		problem.Start = c.Rival
	}
	rivals, rivalErr := c.traceRivals(ctx, problem)
	for _, rival := range rivals {
		points, _, _ := rival.Points()
		curve.Rivals = append(curve.Rivals, toSolutions(points))
	}
	crossings, err := continuation.FindCrossings(c.FreeEnergy, append([]continuation.Branch{branch}, rivals...)...)
	for _, crossing := range crossings {
		curve.Crossings = append(curve.Crossings, Crossing{crossing.Below.Param, crossing.Cost, Solution(crossing.Below), Solution(crossing.Above)})
	}
	return cmp.Or(rivalErr, err)
}

// traceRivals follows branches from problem.Start, at To, until their stable parts reach Equations.Param.
func (c Continuation) traceRivals(ctx context.Context, problem continuation.Problem) (rivals []continuation.Branch, _ error) {
	if problem.Start == nil {
		return nil, nil
	}
	problem.Param, problem.UseNewton = c.To, false
	target := c.Equations.Param
	var previousErr error
	for range maxRivals {
		rival, err := problem.Trace(ctx, target, func(float64) {})
		points, _, _ := rival.Points()
		if points == nil || ctx.Err() != nil || err != nil && previousErr != nil {
			return rivals, fmt.Errorf("no rival branch from param = %v to %v, so crossings there are unknown (set Rival, or shorten the range): %w",
				problem.Param, target, cmp.Or(ctx.Err(), previousErr, err))
		}
		rivals = append(rivals, rival)
		index := findStabilityLimit(points, target)
		end := points[index]
		if math.Abs(target-end.Param) <= maxUncoveredFraction*math.Abs(target-c.To) {
			return rivals, nil
		}
		previousErr = nil
		if index == len(points)-1 { // An error beyond the stable part hides no crossing.
			previousErr = err
		}
		problem.Param = end.Param + restartOffset*(target-end.Param)
		problem.Start = floats.ScaleTo(make([]float64, len(end.X)), 1-restartPerturbation, end.X)
		floats.AddScaled(problem.Start, restartPerturbation, c.Equations.Start)
	}
	return rivals, fmt.Errorf("%d rival branches reach only param = %v; follow a shorter range: %w", maxRivals, problem.Param, assocmem.ErrTooLarge)
}

// findStabilityLimit returns the index of the point nearest to the parameter target among those that are
// stable or adjacent to a stable one, or 0 if there are none.
func findStabilityLimit(points []continuation.FixedPoint, target float64) (nearest int) {
	for i, p := range points {
		neighbours := points[max(i-1, 0):min(i+2, len(points))]
		if math.Abs(p.Param-target) <= math.Abs(points[nearest].Param-target) &&
			slices.ContainsFunc(neighbours, func(p continuation.FixedPoint) bool { return p.Stable }) {
			nearest = i
		}
	}
	return nearest
}
