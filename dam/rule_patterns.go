package dam

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Biased is the pairwise [Rule] for patterns whose entries are independent with the mean b:
//
//	W_ij = Σ_μ (ξ_i − b)(ξ_j − b)/(1 − b²).
//
// The overlap is m = Σ(ξ − b)σ/(N(1 − b²)), which is 1 on the pattern. With free activity the
// capacity decreases quickly with |b|, and with fixed activity it reaches 0.181 at b = 0.93.
// A constraint makes q > 0 at every temperature, so there is no [Ergodic] branch unless b = 0.
type Biased struct {
	Mean          float64 // b, with −1 < b < 1.
	FixedActivity bool    // Whether Σσ is fixed at Nb.
	Stiffness     float64 // g ≥ 0 of the soft constraint g(Σσ − Nb)²/(2N), if the activity is not fixed.
}

func (b Biased) validate(p int) error {
	switch {
	case !(math.Abs(b.Mean) < 1):
		return input.Errorf("Biased.Mean is %v, expected −1 < Mean < 1", b.Mean)
	case b.FixedActivity && b.Stiffness != 0:
		return input.Errorf("Biased.Stiffness is %v with FixedActivity, expected only one of them", b.Stiffness)
	}
	return cmp.Or(input.AtLeast("Biased.Stiffness", b.Stiffness, 0), requirePairwise("Biased", p))
}

func (b Biased) variance() float64 { return (1 - b.Mean) * (1 + b.Mean) }

// Theory implements [Rule]. It has one class for each sign of the pattern's entry.
func (b Biased) Theory(p int) (Theory, error) {
	var theory Theory
	for _, sign := range []float64{1, -1} {
		centred := sign - b.Mean
		theory.Classes = append(theory.Classes, Class{
			Weight: (1 + sign*b.Mean) / 2, Entry: centred / math.Sqrt(b.variance()), Readout: centred / b.variance(),
		})
	}
	return theory, b.validate(p)
}

// Activity implements [Rule].
func (b Biased) Activity() Activity {
	if b.FixedActivity {
		return Activity{Mean: b.Mean, Stiffness: math.Inf(1)}
	}
	return Activity{Mean: b.Mean, Stiffness: b.Stiffness}
}

// Couplings implements [Rule].
func (b Biased) Couplings(ctx context.Context, p int, patterns mat.Matrix, _ *rand.Rand) (Couplings, error) {
	if err := b.validate(p); err != nil {
		return Couplings{}, err
	}
	std := math.Sqrt(b.variance())
	vectors, err := mapPatterns(ctx, patterns, 1, func(entry float64) float64 { return (entry - b.Mean) / std })
	return Couplings{Vectors: vectors}, err
}

// Examples is the [Rule] of a network that never sees its K patterns, the archetypes, but only M
// examples ξχ of each. The χ = ±1 are independent with the mean r. With s the mean of χ over the
// examples, Γ = r² + (1 − r²)/M, and Π the product over the p neurons of a coupling,
//
//	supervised:    W = Σ_μ Π(ξs)/Γ^(p/2)
//	unsupervised:  W = Σ_μ Σ_examples Π(ξχ)/(M Γ^(p/2)).
//
// The load counts archetypes, and m is the overlap with one. The theory is exact at every M.
// An unsupervised retrieval state overlaps equally with its M examples. If it is unstable against
// selecting one of them, it is not Trusted.
type Examples struct {
	Quality      float64 // r, with 0 < r ≤ 1.
	Count        int     // M, from 1 to 10⁶.
	Unsupervised bool
}

const (
	maxExampleCount = 1_000_000

	// minClassWeight is the weight, relative to the largest, below which a class is lost to rounding.
	minClassWeight = 1e-15
)

func (e Examples) validate() error {
	if !(e.Quality > 0 && e.Quality <= 1) {
		return input.Errorf("Examples.Quality is %v, expected 0 < Quality ≤ 1", e.Quality)
	}
	return input.Count("Examples.Count", e.Count, 1, maxExampleCount)
}

// meanSquare returns the mean square of the mean of M independent signs whose mean is r.
func (e Examples) meanSquare(r float64) float64 { return r*r + (1-r*r)/float64(e.Count) }

// Theory implements [Rule]. It has one class for each number of examples that agree with the archetype.
func (e Examples) Theory(p int) (Theory, error) {
	if err := e.validate(); err != nil {
		return Theory{}, err
	}
	r, count, gamma := e.Quality, float64(e.Count), e.meanSquare(e.Quality)
	theory := Theory{Classes: e.listClasses()}
	switch {
	case !e.Unsupervised:
	case p == 2:
		theory.Kernel = HebbKernel(Mode{Count: count - 1, Variance: (1 - r*r) / (count * gamma)})
	default:
		theory.NoisePerLoad = max(0, e.meanSquare(math.Pow(r, float64(p)))/math.Pow(gamma, float64(p))-1)
	}
	return theory, nil
}

// listClasses computes the binomial weights by their recurrence, outward from the mode.
func (e Examples) listClasses() []Class {
	count, gamma, odds := float64(e.Count), e.meanSquare(e.Quality), (1+e.Quality)/(1-e.Quality)
	var (
		classes []Class
		total   float64
	)
	add := func(k, weight float64) {
		s := (2*k - count) / count
		class := Class{Weight: weight, Entry: s / math.Sqrt(gamma), Readout: 1}
		if e.Unsupervised && e.Count > 1 {
			class.Transverse = (1 - s*s) / ((count - 1) * gamma)
		}
		classes, total = append(classes, class), total+weight
	}
	mode := min(count, math.Floor((count+1)*(1+e.Quality)/2))
	for k, weight := mode, 1.0; weight > minClassWeight; k, weight = k-1, weight*k/(count-k+1)/odds {
		add(k, weight)
	}
	for k, weight := mode+1, 1.0; k <= count && weight > minClassWeight; k++ {
		weight *= (count - k + 1) / k * odds
		add(k, weight)
	}
	for i := range classes {
		classes[i].Weight /= total
	}
	return classes
}

// Activity implements [Rule].
func (Examples) Activity() Activity { return Activity{} }

// Couplings implements [Rule]. It draws the examples of the given archetypes.
func (e Examples) Couplings(ctx context.Context, p int, patterns mat.Matrix, random *rand.Rand) (Couplings, error) {
	if err := e.validate(); err != nil {
		return Couplings{}, err
	}
	count, std, probability := float64(e.Count), math.Sqrt(e.meanSquare(e.Quality)), (1+e.Quality)/2
	if !e.Unsupervised {
		agreeing := distuv.Binomial{N: count, P: probability, Src: random}
		vectors, err := mapPatterns(ctx, patterns, 1, func(entry float64) float64 { return entry * (2*agreeing.Rand() - count) / (count * std) })
		return Couplings{Vectors: vectors}, err
	}
	vectors, err := mapPatterns(ctx, patterns, e.Count, func(entry float64) float64 {
		if random.Float64() < probability {
			return entry
		}
		return -entry
	})
	if err != nil {
		return Couplings{}, err
	}
	weight := 1 / (count * math.Pow(std, float64(p)))
	return Couplings{Vectors: vectors, Weights: slices.Repeat([]float64{weight}, vectors.RawMatrix().Rows)}, nil
}
