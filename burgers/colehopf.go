package burgers

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

const (
	// Bounds on the logarithm of a weight, relative to the reference term.
	minLogWeight, maxLogWeight = -64, 200

	// blockSize keeps the ratio of the binomial coefficients within a block below maxSpins³¹ = e⁵⁷¹.
	blockSize = 32

	minExponent = -700 // Below it, exp is taken as 0.
)

// A coleHopf is the partition function of a finite ferromagnet. Its terms are the pairs ±m,
// which keeps the symmetry of even p exact. Term k has k spins in the minority.
type coleHopf struct {
	Ferromagnet
	reference term // No term exceeds it by more than maxLogWeight.
}

// A term is the pair of magnetizations ±m. The more probable of them has the weight exp(logCount + N·exponent).
type term struct{ logCount, exponent float64 }

// A termBlock holds consecutive terms.
type termBlock struct {
	size         int
	m            [blockSize]float64
	weight       [blockSize]float64 // Of both magnetizations, relative to the reference.
	polarization [blockSize]float64 // The mean sign of the magnetization.
	variance     [blockSize]float64 // 1 − polarization², without the cancellation.
}

// newColeHopf selects the reference, given a magnetization near which a large term lies.
func (f Ferromagnet) newColeHopf(guess float64) *coleHopf {
	z := &coleHopf{Ferromagnet: f}
	z.reference = z.termAt(int(float64(f.N) * (1 - math.Abs(guess)) / 2))
	for k, t := z.findNext(0, maxLogWeight); 2*k <= z.N; k, t = z.findNext(k+1, maxLogWeight) {
		z.reference = t
	}
	return z
}

func (z *coleHopf) magnetization(k int) float64 { return float64(z.N-2*k) / float64(z.N) }

// splitExponent returns the parts of mᵖ/T + X·m that are even and odd in m.
func (z *coleHopf) splitExponent(beta, m float64) (even, odd float64) {
	even, odd = beta*numeric.PowInt(m, z.P), z.X*m
	if z.P%2 == 1 {
		return 0, odd + even
	}
	return even, odd
}

func (z *coleHopf) termAt(k int) term {
	even, odd := z.splitExponent(z.beta(), z.magnetization(k))
	return term{logBinomial(float64(z.N), float64(k)), even + math.Abs(odd)}
}

func (z *coleHopf) logWeight(t term) float64 {
	return t.logCount - z.reference.logCount + float64(z.N)*(t.exponent-z.reference.exponent)
}

// findNext returns the first term from k on whose log weight is at least level, or an index above N/2. It
// skips terms by a bound on the increase of the log weight with k.
func (z *coleHopf) findNext(k int, level float64) (int, term) {
	n := float64(z.N)
	// The exponent decreases with k, unless the field opposes the interaction.
	maxExponentSlope := valueIf(z.P%2 == 1 && z.X < 0, 2*float64(z.P)*min(z.beta(), -z.X))
	for 2*k <= z.N {
		t := z.termAt(k)
		deficit := level - z.logWeight(t)
		if deficit <= 0 {
			return k, t
		}
		maxSlope := math.Log((n-float64(k)+1)/float64(k+1)) + maxExponentSlope
		k += 1 + int(min(deficit/maxSlope, n))
	}
	return k, term{}
}

// blocks yields blocks that contain every term of non-negligible weight. Within a block the binomial
// coefficients follow by recurrence, and the exponentials are vectorised.
func (z *coleHopf) blocks(yield func(*termBlock) bool) {
	b, beta := new(termBlock), z.beta()
	for k, t := z.findNext(0, minLogWeight); 2*k <= z.N; k, t = z.findNext(k+blockSize, minLogWeight) {
		b.size = min(blockSize, z.N/2+1-k)
		// Until the second loop, polarization holds half the log odds of +m, and variance the odds of the less probable sign.
		for i := range b.size {
			b.m[i] = z.magnetization(k + i)
			even, odd := z.splitExponent(beta, b.m[i])
			b.weight[i] = z.logWeight(term{t.logCount, even + math.Abs(odd)})
			b.polarization[i] = float64(z.N) * odd
			b.variance[i] = -2 * math.Abs(b.polarization[i])
		}
		kernel.Exp(b.weight[:b.size], b.weight[:b.size], 0, minExponent)
		kernel.Exp(b.variance[:b.size], b.variance[:b.size], 0, minExponent)
		count := 1.0
		for i, odds := range b.variance[:b.size] {
			b.weight[i] *= count
			count *= float64(z.N-k-i) / float64(k+i+1)
			if b.m[i] != 0 {
				b.weight[i] *= 1 + odds
			}
			probability := 1 / (1 + odds)
			b.variance[i] = 4 * odds * probability * probability
			if odds < 0.5 {
				b.polarization[i] = math.Copysign((1-odds)*probability, b.polarization[i])
			} else { // 1 − odds would suffer cancellation.
				b.polarization[i] = math.Tanh(b.polarization[i])
			}
		}
		if !yield(b) {
			return
		}
	}
}

func (z *coleHopf) computeState() State {
	// Chan's update merges the means and variances of the blocks, since ⟨m²⟩ − ⟨m⟩² would lose a factor N in accuracy.
	var total, mean, scatter, energy float64
	for b := range z.blocks {
		var blockTotal, blockMean float64
		for i, weight := range b.weight[:b.size] {
			blockTotal += weight
			blockMean += weight * b.m[i] * b.polarization[i]
		}
		blockMean /= blockTotal
		for i, m := range b.m[:b.size] {
			deviation, power := m*b.polarization[i]-blockMean, numeric.PowInt(m, z.P)
			scatter += b.weight[i] * (deviation*deviation + m*m*b.variance[i])
			if z.P%2 == 1 {
				power *= b.polarization[i]
			}
			energy -= b.weight[i] * power
		}
		fraction, deviation := blockTotal/(total+blockTotal), blockMean-mean
		scatter += total * fraction * deviation * deviation
		total, mean = total+blockTotal, mean+fraction*deviation
	}
	n := float64(z.N)
	pressure := z.reference.exponent + (z.reference.logCount+math.Log(total))/n
	return z.withPressure(State{M: mean, Energy: energy / total, Susceptibility: n * scatter / total, Stable: true}, pressure)
}

// computeMoments sets dst[k] = ⟨mᵏ⟩.
func (z *coleHopf) computeMoments(dst []float64) {
	for b := range z.blocks {
		for i, weight := range b.weight[:b.size] {
			signs := [2]float64{1, b.polarization[i]}
			for k := 0; k < len(dst) && weight > 1e-300; k++ {
				dst[k] += weight * signs[k%2]
				weight *= b.m[i]
			}
		}
	}
	for k := len(dst) - 1; k >= 0; k-- {
		dst[k] /= dst[0]
	}
}

// logBinomial returns ln binom(n, k) for k ≤ n/2. Differences of ln Γ would lose a factor ln n more.
func logBinomial(n, k float64) float64 {
	if k == 0 {
		return 0
	}
	return -k*math.Log(k/n) - (n-k)*math.Log1p(-k/n) - math.Log(2*math.Pi*k*(n-k)/n)/2 +
		stirlingRemainder(n) - stirlingRemainder(k) - stirlingRemainder(n-k)
}

// stirlingRemainder returns ln n! − ln[√(2πn) (n/e)ⁿ].
func stirlingRemainder(n float64) float64 {
	if n < 16 {
		return math.Log(math.Gamma(n+1) / math.Pow(n, n) * math.Exp(n) / math.Sqrt(2*math.Pi*n))
	}
	r := 1 / (n * n)
	return (1./12 - r*(1./360-r*(1./1260-r*(1./1680-r/1188)))) / n
}
