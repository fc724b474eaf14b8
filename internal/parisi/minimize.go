package parisi

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/optimize"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// P depends on q_0 as q_0² or, for the order p, as q_0ᵖ. That can be too little for a minimisation to
// determine q_0, or to move it away from 0, so its own equation is solved in alternation with BFGS.
const (
	// BFGS is trusted with a q_0/(q_1 − q_0) above minInitialRatio, and a relative defect below maxLowestDefect.
	minInitialRatio, maxLowestDefect = 5e-3, 1e-6
	// smallOverlapRatio is the minimum ratio from which the equation is solved, so that the sign of the defect is no rounding error.
	smallOverlapRatio = 0.05
	// minOverlap is the q_0 below which its defect is mostly rounding error. It counts as 0.
	minOverlap = 1e-9
	// negligibleChange of q_0, relative to its value, needs no further minimisation.
	negligibleChange = 1e-3
	// maxAlternations is twice the number that occurs. Each one lowers P.
	maxAlternations = 6
)

// BFGS ends at these predicted decreases, with up to [MultistartSteps] steps and with more.
// The errors of the overlaps and the energy are about their square roots.
const fewStepsTolerance, manyStepsTolerance = 1e-18, 1e-15

// maxDrift bounds Σ y_i v_i, which is at most about p at a minimum. Two terms of that size cancel in P,
// so beyond it a minimisation could descend on rounding errors.
const maxDrift = 2e3

// logitSteps are the distances at which the search for q_0 looks for a change of sign.
var logitSteps = []float64{0.4, 0.8, 1.6, 3.2, 6.4, 13, 26}

// Minimize returns the local minimum of P next to start, with as many steps.
func (s *Search) Minimize(ctx context.Context, start Ansatz) (Solution, error) {
	current := Solution{Ansatz: start}
	if start.StepCount() > 0 && start.Gaps[0] < minInitialRatio*start.Gaps[1] {
		var err error
		current, err = s.solveLowestOverlap(current)
		if err != nil {
			return Solution{}, err
		}
	}
	for range maxAlternations {
		minimum, err := s.runBFGS(ctx, current.Ansatz)
		if err != nil || s.isLowestOverlapSolved(minimum.Ansatz) {
			return minimum, err
		}
		current, err = s.solveLowestOverlap(minimum)
		isUnchanged := math.Abs(current.Gaps[0]-minimum.Gaps[0]) <= negligibleChange*minimum.Gaps[0]
		if err != nil || isUnchanged || minimum.StepCount() > 1 && minimum.Value-current.Value < valueNoise {
			return current, err
		}
	}
	// q_0 still changes, but P does not if the tilts are too flat to determine.
	return current, nil
}

func (s *Search) runBFGS(ctx context.Context, start Ansatz) (Solution, error) {
	p, x := newParametrization(start, s.temperature())
	workers, tolerance := 1, fewStepsTolerance // Small Hessians take less time than starting a goroutine.
	if start.StepCount() > MultistartSteps {
		workers, tolerance = len(s.sites), manyStepsTolerance
	}
	value, err := optimize.BFGS{
		F: func(worker int, gradient, x []float64) float64 {
			a := p.decode(x)
			e := s.evaluate(worker, a)
			p.applyChainRule(gradient, x, a, e)
			if kernel.Dot(a.Tilts, e.Variances) > maxDrift {
				return math.NaN()
			}
			return e.Value
		},
		Workers: workers, Noise: valueNoise, Tolerance: cmp.Or(s.Tolerance, tolerance),
	}.Minimize(ctx, x)
	return Solution{Ansatz: p.decode(x), Value: value}, err
}

// isLowestOverlapSolved reports whether q_0 satisfies its equation, and is not an unstable 0.
func (s *Search) isLowestOverlapSolved(a Ansatz) bool {
	if a.StepCount() == 0 || s.hasZeroOverlap() && a.Gaps[0] == 0 {
		return true
	}
	return math.Abs(s.evaluate(0, a).Defects[0]) < maxLowestDefect*a.Gaps[0] && a.Gaps[0] > minInitialRatio*a.Gaps[1]
}

func (s *Search) hasZeroOverlap() bool {
	mixture, isMixture := s.Functional.(Mixture)
	return isMixture && mixture.hasZeroOverlap()
}

// solveLowestOverlap moves q_0, at constant q_1, to the nearest minimum of P in [0, q_1).
func (s *Search) solveLowestOverlap(current Solution) (Solution, error) {
	q1 := current.Gaps[0] + current.Gaps[1]
	ansatzAt := func(logit float64) Ansatz {
		a := current.clone()
		a.Gaps[0], a.Gaps[1] = q1*logistic(logit), q1*logistic(-logit)
		return a
	}
	solutionAt := func(logit float64) Solution {
		return Solution{Ansatz: ansatzAt(logit), Value: s.evaluate(0, ansatzAt(logit)).Value}
	}
	if s.hasZeroOverlap() {
		return solutionAt(math.Inf(-1)), nil
	}
	defectAt := roots.NoError(func(logit float64) float64 { return s.evaluate(0, ansatzAt(logit)).Defects[0] })
	start := math.Log(max(current.Gaps[0]/current.Gaps[1], smallOverlapRatio))
	defect := s.evaluate(0, ansatzAt(start)).Defects[0]
	logits := make([]float64, len(logitSteps))
	for n, step := range logitSteps {
		logits[n] = max(start+math.Copysign(step, defect), math.Log(minOverlap/q1))
	}
	bracket, found, err := roots.ExpandBracket(defectAt, start, defect, slices.Values(logits))
	switch {
	case err != nil || !found && defect > 0:
		return current, err
	case !found:
		return solutionAt(math.Inf(-1)), nil
	}
	root, err := bracket.FindRoot(defectAt, maxLowestDefect/100)
	return solutionAt(root), err
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
