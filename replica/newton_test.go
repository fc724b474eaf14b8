package replica_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

func scalarNewton(f func(x float64) float64, start float64) replica.Newton {
	return replica.Newton{F: func(dst, x []float64) { dst[0] = f(x[0]) }, Start: []float64{start}}
}

func TestNewtonFindsRoots(t *testing.T) {
	for name, c := range map[string]struct {
		problem       replica.Newton
		expected, tol float64
	}{
		"repelling":         {scalarNewton(func(x float64) float64 { return math.Exp(x) - 3*x }, 2), 1.5121345516578424, 1e-15},
		"needs line search": {scalarNewton(func(x float64) float64 { return math.Atan(x - 1) }, 9), 1, 1e-15},
		"far below start":   {scalarNewton(func(x float64) float64 { return math.Log(x) + 30 }, 1), math.Exp(-30), 1e-14},
		"far above start":   {scalarNewton(func(x float64) float64 { return math.Log(x) - 30 }, 1), math.Exp(30), 1e-14},
		"from zero":         {scalarNewton(func(x float64) float64 { return math.Cos(x) - x }, 0), 0.7390851332151607, 1e-15},
		"at the start":      {scalarNewton(func(x float64) float64 { return x*x - 4 }, 2), 2, 0},
		"double":            {scalarNewton(func(x float64) float64 { return (x - 1) * (x - 1) }, 2), 1, 1e-8},
		"noisy":             {scalarNewton(func(x float64) float64 { return x - 2 + 1e-11*math.Sin(1e15*x) }, 1), 2, 1e-10},
	} {
		root, err := c.problem.Solve()
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		check.Relative(t, name, root.X[0], c.expected, c.tol)
	}
}

// The root is (1, 2, 0) in units that span 24 orders, and the last variable holds rounding error only.
func TestNewtonIsIndependentOfUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 0))
	drawUnit := func() float64 { return math.Pow(10, 24*random.Float64()-12) }
	for range 200 {
		u, v, w, a, b, c := drawUnit(), drawUnit(), drawUnit(), drawUnit(), drawUnit(), drawUnit()
		root := check.Must(replica.Newton{F: func(dst, x []float64) {
			x0, x1, x2 := x[0]/u, x[1]/v, x[2]/w
			dst[0], dst[1], dst[2] = a*(x0*x0+x1*x1-5), b*(math.Exp(x0-1)-x1/2+x2/8), c*(math.Sin(x2+0.1)-math.Sin(0.1*x0))
		}, Start: []float64{u * (0.5 + random.Float64()), v * (1 + 2*random.Float64()), w * random.Float64() / 2}}.Solve())
		check.Close(t, "x₀", root.X[0]/u, 1, 1e-14)
		check.Close(t, "x₁", root.X[1]/v, 2, 1e-14)
		check.Close(t, "x₂", root.X[2]/w, 0, 1e-14)
	}
}

func TestNewtonFromAStartThatHoldsRoundingError(t *testing.T) {
	root := check.Must(replica.Newton{F: func(dst, x []float64) {
		dst[0], dst[1] = x[0]*x[0]-2, math.Tanh(x[0]+x[1])-math.Tanh(x[0]-x[1])-0.1
	}, Start: []float64{1.4, 3e-17}}.Solve())
	check.Close(t, "Residual", root.Residual, 0, 1e-15)
}

func TestNewtonReportsNoFalseRoot(t *testing.T) {
	for name, c := range map[string]struct {
		problem  replica.Newton
		expected error
	}{
		"zero value":   {replica.Newton{}, assocmem.ErrInput},
		"NaN start":    {scalarNewton(math.Sin, math.NaN()), assocmem.ErrInput},
		"NaN at start": {scalarNewton(math.Sqrt, -1), assocmem.ErrInput},
		"constant":     {scalarNewton(func(float64) float64 { return 1e-30 }, 1), assocmem.ErrNotConverged},
		"near miss":    {scalarNewton(func(x float64) float64 { return x*x + 1e-12 }, 1), assocmem.ErrNotConverged},
		"asymptote":    {scalarNewton(func(x float64) float64 { return math.Exp(-x) }, 1), assocmem.ErrNotConverged},
		"slow decay":   {scalarNewton(func(x float64) float64 { return 1 / x }, 1), assocmem.ErrNotConverged},
		"singularity":  {scalarNewton(func(x float64) float64 { return math.Sqrt(x) + 1e-6 }, 1), assocmem.ErrNotConverged},
		"jump":         {scalarNewton(func(x float64) float64 { return x - 1 + math.Copysign(1e-3, x-1) }, 2), assocmem.ErrNotConverged},
	} {
		if root, err := c.problem.Solve(); !errors.Is(err, c.expected) {
			t.Errorf("%s: result %v with error %v, expected %v", name, root, err, c.expected)
		}
	}
}

func TestContinuationFromAnUnstableSolution(t *testing.T) {
	c := newContinuation(sCurve(1), 0, 2, 0.2)
	c.Equations.UseNewton = true
	solution := check.Must(c.Equations.Solve())
	if math.Abs(solution.X[0]) > 1e-15 || solution.Stable {
		t.Errorf("the solution is %v, expected the unstable one at 0", solution)
	}
	checkEvents(t, c, replica.TurnedBack, []float64{sFold(1)}, nil, 1e-13)
}
