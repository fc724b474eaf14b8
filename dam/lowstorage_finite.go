package dam

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/dam/internal/lowstorage"
	"github.com/assocmem/assocmem/internal/parallel"
)

const (
	maxPatterns  = 4096
	maxEntries   = 1 << 21 // Of the matrix of patterns.
	maxFiniteSum = 1e11    // Terms of the sum, times patterns.
)

// FiniteStorage is a network of N neurons and K patterns, solved exactly at any point (t, x) of
// the paper's space-time, eq. (56):
//
//	Z = Σ_σ exp N Σ_μ (x_μ m_μ − t m_μᵖ),    m_μ = (1/N) Σ_i ξ_i^μ σ_i.
//
// The network at this package's temperature T lies at t = −1/(2T), x = 0. Z is the Cole–Hopf
// potential of the viscous hierarchy (63), which the mean overlaps u_μ therefore solve. For p = 2
// that is Burgers' equation, and for p = 3 that of Sharma, Tasso and Olver. [LowStorage] is the
// limit N → ∞ for random patterns.
//
// Neurons whose pattern entries agree up to a sign are summed together, so that classes of sizes
// N_c leave Π(N_c + 1) terms. K times that may be at most 1e11, with K ≤ 4096 and K·N ≤ 2²¹. For
// random patterns this allows about N = 400 000 at K = 2, 1700 at K = 3, 150 at K = 4 and 55 at K = 5.
type FiniteStorage struct {
	P        int        // Order of the interaction, from 2 to 1000.
	Patterns mat.Matrix // One pattern of ±1 in each of K rows.
	Time     float64    // The paper's t, of either sign.
	X        []float64  // The field on each pattern. Nil means none.

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // If not nil, is called with the completed fraction of the sum.
}

// FiniteState is the Boltzmann measure of a [FiniteStorage]. Rounding gives its probabilities
// a relative error of about 1e-16·N(ln N + |t| + Σ|x_μ|).
type FiniteState struct {
	M        []float64 // The mean overlaps u_μ. They vanish by symmetry if p is even and x = 0.
	Pressure float64   // (1/N) ln Z.

	// Distribution has in row μ and column k the probability that k neurons agree with
	// pattern μ, which is to say that m_μ = 2k/N − 1.
	Distribution *mat.Dense
}

// Moment returns the mean of m_μ raised to a power ≥ 0, or NaN if there is no pattern mu.
func (s FiniteState) Moment(mu, power int) float64 {
	if s.Distribution == nil || mu < 0 || mu >= s.Distribution.RawMatrix().Rows {
		return math.NaN()
	}
	var sum float64
	row := s.Distribution.RawRowView(mu)
	for k, probability := range row {
		sum += probability * math.Pow(overlapOfCount(k, len(row)-1), float64(power))
	}
	return sum
}

// overlapOfCount returns the overlap with a pattern that k of n neurons agree with.
func overlapOfCount(k, n int) float64 { return float64(2*k-n) / float64(n) }

// Solve computes the sum. If it exceeds the limits above, it returns at once with an error that
// wraps [assocmem.ErrTooLarge].
func (f FiniteStorage) Solve(ctx context.Context) (FiniteState, error) {
	if err := checkSpaceTime(f.P, f.Time, f.X); err != nil {
		return FiniteState{}, err
	}
	workers, err := parallel.Workers(f.Workers)
	if err != nil {
		return FiniteState{}, fmt.Errorf("dam: %w", err)
	}
	classes, err := groupNeurons(f.Patterns)
	if err != nil {
		return FiniteState{}, err
	}
	k, n := f.Patterns.Dims()
	if f.X == nil {
		f.X = make([]float64, k)
	} else if len(f.X) != k {
		return FiniteState{}, input.Errorf("X has %d fields, expected nil or one for each of %d patterns", len(f.X), k)
	}
	exponents := mat.NewDense(k, n+1, nil)
	for j := range n + 1 {
		m := overlapOfCount(j, n)
		interaction := f.Time * math.Pow(m, float64(f.P))
		for mu, x := range f.X {
			exponents.Set(mu, j, float64(n)*(x*m-interaction))
		}
		if j%4096 == 0 && ctx.Err() != nil {
			return FiniteState{}, ctx.Err()
		}
	}
	logZ, distribution, err := lowstorage.SumPartitionFunction(ctx, classes, exponents, workers, f.Progress)
	if err != nil {
		return FiniteState{}, err
	}
	state := FiniteState{Pressure: logZ / float64(n), Distribution: distribution}
	for mu := range k {
		state.M = append(state.M, state.Moment(mu, 1))
	}
	return state, nil
}

// groupNeurons returns the classes by decreasing size, unless there are too many to sum over.
func groupNeurons(patterns mat.Matrix) ([]lowstorage.Class, error) {
	k, n, err := input.Shape("Patterns", patterns)
	if err != nil {
		return nil, err
	}
	if k > min(maxPatterns, maxEntries/n) {
		return nil, input.TooLargef("Patterns is %d×%d, expected at most %d rows and %d entries; use LowStorage for N → ∞",
			k, n, maxPatterns, maxEntries)
	}
	var classes []lowstorage.Class
	signs, termCount := make([]byte, k), float64(k)
	for i := range n {
		for mu := range signs {
			entry := patterns.At(mu, i)
			if math.Abs(entry) != 1 {
				return nil, input.Errorf("Patterns has %v in row %d, column %d, expected ±1", entry, mu, i)
			}
			signs[mu] = byte(1+entry*patterns.At(0, i)) / 2
		}
		c := slices.IndexFunc(classes, func(c lowstorage.Class) bool { return c.Signs == string(signs) })
		if c < 0 {
			c, classes = len(classes), append(classes, lowstorage.Class{Signs: string(signs)})
		}
		classes[c].Size++
		termCount += termCount / float64(classes[c].Size)
		if termCount > maxFiniteSum {
			return nil, input.TooLargef("Patterns is %d×%d, but the exact sum over %d such patterns is limited to the first %d neurons; use LowStorage for N → ∞, or package sim",
				k, n, k, i)
		}
	}
	slices.SortStableFunc(classes, func(a, b lowstorage.Class) int { return b.Size - a.Size })
	return classes, nil
}
