package numeric

import "math"

// Log1pRemainder returns (x − ln(1 + x))/x² for x > −1, without cancellation as x → 0, where it is ½.
func Log1pRemainder(x float64) float64 {
	// Below maxSeriesArgument, termCount terms of the Taylor series reach rounding.
	const maxSeriesArgument, termCount = 0.1, 16
	if math.Abs(x) > maxSeriesArgument {
		return (1 - math.Log1p(x)/x) / x
	}
	var sum float64
	for n := termCount + 1; n >= 2; n-- {
		sum = 1/float64(n) - x*sum
	}
	return sum
}
