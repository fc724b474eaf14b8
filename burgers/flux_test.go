package burgers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/internal/check"
)

// By Osher's formula, a jump from 0 up to 1 has the solution that minimizes f(u) − uX/T.
func TestLawFindsNarrowFeaturesOfTheFlux(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 16 {
		center, width, depth := 0.2+0.6*random.Float64(), []float64{0.01, 0.003, 0.001, 0.0003}[i%4], 0.02*random.Float64()
		well := func(u float64) float64 { return depth * math.Exp(-(u-center)*(u-center)/(width*width)) }
		speed := func(u float64) float64 { return u + 2*(u-center)/(width*width)*well(u) }
		law := burgers.Law{
			Flux:    func(u float64) float64 { return u*u/2 - well(u) },
			Initial: newBoxProfile(0, 0, 0, math.Inf(1), 1),
			T:       1, X: center + (2*random.Float64()-1)*math.Sqrt(depth), // The minimum is in the well.
		}
		if i >= 8 {
			law.Speed = speed
		}
		u := check.Must(law.Solve()).U
		check.Close(t, fmt.Sprintf("case %d: U", i), u, center, width/2)
		check.Close(t, fmt.Sprintf("case %d: f′(U)", i), speed(u), law.X, 1e-9)
	}
}

// Near u = 0 these fluxes have rounding errors far above the precision of their values.
func TestLawDifferentiatesANoisyFlux(t *testing.T) {
	for name, law := range map[string]burgers.Law{
		"ln cosh u": {Flux: func(u float64) float64 { return math.Log(math.Cosh(u)) }, Speed: math.Tanh},
		"exp u − 1": {Flux: func(u float64) float64 { return math.Exp(u) - 1 }, Speed: math.Exp},
	} {
		for _, amplitude := range []float64{1, 0.1, 0.01, 0.001} {
			law.Initial = func(x float64) float64 { return amplitude * math.Exp(-x*x) }
			differentiated := law
			differentiated.Speed = nil
			check.Relative(t, fmt.Sprintf("%s, amplitude %v: T", name, amplitude),
				check.Must(differentiated.Catastrophe()).T, check.Must(law.Catastrophe()).T, 1e-7/amplitude)
		}
	}
}
