package distance

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

const (
	// Exact is a tolerance below rounding.
	Exact = 1e-17

	// maxLogit is the largest logit, relative to the origin's, before the origin is replaced.
	maxLogit = 30
	// minLogit keeps subnormal numbers, which are slow, out of the products with the weights.
	minLogit = -300
	// blockEntries is the number of pattern coordinates that stay in cache between two passes.
	blockEntries = 1 << 12
)

// A State evaluates the map T at one point x. Move it by changing Offset and calling Evaluate.
//
// Its support, the patterns with any weight near x, is sorted by weight and cut into levels of
// growing size. Each level caches its sums, and is evaluated again only if the distance that x has
// moved since then could change them by more than the tolerance. So an iteration that converges
// evaluates the long tail of small weights about once.
type State struct {
	Set  *Set
	Beta float64

	Origin int       // a pattern near x
	Offset []float64 // x − ξ[Origin]

	// Evaluate sets these.
	Mean       []float64 // T(x) − ξ[Origin]
	Step       []float64 // T(x) − x
	StepLength float64   // √β |Step|
	Trace      float64   // β tr C, the sum of the gains, where C is the covariance under the weights
	TailError  float64   // bounds the error of Step that stale and omitted patterns cause

	index    *Index // nil, or used to find the support
	rootBeta float64
	previous []float64 // Offset at the last evaluation
	shift    float64   // subtracted from the logits; 0 unless rounding leaves no valid origin
	changed  bool      // whether this evaluation has changed any level
	complete bool      // whether the support was found by an exact search at this very point

	levels                 []level
	omitted                level
	indices                []int32 // of the support
	logits, weights, norms []float64
	mass, meanNorm         float64 // Σ weights, and β Σ w |ξ − ξ[Origin]|²
	support                Support
	single                 singleProducts
	scratch                [2][]float64
}

// A level is a range of the support, with its sums as of its last evaluation.
type level struct {
	from, to  int
	evaluated bool      // If not, mass and radius are upper bounds.
	drift     float64   // the length of the path of x since then
	radius    float64   // the maximum distance of its patterns from the origin
	mass      float64   // Σ weight
	sumNorm   float64   // Σ weight·|ξ − ξ[Origin]|²
	sum       []float64 // Σ weight·(ξ − ξ[Origin])
	offset    []float64 // of x
	roundoff  float64   // the relative error of its weights that float32 has caused
}

// NewState returns a state with no position yet. If index is not nil, it speeds up the searches
// for the support.
func (s *Set) NewState(beta float64, index *Index) *State {
	x := &State{Set: s, index: index, Offset: s.NewVector(), Mean: s.NewVector(), Step: s.NewVector(), previous: s.NewVector()}
	x.single.init(index)
	x.SetBeta(beta)
	return x
}

// SetBeta changes β. The state must be given a position before it is evaluated again.
func (x *State) SetBeta(beta float64) {
	x.Beta = x.Set.LimitBeta(beta)
	x.rootBeta = math.Sqrt(x.Beta)
}

// Point returns x.
func (x *State) Point() Point { return Point{x.Set.Row(x.Origin), slices.Clone(x.Offset)} }

// SupportSize returns the number of patterns with any weight near x.
func (x *State) SupportSize() int { return len(x.indices) }

// Length returns the length of v in bandwidths.
func (x *State) Length(v []float64) float64 { return x.rootBeta * math.Sqrt(kernel.Dot(v, v)) }

// Evaluate computes T(x) to within about tolerance. It may change Origin, and Offset with it.
func (x *State) Evaluate(tolerance float64) {
	kernel.Axpby(x.previous, 1, x.Offset, -1, x.previous)
	if kernel.MaxAbs(x.previous) > 0 {
		drift := max(x.Length(x.previous), math.SmallestNonzeroFloat64)
		for i := range x.levels {
			x.levels[i].drift += drift
		}
		x.omitted.drift += drift
		x.complete = false
	}
	copy(x.previous, x.Offset)
	x.changed = false
	if !x.evaluateLevels(tolerance) {
		x.SetPoint(x.Point(), x.Origin)
		x.evaluateLevels(tolerance)
	}
	if x.changed {
		x.combineLevels()
	}
}

// evaluateLevels reports whether the origin and the support are still valid.
func (x *State) evaluateLevels(tolerance float64) bool {
	// A pattern changes T(x) by its weight times its distance, and the normalisation by its weight.
	margin := 1 + x.Length(x.Offset)
	mass, tailError := 0.0, 0.0
	for i := range x.levels {
		l := &x.levels[i]
		// The first levels have no mass before them, and are judged by their own.
		budget := tolerance / 3 * max(mass, l.minMass()) / (l.radius + margin)
		if l.massError() > budget || i == 0 && (!l.evaluated || l.drift > 0) {
			if !x.evaluateLevel(l, budget) {
				return false
			}
		}
		tailError += l.massError() * (l.radius + margin)
		mass += l.minMass()
	}
	omittedError := x.omitted.massError() * (x.omitted.radius + margin)
	x.TailError = (tailError + omittedError) / mass
	return x.complete || mass > math.Exp(-maxLogit) && omittedError <= tolerance/2*mass
}

// massError bounds the total error of the weights that the level contributes. A move by δ changes
// the logit of a pattern, relative to the origin's, by at most its distance from the origin times δ.
func (l *level) massError() float64 {
	if l.mass == 0 && !l.evaluated {
		return 0
	}
	change := l.radius * l.drift
	growth := change * (1 + change) // exceeds e^change − 1 up to change = 1
	if change > 1 {
		growth = math.Expm1(min(change, -2*minLogit))
	}
	if l.evaluated {
		// Weights that were flushed to zero can grow too.
		return max(l.mass, 1e-120) * (growth + l.roundoff)
	}
	return l.mass * (1 + growth)
}

// minMass is a lower bound on the weight of the level.
func (l *level) minMass() float64 {
	if !l.evaluated {
		return 0
	}
	return l.mass * max(1-l.radius*l.drift, 0)
}

// evaluateLevel evaluates a level in the cheapest way whose error is within budget. It reports
// whether the origin is valid for the level's logits.
func (x *State) evaluateLevel(l *level, budget float64) bool {
	// An update multiplies only the change of x, and so has a float32 error relative to that change.
	roundoff, change := x.singleRoundoff(l), l.radius*l.drift
	update := l.evaluated && change < 1 && l.mass*(l.roundoff+2*roundoff*change) < budget
	useSingle := update || l.mass*roundoff*math.Exp(change) < budget
	operand, first := x.Offset, l == &x.levels[0]
	switch {
	case update:
		kernel.Axpby(l.offset, 1, x.Offset, -1, l.offset)
		operand, l.roundoff = l.offset, l.roundoff+2*roundoff*change
	case useSingle:
		l.roundoff = roundoff
	default:
		l.roundoff = 0
	}
	if !update {
		clear(l.sum)
	}
	x.setOperand(operand, useSingle)
	x.changed = true
	l.evaluated, l.drift, l.mass = true, 0, 0
	blockSize := x.blockSize()
	if first {
		blockSize = l.to // Its maximum determines the shift.
	}
	for from := l.from; from < l.to; from += blockSize {
		to := min(from+blockSize, l.to)
		indices, logits, weights := x.indices[from:to], x.logits[from:to], x.weights[from:to]
		if update {
			dots, previous := x.temporaries(to - from)
			x.project(dots, previous, indices)
			kernel.Axpby(logits, 1, logits, x.Beta, dots)
			copy(previous, weights)
			l.mass += kernel.Exp(weights, logits, 0, minLogit)
			kernel.Axpby(previous, 1, weights, -1, previous)
			x.addRows(l.sum, indices, previous)
			continue
		}
		x.computeLogits(logits, x.norms[from:to], indices)
		if !x.shiftLogits(logits, first) {
			x.flushRows(l.sum)
			return false
		}
		l.mass += kernel.Exp(weights, logits, 0, minLogit)
		x.addRows(l.sum, indices, weights)
	}
	x.flushRows(l.sum)
	copy(l.offset, x.Offset)
	norms := x.norms[l.from:l.to]
	if l.sumNorm = kernel.Dot(x.weights[l.from:l.to], norms); !update {
		l.radius = math.Sqrt(x.Beta * kernel.Max(norms))
	}
	return true
}

// shiftLogits subtracts the shift, which the first level sets. It reports whether the origin is valid.
func (x *State) shiftLogits(logits []float64, firstLevel bool) bool {
	largest := kernel.Max(logits)
	if largest > x.shift+maxLogit && !x.complete {
		return false
	}
	if firstLevel && x.complete && math.Abs(largest) > maxLogit {
		x.shift = largest
	}
	if x.shift != 0 {
		for i, z := range logits {
			logits[i] = min(z-x.shift, maxLogit)
		}
	}
	return true
}

func (x *State) blockSize() int { return kernel.Padded(min(blockEntries/x.Set.Stride()+1, 512)) }

// computeLogits computes the logits of some patterns relative to the origin's, and their squared
// distances from it. The operand must be Offset. In this form nothing cancels, however far x is.
func (x *State) computeLogits(logits, norms []float64, indices []int32) {
	s := x.Set
	x.project(logits, norms, indices)
	if !s.Biased {
		kernel.Axpby(logits, x.Beta, logits, -x.Beta/2, norms)
		return
	}
	depth, prior := s.Depth[x.Origin], s.Prior[x.Origin]
	for i, pattern := range indices {
		logits[i] = x.Beta*(s.Depth[pattern]-depth-norms[i]/2+logits[i]) + (s.Prior[pattern] - prior)
	}
}

func (x *State) combineLevels() {
	clear(x.Mean)
	mass, sumNorm := 0.0, 0.0
	for i := range x.levels {
		if l := &x.levels[i]; l.evaluated {
			mass, sumNorm = mass+l.mass, sumNorm+l.sumNorm
			kernel.Axpby(x.Mean, 1, x.Mean, 1, l.sum)
		}
	}
	x.mass, x.meanNorm = mass, x.Beta*sumNorm/mass
	kernel.Affine(x.Mean, 1/mass, x.Mean, 0)
	kernel.Axpby(x.Step, 1, x.Mean, -1, x.Offset)
	x.StepLength, x.Trace = x.Length(x.Step), max(x.meanNorm-x.Beta*kernel.Dot(x.Mean, x.Mean), 0)
}

// Advance sets x = T(x), as last evaluated.
func (x *State) Advance() { copy(x.Offset, x.Mean) }

// Roundoff estimates the rounding error of Step.
func (x *State) Roundoff() float64 {
	// Between far patterns at a huge β the estimate exceeds their distance, and yet the map moves x.
	const maxRelative = 1e-7
	return math.Sqrt(x.meanNorm) * min(numeric.Epsilon*(2+math.Sqrt(float64(len(x.indices)))/4+x.meanNorm), maxRelative)
}

// MaxRoundoff is Roundoff for patterns so alike that the rounding errors of a sum do not cancel.
func (x *State) MaxRoundoff() float64 {
	return x.Roundoff() + numeric.Epsilon*math.Sqrt(x.meanNorm)*float64(len(x.indices))/4
}

// Energy returns −β⁻¹ log Σ exp ℓ.
func (x *State) Energy() float64 {
	energy := kernel.Dot(x.Offset, x.Offset)/2 - x.Set.Depth[x.Origin]
	if entropic := x.Set.Prior[x.Origin] + x.shift + math.Log(x.mass); entropic != 0 {
		energy -= entropic / x.Beta
	}
	return energy
}

// Entropy returns −Σ w log w.
func (x *State) Entropy() float64 {
	sum := 0.0
	for i := range x.levels {
		if l := &x.levels[i]; l.evaluated {
			sum += kernel.Dot(x.weights[l.from:l.to], x.logits[l.from:l.to])
		}
	}
	return max(math.Log(x.mass)-sum/x.mass, 0)
}

// Top returns the first pattern of maximum weight, and that weight.
func (x *State) Top() (pattern int, weight float64) {
	for i := range x.levels {
		if l := &x.levels[i]; l.evaluated && l.mass >= weight {
			for j := l.from; j < l.to; j++ {
				if w := x.weights[j]; w > weight || w == weight && int(x.indices[j]) < pattern {
					pattern, weight = int(x.indices[j]), w
				}
			}
		}
	}
	return pattern, weight / x.mass
}

// temporaries returns two result vectors for kernel.ProjectRows.
func (x *State) temporaries(n int) (a, b []float64) {
	if len(x.scratch[0]) < n {
		x.scratch = [2][]float64{newProjection(n), newProjection(n)}
	}
	return x.scratch[0][:n], x.scratch[1][:n]
}
