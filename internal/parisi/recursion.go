package parisi

import (
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
)

// A Function is a last function. It increases for h > 0 and is asymptotically linear. On the left it is
// even, or increases too and is asymptotically a parabola.
type Function struct {
	F         func(h float64) float64
	Even      bool
	General   bool    // It is none of these. Slope then bounds the drift of the field, and Curvature −f″.
	Width     float64 // The length on which it varies.
	Variation float64 // The change of m·f that counts as one width.
	Slope     float64 // Of the linear asymptote.
	Curvature float64 // −f″ of the parabola.
}

// A Response holds the value of a term of the free energy at a row, and its moments.
type Response struct {
	Value      float64
	Steps      []float64 // The increments of the moments.
	StepRatios []float64 // Steps[i]/Δ_i, also where Δ_i = 0. At level 0 it leaves out the moment at Δ_0 = 0.
	Gap        float64   // If the moments are overlaps, 1 minus the last of them.
}

// NewResponse returns a Response for the given number of levels.
func NewResponse(levels int) Response {
	return Response{Steps: make([]float64, levels), StepRatios: make([]float64, levels)}
}

const (
	cellsPerWidth   = 4
	gridDeviations  = 6.6      // standard deviations of the field that a grid covers
	maxCells        = 8 << 20  // numbers that one recursion may store
	maxGeneralCells = 32 << 20 // the same, for a function whose shape is only estimated
	maxGridCells    = 1 << 19  // on each side of a grid

	// These increments are in units of the squared width of f.
	negligibleIncrement    = 1e-12 // It changes nothing.
	minDifferenceIncrement = 1e-4  // Below it, differences of moments suffer cancellation.
	maxIncrement           = 0.35  // Of one convolution.

	maxNodes = 11
)

// rules lists the maximum increment for each rule.
var rules = []struct {
	limit float64
	Rule
}{{1e-3, NewRule(3)}, {0.03, NewRule(5)}, {0.1, NewRule(7)}, {math.Inf(1), NewRule(maxNodes)}}

var errUnresolvable = fmt.Errorf("an overlap is too close to 1 to resolve: %w", assocmem.ErrNotConverged)

// A Recursion runs the recursions for one last function, and holds its scratch space.
//
// It interpolates f, never exp(m·f), on a uniform grid. Each quadrature node is then the same
// distance from every point, so that it costs one stencil and one exponential. The grid
// coarsens as f becomes smoother. The forward pass applies the transpose of each convolution, so
// P may be arbitrarily narrow.
type Recursion struct {
	last        Function
	left, right []float64 // last.F at 0, ∓1, ∓2, … cells

	arena
	grid
	f, p, scratch, work []float64 // padded; work has twice the padding
	convolutions        []convolution
	levels              []level
	derivatives         *Derivatives // filled by Run, if not nil
}

// A convolution adds part of an increment to the field, or halves the resolution if it has no nodes.
type convolution struct {
	grid          // before it
	nodes         int
	interpolators [maxNodes]interpolator
	weights       []float64 // of each node at each point, followed by the logarithms of their sums
}

// A level holds the results of the backward pass that the forward pass needs.
type level struct {
	squaredSlope     float64   // an estimate of f′² where P has mass
	width2           float64   // the squared width of f
	slope, curve     []float64 // f′ and f″, in cells
	value            []float64 // f, if derivatives are needed
	convolutionCount int       // that precede it in the backward pass
}

// NewRecursion returns a Recursion, which is not safe for concurrent use.
func NewRecursion(last Function) *Recursion { return &Recursion{last: last} }

// Run fills out for the given increments, with P_0 centred on origin.
func (r *Recursion) Run(out *Response, m, increments []float64, origin float64) error {
	if err := r.prepare(m, increments, origin); err != nil {
		return err
	}
	width2 := r.last.Width * r.last.Width
	for i := len(increments) - 1; i >= 0; i-- {
		r.record(i, width2)
		for remaining := increments[i]; i > 0 && remaining > negligibleIncrement*width2; {
			if r.allocated > maxGeneralCells || r.allocated > maxCells && !r.last.General {
				return errUnresolvable
			}
			// The weight exp(m·f) limits both the variance of a convolution and the width of f.
			tilted := r.last.Variation * r.last.Variation / (m[i] * m[i])
			scale := min(width2, tilted/r.levels[i].squaredSlope)
			part := min(remaining, maxIncrement*scale)
			r.convolve(m[i], part, part/scale)
			remaining -= part
			width2 = min(width2+part, max(width2, tilted/(r.last.Slope*r.last.Slope)))
			if math.Sqrt(width2) >= 2*cellsPerWidth*r.spacing && r.n >= padding {
				r.coarsen()
			}
		}
	}
	r.initializeDistribution(increments[0], origin)
	out.Value = kernel.Dot(r.interior(r.p), r.interior(r.f))
	r.measure(out, increments)
	if total := out.Value + kernel.Sum(out.Steps); math.IsNaN(total - total) {
		return errUnresolvable
	}
	return nil
}

// prepare creates a grid that covers the field, and tabulates the last function on it.
func (r *Recursion) prepare(m, increments []float64, origin float64) error {
	drift := kernel.Dot(increments, m)
	extent := math.Abs(origin) + r.last.extent(m, increments)
	spacing := r.last.Width / cellsPerWidth
	if !(extent/spacing < maxGridCells) {
		return errUnresolvable
	}
	r.grid = newGrid(spacing, int(extent/spacing)+1, r.last.Even)
	r.reset()
	r.f, r.p, r.scratch, r.work = r.allocate(r.n+2*padding), r.allocate(r.n+2*padding), r.allocate(r.n+2*padding), r.allocate(r.n+4*padding)
	for len(r.right) <= r.n-r.zero {
		h := spacing * float64(len(r.right))
		r.left, r.right = append(r.left, r.last.F(-h)), append(r.right, r.last.F(h))
	}
	copy(r.interior(r.f)[r.zero:], r.right)
	for j := 1; j <= r.zero; j++ {
		r.f[padding+r.zero-j] = r.left[j]
	}

	// On the parabola, f′ is a random walk whose steps are those of the field times the curvature.
	r.convolutions, r.levels = r.convolutions[:0], slices.Grow(r.levels[:0], len(increments))[:len(increments)]
	squaredSlope, c := r.last.Slope*r.last.Slope, r.last.Curvature
	for i, step := range increments {
		r.levels[i].squaredSlope = squaredSlope
		rest := max(drift-m[i]*step, 0)
		squaredSlope += step * c / (1 + c*drift) * c / (1 + c*rest)
		drift = rest
	}
	return nil
}

// record stores the derivatives of f_i.
func (r *Recursion) record(i int, width2 float64) {
	l := &r.levels[i]
	l.width2, l.convolutionCount = width2, len(r.convolutions)
	if i+1 < len(r.levels) && r.levels[i+1].convolutionCount == l.convolutionCount {
		l.value, l.slope, l.curve = r.levels[i+1].value, r.levels[i+1].slope, r.levels[i+1].curve
		return
	}
	if r.derivatives != nil {
		l.value = append(r.allocate(r.n)[:0], r.interior(r.f)...)
	}
	l.slope, l.curve = r.allocate(r.n), r.allocate(r.n)
	r.extend(r.f, stencilRadius)
	kernel.Filter(l.slope, r.f[padding-stencilRadius:], &firstDerivative)
	kernel.Filter(l.curve, r.f[padding-stencilRadius:], &secondDerivative)
}

// measure propagates P through the levels and computes the moments.
func (r *Recursion) measure(out *Response, increments []float64) {
	var moment, curvature float64 // ∫ P f′² and ∫ P f″²
	for i, step := range increments {
		l, oldMoment, oldCurvature := &r.levels[i], moment, curvature
		if i == 0 || len(r.convolutions) > l.convolutionCount {
			for ; len(r.convolutions) > l.convolutionCount; r.convolutions = r.convolutions[:len(r.convolutions)-1] {
				r.applyTranspose(&r.convolutions[len(r.convolutions)-1])
			}
			area := r.spacing * r.spacing
			moment, curvature = r.meanSquare(l.slope)/area, r.meanSquare(l.curve)/(area*area)
		}
		if r.derivatives != nil {
			r.measureDerivatives(l, moment)
		}
		if i == 0 {
			out.Steps[0], out.StepRatios[0] = max(moment, 0), curvature
			if curvature*step > moment {
				out.StepRatios[0] = out.Steps[0] / step
			}
			continue
		}
		out.StepRatios[i] = blendStepRatio(moment-oldMoment, step, (curvature+oldCurvature)/2, minDifferenceIncrement*l.width2)
		out.Steps[i] = out.StepRatios[i] * step
	}
}

func (r *Recursion) meanSquare(x []float64) float64 {
	kernel.Product(r.scratch, x, r.interior(r.p))
	return kernel.Dot(x, r.scratch)
}

// blendStepRatio returns increment/variance for the increment of a moment. Below minVariance that quotient
// suffers cancellation, so the result goes over smoothly into the moment's derivative.
func blendStepRatio(increment, variance, derivative, minVariance float64) float64 {
	return max((variance*increment+minVariance*minVariance*derivative)/(variance*variance+minVariance*minVariance), 0)
}
