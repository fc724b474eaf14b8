package energy

import (
	"cmp"
	"math"
	"math/big"
)

// maxCachedLevels bounds the cache: a large network passes through many levels and returns to few.
const maxCachedLevels = 1 << 16

// Polynomial is E = −w (N/2) F(c)/F(N), where the integer F(c) sums the products of P out of N signs,
// c of them positive, in every order.
type Polynomial struct {
	N, P     int
	Repeated bool    // Whether an index may occur more than once in a product.
	Weight   float64 // w > 0; 0 means 1.

	cache map[int]*big.Int
}

// RecurrenceCoefficient returns r_k in F_{k+1} = S F_k − r_k F_{k−1}, where F_k sums the products of
// k signs whose total is S. It removes the products in which the new index has occurred before.
func (p *Polynomial) RecurrenceCoefficient(k int) int64 {
	if p.Repeated {
		return 0
	}
	return int64(k) * int64(p.N-k+1)
}

// evaluate returns F(c).
func (p *Polynomial) evaluate(c int) *big.Int {
	if f, ok := p.cache[c]; ok {
		return f
	}
	s := big.NewInt(int64(2*c - p.N))
	previous, f := big.NewInt(1), new(big.Int).Set(s)
	for k := 1; k < p.P; k++ {
		previous.Mul(previous, big.NewInt(-p.RecurrenceCoefficient(k)))
		previous, f = f, previous.Add(previous, new(big.Int).Mul(s, f))
	}
	if p.cache == nil || len(p.cache) >= maxCachedLevels {
		p.cache = map[int]*big.Int{}
	}
	p.cache[c] = f
	return f
}

// Normalize returns w (N/2) sum/(F(N) t).
func (p *Polynomial) Normalize(sum *big.Int, t float64) float64 {
	if sum.Sign() == 0 {
		return 0
	}
	x := new(big.Float).SetPrec(96).SetInt(sum)
	x.Mul(x, big.NewFloat(cmp.Or(p.Weight, 1)*float64(p.N)/2)).Quo(x, new(big.Float).SetInt(p.evaluate(p.N)))
	energy, _ := x.Quo(x, big.NewFloat(math.Abs(t))).Float64()
	return copySignNonzero(math.Abs(energy), float64(sum.Sign()))
}

// Step implements [Function].
func (p *Polynomial) Step(c int) float64 { return p.SumSteps([]Count{{c, 1}}, 1) }

// Rescale implements [Function].
func (p *Polynomial) Rescale([]int32) (shift int, logUnit float64) { return 0, 0 }

// SumSteps implements [Function].
func (p *Polynomial) SumSteps(steps []Count, t float64) float64 {
	var sum, term, multiplicity big.Int
	for _, s := range steps {
		term.Sub(p.evaluate(s.Level+1), p.evaluate(s.Level))
		sum.Add(&sum, term.Mul(&term, multiplicity.SetInt64(int64(s.Multiplicity))))
	}
	return p.Normalize(&sum, t)
}

// SumLevels implements [Function].
func (p *Polynomial) SumLevels(levels []Count) float64 {
	var sum, term big.Int
	for _, l := range levels {
		sum.Sub(&sum, term.Mul(p.evaluate(l.Level), big.NewInt(int64(l.Multiplicity))))
	}
	return p.Normalize(&sum, 1)
}
