package mhn_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

func ExampleBlocks() {
	s, err := mhn.Blocks{Count: 4, Size: 8, Within: 0.7, Between: 0.1}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("block:   born at %.3f, equal at %.3f; the uniform state is unstable from %.3f\n", s.Block.Spinodal, s.Block.Equal, s.Uniform.Instability)
	fmt.Printf("pattern: born at %.3f, equal at %.3f; the block is unstable from %.3f\n", s.Pattern.Spinodal, s.Pattern.Equal, s.Block.Instability)
	// Output:
	// block:   born at 5.049, equal at 5.170; the uniform state is unstable from 6.275
	// pattern: born at 14.168, equal at 15.136; the block is unstable from 26.667
}

func ExampleHierarchy() {
	// The blocks of level 2 have too small an overlap ever to be selected.
	ladder, err := mhn.Hierarchy{Branching: []int{3, 3, 3}, Overlaps: []float64{0, 0.6, 0.65}}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	for _, jump := range ladder.Jumps {
		fmt.Printf("level %v to %v at β = %.3f\n", jump.From, jump.To, jump.Beta)
	}
	// Output:
	// level 0 to 1 at β = 5.028
	// level 1 to 3 at β = 12.758
}

func ExampleContinuum() {
	selection, err := mhn.Continuum{
		LogSize: func(s float64) float64 { return 8 * (1 - s) },
		Overlap: func(s float64) float64 { return s + 0.9*math.Sin(2*math.Pi*s)/(2*math.Pi) },
	}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	jump := selection.Jumps[0]
	fmt.Printf("s leaves 0 at β = %.3f, and jumps from %.3f to %.3f at β = %.3f\n", selection.Onset, jump.From, jump.To, jump.Beta)
	// Output: s leaves 0 at β = 10.282, and jumps from 0.204 to 0.937 at β = 21.675
}

func TestThresholdsMatchTheReference(t *testing.T) {
	models := map[string]mhn.Hierarchy{
		"simplex": {Branching: []int{5}, Overlaps: []float64{0}},
		"block":   {Branching: []int{4, 8}, Overlaps: []float64{0.1, 0.7}},
		"tree":    {Branching: []int{3, 3, 3}, Overlaps: []float64{0, 0.6, 0.92}},
	}
	checked := 0
	for _, row := range check.Table(t, "mhn_critical.csv") {
		model, known := models[row.Text("dataset")]
		state, threshold, _ := strings.Cut(row.Text("quantity"), "_")
		l, named := map[string]int{"uniform": 0, "block": 1, "pattern": len(model.Branching)}[state]
		if known && named {
			level := check.Must(model.Solve()).Levels[l]
			actual := map[string]float64{"spinodal": level.Spinodal, "equal": level.Equal, "instability": level.Instability}[threshold]
			check.Relative(t, row.Text("dataset")+" "+row.Text("quantity"), actual, row.Float("value"), 1e-10)
			checked++
		}
	}
	if checked != 22 {
		t.Errorf("checked %d rows", checked)
	}
}

func TestBlocksArePottsModels(t *testing.T) {
	for _, count := range []int{2, 3, 7, 100, math.MaxInt32} {
		s, q := check.Must(mhn.Blocks{Count: count, Size: 1000, Within: 0.9, Between: 0.2}.Solve()), float64(count)
		delta, equal := 0.7+0.1/1000, 2.0
		if count > 2 {
			equal = 2 * (q - 1) * math.Log(q-1) / (q - 2)
		}
		check.Relative(t, "equal", s.Block.Equal*delta, equal, 1e-12)
		check.Relative(t, "instability", s.Uniform.Instability*delta, q, 1e-14)
		check.Relative(t, "hard blocks", s.Block.HardEqual*delta, 2*math.Log(q)/(1-1/q), 1e-14)
		// At the spinodal J q m(1 − m) = q − 1, and m solves the Potts equation.
		j := s.Block.Spinodal * delta
		m := (1 + math.Sqrt(max(1-4*(q-1)/(j*q), 0))) / 2
		check.Close(t, "spinodal", math.Log(m*(q-1)/(1-m)), j*(q*m-1)/(q-1), 1e-12)
	}
}

func drawHierarchy(rng *rand.Rand, depth, maxBranching int) (h mhn.Hierarchy) {
	rest := 1.0
	for range depth {
		rest *= 0.05 + 0.9*rng.Float64()
		h.Branching, h.Overlaps = append(h.Branching, 2+rng.IntN(maxBranching-1)), append(h.Overlaps, 1-rest)
	}
	return h
}

func TestThresholdsAreThoseOfTheCascade(t *testing.T) {
	if testing.Short() {
		t.Skip("builds twenty trees")
	}
	rng := rand.New(rand.NewPCG(4, 4))
	for range 20 {
		h := drawHierarchy(rng, 1+rng.IntN(3), 4)
		levels := check.Must(h.Solve()).Levels
		tree := solveCascade(t, newNetwork(t, check.Must(patterns.Hierarchy(h).Solve()).Data, mhn.Dot))
		branch := tree.Branches[tree.Own[0]]
		check.Relative(t, "pattern spinodal", branch.Born.Beta, levels[len(h.Branching)].Spinodal, 1e-9)
		for branch = tree.Branches[branch.Parent]; branch.Born != nil; branch = tree.Branches[branch.Parent] {
			if !slices.ContainsFunc(levels, func(l mhn.Level) bool {
				return math.Abs(branch.Born.Beta/l.Spinodal-1) < 1e-9 && math.Abs(branch.Lost.Beta/l.Instability-1) < 1e-9
			}) {
				t.Errorf("%v: none of the levels %+v exists from %v to %v", h, levels, branch.Born, branch.Lost)
			}
		}
		check.Relative(t, "the root's instability", branch.Lost.Beta, levels[0].Instability, 1e-9)
	}
}

// hardState is uniform on the first block of a level.
func hardState(ladder mhn.Ladder, level mhn.Level) []float64 {
	w := make([]float64, int(ladder.Levels[0].Size))
	floats.AddConst(1/level.Size, w[:int(level.Size)])
	return w
}

func TestLevelsAreStableBetweenTheirThresholds(t *testing.T) {
	if testing.Short() {
		t.Skip("takes the map one step at a time")
	}
	check.Property(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		h := drawHierarchy(rng, 2+rng.IntN(2), 4)
		ladder, n := check.Must(h.Solve()), newNetwork(t, check.Must(patterns.Hierarchy(h).Solve()).Data, mhn.Dot)
		level := ladder.Levels[rng.IntN(len(h.Branching))]
		// Averaging over the block after each step keeps the state on its branch, stable or not.
		gain := func(beta float64) float64 {
			e := mhn.Evolution{Network: n, Beta: beta, Start: hardState(ladder, level), Times: []float64{1}}
			for range 2000 {
				w := check.Must(e.Solve(context.Background())).W.RawRowView(0)
				block := w[:int(level.Size)]
				copy(block, slices.Repeat([]float64{floats.Sum(block) / level.Size}, len(block)))
				e.Start, w = w, e.Start
				if floats.Distance(w, e.Start, 1) < 1e-14 {
					break
				}
			}
			return check.Must(mhn.Stability{Network: n, Beta: beta, W: e.Start}.Solve(context.Background())).Gain
		}
		if level.Instability > 1.02*level.Spinodal {
			if g := gain((level.Spinodal + level.Instability) / 2); g >= 1 {
				t.Errorf("%v: the gain is %v inside %+v", h, g, level)
			}
			check.Close(t, "gain at the instability", gain(level.Instability), 1, 1e-9)
		}
		if g := gain(1.05 * level.Spinodal); level.Instability == level.Spinodal && g <= 1 {
			t.Errorf("%v: the gain is %v above %+v", h, g, level)
		}
	})
}

func TestLadderRanksTheStatesOfTheNetwork(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		h := drawHierarchy(rng, 1+rng.IntN(3), 4)
		ladder, n := check.Must(h.Solve()), newNetwork(t, check.Must(patterns.Hierarchy(h).Solve()).Data, mhn.Dot)
		near := ladder.Levels[1+rng.IntN(len(h.Branching))]
		beta := []float64{near.Equal, near.HardEqual}[rng.IntN(2)] * []float64{0.98, 1.02}[rng.IntN(2)]
		var hard, relaxed []float64
		for _, level := range ladder.Levels {
			path := check.Must(mhn.Evolution{Network: n, Beta: beta, Start: hardState(ladder, level), Times: []float64{0, math.Inf(1)}}.Solve(context.Background()))
			check.Close(t, "Φ of the hard state", path.Dual[0], level.Energy+math.Log(level.Size)/beta, 1e-13)
			hard, relaxed = append(hard, path.Dual[0]), append(relaxed, path.Dual[1])
		}
		check.Close(t, "selected", hard[ladder.Selected(beta)], slices.Max(hard), 0)
		check.Close(t, "equilibrium", relaxed[ladder.Equilibrium(beta)], slices.Max(relaxed), 1e-12)
		reached := 0.0
		for _, jump := range ladder.Jumps {
			if jump.Beta < beta {
				reached = jump.To
			}
		}
		check.Close(t, "level after the jumps", reached, float64(ladder.Selected(beta)), 0)
	})
}

func TestHierarchyOverFullDomain(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		h := mhn.Hierarchy{Overlaps: rapid.SliceOfNDistinct(rapid.Float64Range(0, 1-0x1p-53), 1, 5, rapid.ID).Draw(t, "overlaps")}
		slices.Sort(h.Overlaps)
		for range h.Overlaps {
			h.Branching = append(h.Branching, rapid.IntRange(2, math.MaxInt32).Draw(t, "branching"))
		}
		for l, level := range check.Must(h.Solve()).Levels[1:] {
			low := level.Spinodal * (1 - 1e-12)
			if !(low > 0 && level.Equal >= low && level.Instability >= low && level.Equal+level.HardEqual < math.Inf(1)) {
				t.Fatalf("level %d is %+v", l+1, level)
			}
		}
	})
}

func exponentialTree(rate float64, overlap func(float64) float64) mhn.Continuum {
	return mhn.Continuum{LogSize: func(s float64) float64 { return rate * (1 - s) }, Overlap: overlap}
}

func TestContinuumInClosedForm(t *testing.T) {
	for _, c := range []float64{0.01, 3, 50, 1e6} {
		selection := check.Must(exponentialTree(c, func(s float64) float64 { return s }).Solve())
		check.Relative(t, "onset", selection.Onset, -2*c/math.Expm1(-c), 1e-11)
		for _, factor := range []float64{0, 0.9, 1.001, 2, 1e3, 1e300} {
			beta, expected := factor*selection.Onset, 0.0
			if factor > 1 {
				expected = 1 + math.Log1p(-2*c/beta)/c
			}
			check.Close(t, "depth", check.Must(selection.At(beta)).Depth, expected, 1e-10)
		}
		if len(selection.Jumps) > 0 {
			t.Errorf("c = %v has the jumps %v", c, selection.Jumps)
		}
	}
	// For q = √s, I(0) = √(π/4c) erf √c.
	steep := check.Must(exponentialTree(3, math.Sqrt).Solve())
	check.Relative(t, "I(0)", check.Must(steep.Layer(0)).Variance, math.Sqrt(math.Pi/12)*math.Erf(math.Sqrt(3)), 1e-10)
	// With N = 1 + K(1 − s), most of log N is lost in the last cell of the grid.
	for _, k := range []float64{100, 1e6, 1e15} {
		logSize := func(s float64) float64 { return math.Log1p(k * (1 - s)) }
		linear := check.Must(mhn.Continuum{LogSize: logSize, Overlap: func(s float64) float64 { return s }}.Solve())
		check.Relative(t, "onset", linear.Onset, 4*(k+1)/(k+2), 1e-11)
	}
	// Where q is flat to rounding, its last digit makes no jumps.
	step := check.Must(exponentialTree(50, func(s float64) float64 { return math.Tanh(40 * (s - 0.5)) }).Solve())
	if len(step.Jumps) != 1 || step.Jumps[0].From != 0 {
		t.Errorf("one step in q gives the jumps %v", step.Jumps)
	}
}

func TestContinuumObeysMaxwell(t *testing.T) {
	rng, jumps := rand.New(rand.NewPCG(5, 5)), 0
	for range 20 {
		c, k, a, phase := 1+30*rng.Float64(), 2+25*rng.Float64(), rng.Float64(), 7*rng.Float64()
		overlap := func(s float64) float64 { return s + a*math.Sin(k*s+phase)/k }
		gain := func(s float64) float64 {
			primitive := func(t float64) float64 {
				return math.Exp(-c*(t-s)) * (a*(k*math.Sin(k*t+phase)-c*math.Cos(k*t+phase))/(c*c+k*k) - 1/c)
			}
			return primitive(1) - primitive(s)
		}
		phi := func(s, beta float64) float64 { return c*(1-s)/beta + (overlap(s)+gain(s))/2 }
		selection := check.Must(exponentialTree(c, overlap).Solve())
		for _, j := range selection.Jumps {
			check.Close(t, "Φ across a jump", phi(j.To, j.Beta), phi(j.From, j.Beta), 1e-11)
			check.Relative(t, "I after it", gain(j.To), 2/j.Beta, 1e-10)
			jumps++
		}
		for beta := selection.Onset / 2; beta < 50*selection.Onset; beta *= 1.3 {
			actual := check.Must(selection.At(beta))
			check.Close(t, "I", actual.Variance, gain(actual.Depth), 1e-11)
			if (actual.Depth > 0) != (beta > selection.Onset) {
				t.Errorf("depth %v at β = %v, with the onset at %v", actual.Depth, beta, selection.Onset)
			}
			for s := 0.0; s <= 1; s += 1. / 256 {
				if phi(s, beta) > phi(actual.Depth, beta)+1e-12 {
					t.Fatalf("at β = %v, s = %v beats the selected %v", beta, s, actual.Depth)
				}
			}
		}
	}
	if jumps < 10 {
		t.Errorf("only %d jumps were tried", jumps)
	}
}

func TestHierarchyErrors(t *testing.T) {
	constant := func(x float64) func(float64) float64 { return func(float64) float64 { return x } }
	flat := check.Must(mhn.Continuum{LogSize: constant(0), Overlap: constant(1)}.Solve())
	check.Close(t, "onset of a flat continuum", flat.Onset, math.Inf(1), 0)
	for i, err := range []error{
		extractError(mhn.Hierarchy{}.Solve()),
		extractError(mhn.Hierarchy{Branching: []int{1}, Overlaps: []float64{0}}.Solve()),
		extractError(mhn.Hierarchy{Branching: []int{2}}.Solve()),
		extractError(mhn.Hierarchy{Branching: []int{2}, Overlaps: []float64{math.NaN()}}.Solve()),
		extractError(mhn.Hierarchy{Branching: []int{2, 2}, Overlaps: []float64{0.5, 0.5}}.Solve()),
		extractError(mhn.Blocks{}.Solve()),
		extractError(mhn.Blocks{Count: 2, Size: 2, Within: 1}.Solve()),
		extractError(mhn.Continuum{}.Solve()),
		extractError(exponentialTree(-1, math.Sqrt).Solve()),
		extractError(exponentialTree(1, math.Cos).Solve()),
		extractError(exponentialTree(1, constant(math.NaN())).Solve()),
		extractError(mhn.Selection{}.At(1)),
		extractError(flat.At(-1)),
		extractError(flat.Layer(math.NaN())),
	} {
		if !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("case %d gives %v", i, err)
		}
	}
	huge := drawHierarchy(rand.New(rand.NewPCG(1, 1)), 12, math.MaxInt32)
	if _, err := huge.Solve(); !errors.Is(err, assocmem.ErrTooLarge) {
		t.Errorf("1e108 patterns give %v", err)
	}
}

func BenchmarkBlocks(b *testing.B) {
	for b.Loop() {
		check.Must(mhn.Blocks{Count: 4, Size: 8, Within: 0.7, Between: 0.1}.Solve())
	}
}

func BenchmarkHierarchy(b *testing.B) {
	h := mhn.Hierarchy{Branching: slices.Repeat([]int{3}, 64)}
	for l := range 64 {
		h.Overlaps = append(h.Overlaps, 1-math.Pow(0.8, float64(l)))
	}
	for b.Loop() {
		check.Must(h.Solve())
	}
}

func BenchmarkContinuum(b *testing.B) {
	for b.Loop() {
		check.Must(exponentialTree(8, func(s float64) float64 { return s + math.Sin(20*s)/25 }).Solve())
	}
}
