package replica_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

func newContinuation(f mapFunc, from, to float64, start ...float64) replica.Continuation {
	return replica.Continuation{Equations: replica.Equations{Map: f, Start: start, Param: from}, To: to}
}

// newMapWithZeros returns a map whose fixed points are the zeros of g, stable where g decreases.
func newMapWithZeros(g func(x, param float64) float64) mapFunc {
	return scalarMap(func(x, param float64) float64 { return x + g(x, param)/4 })
}

// sCurve has the branch param = x³ − width²·x.
func sCurve(width float64) mapFunc {
	return newMapWithZeros(func(x, h float64) float64 { return h + width*width*x - x*x*x })
}

func sFold(width float64) float64 { return 2 * math.Pow(width/math.Sqrt(3), 3) }

// hopfieldAtZeroT is the Hopfield model at T = 0, in the overlap and the standard deviation of the noise.
func hopfieldAtZeroT(dst, x []float64, alpha float64) {
	y := x[0] / x[1] / math.Sqrt2
	dst[0], dst[1] = math.Erf(y), math.Sqrt(alpha)+math.Sqrt(2/math.Pi)*math.Exp(-y*y)
}

func hopfieldCapacity() float64 {
	y := findRoot(func(y float64) float64 { return math.Erf(y) - 2/math.SqrtPi*y*(1+2*y*y)*math.Exp(-y*y) }, 1, 2)
	return math.Pow(math.Erf(y)/y-2*math.Exp(-y*y)/math.SqrtPi, 2) / 2
}

// cubicMemory returns the equations for (m, q) of a dense memory with p = 3, against the load.
func cubicMemory(t float64) mapFunc {
	return func(dst, x []float64, alpha float64) {
		m := fieldAt(1.5*x[0]*x[0]/t, 1.5*alpha*x[1]*x[1]/(t*t))
		dst[0], dst[1] = m.Tanh, m.Tanh2
	}
}

// bratu is u″ + λ exp u = 0 on n inner points, relaxed by Jacobi's method.
func bratu(dst, u []float64, lambda float64) {
	h := 1 / float64(len(u)+1)
	for i := range u {
		dst[i] = h * h * lambda * math.Exp(u[i]) / 2
		if i > 0 {
			dst[i] += u[i-1] / 2
		}
		if i+1 < len(u) {
			dst[i] += u[i+1] / 2
		}
	}
}

// ring couples its spins to their neighbours. Its modes, but for the first and last, come in pairs.
func ring(dst, m []float64, gain float64) {
	for i := range m {
		dst[i] = math.Tanh(gain * (m[i] + (m[(i+1)%len(m)]+m[(i+len(m)-1)%len(m)])/4))
	}
}

func checkParams(t check.T, name string, actual []replica.Solution, expected []float64, tol float64) {
	t.Helper()
	if len(actual) != len(expected) {
		t.Errorf("%s = %v, expected them at %v", name, actual, expected)
		return
	}
	for i, p := range actual {
		check.Close(t, name, p.Param, expected[i], tol)
	}
}

// checkResiduals recomputes the residual of every point.
func checkResiduals(t check.T, f mapFunc, curve replica.Curve) {
	t.Helper()
	for _, p := range curve.Points {
		image, maxResidual, size := make([]float64, len(p.X)), 0.0, 1.0
		f(image, slices.Clone(p.X), p.Param)
		for i, x := range p.X {
			maxResidual, size = max(maxResidual, math.Abs(image[i]-x)), max(size, math.Abs(x))
		}
		if maxResidual != p.Residual || !(maxResidual <= 1e-11*size) {
			t.Errorf("residual at %v is %v", p, maxResidual)
		}
	}
}

func TestContinuationShapes(t *testing.T) {
	circle := newMapWithZeros(func(x, p float64) float64 { return 1 - x*x - p*p })
	transcritical := newMapWithZeros(func(x, p float64) float64 { return (x - math.Sin(p)) * (1 - p - x + math.Sin(p)) })
	imperfect := scalarMap(func(m, t float64) float64 { return math.Tanh((m + 1e-9) / t) })
	offset := newMapWithZeros(func(x, h float64) float64 { x -= 1000; return h + x - x*x*x })
	sine := newMapWithZeros(func(x, p float64) float64 { return p - x/2 - math.Sin(x) })
	hopf := func(dst, x []float64, p float64) { dst[0], dst[1] = p*x[0]-x[1], p*x[1]+x[0] }
	s, amplitude := sFold(1), math.Sqrt(3)/2
	type params = []float64
	for _, c := range []struct {
		name            string
		problem         replica.Continuation
		end             replica.End
		folds, branches params
	}{
		{"S", newContinuation(sCurve(1), -2, 2, -1), replica.Reached, params{s, -s}, nil},
		{"S backward", newContinuation(sCurve(1), 2, -2, 1), replica.Reached, params{-s, s}, nil},
		{"S from inside", newContinuation(sCurve(1), 0.3, 0.4, -1), replica.Reached, params{s, -s}, nil},
		{"S in a wide range", newContinuation(sCurve(1), -2, 1e6, -1), replica.Reached, params{s, -s}, nil},
		{"S from a distant start", newContinuation(sCurve(1), -1e4, 1e4, -20), replica.Reached, params{s, -s}, nil},
		{"narrow S", newContinuation(sCurve(0.003), -2, 2.3, -1), replica.Reached, params{sFold(0.003), -sFold(0.003)}, nil},
		{"cusp", newContinuation(sCurve(0), -2, 2.3, -1), replica.Reached, nil, nil},
		{"tiny S", newContinuation(rescaled(sCurve(1), 1e-10), -2, 2, -1e-10), replica.Reached, params{s, -s}, nil},
		{"huge S", newContinuation(rescaled(sCurve(1), 1e10), -2, 2, -1), replica.Reached, params{s, -s}, nil},
		{"offset S", newContinuation(offset, -2, 2, 999), replica.Reached, params{s, -s}, nil},
		{"S in a narrow range", newContinuation(sCurve(1), s-1e-5, s+1e-5, -1), replica.Reached, params{s, -s}, nil},
		{"to a fold", newContinuation(newMapWithZeros(func(x, p float64) float64 { return 1 - p - x*x }), 0, 1, 1), replica.Reached, nil, nil},
		{"to a pitchfork", newContinuation(curieWeiss, 0.5, 1, 1), replica.Reached, nil, nil},
		{"stop short of a fold", newContinuation(sCurve(1), -2, s-1e-9, -1), replica.Reached, nil, nil},
		{"sine", newContinuation(sine, 0, 5, 0), replica.Reached, params{math.Pi/3 + amplitude, 2*math.Pi/3 - amplitude}, nil},
		{"loop", newContinuation(circle, 0, 2, 1), replica.Closed, params{1, -1}, nil},
		{"loop from near its tip", newContinuation(circle, -1+1e-8, 2, 1), replica.Closed, params{1, -1}, nil},
		{"parabola", newContinuation(newMapWithZeros(func(x, p float64) float64 { return 1 - p - x*x }), 0, 2, 1), replica.TurnedBack, params{1}, nil},
		{"fold, then an edge", newContinuation(newMapWithZeros(func(x, p float64) float64 { return 2*math.Sqrt(x) - x - p + 1 }), 0, 3, 4), replica.TurnedBack, params{2}, nil},
		{"fold, then an asymptote", newContinuation(newMapWithZeros(func(x, p float64) float64 { return p - 2*x/(1+x*x) }), 0, 3, 0), replica.TurnedBack, params{1}, nil},
		{"pitchfork stem", newContinuation(curieWeiss, 2, 0.4, 1), replica.Reached, nil, params{1}},
		{"tiny pitchfork stem", newContinuation(rescaled(curieWeiss, 1e-10), 2, 0.4, 0), replica.Reached, nil, params{1}},
		{"pitchfork tip", newContinuation(curieWeiss, 0.5, 2, 1), replica.TurnedBack, nil, params{1}},
		{"from a pitchfork", newContinuation(curieWeiss, 1, 2, 0), replica.Reached, nil, nil},
		{"imperfect pitchfork", newContinuation(imperfect, 2, 0.4, 1), replica.Reached, nil, nil},
		{"transcritical", newContinuation(transcritical, 0, 2, 1), replica.Reached, nil, params{1}},
		{"transcritical on the edge", newContinuation(sherrington, 0.5, 1.5, 1), replica.Reached, nil, params{1}},
		{"along the edge", newContinuation(sherrington, 1.5, 0.5, 1), replica.Reached, nil, params{1}},
		{"oscillation is no branch", newContinuation(hopf, 0, 2, 1, 1), replica.Reached, nil, nil},
		{"double modes", newContinuation(ring, 0.1, 3, make(params, 6)...), replica.Reached, nil, params{1 / 1.5, 1 / 1.25, 1 / 0.75, 2}},
		{"Hopfield", newContinuation(hopfieldAtZeroT, 0.05, 0.2, 1, 0.1), replica.TurnedBack, params{hopfieldCapacity()}, nil},
		{"Hopfield, badly scaled", newContinuation(rescaled(hopfieldAtZeroT, 1e-7, 1e8), 0.05, 0.2, 1e-7, 1e7), replica.TurnedBack, params{hopfieldCapacity()}, nil},
		{"Hopfield from no load", newContinuation(hopfieldAtZeroT, 0, 0.2, 1, 0.1), replica.TurnedBack, params{hopfieldCapacity()}, nil},
		{"asymptotic return", newContinuation(scalarMap(func(x, p float64) float64 { return p * math.Exp(x) }), 0, 1, 0), replica.TurnedBack, params{1 / math.E}, nil},
		{"singular at T = 0", newContinuation(scalarMap(func(q, t float64) float64 { return fieldAt(0, 1.5*q*q/(t*t)).Tanh2 }), 0.05, 1, 1), replica.TurnedBack, params{0.48486585847041068}, nil},
		{"figure of eight", newContinuation(newMapWithZeros(func(x, p float64) float64 { return p*p*(1-p*p) - x*x }), 0.5, 2, 1), replica.Closed, params{1, -1}, params{0, 0}},
		{"small loop", newContinuation(newMapWithZeros(func(x, p float64) float64 { return 0.01 - 1e4*p*p - 100*(x-5)*(x-5) }), 0, 2, 5.1), replica.Closed, params{1e-3, -1e-3}, nil},
		{"thin loop", newContinuation(newMapWithZeros(func(x, p float64) float64 { return (1-p*p)/1e3 - 1e3*(x-p)*(x-p) }), 0, 2, 0.01), replica.Closed, params{1, -1}, nil},
		{"to the end of the domain", newContinuation(hopfieldAtZeroT, 0.1, 0, 1, 0.1), replica.Reached, nil, nil},
		{"steep growth", newContinuation(scalarMap(func(_, p float64) float64 { return math.Exp(p) }), -30, 30, 1), replica.Reached, nil, nil},
		{"empty range", newContinuation(curieWeiss, 0.5, 0.5, 1), replica.Reached, nil, nil},
		{"very short range", newContinuation(curieWeiss, 0.5, 0.5+1e-10, 1), replica.Reached, nil, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			curve, err := c.problem.Solve(t.Context())
			if err != nil || curve.End != c.end {
				t.Fatalf("ended %v with error %v, expected %v", curve.End, err, c.end)
			}
			checkParams(t, "Folds", curve.Folds, c.folds, 1e-12)
			checkParams(t, "BranchPoints", curve.BranchPoints, c.branches, 1e-8)
			checkResiduals(t, c.problem.Equations.Map, curve)
			if last, _ := curve.XY(curve.Len() - 1); c.end == replica.Reached && last != c.problem.To {
				t.Errorf("the last point is at %v", last)
			}
		})
	}
}

func TestContinuationPassesKinks(t *testing.T) {
	for gain, folds := range map[float64][]float64{2: {1, -1}, 1.125: {0.125, -0.125}, 0.5: nil} {
		clipped := scalarMap(func(x, h float64) float64 { return max(-1, min(1, gain*x+h)) })
		curve, err := newContinuation(clipped, -2, 2, -1).Solve(t.Context())
		if err != nil || curve.End != replica.Reached || curve.BranchPoints != nil {
			t.Fatalf("ended %v with branch points %v, error %v", curve.End, curve.BranchPoints, err)
		}
		checkParams(t, "Folds", curve.Folds, folds, 1e-8)
		checkResiduals(t, clipped, curve)
	}
}

// The unstable branch of a cold memory folds again at q ≈ T², far below the range that q has covered.
func TestContinuationOfAColdMemory(t *testing.T) {
	for _, temperature := range []float64{0.004, 0.002, 0.0006} {
		curve, err := newContinuation(cubicMemory(temperature), 0, 2, 1, 1).Solve(t.Context())
		if err != nil || len(curve.Folds) != 3 {
			t.Fatalf("T = %v: folds %v, error %v", temperature, curve.Folds, err)
		}
		check.Close(t, "capacity", curve.Folds[0].Param, check.Must(dam.Boundaries{P: 3, T: temperature}.Solve()).Retrieval, 1e-12)
	}
}

// Where the map is flat, a difference contains only noise.
func TestContinuationOfANoisyMap(t *testing.T) {
	m := math.Sqrt(0.5)
	fold := m - math.Atanh(m)/2
	for _, noise := range []float64{1e-14, 1e-13, 1e-12, 1e-11} {
		noisy := scalarMap(func(m, h float64) float64 { return math.Tanh(2*(m+h)) + noise*math.Sin(1e15*(m+h)) })
		curve, err := newContinuation(noisy, -8, 8, -1).Solve(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		checkParams(t, "Folds", curve.Folds, []float64{fold, -fold}, 100*noise)
	}
}

func TestContinuationFindsFoldsAtAnyScale(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		decades := func(name string, from, to float64) float64 {
			return math.Pow(10, rapid.Float64Range(from, to).Draw(t, name))
		}
		width, unit, other, paramUnit := decades("width", -2, 0), decades("unit", -12, 12), decades("other", -12, 12), decades("paramUnit", -12, 12)
		from, to := -decades("from", 0, 1)*paramUnit, decades("to", 0, 2)*paramUnit
		f := rescaled(func(dst, x []float64, p float64) {
			dst[0], dst[1] = x[0]+(p/paramUnit+width*width*x[0]-x[0]*x[1])/4, x[0]*x[0]
		}, unit, other)
		curve, err := newContinuation(f, from, to, -unit, other).Solve(context.Background())
		if err != nil || len(curve.Folds) != 2 || len(curve.BranchPoints) != 0 {
			t.Fatalf("folds %v, branch points %v, error %v", curve.Folds, curve.BranchPoints, err)
		}
		check.Close(t, "fold", curve.Folds[0].Param/paramUnit, sFold(width), 1e-13)
		check.Close(t, "x at the fold", curve.Folds[1].X[0]/unit, width/math.Sqrt(3), 1e-7)
		for _, p := range curve.Points {
			if excess := math.Abs(p.X[0]/unit) - width/math.Sqrt(3); math.Abs(excess) > 1e-6 && p.Stable != (excess > 0) {
				t.Errorf("stability is wrong at %v", p)
			}
		}
	})
}

func TestContinuationInManyVariables(t *testing.T) {
	const n = 39
	curve, err := newContinuation(bratu, 1, 5, make([]float64, n)...).Solve(t.Context())
	if err != nil || curve.End != replica.TurnedBack {
		t.Fatalf("ended %v with error %v", curve.End, err)
	}
	checkResiduals(t, bratu, curve)
	// Shooting from the centre gives λ for each height there.
	shoot := func(centre float64) float64 {
		return findRoot(func(lambda float64) float64 {
			k := lambda / ((n + 1) * (n + 1))
			inner, u := centre, centre-k*math.Exp(centre)/2
			for range n / 2 {
				inner, u = u, 2*u-inner-k*math.Exp(u)
			}
			return u
		}, 0, 5)
	}
	top := findRoot(func(c float64) float64 { return shoot(c+1e-4) - shoot(c-1e-4) }, 1, 1.4)
	checkParams(t, "Folds", curve.Folds, []float64{shoot(top)}, 1e-11)
}

func TestContinuationCost(t *testing.T) {
	for _, f := range []mapFunc{hopfieldAtZeroT, hopfieldAt(0.2)} {
		calls := 0
		curve, err := newContinuation(func(dst, x []float64, p float64) { calls++; f(dst, x, p) }, 0.01, 0.15, 1, 1).Solve(t.Context())
		if err != nil || len(curve.Folds) != 1 || calls > 5000 || curve.Len() < 100 {
			t.Errorf("%d calls for %d points, folds %v, error %v", calls, curve.Len(), curve.Folds, err)
		}
	}
}

func TestContinuationCostPerPoint(t *testing.T) {
	steep := func(dst, x []float64, h float64) { dst[0], dst[1] = math.Tanh(8*(x[1]+h)), x[0]/2 }
	for _, c := range []struct {
		problem         replica.Continuation
		folds, perPoint int
	}{{newContinuation(steep, -1, 1, -1, -1), 2, 18}, {newContinuation(cubicMemory(0.02), 0.01, 1, 1, 1), 3, 27}} {
		calls, f := 0, c.problem.Equations.Map
		c.problem.Equations.Map = func(dst, x []float64, p float64) { calls++; f(dst, x, p) }
		curve, err := c.problem.Solve(t.Context())
		if err != nil || len(curve.Folds) != c.folds || calls > c.perPoint*curve.Len() {
			t.Errorf("%d calls for %d points, folds %v, error %v", calls, curve.Len(), curve.Folds, err)
		}
	}
}

func TestContinuationErrorsNameThePosition(t *testing.T) {
	scalar := func(f func(x, p float64) float64) replica.Continuation { return newContinuation(scalarMap(f), 0, 1, 1) }
	with := func(rival []float64, free func([]float64, float64) float64) replica.Continuation {
		c := newContinuation(sCurve(1), -2, 2, -1)
		c.Rival, c.FreeEnergy = rival, free
		return c
	}
	undefined := func([]float64, float64) float64 { return math.NaN() }
	for name, c := range map[string]struct {
		c        replica.Continuation
		expected error
		message  string
		partial  bool
	}{
		"zero value":   {replica.Continuation{}, assocmem.ErrInput, "Map", false},
		"NaN To":       {newContinuation(curieWeiss, 1, math.NaN(), 1), assocmem.ErrInput, "To", false},
		"unused rival": {with([]float64{1}, nil), assocmem.ErrInput, "FreeEnergy", false},
		"long rival":   {with([]float64{1, 1}, undefined), assocmem.ErrInput, "Rival", false},
		"NaN energy":   {with(nil, undefined), assocmem.ErrInput, "free energy is NaN", true},
		"no start":     {scalar(func(x, _ float64) float64 { return x + 1 }), assocmem.ErrNotConverged, "param = 0", false},
		"domain ends":  {scalar(func(x, p float64) float64 { return x/2 + 0*math.Sqrt(0.625-p) + p }), assocmem.ErrNotConverged, "param = 0.625", true},
		"jump":         {scalar(func(x, p float64) float64 { return x/2 + math.Floor(p+0.45) }), assocmem.ErrNotConverged, "param = 0.5", true},
		"pole":         {scalar(func(x, p float64) float64 { return 1 + 2*p*x }), assocmem.ErrNoSolution, "param = 0.4999", true},
	} {
		curve, err := c.c.Solve(t.Context())
		if !errors.Is(err, c.expected) || !strings.Contains(err.Error(), c.message) || c.partial != (curve.Len() > 0) {
			t.Errorf("%s: %d points, error %v; expected %v that contains %q", name, curve.Len(), err, c.expected, c.message)
		}
	}
}

func TestContinuationStopsWhenCancelled(t *testing.T) {
	for _, limit := range []int{1, 30, 500, 1500} {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		_, err := newContinuation(func(dst, x []float64, p float64) {
			if calls++; calls == limit {
				cancel()
			}
			hopfieldAtZeroT(dst, x, p)
		}, 0.01, 0.15, 1, 1).Solve(ctx)
		if cancel(); !errors.Is(err, context.Canceled) || calls != limit {
			t.Errorf("cancelled at call %d: %d calls, error %v", limit, calls, err)
		}
	}
}

func TestContinuationProgress(t *testing.T) {
	c := newContinuation(sCurve(1), -2, 2, -1)
	var reports []int
	c.Progress = func(done, total int) { reports = append(reports, total-done) }
	_, err := c.Solve(t.Context())
	if slices.Reverse(reports); err != nil || len(reports) < 20 || reports[0] != 0 || !slices.IsSorted(reports) {
		t.Errorf("remaining work, last first: %v; error %v", reports, err)
	}
}

func BenchmarkContinuation(b *testing.B) {
	c := newContinuation(hopfieldAt(0.2), 0.01, 0.15, 1, 1)
	for b.Loop() {
		if _, err := c.Solve(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
