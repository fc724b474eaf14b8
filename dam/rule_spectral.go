package dam

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/dam/internal/rtransform"
	"github.com/assocmem/assocmem/dam/internal/spectral"
)

// Spectral is the pairwise [Rule] that applies a function f to the correlation matrix of the
// patterns, which are the rows of Ξ:
//
//	W = Ξᵀ f(Ω) Ξ,    Ω = ΞΞᵀ/N.
//
// The Hebb rule is f = 1. [Dreaming] and [PseudoInverse] are special cases in closed form.
type Spectral struct {
	// Filter is f. It must be finite for eigenvalues above 0, positive at 1, and safe for concurrent
	// use. It may have kinks and jumps, which make the theory slower.
	Filter func(eigenvalue float64) float64
}

func (s Spectral) validate(p int) error {
	if s.Filter == nil {
		return input.Errorf("Spectral.Filter is nil, expected a function of the eigenvalue")
	}
	return requirePairwise("Spectral", p)
}

// Theory implements [Rule]. Its kernel integrates over the Marchenko–Pastur distribution.
func (s Spectral) Theory(p int) (Theory, error) {
	if err := s.validate(p); err != nil {
		return Theory{}, err
	}
	return Theory{Kernel: func(alpha float64) (func(float64) KernelTerms, error) {
		spectrum, err := rtransform.NewSpectrum(s.Filter, alpha)
		if err != nil {
			return nil, fmt.Errorf("Spectral.Filter: %w", err)
		}
		return func(response float64) KernelTerms { return KernelTerms(spectrum.Evaluate(response)) }, nil
	}}, input.Positive("Spectral.Filter(1)", s.Filter(1))
}

// Activity implements [Rule].
func (Spectral) Activity() Activity { return Activity{} }

// Couplings implements [Rule].
func (s Spectral) Couplings(ctx context.Context, p int, patterns mat.Matrix, _ *rand.Rand) (Couplings, error) {
	if err := cmp.Or(s.validate(p), validatePatterns(patterns, 1)); err != nil {
		return Couplings{}, err
	}
	vectors, weights, err := spectral.Eigenfactor(ctx, patterns)
	if err != nil {
		return Couplings{}, err
	}
	for k, eigenvalue := range weights {
		weights[k] = s.Filter(eigenvalue)
		if err := input.Finite(fmt.Sprintf("Spectral.Filter(%v)", eigenvalue), weights[k]); err != nil {
			return Couplings{}, err
		}
	}
	return Couplings{Vectors: vectors, Weights: weights}, nil
}

// Dreaming is the [Spectral] rule that results from unlearning and consolidation for a time t:
//
//	f(c) = (1 + t)/(1 + tc).
//
// The capacity at T = 0 grows from 0.138 at t = 0 to 1.068 as t → ∞. It exceeds the 1 of
// [PseudoInverse] because at T = 0 even couplings of order 1/t retrieve.
type Dreaming struct {
	Time float64 // t, from 0 to 10⁸.
}

// maxDreamingTime keeps the crossover at α = 1, of width 1/√t, wider than a finite-difference step.
const maxDreamingTime = 1e8

func (d Dreaming) validate(p int) error {
	if d.Time > maxDreamingTime {
		return input.Errorf("Dreaming.Time is %v, expected at most %g; PseudoInverse is the limit", d.Time, maxDreamingTime)
	}
	return cmp.Or(input.AtLeast("Dreaming.Time", d.Time, 0), requirePairwise("Dreaming", p))
}

// Theory implements [Rule].
func (d Dreaming) Theory(p int) (Theory, error) {
	if err := d.validate(p); err != nil || d.Time == 0 {
		return Theory{}, err
	}
	return Theory{Kernel: func(alpha float64) (func(float64) KernelTerms, error) {
		return func(response float64) KernelTerms { return KernelTerms(rtransform.Dreaming(d.Time, alpha, response)) }, nil
	}}, nil
}

// Activity implements [Rule].
func (Dreaming) Activity() Activity { return Activity{} }

// Couplings implements [Rule].
func (d Dreaming) Couplings(ctx context.Context, p int, patterns mat.Matrix, _ *rand.Rand) (Couplings, error) {
	if err := cmp.Or(d.validate(p), validatePatterns(patterns, 1)); err != nil || d.Time == 0 {
		return Couplings{}, err
	}
	vectors, err := spectral.InverseFactor(ctx, patterns, 1/(1+d.Time), d.Time/(1+d.Time))
	return Couplings{Vectors: vectors}, err
}

// PseudoInverse is the [Spectral] rule f(c) = 1/c, whose couplings project on the span of the
// patterns. Retrieval has no noise, so q = m², and at T = 0 it has m = 1 up to α = 1. From that load
// on the projector is the identity, and the neurons are not coupled.
type PseudoInverse struct{}

// Theory implements [Rule].
func (PseudoInverse) Theory(p int) (Theory, error) {
	return Theory{Kernel: func(alpha float64) (func(float64) KernelTerms, error) {
		return func(response float64) KernelTerms { return KernelTerms(rtransform.Projector(alpha, response)) }, nil
	}}, requirePairwise("PseudoInverse", p)
}

// Activity implements [Rule].
func (PseudoInverse) Activity() Activity { return Activity{} }

// Couplings implements [Rule]. The patterns may be linearly dependent.
func (PseudoInverse) Couplings(ctx context.Context, p int, patterns mat.Matrix, _ *rand.Rand) (Couplings, error) {
	if err := cmp.Or(requirePairwise("PseudoInverse", p), validatePatterns(patterns, 1)); err != nil {
		return Couplings{}, err
	}
	vectors, err := spectral.InverseFactor(ctx, patterns, 0, 1)
	return Couplings{Vectors: vectors}, err
}
