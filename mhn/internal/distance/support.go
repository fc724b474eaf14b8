package distance

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// SmallSet is the number of patterns below which selecting a support saves too little.
	SmallSet = 300

	// supportDepth, plus log K, is the range of logits that an exact search keeps.
	// It leaves x room to move before the omitted patterns reach the tolerance [Exact].
	supportDepth = 48
	// The logits of a support are grouped in bandCount bands of bandWidth, which cover that range for any K.
	bandCount, bandWidth = 64, 1.25
	// firstLevelSize patterns hold most of the weight of an isolated state. Later levels have at least
	// minLevelSize, which cost more to evaluate than the level's overhead, and grow by levelGrowth.
	firstLevelSize, minLevelSize, levelGrowth = 8, 32, 0.4
	// maxRebases bounds the changes of origin in one search. Each resolves 16 more digits.
	maxRebases = 12
)

// A Support lists the patterns with any weight at some point.
type Support struct {
	// Band i holds the patterns whose logits are at most i·bandWidth below the reference.
	// Logits are relative to that of top.
	bands       [bandCount][]int32
	reference   float64
	top         int     // the pattern of maximum weight
	floor       float64 // the lowest logit that was considered
	omittedMass float64 // bounds the weight of all other patterns
}

func (s *Support) reset() {
	for i := range s.bands {
		s.bands[i] = s.bands[i][:0]
	}
}

// add adds a pattern whose logit is the given depth ≥ 0 below the reference.
func (s *Support) add(pattern int32, depth float64) {
	band := &s.bands[min(uint(int(depth*(1/bandWidth))), bandCount-1)]
	*band = append(*band, pattern)
}

func (s *Support) count() (count int) {
	for _, band := range &s.bands {
		count += len(band)
	}
	return count
}

// SetPoint moves the state to p and finds its support there. Any pattern will do for near, but
// one close to p saves a pass.
func (x *State) SetPoint(p Point, near int) {
	s, candidates := x.Set, x.Set.all
	depth := supportDepth + math.Log(float64(s.Count))
	if x.index != nil && s.Count >= SmallSet {
		candidates = x.index.findCandidates(x.indices[:0], p, x.Beta, near, depth)
		x.indices = candidates
	}
	logits := x.findOrigin(p, near, candidates)
	top := ArgMax(logits)
	support := &x.support
	support.reset()
	support.top, support.reference, support.floor, support.omittedMass = x.Origin, 0, -depth, float64(s.Count)*math.Exp(-depth)
	if s.Count >= SmallSet {
		for i, z := range logits {
			if z >= logits[top]-depth {
				support.add(candidates[i], logits[top]-z)
			}
		}
	}
	if logits[top] <= maxLogit {
		support.top = int(candidates[top])
	}
	x.SetSupport(p, support)
	x.complete = true
}

// findOrigin moves the state to p, with an origin whose weight there is not negligible, unless
// rounding hides it. It returns the logits of the candidates in temporary storage.
func (x *State) findOrigin(p Point, near int, candidates []int32) []float64 {
	logits, norms := x.temporaries(len(candidates))
	for range maxRebases {
		x.Origin = near
		p.Subtract(x.Offset, x.Set.Row(near))
		x.setOperand(x.Offset, false)
		x.computeLogits(logits, norms, candidates)
		top := ArgMax(logits)
		if logits[top] <= maxLogit {
			break
		}
		near = int(candidates[top])
	}
	return logits
}

// SetSupport moves the state to p, whose support is known.
func (x *State) SetSupport(p Point, support *Support) {
	s := x.Set
	x.Origin, x.shift, x.complete = support.top, 0, false
	p.Subtract(x.Offset, s.Row(x.Origin))
	copy(x.previous, x.Offset)
	if s.Count < SmallSet {
		x.useAllPatterns()
		return
	}
	x.resize(support.count())
	var bandEnds [bandCount]int
	end := 0
	for i, band := range &support.bands {
		end += copy(x.indices[end:], band)
		bandEnds[i] = end
	}

	// A logit bounds the distance from x, given the largest advantage that the biases can give.
	offset := x.Length(x.Offset)
	base := offset*offset + 2*(x.Beta*(s.maxDepth-s.Depth[x.Origin])+s.maxPrior-s.Prior[x.Origin])
	radius := func(depth float64) float64 {
		return min(math.Sqrt(base+2*depth)+offset, 2*x.rootBeta*math.Sqrt(s.Radius2))
	}
	band, largestWeight := 0, math.Exp(support.reference)
	for from := 0; from < len(x.indices); {
		size := kernel.Padded(max(minLevelSize, int(levelGrowth*float64(from))))
		if from == 0 {
			size = firstLevelSize
		}
		l := x.appendLevel(from, min(from+size, len(x.indices)))
		for from < l.to {
			for bandEnds[band] <= from {
				band++
			}
			to := min(bandEnds[band], l.to)
			l.mass += float64(to-from) * largestWeight * bandWeights[band]
			from = to
		}
		l.radius = radius(float64(band+1)*bandWidth - support.reference)
	}
	x.omitted = level{mass: support.omittedMass, radius: radius(-support.floor)}
}

// bandWeights holds the largest weight in each band.
var bandWeights = func() (weights [bandCount]float64) {
	for band := range weights {
		weights[band] = math.Exp(-float64(band) * bandWidth)
	}
	return weights
}()

func (x *State) useAllPatterns() {
	x.resize(x.Set.Count)
	copy(x.indices, x.Set.all)
	x.appendLevel(0, x.Set.Count)
	x.omitted = level{}
}

// resize makes room for a support of n patterns, with no levels.
func (x *State) resize(n int) {
	x.indices, x.levels = slices.Grow(x.indices[:0], n)[:n], x.levels[:0]
	if len(x.logits) < n {
		n = min(2*n, x.Set.Count)
		x.logits, x.weights, x.norms = newProjection(n), newProjection(n), newProjection(n)
	}
}

func (x *State) appendLevel(from, to int) *level {
	x.levels = slices.Grow(x.levels, 1)[:len(x.levels)+1]
	l := &x.levels[len(x.levels)-1]
	if l.sum == nil {
		l.sum, l.offset = x.Set.NewVector(), x.Set.NewVector()
	}
	*l = level{from: from, to: to, sum: l.sum, offset: l.offset}
	return l
}
