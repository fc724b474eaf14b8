package distance

import (
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
)

const (
	// denseBlockGroups groups of queries share each tile of keys while it is in the cache.
	denseBlockGroups = 12
	// denseTileEntries coordinates of a tile fit in the level 2 cache, beside the queries and their sums.
	denseTileEntries = 1 << 14
)

// solveDense visits every pattern. With η and y the centered pattern and query, and c the bias,
// a logit is the product of the key (η, c − ½β|η|²) with (βy, 1), less ½β|y|². Under a mask m,
// where bounds on distances do not apply, the key is (η, c, η²) and the operand (βmy, 1, −½βm).
func (a *attention) solveDense(ctx context.Context) error {
	s, n, lanes := a.Set, a.Set.Dimension, kernel.ActiveLanes[float64]()
	keyLength := n + 1
	if a.Masked {
		keyLength += n
	}
	center, keys := s.sampleMedian(), kernel.NewTable[float64](s.Count, keyLength, kernel.LaneBlock)
	for pattern := range s.Count {
		row := keys.Row(pattern)
		kernel.Axpby(row, 1, s.Row(pattern)[:n], -1, center)
		row[n] = a.Beta*(s.Depth[pattern]-s.maxDepth) + (s.Prior[pattern] - s.maxPrior)
		if a.Masked {
			kernel.Product(row[n+1:], row[:n], row[:n])
		} else {
			row[n] -= a.Beta * kernel.Dot(row[:n], row[:n]) / 2
		}
	}
	if a.valuesAreKeys {
		a.values, a.center = keys, center[:n]
	} else {
		a.packValues(s.all)
	}

	blockSize := denseBlockGroups * lanes.Width
	tileLength := min(max(denseTileEntries/keyLength/kernel.LaneBlock, 2)*kernel.LaneBlock, tileSize)
	return parallel.For(ctx, a.Workers, (a.QueryCount+blockSize-1)/blockSize, func(worker, block int) error {
		var groups []*denseGroup
		for first := block * blockSize; first < min((block+1)*blockSize, a.QueryCount); first += lanes.Width {
			groups = append(groups, a.newDenseGroup(lanes, first, center, keyLength))
		}
		scratch := newScanner[float64]()
		for tile := range slices.Chunk(s.all, tileLength) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			for _, g := range groups {
				positions := append(scratch.tile[:0], tile...)
				lanes.Logits(scratch.logits, keys, positions, g.operand, g.maxima)
				g.sums.add(scratch.logits, positions, g.maxima, a.values)
			}
		}
		for _, g := range groups {
			g.sums.flush()
			for lane := range min(lanes.Width, a.QueryCount-g.first) {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				magnitude := g.norms[lane] + 2*(s.biasRange(a.Beta)+math.Abs(g.maxima[lane]))
				a.store(&g.sums, lane, g.maxima[lane], magnitude, worker, g.first+lane)
			}
		}
		return nil
	})
}

// A denseGroup holds consecutive queries, one in each lane.
type denseGroup struct {
	first         int
	operand       []float64
	norms, maxima []float64 // β|y|², and the largest logit so far
	sums          average[float64]
}

func (a *attention) newDenseGroup(lanes *kernel.Lanes[float64], first int, center []float64, keyLength int) *denseGroup {
	s, n, width := a.Set, a.Set.Dimension, lanes.Width
	g := &denseGroup{first: first, operand: kernel.Aligned[float64]((1 + keyLength) * width), norms: make([]float64, width), maxima: make([]float64, width)}
	y, mask := s.NewVector(), s.NewVector()
	for lane := range width {
		a.Query(min(first+lane, a.QueryCount-1), y, mask)
		for j := range n {
			y[j] -= center[j]
			if a.Masked {
				y[j], g.operand[(2+n+j)*width+lane] = mask[j]*y[j], -a.Beta*mask[j]/2
			}
			g.operand[(1+j)*width+lane] = a.Beta * y[j]
		}
		g.norms[lane], g.maxima[lane] = a.Beta*kernel.Dot(y, y), lowestLogit
		g.operand[lane], g.operand[(1+n)*width+lane] = -g.norms[lane]/2, 1
	}
	g.sums.reset(lanes, a.ValueCount, math.Log(attentionTolerance/float64(s.Count)))
	return g
}
