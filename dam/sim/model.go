package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/energy"
	"github.com/assocmem/assocmem/dam/sim/internal/learning"
	"github.com/assocmem/assocmem/dam/sim/internal/overlap"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/validate"
)

const (
	maxOrder    = 64
	maxNeurons  = 1 << 24
	maxPatterns = 1 << 25
	maxBytes    = 4 << 30 // For all the networks of one problem.
	maxSweeps   = 1_000_000_000
	maxLambda   = 1e100

	// maxMagnitude bounds a user's couplings and energies, so that no cost overflows.
	maxMagnitude = 1e50

	defaultSweeps = 100
)

const input = validate.Checker("sim")

// Model is the energy of a finite memory. With S_μ = ξ_μ·σ it is one of
//
//	distinct indices:  E = −(N/2) Σ_μ Σ_{i₁<…<i_p} ξ_{i₁}σ_{i₁} ⋯ ξ_{i_p}σ_{i_p} / binom(N, p)
//	repeated indices:  E = −(N/2) Σ_μ (S_μ/N)ᵖ
//	a learning rule:   E = H of its [dam.Couplings], plus the term of its [dam.Activity]
//	exponential:       E = −Σ_μ exp(λ S_μ)
//	a potential:       E = N Σ_μ f(S_μ/N)
//
// The weight of a state is exp(−E/T). In the first three, T is that of [dam.Memory].
// Set exactly one of P, Lambda and Potential.
type Model struct {
	P       int // Order of the interaction, from 2 to 64 and at most N.
	Indices dam.Indices
	Lambda  float64 // λ of the exponential memory, 0 < λ ≤ 1e100.

	// Rule is the learning rule, with P; nil means the Hebb rule. Its couplings have distinct indices.
	Rule dam.Rule

	// RuleSeed selects what the rule draws in [New] and [Random]: examples, dilution or noise.
	RuleSeed uint64

	Potential Potential
}

// A Potential is the energy per neuron f(m) that a pattern contributes at the overlap m, from −1 to 1.
// It must be safe for concurrent use. The potential −m²/2 gives Hopfield's network.
type Potential interface {
	Energy(overlap float64) float64
}

// PotentialFunc makes a function a [Potential].
type PotentialFunc func(overlap float64) float64

// Energy returns f(overlap).
func (f PotentialFunc) Energy(overlap float64) float64 { return f(overlap) }

func (m Model) isExponential() bool { return m.Lambda != 0 }

// validate returns an error unless the model can store k patterns of n entries.
func (m Model) validate(n, k int) error {
	switch {
	case !(m.Lambda >= 0 && m.Lambda <= maxLambda):
		return input.Errorf("Lambda is %v, expected 0 < Lambda ≤ 1e100, or 0 for a memory of order P", m.Lambda)
	case m.isExponential() && m.P != 0:
		return input.Errorf("P is %d and Lambda is %v, expected only one of them", m.P, m.Lambda)
	case m.Potential != nil && (m.P != 0 || m.isExponential()):
		return input.Errorf("P is %d and Lambda is %v, expected 0 for both with a Potential", m.P, m.Lambda)
	case holdsNil(m.Rule) || holdsNil(m.Potential):
		return input.Errorf("Rule or Potential holds a nil pointer or function, expected a value")
	case m.P < 2 && (m.Rule != nil || !m.isExponential() && m.Potential == nil):
		return input.Errorf("P is %d, expected P ≥ 2, or Lambda > 0 or a Potential without a Rule", m.P)
	case m.Indices != dam.Distinct && m.Indices != dam.Repeated:
		return input.Errorf("Indices is %v, expected dam.Distinct or dam.Repeated", m.Indices)
	case m.Rule != nil && m.Indices == dam.Repeated && m.P > 2:
		return input.Errorf("Indices is %v, expected dam.Distinct with a Rule", m.Indices)
	case n < max(m.P, 1):
		return input.Errorf("N is %d, expected N ≥ %d", n, max(m.P, 1))
	case k < 1:
		return input.Errorf("K is %d, expected K ≥ 1", k)
	case m.P > maxOrder:
		return input.TooLargef("P is %d, expected P ≤ %d", m.P, maxOrder)
	case n > maxNeurons || k > maxPatterns || estimateBytes(n, k) > maxBytes:
		return input.TooLargef("N is %d and K is %d, expected N ≤ %d, K ≤ %d and at most 4 GiB at a little over one bit per entry", n, k, maxNeurons, maxPatterns)
	}
	activity := m.activity()
	if !(math.Abs(activity.Mean) < 1 && activity.Stiffness >= 0 && (activity.Stiffness <= maxMagnitude || m.hasFixedActivity())) {
		return input.Errorf("the Rule has the activity %+v, expected −1 < Mean < 1, and a Stiffness from 0 to %g or +Inf", activity, maxMagnitude)
	}
	return nil
}

func holdsNil(value any) bool {
	v := reflect.ValueOf(value)
	return (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil()
}

func (m Model) activity() dam.Activity {
	if m.Rule == nil {
		return dam.Activity{}
	}
	return m.Rule.Activity()
}

func (m Model) hasFixedActivity() bool { return math.IsInf(m.activity().Stiffness, 1) }

// estimateChainBytes returns the memory of two chains on k patterns of n entries.
func estimateChainBytes(n, k int) int64 { return 64*int64(n) + 32*int64(k) }

// estimateBytes returns the memory of k patterns and of two chains on them.
func estimateBytes(n, k int) int64 {
	return int64(n)*int64(8*kernel.CountMaskWords(k)) + estimateChainBytes(n, k)
}

// computeLoad returns α for a valid network.
func (m Model) computeLoad(n, k int) (float64, error) {
	switch {
	case m.isExponential():
		return math.Log(float64(k)) / float64(n), nil
	case m.P == 0:
		return float64(k) / float64(n), nil
	}
	alpha, err := dam.Network{P: m.P, N: n, Finite: true}.Load(float64(k))
	if err != nil {
		return 0, fmt.Errorf("sim: load: %w", err)
	}
	return alpha, nil
}

// validateRun checks the settings of a chain.
func validateRun(t float64, sweeps int) error {
	return cmp.Or(input.AtLeast("T", t, 0), input.OptionalCount("Sweeps", sweeps, maxSweeps))
}

// newHamiltonian returns the energy of the patterns. The key seeds the rule.
func (m Model) newHamiltonian(ctx context.Context, patterns *signs.Matrix, key stream.Key) (chain.Hamiltonian, error) {
	h := overlap.Hamiltonian{Patterns: patterns}
	switch {
	case m.Rule != nil:
		return learning.Apply(ctx, m.Rule, m.P, patterns, key.Child(ruleStream).Hash(m.RuleSeed), maxBytes)
	case m.isExponential():
		h.NewFunction = func() energy.Function { return energy.Exponential{N: patterns.N, Lambda: m.Lambda} }
	case m.Potential != nil:
		table, err := m.tabulatePotential(ctx, patterns.N)
		if err != nil {
			return nil, err
		}
		h.NewFunction = func() energy.Function { return table }
	default:
		h.NewFunction = func() energy.Function {
			return &energy.Polynomial{N: patterns.N, P: m.P, Repeated: m.Indices == dam.Repeated}
		}
	}
	return h, nil
}

func (m Model) tabulatePotential(ctx context.Context, n int) (energy.Table, error) {
	table := make(energy.Table, n+1)
	for level := range table {
		overlap := float64(2*level-n) / float64(n)
		value := m.Potential.Energy(overlap)
		if !(math.Abs(value) <= maxMagnitude) {
			return nil, input.Errorf("Potential is %v at the overlap %v, expected a value within ±%g", value, overlap, maxMagnitude)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		table[level] = float64(n) * value
	}
	return table, nil
}

// describe identifies the model in a [Record], for k patterns of n entries. A function is identified
// by a checksum of its values, to ten digits since processors round differently.
func (m Model) describe(ctx context.Context, n, k int) (string, error) {
	text := fmt.Sprintf("P:%d Indices:%v Lambda:%v", m.P, m.Indices, m.Lambda)
	switch {
	case m.Rule != nil:
		rule, err := learning.Describe(ctx, m.Rule, m.P, n, k)
		return fmt.Sprintf("{%s Rule:%s RuleSeed:%d}", text, rule, m.RuleSeed), err
	case m.Potential != nil:
		table, err := m.tabulatePotential(ctx, n)
		return fmt.Sprintf("{%s Potential:%.10g}", text, stream.ComputeChecksum(table)), err
	}
	return "{" + text + "}", nil
}
