package lowstorage

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
)

const (
	maxExhaustivePatterns = 4
	maxClasses            = 1 << (maxExhaustivePatterns - 1)
	maxVariables          = maxExhaustivePatterns + maxClasses

	// maxBoxes ends a search that cannot isolate the roots, after about a minute. Most searches take under a second.
	maxBoxes = 1 << 24

	// A box is contracted again, and not split, while a side shrinks to less than this fraction of its width.
	minContraction = 0.7

	// roundingError bounds the relative error of one evaluation of a function or a short sum.
	roundingError = 4 * numeric.Epsilon

	progressTotal = 1000
)

type interval struct{ low, high float64 }

func (i interval) center() float64 { return (i.low + i.high) / 2 }
func (i interval) radius() float64 { return (i.high - i.low) / 2 }

// intersect restricts i to center ± radius, and reports whether the result is non-empty.
func (i *interval) intersect(center, radius float64) bool {
	radius += numeric.Epsilon * math.Abs(center)
	i.low, i.high = max(i.low, center-radius), min(i.high, center+radius)
	return i.low <= i.high
}

// A box holds ranges of the K overlaps m_μ, followed by those of the 2ᴷ⁻¹ class fields h_c = ξ_c·y.
type box [maxVariables]interval

// An enclosure bounds a scalar function f on an interval with the center z₀ in two ways:
//
//	f(z) ∈ values,    |f(z) − offset − slope·(z − z₀)| ≤ curvature + rounding.
type enclosure struct {
	values              interval
	offset, slope       float64
	curvature, rounding float64
	splitPoint          float64 // Where f is farthest from its chord.
}

// newEnclosure encloses f, which is monotonic on either side of 0 and has a given slope only at
// ±tangentPoint(slope). The terms that make up f have at least the magnitude scale.
func newEnclosure(z interval, f, tangentPoint func(float64) float64, scale float64) enclosure {
	low, high := f(z.low), f(z.high)
	e := enclosure{values: interval{min(low, high), max(low, high)}, splitPoint: z.center()}
	if z.low < 0 && 0 < z.high {
		e.values = interval{min(e.values.low, f(0)), max(e.values.high, f(0))}
	}
	var deviation interval
	if z.low < z.high {
		e.slope = (high - low) / (z.high - z.low)
		tangent := tangentPoint(e.slope)
		for _, point := range [...]float64{tangent, -tangent} {
			if z.low < point && point < z.high {
				d := f(point) - low - e.slope*(point-z.low)
				if math.Abs(d) > max(-deviation.low, deviation.high) {
					e.splitPoint = point
				}
				deviation = interval{min(deviation.low, d), max(deviation.high, d)}
			}
		}
	}
	e.offset, e.curvature = (low+high)/2+deviation.center(), deviation.radius()
	e.rounding = roundingError * (scale + max(-e.values.low, e.values.high) + math.Abs(e.slope)*max(-z.low, z.high))
	return e
}

// An exhaustiveSearch finds all roots by interval branch and bound. The equations are linear but for
// the scalar functions y_μ(m_μ) and tanh h_c. With these replaced by their enclosures, a linear solve
// contracts a box quadratically or shows that it has no root (affine arithmetic). Splitting the
// arguments of these functions, and not the space of m, keeps the cost bounded as tanh becomes a step.
type exhaustiveSearch struct {
	*symmetryGroup
	patternCount, variableCount int
	signs                       [maxVariables][maxExhaustivePatterns]float64 // ξ_c, at the index of h_c.
	enclosures                  [maxVariables]enclosure

	matrix [maxExhaustivePatterns * maxExhaustivePatterns]float64
	pivots [maxExhaustivePatterns]int
	work   [maxExhaustivePatterns]float64
}

// findAllRoots returns every root in the fundamental domain, some of them more than once.
func (g *symmetryGroup) findAllRoots(ctx context.Context, progress func(done, total int)) (roots [][]float64, err error) {
	k := len(g.model.X)
	s := &exhaustiveSearch{symmetryGroup: g, patternCount: k, variableCount: k + 1<<(k-1)}
	var domain box
	for mu := range k {
		domain[mu] = interval{-1, 1}
	}
	for v := k; v < s.variableCount; v++ {
		domain[v] = interval{math.Inf(-1), math.Inf(1)}
		for mu := range k {
			s.signs[v][mu] = classSign(v-k, mu)
		}
	}
	type task struct {
		box    box
		weight float64 // Its part of progressTotal.
	}
	stack, done := []task{{domain, progressTotal}}, 0.0
	for range maxBoxes {
		if len(stack) == 0 || ctx.Err() != nil {
			return roots, ctx.Err()
		}
		t := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		root, v := s.contract(&t.box)
		if v >= 0 {
			t.weight /= 2
			upper := t
			t.box[v].high, upper.box[v].low = s.enclosures[v].splitPoint, s.enclosures[v].splitPoint
			stack = append(stack, t, upper)
			continue
		}
		if root != nil && g.model.isRoot(root) {
			roots = append(roots, root)
		}
		before := int(done)
		done += t.weight
		if progress != nil && len(stack) == 0 {
			progress(progressTotal, progressTotal)
		} else if progress != nil && before < int(done) && done < progressTotal {
			progress(int(done), progressTotal)
		}
	}
	return nil, fmt.Errorf("the states at Time = %v, X = %v are not isolated after %d subdivisions: %w", g.model.Time, g.model.X, maxBoxes, assocmem.ErrNotConverged)
}

// contract shrinks b around its roots. It returns either the index of a variable to split, or −1 and
// the only candidate root in b, which is nil if there is none.
func (s *exhaustiveSearch) contract(b *box) (root []float64, splitIndex int) {
	for {
		before := *b
		if s.excludes(b[:]) || !s.propagateRanges(b) {
			return nil, -1
		}
		influence, feasible := s.solveLinearEnclosure(b)
		if !feasible {
			return nil, -1
		}
		splitIndex = -1
		contracted := false
		for v, e := range s.enclosures[:s.variableCount] {
			if e.curvature <= e.rounding {
				continue
			}
			contracted = contracted || b[v].radius() < minContraction*before[v].radius()
			if splitIndex < 0 || influence[v] > influence[splitIndex] {
				splitIndex = v
			}
		}
		switch {
		case contracted:
		case splitIndex >= 0:
			if point := s.enclosures[splitIndex].splitPoint; b[splitIndex].low < point && point < b[splitIndex].high {
				return nil, splitIndex
			}
		case s.overlapRadius(b) >= minContraction*s.overlapRadius(&before):
			for _, m := range b[:s.patternCount] {
				root = append(root, m.center())
			}
			return root, -1
		}
	}
}

func (s *exhaustiveSearch) overlapRadius(b *box) (radius float64) {
	for _, m := range b[:s.patternCount] {
		radius = max(radius, m.radius())
	}
	return radius
}

// propagateRanges sets the enclosures, and applies h = ξ·y(m) and m = E ξ tanh h in interval
// arithmetic. It reports whether b is still non-empty.
func (s *exhaustiveSearch) propagateRanges(b *box) bool {
	l, k, p := s.model, s.patternCount, float64(s.model.P)
	footTangent := func(slope float64) float64 { return math.Pow(math.Abs(slope/(l.Time*p*(p-1))), 1/(p-2)) }
	tanhTangent := func(slope float64) float64 { return math.Acosh(1 / math.Sqrt(slope)) }
	var footRadius float64
	for mu := range k {
		s.enclosures[mu] = newEnclosure(b[mu], func(m float64) float64 { return l.foot(mu, m) }, footTangent, 1+math.Abs(l.X[mu]))
		footRadius += s.enclosures[mu].values.radius() + s.enclosures[mu].rounding
	}
	var centers [maxExhaustivePatterns]float64
	var radius float64
	for v := k; v < s.variableCount; v++ {
		var field float64
		for mu := range k {
			field += s.signs[v][mu] * s.enclosures[mu].values.center()
		}
		if !b[v].intersect(field, footRadius) {
			return false
		}
		s.enclosures[v] = newEnclosure(b[v], math.Tanh, tanhTangent, 1)
		radius += s.enclosures[v].values.radius() + s.enclosures[v].rounding
		for mu := range k {
			centers[mu] += s.signs[v][mu] * s.enclosures[v].values.center()
		}
	}
	classCount := float64(s.variableCount - k)
	for mu, m := range b[:k] {
		// The enclosures refer to the center of b, so m is only tested here and not contracted.
		if !m.intersect(centers[mu]/classCount, radius/classCount) {
			return false
		}
	}
	return true
}

// An affineForm is a constant, at index maxVariables, plus a multiple of an unknown in [−1, 1] for
// the error of each enclosure.
type affineForm [maxVariables + 1]float64

func (f *affineForm) addScaled(factor float64, other *affineForm) {
	for i := range f {
		f[i] += factor * other[i]
	}
}

// solveLinearEnclosure intersects b with the solutions of the equations in which each function is
// replaced by its enclosure, and reports whether b is still non-empty. influence[v] measures how
// much the error of enclosure v limits the contraction.
func (s *exhaustiveSearch) solveLinearEnclosure(b *box) (influence affineForm, feasible bool) {
	k, n := s.patternCount, s.variableCount
	// With δ = m − center, y = feet + slope·δ. The equation for m becomes matrix·δ = rhs.
	var feet, rhs [maxExhaustivePatterns]affineForm
	matrix := blas64.General{Rows: k, Cols: k, Stride: k, Data: s.matrix[:k*k]}
	clear(matrix.Data)
	for mu, e := range s.enclosures[:k] {
		feet[mu][maxVariables], feet[mu][mu] = e.offset, e.curvature+e.rounding
		rhs[mu][maxVariables], matrix.Data[mu*k+mu] = -b[mu].center(), 1
	}
	for v := k; v < n; v++ {
		e, weight := s.enclosures[v], 1/float64(n-k)
		var spin affineForm
		spin[maxVariables], spin[v] = e.offset-e.slope*b[v].center(), e.curvature+e.rounding
		for mu := range k {
			spin[maxVariables] += e.slope * s.signs[v][mu] * feet[mu][maxVariables]
			spin[mu] = e.slope * s.signs[v][mu] * feet[mu][mu]
			spin[v] += math.Abs(e.slope) * s.enclosures[mu].rounding // This sum rounds differently in each class.
		}
		for mu := range k {
			rhs[mu].addScaled(weight*s.signs[v][mu], &spin)
			for nu := range k {
				matrix.Data[mu*k+nu] -= weight * s.signs[v][mu] * e.slope * s.signs[v][nu] * s.enclosures[nu].slope
			}
		}
	}
	norm := max(slices.Max(matrix.Data), -slices.Min(matrix.Data), 1)
	regular := lapack64.Getrf(matrix, s.pivots[:k]) && lapack64.Getri(matrix, s.pivots[:k], s.work[:], len(s.work))
	solveError := roundingError * float64(k*k) * norm * max(slices.Max(matrix.Data), -slices.Min(matrix.Data))
	if !regular || !(solveError < 1) {
		for v, e := range s.enclosures[:n] {
			influence[v] = e.curvature / e.values.radius()
		}
		return influence, true
	}

	var forms [maxVariables]affineForm
	var margins [maxVariables]float64
	margin := solveError * s.overlapRadius(b)
	for mu := range k {
		for nu := range k {
			forms[mu].addScaled(matrix.Data[mu*k+nu], &rhs[nu])
		}
		feet[mu].addScaled(s.enclosures[mu].slope, &forms[mu])
		forms[mu][maxVariables] += b[mu].center()
		margins[mu] = margin
		for v := k; v < n; v++ {
			forms[v].addScaled(s.signs[v][mu], &feet[mu])
			margins[v] += margin*math.Abs(s.enclosures[mu].slope) + s.enclosures[mu].rounding
		}
	}
	for v := range n {
		radius := margins[v]
		for _, term := range forms[v][:n] {
			radius += math.Abs(term)
		}
		for i, term := range forms[v][:n] {
			influence[i] += math.Abs(term) / (b[v].radius() + radius + math.SmallestNonzeroFloat64)
		}
		if !b[v].intersect(forms[v][maxVariables], radius) {
			return influence, false
		}
	}
	return influence, true
}
