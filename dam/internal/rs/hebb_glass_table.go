package rs

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric/chebyshev"
)

const (
	// GlassBatchSize is the maximum number of cells in one call of [GlassTable.Fill].
	GlassBatchSize = 256

	minTabulatedCellCount = 100 // Fewer cells cost less than the table.

	// minSpinodalAbscissa excludes a discontinuous onset, where q amplifies the rounding of the temperature.
	minSpinodalAbscissa = 1e-4
)

// A GlassTable holds q of the spin glass as a function of its temperature x, which serves every
// glass cell of a phase diagram. Its abscissa is √(1 − x/spinodal), or 1/(1 + x/scale) if the
// spinodal is infinite.
type GlassTable struct {
	hebb                 *Hebb
	spinodal, scale, tol float64
	minAbscissa          float64
	overlaps             *chebyshev.Table // Nil if there are too few cells.
}

// TabulateGlass returns a table with the error tol, at a cost suited to cellCount cells.
func (h *Hebb) TabulateGlass(cellCount int, tol float64) *GlassTable {
	spinGlass := h.spinGlass()
	g := &GlassTable{hebb: h, spinodal: spinGlass.Spinodal(), scale: math.Sqrt(h.Covariance.Slope(1) / 2), tol: tol}
	if h.spinodal.m > 0 && !h.Covariance.HasField() {
		g.minAbscissa = minSpinodalAbscissa
	}
	if cellCount > minTabulatedCellCount {
		overlap := func(u float64) float64 {
			q, err := findLargestOverlap(spinGlass, g.computeTemperature(u))
			if err != nil {
				return math.NaN() // Fill solves this cell again, and returns the error.
			}
			return q
		}
		g.overlaps = chebyshev.NewTable(overlap, g.minAbscissa, 1, tol/4, cellCount/2)
	}
	return g
}

func (g *GlassTable) computeAbscissa(x float64) float64 {
	if g.spinodal > math.MaxFloat64 {
		return 1 / (1 + x/g.scale)
	}
	return math.Sqrt(1 - x/g.spinodal)
}

func (g *GlassTable) computeTemperature(u float64) float64 {
	if g.spinodal > math.MaxFloat64 {
		return g.scale * (1 - u) / u
	}
	return g.spinodal * (1 - u) * (1 + u)
}

// Fill sets q for the glass at the temperature t and the given increasing values of √α.
func (g *GlassTable) Fill(q, sqrtAlphas []float64, t float64) (err error) {
	skipped := len(q)
	if g.overlaps != nil {
		skipped, err = g.hebb.noise.interpolateGlass(g, q, sqrtAlphas, t)
	}
	for k := 0; k < len(q) && err == nil; k++ {
		if k < skipped || math.IsNaN(q[k]) {
			var x Point
			x, err = g.hebb.noise.solveGlass(g.hebb.spinGlass(), sqrtAlphas[k], t)
			q[k] = x.Q
		}
	}
	return err
}
