package parisi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// A Search minimises a [Functional] over the overlaps and the tilts. It is the sliding Frank–Wolfe
// method: insert atoms where the test of exactness fails, minimise over all atoms by BFGS, and repeat.
// Every stage lowers P, so that more steps never give a lower free energy, and no stage assumes a phase.
type Search struct {
	Functional Functional
	// Tolerance, if not 0, replaces the predicted decrease of P at which a minimisation ends.
	Tolerance float64

	// By worker.
	sites       []Site
	evaluations []Evaluation
}

// NewIsingSearch returns a Search for spins ±1. It is not safe for concurrent use.
func NewIsingSearch(functional Functional, workers int) *Search {
	s := &Search{Functional: functional, evaluations: make([]Evaluation, workers)}
	for range workers {
		s.sites = append(s.sites, new(IsingSite))
	}
	return s
}

// NewSphericalSearch returns a Search for spherical spins, whose evaluations are too short to share between workers.
func NewSphericalSearch(functional Functional) *Search {
	return &Search{Functional: functional, sites: []Site{SphericalSite{}}, evaluations: make([]Evaluation, 1)}
}

// A Solution is an ansatz at which P is stationary.
type Solution struct {
	Ansatz
	Value float64
	// Error estimates by how much more steps could lower P. It is 0 if the ansatz passes the test of
	// exactness, and is not computed if it has all the steps that were asked for, up to MaxSteps − 1.
	Error float64
}

const (
	// MaxSteps is the largest k that a Search optimises.
	MaxSteps = 64
	// MultistartSteps is the k up to which steps are added one at a time, from several starts.
	MultistartSteps = 4

	// minBatchSteps is the requested k from which several steps are added at once from the start.
	// A search never ends on its tolerance with fewer, so that it improves on every shorter one.
	minBatchSteps = 2 * MultistartSteps
	// stepMargin multiplies the predicted number of steps, so that one more stage is rarely needed.
	stepMargin = 1.1
	// failedGainFactor discounts an estimated gain that no insertion achieves, since P is then too
	// convex for the estimate. A larger error than that leaves is a failure of the search.
	failedGainFactor = 1e-4
	// maxStages is far above the usual log₂ k.
	maxStages = 100

	// valueNoise is the rounding error of P, where that is of order 1.
	valueNoise = 2e-14
	// minGain is the smallest decrease of P that justifies a new step.
	minGain = 1e-13

	// logitTolerance is the relative error of an overlap that solves its own equation.
	logitTolerance = 1e-11
)

// massFractions are the trial fractions of an adjacent atom that go to a new one. The first is optimal
// where q(x) is continuous. The last is the start if none lowers P before the other atoms have moved.
var massFractions = []float64{0.27, 0.07, 0.015, 2e-3, 2e-4, 1e-5, 0.03}

var errNotStationary = fmt.Errorf("the functional still decreases after %d insertions of steps: %w", maxStages, assocmem.ErrNotConverged)

func (s *Search) temperature() float64 { return s.Functional.Temperature() }

// Evaluate returns the evaluation at a, which is valid until the next call of a method.
func (s *Search) Evaluate(a Ansatz) *Evaluation { return s.evaluate(0, a) }

func (s *Search) evaluate(worker int, a Ansatz) *Evaluation {
	s.Functional.Evaluate(&s.evaluations[worker], s.sites[worker], a)
	return &s.evaluations[worker]
}

// symmetricLogits are those of the overlaps at which the replica-symmetric equation is sampled.
var symmetricLogits = []float64{-18, -8, -4, -2.5, -1.5, -0.7, 0, 0.6, 1.2, 1.8, 2.5, 3.3, 4.5, 6, 9, 14, 22, 40}

// SolveSymmetric returns the ansatz without steps that has the lowest P.
func (s *Search) SolveSymmetric() (Ansatz, error) {
	if s.temperature() == 0 {
		return Ansatz{[]float64{1, 0}, []float64{0}}, nil
	}
	ansatzAt := func(logit float64) Ansatz {
		return Ansatz{[]float64{logistic(logit), logistic(-logit)}, []float64{0}}
	}
	defectAt := func(logit float64) float64 { return s.evaluate(0, ansatzAt(logit)).Defects[0] }
	// The defect is at least 0 at q = 0 and at most 0 at q = 1.
	best, minValue := Ansatz{}, math.Inf(1)
	compareMinimum := func(logit float64) {
		value := s.evaluate(0, ansatzAt(logit)).Value
		if value < minValue {
			best, minValue = ansatzAt(logit), value
		}
	}
	bracket := roots.Bracket{B: math.Inf(-1), FB: 1}
	for _, logit := range symmetricLogits {
		bracket = roots.Bracket{A: bracket.B, FA: bracket.FB, B: logit, FB: defectAt(logit)}
		switch {
		case bracket.FA <= 0 || bracket.FB > 0:
		case math.IsInf(bracket.A, -1):
			compareMinimum(bracket.A)
		default:
			root, err := bracket.FindRoot(roots.NoError(defectAt), logitTolerance)
			if err != nil {
				return Ansatz{}, err
			}
			compareMinimum(root)
		}
	}
	if bracket.FB > 0 {
		compareMinimum(bracket.B)
	}
	return best, nil
}

// Solve adds steps to a stationary ansatz until there are maxSteps, or none lowers P, or the estimated
// error is below tolerance.
func (s *Search) Solve(ctx context.Context, start Ansatz, maxSteps int, tolerance float64) (Solution, error) {
	maxSteps = min(maxSteps, MaxSteps)
	current := Solution{Ansatz: start, Value: s.evaluate(0, start).Value}
	for range maxStages {
		next, err := s.advance(ctx, current, maxSteps, tolerance)
		if err != nil || next.Value >= current.Value {
			return next, cmp.Or(err, ctx.Err())
		}
		current = next
	}
	return Solution{}, errNotStationary
}

// Exchange improves a solution that has too few steps to resolve all the jumps of q(x), and can therefore
// be one of several local minima. It adds a step and merges each pair of adjacent atoms in turn, for as
// long as that lowers P.
func (s *Search) Exchange(ctx context.Context, current Solution) (Solution, error) {
	k := current.StepCount()
	for range maxStages {
		larger, err := s.advance(ctx, current, k+1, 0)
		if err != nil {
			return Solution{}, err
		}
		best := current
		for i := 1; i <= k+1 && larger.StepCount() > k; i++ {
			candidate, err := s.Minimize(ctx, larger.merge(i, s.temperature()))
			if errors.Is(err, assocmem.ErrNotConverged) { // A merger can be far from any minimum.
				continue
			}
			if err != nil {
				return Solution{}, err
			}
			if candidate.Value < best.Value {
				best = candidate
			}
		}
		if best.Value > current.Value-valueError {
			return current, nil
		}
		current = best
	}
	return Solution{}, errNotStationary
}

// advance returns a solution with more steps and a lower P. If none is needed or none exists, it
// returns current with its estimated error.
func (s *Search) advance(ctx context.Context, current Solution, maxSteps int, tolerance float64) (Solution, error) {
	k := current.StepCount()
	if k >= maxSteps && k < MaxSteps {
		return current, nil
	}
	instabilities := s.findInstabilities(current.Ansatz)
	current.Error = sumGains(instabilities)
	if k >= maxSteps || current.Error < tolerance && k >= minBatchSteps {
		return current, nil
	}
	// A start is tried unless another has achieved more than its estimated gain. Over all
	// atoms, a single insertion can gain much more than its estimate.
	insertions, gainMargin := selectSingleInsertions(instabilities), 1/minRelativeGain
	if k >= MultistartSteps || k > 0 && maxSteps >= minBatchSteps {
		needed := float64(k) * stepMargin * math.Pow(current.Error/max(tolerance, minGain), 0.25) // The error falls as 1/k⁴.
		target := min(max(int(math.Ceil(needed)), k+1, minBatchSteps), maxSteps)
		insertions, gainMargin = selectBatches(instabilities, target-k), 1
	}
	best := current
	for _, insertion := range insertions {
		if gainMargin*sumGains(insertion) < current.Value-best.Value {
			break
		}
		next, err := s.addSteps(ctx, current, insertion)
		if err != nil {
			return Solution{}, err
		}
		if next.Value < best.Value {
			best = next
		}
	}
	if best.Value > current.Value-minGain {
		current.Error *= failedGainFactor
		return current, nil
	}
	return best, nil
}

func sumGains(instabilities []instability) (sum float64) {
	for _, i := range instabilities {
		sum += i.gain
	}
	return sum
}

func compareGains(a, b instability) int { return cmp.Compare(a.gain, b.gain) }

// selectSingleInsertions returns the starts for one more step, by descending gain. Instabilities in
// consecutive levels belong to one continuous part of q(x) and lead to the same minimum, so they share a start.
func selectSingleInsertions(instabilities []instability) (insertions [][]instability) {
	first := 0
	for n, i := range instabilities {
		if n+1 == len(instabilities) || instabilities[n+1].level != i.level+1 {
			insertions = append(insertions, []instability{slices.MaxFunc(instabilities[first:n+1], compareGains)})
			first = n + 1
		}
	}
	slices.SortFunc(insertions, func(a, b []instability) int { return compareGains(b[0], a[0]) })
	return insertions
}

// selectBatches groups the instabilities into batches of comparable gains, by descending gain. A batch
// has up to count of them, at most one in a level, in ascending order.
func selectBatches(instabilities []instability, count int) (batches [][]instability) {
	ranked := slices.SortedFunc(slices.Values(instabilities), func(a, b instability) int { return compareGains(b, a) })
	for len(ranked) > 0 {
		var batch []instability
		for threshold := minRelativeGain * ranked[0].gain; len(ranked) > 0 && ranked[0].gain > threshold; ranked = ranked[1:] {
			isTaken := slices.ContainsFunc(batch, func(other instability) bool { return other.level == ranked[0].level })
			if len(batch) < count && !isTaken {
				batch = append(batch, ranked[0])
			}
		}
		slices.SortFunc(batch, func(a, b instability) int { return cmp.Compare(a.level, b.level) })
		batches = append(batches, batch)
	}
	return batches
}

// minRelativeGain is the factor by which halving a level reduces the gain of each half.
const minRelativeGain = 1.0 / 32

// addSteps inserts atoms with the largest trial mass that lowers P, and minimises.
func (s *Search) addSteps(ctx context.Context, current Solution, instabilities []instability) (Solution, error) {
	cuts := make([]cut, len(instabilities))
	for n, i := range instabilities {
		cuts[n] = i.cut
	}
	var start Ansatz
	for _, fraction := range massFractions {
		start = s.insertAtoms(current.Ansatz, cuts, fraction)
		if s.evaluate(0, start).Value < current.Value {
			break
		}
	}
	next, err := s.Minimize(ctx, start)
	if err != nil {
		return Solution{}, err
	}
	pruned := s.prune(next)
	if pruned.StepCount() == next.StepCount() {
		return next, nil
	}
	return s.Minimize(ctx, pruned.Ansatz)
}

// minDistinctRatio is the relative mass and gap above which two atoms are not worth testing for a merger.
const minDistinctRatio = 0.1

// prune merges the adjacent atoms whose separation does not lower P: those that coincide, or of which one has no mass.
func (s *Search) prune(solution Solution) Solution {
	for i := solution.StepCount(); i > 0; i-- {
		massRatio := solution.mass(i-1, s.temperature()) / solution.mass(i, s.temperature())
		if i == solution.StepCount() && solution.Gaps[i+1] == 0 { // The last atom is fixed.
			massRatio = min(solution.mass(i-1, s.temperature())/max(solution.Tilts[i], 1), 1)
		}
		if min(massRatio, 1/massRatio, solution.Gaps[i]/floats.Sum(solution.Gaps[i:])) > minDistinctRatio {
			continue
		}
		merged := solution.merge(i, s.temperature())
		value := s.evaluate(0, merged).Value
		if value < solution.Value+minGain/2 {
			solution = Solution{Ansatz: merged, Value: value}
		}
	}
	return solution
}
