package parisi

import (
	"math"
	"sync"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/chebyshev"
	"github.com/assocmem/assocmem/quad"
)

// logCoshTable holds u = ln(1 + exp(−2x)) and the entropy u − x·u′ at T = 1.
var logCoshTable = sync.OnceValue(func() (table struct{ u, entropy []float64 }) {
	const spacing = logCoshWidth / isingCellsPerWidth
	for j := range roundUpToVectors(int(math.Ceil(logCoshTail/spacing)) + 1) {
		x := spacing * float64(j)
		decay := math.Exp(-2 * x)
		u := math.Log1p(decay)
		table.u, table.entropy = append(table.u, u), append(table.entropy, u+2*x*decay/(1+decay))
	}
	return table
})

func (s *IsingSite) tabulateLogCosh(temperature float64) {
	s.width, s.tailLength, s.tailVariance = logCoshWidth*temperature, logCoshTail*temperature, 0
	spacing := s.width / isingCellsPerWidth
	u := s.allocate(s.cellCount(spacing))
	kernel.Affine(u, temperature, logCoshTable().u[:len(u)], 0)
	s.push(isingTable{spacing: spacing, u: u})
}

// tabulateGroundLevel tabulates the convolution of |x| in closed form. It returns ⟨2δ⟩ and ∂u/∂y by cell.
// With z = x/√v, a = y√v, and the normal density φ and tail H,
//
//	exp(y·u) = 1 + flipped − H(z + a),    flipped = exp(−2az) H(z − a).
func (s *IsingSite) tabulateGroundLevel(y, variance float64) (susceptibility, gradient []float64) {
	std := math.Sqrt(variance)
	s.width, s.tailLength, s.tailVariance = 0, 0, 0
	s.widen(y, variance)
	spacing := s.width / isingCellsPerWidth
	n, a, dz := s.cellCount(spacing), y*std, spacing/std
	density, ratios := s.allocate(n), s.allocate(2*n)
	for j := range density {
		z := dz * float64(j)
		density[j], ratios[j], ratios[n+j] = -(z+a)*(z+a)/2, math.Abs(z-a), z+a
	}
	kernel.Exp(density, density, -math.Log(2*math.Pi)/2, kernel.MinExponent)
	s.applyMills(ratios)
	flipped, excess := ratios[:n], ratios[n:]
	kernel.Product(flipped, flipped, density)
	for j := 0; j < n && dz*float64(j) < a; j++ {
		flipped[j] = math.Exp(-2*a*dz*float64(j)) - flipped[j]
	}
	kernel.Product(excess, excess, density)
	kernel.Axpby(excess, 1, flipped, -1, excess)

	u, susceptibility, gradient := s.allocate(n), s.allocate(n), s.allocate(n)
	applyLog1p(u, excess, y)
	for j := range u {
		z, factor := dz*float64(j), 2/(1+excess[j])
		susceptibility[j] = factor * density[j] / std
		meanExcess := factor * std * (density[j] - z*flipped[j]) // ⟨|x + z√v|⟩ − x − yv
		if y == 0 {
			u[j], gradient[j] = meanExcess, -meanExcess*(z*std+meanExcess/2)
		} else {
			u[j] /= y
			gradient[j] = (meanExcess - u[j]) / y
		}
	}
	s.push(isingTable{spacing: spacing, u: u})
	return susceptibility, gradient
}

// applyLog1p sets dst = ln(1 + x), with an error that stays below 1e-14 after a division by y.
func applyLog1p(dst, x []float64, y float64) {
	if y >= smallTilt {
		kernel.Affine(dst, 1, x, 1)
		kernel.Log(dst, dst)
		return
	}
	for j, excess := range x {
		dst[j] = math.Log1p(excess)
	}
}

// millsScale and millsTermCount make the series below accurate to rounding for all t ≥ 0.
const millsScale, millsTermCount = 5.0, 28

// millsSeries is the Chebyshev series of (t + millsScale)·Mills(t) in (t − millsScale)/(t + millsScale).
var millsSeries = sync.OnceValue(func() []float64 {
	basis, values, series := chebyshev.NewBasis(millsTermCount), make([]float64, millsTermCount), make([]float64, millsTermCount)
	values[0] = 1 // The limit t → ∞.
	for i, node := range basis.Nodes[1:] {
		t := millsScale * (1 + node) / (1 - node)
		values[i+1] = (t + millsScale) * quad.Mills(t)
	}
	basis.Fit(series, values, 0) // All the terms are kept, and a test checks their accuracy.
	return series
})

// applyMills replaces each t ≥ 0 by [quad.Mills] of it, on the vector kernels.
func (s *IsingSite) applyMills(t []float64) {
	inverse := s.allocate(len(t))
	for j, x := range t {
		inverse[j] = 1 / (x + millsScale)
	}
	kernel.Affine(t, -2*millsScale, inverse, 1)
	kernel.Chebyshev(t, t, millsSeries())
	kernel.Product(t, t, inverse)
}
