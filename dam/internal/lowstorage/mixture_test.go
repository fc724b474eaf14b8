package lowstorage

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/check"
)

func TestMixtureSolvesTheModel(t *testing.T) {
	const temperature = 0.1
	for p := 2; p <= 4; p++ {
		expected := check.Must(NewMixture(p, 3).Solve(temperature))
		l, m := Model{p, -1 / (2 * temperature), make([]float64, 4)}, []float64{expected.M, expected.M, expected.M, 0}
		state := check.Must(l.newState(m))
		check.Close(t, "pressure", state.Pressure, expected.Pressure, 1e-14)
		if !l.isRoot(m) || state.Stable != expected.Stable {
			t.Errorf("p = %d: %+v, expected %+v", p, state, expected)
		}
	}
}

// With exponents that are linear in the number of agreeing neurons, the neurons are independent.
func TestPartitionFunctionOfIndependentNeurons(t *testing.T) {
	const a, b = 0.3, -0.8
	exponents := mat.NewDense(2, 301, nil)
	exponents.Apply(func(mu, k int, _ float64) float64 { return float64(k) * []float64{a, b}[mu] }, exponents)
	logZ, _, err := SumPartitionFunction(t.Context(), []Class{{"\x01\x01", 200}, {"\x01\x00", 100}}, exponents, 2, nil)
	if err != nil {
		t.Fatal(err)
	}
	check.Close(t, "ln Z", logZ, 200*math.Log(1+math.Exp(a+b))+100*math.Log(math.Exp(a)+math.Exp(b)), 1e-13)
}
