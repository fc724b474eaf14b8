package replica_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

// biasedHopfield returns equivalent forms of the equations for biased patterns at T = 0, with the mean
// activity fixed by a field h. The eigenvalue of h differs from 1 by about exp(−1/(2α)).
func biasedHopfield(form int, bias, field float64) (f mapFunc, start []float64) {
	signal := math.Sqrt(1 - bias*bias)
	average := func(m, h, sigma float64) (overlap, susceptibility, activity float64) {
		for _, xi := range []float64{1, -1} {
			weight, eta := (1+xi*bias)/2, (xi-bias)/signal
			y := (m*eta + h) / sigma / math.Sqrt2
			overlap += weight * eta * math.Erf(y)
			susceptibility += weight * math.Sqrt(2/math.Pi) * math.Exp(-y*y) / sigma
			activity += weight * math.Erf(y)
		}
		return overlap, susceptibility, activity
	}
	switch form {
	case 0:
		return func(dst, x []float64, alpha float64) {
			m, c, activity := average(x[0], x[2], x[1])
			dst[0], dst[1], dst[2] = m, math.Sqrt(alpha)+c*x[1], x[2]+bias-activity
		}, []float64{signal, 0.2, field}
	case 1:
		return func(dst, x []float64, alpha float64) {
			m, c, activity := average(x[0], x[3], math.Sqrt(alpha*x[1]))
			dst[0], dst[1], dst[2], dst[3] = m, 1/((1-x[2])*(1-x[2])), c, x[3]+bias-activity
		}, []float64{signal, 1, 0, field}
	}
	return func(dst, x []float64, alpha float64) {
		m, c, activity := average(x[0], x[3], x[1])
		dst[0], dst[1], dst[2], dst[3] = m, math.Sqrt(alpha)/(1-x[2]), c, x[3]+(bias-activity)/2
	}, []float64{signal, 0.2, 0.01, field}
}

func checkEvents(t *testing.T, c replica.Continuation, end replica.End, folds, branchPoints []float64, tol float64) {
	t.Helper()
	curve, err := c.Solve(t.Context())
	if err != nil || curve.End != end || curve.Len() > 1000 {
		t.Fatalf("%d points, ended %v with error %v, expected %v", curve.Len(), curve.End, err, end)
	}
	checkParams(t, "Folds", curve.Folds, folds, tol)
	checkParams(t, "BranchPoints", curve.BranchPoints, branchPoints, max(tol, 1e-8))
	for _, p := range curve.Points {
		check.Close(t, "Residual", p.Residual, 0, max(tol, 1e-9))
	}
}

func TestContinuationWithASaturatedConstraint(t *testing.T) {
	capacities := map[float64]float64{0: hopfieldCapacity(), 1e-7: hopfieldCapacity(), 0.6: 0.151695154231, 0.9: 0.1795003619206}
	random := rand.New(rand.NewPCG(7, 0))
	for i := range 72 {
		bias := []float64{0, 1e-7, 0.6, 0.9}[i%4]
		form, field, alpha := i%3, bias+0.05*float64(random.IntN(2))*random.Float64(), 0.002+0.06*random.Float64()
		f, start := biasedHopfield(form, bias, field)
		t.Run(fmt.Sprint(form, bias, field, alpha), func(t *testing.T) {
			checkEvents(t, newContinuation(f, alpha, 0.2+random.Float64(), start...), replica.TurnedBack, []float64{capacities[bias]}, nil, 1e-12)
			checkEvents(t, newContinuation(f, 0.1, alpha, start...), replica.Reached, nil, nil, 0)
		})
	}
}

// Each map has an eigenvalue 1 along its whole branch, beside the two folds of an S-shaped curve.
func TestContinuationWithANeutralDirection(t *testing.T) {
	force := func(x, h float64) float64 { return (h + x - x*x*x) / 4 }
	random := rand.New(rand.NewPCG(8, 0))
	for range 30 {
		angle, noise := 2*math.Pi*random.Float64(), math.Pow(10, -16+2*random.Float64())
		sin, cos := math.Sincos(angle)
		for _, c := range []struct {
			name string
			f    mapFunc
			tol  float64
		}{
			{"constant", func(dst, x []float64, h float64) { dst[0], dst[1] = x[0]+force(x[0]-2*cos, h), x[1] }, 1e-12},
			{"conserved", func(dst, x []float64, h float64) {
				f := force(cos*x[0]+sin*x[1]-3, h)
				dst[0], dst[1] = x[0]+cos*f, x[1]+sin*f
			}, 1e-12},
			{"rotation", func(dst, x []float64, h float64) {
				radius := math.Hypot(x[0], x[1])
				factor := 1 + force(radius-3, h)/radius
				dst[0], dst[1] = x[0]*factor, x[1]*factor
			}, 1e-12},
			{"noisy", func(dst, x []float64, h float64) {
				dst[0], dst[1] = x[0]+force(x[0]-2*cos, h), x[1]+1e-7*(sin-x[1])+noise*math.Sin(1e15*(x[0]+x[1]))
			}, 1e-10},
		} {
			t.Run(fmt.Sprint(c.name, angle, noise), func(t *testing.T) {
				checkEvents(t, newContinuation(c.f, -2, 2, cos, sin), replica.Reached, []float64{sFold(1), -sFold(1)}, nil, c.tol)
			})
		}
	}
}

func TestContinuationFindsBranchPointsInNarrowRanges(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 0))
	for range 30 {
		width := math.Pow(10, -0.5-4*random.Float64())
		from, to := 1-width, 1+width*(0.1+random.Float64())
		withConstant := func(dst, x []float64, t float64) { dst[0], dst[1] = math.Tanh(x[0]/t), x[1] }
		t.Run(fmt.Sprint(from, to), func(t *testing.T) {
			checkEvents(t, newContinuation(sherrington, from, to, 1), replica.Reached, nil, []float64{1}, 1e-8)
			checkEvents(t, newContinuation(curieWeiss, from, to, 1), replica.TurnedBack, nil, []float64{1}, 1e-8)
			checkEvents(t, newContinuation(withConstant, to, from, 0, 1), replica.Reached, nil, []float64{1}, 1e-8)
		})
	}
}

// Below T = 0.002 the third fold of a memory with p = 3 lies at q < 4e-6, and a step can jump across it.
func TestContinuationOfAColdMemoryHasNoBranchPoint(t *testing.T) {
	for temperature := 0.0006; temperature < 0.003; temperature *= 1.1 {
		curve := check.Must(newContinuation(cubicMemory(temperature), 0, 2, 1, 1).Solve(t.Context()))
		if len(curve.Folds) != 3 || curve.BranchPoints != nil {
			t.Errorf("T = %v: folds %v, branch points %v", temperature, curve.Folds, curve.BranchPoints)
		}
	}
}
