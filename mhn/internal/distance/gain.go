package distance

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
)

const (
	// gainTolerance is the fraction of the weight that an estimate of the gain may omit.
	gainTolerance = 1e-2
	// The Lanczos iteration takes at least minGainSteps, and stops when no lane's estimate
	// increases by more than gainAccuracy.
	minGainSteps, maxGainSteps, gainAccuracy = 3, 12, 0.005
	// maxGainMagnitude keeps the error of the gain in float32 below gainAccuracy.
	maxGainMagnitude = 4e3
)

// A Gain is an estimate, to about 1%, of the largest eigenvalue of the Jacobian βC.
type Gain struct {
	Value    float64
	Gradient float64 // the length of its gradient
}

// A linearization holds the weights of a group, for repeated products with its Jacobians.
type linearization[T kernel.Float] struct {
	positions []int32
	weights   []T
	operand   []T
	mass      [maxWidth]float64
	means     [maxWidth][]float64 // in units of the index's scale
	lanczos   [maxWidth]krylov.Lanczos
	vector    []float64
}

// Gains estimates the gain at each query, whose LogSum must be within 1 of the true value.
// Directions holds a guess of the leading eigenvector for each.
func (f *Field) Gains(ctx context.Context, queries []*Query, directions [][]float64) ([]Gain, error) {
	for _, q := range queries {
		q.mode = f.chooseMode(q, true, maxGainMagnitude)
	}
	gains := make([]Gain, len(queries))
	return gains, f.eachGroup(ctx, queries, groupTask{
		func(s *scanner[float32], _ int, members []int) error {
			return s.estimateGains(ctx, gains, directions, members)
		},
		func(s *scanner[float64], _ int, members []int) error {
			return s.estimateGains(ctx, gains, directions, members)
		},
	})
}

func (s *scanner[T]) estimateGains(ctx context.Context, gains []Gain, directions [][]float64, members []int) error {
	l, dimension := &s.linear, s.index.Set.Dimension
	s.linearize()
	newVectors := func() [][]float64 {
		vectors, table := make([][]float64, len(members)), kernel.NewTable[float64](len(members), dimension, 1)
		for lane := range vectors {
			vectors[lane] = table.Row(lane)
		}
		return vectors
	}
	vectors := newVectors()
	for lane, v := range vectors {
		// The random part reveals a mode that the guess does not excite.
		guess := directions[members[lane]][:dimension]
		kernel.Affine(v, 1/math.Sqrt(float64(dimension)), krylov.FillRandom(v, members[lane]), 0)
		if length := math.Sqrt(kernel.Dot(guess, guess)); length > 0 {
			kernel.Axpby(v, 1, v, math.Copysign(1/length, kernel.Dot(v, guess)), guess)
		}
		l.lanczos[lane].Start(v)
	}

	// In these units the eigenvalues are the gains.
	unit := s.beta * s.index.scale * s.index.scale
	var values, bounds [maxWidth]float64
	for step, converged := 1, false; !converged; step++ {
		products := newVectors()
		s.multiply(products, vectors, false, unit)
		converged = step >= minGainSteps
		for lane, product := range products {
			alpha, beta := l.lanczos[lane].Extend(product)
			bounds[lane] += math.Abs(alpha) + 2*beta
			value := l.lanczos[lane].MaxRitzValue(bounds[lane] + 1)
			converged = converged && value-values[lane] < gainAccuracy*max(value, 1)
			values[lane], vectors[lane] = value, l.lanczos[lane].Next()
		}
		converged = converged || step == min(dimension, maxGainSteps)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}

	// The gradient of the gain is the third moment Σ w (v·d)² d along its eigenvector v.
	vectors, moments := newVectors(), newVectors()
	for lane, v := range vectors {
		l.lanczos[lane].RitzResidual(values[lane])
		l.lanczos[lane].RitzVector(v)
	}
	s.multiply(moments, vectors, true, unit)
	for lane, moment := range moments {
		kernel.Axpby(moment, 1, moment, -values[lane], l.means[lane])
		gain := Gain{values[lane], math.Sqrt(unit * kernel.Dot(moment, moment))}
		if s.queries[0].mode.onGrid {
			gain = Gain{max(1-gridSharpening*(1-gain.Value), 0), gridSharpening * math.Sqrt(gridSharpening) * gain.Gradient}
		}
		gains[members[lane]] = gain
	}
	return nil
}

func (s *scanner[T]) linearize() {
	l, a, dimension := &s.linear, &s.average, s.index.Set.Dimension
	l.positions, l.weights = l.positions[:0], l.weights[:0]
	s.computeAverage(s.keys.full, dimension, gainTolerance, func(positions []int32) {
		l.positions, l.weights = append(l.positions, positions...), append(l.weights, s.logits[:len(positions)*s.Width]...)
	})
	for lane := range s.queries {
		l.mass[lane], l.means[lane] = a.totals[lane], resized(l.means[lane], dimension)
		a.column(l.means[lane], lane, 1/l.mass[lane])
	}
}

// multiply sets dst = factor·Σ w t η for each lane, where t = (η − mean)·v, or t² if squared is set.
func (s *scanner[T]) multiply(dst, vectors [][]float64, squared bool, factor float64) {
	l, a, dimension := &s.linear, &s.average, s.index.Set.Dimension
	l.operand = resized(l.operand, (dimension+1)*s.Width)
	clear(l.operand)
	for lane, v := range vectors {
		l.operand[lane] = T(-kernel.Dot(v, l.means[lane]))
		for j, component := range v {
			l.operand[(j+1)*s.Width+lane] = T(component)
		}
	}
	a.reset(s.Lanes, dimension, 0)
	for from := 0; from < len(l.positions); from += tileSize {
		positions := l.positions[from:min(from+tileSize, len(l.positions))]
		s.Logits(s.logits, s.keys.full, positions, l.operand, s.discard)
		terms := s.logits[:len(positions)*s.Width]
		if squared {
			s.Multiply(terms, terms)
		}
		s.Multiply(terms, l.weights[from*s.Width:])
		a.accumulate(terms, positions, s.keys.full)
	}
	a.flush()
	for lane := range dst {
		a.column(dst[lane], lane, factor/l.mass[lane])
	}
}
