package deep

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/internal/parisi"
	"github.com/assocmem/assocmem/replica"
)

// A Profile is a solution of a [Network]: the overlaps of two replicas, layer by layer.
type Profile struct {
	FreeEntropy float64   // s, the logarithm of the volume of solutions, divided by NM.
	Breakpoints []float64 // m_0 = 0 to m_(k+1) = 1. Level i is m_i < x < m_(i+1).

	// Penetration is the number ξ of ordered hidden layers, counted from the input up to the first
	// liquid one. It is Depth − 1 if none is liquid.
	Penetration int

	// Unrealizable reports that the load is above the counting bound Depth·H₂(1/α) ≥ 1, with H₂ the
	// binary entropy in bits. No real network then fits such random data: the profile solves the
	// equations, but is unphysical.
	Unrealizable bool

	// Frozen reports that the highest levels of a hidden layer have jumped to q > 0.99. There are then
	// several stable solutions, and this is the one that was reached by increasing α.
	Frozen bool

	Residual float64 // The estimated distance of the overlaps from the fixed point.

	sites [][]float64 // q(0), Q(1), q(1), …, q(L); nil where liquid
}

// Bond returns the overlaps Q_0 ≤ … ≤ Q_k of the weights of layer l = 1..Depth, or nil for any other l.
// The last of them is the Edwards–Anderson overlap.
func (p Profile) Bond(l int) []float64 {
	if l < 1 || l > len(p.sites)/2 {
		return nil
	}
	return p.row(2*l - 1)
}

// Spin returns the overlaps q_0 ≤ … ≤ q_k of the spins of layer l = 0..Depth, or nil for any other l.
// Layers 0 and Depth are the data.
func (p Profile) Spin(l int) []float64 {
	if l < 0 || l >= (len(p.sites)+1)/2 {
		return nil
	}
	return p.row(2 * l)
}

func (p Profile) row(site int) []float64 {
	if p.sites[site] == nil {
		return make([]float64, len(p.sites[0]))
	}
	return slices.Clone(p.sites[site])
}

// Bonds returns the Edwards–Anderson overlap Q(l) of the weights, for l = 1..Depth.
func (p Profile) Bonds() Curve { return p.curve(1) }

// Spins returns the Edwards–Anderson overlap q(l) of the spins, for l = 0..Depth.
func (p Profile) Spins() Curve { return p.curve(0) }

func (p Profile) curve(first int) (c Curve) {
	for site := first; site < len(p.sites); site += 2 {
		c.Layers, c.Q = append(c.Layers, (site+1)/2), append(c.Q, slices.Max(p.row(site)))
	}
	return c
}

// A Curve is an overlap as a function of depth. It satisfies gonum/plot's XYer.
type Curve struct {
	Layers []int
	Q      []float64 // The overlap in each of them.
}

// Len returns the number of layers.
func (c Curve) Len() int { return len(c.Layers) }

// XY returns the i-th layer and its overlap.
func (c Curve) XY(i int) (l, q float64) { return float64(c.Layers[i]), c.Q[i] }

// BondOverlap returns Q(x, l), to plot or for its distribution P(Q, l). It is empty where Bond is nil.
func (p Profile) BondOverlap(l int) replica.Overlap { return p.overlap(p.Bond(l)) }

// SpinOverlap returns q(x, l), to plot or for its distribution P(q, l). It is empty where Spin is nil.
func (p Profile) SpinOverlap(l int) replica.Overlap { return p.overlap(p.Spin(l)) }

func (p Profile) overlap(row []float64) replica.Overlap {
	if row == nil {
		return replica.Overlap{}
	}
	return replica.Overlap{Breakpoints: slices.Clone(p.Breakpoints), Q: row}
}

// maxLiquidOverlap is the overlap up to which a site is liquid. It exceeds the error of the iteration.
const maxLiquidOverlap = 2e-7

func (s *saddleSearch) profile() Profile {
	n := s.network
	p := Profile{FreeEntropy: s.computeFreeEntropy(), Breakpoints: s.final, Frozen: s.isFrozen(), Residual: s.Error, sites: make([][]float64, 2*n.Depth+1)}
	for site := range p.sites {
		if site%(2*n.Depth) == 0 || s.maxOverlap(site) > maxLiquidOverlap {
			p.sites[site] = parisi.Overlaps(s.overlap(s.Image, site).Steps)
		}
	}
	for p.Penetration < n.Depth-1 && p.sites[2*p.Penetration+2] != nil {
		p.Penetration++
	}
	if f := 1 / n.Alpha; n.Task == RandomLabels && n.Alpha > 2 {
		p.Unrealizable = -float64(n.Depth)*(f*math.Log2(f)+(1-f)*math.Log2(1-f)) < 1
	}
	return p
}

// computeFreeEntropy adds the contribution of each ordered site to the free entropy of the liquid.
func (s *saddleSearch) computeFreeEntropy() float64 {
	bonds, rest := float64(s.depth)*parisi.FreeSphere, -math.Ln2
	multiplicity := func(site int) float64 {
		if s.mirror && site != s.depth {
			return 2
		}
		return 1
	}
	for a, site := range s.sites {
		if row := s.Image.Rows[a]; site%2 == 1 {
			bonds += multiplicity(site) * (row.Value - parisi.FreeSphere)
		} else {
			rest += multiplicity(site) * (parisi.SpinEntropy(row, s.m, s.Fields[a]) - math.Ln2)
		}
	}
	for _, b := range s.bonds {
		if s.network.Task == TeacherStudent {
			b.wall.Value = studentConstraintEntropy(b.lambda[0], b.gap)
		}
		rest += multiplicity(b.site) * (b.wall.Value + math.Ln2)
	}
	return bonds/s.alpha + rest
}
