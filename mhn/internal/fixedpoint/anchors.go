package fixedpoint

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// An anchor is a point of a finished trajectory, with a ball whose states end where it did.
//
// A fixed radius would be unsafe, since trajectories on both sides of a basin boundary come
// arbitrarily close to each other before a saddle. So the ball in which a trajectory ended is
// pulled back along it. Within a distance r of a point with the gain L, the map expands by at most
//
//	L(r) = L + ½|∇L| r + curvatureAllowance·r²,
//
// and the radius one step earlier solves r·L(r) = r′. It shrinks by itself before a saddle.

const (
	// curvatureAllowance covers the higher derivatives, and modes that are not yet the largest.
	curvatureAllowance = 2.0
	// Anchors are used up to safetyFactor of their radius. On real data, starts beside a basin
	// boundary begin to be misplaced at about twice that.
	safetyFactor = 0.7
	// Smaller balls are seldom hit, and in larger ones the expansion above is no bound.
	minAnchorRadius, maxAnchorRadius = 1e-3, 0.5

	// A history keeps points historySpacing apart, and gains are interpolated over gainSpacing.
	historySpacing, gainSpacing = 0.01, 0.1
	// A point whose step exceeds maxAnchorStep lies where few trajectories pass.
	maxAnchorStep = 1.5
	// historyEntries bounds the numbers that one history holds. Beyond it the oldest points are dropped.
	historyEntries = 1 << 14
)

// A sample is a point of a trajectory.
type sample struct {
	query      distance.Query
	direction  []float64 // of its step
	stepCount  int       // up to the next sample
	pathLength float64   // likewise
	gain       distance.Gain
	measured   bool // whether its gain is computed and not interpolated
}

// A history holds samples of a trajectory, and at last the ball in which it ended.
type history struct {
	samples []*sample
	end     *record
	depth   float64 // of the last point in that ball; 0 if the only sample is the fixed point itself
}

// beforeStep starts a new sample at q, unless the last one is close.
func (h *history) beforeStep(q *distance.Query) {
	if n := len(h.samples); n > 0 && h.samples[n-1].pathLength < historySpacing {
		return
	}
	if len(h.samples) > max(historyEntries/len(q.Y), 32) {
		h.samples = h.samples[1:]
	}
	h.samples = append(h.samples, &sample{query: q.Clone()})
}

// afterStep records the step that q has just taken.
func (h *history) afterStep(q *distance.Query) {
	last := h.samples[len(h.samples)-1]
	if last.stepCount == 0 {
		last.query.LogSum, last.direction = q.LogSum, make([]float64, len(q.Y))
		kernel.Axpby(last.direction, 1, q.Y, -1, last.query.Y)
	}
	last.stepCount, last.pathLength = last.stepCount+1, last.pathLength+q.StepLength
	if q.StepLength > maxAnchorStep {
		h.samples = nil
	}
}

// selectSamples returns the samples whose gains are to be computed, the first and the last among them.
func (h *history) selectSamples() (selected []*sample) {
	pathLength := math.Inf(1)
	for i, s := range h.samples {
		if s.measured = pathLength+s.pathLength > gainSpacing || i == len(h.samples)-1; s.measured {
			selected, pathLength = append(selected, s), 0
		}
		pathLength += s.pathLength
	}
	return selected
}

// interpolateGains fills in the gains between the measured samples, linearly in the path length.
func (h *history) interpolateGains() {
	first, total := 0, 0.0
	for i, s := range h.samples {
		if s.measured {
			from, position := h.samples[first], 0.0
			for j := first + 1; j < i; j++ {
				position += h.samples[j-1].pathLength
				h.samples[j].gain = distance.Gain{
					Value:    from.gain.Value + (s.gain.Value-from.gain.Value)*position/total,
					Gradient: max(from.gain.Gradient, s.gain.Gradient),
				}
			}
			first, total = i, 0
		}
		total += s.pathLength
	}
}

// pullBack returns the radius of a ball that one step takes into a ball of the given radius.
func pullBack(gain distance.Gain, image float64) float64 {
	// The left side is convex, so Newton's method descends to the root from any point above it.
	const iterations = 4
	r := min(maxAnchorRadius, image/gain.Value, math.Cbrt(image/curvatureAllowance))
	for range iterations {
		excess := r*(gain.Value+r*(gain.Gradient/2+r*curvatureAllowance)) - image
		r -= max(excess, 0) / (gain.Value + r*(gain.Gradient+3*r*curvatureAllowance))
	}
	return r
}

// invariantRadius returns the radius at which L(r) = 1.
func invariantRadius(gain distance.Gain) float64 {
	half := gain.Gradient / 4
	return min((math.Sqrt(half*half+curvatureAllowance*max(1-gain.Value, 0))-half)/curvatureAllowance, maxAnchorRadius)
}

// addAnchors turns the queued histories into anchors.
func (s *Solver) addAnchors(ctx context.Context) error {
	var selected []*sample
	for _, h := range s.histories {
		selected = append(selected, h.selectSamples()...)
	}
	queries, directions := make([]*distance.Query, len(selected)), make([][]float64, len(selected))
	for i, sample := range selected {
		queries[i], directions[i] = &sample.query, sample.direction
	}
	gains, err := s.field.Gains(ctx, queries, directions)
	if err != nil {
		return err
	}
	for i, sample := range selected {
		sample.gain = gains[i]
	}
	for _, h := range s.histories {
		h.interpolateGains()
		radius, sinceAnchor := h.depth, math.Inf(1)
		if radius == 0 {
			radius = invariantRadius(h.samples[0].gain)
		}
		for _, sample := range slices.Backward(h.samples) {
			for range sample.stepCount {
				radius = pullBack(sample.gain, radius)
			}
			if sinceAnchor += sample.pathLength; radius >= minAnchorRadius && sinceAnchor > radius/2 {
				s.anchors.insert(ball{s.field.Point(&sample.query), sample.query.Sketch, safetyFactor * radius, h.end})
				s.anchorCount, sinceAnchor = s.anchorCount+1, 0
			}
		}
	}
	s.histories = nil
	return nil
}
