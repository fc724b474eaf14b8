package deep

import (
	"context"

	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/internal/parisi"
)

// A chain is the saddle-point equations of a network's ordered layers, as a [parisi.Sweep].
//
// Its sites alternate: site 2l is spin layer l, and site 2l−1 is bond layer l. Each ordered site
// has a row of fields, ε for spins and Λ for bonds, which it shares with its mirror image if the
// boundaries are equal.
type chain struct {
	depth   int
	alpha   float64
	m       []float64
	ends    [2]parisi.Response // the overlaps of the input and the output
	mirror  bool
	workers []terms

	sites []int       // of each row, ascending
	row   map[int]int // of each ordered site
	bonds []bond      // one for each ordered bond layer that has a row
}

// terms are the three terms of the free entropy, for one task. Each worker has its own instance.
type terms interface {
	Sphere(out *parisi.Response, m, increments []float64)
	Spin(out *parisi.Response, m, increments []float64, field float64) error
	Wall(out *parisi.Response, m, increments []float64, gap float64) error
}

// A bond holds a bond layer's constraint, and the fields that it puts on its three sites.
type bond struct {
	site   int
	gap    float64      // 1 − λ_k
	lambda []float64    // increments
	parts  [][3]float64 // of those, as in an increment
	wall   parisi.Response
	fields [][3]increment // by level
}

// setOrderedLayers sets the numbers of ordered spin layers, counted from each boundary.
func (c *chain) setOrderedLayers(orderedCounts [2]int) {
	c.sites, c.row, c.bonds = nil, map[int]int{}, nil
	last, levels := 2*c.depth, len(c.m)-1
	for site := 1; site < last; site++ {
		switch {
		case orderedCounts[0]+orderedCounts[1] < c.depth-1 && site > 2*orderedCounts[0] && site < last-2*orderedCounts[1]:
		case c.mirror && site > c.depth:
			c.row[site] = c.row[last-site]
		default:
			c.row[site], c.sites = len(c.sites), append(c.sites, site)
			if site%2 == 1 {
				c.bonds = append(c.bonds, bond{site, 0, make([]float64, levels), make([][3]float64, levels), parisi.NewResponse(levels), make([][3]increment, levels)})
			}
		}
	}
}

// overlap returns the overlap of a boundary or of an ordered site.
func (c *chain) overlap(image *parisi.Image, site int) *parisi.Response {
	if site%(2*c.depth) == 0 {
		return &c.ends[site/(2*c.depth)]
	}
	return &image.Rows[c.row[site]]
}

// sweep turns fields into overlaps, and these into the fields
//
//	Λ(l) = α q(l−1) q(l) K(l),    ε(l) = q(l−1) Q(l) K(l) + q(l+1) Q(l+1) K(l+1).
func (c *chain) sweep(ctx context.Context, image *parisi.Image, fields [][]float64) error {
	err := parallel.For(ctx, len(c.workers), len(c.sites), func(worker, a int) error {
		if c.sites[a]%2 == 0 {
			return c.workers[worker].Spin(&image.Rows[a], c.m, fields[a], 0)
		}
		c.workers[worker].Sphere(&image.Rows[a], c.m, fields[a])
		return nil
	})
	if err != nil {
		return err
	}
	err = parallel.For(ctx, len(c.workers), len(c.bonds), func(worker, b int) error {
		return c.computeFields(&c.bonds[b], c.workers[worker], image, fields)
	})
	if err != nil {
		return err
	}
	for a := range c.sites {
		clear(image.Next[a])
		clear(image.Parts[a])
	}
	for b := range c.bonds {
		c.accumulateFields(&c.bonds[b], image)
	}
	return nil
}

// computeFields computes the forces K of a bond layer, and its fields.
func (c *chain) computeFields(b *bond, t terms, image *parisi.Image, fields [][]float64) error {
	var factors [3]increment
	var overlaps [3]*parisi.Response
	var inputs [3][]float64
	b.gap = 0
	for j := range overlaps {
		overlaps[j] = c.overlap(image, b.site+j-1)
		b.gap += (1 - b.gap) * overlaps[j].Gap
		if a, ok := c.row[b.site+j-1]; ok {
			inputs[j] = fields[a]
		}
	}
	for i := range b.lambda {
		for j, q := range overlaps {
			factors[j].previous, factors[j].step = factors[j].value(), q.Steps[i]
			if inputs[j] != nil {
				factors[j].parts[j] = q.StepRatios[i] * inputs[j][i]
			}
		}
		b.fields[i] = [3]increment{multiply(factors[1], factors[2]), multiply(factors[0], factors[2]), multiply(factors[0], factors[1])}
		lambda := multiply(b.fields[i][1], factors[1])
		b.lambda[i], b.parts[i] = lambda.step, lambda.parts
	}
	if err := t.Wall(&b.wall, c.m, b.lambda, b.gap); err != nil {
		return err
	}
	var force increment
	for i := range b.lambda {
		force.previous, force.step = force.value(), b.wall.Steps[i]
		for j := range force.parts {
			force.parts[j] = b.wall.StepRatios[i] * b.parts[i][j]
		}
		for j := range b.fields[i] {
			b.fields[i][j] = b.fields[i][j].times(force)
		}
	}
	return nil
}

// accumulateFields adds a bond layer's fields to the image.
func (c *chain) accumulateFields(b *bond, image *parisi.Image) {
	var rows [3]int
	var ordered [3]bool
	for j := range rows {
		rows[j], ordered[j] = c.row[b.site+j-1]
	}
	for j, a := range rows {
		site, factor := b.site+j-1, 1.0
		switch {
		case !ordered[j] || c.sites[a] != site:
			continue
		case j == 1:
			factor = c.alpha
		case c.mirror && site == c.depth: // The mirror image of b adds the same amount.
			factor = 2
		}
		for i := range b.fields {
			field := &b.fields[i][j]
			image.Next[a][i] += factor * field.step
			for from, part := range field.parts {
				if ordered[from] {
					image.Parts[a][i][parisi.Bandwidth+rows[from]-a] += factor * part
				}
			}
		}
	}
}

// An increment is a row's step from one level to the next. parts holds the contribution of each of the
// three sites of a bond.
type increment struct {
	previous, step float64
	parts          [3]float64
}

func (r increment) value() float64 { return r.previous + r.step }

// times multiplies two rows. The product of their steps is attributed to r.
func (r increment) times(s increment) increment {
	current := s.value()
	p := increment{previous: r.previous * s.previous, step: r.step*current + r.previous*s.step}
	for j := range p.parts {
		p.parts[j] = r.parts[j]*current + r.previous*s.parts[j]
	}
	return p
}

// multiply attributes the product of the steps to the smaller factor, since the growth of a newly ordered
// layer is driven by its own overlap.
func multiply(r, s increment) increment {
	if r.value() > s.value() {
		return s.times(r)
	}
	return r.times(s)
}
