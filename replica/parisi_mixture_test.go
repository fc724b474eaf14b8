package replica_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/replica"
)

func TestParisiMatchesTheMixtureTable(t *testing.T) {
	for _, row := range check.Table(t, "mixed.csv") {
		p := replica.Parisi{
			Mixture: map[int]float64{2: row.Float("c2"), 3: row.Float("c3"), 4: row.Float("c4")},
			T:       row.Float("T"), Field: row.Float("field"), Steps: row.Int("steps"), Spherical: row.Text("spins") == "spherical",
		}
		check.Close(t, fmt.Sprintf("f of %+v", p), solveParisi(p).FreeEnergy, row.Float("free_energy"), row.Float("tolerance"))
	}
}

func TestParisiScalesWithTheCovariance(t *testing.T) {
	for _, spherical := range []bool{false, true} {
		for _, unit := range []float64{1e-100, 30, 1e100} {
			p := replica.Parisi{Mixture: map[int]float64{2: 0.3, 3: 0.7}, T: 0.3, Field: 0.1, Steps: 2, Spherical: spherical}
			expected := solveParisi(p)
			p.Mixture, p.T, p.Field = map[int]float64{2: 0.3 * unit * unit, 3: 0.7 * unit * unit}, p.T*unit, p.Field*unit
			actual := solveParisi(p)
			check.Relative(t, "f", actual.FreeEnergy, unit*expected.FreeEnergy, 1e-12)
			check.Relative(t, "energy", actual.Energy, unit*expected.Energy, 1e-7)
			check.Close(t, "breakpoint", actual.Breakpoints[1], expected.Breakpoints[1], 1e-4)
		}
	}
}

func TestParisiAtExtremeTemperaturesAndFields(t *testing.T) {
	for _, spherical := range []bool{false, true} {
		ground := solveParisi(replica.Parisi{P: 3, Steps: 2, Spherical: spherical})
		for _, temperature := range []float64{5e-324, 1e-12, 1e-9} {
			h := solveParisi(replica.Parisi{P: 3, T: temperature, Steps: 2, Spherical: spherical})
			check.Close(t, fmt.Sprint("f at T = ", temperature), h.FreeEnergy, ground.FreeEnergy, 1e-11+20*temperature)
			check.Close(t, fmt.Sprint("response at T = ", temperature), h.Response, ground.Response, 1e-5)
		}
		check.Relative(t, "energy at a high T", solveParisi(replica.Parisi{P: 2, T: 1e50, Spherical: spherical}).Energy, -0.5e-50, 1e-9)
		for _, field := range []float64{1e6, -1e300} {
			check.Relative(t, "f in a strong field", solveParisi(replica.Parisi{P: 2, Field: field, Spherical: spherical}).FreeEnergy, -math.Abs(field), 1e-12)
		}
	}
}

func TestSphericalThermodynamics(t *testing.T) {
	for _, mixture := range []map[int]float64{{3: 1}, {2: 0.95, 4: 0.05}} {
		const step = 1e-3
		solveShifted := func(dT, dField float64) replica.Hierarchy {
			return solveParisi(replica.Parisi{Mixture: mixture, T: 0.3 + dT, Field: 0.1 + dField, Spherical: true})
		}
		h := solveShifted(0, 0)
		check.Close(t, "entropy", h.Entropy, (solveShifted(-step, 0).FreeEnergy-solveShifted(step, 0).FreeEnergy)/(2*step), 2e-6)
		check.Close(t, "magnetization", h.Magnetization, (solveShifted(0, -step).FreeEnergy-solveShifted(0, step).FreeEnergy)/(2*step), 2e-6)
	}
}

// The test is that of Crisanti and Sommers' functional, which the solver does not use: with
// χ(q) = χ(1) + ∫ y dq from q to 1, each q_i maximises Φ, where Φ′ = h² + ξ′/2 − ∫ dq/χ² from 0 to q.
func TestSphericalSolutionsPassTheTestOfExactness(t *testing.T) {
	problems := []replica.Parisi{
		{Mixture: map[int]float64{2: 0.8, 4: 0.2}},          // One jump and a continuous part.
		{Mixture: map[int]float64{3: 5.0 / 6, 16: 1.0 / 6}}, // Two steps.
		{P: 3, T: 0.586}, // Just below the Kauzmann temperature.
		{Mixture: map[int]float64{2: 0.9, 30: 0.1}, T: 0.1},
	}
	random := rand.New(rand.NewPCG(2, 2))
	for trial := range 40 {
		problems = append(problems, replica.Parisi{
			Mixture: map[int]float64{2 + trial%3: random.Float64(), 5 + random.IntN(20): 0.3 * random.Float64()},
			T:       0.5 * random.Float64() * float64(trial%2), Field: 0.3 * random.Float64() * float64(trial/2%2),
		})
	}
	for _, p := range problems {
		p.Spherical = true
		h := solveParisi(p)
		if p.P > 0 {
			p.Mixture = map[int]float64{p.P: 1}
		}
		maximum := math.Inf(-1)
		for i := range 500 {
			maximum = max(maximum, evaluateExactnessFunction(p, h, float64(i)/500))
		}
		for _, q := range h.Q {
			if excess := maximum - evaluateExactnessFunction(p, h, q); !(excess < 1e-7) {
				t.Errorf("%+v: Φ(%v) is below the maximum by %v", p, q, excess)
			}
		}
	}
}

// evaluateExactnessFunction returns Φ(q), in closed form on each level.
func evaluateExactnessFunction(p replica.Parisi, h replica.Hierarchy, q float64) float64 {
	phi, chi := p.Field*p.Field*q, h.Response
	for order, c := range p.Mixture {
		phi += c * math.Pow(q, float64(order)) / 2
	}
	for i := 1; i < len(h.Q); i++ {
		chi += h.Tilts[i] * (h.Q[i] - h.Q[i-1])
	}
	ends, tilts, start := append(h.Q[:len(h.Q):len(h.Q)], 1), append(h.Tilts[:len(h.Q):len(h.Q)], 1/p.T), 0.0
	for i := 0; start < q; i++ {
		length := min(ends[i], q) - start
		next := chi - tilts[i]*length
		inner := length * length / (2 * chi * next) * (1 - tilts[i]*length/(3*chi))
		if x := tilts[i] * length / chi; x > 1e-4 {
			inner = (-math.Log1p(-x) - x) / (tilts[i] * tilts[i])
		}
		phi -= inner + length/(chi*next)*(q-start-length)
		chi, start = next, ends[i]
	}
	return phi
}

func TestMixtureTransitionsMatchKnownValues(t *testing.T) {
	for _, c := range []struct {
		mixture           map[int]float64
		dynamic, kauzmann float64
	}{
		{map[int]float64{3: 1}, 0.612372436, 0.586053972},
		{map[int]float64{4: 1}, 0.544331054, 0.503039352},
		{map[int]float64{3: 0.5, 4: 0.5}, 0.569338283, 0.538913410},
		{map[int]float64{2: 4, 4: 0.1}, 2, 2},
	} {
		actual := check.Must(replica.MixtureTransitions{Mixture: c.mixture, Spherical: true}.Solve())
		check.Close(t, "T_d", actual.Dynamic, c.dynamic, 1e-9)
		check.Close(t, "T_K", actual.Kauzmann, c.kauzmann, 1e-9)
	}
	for _, order := range []int{2, 3, 8, 100, 1000} {
		p := float64(order)
		spherical := check.Must(replica.MixtureTransitions{P: order, Spherical: true}.Solve())
		check.Close(t, "threshold", spherical.Threshold, -math.Sqrt(2*(p-1)/p), 1e-14)
		check.Close(t, "spherical T_d", spherical.Dynamic, math.Sqrt(p/(2*(p-1))*math.Pow((p-2)/(p-1), p-2)), 1e-12)
		ising, expected := check.Must(replica.MixtureTransitions{P: order}.Solve()), check.Must(replica.Transitions{P: order}.Solve())
		check.Close(t, "Ising T_d", ising.Dynamic, expected.Dynamic, 1e-12)
		check.Close(t, "Ising T_K", ising.Kauzmann, expected.Kauzmann, 1e-12)
	}
	// At q = 1 this mixture has ξ = 2, ξ′ = 7 and ξ″ = 18.
	check.Close(t, "threshold of 3 + 4", check.Must(replica.MixtureTransitions{Mixture: map[int]float64{3: 1, 4: 1}, Spherical: true}.Solve()).Threshold, -71.0/42, 1e-14)
}

func TestParisiLeavesTheParamagnetAtTheKauzmannTemperature(t *testing.T) {
	for _, mixture := range []map[int]float64{{3: 0.5, 4: 0.5}, {2: 0.2, 12: 0.8}, {3: 0.6, 30: 0.4}, {3: 0.9, 30: 0.1}, {2: 0.8, 3: 0.2}} {
		for _, spherical := range []bool{false, true} {
			kauzmann := check.Must(replica.MixtureTransitions{Mixture: mixture, Spherical: spherical}.Solve()).Kauzmann
			above := solveParisi(replica.Parisi{Mixture: mixture, Spherical: spherical, T: kauzmann * (1 + 1e-4)})
			below := solveParisi(replica.Parisi{Mixture: mixture, Spherical: spherical, T: kauzmann * (1 - 1e-4)})
			if slices.Max(above.Q) != 0 || slices.Max(below.Q) == 0 {
				t.Errorf("ξ = %v, spherical %v: q is %v above T_K and %v below", mixture, spherical, above.Q, below.Q)
			}
		}
	}
}

// With orders that are far apart, one step has two local minima. The expected values come from minimisations from random starts.
func TestParisiFindsTheBestOfCompetingMinima(t *testing.T) {
	check.Close(t, "f", solveParisi(replica.Parisi{Mixture: map[int]float64{3: 0.609, 64: 0.391}, Spherical: true, Steps: 1}).FreeEnergy, -1.709361352332, 1e-11)
	check.Close(t, "f in a field", solveParisi(replica.Parisi{Mixture: map[int]float64{3: 0.899, 64: 0.101}, Field: 0.014896254920444836, Spherical: true, Steps: 1}).FreeEnergy, -1.468877615805, 1e-11)
}

// Here more steps gain only 1e-10, and a tilt that grows without bound would gain more from rounding errors.
func TestParisiStaysBelowTheExactFreeEnergy(t *testing.T) {
	p := replica.Parisi{Mixture: map[int]float64{3: 0.23411708770833145, 20: 0.22877915244123354}}
	exact := solveParisi(p).FreeEnergy
	p.Steps = 2
	if h := solveParisi(p); h.FreeEnergy > exact+1e-12 {
		t.Errorf("two steps give %+v, and the exact f is %v", h, exact)
	}
}
