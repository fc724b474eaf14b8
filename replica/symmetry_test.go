package replica_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

// finiteHopfield is m = E ξ tanh(β ξ·m) for a finite number of patterns. The order of its sums breaks
// the symmetry between the overlaps by rounding.
func finiteHopfield(dst, m []float64, beta float64) {
	signCount := 1 << len(m)
	for signs := range signCount {
		sign := func(i int) float64 { return float64(signs>>i&1*2 - 1) }
		var field float64
		for i := range m {
			field += sign(i) * m[i]
		}
		spin := math.Tanh(beta*field) / float64(signCount)
		for i := range m {
			dst[i] += sign(i) * spin
		}
	}
}

// mixtureOverlap solves the scalar equation of a symmetric mixture of the given size.
func mixtureOverlap(size int, beta float64) float64 {
	return findRoot(func(m float64) float64 {
		image := make([]float64, size)
		finiteHopfield(image, slices.Repeat([]float64{m}, size), beta)
		return image[0] - m
	}, 1e-6, 1.1)
}

func TestEquationsPreserveTheSymmetryOfStart(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	for range 200 {
		size, beta, magnitude := 2+random.IntN(4), 1+math.Pow(10, 4*random.Float64()-3), math.Pow(10, -3*random.Float64())
		start := make([]float64, size+random.IntN(3))
		for _, i := range random.Perm(len(start))[:size] {
			start[i] = math.Copysign(magnitude, random.NormFloat64())
		}
		solution := check.Must(replica.Equations{Map: finiteHopfield, Start: start, Param: beta}.Solve())
		expected := mixtureOverlap(size, beta)
		for i, m := range solution.X {
			check.Relative(t, "overlap", m, start[i]/magnitude*expected, 1e-11)
		}
		if size%2 == 0 && solution.Stable {
			t.Errorf("the even mixture %v is stable at β = %v", solution.X, beta)
		}
	}
}

func TestEquationsLeaveAnApproximateSymmetry(t *testing.T) {
	withField := func(dst, m []float64, beta float64) {
		finiteHopfield(dst, m, beta)
		dst[1] += 1e-12
	}
	for name, e := range map[string]replica.Equations{
		"perturbed start": {Map: finiteHopfield, Start: []float64{1, 1 + 1e-11}, Param: 1.5},
		"perturbed map":   {Map: withField, Start: []float64{1, 1}, Param: 1.5},
	} {
		solution := check.Must(e.Solve())
		check.Close(t, name, solution.X[1], mixtureOverlap(1, 1.5), 1e-11)
	}
}

// The mixture of three patterns becomes stable below T = 0.46, where two eigenvalues cross 1.
func TestContinuationFollowsAnUnstableMixture(t *testing.T) {
	curve := check.Must(newContinuation(finiteHopfield, 1.2, 4, 1, -1, 1).Solve(t.Context()))
	for _, p := range curve.Points {
		check.Close(t, "overlap", -p.X[1], mixtureOverlap(3, p.Param), 1e-9)
	}
	// There β(1 − E tanh² X + E ξ₁ξ₂ tanh² X) = 1.
	expected := findRoot(func(beta float64) float64 {
		return beta*(1-math.Pow(math.Tanh(beta*mixtureOverlap(3, beta)), 2)) - 1
	}, 2, 3)
	checkParams(t, "BranchPoints", curve.BranchPoints, []float64{expected}, 1e-8)
}
