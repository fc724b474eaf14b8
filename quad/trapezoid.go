package quad

import "math"

// A Gaussian is negligible beyond this many standard deviations.
const gaussianCutoff = 8.6

// A grid holds the moments at the means 0, step, 2·step, … and one standard deviation, std. A Gaussian is the
// convolution of two narrower ones, so the moments at a larger one are averages of these. They are
// as smooth as the Gaussian that remains, so about twenty nodes suffice for any Std, where the poles of
// tanh itself would need hundreds.
type grid struct {
	std, step float64
	nodes     []Moments
}

// grids has four to each doubling of the standard deviation, from narrowStd to wideStd.
var grids []grid

// gridIndex counts quarter octaves by the exponent and two leading bits of s.
func gridIndex(s float64) int { return int((math.Float64bits(s) - math.Float64bits(narrowStd)) >> 50) }

// Each grid is filled by means of those before it.
func init() {
	for minStd := narrowStd; minStd < wideStd; {
		maxStd := minStd + math.Ldexp(0.25, math.Ilogb(minStd))
		grids = append(grids, newGrid(minStd, maxStd))
		minStd = maxStd
	}
}

// newGrid returns the grid for the standard deviations from minStd to maxStd.
func newGrid(minStd, maxStd float64) grid {
	// Move the path of integration off the real axis, to the saddle between the growth of the
	// two Gaussians, of which one starts at the pole iπ/2. The rule errs by exp(−accuracy) there.
	const accuracy, pole = 42, math.Pi / 2
	std := 0.72 * minStd
	jointStd := std * math.Sqrt(minStd*minStd-std*std) / minStd
	frequency := math.Sqrt(2*accuracy+pole*pole/(std*std))/jointStd - pole/(std*std)
	step := float64(float32(2 * math.Pi / frequency)) // Its multiples are exact.

	nodes := make([]Moments, int((saturationMean(maxStd)+gaussianCutoff*maxStd)/step)+3)
	for k := range nodes {
		nodes[k].evaluate(float64(k)*step, std)
	}
	return grid{std, step, nodes}
}

// sumTrapezoid sums over the nodes ±x of a grid, with Gaussian weights that come from a recurrence.
func (m *Moments) sumTrapezoid(h, s float64) {
	g := &grids[gridIndex(s)]
	remainingStd := math.Sqrt((s - g.std) * (s + g.std))
	dz, centre := g.step/remainingStd, h/g.step

	// The decay of sech⁴ shifts the dominant terms to the left of the mean, at most until the weights underflow.
	leftRange := min(gaussianCutoff+remainingStd*min(4, h/(s*s)), 36)
	first := max(0, int(centre-leftRange/dz))
	nodes := g.nodes[first : int(centre+gaussianCutoff/dz)+2]

	// left is the weight at −x, and odd is that at x less that at −x, which must not come from
	// a subtraction if a tiny h is to keep its relative accuracy. From one node to the next, the weight at −x
	// is multiplied by leftRatio, and that at x by leftRatio + ratioDifference.
	var left, odd, leftRatio, ratioDifference float64
	var tanh, tanh2, sech2, sech4, tanhSech2, log2Cosh float64
	curvature, logRatio := math.Exp(-dz*dz/2), (centre-float64(first))*dz*dz
	if first > 0 {
		odd, ratioDifference = 1, curvature*math.Exp(logRatio)
	} else {
		growth := math.Expm1(logRatio)
		left, leftRatio = 1, curvature/(1+growth)
		ratioDifference = leftRatio * growth * (2 + growth)
		tanh2, sech2, sech4, log2Cosh = nodes[0].Tanh2, nodes[0].Sech2, nodes[0].Sech4, nodes[0].Log2Cosh
	}
	curvature *= curvature
	for k := 1; ; k++ {
		odd = odd*(leftRatio+ratioDifference) + left*ratioDifference
		left *= leftRatio
		leftRatio *= curvature
		ratioDifference *= curvature
		node := &nodes[k]
		tanh += odd * node.Tanh
		tanhSech2 += odd * node.TanhSech2
		// The last node is negligible. Ending the loop here keeps the compiler from holding all six
		// products at once, for which it has too few registers.
		if k == len(nodes)-1 {
			break
		}
		even := odd + (left + left)
		tanh2 += even * node.Tanh2
		sech2 += even * node.Sech2
		sech4 += even * node.Sech4
		log2Cosh += even * node.Log2Cosh
	}
	// Dividing by the sum of the weights also cancels most of the drift of their recurrence.
	total := tanh2 + sech2
	*m = Moments{min(tanh/total, 1), tanh2 / total, sech2 / total, sech4 / total, tanhSech2 / total, log2Cosh / total}
}
