package quad_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

// checkAverage requires the true value within the error estimate, and an estimate within a relative bound.
func checkAverage(t check.T, name string, a quad.Average, expected, bound float64) {
	t.Helper()
	actual, err := a.Solve()
	if err != nil || !(math.Abs(actual.Value-expected) <= actual.Error+2e-15*math.Abs(expected)) || actual.Error > bound*math.Abs(expected) {
		t.Errorf("%s over %v ± %v: %+v, error %v; expected %v", name, a.Mean, a.Std, actual, err, expected)
	}
}

func step(at float64) func(float64) float64 {
	return func(x float64) float64 {
		if x > at {
			return 1
		}
		return 0
	}
}

func peak(at, width float64) func(float64) float64 {
	return func(x float64) float64 { return math.Exp(-(x - at) * (x - at) / (width * width)) }
}

// peakAverage is the average of peak over a standard normal variable.
func peakAverage(at, width float64) float64 {
	return width / math.Sqrt(2+width*width) * math.Exp(-at*at/(2+width*width))
}

func TestAverageMatchesClosedForms(t *testing.T) {
	const eulerGamma = 0.5772156649015329
	logCosh := func(x float64) float64 { return math.Log(2 * math.Cosh(x)) }
	wide, _ := quad.Field{Mean: 3, Std: 50}.Solve()
	var floorSquared float64
	for k := 1.0; k < 200; k++ {
		floorSquared += (2*k - 1) * (quad.Tail(k/10) + quad.Tail((k-1)/10))
	}
	for name, c := range map[string]struct {
		a               quad.Average
		expected, bound float64
	}{
		"zero Std":         {quad.Average{F: math.Exp, Mean: 1}, math.E, 0},
		"tiny Std":         {quad.Average{F: math.Exp, Mean: 1, Std: 5e-324}, math.E, 1e-13},
		"far mean":         {quad.Average{F: math.Sqrt, Mean: 1e12, Std: 1}, 1e6, 1e-13},
		"cos":              {quad.Average{F: math.Cos, Std: 2}, math.Exp(-2), 1e-12},
		"cos, coarse":      {quad.Average{F: math.Cos, Std: 2, Width: 2}, math.Exp(-2), 1e-12},
		"exp":              {quad.Average{F: math.Exp, Mean: -3, Std: 12}, math.Exp(69), 1e-12},
		"cosh":             {quad.Average{F: math.Cosh, Std: 20}, math.Exp(200), 1e-12},
		"overflowing cosh": {quad.Average{F: logCosh, Mean: 3, Std: 50}, wide.Log2Cosh, 1e-13},
		"huge Std":         {quad.Average{F: math.Abs, Std: 1e300}, 1e300 * math.Sqrt(2/math.Pi), 1e-13},
		"far step":         {quad.Average{F: step(30), Std: 1}, quad.Tail(30), 1e-12},
		"staircase":        {quad.Average{F: func(x float64) float64 { return math.Pow(math.Floor(x), 2) }, Std: 10}, floorSquared, 1e-9},
		"log singularity":  {quad.Average{F: func(x float64) float64 { return math.Log(math.Abs(x)) }, Std: 1}, -(eulerGamma + math.Ln2) / 2, 1e-12},
		"root singularity": {quad.Average{F: func(x float64) float64 { return 1 / math.Sqrt(math.Abs(x)) }, Std: 1}, math.Gamma(0.25) / math.Sqrt(math.Sqrt2*math.Pi), 1e-13},
		"isolated peak":    {quad.Average{F: peak(0.7321, 2e-6), Std: 1}, peakAverage(0.7321, 2e-6), 1e-9},
		"peak at a break":  {quad.Average{F: peak(0.7321, 1e-7), Std: 1, Breaks: []float64{math.Inf(1), 0.7321}}, peakAverage(0.7321, 1e-7), 1e-7},
		"peak of set width": {
			quad.Average{F: func(x float64) float64 { return 1 + peak(0.7321, 1e-5)(x) }, Std: 1, Width: 1e-4}, 1 + peakAverage(0.7321, 1e-5), 1e-13,
		},
		"far step, coarse x": {quad.Average{F: step(1e12), Mean: 1e12, Std: 1}, 0.5, 1e-3},
		"noise":              {quad.Average{F: func(x float64) float64 { return math.Cosh(x) - 1 }, Std: 1e-4}, math.Expm1(0.5e-8), 1e-6},
	} {
		checkAverage(t, name, c.a, c.expected, c.bound)
	}
}

func TestAverageFindsFeaturesAnywhere(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		at := rapid.Float64Range(-5.99, 5.99).Draw(t, "at")
		on := func(f func(float64) float64) quad.Average { return quad.Average{F: f, Std: 1} }
		checkAverage(t, "step", on(step(at)), quad.Tail(at), 1e-13)
		checkAverage(t, "kink", on(func(x float64) float64 { return math.Abs(x - at) }), at*math.Erf(at/math.Sqrt2)+math.Sqrt(2/math.Pi)*math.Exp(-at*at/2), 1e-13)
		checkAverage(t, "peak", on(func(x float64) float64 { return 1 + peak(at, 1e-4)(x) }), 1+peakAverage(at, 1e-4), 1e-13)
		checkAverage(t, "well", on(func(x float64) float64 { return 1 - step(at)(x) + step(at+1e-3)(x) }), quad.Tail(-at)+quad.Tail(at+1e-3), 1e-13)

		// The ends of a isolated box are known only to rounding, which is a large part of its width.
		const half = 5e-5
		box := func(x float64) float64 { return step(-half)(x-at) - step(half)(x-at) }
		checkAverage(t, "box", on(box), half*math.Sqrt(2/math.Pi)*math.Exp(-at*at/2)*(1+half*half*(at*at-1)/6), 1e-9)
	})
}

// Some of these peaks affect the first samples by less than the tolerance.
func TestAverageProbesAnApparentConstant(t *testing.T) {
	for at := 0.7321; at < 0.7331; at += 5e-5 {
		checkAverage(t, "peak", quad.Average{F: func(x float64) float64 { return 1 + peak(at, 2e-5)(x) }, Std: 1}, 1+peakAverage(at, 2e-5), 1e-13)
	}
}

// The scan for smoothness must not hide a peak of any width or height on a curved background.
func TestAverageFindsPeaksOnASmoothBackground(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 300 {
		at, width, height := 6*random.Float64()-3, math.Pow(10, -4+3*random.Float64()), math.Pow(10, -10*random.Float64())
		if height < 1e-2 {
			width = max(width, 5e-4) // A low peak has shorter flanks.
		}
		f := func(x float64) float64 { return 2 + math.Cos(3*x) + height*peak(at, width)(x) }
		checkAverage(t, "peak", quad.Average{F: f, Std: 1}, 2+math.Exp(-4.5)+height*peakAverage(at, width), 1e-13)
	}
}

func TestAverageMatchesField(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		s := math.Pow(10, rapid.OneOf(rapid.Float64Range(-3, 7), rapid.Float64Range(-100, 100)).Draw(t, "exponent"))
		h := s * rapid.Float64Range(0.01, 3).Draw(t, "ratio")
		expected, _ := quad.Field{Mean: h, Std: s}.Solve()
		for name, c := range map[string]struct {
			f        func(float64) float64
			expected float64
		}{
			"tanh":        {math.Tanh, expected.Tanh},
			"tanh² sech²": {func(x float64) float64 { return math.Pow(math.Tanh(x)/math.Cosh(x), 2) }, expected.Sech2 - expected.Sech4},
		} {
			actual, err := quad.Average{F: c.f, Mean: h, Std: s}.Solve()
			if err != nil {
				t.Fatal(err)
			}
			check.Close(t, name, actual.Value*max(1, s), c.expected*max(1, s), 1e-12)
		}
	})
}

func TestAverageReportsFailure(t *testing.T) {
	for name, c := range map[string]struct {
		a        quad.Average
		expected error
	}{
		"zero value":        {quad.Average{}, assocmem.ErrInput},
		"negative Std":      {quad.Average{F: math.Abs, Std: -1}, assocmem.ErrInput},
		"NaN Width":         {quad.Average{F: math.Abs, Std: 1, Width: math.NaN()}, assocmem.ErrInput},
		"NaN break":         {quad.Average{F: math.Abs, Std: 1, Breaks: []float64{math.NaN()}}, assocmem.ErrInput},
		"tiny Width":        {quad.Average{F: math.Abs, Std: 1, Width: 1e-9}, assocmem.ErrTooLarge},
		"many breaks":       {quad.Average{F: math.Abs, Std: 1, Breaks: make([]float64, 1e5)}, assocmem.ErrTooLarge},
		"NaN values":        {quad.Average{F: math.Sqrt, Mean: 5, Std: 1}, assocmem.ErrInput},
		"NaN at the mean":   {quad.Average{F: math.Sqrt, Mean: -1}, assocmem.ErrInput},
		"early overflow":    {quad.Average{F: math.Exp, Std: 100}, assocmem.ErrInput},
		"late overflow":     {quad.Average{F: math.Exp, Std: 30}, assocmem.ErrNotConverged},
		"divergent tails":   {quad.Average{F: func(x float64) float64 { return math.Exp(x * x / 2) }, Std: 1}, assocmem.ErrNotConverged},
		"pole":              {quad.Average{F: func(x float64) float64 { return 1 / (x - 0.3) }, Std: 1, Breaks: []float64{0.3}}, assocmem.ErrNotConverged},
		"rapid oscillation": {quad.Average{F: func(x float64) float64 { return math.Cos(1e8 * x) }, Std: 1}, assocmem.ErrNotConverged},
	} {
		if actual, err := c.a.Solve(); !errors.Is(err, c.expected) {
			t.Errorf("%s: %+v, error %v; expected %v", name, actual, err, c.expected)
		}
	}
}

func BenchmarkAverage(b *testing.B) {
	for _, width := range []float64{0, 2} {
		b.Run(fmt.Sprint("Width=", width), func(b *testing.B) {
			for b.Loop() {
				_, _ = quad.Average{F: math.Tanh, Mean: 1, Std: 2, Width: width}.Solve()
			}
		})
	}
}
