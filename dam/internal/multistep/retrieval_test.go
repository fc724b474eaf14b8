package multistep

import (
	"testing"

	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/check"
)

// With one step, Solve returns the state of package onestep. Here the general method finds it again from a wrong start.
func TestOneStepMatchesTheSpecialisedSolver(t *testing.T) {
	for _, c := range []struct {
		p                  int
		alpha, temperature float64
	}{{2, 0.137, 0}, {2, 0.138, 0.01}, {3, 0.4, 0}, {4, 0.44, 0.1}, {10, 0.7, 0.2}} {
		s := Solver{Hebb: check.Must(rs.NewHebb(c.p, false)), T: c.temperature, Steps: 1, Workers: 1}
		isotherm, capacity, atCapacity, err := s.findOneStepCapacity(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		expected := check.Must(isotherm.Solve(c.alpha))
		start := check.Must(isotherm.Solve(0.999 * c.alpha))
		start.Tilt *= 1.2
		if err := s.addSteps(t.Context(), c.alpha, start); err != nil {
			t.Fatal(err)
		}
		actual := check.Must(s.describe(t.Context(), c.alpha, check.Must(s.findOverlap(t.Context(), c.alpha, start.M, capacity, atCapacity))))
		check.Close(t, "m", actual.M, expected.M, 1e-9)
		check.Close(t, "f", actual.FreeEnergy, expected.FreeEnergy, 1e-11)
		check.Close(t, "energy", actual.Energy, expected.Energy, 1e-9)
		check.Close(t, "q₀", actual.Q[0], expected.Q0, 1e-8)
		check.Close(t, "tilt", actual.Tilts[1], expected.Tilt, 1e-5)

		actualCapacity, _, err := s.findFold(t.Context(), 0.9999*capacity, atCapacity.M-0.01*(1-atCapacity.M))
		if err != nil {
			t.Fatal(err)
		}
		check.Close(t, "capacity", actualCapacity, capacity, 1e-9)
	}
}
