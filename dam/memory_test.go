package dam_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

type failer interface {
	check.T
	Fatalf(format string, args ...any)
}

func answer[S any](t failer, problem interface{ Solve() (S, error) }) S {
	t.Helper()
	s, err := problem.Solve()
	if err != nil {
		t.Fatalf("%+v: %v", problem, err)
	}
	return s
}

var branches = map[string]dam.Branch{"retrieval": dam.Retrieval, "glass": dam.Glass, "ergodic": dam.Ergodic}

// computeCovariance returns g(q) and its first two derivatives, term by term.
func computeCovariance(p int, indices dam.Indices, q float64) (g, slope, curvature float64) {
	factorial := func(n int) float64 { return math.Gamma(float64(n + 1)) }
	for k := 0; 2*k < p && (k == 0 || indices == dam.Repeated); k++ {
		c, n := factorial(p)/factorial(p-2*k)/math.Pow(factorial(k)*math.Exp2(float64(k)), 2), float64(p-2*k)
		g, slope, curvature = g+c*math.Pow(q, n), slope+c*n*math.Pow(q, n-1), curvature+c*n*(n-1)*math.Pow(q, max(0, n-2))
	}
	return g, slope, curvature
}

// applyTextbookEquations applies the equations once to (m, q), as they are printed.
func applyTextbookEquations(t failer, memory dam.Memory, m, q float64) dam.State {
	p, alpha, beta := float64(memory.P), memory.Alpha, 1/memory.T
	g, slope, curvature := computeCovariance(memory.P, memory.Indices, q)
	g1, _, _ := computeCovariance(memory.P, memory.Indices, 1)
	v, phi, energy := alpha*beta*beta*slope/2, alpha*beta*beta*(g1-g)/4, -alpha*beta*(g1-g)/2
	conjugate, repliconFactor := alpha*beta*math.Sqrt(g), curvature/2
	if p == 2 {
		c := beta * (1 - q)
		repliconFactor = 1 / ((1 - c) * (1 - c))
		v, conjugate = v*repliconFactor, conjugate*repliconFactor
		phi, energy = alpha/2*(beta*q/(1-c)-math.Log(1-c)-beta), -alpha/2*((1-c*(1-q))*repliconFactor-1)
	}
	e := answer(t, quad.Field{Mean: beta * p / 2 * math.Pow(m, p-1), Std: math.Sqrt(v)})
	s := dam.State{
		M: e.Tanh, Q: e.Tanh2, Conjugate: conjugate, Energy: energy - math.Pow(m, p)/2,
		Pressure: e.Log2Cosh - (p-1)*beta*math.Pow(m, p)/2 - v*(1-q)/2 + phi,
		Replicon: 1 - alpha*beta*beta*repliconFactor*e.Sech4,
	}
	s.FreeEnergy, s.Entropy = -s.Pressure/beta, s.Pressure+beta*s.Energy
	return s
}

func sameState(t failer, got, expected dam.State, tol float64) {
	t.Helper()
	check.Close(t, "M", got.M, expected.M, tol)
	check.Close(t, "Q", got.Q, expected.Q, tol)
	check.Close(t, "Conjugate", got.Conjugate, expected.Conjugate, tol)
	check.Close(t, "Pressure", got.Pressure, expected.Pressure, tol)
	check.Close(t, "FreeEnergy", got.FreeEnergy, expected.FreeEnergy, tol)
	check.Close(t, "Energy", got.Energy, expected.Energy, tol)
	check.Close(t, "Entropy", got.Entropy, expected.Entropy, tol)
	check.Close(t, "Replicon", got.Replicon, expected.Replicon, tol)
}

func TestMemoryMatchesTheReference(t *testing.T) {
	for _, row := range check.Table(t, "dam_rs.csv") {
		memory := dam.Memory{P: row.Int("p"), Alpha: row.Float("alpha"), T: row.Float("T"), Branch: branches[row.Text("branch")]}
		s, name := answer(t, memory), fmt.Sprintf("%+v: ", memory)
		check.Close(t, name+"M", s.M, row.Float("m"), 1e-11)
		check.Close(t, name+"Q", s.Q, row.Float("q"), 1e-11)
		check.Close(t, name+"Pressure", s.Pressure, row.Float("pressure"), 1e-11)
	}
}

func TestMemorySolvesTheTextbookEquations(t *testing.T) {
	for _, indices := range []dam.Indices{dam.Distinct, dam.Repeated} {
		for _, p := range []int{2, 3, 4, 5, 10} {
			capacity := answer(t, dam.Boundaries{P: p, Indices: indices}).Retrieval
			for _, temperature := range []float64{0.005, 0.02, 0.15, 0.4, 1.2} {
				for _, fraction := range []float64{0.3, 0.9, 3} {
					for _, branch := range branches {
						memory := dam.Memory{P: p, Alpha: fraction * capacity, T: temperature, Branch: branch, Indices: indices}
						if s, err := memory.Solve(); !errors.Is(err, assocmem.ErrNoSolution) {
							// The printed forms lose digits like 1/T².
							sameState(t, s, applyTextbookEquations(t, memory, s.M, s.Q), 1e-12/(temperature*temperature))
						}
					}
				}
			}
		}
	}
}

func TestRetrievalIsWhereIterationFromThePatternEnds(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		memory := dam.Memory{P: rapid.IntRange(3, 64).Draw(t, "p"), T: rapid.Float64Range(0.05, 0.85).Draw(t, "T"), Indices: drawIndices(t)}
		fraction := rapid.SampledFrom([]float64{0.2, 0.7, 0.99, 1.01, 1.2}).Draw(t, "fraction")
		memory.Alpha = fraction * answer(t, dam.Boundaries{P: memory.P, T: memory.T, Indices: memory.Indices}).Retrieval
		end := dam.State{M: 1, Q: 1}
		for range 1200 {
			end = applyTextbookEquations(t, memory, end.M, end.Q)
		}
		s, err := memory.Solve()
		if fraction > 1 != errors.Is(err, assocmem.ErrNoSolution) {
			t.Fatalf("at %v of the capacity, the error is %v", fraction, err)
		}
		check.Close(t, "M", s.M, end.M, 1e-10)
	})
}

func TestMemoryAtZeroTemperature(t *testing.T) {
	const y = 2.5
	m, density := math.Erf(y), math.Exp(-y*y)/math.SqrtPi
	for _, p := range []float64{2, 3, 4, 7} {
		alpha, c := p*math.Pow(m, 2*p-2)/(4*y*y), 4*y*density/(p*math.Pow(m, p-1))
		energy, entropy, glass := -math.Pow(m, p)/2-math.Sqrt(alpha*p)*density, -alpha*p*(p-1)*c*c/8, -math.Sqrt(alpha*p/math.Pi)
		if p == 2 {
			alpha = (m/y - 2*density) * (m/y - 2*density) / 2
			energy, entropy = -m*m/2-alpha/2*(1/((1-c)*(1-c))-1), -alpha/2*(math.Log1p(-c)+c/(1-c))
			glass = -1/math.Pi - math.Sqrt(2*alpha/math.Pi)
		}
		for _, temperature := range []float64{0, math.Copysign(0, -1), 1e-300, 1e-15} {
			memory := dam.Memory{P: int(p), Alpha: alpha, T: temperature}
			s := answer(t, memory)
			check.Close(t, "M", s.M, m, 1e-14)
			check.Close(t, "Energy", s.Energy, energy, 1e-14)
			check.Close(t, "FreeEnergy", s.FreeEnergy, energy, 1e-14)
			check.Close(t, "Entropy", s.Entropy, entropy, 1e-14)
			check.Close(t, "Pressure", s.Pressure, -energy/math.Abs(temperature), 1e-14)
			if s.Trusted || s.Replicon > -1e10 {
				t.Errorf("%+v: replicon %v, trusted %v", memory, s.Replicon, s.Trusted)
			}
			memory.Branch = dam.Glass
			check.Close(t, "glass energy", answer(t, memory).Energy, glass, 1e-14)
		}
	}
}

// To leading order in 1 − T, m² = 3(1 − T)x, α = (1 − T)²·4x²(1 − x)/(1 + 2x) and q = (1 − T)(1 + 2x).
func TestHopfieldNearItsCriticalPoint(t *testing.T) {
	load := func(x float64) float64 { return 4 * x * x * (1 - x) / (1 + 2*x) }
	for _, below := range []float64{0x1p-20, 0x1p-35, 0x1p-52} {
		s := answer(t, dam.Memory{P: 2, Alpha: below * below * load(0.8), T: 1 - below})
		check.Relative(t, "m²", s.M*s.M, 3*below*0.8, 10*below+1e-13)
		check.Relative(t, "q", s.Q, below*2.6, 10*below+1e-13)

		above := answer(t, dam.Memory{P: 2, Alpha: 4 * below * below, T: 1 + below, Branch: dam.Glass})
		check.Relative(t, "q of the glass", above.Q, below, 10*below+1e-13)
	}
}

// At a high T Hopfield's model is the Sherrington–Kirkpatrick glass at T/√α, up to terms in 1/T.
func TestHopfieldTendsToTheSpinGlass(t *testing.T) {
	for _, temperature := range []float64{1e13, 1e150} {
		s := answer(t, dam.Memory{P: 2, Alpha: temperature * temperature / 4, T: temperature, Branch: dam.Ergodic})
		check.Close(t, "Pressure", s.Pressure, math.Ln2+1.0/16, 1e-13)
		check.Close(t, "Entropy", s.Entropy, math.Ln2-1.0/16, 1e-13)
	}
}

func TestRetrievalNearTheFold(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		memory := dam.Memory{P: 2 + rng.IntN(3), T: 0.87 * rng.Float64()}
		capacity := answer(t, dam.Boundaries{P: memory.P, T: memory.T}).Retrieval
		for range 20 {
			memory.Alpha = capacity * (1 - math.Pow(10, -6-10*rng.Float64()))
			check.Close(t, "Residual", answer(t, memory).Residual, 0, 1e-13)
		}
	}
}

func TestMemoryOnTheNishimoriLine(t *testing.T) {
	for _, p := range []int{3, 4, 7, 64} {
		for _, alpha := range []float64{0.05, 0.3, 0.45} {
			s := answer(t, dam.Memory{P: p, Alpha: alpha, T: alpha})
			check.Close(t, "q", s.Q, s.M, 1e-14)
			check.Close(t, "Energy", s.Energy, -0.5, 1e-14)
			if !s.Trusted {
				t.Errorf("p = %d, α = T = %v: not trusted", p, alpha)
			}
		}
	}
}

func drawIndices(t *rapid.T) dam.Indices { return dam.Indices(rapid.IntRange(0, 1).Draw(t, "indices")) }

func drawOrder(t *rapid.T) int {
	return rapid.OneOf(rapid.IntRange(2, 12), rapid.SampledFrom([]int{2, 21, 64, 1000})).Draw(t, "p")
}

var anyScale = rapid.OneOf(
	rapid.Float64Range(0, 1),
	rapid.Map(rapid.IntRange(1, 1500), func(k int) float64 { return float64(k) / 1000 }),
	rapid.SampledFrom([]float64{0, 5e-324, 1e-300, 1e-12, 1e-3, 1 - 0x1p-53, 1, 1 + 0x1p-52, 30, 1e12, 1e300}),
)

func TestMemoryEverywhere(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		b := dam.Boundaries{P: drawOrder(t), T: anyScale.Draw(t, "T"), Indices: drawIndices(t)}
		loads := answer(t, b)
		if !(min(loads.Global, loads.AT, loads.Glass, loads.Kauzmann) >= 0 && max(loads.Global, loads.AT) <= loads.Retrieval) {
			t.Fatalf("%+v", loads)
		}
		alphas := rapid.SliceOfN(anyScale, 4, 4).Draw(t, "alphas")
		for _, line := range []float64{loads.Retrieval, loads.AT, min(loads.Glass, 1e300), min(loads.Kauzmann, 1e300)} {
			if line > 1e-305 { // A subnormal one has too few digits to be approached.
				alphas = append(alphas, line/2, line*(1-1e-9), line*(1+1e-9))
			}
		}
		alphas = append(alphas, loads.Retrieval, math.Nextafter(loads.Retrieval, 0), math.Nextafter(loads.Retrieval, 1e9))
		for _, alpha := range alphas {
			for branch := range dam.Ergodic + 1 {
				checkAgainstLoads(t, dam.Memory{P: b.P, Alpha: alpha, T: b.T, Branch: branch, Indices: b.Indices}, loads)
			}
		}
	})
}

func checkAgainstLoads(t failer, memory dam.Memory, loads dam.Loads) {
	s, err := memory.Solve()
	if err != nil && !errors.Is(err, assocmem.ErrNoSolution) {
		t.Fatalf("%+v: %v", memory, err)
	}
	alpha := memory.Alpha
	exists, trusted := alpha <= loads.Retrieval, alpha < loads.AT
	if memory.Branch != dam.Retrieval {
		exists, trusted = alpha > loads.Glass, alpha < loads.Kauzmann
	}
	onLine := alpha == 0 || alpha == loads.Glass || alpha == loads.AT || alpha == loads.Kauzmann
	if !onLine && memory.Branch != dam.Ergodic && exists != (err == nil) {
		t.Fatalf("%+v with %+v: error %v", memory, loads, err)
	}
	if err != nil {
		return
	}
	if !(s.M >= 0 && s.Q >= s.M*s.M-1e-14 && s.Q <= 1 && s.Residual < 1e-12 && s.Conjugate >= 0 && s.Replicon <= 1) ||
		math.IsNaN(s.Pressure) || math.IsNaN(s.FreeEnergy) || math.IsNaN(s.Entropy) || !(s.Energy <= 0) {
		t.Fatalf("%+v: %+v", memory, s)
	}
	if !onLine && alpha > 1e-250 && math.Abs(s.Replicon) > 1e-12 && s.Trusted != trusted && (s.Trusted || memory.Branch != dam.Glass) {
		t.Fatalf("%+v with %+v: %+v", memory, loads, s)
	}
}

func TestMemoryRejectsBadInput(t *testing.T) {
	for _, memory := range []dam.Memory{
		{}, {P: 1}, {P: 3, Alpha: -1}, {P: 3, Alpha: math.NaN()}, {P: 3, Alpha: math.Inf(1)},
		{P: 3, T: -1}, {P: 3, T: math.NaN()}, {P: 3, T: math.Inf(1)}, {P: 3, Branch: 3}, {P: 3, Indices: -1},
	} {
		if _, err := memory.Solve(); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%+v: error %v", memory, err)
		}
	}
	if _, err := (dam.Memory{P: 1001}).Solve(); !errors.Is(err, assocmem.ErrTooLarge) {
		t.Errorf("P = 1001: error %v", err)
	}
}

func TestNetwork(t *testing.T) {
	for _, c := range []struct {
		network  dam.Network
		k, alpha float64
	}{
		{dam.Network{P: 2, N: 1000}, 138, 0.138},
		{dam.Network{P: 4, N: 100}, 1000, 0.012},
		{dam.Network{P: 2, N: 11, Finite: true}, 3, 0.2},
		{dam.Network{P: 4, N: 11, Finite: true}, 31, 0.5},
	} {
		alpha, errLoad := c.network.Load(c.k)
		k, errPatterns := c.network.Patterns(c.alpha)
		if err := errors.Join(errLoad, errPatterns); err != nil {
			t.Fatal(err)
		}
		check.Relative(t, "Load", alpha, c.alpha, 1e-15)
		check.Relative(t, "Patterns", k, c.k, 1e-15)
	}
	for network, expected := range map[dam.Network]error{{}: assocmem.ErrInput, {P: 4, N: 3}: assocmem.ErrInput, {P: 500, N: 1e6}: assocmem.ErrTooLarge} {
		if _, err := network.Load(5); !errors.Is(err, expected) {
			t.Errorf("%+v: error %v, expected %v", network, err, expected)
		}
	}
}

func BenchmarkMemory(b *testing.B) {
	for name, branch := range branches {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				answer(b, dam.Memory{P: 4, Alpha: 0.35, T: 0.2, Branch: branch})
			}
		})
	}
}
