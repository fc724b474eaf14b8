package replica

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/glass"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/internal/parisi"
)

// Parisi is the equilibrium of a mixed p-spin glass in a field, with k steps of replica-symmetry
// breaking. The Hamiltonian is H₀ − Field·Σ σ, where H₀ is Gaussian with
//
//	E H₀(σ)H₀(τ) = N ξ(σ·τ/N)/2,    ξ(q) = qᴾ or Σ Mixture[p] qᵖ.
//
// For ξ = qᵖ each set of p spins has a coupling of variance p!/(2N^(p−1)), and P = 2 is the
// Sherrington–Kirkpatrick model. Papers that write N ξ for the covariance have half this ξ.
//
// With overlaps q_i, tilts y_i = m_i/T, θ = qξ′ − ξ and z standard normal, the free energy is the largest
//
//	f = −E Ψ_0(Field + z√v_0) + ¼ Σ y_i [θ(q_i) − θ(q_(i−1))] − [ξ(1) − ξ(q_k) − (1 − q_k) ξ′(q_k)]/(4T),
//
// where v_0 = ξ′(q_0)/2, v_i = [ξ′(q_i) − ξ′(q_(i−1))]/2, and for Ising spins
//
//	Ψ_k(x) = T ln 2cosh(x/T),    Ψ_(i−1)(x) = (1/y_i) ln E exp(y_i Ψ_i(x + z√v_i)).
//
// T = 0 is solved exactly, with Ψ_k = |x|, q_k = 1 and finite tilts. Any k gives a lower bound on the
// true f, whose error falls as 1/k⁴.
type Parisi struct {
	P     int     // Order of the interaction, from 2 to 64. Leave it 0 with a Mixture.
	T     float64 // Temperature, finite and ≥ 0.
	Field float64 // Uniform field, finite.

	// Steps is k, at most 1000. If it is 0, k is the least that the phase needs: 0 where replica
	// symmetry holds, 1 where one step is exact, and about 40 where q(x) has a continuous part. Then f
	// is right to 1e-7 for Ising spins and 1e-9 for spherical ones, and the energy to about 1e-6, both
	// in units of √ξ(1). Steps that would raise f by less than 1e-13 may come back merged.
	Steps int

	Workers  int                   // For the Hessians of solutions with many steps. 0 means all cores.
	Progress func(done, total int) // Counts the stages of the solution. It may be nil.

	// Mixture holds the coefficients of ξ, which must not be negative, by order from 2 to 64.
	Mixture map[int]float64

	// Spherical replaces the spins ±1 by real ones with Σσ² = N. The measure on the sphere has mass 1,
	// so the paramagnet has f = −ξ(1)/(4T). For the surface measure add −(T/2)(1 + ln 2π).
	Spherical bool
}

// A Hierarchy is a solution of [Parisi]. All its quantities are per spin.
type Hierarchy struct {
	Breakpoints []float64 // m_0 = 0 to m_(k+1) = 1. At T = 0 all but the last are 0; see Tilts.
	Q           []float64 // q(x) = Q[i] for m_i < x < m_(i+1). The last is the Edwards–Anderson overlap.

	FreeEnergy, Energy, Magnetization float64

	// Entropy is −∂f/∂T. For Ising spins with too few Steps it can be negative. For spherical ones it
	// is at most 0, and −Inf at T = 0.
	Entropy float64

	// Residual is the largest error in the equations q_i = ⟨Ψ_i′²⟩.
	Residual float64

	// Tilts holds y_i = m_i/T for i ≤ k, which stay finite at T = 0.
	Tilts []float64
	// Response is (1 − q_k)/T, the susceptibility within a pure state, which stays finite at T = 0.
	Response float64
}

// Overlap returns q(x), to plot or for its distribution P(q).
func (h Hierarchy) Overlap() Overlap { return Overlap{h.Breakpoints, h.Q} }

const (
	maxParisiOrder = 64
	maxParisiSteps = 1000

	// continuousSteps is the number of steps that Steps = 0 gives a continuous q(x).
	continuousSteps = 40

	// maxSingleJumpRatio is a ratio of orders up to which random starts find no competing minima.
	// Those need orders so far apart that each has its own jump of q(x).
	maxSingleJumpRatio = 2

	// The targets of the estimated error of f, which is right to a factor of about 1.5, and its documented bounds.
	isingTolerance, sphericalTolerance   = 6e-8, 3e-11
	isingErrorBound, sphericalErrorBound = 1e-7, 1e-9

	// maxEnergyRatio bounds T and the field in the unit of energy, and minStrength bounds ξ(1) from
	// below at T = 0, so that nothing overflows or underflows.
	maxEnergyRatio, minStrength = 100, 1e-200
)

// Solve returns the solution. With up to four steps, every overlap and breakpoint is optimal. More
// are optimised until f has the accuracy of Steps = 0, and the rest subdivide the continuous parts of
// q(x), so more steps never give a lower f. Within about 1% of a continuous transition, f changes by less
// than 1e-13 with the breakpoints, which are then approximate.
//
// No phase is assumed. Steps are inserted wherever the solution fails the test of exactness: that
// each q_i is a global maximum of ∫ ξ″(q) [⟨Ψ′²⟩ − q] dq. With Steps = 0 the result passes that test
// to the stated accuracy, or the error wraps [assocmem.ErrNotConverged]. Between the dynamic and
// Kauzmann temperatures the equilibrium is still the paramagnet.
func (p Parisi) Solve(ctx context.Context) (Hierarchy, error) {
	mixture, errMixture := checkMixture(p.P, p.Mixture, maxParisiOrder)
	workers, errWorkers := parallel.Workers(p.Workers)
	if errWorkers != nil {
		errWorkers = fmt.Errorf("replica: %w", errWorkers)
	}
	err := cmp.Or(errMixture, input.AtLeast("T", p.T, 0), input.Finite("Field", p.Field),
		input.OptionalCount("Steps", p.Steps, maxParisiSteps), errWorkers)
	if err != nil {
		return Hierarchy{}, err
	}
	h, err := p.solve(ctx, mixture, workers)
	if err != nil {
		return Hierarchy{}, fmt.Errorf("replica: Parisi solution for ξ = %v at T = %v, Field = %v: %w", mixture, p.T, p.Field, err)
	}
	return h, nil
}

// checkMixture returns the coefficients of ξ, from either an order or a mixture.
func checkMixture(order int, mixture map[int]float64, maxOrder int) (map[int]float64, error) {
	if len(mixture) == 0 {
		return map[int]float64{order: 1}, input.Count("P", order, 2, maxOrder)
	}
	if order != 0 {
		return nil, input.Errorf("P is %d and Mixture is set, expected only one of them", order)
	}
	var sum float64
	for _, p := range slices.Sorted(maps.Keys(mixture)) {
		if err := cmp.Or(input.Count("an order in Mixture", p, 2, maxOrder), input.AtLeast(fmt.Sprintf("Mixture[%d]", p), mixture[p], 0)); err != nil {
			return nil, err
		}
		sum += mixture[p]
	}
	return mixture, input.Positive("the sum of Mixture", sum)
}

// normalizeMixture returns ξ/ξ(1), and √ξ(1).
func normalizeMixture(mixture map[int]float64) (covariance glass.Covariance, std float64) {
	total, normalized := glass.NewMixture(mixture).Value(1), map[int]float64{}
	for p, c := range mixture {
		normalized[p] = c / total
	}
	return glass.NewMixture(normalized), math.Sqrt(total)
}

func (p Parisi) solve(ctx context.Context, mixture map[int]float64, workers int) (Hierarchy, error) {
	covariance, std := normalizeMixture(mixture)
	unit := max(std, p.T/maxEnergyRatio, math.Abs(p.Field)/maxEnergyRatio)
	functional := parisi.Mixture{
		Covariance: covariance, Strength: std / unit * std / unit,
		T: parisi.RoundTemperature(p.T / unit), Field: p.Field / unit,
	}
	if functional.T == 0 {
		functional.Strength = max(functional.Strength, minStrength)
	}
	search, tolerance, errorBound := parisi.NewIsingSearch(functional, workers), isingTolerance, isingErrorBound
	if p.Spherical {
		search, tolerance, errorBound = parisi.NewSphericalSearch(functional), sphericalTolerance, sphericalErrorBound
	}
	counter := parallel.NewCounter(3, p.Progress)
	symmetric, err := search.SolveSymmetric()
	if err != nil {
		return Hierarchy{}, err
	}
	counter.Add(1)
	solution, err := search.Solve(ctx, symmetric, cmp.Or(p.Steps, parisi.MaxSteps), tolerance)
	if err != nil {
		return Hierarchy{}, err
	}
	if p.Steps == 0 && solution.Error > errorBound {
		return Hierarchy{}, fmt.Errorf("with %d steps f still has an error of %.1g; set Steps to get a lower bound: %w",
			solution.StepCount(), solution.Error*unit, assocmem.ErrNotConverged)
	}
	counter.Add(1)
	switch {
	case p.Steps == 0 || p.Steps > parisi.MultistartSteps:
		solution, err = search.Refine(ctx, solution, cmp.Or(p.Steps, continuousSteps))
	case solution.StepCount() == p.Steps && covariance.OrderRatio() > maxSingleJumpRatio:
		solution, err = search.Exchange(ctx, solution)
	}
	if err != nil {
		return Hierarchy{}, err
	}
	h := p.newHierarchy(functional, unit, solution.Ansatz, search.Evaluate(solution.Ansatz))
	counter.Add(1)
	return h, nil
}

// newHierarchy converts a solution to the problem's units, with merged levels to make up Steps.
func (p Parisi) newHierarchy(functional parisi.Mixture, unit float64, a parisi.Ansatz, e *parisi.Evaluation) Hierarchy {
	h := Hierarchy{
		FreeEnergy: -unit * e.Value, Magnetization: e.Site.Magnetization,
		Energy: unit * functional.Energy(e), Entropy: functional.Entropy(e), Residual: e.Residual(),
		Response: e.Site.Susceptibility / unit,
	}
	if functional.T == 0 && p.Spherical { // The entropy diverges, so it needs the true T, however small.
		h.Entropy = (math.Log(p.T)+math.Log(e.Site.Susceptibility/unit))/2 + functional.CouplingEntropy(e)
	}
	floats.Scale(1/unit, a.Tilts)
	h.Q, h.Tilts, h.Breakpoints = parisi.PadLevels(a.Overlaps(), a.Tilts, p.Steps, math.Abs(p.T))
	return h
}
