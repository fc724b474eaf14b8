package overlap

import (
	"cmp"
	"context"
	"math"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/poll"
	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// outlierDeviations is the number of standard deviations √N that the lanes should cover.
	outlierDeviations = 4

	// outlierBlockSize is the number of lanes that one vector pass tests for outliers.
	outlierBlockSize = 2 * kernel.MaskBlock

	// maxPadding is the |S| of the padding that every laneStore can hold, and that one batch can add.
	maxPadding = 2*chain.MaxBatch + 1
)

// powerSums tracks S_μ = ξ_μ·σ and the sums of its powers, in lanes of a limited range. The few
// patterns whose S exceeds that range are outliers: their lanes hold only a part of S.
type powerSums struct {
	lanes          laneStore
	k, paddedCount int
	neutral        int // The smallest |S|, 0 or 1.

	excess        []int32 // S_μ less its lane; 0 except for outliers.
	outliers      []int
	threshold     int // The maximum |S| that is not made an outlier.
	safeFlipCount int // Flips for which no lane can leave its range.
	padding       int // The S of the lanes past K. They move like a pattern of −1, which no mask selects.

	s1, s2, s3 int64 // The sums of the powers of the lanes, without the padding.
}

// newPowerSums retains sums, which holds the S_μ of n neurons.
func newPowerSums(ctx context.Context, lanes laneStore, sums []int32, n int) (powerSums, error) {
	k, limit := len(sums), lanes.limit()
	p := powerSums{lanes: lanes, k: k, paddedCount: 64 * kernel.CountMaskWords(k), neutral: n % 2, excess: sums, threshold: limit}
	if n > limit { // A higher threshold makes fewer outliers, but they must be selected more often.
		p.threshold = min(max(limit*3/4, int(outlierDeviations*math.Sqrt(float64(n)))), limit*7/8)
	}
	err := poll.Range(ctx, k, 1, func(from, to int) {
		for mu := from; mu < to; mu++ {
			p.store(mu, int(sums[mu]))
		}
	})
	if err == nil {
		p.selectOutliers()
	}
	return p, err
}

func (p *powerSums) get(mu int) int { return p.lanes.get(mu) + int(p.excess[mu]) }

// store puts S_μ in its lane, or else in its excess.
func (p *powerSums) store(mu, s int) {
	lane := s
	if max(s, -s) > p.threshold {
		lane, p.outliers = p.neutral, append(p.outliers, mu)
	}
	p.lanes.set(mu, lane)
	p.excess[mu] = int32(s - lane)
}

func (p *powerSums) selectOutliers() {
	previous := p.outliers
	p.outliers = p.outliers[:0]
	for _, mu := range previous {
		p.store(mu, p.get(mu))
	}
	p.resetPadding()
	for from := 0; from < p.k; from += outlierBlockSize {
		to := min(from+outlierBlockSize, p.paddedCount)
		if p.lanes.findMaxAbs(from, to) <= p.threshold {
			continue
		}
		for mu := from; mu < to; mu++ {
			if s := p.lanes.get(mu); max(s, -s) > p.threshold {
				p.store(mu, s)
			}
		}
	}
	p.safeFlipCount = cmp.Or((p.lanes.limit()-p.threshold)/2, math.MaxInt)
	p.applyMoves([]kernel.Move{{}})
}

func (p *powerSums) resetPadding() {
	for mu := p.k; mu < p.paddedCount; mu++ {
		p.lanes.set(mu, p.neutral)
	}
	p.padding = p.neutral
}

// applyFlips applies up to chain.MaxBatch moves, and selects the outliers before a lane can leave its range.
func (p *powerSums) applyFlips(moves []kernel.Move) {
	for len(moves) > 0 {
		count := min(len(moves), p.safeFlipCount)
		p.applyMoves(moves[:count])
		moves, p.safeFlipCount = moves[count:], p.safeFlipCount-count
		if p.safeFlipCount == 0 {
			p.selectOutliers()
		}
	}
}

func (p *powerSums) applyMoves(moves []kernel.Move) {
	total := 0
	for i := range moves {
		total += moves[i][1]
	}
	if padding := p.padding - total; max(padding, -padding) > maxPadding {
		p.resetPadding()
	}
	p.padding -= total
	s1, s2, s3 := p.lanes.add(moves, total)
	padding := int64(p.padding)
	paddingSum := int64(p.paddedCount-p.k) * padding
	p.s1, p.s2, p.s3 = s1-paddingSum, s2-paddingSum*padding, s3-paddingSum*padding*padding
}

// computeExcessPowers returns what the lane of an outlier lacks of S, S² and S³.
func (p *powerSums) computeExcessPowers(mu int) (d1, d2, d3 int64) {
	lane := int64(p.lanes.get(mu))
	s := lane + int64(p.excess[mu])
	return s - lane, s*s - lane*lane, s*s*s - lane*lane*lane
}
