package dam

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/parallel"
)

// Lines asks for the whole of each line of [Boundaries], to plot.
type Lines struct {
	P        int // Order of the interaction, from 2 to 1000.
	Indices  Indices
	Rule     Rule    // Nil means the Hebb rule.
	Points   int     // On each line, from 2 to 10⁶; 0 means 200.
	MaxAlpha float64 // Where the two glass lines stop; 0 means 1.25 times the largest capacity.

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // If not nil, it is called with the number of points finished on each line.
}

// A Curve is a line in the plane of load and temperature, by increasing temperature. The
// two glass lines go by increasing load, along which some rules lower their temperature.
// It satisfies gonum/plot's XYer.
type Curve struct {
	Alphas, Ts []float64
}

// Len returns the number of points.
func (c Curve) Len() int { return len(c.Ts) }

// XY returns the load and the temperature of point i.
func (c Curve) XY(i int) (alpha, t float64) { return c.Alphas[i], c.Ts[i] }

// Curves holds the lines that [Loads] describes, each from one end to the other.
type Curves struct {
	Retrieval Curve // From the capacity at T = 0 to α = 0. One point between them is its largest load.
	Global    Curve // From T = 0 to the first-order transition at α = 0.
	AT        Curve // From the origin to where it meets Retrieval. It is one point if retrieval is stable at T = 0.
	Glass     Curve // Empty if q > 0 at every T: for odd p with repeated indices, or with a constraint on the activity.
	Kauzmann  Curve
}

const (
	defaultPointCount = 200
	glassLineExtent   = 1.25 // The default MaxAlpha, relative to the largest capacity.
)

// Solve finds every point as a root.
func (l Lines) Solve(ctx context.Context) (Curves, error) {
	model, err := newRuleModel(l.P, l.Indices, l.Rule)
	l.Points = cmp.Or(l.Points, defaultPointCount)
	if err := cmp.Or(err, input.AtLeast("MaxAlpha", l.MaxAlpha, 0), input.Count("Points", l.Points, 2, maxAxisLength)); err != nil {
		return Curves{}, err
	}
	curves, err := l.solve(ctx, model)
	if err != nil {
		return Curves{}, fmt.Errorf("dam: phase lines at P = %d: %w", l.P, err)
	}
	return curves, nil
}

func (l Lines) solve(ctx context.Context, model rs.Model) (Curves, error) {
	workers, errWorkers := parallel.Workers(l.Workers)
	spinodal, errSpinodal := model.ZeroLoadSpinodal()
	if err := cmp.Or(errWorkers, errSpinodal); err != nil {
		return Curves{}, err
	}
	atAlpha, atT, errAT := model.FindATEnd(spinodal)
	globalT, errGlobal := model.FindGlobalEnd(spinodal)
	peakAlpha, peakT, errPeak := model.FindMaxCapacity(spinodal)
	if err := cmp.Or(errAT, errGlobal, errPeak); err != nil {
		return Curves{}, err
	}
	c := Curves{l.newCurve(0, spinodal.T), l.newCurve(0, globalT), l.newCurve(atAlpha, atT), l.newCurve(0, 0), l.newCurve(0, 0)}
	lines := []struct {
		Curve
		exponent float64 // Above 1, it concentrates the points near T = 0.
		line     rs.Line
	}{{c.Retrieval, 1.5, rs.Model.FindCapacity}, {c.Global, 1, rs.Model.FindGlobalLoad}, {c.AT, 3, rs.Model.FindATLoad}}

	last, maxAlpha := l.Points-1, cmp.Or(l.MaxAlpha, glassLineExtent*peakAlpha, 1)
	done := parallel.NewCounter(l.Points, l.Progress)
	err := parallel.For(ctx, workers, l.Points, func(_, i int) (err error) {
		fraction := float64(i) / float64(last)
		for k := 0; k < len(lines) && i < last; k++ {
			l := lines[k]
			l.Ts[i] = l.Ts[last] * math.Pow(fraction, l.exponent)
			l.Alphas[i], err = model.Cross(l.Ts[i], l.line)
			if err != nil {
				return err
			}
		}
		c.Glass.Alphas[i], c.Kauzmann.Alphas[i] = maxAlpha*fraction*fraction, maxAlpha*fraction*fraction
		c.Glass.Ts[i], c.Kauzmann.Ts[i], err = model.GlassTemperatures(math.Sqrt(maxAlpha) * fraction)
		done.Add(1)
		return err
	})
	if above, _ := slices.BinarySearch(c.Retrieval.Ts, peakT); l.Points > 2 && peakT > 0 && peakT < spinodal.T {
		i := min(above, last-1)
		c.Retrieval.Alphas[i], c.Retrieval.Ts[i] = peakAlpha, peakT
	}
	if math.IsInf(c.Glass.Ts[last], 1) {
		c.Glass = Curve{}
	}
	return c, err
}

// newCurve allocates a curve and sets its last point.
func (l Lines) newCurve(lastAlpha, lastT float64) Curve {
	c := Curve{make([]float64, l.Points), make([]float64, l.Points)}
	c.Alphas[l.Points-1], c.Ts[l.Points-1] = lastAlpha, lastT
	return c
}
