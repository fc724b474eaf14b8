package coupling

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem/dam/internal/spectral"
	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
	"github.com/assocmem/assocmem/internal/check"
)

// A testCase holds vectors and a synapse function, and evaluates their energy by its definition.
type testCase struct {
	Vectors
	bits    *signs.Matrix // The vectors, if their entries are ±1.
	synapse func(sum float64) float64
}

func drawCase(t *rapid.T) testCase {
	p := rapid.SampledFrom([]int{2, 2, 3, 4, 5}).Draw(t, "p")
	n, count := rapid.IntRange(p, p+[]int{70, 9, 4, 3}[p-2]).Draw(t, "n"), rapid.SampledFrom([]int{1, 4, 9, 70}).Draw(t, "count")
	random := stream.Key(rapid.Uint64().Draw(t, "seed")).NewRand()
	c := testCase{Vectors: Vectors{P: p, Weights: slices.Repeat([]float64{0.7}, count)}, bits: new(signs.Matrix)}
	if err := c.bits.Draw(t.Context(), n, count, 0, stream.Key(random.Uint64())); err != nil {
		t.Fatal(err)
	}
	c.Rows = check.Must(spectral.CopyColumns(t.Context(), c.bits))
	if rapid.Bool().Draw(t, "isReal") {
		c.bits = nil
		for _, row := range append(c.Rows, c.Weights) {
			for mu := range row {
				row[mu] = random.NormFloat64()
			}
		}
	}
	c.synapse = rapid.SampledFrom([]func(float64) float64{nil, math.Sin, func(x float64) float64 { return x * x * x }, func(float64) float64 { return 0 }}).Draw(t, "synapse")
	return c
}

func (c testCase) newHamiltonians(ctx context.Context) (hamiltonians []chain.Hamiltonian) {
	n, source := len(c.Rows), c.NewSource()
	if c.bits != nil {
		source = NewSignSource(c.bits, c.Weights[0], c.P)
	}
	values := check.Must(Expand(ctx, source, n, c.P, func(run []float64) error {
		for i := 0; c.synapse != nil && i < len(run); i++ {
			run[i] = c.synapse(run[i])
		}
		return nil
	}))
	hamiltonians = append(hamiltonians, NewTensor(values, n, c.P))
	if c.P == 2 {
		hamiltonians = append(hamiltonians, check.Must(NewMatrix(ctx, values, n, ComputeUnit(n, 2))))
	}
	if c.synapse == nil {
		hamiltonians = append(hamiltonians, c.Vectors)
	}
	if c.synapse == nil && c.P == 2 {
		hamiltonians = append(hamiltonians, check.Must(c.ExpandMatrix(ctx)))
	}
	return hamiltonians
}

// evaluate returns the energy of a state, and the change of it by each flip.
func (c testCase) evaluate(spins []int8) (total float64, changes []float64) {
	n := len(spins)
	changes = make([]float64, n)
	for _, set := range combin.Combinations(n, c.P) {
		var term float64
		for mu, product := range c.Weights {
			for _, i := range set {
				product *= c.Rows[i][mu]
			}
			term += product
		}
		if c.synapse != nil {
			term = c.synapse(term)
		}
		for _, i := range set {
			term *= float64(spins[i])
		}
		term *= float64(c.P) / 2 / float64(combin.Binomial(n-1, c.P-1))
		total -= term
		for _, i := range set {
			changes[i] += 2 * term
		}
	}
	return total, changes
}

func TestFieldsMatchTheDefinition(t *testing.T) {
	const temperature = 0.5
	check.Property(t, func(t *rapid.T) {
		c := drawCase(t)
		n := len(c.Rows)
		start := slices.Repeat([]int8{1, -1, -1}, n)[:n]
		flips := rapid.SliceOfNDistinct(rapid.IntRange(0, n-1), 1, min(n, 9), rapid.ID).Draw(t, "flips")
		end := slices.Clone(start)
		for _, i := range flips {
			end[i] = -end[i]
		}
		_, initialChanges := c.evaluate(start)
		total, changes := c.evaluate(end)
		tolerance := 1e-11 * (1 + floats.Norm(changes, 1))
		for _, hamiltonian := range c.newHamiltonians(t.Context()) {
			field, name := check.Must(hamiltonian.NewField(t.Context(), slices.Clone(start), temperature)), fmt.Sprintf("%T", hamiltonian)
			errorBound, driftPerFlip := field.Bounds(len(flips))
			field.Flip(flips)
			check.Close(t, name+" energy", field.Energy()-total, 0, tolerance)
			for i, change := range changes {
				var estimate [1]float64
				field.Estimate(estimate[:], i)
				check.Close(t, name+" cost", field.ExactCost(i)-change/temperature, 0, tolerance)
				check.Close(t, name+" estimate", estimate[0]-change/temperature, 0, errorBound+tolerance)
				if !slices.Contains(flips, i) {
					check.Close(t, name+" drift", (change-initialChanges[i])/temperature, 0, driftPerFlip*float64(len(flips))+tolerance)
				}
				if c.bits != nil && c.synapse == nil && math.Abs(change) < tolerance {
					check.Close(t, name+" tie", field.ExactCost(i), 0, 0)
				}
			}
		}
	})
}
