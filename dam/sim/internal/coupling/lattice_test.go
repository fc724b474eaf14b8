package coupling

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/internal/check"
)

func TestExpandPairsLeavesLatticeAtAnyRow(t *testing.T) {
	const n = sampleRowCount + 70
	for _, outlier := range []float64{0.25, 0.1, 100, 1e5} { // On the lattice of bytes, off it, and beyond 8 and 16 bits.
		for _, outlierRow := range []int{1, sampleRowCount - 1, sampleRowCount, n - 9, n - 1} {
			random, spins := rand.New(rand.NewPCG(3, 4)), make([]int8, n)
			for i := range spins {
				spins[i] = int8(2*random.IntN(2) - 1)
			}
			expected := make([]float64, n)
			transform := func(row []float64) error {
				i := len(row)
				for j := range row {
					row[j] = float64(random.IntN(9)-4) / 4
					if i == outlierRow && j == 0 {
						row[j] = outlier
					}
					cost := 2 * ComputeUnit(n, 2) * row[j] * float64(spins[i]*spins[j])
					expected[i], expected[j] = expected[i]+cost, expected[j]+cost
				}
				return nil
			}
			hamiltonian := check.Must(ExpandPairs(t.Context(), NewSignSource(signs.New(n, 1), 1, 2), n, transform))
			field := check.Must(hamiltonian.NewField(t.Context(), spins, 1))
			for i := range n {
				if actual := field.ExactCost(i); !(math.Abs(actual-expected[i]) < 1e-11) {
					t.Fatalf("outlier %v in row %d: cost %d is %v, expected %v", outlier, outlierRow, i, actual, expected[i])
				}
			}
		}
	}
}
