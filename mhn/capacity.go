package mhn

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// Ensemble is a distribution of random patterns in N dimensions with |ξ|² ≈ N.
type Ensemble int

const (
	// Gaussian patterns have independent standard normal entries.
	Gaussian Ensemble = iota
	// Spherical patterns are uniform on the sphere of radius √N.
	Spherical
)

// String returns "gaussian" or "spherical".
func (e Ensemble) String() string {
	switch e {
	case Gaussian:
		return "gaussian"
	case Spherical:
		return "spherical"
	}
	return fmt.Sprintf("Ensemble(%d)", int(e))
}

// Capacity computes how many random patterns, K = exp(αN), a [Dot] network retrieves as N → ∞. The theory
// is that of Lucibello and Mézard, "The Exponential Capacity of Dense Associative Memories",
// whose λ is β. Patterns of unit length need N times this β.
//
// A pattern ξ is retrieved while its own term exceeds all the others together,
//
//	β|ξ|² > log Σ exp(β ξ′·ξ).
//
// The sum is a random energy model. Of its terms, exp N(α − I(ε)) have the overlap ξ′·ξ = Nε, so
//
//	(1/N) log Σ = max [α − I(ε) + βε]    over the ε with I(ε) ≤ α,
//
// where I = ε²/2 for Gaussian patterns and −½ log(1 − ε²) for spherical ones. Equality with β gives
//
//	Gaussian:   α₁ = β(1 − β/2) up to β = 1, and ½ beyond,
//	Spherical:  α₁ = β(1 − ε) − ½ log(1 − ε²),    ε = 2β/(1 + √(1 + 4β²)).
//
// All patterns are retrieved if each fails with a probability far below 1/K. On the sphere that
// holds up to α₁. Among Gaussian patterns a short one fails first: |ξ|² = ρN has the probability
// exp(−N(ρ − 1 − log ρ)/2), and such a pattern is dominated by the sum at α = ρα₁, or by one other with
// the probability exp N(α − ρ/2). So the union bound is the minimum of
//
//	α = ρα₁ with 2α = ρ − 1 − log ρ,    and    α = (log 2)/4,
//
// which is the second for β ≥ 0.70091.
//
// Real networks approach α₁ from below, as (log N)/N. The other patterns shrink the state to wξ, where the
// pattern's weight w solves (1 − w)/w = exp N(α − α₁(βw)). While the sum has many terms of similar size,
// as it has for β well below 1, half of the patterns are therefore lost at about
//
//	α = max [α₁(βw) + (1/N) log((1 − w)/w)]    over ½ ≤ w < 1.
type Capacity struct {
	Beta     float64 // Inverse temperature, β ≥ 0.
	Ensemble Ensemble
}

// Loads holds values of α = (log K)/N.
type Loads struct {
	Typical float64 // α₁: below it almost every pattern is retrieved, and above it almost none.
	All     float64 // The union bound: below it every pattern is retrieved.
}

// Solve returns both loads, to rounding.
func (c Capacity) Solve() (Loads, error) {
	if err := checkBetas(c.Beta); err != nil {
		return Loads{}, err
	}
	switch c.Ensemble {
	case Gaussian:
		beta := min(c.Beta, 1)
		typical := beta * (1 - beta/2)
		// The equation for ρ, in u = −log ρ, which avoids cancellation as ρ → 1.
		u, err := roots.Find(func(u float64) float64 { return u + math.Expm1(-u) - 2*typical*math.Exp(-u) }, 0, 2)
		if err != nil {
			return Loads{}, fmt.Errorf("mhn: union bound at β = %v: %w", c.Beta, err)
		}
		return Loads{typical, min(typical*math.Exp(-u), math.Ln2/4)}, nil
	case Spherical:
		// Since 1 − ε² = ε/β = 1/(1 + βε), nothing cancels at either end.
		overlap := c.Beta / (0.5 + math.Hypot(0.5, c.Beta))
		typical := overlap/(1+overlap) + math.Log1p(c.Beta*overlap)/2
		return Loads{typical, typical}, nil
	}
	return Loads{}, input.Errorf("Ensemble is %v, expected Gaussian or Spherical", c.Ensemble)
}
