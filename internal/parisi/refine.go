package parisi

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
)

const (
	// minTiltSpacing is the smallest mass of a new atom. Smaller ones add nothing to f, and amplify rounding errors.
	minTiltSpacing = 1e-3
	// valueError bounds the difference between evaluations of one P on different levels.
	valueError = 1e-12
	// Refine accepts these errors of the overlaps: normally, and when rounding errors limit the iteration.
	refinedTolerance, refinedNoise = 3e-8, 1e-5
)

// Refine subdivides the levels of a solution in which q(x) is continuous, up to stepCount steps in
// all, and solves for the overlaps at those fixed tilts. Its cost is linear in k. The optimal tilts
// remain among the new ones, so jumps of q(x) stay in position.
//
// If the finer ansatz does not converge to a P that is at least as low, Refine returns the given one.
// The functional must be a [Mixture].
func (s *Search) Refine(ctx context.Context, coarse Solution, stepCount int) (Solution, error) {
	fine := s.subdivideContinuousLevels(coarse.Ansatz, stepCount)
	if fine.StepCount() == coarse.StepCount() {
		return coarse, nil
	}
	mixture, k := s.Functional.(Mixture), fine.StepCount()
	breakpoints := append(slices.Clone(fine.Tilts), min(1/mixture.T, (1+maxTiltRatio)*max(fine.Tilts[k], 1)))
	var averages Averages
	iteration := NewIteration(func(_ context.Context, image *Image, fields [][]float64) error {
		s.sites[0].Evaluate(&averages, mixture.T, mixture.Field, fine.Tilts, fields[0])
		mixture.fillImage(image, &averages, fields[0])
		return nil
	}, breakpoints, [][]float64{s.evaluate(0, fine).Variances})
	iteration.Noise = refinedNoise
	err := iteration.Converge(ctx, refinedTolerance)
	if errors.Is(err, assocmem.ErrNotConverged) {
		return coarse, nil
	} else if err != nil {
		return Solution{}, err
	}
	fine.Gaps = append(slices.Clone(iteration.Image.Rows[0].Steps), averages.Complements[k])
	if coarse.Gaps[0] == 0 { // The iteration leaves its floor there.
		fine.Gaps[0] = 0
	}
	fine.normalize()
	refined := Solution{fine, s.evaluate(0, fine).Value, coarse.Error}
	if !(refined.Value <= coarse.Value+valueError) {
		return coarse, nil
	}
	return refined, nil
}

// subdivideContinuousLevels gives equal numbers of new tilts to both sides of every level that lies
// between two unstable atoms and is no jump.
func (s *Search) subdivideContinuousLevels(a Ansatz, stepCount int) Ansatz {
	e, k := s.evaluate(0, a), a.StepCount()
	isUnstable := func(i int) bool { return e.Rates[i]*e.Site.Curvatures[i] > 1 }
	if k == 0 && isUnstable(0) && s.temperature() > 0 {
		return coverTilts(a, min(1/s.temperature(), 1+maxTiltRatio), min(stepCount, MaxSteps))
	}
	continuous, sideCount := make([]bool, k+1), 0
	for i := 1; i <= k; i++ {
		isJump := 1 < i && i < k && a.Gaps[i] > wideLevelRatio*max(a.Gaps[i-1], a.Gaps[i+1])
		if isUnstable(i-1) && isUnstable(i) && !isJump {
			continuous[i], sideCount = true, sideCount+2
		}
	}
	fine, remaining := Ansatz{Gaps: a.Gaps[:1:1], Tilts: []float64{0}}, stepCount-k
	for i := 1; i <= k; i++ {
		offsets := []float64{0}
		if continuous[i] {
			// An atom that is much heavier than the other is mostly a plateau of q(x).
			below, above := a.mass(i-1, s.temperature()), a.mass(i, s.temperature())
			extents := []float64{-min(below/2, above), min(above/2, below)}
			if k == 1 { // A single step is close to a transition, where its tilt is poorly determined.
				extents[1] = min(above/2, maxTiltRatio*below)
			}
			for _, extent := range extents {
				count := min(remaining/sideCount, int(math.Abs(extent)/minTiltSpacing))
				for j := range count {
					offsets = append(offsets, extent*float64(j+1)/(float64(count)+0.5))
				}
				remaining, sideCount = remaining-count, sideCount-1
			}
			slices.Sort(offsets)
		}
		for _, offset := range offsets {
			fine.Gaps, fine.Tilts = append(fine.Gaps, a.Gaps[i]/float64(len(offsets))), append(fine.Tilts, a.Tilts[i]+offset)
		}
	}
	fine.Gaps = append(fine.Gaps, a.Gaps[k+1])
	return fine
}

// coverTilts returns a replica-symmetric ansatz with merged levels whose tilts are geometric up to maxTilt.
// Within about 1% of the de Almeida–Thouless line, P is too flat for a minimisation to find the
// tilt at which the symmetry breaks. The iteration opens the levels that are closest to it.
func coverTilts(symmetric Ansatz, maxTilt float64, stepCount int) Ansatz {
	fine := Ansatz{make([]float64, stepCount+2), floats.LogSpan(make([]float64, stepCount+2), minTiltSpacing, maxTilt)[:stepCount+1]}
	fine.Gaps[0], fine.Gaps[stepCount+1], fine.Tilts[0] = symmetric.Gaps[0], symmetric.Gaps[1], 0
	return fine
}

// fillImage sets the overlaps that the variances produce, and the variances that those produce in turn.
func (m Mixture) fillImage(image *Image, site *Averages, variances []float64) {
	row, k := &image.Rows[0], len(variances)-1
	row.Gap = site.Susceptibility
	squaredWidth := m.T * m.T
	for i := k; i > 0; i-- {
		meanCurvature := site.Curvatures[i-1]
		if squaredWidth > 0 {
			meanCurvature = (meanCurvature + site.Curvatures[i]) / 2
		}
		row.StepRatios[i] = blendStepRatio(site.Complements[i-1]-site.Complements[i], variances[i], meanCurvature, 1e-5*squaredWidth)
		row.Steps[i] = row.StepRatios[i] * variances[i]
		squaredWidth += variances[i]
	}
	row.Steps[0] = max(1-site.Complements[0], 0)
	row.StepRatios[0] = min(site.Curvatures[0], row.Steps[0]/variances[0])
	var q float64
	for i, step := range row.Steps {
		_, ofSlope := m.Covariance.SecantSlopes(q, q+step)
		coupling := m.Strength * ofSlope / 2
		image.Next[0][i], image.Parts[0][i][Bandwidth] = coupling*step, coupling*row.StepRatios[i]*variances[i]
		q += step
	}
}
