package replica_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

// withControl turns a family of maps into a map of two parameters.
func withControl(family func(control float64) mapFunc) func(dst, x []float64, param, control float64) {
	return func(dst, x []float64, param, control float64) { family(control)(dst, x, param) }
}

func TestFoldContinuationGivesTheCapacityLine(t *testing.T) {
	for _, c := range []struct {
		p        int
		family   func(float64) mapFunc
		from, to float64
	}{{2, hopfieldAt, 0.3, 0.99}, {2, hopfieldAt, 0.9, 0.01}, {3, cubicMemory, 0.02, 0.85}, {3, cubicMemory, 0.5, 0.001}} {
		curve, err := replica.FoldContinuation{
			Map: withControl(c.family), Start: []float64{1, 1}, Param: 1e-4, ParamLimit: 1, From: c.from, To: c.to,
		}.Solve(t.Context())
		if err != nil || curve.End != replica.Reached || curve.Len() < 60 || curve.Len() > 300 {
			t.Fatalf("P = %d: %d points, ended %v with error %v", c.p, curve.Len(), curve.End, err)
		}
		for _, fold := range curve.Points {
			check.Close(t, "capacity", fold.Param, check.Must(dam.Boundaries{P: c.p, T: fold.Control}.Solve()).Retrieval, 1e-12)
		}
	}
}

// The folds of h + a·x − x³ = 0 lie on a = 3x², h = −2x³, with a cusp at the origin.
func TestFoldContinuationPassesThroughACusp(t *testing.T) {
	random := rand.New(rand.NewPCG(18, 0))
	for range 20 {
		unit, paramUnit, offset := math.Pow(10, 20*random.Float64()-10), math.Pow(10, 20*random.Float64()-10), 3*float64(random.IntN(2))
		curve, err := replica.FoldContinuation{Map: func(dst, x []float64, h, a float64) {
			y := x[0]/unit - offset
			dst[0], dst[1] = x[0]+unit*(h/paramUnit+a*y-y*x[1])/4, y*y
		}, Start: []float64{(offset - 1) * unit, 1}, Param: -2 * paramUnit, ParamLimit: 2 * paramUnit, From: 1, To: -1}.Solve(t.Context())
		if err != nil || curve.End != replica.TurnedBack {
			t.Fatalf("offset %v: ended %v with error %v", offset, curve.End, err)
		}
		for _, fold := range curve.Points {
			check.Close(t, "Control", fold.Control, 3*fold.X[1], 1e-6)
			check.Close(t, "Param", fold.Param/paramUnit, -2*(fold.X[0]/unit-offset)*fold.X[1], 1e-6)
		}
		check.Close(t, "last Param", curve.Points[curve.Len()-1].Param/paramUnit, -sFold(1), 1e-12)
		if !slices.ContainsFunc(curve.Points, func(f replica.Fold) bool { return math.Abs(f.Control) < 1e-6 }) {
			t.Error("the cusp is not among the points")
		}
	}
}

func TestFoldContinuationInTheBias(t *testing.T) {
	for form := range 3 {
		_, start := biasedHopfield(form, 0, 0)
		curve := check.Must(replica.FoldContinuation{
			Map:   withControl(func(bias float64) mapFunc { f, _ := biasedHopfield(form, bias, 0); return f }),
			Start: start, Param: 0.03, ParamLimit: 0.3, From: 0, To: 0.9,
		}.Solve(t.Context()))
		check.Close(t, "capacity", curve.Points[curve.Len()-1].Param, 0.1795003619206, 1e-12)
	}
}

func TestFoldContinuationErrors(t *testing.T) {
	valid := replica.FoldContinuation{Map: withControl(cubicMemory), Start: []float64{1, 1}, Param: 0.01, ParamLimit: 1, From: 0.3, To: 0.5}
	for name, c := range map[string]struct {
		modify   func(*replica.FoldContinuation)
		expected error
	}{
		"zero value": {func(c *replica.FoldContinuation) { *c = replica.FoldContinuation{} }, assocmem.ErrInput},
		"NaN To":     {func(c *replica.FoldContinuation) { c.To = math.NaN() }, assocmem.ErrInput},
		"workers":    {func(c *replica.FoldContinuation) { c.Workers = -1 }, assocmem.ErrInput},
		"too many":   {func(c *replica.FoldContinuation) { c.Start = make([]float64, 128) }, assocmem.ErrTooLarge},
		"no fold":    {func(c *replica.FoldContinuation) { c.ParamLimit = 0.05 }, assocmem.ErrNoSolution},
		"line ends":  {func(c *replica.FoldContinuation) { c.To = 2 }, assocmem.ErrNotConverged},
	} {
		problem := valid
		c.modify(&problem)
		if curve, err := problem.Solve(t.Context()); !errors.Is(err, c.expected) || curve.End != replica.Unfinished {
			t.Errorf("%s: ended %v with error %v, expected %v", name, curve.End, err, c.expected)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	valid.Progress = func(int, int) { cancel() }
	if _, err := valid.Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("error after cancellation is %v", err)
	}
}

func TestWorkersDoNotChangeCurves(t *testing.T) {
	for _, c := range []replica.Continuation{
		newContinuation(hopfieldAtZeroT, 0, 0.2, 1, 0.1), newContinuation(sherrington, 0.5, 1.5, 1), newContinuation(ring, 0.1, 3, make([]float64, 6)...),
	} {
		expected := check.Must(c.Solve(t.Context()))
		c.Workers, c.ConcurrentMap = 4, true
		if !reflect.DeepEqual(check.Must(c.Solve(t.Context())), expected) {
			t.Errorf("the curve from %v differs with 4 workers", c.Equations.Start)
		}
	}
	c := replica.FoldContinuation{Map: withControl(cubicMemory), Start: []float64{1, 1}, Param: 0.01, ParamLimit: 1, From: 0.3, To: 0.5}
	expected := check.JSON(t, check.Must(c.Solve(t.Context())))
	c.Workers, c.ConcurrentMap = 4, true
	if !reflect.DeepEqual(check.Must(c.Solve(t.Context())), expected) {
		t.Error("the line of folds differs with 4 workers")
	}
}

func TestMapIsSerialUnlessDeclaredConcurrent(t *testing.T) {
	var activeCalls atomic.Int32
	c := newContinuation(func(dst, x []float64, param float64) {
		if activeCalls.Add(1) > 1 {
			t.Error("Map is called concurrently")
		}
		runtime.Gosched()
		ring(dst, x, param)
		activeCalls.Add(-1)
	}, 0.1, 3, make([]float64, 6)...)
	c.Workers = 4
	check.Must(c.Solve(t.Context()))
}
