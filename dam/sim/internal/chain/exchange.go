package chain

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/stream"
	"github.com/assocmem/assocmem/internal/kernel"
)

// exchangeTieTolerance is the relative difference of two costs below which an exchange is a tie at T = 0.
const exchangeTieTolerance = 1e-10

// Exchange is a chain that conserves Σσ. It treats each spin of the minority sign as a particle.
// An update removes one particle and reinserts it at any vacant neuron, its own included, with the
// Boltzmann weight. Exchanges with a single random partner would mix far more slowly at low T,
// where both neurons must have a weak field.
type Exchange struct {
	Field
	spins     []int8
	particles []int // The neuron of each particle.
	random    *rand.Rand

	isCold, isFrozen bool
	costs, weights   []float64
	neuron           [1]int
}

// NewExchange starts a chain at spins. The field must track them at the temperature t.
func NewExchange(field Field, spins []int8, t float64, noise stream.Key) *Exchange {
	var neurons [2][]int
	for i, spin := range spins {
		neurons[(spin+1)/2] = append(neurons[(spin+1)/2], i)
	}
	return &Exchange{
		Field: field, spins: spins, random: noise.NewRand(), isCold: t == 0,
		particles: slices.MinFunc(neurons[:], func(a, b []int) int { return len(a) - len(b) }),
		costs:     make([]float64, len(spins)), weights: make([]float64, len(spins)),
	}
}

// IsFrozen implements [Chain].
func (c *Exchange) IsFrozen() bool { return c.isFrozen }

// Sweep reinserts each particle once.
func (c *Exchange) Sweep(ctx context.Context) error {
	hasMoved := false
	for index, origin := range c.particles {
		c.flipOne(origin)
		if err := estimateAll(ctx, c.Field, c.costs); err != nil {
			return err
		}
		for _, i := range c.particles {
			if i != origin {
				c.costs[i] = math.MaxFloat64
			}
		}
		if c.isCold {
			c.particles[index] = c.findBestVacancy(origin)
		} else {
			c.particles[index] = c.drawVacancy(origin)
		}
		c.flipOne(c.particles[index])
		hasMoved = hasMoved || c.particles[index] != origin
	}
	c.isFrozen = c.isCold && !hasMoved
	return ctx.Err()
}

func (c *Exchange) flipOne(i int) {
	c.neuron[0] = i
	c.Flip(c.neuron[:])
}

// findBestVacancy returns the neuron of minimum cost, and prefers origin in a tie.
func (c *Exchange) findBestVacancy(origin int) int {
	errorBound, _ := c.Bounds(0)
	best, limit := origin, slices.Min(c.costs)+2*errorBound
	for i, estimate := range c.costs {
		if estimate > limit || i == origin {
			continue
		}
		if cost, bestCost := c.ExactCost(i), c.ExactCost(best); cost < bestCost-exchangeTieTolerance*math.Abs(bestCost) {
			best = i
		}
	}
	return best
}

// drawVacancy proposes a neuron by the estimated costs, and corrects their error by a Metropolis–Hastings step.
func (c *Exchange) drawVacancy(origin int) int {
	kernel.Affine(c.weights, -1, c.costs, 0)
	remainder := kernel.Exp(c.weights, c.weights, -kernel.Max(c.weights), kernel.MinExponent) * c.random.Float64()
	proposal := origin
	remainder, c.weights[origin] = remainder-c.weights[origin], 0
	for i := 0; remainder > 0 && i < len(c.weights); i++ {
		if c.weights[i] > 0 {
			proposal, remainder = i, remainder-c.weights[i]
		}
	}
	errorBound, _ := c.Bounds(0)
	threshold := c.random.ExpFloat64()
	if threshold > 2*errorBound || threshold > (c.ExactCost(proposal)-c.costs[proposal])-(c.ExactCost(origin)-c.costs[origin]) {
		return proposal
	}
	return origin
}
