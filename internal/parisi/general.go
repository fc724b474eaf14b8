package parisi

import (
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

// Derivatives has the fields of replica.RecursionResult, which documents them.
type Derivatives struct {
	Value, ByField           float64
	ByVariance, ByBreakpoint []float64
	Moments, Averages        []float64
	Error                    float64
}

const (
	// Differentiate halves the width until two results differ by maxDifference. The finer one then
	// has an error of less than a hundredth of that, since the method's order is above 7.
	maxDifference, maxHalvings = 1e-6, 5

	// The shape of a last function is sampled at shapeSampleCount points on each side, over a range
	// that doubles up to maxDoublings times.
	shapeSampleCount, maxDoublings = 64, 12
)

// Differentiate runs the recursion for any smooth last function, with P_0 centred on 0. The breakpoints
// start with m_0 = 0, and width is a first estimate of the length on which last varies.
func Differentiate(last func(float64) float64, observables []func(float64) float64, width float64, m, increments []float64) (Derivatives, error) {
	function, err := measureShape(last, width, m, increments)
	if err != nil {
		return Derivatives{}, err
	}
	var previous []float64
	difference := math.Inf(1)
	for range maxHalvings + 1 {
		d, err := NewRecursion(function).differentiate(observables, m, increments)
		if err != nil && math.IsInf(difference, 1) {
			return Derivatives{}, fmt.Errorf("the grids need more than %d MiB: the field covers too many times the Width %v, or m·f changes too much over it: %w",
				maxGeneralCells>>17, width, assocmem.ErrTooLarge)
		}
		if err != nil {
			break
		}
		current := slices.Concat([]float64{d.Value, d.ByField}, d.ByVariance, d.ByBreakpoint, d.Moments, d.Averages)
		if previous != nil {
			difference = 0
			for i, x := range current {
				difference = max(difference, math.Abs(x-previous[i])/max(1, math.Abs(x)))
			}
		}
		if difference <= maxDifference {
			d.Error = difference
			return d, nil
		}
		previous, function.Width, function.Variation = current, function.Width/2, function.Variation/2
	}
	return Derivatives{}, fmt.Errorf("the results still change by %.1g at a Width of %v; the functions must be smooth: %w",
		difference, function.Width, assocmem.ErrNotConverged)
}

// measureShape bounds the concavity of f, and the drift that the weight exp(m·f) causes. By Laplace's
// method the field drifts from x₀ to an x with x − x₀ = f′(x) Σ m_i Δ_i.
func measureShape(f func(float64) float64, width float64, m, increments []float64) (Function, error) {
	function := Function{F: f, General: true, Width: width, Variation: 1}
	undrifted, drift := function.extent(m, increments), kernel.Dot(increments, m)
	step := 2 * undrifted / shapeSampleCount
	for range maxDoublings {
		distance := undrifted
		for _, side := range []float64{-step, step} {
			inner, middle := f(-side), f(0)
			for j := range shapeSampleCount {
				outer := f(side * float64(j+1))
				if step*float64(j) < undrifted+drift*(outer-middle)/step {
					distance = max(distance, step*float64(j+1))
				}
				function.Curvature = max(function.Curvature, (2*middle-inner-outer)/(step*step))
				inner, middle = middle, outer
			}
		}
		if !numeric.IsFinite(function.Curvature) {
			break
		}
		if distance < step*shapeSampleCount {
			if drift > 0 {
				function.Slope = max(distance-step-undrifted, 0) / drift
			}
			return function, nil
		}
		step *= 2
	}
	return Function{}, fmt.Errorf("the last function grows too fast for E exp(m·f) to be finite: %w", assocmem.ErrNoSolution)
}

// extent returns the distance from the centre of P_0 that a grid covers.
func (f Function) extent(m, increments []float64) float64 {
	return gridDeviations*math.Sqrt(kernel.Sum(increments)) + f.Slope*kernel.Dot(increments, m) + 3*f.Width
}

func (r *Recursion) differentiate(observables []func(float64) float64, m, increments []float64) (Derivatives, error) {
	var d Derivatives
	r.derivatives = &d
	response := NewResponse(len(increments))
	if err := r.Run(&response, m, increments, 0); err != nil {
		return Derivatives{}, err
	}
	// Run has left ⟨f_i⟩ in ByBreakpoint, and ⟨f_i″⟩ in ByVariance.
	d.Value = response.Value
	for i, moment := range d.Moments {
		d.ByVariance[i] = (d.ByVariance[i] + m[i]*moment) / 2
		if i > 0 {
			d.ByBreakpoint[i-1] = (d.ByBreakpoint[i] - d.ByBreakpoint[i-1]) / m[i]
		}
	}
	d.ByBreakpoint = d.ByBreakpoint[:len(increments)-1]
	for _, observable := range observables {
		var sum float64
		for j, mass := range r.interior(r.p) {
			if mass != 0 {
				sum += mass * observable(r.spacing*float64(j-r.zero))
			}
		}
		d.Averages = append(d.Averages, sum)
	}
	return d, nil
}

// measureDerivatives appends the averages of the current level, given its moment.
func (r *Recursion) measureDerivatives(l *level, moment float64) {
	d, p := r.derivatives, r.interior(r.p)
	d.ByField = kernel.Dot(p, l.slope) / r.spacing // It is the same at every level.
	d.Moments, d.ByBreakpoint = append(d.Moments, moment), append(d.ByBreakpoint, kernel.Dot(p, l.value))
	d.ByVariance = append(d.ByVariance, kernel.Dot(p, l.curve)/(r.spacing*r.spacing))
}
