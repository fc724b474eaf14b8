package overlap

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem/dam/sim/internal/chain"
	"github.com/assocmem/assocmem/dam/sim/internal/energy"
	"github.com/assocmem/assocmem/dam/sim/internal/signs"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
	"github.com/assocmem/assocmem/internal/check"
)

// drawNetwork returns random patterns and one of the energy functions that select the two fields.
func drawNetwork(t *rapid.T) (*signs.Matrix, energy.Function) {
	n := rapid.SampledFrom([]int{5, 12, 65, 181, 700, 3000}).Draw(t, "n")
	patterns := drawPatterns(t, n, rapid.IntRange(1, min(150, 20_000/n)).Draw(t, "k"))
	if rapid.IntRange(0, 5).Draw(t, "kind") == 5 {
		return patterns, energy.Exponential{N: n, Lambda: 0.2}
	}
	return patterns, &energy.Polynomial{N: n, P: rapid.IntRange(2, 5).Draw(t, "p"), Repeated: rapid.Bool().Draw(t, "repeated")}
}

func drawPatterns(t *rapid.T, n, k int) *signs.Matrix {
	patterns := new(signs.Matrix)
	if err := patterns.Draw(t.Context(), n, k, 0, stream.Key(rapid.Uint64().Draw(t, "seed"))); err != nil {
		t.Fatal(err)
	}
	return patterns
}

func newField(t *rapid.T, patterns *signs.Matrix, function energy.Function, spins []int8, temperature float64) chain.Field {
	hamiltonian := Hamiltonian{Patterns: patterns, NewFunction: func() energy.Function { return function }, SweepCount: minWindowSweeps}
	return check.Must(hamiltonian.NewField(t.Context(), spins, temperature))
}

func drawCue(t *rapid.T, patterns *signs.Matrix) []int8 {
	spins := patterns.Pattern(0)
	if err := signs.Corrupt(t.Context(), spins, rapid.IntRange(0, patterns.N).Draw(t, "flipCount"), 1); err != nil {
		t.Fatal(err)
	}
	return spins
}

// reversePattern starts on the first pattern, of which the third is made a near copy, and flips all
// neurons, so that the overlaps cover their range. It calls compare before some of the flips.
func reversePattern(t *rapid.T, function energy.Function, n, k int, compare func(f chain.Field, patterns *signs.Matrix, spins []int8, i int)) {
	patterns := drawPatterns(t, n, k)
	for i := range n {
		if row := patterns.Row(i); k > 2 && i%5 != 0 {
			row[0] = row[0]&^4 | row[0]&1<<2
		}
	}
	spins := patterns.Pattern(0)
	f := newField(t, patterns, function, spins, 1)
	for step := range n + n/2 {
		i := step % n
		if step%(1+n/12) == 0 {
			compare(f, patterns, spins, i)
		}
		f.Flip([]int{i})
	}
}

// sumProducts returns F by its definition: Sᵖ, or the signed number of ways to choose p neurons.
func sumProducts(p *energy.Polynomial, level int) *big.Int {
	if p.Repeated {
		return new(big.Int).Exp(big.NewInt(int64(2*level-p.N)), big.NewInt(int64(p.P)), nil)
	}
	sum := new(big.Int)
	for j := max(0, p.P-level); j <= min(p.P, p.N-level); j++ {
		term := new(big.Int).Binomial(int64(p.N-level), int64(j))
		term.Mul(term, new(big.Int).Binomial(int64(level), int64(p.P-j)))
		if j%2 == 1 {
			term.Neg(term)
		}
		sum.Add(sum, term)
	}
	return sum
}

func computeLevel(patterns *signs.Matrix, spins []int8, mu int) int {
	return (patterns.N + signs.Dot(patterns.Pattern(mu), spins)) / 2
}

func checkCost(t *rapid.T, f chain.Field, i int, expected, tolerance float64) {
	check.Relative(t, "exact cost", f.ExactCost(i), expected, tolerance)
	var estimate [1]float64
	f.Estimate(estimate[:], i)
	if errorBound, _ := f.Bounds(0); math.Abs(estimate[0]-expected) > errorBound+1e-15*math.Abs(expected) {
		t.Errorf("estimate %v, expected %v within %v", estimate, expected, errorBound)
	}
}

func TestCostsOfOrderPAreExact(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		p := rapid.SampledFrom([]int{2, 3, 4, 4, 5, 8, 64}).Draw(t, "p")
		n := max(p, rapid.SampledFrom([]int{4, 11, 64, 181, 182, 401, 1500, 11_000, 40_001}).Draw(t, "n"))
		if p > 8 {
			n = min(n, 70)
		}
		k := rapid.IntRange(1, min(140, 3+20_000/n)).Draw(t, "k")
		polynomial := &energy.Polynomial{N: n, P: p, Repeated: rapid.Bool().Draw(t, "repeated")}
		reversePattern(t, polynomial, n, k, func(f chain.Field, patterns *signs.Matrix, spins []int8, i int) {
			decrease := new(big.Int)
			for mu := range k {
				level := computeLevel(patterns, spins, mu)
				decrease.Add(decrease, sumProducts(polynomial, level))
				decrease.Sub(decrease, sumProducts(polynomial, level-int(spins[i]*signs.Entry(patterns.Row(i), mu))))
			}
			expected, _ := new(big.Rat).SetFrac(decrease.Mul(decrease, big.NewInt(int64(n))), sumProducts(polynomial, n)).Float64()
			checkCost(t, f, i, expected/2, 1e-15)
		})
	})
}

func TestExponentialCosts(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		lambda := rapid.SampledFrom([]float64{1e-3, 0.1, 1, 5}).Draw(t, "lambda")
		n, k := rapid.IntRange(1, 60).Draw(t, "n"), rapid.IntRange(1, 200).Draw(t, "k")
		reversePattern(t, energy.Exponential{N: n, Lambda: lambda}, n, k, func(f chain.Field, patterns *signs.Matrix, spins []int8, i int) {
			// Terms are grouped by the overlap of the other neurons first, since they may cancel.
			multiplicities := make([]float64, 2*n+1)
			for mu := range k {
				x := int(spins[i] * signs.Entry(patterns.Row(i), mu))
				multiplicities[2*computeLevel(patterns, spins, mu)-x] += float64(x)
			}
			expected := 0.0
			for r, x := range multiplicities {
				expected += x * 2 * math.Sinh(lambda) * math.Exp(lambda*float64(r-n))
			}
			checkCost(t, f, i, expected, 1e-9)
		})
	})
}

// unbounded declares no bounds, so that a chain decides every attempt by the exact cost.
type unbounded struct{ chain.Field }

func (unbounded) Bounds(int) (errorBound, driftPerFlip float64) { return math.MaxFloat64, 0 }

func TestBatchesFollowTheExactChain(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		patterns, function := drawNetwork(t)
		temperature := rapid.SampledFrom([]float64{0, 1e-300, 0.3, 1, 3, 1e300}).Draw(t, "T")
		actual := drawCue(t, patterns)
		expected := slices.Clone(actual)
		batched := chain.NewHeatBath(newField(t, patterns, function, actual, temperature), actual, temperature, 2)
		exact := chain.NewHeatBath(unbounded{newField(t, patterns, function, expected, temperature)}, expected, temperature, 2)
		for sweep := range 1 + 1000/patterns.N {
			if err := errors.Join(batched.Sweep(t.Context()), exact.Sweep(t.Context())); err != nil || !slices.Equal(actual, expected) {
				t.Fatalf("the chains differ after sweep %d, with the error %v", sweep, err)
			}
		}
	})
}

func TestDriftBoundHolds(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		patterns, function := drawNetwork(t)
		spins := drawCue(t, patterns)
		f := newField(t, patterns, function, spins, 1)
		// Flips that all raise the level of one pattern change the costs most.
		var flips []int
		for i, maxCount := 1, rapid.IntRange(1, chain.MaxBatch).Draw(t, "maxCount"); i < patterns.N && len(flips) < maxCount; i++ {
			if spins[i] != signs.Entry(patterns.Row(i), 0) {
				flips = append(flips, i)
			}
		}
		if len(flips) == 0 {
			return
		}
		before := f.ExactCost(0)
		_, driftPerFlip := f.Bounds(len(flips))
		f.Flip(flips)
		if change := math.Abs(f.ExactCost(0) - before); change > driftPerFlip*float64(len(flips)) {
			t.Errorf("%d flips changed a cost by %v, expected at most %v each", len(flips), change, driftPerFlip)
		}
	})
}
