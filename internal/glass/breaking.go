package glass

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/quad"
)

// nestedTolerance is the relative error of the roots of nested averages, which have about that much noise.
const nestedTolerance = 1e-14

// A marginalState has one step of replica symmetry breaking with the Parisi parameter θ = 1.
// Its pressure is the replica-symmetric one, and its complexity counts the pure states.
type marginalState struct {
	t, q, complexity, replicon float64
}

// marginalAt returns the marginal state with q₀ = 0 and the standard deviation s.
// The weight cosh(sz) only shifts the mean of the field to s².
func (g Covariance) marginalAt(s float64) marginalState {
	m := averageField(s*s, s)
	q := m.Tanh2
	return marginalState{
		t: g.fieldStd(q) / s, q: q,
		complexity: math.Ln2 - m.Log2Cosh + s*s*(1+g.legendreRatio(q))/2,
		replicon:   1 - g.Exponent(q)*m.Sech4/overlapPerVariance(s, q),
	}
}

// maxKauzmannStd bounds s at the Kauzmann point: beyond it even q = 0 has a negative entropy.
func (g Covariance) maxKauzmannStd() float64 {
	return 1.05 * math.Sqrt(2*math.Ln2*(g.Slope(1)/g.Value(1)))
}

// findKauzmannStd returns the s at which the complexity vanishes, and false unless that
// happens while q = 0 is a stable solution.
func (g Covariance) findKauzmannStd() (float64, bool, error) {
	return g.findFirstOnCooling(func(m marginalState) float64 { return m.complexity })
}

// findDynamicStd is [Covariance.findKauzmannStd] for the appearance of marginal states.
func (g Covariance) findDynamicStd() (float64, bool, error) {
	return g.findFirstOnCooling(func(m marginalState) float64 { return -m.replicon })
}

func (g Covariance) findFirstOnCooling(f func(marginalState) float64) (float64, bool, error) {
	if g.HasField() || g.Exponent(1) == 1 {
		return 0, false, nil
	}
	s, found, err := findLastRoot(roots.NoError(func(s float64) float64 { return f(g.marginalAt(s)) }), g.maxKauzmannStd(), 0)
	return s, found && g.marginalAt(s).t > g.instabilityTemperature(), err
}

// Kauzmann returns the temperature down to which the selected replica-symmetric state is the
// equilibrium. For g = qᵖ that is where the complexity vanishes. With repeated indices and a small
// p the replicon vanishes first, and the transition is continuous.
//
// It costs about a dozen averages, but several thousand if g has a field.
func (g Covariance) Kauzmann() (float64, error) {
	if g.HasField() {
		return g.findTransitionInField()
	}
	s, found, err := g.findKauzmannStd()
	if found {
		return g.marginalAt(s).t, nil
	}
	return g.instabilityTemperature(), err
}

// Dynamic returns the temperature below which the state q = 0 splits into many pure states.
// It is for a g that has no field.
func (g Covariance) Dynamic() (float64, error) {
	s, found, err := g.findDynamicStd()
	if found {
		return g.marginalAt(s).t, nil
	}
	return g.instabilityTemperature(), err
}

// findTransitionInField returns the higher of the de Almeida–Thouless and Kauzmann temperatures.
func (g Covariance) findTransitionInField() (float64, error) {
	replicon := func(s float64) float64 { return g.At(s).Replicon }
	stableStd := 0.1 / g.Exponent(1)
	for replicon(2*stableStd) > 0 {
		stableStd *= 2
	}
	unstable, err := findRootOrEnd(roots.NoError(replicon), stableStd, 2*stableStd, 0)
	if err != nil {
		return 0, err
	}

	// Beyond the instability there is no state to split, and any negative complexity is valid.
	split := func(s float64) (t, complexity float64, err error) {
		logRatio := func(x float64) float64 {
			outer := g.At(math.Exp(x))
			return math.Log(g.fieldStd(innerOverlap(outer.S, s)) / (math.Hypot(outer.S, s) * outer.T))
		}
		if logRatio(math.Log(unstable)) < 0 {
			return 0, -1, nil
		}
		logStd, err := findRootOrEnd(roots.NoError(logRatio), math.Log(s*g.fieldStd(0)/g.fieldStd(1)), math.Log(unstable), nestedTolerance)
		outer := g.At(math.Exp(logStd))
		return outer.T, g.complexityInField(outer, s), err
	}
	s, found, err := findLastRoot(func(s float64) (float64, error) {
		_, complexity, err := split(s)
		return complexity, err
	}, g.maxKauzmannStd(), nestedTolerance)
	var kauzmann float64
	if found {
		kauzmann, _, err = split(s)
	}
	return max(g.At(unstable).T, kauzmann), err
}

// complexityInField returns the complexity of the marginal state that adds fields of standard deviation s to outer.
func (g Covariance) complexityInField(outer State, s float64) float64 {
	q, total := innerOverlap(outer.S, s), outer.S*outer.S+s*s
	logCosh := averageNested(outer.S, s, func(m quad.Moments) float64 { return m.Log2Cosh })
	return averageField(0, outer.S).Log2Cosh - logCosh + (s*s+total*g.legendreRatio(q)-outer.S*outer.S*g.legendreRatio(outer.Q))/2
}

func innerOverlap(outer, s float64) float64 {
	return averageNested(outer, s, func(m quad.Moments) float64 { return m.Tanh2 })
}

// averageNested averages an even function of X = h + sz with the weight cosh X, and then over h of standard deviation outer.
func averageNested(outer, s float64, selectMoment func(quad.Moments) float64) float64 {
	// The trapezoid rule converges geometrically; its step is limited by the poles of tanh.
	const limit = 8.4 // The normal density is below rounding beyond it.
	step := min(0.7, 0.25/outer)
	var sum float64
	for k := -math.Ceil(limit / step); k*step <= limit; k++ {
		z := k * step
		sum += math.Exp(-z*z/2) * (1 + math.Tanh(outer*z)) * selectMoment(averageField(outer*z+s*s, s))
	}
	return sum * step * meanAbs / 2
}
