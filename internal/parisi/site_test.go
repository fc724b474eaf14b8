package parisi

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

// drawLevels returns a temperature, which can be 0, and tilts and variances for it.
func drawLevels(t *rapid.T) (temperature float64, tilts, variances []float64) {
	temperature = rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(0.01, 1.5)).Draw(t, "T")
	var sum float64
	for range rapid.IntRange(1, 6).Draw(t, "levelCount") {
		tilts = append(tilts, sum/(1+temperature*sum))
		variances = append(variances, math.Exp(rapid.Float64Range(-7, 1).Draw(t, "logVariance")))
		sum += math.Exp(rapid.Float64Range(-4, 2).Draw(t, "logIncrement"))
	}
	return temperature, tilts, variances
}

func TestSiteAveragesAreDerivativesOfTheValue(t *testing.T) {
	for _, site := range []Site{new(IsingSite), SphericalSite{}} {
		check.Property(t, func(t *rapid.T) {
			temperature, tilts, variances := drawLevels(t)
			field, k := rapid.Float64Range(-3, 3).Draw(t, "field"), len(tilts)-1
			var at, shifted Averages
			site.Evaluate(&at, temperature, field, tilts, variances)
			differentiate := func(x *float64, step float64) (derivative float64) {
				original := *x
				for _, sign := range []float64{1, -1} {
					*x = original + sign*step
					site.Evaluate(&shifted, temperature, field, tilts, variances)
					derivative += sign * shifted.Value / (2 * step)
				}
				*x = original
				return derivative
			}
			check.Close(t, "∂Ψ/∂field", at.Magnetization, differentiate(&field, 1e-5), 1e-6)
			i := rapid.IntRange(0, k).Draw(t, "level")
			expected := (at.Susceptibility + tilts[k]*(1-at.Complements[k])) / 2
			for j := i; j < k; j++ {
				expected -= (tilts[j+1] - tilts[j]) * (1 - at.Complements[j]) / 2
			}
			check.Close(t, "∂Ψ/∂v", expected, differentiate(&variances[i], 1e-3*variances[i]), 1e-6)
			if i > 0 {
				check.Close(t, "∂Ψ/∂y", at.TiltGradient[i], differentiate(&tilts[i], 1e-3*tilts[i]), 1e-6)
			}
		})
	}
}

func TestIsingSiteMatchesTheGeneralRecursion(t *testing.T) {
	var site IsingSite
	terms := NewTerms()
	check.Property(t, func(t *rapid.T) {
		temperature, tilts, variances := drawLevels(t)
		if temperature < 0.1 {
			return
		}
		field, actual, expected := rapid.Float64Range(-3, 3).Draw(t, "field"), Averages{}, NewResponse(len(tilts))
		site.Evaluate(&actual, temperature, field, tilts, variances)
		floats.Scale(temperature, tilts)
		floats.Scale(1/(temperature*temperature), variances)
		if err := terms.Spin(&expected, tilts, variances, field/temperature); err != nil {
			t.Fatal(err)
		}
		check.Close(t, "value", actual.Value, temperature*expected.Value, 1e-8)
		for i, q := range Sums(expected.Steps) {
			check.Close(t, "overlap", 1-actual.Complements[i], q, 1e-6)
		}
	})
}

func TestIsingSiteWithoutStepsIsAGaussianAverage(t *testing.T) {
	var site IsingSite
	var actual Averages
	for _, temperature := range []float64{1e-9, 0.01, 0.3, 50} {
		for _, field := range []float64{0, 0.4, -7, 90} {
			for _, std := range []float64{0, 1e-3, 0.05, 1, 6} {
				expected := check.Must(quad.Field{Mean: field / temperature, Std: std / temperature}.Solve())
				site.Evaluate(&actual, temperature, field, []float64{0}, []float64{std * std})
				check.Close(t, "value", actual.Value, temperature*expected.Log2Cosh, 2e-12*max(1, temperature))
				check.Close(t, "magnetization", actual.Magnetization, expected.Tanh, 1e-10)
				check.Close(t, "1 − q", actual.Complements[0], expected.Sech2, 1e-10)
			}
		}
	}
}

// At T = 0 the last level is a closed form, and at any T > 0 it is a sequence of convolutions.
func TestIsingSiteIsContinuousAtZeroTemperature(t *testing.T) {
	var site IsingSite
	var cold, ground Averages
	for _, tilts := range [][]float64{{0}, {0, 1}, {0, 0.01, 3}, {0, 2, 40}} {
		variances := slices.Repeat([]float64{0.3}, len(tilts))
		site.Evaluate(&cold, 1e-7, 0.2, tilts, variances)
		site.Evaluate(&ground, 0, 0.2, tilts, variances)
		check.Close(t, "value", cold.Value, ground.Value, 1e-12)
		check.Close(t, "susceptibility", cold.Susceptibility, ground.Susceptibility, 1e-6)
		for i := range tilts {
			check.Close(t, "∂Ψ/∂y", cold.TiltGradient[i], ground.TiltGradient[i], 1e-10)
		}
	}
}

func TestMillsSeriesIsAccurateToRounding(t *testing.T) {
	arguments := append(floats.Span(make([]float64, 200), 0, 12), 40, 1e9)
	actual := slices.Clone(arguments)
	new(IsingSite).applyMills(actual)
	for i, x := range arguments {
		check.Close(t, "Mills ratio", actual[i], quad.Mills(x), 1e-14)
	}
}
