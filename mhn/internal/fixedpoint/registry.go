package fixedpoint

import (
	"context"
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/krylov"
)

const (
	// SamePoint is the distance, beyond their errors, within which two fixed points are one.
	SamePoint = 1e-6
	// A top weight above dominantWeight identifies its pattern beyond doubt. Points within
	// dominantOverlap of that value are filed both ways.
	dominantWeight, dominantOverlap = 0.6, 0.05
	// samePlateauEnergy bounds β times the difference in energy along a plateau.
	samePlateauEnergy = 1e-9
)

// A record is a distinct fixed point.
type record struct {
	*FixedPoint
	id         int32
	startCount int
	// hasBall and hasAnchor say that the solver has stored its ball, and has queued it as an anchor.
	hasBall, hasAnchor bool
}

// A registry recognizes the fixed points that have been found before.
type registry struct {
	refiner *Refiner
	records []*record

	byTop     map[int][]*record     // points that one pattern dominates
	byCell    map[float64][]*record // the others, by their position along a random direction
	direction []float64             // in which a cell has width 1
	plateaus  []plateau
}

// A plateau keeps well-separated points, so that each new one has a short path to test.
type plateau struct {
	*record
	members []*FixedPoint
}

func newRegistry(refiner *Refiner) *registry {
	set := refiner.Set
	g := &registry{refiner: refiner, byTop: map[int][]*record{}, byCell: map[float64][]*record{}, direction: set.NewVector()}
	// A cell is wider than any position error, and than the rounding of a projection.
	width := max(4*maxPointError/math.Sqrt(refiner.Beta), 1e-13*math.Sqrt(set.Radius2))
	krylov.FillRandom(g.direction[:set.Dimension], 0)
	kernel.Affine(g.direction, 1/(width*math.Sqrt(kernel.Dot(g.direction, g.direction))), g.direction, 0)
	return g
}

// IsSame reports whether two fixed points are the same one, as far as their errors can tell.
func (r *Refiner) IsSame(a, b *FixedPoint) bool {
	return r.Distance(a.Point, b.Point) <= SamePoint+a.PositionError+b.PositionError
}

// add returns the record of p, which is new unless p is known.
func (g *registry) add(ctx context.Context, p *FixedPoint) *record {
	cell := g.cellOf(p)
	lists := [][]*record{g.byTop[p.Top]}
	if p.TopWeight <= dominantWeight {
		lists = [][]*record{g.byCell[cell], g.byCell[cell-1], g.byCell[cell+1]}
	}
	for _, list := range lists {
		for _, known := range list {
			// Rounding decides whether a point whose error is near maxPointError is classified as a plateau.
			if g.refiner.IsSame(known.FixedPoint, p) {
				return known
			}
		}
	}
	if p.Plateau {
		if known := g.findPlateau(ctx, p); known != nil {
			return known
		}
	}
	added := g.append(p)
	if p.TopWeight > dominantWeight-dominantOverlap {
		g.byTop[p.Top] = append(g.byTop[p.Top], added)
	}
	if p.TopWeight < dominantWeight+dominantOverlap {
		g.byCell[cell] = append(g.byCell[cell], added)
	}
	return added
}

// addKnown records a point whose top weight is not known, and so files it both ways.
func (g *registry) addKnown(p *FixedPoint) {
	added := g.append(p)
	g.byTop[p.Top], g.byCell[g.cellOf(p)] = append(g.byTop[p.Top], added), append(g.byCell[g.cellOf(p)], added)
}

func (g *registry) cellOf(p *FixedPoint) float64 {
	p.Subtract(g.refiner.difference, g.refiner.Set.Mean)
	return math.Floor(kernel.Dot(g.refiner.difference, g.direction))
}

func (g *registry) append(p *FixedPoint) *record {
	added := &record{FixedPoint: p, id: int32(len(g.records))}
	g.records = append(g.records, added)
	if p.Plateau {
		g.plateaus = append(g.plateaus, plateau{added, []*FixedPoint{p}})
	}
	return added
}

// findPlateau returns the known plateau that contains p, or nil.
func (g *registry) findPlateau(ctx context.Context, p *FixedPoint) *record {
	r := g.refiner
	for i := range g.plateaus {
		known := &g.plateaus[i]
		if r.Beta*math.Abs(known.Energy-p.Energy) > samePlateauEnergy*(1+r.Beta*math.Abs(p.Energy)) {
			continue
		}
		nearest, minDistance := known.members[0], math.Inf(1)
		for _, member := range known.members {
			if d := r.Distance(member.Point, p.Point); d < minDistance {
				nearest, minDistance = member, d
			}
		}
		if r.sharePlateau(ctx, p, nearest) {
			if minDistance > 2*maxProbeDistance {
				known.members = append(known.members, p)
			}
			return known.record
		}
	}
	return nil
}
