package parisi

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
)

// A corrector finds an approximate Newton step, in time linear in the number of levels.
//
// A sweep multiplies the increments of each level by a small matrix, whose largest eigenvalue is 1
// wherever the solution increases. That leaves about k modes that plain sweeps hardly change. They are
// determined by the susceptibility χ_i = 1 − q_k + Σ_(j>i) m_j Δq_j: the step ratio of a row is about χ_i²,
// so that a change δq lowers it by the fraction
//
//	s_i = (2/χ_i) Σ_(j≥i) (m_(j+1) − m_j) δq_j.
//
// If the overlaps' increments change by the fractions u_i, the fields' change by u_i + s_i, and
//
//	d_i (u_i + s_i) − H_i u_i = 1 − Δ_i/Δ′_i
//
// where Δ′ is the image of Δ and H holds the fractions that the rows contribute to it. Newton's method has
// d = Δ/Δ′. We take d = max(Δ/Δ′, 1), so that d − H has a positive inverse: an increment that sweeps
// would grow then grows here too, and unstable solutions repel.
//
// The sum in s is linear in δq_(i−1). One pass down the levels finds its coefficients, and one
// pass up applies them.
type corrector struct {
	rows, levels int
	softening    [][]float64 // 2/χ, by row and level
	// Each of these is an affine function of δq, as rows of coefficients that end in the constant.
	sum      [][]float64   // Σ w δq, from the current level up
	change   [][][]float64 // u, by level
	softened [][][]float64 // s, by level
	system   [][]float64
	overlap  []float64 // δq, and then 1
}

// minSusceptibility avoids a division by zero for a saturated row.
const minSusceptibility = 1e-12

func newCorrector(rows, levels int) *corrector {
	c := &corrector{rows: rows, levels: levels, overlap: make([]float64, rows+1)}
	c.softening, _ = Rows(rows, levels)
	c.sum, _ = Rows(rows, rows+1)
	c.system, _ = Rows(rows, rows)
	for i := range levels {
		width := rows + 1
		if i == 0 { // There is no lower level, so only the constant matters.
			width = 1
		}
		both, _ := Rows(2*rows, width)
		c.change, c.softened = append(c.change, both[:rows]), append(c.softened, both[rows:])
	}
	return c
}

// correct sets fraction to the relative change of each increment of x, and overlap to the
// change δq/χ that results. The stiffness multiplies each level's term in s.
func (c *corrector) correct(fraction, overlap [][]float64, m, stiffness []float64, x [][]float64, image *Image) {
	for a, response := range image.Rows {
		chi := max(response.Gap, minSusceptibility)
		for i := c.levels - 1; i >= 0; i-- {
			c.softening[a][i] = 2 / chi
			chi += m[i] * response.Steps[i]
		}
		clear(c.sum[a])
	}
	for i := c.levels - 1; i >= 0; i-- {
		width := m[i+1] - m[i]
		if i == c.levels-1 { // The neglected terms determine a top level of zero width.
			width = max(width, 0.25/float64(c.levels))
		}
		c.eliminate(i, stiffness[i]*width, x, image)
	}
	clear(c.overlap)
	c.overlap[c.rows] = 1
	for i := range c.levels {
		known := c.overlap[c.rows+1-len(c.change[i][0]):]
		for a := range c.rows {
			u := kernel.Dot(c.change[i][a], known)
			fraction[a][i] = u + kernel.Dot(c.softened[i][a], known)
			overlap[a][i] = c.overlap[a] + u*image.Rows[a].Steps[i]
		}
		for a := range c.rows {
			c.overlap[a] = overlap[a][i]
			overlap[a][i] *= c.softening[a][i] / 2
		}
	}
}

// eliminate expresses u and s at level i through δq at the level below.
func (c *corrector) eliminate(i int, width float64, x [][]float64, image *Image) {
	n, u, s := c.rows, c.change[i], c.softened[i]
	skip := n + 1 - len(u[0])
	for a, equation := range c.system {
		c.sum[a][a] += width
		ratio := x[a][i] / image.Next[a][i]
		d := max(ratio, 1)
		for b := range equation {
			equation[b] = d * c.softening[a][i] * c.sum[a][b] * image.Rows[b].Steps[i]
		}
		equation[a] += d
		for j, part := range image.Parts[a][i] {
			if part != 0 {
				equation[a+j-Bandwidth] -= part / image.Next[a][i]
			}
		}
		for b, coefficient := range c.sum[a][skip:] {
			u[a][b] = -d * c.softening[a][i] * coefficient
		}
		u[a][n-skip] += 1 - ratio
	}
	solveInPlace(c.system, u)
	for a, sum := range c.sum {
		copy(s[a], sum[skip:])
		for b, coefficient := range sum[:n] {
			addScaled(s[a], coefficient*image.Rows[b].Steps[i], u[b])
		}
		copy(sum[skip:], s[a])
		for b := range s[a] {
			s[a][b] *= c.softening[a][i]
		}
	}
}

// solveInPlace replaces b by a⁻¹b, and overwrites a. The matrices are so small, or else so sparse,
// that a call to LAPACK would cost several times as much.
func solveInPlace(a, b [][]float64) {
	for j := range a {
		pivot := j
		for i := j + 1; i < len(a); i++ {
			if math.Abs(a[i][j]) > math.Abs(a[pivot][j]) {
				pivot = i
			}
		}
		a[j], a[pivot], b[j], b[pivot] = a[pivot], a[j], b[pivot], b[j]
		for i := j + 1; i < len(a); i++ {
			factor := -a[i][j] / a[j][j]
			addScaled(a[i][j:], factor, a[j][j:])
			addScaled(b[i], factor, b[j])
		}
	}
	for j := len(a) - 1; j >= 0; j-- {
		for i := j + 1; i < len(a); i++ {
			addScaled(b[j], -a[j][i], b[i])
		}
		for i := range b[j] {
			b[j][i] /= a[j][j]
		}
	}
}

func addScaled(dst []float64, factor float64, x []float64) {
	if factor == 0 {
		return
	}
	for i, v := range x[:len(dst)] {
		dst[i] += factor * v
	}
}
