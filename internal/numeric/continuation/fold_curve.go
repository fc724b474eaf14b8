package continuation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
)

// The derivative along the null vector is a central difference of fourth order. Its bias enters
// the parameter of a fold only at second order.
const (
	directionalStep     = 1e-4 // Relative to the variables.
	maxStepPerCurvature = 1e-2 // Relative to the length over which the derivative changes.
	minStepScale        = 1e-2 // Of its initial scale: the least magnitude assumed for a variable.
	differenceWeight    = 50   // Keeps the rounding error of the difference below targetResidual.
	maxFoldEigenvalue   = 1e-5 // A larger |λ − 1| shows that the difference is inaccurate.

	// nullVectorOffset is added to the components of the null vector, so that none has a scale near 0.
	nullVectorOffset = 2
)

// A FoldProblem selects the first fold of the branch that starts at Param and moves toward ParamLimit,
// with the control parameter at Control.
type FoldProblem struct {
	Map                        func(dst, x []float64, param, control float64)
	Start                      []float64
	Param, ParamLimit, Control float64
	Workers                    int
}

// A Fold is a fixed point with an eigenvalue 1, at one value of the control parameter.
type Fold struct {
	FixedPoint
	Control float64
}

// Trace follows the fold toward the control parameter to, by continuation of the Moore–Spence system
//
//	f(x) = x,    f′(x) v = v,    |v| = 1
//
// in the unknowns (x, param, v). With an error it returns the folds that it found.
func (p FoldProblem) Trace(ctx context.Context, to float64, progress func(float64)) ([]Fold, Ending, error) {
	start, scale, err := p.findFirstFold(ctx)
	if err != nil {
		return nil, Unfinished, err
	}
	extended := Problem{Map: p.newExtendedMap(scale), Start: start, Param: p.Control, UseNewton: true, Workers: p.Workers}
	branch, err := extended.Trace(ctx, to, progress)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("in the equations of the fold, where x lists the variables, the first parameter and the null vector, and param is the control: %w", err)
	}
	var folds []Fold
	for _, a := range branch.samples {
		fold, ok := p.describeFold(ctx, a, scale)
		if !ok {
			return folds, Unfinished, cmp.Or(ctx.Err(), fmt.Errorf("no eigenvalue is 1 at x = %v, param = %v, control = %v; check that the map is smooth there: %w",
				a.X[:len(p.Start)], a.X[len(p.Start)], a.Param, assocmem.ErrNotConverged))
		}
		folds = append(folds, fold)
	}
	return folds, branch.Ending, err
}

func (p FoldProblem) fixControl(control float64) Map {
	return func(dst, x []float64, param float64) { p.Map(dst, x, param, control) }
}

// findFirstFold returns the unknowns of the extended system at the first fold, and the scales of (x, param).
func (p FoldProblem) findFirstFold(ctx context.Context) (unknowns, scale []float64, err error) {
	problem := Problem{Map: p.fixControl(p.Control), Start: p.Start, Param: p.Param, Workers: p.Workers}
	branch, err := problem.Trace(ctx, p.ParamLimit, func(float64) {})
	index := slices.IndexFunc(branch.samples, func(a *sample) bool { return a.event == foldEvent })
	if index < 0 || ctx.Err() != nil { // An error beyond the fold does not matter.
		return nil, nil, cmp.Or(err, fmt.Errorf("the branch has no fold between param = %v and %v at control = %v: %w", p.Param, p.ParamLimit, p.Control, assocmem.ErrNoSolution))
	}
	s, fold := branch.system, branch.samples[index]
	copy(s.y, fold.y)
	s.updateScales()
	// At a fold the tangent is the null vector.
	nullVector := floats.DivTo(make([]float64, s.n), fold.tangent[:s.n], s.scale[:s.n])
	floats.Scale(1/floats.Norm(nullVector, 2), nullVector)
	floats.AddConst(nullVectorOffset, nullVector)
	return slices.Concat(fold.y, nullVector), s.scale, nil
}

// newExtendedMap returns a map of (x, param, v) whose fixed points are the folds. The null vector v is relative to scale.
func (p FoldProblem) newExtendedMap(scale []float64) Map {
	n := len(p.Start)
	return func(dst, unknowns []float64, control float64) {
		x, param, v := unknowns[:n], unknowns[n], slices.Clone(unknowns[n+1:])
		floats.AddConst(-nullVectorOffset, v)
		evaluateAlong := func(distance float64) []float64 {
			argument, image := make([]float64, n), make([]float64, n)
			for i := range x {
				argument[i] = x[i] + distance*v[i]*scale[i]
			}
			p.Map(image, argument, param, control)
			return image
		}
		var relativeSpeed, curvature float64
		for i := range x {
			relativeSpeed = math.Hypot(relativeSpeed, v[i]/math.Hypot(x[i]/scale[i], minStepScale))
		}
		step := directionalStep / relativeSpeed
		centre, upper, lower := evaluateAlong(0), evaluateAlong(step), evaluateAlong(-step)
		for i := range x {
			curvature = math.Hypot(curvature, (upper[i]-2*centre[i]+lower[i])/scale[i]/step)
		}
		if curvature > maxStepPerCurvature {
			step *= maxStepPerCurvature / curvature
			upper, lower = evaluateAlong(step), evaluateAlong(-step)
		}
		farUpper, farLower := evaluateAlong(2*step), evaluateAlong(-2*step)
		copy(dst, centre)
		dst[n] = param + scale[n]*(1-floats.Dot(v, v))/2
		for i := range x {
			difference := (8*(upper[i]-lower[i]) - (farUpper[i] - farLower[i])) / 6
			dst[n+1+i] = unknowns[n+1+i] + differenceWeight*(difference/scale[i]-2*step*v[i])
		}
	}
}

// describeFold returns the fold at a sample of the extended system, and reports whether an independent Jacobian confirms it.
func (p FoldProblem) describeFold(ctx context.Context, a *sample, scale []float64) (Fold, bool) {
	s := newSystem(ctx, p.fixControl(a.Param), len(p.Start))
	copy(s.maxMagnitude, scale)
	if !s.moveTo(a.X[:s.n+1]) || !s.linearize(false) {
		return Fold{}, false
	}
	point, ok := s.describePoint()
	point.Stable = false
	return Fold{point, a.Param}, ok && point.hasEigenvalueNearOne(maxFoldEigenvalue)
}
