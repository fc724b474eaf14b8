package rs

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestFourierAveragesMatchSumOverClasses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var acceptedCount int
	for range 40 {
		r := &rule{}
		classCount := minFourierClassCount + random.IntN(40)
		for range classCount {
			c := Class{Weight: 1 / float64(classCount), Entry: 2 * random.Float64(), Readout: random.NormFloat64()}
			r.Classes, r.maxEntry = append(r.Classes, c), max(r.maxEntry, c.Entry)
		}
		r.fourier = newFourierTable(r.Classes)
		for range 25 {
			u, v, temperature := 2*random.Float64(), math.Pow(random.Float64(), 3), max(0, 1.5*random.Float64()-0.3)
			var actual, expected averages
			if !r.averageByFourier(&actual, u, v, temperature) {
				continue
			}
			acceptedCount++
			r.average(&expected, r.Classes, u, v, temperature)
			for i, pair := range [][2]quantity{{actual.n, expected.n}, {actual.m, expected.m}, {actual.response, expected.response}} {
				a, e := pair[0], pair[1] // The derivatives of the direct sum lose digits like 1/T³.
				if !(max(math.Abs(a.value-e.value), math.Abs(actual.q-expected.q)) < 5e-14 && math.Hypot(a.byU-e.byU, a.byV-e.byV) < 1e-9*max(1, math.Hypot(e.byU, e.byV))) {
					t.Errorf("u = %v, v = %v, T = %v: average %d is %+v, expected %+v", u, v, temperature, i, a, e)
				}
			}
		}
	}
	if acceptedCount < 700 {
		t.Errorf("%d of 1000 averages were accepted, expected at least 700", acceptedCount)
	}
}
