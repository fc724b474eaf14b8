package distance

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
)

// The methods in this file refer to the state as last evaluated. They omit the levels that
// Multiply omits at the same tolerance.

// BetaDerivative sets dst = ∂T/∂log β, which is the covariance of ξ with ℓ − prior.
func (x *State) BetaDerivative(dst []float64, tolerance float64) {
	factors, _ := x.temporaries(x.blockSize())
	x.sumCentered(dst, tolerance, func(from, to int) []float64 {
		kernel.Product(factors[:to-from], x.energeticLogits(factors, from, to), x.weights[from:to])
		return factors[:to-from]
	})
}

// Moments are those of p = √β (ξ − T(x))·v under the weights, for a unit vector v.
type Moments struct {
	Second, Third, Fourth float64
	// SecondRate is ∂Second/∂log β at fixed x and v.
	SecondRate float64
}

// Moments returns the moments along v. It sets gradient to the mean of p² (ξ − T(x)), which is the
// derivative of Second with respect to x, divided by β.
func (x *State) Moments(gradient, v []float64, tolerance float64) (m Moments) {
	origin, center, meanLogit := x.Set.Row(x.Origin), kernel.Dot(x.Mean, v), 0.0
	first, second := x.temporaries(x.blockSize())
	x.sumCentered(gradient, tolerance, func(from, to int) []float64 {
		p, terms, weights := first[:to-from], second[:to-from], x.weights[from:to]
		kernel.ProjectRows(p, terms, x.Set.rows, x.indices[from:to], origin, v)
		kernel.Affine(p, x.rootBeta, p, -x.rootBeta*center)
		kernel.Product(terms, weights, p)
		kernel.Product(terms, terms, p)
		m.Second, m.Third = m.Second+kernel.Sum(terms), m.Third+kernel.Dot(terms, p)
		kernel.Product(p, p, p)
		m.Fourth += kernel.Dot(terms, p)
		logits := x.energeticLogits(p, from, to)
		m.SecondRate, meanLogit = m.SecondRate+kernel.Dot(terms, logits), meanLogit+kernel.Dot(weights, logits)
		return terms
	})
	m = Moments{m.Second / x.mass, m.Third / x.mass, m.Fourth / x.mass, m.SecondRate / x.mass}
	m.SecondRate += m.Second * (1 - meanLogit/x.mass)
	return m
}

// sumCentered sets dst to the sum of term·(ξ − T(x)), divided by the sum of the weights.
// ComputeTerms returns the terms of a range of the support.
func (x *State) sumCentered(dst []float64, tolerance float64, computeTerms func(from, to int) []float64) {
	clear(dst)
	total, blockSize := 0.0, x.blockSize()
	for i := range x.levels {
		l := &x.levels[i]
		if !l.evaluated || i > 0 && x.Beta*l.sumNorm+l.mass*x.meanNorm < tolerance*x.mass {
			continue
		}
		for from := l.from; from < l.to; from += blockSize {
			to := min(from+blockSize, l.to)
			terms := computeTerms(from, to)
			total += kernel.Sum(terms)
			kernel.SumRows(dst, x.Set.rows, x.indices[from:to], terms, x.Set.Row(x.Origin))
		}
	}
	kernel.Axpby(dst, 1/x.mass, dst, -total/x.mass, x.Mean)
}

// energeticLogits returns the part of some logits that is proportional to β. It may use buffer.
func (x *State) energeticLogits(buffer []float64, from, to int) []float64 {
	s := x.Set
	if s.minPrior == s.maxPrior {
		return x.logits[from:to]
	}
	for i, pattern := range x.indices[from:to] {
		buffer[i] = x.logits[from+i] - (s.Prior[pattern] - s.Prior[x.Origin])
	}
	return buffer[:to-from]
}

// LogWeight returns the logarithm of the weight of one pattern.
func (x *State) LogWeight(pattern int) float64 {
	logits, norms := x.temporaries(1)
	x.computeLogits(logits, norms, x.Set.all[pattern:pattern+1])
	return logits[0] - x.shift - math.Log(x.mass)
}

// Project returns (ξ − origin)·v and |ξ − origin|² for each pattern.
func (s *Set) Project(origin, v []float64) (dots, squares []float64) {
	dots, squares = newProjection(s.Count), newProjection(s.Count)
	kernel.ProjectRows(dots, squares, s.rows, s.all, origin, v)
	return dots, squares
}
