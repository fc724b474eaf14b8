package chain

import (
	"context"
	"math"
)

// ActivityPenalty adds g(Σσ − Nb)²/(2N) to the energy of a Hamiltonian.
type ActivityPenalty struct {
	Hamiltonian
	Mean, Stiffness float64 // b and g.
}

// NewField implements [Hamiltonian].
func (p ActivityPenalty) NewField(ctx context.Context, spins []int8, t float64) (Field, error) {
	field, err := p.Hamiltonian.NewField(ctx, spins, 1)
	if err != nil {
		return nil, err
	}
	n := float64(len(spins))
	f := &penalizedField{Field: field, spins: spins, target: n * p.Mean, unit: 2 * p.Stiffness / n}
	for _, spin := range spins {
		f.total += int(spin)
	}
	f.SetTemperature(t)
	return f, nil
}

// penalizedField adds unit·[1 − σ(Σσ − Nb)] to the energy of a flip of σ. The inner field stays at
// T = 1, so that both terms share one factor even where that is capped.
type penalizedField struct {
	Field
	spins               []int8
	total               int // Σσ.
	target, unit, scale float64
}

func (f *penalizedField) addPenalty(cost float64, i int) float64 {
	return f.scale * (cost + f.unit*(1-float64(f.spins[i])*(float64(f.total)-f.target)))
}

func (f *penalizedField) Estimate(costs []float64, first int) {
	f.Field.Estimate(costs, first)
	for i, cost := range costs {
		costs[i] = f.addPenalty(cost, first+i)
	}
}

func (f *penalizedField) ExactCost(i int) float64 { return f.addPenalty(f.Field.ExactCost(i), i) }

func (f *penalizedField) Bounds(flipCount int) (errorBound, driftPerFlip float64) {
	errorBound, driftPerFlip = f.Field.Bounds(flipCount)
	return f.scale * errorBound, min(f.scale*(driftPerFlip+2*f.unit)*(1+BoundMargin), math.MaxFloat64)
}

func (f *penalizedField) Flip(neurons []int) {
	f.Field.Flip(neurons)
	for _, i := range neurons {
		f.total += 2 * int(f.spins[i])
	}
}

func (f *penalizedField) Energy() float64 {
	excess := float64(f.total) - f.target
	return f.Field.Energy() + f.unit/4*excess*excess
}

func (f *penalizedField) SetTemperature(t float64) { f.scale = ComputeScale(1, t) }
