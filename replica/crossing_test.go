package replica_test

import (
	"errors"
	"math"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
	"github.com/assocmem/assocmem/replica"
)

func TestCrossings(t *testing.T) {
	// Maxwell's construction on a tilted double well.
	well := newContinuation(sCurve(1), -2, 3, -1)
	well.FreeEnergy = func(x []float64, h float64) float64 { return math.Pow(x[0], 4)/4 - x[0]*x[0]/2 - h*x[0] }
	// The p-spin ferromagnet, whose rival m = 0 is another branch. For even p it has a mirror image too.
	ferromagnet := func(p float64, rival ...float64) (replica.Continuation, float64, float64) {
		c := newContinuation(scalarMap(func(m, t float64) float64 { return math.Tanh(p * math.Pow(m, p-1) / t) }), 0.5, 3, 1)
		c.Rival, c.FreeEnergy = rival, func(x []float64, t float64) float64 {
			return (p-1)*math.Pow(x[0], p) - t*math.Log(2*math.Cosh(p*math.Pow(x[0], p-1)/t))
		}
		y := findRoot(func(y float64) float64 { return math.Log(math.Cosh(y)) - (1-1/p)*y*math.Tanh(y) }, 1, 10)
		return c, p * math.Pow(math.Tanh(y), p-1) / y, math.Tanh(y)
	}
	test := func(c replica.Continuation, param, below float64) {
		t.Helper()
		curve, err := c.Solve(t.Context())
		if err != nil || len(curve.Crossings) != 1 {
			t.Fatalf("crossings %v, error %v", curve.Crossings, err)
		}
		actual := curve.Crossings[0]
		check.Close(t, "Param", actual.Param, param, 1e-13)
		check.Close(t, "Below", actual.Below.X[0], below, 1e-13)
		check.Close(t, "FreeEnergy", actual.FreeEnergy, c.FreeEnergy(actual.Above.X, actual.Above.Param), 1e-14)
	}
	test(well, 0, -1)
	well.Rival = []float64{5} // The same branch again.
	test(well, 0, -1)
	test(ferromagnet(3))
	test(ferromagnet(4, 0))

	continuous := newContinuation(curieWeiss, 0.5, 2, 1)
	continuous.FreeEnergy = func(x []float64, t float64) float64 { return x[0]*x[0]/2 - t*math.Log(2*math.Cosh(x[0]/t)) }
	if curve, err := continuous.Solve(t.Context()); err != nil || len(curve.Crossings) != 0 {
		t.Errorf("a continuous transition gave crossings %v, error %v", curve.Crossings, err)
	}
}

// At To a memory with p = 3 is a glass, which melts at a load above the capacity. The true rival lies beyond.
func TestCrossingWithTheSecondRival(t *testing.T) {
	const temperature = 0.35
	variance := func(q, alpha float64) float64 { return 1.5 * alpha * q * q / (temperature * temperature) }
	field := func(x []float64, alpha float64) quad.Moments {
		return fieldAt(1.5*x[0]*x[0]/temperature, variance(x[1], alpha))
	}
	c := newContinuation(cubicMemory(temperature), 0.01, 1, 1, 1)
	c.FreeEnergy = func(x []float64, alpha float64) float64 {
		m, q := x[0], x[1]
		return m*m*m + temperature*(variance(q, alpha)*(1-q)/2-field(x, alpha).Log2Cosh) - alpha*(1-q*q*q)/(4*temperature)
	}
	curve, err := c.Solve(t.Context())
	if err != nil || len(curve.Rivals) != 2 || len(curve.Crossings) != 1 {
		t.Fatalf("%d rivals, crossings %v, error %v", len(curve.Rivals), curve.Crossings, err)
	}
	check.Close(t, "Param", curve.Crossings[0].Param, check.Must(dam.Boundaries{P: 3, T: temperature}.Solve()).Global, 1e-12)
}

// On cooling, the Hopfield paramagnet becomes unstable at T = 1 + √α and singular at T = 1. The true rival is the glass.
func TestCrossingBeyondAnUnstableRival(t *testing.T) {
	for _, alpha := range []float64{0.002, 0.01, 0.025, 0.04, 0.05} {
		c := newContinuation(func(dst, x []float64, temperature float64) {
			hopfieldAt(temperature)(dst, x, alpha)
			if temperature <= 1-x[1] {
				dst[0] = math.NaN()
			}
		}, 0.1, 1.5, 1, 1)
		c.FreeEnergy = func(x []float64, temperature float64) float64 {
			m, q := x[0], x[1]
			gap := temperature - (1 - q)
			variance := alpha * q / (gap * gap)
			return m*m/2 + temperature*(alpha*(math.Log(gap/temperature)-q/gap)/2+variance*(1-q)/2-fieldAt(m/temperature, variance).Log2Cosh)
		}
		curve, err := c.Solve(t.Context())
		if err != nil || len(curve.Crossings) != 1 {
			t.Fatalf("α = %v: %d rivals, crossings %v, error %v", alpha, len(curve.Rivals), curve.Crossings, err)
		}
		check.Close(t, "α", check.Must(dam.Boundaries{P: 2, T: curve.Crossings[0].Param}.Solve()).Global, alpha, 1e-12)
	}
}

// The branches x = −1 and x = 1 cross at param = 0.25, and the second is undefined between 0.5 and 0.6.
func TestCrossingBeyondAnInterruptedRival(t *testing.T) {
	c := newContinuation(scalarMap(func(x, param float64) float64 {
		if x > 0 && 0.5 < param && param < 0.6 {
			return math.NaN()
		}
		return math.Copysign(1, x)
	}), 0, 1, -1)
	c.Rival, c.FreeEnergy = []float64{1}, func(x []float64, param float64) float64 { return x[0] * (0.25 - param) }
	if curve, err := c.Solve(t.Context()); !errors.Is(err, assocmem.ErrNotConverged) || len(curve.Rivals) != 1 {
		t.Errorf("%d rivals and error %v, expected 1 and ErrNotConverged", len(curve.Rivals), err)
	}
}
