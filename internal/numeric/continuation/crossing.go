package continuation

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

const (
	crossingSamples  = 16    // Comparisons of the costs in each interval between the ends of sheets.
	samplingExponent = 1.1   // Spaces them unevenly, so that none falls on a crossing at a round number.
	sharedEndError   = 1e-8  // Relative error with which two branches locate a common end.
	costTolerance    = 1e-12 // Relative. Mirror images differ by less, and must not replace each other.
	minJump          = 1e-3  // Relative to the unit. Sheets that are closer have merged.
)

// A Crossing is a parameter at which the stable fixed point of minimum cost jumps.
type Crossing struct {
	Below, Above FixedPoint // The minimizers at smaller and at larger parameters.
	Cost         float64
}

// A sheet is a stable piece of a branch, by increasing parameter.
type sheet struct {
	system   *system
	segments []segment
}

func (b Branch) sheets() []sheet {
	var sheets []sheet
	for i := 1; i < len(b.samples); i++ {
		from, to := b.samples[i-1], b.samples[i]
		if !from.Stable && !to.Stable {
			continue
		}
		if i == 1 || !from.Stable {
			sheets = append(sheets, sheet{system: b.system})
		}
		last := &sheets[len(sheets)-1]
		last.segments = append(last.segments, newSegment(from, to))
	}
	for _, h := range sheets {
		if h.segments[0].a.Param > h.segments[len(h.segments)-1].b.Param {
			slices.Reverse(h.segments)
		}
	}
	return sheets
}

func (h sheet) minParam() float64 { return h.segments[0].minParam() }
func (h sheet) maxParam() float64 { return h.segments[len(h.segments)-1].maxParam() }

// solveAtParam moves the sheet's system to a parameter within its range.
func (h sheet) solveAtParam(param float64) bool {
	k, _ := slices.BinarySearchFunc(h.segments, param, func(c segment, param float64) int { return cmp.Compare(c.maxParam(), param) })
	return h.system.solveAtParam(h.segments[min(k, len(h.segments)-1)], param)
}

func (s *system) newLostBranchError(param float64) error {
	return cmp.Or(s.ctx.Err(), fmt.Errorf("the corrector failed at param = %v; check that the map is smooth there: %w", param, assocmem.ErrNotConverged))
}

// A crossingSearch compares the costs of sheets that all cover one interval of the parameter.
type crossingSearch struct {
	cost       func(x []float64, param float64) float64
	candidates []sheet
	crossings  []Crossing
}

// FindCrossings returns, by increasing parameter, where the minimum cost passes from one stable part of the branches to another.
func FindCrossings(cost func(x []float64, param float64) float64, branches ...Branch) ([]Crossing, error) {
	var sheets []sheet
	var ends []float64
	for _, b := range branches {
		sheets = append(sheets, b.sheets()...)
	}
	for _, h := range sheets {
		ends = append(ends, h.minParam(), h.maxParam())
	}
	slices.Sort(ends)
	c := crossingSearch{cost: cost}
	var err error
	for i := 1; i < len(ends) && err == nil; i++ {
		from, to := ends[i-1], ends[i]
		c.candidates = slices.DeleteFunc(slices.Clone(sheets), func(h sheet) bool { return h.minParam() > from || h.maxParam() < to })
		if len(c.candidates) > 1 && to-from > sharedEndError*max(math.Abs(from), math.Abs(to)) {
			err = c.scanInterval(from, to)
		}
	}
	return c.crossings, err
}

func (c *crossingSearch) scanInterval(from, to float64) error {
	best, err := c.findMinimizer(0, from)
	for k, previous := 1, from; k <= crossingSamples && err == nil; k++ {
		param := to - (to-from)*math.Pow(float64(crossingSamples-k)/crossingSamples, samplingExponent)
		var next int
		next, err = c.findMinimizer(best, param)
		if err == nil && next != best {
			err = c.locateCrossings(best, next, previous, param)
		}
		best, previous = next, param
	}
	return err
}

// findMinimizer returns the index of the candidate of minimum cost. A tie goes to the current one.
func (c *crossingSearch) findMinimizer(current int, param float64) (int, error) {
	minCost, err := c.evaluateCost(current, param)
	for i := 0; i < len(c.candidates) && err == nil; i++ {
		if i == current {
			continue
		}
		var cost float64
		cost, err = c.evaluateCost(i, param)
		if cost < minCost-costTolerance*math.Abs(minCost) {
			current, minCost = i, cost
		}
	}
	return current, err
}

// locateCrossings records the crossings between the candidate below, the minimizer at from, and above, that at to.
func (c *crossingSearch) locateCrossings(below, above int, from, to float64) error {
	costDifference := func(param float64) (float64, error) {
		belowCost, belowErr := c.evaluateCost(below, param)
		aboveCost, aboveErr := c.evaluateCost(above, param)
		return belowCost - aboveCost, cmp.Or(belowErr, aboveErr)
	}
	bracket, err := roots.NewBracket(costDifference, from, to)
	if err != nil {
		return err
	}
	bracket.FA = min(bracket.FA, 0) // It may be positive within costTolerance.
	param, err := bracket.FindRoot(costDifference, 0)
	if err != nil {
		return err
	}
	third, err := c.findMinimizer(below, param)
	switch {
	case err != nil:
		return err
	case third != below && third != above && from < param && param < to:
		return cmp.Or(c.locateCrossings(below, third, from, param), c.locateCrossings(third, above, param, to))
	}
	return c.recordCrossing(below, above, param)
}

func (c *crossingSearch) recordCrossing(below, above int, param float64) error {
	var points [2]FixedPoint
	for i, h := range [...]sheet{c.candidates[below], c.candidates[above]} {
		ok := h.solveAtParam(param)
		if ok {
			points[i], ok = h.system.refinePoint()
		}
		if !ok {
			return h.system.newLostBranchError(param)
		}
	}
	cost, err := c.evaluateCost(below, param)
	for i, x := range points[0].X {
		if err == nil && math.Abs(x-points[1].X[i]) > minJump*c.candidates[below].segments[0].a.unit[i] {
			c.crossings = append(c.crossings, Crossing{points[0], points[1], cost})
			break
		}
	}
	return err
}

func (c *crossingSearch) evaluateCost(index int, param float64) (float64, error) {
	h := c.candidates[index]
	s := h.system
	if !h.solveAtParam(param) {
		return 0, s.newLostBranchError(param)
	}
	copy(s.argument, s.y)
	cost := c.cost(s.argument, param)
	if !numeric.IsFinite(cost) {
		return 0, fmt.Errorf("the free energy is %v at x = %v, param = %v, expected a finite value: %w", cost, s.y[:s.n], param, assocmem.ErrInput)
	}
	return cost, nil
}
