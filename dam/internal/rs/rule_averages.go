package rs

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric"
)

// A quantity is an average with its derivatives by the signal u, the variance v and the field θ.
type quantity struct{ value, byU, byV, byTheta float64 }

func (x *quantity) add(weight, entry, value, byMean, byV float64) {
	x.value += weight * value
	x.byU += weight * entry * byMean
	x.byV += weight * byV
	x.byTheta += weight * byMean
}

// averages holds means over the classes of the field uη + θ + z√v.
type averages struct {
	n, m, activity, response        quantity
	q, quartic, entropy, transverse float64

	theta quantity // The field θ, at the signal and variance that follow.
	u, v  float64
}

const (
	// minVariance keeps the response of a class with no field finite at T = 0. It is far below rounding otherwise.
	minVariance = 1e-100

	activityTol = 4 * numeric.Epsilon

	// The field θ lies within this many times σ + T of the range of the signals.
	saturationDistance = 40
)

func (a *averages) sum(classes []Class, u, sigma, theta, t float64) {
	*a = averages{theta: quantity{value: theta}}
	for _, c := range classes {
		mean := u*c.Entry + theta
		e := AverageField(math.Abs(mean), sigma, t)
		if mean < 0 {
			e.M, e.MByV = -e.M, -e.MByV
		}
		a.n.add(c.Weight*c.Entry, c.Entry, e.M, e.Response, e.MByV)
		a.m.add(c.Weight*c.Readout, c.Entry, e.M, e.Response, e.MByV)
		a.activity.add(c.Weight, c.Entry, e.M, e.Response, e.MByV)
		a.response.add(c.Weight, c.Entry, e.Response, 2*e.MByV, e.ResponseByV)
		a.q += c.Weight * e.Q
		a.quartic += c.Weight * e.Quartic
		a.entropy += c.Weight * e.Entropy
		a.transverse += c.Weight * c.Transverse * e.Response
	}
}

// average sets a to the averages at the field θ that satisfies the constraint on the activity, starting
// from an extrapolation of a.theta. The derivatives by u and v include the change of θ.
//
// The search is Newton's method inside a bracket, which shrinks in every iteration. It ends on the
// residual: where θ balances two tails below rounding, it is undetermined but affects nothing.
func (r *rule) average(a *averages, classes []Class, u, v, t float64) {
	r.averageWithin(a, classes, u, v, t, 0)
}

// maxLinearStep is the step in θ, relative to σ + T, whose second-order effect is below rounding.
const maxLinearStep = 2e-8

// averageWithin is [rule.average], but takes a last step in θ of up to stepTol·(σ + T) to first order.
// That step updates only θ, n, m, q and the response.
func (r *rule) averageWithin(a *averages, classes []Class, u, v, t, stepTol float64) {
	sigma := math.Sqrt(max(v, minVariance))
	if r.Stiffness == 0 {
		a.sum(classes, u, sigma, 0, t)
		return
	}
	high := min(2*r.Stiffness, u*r.maxEntry+saturationDistance*(sigma+t))
	low, previousResidual := -high, math.Inf(1)
	theta := a.theta.value
	if math.Abs(v-a.v) < a.v {
		theta += a.theta.byU*(u-a.u) + a.theta.byV*(v-a.v)
	}
	theta = min(max(theta, low/2), high/2)
	for {
		a.sum(classes, u, sigma, theta, t)
		residual, slope := a.activity.value-r.Mean+theta/r.Stiffness, a.activity.byTheta+1/r.Stiffness
		if residual > 0 {
			high = theta
		} else {
			low = theta
		}
		next := theta - residual/slope
		if !(math.Abs(residual) > activityTol) || next == theta {
			break
		}
		if step := next - theta; math.Abs(step) < stepTol*(sigma+t) {
			a.theta.value, a.q = next, a.q-t*a.response.byTheta*step
			for _, x := range [...]*quantity{&a.n, &a.m, &a.response} {
				x.value += x.byTheta * step
			}
			break
		}
		if !(next > low && next < high && math.Abs(residual) < previousResidual/2) {
			next = (low + high) / 2
		}
		if next <= low || next >= high {
			break
		}
		theta, previousResidual = next, math.Abs(residual)
	}
	slope := a.activity.byTheta + 1/r.Stiffness
	a.u, a.v = u, v
	a.theta.byU, a.theta.byV = divideOrZero(-a.activity.byU, slope), divideOrZero(-a.activity.byV, slope)
	for _, x := range [...]*quantity{&a.n, &a.m, &a.response} {
		x.byU += x.byTheta * a.theta.byU
		x.byV += x.byTheta * a.theta.byV
	}
}
