package quad

import "math"

const (
	// The trapezoidal rule with step h errs by exp(a²/2 − 2πa/h) for a pole at a distance a from the real axis.
	ruleExponent = 36  // Minus the logarithm of that error.
	maxRuleStep  = 0.5 // Every second node still integrates the density itself to 1e-8.
	maxRuleStd   = 1e4 // Bounds the table to 11 MB.

	minRuleRange       = 7     // In units of Std. Beyond it, the sum ends at the first negligible term.
	negligibleTerm     = 1e-14 // Relative to E|f|.
	maxHalfRuleDeficit = 1e-4  // Relative to E|f|. Halving the step squares the error for a smooth f.
)

// A Rule is a fixed quadrature rule for Gaussian averages of smooth functions. It needs about a hundred
// evaluations where [Average] needs 15,000, and so can be nested, as in the equations of broken replica
// symmetry. It is safe for concurrent use. The zero value is not usable: call [NewRule].
type Rule struct {
	step    float64
	weights []float64 // At z = 0, ±step, ±2·step, ….
}

// NewRule returns the trapezoidal rule for standard deviations up to maxStd. It is made for functions as
// smooth as tanh x: analytic where |Im x| < π/2, like the powers of cosh x and its logarithm. For a function
// that varies on a length w, such as tanh(x/w), pass maxStd/w. An average then takes about 50·max(maxStd, 0.6)
// evaluations, and NewRule itself the time of two or three averages.
//
// If maxStd is negative or not finite, the error wraps [assocmem.ErrInput]; above 1e4, [assocmem.ErrTooLarge].
func NewRule(maxStd float64) (Rule, error) {
	if err := input.AtLeast("maxStd", maxStd, 0); err != nil {
		return Rule{}, err
	}
	if maxStd > maxRuleStd {
		return Rule{}, input.TooLargef("maxStd is %v, expected at most %v; use Field or Average", maxStd, maxRuleStd)
	}
	pole := min(math.Pi/2/math.Abs(maxStd), math.Sqrt(2*ruleExponent))
	r := Rule{step: min(2*math.Pi*pole/(ruleExponent+pole*pole/2), maxRuleStep)}
	r.weights = make([]float64, int(maxZ/r.step)+1)
	for k := range r.weights {
		r.weights[k] = r.step * density(float64(k)*r.step)
	}
	return r, nil
}

// Average returns E f(mean + std·z) for a standard normal z, without allocating. For |std| ≤ maxStd the error is
// below 1e-13·E|f| with simple poles, as for tanh, and 1e-10·E|f| with poles of fourth order, as for sech⁴.
// The range adapts to the growth of f, which may be exponential.
//
// The result is NaN if f is not finite at a node, if the sum does not converge, or if every second node
// gives a sum that differs by over 1e-4·E|f|. The last is how most steps, kinks and too large values of std
// show, but it is no proof of accuracy: for a function that may not be smooth, use [Average].
func (r Rule) Average(f func(x float64) float64, mean, std float64) float64 {
	if r.weights == nil {
		return math.NaN()
	}
	sums := [2]float64{r.weights[0] * f(mean)} // Over the even and the odd nodes.
	norm, minNodeCount := math.Abs(sums[0]), int(minRuleRange/r.step)
	for _, step := range [...]float64{r.step * std, -r.step * std} {
		for k := 1; ; k++ {
			if k == len(r.weights) || !(norm <= math.MaxFloat64) {
				return math.NaN()
			}
			term := r.weights[k] * f(mean+float64(k)*step)
			sums[k&1] += term
			norm += math.Abs(term)
			if k > minNodeCount && math.Abs(term) <= negligibleTerm*r.step*norm {
				break
			}
		}
	}
	if !(math.Abs(sums[0]-sums[1]) <= maxHalfRuleDeficit*norm) || math.IsInf(norm, 1) {
		return math.NaN()
	}
	return sums[0] + sums[1]
}
