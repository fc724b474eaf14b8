package evolution

import (
	"fmt"
	"math"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// For two copies of a pattern, T(w) is (½, ½) whatever w is, so each dynamics has a closed form.
func TestIntegratorsMatchClosedForms(t *testing.T) {
	const beta, start = 2, 0.9
	set, times := distance.NewSet(2, 1, func(int, []float64) {}), []float64{0, 1, 3, 1e9}
	for name, c := range map[string]struct {
		integrate Integrator
		expected  func(t float64) float64
	}{
		"map":        {IterateMap, func(t float64) float64 { return start + min(t, 1)*(0.5-start) }},
		"flow":       {IntegrateFlow, func(t float64) float64 { return 0.5 + (start-0.5)*math.Exp(-t) }},
		"replicator": {IntegrateReplicator, func(t float64) float64 { return 1 / (1 + math.Pow((1-start)/start, math.Exp(-t/beta))) }},
	} {
		visitCount := 0
		err := c.integrate(t.Context(), set.NewState(beta, nil), []float64{start, 1 - start}, times, func(i int, w []float64) {
			check.Close(t, fmt.Sprintf("%s at time %v", name, times[i]), w[0], c.expected(times[i]), 1e-9)
			visitCount++
		})
		if err != nil || visitCount != len(times) {
			t.Errorf("%s: %d visits, error %v", name, visitCount, err)
		}
	}
}
