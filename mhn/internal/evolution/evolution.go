// Package evolution follows the weights of a modern Hopfield network in time, under the map
// w ← T(w), its flow, or the replicator equation.
package evolution

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/numeric/ode"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

const (
	// maxSteps is enough to converge where the gain is within 1e-4 of 1.
	maxSteps = 1_000_000
	// maxRestSpeed caps the speed that counts as rest. Between far patterns at a huge β the rounding
	// error exceeds 1, and yet the state is moving.
	maxRestSpeed = 1e-10
)

// An Integrator calls visit with the weights at each of the increasing times. It uses state as its
// workspace, which visit may use too. Once ctx is done it treats the weights as being at rest.
type Integrator func(ctx context.Context, state *distance.State, start, times []float64, visit func(i int, w []float64)) error

// applyMap sets image = T(w), and returns its logarithm and the speed that rounding alone may cause.
func applyMap(state *distance.State, image, w []float64) (logImage []float64, restSpeed float64) {
	logImage = state.Weights(image, state.Set.WeightedPoint(w), distance.ArgMax(w))
	return logImage, min(2*state.WeightRoundoff(image), maxRestSpeed)
}

// IterateMap is the Integrator of w ← T(w).
func IterateMap(ctx context.Context, state *distance.State, start, times []float64, visit func(int, []float64)) error {
	w, image := slices.Clone(start), make([]float64, len(start))
	steps, atRest := 0, false
	for i, t := range times {
		for ; float64(steps) < t && !atRest; steps++ {
			if steps > maxSteps+i {
				return fmt.Errorf("the weights are still moving after %d steps: %w", maxSteps, assocmem.ErrNotConverged)
			}
			_, restSpeed := applyMap(state, image, w)
			kernel.Axpby(w, 1, image, -1, w)
			w, image, atRest = image, w, kernel.MaxAbs(w) <= restSpeed || ctx.Err() != nil
		}
		visit(i, w)
	}
	return nil
}

// IntegrateFlow is the Integrator of dw/dt = T(w) − w.
func IntegrateFlow(ctx context.Context, state *distance.State, start, times []float64, visit func(int, []float64)) error {
	return newSystem(func(dst, w []float64) bool {
		_, restSpeed := applyMap(state, dst, w)
		kernel.Axpby(dst, 1, dst, -1, w)
		return kernel.MaxAbs(dst) <= restSpeed || ctx.Err() != nil
	}).Integrate(start, times, visit)
}

// IntegrateReplicator is the Integrator of the replicator equation, for positive weights. It follows
// z = log w in the time t/β, for which dz = log T(w) − z up to a constant. There no weight can turn
// negative, or underflow and fail to recover.
func IntegrateReplicator(ctx context.Context, state *distance.State, start, times []float64, visit func(int, []float64)) error {
	n := len(start)
	initial, scaled := make([]float64, n), make([]float64, len(times))
	for i, weight := range start {
		initial[i] = kernel.Ln(weight)
	}
	for i, t := range times {
		if t > 0 {
			scaled[i] = t / state.Beta
		}
	}
	w, logW := make([]float64, n), make([]float64, n)
	normalize := func(z []float64) {
		copy(logW, z)
		distance.Softmax(w, logW)
	}
	return newSystem(func(dst, z []float64) bool {
		normalize(z)
		logImage, restSpeed := applyMap(state, dst, w)
		kernel.Axpby(dst, 1, logImage, -1, logW)
		kernel.Affine(dst, 1, dst, -kernel.Dot(w, dst))
		for i, speed := range dst {
			if math.Abs(speed) > restSpeed*(1-logW[i]) {
				return ctx.Err() != nil
			}
		}
		return true
	}).Integrate(initial, scaled, func(i int, z []float64) {
		normalize(z)
		visit(i, w)
	})
}

// newSystem returns a flow whose rates are the gains less 1. No gain is negative, so nothing
// decays faster than e⁻ᵗ, and the flow is not stiff however large β is.
func newSystem(derivative func(dst, y []float64) (atRest bool)) ode.System {
	return ode.System{Derivative: derivative, Tol: 1e-11, MaxStepSize: 2, MaxSteps: maxSteps}
}
