package onestep

import (
	"math"
	"sync"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/quadrature"
	"github.com/assocmem/assocmem/quad"
)

// With one step of breaking the field on a spin is x = u + σz₁, where u = h + s·z₀ is common to all
// pure states, and ⟨·⟩ averages over z₁ with the weight (2cosh x/T)^θ. Fields are in units of
// energy, and D = θ/T, so that nothing diverges at T = 0.
//
// For u ≥ 0 write 2cosh y = exp(y + ℓ) with y = x/T. The factor exp(θy) only moves the Gaussian
// by Dσ², and the remainder differs from a saturated spin only near x = 0. So every integrand below
// vanishes within a few σ or T of the origin, and keeps its relative accuracy however rare such
// fields are.

const (
	nodeCount    = 80
	tailExponent = 36 // exp(−tailExponent) is below rounding.

	// Limits of σ/T: for the trapezoid rule in z₁, and for the series of the chord area term.
	maxNarrowWidth, maxSeriesWidth = 0.8, 0.07
)

// unitRule is the Gauss–Legendre rule on [0, 1]. Its nodes cluster at the origin, which is closest
// to the poles of the integrands.
var unitRule = sync.OnceValues(func() (nodes, weights []float64) {
	rule := quadrature.GaussLegendre(nodeCount, 0, 1)
	return rule.Nodes, rule.Weights
})

// averages holds the averages ⟨·⟩ at one u ≥ 0, or their mean over u.
type averages struct {
	oneMinusM     float64 // 1 − ⟨tanh⟩.
	overlapGap    float64 // ⟨tanh²⟩ − ⟨tanh⟩².
	response      float64 // ⟨sech²⟩/T.
	quartic       float64 // ⟨sech⁴⟩/T.
	excess        float64 // ln E (2cosh)^θ over D, less its asymptote |u| + Dσ²/2.
	chordAreaTerm float64 // The relative entropy of the weight over (Dσ)², less (⟨tanh⟩² + ⟨tanh²⟩)/4.
}

// A nestedField takes both averages. It caches the inner ones, which are nearly all of the cost,
// for as long as only h and s change.
type nestedField struct {
	t, sigma, d, integrationLimit float64
	inner                         [nodeCount]averages
	scratch                       [8][2 * nodeCount]float64
}

// average returns the mean over u. Its excess includes the asymptote.
func (f *nestedField) average(h, s, sigma, d float64) averages {
	nodes, weights := unitRule()
	integrationLimit := min(tailExponent*f.t+10*sigma, tailExponent/d, 1.5*h+12*s)
	if sigma != f.sigma || d != f.d || integrationLimit != f.integrationLimit {
		f.sigma, f.d, f.integrationLimit = sigma, d, integrationLimit
		if sigma < maxNarrowWidth*f.t {
			f.tabulateNarrow()
		} else {
			f.tabulateWide()
		}
	}
	negativeMass := quad.Tail(h / s)
	mean := averages{oneMinusM: 2 * negativeMass}
	for i, at := range f.inner {
		u, weight := integrationLimit*nodes[i], integrationLimit*weights[i]/s
		right, left := weight*normalPDF((u-h)/s), weight*normalPDF((u+h)/s)
		mean.oneMinusM += (right - left) * at.oneMinusM
		mean.overlapGap += (right + left) * at.overlapGap
		mean.response += (right + left) * at.response
		mean.quartic += (right + left) * at.quartic
		mean.excess += (right + left) * at.excess
		mean.chordAreaTerm += (right + left) * at.chordAreaTerm
	}
	mean.excess += h*(1-2*negativeMass) + 2*s*normalPDF(h/s) + d*sigma*sigma/2
	return mean
}

// normalPDF is the standard normal density.
func normalPDF(z float64) float64 { return math.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi) }

// setChordAreaTerm takes entropy = θ⟨ℓ⟩ − ln E exp(θℓ), and the other averages as already set.
func (f *nestedField) setChordAreaTerm(at *averages, entropy float64) {
	a := f.d * f.sigma
	at.chordAreaTerm = entropy/(a*a) + (f.t*at.response-at.oneMinusM*at.oneMinusM)/4 - at.oneMinusM/2
}

// tabulateWide computes the inner averages for σ ≳ T. It starts from the closed forms of T = 0 and adds the correction from the layer
// |x| ≲ T, on nodes that are fixed in y.
func (f *nestedField) tabulateWide() {
	const n = nodeCount
	nodes, weights := unitRule()
	a, r, theta := f.d*f.sigma, f.t/f.sigma, f.d*f.t

	// Each integrand has n entries at y > 0, and then n at their mirror images.
	offset, slope, density, mass := f.scratch[0][:], f.scratch[1][:], f.scratch[2][:], f.scratch[3][:]
	oneMinusM, sech2, sech4, ell := f.scratch[4][:], f.scratch[5][:], f.scratch[6][:], f.scratch[7][:]
	for j, node := range nodes {
		y, dy := tailExponent*node, tailExponent*weights[j]
		decay := math.Exp(-2 * y)
		l, e := math.Log1p(decay), 2*decay/(1+decay)
		weightMinusOne := math.Expm1(theta * l)
		weight := dy * (1 + weightMinusOne)
		offset[j], offset[n+j] = theta*y-r*r*y*y/2, theta*y-r*r*y*y/2
		slope[j], slope[n+j] = r*y, -r*y
		mass[j], mass[n+j] = dy*weightMinusOne, dy*weightMinusOne
		oneMinusM[j], oneMinusM[n+j] = weight*e, 2*dy*weightMinusOne-weight*e
		ell[j], ell[n+j] = weight*l, weight*l+2*y*dy*weightMinusOne
		sech2[j], sech2[n+j] = weight*e*(2-e), weight*e*(2-e)
		sech4[j], sech4[n+j] = sech2[j]*e*(2-e), sech2[j]*e*(2-e)
	}
	for i, node := range nodes {
		v := f.integrationLimit * node / f.sigma
		kernel.Axpby(density, 1, offset, v, slope)
		kernel.Exp(density, density, -(v+a)*(v+a)/2-math.Log(2*math.Pi)/2, -300)

		flipped := math.Exp(-2*a*v) * quad.Tail(v-a)
		normMinusOne := flipped - quad.Tail(v+a) + r*kernel.Dot(density, mass)
		w, logW := 1+normMinusOne, math.Log1p(normMinusOne)
		at := &f.inner[i]
		at.oneMinusM = (2*flipped + r*kernel.Dot(density, oneMinusM)) / w
		at.response = kernel.Dot(density, sech2) / (w * f.sigma)
		at.quartic = kernel.Dot(density, sech4) / (w * f.sigma)
		at.overlapGap = at.oneMinusM*(2-at.oneMinusM) - f.t*at.response
		at.excess = logW / f.d
		f.setChordAreaTerm(at, (2*a*((a-v)*flipped+normalPDF(v+a))+theta*r*kernel.Dot(density, ell))/w-logW)
	}
}

// tabulateNarrow computes them for σ ≲ T. It is the trapezoid rule in z₁, on differences from the centre of the
// Gaussian, so that overlapGap suffers no cancellation as σ → 0.
func (f *nestedField) tabulateNarrow() {
	width, theta := f.sigma/f.t, f.d*f.t
	pole := min(math.Pi/(2*width), 8.5)
	step := 2 * math.Pi * pole / (tailExponent + 4 + pole*pole/2)
	weights, decayChanges := f.scratch[0][:0], f.scratch[1][:0]
	for j := -math.Ceil((8.5 + 2*width) / step); j*step < 8.5; j++ {
		weights = append(weights, step*normalPDF(j*step))
		decayChanges = append(decayChanges, math.Expm1(-2*width*step*j))
	}

	nodes, _ := unitRule()
	for i, node := range nodes {
		decay := math.Exp(-2 * (f.integrationLimit*node/f.t + theta*width*width))
		centre := 2 * decay / (1 + decay) // 1 − tanh.
		var normMinusOne, shift, shift2, entropy, sech2, sech4, sech6, tanhSech2 float64
		for j, decayChange := range decayChanges {
			x := centre * decayChange / 2
			exponent, de := theta*math.Log1p(x), x*(2-centre)/(1+x)
			weightMinusOne := math.Expm1(exponent)
			weight, e := weights[j]*(1+weightMinusOne), centre+de
			c := e * (2 - e)
			normMinusOne += weights[j] * weightMinusOne
			shift += weight * de
			shift2 += weight * de * de
			entropy += weights[j] * divergence(exponent, weightMinusOne)
			sech2 += weight * c
			sech4 += weight * c * c
			sech6 += weight * c * c * c
			tanhSech2 += weight * c * (1 - e)
		}
		w, logW := 1+normMinusOne, math.Log1p(normMinusOne)
		shift, sech2, sech4, sech6, tanhSech2 = shift/w, sech2/w, sech4/w, sech6/w, tanhSech2/w
		at := &f.inner[i]
		at.oneMinusM, at.overlapGap = centre+shift, shift2/w-shift*shift
		at.response, at.quartic = sech2/f.t, sech4/f.t
		at.excess = f.t*math.Log1p(decay) + logW/f.d
		if width > maxSeriesWidth {
			f.setChordAreaTerm(at, (entropy-divergence(logW, normMinusOne))/w)
			continue
		}
		// The chord area term is of order σ⁴, and would suffer cancellation. It is half the area between the
		// overlap q(v), as the variance v of the inner field grows to σ², and its chord. So take
		// it from q′ and q″ at both ends, which Parisi's equation gives.
		m := 1 - at.oneMinusM
		second := sech2 + theta*at.overlapGap
		third := -2*tanhSech2 + 3*theta*(tanhSech2-m*sech2) + theta*theta*(m-tanhSech2-3*m*at.overlapGap-m*m*m)
		secondDerivatives := third*third - 2*theta*second*second*second + 4*sech4 - (4+2*theta)*sech6
		v := width * width
		at.chordAreaTerm = v*(second*second-sech4)/20 + v*v*secondDerivatives/240
	}
}

// divergence returns x·eˣ − (eˣ − 1), given the latter, without the cancellation at small x.
func divergence(x, expm1 float64) float64 {
	if math.Abs(x) > 0.02 {
		return x*(1+expm1) - expm1
	}
	return x * x * (1.0/2 + x*(1.0/3+x*(1.0/8+x*(1.0/30+x*(1.0/144+x*(1.0/840+x/5760))))))
}
