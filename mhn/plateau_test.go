package mhn_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

// newLattice returns the integer points of a cube with the given width, from 1.
func newLattice(width, dimension int) *mat.Dense {
	points := mat.NewDense(int(math.Pow(float64(width), float64(dimension))), dimension, nil)
	points.Apply(func(i, j int, _ float64) float64 {
		return float64(1 + i/int(math.Pow(float64(width), float64(j)))%width)
	}, points)
	return points
}

// newRing returns evenly spaced points on the unit circle.
func newRing(count int) *mat.Dense {
	points := mat.NewDense(count, 2, nil)
	for i := range count {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(count))
		points.SetRow(i, []float64{cos, sin})
	}
	return points
}

// checkCertified fails unless each point is a plateau or has a small error.
func checkCertified(t *testing.T, points []mhn.FixedPoint) (plateauCount int) {
	t.Helper()
	for _, p := range points {
		if p.Plateau {
			plateauCount++
		} else if p.Error > 2e-3 {
			t.Errorf("the point at %v has Error %.2g, but is no plateau", p.X, p.Error)
		}
	}
	return plateauCount
}

// By Poisson summation, the drift on a line of integers is a ripple of amplitude (4π/β)·exp(−2π²/β)
// towards the nearest integer, plus an attraction away from the ends that decays as exp(−βd²/2).
// So each attractor is near an integer, or at the centre.
func TestQuenchOfALatticeInventsNoAttractors(t *testing.T) {
	for _, c := range []struct{ width, dimension int }{{8, 1}, {16, 1}, {31, 1}, {50, 1}, {300, 1}, {6, 2}} {
		if testing.Short() && c.width*c.dimension > 16 {
			continue
		}
		n := newNetwork(t, newLattice(c.width, c.dimension), mhn.Euclidean)
		for _, beta := range []float64{0.1, 0.25, 0.5, 0.6, 0.7, 1, 2, 5} {
			if c.width > 50 && beta != 0.25 && beta != 1 {
				continue
			}
			t.Run(fmt.Sprint(c, beta), func(t *testing.T) {
				l := runQuench(t, n, beta)[0]
				checkCertified(t, l.Points)
				if beta <= 0.5 && len(l.Points) != 1 {
					t.Errorf("%d points, expected one, since the ripple is below rounding", len(l.Points))
				}
				for i, p := range l.Points {
					if slices.ContainsFunc(l.Points[:i], func(other mhn.FixedPoint) bool { return floats.Distance(p.X, other.X, 2) < 0.1 }) {
						t.Errorf("the point at %v is listed twice", p.X)
					}
					for _, x := range p.X {
						if !p.Plateau && math.Abs(x-math.Round(x)) > 0.3 && math.Abs(x-float64(c.width+1)/2) > 0.3 {
							t.Errorf("the point at %v is neither near an integer nor at the centre", p.X)
						}
					}
				}
			})
		}
	}
}

// The drift along a ring of K patterns is a ripple of relative size I_K(βr)/I_0(βr). So the ring has
// one attractor for β < 2, and otherwise K attractors or a plateau.
func TestARingHasOneAttractorForEachPatternOrAPlateau(t *testing.T) {
	for _, count := range []int{8, 12, 24, 60, 400} {
		if testing.Short() && count > 12 {
			continue
		}
		n := newNetwork(t, newRing(count), mhn.Euclidean)
		for _, beta := range []float64{1, 2, 2.1, 4, 8, 12, 30, 100} {
			if count > 60 && beta != 8 && beta != 100 {
				continue
			}
			t.Run(fmt.Sprint(count, "/", beta), func(t *testing.T) {
				var sampled []mhn.FixedPoint
				for _, basin := range check.Must(mhn.Basins{Network: n, Beta: beta, Samples: 40}.Solve(t.Context())) {
					sampled = append(sampled, basin.FixedPoint)
				}
				for name, points := range map[string][]mhn.FixedPoint{"Quench": runQuench(t, n, beta)[0].Points, "Basins": sampled} {
					plateauCount := checkCertified(t, points)
					if len(points) > count || (plateauCount > 0 || beta <= 2) && len(points) != 1 {
						t.Errorf("%s finds %d points, of which %d are plateaus", name, len(points), plateauCount)
					}
				}
			})
		}
	}
}

func TestTheHoursOfADayHaveOneBasin(t *testing.T) {
	basins := check.Must(mhn.Basins{Network: newNetwork(t, newRing(24), mhn.Euclidean), Beta: 4}.Solve(t.Context()))
	if len(basins) != 1 || !basins[0].Plateau || basins[0].Stable {
		t.Errorf("%d basins, the first %+v; expected one plateau that is not certified as stable", len(basins), basins[0])
	}
}

func TestSeparatePlateausStaySeparate(t *testing.T) {
	var rings mat.Dense
	rings.Stack(newRing(40), newRing(40))
	rings.Apply(func(i, _ int, x float64) float64 { return x + float64(10*(i/40)) }, &rings)
	l := runQuench(t, newNetwork(t, &rings, mhn.Euclidean), 4)[0]
	if checkCertified(t, l.Points) != 2 || !slices.Equal(l.Counts(), []int{40, 40}) {
		t.Errorf("counts are %v, expected two plateaus with 40 starts each", l.Counts())
	}
}
