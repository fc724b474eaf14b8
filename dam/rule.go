package dam

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// A Rule is a learning rule: it turns patterns into couplings. Wherever a problem has a field of
// this type, nil means the Hebb rule on unbiased patterns. The package provides [Dreaming],
// [PseudoInverse], [Spectral], [Biased], [Examples], [Diluted], [Clipped] and [Noisy], and
// examples/custommodel implements another. The methods must be safe for concurrent use.
type Rule interface {
	// Theory returns the terms of the replica-symmetric equations for the interaction order p.
	// If the theory does not cover that order, the error wraps [assocmem.ErrInput].
	Theory(p int) (Theory, error)

	// Activity returns the bias of the patterns and the constraint on the neurons.
	Activity() Activity

	// Couplings returns the couplings of a finite network, for package dam/sim. The rows of patterns
	// have entries ±1 and must not be modified. All random numbers must come from random.
	Couplings(ctx context.Context, p int, patterns mat.Matrix, random *rand.Rand) (Couplings, error)
}

// Activity describes biased patterns and a constraint on Σσ. Its zero value has neither.
type Activity struct {
	// Mean is the mean b of the independent entries of a random pattern, −1 < b < 1.
	// The overlap with a pattern is m = Σ(ξ − b)σ/(N(1 − b²)).
	Mean float64

	// Stiffness is g ≥ 0 in the energy term g(Σσ − Nb)²/(2N). With +Inf, Σσ is fixed at Nb.
	Stiffness float64
}

// Couplings gives the coupling of every set of p distinct neurons. Its zero value is the Hebb rule.
//
//	W(i₁, …, i_p) = Synapse(Σ_μ Weights[μ] Vectors[μ][i₁] ⋯ Vectors[μ][i_p])
//	H = −(p/2) Σ_{i₁<…<i_p} W σ_{i₁} ⋯ σ_{i_p} / binom(N − 1, p − 1)
type Couplings struct {
	Vectors *mat.Dense // Any number of rows of N entries; nil means the patterns.
	Weights []float64  // One for each vector; nil means all 1.

	// Synapse is called once for each set of neurons, in a fixed order. Nil means the identity.
	Synapse func(sum float64, random *rand.Rand) float64

	// Matrix, if not nil, is W itself for p = 2, and the other fields must be nil. Its diagonal is ignored.
	Matrix mat.Symmetric
}

// Theory holds the terms by which a [Rule] enters the replica-symmetric equations. Its zero value
// is the Hebb rule. With E the mean over the classes and over a standard normal z,
//
//	n = E η tanh X,    m = E ζ tanh X,    q = E tanh² X,    C = (1 − q)/T,
//	X = [a (p/2) nᵖ⁻¹ η + θ + σz]/T,
//	σ² = (q − n²) R′ + n² D + Δ² (p/2) qᵖ⁻¹.
//
// Here m is the overlap that a [State] reports, and n the one in the energy. The field
// θ = g(b − E tanh X) enforces the rule's [Activity], which requires p = 2.
type Theory struct {
	// Classes partitions the neurons. Nil means one class with η = ζ = 1.
	Classes []Class

	// Kernel gives a, R′ and D for p = 2, where nil means [HebbKernel] with no further modes.
	// For p ≥ 3 it must be nil: a = 1 and R′ = D = 0.
	Kernel Kernel

	// NoisePerLoad·α + Noise is the variance of independent random couplings that the rule adds to
	// the Hebb rule's Δ², which is 0 for p = 2 and α for p ≥ 3. Noise requires p = 2.
	NoisePerLoad, Noise float64
}

// A Class is a set of neurons at which the couplings hold the same entry for the recalled pattern.
type Class struct {
	Weight  float64 // The fraction of all neurons. The weights sum to 1.
	Entry   float64 // η, normalised so that E η² = 1.
	Readout float64 // ζ.

	// Transverse is the mean square entry of a further stored vector that is correlated with the
	// pattern, if any. Retrieval is stable against condensing on that vector only if
	// (p(p − 1)/2) nᵖ⁻² E[Transverse·sech² X]/T < 1.
	Transverse float64
}

// A Kernel describes the patterns that are not recalled, for p = 2. Given a load alpha > 0, it
// returns their terms as a smooth function of the response C ≥ 0. A Kernel must be safe for
// concurrent use; the function that it returns need not be.
type Kernel func(alpha float64) (func(response float64) KernelTerms, error)

// KernelTerms holds the value of a [Kernel] at one load and response. Primes are ∂/∂C.
type KernelTerms struct {
	Signal   float64 // a, the factor on the field of the recalled pattern.
	Reaction float64 // R, Onsager's reaction field, with R(0) = 0.
	Slope    float64 // R′. It is +Inf for a response beyond the kernel's domain.
	Variance float64 // D = R′ + a′, computed so that the two terms do not cancel.
	Entropy  float64 // G − CR, where G′ = R and G(0) = 0.
}

// A Mode is a set of Count stored vectors for each pattern, whose entries have the given Variance.
type Mode struct{ Count, Variance float64 }

// HebbKernel returns the kernel of the Hebb rule. It sums over the pattern itself, for which the
// count k and the variance v are 1, and over any further modes:
//
//	a = 1,    R = α Σ k v²C/(1 − vC),    G = −α Σ k [ln(1 − vC) + vC].
func HebbKernel(further ...Mode) Kernel {
	modes := append([]Mode{{Count: 1, Variance: 1}}, further...)
	return func(alpha float64) (func(float64) KernelTerms, error) {
		return func(response float64) KernelTerms {
			terms := KernelTerms{Signal: 1}
			for _, mode := range modes {
				x := mode.Variance * response
				if x >= 1 {
					return KernelTerms{Signal: 1, Slope: math.Inf(1)}
				}
				load, gain := alpha*mode.Count, mode.Variance/(1-x)
				terms.Reaction += load * gain * x
				terms.Slope += load * gain * gain
				terms.Entropy -= load * (math.Log1p(-x) + x/(1-x))
			}
			terms.Variance = terms.Slope
			return terms
		}, nil
	}
}

// requirePairwise rejects an order other than 2 for the named rule.
func requirePairwise(rule string, p int) error {
	if p != 2 {
		return input.Errorf("P is %d, expected P = 2: %s is defined only for pairwise couplings", p, rule)
	}
	return nil
}

// maxVectorBytes limits the Vectors of a [Couplings].
const maxVectorBytes = 4 << 30

// validatePatterns requires a nonempty matrix for which vectorsPerPattern vectors fit in the limit.
func validatePatterns(patterns mat.Matrix, vectorsPerPattern int) error {
	k, n, err := input.Shape("patterns", patterns)
	if size := 8 * float64(k) * float64(n) * float64(vectorsPerPattern); size > maxVectorBytes {
		return input.TooLargef("the rule stores %.1f GiB of vectors for K = %d and N = %d, expected at most 4 GiB", size/(1<<30), k, n)
	}
	return err
}

// mapPatterns returns vectorsPerPattern rows for each pattern, whose entries are f of the pattern's.
func mapPatterns(ctx context.Context, patterns mat.Matrix, vectorsPerPattern int, f func(entry float64) float64) (*mat.Dense, error) {
	if err := validatePatterns(patterns, vectorsPerPattern); err != nil {
		return nil, err
	}
	k, n := patterns.Dims()
	vectors := mat.NewDense(k*vectorsPerPattern, n, nil)
	for index := range k * vectorsPerPattern {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row := mat.Row(vectors.RawRowView(index), index/vectorsPerPattern, patterns)
		for i, entry := range row {
			row[i] = f(entry)
		}
	}
	return vectors, nil
}
