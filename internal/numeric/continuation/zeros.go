package continuation

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/optimize"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// A zeroSearch evaluates an observable along a traced branch, as a function of a position that is i at point i.
type zeroSearch struct {
	*system
	points     []FixedPoint
	observable func(x []float64, param float64) float64
	ranges     []float64 // Of each component of y over the points.
}

// FindZeros returns the points at which the observable vanishes, in order, along the branch of f that
// passes through the given consecutive points. It skips poles and jumps.
func FindZeros(ctx context.Context, f Map, points []FixedPoint, observable func(x []float64, param float64) float64) ([]FixedPoint, error) {
	z := newZeroSearch(ctx, f, points, observable)
	positions, values, err := z.sampleObservable()
	if err != nil {
		return nil, err
	}
	var zeros []FixedPoint
	for i, value := range values {
		previous, next := values[max(i-1, 0)], values[min(i+1, len(values)-1)]
		switch {
		case value == 0 && (previous != 0 || next != 0):
			zeros = append(zeros, points[int(positions[i])])
		case value < 0 && previous > 0, value > 0 && previous < 0:
			zeros, err = z.appendZero(zeros, roots.Bracket{A: positions[i-1], B: positions[i], FA: previous, FB: value})
		}
		if err != nil {
			return nil, err
		}
	}
	return zeros, nil
}

func newZeroSearch(ctx context.Context, f Map, points []FixedPoint, observable func([]float64, float64) float64) *zeroSearch {
	z := &zeroSearch{system: newSystem(ctx, f, len(points[0].X)), points: points, observable: observable}
	for i := range z.n + 1 {
		low, high := math.Inf(1), math.Inf(-1)
		for _, p := range points {
			low, high = min(low, p.component(i)), max(high, p.component(i))
		}
		z.ranges, z.maxMagnitude[i], z.startedAtZero[i] = append(z.ranges, high-low), max(-low, high), i < z.n
	}
	return z
}

// component returns y[i].
func (p FixedPoint) component(i int) float64 {
	if i == len(p.X) {
		return p.Param
	}
	return p.X[i]
}

// sampleObservable returns the observable at all points, and at the extrema between them that separate two zeros.
func (z *zeroSearch) sampleObservable() (positions, values []float64, err error) {
	for i := range z.points {
		value, err := z.evaluateAt(float64(i))
		if err != nil {
			return nil, nil, err
		}
		positions, values = append(positions, float64(i)), append(values, value)
	}
	atPoints := slices.Clone(values)
	for i, value := range atPoints {
		low, high := max(i-1, 0), min(i+1, len(atPoints)-1)
		// A parabola cannot reach 0 near an interior minimum of |value| unless a neighbour is at least twice as large.
		before, after, isEnd := atPoints[low]/value, atPoints[high]/value, high-low < 2
		if value == 0 || !(min(before, after) >= 1 && (max(before, after) >= 2 || isEnd)) {
			continue
		}
		position, extremum, err := z.findExtremum(float64(i), float64(low), float64(high), math.Copysign(1, value))
		if err != nil {
			return nil, nil, err
		}
		if extremum/value < 0 {
			k, _ := slices.BinarySearch(positions, position)
			positions, values = slices.Insert(positions, k, position), slices.Insert(values, k, extremum)
		}
	}
	return positions, values, nil
}

// findExtremum minimizes sign times the observable between two positions.
func (z *zeroSearch) findExtremum(start, low, high, sign float64) (position, value float64, err error) {
	x := []float64{start}
	// An unfinished search still ends at its best position.
	maximum, _ := optimize.CompassSearch(func(x []float64) float64 {
		if err != nil || x[0] < low || x[0] > high {
			return math.NaN()
		}
		value, err = z.evaluateAt(x[0])
		return -sign * value
	}, x, 0.5)
	return x[0], -sign * maximum, err
}

// appendZero appends the zero in the bracket, unless the sign changes at a pole or a jump.
func (z *zeroSearch) appendZero(zeros []FixedPoint, bracket roots.Bracket) ([]FixedPoint, error) {
	const maxValueRatio = 1e-3 // Of the value at a zero to those at the ends. It admits a cube root.
	position, err := bracket.FindRoot(z.evaluateAt, 0)
	if err != nil {
		return nil, err
	}
	value, err := z.evaluateAt(position)
	if err != nil || !(math.Abs(value) <= maxValueRatio*min(math.MaxFloat64, max(math.Abs(bracket.FA), math.Abs(bracket.FB)))) {
		return zeros, err
	}
	var p FixedPoint
	ok := z.linearize(false)
	if ok {
		p, ok = z.describePoint()
	}
	if !ok {
		return nil, z.newLostBranchError(z.y[z.n])
	}
	return append(zeros, p), nil
}

// evaluateAt moves to the point of the branch at the given position, and returns the observable there.
func (z *zeroSearch) evaluateAt(position float64) (float64, error) {
	index, fraction := math.Modf(position)
	a := z.points[int(index)]
	isFinite := z.moveTo(append(slices.Clone(a.X), a.Param))
	z.updateScales()
	if z.ctx.Err() != nil {
		return 0, z.ctx.Err()
	}
	if !isFinite || z.residual() > maxResidual && floats.Distance(z.image, a.X, math.Inf(1)) > maxNoiseRatio*a.Residual {
		return 0, fmt.Errorf("the map gives %v at x = %v, param = %v, expected the map from which the curve was computed: %w",
			z.image, a.X, a.Param, assocmem.ErrInput)
	}
	if fraction > 0 && !z.projectFromChord(a, z.points[int(index)+1], fraction) {
		return 0, z.newLostBranchError(a.Param)
	}
	copy(z.argument, z.y)
	value := z.observable(z.argument, z.y[z.n])
	if math.IsNaN(value) {
		return 0, fmt.Errorf("the observable is NaN at x = %v, param = %v, expected a number: %w", z.y[:z.n], z.y[z.n], assocmem.ErrInput)
	}
	return value, nil
}

// projectFromChord moves from a, the current point, to the branch at the given fraction of the chord to b.
func (z *zeroSearch) projectFromChord(a, b FixedPoint, fraction float64) bool {
	const minRelativeUnit = 1e-3 // Of the scale. A variable with a smaller range may hold only noise.
	z.maxWeakModes = 0
	for k, distance := range a.distancesFromOne() {
		if max(distance, b.distancesFromOne()[k]) < weakSingularValue {
			z.maxWeakModes++
		}
	}
	z.widenScales()
	y, chord, unit := make([]float64, z.n+1), make([]float64, z.n+1), make([]float64, z.n+1)
	for i := range y {
		chord[i], unit[i] = b.component(i)-a.component(i), max(z.ranges[i], minRelativeUnit*z.scale[i])
		y[i] = a.component(i) + fraction*chord[i]
	}
	metric, ok := &sample{unit: unit, minUnit: unit}, z.moveTo(y)
	if ok && z.maxWeakModes > 0 && z.linearize(true) && z.factorize(metric.normal(chord)) {
		// A zero needs more digits than a step size, so discount the noisy variables further.
		metric.minUnit = z.computeMinUnits(unit)
		floats.Scale(1/minRelativeUnit, metric.minUnit)
	}
	return ok && z.correct(metric.normal(chord))
}
