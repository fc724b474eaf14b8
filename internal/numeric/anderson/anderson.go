// Package anderson accelerates fixed-point iterations by Anderson mixing.
package anderson

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
)

// A Mixer accelerates a fixed-point iteration by Anderson's method. It does not distinguish stable fixed
// points from unstable ones. The zero value is ready for vectors of any one length.
type Mixer struct {
	image, residual   []float64   // The most recent ones.
	images, residuals [][]float64 // Combinations of their differences. The residuals are orthonormal.
	count             int         // Of those in use.
}

const (
	maxHistory     = 20   // A Mixer restarts after that many steps.
	minNewFraction = 1e-8 // Of a difference's squared norm. With less outside the history, it adds only the map's curvature.
)

// Reset discards the history.
func (m *Mixer) Reset() { m.image, m.count = m.image[:0], 0 }

// Mix takes the image of the newest point and its residual, and replaces the image by the
// combination of recent ones whose residual is minimal.
func (m *Mixer) Mix(image, residual []float64) {
	if len(m.image) > 0 {
		m.appendDifference(image, residual)
	}
	m.image, m.residual = append(m.image[:0], image...), append(m.residual[:0], residual...)
	for j := range m.count {
		kernel.Axpby(image, 1, image, -kernel.Dot(m.residuals[j], residual), m.images[j])
	}
}

func (m *Mixer) appendDifference(image, residual []float64) {
	if m.count >= min(maxHistory, len(residual)) {
		m.count = 0
	}
	if m.count == len(m.images) {
		m.images, m.residuals = append(m.images, make([]float64, len(image))), append(m.residuals, make([]float64, len(residual)))
	}
	g, r := m.images[m.count], m.residuals[m.count]
	kernel.Axpby(g, 1, image, -1, m.image)
	kernel.Axpby(r, 1, residual, -1, m.residual)
	before := kernel.Dot(r, r)
	for j := range m.count {
		overlap := kernel.Dot(m.residuals[j], r)
		kernel.Axpby(r, 1, r, -overlap, m.residuals[j])
		kernel.Axpby(g, 1, g, -overlap, m.images[j])
	}
	after := kernel.Dot(r, r)
	if !(after > minNewFraction*before) {
		m.count = 0
		return
	}
	kernel.Affine(r, 1/math.Sqrt(after), r, 0)
	kernel.Affine(g, 1/math.Sqrt(after), g, 0)
	m.count++
}
