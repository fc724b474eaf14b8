// Package multistep solves the retrieval state of the Hebb memory with k steps of replica symmetry breaking.
//
// At a fixed overlap m the memory is a glass in the field (p/2) mᵖ⁻¹, which [parisi.Search] solves.
// The excess of its magnetization over m is concave in m. Retrieval is the larger root of that
// excess, and the capacity is the load at which its maximum is 0.
package multistep

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/onestep"
	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/numeric/roots"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/internal/parisi"
)

// State has the fields of dam.ParisiState, which documents them.
type State struct {
	M, FreeEnergy              float64
	Q, Breakpoints, Tilts      []float64
	Energy, Response, Residual float64
}

// A Solver continues a one-step solution to more steps, at one temperature.
type Solver struct {
	Hebb    *rs.Hebb
	T       float64
	Steps   int // 0 means enough for an error of freeEnergyTolerance.
	Workers int

	search   *parisi.Search
	ansatz   parisi.Ansatz // of the last evaluation, from which the next one starts
	variance float64       // its Λ, for p = 2
}

const (
	freeEnergyTolerance = 1e-8
	// minimizationTolerance makes the magnetization, whose error is of first order, smooth enough for finite differences.
	minimizationTolerance = 1e-23
	// minResolvedGap is the q_1 − q_0 below which a second step changes f by less than rounding.
	minResolvedGap = 1e-9

	// For p = 2. The tolerance doubles with each secant step, up to 1e-6, since the response has the
	// error of the minimisation. The steps are relative to Λ.
	responseTolerance, maxSecantSteps    = 1e-11, 18
	initialVarianceStep, maxVarianceStep = 1e-4, 0.01

	overlapTolerance = 1e-12
	// The search for m goes away from the one-step value in steps that start at this fraction of 1 − m.
	initialOverlapStep, overlapStepRatio = 1e-3, 6

	// The finite differences at the capacity are these fractions of 1 − m and of the load.
	overlapDifference, loadDifference = 3e-3, 1e-4
	// The capacity has converged after a relative step of loadTolerance, which is the noise of a minimisation with many steps.
	loadTolerance, maxFoldIterations = 1e-7, 20
	// maxCapacityRatio bounds the capacity over that of one step. The ratio is 1.008 at most.
	maxCapacityRatio = 1.1
)

// StageCount is the number of stages that a solution adds to its counter.
const StageCount = 2

// Solve returns the retrieval state at a load. If there is none, the error wraps [assocmem.ErrNoSolution].
func (s *Solver) Solve(ctx context.Context, alpha float64, counter *parallel.Counter) (State, error) {
	isotherm, capacity, atCapacity, err := s.findOneStepCapacity(ctx)
	if err != nil {
		return State{}, err
	}
	start := atCapacity
	if alpha < capacity {
		start, err = isotherm.Solve(alpha)
	}
	switch {
	case err != nil:
		return State{}, err
	case alpha > capacity && (!s.needsMoreSteps(start) || alpha > maxCapacityRatio*capacity):
		return State{}, fmt.Errorf("the load exceeds the capacity, which is %.9g with one step: %w", capacity, assocmem.ErrNoSolution)
	case !s.needsMoreSteps(start):
		counter.Add(StageCount)
		return s.convert(start), nil
	}
	if err := s.addSteps(ctx, min(alpha, capacity), start); err != nil {
		return State{}, err
	}
	counter.Add(1)
	m, err := s.findOverlap(ctx, alpha, start.M, capacity, atCapacity)
	if err != nil {
		return State{}, err
	}
	defer counter.Add(1)
	return s.describe(ctx, alpha, m)
}

// FindCapacity returns the maximum load and the state there. If there is no retrieval at T, the error
// wraps [assocmem.ErrNoSolution].
func (s *Solver) FindCapacity(ctx context.Context, counter *parallel.Counter) (float64, State, error) {
	_, capacity, start, err := s.findOneStepCapacity(ctx)
	if err != nil {
		return 0, State{}, err
	}
	if !s.needsMoreSteps(start) {
		counter.Add(StageCount)
		return capacity, s.convert(start), nil
	}
	if err := s.addSteps(ctx, capacity, start); err != nil {
		return 0, State{}, err
	}
	counter.Add(1)
	capacity, m, err := s.findFold(ctx, capacity, start.M)
	if err != nil {
		return 0, State{}, err
	}
	defer counter.Add(1)
	state, err := s.describe(ctx, capacity, m)
	return capacity, state, err
}

func (s *Solver) findOneStepCapacity(ctx context.Context) (*onestep.Isotherm, float64, onestep.State, error) {
	isotherm, err := onestep.NewIsotherm(s.Hebb, s.T, 0)
	if err != nil {
		return nil, 0, onestep.State{}, err
	}
	capacity, state, err := isotherm.FindCapacity()
	return isotherm, capacity, state, cmp.Or(err, ctx.Err())
}

// needsMoreSteps reports whether more steps can change a one-step state.
func (s *Solver) needsMoreSteps(state onestep.State) bool {
	return s.Steps != 1 && state.Q1-state.Q0 > minResolvedGap
}

// convert returns a one-step state with merged levels to make up Steps.
func (s *Solver) convert(state onestep.State) State {
	result := State{
		M: state.M, FreeEnergy: state.FreeEnergy, Q: []float64{state.Q1}, Tilts: []float64{0},
		Energy: state.Energy, Response: state.Response, Residual: state.Residual,
	}
	if state.Broken {
		result.Q, result.Tilts = []float64{state.Q0, state.Q1}, []float64{0, state.Tilt}
	}
	result.Q, result.Tilts, result.Breakpoints = parisi.PadLevels(result.Q, result.Tilts, s.Steps, s.T)
	return result
}

// addSteps sets up the search, and adds the steps to a one-step state at its load and overlap.
func (s *Solver) addSteps(ctx context.Context, alpha float64, state onestep.State) error {
	gap := state.Q1 - state.Q0
	s.ansatz = parisi.Ansatz{Gaps: []float64{state.Q0, gap, s.temperature() * state.Response}, Tilts: []float64{0, state.Tilt}}
	if s.Hebb.P == 2 {
		d1 := 1 - state.Response
		d0 := d1 - state.Tilt*gap
		variances := []float64{alpha * state.Q0 / (d0 * d0), alpha * gap / (d0 * d1), alpha * s.ansatz.Gaps[2] / d1}
		s.variance = floats.Sum(variances)
		floats.ScaleTo(s.ansatz.Gaps, 1/s.variance, variances)
	}
	s.search = parisi.NewIsingSearch(s.newFunctional(alpha, state.M), s.Workers)
	maxSteps, tolerance := s.Steps, 0.0
	if s.Steps == 0 {
		maxSteps, tolerance = parisi.MaxSteps, freeEnergyTolerance
	}
	solution, err := s.search.Solve(ctx, s.ansatz, maxSteps, tolerance)
	s.ansatz, s.search.Tolerance = solution.Ansatz, minimizationTolerance
	return err
}

func (s *Solver) temperature() float64 { return parisi.RoundTemperature(s.T) }

// A functional is that of the glass in the field of the recalled pattern.
type functional interface {
	parisi.Functional
	Energy(e *parisi.Evaluation) float64
}

func (s *Solver) newFunctional(alpha, m float64) functional {
	if s.Hebb.P == 2 {
		return hopfield{alpha, s.temperature(), m, s.variance}
	}
	return parisi.Mixture{Covariance: s.Hebb.Covariance, Strength: alpha, T: s.temperature(), Field: rs.Signal(s.Hebb.P, m)}
}

// solveGlass returns the evaluation at the stationary point, for a fixed load and overlap.
func (s *Solver) solveGlass(ctx context.Context, alpha, m float64) (*parisi.Evaluation, error) {
	if s.Hebb.P > 2 {
		return s.minimize(ctx, s.newFunctional(alpha, m))
	}
	// The secant method finds the Λ at which the site and the noise have the same response.
	var previous, previousResidual float64
	for step := range maxSecantSteps {
		functional := hopfield{alpha, s.temperature(), m, s.variance}
		e, err := s.minimize(ctx, functional)
		if err != nil {
			return nil, err
		}
		response, err := functional.solveResponse(s.ansatz)
		residual := e.Site.Susceptibility - response
		if err != nil || math.Abs(residual) < responseTolerance*math.Exp2(float64(step)) {
			return e, err
		}
		change := initialVarianceStep * s.variance
		if step > 0 {
			change = -residual * (s.variance - previous) / (residual - previousResidual)
		}
		previous, previousResidual = s.variance, residual
		s.variance += min(max(change, -maxVarianceStep*s.variance), maxVarianceStep*s.variance)
	}
	return nil, fmt.Errorf("the response at m = %v has a residual of %.1g: %w", m, previousResidual, assocmem.ErrNotConverged)
}

func (s *Solver) minimize(ctx context.Context, functional parisi.Functional) (*parisi.Evaluation, error) {
	s.search.Functional = functional
	solution, err := s.search.Minimize(ctx, s.ansatz)
	if err != nil {
		return nil, err
	}
	s.ansatz = solution.Ansatz
	return s.search.Evaluate(s.ansatz), nil
}

// evaluateExcess returns the magnetization of the glass, less m.
func (s *Solver) evaluateExcess(ctx context.Context, alpha, m float64) (float64, error) {
	e, err := s.solveGlass(ctx, alpha, m)
	if err != nil {
		return 0, err
	}
	return e.Site.Magnetization - m, nil
}

// findOverlap returns m at a load, given a guess, and the one-step capacity with the state there.
func (s *Solver) findOverlap(ctx context.Context, alpha, guess, oneStepCapacity float64, atCapacity onestep.State) (float64, error) {
	excessAt := func(m float64) (float64, error) { return s.evaluateExcess(ctx, alpha, m) }
	bracket, found, err := bracketLargerRoot(excessAt, guess, atCapacity.M)
	if err != nil {
		return 0, err
	}
	if found {
		return bracket.FindRoot(excessAt, overlapTolerance)
	}
	// This repeats FindCapacity exactly, so that the load that it returns has a state.
	if err := s.addSteps(ctx, oneStepCapacity, atCapacity); err != nil {
		return 0, err
	}
	capacity, foldOverlap, err := s.findFold(ctx, oneStepCapacity, atCapacity.M)
	if err != nil {
		return 0, err
	}
	if alpha > capacity {
		return 0, fmt.Errorf("the load exceeds the capacity %.9g: %w", capacity, assocmem.ErrNoSolution)
	}
	bracket, found, err = bracketLargerRoot(excessAt, foldOverlap, foldOverlap)
	if err != nil || !found { // Then the load is the capacity, within its error.
		return foldOverlap, err
	}
	return bracket.FindRoot(excessAt, overlapTolerance)
}

// bracketLargerRoot searches from guess: up to 1 if the excess is positive there, and otherwise down to minOverlap.
func bracketLargerRoot(excessAt roots.Func, guess, minOverlap float64) (_ roots.Bracket, found bool, err error) {
	excess, err := excessAt(guess)
	if err != nil {
		return roots.Bracket{}, false, err
	}
	distance := 1 - guess
	if excess < 0 {
		distance = min(minOverlap-guess, 0)
	}
	return roots.ExpandBracket(excessAt, guess, excess, func(yield func(float64) bool) {
		for step := initialOverlapStep * (1 - guess); 0 < step && step < math.Abs(distance); step *= overlapStepRatio {
			if !yield(guess + math.Copysign(step, distance)) {
				return
			}
		}
		yield(guess + distance)
	})
}

// findFold fits a parabola in m to the excess, moves to its vertex, and changes the load to make the excess 0 there.
func (s *Solver) findFold(ctx context.Context, alpha, m float64) (capacity, overlap float64, err error) {
	for range maxFoldIterations {
		dm, dAlpha := overlapDifference*(1-m), loadDifference*alpha
		var excess [4]float64
		for i, at := range [][2]float64{{alpha, m - dm}, {alpha, m + dm}, {alpha + dAlpha, m}, {alpha, m}} {
			excess[i], err = s.evaluateExcess(ctx, at[0], at[1])
			if err != nil {
				return 0, 0, err
			}
		}
		slope, curvature := (excess[1]-excess[0])/(2*dm), (excess[0]+excess[1]-2*excess[3])/(dm*dm)
		overlapStep := -slope / curvature
		loadStep := -(excess[3] + slope*overlapStep/2) * dAlpha / (excess[2] - excess[3])
		if !(curvature < 0 && math.Abs(overlapStep) < 1-m) {
			break
		}
		alpha, m = alpha+loadStep, m+overlapStep
		if math.Abs(loadStep) < loadTolerance*alpha && math.Abs(overlapStep) < dm {
			return alpha, m, nil
		}
	}
	return 0, 0, fmt.Errorf("the search for the capacity stopped at Alpha = %v, m = %v: %w", alpha, m, assocmem.ErrNotConverged)
}

// describe returns the state at a load and its overlap.
func (s *Solver) describe(ctx context.Context, alpha, m float64) (State, error) {
	e, err := s.solveGlass(ctx, alpha, m)
	if err != nil {
		return State{}, err
	}
	// The field's energy −h·m counts the signal −mᵖ/2 p times.
	signalCorrection := rs.Signal(s.Hebb.P, m) * m * (1 - 1/float64(s.Hebb.P))
	state := State{
		M: m, FreeEnergy: signalCorrection - e.Value, Energy: signalCorrection + s.newFunctional(alpha, m).Energy(e),
		Response: e.Site.Susceptibility, Residual: max(e.Residual(), math.Abs(e.Site.Magnetization-m)),
	}
	var q float64
	for _, complement := range e.Site.Complements {
		q = max(q, 1-complement)
		state.Q = append(state.Q, q)
	}
	state.Q, state.Tilts, state.Breakpoints = parisi.PadLevels(state.Q, s.ansatz.Tilts, s.Steps, s.T)
	return state, nil
}
