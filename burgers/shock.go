package burgers

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

const maxPathPoints = 1000

// A Shock is a jump of a [Law]'s entropy solution, at one time.
type Shock struct {
	T, X        float64
	Left, Right float64 // The values of u on either side.
	Speed       float64 // dX/dT = (f(Left) − f(Right))/(Left − Right), the Rankine–Hugoniot condition.

	// Error estimates the error of X beyond rounding. It is 0 unless that of the solution
	// beside the shock is positive: see [Law.Solve].
	Error float64
}

// A Path is a shock at successive times. It can be plotted as it is, with X across and T up.
type Path []Shock

// Len returns the number of points.
func (p Path) Len() int { return len(p) }

// XY returns the position and the time of point i.
func (p Path) XY(i int) (x, t float64) { return p[i].X, p[i].T }

// Shock returns, at time T, the shock that was born in a catastrophe, or the one into which it has
// merged. It lies where the potentials on its two sides are equal, which is Maxwell's rule of equal
// areas, so no error accumulates over time. X is not used.
//
// The catastrophe is usually that of [Law.Catastrophe]. To find a later one, use a copy of the Law
// whose Min and Max enclose its foot. Before the birth, the error wraps [assocmem.ErrNoSolution].
func (l Law) Shock(birth Catastrophe) (Shock, error) {
	c, err := l.resolveShockCurve(birth)
	if err != nil {
		return Shock{}, err
	}
	return c.findShock(context.Background(), birth, l.T)
}

// ShockPath is [Law.Shock] at evenly spaced times, from 2 to 1000 of them, from the birth to T.
// They share most of the work.
func (l Law) ShockPath(ctx context.Context, birth Catastrophe, points int) (Path, error) {
	if err := input.Count("the number of points", points, 2, maxPathPoints); err != nil {
		return nil, err
	}
	c, err := l.resolveShockCurve(birth)
	if err != nil {
		return nil, err
	}
	path := make(Path, points)
	times := floats.Span(make([]float64, points), birth.T, l.T)
	times[points-1] = l.T
	for i, t := range times {
		path[i], err = c.findShock(ctx, birth, t)
		if err != nil {
			return nil, err
		}
	}
	return path, nil
}

// resolveShockCurve resolves the domain of dependence of a shock between its birth and T.
func (l Law) resolveShockCurve(birth Catastrophe) (*curve, error) {
	if !numeric.AllFinite(birth.T, birth.X, birth.Foot, birth.U) {
		return nil, input.Errorf("the catastrophe is %+v, expected finite values", birth)
	}
	c, err := l.newCurve(birth.Foot, birth.Foot, l.maxDistance())
	if err != nil {
		return nil, err
	}
	if l.T*birth.T < 0 || math.Abs(l.T) < math.Abs(birth.T) {
		return nil, fmt.Errorf("burgers: T is %v, but the shock is born at %v: %w", l.T, birth.T, assocmem.ErrNoSolution)
	}
	// The speed of a shock lies within the range of the characteristic speeds.
	positions := interval{birth.X, birth.X}
	positions.include(birth.X + (l.T-birth.T)*c.speeds.low)
	positions.include(birth.X + (l.T-birth.T)*c.speeds.high)
	margin := positions.width()/16 + 1e-6*(positions.maxAbs()+math.Abs(l.T)*c.speeds.width()) + 1e-9
	return l.resolveCurve(positions.low-margin, positions.high+margin, birth.Foot)
}

func (c *curve) findShock(ctx context.Context, birth Catastrophe, t float64) (Shock, error) {
	if err := c.advance(ctx, t); err != nil {
		return Shock{}, err
	}
	var shock Shock
	switch {
	case t == birth.T:
		shock = c.initialShock(birth)
	case c.rule == undecided:
		shock = c.findTrackedShock(birth)
	default:
		shock = c.findEqualPotentialShock(birth)
	}
	shock.T, shock.Speed = t, c.newNode(0, (shock.Left+shock.Right)/2).speed
	if jump := shock.Left - shock.Right; math.Abs(jump) > 1e-5*c.values.width() {
		shock.Speed = (c.flux(shock.Left) - c.flux(shock.Right)) / jump
	}
	if c.err != nil {
		return Shock{}, c.err
	}
	return shock, nil
}

// oneSidedLimits returns the profile just before and just after a foot.
func (c *curve) oneSidedLimits(foot float64) (left, right float64) {
	return c.initial(foot - 8*jumpWidth(foot)), c.initial(foot + 8*jumpWidth(foot))
}

func (c *curve) initialShock(birth Catastrophe) Shock {
	if birth.T != 0 {
		return Shock{X: birth.X, Left: birth.U, Right: birth.U}
	}
	left, right := c.oneSidedLimits(birth.Foot)
	return Shock{X: birth.X, Left: left, Right: right}
}

// findEqualPotentialShock finds the position at which the best characteristic from the left of the
// catastrophe's foot has the same potential as the best from its right.
func (c *curve) findEqualPotentialShock(birth Catastrophe) Shock {
	before, after := c.oneSidedLimits(birth.Foot)
	fromRight := func(ch candidate) bool {
		if math.Abs(ch.Foot-birth.Foot) <= 8*jumpWidth(birth.Foot) {
			return (ch.U > birth.U) == (after > before)
		}
		return ch.Foot > birth.Foot
	}
	var left, right *candidate
	potentialDifference := func(x float64) float64 {
		left, right = nil, nil
		for _, ch := range c.findCandidates(x) {
			side := &left
			if fromRight(ch) {
				side = &right
			}
			if *side == nil || c.rule.compare(ch.potential, (*side).potential) > 0 {
				*side = &ch
			}
		}
		switch {
		case right == nil:
			right = left
			return math.Inf(-1)
		case left == nil:
			left = right
			return math.Inf(1)
		}
		return c.rule.compare(right.potential, left.potential)
	}
	x, err := roots.FindBracketed(potentialDifference, c.targets.low, c.targets.high, potentialDifference(c.targets.low), potentialDifference(c.targets.high), numeric.Epsilon*min(1, c.targets.width()))
	if err != nil {
		c.fail(fmt.Errorf("burgers: shock at T = %v: %w", c.T, err))
		return Shock{}
	}
	potentialDifference(x) // Sets left and right.
	if left == right && math.Abs(c.T) > 1.001*math.Abs(birth.T) {
		c.fail(fmt.Errorf("burgers: by T = %v no shock has absorbed the characteristic of %+v; pass a result of Catastrophe: %w",
			c.T, birth, assocmem.ErrNoSolution))
	}
	return Shock{X: x, Left: left.U, Right: right.U}
}

// findTrackedShock bisects the interval in which the fronts place the shock.
func (c *curve) findTrackedShock(birth Catastrophe) Shock {
	// The position of a shock that emits is known only to within PositionError, so a few bisections suffice.
	const maxBisections, maxEmittingBisections = 44, 6
	a, b, found := c.tracker.BracketShock(birth.Foot, birth.U)
	if !found {
		c.fail(fmt.Errorf("burgers: by T = %v the shock is too weak to track: %w", c.T, assocmem.ErrNotConverged))
		return Shock{}
	}
	left, right := c.findEntropySolution(a), c.findEntropySolution(b)
	for i := 0; i < maxBisections && (i < maxEmittingBisections || left.Born == 0 && right.Born == 0); i++ {
		x := a + (b-a)/2
		if middle := c.findEntropySolution(x); math.Abs(middle.U-left.U) < math.Abs(middle.U-right.U) {
			a, left = x, middle
		} else {
			b, right = x, middle
		}
	}
	return Shock{X: a, Left: left.U, Right: right.U, Error: valueIf(left.Error+right.Error > 0, c.tracker.PositionError())}
}
