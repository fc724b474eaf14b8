package lowstorage

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	// maxExhaustiveFoot bounds |t|·p + Σ|x_μ| in the exhaustive search. At this size of y, roots can be
	// as close as 1/y, and the rounding error of the equations is about 1e-14·y.
	maxExhaustiveFoot = 1e6

	// maxStates bounds the memory of a result. It exceeds 3¹², the number of symmetric mixtures at K = 12.
	maxStates = 1 << 20
)

// FindStates returns solutions in order of decreasing pressure, as a union of orbits. The search is
// exhaustive for K ≤ 4 within maxExhaustiveFoot. The largest orbits are omitted as far as maxStates
// requires. progress may be nil.
func (l Model) FindStates(ctx context.Context, progress func(done, total int)) ([]State, error) {
	group := newSymmetryGroup(l)
	findRoots := group.model.findRootsByMultistart
	if len(l.X) <= maxExhaustivePatterns && math.Abs(l.Time)*float64(l.P)+floats.Norm(l.X, 1) <= maxExhaustiveFoot {
		findRoots = group.findAllRoots
	}
	roots, err := findRoots(ctx, progress)
	if err != nil {
		return nil, err
	}
	orbits, err := group.findOrbits(ctx, roots)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(orbits, func(a, b orbit) int { return cmp.Compare(a.size(), b.size()) })
	var stateCount int64
	for i, o := range orbits {
		if stateCount+o.size() > maxStates {
			orbits = orbits[:i]
			break
		}
		stateCount += o.size()
	}
	slices.SortStableFunc(orbits, compareByPressure)
	states := make([]State, 0, stateCount)
	for _, o := range orbits {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		states = slices.AppendSeq(states, o.states)
	}
	return states, nil
}

// FindEquilibrium returns the state with the maximum pressure. Ties go to the state with the largest
// component along X, and then to the lexicographically largest overlaps. progress may be nil.
func (l Model) FindEquilibrium(ctx context.Context, progress func(done, total int)) (State, error) {
	// The maximum attracts the iteration of the equations, so it needs no exhaustive search.
	group := newSymmetryGroup(l)
	roots, err := group.model.findRootsByMultistart(ctx, progress)
	if err != nil {
		return State{}, err
	}
	const pressureError, overlapError = 1e-14, 1e-6
	// A field too weak to change the pressure still selects the state.
	direction, maxField := slices.Clone(l.X), max(kernel.MaxAbs(l.X), math.SmallestNonzeroFloat64)
	for mu := range direction {
		direction[mu] /= maxField
	}
	compareOverlaps := func(a, b float64) int { return int((a - b) / overlapError) }
	orbits, err := group.findOrbits(ctx, roots)
	if err != nil {
		return State{}, err
	}
	maxPressure := slices.MinFunc(orbits, compareByPressure).canonical.Pressure
	var best State
	for _, o := range orbits {
		if o.canonical.Pressure < maxPressure-pressureError*(1+math.Abs(maxPressure)) {
			continue
		}
		for state := range o.states {
			if best.M == nil || cmp.Or(
				compareOverlaps(floats.Dot(state.M, direction), floats.Dot(best.M, direction)),
				slices.CompareFunc(state.M, best.M, compareOverlaps),
			) > 0 {
				best = state
			}
		}
	}
	return best, nil
}

func compareByPressure(a, b orbit) int {
	return cmp.Compare(b.canonical.Pressure, a.canonical.Pressure)
}

// findOrbits returns the distinct orbits of some roots, which it overwrites.
func (g *symmetryGroup) findOrbits(ctx context.Context, roots [][]float64) ([]orbit, error) {
	var orbits []orbit
	for _, m := range roots {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		g.canonicalize(m)
		if slices.ContainsFunc(orbits, func(o orbit) bool { return g.model.isSameRoot(m, o.canonical.M) }) {
			continue
		}
		state, err := g.model.newState(m)
		if err != nil {
			return nil, err
		}
		orbits = append(orbits, orbit{g, state})
	}
	return orbits, nil
}

// findRootsByMultistart returns the overlaps of the characteristics that [burgers.System] finds.
func (l Model) findRootsByMultistart(ctx context.Context, progress func(done, total int)) ([][]float64, error) {
	p, fields := float64(l.P), newClassFields(len(l.X))
	system := burgers.System{
		T: l.Time, X: l.X, Progress: progress,
		Potential: fields.computePressure, Initial: fields.computeOverlaps,
		Flux: func(m []float64) (sum float64) {
			for _, m := range m {
				sum += math.Pow(m, p)
			}
			return sum
		},
		Speed: func(dst, m []float64) {
			for mu, m := range m {
				dst[mu] = p * math.Pow(m, p-1)
			}
		},
	}
	// The pure states are the most likely equilibria, and for a large p have the smallest basins.
	for mu := range l.X {
		for _, m := range [...]float64{1, -1} {
			foot := slices.Clone(l.X)
			foot[mu] = l.foot(mu, m)
			system.Feet = append(system.Feet, foot)
		}
	}
	rays, err := system.Characteristics(ctx)
	roots := make([][]float64, len(rays))
	for i, ray := range rays {
		roots[i] = ray.U
	}
	return roots, err
}
