package hierarchy

import (
	"math"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

// K orthonormal patterns are the mean-field Potts model.
func TestThresholdsOfThePottsModel(t *testing.T) {
	for _, k := range []float64{3, 10, 1e6} {
		levels, jumps, err := FindThresholds([]int{int(k)}, []float64{0})
		if err != nil {
			t.Fatal(err)
		}
		check.Relative(t, "instability", levels[0].Instability, k, 1e-14)
		check.Relative(t, "equal potentials", levels[1].Equal, 2*(k-1)*math.Log(k-1)/(k-2), 1e-12)
		check.Relative(t, "jump of the hard states", jumps[0].Beta, 2*k*math.Log(k)/(k-1), 1e-14)
	}
}

func TestEnvelopeSkipsDominatedPhases(t *testing.T) {
	energies := []float64{0, 1, 1.1, 1.9, 2} // Phase i has the entropy −i.
	phases, jumps, err := findEnvelope(len(energies), func(a, b int) (Jump, error) {
		return Jump{Beta: float64(b-a) / (energies[b] - energies[a])}, nil
	})
	if expected := []int{0, 1, 3, 4}; err != nil || !slices.Equal(phases, expected) || len(jumps) != 3 {
		t.Errorf("phases %v, jumps %v, error %v; expected the phases %v", phases, jumps, err, expected)
	}
}

func TestFindNegativeRoot(t *testing.T) {
	for _, root := range []float64{-1e-3, -1, -50} {
		check.Relative(t, "root", findNegativeRoot(math.Expm1(root)-root), root, 1e-12)
	}
}

// For log N = c(1 − s) and q = s, I(s) = (1 − exp(−c(1 − s)))/c.
func TestExponentialContinuum(t *testing.T) {
	const rate, temperature = 5, 0.05
	c := Continuum{func(s float64) float64 { return rate * (1 - s) }, func(s float64) float64 { return s }}
	sheets, jumps, err := c.FindJumps(check.Must(c.Tabulate()))
	if err != nil || len(jumps) != 0 {
		t.Fatalf("jumps %v, error %v; expected neither", jumps, err)
	}
	check.Close(t, "depth", check.Must(c.Maximize(sheets[0], temperature)).Depth, 1+math.Log(1-2*temperature*rate)/rate, 1e-11)
}
