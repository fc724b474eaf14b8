package onestep

import (
	"fmt"
	"math"
	"testing"

	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/check"
)

// applyTextbookEquations applies the equations as they are printed, by a plain trapezoid rule in z₀ and z₁.
// It returns their right-hand sides, the pressure and the replicon.
func applyTextbookEquations(p int, alpha, t float64, s State) State {
	order, beta, theta := float64(p), 1/t, s.Theta
	h := beta * order / 2 * math.Pow(s.M, order-1)
	v0 := alpha * beta * beta * order / 2 * math.Pow(s.Q0, order-1)
	v1 := alpha * beta * beta * order / 2 * math.Pow(s.Q1, order-1)
	phi := alpha * beta * beta / 4 * (1 - (1-theta)*math.Pow(s.Q1, order) - theta*math.Pow(s.Q0, order))
	varianceSlope := v1 * (order - 1) / s.Q1
	if p == 2 {
		d1 := 1 - beta*(1-s.Q1)
		d0 := d1 - beta*theta*(s.Q1-s.Q0)
		v0 = alpha * beta * beta * s.Q0 / (d0 * d0)
		v1 = v0 + alpha*beta*beta*(s.Q1-s.Q0)/(d0*d1)
		phi = alpha / 2 * (math.Log(d1/d0)/theta - math.Log(d1) + beta*s.Q0/d0 - beta)
		varianceSlope = alpha * beta * beta / (d1 * d1)
	}
	gaussian := func(std, limit float64, visit func(x, weight float64)) {
		step := min(0.5, 0.27/std)
		for j := -math.Ceil(limit / step); j*step < limit; j++ {
			visit(std*j*step, step*math.Exp(-j*j*step*step/2)/math.Sqrt(2*math.Pi))
		}
	}
	next := State{Replicon: 1}
	inner := math.Sqrt(v1 - v0)
	gaussian(math.Sqrt(v0), 8, func(u, outer float64) {
		var w, tanh, tanh2, sech4 float64
		gaussian(inner, 8+theta*inner, func(x, weight float64) {
			weight *= math.Pow(2*math.Cosh(h+u+x), theta)
			m := math.Tanh(h + u + x)
			w, tanh, tanh2, sech4 = w+weight, tanh+weight*m, tanh2+weight*m*m, sech4+weight*(1-m*m)*(1-m*m)
		})
		next.M += outer * tanh / w
		next.Q0 += outer * tanh * tanh / (w * w)
		next.Q1 += outer * tanh2 / w
		next.Pressure += outer * math.Log(w) / theta
		next.Replicon -= outer * varianceSlope * sech4 / w
	})
	next.Pressure += phi - (order-1)*beta*math.Pow(s.M, order)/2 - (v1*(1-s.Q1)+theta*(v1*s.Q1-v0*s.Q0))/2
	return next
}

func checkTextbook(t *testing.T, p int, alpha, temperature float64, actual State, optimal bool) {
	t.Helper()
	expected := applyTextbookEquations(p, alpha, temperature, actual)
	check.Close(t, "m", actual.M, expected.M, 1e-11)
	check.Close(t, "q₀", actual.Q0, expected.Q0, 1e-11)
	check.Close(t, "q₁", actual.Q1, expected.Q1, 1e-11)
	check.Close(t, "pressure", actual.Pressure, expected.Pressure, 1e-12)
	check.Close(t, "replicon", actual.Replicon, expected.Replicon, 1e-10)

	// The pressure is stationary, so its partial derivatives are total ones.
	derivative := func(step float64, betaFactor, thetaFactor float64) (sum float64) {
		for i, weight := range []float64{1, -8, 0, 8, -1} {
			shifted, offset := actual, float64(i-2)
			shifted.Theta += thetaFactor * offset * step
			sum += weight * applyTextbookEquations(p, alpha, 1/(1/temperature+betaFactor*offset*step), shifted).Pressure
		}
		return sum / (12 * step)
	}
	check.Close(t, "energy", actual.Energy, -derivative(1e-4, 1, 0), 1e-9)
	if optimal {
		check.Close(t, "∂A/∂θ", derivative(5e-5, 0, 1), 0, 1e-9)
	}
}

func TestRetrievalSolvesTheTextbookEquations(t *testing.T) {
	for _, c := range []struct {
		p                        int
		alpha, temperature, tilt float64
	}{
		{2, 0.138, 0.02, 0}, {3, 0.46, 0.1, 0}, {3, 0.463, 0.4, 0}, {4, 0.39, 0.1, 0},
		{4, 0.42, 0.15, 6}, {4, 0.41, 0.15, 0.1}, {10, 0.7, 0.3, 0}, {64, 2.7, 1, 0},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			isotherm := check.Must(NewIsotherm(check.Must(rs.NewHebb(c.p, false)), c.temperature, c.tilt))
			state := check.Must(isotherm.Solve(c.alpha))
			if !state.Broken {
				t.Fatalf("%+v is not broken", state)
			}
			checkTextbook(t, c.p, c.alpha, c.temperature, state, c.tilt == 0)
		})
	}
}

func TestHopfieldGlassSolvesTheTextbookEquations(t *testing.T) {
	hebb := check.Must(rs.NewHebb(2, false))
	for _, temperature := range []float64{0.15, 0.5} {
		isotherm := check.Must(NewIsotherm(hebb, temperature, 0))
		alpha := check.Must(hebb.Model().FindGlobalLoad(isotherm.symmetric))
		glass := check.Must(isotherm.solveHopfieldGlass(alpha))
		if glass.Q1-glass.Q0 < 0.1 {
			t.Fatalf("the glass is %+v, expected q₁ − q₀ ≥ 0.1", glass)
		}
		checkTextbook(t, 2, alpha, temperature, glass, true)
	}
}
