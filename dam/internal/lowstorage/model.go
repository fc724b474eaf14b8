// Package lowstorage solves dense memories that store a finite number K of patterns: the mean-field
// equations as N → ∞, their symmetric mixtures, and the exact partition function at finite N.
package lowstorage

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

// A Model holds the parameters of the mean-field equations
//
//	m_μ = E ξ_μ tanh(ξ·y),    y_μ = x_μ − t p m_μᵖ⁻¹.
type Model struct {
	P    int
	Time float64
	X    []float64
}

// A State is a solution of a [Model].
type State struct {
	M        []float64
	Pressure float64
	Stable   bool
	Residual float64 // The maximum residual of the equations.
}

// foot returns y_μ as a function of m_μ.
func (l Model) foot(mu int, m float64) float64 {
	return l.X[mu] - l.Time*float64(l.P)*math.Pow(m, float64(l.P-1))
}

// applyMap returns the foot y that belongs to m, and the overlaps E ξ tanh(ξ·y).
func (l Model) applyMap(m []float64) (y, image []float64) {
	y, image = make([]float64, len(m)), make([]float64, len(m))
	for mu := range m {
		y[mu] = l.foot(mu, m[mu])
	}
	newClassFields(len(m)).computeOverlaps(image, y)
	return y, image
}

// isRoot reports whether m solves the equations to within their rounding error.
func (l Model) isRoot(m []float64) bool {
	const tolerance = 64 * numeric.Epsilon
	y, image := l.applyMap(m)
	footScale := floats.Norm(l.X, 1) + float64(l.P)*floats.Distance(y, l.X, 1)
	return floats.Distance(m, image, math.Inf(1)) <= tolerance*(1+footScale)
}

// isSameRoot reports whether two computed roots approximate the same one. At a bifurcation a root
// has only five to eight digits, so two nearby roots are the same if the points between them are roots too.
func (l Model) isSameRoot(a, b []float64) bool {
	const regularError, degenerateError = 1e-11, 1e-3
	distance := floats.Distance(a, b, math.Inf(1))
	if distance <= regularError || distance > degenerateError {
		return distance <= regularError
	}
	// The midpoint is avoided, since that of two mirror images is often a third root.
	between := make([]float64, len(a))
	for _, fraction := range [...]float64{0.3, 0.6} {
		kernel.Axpby(between, 1-fraction, a, fraction, b)
		if !l.isRoot(between) {
			return false
		}
	}
	return true
}

// computeResidual sets dst to the residual of the equation for y. It returns the maximum of its
// magnitude and of the distance of the overlaps of y from m.
func (l Model) computeResidual(dst, y, m []float64) float64 {
	newClassFields(len(y)).computeOverlaps(dst, y)
	distance := floats.Distance(dst, m, math.Inf(1))
	for mu, overlap := range dst {
		dst[mu] = y[mu] - l.foot(mu, overlap)
	}
	return max(distance, kernel.MaxAbs(dst))
}

// newState returns the state whose overlaps are the root m.
func (l Model) newState(m []float64) (State, error) {
	k, p := len(m), float64(l.P)
	y, _ := l.applyMap(m)
	fields := newClassFields(k)
	state := State{M: m, Pressure: fields.computePressure(y)}
	// The Jacobian ∂x/∂y = 1 + t H″A₀″ has real eigenvalues, since A₀″ is positive semidefinite.
	jacobian := fields.computeHessian(y)
	for mu := range m {
		state.Pressure += l.Time * (p - 1) * math.Pow(m[mu], p)
		floats.Scale(l.Time*p*(p-1)*math.Pow(m[mu], p-2), jacobian.RawRowView(mu))
		jacobian.RawRowView(mu)[mu]++
	}
	// At large |t| the foot of m has few correct digits, so the residual is also tried after a Newton step.
	residual := make([]float64, k)
	state.Residual = l.computeResidual(residual, y, m)
	var step mat.VecDense
	if err := step.SolveVec(jacobian, mat.NewVecDense(k, residual)); err == nil {
		floats.Sub(y, step.RawVector().Data)
		state.Residual = min(state.Residual, l.computeResidual(residual, y, m))
	}
	var eigen mat.Eigen
	if !eigen.Factorize(jacobian, mat.EigenNone) {
		return State{}, fmt.Errorf("eigenvalues of the Jacobian at m = %v: %w", m, assocmem.ErrNotConverged)
	}
	state.Stable = !slices.ContainsFunc(eigen.Values(nil), func(value complex128) bool { return real(value) < 0 })
	return state, nil
}

// classFields is a buffer for the field ξ·y on each of the 2ᴷ⁻¹ classes of neurons.
type classFields []float64

func newClassFields(patternCount int) classFields { return make(classFields, 1<<(patternCount-1)) }

// classSign returns ξ_μ in a class: ξ₀ = 1, and ξ_μ = −1 where bit μ − 1 of the class index is set.
func classSign(class, mu int) float64 { return float64(1 - 2*(class<<1>>mu&1)) }

func (f classFields) set(y []float64) {
	f[0] = y[0]
	for mu, y := range y[1:] {
		plus, minus := f[:1<<mu], f[1<<mu:2<<mu]
		kernel.Affine(minus, 1, plus, -y)
		floats.AddConst(y, plus)
	}
}

// computePressure returns A₀(y) = E ln 2cosh(ξ·y).
func (f classFields) computePressure(y []float64) (sum float64) {
	f.set(y)
	for _, field := range f {
		sum += math.Abs(field) + math.Log1p(math.Exp(-2*math.Abs(field)))
	}
	return sum / float64(len(f))
}

// computeOverlaps sets dst = A₀′(y) = E ξ tanh(ξ·y).
func (f classFields) computeOverlaps(dst, y []float64) {
	f.set(y)
	for c, field := range f {
		f[c] = math.Tanh(field)
	}
	// This is the transpose of set, one pattern at a time.
	for mu := len(y) - 1; mu > 0; mu-- {
		plus, minus := f[:1<<(mu-1)], f[1<<(mu-1):1<<mu]
		dst[mu] = (kernel.Sum(plus) - kernel.Sum(minus)) / float64(len(f))
		floats.Add(plus, minus)
	}
	dst[0] = f[0] / float64(len(f))
}

// computeHessian returns A₀″(y) = E ξξᵀ sech²(ξ·y).
func (f classFields) computeHessian(y []float64) *mat.Dense {
	f.set(y)
	hessian, signs := mat.NewDense(len(y), len(y), nil), make([]float64, len(y))
	for c, field := range f {
		for mu := range signs {
			signs[mu] = classSign(c, mu)
		}
		sech := 1 / math.Cosh(field)
		for mu, sign := range signs {
			floats.AddScaled(hessian.RawRowView(mu), sign*sech*sech/float64(len(f)), signs)
		}
	}
	return hessian
}
