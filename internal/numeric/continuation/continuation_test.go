package continuation

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
)

// circle has the fixed points x² + param² = 1, which are stable for x > 0.
func circle(dst, x []float64, param float64) { dst[0] = x[0] + (1-x[0]*x[0]-param*param)/4 }

// newCircleTracer returns a tracer at the point (1, 0) of the circle.
func newCircleTracer(t *testing.T) *tracer {
	problem := Problem{Map: circle, Start: []float64{1}}
	tr := &tracer{Ending: Unfinished, system: problem.newSystem(t.Context()), to: 2, stepSize: initialStepSize}
	if err := tr.initialize(problem); err != nil {
		t.Fatal(err)
	}
	return tr
}

func newCircleSample(t *testing.T, s *system, angle float64) *sample {
	sin, cos := math.Sincos(angle)
	s.moveTo([]float64{cos, sin})
	a, ok := s.newSample([]float64{-sin, cos}, []float64{1, 1})
	if !ok {
		t.Fatalf("no sample at the angle %v", angle)
	}
	return a
}

func TestPredictorIsOfSecondOrder(t *testing.T) {
	tr := newCircleTracer(t)
	for _, step := range []float64{0.1, 0.01} {
		tr.samples = []*sample{newCircleSample(t, tr.system, 0.5-step), newCircleSample(t, tr.system, 0.5)}
		tr.predict(tr.last(), step)
		check.Close(t, "x", tr.system.y[0], math.Cos(0.5+step), step*step*step)
		check.Close(t, "param", tr.system.y[1], math.Sin(0.5+step), step*step*step)
	}
}

func TestCorrectorStaysInItsPlane(t *testing.T) {
	s := newCircleTracer(t).system
	s.moveTo([]float64{0.6, 0.9})
	if !s.correct([]float64{1, 0}) {
		t.Fatal("the corrector failed")
	}
	check.Close(t, "x", s.y[0], 0.6, 1e-15)
	check.Close(t, "param", s.y[1], 0.8, 1e-13)
	s.moveTo([]float64{0.1, 1.1})
	if s.correct(nil) {
		t.Errorf("the corrector converged to %v, beyond the fold", s.y)
	}
}

func TestDetectEventsLocatesAFold(t *testing.T) {
	s := newCircleTracer(t).system
	events, ok := s.detectEvents(newSegment(newCircleSample(t, s, 1.5), newCircleSample(t, s, 1.6)))
	if !ok || len(events) != 1 || events[0].event != foldEvent {
		t.Fatalf("events are %v, ok = %v", events, ok)
	}
	check.Close(t, "param", events[0].Param, 1, 1e-14)
	events, ok = s.detectEvents(newSegment(newCircleSample(t, s, 1.4), newCircleSample(t, s, 1.5)))
	if !ok || len(events) != 0 {
		t.Errorf("events before the fold are %v, ok = %v", events, ok)
	}
}

func TestVerifyTurnsRejectsAReversalWithoutAFold(t *testing.T) {
	tr := newCircleTracer(t)
	tr.samples, tr.Ending = []*sample{newCircleSample(t, tr.system, 1.5), newCircleSample(t, tr.system, 1.6)}, TurnedBack
	if err := tr.verifyTurns(); !errors.Is(err, assocmem.ErrNotConverged) || tr.Ending != Unfinished {
		t.Errorf("ending is %v with error %v", tr.Ending, err)
	}
}

// The first equation needs a short difference step, which must not add rounding error to the second.
func TestJacobianSelectsAStepForEachEquation(t *testing.T) {
	s := newSystem(t.Context(), func(dst, x []float64, _ float64) {
		dst[0], dst[1] = math.Sin(1e4*(x[0]-1)), 1+x[0]/3
	}, 2)
	if !s.moveTo([]float64{1.00005, 1, 0}) || !s.linearize(false) {
		t.Fatal("no Jacobian")
	}
	check.Relative(t, "∂f₀/∂x₀", s.jacobianRow(0)[0]+1, 1e4*math.Cos(0.5), 1e-7)
	check.Relative(t, "∂f₁/∂x₀", s.jacobianRow(1)[0]/s.scale[0], 1./3, 1e-9)
}

func TestSubspaceSplitsClasses(t *testing.T) {
	space := newSubspace([]float64{2, -2, 0, 2, 0, 0})
	if x := space.expand(make([]float64, 6), []float64{5}); !slices.Equal(x, []float64{5, -5, 0, 5, 0, 0}) {
		t.Errorf("the start spans %v", x)
	}
	space = space.includeImage([]float64{1, -1 - 0x1p-52, 3, -1, -3, 1e-17})
	if x := space.expand(make([]float64, 6), []float64{5, 6, 7}); !slices.Equal(x, []float64{5, -5, 6, 7, -6, 0}) {
		t.Errorf("with the image it spans %v", x)
	}
}

func TestTraceClosesALoop(t *testing.T) {
	branch := check.Must(Problem{Map: circle, Start: []float64{1}}.Trace(t.Context(), 2, func(float64) {}))
	points, folds, branchPoints := branch.Points()
	if branch.Ending != Closed || len(folds) != 2 || branchPoints != nil {
		t.Fatalf("ending is %v, with folds %v and branch points %v", branch.Ending, folds, branchPoints)
	}
	for _, p := range points {
		check.Close(t, "radius", math.Hypot(p.X[0], p.Param), 1, 1e-12)
	}
}
