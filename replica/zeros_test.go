package replica_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

func newZeros(t *testing.T, c replica.Continuation, observable func(x []float64, param float64) float64) replica.Zeros {
	return replica.Zeros{Map: c.Equations.Map, Curve: check.JSON(t, check.Must(c.Solve(t.Context()))), Observable: observable}
}

func TestZerosAlongAFoldedCurve(t *testing.T) {
	z := newZeros(t, newContinuation(sCurve(1), -2, 2, -1), nil)
	checkZeros := func(observable func(x, h float64) float64, tol float64, expected ...float64) {
		t.Helper()
		z.Observable = func(x []float64, h float64) float64 { return observable(x[0], h) }
		zeros := check.Must(z.Solve(t.Context()))
		if len(zeros) != len(expected) {
			t.Fatalf("zeros are %v, expected them at x = %v", zeros, expected)
		}
		for i, x := range expected {
			check.Close(t, "X", zeros[i].X[0], x, tol)
			check.Close(t, "Param", zeros[i].Param, x*x*x-x, 10*tol)
		}
	}
	checkZeros(func(_, h float64) float64 { return h }, 1e-13, -1, 0, 1)
	checkZeros(func(x, _ float64) float64 { return 3*x*x - 1 }, 1e-13, -1/math.Sqrt(3), 1/math.Sqrt(3))
	checkZeros(func(_, h float64) float64 { return h - 2 }, 1e-13, 1.5213797068045676)
	checkZeros(func(x, _ float64) float64 { return 1 / (x - 0.3) }, 0)
	checkZeros(func(x, _ float64) float64 { return math.Floor(x) + 0.5 }, 0)
	random := rand.New(rand.NewPCG(17, 0))
	for range 50 {
		x, gap := 2.8*random.Float64()-1.5, math.Pow(10, -1-5*random.Float64())
		checkZeros(func(y, _ float64) float64 { return (y - x) * (y - x - gap) }, 1e-12, x, x+gap)
	}
}

func TestZerosGiveTheAlmeidaThoulessLine(t *testing.T) {
	const temperature = 0.1
	zeros := check.Must(newZeros(t, newContinuation(cubicMemory(temperature), 0.01, 1, 1, 1), func(x []float64, alpha float64) float64 {
		sech4 := fieldAt(1.5*x[0]*x[0]/temperature, 1.5*alpha*x[1]*x[1]/(temperature*temperature)).Sech4
		return 1 - 3*alpha*x[1]*sech4/(temperature*temperature)
	}).Solve(t.Context()))
	state := check.Must(dam.Memory{P: 3, Alpha: zeros[0].Param, T: temperature}.Solve())
	check.Close(t, "replicon", state.Replicon, 0, 1e-10)
}

func TestZerosWithASaturatedConstraint(t *testing.T) {
	for form := range 3 {
		f, start := biasedHopfield(form, 0.6, 0.62)
		z := newZeros(t, newContinuation(f, 0.005, 0.3, start...), nil)
		for alpha := 0.006; alpha < 0.15; alpha += 0.004 {
			z.Observable = func(_ []float64, param float64) float64 { return param - alpha }
			zeros, err := z.Solve(t.Context())
			if err != nil || len(zeros) == 0 || zeros[0].Residual > 1e-9 {
				t.Fatalf("form %d, α = %v: zeros %v, error %v", form, alpha, zeros, err)
			}
			check.Close(t, "Param", zeros[0].Param, alpha, 1e-9)
		}
	}
}

func TestZerosErrors(t *testing.T) {
	valid := newZeros(t, newContinuation(sCurve(1), -2, 2, -1), func(x []float64, _ float64) float64 { return x[0] })
	for name, modify := range map[string]func(*replica.Zeros){
		"zero value":  func(z *replica.Zeros) { *z = replica.Zeros{} },
		"empty curve": func(z *replica.Zeros) { z.Curve = replica.Curve{} },
		"empty point": func(z *replica.Zeros) { z.Curve.Points = make([]replica.Solution, 2) },
		"another map": func(z *replica.Zeros) { z.Map = sCurve(1.001) },
		"NaN":         func(z *replica.Zeros) { z.Observable = func(x []float64, _ float64) float64 { return math.Log(x[0]) } },
	} {
		z := valid
		modify(&z)
		if _, err := z.Solve(t.Context()); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%s: error is %v, expected ErrInput", name, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := valid.Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("error after cancellation is %v", err)
	}
}

// The first curve has a corner at T = 1, the second the tip of a pitchfork, and the third a branch point.
func TestZerosNearSingularPoints(t *testing.T) {
	corner, tip := newZeros(t, newContinuation(sherrington, 0.5, 1.5, 1), nil), newZeros(t, newContinuation(curieWeiss, 0.5, 2, 1), nil)
	stem := newZeros(t, newContinuation(curieWeiss, 2, 0.4, 0), nil)
	for distance := 0.3; distance > 1e-6; distance /= -2 {
		for z, count := range map[*replica.Zeros]int{&corner: 1, &tip: 1 + int(math.Copysign(1, distance)), &stem: 1} {
			z.Observable = func(_ []float64, t float64) float64 { return 1 - distance - t }
			checkParams(t, "zeros", check.Must(z.Solve(t.Context())), slices.Repeat([]float64{1 - distance}, count), 1e-12)
		}
	}
	// Where the observable becomes exactly 0, only the first such point is a zero.
	stem.Observable = func(_ []float64, t float64) float64 { return max(0, t-1.5) }
	if zeros := check.Must(stem.Solve(t.Context())); len(zeros) != 1 || zeros[0].Param > 1.5 {
		t.Errorf("zeros are %v, expected one at T ≤ 1.5", zeros)
	}
}
