package rs

import (
	"math"
	"sync"

	"github.com/assocmem/assocmem/internal/kernel"
)

// With θ = 0 the averages depend on the classes only through their characteristic function, since
//
//	E tanh((h + σz)/T) = ∫₀^∞ T sin(kh) exp(−σ²k²/2)/sinh(πkT/2) dk.
//
// The trapezoid rule in ω = uk samples that function on a fixed grid, so the cost of an average does
// not grow with the number of classes. Its step is 2π/period, and its error is the saturation
// deficit of the alias of a class, one period away in η.

const (
	minFourierClassCount = 4 // Fewer are faster one by one.

	// The periods are 2^(level/levelsPerOctave), and maxTermCount frequencies are tabulated for each.
	levelCount, levelsPerOctave, maxTermCount = 24, 2, 256

	// maxTermsPerClass is the number of terms that cost as much as the average over one class.
	maxTermsPerClass = 24

	// Terms and aliases below exp(−tailExponent) are neglected. The margin covers the factor k² in the derivatives.
	tailExponent = 40

	// The error of a sum is absolute. From these values on, q and C have a relative one below about 1e-12.
	minFourierOverlap, minFourierResponse = 1e-2, 1e-3
)

// A harmonic holds means over the classes at one frequency ω.
type harmonic struct {
	cos                  float64 // E cos ωη.
	entrySin, readoutSin float64 // E η sin(ωη)/ω, and the same with ζ for the first factor.
	entryCos, readoutCos float64 // E η² cos ωη and E ζη cos ωη.
}

// A fourierTable computes the harmonics of each level when they are first required. It is safe for concurrent use.
type fourierTable [levelCount]func() []harmonic

func computeFrequencyStep(level int) float64 {
	return 2 * math.Pi * math.Exp2(-float64(level)/levelsPerOctave)
}

func newFourierTable(classes []Class) *fourierTable {
	var table fourierTable
	for level := range table {
		table[level] = sync.OnceValue(func() []harmonic { return computeHarmonics(classes, computeFrequencyStep(level)) })
	}
	return &table
}

func computeHarmonics(classes []Class, step float64) []harmonic {
	harmonics := make([]harmonic, min(maxTermCount, maxTermsPerClass*len(classes)))
	for j := range harmonics {
		h, frequency := &harmonics[j], float64(j)*step
		for _, c := range classes {
			sin, cos := math.Sincos(frequency * c.Entry)
			sinOverFrequency := c.Entry
			if j > 0 {
				sinOverFrequency = sin / frequency
			}
			h.cos += c.Weight * cos
			h.entrySin += c.Weight * c.Entry * sinOverFrequency
			h.readoutSin += c.Weight * c.Readout * sinOverFrequency
			h.entryCos += c.Weight * c.Entry * c.Entry * cos
			h.readoutCos += c.Weight * c.Readout * c.Entry * cos
		}
	}
	return harmonics
}

// decayBuffers avoids an allocation in each average, since the argument of [kernel.Exp] escapes.
var decayBuffers = sync.Pool{New: func() any { return new([maxTermCount]float64) }}

// averageByFourier sets n, m, q and the response of a. It reports false if the sum would be too long or too inaccurate.
func (r *rule) averageByFourier(a *averages, u, v, t float64) bool {
	if r.fourier == nil {
		return false
	}
	margin := math.Sqrt(2*tailExponent*v) + tailExponent/2*t
	level := math.Ceil(levelsPerOctave * math.Log2(r.maxEntry+margin/u))
	if !(level >= 0 && level < levelCount) {
		return false
	}
	harmonics, step := r.fourier[int(level)](), computeFrequencyStep(int(level))/u
	// Term j is proportional to exp(−linear·j − quadratic·j²).
	linear, quadratic := math.Pi/2*t*step, v*step*step/2
	count := math.Ceil(2 * tailExponent / (linear + math.Sqrt(linear*linear+4*tailExponent*quadratic)))
	if !(count <= float64(len(harmonics))) {
		return false
	}
	storage := decayBuffers.Get().(*[maxTermCount]float64)
	defer decayBuffers.Put(storage)
	decays := storage[:kernel.Padded(int(count))]
	for j := range decays {
		decays[j] = -float64(j) * (linear + quadratic*float64(j))
	}
	kernel.Exp(decays, decays, 0, -2*tailExponent)

	// With x = linear·j, x/sinh x = factor·j·exp(−x)/geometricSum, which also holds at T = 0.
	deficit, factor := -math.Expm1(-2*linear), 1.0
	if deficit > 0 {
		factor = 2 * linear / deficit
	}
	var geometricSum, n, nByU, nByV, m, mByU, mByV, response, responseByV float64
	for j, decay := range decays[:int(count)] {
		h, index, weight := &harmonics[j], float64(j), 0.5
		if j > 0 {
			geometricSum += 1 - deficit*geometricSum
			weight = factor * index * decay / geometricSum
		}
		byV := weight * index * index
		n, nByU, nByV = n+weight*h.entrySin, nByU+weight*h.entryCos, nByV+byV*h.entrySin
		m, mByU, mByV = m+weight*h.readoutSin, mByU+weight*h.readoutCos, mByV+byV*h.readoutSin
		response, responseByV = response+weight*h.cos, responseByV+byV*h.cos
	}
	scale := 2 / math.Pi * step
	scaleByV := -scale * step * step / 2
	*a = averages{
		n:        quantity{value: u * scale * n, byU: scale * nByU, byV: u * scaleByV * nByV},
		m:        quantity{value: u * scale * m, byU: scale * mByU, byV: u * scaleByV * mByV},
		response: quantity{value: scale * response, byU: 2 * u * scaleByV * nByV, byV: scaleByV * responseByV},
		q:        1 - t*scale*response,
	}
	return a.q >= minFourierOverlap && a.response.value >= minFourierResponse*scale
}
