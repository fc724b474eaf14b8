package distance

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/parallel"
)

// Softmax sets w to the weights whose logits are z, and shifts z so that it is log w.
func Softmax(w, z []float64) {
	// Subtracted together with a large maximum, the logarithm of the sum would lose its digits.
	kernel.Affine(z, 1, z, -kernel.Max(z))
	sum := kernel.Exp(w, z, 0, kernel.MinExponent)
	kernel.Affine(w, 1/sum, w, 0)
	kernel.Affine(z, 1, z, -math.Log(sum))
}

// Weights sets w to the weights of all patterns at p, and returns their logarithms in temporary
// storage. Near is as for SetPoint. The state must be given a position before it is evaluated again.
func (x *State) Weights(w []float64, p Point, near int) (logWeights []float64) {
	logits := x.findOrigin(p, near, x.Set.all)
	Softmax(w, logits)
	return logits
}

// SetWeights moves the state to Σ w ξ and makes it use w, which must sum to 1, in place of its own
// weights. Trace, Roundoff, Multiply and WeightChange then refer to w.
func (x *State) SetWeights(w []float64) {
	p := x.Set.WeightedPoint(w)
	x.Origin, x.shift, x.complete = ArgMax(w), 0, false
	copy(x.Offset, p.Offset)
	copy(x.previous, p.Offset)
	x.useAllPatterns()
	l := &x.levels[0]
	kernel.Prune(x.weights[:l.to], w, math.Exp(minLogit))
	x.setOperand(x.Offset, false)
	x.computeLogits(x.logits[:l.to], x.norms[:l.to], x.indices)
	copy(l.sum, p.Offset)
	l.evaluated, l.mass, l.sumNorm = true, 1, kernel.Dot(w, x.norms[:l.to])
	l.radius, l.drift = 1, math.Inf(1) // The next evaluation replaces these weights.
	x.combineLevels()
}

// Variance returns tr C.
func (x *State) Variance() float64 {
	sumNorm := 0.0
	for _, l := range x.levels {
		sumNorm += l.sumNorm
	}
	return max(sumNorm/x.mass-kernel.Dot(x.Mean, x.Mean), 0)
}

// WeightChange sets dst = w·(ξ − T(x))·v for all patterns, which is the derivative of the weights
// along v divided by β. It needs a state made by SetWeights.
func (x *State) WeightChange(dst, v []float64) {
	dots, unused := x.temporaries(x.Set.Count)
	x.setOperand(v, false)
	x.project(dots, unused, x.indices)
	kernel.Affine(dots, 1, dots, -kernel.Dot(x.Mean, v))
	kernel.Product(dst, dots, x.weights[:len(dots)])
}

// WeightRoundoff estimates the relative rounding error of the weights that Weights has just computed.
func (x *State) WeightRoundoff(w []float64) float64 {
	logWeights, norms := x.temporaries(len(w))
	magnitude := 1 + x.Beta*kernel.Dot(w, norms) - kernel.Dot(w, logWeights) + (x.Set.maxPrior-x.Set.minPrior)*math.Sqrt(math.Abs(1-kernel.Dot(w, w)))
	return numeric.Epsilon * (2 + math.Sqrt(float64(len(w)))/4) * magnitude
}

// AllWeights returns the weights of all patterns at each point. Near holds a pattern close to each.
func (s *Set) AllWeights(ctx context.Context, beta float64, points []Point, near []int, workerCount int) ([][]float64, error) {
	// A matrix product is several times faster, once enough points share the packing of the patterns.
	const minProductRows, maxProductMagnitude = 24, 3e3
	beta = s.LimitBeta(beta)
	var pairwise *Pairwise
	if len(points) >= minProductRows && s.Count >= SmallSet && beta*s.Radius2+s.biasRange(beta) < maxProductMagnitude {
		pairwise = s.NewPairwise()
	}
	weights, states := make([][]float64, len(points)), make([]*State, workerCount)
	blockSize := min(PairwiseRows, max(pollEntries/(s.Count*s.Stride()), kernel.LaneBlock))
	return weights, parallel.For(ctx, workerCount, (len(points)+blockSize-1)/blockSize, func(worker, block int) error {
		if states[worker] == nil {
			states[worker] = s.NewState(beta, nil)
		}
		from, to := block*blockSize, min((block+1)*blockSize, len(points))
		var coordinates [][]float64
		for i := from; i < to; i++ {
			if weights[i] = make([]float64, s.Count); pairwise == nil {
				states[worker].Weights(weights[i], points[i], near[i])
			} else {
				coordinates = append(coordinates, s.NewVector())
				points[i].Subtract(coordinates[i-from], s.Mean)
			}
		}
		if pairwise != nil {
			pairwise.centeredDistances(weights[from:to], coordinates)
			logits, _ := states[worker].temporaries(s.Count)
			for _, w := range weights[from:to] {
				s.Logits(logits, w, beta)
				Softmax(w, logits)
			}
		}
		return nil
	})
}

// pollEntries pattern coordinates take some tens of milliseconds, after which a context is checked.
const pollEntries = 1 << 28

// AllMeans returns Σ w ξ for each of some weights.
func (s *Set) AllMeans(ctx context.Context, weights [][]float64, workerCount int) ([][]float64, error) {
	centered, means := s.NewCenteredMatrix(), make([][]float64, len(weights))
	return means, parallel.For(ctx, workerCount, (len(weights)+PairwiseRows-1)/PairwiseRows, func(_, block int) error {
		from, to := block*PairwiseRows, min((block+1)*PairwiseRows, len(weights))
		var pruned [][]float64
		for i := from; i < to; i++ {
			means[i], pruned = s.NewVector(), append(pruned, make([]float64, s.Count))
			kernel.Prune(pruned[i-from], weights[i], NegligibleWeight)
		}
		centered.Mul(means[from:to], pruned)
		for _, mean := range means[from:to] {
			kernel.Axpby(mean, 1, mean, 1, s.Mean)
		}
		return nil
	})
}

// NegligibleWeight moves nothing, and as a zero it costs nothing in a matrix product.
const NegligibleWeight = 1e-20

// NewCenteredMatrix returns the patterns less their mean, for products with rows of weights.
func (s *Set) NewCenteredMatrix() *kernel.Matrix[float64] {
	centered, row := kernel.NewMatrix[float64](s.Count, s.Stride()), s.NewVector()
	for pattern := range s.Count {
		s.PatternPoint(pattern).Subtract(row, s.Mean)
		centered.SetRow(pattern, row)
	}
	return centered
}
