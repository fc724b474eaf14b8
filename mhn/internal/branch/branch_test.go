package branch

import (
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// newPair returns the patterns ±1 with the log priors ±b, for which x = tanh(βx + b).
func newPair(b float64) *distance.Set {
	return distance.NewSet(2, 1, func(i int, row []float64) { row[0] = float64(1 - 2*i) }).WithBias(make([]float64, 2), []float64{b, -b})
}

func TestFoldOfAPair(t *testing.T) {
	for _, x := range []float64{0.95, 0.6, 0.2, 0.01} {
		beta := 1 / (1 - x*x)
		set := newPair(beta*x - math.Atanh(x))
		tracker := NewTracker(set, nil)
		p := check.Must(tracker.FollowPattern(t.Context(), FindIsolation(set, 1)))
		check.Relative(t, "β", p.Born.Beta, beta, 1e-9)
		check.Close(t, "x", p.Samples[0].Base[0]+p.Samples[0].Offset[0], -x, 1e-4)
		if p.Born.Kind != Fold || len(p.Samples) > 30 {
			t.Errorf("x = %v: the path ends at %+v after %d samples", x, *p.Born, len(p.Samples))
		}
	}
}

func TestLocalModelMatchesDerivatives(t *testing.T) {
	const b, x = 0.4, 0.7
	beta := (math.Atanh(x) - b) / x
	set := newPair(b)
	tracker, point := NewTracker(set, nil), distance.Point{Base: set.NewVector()}
	point.Base[0] = x
	tracker.moveTo(point, math.Log(beta), 0)
	tracker.Evaluate(distance.Exact)
	if !tracker.analyze(tracker.here, math.Log(beta), nil) {
		t.Fatal("the point is not stable")
	}
	gain := beta * (1 - x*x)
	tangent := gain * x / (1 - gain)
	check.Relative(t, "margin", tracker.here.margin, -math.Log(gain), 1e-12)
	check.Relative(t, "tangent", tracker.here.tangent[0], tangent, 1e-12)
	check.Relative(t, "rate", tracker.here.rate, 1-2*x*tangent/(1-x*x), 1e-12)
}

func TestBranchPointOfASymmetricPair(t *testing.T) {
	set := newPair(0)
	p := check.Must(NewTracker(set, nil).Follow(t.Context(), Seed{distance.Point{Base: set.NewVector()}, 0.5, 0}))
	check.Relative(t, "β", p.Lost.Beta, 1, 1e-9)
	if p.Born != nil || p.Lost.Kind != BranchPoint || len(p.exits) != 2 {
		t.Errorf("the path runs from %v to %v, with %d exits", p.Born, p.Lost, len(p.exits))
	}
}

func TestStartSample(t *testing.T) {
	if s := NewStartSample(500, 20); len(s.Patterns) != 500 || s.MinHits != 16 {
		t.Errorf("a small set has %d starts and %d hits, expected all and 16", len(s.Patterns), s.MinHits)
	}
	if s := NewStartSample(100000, 100); len(s.Patterns) != 12000 || s.ExpectedHits != 12 || s.MinHits != 6 {
		t.Errorf("a large set has %d starts, and %d of %d hits", len(s.Patterns), s.MinHits, s.ExpectedHits)
	}
}
