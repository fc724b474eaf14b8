package kernel

import "math"

// Ln is [math.Log], but correct for subnormal numbers on amd64 too.
func Ln(x float64) float64 {
	if x < 1e-300 {
		return math.Log2(x) * math.Ln2
	}
	return math.Log(x)
}
