package mhn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
)

// EffectivePotential is Φ on the line that leaves the uniform state u = 1/K in its most unstable
// direction v, the top unit eigenvector of the centred Gram matrix, with the eigenvalue Λ:
//
//	Φ(u + εv) − Φ(u) = ε v·(G u + a) + ½ ε² Λ + (H(u + εv) − log K + ε v·b)/β.
//
// Attractors are maxima of Φ. They lie off this line unless a symmetry holds them on it, so
// it shows how the first bifurcation unfolds, and [Cascade] where it is.
type EffectivePotential struct {
	Network *Network
}

// A Potential is the effective potential of a network, at every β.
type Potential struct {
	Direction []float64 // v, which sums to zero.
	Min, Max  float64   // The range of ε in which no weight is negative.
	Critical  float64   // β_c = K/Λ, at which the curvature at ε = 0 changes sign.

	eigenvalue          float64
	energetic, entropic float64 // v·(G u + a) and v·b
}

// Solve finds the direction. If the patterns are all the same there is none, and the error
// wraps [assocmem.ErrNoSolution].
func (e EffectivePotential) Solve(ctx context.Context) (Potential, error) {
	n := e.Network
	projection, err := PCA{Network: n, Components: 1}.Solve(ctx)
	if err != nil {
		return Potential{}, err
	}
	k, variance := float64(n.set.Count), projection.Variances[0]
	if variance == 0 {
		return Potential{}, fmt.Errorf("mhn: the patterns are all the same, so no direction turns unstable: %w", assocmem.ErrNoSolution)
	}
	v := mat.Col(nil, 0, projection.Scores)
	floats.Scale(1/floats.Norm(v, 2), v)
	p := Potential{Direction: v, Min: -1 / (k * slices.Max(v)), Max: -1 / (k * slices.Min(v)), Critical: 1 / variance, eigenvalue: k * variance}
	for mu, change := range v {
		// The mean of a bias would add only rounding error.
		p.energetic += change * (n.set.Depth[mu] - n.set.Depth[0] - n.set.Norms[mu]/2)
		p.entropic += change * (n.set.Prior[mu] - n.set.Prior[0])
	}
	return p, nil
}

// At returns Φ(u + εv) − Φ(u), for ε from Min to Max and β > 0.
func (p Potential) At(epsilon, beta float64) (float64, error) {
	if err := p.check(epsilon, beta); err != nil {
		return 0, err
	}
	entropy, _ := p.entropy(epsilon)
	return epsilon*(p.energetic+epsilon*p.eigenvalue/2) + entropy/beta, nil
}

// Stationary returns the β at which the potential has zero slope at ε. These points form the lines
// of zero gradient in the plane of β and ε. If there is no one such β > 0, ok is false.
func (p Potential) Stationary(epsilon float64) (beta float64, ok bool) {
	if p.check(epsilon, 1) != nil {
		return 0, false
	}
	_, slope := p.entropy(epsilon)
	if beta = -slope / (p.energetic + epsilon*p.eigenvalue); beta > 0 && !math.IsInf(beta, 1) {
		return beta, true
	}
	return 0, false
}

// Landau returns the coefficients of ε⁰ to ε⁴ in the potential, for β > 0:
//
//	0,    v·(G u + a + b/β),    (Λ − K/β)/2,    K² Σv³/(6β),    −K³ Σv⁴/(12β).
//
// A pitchfork needs both odd ones to vanish. With the cubic one alone the crossing is
// transcritical, and a fold comes first; with the linear one the bifurcation is imperfect.
func (p Potential) Landau(beta float64) ([5]float64, error) {
	if err := p.check(0, beta); err != nil {
		return [5]float64{}, err
	}
	k := float64(len(p.Direction))
	var cubes, fourths float64
	for _, v := range p.Direction {
		cubes, fourths = cubes+v*v*v, fourths+v*v*v*v
	}
	return [5]float64{0, p.energetic + p.entropic/beta, (p.eigenvalue - k/beta) / 2, k * k * cubes / 6 / beta, -k * k * k * fourths / 12 / beta}, nil
}

// entropy returns H(u + εv) − log K + ε v·b, and its slope.
func (p Potential) entropy(epsilon float64) (value, slope float64) {
	k := float64(len(p.Direction))
	value, slope = epsilon*p.entropic, p.entropic
	logs := make([]float64, len(p.Direction))
	for mu, v := range p.Direction {
		logs[mu] = max(1+float64(k*epsilon*v), 1e-300)
	}
	kernel.Log(logs, logs)
	sum := 0.0
	for mu, v := range p.Direction {
		excess := float64(k * epsilon * v) // The conversion forbids a fused sum, which would round differently.
		ratio := 1 + excess
		if ratio <= 0 {
			sum, slope = sum-1, math.Copysign(math.Inf(1), v)
			continue
		}
		// This is log1p: it corrects for the rounding of the sum with 1.
		logarithm := logs[mu] + (excess-(ratio-1))/ratio
		// The excesses sum to zero, so each term may be taken less its linear part.
		sum, slope = sum+excess-ratio*logarithm, slope-v*logarithm
	}
	return value + sum/k, slope
}

func (p Potential) check(epsilon, beta float64) error {
	switch {
	case p.eigenvalue == 0:
		return fmt.Errorf("mhn: this potential does not come from EffectivePotential.Solve: %w", assocmem.ErrInput)
	case !(epsilon >= p.Min && epsilon <= p.Max):
		return input.Errorf("ε is %v, expected a value from %v to %v", epsilon, p.Min, p.Max)
	case beta == 0:
		return input.Errorf("β is 0, where Φ diverges; expected β > 0")
	}
	return checkBetas(beta)
}
