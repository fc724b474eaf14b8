package glass

import (
	"math"

	"github.com/assocmem/assocmem/quad"
)

// A State is a stationary point of the pressure. Energies are per spin.
type State struct {
	T          float64
	S          float64 // Standard deviation of the local fields over T.
	Q          float64 // Overlap within a pure state.
	Response   float64 // (1 − q)/T, which for a glass stays finite at T = 0.
	Pressure   float64 // (1/N) E ln Z.
	FreeEnergy float64 // −T·Pressure.
	Energy     float64
	Entropy    float64
	Replicon   float64 // Negative where the ansatz is locally unstable.
	Residual   float64 // Of the equation for q.
}

const (
	// meanAbs is E|z|, and the limit of s·E sech²(sz) as s → ∞.
	meanAbs = math.Sqrt2 / math.SqrtPi

	// zeroTemperatureStd is an s above which 1/s is below rounding, even when multiplied by p.
	zeroTemperatureStd = 1e20
)

// Ergodic returns the state with q = 0, which is a solution unless g [Covariance.HasField].
func (g Covariance) Ergodic(t float64) State {
	annealedTerm := g.Value(1) / (4 * t)
	state := State{
		T: t, Response: 1 / t, Replicon: 1,
		Pressure: math.Ln2 + annealedTerm/t, FreeEnergy: -t*math.Ln2 - annealedTerm,
		Energy: -2 * annealedTerm, Entropy: math.Ln2 - annealedTerm/t,
	}
	if critical := g.instabilityTemperature(); critical > 0 {
		state.Replicon -= (critical / t) * (critical / t)
	}
	return state
}

// At returns the replica-symmetric state whose fields have the standard deviation s > 0, which fixes its temperature.
func (g Covariance) At(s float64) State {
	if s > zeroTemperatureStd {
		return g.groundState(g.fieldStd(1) / s)
	}
	m := averageField(0, s)
	return g.symmetricState(math.Exp(g.logT(math.Log(s), m.Tanh2)), s, m)
}

// symmetricState describes the root s at temperature t > 0, given m = averageField(0, s).
func (g Covariance) symmetricState(t, s float64, m quad.Moments) State {
	q, response := m.Tanh2, m.Sech2/t
	first, second := g.Chords(q)
	local := m.Log2Cosh - s*s*m.Sech2/2
	return State{
		T: t, S: s, Q: q, Response: response,
		Pressure:   local + response*first/4/t,
		FreeEnergy: -t*local - response*first/4,
		Energy:     -response * first / 2,
		Entropy:    spinEntropy(s, m) - response*second*response/4,
		Replicon:   1 - g.Exponent(q)*m.Sech4/overlapPerVariance(s, q),
	}
}

// groundState is the limit of the replica-symmetric glass as T → 0.
func (g Covariance) groundState(t float64) State {
	std := g.fieldStd(1)
	s, response := std/t, meanAbs/std
	return State{
		T: t, S: s, Q: 1, Response: response,
		Pressure: meanAbs * s, FreeEnergy: -meanAbs * std, Energy: -meanAbs * std,
		Entropy:  -meanAbs * meanAbs * g.Exponent(1) / 4,
		Replicon: 1 - g.Exponent(1)*s*meanAbs*2/3,
	}
}

// spinEntropy returns E[ln 2cosh X − X tanh X] for X = sz, given m = averageField(0, s).
func spinEntropy(s float64, m quad.Moments) float64 {
	const minSeriesStd = 100 // Three terms then reach rounding.
	if s < minSeriesStd {
		return m.Log2Cosh - s*s*m.Sech2
	}
	// The two terms grow like s and cancel, so expand the Gaussian instead.
	x := math.Pi * math.Pi / (s * s)
	return meanAbs / 2 * x * s * (1.0/6 - x*(7.0/720-x*31.0/26880))
}

// logT returns ln T for the overlap q at s = eˣ, even if q or T² underflows.
func (g Covariance) logT(x, q float64) float64 {
	_, slope, _ := g.evaluateReduced(q)
	if x > 0 {
		return (math.Log(slope/2)+float64(g.minPower-1)*math.Log(q))/2 - x
	}
	return (math.Log(slope/2)+float64(g.minPower-1)*math.Log(overlapPerVariance(math.Exp(x), q)))/2 + float64(g.minPower-2)*x
}

// overlapPerVariance returns q/s², which tends to 1 as s → 0.
func overlapPerVariance(s, q float64) float64 {
	const negligibleStd = 1e-9 // The correction is −2s².
	if s < negligibleStd {
		return 1
	}
	return q / (s * s)
}

// averageField averages over the field h + sz.
func averageField(h, s float64) quad.Moments {
	m, _ := quad.Field{Mean: h, Std: s}.Solve() // It fails only on input that is not finite.
	return m
}
