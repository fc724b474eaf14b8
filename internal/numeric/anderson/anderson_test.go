package anderson_test

import (
	"testing"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/anderson"
)

func TestMixerSolvesALinearMapInAStepPerMode(t *testing.T) {
	rates := []float64{0.95, 0.6, 0, -1.5}
	var mixer anderson.Mixer
	for range 2 {
		x, residual := make([]float64, len(rates)), make([]float64, len(rates))
		for range len(rates) + 1 {
			for i, rate := range rates {
				residual[i] = (1 - rate) * (1 - x[i])
				x[i] += residual[i]
			}
			mixer.Mix(x, residual)
		}
		for _, actual := range x {
			check.Close(t, "x", actual, 1, 1e-6)
		}
		mixer.Reset()
	}
}
