package quad_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

func TestRuleMatchesField(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 1000 {
		maxStd := math.Pow(10, 4*random.Float64()-2)
		rule, std := check.Must(quad.NewRule(maxStd)), maxStd
		if i%2 == 0 {
			std *= random.Float64()
		}
		mean := std * 3 * random.NormFloat64()
		expected := check.Must(quad.Field{Mean: mean, Std: std}.Solve())
		check.Close(t, "tanh", rule.Average(math.Tanh, mean, std), expected.Tanh, 1e-13)
		check.Relative(t, "sech⁴", rule.Average(func(x float64) float64 { return math.Pow(math.Cosh(x), -4) }, mean, std), expected.Sech4, 1e-10)
		if std < 10 {
			check.Relative(t, "cosh", rule.Average(math.Cosh, mean, std), math.Cosh(mean)*math.Exp(std*std/2), 1e-13)
		}
	}
}

func TestNestedRuleAddsVariances(t *testing.T) {
	rule, callCount := check.Must(quad.NewRule(2)), 0
	nested := rule.Average(func(y float64) float64 {
		return rule.Average(func(x float64) float64 { callCount++; return math.Tanh(x) }, y, 1.5)
	}, 1, 2)
	check.Close(t, "nested average", nested, check.Must(quad.Field{Mean: 1, Std: 2.5}.Solve()).Tanh, 1e-13)
	if callCount > 15_000 {
		t.Errorf("%d evaluations, expected at most 15,000", callCount)
	}
}

func TestRuleReportsMisuse(t *testing.T) {
	rule := check.Must(quad.NewRule(1))
	for name, value := range map[string]float64{
		"zero value":    quad.Rule{}.Average(math.Tanh, 0, 1),
		"step":          rule.Average(step(0.3), 0, 1),
		"kink":          rule.Average(math.Abs, 0.2, 1),
		"large std":     rule.Average(math.Tanh, 0.5, 10),
		"NaN":           rule.Average(math.Sqrt, 1, 1),
		"overflow":      rule.Average(math.Exp, 700, 2),
		"divergent sum": rule.Average(func(x float64) float64 { return math.Exp(x * x / 2) }, 0, 1),
	} {
		if !math.IsNaN(value) {
			t.Errorf("%s: the average is %v, expected NaN", name, value)
		}
	}
	for maxStd, expected := range map[float64]error{0: nil, -1: assocmem.ErrInput, math.NaN(): assocmem.ErrInput, 1e5: assocmem.ErrTooLarge} {
		if _, err := quad.NewRule(maxStd); !errors.Is(err, expected) {
			t.Errorf("NewRule(%v) gives %v, expected %v", maxStd, err, expected)
		}
	}
}

func BenchmarkNestedRule(b *testing.B) {
	for b.Loop() {
		rule := check.Must(quad.NewRule(2))
		rule.Average(func(y float64) float64 { return math.Pow(rule.Average(math.Tanh, y, 2), 2) }, 1, 2)
	}
}
