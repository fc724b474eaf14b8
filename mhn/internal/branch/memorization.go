package branch

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/internal/numeric/roots"
)

const (
	memorizationAccuracy = 1e-9
	// The weight of a sample is accurate to much less than sampleWeightError.
	sampleWeightError = 0.03
	// Below its samples by maxRootExtension in log β, the weights of the root are those of β = 0.
	maxRootExtension = 30
)

// FindMemorization returns the lowest β at which the path of a pattern gives half of the weight
// to it and its copies.
func (t *Tracker) FindMemorization(ctx context.Context, p *Path, isolation Isolation) (float64, error) {
	excessAt := func(logBeta float64) (float64, error) {
		err := t.evaluateOnPath(ctx, p, logBeta)
		return t.LogWeight(isolation.Pattern) + isolation.logCopyWeight + math.Ln2, err
	}
	first, err := p.findFirstMajority(isolation, excessAt)
	if err != nil || first == 0 && p.Born != nil {
		return p.Birth(), err
	}
	upper := p.Samples[first].LogBeta
	lower := upper - maxRootExtension
	if first > 0 {
		lower = p.Samples[first-1].LogBeta
	}
	bracket, err := roots.NewBracket(excessAt, lower, upper)
	if err != nil || first == 0 && bracket.FA > -memorizationAccuracy {
		return 0, err
	}
	logBeta, err := bracket.FindRoot(excessAt, memorizationAccuracy)
	return math.Exp(logBeta), err
}

// findFirstMajority returns the index of the first sample at which excessAt is not negative.
// The last sample of a pattern's path is one.
func (p *Path) findFirstMajority(isolation Isolation, excessAt roots.Func) (int, error) {
	for i, s := range p.Samples[:len(p.Samples)-1] {
		switch {
		case s.Top == isolation.Pattern && s.topWeight > 0.5+sampleWeightError:
			return i, nil
		case s.topWeight*math.Exp(isolation.logCopyWeight) < 0.5-sampleWeightError:
			continue
		}
		if excess, err := excessAt(s.LogBeta); err != nil || excess >= 0 {
			return i, err
		}
	}
	return len(p.Samples) - 1, nil
}

// evaluateOnPath evaluates the state on the path at log β, which may be its lower end.
func (t *Tracker) evaluateOnPath(ctx context.Context, p *Path, logBeta float64) error {
	s := p.Samples[0]
	if p.Born == nil || logBeta > s.LogBeta {
		if t.refineOnPath(p, math.Exp(logBeta), memorizationAccuracy) {
			return nil
		}
		found, err := t.FindPoint(ctx, p, math.Exp(logBeta))
		if err != nil {
			return err
		}
		s.Point = found.Point
	}
	t.moveTo(s.Point, logBeta, s.Top)
	t.Evaluate(memorizationAccuracy)
	return nil
}
