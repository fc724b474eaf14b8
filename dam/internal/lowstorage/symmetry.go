package lowstorage

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A symmetryGroup holds the signed permutations of the patterns that leave a model unchanged. Patterns
// with equal fields can be exchanged. For even p a pattern can also be negated together with its field.
type symmetryGroup struct {
	model Model     // For even p its fields are |x_μ|.
	signs []float64 // Convert the overlaps of model to those of the original fields.
	sets  [][]int   // The indices of the patterns, partitioned by field.
}

func newSymmetryGroup(l Model) *symmetryGroup {
	l.X = slices.Clone(l.X)
	g := &symmetryGroup{model: l, signs: slices.Repeat([]float64{1}, len(l.X))}
	for mu, x := range l.X {
		if l.P%2 == 0 && x < 0 {
			l.X[mu], g.signs[mu] = -x, -1
		}
		i := slices.IndexFunc(g.sets, func(set []int) bool { return l.X[set[0]] == l.X[mu] })
		if i < 0 {
			i, g.sets = len(g.sets), append(g.sets, nil)
		}
		g.sets[i] = append(g.sets[i], mu)
	}
	return g
}

// canNegate reports whether m_μ → −m_μ is a symmetry.
func (g *symmetryGroup) canNegate(mu int) bool { return g.model.P%2 == 0 && g.model.X[mu] == 0 }

// canonicalize moves the root m into the fundamental domain, in which the overlaps of each set are in
// descending order and those that can be negated are ≥ 0. Overlaps that are 0 or equal to within the
// error of the root become exactly so.
func (g *symmetryGroup) canonicalize(m []float64) {
	for _, set := range g.sets {
		values := make([]float64, len(set))
		for i, mu := range set {
			values[i] = m[mu]
			if g.canNegate(mu) {
				values[i] = math.Abs(m[mu])
			}
		}
		slices.Sort(values)
		slices.Reverse(values)
		for i, mu := range set {
			m[mu] = values[i]
		}
		// isInvariant reports whether m is the same root with its overlaps mu and nu set to a and b.
		isInvariant := func(mu, nu int, a, b float64) bool {
			image := slices.Clone(m)
			image[mu], image[nu] = a, b
			return g.model.isSameRoot(m, image)
		}
		first := 0
		for i, mu := range set {
			if i+1 < len(set) && isInvariant(mu, set[i+1], values[i+1], values[i]) {
				continue
			}
			mean := stat.Mean(values[first:i+1], nil)
			if g.canNegate(mu) && isInvariant(mu, mu, -values[i], -values[i]) {
				mean = 0
			}
			for _, nu := range set[first : i+1] {
				m[nu] = mean
			}
			first = i + 1
		}
	}
}

// excludes reports whether the given ranges of the overlaps lie outside the fundamental domain.
func (g *symmetryGroup) excludes(overlaps []interval) bool {
	for _, set := range g.sets {
		for i, mu := range set {
			if g.canNegate(mu) && overlaps[mu].high < 0 || i > 0 && overlaps[set[i-1]].high < overlaps[mu].low {
				return true
			}
		}
	}
	return false
}

// An orbit is a set of states that the symmetries of a model map to each other.
type orbit struct {
	group     *symmetryGroup
	canonical State
}

// size returns the number of states.
func (o orbit) size() int64 {
	size, m := int64(1), o.canonical.M
	for _, set := range o.group.sets {
		multiplicity := int64(0)
		for i, mu := range set {
			if i > 0 && m[mu] != m[set[i-1]] {
				multiplicity = 0
			}
			multiplicity++
			size = size * int64(i+1) / multiplicity
			if o.group.canNegate(mu) && m[mu] != 0 {
				size *= 2
			}
		}
	}
	return size
}

// states yields each state once. It has the signature of an iter.Seq.
func (o orbit) states(yield func(State) bool) {
	g, canonical := o.group, o.canonical.M
	m, used := make([]float64, len(canonical)), make([]bool, len(canonical))
	// assign tries each distinct unused value at index mu, and recurses.
	var assign func(mu int) bool
	assign = func(mu int) bool {
		if mu == len(m) {
			state := o.canonical
			state.M = slices.Clone(m)
			return yield(state)
		}
		previous := math.NaN()
		for nu, value := range canonical {
			if used[nu] || g.model.X[nu] != g.model.X[mu] || value == previous {
				continue
			}
			previous, used[nu], m[mu] = value, true, g.signs[mu]*value
			if !assign(mu + 1) {
				return false
			}
			m[mu] = -value
			if g.canNegate(mu) && value != 0 && !assign(mu+1) {
				return false
			}
			used[nu] = false
		}
		return true
	}
	assign(0)
}
