package lowstorage

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// Every transition of a mixture lies between these values of ln y, at which tanh is linear and
// saturated to rounding.
const logLinear, logSaturated = -30, 4

// A Mixture is the branch of states with equal overlaps m with n patterns, for H = −(N/2) Σ m_μᵖ:
//
//	m = E[z tanh yz]/n,    y = p mᵖ⁻¹/(2T),
//
// where z is a sum of n random signs. It is parametrised by ln y, which gives T explicitly.
type Mixture struct {
	p, n    float64
	weights []float64 // The probabilities of |z| = n, n − 2, … ≥ 0.
}

// A MixtureState has the fields of the type of that name in package dam.
type MixtureState struct {
	M, Pressure, FreeEnergy, Energy, Entropy, Residual float64
	Amplitude, Imbalance, Intrusion                    float64
	Stable                                             bool
}

// NewMixture returns the branch for p ≥ 2 and n ≥ 1.
func NewMixture(p, n int) Mixture {
	v := Mixture{p: float64(p), n: float64(n)}
	for k, weight := 0, math.Ldexp(2, -n); 2*k <= n; k++ {
		if 2*k == n {
			weight /= 2
		}
		v.weights = append(v.weights, weight)
		weight *= float64(n-k) / float64(k+1)
	}
	return v
}

// Solve returns the state with the maximum m at a temperature ≥ 0.
func (v Mixture) Solve(temperature float64) (MixtureState, error) {
	if temperature == 0 {
		state := v.state(math.Inf(1))
		state.FreeEnergy, state.Pressure = state.Energy, math.Inf(1)
		return state, nil
	}
	spinodal, err := v.findSpinodal()
	if err != nil {
		return MixtureState{}, err
	}
	if maxT := math.Exp(v.logT(spinodal)); temperature > maxT || v.p == 2 && temperature >= 1 {
		return MixtureState{}, fmt.Errorf("no mixture of %v patterns at T = %v; it exists below T = %.10g: %w", v.n, temperature, maxT, assocmem.ErrNoSolution)
	}
	logT := kernel.Ln(temperature)
	excess := func(logY float64) float64 { return v.logT(logY) - logT }
	maxLogY := math.Log(v.p) - logT // Since m ≤ 1, y is at most p/(2T).
	logY, err := roots.FindBracketed(excess, spinodal, maxLogY, max(0, excess(spinodal)), excess(maxLogY), numeric.Epsilon/2)
	if err != nil {
		return MixtureState{}, fmt.Errorf("mixture at T = %v: %w", temperature, err)
	}
	state := v.state(logY)
	state.FreeEnergy = state.Energy - temperature*state.Entropy
	state.Pressure, state.Residual = -state.FreeEnergy/temperature, math.Abs(excess(logY))
	return state, nil
}

// FindTransitions returns the temperatures below which the mixture exists, and below which it is stable.
func (v Mixture) FindTransitions() (spinodal, stability float64, err error) {
	logY, err := v.findSpinodal()
	if err != nil {
		return 0, 0, err
	}
	spinodal = math.Exp(v.logT(logY))
	switch {
	case v.n == 1:
		return spinodal, spinodal, nil
	case int(v.n)%2 == 0:
		return spinodal, 0, nil
	}
	// Imbalance exceeds 1 at the spinodal, but for p = 2 only by O(y²), which must exceed rounding error.
	const minLogY = -5
	logY, err = roots.Find(func(logY float64) float64 { return v.state(logY).Imbalance - 1 }, max(logY, minLogY), logSaturated)
	if err != nil {
		return 0, 0, fmt.Errorf("stability of a mixture of %v patterns: %w", v.n, err)
	}
	return spinodal, math.Exp(v.logT(logY)), nil
}

// overlap returns m.
func (v Mixture) overlap(logY float64) (m float64) {
	y := math.Exp(min(logY, logSaturated))
	for k, weight := range v.weights {
		z := v.n - 2*float64(k)
		m += weight * z * math.Tanh(y*z)
	}
	return m / v.n
}

// logT returns ln T.
func (v Mixture) logT(logY float64) float64 {
	if v.p == 2 && logY == logLinear {
		return 0
	}
	return math.Log(v.p/2) + (v.p-1)*math.Log(v.overlap(logY)) - logY
}

// findSpinodal returns the ln y at which T is maximal.
func (v Mixture) findSpinodal() (float64, error) {
	if v.p == 2 {
		return logLinear, nil
	}
	logY, err := roots.Find(func(logY float64) float64 { return v.state(logY).Amplitude - 1 }, logLinear, logSaturated)
	if err != nil {
		return 0, fmt.Errorf("spinodal of a mixture of %v patterns: %w", v.n, err)
	}
	return logY, nil
}

// state returns the fields that depend only on y.
func (v Mixture) state(logY float64) MixtureState {
	m, y := v.overlap(logY), math.Exp(logY)
	state := MixtureState{M: m, Energy: -v.n * math.Pow(m, v.p) / 2}
	for k, weight := range v.weights {
		z := v.n - 2*float64(k)
		gain := weight * (v.p - 1) * y / m
		if z == 0 {
			state.Entropy += weight * math.Ln2
		} else if decay := math.Exp(-2 * y * z); decay > 0 {
			state.Entropy += weight * (math.Log1p(decay) + 2*y*z*decay/(1+decay))
			gain *= 4 * decay / ((1 + decay) * (1 + decay))
			state.Amplitude += gain * z * z / v.n
		} else {
			continue
		}
		if k > 0 {
			state.Imbalance += gain * (v.n*v.n - z*z) / (v.n * (v.n - 1))
		}
		if v.p == 2 {
			state.Intrusion += gain
		}
	}
	state.Stable = max(state.Amplitude, state.Imbalance) < 1
	return state
}
