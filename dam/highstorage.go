package dam

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/quad"
)

// maxHighCoordinate keeps 1 − q, on which the characteristics depend, well above rounding.
const maxHighCoordinate = 1e4

// HighStorage is the replica-symmetric network of [Memory], with distinct indices, at any point
// (t, x, y, z) of the paper's 3+1-dimensional space-time. It solves eq. (83),
//
//	∂ₜq + ∂ₓG = 0,    ∂ₜp̄ + ∂_yG = 0,    ∂ₜm − ∂_zG = 0,    G = mᵖ − q^(p/2) p̄,
//
// from the initial values (84), in which η is standard normal:
//
//	m = E tanh(√x η + z/2),    q = E tanh²(√x η + z/2),
//	p̄ = αy for p ≥ 3,    p̄ = αy/(1 + y − t₀)² for p = 2.
//
// The network at the temperature T lies at t = t₀ = 1/T, x = y = z = 0. No field may exceed 1e4
// in magnitude; [Memory] reaches lower temperatures.
type HighStorage struct {
	P     int     // Order of the interaction, from 2 to 1000.
	Alpha float64 // Load α ≥ 0.
	Beta  float64 // The paper's t₀ ≥ 0. For p ≥ 3 it only adds αt₀²/4 to the pressure.
	Time  float64 // The paper's t ≥ 0.
	X     float64 // Variance of a random field on the neurons, x ≥ 0.
	Y     float64 // Variance of a random field on the hidden units, y ≥ 0.
	Z     float64 // Twice a field along the recalled pattern.
}

// HighState is a characteristic of [HighStorage].
type HighState struct {
	M         float64 // Overlap m with the recalled pattern.
	Q         float64 // Overlap q between replicas.
	Conjugate float64 // Overlap p̄ between the hidden units of replicas.
	Pressure  float64 // (S + x)/2, with S the action (71), less the self-couplings as in [Memory].
	Residual  float64 // The maximum residual of the characteristic's equations for (x, y, z).
}

// Solve returns the replica-symmetric equilibrium: of the characteristics that minimise the
// pressure over q at their own m, the one with the largest pressure. At the physical point that
// is retrieval below the [Loads.Global] load, and a state with m = 0 above it. Where m and −m tie,
// it returns m > 0.
func (h HighStorage) Solve(ctx context.Context) (HighState, error) {
	rays, err := h.findRays(ctx)
	if err != nil {
		return HighState{}, err
	}
	for _, ray := range rays {
		if len(rays) > 1 {
			lower, err := h.hasLowerPressure(ctx, ray)
			if err != nil {
				return HighState{}, err
			}
			if lower {
				continue
			}
		}
		state := h.state(ray)
		// In a weak field the pressures of m and −m differ by less than their rounding error.
		if h.P%2 == 0 && (state.M < 0) != (h.Z < 0) {
			state.M = 0 - state.M
		}
		return state, nil
	}
	return HighState{}, fmt.Errorf("dam: at %+v no characteristic minimises the pressure over q; see Characteristics: %w", h, assocmem.ErrNoSolution)
}

// hasLowerPressure reports whether another q gives a lower pressure in the field that a ray has at its foot.
func (h HighStorage) hasLowerPressure(ctx context.Context, ray burgers.Ray) (bool, error) {
	// With no signal in the flux, that field is constant.
	others, err := h.newSystem(0, ray.Foot[2], ray.Foot).Characteristics(ctx)
	if err != nil {
		return false, fmt.Errorf("dam: %w", err)
	}
	potential := ray.Potential + h.Time*float64(h.P-1)*math.Pow(ray.U[2], float64(h.P))
	return others[len(others)-1].Potential < potential-1e-13*(1+math.Abs(potential)+ray.Foot[0]), nil
}

// Characteristics returns the states, stable or not, by decreasing pressure. For p = 2 the integral
// over the hidden units needs 1 + y + t > t₀; otherwise the error wraps [assocmem.ErrNoSolution].
func (h HighStorage) Characteristics(ctx context.Context) ([]HighState, error) {
	rays, err := h.findRays(ctx)
	var states []HighState
	for _, ray := range rays {
		states = append(states, h.state(ray))
	}
	return states, err
}

func (h HighStorage) state(ray burgers.Ray) HighState {
	return HighState{M: ray.U[2], Q: 0 - ray.U[0], Conjugate: 0 - ray.U[1], Pressure: (ray.Potential + h.X) / 2, Residual: ray.Residual}
}

func (h HighStorage) findRays(ctx context.Context) ([]burgers.Ray, error) {
	if _, err := newModel(h.P, Distinct); err != nil {
		return nil, err
	}
	for i, value := range [...]float64{h.Alpha, h.Beta, h.Time, h.X, h.Y, math.Abs(h.Z)} {
		name := [...]string{"Alpha", "Beta", "Time", "X", "Y", "|Z|"}[i]
		if err := input.AtLeast(name, value, 0); err != nil {
			return nil, err
		}
		if value > maxHighCoordinate {
			return nil, input.TooLargef("%s is %v, expected at most %g; Memory solves lower temperatures", name, value, maxHighCoordinate)
		}
	}
	if h.hasPole() && 1+h.Y+h.Time <= h.Beta {
		return nil, fmt.Errorf("dam: Beta is %v, and the partition function diverges unless Beta < 1 + Y + Time = %v: %w", h.Beta, 1+h.Y+h.Time, assocmem.ErrNoSolution)
	}
	rays, err := h.newSystem(1, h.Z).Characteristics(ctx)
	if err != nil {
		return nil, fmt.Errorf("dam: %w", err)
	}
	return rays, nil
}

// hasPole reports whether the initial values are singular at y = t₀ − 1.
func (h HighStorage) hasPole() bool { return h.P == 2 && h.Alpha > 0 }

// hiddenTerms returns the hidden units' part of the initial action, and p̄, which is minus its slope.
func (h HighStorage) hiddenTerms(y float64) (action, conjugate float64) {
	if !h.hasPole() {
		return h.Alpha * (h.Beta*h.Beta - y*y) / 2, h.Alpha * y
	}
	d := 1 + (y - h.Beta)
	return h.Alpha * (y/d - math.Log(d) - h.Beta), h.Alpha * y / (d * d)
}

// newSystem returns the Hamilton–Jacobi equation ∂ₜS = signal·mᵖ − q^(p/2) p̄ for the action, whose
// gradient is (−q, −p̄, m), at the given z.
func (h HighStorage) newSystem(signal, z float64, feet ...[]float64) burgers.System {
	p := float64(h.P)
	averageNeurons := func(foot []float64) quad.Moments {
		moments, err := quad.Field{Mean: foot[2] / 2, Std: math.Sqrt(foot[0])}.Solve()
		if err != nil { // NaN tells the search that the foot is outside the domain.
			return quad.Moments{Tanh: math.NaN(), Tanh2: math.NaN(), Log2Cosh: math.NaN()}
		}
		return moments
	}
	system := burgers.System{
		T: h.Time, X: []float64{h.X, h.Y, z}, Min: []float64{0, 0, math.Inf(-1)}, Feet: slices.Clip(feet),
		Flux: func(u []float64) float64 { return -signal*math.Pow(u[2], p) - u[1]*math.Pow(-u[0], p/2) },
		Speed: func(dst, u []float64) {
			power := math.Pow(-u[0], p/2-1)
			dst[0], dst[1], dst[2] = p/2*power*u[1], power*u[0], -signal*p*math.Pow(u[2], p-1)
		},
		Potential: func(foot []float64) float64 {
			action, _ := h.hiddenTerms(foot[1])
			return 2*averageNeurons(foot).Log2Cosh - foot[0] + action
		},
		Initial: func(dst, foot []float64) {
			moments := averageNeurons(foot)
			_, conjugate := h.hiddenTerms(foot[1])
			dst[0], dst[1], dst[2] = -moments.Tanh2, -conjugate, moments.Tanh
		},
	}
	minQ := 0.0 // The minimum q at which the integral over the hidden units converges.
	if h.hasPole() {
		system.Min[1] = max(0, h.Beta-1)
		if system.Min[1] > h.Y {
			minQ = (system.Min[1] - h.Y) / h.Time
		}
	}
	// The feet grow with t beyond the default starts, so these are computed from a grid of m and q.
	for _, m := range [...]float64{1, 0.9, 0.7, 0.4, 0, -0.4, -0.7, -0.9, -1} {
		for _, fraction := range [...]float64{1, 0.9, 0.7, 0.4, 0.1, 0.01, 0.001} {
			q := minQ + fraction*(1-minQ)
			y := h.Y + h.Time*math.Pow(q, p/2)
			_, conjugate := h.hiddenTerms(y)
			x := h.X + h.Time*p/2*math.Pow(q, p/2-1)*conjugate
			if x < math.Inf(1) {
				system.Feet = append(system.Feet, []float64{x, y, z + signal*h.Time*p*math.Pow(m, p-1)})
			}
		}
	}
	return system
}
