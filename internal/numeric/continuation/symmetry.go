package continuation

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/numeric"
)

// symmetryTolerance is the relative difference that reordering a sum of up to a thousand terms can cause.
const symmetryTolerance = 32 * numeric.Epsilon

// A subspace is the set of x with x[i] = sign[i]·z[class[i]] for some z: the variables of a class are
// equal up to their signs, and those of sign 0 vanish. The fixed-point subspaces of a map's symmetries
// under permutations and sign changes have this form. Iteration cannot leave them, but an integrator
// amplifies its own rounding errors along any unstable direction, so it must work in z.
type subspace struct {
	class           []int
	sign            []float64
	representatives []int // The first variable of each class, whose sign is 1.
}

// newSubspace returns the smallest subspace that contains x.
func newSubspace(x []float64) subspace {
	return subspace{class: make([]int, len(x)), sign: make([]float64, len(x))}.widen(x, 0)
}

// widen returns the smallest subspace that contains both v and x. Differences below symmetryTolerance
// times the larger of minMagnitude and the values compared are ignored.
func (v subspace) widen(x []float64, minMagnitude float64) subspace {
	w := subspace{class: make([]int, len(x)), sign: make([]float64, len(x))}
	for i := range x {
		isClose := func(y float64) bool {
			return math.Abs(x[i]-y) <= symmetryTolerance*max(math.Abs(y), minMagnitude)
		}
		if v.sign[i] == 0 && isClose(0) {
			continue
		}
		// signRelativeTo is 0 unless variables i and j can share a class.
		signRelativeTo := func(j int) float64 {
			if v.sign[i] == 0 && v.sign[j] == 0 {
				return math.Copysign(1, x[i]) * math.Copysign(1, x[j])
			}
			if v.class[i] == v.class[j] {
				return v.sign[i] * v.sign[j]
			}
			return 0
		}
		class := slices.IndexFunc(w.representatives, func(j int) bool {
			return signRelativeTo(j) != 0 && isClose(signRelativeTo(j)*x[j])
		})
		if class < 0 {
			class, w.representatives = len(w.representatives), append(w.representatives, i)
		}
		w.class[i], w.sign[i] = class, signRelativeTo(w.representatives[class])
	}
	return w
}

// includeImage widens v by a value of the map, in which a small variable inherits the rounding error of larger ones.
func (v subspace) includeImage(image []float64) subspace {
	return v.widen(image, min(1, maxNorm(image)))
}

func (v subspace) dimension() int { return len(v.representatives) }

// reduce writes to z the coordinates of x, and returns z.
func (v subspace) reduce(z, x []float64) []float64 {
	for class, i := range v.representatives {
		z[class] = x[i]
	}
	return z
}

// expand writes to x the point with coordinates z, and returns x.
func (v subspace) expand(x, z []float64) []float64 {
	for i, sign := range v.sign {
		x[i] = 0
		if sign != 0 {
			x[i] = sign * z[v.class[i]]
		}
	}
	return x
}

// findSymmetricFixedPoint is [system.findByIteration] from the current point y, within the smallest subspace
// that contains it and that the map preserves. It reports false if that is the whole space or holds no solution.
func (s *system) findSymmetricFixedPoint(y []float64) (FixedPoint, bool) {
	x, image, start, param := make([]float64, s.n), make([]float64, s.n), y[:s.n], y[s.n]
	for space := newSubspace(start).includeImage(s.image); space.dimension() > 0 && space.dimension() < s.n; {
		wider, dimension := space, space.dimension()
		reduced := newSystem(s.ctx, func(dst, z []float64, param float64) {
			if wider.dimension() == dimension {
				clear(image)
				s.f(image, space.expand(x, z), param)
				space.reduce(dst, image)
			}
			if wider.dimension() > dimension || !numeric.AllFinite(image...) {
				dst[0] = math.NaN() // Ends a search in a subspace that the map has left.
				return
			}
			wider = space.includeImage(image)
		}, dimension)
		p, err := reduced.findByIteration(append(space.reduce(make([]float64, dimension), start), param))
		if wider.dimension() > dimension {
			space = wider
			continue
		}
		if err != nil {
			break
		}
		s.restartAt(y)
		for i, magnitude := range space.expand(x, reduced.maxMagnitude) {
			s.maxMagnitude[i] = math.Abs(magnitude)
		}
		// The residual in the full space exposes variables that only seemed equal because they are tiny.
		if !s.moveTo(append(space.expand(x, p.X), param)) || !s.linearize(false) || s.residual() > max(targetResidual, 2*reduced.residual()) {
			break
		}
		return s.describePoint()
	}
	return FixedPoint{}, false
}
