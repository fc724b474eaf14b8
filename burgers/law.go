package burgers

import (
	"cmp"
	"context"
	"slices"

	"github.com/assocmem/assocmem/internal/validate"
)

const input = validate.Checker("burgers")

// Law is the scalar conservation law
//
//	∂ₜu + ∂ₓf(u) = 0,    u(0, x) = u₀(x),
//
// at the point (T, X). Only Flux and Initial are required. The flux may have any convexity, and kinks. The
// profile may have jumps, each of which becomes a fan or a shock. For T < 0 time runs backward, and so
// does the viscosity that selects the solution.
//
// The profile is sampled densely enough to find any feature wider than 0.1% of its distance from 0 or
// from X, at distances from 1e-9 to 1e6·max(1, |T|), and is then resolved wherever it can reach X.
// Variations below 1e-4 of the range of the profile do not count as features. Likewise it finds any feature
// of f′ that is wider than 0.1% of the range of the profile, and higher than 0.1% of the range of f′.
type Law struct {
	Flux    func(u float64) float64 // f(u).
	Initial func(x float64) float64 // u₀(x).

	// Speed is f′(u). If it is nil, Flux is differentiated: to about twelve digits, and U on a kink to eight.
	Speed func(u float64) float64

	T float64 // Time, of either sign.
	X float64 // Position.

	// Initial is called only between Min and Max, and keeps its end values beyond them.
	// Either may be infinite. If both are 0, it is called anywhere.
	Min, Max float64

	// Resolution replaces the widths of 0.1% above, and lies between 1e-4 and 0.1; 0 means 0.001. Initial is called
	// about 100/Resolution times, so increase it for a smooth profile that is expensive to evaluate.
	Resolution float64
}

// A Characteristic is a straight line that carries the value U to the point (T, X) of a [Law].
type Characteristic struct {
	U        float64
	Foot     float64 // Its position at the time Born.
	Speed    float64 // f′(U).
	Residual float64 // |Foot + (T − Born)·Speed − X|, which is rounding error unless f has a kink at U.

	// Overturned reports that the line has passed through a fold, so that ∂x/∂y < 0. In a mean-field model
	// it is an unstable solution.
	Overturned bool

	// Born is the time at which it began, and Error estimates the error of U beyond rounding. Both are 0,
	// except in the case that [Law.Solve] describes.
	Born, Error float64
}

// Characteristics returns every characteristic from t = 0 that reaches (T, X), by increasing Foot: the
// solutions of
//
//	X = y + T f′(u₀(y)).
//
// Solutions that differ only by rounding error count as one, and a double root, exactly on a fold, may be omitted.
//
// The error wraps [assocmem.ErrInput] if a function is not finite where it is needed,
// [assocmem.ErrNoSolution] if characteristics arrive from infinity, and [assocmem.ErrTooLarge] if
// the profile has more than about 500 oscillations in the domain of dependence.
func (l Law) Characteristics() ([]Characteristic, error) {
	c, err := l.resolveCurve(l.X, l.X)
	if err != nil {
		return nil, err
	}
	all := c.findCharacteristics(l.X)
	if c.err != nil {
		return nil, c.err
	}
	return all, nil
}

// Solve returns the characteristic that carries the entropy solution at (T, X); on a shock, that of
// either side. With A₀ = ∫ u₀, each characteristic carries the potential
//
//	A = A₀(Foot) + U·(X − Foot) − T f(U).
//
// The solution has the maximum A if u₀ is increasing or T·f is concave, and the minimum if u₀ is
// decreasing or T·f is convex. These are the formulas of Hopf and of Lax and Oleinik, and are exact.
//
// If the profile is not monotonic and the flux also has an inflection, a shock can emit characteristics,
// and no such formula exists. Solve then tracks the fronts of a flux that is linear between 2048 levels of
// u. Where they show that the solution comes from t = 0, it is exact as before, and Error is 0. Where it
// may come from a shock it has about three digits, and Error is positive.
func (l Law) Solve() (Characteristic, error) {
	solution, err := l.Profile(context.Background(), []float64{l.X})
	if err != nil {
		return Characteristic{}, err
	}
	return solution[0], nil
}

// Profile is [Law.Solve] at time T for each of the positions xs, which share most of the work.
// Between the ends of xs it finds any feature wider than 1e-5 of their distance.
func (l Law) Profile(ctx context.Context, xs []float64) ([]Characteristic, error) {
	if err := input.NotEmpty("xs", len(xs)); err != nil {
		return nil, err
	}
	c, err := l.resolveCurve(slices.Min(xs), slices.Max(xs))
	if err != nil {
		return nil, err
	}
	if err := c.advance(ctx, l.T); err != nil {
		return nil, err
	}
	solution := make([]Characteristic, len(xs))
	for i, x := range xs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		solution[i] = c.findEntropySolution(x)
		if c.err != nil {
			return nil, c.err
		}
	}
	return solution, nil
}

func (l Law) validate(from, to float64) error {
	switch {
	case l.Flux == nil || l.Initial == nil:
		return input.Errorf("Flux or Initial is nil, expected both")
	case !(l.Min < l.Max) && (l.Min != 0 || l.Max != 0):
		return input.Errorf("Min is %v and Max is %v, expected Min < Max; either may be infinite", l.Min, l.Max)
	}
	return cmp.Or(input.Finite("T", l.T), input.Finite("X", from), input.Finite("X", to),
		input.Range("Resolution", cmp.Or(l.Resolution, defaultResolution), minResolution, maxResolution))
}
