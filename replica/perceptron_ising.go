package replica

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/quadrature"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/quad"
)

// The states of an Ising perceptron are parametrised by ln q̂, which gives Q, α and s explicitly.
// Up to the capacity α increases with it and s decreases.
const (
	maxLogConjugate       = 60 // Exceeds ln q̂ at the capacity for the maximum margin.
	logConjugateTolerance = 1e-15
)

// isingState returns the state with the conjugate overlap q̂, and the load at which it is a solution.
func (p Perceptron) isingState(conjugate float64) (state VersionSpace, alpha float64, err error) {
	std := math.Sqrt(conjugate)
	weights, err := quad.Field{Std: std}.Solve()
	if err != nil {
		return VersionSpace{}, 0, err
	}
	q, oneMinusQ := weights.Tanh2, weights.Sech2
	field := p.field(q, oneMinusQ)
	alpha = conjugate * oneMinusQ / field.average(fineConstraintRule, func(x float64) float64 {
		r, _ := gaussianHazard(x)
		return r * r
	})
	entropy, curvature := field.averageConstraintTerms()
	return VersionSpace{
		Q: q, OneMinusQ: oneMinusQ,
		Entropy:  averageSpinEntropy(std) + alpha*entropy,
		Replicon: 1 - alpha*curvature*weights.Sech4/(oneMinusQ*oneMinusQ),
	}, alpha, nil
}

var spinEntropyRule = quadrature.GaussLegendre(16, 0, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1)

// averageSpinEntropy returns E[ln 2cosh h − h tanh h] for h = std·z. That equals E ln 2cosh h − q̂(1 − Q),
// whose terms cancel to twenty digits at the maximum margin.
func averageSpinEntropy(std float64) (sum float64) {
	const maxField = 22 // The entropy of a spin is below 1e-17 beyond it.
	limit := min(maxDeviations, maxField/std)
	for i, node := range spinEntropyRule.Nodes {
		z := limit * node
		decay := math.Exp(-2 * std * z)
		sum += spinEntropyRule.Weights[i] * math.Exp(-z*z/2) * (math.Log1p(decay) + 2*std*z*decay/(1+decay))
	}
	return sum * limit * math.Sqrt2 / math.SqrtPi
}

// estimateLogConjugate returns ln q̂ to first order in α.
func (p Perceptron) estimateLogConjugate(alpha float64) float64 {
	r, _ := gaussianHazard(p.Margin)
	return math.Log(alpha) + 2*math.Log(r)
}

// findIsingCapacity returns the load at which the entropy vanishes, and ln q̂ there.
func (p Perceptron) findIsingCapacity() (alpha, logConjugate float64, err error) {
	entropy := func(logConjugate float64) (float64, error) {
		state, _, err := p.isingState(math.Exp(logConjugate))
		return state.Entropy, err
	}
	// The search starts at a tenth of the annealed bound on the capacity, where the entropy is positive.
	start := p.estimateLogConjugate(-0.1 * math.Ln2 / quad.LogTail(p.Margin))
	startEntropy, err := entropy(start)
	if err != nil {
		return 0, 0, err
	}
	bracket, _, err := roots.ExpandBracket(entropy, start, startEntropy, func(yield func(float64) bool) {
		for x := start + 1; x < maxLogConjugate && yield(x); {
			x++
		}
	})
	if err != nil {
		return 0, 0, err
	}
	logConjugate, err = bracket.FindRoot(entropy, logConjugateTolerance)
	if err != nil {
		return 0, 0, fmt.Errorf("replica: capacity at Margin %v: %w", p.Margin, err)
	}
	_, alpha, err = p.isingState(math.Exp(logConjugate))
	return alpha, logConjugate, err
}

// solveIsing is [Perceptron.Solve] for valid input with Ising set.
func (p Perceptron) solveIsing() (VersionSpace, error) {
	capacity, high, err := p.findIsingCapacity()
	if err != nil {
		return VersionSpace{}, err
	}
	if p.Alpha > capacity {
		return VersionSpace{}, fmt.Errorf("replica: Alpha is %v, expected at most the capacity %v of Ising weights at Margin %v: %w",
			p.Alpha, capacity, p.Margin, assocmem.ErrNoSolution)
	}
	var residual float64
	logConjugate := p.estimateLogConjugate(p.Alpha)
	// The relative error of the first-order estimate is about q̂(1 + κ²).
	if logConjugate+math.Log1p(p.Margin*p.Margin) > -logitRange {
		excess := func(logConjugate float64) (float64, error) {
			_, alpha, err := p.isingState(math.Exp(logConjugate))
			return math.Log(alpha / p.Alpha), err
		}
		bracket, err := roots.NewBracket(excess, logConjugate-1, high)
		if err == nil {
			logConjugate, err = bracket.FindRoot(excess, logConjugateTolerance)
		}
		if err == nil {
			residual, err = excess(logConjugate)
		}
		if err != nil {
			return VersionSpace{}, fmt.Errorf("replica: overlap of %+v: %w", p, err)
		}
	}
	state, _, err := p.isingState(math.Exp(logConjugate))
	state.Entropy = max(state.Entropy, 0) // At the capacity its rounding error can have either sign.
	state.Residual, state.Symmetric = math.Abs(residual), state.Replicon > 0
	return state, err
}
