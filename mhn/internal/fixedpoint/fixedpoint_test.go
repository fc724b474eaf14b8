package fixedpoint

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

func newLine(positions ...float64) *distance.Set {
	return distance.NewSet(len(positions), 1, func(i int, row []float64) { row[0] = positions[i] })
}

func newPoint(set *distance.Set, coordinates ...float64) distance.Point {
	p := distance.Point{Base: set.NewVector()}
	copy(p.Base, coordinates)
	return p
}

// The patterns ±1 have the map x ← tanh βx, and the gain β(1 − x²).
func TestConvergeSolvesThePair(t *testing.T) {
	set := newLine(-1, 1)
	for _, beta := range []float64{1 + 1e-6, 1.01, 2, 50} {
		low, high := 1e-9, 1.0
		for range 100 {
			if x := (low + high) / 2; math.Tanh(beta*x) > x {
				low = x
			} else {
				high = x
			}
		}
		r := NewRefiner(set, beta, nil)
		p := check.Must(r.ConvergeFrom(t.Context(), newPoint(set, 0.3), 0))
		check.Close(t, "position", r.Distance(p.Point, newPoint(set, low)), 0, p.PositionError+1e-14+1e-15/(beta-1))
		if gain := beta * (1 - low*low); !p.Stable || p.Plateau || p.GainBound < gain-1e-10 || p.GainBound >= 1 {
			t.Errorf("β = %v: %+v, expected a stable point with gain %v", beta, p, gain)
		}
	}
}

func TestFindPassAndEscapeSaddleOfThePair(t *testing.T) {
	set := newLine(-1, 1)
	r := NewRefiner(set, 3, nil)
	left, right := check.Must(r.ConvergeFrom(t.Context(), set.PatternPoint(0), 0)), check.Must(r.ConvergeFrom(t.Context(), set.PatternPoint(1), 1))
	saddle, beyond, err := r.FindPass(t.Context(), left, right)
	if err != nil || saddle.Stable || !r.IsSame(beyond, right) {
		t.Fatalf("saddle %+v, beyond %+v, error %v", saddle, beyond, err)
	}
	check.Close(t, "distance of the saddle from 0", r.Distance(saddle.Point, newPoint(set)), 0, 1e-10)
	if end := check.Must(r.EscapeSaddle(t.Context(), saddle)); !r.IsSame(end, left) && !r.IsSame(end, right) {
		t.Errorf("EscapeSaddle gives %+v, expected one of the attractors", end)
	}
}

// At rest on a ring the tangential gain is 1. Here the random start of the Lanczos iteration is
// almost exactly the radial eigenvector.
func TestBracketGainFindsAModeOrthogonalToItsStart(t *testing.T) {
	const count = 60
	start := krylov.FillRandom(make([]float64, 2), 0)
	angle := math.Atan2(start[1], start[0]) + 1e-8
	set := distance.NewSet(count, 2, func(i int, row []float64) { row[1], row[0] = math.Sincos(angle + 2*math.Pi*float64(i)/count) })
	r := NewRefiner(set, 8, nil)
	r.SetPoint(set.PatternPoint(0), 0)
	for range 20 {
		r.Evaluate(distance.Exact)
		r.Advance()
	}
	r.Evaluate(distance.Exact)
	if low, high := r.BracketGain(nil); low > 1+1e-12 || high < 1-1e-12 {
		t.Errorf("the gain 1 is outside [%v, %v]", low, high)
	}
}

func TestSolverListsKnownPointsFirst(t *testing.T) {
	problem := Problem{Set: newLine(0, 0.1, 10, 20, 20.1, 10), Beta: 1, StartCount: 6, Workers: 2}
	result := check.Must(problem.Solve(t.Context()))
	if expected := []int{0, 0, 1, 2, 2, 1}; !slices.Equal(result.Ends, expected) {
		t.Fatalf("Ends = %v, expected %v", result.Ends, expected)
	}
	problem.Known = result.Points[2:]
	if ends, expected := check.Must(problem.Solve(t.Context())).Ends, []int{1, 1, 2, 0, 0, 2}; !slices.Equal(ends, expected) {
		t.Errorf("with Known, Ends = %v, expected %v", ends, expected)
	}
}

func TestMinPointCountIsAUsefulLowerBound(t *testing.T) {
	const count = 3000
	for _, clusterCount := range []int{10, 1000, count} {
		order := rand.New(rand.NewPCG(1, 1)).Perm(count)
		set := distance.NewSet(count, 1, func(i int, row []float64) { row[0] = float64(20 * (order[i] % clusterCount)) })
		s := check.Must(Problem{Set: set, Beta: 1, StartCount: count, Workers: 1}.NewSolver(t.Context()))
		for !s.Done() {
			if err := s.Round(t.Context()); err != nil {
				t.Fatal(err)
			}
			if bound := s.MinPointCount(); bound > float64(clusterCount) || s.EndCount() > count/3 && bound < float64(clusterCount)/2 {
				t.Fatalf("the bound after %d starts is %v, with %d points", s.EndCount(), bound, clusterCount)
			}
		}
	}
}
