package continuation

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// minAlignment is the cosine above which two directions belong to the same smooth piece of a branch.
const minAlignment = 0.9

// A sample is a point of a branch with its tangent, which has length 1.
type sample struct {
	FixedPoint
	y, tangent []float64
	unit       []float64 // The length of Δy is the Euclidean norm of Δy/max(unit, minUnit).
	minUnit    []float64 // See [system.computeMinUnits].
	noise      float64   // Of the eigenvalues.
	event      event
	isCorner   bool // The tangent is that of the branch just beyond the corner.
}

// dot returns the scalar product of u and v in the sample's units.
func (a *sample) dot(u, v []float64) float64 {
	var sum float64
	for i, unit := range a.unit {
		if a.minUnit[i] > unit {
			unit = a.minUnit[i]
		}
		sum += u[i] / unit * (v[i] / unit)
	}
	return sum
}

func (a *sample) length(v []float64) float64 { return math.Sqrt(a.dot(v, v)) }

func (a *sample) cosine(u, v []float64) float64 { return a.dot(u, v) / a.length(u) / a.length(v) }

func (a *sample) normalizeTangent() { floats.Scale(1/a.length(a.tangent), a.tangent) }

// normal returns the coefficients of the plane that is perpendicular to v.
func (a *sample) normal(v []float64) []float64 {
	normal := make([]float64, len(v))
	for i, unit := range a.unit {
		unit = max(unit, a.minUnit[i])
		normal[i] = v[i] / unit / unit
	}
	return normal
}

// paramTangent returns the parameter's component of the tangent, which changes sign where the branch turns.
func (a *sample) paramTangent() float64 { return a.tangent[len(a.X)] / a.unit[len(a.X)] }

// hasDirection reports whether the sign of paramTangent is above the noise.
func (a *sample) hasDirection() bool {
	return a.neutralCount() == 0 || math.Abs(a.paramTangent()) > maxNoiseRatio*a.noise
}

// growthRate is positive for an unstable eigenvalue of the map.
func growthRate(eigenvalue complex128) float64 { return real(eigenvalue) - 1 }

// neutralCount returns the number of eigenvalues whose growth rate is below the noise.
func (a *sample) neutralCount() int {
	return countEigenvalues(a.Eigenvalues, func(rate float64) bool { return math.Abs(rate) < a.noise })
}

// unstableCount returns the number of eigenvalues whose growth rate is positive and above the noise.
func (a *sample) unstableCount() int {
	return countEigenvalues(a.Eigenvalues, func(rate float64) bool { return rate >= a.noise })
}

func countEigenvalues(eigenvalues []complex128, matches func(rate float64) bool) (count int) {
	for _, e := range eigenvalues {
		if matches(growthRate(e)) {
			count++
		}
	}
	return count
}

// withoutNeutral returns the eigenvalues in order, except the count whose growth rates are closest to 0.
func (a *sample) withoutNeutral(count int) []complex128 {
	eigenvalues := a.Eigenvalues
	for range count {
		closest := slices.MinFunc(eigenvalues, func(x, y complex128) int {
			return cmp.Compare(math.Abs(growthRate(x)), math.Abs(growthRate(y)))
		})
		i := slices.Index(eigenvalues, closest)
		eigenvalues = slices.Concat(eigenvalues[:i], eigenvalues[i+1:])
	}
	return eigenvalues
}

// distancesFromOne returns |λ − 1| for all eigenvalues λ, in increasing order.
func (p FixedPoint) distancesFromOne() []float64 {
	distances := make([]float64, len(p.Eigenvalues))
	for i, e := range p.Eigenvalues {
		distances[i] = cmplx.Abs(e - 1)
	}
	slices.Sort(distances)
	return distances
}

// hasEigenvalueNearOne reports whether some |λ − 1| is below the distance.
func (p FixedPoint) hasEigenvalueNearOne(distance float64) bool {
	return slices.ContainsFunc(p.Eigenvalues, func(e complex128) bool { return math.Abs(growthRate(e)) < distance && cmplx.Abs(e-1) < distance })
}

// newSample describes the current point, with the tangent that has a positive product with normal.
func (s *system) newSample(normal, unit []float64) (*sample, bool) {
	if !s.linearize(true) {
		return nil, false
	}
	p, ok := s.describePoint()
	a := &sample{FixedPoint: p, y: slices.Clone(s.y), tangent: make([]float64, s.n+1), unit: unit, noise: computeJacobianNoise(maxNorm(s.noise))}
	a.tangent[s.n] = 1
	if !ok || !s.factorize(normal) && !s.factorizeShifted(normal) || !s.solveLinear(a.tangent) {
		return nil, false
	}
	a.minUnit, a.Stable = s.computeMinUnits(unit), a.unstableCount() == 0
	floats.Mul(a.tangent, s.scale)
	a.normalizeTangent()
	return a, numeric.AllFinite(a.tangent...)
}

// factorizeShifted regularizes an exactly singular Jacobian by a shift below its noise.
func (s *system) factorizeShifted(normal []float64) bool {
	for i := range s.n {
		s.jacobian[i*(s.n+2)] -= minJacobianNoise / 10
	}
	return s.factorize(normal)
}

// A segment is the cubic Hermite interpolant between two nearby samples, as u goes from 0 to 1.
type segment struct {
	a, b           *sample
	chord          []float64
	speedA, speedB float64 // The velocities at the ends are these multiples of the tangents.
}

func newSegment(a, b *sample) segment {
	if floats.Max(b.minUnit) > 0 {
		start := *a // Its units measure the segment, so they must allow for the noise at both ends.
		start.minUnit = slices.Clone(a.minUnit)
		for i, unit := range b.minUnit {
			start.minUnit[i] = max(start.minUnit[i], unit)
		}
		a = &start
	}
	chord := floats.SubTo(make([]float64, len(a.y)), b.y, a.y)
	length := a.length(chord)
	return segment{a, b, chord, length / a.length(a.tangent), length / a.length(b.tangent)}
}

func (c segment) neutralCount() int { return max(c.a.neutralCount(), c.b.neutralCount()) }
func (c segment) minParam() float64 { return min(c.a.Param, c.b.Param) }
func (c segment) maxParam() float64 { return max(c.a.Param, c.b.Param) }

// component returns y[i] and its derivative at u.
func (c segment) component(i int, u float64) (y, velocity float64) {
	start, end := c.speedA*c.a.tangent[i], c.speedB*c.b.tangent[i]
	square, cube := 3*c.chord[i]-2*start-end, start+end-2*c.chord[i]
	return c.a.y[i] + u*(start+u*(square+u*cube)), start + u*(2*square+3*u*cube)
}

func (c segment) interpolate(u float64) (y, velocity []float64) {
	y, velocity = make([]float64, len(c.chord)), make([]float64, len(c.chord))
	for i := range y {
		y[i], velocity[i] = c.component(i, u)
	}
	return y, velocity
}

// turningAngle estimates the angle by which the tangent turns along the segment, from both tangents and the chord.
func (c segment) turningAngle() float64 {
	a, b := c.a, c.b
	return math.Acos(min(1, a.cosine(a.tangent, b.tangent), 2*a.cosine(a.tangent, c.chord)-1, 2*a.cosine(b.tangent, c.chord)-1))
}

// mayHideFolds reports whether the parameter may turn twice between ends at which it moves the same way.
func (c segment) mayHideFolds() bool {
	if c.a.paramTangent()*c.b.paramTangent() <= 0 || c.a.isCorner || !c.a.hasDirection() || !c.b.hasDirection() {
		return false
	}
	// The velocity is a parabola in u. The cubic is not exact, so any clear minimum counts.
	const minVelocityRatio = 0.9
	n := len(c.a.X)
	start, end := c.speedA*c.a.tangent[n], c.speedB*c.b.tangent[n]
	vertex := (2*start + end - 3*c.chord[n]) / (3 * (start + end - 2*c.chord[n]))
	_, velocity := c.component(n, vertex)
	return vertex > 0 && vertex < 1 && velocity/start < minVelocityRatio*min(1, end/start)
}

// project returns the point of the branch nearest to the point u of the segment.
func (s *system) project(c segment, u float64) (*sample, bool) {
	y, _ := c.interpolate(u)
	normal := c.a.normal(c.chord)
	if !s.moveTo(y) || !s.correct(normal) {
		return nil, false
	}
	p, ok := s.newSample(normal, c.a.unit)
	return p, ok && p.cosine(p.tangent, c.chord) > minAlignment
}

// solveAtParam moves to the point of the branch at the given parameter, on a segment that does not turn.
func (s *system) solveAtParam(c segment, param float64) bool {
	for _, end := range [...]*sample{c.a, c.b} {
		if end.Param == param {
			return s.moveTo(end.y)
		}
	}
	u, err := roots.Find(func(u float64) float64 { y, _ := c.component(s.n, u); return y - param }, 0, 1)
	if err != nil {
		u = 1 // Rounding hid a root at that end.
	}
	y, _ := c.interpolate(u)
	y[s.n] = param
	return s.moveTo(y) && s.correct(nil)
}
