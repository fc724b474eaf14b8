package dynamics

import (
	"math"

	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/numeric/optimize"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// SolveSequence fills m with the overlaps of a sequence memory, from the cue m[0]. There Γ = 0, so
// with F(a, D) = E tanh((a + z√D)/T) the equations close:
//
//	m_{t+1} = F(a_t, D_t),    D_{t+1} = v + D_t F′(a_t, D_t)² for p = 2,    D_t = v for p ≥ 3.
//
// At α = 0 they also hold for the Hebb rule.
func (p Process) SolveSequence(m []float64) {
	variance := p.variance()
	for t := range len(m) - 1 {
		var response float64
		m[t+1], response = p.average(rs.Signal(p.P, m[t]), variance)
		if p.P == 2 && variance > 0 {
			variance = p.Alpha + variance*response*response
		}
	}
}

// capacityTol is the tolerance on the overlap, relative to its distance from the ends. It leaves about its square in the load.
const capacityTol = 1e-8

// FindSequenceCapacity returns the largest load of a fixed point of [Process.SolveSequence], and
// its overlap. It ignores p.Alpha. The start is the overlap of a fixed point at some load above 0.
func (p Process) FindSequenceCapacity(start float64) (alpha, m float64, err error) {
	load := func(m float64) (float64, error) {
		signal := rs.Signal(p.P, m)
		residual := func(std float64) float64 { return rs.AverageField(signal, std, p.T).M - m }
		if !(residual(0) > 0) {
			return 0, nil
		}
		std, err := roots.Find(residual, 0, 2*signal/m)
		if p.P > 2 {
			return 2 * std * std / float64(p.P), err
		}
		response := rs.AverageField(signal, std, p.T).Response
		return std * std * (1 - response) * (1 + response), err
	}
	best := optimize.Sample{X: start}
	best.F, err = load(start)
	if err == nil {
		best, err = optimize.MaximizeBrent(load, 0, 1, best, max(capacityTol*min(start, 1-start), math.Nextafter(start, 2)-start))
	}
	return best.F, best.X, err
}
