package rtransform

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric"
)

const (
	// The tolerances on a panel's highest Legendre coefficients, relative to the filter's magnitude. The
	// error is about their square for a smooth filter, and a tenth of them at a kink, which only deep panels resolve.
	smoothFilterTol, filterTol, maxSmoothDepth = 1e-9, 1e-13, 3

	filterRoundoff = 16 * numeric.Epsilon // A smaller relative variation of x is not resolved.
	maxPanelCount  = 2000                 // A jump in the filter takes about 45.
	maxDepth       = 48                   // Narrower panels are below the resolution of the angle.

	// maxDenominatorRatio bounds the variation of 1 − C(x − R) over a panel. It keeps the pole far
	// enough from the panel for the rule to be accurate to rounding.
	maxDenominatorRatio = 3

	maxLoad = 1e10 // Above it, the width of the support is lost in the rounding of its position.

	minGap            = 1e-14 // The smallest denominator that rounding leaves meaningful.
	rootTol           = 4e-6  // On a relative Halley step, which leaves about its cube.
	maxHalleyStep     = 0.3   // Relative to the gap. A longer step is Newton's.
	maxRootIterations = 100   // Reaching minGap takes 25.
)

// A Spectrum is the distribution of the coupling eigenvalues for one filter and load. It refines its
// quadrature as evaluations require, so it is not safe for concurrent use.
type Spectrum struct {
	filter          func(float64) float64
	alpha, sqrtLoad float64
	roots           []*panel // They resolve the filter.
	panels          []*panel // Their descendants that resolve the current pole.
	meanX           float64  // Over μ.
	last            pole     // The last root, and R′ there.
	lastSlope       float64
	maxX, centralX  float64 // The latter is x near the middle of the support.
	edge            edge
	scratch         samples
}

// NewSpectrum samples the filter until it is resolved on the support of the load alpha > 0.
func NewSpectrum(filter func(eigenvalue float64) float64, alpha float64) (*Spectrum, error) {
	if alpha > maxLoad {
		return nil, fmt.Errorf("the load is %v, expected at most %g: %w", alpha, maxLoad, assocmem.ErrTooLarge)
	}
	s := &Spectrum{filter: filter, alpha: alpha, sqrtLoad: math.Sqrt(alpha), maxX: math.Inf(-1)}
	if alpha < 1 {
		s.maxX = 0 // The null space of the patterns.
	}
	s.roots = append(make([]*panel, 0, 4), s.newPanel(interval{}))
	s.centralX = s.roots[0].x[nodeCount/2]
	for i := 0; i < len(s.roots); {
		p, tol := s.roots[i], filterTol
		if p.depth <= maxSmoothDepth {
			tol = smoothFilterTol
		}
		switch {
		case !numeric.IsFinite(p.error):
			return nil, fmt.Errorf("it is NaN or infinite between the eigenvalues %v and %v, expected finite values: %w",
				s.eigenvalue(0), s.eigenvalue(1), assocmem.ErrInput)
		case len(s.roots) > maxPanelCount:
			return nil, fmt.Errorf("%d panels do not resolve it at Alpha = %v, expected a piecewise smooth function: %w",
				maxPanelCount, alpha, assocmem.ErrNotConverged)
		case p.error > tol*max(s.maxX, -p.minX)/(1+alpha) && p.depth < maxDepth:
			left, right := p.split()
			s.roots[i] = s.newPanel(left)
			s.roots = append(s.roots, s.newPanel(right))
		default:
			s.meanX += kernel.Dot(p.mu[:], p.x[:])
			i++
		}
	}
	s.edge.curvature = s.measureEdgeCurvature()
	return s, nil
}

func (s *Spectrum) eigenvalue(cosSquared float64) float64 {
	return (1-s.sqrtLoad)*(1-s.sqrtLoad) + 4*s.sqrtLoad*cosSquared
}

func (s *Spectrum) newPanel(v interval) *panel {
	g, rule := v.geometry(), lobatto()
	p := &panel{interval: v, nu: &g.nu, minX: math.Inf(1), maxX: math.Inf(-1)}
	var first, second float64
	for i := range nodeCount {
		c := s.eigenvalue(g.cosSquared[i])
		f := s.filter(c)
		x := c * f
		p.x[i], p.mu[i] = x, s.alpha*g.nu[i]/c
		if x < p.minX {
			p.minX = x
		}
		if x > p.maxX {
			p.maxX = x
		}
		first += rule.nullRules[0][i] * g.density[i] * f
		second += rule.nullRules[1][i] * g.density[i] * f
	}
	p.error, s.maxX = math.Abs(first)+math.Abs(second), max(s.maxX, p.maxX)
	return p
}

// A pole locates R at one response C. Its gap is 1 − C·offset, and offset is max x − R. Both are
// stored, since either may be too small to follow from the other.
type pole struct{ response, gap, offset float64 }

// resolve selects panels that are small near the pole. If that finds a larger max x, the pole moves with it.
func (s *Spectrum) resolve(z pole) {
	s.panels = append(s.panels[:0], s.roots...)
	for i := 0; i < len(s.panels); {
		p := s.panels[i]
		varies := p.maxX-p.minX > filterRoundoff*math.Abs(s.maxX) && p.depth < maxDepth && len(s.panels) < 2*maxPanelCount
		if !varies || z.gap+z.response*(s.maxX-p.minX) <= maxDenominatorRatio*(z.gap+z.response*(s.maxX-p.maxX)) {
			i++
			continue
		}
		if p.children[0] == nil {
			left, right := p.split()
			p.children = [2]*panel{s.newPanel(left), s.newPanel(right)}
		}
		s.panels[i] = p.children[0]
		s.panels = append(s.panels, p.children[1])
	}
}

// estimatePole extrapolates from the last root, or else from R = ⟨x⟩ at C = 0. If both fail, it returns the bound R = max x.
func (s *Spectrum) estimatePole(response float64) pole {
	const minGapRatio = 0.1
	offset := s.last.offset - s.lastSlope*(response-s.last.response)
	if gap := 1 - response*offset; gap > minGapRatio*s.last.gap && s.last.gap > 0 && offset > 0 {
		return pole{response, gap, offset}
	}
	offset = s.maxX - s.meanX
	if gap := 1 - response*offset; gap > minGapRatio && offset > 0 {
		return pole{response, gap, offset}
	}
	return pole{response, 1, 0}
}

// evaluateAtom returns v and d = 1 + Cv at x = 0. That point takes the weight 1 − Σμ, which also
// cancels the quadrature error of the factor 1/c. For α ≥ 1 it may lie above max x, and is moved there.
func (s *Spectrum) evaluateAtom(z pole) (v, d float64) {
	depth := max(0, s.maxX)
	d = 1 / (z.gap + z.response*depth)
	return (z.offset - depth) * d, d
}

// integrate returns the means of v, d, d² and d³ over μ.
func (s *Spectrum) integrate(z pole) (meanV, meanD, meanSquareD, meanCubeD float64) {
	s.resolve(z)
	atom := 1.0
	for _, p := range s.panels {
		for i, x := range &p.x {
			depth := s.maxX - x
			d := 1 / (z.gap + z.response*depth)
			weighted := p.mu[i] * d
			atom -= p.mu[i]
			meanV += weighted * (z.offset - depth)
			meanD += weighted
			meanSquareD += weighted * d
			meanCubeD += weighted * d * d
		}
	}
	v, d := s.evaluateAtom(z)
	return meanV + atom*v, meanD + atom*d, meanSquareD + atom*d*d, meanCubeD + atom*d*d*d
}

// Evaluate returns the terms at the response C ≥ 0. It solves the secular equation 1/⟨d⟩ = 1 by
// Newton's method, and Halley's near the root. That function is concave in the gap, so only a decreasing step needs damping.
func (s *Spectrum) Evaluate(response float64) Terms {
	z := s.estimatePole(response)
	for range maxRootIterations {
		if z.gap < response*s.edge.curvature*edgeSpacing*edgeSpacing {
			s.sampleEdge()
		}
		if s.edge.sampled && response >= s.edge.responses[0] {
			return s.edge.extrapolate(response)
		}
		if !(z.gap >= minGap) {
			break
		}
		meanV, meanD, meanSquareD, meanCubeD := s.integrate(z)
		step := meanV * meanD / meanSquareD
		relative := response * step / z.gap
		if relative < -0.75 { // Take the step in √gap, in which the edge of the spectrum is regular.
			factor := max(1+relative/2, 0.1)
			step *= (factor*factor - 1) / relative
		} else if math.Abs(relative) < maxHalleyStep {
			step /= 1 - response*step*(meanCubeD/meanSquareD-meanSquareD/meanD)
		}
		z.gap, z.offset = z.gap+response*step, z.offset-step
		if math.Abs(relative) <= rootTol && math.Abs(relative*relative*step) <= numeric.Epsilon*math.Abs(s.maxX) {
			terms := s.computeTerms(z)
			s.last, s.lastSlope = z, terms.Slope
			return terms
		}
	}
	return beyondDomain
}

var beyondDomain = Terms{Signal: math.NaN(), Slope: math.Inf(1)}

// computeTerms requires panels that resolve the pole.
func (s *Spectrum) computeTerms(z pole) Terms {
	var (
		meanSquareV                     float64 // Over μ.
		shiftedV, shiftedSquareV, meanD float64 // Over ν, with v less its value at centralX.
	)
	atom, depth := 1.0, s.maxX-s.centralX
	shift := (z.offset - depth) / (z.gap + z.response*depth)
	var entropy float64
	denominators := &s.scratch
	for _, p := range s.panels {
		for i, x := range &p.x {
			depth := s.maxX - x
			denominators[i] = z.gap + z.response*depth
			d := 1 / denominators[i]
			v := (z.offset - depth) * d
			atom -= p.mu[i]
			meanSquareV += p.mu[i] * v * v
			meanD += p.nu[i] * d
			shiftedV += p.nu[i] * (v - shift)
			shiftedSquareV += p.nu[i] * (v - shift) * (v - shift)
		}
		kernel.Log(denominators[:], denominators[:])
		entropy -= kernel.Dot(denominators[:], p.mu[:])
	}
	v, d := s.evaluateAtom(z)
	meanSquareV = max(0, meanSquareV+atom*v*v)
	u := 1 + z.response*meanSquareV*z.response
	return Terms{
		Signal: (shift + shiftedV) / meanD, Reaction: s.maxX - z.offset - s.meanX, Slope: meanSquareV / u,
		Variance: max(0, shiftedSquareV-shiftedV*shiftedV) / (u * meanD * meanD), Entropy: entropy + atom*math.Log(d),
	}
}
