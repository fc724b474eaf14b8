package branch

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
)

const (
	// maxTrustRadius is about the range of a Taylor expansion of the map.
	maxTrustRadius = 0.3
	// Below minTrace the state is at rest, and no mode is computed.
	minTrace = 1e-3
	// Below softMargin the fourth moment would overestimate the cubic coefficient of a valley by far.
	softMargin = 1e-2

	// A mode that is not driven is passed over once its margin is below neutralMargin, and already
	// below multipleZeroMargin if that vanishes faster than linearly.
	neutralMargin, multipleZeroMargin = 1e-11, 1e-7
	// maxNeutralDrive is the component of ∂T/∂log β that rounding can give a mode.
	maxNeutralDrive = 1e-11
	// drivenResidual ends a Lanczos iteration before it amplifies that component.
	drivenResidual  = 1e-8
	maxLanczosSteps = 200
)

// A node is a sample with the local model of its branch. Along the mode, at a distance u,
// the residual is −(1 − gain)u ± quadratic·u² ± cubic·u³.
type node struct {
	Sample
	trace, roundoff float64

	mode             []float64 // the unit eigenvector of the gain
	quadratic, cubic float64
	marginResponse   float64   // to a force across the mode; computed only below softMargin
	tangent          []float64 // dx/dt
	modeSpeed        float64   // its component along the mode, in bandwidths
	rate             float64   // d log gain/dt
	directRate       float64   // the part of rate that is not due to modeSpeed

	// On a regular polygon the gain around the ring tends to 1 and never gets there. Symmetry keeps
	// the state from moving that way, so a protected node describes the modes that are driven.
	protected           bool
	allowsProtection    bool    // whether the next node may be protected from multipleZeroMargin on
	precedesInstability bool    // whether a step from here has found the neutral mode unstable
	neutralRate         float64 // the rate of the neutral mode before it was passed over
}

// drive is the force along the mode that a unit change of t exerts.
func (n *node) drive() float64 { return math.Abs(n.modeSpeed) * n.margin }

// resolution is the smaller of the ratios of the trust radius and of the margin to their rounding errors.
func (n *node) resolution() float64 {
	return n.margin / n.roundoff * min(n.trustRadius, 1/n.marginResponse)
}

// analyze makes n the node of the evaluated state, and reports whether it is stable.
// Previous is the node before it, or nil.
func (t *Tracker) analyze(n *node, logBeta float64, previous *node) bool {
	*n = node{Sample: Sample{Point: t.Point(), LogBeta: logBeta}, trace: t.Trace, roundoff: t.Roundoff(), mode: n.mode, tangent: n.tangent}
	n.Top, n.topWeight = t.Top()
	if t.Trace < minTrace {
		n.margin, n.trustRadius = -math.Log(max(t.Trace, math.SmallestNonzeroFloat64)), maxTrustRadius/3
		clear(n.mode)
		clear(n.tangent)
		return true
	}
	t.BetaDerivative(t.forcing, 0)
	gain := t.findMode(n.mode, previous)
	if previous != nil {
		gain = t.skipNeutralMode(n, previous, gain)
	}
	if !(gain < 1) {
		return false
	}
	n.margin = -math.Log(gain)
	return t.computeLocalModel(n, gain)
}

// findMode computes the largest gain and its eigenvector. Far from instability a rough value from a
// warm start serves, if the rest of the trace leaves no room for a gain near 1.
func (t *Tracker) findMode(mode []float64, previous *node) float64 {
	const maxRoughGain, roughResidual, roughTolerance = 0.7, 0.02, 2e-3
	start := t.forcing
	if previous != nil && previous.trace >= minTrace {
		start = previous.mode
	}
	if t.Trace < 2*maxRoughGain && kernel.MaxAbs(start) > 0 {
		copy(mode, start)
		gain, _ := t.refineMode(mode, roughResidual*min(t.Trace, 1), roughTolerance*t.Trace)
		if gain < maxRoughGain && gain > 0 && t.Trace-gain < max(gain, maxRoughGain/2) {
			return gain
		}
	}
	gain, _ := t.BracketGain(mode)
	return gain
}

// skipNeutralMode returns the largest gain of a driven mode, and makes that the mode of n,
// if the largest gain of all is neutral. Otherwise it returns gain.
func (t *Tracker) skipNeutralMode(n, previous *node, gain float64) float64 {
	// The rounding error of a neutral gain grows with the speed, as the ring shrinks.
	const minDrivenGain, minSeparation, speedNoiseFactor = 0.01, 10, 0.1
	limit := neutralMargin
	if previous.protected || previous.allowsProtection {
		limit = multipleZeroMargin
	}
	previous.precedesInstability = gain-1 > neutralMargin*(1+speedNoiseFactor*math.Abs(previous.modeSpeed))
	isDriven := math.Sqrt(t.Beta)*math.Abs(kernel.Dot(n.mode, t.forcing)) > maxNeutralDrive
	if 1-gain > limit && !(previous.protected && 1-gain < previous.margin/minSeparation) || previous.precedesInstability || isDriven && !previous.protected || t.Length(t.forcing) <= maxNeutralDrive {
		return gain
	}
	copy(t.mode, t.forcing)
	driven, _ := t.refineMode(t.mode, drivenResidual, 0)
	if !previous.protected && (driven < minDrivenGain || 1-driven < minSeparation*math.Abs(1-gain)) {
		return gain
	}
	n.protected, n.neutralRate = true, previous.rate
	if previous.protected {
		n.neutralRate = previous.neutralRate
	}
	copy(n.mode, t.mode)
	return driven
}

// refineMode replaces v by the Ritz vector of the largest gain in its Krylov space, once the
// residual of that pair is below tolerance. It returns the gain and the residual.
func (t *Tracker) refineMode(v []float64, tolerance, jacobianTolerance float64) (gain, residual float64) {
	vector := func(i int) []float64 {
		if i == len(t.basis) {
			t.basis = append(t.basis, t.Set.NewVector())
		}
		return t.basis[i]
	}
	kernel.Affine(vector(0), 1/kernel.MaxAbs(v), v, 0)
	t.lanczos.Start(vector(0))
	residual = math.Inf(1)
	for step := 1; step <= maxLanczosSteps && residual > tolerance; step++ {
		t.Multiply(vector(step), t.lanczos.Next(), jacobianTolerance)
		t.lanczos.Extend(vector(step))
		gain = t.lanczos.MaxRitzValue(2*t.Trace + 1)
		residual = t.lanczos.RitzResidual(gain)
	}
	t.lanczos.RitzVector(v)
	return gain, residual
}

// findGenericMode sets t.mode to an eigenvector of the largest gain, whose sign does not depend on
// rounding. If that gain is multiple, it avoids the one that BracketGain would return: a state
// displaced that way would hide the others from its fixed random start.
func (t *Tracker) findGenericMode() {
	const seed = 1
	clear(t.mode)
	krylov.FillRandom(t.mode[:t.Set.Dimension], seed)
	copy(t.correction, t.mode)
	t.refineMode(t.mode, drivenResidual, 0)
	kernel.Affine(t.mode, math.Copysign(1, kernel.Dot(t.mode, t.correction)), t.mode, 0)
}

// computeLocalModel computes the tangent and the coefficients, given the mode and the forcing.
// It reports whether the Jacobian is stable in all directions that it meets.
func (t *Tracker) computeLocalModel(n *node, gain float64) bool {
	const tangentAccuracy, noiseFloor = 0.02, 8
	accuracy := tangentAccuracy * (1 - gain)
	if n.margin < preciseMargin {
		accuracy = 0
	}
	if n.protected {
		accuracy = max(accuracy, drivenResidual) // Rounding along the neutral mode must stay unresolved.
	}
	copy(n.tangent, t.forcing)
	if t.Length(t.forcing) > 0 && t.SolveLinear(n.tangent, 1, max(accuracy*t.Length(t.forcing), noiseFloor*n.roundoff), accuracy) <= 0 {
		return false
	}
	moments := t.Moments(t.gradient, n.mode, accuracy/10)
	n.modeSpeed = math.Sqrt(t.Beta) * kernel.Dot(n.mode, n.tangent)
	n.rate = (moments.SecondRate + t.Beta*kernel.Dot(t.gradient, n.tangent)) / gain
	n.directRate = n.rate - moments.Third*n.modeSpeed/gain
	n.quadratic, n.cubic = math.Abs(moments.Third)/2, moments.Fourth/3
	if n.margin < softMargin {
		// The Lyapunov–Schmidt reduction adds the response of the other modes to the fourth cumulant.
		const responseAccuracy = 1e-7
		t.solveTransverse(t.response, t.gradient, n.mode, responseAccuracy*t.Length(t.gradient)+n.roundoff, 0)
		n.marginResponse = t.Length(t.response)
		n.cubic = math.Abs((moments.Fourth-3*gain*gain)/6 + t.Beta*kernel.Dot(t.gradient, t.response)/2)
	}
	n.trustRadius = min((1-gain)/(n.quadratic+math.Sqrt(2*(1-gain)*n.cubic)), maxTrustRadius)
	return true
}

// solveTransverse solves (1 − βC) dst = b in the complement of the mode. It reports whether that
// part of the matrix appears to be positive definite.
func (t *Tracker) solveTransverse(dst, b, mode []float64, tolerance, jacobianTolerance float64) bool {
	kernel.Axpby(dst, 1, b, -kernel.Dot(mode, b), mode)
	if t.Length(dst) <= tolerance {
		return true
	}
	curvature := t.SolveLinear(dst, 1, tolerance, jacobianTolerance)
	kernel.Axpby(dst, 1, dst, -kernel.Dot(mode, dst), mode)
	return curvature > 0
}
