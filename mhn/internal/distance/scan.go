package distance

import (
	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// tileSize rows of logits stay in the first-level cache, together with the queries.
	tileSize = 2*leafSize + 32
	// Screening by sketches pays only if it removes some patterns. If more than maxSurvival of
	// a tile pass, the next few tiles are not screened, and twice as many after the next failure.
	maxSurvival, minBypassTiles, maxBypassTiles = 0.7, 2, 16
	// lowestLogit stands for −Inf, and is safe to subtract from in float32.
	lowestLogit = -1e30
	// maxWidth bounds kernel.Lanes.Width.
	maxWidth = 32
)

// A scanner computes the logits of a group of queries, tile by tile. It skips the patterns whose
// logits are below the thresholds of all queries. Each worker has its own.
type scanner[T kernel.Float] struct {
	*kernel.Lanes[T]
	index   *Index
	keys    *keys[T]
	beta    float64
	queries []*Query

	x, sketchX []T // the operands of Lanes.Logits
	thresholds []T
	maxima     []T // of the logits so far
	logits     []T // of the current tile
	masks      []uint32
	tile       []int32
	discard    []T

	average average[T]
	linear  linearization[T]
}

func newScanner[T kernel.Float]() *scanner[T] {
	lanes := kernel.ActiveLanes[T]()
	return &scanner[T]{
		Lanes: lanes, thresholds: make([]T, lanes.Width), maxima: make([]T, lanes.Width), discard: make([]T, lanes.Width),
		logits: kernel.Aligned[T]((tileSize + kernel.LaneBlock) * lanes.Width), masks: make([]uint32, tileSize), tile: make([]int32, 0, tileSize),
	}
}

// resized returns n elements, with arbitrary values, in the storage of buffer if it is large enough.
func resized[T kernel.Float](buffer []T, n int) []T {
	if cap(buffer) < n {
		return kernel.Aligned[T](n)
	}
	return buffer[:n]
}

// load puts at most Width queries in the lanes. Spare lanes repeat the last query.
func (s *scanner[T]) load(index *Index, beta float64, queries []*Query) {
	s.index, s.keys, s.beta, s.queries = index, keysOf[T](index), beta, queries
	s.x = s.loadOperand(s.x, index.Set.Dimension, func(q *Query) []float64 { return q.Y })
	if index.axes != nil {
		s.sketchX = s.loadOperand(s.sketchX, index.SketchLength(), func(q *Query) []float64 { return q.Sketch })
	}
	for lane := range s.Width {
		s.maxima[lane], s.thresholds[lane] = lowestLogit, lowestLogit
	}
}

func (s *scanner[T]) query(lane int) *Query { return s.queries[min(lane, len(s.queries)-1)] }

// loadOperand returns the rows (−½β|y|², βy, β, 1), without the last if the set is unbiased.
func (s *scanner[T]) loadOperand(x []T, dimension int, coordinates func(*Query) []float64) []T {
	width, factor := s.Width, s.beta*s.index.scale
	x = resized(x, (dimension+3)*width)
	for lane := range width {
		q := s.query(lane)
		x[lane] = T(-s.beta * q.norm / 2)
		for j, v := range coordinates(q)[:dimension] {
			x[(j+1)*width+lane] = T(factor * v)
		}
		x[(dimension+1)*width+lane], x[(dimension+2)*width+lane] = T(factor*s.index.scale), 1
	}
	if !s.index.Set.Biased {
		return x[:len(x)-width]
	}
	return x
}

// scan calls visit with the positions of each tile, whose logits are then in s.logits.
// Visit may overwrite both, and may raise the thresholds.
func (s *scanner[T]) scan(visit func(positions []int32)) {
	bypass, nextBypass, acceptingLane := 0, minBypassTiles, 0
	flush := func() {
		positions := s.tile
		s.tile = s.tile[:0]
		if bypass--; bypass < 0 && s.index.axes != nil {
			count := len(positions)
			s.Logits(s.logits, s.keys.sketch, positions, s.sketchX, s.discard)
			positions = s.Select(positions, s.masks, s.logits, positions, s.thresholds)
			if float64(len(positions)) > maxSurvival*float64(count) {
				bypass, nextBypass = nextBypass, min(2*nextBypass, maxBypassTiles)
			} else {
				nextBypass = minBypassTiles
			}
		}
		if len(positions) > 0 {
			s.Logits(s.logits, s.keys.full, positions, s.x, s.maxima)
			visit(positions)
		}
	}
	s.index.visitLeaves(s.queries[0].Sketch, func(n *node) bool {
		// The lane that accepted the last node is likely to accept this one.
		for range s.queries {
			if n.maxLogit(s.beta, n.squaredGap(s.queries[acceptingLane].Sketch)) >= float64(s.thresholds[acceptingLane]) {
				return true
			}
			if acceptingLane++; acceptingLane == len(s.queries) {
				acceptingLane = 0
			}
		}
		return false
	}, func(n *node) {
		if len(s.tile)+n.to-n.from > tileSize {
			flush()
		}
		s.tile = append(s.tile, s.index.Set.all[n.from:n.to]...)
	})
	flush()
}
