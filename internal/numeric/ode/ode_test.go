package ode_test

import (
	"errors"
	"math"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/ode"
)

func TestSystemIntegratesAnOscillatorAtFifthOrder(t *testing.T) {
	calls := 0
	oscillator := ode.System{Tol: 1e-12, MaxStepSize: 1, MaxSteps: 5000, Derivative: func(dst, y []float64) bool {
		dst[0], dst[1] = y[1], -y[0]
		calls++
		return false
	}}
	times := []float64{0, 1e-300, 0.5, 0.5, 3, 20}
	err := oscillator.Integrate([]float64{0, 1}, times, func(i int, y []float64) {
		check.Close(t, "sine", y[0], math.Sin(times[i]), 2e-11)
	})
	if err != nil || calls > 8000 {
		t.Errorf("%d calls, error %v", calls, err)
	}
	if err := oscillator.Integrate([]float64{0, 1}, []float64{math.Inf(1)}, nil); !errors.Is(err, assocmem.ErrNotConverged) {
		t.Errorf("an unbounded time gives %v", err)
	}
}

func TestSystemCrossesAJumpAndConverges(t *testing.T) {
	// It moves at unit speed up to 1, and then relaxes to 4.
	ode := ode.System{Tol: 1e-12, MaxStepSize: 2, MaxSteps: 2000, Derivative: func(dst, y []float64) bool {
		if dst[0] = 1; y[0] > 1 {
			dst[0] = 4 - y[0]
		}
		return math.Abs(dst[0]) < 1e-14
	}}
	times := []float64{2, 1e30, math.Inf(1)}
	if err := ode.Integrate([]float64{0}, times, func(i int, y []float64) {
		check.Close(t, "y", y[0], 4-3*math.Exp(1-times[i]), 1e-10)
	}); err != nil {
		t.Error(err)
	}
}
