package dam

import (
	"fmt"
	"math"
)

// Indices says which products of p neurons a network couples. The two choices give the same
// signal, but for p ≥ 3 different noise, and so different capacities. For p = 2 they agree.
type Indices int

const (
	// Distinct couples p different neurons. It is the network that eq. (89) of the paper describes:
	//
	//	H = −p!/(2Nᵖ⁻¹) Σ_μ Σ_{i₁<…<i_p} ξ_{i₁}σ_{i₁} ⋯ ξ_{i_p}σ_{i_p}
	Distinct Indices = iota

	// Repeated lets a neuron occur more than once in a product, as Krotov and Hopfield do:
	//
	//	H = −(N/2) Σ_μ m_μᵖ,    m_μ = (1/N) Σ_i ξ_i σ_i
	//
	// The terms of p−2, p−4, … neurons that this adds are as noisy as those of p, and divide the
	// capacity at T = 0 by (2p−3)!!/(p−1)!, which is 1.5 for p = 3 and 2.5 for p = 4.
	Repeated
)

// String returns "distinct" or "repeated".
func (i Indices) String() string { return nameOf(i, "distinct", "repeated") }

// nameOf returns the name of a constant, or the number of a value that has none.
func nameOf[T ~int](value T, names ...string) string {
	if value < 0 || int(value) >= len(names) {
		return fmt.Sprintf("%T(%d)", value, int(value))
	}
	return names[value]
}

// Network is the size of a real network. It converts between a number of patterns K and the
// load α of the theory, for either choice of [Indices]:
//
//	α = p! K/(2Nᵖ⁻¹)
//
// The paper's α = K/Nᵖ⁻¹ lacks the factor p!/2. K is a float64, since it can exceed the range of an int.
type Network struct {
	P int // Order of the interaction, p ≥ 2.
	N int // Number of neurons, N ≥ p.

	// Finite asks for the form that makes the variance of the noise on a stored pattern exact
	// at this N, with distinct indices. It is the one to compare with a simulation:
	//
	//	α = (p/2)(K − 1)/binom(N − 1, p − 1)
	Finite bool
}

// Load returns the load α of k ≥ 1 patterns.
func (n Network) Load(k float64) (float64, error) {
	if err := input.AtLeast("K", k, 1); err != nil {
		return 0, err
	}
	perLoad, noiseless, err := n.computeScale()
	if err != nil {
		return 0, err
	}
	return n.rejectOverflow((k - noiseless) / perLoad)
}

// Patterns returns the number of patterns K, not rounded, that makes the load alpha.
func (n Network) Patterns(alpha float64) (float64, error) {
	if err := input.AtLeast("Alpha", alpha, 0); err != nil {
		return 0, err
	}
	perLoad, noiseless, err := n.computeScale()
	if err != nil {
		return 0, err
	}
	return n.rejectOverflow(alpha*perLoad + noiseless)
}

// computeScale returns the coefficients of K = α·perLoad + noiseless.
func (n Network) computeScale() (perLoad, noiseless float64, err error) {
	if _, err := newModel(n.P, Distinct); err != nil {
		return 0, 0, err
	}
	if n.N < n.P {
		return 0, 0, input.Errorf("N is %d, expected N ≥ P = %d", n.N, n.P)
	}
	if n.Finite {
		noiseless = 1
	}
	perLoad = 2 / float64(n.P)
	for k := 1.0; k < float64(n.P); k++ {
		perLoad *= (float64(n.N) - noiseless*k) / k
	}
	perLoad, err = n.rejectOverflow(perLoad)
	return perLoad, noiseless, err
}

func (n Network) rejectOverflow(x float64) (float64, error) {
	if math.IsInf(x, 0) {
		return 0, input.TooLargef("at P = %d and N = %d the conversion overflows a float64; decrease P or N", n.P, n.N)
	}
	return x, nil
}
