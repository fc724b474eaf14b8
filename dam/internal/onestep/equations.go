package onestep

import "math"

// equations are the saddle-point equations with one step of breaking, at one temperature.
// The symmetric state solves them as printed, for any θ; here that root is divided out.
type equations struct {
	p         float64
	fixedTilt float64 // D = θ/T, or 0 to optimise it.
	field     nestedField
}

// A trialPoint is a load and a field, with the averages and overlaps that follow from them.
type trialPoint struct {
	alpha, h, s, sigma, d float64
	averages
	logQ0  float64
	d0, d1 float64 // For p = 2, the denominators D₀ and D₁ of the noise.
}

// evaluate takes the averages for the signal h, the load alpha and x = ln(s, σ, D), without D if it is fixed.
func (e *equations) evaluate(alpha, h float64, x []float64) trialPoint {
	z := trialPoint{alpha: alpha, h: h, s: math.Exp(x[0]), sigma: math.Exp(x[1]), d: e.fixedTilt}
	if e.fixedTilt == 0 {
		z.d = math.Exp(x[2])
	}
	z.averages = e.field.average(h, z.s, z.sigma, z.d)
	z.logQ0 = math.Log1p(-z.overlapGap - e.field.t*z.response)
	// Taking D₀ from s, and not from the response, keeps trial points away from the pole at D₀ = 0.
	z.d0 = math.Sqrt(alpha*math.Exp(z.logQ0)) / z.s
	z.d1 = z.d0 + z.d*z.overlapGap
	return z
}

// setNoiseResiduals sets dst to the relative residuals in s, σ and, unless it is fixed, D.
//
// The variance λ(q) of the field runs from s² at q₀ to s² + σ² at q₁. D is optimal when that curve
// encloses the same area with its chord as the overlap does as a function of the variance.
func (e *equations) setNoiseResiduals(dst []float64, z trialPoint) {
	var increase, area float64
	if e.p == 2 {
		dst[0] = 1 - z.response - z.d1
		x := z.d * z.overlapGap / z.d0
		increase = z.alpha * z.overlapGap / (z.d0 * z.d1)
		area = (1+x)*(x-math.Log1p(x))/(x*x) - 0.5
		if x < 0.25 {
			_, area = sumChordSeries(func(float64) float64 { return -x })
		}
	} else {
		logBase := math.Log(z.alpha*e.p/2) + (e.p-1)*z.logQ0
		dst[0] = logBase/2 - math.Log(z.s)
		x := z.overlapGap / math.Exp(z.logQ0)
		increase, area = sumChordSeries(func(k float64) float64 { return x * (e.p - 1 - k) / (k + 1) })
		increase *= math.Exp(logBase) * (e.p - 1) * x
	}
	dst[1] = math.Log(increase / (z.sigma * z.sigma))
	if e.fixedTilt == 0 {
		dst[2] = z.chordAreaTerm/z.overlapGap + area/2
	}
}

// sumChordSeries takes the series λ(v) = v + b₂v² + … by the ratios of bₖ₊₁ to bₖ. It returns λ(1), and
// the area between λ and its chord on [0, 1] over λ(1), without cancellation if b₂ is small.
func sumChordSeries(ratio func(k float64) float64) (increase, area float64) {
	increase = 1
	for k, term := 2.0, ratio(1); math.Abs(term) > 1e-17*math.Abs(area) && !math.IsInf(term, 0); k++ {
		increase += term
		area += term * (1/(k+1) - 0.5)
		term *= ratio(k)
	}
	return increase, area / increase
}

// evaluateRetrieval returns the point at x = ln(α, s, σ, D) and w = ln(√(s² + σ²)/h). That ratio of noise to
// signal increases along the whole retrieval branch, through the fold of α at the capacity.
func (e *equations) evaluateRetrieval(x []float64, w float64) trialPoint {
	return e.evaluate(math.Exp(x[0]), math.Hypot(math.Exp(x[1]-w), math.Exp(x[2]-w)), x[1:])
}

// setRetrievalResiduals sets dst to the residuals of a retrieval state.
func (e *equations) setRetrievalResiduals(dst, x []float64, w float64) {
	z := e.evaluateRetrieval(x, w)
	dst[0] = e.signalResidual(z)
	e.setNoiseResiduals(dst[1:], z)
}

func (e *equations) signalResidual(z trialPoint) float64 {
	return math.Log(e.p/(2*z.h)) + (e.p-1)*math.Log1p(-z.oneMinusM)
}

// describe returns the thermodynamics of a solution.
func (e *equations) describe(z trialPoint) State {
	t, p := e.field.t, e.p
	m, q0, oneMinusQ1 := 1-z.oneMinusM, math.Exp(z.logQ0), t*z.response
	logQ1 := math.Log1p(-oneMinusQ1)

	// phi is T·Φ, the noise term of −FreeEnergy, and varianceSlope is λ′(q₁).
	var phi, noiseEnergy, varianceSlope float64
	if p == 2 {
		phi = z.alpha / 2 * (math.Log1p(z.d*z.overlapGap/z.d0)/z.d - t*math.Log(z.d1) + q0/z.d0 - 1)
		noiseEnergy = -z.alpha / 2 * (z.overlapGap/(z.d0*z.d1) + oneMinusQ1/z.d1 + q0/(z.d0*z.d0) - 1)
		varianceSlope = z.alpha / (z.d1 * z.d1)
	} else {
		chord := p // (1 − q₁ᵖ)/(1 − q₁).
		if oneMinusQ1 > 1e-100 {
			chord = -math.Expm1(p*logQ1) / oneMinusQ1
		}
		phi = z.alpha / 4 * (z.response*chord + z.d*math.Exp(p*z.logQ0)*math.Expm1(p*math.Log1p(z.overlapGap/q0)))
		noiseEnergy = -2 * phi
		varianceSlope = z.alpha * p * (p - 1) / 2 * math.Exp((p-2)*logQ1)
	}
	signal, s2, sigma2 := z.h*m/p, z.s*z.s, z.sigma*z.sigma // The signal is mᵖ/2.
	free := (p-1)*signal + ((s2+sigma2)*z.response+z.d*(s2*z.overlapGap+sigma2*(1-oneMinusQ1)))/2 - z.excess - phi

	residuals := make([]float64, 3)
	e.setNoiseResiduals(residuals, z)
	residual := max(math.Abs(residuals[0]), math.Abs(residuals[1]), math.Abs(residuals[2]))
	if z.h > 0 {
		residual = max(residual, math.Abs(e.signalResidual(z)))
	}
	replicon := math.Inf(-1) // At T = 0, even if the quartic moment has underflowed.
	if t > 0 {
		replicon = 1 - varianceSlope*z.quartic/t
	}
	return State{
		M: m, Q0: q0, Q1: 1 - oneMinusQ1, Response: z.response, Theta: z.d * t, Tilt: z.d, Broken: true,
		Pressure: -free / t, FreeEnergy: free, Energy: noiseEnergy - signal,
		Replicon: replicon, Residual: residual,
	}
}
