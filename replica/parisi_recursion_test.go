package replica_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
	"github.com/assocmem/assocmem/replica"
)

// sumRecursion returns f_(level−1)(x) by nested trapezoid rules, and the value for level 0.
func sumRecursion(r replica.Recursion, level int, x float64) float64 {
	if level == len(r.Variances) {
		return r.Last(x)
	}
	const step, count = 0.25, 40
	var sum float64
	for j := -count; j <= count; j++ {
		z := step * float64(j)
		term := sumRecursion(r, level+1, x+z*math.Sqrt(r.Variances[level]))
		if level > 0 {
			term = math.Exp(r.Breakpoints[level-1] * term)
		}
		sum += term * step * math.Exp(-z*z/2) / math.Sqrt(2*math.Pi)
	}
	if level > 0 {
		return math.Log(sum) / r.Breakpoints[level-1]
	}
	return sum
}

func TestRecursionMatchesNestedSums(t *testing.T) {
	for name, last := range map[string]func(float64) float64{
		"spin":          func(x float64) float64 { return math.Log(2 * math.Cosh(x)) },
		"constraint":    func(x float64) float64 { return quad.LogTail(1.5 * x) },
		"concave":       func(x float64) float64 { return -x*x + math.Sin(x) },
		"convex":        func(x float64) float64 { return 0.2 * x * x },
		"oscillatory":   func(x float64) float64 { return math.Cos(2 * x) },
		"narrow spin 1": func(x float64) float64 { return math.Log(1+2*math.Cosh(2*x)) / 2 },
	} {
		t.Run(name, func(t *testing.T) {
			at := []float64{0.3, 0.5, 0.4, 0.6, 0.25, 0.7, 1}
			newRecursion := func(x []float64) replica.Recursion {
				return replica.Recursion{
					Field: x[0], Variances: x[1:4], Breakpoints: x[4:6],
					Last: func(h float64) float64 { return x[6] * last(h) }, Observables: []func(float64) float64{last},
				}
			}
			actual := check.Must(newRecursion(at).Solve())
			check.Close(t, "value", actual.Value, sumRecursion(newRecursion(at), 0, at[0]), 1e-8)
			expected := fd.Gradient(nil, func(x []float64) float64 { return check.Must(newRecursion(x).Solve()).Value }, at, &fd.Settings{Formula: fd.Central, Step: 2e-4})
			for i, derivative := range append(append(append([]float64{actual.ByField}, actual.ByVariance...), actual.ByBreakpoint...), actual.Averages...) {
				check.Close(t, "derivative", derivative, expected[i], 1e-6)
			}
		})
	}
}

// A parabola c·x²/2 stays one, with 1/c_(i−1) = 1/c_i − m_i v_i.
func TestRecursionOfAParabola(t *testing.T) {
	for _, c := range []float64{-15, -1, 0.25} {
		r := replica.Recursion{Last: func(x float64) float64 { return c * x * x / 2 }, Field: -4, Variances: []float64{2, 1, 0, 2}, Breakpoints: []float64{0.2, 0.5, 0.9}}
		inverse, expected := 1/c, 0.0
		for i := 3; i > 0; i-- {
			next := inverse - r.Breakpoints[i-1]*r.Variances[i]
			inverse, expected = next, expected+math.Log(inverse/next)/(2*r.Breakpoints[i-1])
		}
		actual := check.Must(r.Solve())
		check.Close(t, "value", actual.Value, expected+9/inverse, 1e-8)
		check.Close(t, "moment", actual.Moments[0], 18/(inverse*inverse), 1e-8)
	}
}

func TestRecursionReproducesParisi(t *testing.T) {
	const temperature = 0.3
	h := solveParisi(replica.Parisi{P: 2, T: temperature, Field: 0.2, Steps: 3})
	r := replica.Recursion{
		Last:  func(x float64) float64 { return math.Log(2 * math.Cosh(x)) },
		Field: 0.2 / temperature, Breakpoints: h.Breakpoints[1:4],
	}
	previous := 0.0
	for _, q := range h.Q {
		r.Variances, previous = append(r.Variances, (q-previous)/(temperature*temperature)), q
	}
	actual := check.JSON(t, check.Must(r.Solve()))
	check.Close(t, "magnetization", actual.ByField, h.Magnetization, 1e-8)
	for i, q := range h.Q {
		check.Close(t, "overlap", actual.Moments[i], q, 1e-8)
	}
}

func TestRecursionErrors(t *testing.T) {
	two, half := []float64{1, 1}, []float64{0.5}
	for expected, problems := range map[error][]replica.Recursion{
		assocmem.ErrInput: {
			{}, {Last: math.Sin}, {Last: math.Sin, Variances: two}, {Last: math.Sin, Variances: []float64{-1}},
			{Last: math.Sin, Variances: two, Breakpoints: []float64{0}}, {Last: math.Log, Variances: half},
			{Last: math.Sin, Variances: []float64{1, 1, 1}, Breakpoints: []float64{0.5, 0.4}},
			{Last: math.Sin, Variances: half, Observables: []func(float64) float64{math.Sqrt}},
		},
		assocmem.ErrNoSolution:   {{Last: func(x float64) float64 { return 2 * x * x }, Variances: two, Breakpoints: half}},
		assocmem.ErrNotConverged: {{Last: math.Abs, Variances: two, Breakpoints: half}},
		assocmem.ErrTooLarge:     {{Last: math.Sin, Variances: []float64{1e30}}},
	} {
		for i, r := range problems {
			if _, err := r.Solve(); !errors.Is(err, expected) {
				t.Errorf("problem %d: the error is %v, expected %v", i, err, expected)
			}
		}
	}
}
