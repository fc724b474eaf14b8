package diagram

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/parallel"
)

// fillRuleGlass interpolates in √α between curves of constant load, at those loads that have a glass
// cell outside retrieval. The curves go by decreasing load, so that α = 0, which is not the limit of
// the others, comes last and can be left out of the interpolation.
func (g Grid) fillRuleGlass(ctx context.Context, glass *rs.RuleGlass, workers int, done *parallel.Counter) error {
	var cellCount int
	firstRows := slices.Repeat([]int{len(g.Ts)}, len(g.Alphas)) // For each load, the first row that does not retrieve.
	for j, row := range slices.Backward(g.Rows) {
		g.Rows[j].Glass = make([]float64, len(g.Alphas)-len(row.M))
		cellCount += len(g.Rows[j].Glass)
		for k := len(row.M); k < len(g.Alphas); k++ {
			firstRows[k] = j
		}
	}
	if err := g.countFrozen(ctx, glass, firstRows, workers); err != nil {
		return err
	}
	var columns []int
	s, rowCount := sheet{mesh: glassMesh, endScale: func(int) float64 { return 1 }}, len(g.Ts)
	if !glass.HasField() { // The glass branch then lies below the Kauzmann line.
		rowCount = slices.Max(g.FrozenCounts)
	}
	for k, alpha := range slices.Backward(g.Alphas) {
		if firstRows[k] < g.FrozenCounts[k] || glass.HasField() && firstRows[k] < rowCount {
			columns = append(columns, k)
			if alpha > 0 {
				s.coordinates = append(s.coordinates, math.Sqrt(alpha))
			}
		}
	}
	s.curveCount, s.axis = len(columns), g.Ts[:rowCount]
	s.firstCell = func(i int) int { return firstRows[columns[i]] }
	s.newCurve = func(i int, _ rs.Fold) (rs.Curve, error) {
		curve, err := glass.NewCurve(g.Alphas[columns[i]])
		if err == nil && glass.HasField() {
			curve.Truncate(g.Ts[len(g.Ts)-1] * (1 + minU))
		}
		return curve, err
	}
	s.store = func(i int, _, q []float64) {
		k := columns[i]
		for j, overlap := range q {
			if row := &g.Rows[j]; k >= len(row.M) {
				row.Glass[k-len(row.M)] = overlap
			}
		}
		g.GlassCounts[k] = len(q)
	}
	if err := s.fill(ctx, workers); err != nil {
		return err
	}
	done.Add(cellCount)
	return nil
}

// columnsPerTask is the number of consecutive loads along which one task follows the Kauzmann line.
const columnsPerTask = 128

// countFrozen locates the Kauzmann line at each load, where it lies above the given first row.
func (g Grid) countFrozen(ctx context.Context, glass *rs.RuleGlass, firstRows []int, workers int) error {
	return parallel.For(ctx, workers, (len(g.Alphas)+columnsPerTask-1)/columnsPerTask, func(_, task int) error {
		var count int
		for k := task * columnsPerTask; k < min((task+1)*columnsPerTask, len(g.Alphas)); k++ {
			isFrozen, err := glass.NewFrozenTest(g.Alphas[k])
			if err != nil {
				return err
			}
			count, err = searchNear(firstRows[k], len(g.Ts), count, func(j int) (bool, error) {
				frozen, err := isFrozen(g.Ts[j])
				return !frozen, cmp.Or(err, ctx.Err())
			})
			if err != nil {
				return err
			}
			if count > firstRows[k] {
				g.FrozenCounts[k] = count
			}
		}
		return nil
	})
}

// searchNear returns the first index in [low, high) from which f is true, or high. It is an exponential
// search from a guess, which bisects once a step leaves the range.
func searchNear(low, high, guess int, f func(int) (bool, error)) (int, error) {
	for i, step := min(max(guess, low), high-1), 1; low < high; step *= 2 {
		if i < low || i >= high {
			i = (low + high) / 2
		}
		found, err := f(i)
		switch {
		case err != nil:
			return 0, err
		case found:
			high, i = i, i-step
		default:
			low, i = i+1, i+step
		}
	}
	return low, nil
}
