package rs

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/assocmem/assocmem/internal/numeric"
)

// The retrieval branch of a rule is a curve in the space of (α, u, v), the components X, Y and Z of
// an r3.Vec. The signal u and the variance v of the local field solve
//
//	u − a (p/2) nᵖ⁻¹ = 0,
//	w [v − Δ² (p/2) qᵖ⁻¹ − (q − n²) R′ − n² D] = 0,    w = 1/(1 + R′/α).
//
// The weight w removes the pole of a Hebb kernel at C = 1. Beyond the pole w = 0, and the second
// equation becomes α = 0. So the curve passes along α = 0 wherever no state with C < 1 exists.

// weightedTerms holds a, √w, wR′/α and wD/α, which are all bounded and smooth up to the pole.
type weightedTerms struct{ signal, sqrtWeight, slope, variance float64 }

func weighTerms(terms KernelTerms, alpha float64) weightedTerms {
	if math.IsInf(terms.Slope, 1) {
		return weightedTerms{terms.Signal, 0, 1, 1}
	}
	inverse := 1 / (alpha + terms.Slope)
	return weightedTerms{terms.Signal, math.Sqrt(alpha * inverse), terms.Slope * inverse, terms.Variance * inverse}
}

func (w weightedTerms) weight() float64 { return w.sqrtWeight * w.sqrtWeight }

// combine returns w[(q − n²)R′ + n²D]/α.
func (w weightedTerms) combine(q, n float64) float64 { return (q-n*n)*w.slope + n*n*w.variance }

// computeResidual returns the second equation, given the part of v that is due to the kernel.
func (w weightedTerms) computeResidual(alpha, kernelVariance, q, n float64) float64 {
	return w.weight()*kernelVariance - alpha*w.combine(q, n)
}

// differentiate returns the difference quotient from w to the terms at a distance step.
func (w weightedTerms) differentiate(other weightedTerms, step float64) weightedTerms {
	return weightedTerms{
		(other.signal - w.signal) / step, (other.sqrtWeight - w.sqrtWeight) / step,
		(other.slope - w.slope) / step, (other.variance - w.variance) / step,
	}
}

const (
	// A kernel is differentiated with this relative step, plus minDifferenceStep, in units of the distance
	// from its pole. The error affects only the rate of convergence, and the capacity to second order.
	differenceStep, minDifferenceStep = 1e-7, 1e-9

	minResponse = 1e-30 // A smaller response has no effect on a kernel.

	// After a relative step below this, the kernel's derivatives are reused. That slows the convergence to this rate.
	maxNearbyStep = 1e-4

	roundoffFactor = 4 * numeric.Epsilon
)

// A linearization holds both equations and their gradients at one point.
type linearization struct {
	averages
	residuals  [2]float64 // 0 where they are below their rounding error.
	gradients  [2]r3.Vec
	beyondPole bool

	// The kernel at the point's load, and the derivatives of its weighted terms.
	kernel             boundKernel
	byResponse, byLoad weightedTerms
}

// differentiateKernel sets the derivatives of the weighted terms w.
func (r *rule) differentiateKernel(l *linearization, w weightedTerms) error {
	l.byResponse, l.byLoad = weightedTerms{}, weightedTerms{}
	if r.Kernel == nil || w.sqrtWeight == 0 {
		return nil
	}
	response, alpha := l.response.value, l.kernel.alpha
	if response > minResponse {
		step := -response * (differenceStep*w.sqrtWeight + minDifferenceStep)
		l.byResponse = w.differentiate(weighTerms(l.kernel.evaluate(response+step), alpha), step)
	}
	step := differenceStep*alpha + minDifferenceStep*w.weight()
	if alpha > minKernelLoad+2*step { // A backward step stays below a load at which the kernel ends.
		step = -step
	}
	shifted, err := r.bindKernel(alpha + step)
	if err == nil {
		l.byLoad = w.differentiate(weighTerms(shifted.evaluate(response), shifted.alpha), shifted.alpha-alpha)
	}
	return err
}

// linearize evaluates the equations at x. The field θ in l is the guess for the new one.
// If nearby is set, l describes a point so close to x that the kernel's derivatives still hold.
func (r *rule) linearize(l *linearization, x r3.Vec, t float64, nearby bool) (err error) {
	alpha, u, v := x.X, x.Y, x.Z
	if !r.averageByFourier(&l.averages, u, v, t) {
		r.averageWithin(&l.averages, r.Classes, u, v, t, maxLinearStep)
	}
	if alpha != l.kernel.alpha || alpha == 0 {
		l.kernel, err = r.bindKernel(alpha)
		if err != nil {
			return err
		}
	}
	n, q, response := l.n.value, l.q, l.response.value
	w := weighTerms(l.kernel.evaluate(response), l.kernel.alpha)
	if !nearby || l.beyondPole || w.sqrtWeight == 0 {
		if err := r.differentiateKernel(l, w); err != nil {
			return err
		}
	}
	byResponse, byLoad := l.byResponse, l.byLoad
	signal, couplingVariance, perVariance := Signal(r.p, n), r.computeCouplingVariance(alpha), r.covariance.Slope(q)/2
	kernelVariance := v - couplingVariance*perVariance
	differentiateResidual := func(d weightedTerms) float64 {
		return 2*w.sqrtWeight*d.sqrtWeight*kernelVariance - alpha*d.combine(q, n)
	}
	byQ := -w.weight()*couplingVariance*r.covariance.Curvature(q)/2 - alpha*w.slope

	l.beyondPole = w.sqrtWeight == 0
	l.residuals = [2]float64{u - w.signal*signal, w.computeResidual(alpha, kernelVariance, q, n)}
	for i, e := range [...]struct {
		direct          r3.Vec
		byN, byResponse float64
		magnitude       float64 // Of the terms that cancel.
	}{
		{r3.Vec{X: -byLoad.signal * signal, Y: 1}, -w.signal * float64(r.p-1) * signal / n, -byResponse.signal * signal, u * r.maxEntry},
		{
			r3.Vec{X: differentiateResidual(byLoad) - w.weight()*r.NoisePerLoad*perVariance - w.combine(q, n), Z: w.weight()},
			2 * alpha * n * (w.slope - w.variance), differentiateResidual(byResponse) - t*byQ, w.weight() * v,
		},
	} {
		l.gradients[i] = r3.Add(e.direct, r3.Vec{Y: e.byN*l.n.byU + e.byResponse*l.response.byU, Z: e.byN*l.n.byV + e.byResponse*l.response.byV})
		roundoff := e.magnitude + math.Abs(e.direct.X*alpha) + math.Abs(e.byResponse*response)
		if i == 0 || response > minResponse { // In a saturated state q − n² is exactly 0.
			roundoff += math.Abs(e.byN * n)
		}
		if math.Abs(l.residuals[i]) <= roundoffFactor*roundoff {
			l.residuals[i] = 0
		}
	}
	return nil
}

// solve returns Newton's step onto the curve within the plane of the given normal, and the tangent
// whose product with that normal is 1. The tangent points away from α = 0 if forward is true.
func (l *linearization) solve(normal r3.Vec) (step, tangent r3.Vec, forward bool) {
	tangent = r3.Cross(l.gradients[0], l.gradients[1])
	determinant := r3.Dot(normal, tangent)
	step = r3.Add(r3.Scale(l.residuals[0], r3.Cross(l.gradients[1], normal)), r3.Scale(l.residuals[1], r3.Cross(normal, l.gradients[0])))
	if l.beyondPole {
		tangent.X = 0
	}
	return r3.Scale(-1/determinant, step), r3.Scale(1/determinant, tangent), determinant > 0
}

// extrapolateOverlaps returns the overlaps after a small step.
func (l *linearization) extrapolateOverlaps(step r3.Vec, t float64) Overlaps {
	return Overlaps{l.m.value + l.m.byU*step.Y + l.m.byV*step.Z, l.q - t*(l.response.byU*step.Y+l.response.byV*step.Z)}
}
