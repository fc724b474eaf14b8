package replica_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/assocmem/assocmem/quad"
	"github.com/assocmem/assocmem/replica"
)

func ExamplePSpinRS() {
	for _, t := range []float64{0.7, 0.5, 0.25} {
		state, err := replica.PSpinRS{P: 3, T: t}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("T = %.2f: q = %.6f, pressure %.6f, replicon %+.3f, equilibrium %v\n",
			t, state.Q, state.Pressure, state.Replicon, state.Equilibrium)
	}
	// Output:
	// T = 0.70: q = 0.000000, pressure 1.203351, replicon +1.000, equilibrium true
	// T = 0.50: q = 0.000000, pressure 1.693147, replicon +1.000, equilibrium false
	// T = 0.25: q = 0.802070, pressure 3.625250, replicon -4.158, equilibrium false
}

func ExamplePSpinRS_Roots() {
	roots, err := replica.PSpinRS{P: 3, T: 0.4}.Roots()
	if err != nil {
		log.Fatal(err)
	}
	for _, root := range roots {
		fmt.Printf("q = %.6f, pressure %.6f\n", root.Q, root.Pressure)
	}
	// Output:
	// q = 0.000000, pressure 2.255647
	// q = 0.143908, pressure 2.257313
	// q = 0.618007, pressure 2.181364
}

// The overlap is a wave in the variance x of a random field. It breaks at x > 0, and the shock
// then travels to the model itself, at x = 0.
func ExamplePSpinRS_Law() {
	law, err := replica.PSpinRS{P: 3, T: 0.5}.Law()
	if err != nil {
		log.Fatal(err)
	}
	catastrophe, err := law.Catastrophe()
	if err != nil {
		log.Fatal(err)
	}
	shock, err := law.Shock(catastrophe)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("born at t = %.6f, x = %.6f\n", catastrophe.T, catastrophe.X)
	fmt.Printf("at t = %v, x = %.6f, q jumps from %.6f to %.6f\n", shock.T, shock.X, shock.Left, shock.Right)
	// Output:
	// born at t = 3.684315, x = 0.085315
	// at t = 4, x = 0.058004, q jumps from 0.085671 to 0.380376
}

func ExamplePSpin1RSB() {
	for _, t := range []float64{0.67, 0.5, 0} {
		state, err := replica.PSpin1RSB{P: 3, T: t}.Solve()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("T = %.2f: q = %.6f, θ = %.6f, complexity %.6f, energy %.6f\n",
			t, state.Q, state.Theta, state.Complexity, state.Energy)
	}
	// Output:
	// T = 0.67: q = 0.752394, θ = 1.000000, complexity 0.015715, energy -0.746269
	// T = 0.50: q = 0.893101, θ = 0.709948, complexity 0.000000, energy -0.793377
	// T = 0.00: q = 1.000000, θ = 0.000000, complexity 0.000000, energy -0.813535
}

func ExampleTransitions() {
	t, err := replica.Transitions{P: 3}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("dynamic %.6f, Kauzmann %.6f, Gardner %.6f\n", t.Dynamic, t.Kauzmann, t.Gardner)
	fmt.Printf("replica-symmetric spinodal %.6f, crossing %.6f\n", t.Spinodal, t.Crossing)
	// Output:
	// dynamic 0.681598, Kauzmann 0.651385, Gardner 0.240260
	// replica-symmetric spinodal 0.484866, crossing 0.467763
}

// So near its transition, plain iteration of the Curie–Weiss equation would take millions of steps.
func ExampleEquations() {
	solution, err := replica.Equations{
		Map:   func(dst, m []float64, t float64) { dst[0] = math.Tanh(m[0] / t) },
		Start: []float64{1},
		Param: 0.999999,
	}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("m = %.9f, stable %v\n", solution.X[0], solution.Stable)
	// Output: m = 0.001732050, stable true
}

// The capacity of the Hopfield model is the load at which its retrieval state folds back. At T = 0
// a neuron takes the sign of a Gaussian field, whose mean is the overlap m and whose standard deviation σ is
// the bare noise √α plus the response to it.
func ExampleContinuation() {
	hopfield := func(dst, x []float64, alpha float64) {
		signal := x[0] / x[1] // m/σ
		dst[0] = 1 - 2*quad.Tail(signal)
		dst[1] = math.Sqrt(alpha) + math.Sqrt(2/math.Pi)*math.Exp(-signal*signal/2)
	}
	curve, err := replica.Continuation{
		Equations: replica.Equations{Map: hopfield, Start: []float64{1, 0.1}, Param: 0.05},
		To:        0.2,
	}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fold := curve.Folds[0]
	fmt.Printf("α_c = %.9f, m = %.6f; the curve %v\n", fold.Param, fold.X[0], curve.End)
	// Output: α_c = 0.137905566, m = 0.967417; the curve turned back
}

// With a free energy, a continuation finds first-order transitions too. This is the Hopfield model
// at T = 0.3, where retrieval persists well beyond the load at which the glass becomes the equilibrium.
func ExampleContinuation_firstOrder() {
	const t = 0.3
	field := func(m, sigma float64) quad.Moments {
		moments, err := quad.Field{Mean: m / t, Std: sigma / t}.Solve()
		if err != nil { // Outside the domain, as for α < 0.
			return quad.Moments{Tanh: math.NaN()}
		}
		return moments
	}
	curve, err := replica.Continuation{
		Equations: replica.Equations{
			Map: func(dst, x []float64, alpha float64) {
				f := field(x[0], x[1])
				dst[0], dst[1] = f.Tanh, math.Sqrt(alpha*f.Tanh2)+x[1]*f.Sech2/t
			},
			Start: []float64{1, 0.1},
			Param: 0.01,
		},
		To: 0.2,
		FreeEnergy: func(x []float64, alpha float64) float64 {
			f := field(x[0], x[1])
			c := f.Sech2 / t
			return (x[0]*x[0]+x[1]*x[1]*c)/2 - t*f.Log2Cosh + alpha/2*(1+t*math.Log(1-c)-f.Tanh2/(1-c))
		},
	}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	crossing := curve.Crossings[0]
	fmt.Printf("retrieval exists up to α = %.11f\n", curve.Folds[0].Param)
	fmt.Printf("the equilibrium jumps to m = %.0f at α = %.11f\n", crossing.Above.X[0], crossing.Param)
	// Output:
	// retrieval exists up to α = 0.10332978258
	// the equilibrium jumps to m = 0 at α = 0.04503071330
}

// The capacity line of the Hopfield model, from T = 0.1 to 0.9 in one call.
func ExampleFoldContinuation() {
	line, err := replica.FoldContinuation{
		Map: func(dst, x []float64, alpha, t float64) {
			f, err := quad.Field{Mean: x[0] / t, Std: x[1] / t}.Solve()
			if err != nil {
				f.Tanh = math.NaN()
			}
			dst[0], dst[1] = f.Tanh, math.Sqrt(alpha*f.Tanh2)+x[1]*f.Sech2/t
		},
		Start: []float64{1, 0.1},
		Param: 0.01, ParamLimit: 0.2,
		From: 0.1, To: 0.9,
	}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, fold := range []replica.Fold{line.Points[0], line.Points[line.Len()-1]} {
		fmt.Printf("T = %v: α_c = %.10f, m = %.5f\n", fold.Control, fold.Param, fold.X[0])
	}
	// Output:
	// T = 0.1: α_c = 0.1350491898, m = 0.96255
	// T = 0.9: α_c = 0.0025683680, m = 0.41645
}

// The replica-symmetric solution of the SK model in a field h becomes unstable where the replicon
// 1 − E sech⁴/T² vanishes. That is the de Almeida–Thouless temperature.
func ExampleZeros() {
	const h = 0.5
	moments := func(q, t float64) quad.Moments {
		f, err := quad.Field{Mean: h / t, Std: math.Sqrt(q) / t}.Solve()
		if err != nil {
			f.Tanh2 = math.NaN()
		}
		return f
	}
	equations := replica.Equations{
		Map:   func(dst, q []float64, t float64) { dst[0] = moments(q[0], t).Tanh2 },
		Start: []float64{0.5},
		Param: 1,
	}
	curve, err := replica.Continuation{Equations: equations, To: 0.1}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	zeros, err := replica.Zeros{
		Map:        equations.Map,
		Curve:      curve,
		Observable: func(q []float64, t float64) float64 { return 1 - moments(q[0], t).Sech4/(t*t) },
	}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("T_AT = %.10f, q = %.10f\n", zeros[0].Param, zeros[0].X[0])
	// Output: T_AT = 0.5351049431, q = 0.5951258486
}

// The one-step solution of the spherical 3-spin model at T = 0.5: the free energy is stationary in the
// overlap q and in the breakpoint m, a condition that is not of the form x = Map(x).
func ExampleNewton() {
	const t = 0.5
	root, err := replica.Newton{
		F: func(dst, x []float64) {
			q, m := x[0], x[1]
			chi := 1 - q + m*q
			dst[0] = 1.5*q/(t*t) - 1/((1-q)*chi)
			dst[1] = q*q*q/(2*t*t) + math.Log((1-q)/chi)/(m*m) + q/(m*chi)
		},
		Start: []float64{0.7, 0.7},
	}.Solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("q = %.10f, m = %.10f\n", root.X[0], root.X[1])
	// Output: q = 0.7116659770, m = 0.7361480776
}
